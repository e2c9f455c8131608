"""Clips as live code passes them give what clean ones give."""

import numpy as np
import pandas as pd
import pytest

from skelnb import MotionFeatures, Skeleton, SkeletonFeatures, SkeletonImages
from skelnb.checks import check_clips, check_labels
from skelnb.repair import repair, typical_pose
from skelnb.toolkit.trackers import HOLISTIC, TWO_HANDS


def with_column(clip, *values):
    return np.concatenate([clip, np.broadcast_to(values, (*clip.shape[:2], len(values)))], axis=2)


HARMLESS = {
    "zero padding": lambda clip: np.pad(clip, [(3, 20), (0, 0), (0, 0)]),
    "NaN frames": lambda clip: np.insert(clip, [0, 5, 5, len(clip)], np.nan, axis=0),
    "masked padding": lambda clip: np.ma.masked_equal(np.insert(clip, 0, -99, axis=0), -99),
    "visibility": lambda clip: with_column(clip, 0.9),
    "visibility and presence": lambda clip: with_column(clip, 0.9, 0.2),
    "visibility that is never set": lambda clip: with_column(clip, 0),
    "padded, with visibility": lambda clip: np.pad(with_column(clip, 1), [(0, 9), (0, 0), (0, 0)]),
    "lists": lambda clip: clip.tolist(),
}


@pytest.mark.parametrize("encoder", [SkeletonFeatures, MotionFeatures, SkeletonImages])
@pytest.mark.parametrize("change", HARMLESS)
def test_live_input_gives_the_clean_result(toy, encoder, change):
    clips = [clip.astype(float) for clip in toy.clips[::6]]
    changed = [HARMLESS[change](clip) for clip in clips]
    wanted = encoder(toy.skeleton).fit(clips).transform(clips)
    assert np.array_equal(encoder(toy.skeleton).fit(clips).transform(changed), wanted)
    assert np.array_equal(encoder(toy.skeleton).fit(changed).transform(clips), wanted)


def test_clean_clips_are_not_copied_and_others_are_not_changed(toy):
    assert all(a is b for a, b in zip(check_clips(toy.clips, toy.skeleton), toy.clips))
    clip = toy.clips[0].copy()
    clip[4, 7] = clip[:, 3] = np.nan
    before = clip.copy()
    assert np.isfinite(check_clips([clip], toy.skeleton)[0]).all()
    assert np.array_equal(clip, before, equal_nan=True)


@pytest.mark.parametrize("mark", [[0, 0, 0, 1], [np.nan, 1, 1, 1], [np.inf, 1, 1, 1], [9, 9, 9, 0]])
def test_a_lost_joint_is_interpolated_in_real_time(mark):
    line = np.arange(1.0, 9)[:, None, None] * [[1, 2, 3], [4, 5, 6]]
    clip = with_column(line, 1)
    clip[2:4, 1], clip[4] = mark, np.nan
    assert np.allclose(check_clips([clip], Skeleton.points(2))[0], np.delete(line, 4, axis=0))


def test_pixels_with_a_confidence_are_two_dimensional(toy):
    flat = 300 * toy.clips[0][..., :2].astype(float) + 500
    assert np.array_equal(check_clips([with_column(flat, 0.8)], toy.skeleton)[0], flat)
    assert check_clips([with_column(flat, 0)], toy.skeleton)[0].shape[2] == 3
    with pytest.raises(ValueError, match="clip 0 .*2 coordinates"):
        check_clips(toy.clips, toy.skeleton, dims=2)


@pytest.mark.parametrize("mark", [0, np.nan])
@pytest.mark.parametrize("unit", [1, 1000])
def test_a_joint_that_is_never_seen_goes_where_training_had_it(toy, mark, unit):
    clip = toy.clips[0] * unit
    headless = clip.copy()
    headless[:, 3] = mark
    (placed,) = check_clips([headless], toy.skeleton, pose=typical_pose(toy.clips))
    assert np.abs(placed - clip).max() < 0.06 * unit


def test_a_joint_at_the_origin_is_not_lost(toy):
    centred = [clip - clip[:, :1] for clip in toy.clips]
    for pose in (None, typical_pose(toy.clips), typical_pose(centred)):
        assert all(np.array_equal(a, b) for a, b in zip(check_clips(centred, toy.skeleton, pose=pose), centred))


def test_a_clip_measured_from_where_the_hip_began_is_clean(toy):
    clip = toy.clips[0] - toy.clips[0][0, 0]
    assert np.array_equal(check_clips([clip], toy.skeleton)[0], clip)
    lost = toy.clips[0].copy()
    lost[0, 0] = 0
    assert np.array_equal(check_clips([lost], toy.skeleton)[0][0, 0], lost[1, 0])


def test_repair_counts_and_is_idempotent(toy):
    clip = toy.clips[0].copy()
    clip[:2], clip[5:8, 7] = 0, np.nan
    mended, dropped, filled = repair(clip, "x")
    assert (dropped, filled) == (2, 3)
    assert repair(mended, "x")[1:] == (0, 0)


@pytest.mark.parametrize(
    "X, cause",
    [
        ([np.ones((4, 20, 3)), np.zeros((4, 20, 3))], "clip 1: no frame is left"),
        ([np.full((4, 20, 3), np.nan)], "clip 0: no frame is left"),
        ([np.full((4, 20, 3), [1, 1, 1e13])], "clip 0 holds .* beyond"),
        ([np.full((4, 20, 4), -0.5)], "clip 0 has shape"),
        ([np.ones((4, 20, 7))], "clip 0 has shape"),
        ([np.ones((4, 20, 1))], "clip 0 has shape"),
        ([np.ones((4, 61))], "clip 0: its 61 numbers a frame do not fit"),
        (np.ones((4, 20, 3)), "put it in a list"),
        ([pd.DataFrame(np.ones((4, 60)))], "clip 0 is a table.*load_dataset"),
        (pd.DataFrame(np.ones((4, 60))), "list of clips, not a DataFrame"),
        ("wave.csv", "list of clips, not a str"),
        ([], "No clips"),
    ],
)
def test_what_cannot_be_repaired_is_refused(toy, X, cause):
    with pytest.raises(ValueError, match=cause):
        check_clips(X, toy.skeleton)


@pytest.mark.parametrize("y", [["a", np.nan], ["a", None], [1.0, np.nan], pd.Series(["a", None])])
def test_a_missing_label_is_no_class(y):
    with pytest.raises(ValueError, match="clip 1 has no label"):
        check_labels(y, 2)


@pytest.mark.parametrize("mark", [0, np.nan])
def test_an_absent_hand_lies_on_the_wrist_and_a_lost_one_follows_it(mark):
    rng = np.random.default_rng(0)
    rigid = rng.normal(size=(75, 3)) + rng.normal(size=(9, 1, 3))
    (left, right), clip = HOLISTIC.hands, rigid.copy()
    clip[:, left] = clip[5:, right] = mark
    mended = check_clips([clip, rigid], HOLISTIC)[0]
    assert (mended[:, left] == rigid[:, [HOLISTIC.parents[left[0]]]]).all()
    assert np.allclose(mended[:, right], rigid[:, right])


def test_without_a_body_an_absent_hand_lies_on_the_other_wrist():
    clip = np.random.default_rng(0).normal(size=(4, 42, 3))
    clip[:, :21] = 0
    assert (check_clips([clip], TWO_HANDS)[0][:, :21] == clip[:, [21]]).all()
