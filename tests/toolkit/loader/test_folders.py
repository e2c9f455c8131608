import os
import re

import numpy as np
import pandas as pd
import pytest

from skelnb import load_dataset

CLIPS = np.random.default_rng(0).normal(size=(4, 12, 5, 3)).round(4)


def save(root, paths, **columns):
    for n, (path, clip) in enumerate(zip(paths, CLIPS)):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        table = pd.DataFrame(clip.reshape(12, -1), columns=[f"{joint}_{axis}" for joint in "abcde" for axis in "xyz"])
        table.assign(**{name: values[n] for name, values in columns.items()}).to_csv(root / path, index=False)


def test_a_folder_for_each_class(tmp_path):
    save(tmp_path, ["a/take9_s0.CSV", "a/take10_s1.csv", "b/take9_s0.csv"])
    np.save(tmp_path / "b/take10_s1.npy", CLIPS[3])
    strays = [
        "README.txt",
        "a/._take1.csv",
        "a/info.json",
        "a/notes.txt",
        "b/take1.mp4",
        "b/take9_s0.h5",
        "videos/1.mp4",
    ]
    (tmp_path / "videos").mkdir()
    for stray in strays:
        (tmp_path / stray).write_bytes('"Refilmé in 2024 at 30 fps, by the 2 of us"'.encode("cp1252"))
    data = load_dataset(tmp_path, subjects=r"_s(\d)", columns={"ignore": "remark"})
    assert np.array_equal(data.clips, CLIPS) and sorted(data.skipped) == strays and "'remark'" in data.note
    assert (data.labels.tolist(), data.subjects.tolist()) == (list("aabb"), list("0101"))


@pytest.mark.parametrize("layout", ["S{s}/{c}/1.csv", "{c}/person_{s}/1.csv", "all/{c}/subject{s}_1.csv"])
def test_numbered_people_above_or_below_the_classes(tmp_path, layout):
    save(tmp_path, [layout.format(c=c, s=s) for c in "ab" for s in (1, 2)])
    data = load_dataset(tmp_path)
    found = {(label, subject): clip for label, subject, clip in zip(data.labels, data.subjects, data.clips)}
    assert np.array_equal([found[c, s] for c in "ab" for s in "12"], CLIPS)


@pytest.mark.parametrize("layout", ["{s}/{c}/1.csv", "{c}/{s}/1.csv"])
def test_named_people_get_advice_that_works(tmp_path, layout):
    save(tmp_path, [layout.format(c=c, s=s) for c in "ab" for s in ("ann", "bob")])
    with pytest.raises(ValueError) as refusal:
        load_dataset(tmp_path)
    data = load_dataset(tmp_path, subjects=re.search(r"subjects='([^']*)' if it is 'ann'", str(refusal.value))[1])
    assert (data.classes, set(data.subjects)) == (["a", "b"], {"ann", "bob"})


def test_train_and_test_folders_are_a_split(tmp_path):
    save(tmp_path, ["Test/a/1.csv", "Test/b/1.csv", "train/a/1.csv", "train/b/1.csv"])
    data = load_dataset(tmp_path)
    assert (data.labels.tolist(), data.subjects) == (list("abab"), None)
    assert np.array_equal(data.splits[data.protocol], [([2, 3], [0, 1])])


@pytest.mark.parametrize(("column", "labels"), [("uvuv", "uvuv"), ("uuvv", "uuvv"), ("0011", "aabb")])
def test_a_label_column_outranks_folders_unless_it_numbers_them(tmp_path, column, labels):
    save(tmp_path, ["a/1.csv", "a/2.csv", "b/1.csv", "b/2.csv"], label=column)
    data = load_dataset(tmp_path)
    assert data.labels.tolist() == list(labels) and len(data.left_out) == 1


def test_a_list_of_events_is_no_recording(tmp_path):
    save(tmp_path, ["1.csv"])
    (tmp_path / "events.csv").write_text("file,label,start,end\n1.csv,wave,2,9\n")
    assert load_dataset(tmp_path, uncut=True).skipped == ["events.csv"]


def test_labels_in_file_names(tmp_path):
    save(tmp_path, ["clap_1.csv", "clap_2.csv", "wave_1.csv"])
    assert load_dataset(tmp_path, labels=r"(\w+)_").labels.tolist() == ["clap", "clap", "wave"]


@pytest.mark.parametrize(
    ("stray", "cause"),
    [("c/1.c3d", "C3D"), ("a/7.h5", "HDF5"), ("c/1.pkl", "pickle"), ("c/1.mp4", "No clip"), ("c/1.json", "OpenPose")],
)
def test_clips_that_cannot_be_read_stop_the_load(tmp_path, stray, cause):
    save(tmp_path, ["a/1.csv", "b/1.csv"])
    (tmp_path / stray).parent.mkdir(exist_ok=True)
    (tmp_path / stray).write_text("{}")
    with pytest.raises(ValueError, match=cause):
        load_dataset(tmp_path)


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
