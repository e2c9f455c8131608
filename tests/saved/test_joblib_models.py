"""Models that commit 7d2ed97 saved with joblib.dump, from synthetic clips, still load and answer the same."""

from importlib.util import find_spec
from pathlib import Path

import joblib
import numpy as np
import pytest
from sklearn.base import clone

from skelnb.toolkit.model_file import load_model, save_model

FOLDER = Path(__file__).parent / "7d2ed97"
ANSWERS = joblib.load(FOLDER / "answers.joblib")
CLIPS, EXTRA = ANSWERS["clips"], (ANSWERS["extra clips"], ANSWERS["extra labels"])
DA_DTW = ["motion", "da-dtw-pruned", "da-dtw-brute", "da-dtw-kdtree"]
PIPELINES = [*DA_DTW, "dtw-nn-pruned", "dtw-nn-brute"]

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def load(name):
    return joblib.load(FOLDER / f"{name}.joblib")


@pytest.mark.parametrize("name", PIPELINES)
def test_pipelines_predict_the_same(name):
    model = load(name)
    assert model.predict(CLIPS).tolist() == ANSWERS[name]["labels"].tolist()
    assert np.allclose(model[-1].class_distances(model[0].transform(CLIPS)), ANSWERS[name]["scores"], rtol=1e-4)


@pytest.mark.parametrize("name", DA_DTW)
def test_pipelines_still_learn_and_explain(name):
    encoder, classifier = load(name)
    extra = encoder.transform(EXTRA[0])
    assert classifier.partial_fit(extra, EXTRA[1]).predict(extra).tolist() == EXTRA[1].tolist()
    assert classifier.explain(extra[0]).label == EXTRA[1][0]


def test_the_recipe_predicts_learns_and_explains_the_same():
    model, wanted = load("recipe"), ANSWERS["recipe"]
    assert model.predict(CLIPS).tolist() == wanted["labels"].tolist()
    assert np.allclose(model.class_distances(CLIPS), wanted["scores"], rtol=1e-4)
    model.partial_fit(*EXTRA)
    assert np.allclose(model.class_distances(CLIPS), wanted["scores after partial_fit"], rtol=1e-4)
    assert np.allclose(model.explain(CLIPS[0])[1], wanted["joint costs"], atol=1e-5)


@pytest.mark.parametrize("name", ["recipe", *PIPELINES])
def test_a_loaded_model_can_be_shown_cloned_and_refitted(name):
    model, labels = load(name), ["a", "a", "b", "b", "c", "c", "d", "d"]
    assert clone(model).fit(CLIPS, labels).classes_.tolist() == ["a", "b", "c", "d"]
    assert model.fit(CLIPS, labels).classes_.tolist() == ["a", "b", "c", "d"]
    assert repr(model) == repr(clone(model))
    if name == "recipe":
        assert model.predict_proba(CLIPS).shape == (8, 4)


@pytest.mark.parametrize("name", ["recipe", *PIPELINES])
def test_a_loaded_model_takes_padded_clips(name):
    padded = [np.pad(clip, [(0, 5), (0, 0), (0, 0)]) for clip in CLIPS]
    assert load(name).predict(padded).tolist() == ANSWERS[name]["labels"].tolist()


@pytest.mark.parametrize("name", ["recipe", *PIPELINES])
def test_a_loaded_model_can_move_to_a_model_file(name, tmp_path):
    save_model(load(name), tmp_path / name)
    assert load_model(tmp_path / name).predict(CLIPS).tolist() == ANSWERS[name]["labels"].tolist()


@pytest.mark.skipif(find_spec("tensorflow") is None, reason="TensorFlow is not installed")
def test_the_cnn_predicts_the_same(tmp_path):
    model = load("cnn")
    assert model.predict(CLIPS).tolist() == ANSWERS["cnn"]["labels"].tolist()
    assert np.allclose(model.predict_proba(CLIPS), ANSWERS["cnn"]["scores"], atol=1e-4)
    assert repr(clone(model)) == repr(model)
    save_model(model, tmp_path / "cnn")
    assert np.array_equal(load_model(tmp_path / "cnn").predict_proba(CLIPS), model.predict_proba(CLIPS))
