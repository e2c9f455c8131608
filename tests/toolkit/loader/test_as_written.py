"""Names, lost frames, poses, people and clocks come out as the file has them."""

import json

import numpy as np
import pandas as pd
import pytest

from skelnb import load_dataset, make_classifier

CLIPS = np.random.default_rng(0).normal(size=(3, 60, 5, 3)).round(4)
COLUMNS = [f"{joint}_{axis}" for joint in "abcde" for axis in "xyz"]


def wide(clip):
    return pd.DataFrame(clip.reshape(len(clip), -1), columns=COLUMNS)


def table(**keys):
    keys = {"clip": "abc", "label": "uvw", "subject": "pqr"} | keys
    parts = [
        wide(c).assign(frame=range(60), **{role: own[n] for role, own in keys.items()}) for n, c in enumerate(CLIPS)
    ]
    return pd.concat(parts, ignore_index=True)


@pytest.fixture
def load(tmp_path):
    def load(content, name="t.csv", **options):
        content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_dataset(tmp_path / name, **options)

    return load


@pytest.mark.parametrize(
    "names", [["1.1", "1.10", "1.2"], ["100", "007", "7"], ["4.0", "1E3", "True"], ["a", "b", "007"]]
)
def test_names_that_look_like_numbers_are_kept(load, names):
    data = load(table(clip=names, label=names, subject=names))
    assert data.labels.tolist() == data.subjects.tolist() == names and np.array_equal(data.clips, CLIPS)
    assert data.names == [f"t.csv, clip {name}" for name in names]
    assert load_dataset(CLIPS, labels=names).labels.tolist() == names


@pytest.mark.parametrize("role", ["label", "subject"])
@pytest.mark.parametrize("usual, slip", [("p1", "P1"), ("Ann", "Ann."), ("4", "4.0"), ("a b", "a_b")])
def test_two_spellings_are_named_and_can_be_joined(load, role, usual, slip):
    rows = table(**{role: [usual, "x", "y"]})
    rows.loc[4, role] = slip
    with pytest.raises(ValueError, match=f"two ways.*{role}s=") as refusal:
        load(rows)
    assert repr(usual) in str(refusal.value) and repr(slip) in str(refusal.value)
    assert np.array_equal(load(rows, **{f"{role}s": {slip: usual}}).clips, CLIPS)


def test_renaming_happens_once(load):
    assert load(table(label=["1.0", "2.0", "3.0"]), labels={1: "2", 2: "1"}).labels.tolist() == ["2", "1", "3.0"]


def test_one_person_with_and_without_a_zero_is_not_two(tmp_path):
    for n, name in enumerate(["subject1_a", "subject01_b", "subject2_a"]):
        wide(CLIPS[n]).to_csv(tmp_path / f"{name}.csv", index=False)
    with pytest.raises(ValueError, match="'01' and '1'"):
        load_dataset(tmp_path)
    assert sorted(load_dataset(tmp_path, subjects={"01": "1"}).subjects) == ["1", "1", "2"]


@pytest.mark.parametrize("encoding, label", [("cp1251", "привет"), ("gbk", "挥手"), ("shift_jis", "歩く")])
def test_a_guessed_encoding_is_reported_and_can_be_given(load, encoding, label):
    content = table(label=[label, "v", "w"]).to_csv(index=False).encode(encoding)
    assert "encoding=" in load(content).note
    data = load(content, encoding=encoding)
    assert (data.labels[0], data.note) == (label, "")
    with pytest.raises(ValueError, match="t.csv.*utf-8"):
        load(content, encoding="utf-8")


@pytest.mark.parametrize("label_first", [True, False])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("lost", [[0, 1, 7], list(range(10, 55))])
def test_a_row_with_only_a_label_is_a_lost_frame(load, label_first, header, lost):
    rows = wide(CLIPS[0]).assign(label="wave")[["label", *COLUMNS] if label_first else [*COLUMNS, "label"]]
    lines = ["wave" if n in lost else line for n, line in enumerate(rows.to_csv(index=False, header=False).split())]
    text = "\n".join([",".join(rows)] * header + lines + ["checked by Ann"])
    data = load(text)
    assert np.array_equal(data.clips, [np.delete(CLIPS[0], lost, axis=0)]) and "checked by Ann" in data.note
    assert np.flatnonzero(np.isnan(load(text, uncut=True).clips[0]).all(axis=(1, 2))).tolist() == lost


