"""Protocols and scores. Sweeps go through joblib, so its `parallel_config` decides where they run."""

import os
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from math import comb
from time import perf_counter
from typing import Any

import numba
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from scipy import stats
from sklearn.base import clone
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import ParameterGrid
from threadpoolctl import threadpool_limits

from .datasets.dataset import Dataset, Split

Settings = Mapping[str, Any]


def _fit_predict(model: Any, settings: Settings, clips: Any, labels: np.ndarray, test_clips: Any) -> np.ndarray:
    return clone(model).set_params(**settings).fit(clips, labels).predict(test_clips)


def _sweep(model: Any, data: Dataset, jobs: Sequence[tuple[Settings, Split]]) -> list[np.ndarray]:
    # Unless the caller chose otherwise: a process a core, or this process for a single job.
    n_jobs = get_active_backend()[1] or min(len(jobs), os.cpu_count() or 1, 8)
    return Parallel(n_jobs=n_jobs)(
        delayed(_fit_predict)(model, settings, *data.take(train), data.take(test)[0])
        for settings, (train, test) in jobs
    )


def validate(model: Any, data: Dataset, grid: Any, folds: Sequence[Split]) -> pd.DataFrame:
    """The accuracy in percent of each setting of a grid, over the held-out clips of all folds."""
    candidates = list(ParameterGrid(grid))
    truth = np.concatenate([data.labels[test] for _, test in folds])
    predicted = _sweep(model, data, [(settings, fold) for settings in candidates for fold in folds])
    accuracy = 100 * (np.concatenate(predicted).reshape(len(candidates), -1) == truth).mean(axis=1)
    return pd.DataFrame(candidates, dtype=object).assign(accuracy=accuracy)


def choose(model: Any, data: Dataset, splits: Sequence[Split], grid: Any, n_folds: int = 3) -> list[Settings]:
    """For each split, the grid's best setting by cross-validation within its training clips. Ties go to the first."""
    candidates = list(ParameterGrid(grid))
    inner = [data.folds(train, n_folds) if len(candidates) > 1 else [] for train, _ in splits]
    return [candidates[validate(model, data, grid, folds).accuracy.argmax() if folds else 0] for folds in inner]


def evaluate(
    model: Any, data: Dataset, splits: Sequence[Split], settings: Sequence[Settings] | None = None
) -> pd.DataFrame:
    """Fit on each split, with its own settings if given, and return a row for each test clip."""
    settings = settings or [{}] * len(splits)
    predicted = _sweep(model, data, list(zip(settings, splits, strict=True)))
    tables = [
        predictions(data, test, guesses).assign(split=n + 1, settings=describe(settings[n]))
        for n, ((_, test), guesses) in enumerate(zip(splits, predicted, strict=True))
    ]
    return pd.concat(tables, ignore_index=True)


def predictions(data: Dataset, test: np.ndarray, predicted: np.ndarray) -> pd.DataFrame:
    """A row for each test clip of one split."""
    subjects = None if data.subjects is None else data.subjects[test]
    table = pd.DataFrame({"clip": test, "subject": subjects, "truth": data.labels[test], "predicted": predicted})
    return table.assign(correct=table.truth == table.predicted, split=1, settings="")


def describe(settings: Settings) -> str:
    return ", ".join(f"{name.split('__')[-1]}={value}" for name, value in settings.items())


def stack(results: Mapping[Any, pd.DataFrame], *names: str) -> pd.DataFrame:
    """Join tables, turning their keys into the named columns."""
    return pd.concat(results, names=list(names)).reset_index(list(names)).reset_index(drop=True)


def scores(predicted: pd.DataFrame, *by: str) -> pd.DataFrame:
    """Accuracy in percent for each split, within each combination of the named columns."""
    groups = predicted.groupby([*by, "split", "settings"], sort=False)
    return (100 * groups.correct.mean()).rename("accuracy").reset_index()


def summarise(table: pd.DataFrame, *by: str) -> pd.DataFrame:
    """The mean accuracy of a table of scores, with its spread over the rows of each group."""
    return table.groupby(list(by), sort=False).accuracy.agg(accuracy="mean", sd="std", lowest="min", highest="max")


def macro_scores(predicted: pd.DataFrame) -> pd.Series:
    """Accuracy; precision and recall averaged over classes; and F1 as the harmonic mean of those two."""
    precision, recall, _, _ = precision_recall_fscore_support(
        predicted.truth, predicted.predicted, average="macro", zero_division=0
    )
    f1 = 2 * precision * recall / (precision + recall or 1)
    return 100 * pd.Series({"accuracy": predicted.correct.mean(), "precision": precision, "recall": recall, "F1": f1})


def paired_difference(a: pd.DataFrame, b: pd.DataFrame) -> pd.Series:
    """Points of accuracy that a gains on b, with a 95% t interval over subjects (or splits, without subjects).

    Each subject counts once, however many clips and splits it is tested in.
    """
    both = a.merge(b[["split", "clip", "correct"]], on=["split", "clip"], suffixes=("", "_b"), validate="one_to_one")
    unit = "subject" if both.subject.nunique() > 1 else "split"
    gains = 100 * (both.correct.astype(float) - both.correct_b).groupby(both[unit]).mean()
    margin = stats.t.ppf(0.975, len(gains) - 1) * gains.sem()
    return pd.Series({"difference": gains.mean(), "low": gains.mean() - margin, "high": gains.mean() + margin})


def halvings(data: Dataset, n_splits: int | None = None, seed: int = 0) -> list[Split]:
    """Ways to train on half the subjects: all, or a sample in which each is followed by its complement."""
    if data.subjects is None or len(people := np.unique(data.subjects)) < 2:
        raise ValueError(f"{data.title} does not have two subjects.")
    half, rng = len(people) // 2, np.random.default_rng(seed)
    if n_splits is None or n_splits >= comb(len(people), half):
        chosen = dict.fromkeys(map(frozenset, combinations(people, half)))
    else:
        chosen = {}
        while len(chosen) < n_splits:
            drawn = rng.permutation(people)
            chosen |= dict.fromkeys([frozenset(drawn[:half]), frozenset(drawn[half:])])
    return [data.split_by(np.isin(data.subjects, list(trained))) for trained in chosen]


def sample(indices: np.ndarray, n: int, seed: int = 0) -> np.ndarray:
    """At most n of the indices, drawn with a seed and kept in order."""
    return np.sort(np.random.default_rng(seed).permutation(indices)[:n])


def per_class(data: Dataset, indices: np.ndarray, n: int, seed: int = 0) -> np.ndarray:
    """At most n of the indices from each class."""
    members = (data.members(label, indices) for label in data.classes)
    return np.sort(np.concatenate([sample(m, n, seed * len(data) + c) for c, m in enumerate(members)]))


def timed(function: Callable[..., Any], *args: Any, threads: int = 1) -> tuple[Any, float]:
    """A call's result and its seconds, with numba and BLAS held to some threads."""
    before = numba.get_num_threads()
    numba.set_num_threads(threads)
    try:
        with threadpool_limits(threads):
            start = perf_counter()
            return function(*args), perf_counter() - start
    finally:
        numba.set_num_threads(before)


def ms_per_clip(model: Any, X: Any, threads: int = 1) -> float:
    """Milliseconds to predict one clip, after a warm-up. A fast model gets the best of several tries."""
    model.predict(X[:1])
    tries: list[float] = []
    while sum(tries) < 0.3 and len(tries) < 5:
        tries.append(timed(model.predict, X, threads=threads)[1])
    return 1000 * min(tries) / len(X)
