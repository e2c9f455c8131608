import shutil
from collections import Counter

import made_up
import numpy as np
import pandas as pd
import pytest

from skelnb import load_dataset
from skelnb.datasets import chalearn, load_first, load_present
from skelnb.datasets.bvh import read_bvh


def sizes(data):
    return {name: tuple(map(len, splits[0])) for name, splits in data.splits.items() if name != "halvings"}


def test_real_msr_action3d(real):
    data = real("msr-action3d")
    assert (data.name, len(data), len(data.classes), sizes(data)["odd-even"]) == ("msr-action3d", 557, 20, (284, 273))
    assert (data.repairs["dropped frames"].sum(), data.repairs.any(axis=1).sum()) == (252, 13)
    assert {s for _, test in data.splits["vemulapalli"] for s in data.subjects[test]} == {1, 4, 6, 7, 8, 9, 10}


def test_real_msrc12(real):
    data = real("msrc12")
    assert list(Counter(data.labels).values()) == [508, 500, 522, 508, 635, 511, 507, 515, 508, 498, 516, 502]
    assert (data.name, sizes(data)) == ("msrc12", {"odd-even": (3104, 3126)})


@pytest.mark.parametrize("name", ["msr-action3d", "utd-mhad", "msrc12"])
def test_real_joints_are_where_their_names_say(real, name):
    data = real(name)
    pose = dict(zip(data.skeleton.joints, np.median([clip[0] - clip[0].mean(axis=0) for clip in data.clips], axis=0)))
    heights = [pose[j][1] for j in ("head", "shoulder centre", "spine", "hip centre", "left knee", "left foot")]
    assert heights == sorted(heights, reverse=True) and data.complete
    assert all(pose[f"left {j}"][0] < pose[f"right {j}"][0] for j in ("shoulder", "elbow", "hand", "hip", "knee"))


def test_real_chalearn2014_samples(samples, home):
    shutil.copytree(samples / "chalearn2014", home / "chalearn2014")
    data = load_dataset("chalearn2014")
    rows = pd.read_csv(samples / "chalearn2014/Sample0101/Sample0101_skeleton.csv", header=None).to_numpy()
    gesture, start, end = np.loadtxt(samples / "chalearn2014/Sample0101/Sample0101_labels.csv", int, delimiter=",")[2]
    assert np.allclose(data.clips[2][:, 3], rows[start - 1 : end, 27:30])
    assert data.labels[2] == chalearn.GESTURES[gesture - 1]
    assert data.title == "ChaLearn 2014 (incomplete copy)"


def test_real_chalearn2014_labels_make_a_complete_copy(samples, home):
    """The 7,033 real validation and test labels, over made-up skeletons and training labels."""
    (folder := home / "chalearn2014").mkdir()
    shutil.copytree(samples / "chalearn2014/labels_only", folder / "labels")
    row = ",".join(["1"] * 180) + "\n"
    for number in range(1, 941):
        name = f"Sample{number:04}"
        if number <= 470:
            (folder / f"{name}_labels.csv").write_text("1,1,1\n" * (15 if number <= 267 else 14))
            frames = 1
        else:
            frames = int((folder / "labels" / f"{name}_data.csv").read_text().split(",")[0])
        (folder / f"{name}_skeleton.csv").write_text(row * frames)
    data = load_dataset("chalearn2014")
    assert (data.title, sizes(data)) == ("ChaLearn 2014", {"test": (10301, 3579), "validation": (6847, 3454)})
    assert load_first(["chalearn2014", "msrc12"]).label == "ChaLearn 2014"
    shutil.rmtree(folder)


def test_real_chalearn2013_samples(samples):
    data = chalearn.read_chalearn2013(samples / "chalearn2013")
    assert list(Counter(name.split()[0] for name in data.names).values()) == [20, 19, 20]
    assert set(data.labels) == set(chalearn.GESTURES) and not data.complete
    assert all((clip[:, 3, 1] > clip[:, 0, 1]).all() for clip in data.clips)


def test_real_bvh_matches_an_independent_converter(samples):
    clip, skeleton = read_bvh((samples / "berkeley-mhad/skl_s01_a01_r01_first3frames.bvh").read_text())
    table = pd.read_csv(samples / "berkeley-mhad/skl_s01_a01_r01_first3frames_positions.csv").iloc[:, 1:]
    joints = [skeleton.index(name.removesuffix(".x")) for name in table.columns[::3]]
    assert clip.shape == (3, 35, 3) and np.allclose(clip[:, joints].reshape(3, -1), table, atol=1e-4)
    assert len(skeleton.parts) == 5


