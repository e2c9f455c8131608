"""Names that a file gives are used, and a refusal's advice works when it is followed."""

import re

import numpy as np
import pandas as pd
import pytest

from skelnb import load_dataset
from skelnb.toolkit.trackers import COCO_17, HOLISTIC, KINECT_V1, KINECT_V2, MEDIAPIPE

FRAMES = np.arange(12)


def moving(n_joints, dims=3, seed=0):
    rng = np.random.default_rng(seed)
    return (rng.uniform(0.2, 0.8, (n_joints, dims)) + rng.normal(0, 0.003, (12, n_joints, dims)).cumsum(0)).round(5)


def wide(clip, joints):
    return pd.DataFrame(
        clip.reshape(12, -1), columns=[f"{j}_{axis}" for j in joints for axis in "xyz"[: clip.shape[2]]]
    )


def write(file, rows, head=(), delimiter="\t"):
    file.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(file, rows, "%.14g", delimiter, header="\n".join(head), comments="")
    return file


def qualisys(file, rows, markers):
    head = ["NO_OF_FRAMES\t12", "FREQUENCY\t100", "DATA_INCLUDED\t3D", "\t".join(["MARKER_NAMES", *markers])]
    return write(file, rows, head)


@pytest.mark.parametrize("clock", [np.empty((12, 0)), np.c_[FRAMES + 1, FRAMES / 100]], ids=["bare", "timed"])
def test_qualisys_markers_are_matched_by_name(tmp_path, clock):
    clip, names = moving(6), np.array(["L hip", "R hip", "C7", "head", "L toe", "R toe"])
    for n, order in enumerate([[0, 1, 2, 3, 4, 5], [1, 0, 3, 2, 5, 4]]):
        qualisys(tmp_path / f"{n}.tsv", np.c_[clock, clip[:, order].reshape(12, -1)], names[order])
    data = load_dataset(tmp_path)
    assert data.skeleton.joints == names.tolist() and data.frame_rates == [100, 100]
    assert np.allclose(data.clips, [clip, clip])


@pytest.mark.parametrize("markers", ["ABCDE", "ABCDEFG"])
def test_a_list_of_markers_that_does_not_fit_the_columns_is_refused(tmp_path, markers):
    with pytest.raises(ValueError, match="where most lines have 18"):
        load_dataset(qualisys(tmp_path / "a.tsv", moving(6).reshape(12, -1), markers))


@pytest.mark.parametrize("gap", ["\t", "\t\t", "\t\t\t"])
def test_trc_markers_keep_their_names_however_they_are_spaced(tmp_path, gap):
    axes = "\t".join(f"{axis}{n}" for n in range(1, 7) for axis in "XYZ")
    head = ["PathFileType\t4\t(X/Y/Z)\ta.trc", "Frame#\tTime\t" + gap.join("FEDCBA"), "\t\t" + axes, ""]
    data = load_dataset(write(tmp_path / "a.trc", np.c_[FRAMES + 1, FRAMES / 30, moving(6).reshape(12, -1)], head))
    assert data.skeleton.joints == list("FEDCBA") and np.allclose(data.clips, [moving(6)])


@pytest.mark.parametrize("extra", [["whole_body_com"], ["ball_1"], [f"com_{letter}" for letter in "abcdefghijklmno"]])
@pytest.mark.parametrize("skeleton", [HOLISTIC, MEDIAPIPE])
def test_a_few_other_points_do_not_cost_a_table_its_skeleton(skeleton, extra):
    joints = [*extra, *skeleton.joints, *(f"face_{n:04}" for n in range(478))]
    clip = moving(len(joints))
    data = load_dataset(wide(clip, joints))
    assert data.skeleton == skeleton and np.allclose(data.clips, [clip[:, len(extra) : -478]])
    assert "face" in data.note and repr(extra[0]) in data.note


def test_the_largest_layout_is_taken_and_many_other_points_are_kept():
    assert load_dataset(wide(moving(26), [*KINECT_V2.joints, "racket"]), dims=3).skeleton == KINECT_V2
    joints = [*COCO_17.joints, *(f"finger {letter}" for letter in "abcdefghij")]
    assert load_dataset(wide(moving(27), joints)).skeleton.joints == joints


@pytest.mark.parametrize("spelling", ["hip\N{NO-BREAK SPACE}centre", "Hip Centre", "hip_centre", "hip  centre"])
@pytest.mark.parametrize("row", [0, 100])
def test_a_joint_that_one_row_spells_otherwise_is_the_same_joint(row, spelling):
    table = pd.DataFrame(moving(20).reshape(-1, 3), columns=list("xyz"))
    table = table.assign(frame=FRAMES.repeat(20), joint=KINECT_V1.joints * 12)
    table.loc[row, "joint"] = spelling
    data = load_dataset(table)
    assert data.skeleton == KINECT_V1 and np.allclose(data.clips, [moving(20)])


