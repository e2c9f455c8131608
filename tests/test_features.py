import numpy as np
import pytest
from scipy.interpolate import interp1d

from skelnb import MotionFeatures, Skeleton, SkeletonFeatures, SkeletonImages
from skelnb.features import resample, stack_window
from skelnb.layouts import MSR_ACTION3D
from skelnb.toolkit.trackers import LAYOUTS


@pytest.mark.parametrize("W", range(1, 8))
def test_window_is_equation_1(W):
    Z = np.arange(1, 6)[:, None]
    wanted = [[min(max(k, 1), 5) for k in range(m - -(-W // 2) + 1, m + W // 2 + 1)] for m in range(1, 6)]
    assert stack_window(Z, W).tolist() == wanted


@pytest.mark.parametrize("frames, M", [(7, 20), (40, 9), (5, 1)])
def test_resampling_matches_scipy(frames, M):
    clip = np.random.default_rng(0).normal(size=(frames, 4, 3))
    assert np.allclose(resample(clip, M), interp1d(np.linspace(0, 1, frames), clip, axis=0)(np.linspace(0, 1, M)))


def test_bones_take_training_lengths_and_keep_directions(toy):
    unmeasured = Skeleton(toy.skeleton.joints, toy.skeleton.parents)
    features = SkeletonFeatures(unmeasured, 1, normalize_bones=True).fit(toy.clips[:1] * 2)
    giant = 3 * toy.clips[-1][:1]
    pose = features.transform([giant]).reshape(20, 3)
    for parent, child in toy.skeleton.bones:
        bone = giant[0, child] - giant[0, parent]
        length = np.linalg.norm(toy.clips[0][:, child] - toy.clips[0][:, parent], axis=1).mean()
        assert np.allclose(pose[child] - pose[parent], bone / np.linalg.norm(bone) * length, atol=1e-6)


def test_a_reference_body_makes_features_independent_of_the_training_clips(toy):
    features = SkeletonFeatures(toy.skeleton, 5, normalize_bones=True)
    first, second = (features.fit(clips).transform(toy.clips[:2]) for clips in (toy.clips[:3], toy.clips[3:]))
    assert np.array_equal(first, second)
    poses = first.reshape(2, 5, 20, 3)[:, 0]
    for parent, child in toy.skeleton.bones:
        assert np.allclose(np.linalg.norm(poses[:, child] - poses[:, parent], axis=1), toy.skeleton.lengths[child])


def test_joints_and_reference(toy):
    clip = toy.clips[0]
    X = SkeletonFeatures(toy.skeleton, len(clip), joints=["head", 7], reference=2).fit_transform([clip])
    assert np.allclose(X[0], (clip[:, [3, 7]] - clip[:, [2]]).reshape(len(clip), 6), atol=1e-6)


def test_millimetres_far_from_the_origin_and_integers(toy):
    near = [np.round(1000 * clip) for clip in toy.clips[:3]]
    encode = SkeletonFeatures(toy.skeleton, normalize_bones=True).fit_transform
    assert np.allclose(encode([(clip + 4e6).astype(np.float32) for clip in near]), encode(near), atol=1e-3)
    assert np.allclose(encode([(clip + 5000).astype(np.uint16) for clip in near]), encode(near), atol=1e-3)


@pytest.mark.parametrize("encoder", [SkeletonFeatures, MotionFeatures, SkeletonImages])
@pytest.mark.parametrize(
    "bad, cause",
    [
        (np.full((4, 20, 3), np.nan), "NaN"),
        (np.zeros((0, 20, 3)), "empty"),
        (np.zeros((4, 19, 3)), "shape"),
        (np.zeros((4, 20, 2)), "shape"),
        ([[["a"]]], "numbers"),
    ],
)
def test_a_bad_clip_is_named(toy, encoder, bad, cause):
    with pytest.raises(ValueError, match=f"clip 2.*{cause}"):
        encoder(toy.skeleton).fit([*toy.clips[:2], bad])


def test_msr_bones_are_the_published_ones():
    listed = "7-4 4-3 3-20 3-1 3-2 1-8 2-9 8-10 9-11 10-12 11-13 7-5 7-6 5-14 6-15 14-16 15-17 16-18 17-19"
    assert {f"{a + 1}-{b + 1}" for a, b in MSR_ACTION3D.bones} == set(listed.split())


@pytest.mark.parametrize(
    "name, size, wrist", [("kinect-v1", 20, 6), ("kinect-v2", 25, 6), ("mediapipe", 33, 15), ("coco-17", 17, 9)]
)
def test_layouts_are_trees_in_five_parts(name, size, wrist):
    skeleton = LAYOUTS[name]
    assert (len(skeleton.joints), len(skeleton.bones), len(skeleton.parts)) == (size, size - 1, 5)
    assert skeleton.index("left wrist") == wrist


@pytest.mark.parametrize("parents, parts", [([1, 0], None), ([-1, 5], None), ([-1], None), ([-1, 0], [[0]])])
def test_a_broken_skeleton_is_refused(parents, parts):
    with pytest.raises(ValueError, match="parents|parts"):
        Skeleton(["a", "b"], parents, parts)
