"""Random clips, written in each layout by the rules of its format, must come back as they were."""

import json

import numpy as np
import pandas as pd
import pytest

from skelnb import load_dataset
from skelnb.toolkit.trackers import KINECT_V2, OPENPOSE_25


def random_clips(seed, n_joints=None, dims=None):
    rng = np.random.default_rng(seed)
    shape = n_joints or rng.integers(2, 12), dims or rng.integers(2, 4)
    unit = rng.choice([1, 1000])
    return [(unit * rng.normal(size=(rng.integers(2, 20), *shape))).round(6) for _ in range(4)]


def names_of(clip):
    return [f"Marker{chr(65 + n)}" for n in range(clip.shape[1])]


def wide(clip, spelling="{joint}_{axis}"):
    names = [
        spelling.format(joint=joint, n=n, axis=axis, AXIS=axis.upper())
        for n, joint in enumerate(names_of(clip))
        for axis in "xyz"[: clip.shape[2]]
    ]
    return pd.DataFrame(clip.reshape(len(clip), -1), columns=names)


def long(clip):
    index = pd.MultiIndex.from_product([range(len(clip)), names_of(clip)], names=["frame", "joint"])
    return pd.DataFrame(clip.reshape(-1, clip.shape[2]), index, list("xyz"[: clip.shape[2]]))


def deeplabcut(clip):
    levels = [["net"], names_of(clip), [*"xyz"[: clip.shape[2]], "likelihood"]]
    columns = pd.MultiIndex.from_product(levels, names=["scorer", "bodyparts", "coords"])
    return pd.DataFrame(np.dstack([clip, np.full(clip.shape[:2], 0.9)]).reshape(len(clip), -1), columns=columns)


def stacked(path, clip, mark, top, lead, axis, below):
    axes = "XYZ"[: clip.shape[2]]
    joints = [cell for name in names_of(clip) for cell in [name] + [""] * (len(axes) - 1)]
    axes = [axis.format(a=a, n=n + 1) for n in range(clip.shape[1]) for a in axes]
    rows = [[n + 1, n / 50, *frame.ravel().tolist()] for n, frame in enumerate(clip)]
    lines = [*top, lead[0] + joints, lead[1] + axes, below(axes), *rows]
    path.write_text("".join(mark.join(map(str, line)) + "\n" for line in lines))


def trc(path, clip):
    top = [["PathFileType", 4, "(X/Y/Z)", "a.trc"], "DataRate CameraRate NumFrames NumMarkers Units A B C".split()]
    top.append([50, 50, len(clip), clip.shape[1], "m", 50, 1, len(clip)])
    stacked(path, clip, "\t", top, [["Frame#", "Time"], ["", ""]], "{a}{n}", lambda axes: [])


def vicon(path, clip):
    lead = [["", ""], ["Frame", "Sub Frame"]]
    stacked(path, clip, ",", [["Trajectories"], [100]], lead, "{a}", lambda axes: ["", ""] + ["mm"] * len(axes))


def frame_files(path, clip):
    path.mkdir()
    for n, frame in enumerate(clip):
        np.save(path / str(n), frame)


def openpose(path, clip):
    path.mkdir()
    for n, frame in enumerate(clip):
        person = {"pose_keypoints_2d": np.c_[frame, np.full(25, 0.8)].ravel().tolist(), "pose_keypoints_3d": []}
        (path / f"take_{n:012}_keypoints.json").write_text(json.dumps({"version": 1.3, "people": [person]}))


def ntu(path, clip, ghosts=0):
    lines = [len(clip)]
    for n, frame in enumerate(clip):
        bodies = [(8, frame + 1)] * (n < ghosts) + [(9, frame)]
        lines.append(len(bodies))
        for body, joints in bodies:
            lines += [f"{body} 0 1 1 1 1 0 0.1 0.2 2", 25, *("{} {} {} 1 2 3 4 0 0 1 0 2".format(*j) for j in joints)]
    path.write_text("".join(f"{line}\n" for line in lines))


def parquet(path, clip):
    pytest.importorskip("pyarrow")
    long(clip).reset_index().to_parquet(path)