def test_a_markers_name_leaves_out_who_wore_it():
    assert load_dataset(wide(moving(3), ["Ann:A", "Ann:B", "Ann:C"])).skeleton.joints == ["A", "B", "C"]


def yolo(stem, clip, last=(), bystander=(), missed=()):
    for t in np.setdiff1d(FRAMES, missed):
        poses = [clip[t] / 9, clip[t]] if t in bystander else [clip[t]]
        rows = [[0, *pose.mean(0), *np.ptp(pose, axis=0), *np.c_[pose, [0.9] * 17].ravel(), *last] for pose in poses]
        write(stem.with_name(f"{stem.name}_{t + 1}.txt"), rows, delimiter=" ")


@pytest.mark.parametrize("layout", ["{c}/take{n}/take{n}", "{c}/take{n}", "{c}/take{n}/labels/video"])
@pytest.mark.parametrize("last", [(), (0.87, 12)], ids=["plain", "scored and tracked"])
def test_yolos_text_files_give_a_clip_for_each_video(tmp_path, layout, last):
    clips = [moving(17, 2, seed) for seed in range(4)]
    for n, clip in enumerate(clips):
        yolo(tmp_path / layout.format(c="ab"[n // 2], n=n), clip, last, bystander=[3, 4])
    data = load_dataset(tmp_path)
    assert data.skeleton == COCO_17 and data.labels.tolist() == list("aabb") and np.allclose(data.clips, clips)


def test_one_yolo_video_is_one_clip_whose_frames_can_keep_their_places(tmp_path):
    clip = moving(17, 2)
    yolo(tmp_path / "video", clip, missed=[5])
    for options in ({}, {"columns": {"ignore": range(5)}, "skeleton": "coco-17"}):
        assert np.allclose(load_dataset(tmp_path, **options).clips, [np.delete(clip, 5, axis=0)])
    clip[5] = np.nan
    assert np.allclose(load_dataset(tmp_path, uncut=True).clips, [clip], equal_nan=True)
    with pytest.raises(ValueError, match="columns= names 0"):
        load_dataset(tmp_path, columns={"label": 0})


def test_yolos_frames_joined_in_one_file_are_no_crowd(tmp_path):
    clip = moving(17, 2)
    rows = [[0, 0.5, 0.5, 0.3, 0.6, *np.c_[pose, [0.9] * 17].ravel()] for pose in clip]
    write(tmp_path / "take_1.txt", rows, delimiter=" ")
    assert np.allclose(load_dataset(tmp_path, columns={"ignore": range(5)}, skeleton="coco-17").clips, [clip])


def test_a_folder_of_frames_is_not_taken_for_clips(tmp_path):
    for t in FRAMES:
        wide(moving(3), "abc")[t : t + 1].to_csv(tmp_path / f"{t}.csv", index=False)
    with pytest.raises(ValueError, match="one frame.*still=True"):
        load_dataset(tmp_path)
    assert len(load_dataset(tmp_path, still=True)) == 12


@pytest.mark.parametrize("given", ["file", "array", "one person"])
def test_the_advice_for_a_graph_networks_array_works(tmp_path, given):
    clips = [moving(20, seed=seed) for seed in range(4)]
    array = np.zeros((4, 3, 30, 20, 2))
    array[:, :, :12, :, 0] = np.transpose(clips, (0, 3, 1, 2))
    np.save(tmp_path / "all.npy", array)
    with pytest.raises(ValueError) as refusal:
        load_dataset({"file": tmp_path / "all.npy", "array": array, "one person": array[..., 0]}[given])
    advised = eval(re.search(r"array\[.*\)", str(refusal.value))[0])
    assert np.allclose(load_dataset(advised, labels=list("aabb")).clips, clips)


@pytest.mark.parametrize("name", ["time", "RelativeTime", "Timestamp (100 ns)"])
def test_kinects_ticks_give_the_frame_rate(name):
    table = wide(moving(25), KINECT_V2.joints).assign(**{name: 10**12 + 333_333 * FRAMES})
    assert load_dataset(table, dims=3).frame_rates == pytest.approx([30], abs=0.01)


@pytest.mark.parametrize("options", [{}, {"skeleton": "kinect-v2"}])
def test_the_advice_for_an_unnamed_clock_works(tmp_path, options):
    file = write(tmp_path / "a.txt", np.c_[10**12 + 333_333 * FRAMES, moving(25).reshape(12, -1) - 0.5])
    with pytest.raises(ValueError, match="columns={'time': 0}") as refusal:
        load_dataset(file, **options)
    data = load_dataset(file, columns={"time": 0}, **options)
    assert "skeleton=" not in str(refusal.value) and np.allclose(data.clips, [moving(25) - 0.5])
    assert data.frame_rates == pytest.approx([30], abs=0.01)
