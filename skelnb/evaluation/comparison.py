"""Runs a researcher's models beside ours, and stores a table and a figure that are fit for a paper."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from .. import layouts, results
from ..datasets import Dataset, load_dataset
from ..dtw import DADTWClassifier, DTWNNClassifier
from ..features import SkeletonFeatures
from ..skeleton import Skeleton
from .labels import about
from .scoring import by_subject, effect, scores
from .sweeps import choose, evaluate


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
    baseline: Any = None,
    grids: Mapping[str, Any] | None = None,
    seeds: Sequence[int] | None = None,
) -> pd.DataFrame:
    """Score scikit-learn models on the same splits. The run folder gets the table, as CSV and LaTeX, and a PDF plot.

    Parameters
    ----------
    model : an estimator that takes lists of raw clips, or a function that makes one from a skeleton, or a dict of
        those by name.
    data : a Dataset or what `load_dataset` takes, or a list of those. On several, a model that was made with one
        set's skeleton gets each set's. A skeleton of your own is kept.
    name : the name of a lone model. A later call with the same names, data, protocol and baseline replaces its files.
    protocol : one of `data.splits`. By default, each set's first. Every benchmark with subjects has "halvings".
    rivals : further models by name. By default, `our_methods`.
    baseline : the model that gains are measured from. By default the first rival, or else the last model.
    grids : a grid for any of the models and rivals, by name. Each split chooses within its own training clips.
    seeds : values for every `random_state`. Scores are averaged over them, and intervals allow for their spread.

    Returns
    -------
    A row for each data set and method: its `accuracy` in percent, and its `gain` in points on the baseline, with the
    `low` and `high` ends of a 95% interval. Several sets get rows for their mean too. A lone model on a lone set gets
    a row for each method instead, with the `difference` that the model gains on that method.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> data = load_dataset("synthetic", n_classes=4, n_subjects=4)
    >>> models = {"a guess": DummyClassifier(), "the same": DummyClassifier()}
    >>> table = compare(models, data, rivals={})  # doctest: +ELLIPSIS
    Stored as ...your_models_....csv, .tex and .pdf
    >>> table.accuracy.tolist(), table.gain.tolist()
    ([25.0, 25.0], [0.0, nan])
    """
    several = isinstance(data, list | tuple)
    sets = [load_dataset(each) for each in (data if several else [data])]
    models = dict(model) if isinstance(model, Mapping) else {name: model}
    if not sets or not models or len({each.label for each in sets}) < len(sets):
        raise ValueError("Give at least one model and one data set, and each Dataset a `title` of its own.")
    if isinstance(model, list | tuple):
        raise ValueError("Give several models as a dict, such as {'mine': mine, 'other': other}.")
    if isinstance(model, Mapping) and name != "your model":
        raise ValueError("`name` is for a lone model: a dict's keys name its models.")
    others = list(our_methods(sets[0].skeleton) if rivals is None else rivals)
    if shared := set(models) & set(others):
        raise ValueError(f"{shared.pop()!r} is a rival's name. Give the model another, or pass rivals={{}}.")
    if baseline is None:
        baseline = others[0] if others else list(models)[-1]
    grids = grids or {}
    if unknown := [each for each in (baseline, *grids) if each not in [*models, *others]]:
        raise ValueError(f"The baseline and each key of grids must be one of {[*models, *others]}, not {unknown[0]!r}.")
    if seeds is not None and (np.ndim(seeds) != 1 or not 0 < len(seeds) == len(set(seeds))):
        raise ValueError(f"seeds must be a list of different seeds, such as [0, 1, 2], not {seeds!r}.")
    for each in sets:
        if protocol and protocol not in each.splits:
            raise ValueError(f"{each.title} has no protocol {protocol!r}. Choose from: {', '.join(each.splits)}.")

    plans = []  # All are made before any is run, so that a model that does not fit the last set fails at once.
    for each in sets:
        for method, estimator in (models | dict(our_methods(each.skeleton) if rivals is None else rivals)).items():
            if not hasattr(estimator, "get_params"):
                estimator = estimator(each.skeleton)
            elif several:
                estimator = _for_data(estimator, each, sets)
            plans.append((method, estimator, each))
    runs: dict[str, list[pd.DataFrame]] = {}
    for method, estimator, each in plans:
        runs.setdefault(method, []).append(_evaluate(estimator, each, protocol, grids.get(method), seeds))
    table = _table(runs, baseline)
    if seeds is not None:
        table["settings"] = (table.settings + f", {len(seeds)} seeds").str.removeprefix(", ")
    _store(table, baseline, joblib.hash((list(runs), baseline, protocol, [each.digest() for each in sets]))[:6])
    if several or isinstance(model, Mapping):
        return table.set_index(["data", "method"])
    differences = {method: effect(by_subject(runs[name][0]), by_subject(runs[method][0])) for method in others}
    lone = table.set_index("method").drop(columns=["low", "high"]).join(pd.DataFrame(differences).T)
    return lone.reindex(columns=["accuracy", "difference", "low", "high", "settings"])


def _named(model: Any, parameter: str) -> dict[str, Any]:
    """The values of one parameter, in whichever of a model's steps have it."""
    return {name: value for name, value in model.get_params().items() if name.rpartition("__")[2] == parameter}


