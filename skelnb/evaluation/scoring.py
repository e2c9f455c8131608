"""Tables of predictions, and the scores and intervals that follow from them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from ..datasets import Dataset
from .labels import about, contrast

_LABELS = ("method", "settings", "data", "protocol")
IDENTITY = ("model", "content", "splits")  # Digests of what made a result: the whole model, its data and its splits.
# Test subjects share their training clips, so a plain t interval covers only about 90% of the time. Notebook 09
# measures the coverage with the variance multiplied by this.
SHARED_TRAINING = 1.5


def variant_of(data: Dataset) -> str:
    """What ends the names of a data set's files. Only a catalogue set as it was loaded is known by its name alone."""
    content = data.digest()
    return data.name if content == data.as_loaded else f"{data.name}-{content[:6]}"


def predictions(data: Dataset, test: np.ndarray, predicted: np.ndarray, content: str | None = None) -> pd.DataFrame:
    """A row for each test clip of one split. `content` is `data.digest()`, if that is at hand."""
    subjects = None if data.subjects is None else data.subjects[test]
    table = pd.DataFrame({"clip": test, "subject": subjects, "truth": data.labels[test], "predicted": predicted})
    return table.assign(correct=table.truth == table.predicted, split=1, settings="", content=content or data.digest())


def stack(results: Mapping[Any, pd.DataFrame], *names: str) -> pd.DataFrame:
    """Join tables, turning their keys into the named columns."""
    tables = {key: table.drop(columns=list(names), errors="ignore") for key, table in results.items()}
    return pd.concat(tables, names=list(names)).reset_index(list(names)).reset_index(drop=True)


def _results(predicted: pd.DataFrame, *by: str) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """Each result in a table, with its values in the named columns. Its `settings` are made to differ from the rest.

    Predictions that were made by hand have no `model`, so the words that they were given must stand for it.
    """
    words = predicted[[name for name in _LABELS if name in predicted]]
    if "model" in predicted:
        words = words.where(predicted.model.isna(), "", axis=0)
    keys = [predicted[name] for name in (*by, *IDENTITY) if name in predicted] + [words[name] for name in words]
    seen: list[dict[str, Any]] = []
    for _, result in predicted.groupby([key.to_numpy() for key in keys], sort=False, dropna=False):
        if "model" in result:  # One result, given twice, counts once.
            result = result[~result.filter(["split", "clip", "correct"]).duplicated() | result.model.isna()]
        if "clip" in result and result.duplicated(["split", "clip"]).any():
            raise ValueError("These predictions hold one clip twice. Name the column that tells the runs apart.")
        values = {name: result[name].iloc[0] for name in by}
        seen.append(values | about(result))
        if (version := seen.count(seen[-1])) > 1:  # Such as a function that was edited under one name.
            result = result.assign(settings=(result.settings + f", version {version}").str.removeprefix(", "))
        yield values, result


def scores(predicted: pd.DataFrame, *by: str) -> pd.DataFrame:
    """Accuracy in percent for each split of each model, within each combination of the named columns."""
    columns = list(dict.fromkeys([*by, *(name for name in _LABELS if name in predicted), "split"]))
    tables = []
    for _, result in _results(predicted, *by):
        splits = result.groupby(result.split.to_numpy(), sort=False)
        tables.append(splits[columns].first().assign(accuracy=100 * splits.correct.mean()))
    return pd.concat(tables, ignore_index=True)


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


def interval(gains: pd.Series, by_seed: pd.Series | None = None, inflation: float = SHARED_TRAINING) -> pd.Series:
    """The mean `difference` of each person's gain, with the `low` and `high` ends of its 95% t interval.

    `by_seed` holds the mean gain with each of several seeds, whose variance is added as in Welch's test.
    """
    samples = [gains] if by_seed is None or len(by_seed) < 2 else [gains, by_seed]
    variances = np.array([values.sem() ** 2 for values in samples])
    variances[0] *= inflation
    freedom = np.array([len(values) - 1 for values in samples])
    margin = variances.sum()  # NaN for a single gain.
    if margin > 0:
        margin = stats.t.ppf(0.975, margin**2 / (variances**2 / freedom).sum()) * np.sqrt(margin)
    return pd.Series({"difference": gains.mean(), "low": gains.mean() - margin, "high": gains.mean() + margin})


