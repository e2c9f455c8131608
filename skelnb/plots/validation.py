"""The validation scores behind a choice of window."""

from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns


def by_window(tried: pd.DataFrame) -> Any:
    """Accuracy against W, from `sweep`, or from `selection`, whose splits get a grey line each."""
    tried = tried.assign(W=tried["features__window"].astype(int))
    figure, ax = plt.subplots(figsize=(6, 3.2))
    if "split" in tried:
        sns.lineplot(tried, x="W", y="accuracy", units="split", estimator=None, color="#cccccc", linewidth=1, ax=ax)
    sns.lineplot(tried, x="W", y="accuracy", errorbar=None, marker="o", ax=ax)
    ax.set(xlabel="window W (frames)", ylabel="validation accuracy (%)", xticks=tried.W.unique())
    return figure