def _for_data(model: Any, data: Dataset, sets: Sequence[Dataset]) -> Any:
    """A copy with this set's skeleton in place of another set's. The user's own is only put in this set's order."""
    model = clone(model)
    stock = [each.skeleton for each in sets]
    has_lengths = any(_named(model, "normalize_bones").values())
    if not has_lengths:
        stock += [each for each in vars(layouts).values() if isinstance(each, Skeleton)]
    for name, own in _named(model, "skeleton").items():
        if any(own == each and (own.lengths == each.lengths or not has_lengths) for each in stock):
            model.set_params(**{name: data.skeleton})
        elif set(own.joints) == set(data.skeleton.joints):
            model.set_params(**{name: own.reordered([own.index(joint) for joint in data.skeleton.joints])})
        else:
            raise ValueError(
                f"A model has a skeleton of its own, with other joints than {data.title}'s. "
                "In its place, give a function that takes a data set's skeleton and returns the model."
            )
    return model


def _evaluate(model: Any, data: Dataset, protocol: str | None, grid: Any, seeds: Sequence[int] | None) -> pd.DataFrame:
    """Predictions with each seed, under the first one's labels."""
    splits = data.splits[protocol or data.protocol]
    runs: list[pd.DataFrame] = []
    for seed in [None] if seeds is None else seeds:
        seeding = {} if seed is None else dict.fromkeys(_named(model, "random_state"), seed)
        seeded = clone(model).set_params(**seeding)
        run = evaluate(seeded, data, splits, None if grid is None else choose(seeded, data, splits, grid))
        runs.append(run.assign(seed=seed, settings=about(runs[0] if runs else run)["settings"]))
    return pd.concat(runs, ignore_index=True)


def _table(runs: Mapping[str, Sequence[pd.DataFrame]], baseline: str) -> pd.DataFrame:
    """A row for each method on each data set and then, if there are several, on all of them."""
    people = {method: [by_subject(run) for run in own] for method, own in runs.items()}
    accuracies = {method: [scores(run, "seed").accuracy.mean() for run in own] for method, own in runs.items()}
    n_sets = len(runs[baseline])
    parts = [slice(n, n + 1) for n in range(n_sets)]
    rows = []
    for part in parts if n_sets == 1 else [*parts, slice(None)]:
        for method in runs:
            own = pd.concat(people[method][part])
            row = about(own) | {"method": method, "accuracy": np.mean(accuracies[method][part])}
            if method != baseline:
                row |= dict(effect(own, pd.concat(people[baseline][part])).rename({"difference": "gain"}))
            if part not in parts:
                row |= {"data": f"mean of {n_sets} data sets", "protocol": ""}
            rows.append(row)
    return pd.DataFrame(rows, columns=["method", "accuracy", "gain", "low", "high", "data", "protocol", "settings"])


def _for_print(table: pd.DataFrame, baseline: str) -> str:
    """LaTeX with data sets down and methods across. Under each accuracy is its gain, with the interval in brackets."""
    rows = []
    for data, own in table.groupby("data", sort=False):
        gains = [f"{row.gain:+.1f} [{row.low:.1f}, {row.high:.1f}]".replace("-", "−") for row in own.itertuples()]
        gains = np.where(own.method == baseline, "", [text.removesuffix(" [nan, nan]") for text in gains]).tolist()
        rows += [[data, *own.accuracy.map("{:.1f}".format)], ["", *gains]]
    notes = [f"Accuracy in %, and below it the gain on {baseline} in points, with its 95% interval"]
    notes += [f"{row.method}: {row.settings}" for row in own.itertuples() if row.settings]
    for protocol, names in table[table.protocol != ""].groupby("protocol", sort=False).data:
        notes.append(f"{', '.join(names.unique())}: protocol {protocol}")
    return results.latex(pd.DataFrame(rows, columns=["data", *map(str, own.method)]), notes)


def _store(table: pd.DataFrame, baseline: str, variant: str) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    from ..plots import charts, media

    # Each call has an index of its own, so that several processes can share a run folder.
    producer = results.Producer(f"compare-{variant}", "skelnb.evaluation.compare")
    measures = dict.fromkeys(["accuracy", "gain", "low", "high"], 0)
    tex = _for_print(table, baseline)
    results.write_table(table.assign(baseline=baseline), "your_models", variant, producer, measures, tex=tex)
    gains = table[table.method != baseline]
    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(6.5, 1 + 0.25 * len(gains)), layout="constrained")
        labelled = gains.set_axis(gains.data + ": " + gains.method.astype(str)).rename(columns={"gain": "difference"})
        charts.intervals(figure.subplots(), labelled, f"gain on {baseline}, in points (95% interval)")
        producer.write("your_models", variant, {"pdf": media.pdf(figure)})
    folder = "$SKELNB_RUN" if os.environ.get("SKELNB_RUN") else results.run_folder().as_posix()
    print(f"Stored as {folder}/figures/your_models_{variant}.csv, .tex and .pdf")
