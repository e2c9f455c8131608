"""Another unit or order gives the clean result or a clear error, and bad tracking is never refused."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from benchmarks import development
from skelnb import DADTWClassifier, DTWNNClassifier, Skeleton, SkeletonFeatures, SkeletonImages
from skelnb.datasets import DatasetUnavailable
from skelnb.layouts import MSR_ACTION3D, UTD_MHAD
from skelnb.proportions import Proportions
from skelnb.skeleton import NamedClip
from skelnb.toolkit.faults import KINDS, corrupt

ENCODERS = [SkeletonFeatures, SkeletonImages]


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("dims, factor", [(3, 1000), (3, 10), (3, 3.28), (3, 0.01), (2, 640), (2, 1 / 640)])
def test_another_unit_is_refused(toy, encoder, dims, factor):
    clips = [clip[..., :dims] for clip in toy.clips]
    with pytest.raises(ValueError, match="clip 1 seems to be in another unit"):
        encoder(toy.skeleton).fit(clips).transform([clips[0], factor * clips[1]])


@pytest.mark.parametrize("encoder", ENCODERS)
def test_mixed_units_in_training_are_refused(toy, encoder):
    with pytest.raises(ValueError, match="clip 5 seems to be in another unit"):
        encoder(toy.skeleton).fit_transform([*toy.clips[:5], 100 * toy.clips[5]])


def test_normalised_bones_take_any_unit(toy):
    features = SkeletonFeatures(toy.skeleton, normalize_bones=True).fit(toy.clips)
    assert np.allclose(features.transform([1000 * toy.clips[0]]), features.transform(toy.clips[:1]), atol=1e-4)


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("dims", [2, 3])
def test_another_order_is_refused(toy, encoder, dims):
    joints, clips = toy.skeleton.joints, [clip[..., :dims] for clip in toy.clips]
    model = encoder(toy.skeleton).fit(clips)
    for order in (sorted(joints), joints[::-1], UTD_MHAD.joints, MSR_ACTION3D.joints):
        with pytest.raises(ValueError, match="clip 1 seems to have its joints in another order.*skeleton="):
            model.transform([clips[0], clips[1][:, [joints.index(name) for name in order]]])


def test_a_picture_in_another_order_is_refused_among_many_good_ones(toy):
    clips = [clip[..., :2] for clip in toy.clips]
    with pytest.raises(ValueError, match=f"clip {len(clips)} seems to have its joints in another order"):
        Proportions.of(clips, toy.skeleton).check([*clips, clips[0][:, ::-1]])


def test_badly_tracked_real_pictures_pass_and_shuffled_ones_do_not():
    try:
        data, protocol = development.load("penn-action")
    except DatasetUnavailable as error:
        pytest.skip(str(error))
    [(train, test)] = data.splits[protocol]
    proportions = Proportions.of(data.clips_at(train), data.skeleton)
    assert len(proportions.check(data.clips)) == len(data)
    with pytest.raises(ValueError, match="another order"):
        proportions.check([np.asarray(clip)[:, np.argsort(data.skeleton.joints)] for clip in data.clips_at(test[:3])])


def test_bare_points_in_another_order_are_refused(toy):
    with pytest.raises(ValueError, match="another order"):
        Proportions.of(toy.clips, Skeleton.points(20)).check(
            [toy.clips[0][:, np.random.default_rng(0).permutation(20)]]
        )


def test_one_point_has_no_proportions_to_check():
    clips = list(np.random.default_rng(0).normal(size=(3, 5, 1, 2)))
    assert SkeletonFeatures(Skeleton.points(1), 4).fit_transform(clips).shape == (3, 4, 2)


def spoilt(clip, rng):
    burst, stray, quarter = clip.copy(), clip.copy(), slice(len(clip) * 3 // 8, len(clip) * 5 // 8)
    burst[quarter] += rng.normal(0, 0.3, clip.shape[1:])
    stray[:, rng.integers(20)] = 5
    noisy = [clip + rng.normal(0, sd, clip.shape) for sd in (0.1, 0.3)]
    turned = clip @ Rotation.random(random_state=rng).as_matrix()
    return [clip, burst, stray[::4], *noisy, clip * [-1, 1, 1], turned, 0.6 * clip, clip[:1]]


def test_spoilt_clips_pass(toy):
    proportions, rng = Proportions.of(toy.clips[:3], toy.skeleton), np.random.default_rng(0)
    clips = [changed for clip in toy.clips for changed in spoilt(clip, rng)]
    assert len(proportions.check(clips)) == len(clips)


@pytest.mark.parametrize("name", ["msr-action3d", "msrc12"])
def test_real_badly_tracked_clips_pass(real, name):
    data = real(name)
    assert len(Proportions.of(data.clips[:3], data.skeleton).check(data.clips)) == len(data)


@pytest.mark.parametrize("classifier", [DTWNNClassifier, DADTWClassifier])
def test_pandas_containers_give_the_clean_result(toy, classifier):
    X = SkeletonFeatures(toy.skeleton, 8, joints=[7, 11]).fit_transform(toy.clips)
    model = classifier(search="brute").fit(X[::2], toy.labels[::2])
    wanted, index = model.class_distances(X), np.random.default_rng(0).permutation(len(X))
    series, labels = pd.Series(list(X), index), pd.Series(toy.labels, index)
    assert np.array_equal(model.predict(series), model.predict(X))
    assert np.array_equal(model.fit(series.iloc[::2], labels.iloc[::2]).class_distances(series), wanted)

    tables = [pd.DataFrame(x, columns=list("abcdef")) for x in X]
    mixed = [table.iloc[:, ::-1] if n % 3 else table for n, table in enumerate(tables)]
    assert np.allclose(model.fit(mixed[::2], toy.labels[::2]).class_distances(mixed), wanted, atol=1e-4)
    with pytest.raises(ValueError, match="clip 0 does not have the training clips' columns"):
        model.predict([tables[0].rename(columns={"a": "z"})])


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_loaded_clip_is_put_in_order_by_its_names(toy, encoder):
    model, clip = encoder(toy.skeleton).fit(toy.clips), toy.clips[0]
    named = NamedClip(clip[:, ::-1], toy.skeleton.joints[::-1])
    assert np.array_equal(model.transform([named]), model.transform([clip]))


@pytest.mark.parametrize("kind", KINDS)
def test_made_up_errors_on_real_clips_pass(real, kind):
    data = real("msr-action3d")
    clips = corrupt(data.clips[1::2], data.skeleton, kind)
    assert len(Proportions.of(data.clips[::2], data.skeleton).check(clips)) == len(clips)