WRITERS = {
    **{
        f"{spelling}.csv": lambda path, clip, spelling=spelling: wide(clip, spelling).to_csv(path, index=False)
        for spelling in [
            "{joint}_{axis}",
            "{joint}{AXIS}",
            "{axis}_{joint}",
            "{axis}{n}",
            "p_{axis}{n}",
            "{joint}[{axis}]",
        ]
    },
    "by axis.csv": lambda path, clip: wide(clip, "{axis}.{joint}").sort_index(axis=1).to_csv(path),
    "german.csv": lambda path, clip: wide(clip).to_csv(path, sep=";", decimal=",", encoding="utf-16"),
    "long.tsv": lambda path, clip: long(clip).to_csv(path, sep="\t"),
    "deeplabcut.csv": lambda path, clip: deeplabcut(clip).to_csv(path),
    "deeplabcut.xlsx": lambda path, clip: deeplabcut(clip).to_excel(path),
    "wide.xlsx": lambda path, clip: wide(clip).to_excel(path, index=False),
    "savetxt.txt": lambda path, clip: np.savetxt(path, wide(clip), header=" ".join(wide(clip))),
    "markers.trc": trc,
    "vicon.csv": vicon,
    "array.npy": np.save,
    "frames": frame_files,
    "long.parquet": parquet,
}
FIXED = {"openpose": (openpose, OPENPOSE_25, 2), "ntu.skeleton": (ntu, KINECT_V2, 3)}


def round_trip(root, clips, name, write, **options):
    for n, clip in enumerate(clips):
        (root / "ab"[n // 2]).mkdir(exist_ok=True)
        write(root / "ab"[n // 2] / f"{n}{name}", clip)
    data = load_dataset(root, **options)
    assert data.labels.tolist() == list("aabb") and not data.skipped
    for loaded, clip in zip(data.clips, clips):
        assert np.array_equal(loaded, clip)
    return data


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", WRITERS)
def test_named_layouts(tmp_path, name, seed):
    round_trip(tmp_path, random_clips(seed), name, WRITERS[name])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", FIXED)
def test_formats_that_bring_their_skeleton(tmp_path, name, seed):
    write, skeleton, dims = FIXED[name]
    assert round_trip(tmp_path, random_clips(seed, 25, dims), name, write).skeleton == skeleton


@pytest.mark.parametrize("seed", range(6))
def test_rows_without_a_header(tmp_path, seed):
    clips = random_clips(seed)
    round_trip(tmp_path, clips, ".txt", lambda path, clip: np.savetxt(path, wide(clip)), dims=clips[0].shape[2])


def test_deeplabcut_in_memory_and_with_two_animals(tmp_path):
    clip = random_clips(0)[0]
    data = load_dataset(deeplabcut(clip))
    assert np.array_equal(data.clips[0], clip) and data.skeleton.joints == names_of(clip)
    pair = pd.concat(dict.fromkeys(["one", "two"], deeplabcut(clip)), axis=1, names=["individuals"]).swaplevel(0, 1, 1)
    pair.to_csv(tmp_path / "pair.csv")
    for source in (pair, tmp_path / "pair.csv"):
        with pytest.raises(ValueError, match="several people.*one, two"):
            load_dataset(source)


def test_a_passing_ghost_is_left_out_and_a_second_person_is_refused(tmp_path):
    clip = np.random.default_rng(0).normal(size=(10, 25, 3))
    ntu(tmp_path / "a.skeleton", clip, ghosts=3)
    data = load_dataset(tmp_path / "a.skeleton")
    assert np.array_equal(data.clips[0], clip) and "second body" in data.note
    ntu(tmp_path / "a.skeleton", clip, ghosts=9)
    with pytest.raises(ValueError, match="a.skeleton.*several people"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("name", ["wide.xlsx", "array.npy", "ntu.skeleton"])
def test_a_file_that_is_cut_short_is_named(tmp_path, name):
    (WRITERS.get(name) or ntu)(path := tmp_path / name, random_clips(0, 25, 3)[0])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match=name):
        load_dataset(path)
