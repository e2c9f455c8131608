"""Fits models over splits and settings: cached, and through joblib, whose `parallel_config` says where."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import joblib
import numpy as np
import pandas as pd
from joblib.parallel import get_active_backend
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from .. import cache
from ..datasets.dataset import Dataset, Split
from .scoring import digest, predictions

Settings = Mapping[str, Any]
# What to do, with an unfitted model, its data, the training clips and the held-out ones.
_Job = tuple[Callable[..., Any], Any, Dataset, np.ndarray, np.ndarray]


def flatten(X: np.ndarray) -> np.ndarray:
    """(clips, frames, features) as (clips, frames x features), for classifiers of plain vectors."""
    return X.reshape(len(X), -1)


def _fit_predict(model: Any, train: tuple[Any, Any], held: tuple[Any, Any]) -> np.ndarray:
    return model.fit(*train).predict(held[0])


def _fit(model: Any, train: tuple[Any, Any], held: tuple[Any, Any]) -> Any:
    if not len(held[0]):
        return model.fit(*train)
    images = model[:-1].fit_transform(*train)
    model[-1].fit(images, train[1], validation=(model[:-1].transform(held[0]), held[1]))
    return model


def _run(jobs: Sequence[_Job]) -> list[Any]:
    contents = {data: digest(data) for data in {job[2] for job in jobs}}
    keys = [cache.key_of(task, model, contents[data], *split) for task, model, data, *split in jobs]
    results = [cache.load(key) for key in keys]
    waiting = [n for n, result in enumerate(results) if result is cache.MISSING]
    # Unless the caller chose otherwise: a process a core, or this process for a single job.
    n_jobs = get_active_backend()[1] or (min(joblib.cpu_count(), 8) if len(waiting) > 1 else 1)
    computed = joblib.Parallel(n_jobs, return_as="generator")(
        joblib.delayed(task)(model, data.take(train), data.take(test))
        for task, model, data, train, test in (jobs[n] for n in waiting)
    )
    for n, result in zip(waiting, computed, strict=True):
        cache.store(keys[n], result)
        results[n] = result
    return results


def _predict(model: Any, data: Dataset, jobs: Sequence[tuple[Settings, Split]]) -> list[np.ndarray]:
    return _run([(_fit_predict, clone(clone(model).set_params(**settings)), data, *split) for settings, split in jobs])


def _candidates(grid: Any) -> list[dict[str, Any]]:
    """A grid's settings. A lone value stands for a list of one."""
    grids = [grid] if isinstance(grid, Mapping) else grid
    several = (list, tuple, range, np.ndarray)
    return list(ParameterGrid([{k: v if isinstance(v, several) else [v] for k, v in g.items()} for g in grids]))


def fit_all(jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
    """A fitted copy of the model for each (model, data, training indices).

    For a pipeline that ends in a network, a job may add the indices of clips to watch: see its `history_`.
    """
    nothing = np.array([], int)
    return _run([(_fit, clone(model), data, train, [*watched, nothing][0]) for model, data, train, *watched in jobs])


def evaluate(
    model: Any, data: Dataset, splits: Sequence[Split], settings: Sequence[Settings] | None = None
) -> pd.DataFrame:
    """Fit a copy of the model on each split, with its own settings if given. Returns a row for each test clip.

    >>> from skelnb import load_dataset
    >>> from skelnb.evaluation import our_methods, scores
    >>> data = load_dataset("synthetic", n_classes=3, n_subjects=2)
    >>> predicted = evaluate(our_methods(data.skeleton)["DTW-NN"], data, data.splits["odd-even"])
    >>> list(scores(predicted))
    ['split', 'settings', 'accuracy']
    """
    settings, content = settings or [{}] * len(splits), digest(data)
    predicted = _predict(model, data, list(zip(settings, splits, strict=True)))
    tables = [
        predictions(data, test, guesses, content).assign(
            split=n + 1, settings=describe(settings[n]), training=joblib.hash(np.sort(train).tolist())[:8]
        )
        for n, ((train, test), guesses) in enumerate(zip(splits, predicted, strict=True))
    ]
    return pd.concat(tables, ignore_index=True)


def _pooled(model: Any, data: Dataset, candidates: Sequence[Settings], groups: Sequence[Sequence[Split]]) -> np.ndarray:
    """(groups, candidates): accuracies in percent over the held-out clips of each group of splits."""
    jobs = [(settings, split) for splits in groups for settings in candidates for split in splits]
    right = iter(
        guesses == data.labels[test] for guesses, (_, (_, test)) in zip(_predict(model, data, jobs), jobs, strict=True)
    )
    return np.array([[100 * np.hstack([next(right) for _ in splits]).mean() for _ in candidates] for splits in groups])


def validate(model: Any, data: Dataset, grid: Any, folds: Sequence[Split]) -> pd.DataFrame:
    """A row for each setting of a grid, with its accuracy in percent over the held-out clips of all folds."""
    candidates = _candidates(grid)
    return pd.DataFrame(candidates, dtype=object).assign(accuracy=_pooled(model, data, candidates, [folds])[0])


def sweep(model: Any, data: Dataset, splits: Sequence[Split], grid: Any) -> pd.DataFrame:
    """`validate`, with its arguments in the order of `evaluate`'s."""
    return validate(model, data, grid, splits)


def selection(model: Any, data: Dataset, splits: Sequence[Split], grid: Any, n_folds: int = 3) -> pd.DataFrame:
    """Every score behind `choose`: a row for each split and setting, with its `accuracy` and whether it is `chosen`.

    A split with too few training clips to hold any out has no scores, and takes the first setting.
    """
    candidates, inner = _candidates(grid), [data.folds(train, n_folds) for train, _ in splits]
    scored = iter(_pooled(model, data, candidates, [folds for folds in inner if folds]))
    tables = []
    for n, folds in enumerate(inner, 1):
        accuracy = next(scored) if folds else np.full(len(candidates), np.nan)
        chosen = np.arange(len(candidates)) == accuracy.argmax()
        tables.append(pd.DataFrame(candidates, dtype=object).assign(split=n, accuracy=accuracy, chosen=chosen))
    return pd.concat(tables, ignore_index=True)


def choose(model: Any, data: Dataset, splits: Sequence[Split], grid: Any, n_folds: int = 3) -> list[Settings]:
    """For each split, the grid's best setting by cross-validation within its training clips. Ties go to the first."""
    candidates: list[Settings] = [*_candidates(grid)]
    if len(candidates) == 1:
        return candidates * len(splits)
    winners = np.flatnonzero(selection(model, data, splits, grid, n_folds).chosen)
    return [candidates[n % len(candidates)] for n in winners]


def describe(settings: Settings) -> str:
    """Settings in words, without the names of a pipeline's steps."""
    return ", ".join(f"{name.split('__')[-1]}={value}" for name, value in settings.items())
