"""Compares predictions with MultiRocket's, which `make bench ARGS=multirocket` stores as counts."""

import numpy as np
import pandas as pd

from skelnb import results
from skelnb.evaluation.scoring import interval

COLUMNS = ["accuracy", "MultiRocket", "its encoding", "difference", "low", "high"]


def tally(predicted: pd.DataFrame) -> pd.DataFrame:
    """The `clips` tested and how many were `correct`, for each split and `unit`: a subject, or else a class."""
    units = predicted.subject if predicted.subject.nunique() > 1 else predicted.truth
    groups = predicted.groupby([predicted.split, units.astype(str).rename("unit")])
    return groups.correct.agg(clips="size", correct="sum").reset_index()


def _accuracy(counts: pd.DataFrame, by: str | list[str]) -> pd.Series:
    totals = counts.groupby(by)[["correct", "clips"]].sum()
    return 100 * totals.correct / totals.clips


def beside_multirocket(predicted: pd.DataFrame, label: str, protocol: str) -> pd.Series:
    """A model's accuracy, MultiRocket's on its better encoding, and the model's lead with a 95% t interval over units.

    All but the first are NaN unless MultiRocket was run on the same data, by its label, and the same test clips.
    """
    ours = tally(predicted)
    stored = results.read("multirocket")
    row = pd.Series([_accuracy(ours, "split").mean(), *[np.nan] * 5], COLUMNS, object)
    if stored.empty or (stored := stored[(stored.data == label) & (stored.protocol == protocol)]).empty:
        return row
    accuracies = _accuracy(stored, ["encoding", "split"]).groupby("encoding").mean()
    theirs = stored[stored.encoding == accuracies.idxmax()].astype({"unit": str})
    if not len(ours) == len(theirs) == len(ours.merge(theirs, on=["split", "unit", "clips"])):
        return row
    gains = _accuracy(ours, "unit") - _accuracy(theirs, "unit")
    row.iloc[1:] = [accuracies.max(), accuracies.idxmax(), *interval(gains)]
    return row