def test_chalearn2014_as_downloaded_or_unpacked(home):
    takes = made_up.chalearn2014(home / "chalearn2014")
    data = load_dataset("chalearn2014")
    assert sizes(data) == {"test": (30, 12), "validation": (18, 12)}
    poses, labels = takes[940]
    assert np.allclose(data.clips[-1], poses[labels[-1][1] - 1 :], atol=1e-5)
    for _ in range(2):
        for archive in list(home.rglob("*.zip")):
            shutil.unpack_archive(archive, archive.with_suffix(""))
            archive.unlink()
    assert load_dataset("chalearn2014").fingerprint() == data.fingerprint()


def test_chalearn2013_as_downloaded(home):
    made_up.chalearn2013(home / "chalearn2013")
    assert sizes(load_dataset("chalearn2013")) == {"validation": (12, 6)}


def test_chalearn2013s_labelled_copy_is_counted(home):
    poses = np.random.default_rng(0).random((9, 60)) + 1
    files = {f"BDD_chalearn/Data/Sample{n:05}_data.txt": made_up.text(poses) for n in (1, 2, 409, 410)}
    files |= {f"BDD_chalearn/Label/Sample{n:05}_data.txt": "1,2,4\n20,5,9\n" for n in (1, 409, 410, 411)}
    (home / "chalearn2013.zip").write_bytes(made_up.zipped(files))
    data = load_dataset("chalearn2013")
    assert sizes(data) == {"validation": (4, 2)} and "Found 4 training and 2 validation" in data.note
    assert data.classes == ["vattene", "sonostufo"] and np.allclose(data.clips[0].reshape(3, 60), poses[1:4], atol=1e-5)


@pytest.mark.parametrize(
    "name, clips, classes", [("utkinect", 199, 10), ("florence3d", 215, 9), ("msr-daily", 320, 16)]
)
def test_the_smaller_sets_are_whole_and_upright(real, name, clips, classes):
    data = real(name)
    assert data.complete and (len(data), len(data.classes), len(set(data.subjects))) == (clips, classes, 10)
    head, centre, up = data.skeleton.index("head"), data.skeleton.center[0], "xyz".index(data.skeleton.up[1])
    assert np.mean([clip[0, head, up] > clip[0, centre, up] for clip in data.clips]) > 0.95


def test_berkeley_protocol(home):
    made_up.berkeley(home / "berkeley-mhad")
    data = load_dataset("berkeley-mhad")
    assert (sizes(data), data.classes) == ({"first seven subjects": (12, 8)}, ["jump", "jumping jacks"])
    assert np.allclose(data.clips[0][0], [[1, 2, 3], [1, 7, 3], [1 + 5 * 3**0.5, 7, -2]])


def test_an_incomplete_copy_is_never_the_default(home):
    made_up.chalearn2014(home / "chalearn2014")
    assert load_first(["chalearn2014", "msrc12"]).label == "synthetic data (stand-in for ChaLearn 2014)"
    assert [data.name for data in load_present(["utd-mhad", "chalearn2014"])] == ["synthetic"]


def test_a_damaged_file_is_named(home):
    (home / "msr-action3d.zip").write_bytes(made_up.zipped({"a01_s01_e01_skeleton3D.txt": "1 2 3 4\n"}))
    with pytest.raises(ValueError, match="a01_s01_e01_skeleton3D.txt"):
        load_dataset("msr-action3d")


def test_synthetic_is_seeded_articulated_and_two_handed():
    data = load_dataset("synthetic", n_classes=14)
    assert data.fingerprint() == load_dataset("synthetic", n_classes=14).fingerprint()
    assert data.fingerprint() != load_dataset("synthetic", n_classes=14, seed=1).fingerprint()
    assert len(data.classes) == 14
    forearms = [np.linalg.norm(clip[:, 10] - clip[:, 9], axis=1) for clip in data.clips]
    assert max(lengths.std() for lengths in forearms) < 0.025
    assert {np.ptp(clip[:, [7, 11], 1], axis=0).argmax() for clip in data.clips[:24]} == {0, 1}
