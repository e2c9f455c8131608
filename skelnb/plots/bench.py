"""The record of a reader's tries on notebook 00's bench."""

from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from .. import results
from ..datasets.dataset import Dataset, Split
from ..evaluation import about, accuracy_interval
from .charts import intervals


def splits(report: Any, data: Dataset) -> list[Split]:
    """The odd-numbered people train, if the data has that protocol. It is one split, so a try is quick."""
    return report.on(data).splits("odd-even" if "odd-even" in data.splits else None)


def summary(run: pd.DataFrame) -> dict[str, Any]:
    """One row for a result of `evaluate`, with its three commonest mistakes."""
    mistakes = run[~run.correct].groupby(["truth", "predicted"]).size().nlargest(3)
    confusions = "; ".join(f"{truth} → {guess} ({n})" for (truth, guess), n in mistakes.items())
    return {**about(run), **accuracy_interval(run).round(2), "commonest confusions": confusions}


def record(report: Any, run: pd.DataFrame) -> None:
    """Add a result of `evaluate` to the run folder's history, and show all the tries in it."""
    measures = dict.fromkeys(["accuracy", "low", "high"], 1)
    report.on(run.data.iloc[0]).save(pd.DataFrame([summary(run)]), "bench", measures, ["commonest confusions"])
    tries = results.history("bench").drop(columns="origin")
    tries.index = pd.RangeIndex(1, len(tries) + 1, name="try")
    report.table(tries, "Every different try so far, in order: accuracy in percent, and its 95% interval.")
    figure, ax = plt.subplots(figsize=(8, 0.9 + 0.45 * len(tries)))
    varied = [name for name in ("method", "settings", "data", "protocol") if tries[name].nunique(dropna=False) > 1]
    names = [fill(f"{n}: {'; '.join(row.dropna())}", 60) for n, row in tries[varied or ["method"]].iterrows()]
    intervals(ax, tries.set_axis(names), "accuracy (%)", "accuracy")
    caption = "Each try adds a dot at its accuracy, and a line from low to high."
    report.on("; ".join(tries.data.unique())).figure(figure, caption)