def _by_unit(values: pd.Series, predicted: pd.DataFrame) -> pd.Series:
    """Means in percent for each subject or, without subjects, for each split."""
    return 100 * values.groupby(predicted["subject" if predicted.subject.nunique() > 1 else "split"]).mean()


def accuracy_interval(predicted: pd.DataFrame) -> pd.Series:
    """The mean `accuracy` of the test subjects, with the `low` and `high` ends of its 95% interval."""
    return interval(_by_unit(predicted.correct, predicted)).clip(0, 100).rename({"difference": "accuracy"})


def by_subject(predicted: pd.DataFrame) -> pd.DataFrame:
    """Each model's accuracy on each test subject, with its labels and any `condition` and `seed` that it was given."""
    tables = []
    for values, result in _results(predicted, *(name for name in ("condition", "seed") if name in predicted)):
        table = _by_unit(result.correct, result).rename("accuracy").rename_axis("subject").reset_index()
        identity = {name: result[name].iloc[0] for name in IDENTITY if name in result}
        tables.append(table.assign(**values, **about(result), **identity))
    return pd.concat(tables, ignore_index=True)


def without_identity(table: pd.DataFrame) -> pd.DataFrame:
    """A table as it is shown and stored: its digests mean nothing to a reader, or to another machine."""
    return table.drop(columns=list(IDENTITY), errors="ignore") if "content" in table else table


def effect(a: pd.DataFrame, b: pd.DataFrame) -> pd.Series:
    """What a gains on b, from tables of `by_subject`. The interval is over people and seeds, or over data sets."""
    keys = ["data", "protocol", "subject"]
    if "model" in a and a.groupby([*keys, *a.filter(["seed"])], dropna=False).model.nunique().gt(1).any():
        raise ValueError("These accuracies are of several models. Pick one, or give each run its `seed`.")
    if all("seed" in table and table.seed.notna().all() for table in (a, b)):
        keys.append("seed")
    if all("splits" in table and table.splits.notna().all() for table in (a, b)):
        keys.append("splits")
    both = a.merge(b, on=keys, suffixes=("", "_b"), validate="many_to_one")
    if len(both) != len(a):
        raise ValueError("These accuracies are not of the same subjects, data and splits.")
    gain = both.accuracy - both.accuracy_b
    if both.data.nunique() > 1:  # Data sets share no training clips.
        return interval(gain.groupby(both.data).mean(), inflation=1)
    return interval(gain.groupby(both.subject).mean(), gain.groupby(both.seed).mean() if "seed" in both else None)


def paired_difference(a: pd.DataFrame, b: pd.DataFrame) -> pd.Series:
    """Points of accuracy that a gains on b, with a 95% `interval` over subjects (or splits, without subjects).

    Each subject counts once, however many clips and splits it is tested in. Both tables must hold
    predictions for the same clips of the same data, from the same training clips.
    """
    both = a.merge(b, how="outer", on=["split", "clip"], suffixes=("", "_b"), validate="one_to_one", indicator=True)
    paired = both[both["_merge"] == "both"]

    def differ(column: str) -> bool:
        return column in a and column in b and bool((paired[column] != paired[f"{column}_b"]).any())

    if differ("truth") or ("content" in a and "content" in b and set(a.content) != set(b.content)):
        raise ValueError("These predictions are from different data. Evaluate both models on one Dataset.")
    if len(paired) < len(both) or differ("training"):
        raise ValueError("These predictions are from different splits. Evaluate both models on the same splits.")
    return interval(_by_unit(both.correct.astype(float) - both.correct_b, both))


def gains(*pairs: Any) -> pd.DataFrame:
    """`paired_difference` for each pair (a, b) of results of `evaluate`, in a row named for what tells the two apart.

    Or give one dict of pairs, whose keys name the rows. What tells each pair apart then goes in its `settings`.
    """
    named = len(pairs) == 1 and isinstance(pairs[0], Mapping)
    rows = []
    for name, (a, b) in pairs[0].items() if named else enumerate(pairs):
        comparison, settings = contrast(a, b)
        if named:
            comparison, settings = str(name), f"{comparison}; {settings}".removesuffix("; ")
        labels = {"settings": settings, "data": a.data.iloc[0], "protocol": a.protocol.iloc[0]}
        rows.append({"comparison": comparison, **paired_difference(a, b), **labels})
    return pd.DataFrame(rows).set_index("comparison")
