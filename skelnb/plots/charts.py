"""Cost matrices, confusion matrices, scores and explanations."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm

from .style import COLORS, GREY


def cost_image(ax: Any, cost: np.ndarray, path: np.ndarray | None = None, unit: str = "", title: str = "") -> None:
    """A cost matrix, test frames down and training frames across, with a warping path."""
    image = ax.imshow(cost, vmin=0)
    if path is not None:
        ax.plot(path[:, 1], path[:, 0], color="white", linewidth=2)
    ax.set(xlabel="training frame j", ylabel="test frame i", title=title)
    ax.figure.colorbar(image, ax=ax, shrink=0.75, label=f"squared distance ({unit}²)" if unit else "squared distance")


def confusion(predicted: pd.DataFrame, classes: Sequence[Any]) -> tuple[Any, pd.DataFrame]:
    """The confusion matrix of some predictions: a figure in per cent of each class, and a table in clips a split."""
    counts = pd.crosstab(predicted.truth, predicted.predicted).reindex(index=classes, columns=classes, fill_value=0)
    counts = counts / predicted.split.nunique()
    shares = 100 * counts.div(counts.sum(axis=1), axis=0).to_numpy()
    side = 3 + 0.23 * min(len(classes), 40)
    figure, ax = plt.subplots(figsize=(side + 0.8, side))
    image = ax.imshow(shares, cmap="Blues", norm=PowerNorm(0.6, 0, 100))  # Stretched, so that rare mistakes show.
    figure.colorbar(image, shrink=0.6, label="share of the true class's test clips (%)", ticks=[0, 5, 20, 50, 100])
    for i, j in np.argwhere(shares > 0):
        text = f"{shares[i, j]:.0f}" if shares[i, j] >= 1 else "<1"
        color = "white" if shares[i, j] > 45 else "black"
        ax.text(j, i, text, ha="center", va="center", fontsize=7, color=color, in_layout=False)
    ax.set_xticks(range(len(classes)), classes, rotation=60, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(classes)), classes)
    ax.set(xlabel="predicted class", ylabel="true class")
    return figure, counts


def intervals(ax: Any, table: pd.DataFrame, label: str, column: str = "difference") -> None:
    """A dot and a line from `low` to `high` for each row, from the top down. Differences get a line at zero."""
    rows = np.arange(len(table))
    ax.hlines(rows, table.low, table.high, color=COLORS[0])
    ax.plot(table[column], rows, "o", color=COLORS[0], label="ours, with its 95% interval")
    if column == "difference":
        ax.axvline(0, color=GREY, linewidth=1, zorder=0)
    ax.set_yticks(rows, map(str, table.index))
    ax.set(xlabel=label, ylim=(max(len(table), 1) - 0.4, -0.6))


def bars(ax: Any, values: pd.Series, label: str, colors: Any = COLORS[0], digits: int = 1) -> None:
    """Horizontal bars from the top down, each with its value."""
    drawn = ax.barh([str(name) for name in values.index], values.to_numpy(), color=colors)
    ax.bar_label(drawn, fmt=f"%.{digits}f", padding=3, fontsize=8)
    ax.invert_yaxis()
    ax.margins(x=0.12, y=0.02)
    ax.set(xlabel=label)
