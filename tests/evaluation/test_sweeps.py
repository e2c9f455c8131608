import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline

from skelnb import DADTWClassifier, SkeletonFeatures, load_dataset
from skelnb.evaluation import choose, evaluate, fit_all, selection, sweep

GRID = {"skeletonfeatures__n_frames": [1, 2, 12]}


@pytest.fixture
def model(toy):
    return make_pipeline(SkeletonFeatures(toy.skeleton, 12), DADTWClassifier())


def test_choosing_matches_scikit_learn_and_never_reads_test_clips(model):
    data = load_dataset("synthetic", n_classes=4, n_subjects=4)
    [(train, test)] = splits = data.splits["odd-even"]
    wanted = GridSearchCV(model, GRID, cv=data.folds(train, 3), refit=False).fit(data.clips, data.labels).best_params_
    for n in test:
        data.clips[n] = np.full((1, 1, 1), np.nan)
    assert choose(model, data, splits, GRID) == [wanted]


def test_a_sweep_runs_unchanged_on_dask(toy, model, monkeypatch, tmp_path):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    cluster = distributed.LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster) as client, parallel_config(backend="dask"):
        remote = evaluate(model, toy, toy.folds())
        assert any(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    monkeypatch.setenv("SKELNB_EVALUATIONS", str(tmp_path / "other"))
    pd.testing.assert_frame_equal(remote, evaluate(model, toy, toy.folds()))


def test_every_score_is_shown_and_a_lone_value_is_a_list(toy, model):
    splits = toy.splits["odd-even"]
    wanted = GridSearchCV(model, GRID, cv=toy.folds(splits[0][0], 3), refit=False).fit(toy.clips, toy.labels)
    with parallel_config(n_jobs=1):
        table = selection(model, toy, splits, GRID)
    assert table.accuracy.tolist() == pytest.approx(100 * wanted.cv_results_["mean_test_score"])
    assert np.flatnonzero(table.chosen).tolist() == [wanted.best_index_]
    lone = sweep(model, toy, splits, {"skeletonfeatures__n_frames": 12})
    assert lone.accuracy.tolist() == [100 * evaluate(model, toy, splits).correct.mean()]


def test_a_tweak_recomputes_only_what_it_touches(model, monkeypatch):
    data, fits, fit = load_dataset("synthetic", n_classes=3, n_subjects=2), [], Pipeline.fit
    monkeypatch.setattr(Pipeline, "fit", lambda self, X, y: fits.append(self[0].n_frames) or fit(self, X, y))
    with parallel_config(n_jobs=1):
        for frames in ([4, 5], [4, 5], [5, 6]):
            sweep(model, data, data.splits["odd-even"], {"skeletonfeatures__n_frames": frames})
        assert fits == [4, 5, 6]
        data.clips[0][0, 3, 0] += 0.001
        sweep(model, data, data.splits["odd-even"], {"skeletonfeatures__n_frames": 4})
    assert fits == [4, 5, 6, 4] and model[0].n_frames == 12


def test_a_remembered_model_predicts_as_the_fitted_one(toy, model):
    [(train, test)] = toy.splits["odd-even"]
    first, second = (fit_all([(model, toy, train)])[0] for _ in range(2))
    assert first is not second and (first.predict(toy.clips_at(test)) == second.predict(toy.clips_at(test))).all()


@pytest.mark.slow
def test_a_worker_that_grows_is_replaced_without_a_warning():
    script = """import sys, time, joblib, numpy as np, skelnb
from sklearn.dummy import DummyClassifier

class Hoarder(DummyClassifier):
    def fit(self, X, y):
        sys.hoard = [*getattr(sys, "hoard", []), np.ones(45_000_000)]  # Past the 300 MB at which joblib steps in.
        time.sleep(1.1)  # It looks once a second.
        return super().fit(X, y)

data = skelnb.load_dataset("synthetic", n_classes=2, n_subjects=4)
with joblib.parallel_config(n_jobs=2):
    print(skelnb.evaluation.evaluate(Hoarder(), data, data.halvings()).split.nunique())"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("6\n", "")
