"""Runs a researcher's models beside ours, and stores a table and a figure that are fit for a paper."""

from collections.abc import Mapping, Sequence
from typing import Any

import joblib
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from .. import results
from ..datasets import load_dataset
from ..dtw import DADTWClassifier, DTWNNClassifier
from ..features import SkeletonFeatures
from ..skeleton import Skeleton
from .scoring import by_subject, effect, paired_difference, scores, variant_of
from .sweeps import evaluate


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
    data: Any,
    name: str = "your model",
    protocol: str | None = None,
    rivals: Mapping[str, Any] | None = None,
    baseline: str | None = None,
) -> pd.DataFrame:
    """Score scikit-learn models on the same splits. The run folder gets the table, as CSV and LaTeX, and a PDF plot.

    Parameters
    ----------
    model : an estimator that takes lists of raw clips, or a dict of them by name.
    data : a Dataset or what `load_dataset` takes, or a list of those. On several, each model gets each set's skeleton.
    name : the name of a lone model. A later call with the same names, data and protocol replaces its files.
    protocol : one of `data.splits`. By default, each set's first.
    rivals : further models by name. By default, `our_methods`.
    baseline : the model that gains are measured from. By default the first rival, or else the last model.

    Returns
    -------
    A row for each data set and method: its `accuracy` in percent, and its `gain` in points on the baseline, with the
    `low` and `high` ends of a 95% interval. Several sets get rows for their mean too. A lone model on a lone set gets
    a row for each method instead, with the `difference` that the model gains on that method.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> data = load_dataset("synthetic", n_classes=4, n_subjects=4)
    >>> table = compare({"a guess": DummyClassifier(), "the same": DummyClassifier()}, data, rivals={})
    >>> table.accuracy.tolist(), table.gain.tolist()
    ([25.0, 25.0], [0.0, nan])
    """
    several = isinstance(data, list | tuple)
    sets = [load_dataset(each) for each in (data if several else [data])]
    models = dict(model) if isinstance(model, Mapping) else {name: model}
    if not sets or not models or len({each.label for each in sets}) < len(sets):
        raise ValueError("Give at least one model and one data set, and each Dataset a `title` of its own.")
    if isinstance(model, Mapping) and name != "your model":
        raise ValueError("`name` is for a lone model: a dict's keys name its models.")
    others = list(our_methods(sets[0].skeleton) if rivals is None else rivals)
    if shared := set(models) & set(others):
        raise ValueError(f"{shared.pop()!r} is a rival's name. Give the model another, or pass rivals={{}}.")
    baseline = baseline or (others[0] if others else list(models)[-1])
    if baseline not in [*models, *others]:
        raise ValueError(f"The baseline must be one of {[*models, *others]}, not {baseline!r}.")
    for each in sets:
        if protocol and protocol not in each.splits:
            raise ValueError(f"{each.title} has no protocol {protocol!r}. Choose from: {', '.join(each.splits)}.")

    runs: dict[str, list[pd.DataFrame]] = {}
    for each in sets:
        for method, estimator in (models | dict(our_methods(each.skeleton) if rivals is None else rivals)).items():
            fitting = _for_skeleton(estimator, each.skeleton) if several else estimator
            runs.setdefault(method, []).append(evaluate(fitting, each, each.splits[protocol or each.protocol]))
    table = _table(runs, baseline)
    _store(table, baseline, joblib.hash((list(models), protocol, [variant_of(each) for each in sets]))[:6])
    if several or isinstance(model, Mapping):
        return table.set_index(["data", "method"])
    differences = {method: paired_difference(runs[name][0], runs[method][0]) for method in others}
    lone = table.set_index("method").drop(columns=["low", "high"]).join(pd.DataFrame(differences).T)
    return lone.reindex(columns=["accuracy", "difference", "low", "high", "settings"])


def _for_skeleton(model: Any, skeleton: Skeleton) -> Any:
    names = [name for name in model.get_params() if name.rpartition("__")[2] == "skeleton"]
    return clone(model).set_params(**dict.fromkeys(names, skeleton))


def _table(runs: Mapping[str, Sequence[pd.DataFrame]], baseline: str) -> pd.DataFrame:
    """A row for each method on each data set and then, if there are several, on all of them."""
    n_sets = len(runs[baseline])
    rows = []
    for chosen in [[n] for n in range(n_sets)] + [list(range(n_sets))] * (n_sets > 1):
        people = {method: pd.concat([by_subject(own[n]) for n in chosen]) for method, own in runs.items()}
        for method, own in people.items():
            accuracies = [scores(runs[method][n]).accuracy.mean() for n in chosen]
            row = {"method": method, "accuracy": sum(accuracies) / len(chosen)}
            row |= {} if method == baseline else dict(effect(own, people[baseline]).rename({"difference": "gain"}))
            about = own.iloc[0] if len(chosen) == 1 else {"data": f"mean of {n_sets} data sets", "protocol": ""}
            rows.append(row | {"data": about["data"], "protocol": about["protocol"], "settings": own.settings.iloc[0]})
    return pd.DataFrame(rows, columns=["method", "accuracy", "gain", "low", "high", "data", "protocol", "settings"])


def _store(table: pd.DataFrame, baseline: str, variant: str) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    from ..plots import charts, media

    # Each call has an index of its own, so that several processes can share a run folder.
    producer = results.Producer(f"compare-{variant}", "skelnb.evaluation.compare")
    measures = dict.fromkeys(["accuracy", "gain", "low", "high"])
    results.write_table(table.assign(baseline=baseline), "your_models", variant, producer, measures)
    gains = table[table.method != baseline]
    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(6.5, 1 + 0.25 * len(gains)), layout="constrained")
        labelled = gains.set_axis(gains.data + ": " + gains.method.astype(str)).rename(columns={"gain": "difference"})
        charts.intervals(figure.subplots(), labelled, f"gain on {baseline}, in points (95% interval)")
        producer.write("your_models", variant, {"pdf": media.pdf(figure)})
