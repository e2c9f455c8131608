"""Model files of format 1, made from synthetic clips, must open and answer the same in every later release."""

import json
from pathlib import Path

import numpy as np
import pytest

from skelnb.layouts import KINECT_V1
from skelnb.toolkit.model_file import load_model

FOLDER = Path(__file__).parent / "format-1"
ANSWERS, CLIPS = json.loads((FOLDER / "answers.json").read_text()), np.load(FOLDER / "clips.npz")["clips"]


def test_the_classifier():
    model = load_model(FOLDER / "classifier.skelnb")
    assert model.read_options_ == {"dims": 3, "skeleton": KINECT_V1}
    assert (model.predict(CLIPS).tolist(), model.is_known(CLIPS).tolist()) == (ANSWERS["labels"], ANSWERS["known"])
    assert np.allclose(model.predict_proba(CLIPS), ANSWERS["chances"], atol=1e-3)
    assert model.partial_fit(CLIPS[1:2], ["new"]).predict(CLIPS[1:2]).tolist() == ["new"]


def test_the_detector():
    stream = np.pad(CLIPS, [(0, 0), (20, 20), (0, 0), (0, 0)], "edge").reshape(-1, 20, 3)
    events, wanted = load_model(FOLDER / "detector.skelnb").detect(stream).to_dict("list"), ANSWERS["events"]
    assert wanted["label"] and events == wanted | {"confidence": pytest.approx(wanted["confidence"], abs=1e-3)}


def test_the_papers_pipeline():
    encoder, classifier = load_model(FOLDER / "da-dtw.skelnb")
    assert np.allclose(classifier.class_distances(encoder.transform(CLIPS)), ANSWERS["distances"], atol=1e-3)