@pytest.mark.parametrize("labels", [[0, 1, 2] * 10, [0] * 15 + [1] * 15, [3, 1, 2], [2] * 30])
@pytest.mark.parametrize("decimals", [0, 4])
def test_a_first_column_of_labels_is_no_coordinate(load, labels, decimals):
    points = np.random.default_rng(0).uniform(100, 500, (len(labels), 32)).round(decimals)
    text = pd.DataFrame(np.c_[labels, points]).to_csv(index=False, header=False)
    with pytest.raises(ValueError, match="column 0 .* may be a label"):
        load(text)
    data = load(text, columns={"label": 0}, dims=2, still=True)
    assert np.array_equal(np.reshape(data.clips, (-1, 32)), points)


@pytest.mark.parametrize("options", [{}, {"columns": {"clip": "image"}}, {"still": True}])
def test_still_poses_load_and_train(load, options):
    poses = np.repeat(CLIPS[:2, 0], 10, axis=0) + CLIPS[2, :20] / 100
    rows = wide(poses).assign(image=[f"img{n}.jpg" for n in range(20)], label=np.repeat(["tree", "plank"], 10))
    data = load(rows, **options)
    assert np.allclose(data.clips, poses[:, None]) and data.names[3] == "t.csv, clip img3.jpg"
    model = make_classifier(data.skeleton).fit(data.clips[::2], data.labels[::2])
    new = load(rows[1::2].drop(columns="label"), skeleton=data.skeleton, **data.options)
    assert model.predict(new.clips).tolist() == rows.label[1::2].tolist()


def test_rows_of_every_x_and_then_every_y_are_refused_in_one_frame(toy):
    rows = [(300 * clip[:1, :, :2] + [900, 400]).transpose(0, 2, 1).reshape(1, -1) for clip in toy.clips[:10]]
    with pytest.raises(ValueError, match="every x and then every y"):
        load_dataset(rows, dims=2)


@pytest.mark.parametrize("crowded", [range(0, 3), range(5, 9), range(20)])
def test_openpose_follows_the_main_person(load, crowded):
    main = np.random.default_rng(0).uniform(100, 300, (25, 2)) + 5 * np.arange(20)[:, None, None]
    frames = []
    for n, pose in enumerate(main):
        poses = [pose] * (n != 7) + [main[0] + [700, 0]] * (n in crowded)
        people = [{"pose_keypoints_2d": np.c_[own, np.full(25, 0.8)].ravel().tolist()} for own in poses]
        frames.append({"people": people[:: 1 if n % 2 else -1]})
    if len(crowded) == 20:
        with pytest.raises(ValueError, match="several people"):
            load(json.dumps(frames), "a.json")
    else:
        data = load(json.dumps(frames), "a.json")
        assert np.allclose(data.clips[0], np.delete(main, 7, axis=0)) and "second body" in data.note


CLOCKS = {
    "time": np.arange(60) / 50,
    "timestamp": 1.7e12 + 20 * np.arange(60),
    "Time (ms)": 20.0 * np.arange(60) + 5000 * (np.arange(60) > 30),
    "timestamp_us": 20_000 * np.arange(60),
    "Time": pd.date_range("2024", periods=60, freq="20ms").strftime("%H:%M:%S.%f"),
}


@pytest.mark.parametrize("name", CLOCKS)
@pytest.mark.parametrize("frames", [{}, {"frame": range(60)}])
def test_a_column_of_times_gives_the_frame_rate(load, name, frames):
    assert load(wide(CLIPS[0]).assign(**{name: CLOCKS[name]}, **frames)).frame_rates == pytest.approx([50])


def test_a_count_is_no_clock_and_headers_state_their_rates(load):
    assert load(wide(CLIPS[0]).assign(t=range(60))).frame_rates is None
    rows = wide(CLIPS[0]).to_csv(index=False, sep="\t")
    for head in ("DataRate\tUnits\n120.0\tmm\n", "FREQUENCY\t120\n"):
        assert load(head + rows).frame_rates == [120]
    bvh = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 2\nFrame Time: 0.01\n1\n2\n"
    assert load(bvh, "a.bvh").frame_rates == pytest.approx([100])


def test_a_cell_may_hold_a_line_break(load):
    assert np.array_equal(load(table().assign(note="two\nlines"), columns={"ignore": "note"}).clips, CLIPS)


def test_a_large_table_keeps_its_names_too(load):
    frames = np.random.default_rng(0).normal(size=(12_000, 5, 3)).round(4)
    data = load(wide(frames).assign(clip=np.repeat(["1.1", "1.10"], 6000), label=np.repeat(["7", "007"], 6000)))
    assert data.labels.tolist() == ["7", "007"] and np.array_equal(np.concatenate(data.clips), frames)
