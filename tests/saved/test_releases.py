"""Models that 0.2 and 0.3 saved, with joblib and as model files, open in a fresh interpreter and answer the same."""

import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest

import skelnb

HERE = Path(__file__).parent
STORED = {commit: joblib.load(HERE / commit / "answers.joblib") for commit in ("e63a26f", "d70e92f")}
NAMES = [
    f"{commit}/{name}"
    for commit, stored in STORED.items()
    for name in stored["models"]
    if "cnn" not in name or skelnb.cnn.available()
]

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def check(model, name):
    commit, name = name.split("/")
    stored = STORED[commit]["models"][name]
    clips = STORED[commit]["clips"][stored["clips"]]
    for method, wanted in stored["answers"].items():
        if method == "detect":
            stream = np.concatenate([np.pad(clip, [(12, 12), (0, 0), (0, 0)], "edge") for clip in clips])
            found = model.detect(stream).to_dict("list")
            assert found == wanted | {"confidence": pytest.approx(wanted["confidence"], abs=1e-3)}
        elif wanted.ndim == 1:
            assert getattr(model, method)(clips).tolist() == wanted.tolist(), method
        elif hasattr(model, method):
            assert getattr(model, method)(clips) == pytest.approx(wanted, rel=1e-3, abs=1e-4), method
        else:
            assert model[-1].class_distances(model[0].transform(clips)) == pytest.approx(wanted, rel=1e-3)


@pytest.mark.parametrize("suffix", ["joblib", "skelnb"])
@pytest.mark.parametrize("name", NAMES)
def test_it_answers_the_same_and_can_be_saved_again(name, suffix, tmp_path):
    model = (joblib.load if suffix == "joblib" else skelnb.load_model)(HERE / f"{name}.{suffix}")
    check(model, name)
    skelnb.save_model(model, tmp_path / "file")
    check(skelnb.load_model(tmp_path / "file"), name)
    joblib.dump(model, tmp_path / "pickle")
    check(joblib.load(tmp_path / "pickle"), name)


@pytest.mark.skipif(not skelnb.cnn.available(), reason="needs the cnn extra")
def test_a_stored_cnn_keeps_its_layers_until_it_is_fitted_again():
    model = skelnb.load_model(HERE / "d70e92f/cnn.skelnb")
    assert model[-1].network_.layers[6].output.shape[1:] == (1, 1, 64)
    model.set_params(cnnclassifier__epochs=1).fit(STORED["d70e92f"]["clips"]["3-D"], list("abcabc"))
    assert model[-1].network_.layers[6].output.shape[1:] == (2, 2, 64)


@pytest.mark.parametrize("first", ["detector.joblib", "classifier-3d.joblib", "local-cnn.joblib", "detector.skelnb"])
def test_they_open_in_an_interpreter_that_has_not_imported_skelnb(first):
    script = """
import importlib, pathlib, sys, joblib
first = pathlib.Path(sys.argv[1])
for path in [first, *first.parents[1].glob("*/*.joblib"), *first.parents[1].glob("*/*.skelnb")]:
    model = joblib.load(path) if path.suffix == ".joblib" else importlib.import_module("skelnb").load_model(path)
    repr(model)
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", script, HERE / "e63a26f" / first], check=True)
