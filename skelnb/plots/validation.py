"""Every validation score behind a choice of settings."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle

from .style import COLORS


def validation_scores(tried: pd.DataFrame) -> Any:
    """A row for each method and setting, and a column for each split, with the chosen cells boxed.

    `tried` has the columns of `skelnb.evaluation.selection`, and also `method` and `setting`.
    """
    names = tried.method + ": " + tried.setting
    rows, row_names = pd.factorize(names)
    columns, splits = pd.factorize(tried.split)
    grid = np.full((len(row_names), len(splits)), np.nan)
    grid[rows, columns] = tried.accuracy
    figure, ax = plt.subplots(
        figsize=(0.6 + 0.08 * names.str.len().max() + 0.55 * np.clip(len(splits), 3, 14), 0.7 + 0.26 * len(grid))
    )
    ax.imshow(grid, cmap=LinearSegmentedColormap.from_list("pale", ["white", COLORS[5]]), aspect="auto")
    for i, j, accuracy, chosen in zip(rows, columns, tried.accuracy, tried.chosen, strict=True):
        text = ax.text(j, i, f"{accuracy:.1f}", ha="center", va="center", size=9, weight="bold" if chosen else None)
        text.set_in_layout(False)
        if chosen:
            ax.add_patch(Rectangle((j - 0.44, i - 0.42), 0.88, 0.84, fill=False, edgecolor="black"))
    for first in pd.Series(rows).groupby(tried.method.to_numpy()).min():
        ax.axhline(first - 0.5, color="white", linewidth=3, zorder=0.5)
    ax.set_xticks(range(len(splits)), splits)
    ax.set_yticks(range(len(grid)), row_names)
    ax.set_xlabel("split")
    ax.spines[:].set_visible(False)
    return figure
