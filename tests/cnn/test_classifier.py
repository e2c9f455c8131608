import math
import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from skelnb import CNNClassifier, Skeleton, SkeletonImages
from skelnb.cnn import RECIPES, available, build_network, load_keras, make_cnn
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


def test_the_network_has_the_sizes_of_the_papers_library():
    sides = [52]
    for _ in range(3):  # cuda-convnet's pooling gives ceil((size - window) / stride) + 1.
        sides += [sides[-1] - 2, math.ceil((sides[-1] - 2 - 3) / 2) + 1]
    network = build_network(20)
    assert [layer.output.shape[1] for layer in network.layers[:7]] == [*sides[1:], 2]
    assert network.count_params() == 896 + 9_248 + 18_496 + 36_928 + 32_896 + 2_580


@pytest.mark.parametrize("pooling", ["max", "average"])
def test_every_pixel_of_a_crop_counts(pooling):
    network = build_network(2, pooling)
    network.set_weights([np.abs(weights) for weights in network.get_weights()])  # So that no ReLU hides a pixel.
    features = load_keras().Sequential(network.layers[:-1])
    for first in range(0, 52 * 52, 52 * 13):
        crops = np.eye(52 * 13, 52 * 52, first, np.float32).reshape(-1, 52, 52, 1).repeat(3, axis=3)
        assert features.predict_on_batch(crops).any(axis=1).all()


def test_it_tells_classes_that_differ_only_in_their_last_tenth():
    images = np.random.default_rng(0).integers(100, 130, size=(48, 60, 60, 3), dtype=np.uint8)
    labels = np.arange(48) % 2
    images[labels == 1, :, 54:] += 100
    assert CNNClassifier(epochs=20, batch_size=8).fit(images[:32], labels[:32]).score(images[32:], labels[32:]) == 1


def test_a_network_that_diverges_is_an_error_and_no_model(mirrored):
    def build(n_classes):
        layers = load_keras().layers
        stack = [layers.Flatten(), layers.Dense(64, "exponential"), layers.Dense(n_classes, "softmax")]
        return load_keras().Sequential([layers.Rescaling(0.1), *stack])

    model = CNNClassifier(network=build, learning_rate=1, epochs=30)
    with pytest.raises(ValueError, match="diverged.*lower learning_rate"):
        model.fit(*mirrored)
    with pytest.raises(NotFittedError):
        model.predict(mirrored[0])
    model.set_params(learning_rate=1e-5, epochs=1).fit(*mirrored)
    model.network_.set_weights([weights * np.nan for weights in model.network_.get_weights()])
    with pytest.raises(ValueError, match="diverged"):
        model.predict(mirrored[0])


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
