"""Tables of predictions, and the scores and intervals that follow from them."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from ..datasets.dataset import Dataset


def digest(data: Dataset) -> str:
    """Changes with any label or coordinate."""
    content = sha256(repr((data.labels.tolist(), [clip.shape for clip in data.clips])).encode())
    for clip in data.clips:
        content.update(np.ascontiguousarray(clip).data)
    return content.hexdigest()[:16]


def predictions(data: Dataset, test: np.ndarray, predicted: np.ndarray, content: str | None = None) -> pd.DataFrame:
    """A row for each test clip of one split. `content` is `digest(data)`, if that is at hand."""
    subjects = None if data.subjects is None else data.subjects[test]
    table = pd.DataFrame({"clip": test, "subject": subjects, "truth": data.labels[test], "predicted": predicted})
    return table.assign(correct=table.truth == table.predicted, split=1, settings="", content=content or digest(data))


def stack(results: Mapping[Any, pd.DataFrame], *names: str) -> pd.DataFrame:
    """Join tables, turning their keys into the named columns."""
    return pd.concat(results, names=list(names)).reset_index(list(names)).reset_index(drop=True)


def scores(predicted: pd.DataFrame, *by: str) -> pd.DataFrame:
    """Accuracy in percent for each split, within each combination of the named columns."""
    groups = predicted.groupby([*by, "split", "settings"], sort=False)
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
    unit = "subject" if both.subject.nunique() > 1 else "split"
    gains = 100 * (both.correct.astype(float) - both.correct_b).groupby(both[unit]).mean()
    margin = stats.t.ppf(0.975, len(gains) - 1) * gains.sem()
    return pd.Series({"difference": gains.mean(), "low": gains.mean() - margin, "high": gains.mean() + margin})
