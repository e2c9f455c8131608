"""Names for results, read from the objects that were run, so that a label cannot part from its number."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..datasets.dataset import Dataset, Split

_SYMBOLS = {"n_frames": "M", "window": "W", "n_modes": "K", "max_checks": "κ"}
_ALWAYS_SHOWN = ("n_frames", "window")
_NEVER_SHOWN = ("skeleton", "verbose", "n_jobs", "func")
_METHODS = {
    "DTWNNClassifier": "DTW-NN",
    "KNeighborsClassifier": "kNN",
    "RandomForestClassifier": "RF",
    "CNNClassifier": "CNN",
    "LocalCNNClassifier": "local CNN",
    "SkeletonClassifier": "make_classifier",
}


def _steps(model: Any) -> list[Any]:
    """The estimators in a pipeline, or the one estimator."""
    if not hasattr(model, "steps"):
        return [model] if hasattr(model, "get_params") else []
    return [part for _, step in model.steps for part in _steps(step)]


def method_name(model: Any) -> str:
    """What the papers' tables call a model, or else the name of its class."""
    last = _steps(model)[-1]
    kind = type(last).__name__
    if kind == "DADTWClassifier":
        return f"DA-DTW (K = {last.n_modes}) {'with' if last.prealign else 'without'} pre-aligning"
    if kind == "SVC":
        return f"SVM-{str(getattr(last.kernel, 'metric', last.kernel)).upper()}"
    return _METHODS.get(kind, kind)


def _word(value: Any) -> str:
    """A value without a comma, which would end a setting."""
    return " ".join(getattr(value, "__name__", str(value)).replace(",", " ").split())


def describe(model: Any) -> str:
    """A model's settings in words: M, W, and whatever is not at its default. Or those in a dict, as a grid has them.

    >>> from skelnb import Skeleton, SkeletonFeatures
    >>> describe(SkeletonFeatures(Skeleton.points(2), window=4, normalize_bones=True))
    'M=32, W=4, normalize_bones=True'
    """
    if isinstance(model, Mapping):
        return ", ".join(f"{name.split('__')[-1]}={value}" for name, value in model.items())
    words = []
    for step in _steps(model):
        values = step.get_params(deep=False)
        for name, parameter in inspect.signature(type(step)).parameters.items():
            value = _word(values.get(name, parameter.default))
            if name in _ALWAYS_SHOWN or (name not in _NEVER_SHOWN and value != _word(parameter.default)):
                words.append(f"{_SYMBOLS.get(name, name)}={value}")
    return ", ".join(words)


def protocol_name(data: Dataset, splits: Sequence[Split]) -> str:
    """The data's name for these splits. Those that keep only some of a protocol's clips or splits are a part of it."""

    def lies_in(split: Split, other: Split) -> bool:
        return all(np.isin(side, whole).all() for side, whole in zip(split, other, strict=True))

    parts = []
    for name, known in data.splits.items():
        if all(any(lies_in(split, other) for other in known) for split in splits):
            if all(any(lies_in(other, split) for split in splits) for other in known):
                return name
            parts.append(f"part of {name}")
    return parts[0] if parts else f"{len(splits)} custom split{'s' * (len(splits) != 1)}"


def settings_of(predicted: pd.DataFrame) -> dict[str, str]:
    """Each setting of some predictions in words. One that differs between their splits was chosen."""
    words: dict[str, str] = {}
    for word in (word for text in predicted.settings.unique() for word in text.split(", ") if word):
        name = word.partition("=")[0]
        words[name] = word if words.get(name, word) == word else f"chosen {name}"
    return words


def contrast(a: pd.DataFrame, b: pd.DataFrame) -> tuple[str, str]:
    """What tells two tables of predictions apart, such as "W=4 against W=1", and the settings that they share."""
    settings = [settings_of(a), settings_of(b)]
    methods = [" and ".join(run.method.unique()) for run in (a, b)]
    shared = [word for word in settings[0].values() if word in settings[1].values()]
    if methods[0] == methods[1]:
        shared.insert(0, methods[0])
    sides = []
    for method, words in zip(methods, settings, strict=True):
        in_name = ("K", "prealign") if method.startswith("DA-DTW") else ()
        own = [method, *(word for name, word in words.items() if name not in in_name)]
        sides.append(", ".join(word for word in own if word not in shared) or "the default")
    return " against ".join(sides), ", ".join(shared)
