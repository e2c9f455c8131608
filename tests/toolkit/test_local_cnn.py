import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from skelnb import LocalCNNClassifier
from skelnb.cnn import SkeletonImages, available
from skelnb.toolkit.faults import corrupt
from skelnb.toolkit.local_cnn import build_local_network, intactness

pytestmark = pytest.mark.skipif(not available(), reason="needs the cnn extra")


@pytest.fixture(scope="module")
def fitted(toy):
    encoder = SkeletonImages(toy.skeleton).fit(toy.clips)
    return encoder, LocalCNNClassifier(epochs=150).fit(encoder.transform(toy.clips), toy.labels)


def test_intactness_agrees_with_a_loop_over_fragments():
    error = np.random.default_rng(0).normal(0, 0.5, (2, 60, 60, 3))
    for n, band, step in np.ndindex(2, 5, 12):
        block = error[n, 12 * band : 12 * band + 12, 5 * step : 5 * step + 5]
        wanted = np.exp([-np.mean(block.mean(axis=1) ** 2), -4 * block.var(axis=1).mean()])
        assert intactness(error)[n, band, step] == pytest.approx(wanted)


@pytest.mark.parametrize("kind", ["held", "shaking"])
def test_it_survives_an_error_that_it_trained_on_and_one_that_it_did_not(fitted, toy, kind):
    encoder, model = fitted
    assert model.score(encoder.transform(corrupt(toy.clips, toy.skeleton, kind)), toy.labels) > 0.85


def test_it_distrusts_the_pose_of_a_displaced_patch_and_no_other(fitted, toy):
    encoder, model = fitted
    images = encoder.transform(toy.clips).astype(float)
    images[:, 12:24, 20:35] += np.random.default_rng(0).normal(0, 4 * model.scale_, (len(images), 12, 1, 3))
    trust, patch = model.trust(images)[..., 0].mean(axis=0), np.zeros((5, 12), bool)
    patch[1, 4:7] = True
    assert trust[patch].max() < 0.5 < trust[~patch].min()


def test_a_pickle_predicts_the_same_and_a_clone_is_unfitted(fitted, toy):
    encoder, model = fitted
    images = encoder.transform(toy.clips)
    assert (pickle.loads(pickle.dumps(model)).predict_proba(images) == model.predict_proba(images)).all()
    for use in (clone(model).predict, clone(model).predict_proba, clone(model).trust):
        with pytest.raises(NotFittedError):
            use(images)


def test_a_seed_fixes_the_weights_and_the_dropout_and_trust_is_used():
    images = np.random.default_rng(0).normal(size=(2, 60, 60, 3)).astype(np.float32)
    first, again, deaf = (np.array(build_local_network(3, use)(images, training=True)[0]) for use in (1, 1, 0))
    assert (first == again).all() and (first != deaf).any()
