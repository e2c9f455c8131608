import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import stats
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skelnb import DADTWClassifier, SkeletonFeatures, load_dataset
from skelnb.evaluation import choose, evaluate, halvings, macro_scores, paired_difference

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


def test_a_sweep_runs_unchanged_on_dask(toy, model):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    cluster = distributed.LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster) as client, parallel_config(backend="dask"):
        remote = evaluate(model, toy, toy.folds())
        assert any(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    pd.testing.assert_frame_equal(remote, evaluate(model, toy, toy.folds()))


def test_halvings_are_complete_or_balanced():
    data = load_dataset("synthetic", n_classes=1, n_subjects=10, n_repeats=1)
    assert len({tuple(train) for train, _ in halvings(data)}) == 252
    assert np.bincount(np.concatenate([test for _, test in halvings(data, 16)])).tolist() == [8] * 10


def test_the_interval_is_a_paired_t_interval_over_subjects():
    rng = np.random.default_rng(0)
    a, b = (
        pd.DataFrame({"clip": range(120), "subject": np.arange(120) % 6, "split": 1, "correct": rng.random(120) < p})
        for p in (0.8, 0.6)
    )
    interval = stats.ttest_rel(*(100 * t.groupby("subject").correct.mean() for t in (a, b))).confidence_interval()
    assert paired_difference(a, b)[["low", "high"]].tolist() == pytest.approx(interval)
    repeated = (pd.concat([t.assign(split=n) for n in range(9)]) for t in (a, b))
    assert paired_difference(*repeated)[["low", "high"]].tolist() == pytest.approx(interval)


def test_f1_is_the_harmonic_mean_of_the_class_averages():
    table = pd.DataFrame({"truth": list("aaab"), "predicted": list("abbb")}).assign(correct=[True, False, False, True])
    assert macro_scores(table).tolist() == pytest.approx([50, 200 / 3, 200 / 3, 200 / 3])
