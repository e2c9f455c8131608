"""Fits models over splits and settings: cached, and through joblib, whose `parallel_config` says where."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from uuid import uuid4

import joblib
import numpy as np
import pandas as pd
from joblib.parallel import LokyBackend, get_active_backend
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from .. import cache, loaded
from ..datasets.dataset import Dataset, Split
from ..progress import progress
from . import sharing
from .labels import describe, leak_note, method_name, protocol_name
from .protocols import check_indices, check_splits
from .scoring import predictions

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


def _workers(n_jobs: int, all_keyed: bool) -> int:
    """Unless the caller chose otherwise: a process a core, or this process for a single job."""
    backend, chosen = get_active_backend()
    if isinstance(backend, LokyBackend) and not all_keyed and (loaded.has_own_modules() or not loaded.is_unchanged()):
        return 1  # A worker imports modules by itself, once, so it would miss an edit, a reload or a patch.
    return chosen or (min(joblib.cpu_count(), 8) if n_jobs > 1 else 1)


def _run(jobs: Sequence[_Job]) -> list[Any]:
    contents = {data: data.digest() for data in {job[2] for job in jobs}}
    models = {id(model): (task, model) for task, model, *_ in jobs}
    known = {number: cache.key_of(*model) for number, model in models.items()}
    keys = [known[id(m)] and joblib.hash((known[id(m)], contents[data], split), "sha1") for _, m, data, *split in jobs]
    results = [cache.load(key) for key in keys]
    names = {number: sharing.family(model, jobs[0][2]) for number, (task, model) in models.items() if task is not _fit}
    families: dict[str, list[int]] = {}
    for n, (_, model, *_) in enumerate(jobs):
        if keys[n] and results[n] is cache.MISSING and (name := names.get(id(model))):
            families.setdefault(name, []).append(n)
    for members in families.values():
        data, together = jobs[0][2], [(jobs[n][1], jobs[n][3:]) for n in members]
        if sharing.pays(together) and sharing.is_exact(data, together):
            for n, result in zip(members, sharing.predict_together(data, together), strict=True):
                cache.store(keys[n], result)
                results[n] = result
    waiting = [n for n, result in enumerate(results) if result is cache.MISSING]
    n_jobs = _workers(len(waiting), all(known.values()))
    computed = joblib.Parallel(n_jobs, return_as="generator")(
        joblib.delayed(task)(clone(model), data.take(train), data.take(test))
        for task, model, data, train, test in (jobs[n] for n in waiting)
    )
    with warnings.catch_warnings():  # Between two jobs, joblib replaces a worker that has grown. Nothing is lost.
        warnings.filterwarnings("ignore", "A worker stopped while")
        for n, result in zip(waiting, progress(computed, "fitting", len(waiting)), strict=True):
            cache.store(keys[n], result)
            results[n] = result
    return results


def _with(model: Any, settings: Settings) -> Any:
    """An unfitted copy. The second clone copies any estimator among the settings."""
    if not hasattr(model, "get_params"):
        raise ValueError(f"Give one scikit-learn model, not a {type(model).__name__}. `compare` takes a dict of them.")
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
    checked = [(_with(m, {}), data, check_indices(data, train), [*held, nothing][0]) for m, data, train, *held in jobs]
    return _run([(_fit, *job) for job in checked])


def evaluate(
    model: Any, data: Dataset, splits: Sequence[Split], settings: Sequence[Settings] | None = None
) -> pd.DataFrame:
    """Fit a copy of the model on each split, with its own settings if given. Returns a row for each test clip.

    Its `method`, `settings`, `data` and `protocol` are read from the arguments. They are for reading:
    the result is known by `model`, `content` and `splits`, which are digests of the three.

    >>> from skelnb import load_dataset
    >>> from skelnb.evaluation import our_methods, scores
    >>> data = load_dataset("synthetic", n_classes=3, n_subjects=2)
    >>> predicted = evaluate(our_methods(data.skeleton)["DTW-NN"], data, data.splits["odd-even"])
    >>> scores(predicted).iloc[0, :4].tolist()
    ['DTW-NN', 'M=32, W=4, normalize_bones=True', 'synthetic data', 'odd-even']
    """
    splits = check_splits(data, splits)
    if settings is not None and (isinstance(settings, Mapping) or len(settings) != len(splits)):
        raise ValueError(f"settings needs a dict for each of the {len(splits)} splits, as `choose` gives.")
    models = [_with(model, {})] * len(splits) if settings is None else [_with(model, each) for each in settings]
    content = data.digest()
    tables = []
    for n, guesses in enumerate(_predict(data, list(zip(models, splits, strict=True)))):
        train, test = splits[n]
        labels = {"method": method_name(models[n]), "settings": describe(models[n], data.skeleton), "split": n + 1}
        training = joblib.hash(np.sort(train))[:8]
        tables.append(predictions(data, test, guesses, content).assign(**labels, training=training))
    return pd.concat(
        tables, ignore_index=True
    ).assign(
        data=data.label,
        protocol=protocol_name(data, splits),
        model=(cache.key_of(models) or uuid4().hex)[:16],  # Where the cache cannot be sure, no two runs are the same.
        splits=joblib.hash({(np.sort(train).tobytes(), np.sort(test).tobytes()) for train, test in splits})[:16],
    )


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
    candidates, splits = _candidates(grid), check_splits(data, splits)
    table = pd.DataFrame(candidates, dtype=object).assign(accuracy=_pooled(model, data, candidates, [splits])[0])
    return table.assign(protocol=protocol_name(data, splits)) if leak_note(data, splits) else table


def selection(model: Any, data: Dataset, splits: Sequence[Split], grid: Any, n_folds: int = 3) -> pd.DataFrame:
    """Every score behind `choose`: a row for each split and setting, with its `accuracy` and whether it is `chosen`.

    A split with too few training clips to hold any out has no scores, and takes the first setting.
    """
    candidates = _candidates(grid)
    inner = [data.folds(train, n_folds) for train, _ in check_splits(data, splits)]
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
        return candidates * len(check_splits(data, splits))
    winners = np.flatnonzero(selection(model, data, splits, grid, n_folds).chosen)
    return [candidates[n % len(candidates)] for n in winners]
