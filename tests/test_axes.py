"""Arrays and files follow one rule."""

import numpy as np
import pytest

from skelnb import SkeletonFeatures, load_dataset, make_classifier
from skelnb.checks import check_clips, check_frames
from skelnb.toolkit.trackers import COCO_17, HOLISTIC, TWO_HANDS


@pytest.fixture
def pictured(toy):
    """Bodies as fractions of an image, with y running down."""
    return [clip[..., :2] * [0.2, -0.2] + 0.5 for clip in toy.clips[::3]]


def test_a_score_beside_fractions_of_an_image_is_no_depth(toy, pictured):
    rng = np.random.default_rng(0)
    scored = [
        np.dstack([c, (rng.uniform(0.5, 0.9, 20) + rng.normal(0, 0.05, c.shape[:2])).clip(0, 1)]) for c in pictured
    ]
    for clips in (check_clips(scored, toy.skeleton), load_dataset(scored, skeleton=toy.skeleton).clips):
        assert all(map(np.array_equal, clips, pictured))
    told = load_dataset(scored, skeleton=toy.skeleton, dims=3).clips
    assert SkeletonFeatures(toy.skeleton).fit(told).dims_ == 3


def test_a_depth_between_zero_and_one_is_kept(toy):
    frames = np.concatenate(toy.clips)
    clips = [(clip - frames.min()) / np.ptp(frames) for clip in toy.clips]
    assert check_clips(clips, toy.skeleton)[0].shape[2] == load_dataset(clips).clips[0].shape[2] == 3


def test_y_first_is_noticed_and_both_pieces_of_advice_work(toy, pictured):
    swapped, labels = [clip[..., ::-1] for clip in pictured], toy.labels[::3]
    with pytest.raises(ValueError, match="MoveNet.*axes='yx'"):
        make_classifier(toy.skeleton).fit(swapped, labels)
    with pytest.raises(ValueError, match="MoveNet.*axes='yx'"):
        load_dataset(swapped, skeleton=toy.skeleton)
    assert all(map(np.array_equal, load_dataset(swapped, skeleton=toy.skeleton, axes="yx").clips, pictured))
    lying = load_dataset(swapped, skeleton=toy.skeleton, axes="xy").clips
    assert make_classifier(toy.skeleton).fit(lying, labels).score(swapped, labels) == 1


def test_a_joint_whose_score_collapses_or_that_is_marked_is_lost():
    line = 100 + 30 * np.arange(34.0).reshape(17, 2) + np.arange(9)[:, None, None]
    clip = np.dstack([line, np.full((9, 17), 0.9)])
    clip[3, 0] = [700, 10, 0.0004]
    clip[5, 4] = [-1, -1, 0.5]
    assert np.allclose(check_clips([clip], COCO_17, 2), line)
    assert np.allclose(load_dataset([clip], dims=2).clips, line)


def hands(n_joints):
    rng = np.random.default_rng(0)
    pose = np.r_[
        rng.uniform(0.2, 0.8, (33, 3)),
        rng.normal([0.3, 0.5, 0], 0.02, (21, 3)),
        rng.normal([0.6, 0.5, 0], 0.02, (21, 3)),
    ]
    return (pose + 0.005 * np.arange(20)[:, None, None])[:, -n_joints:]


def test_flat_rows_are_read_as_training_read_them(toy):
    clip = hands(75)
    rows = np.c_[np.dstack([clip[:, :33], np.full((20, 33), 0.9)]).reshape(20, -1), clip[:, 33:].reshape(20, -1)]
    assert np.array_equal(check_clips([rows], HOLISTIC, 3), load_dataset([rows]).clips)
    assert np.array_equal(check_frames(rows[:1], 0, HOLISTIC, 3), clip[:1])
    assert np.isnan(check_frames(0 * rows[:1], 0, HOLISTIC, 3)).all()
    assert np.array_equal(check_clips([toy.clips[0].reshape(-1, 60)], toy.skeleton, 3), toy.clips[:1])


@pytest.mark.parametrize("skeleton", [HOLISTIC, TWO_HANDS])
@pytest.mark.parametrize("frames", [[0], [9], [19], [4, 5, 15]])
@pytest.mark.parametrize("both", [True, False])
def test_a_hand_in_the_other_slot_is_put_back(skeleton, frames, both):
    clip = hands(len(skeleton.joints))
    clip[:, -21:] *= both
    faulty = clip.copy()
    faulty[frames, -42:] = np.roll(clip[frames, -42:], 21, axis=1)
    wanted = check_clips([clip], skeleton)
    assert np.array_equal(wanted[0][:, -42:-21], clip[:, -42:-21])
    assert np.array_equal(check_clips([faulty], skeleton), wanted)
    assert np.array_equal(load_dataset([faulty], skeleton=skeleton).clips, wanted)


def test_hands_that_take_turns_stay_in_their_slots():
    clip = hands(75)
    clip[:10, -21:] = clip[10:, 33:54] = 0
    (mended,) = check_clips([clip], HOLISTIC)
    assert np.array_equal(mended[:10, 33:54], clip[:10, 33:54]) and np.array_equal(mended[10:, -21:], clip[10:, -21:])


def test_a_later_clip_is_repaired_alone(toy):
    headless = toy.clips[0].copy()
    headless[:, 3] = np.nan
    alone, among = (check_clips([headless, *others], toy.skeleton, 3)[0] for others in ([], toy.clips))
    assert np.array_equal(alone, among)
