"""Tables of predictions, and the scores and intervals that follow from them."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from ..datasets import CATALOGUE, Dataset
from .labels import contrast

_LABELS = ("method", "settings", "data", "protocol")


def digest(data: Dataset) -> str:
    """Changes with any label, coordinate or name of a joint."""
    clips = [(clip.shape, getattr(clip, "joints", None)) for clip in data.clips]
    content = sha256(repr((data.labels.tolist(), clips)).encode())
    for clip in data.clips:
        content.update(np.ascontiguousarray(clip).data)
    return content.hexdigest()[:16]


def variant_of(data: Dataset) -> str:
    """What ends the names of a data set's files. Two folders of recordings may share a name, so theirs has a digest."""
    return data.name if data.name.startswith((*CATALOGUE, "synthetic")) else f"{data.name}-{digest(data)[:6]}"


def predictions(data: Dataset, test: np.ndarray, predicted: np.ndarray, content: str | None = None) -> pd.DataFrame:
    """A row for each test clip of one split. `content` is `digest(data)`, if that is at hand."""
    subjects = None if data.subjects is None else data.subjects[test]
    table = pd.DataFrame({"clip": test, "subject": subjects, "truth": data.labels[test], "predicted": predicted})
    return table.assign(correct=table.truth == table.predicted, split=1, settings="", content=content or digest(data))


def stack(results: Mapping[Any, pd.DataFrame], *names: str) -> pd.DataFrame:
    """Join tables, turning their keys into the named columns."""
    tables = {key: table.drop(columns=list(names), errors="ignore") for key, table in results.items()}
    return pd.concat(tables, names=list(names)).reset_index(list(names)).reset_index(drop=True)


def scores(predicted: pd.DataFrame, *by: str) -> pd.DataFrame:
    """Accuracy in percent for each split of each model, within each combination of the named columns."""
    columns = dict.fromkeys([*by, *(name for name in _LABELS if name in predicted), "split"])
    groups = predicted.groupby(list(columns), sort=False)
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


def interval(gains: pd.Series) -> pd.Series:
    """The mean `difference` of independent gains, with the `low` and `high` ends of its 95% t interval."""
    margin = stats.t.ppf(0.975, len(gains) - 1) * gains.sem()
    return pd.Series({"difference": gains.mean(), "low": gains.mean() - margin, "high": gains.mean() + margin})


def _by_unit(values: pd.Series, predicted: pd.DataFrame) -> pd.Series:
    """Means in percent for each subject or, without subjects, for each split."""
    return 100 * values.groupby(predicted["subject" if predicted.subject.nunique() > 1 else "split"]).mean()


def accuracy_interval(predicted: pd.DataFrame) -> pd.Series:
    """The mean `accuracy` of the test subjects, with the `low` and `high` ends of its 95% t interval."""
    return interval(_by_unit(predicted.correct, predicted)).clip(0, 100).rename({"difference": "accuracy"})


def paired_difference(a: pd.DataFrame, b: pd.DataFrame) -> pd.Series:
    """Points of accuracy that a gains on b, with a 95% t interval over subjects (or splits, without subjects).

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


def gains(*pairs: tuple[pd.DataFrame, pd.DataFrame]) -> pd.DataFrame:
    """`paired_difference` for each pair of results of `evaluate`, in a row named for what tells the two apart."""
    rows = []
    for a, b in pairs:
        comparison, settings = contrast(a, b)
        about = {"settings": settings, "data": a.data.iloc[0], "protocol": a.protocol.iloc[0]}
        rows.append({"comparison": comparison, **paired_difference(a, b), **about})
    return pd.DataFrame(rows).set_index("comparison")
