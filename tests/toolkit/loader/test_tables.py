import ast
import json
import re

import made_up
import numpy as np
import pandas as pd
import pytest

from skelnb import load_dataset

RNG = np.random.default_rng(0)
CLIPS = RNG.normal(size=(4, 12, 5, 3)).round(4)
LABELS = ["=café", "=café", "$a<b$", "$a<b$"]


def wide(clip, joints="abcde"):
    return pd.DataFrame(clip.reshape(len(clip), -1), columns=[f"{j}_{axis}" for j in joints for axis in "xyz"])


def table():
    parts = [wide(c).assign(clip=n, label=LABELS[n], subject=n % 2, frame=range(12)) for n, c in enumerate(CLIPS)]
    return pd.concat(parts, ignore_index=True)


def load_text(tmp_path, text, **options):
    (tmp_path / "table.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return load_dataset(tmp_path / "table.csv", **options)


def long_form(table):
    table = table.rename(columns=lambda name: name[::-1] if "_" in name else name)
    return pd.wide_to_long(table, list("xyz"), ["clip", "frame"], "joint", sep="_", suffix=".").reset_index()


SAVED = {
    "clean": lambda t: t.to_csv(index=False),
    "index column": lambda t: t.to_csv(),
    "semicolons and decimal commas": lambda t: t.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": lambda t: t.to_csv(index=False, decimal=","),
    "tabs": lambda t: t.to_csv(index=False, sep="\t"),
    "spaces": lambda t: t.to_csv(index=False, sep=" "),
    "mark and CRLF": lambda t: "\ufeff" + t.to_csv(index=False, lineterminator="\r\n"),
    "upper case": lambda t: t.rename(columns=str.upper).to_csv(index=False),
    "title and blank rows": lambda t: "Session 3, 2024\n\n" + t.to_csv(index=False).replace("\n", "\n\n", 7) + ",,,\n",
    "trailing separator": lambda t: t.to_csv(index=False, lineterminator=",\n"),
    "frames in lexical order": lambda t: t.sort_values(["clip", "frame"], key=lambda c: c.astype(str)).to_csv(),
    "whole numbers with a point": lambda t: t.astype({"clip": float, "frame": float}).to_csv(index=False),
    "clip numbers that start again": lambda t: t.assign(clip=t["clip"] % 2).to_csv(index=False),
    "visibility": lambda t: t.assign(a_visibility=0.5).to_csv(index=False),
    "no clip column": lambda t: t.drop(columns="clip").to_csv(index=False),
    "decomposed accents": lambda t: t.to_csv(index=False).replace("é", "e\u0301", 15),
    "Windows-1252": lambda t: t.to_csv(index=False).encode("cp1252"),
    "UTF-16": lambda t: t.to_csv(index=False, sep="\t").encode("utf-16"),
    "a header in a comment": lambda t: "# " + t.to_csv(index=False),
    "a header for each clip": lambda t: "".join(clip.to_csv(index=False) for _, clip in t.groupby("clip")),
    "spaces round labels": lambda t: t.assign(label=t.label + np.where(t.index % 2, " ", "")).to_csv(index=False),
    "dates for frames": lambda t: t.assign(frame=pd.date_range("2024", periods=48, freq="33ms")).to_csv(index=False),
    "a row with one unit": lambda t: t.to_csv(index=False).replace("\n", "\nm" + "," * 18 + "\n", 1),
    "units in the header": lambda t: t.rename(columns=lambda c: c + " (m)" * ("_" in c)).to_csv(index=False),
    "a box and a rotation": lambda t: t.assign(bbox_x=1, bbox_y=2, a_rot_x=0, a_rot_y=0, a_rot_z=0).to_csv(),
    "long by joint": lambda t: long_form(t).sort_values(["clip", "joint", "frame"]).drop(columns="clip").to_csv(),
    "long": lambda t: long_form(t).to_csv(index=False),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_table_however_it_was_saved(tmp_path, save):
    data = load_text(tmp_path, save(table()))
    assert np.array_equal(data.clips, CLIPS)
    assert (data.labels.tolist(), data.subjects.tolist(), data.protocol) == (LABELS, list("0101"), "held-out subjects")


BROKEN = {
    "line 4, column 2: 'oops'": lambda t: t.assign(a_y=t.a_y.mask(t.index == 2, "oops")).to_csv(index=False),
    "line 49 has": lambda t: t.to_csv(index=False)[:-40],
    "line 3 repeats a frame": lambda t: t.assign(frame=0).to_csv(index=False),
    "line 2 has no label": lambda t: t.assign(label=t.label.mask(t.index == 0)).to_csv(index=False),
    "unclear where its clips end.*columns=": lambda t: t.drop(columns=["clip", "frame"]).to_csv(index=False),
    "unknown use.*columns=": lambda t: t.rename(columns={"label": "Geste"}).to_csv(index=False),
    "several columns could be the label": lambda t: t.assign(action="x").to_csv(index=False),
    "lacks an x, y or z": lambda t: t.drop(columns="c_y").to_csv(index=False),
    "label changes within a clip at line 5": lambda t: t.assign(label=t.label.mask(t.index == 3, "x")).to_csv(),
    "no row of numbers": lambda t: t[:0].to_csv(),
    "clip 1: no frame is left": lambda t: t.assign(**{c: t[c] * (t["clip"] != 1) for c in t if "_" in c}).to_csv(),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_table_names_the_file_and_the_cause(tmp_path, cause):
    with pytest.raises(ValueError, match=f"table.csv.*{cause}"):
        load_text(tmp_path, BROKEN[cause](table()))


def test_columns_and_labels_can_be_named(tmp_path):
    text = table().rename(columns={"label": "Geste"}).assign(Geste=np.repeat(["Wave", "wave", "b", "b"], 12)).to_csv()
    with pytest.raises(ValueError, match="two ways.*labels="):
        load_text(tmp_path, text, columns={"label": "geste"})
    assert load_text(tmp_path, text, columns={"label": "geste"}, labels={"Wave": "wave"}).classes == ["wave", "b"]


def test_unnamed_columns_are_not_guessed(tmp_path):
    text = made_up.text(CLIPS[0, :, :4].reshape(12, 12))
    with pytest.raises(ValueError, match="6 joints of 2.*dims=2.*4 joints of 3.*dims=3"):
        load_text(tmp_path, text)
    assert np.array_equal(load_text(tmp_path, text, dims=3).clips[0], CLIPS[0, :, :4])


def follow(source, **options):
    """Load with the first columns= that the refusal offers."""
    with pytest.raises(ValueError) as refusal:
        load_dataset(source, **options)
    return load_dataset(
        source, **options, columns=ast.literal_eval(re.search(r"columns=(\{.*?\})", str(refusal.value))[1])
    )


MISLEADING = {
    "takes that start again": lambda t: t.assign(visit=t["clip"] % 2, clip=0).drop(columns="subject"),
    "takes that start again, untimed": lambda t: t.assign(visit=t["clip"] // 2, clip=t["clip"] % 2).drop(
        columns=["subject", "label", "frame"]
    ),
    "two bodies": lambda t: (
        t.assign(BodyID=t["clip"]).sort_values(["frame", "clip"]).drop(columns=["clip", "label", "subject"])
    ),
    "people in turns": lambda t: (
        t.assign(subject=t["clip"]).sort_values(["frame", "clip"]).drop(columns=["clip", "label"])
    ),
    "a coarse clock": lambda t: t.assign(time=t.frame // 5).drop(columns="frame"),
    "an unknown word for label": lambda t: t.rename(columns={"label": "Geste"}),
    "an unknown word for joint": lambda t: long_form(t).rename(columns={"joint": "Gelenk"}),
}


@pytest.mark.parametrize("change", MISLEADING.values(), ids=MISLEADING)
def test_the_advice_of_a_refusal_works(change):
    assert np.array_equal(follow(change(table())).clips, CLIPS)


def test_an_unnamed_label_or_time_is_no_coordinate():
    rows = CLIPS[0].reshape(12, 15)
    for first in (np.full(12, 3), np.arange(12) / 30):
        assert np.array_equal(follow([np.c_[first, rows]]).clips[0], CLIPS[0])


def test_a_slip_in_one_row_makes_no_class():
    slipped = table().drop(columns="frame").assign(label=lambda t: t.label.mask(t.index == 0, "cafe."))
    with pytest.raises(ValueError, match="'cafe.'.*one frame"):
        load_dataset(slipped)


def test_a_clock_that_starts_again_never_interleaves_two_takes():
    takes = pd.concat([wide(clip).assign(time=np.arange(12) / 30 + n / 1000) for n, clip in enumerate(CLIPS)])
    assert np.array_equal(load_dataset(takes).clips, CLIPS)
    with pytest.raises(ValueError, match="time starts again within a clip at line 14"):
        load_dataset(takes.assign(trial=1))


def test_a_row_counter_is_no_clip_and_spare_columns_are_reported():
    data = load_dataset(wide(CLIPS[0]).assign(sample=range(12), speed=0.5))
    assert np.array_equal(data.clips, CLIPS[:1])
    assert data.left_out == ["column 'sample'", "column 'speed'"] and "'speed'" in repr(data)


def test_dataframes_keep_their_headers_and_their_index():
    frames = [wide(clip).iloc[:, :: -1 if n else 1] for n, clip in enumerate(CLIPS)]
    assert np.array_equal(load_dataset(frames, labels=LABELS).clips, CLIPS)
    assert np.array_equal(load_dataset(pd.concat(frames)).clips, CLIPS)
    assert np.array_equal(load_dataset(pd.concat(frames, keys=range(4))).clips, CLIPS)
    data = load_dataset(table().set_index(["label", "clip", "frame"]))
    assert np.array_equal(data.clips, CLIPS) and data.labels.tolist() == LABELS


def test_labels_and_subjects_are_never_ignored():
    numbered = table().assign(label=lambda t: t["clip"] // 2).rename(columns={"subject": "patient"})
    data = load_dataset(numbered, labels={1: "wave"}, subjects="patient")
    assert (data.labels.tolist(), data.subjects.tolist()) == (["0", "0", "wave", "wave"], list("0101"))
    assert load_dataset(CLIPS, labels=pd.Series(["a", "a ", "b", "b"], [3, 1, 0, 2])).labels.tolist() == list("aabb")


def test_labels_that_look_like_numbers_or_gaps_stay_as_written(tmp_path):
    for labels in (["007", "007", "010", "010"], ["None", "None", "NA", "NA"], ["1_2", "1_2", "12", "12"]):
        assert load_text(tmp_path, table().assign(label=np.repeat(labels, 12)).to_csv()).labels.tolist() == labels


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dim": 3}, "no loading option 'dim'.*dims"),
        ({"labels": ["a", np.nan, "b", "b"]}, "clip 1 has no label"),
        ({"labels": {"x": "y"}}, "renames 'x'"),
        ({"subjects": "patient"}, "neither one of its columns nor a pattern"),
        ({"columns": {"label": "move"}}, "names 'move'"),
        ({"columns": {"lable": 0}}, "Roles: clip, label"),
        ({"aspect": "wide"}, "width over its height"),
    ],
)
def test_an_option_that_cannot_take_effect_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        load_dataset(CLIPS, **options)


def test_the_recorded_options_read_a_new_unlabelled_file():
    own = table().rename(columns={"label": "move"}).assign(remark="x")
    data = load_dataset(own, columns={"label": "move", "ignore": "remark"}, dims=2, aspect="16:9")
    new = load_dataset(wide(CLIPS[1]), skeleton=data.skeleton, **json.loads(json.dumps(data.options)))
    assert np.allclose(new.clips[0], CLIPS[1, ..., :2] * [16 / 9, 1]) and np.array_equal(new.clips[0], data.clips[1])
    with pytest.raises(ValueError, match="fractions of the image"):
        load_dataset(CLIPS * 500, aspect=16 / 9)


def test_an_uncut_recording_keeps_its_frame_numbers_and_their_labels(tmp_path):
    clip, labels = CLIPS[0].copy(), [""] * 3 + ["wave"] * 4 + [""] * 2 + ["clap"] * 3
    clip[1], clip[4, 2] = 0, 0
    text = wide(clip).assign(frame=range(1, 13), label=labels).drop(index=8).to_csv(index=False)
    data = load_text(tmp_path, text, uncut=True)
    clip[[1, 8]], clip[4, 2] = np.nan, np.nan
    assert np.array_equal(data.clips, [clip], equal_nan=True) and data.frame_labels[0].tolist() == labels


def test_frames_that_are_lost_from_the_start_keep_their_place(tmp_path):
    rows = np.r_[np.full((150, 15), np.nan), CLIPS[0].reshape(12, 15)]
    for text in (made_up.text(rows), wide(rows).to_csv(index=False), wide(rows).to_csv()):
        clip = load_text(tmp_path, text, uncut=True).clips[0]
        assert np.array_equal(clip.reshape(-1, 15), rows, equal_nan=True)


def test_a_wrong_path_says_where_it_looked(tmp_path, monkeypatch):
    (tmp_path / "recordings").mkdir()
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    with pytest.raises(ValueError, match=r"notebooks.recordings\. Did you mean '\.\..+recordings'"):
        load_dataset("recordings")
