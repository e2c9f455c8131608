import os

import made_up
import numpy as np
import pandas as pd
import pytest

from skelnb import load_dataset, make_classifier
from skelnb.layouts import KINECT_V1, LAYOUTS, MEDIAPIPE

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
    "whole numbers with a point": lambda t: t.astype({"subject": float, "frame": float}).to_csv(index=False),
    "clip numbers that start again": lambda t: t.assign(clip=t["clip"] % 2).to_csv(index=False),
    "visibility": lambda t: t.assign(a_visibility=0.5).to_csv(index=False),
    "no clip column": lambda t: t.drop(columns="clip").to_csv(index=False),
    "decomposed accents": lambda t: t.to_csv(index=False).replace("é", "e\u0301", 15),
    "long": lambda t: long_form(t).to_csv(index=False),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_table_however_it_was_saved(tmp_path, save):
    data = load_text(tmp_path, save(table()))
    assert np.array_equal(data.clips, CLIPS)
    assert (data.labels.tolist(), data.subjects.tolist(), data.protocol) == (LABELS, [0, 1, 0, 1], "held-out subjects")


BROKEN = {
    "not UTF-8": lambda t: t.to_csv(index=False).encode("cp1252"),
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
    with pytest.raises(ValueError, match="differ only in case.*labels="):
        load_text(tmp_path, text, columns={"label": "geste"})
    assert load_text(tmp_path, text, columns={"label": "geste"}, labels={"Wave": "wave"}).classes == ["wave", "b"]


def test_unnamed_columns_are_not_guessed(tmp_path):
    text = made_up.text(CLIPS[0, :, :4].reshape(12, 12))
    with pytest.raises(ValueError, match="6 joints of 2 or 4 joints of 3.*dims="):
        load_text(tmp_path, text)
    assert np.array_equal(load_text(tmp_path, text, dims=3).clips[0], CLIPS[0, :, :4])


def test_a_confidence_is_not_taken_for_depth():
    clip = np.dstack([RNG.uniform(0, 640, (9, 17, 2)), RNG.random((9, 17))])
    with pytest.raises(ValueError, match="confidence.*dims=2"):
        load_dataset([clip], skeleton="coco-17")
    assert np.array_equal(load_dataset([clip.reshape(9, 51)], skeleton="coco-17", dims=2).clips[0], clip[..., :2])


def test_a_folder_for_each_class(tmp_path):
    for n, (clip, label) in enumerate(zip(CLIPS, "aabb")):
        (tmp_path / label).mkdir(exist_ok=True)
        path = tmp_path / label / f"take{n + 9}_s{n % 2}"
        wide(clip).iloc[:, :: -1 if n else 1].to_csv(f"{path}.CSV") if n < 3 else np.save(path, clip)
    strays = ["README.txt", "a/._take1.csv", "a/notes.txt", "b/take1.mp4"]
    for stray in strays:
        (tmp_path / stray).write_text("Hello there, 2 of you")
    data = load_dataset(tmp_path, subjects=r"_s(\d)")
    assert np.array_equal(data.clips, CLIPS) and sorted(data.skipped) == strays
    assert (data.labels.tolist(), data.subjects.tolist()) == (list("aabb"), [0, 1, 0, 1])


def test_a_folder_of_frames_for_each_clip(tmp_path):
    frames = RNG.random((2, 12, 1662))
    for label, clip in zip("ab", frames):
        (tmp_path / label / "0").mkdir(parents=True)
        for n, frame in enumerate(clip):
            np.save(tmp_path / label / "0" / str(n), frame * (n != 5))
    data = load_dataset(tmp_path)
    assert np.array_equal(data.clips, np.delete(frames, 5, axis=1)[..., :132].reshape(2, 11, 33, 4)[..., :3])
    assert (data.skeleton, data.labels.tolist(), data.repairs["dropped frames"].tolist()) == (
        MEDIAPIPE,
        ["a", "b"],
        [1, 1],
    )


def test_bvh_files_bring_their_skeleton(tmp_path):
    (tmp_path / "raise").mkdir()
    (tmp_path / "raise" / "1.bvh").write_text(made_up.bvh([0, 90]))
    data = load_dataset(tmp_path)
    assert data.skeleton.parents == [-1, 0, 1] and np.allclose(data.clips[0][1, 2], [1, 17, 3])


def test_joint_names_find_their_skeleton_in_any_order(toy):
    names = [
        "".join(word.title() for word in name.split()[:: -1 if name[0] in "lr" else 1]) for name in KINECT_V1.joints
    ]
    data = load_dataset(wide(toy.clips[0][:, ::-1], [name.replace("Centre", "Center") for name in names[::-1]]))
    assert data.skeleton == LAYOUTS["kinect-v1"] and np.allclose(data.clips[0], toy.clips[0])


def test_lost_joints_are_filled_and_the_callers_arrays_kept(toy):
    clips = [clip.copy() for clip in toy.clips]
    clips[0][3, 0], clips[0][7, 5, 1], clips[0][9], clips[1][:, 3], clips[2][:, 3] = 0, np.nan, 0, np.nan, 0
    data = load_dataset(clips, labels=toy.labels, skeleton="kinect-v1")
    assert np.allclose(data.clips[0][3, 0], toy.clips[0][[2, 4], 0].mean(axis=0))
    assert all(np.abs(data.clips[n] - toy.clips[n]).max() < 0.1 for n in (1, 2))
    assert data.repairs.to_numpy()[:4].tolist() == [[1, 2], [0, len(clips[1])], [0, len(clips[2])], [0, 0]]
    assert np.isnan(clips[1][:, 3]).all()


def test_a_root_that_is_always_zero_is_not_lost(toy):
    centred = [clip - clip[:, :1] for clip in toy.clips]
    data = load_dataset(centred, skeleton="kinect-v1")
    assert not data.repairs.any(axis=None) and np.array_equal(data.clips[0], centred[0])


def test_nothing_is_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    np.save(tmp_path / "clip.npy", np.array([Trap()]))
    with pytest.raises(ValueError, match="clip.npy.*pickled"):
        load_dataset(tmp_path)
    assert not (tmp_path / "sprung").exists()


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "big.csv", "wb") as file:
        file.truncate(201 * 10**6)
    with pytest.raises(ValueError, match="big.csv is over the limit of 200 MB"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("labels", [list("a" * 20 + "b" * 20), list("ab" * 20), list(("a" * 10 + "b" * 10) * 2)])
def test_runs_are_contiguous_and_duplicates_never_straddle(labels):
    clips = RNG.normal(size=(40, 3, 5, 3))
    clips[38] = clips[2]
    data = load_dataset(clips, labels=labels)
    assert sorted(np.concatenate([test for _, test in data.splits["held-out runs"]])) == list(range(40))
    for train, test in data.splits["held-out runs"]:
        assert not (2 in test and 38 in train) and not (38 in test and 2 in train)
        for label in "ab":
            assert set(np.diff(np.searchsorted(data.members(label, np.arange(40)), data.members(label, test)))) == {1}


def test_the_real_kinect_export(samples):
    with pytest.raises(ValueError, match="dims="):
        load_dataset(samples / "exports/kinect_labelled.txt")
    data = load_dataset(samples / "exports/kinect_labelled.txt", dims=3)
    assert (len(data), len(set(data.originals)), data.protocol) == (503, 503 - 52, "held-out runs")
    assert np.allclose(
        np.concatenate(data.clips).reshape(-1, 18),
        np.loadtxt(samples / "exports/kinect_labelled.txt", usecols=range(1, 19)),
    )


@pytest.mark.parametrize("name", ["mediapipe_wide.csv", "mediapipe_long.csv", "mediapipe_pandas.txt"])
def test_the_real_mediapipe_exports(samples, name):
    data, raw = load_dataset(samples / "exports" / name), pd.read_csv(samples / "exports" / name).to_numpy()
    wanted = raw[:, 2:].reshape(60, 33, 2) if "long" in name else raw[:, 1:].reshape(60, 33, 4)[..., :3]
    assert data.skeleton == MEDIAPIPE and np.allclose(data.clips, [wanted])
    assert make_classifier(MEDIAPIPE).fit([wanted, wanted[::-1]], ["on", "back"]).predict(data.clips).tolist() == ["on"]
