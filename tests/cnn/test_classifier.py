import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from skelnb import CNNClassifier, Skeleton, SkeletonImages
from skelnb.cnn import RECIPES, available, build_network, make_cnn
from skelnb.evaluation import describe

pytestmark = pytest.mark.skipif(not available(), reason="needs the cnn extra")


@pytest.fixture(scope="module")
def mirrored(toy):
    """Images of two classes, each the other played backwards."""
    rising = [clip[: len(clip) // 2] for clip in toy.clips[12:24]]
    images = SkeletonImages(toy.skeleton).fit_transform(rising + [clip[::-1] for clip in rising])
    return images, np.repeat(["up", "down"], 12)


@pytest.fixture(scope="module")
def trained(mirrored):
    return CNNClassifier(epochs=60).fit(*mirrored)


def test_the_network_has_the_stated_size():
    network = build_network(20)
    assert network.count_params() == 76_468
    assert network.layers[6].output.shape[1:] == (1, 1, 64)


def test_it_learns_classes_that_differ_in_direction_alone(trained, mirrored):
    assert trained.score(*mirrored) > 0.9
    assert trained.history_[-1]["loss"] < 0.5


def test_flips_merge_those_classes_in_training_and_in_the_vote(trained, mirrored):
    flipped = clone(trained).set_params(time_flip=True).fit(*mirrored)
    assert flipped.history_[-1]["loss"] > 0.6  # Guessing costs log 2.
    votes = pickle.loads(pickle.dumps(trained)).set_params(time_flip=True).predict_proba(mirrored[0])
    assert np.allclose(votes[:12], votes[12:], atol=0.02)


def test_training_repeats_and_follows_its_settings(mirrored):
    def votes(**settings):
        return CNNClassifier(epochs=3, **settings).fit(*mirrored).predict_proba(mirrored[0], n_crops=1)

    first = votes()
    assert (votes() == first).all()
    for setting in ({"random_state": 1}, {"label_smoothing": 0}, {"weight_decay": 0}, {"local_errors": 1}):
        assert (votes(**setting) != first).any(), setting


def test_without_mean_removal_only_the_mean_changes(trained, mirrored):
    model = CNNClassifier(epochs=1, remove_mean=False).fit(*mirrored)
    assert trained.mean_.all() and not model.mean_.any() and model.scale_ == trained.scale_


def test_the_recipes():
    printed, reconstruction, ours = (make_cnn(Skeleton.points(2), recipe, epochs=3) for recipe in RECIPES)
    assert describe(printed) == f"{describe(reconstruction)}, label_smoothing=0.0, weight_decay=0.0"
    assert describe(reconstruction) == "center=False, time_flip=True, jitter=False, epochs=3"
    assert describe(ours) == "epochs=3"
    with pytest.raises(ValueError, match="as printed"):
        make_cnn(Skeleton.points(2), "the paper's")


def test_bad_input_is_named(trained, mirrored):
    with pytest.raises(ValueError, match="clip 1 has shape"):
        trained.predict([mirrored[0][0], mirrored[0][1, :52]])
    for setting in (
        {"label_smoothing": 2},
        {"weight_decay": -1},
        {"local_errors": 70},
        {"epochs": 0},
        {"pooling": "median"},
    ):
        model = CNNClassifier(**setting)
        with pytest.raises(ValueError, match=next(iter(setting))):
            model.fit(*mirrored)
        with pytest.raises(NotFittedError):
            model.predict(mirrored[0])


def test_an_unfitted_model_says_so(mirrored):
    model = CNNClassifier()
    for use in (model.predict, model.predict_proba, lambda X: model.score(X, mirrored[1]), lambda _: model.network_):
        with pytest.raises(NotFittedError):
            use(mirrored[0])
