"""Names for results, read from the objects that were run. They are for reading: no score is grouped by one."""

import inspect
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..datasets.dataset import Dataset, Split
from ..skeleton import Skeleton

_SYMBOLS = {"n_frames": "M", "window": "W", "n_modes": "K", "max_checks": "κ"}
_ALWAYS_SHOWN = ("n_frames", "window")
_NEVER_SHOWN = ("skeleton", "verbose", "n_jobs", "func")
_USUAL_STEPS = ("SkeletonFeatures", "SkeletonImages", "flatten")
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
        return f"SVM-{_word(getattr(last.kernel, 'metric', last.kernel)).upper()}"
    return _METHODS.get(kind, kind)


def _word(value: Any) -> str:
    """A value without a memory address, and without a comma, which would end a setting."""
    if isinstance(value, partial):
        arguments = [*map(_word, value.args), *(f"{name}={_word(each)}" for name, each in value.keywords.items())]
        return f"{_word(value.func)}({' '.join(arguments)})"
    text = re.sub(r" at 0x\w+", "", getattr(value, "__name__", str(value)))
    return " ".join(text.replace(",", " ").split())


def describe(model: Any, skeleton: Skeleton | None = None) -> str:
    """A model in words: M, W, any further step, and whatever is not at its default. Or the settings in a dict.

    Given the data's `skeleton`, it also says if the model has another.

    >>> from skelnb import SkeletonFeatures
    >>> describe(SkeletonFeatures(Skeleton.points(2), window=4, normalize_bones=True))
    'M=32, W=4, normalize_bones=True'
    """
    if isinstance(model, Mapping):
        return ", ".join(f"{name.split('__')[-1]}={_word(v) if callable(v) else v}" for name, v in model.items())
    words = []
    steps = _steps(model)
    for step in steps:
        values = step.get_params(deep=False)
        kind = _word(values.get("func") or type(step))
        if step is not steps[-1] and kind not in _USUAL_STEPS:
            words.append(f"with {kind}")
        if skeleton is not None and values.get("skeleton") not in (None, skeleton):
            words.append("with its own skeleton")
        for name, parameter in inspect.signature(type(step)).parameters.items():
            value = values.get(name, parameter.default)
            if not isinstance(value, type) and _steps(value):  # Such as a kernel, whose own settings may be chosen.
                words += filter(None, [f"{name}={method_name(value)}", describe(value, skeleton)])
            elif name in _ALWAYS_SHOWN or (name not in _NEVER_SHOWN and _word(value) != _word(parameter.default)):
                words.append(f"{_SYMBOLS.get(name, name)}={_word(value)}")
    return ", ".join(words)


def protocol_name(data: Dataset, splits: Sequence[Split]) -> str:
    """The data's name for these splits. Those that keep only some of a protocol's clips or splits are a part of it."""

    def lies_in(split: Split, other: Split) -> bool:
        return all(np.isin(side, whole).all() for side, whole in zip(split, other, strict=True))

    parts = []
    for name, known in data.splits.items():
        if all(any(lies_in(split, other) for other in known) for split in splits):
            if all(any(lies_in(other, split) for split in splits) for other in known):
                return name + leak_note(data, splits)
            parts.append(f"part of {name}")
    custom = "1 custom split" if len(splits) == 1 else f"{len(splits)} custom splits"
    return [*parts, custom][0] + leak_note(data, splits)


def leak_note(data: Dataset, splits: Sequence[Split]) -> str:
    """What a protocol's name must add if a test clip, or an exact copy of one, is also a training clip."""
    originals = data.originals
    leaked = sum(np.isin(originals[test], originals[train]).sum() for train, test in splits)
    return f" ({leaked} of {sum(len(test) for _, test in splits)} test clips were also trained on)" if leaked else ""


def settings_of(predicted: pd.DataFrame) -> list[str]:
    """Each setting of one model's predictions in words. One that differs between their splits was chosen."""
    splits = [text.split(", ") for text in predicted.settings.unique()]
    words = [word for own in splits for word in own if word]
    chosen = {word: f"chosen {word.partition('=')[0]}" for word in words if any(word not in own for own in splits)}
    return list(dict.fromkeys(chosen.get(word, word) for word in words))


def about(predicted: pd.DataFrame) -> dict[str, str]:
    """One model's `method`, `settings`, `data` and `protocol` in words, as far as its predictions hold them."""
    names = [name for name in ("method", "settings", "data", "protocol") if name in predicted]
    labels = {name: " and ".join(map(str, predicted[name].unique())) for name in names}
    return labels | {"settings": ", ".join(settings_of(predicted))}


def caption(*runs: pd.DataFrame) -> str:
    """A sentence that says what some results of `evaluate` are: each one's model, and their data and protocol."""
    models: dict[str, list[str]] = {}
    for labels in map(about, runs):
        model = f"{labels['method']} ({labels['settings']})".removesuffix(" ()")
        models.setdefault(f"{labels['data']}, protocol {labels['protocol']}", []).append(model)
    return " ".join(f"{'; '.join(dict.fromkeys(own))} on {place}." for place, own in models.items())


def contrast(a: pd.DataFrame, b: pd.DataFrame) -> tuple[str, str]:
    """What tells two tables of predictions apart, such as "W=4 against W=1", and the settings that they share."""
    settings = [settings_of(a), settings_of(b)]
    methods = [about(run)["method"] for run in (a, b)]
    shared = [word for word in settings[0] if word in settings[1]]
    if methods[0] == methods[1]:
        shared.insert(0, methods[0])
    sides = []
    for method, words in zip(methods, settings, strict=True):
        in_name = ("K=", "prealign=") if method.startswith("DA-DTW") else ()
        own = [method, *(word for word in words if not word.startswith(in_name))]
        sides.append(", ".join(word for word in own if word not in shared))
    if not any(sides):  # Such as a function that was edited under one name.
        same = "model" in a and "model" in b and set(a.model) == set(b.model)
        return f"{methods[0]} against itself" if same else "one version against another", ", ".join(shared)
    absent = "without" if "".join(sides).startswith("with ") else "the default"
    return " against ".join(side or absent for side in sides), ", ".join(shared)
