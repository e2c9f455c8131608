"""Runs a researcher's model beside ours, and adds its rows to the scoreboard."""

from collections.abc import Mapping
from typing import Any

import joblib
import pandas as pd
from sklearn.pipeline import make_pipeline

from .. import results
from ..datasets import Dataset, load_dataset
from ..dtw import DADTWClassifier, DTWNNClassifier
from ..features import SkeletonFeatures
from ..skeleton import Skeleton
from .scoring import paired_difference, scores
from .sweeps import evaluate

_SETTINGS = "M = 32, W = 4, bones normalised"


def our_methods(skeleton: Skeleton) -> dict[str, Any]:
    """Unfitted models, by name, from raw clips to labels. The paper's use M = 32, W = 4 and normalised bones."""
    from ..toolkit.classifier import make_classifier

    papers = {
        "DTW-NN": DTWNNClassifier(),
        "DA-DTW": DADTWClassifier(prealign=False),
        "DA-DTW, pre-aligned": DADTWClassifier(),
    }
    return {
        name: make_pipeline(SkeletonFeatures(skeleton, 32, 4, normalize_bones=True), classifier)
        for name, classifier in papers.items()
    } | {"make_classifier": make_classifier(skeleton)}


def compare(
    model: Any,
    data: Dataset | str,
    name: str = "your model",
    protocol: str | None = None,
    rivals: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Score a scikit-learn model beside our methods on the same splits, and store the rows for notebook 11.

    Parameters
    ----------
    model : an estimator whose `fit` and `predict` take a list of (frames, joints, 2 or 3) clips.
    data : a Dataset, or what `load_dataset` takes.
    name : the model's name. A later call with the same name, data and protocol replaces its rows.
    protocol : one of `data.splits`. By default, the first.
    rivals : models by name. By default, `our_methods`.

    Returns
    -------
    A row for each method: its mean `accuracy` in percent, and the `difference` in points that the
    model gains on it, with the `low` and `high` ends of a 95% interval.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> data = load_dataset("synthetic", n_classes=4, n_subjects=4)
    >>> table = compare(DummyClassifier(), data, "a guess", "odd-even", rivals={"the same": DummyClassifier()})
    >>> table.accuracy.tolist(), table.difference.tolist()
    ([25.0, 25.0], [nan, 0.0])
    """
    data = data if isinstance(data, Dataset) else load_dataset(data)
    protocol = protocol or data.protocol
    if protocol not in data.splits:
        raise ValueError(f"{data.title} has no protocol {protocol!r}. Choose from: {', '.join(data.splits)}.")
    others = our_methods(data.skeleton) if rivals is None else rivals
    if name in others:
        raise ValueError(f"{name!r} is a rival's name. Give the model another.")
    models = {name: model, **others}
    runs = {method: evaluate(each, data, data.splits[protocol]) for method, each in models.items()}
    rows = []
    for method, run in runs.items():
        gain = {} if method == name else paired_difference(runs[name], run)
        papers = rivals is None and method not in (name, "make_classifier")
        settings = _SETTINGS if papers else " ".join(repr(models[method]).split())
        rows.append({"method": method, "accuracy": scores(run).accuracy.mean(), **gain, "settings": settings})
    table = pd.DataFrame(rows, columns=["method", "accuracy", "difference", "low", "high", "settings"])
    results.write_table(
        table.assign(model=name, data=data.label, protocol=protocol),
        "your_models",
        f"{data.name}-{joblib.hash((name, protocol))[:6]}",
        results.Producer("compare", "skelnb.evaluation.compare"),
        dict.fromkeys(["accuracy", "difference", "low", "high"]),
    )
    return table.set_index("method")
