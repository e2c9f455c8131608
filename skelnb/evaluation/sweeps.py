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
from ..progress import progress
from . import sharing
from .labels import describe, method_name, protocol_name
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
    families: dict[str | None, list[int]] = {}
    for n, (task, model, data, *_) in enumerate(jobs):
        if results[n] is cache.MISSING and task is _fit_predict:
            families.setdefault(sharing.family(model, data), []).append(n)
    for name, members in families.items():
        together = [(jobs[n][1], jobs[n][3:]) for n in members]
        if name and sharing.pays(together):
            for n, result in zip(members, sharing.predict_together(jobs[members[0]][2], together), strict=True):
                cache.store(keys[n], result)
                results[n] = result
    waiting = [n for n, result in enumerate(results) if result is cache.MISSING]
    # Unless the caller chose otherwise: a process a core, or this process for a single job.
    n_jobs = get_active_backend()[1] or (min(joblib.cpu_count(), 8) if len(waiting) > 1 else 1)
    computed = joblib.Parallel(n_jobs, return_as="generator")(
        joblib.delayed(task)(clone(model), data.take(train), data.take(test))
        for task, model, data, train, test in (jobs[n] for n in waiting)
    )
    for n, result in zip(waiting, progress(computed, "fitting", len(waiting)), strict=True):
        cache.store(keys[n], result)
        results[n] = result
    return results


def _with(model: Any, settings: Settings) -> Any:
    """An unfitted copy. The second clone copies any estimator among the settings."""
    return clone(clone(model).set_params(**settings))


def _predict(data: Dataset, jobs: Sequence[tuple[Any, Split]]) -> list[np.ndarray]:
    return _run([(_fit_predict, model, data, *split) for model, split in jobs])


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

    Its `method`, `settings`, `data` and `protocol` are read from the arguments.

    >>> from skelnb import load_dataset
    >>> from skelnb.evaluation import our_methods, scores
    >>> data = load_dataset("synthetic", n_classes=3, n_subjects=2)
    >>> predicted = evaluate(our_methods(data.skeleton)["DTW-NN"], data, data.splits["odd-even"])
    >>> scores(predicted).iloc[0, :4].tolist()
    ['DTW-NN', 'M=32, W=4, normalize_bones=True', 'synthetic data', 'odd-even']
    """
    models = [_with(model, each) for each in settings or [{}] * len(splits)]
    content = digest(data)
    tables = []
    for n, guesses in enumerate(_predict(data, list(zip(models, splits, strict=True)))):
        train, test = splits[n]
        about = {"method": method_name(models[n]), "settings": describe(models[n]), "split": n + 1}
        training = joblib.hash(np.sort(train).tolist())[:8]
        tables.append(predictions(data, test, guesses, content).assign(**about, training=training))
    return pd.concat(tables, ignore_index=True).assign(data=data.label, protocol=protocol_name(data, splits))


def _pooled(model: Any, data: Dataset, candidates: Sequence[Settings], groups: Sequence[Sequence[Split]]) -> np.ndarray:
    """(groups, candidates): accuracies in percent over the held-out clips of each group of splits."""
    models = [_with(model, settings) for settings in candidates]
    guesses = iter(_predict(data, [(each, split) for splits in groups for each in models for split in splits]))
    accuracies = np.empty((len(groups), len(models)))
    for g, m in np.ndindex(accuracies.shape):
        accuracies[g, m] = 100 * np.hstack([next(guesses) == data.labels[test] for _, test in groups[g]]).mean()
    return accuracies


def sweep(model: Any, data: Dataset, splits: Sequence[Split], grid: Any) -> pd.DataFrame:
    """A row for each setting of a grid, with its accuracy in percent over the held-out clips of all the splits."""
    candidates = _candidates(grid)
    return pd.DataFrame(candidates, dtype=object).assign(accuracy=_pooled(model, data, candidates, [splits])[0])


def selection(model: Any, data: Dataset, splits: Sequence[Split], grid: Any, n_folds: int = 3) -> pd.DataFrame:
    """Every score behind `choose`: a row for each split and setting, with its `accuracy` and whether it is `chosen`.

    A split with too few training clips to hold any out has no scores, and takes the first setting.
    """
    candidates = _candidates(grid)
    inner = [data.folds(train, n_folds) for train, _ in splits]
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
