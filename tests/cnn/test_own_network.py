"""`CNNClassifier(network=build)` is seeded, checked, pickled and saved as our own network is."""

import pickle
import random
import subprocess
import sys
from functools import partial

import joblib
import numpy as np
import pytest
from sklearn.base import clone

from skelnb import CNNClassifier, load_model, save_model
from skelnb.cache import key_of
from skelnb.cnn import available, load_keras

pytestmark = pytest.mark.skipif(not available(), reason="needs the cnn extra")
IMAGES = np.random.default_rng(0).integers(256, size=(6, 60, 60, 3), dtype=np.uint8)
LABELS = list("abcabc")


def small(n_classes, filters=4, ending="softmax", side=52, activation="relu"):
    keras = load_keras()
    layers = keras.layers
    start = [keras.Input((side, side, 3)), layers.Conv2D(filters, 5, strides=8, activation=activation)]
    return keras.Sequential([*start, layers.Flatten(), layers.Dropout(0.5), layers.Dense(n_classes, ending)])


def branching(n_classes, join=lambda layers: layers.Add()):
    keras = load_keras()
    layers = keras.layers
    crop = keras.Input((52, 52, 3))
    rows = layers.Reshape((4, -1))(layers.BatchNormalization()(layers.AveragePooling2D(13)(crop)))
    joined = join(layers)([layers.Dense(4, name="side")(layers.Flatten()(rows)), layers.GRU(4)(rows)])
    return keras.Model(crop, layers.Softmax()(layers.Dense(n_classes)(joined)))


def swish(x):
    return x * x


WITH_CODE = {
    "Lambda": partial(branching, join=lambda layers: layers.Lambda(lambda pair: pair[0] * pair[1])),
    "a function named as one of Keras's": partial(small, activation=swish),
}


def fit(build, **settings):
    return CNNClassifier(network=build, epochs=2, batch_size=3, **settings).fit(IMAGES, LABELS)


def test_it_is_seeded_and_leaves_the_global_seed_alone():
    first = fit(small)
    random.seed(5)
    state = random.getstate()
    again = fit(small)
    assert random.getstate() == state
    assert first.network_.count_params() == 5 * 5 * 3 * 4 + 4 + 6 * 6 * 4 * 3 + 3
    assert (first.predict_proba(IMAGES) == again.predict_proba(IMAGES)).all()
    assert (first.predict_proba(IMAGES) != fit(small, random_state=1).predict_proba(IMAGES)).any()


@pytest.mark.parametrize("build", [small, branching])
def test_standard_layers_are_saved_as_data_and_can_be_trained_again(build, tmp_path):
    model = fit(lambda n_classes: build(n_classes))
    save_model(model, tmp_path / "model")
    for twin in (pickle.loads(pickle.dumps(model)), load_model(tmp_path / "model")):
        assert (twin.predict_proba(IMAGES) == model.predict_proba(IMAGES)).all()
    assert np.allclose(clone(twin).fit(IMAGES, LABELS).predict_proba(IMAGES), model.predict_proba(IMAGES))


@pytest.mark.parametrize("name", WITH_CODE)
def test_a_network_with_code_is_pickled_but_neither_cached_nor_saved(name, tmp_path):
    model = fit(WITH_CODE[name])
    assert (pickle.loads(pickle.dumps(model)).predict_proba(IMAGES) == model.predict_proba(IMAGES)).all()
    assert key_of(clone(model)) is None
    with pytest.raises(ValueError, match="standard Keras layers.*joblib.dump"):
        save_model(model, tmp_path / "model")


def test_a_scripts_function_survives_a_worker_and_another_interpreter(tmp_path):
    script = """
import sys, joblib, numpy as np, skelnb
def build(n_classes):
    keras = skelnb.cnn.load_keras()
    return keras.Sequential([keras.layers.GlobalMaxPooling2D(), keras.layers.Dense(n_classes, "softmax")])
images = np.random.default_rng(0).integers(256, size=(6, 60, 60, 3), dtype=np.uint8)
[model] = joblib.Parallel(2)([joblib.delayed(skelnb.CNNClassifier(network=build, epochs=1).fit)(images, [0, 1] * 3)])
joblib.dump((model, model.predict_proba(images)), sys.argv[1])
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "model"], check=True)
    model, wanted = joblib.load(tmp_path / "model")
    assert np.allclose(model.predict_proba(IMAGES), wanted)


def test_a_users_function_is_never_cached_since_it_can_change_under_its_name():
    assert key_of(CNNClassifier()) and key_of(CNNClassifier(network=small)) is None


@pytest.mark.parametrize(
    "build, message",
    [
        (partial(small, side=60), r"keras.Input\(\(52, 52, 3\)\)"),
        (lambda n_classes: small(n_classes + 1), "one number for each class"),
        (partial(small, ending=None), "probabilities"),
        (partial(small, ending="sigmoid"), "probabilities"),
        (lambda n_classes: None, "must return a Keras model"),
        ("resnet", "must be a function"),
    ],
)
def test_a_wrong_network_is_refused(build, message):
    with pytest.raises(ValueError, match=message):
        fit(build)


def test_a_ready_network_and_a_pooling_that_cannot_apply_are_refused():
    ready = small(3)
    with pytest.raises(ValueError, match="must be a function"):
        fit(ready)
    with pytest.raises(ValueError, match="same layers twice"):
        fit(lambda n_classes: ready)
    with pytest.raises(ValueError, match="pooling='average' cannot change your network"):
        fit(small, pooling="average")
