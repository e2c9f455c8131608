"""Models that commit e63a26f saved, with joblib and as model files, open in a fresh interpreter and answer the same."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import joblib
import numpy as np
import pytest

import skelnb

FOLDER = Path(__file__).parent / "e63a26f"
STORED = joblib.load(FOLDER / "answers.joblib")
NAMES = [name for name in STORED["models"] if "cnn" not in name or find_spec("tensorflow")]

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def check(model, name):
    clips = STORED["clips"][STORED["models"][name]["clips"]]
    for method, wanted in STORED["models"][name]["answers"].items():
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
    model = (joblib.load if suffix == "joblib" else skelnb.load_model)(FOLDER / f"{name}.{suffix}")
    check(model, name)
    skelnb.save_model(model, tmp_path / "file")
    check(skelnb.load_model(tmp_path / "file"), name)
    joblib.dump(model, tmp_path / "pickle")
    check(joblib.load(tmp_path / "pickle"), name)


@pytest.mark.parametrize("first", ["detector.joblib", "classifier-3d.joblib", "local-cnn.joblib", "detector.skelnb"])
def test_they_open_in_an_interpreter_that_has_not_imported_skelnb(first):
    script = """
import importlib, pathlib, sys, joblib
first = pathlib.Path(sys.argv[1])
for path in [first, *first.parents[1].glob("*/*.joblib"), *first.parents[1].glob("*/*.skelnb")]:
    model = joblib.load(path) if path.suffix == ".joblib" else importlib.import_module("skelnb").load_model(path)
    repr(model)
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", script, FOLDER / first], check=True)
