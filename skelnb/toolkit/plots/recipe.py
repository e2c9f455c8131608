"""The pictures of notebook 09."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

from ...plots.style import COLORS, GREY


def clouds(clips: Mapping[str, np.ndarray]) -> Any:
    """For each titled (frames, 2) clip of a position and a velocity: its course in time, and its frames as points."""
    figure, axes = plt.subplots(2, len(clips), figsize=(8, 4), sharex="row", sharey="row", height_ratios=[1, 2])
    for (top, bottom), (title, clip), color in zip(axes.T, clips.items(), COLORS, strict=False):
        top.plot(clip[:, 0], color=color)
        top.set(title=title, xlabel="frame")
        bottom.plot(*clip.T, ".", color=color, alpha=0.6)
        bottom.set(xlabel="position")
    axes[0, 0].set_ylabel("position")
    axes[1, 0].set_ylabel("velocity")
    return figure


def idle_ends(clip: np.ndarray, span: tuple[int, int] | None) -> Any:
    """How far the busiest joint of (frames, joints, dims) is from where it began, with the frames that are kept."""
    track = clip[:, clip.var(axis=0).sum(axis=1).argmax()]
    figure, ax = plt.subplots(figsize=(7, 2.3))
    ax.plot(np.linalg.norm(track - track[0], axis=1), color=COLORS[0])
    ax.axvspan(*(span or (0, len(clip))), color=COLORS[1], alpha=0.2, linewidth=0, label="kept")
    ax.set(xlabel="frame", ylabel="the busiest joint's\ndistance from its start")
    ax.legend(loc="upper right")
    return figure


def reliability(bins: pd.DataFrame) -> Any:
    """The `accuracy` against the `confidence` of bins of `clips`, a line for each `data` set."""
    figure, ax = plt.subplots(figsize=(5.8, 3.9))
    ax.plot([0, 100], [0, 100], "--", color=GREY, linewidth=1, label="perfect")
    for (label, rows), color in zip(bins.groupby("data", sort=False), COLORS, strict=False):
        ax.plot(rows.confidence, rows.accuracy, color=color, label=label)
        ax.scatter(rows.confidence, rows.accuracy, 6 * np.sqrt(rows.clips), color=color, alpha=0.6, linewidths=0)
    ax.set(xlabel="stated confidence (%)", ylabel="right answers (%)", xlim=(0, 105), ylim=(-5, 108))
    ax.legend(loc="upper left")
    return figure


def score_spread(spread: pd.DataFrame, marks: Mapping[str, pd.Series]) -> Any:
    """A violin of `accuracy` for each `method`, under named means by method."""
    figure, ax = plt.subplots(figsize=(8, 3.8))
    sns.violinplot(spread, x="accuracy", y="method", color="#d0d0d0", inner="quart", cut=0, linewidth=0.8, ax=ax)
    counts = spread.groupby("method", sort=False).size()
    for (name, means), marker, color in zip(marks.items(), "oDs", COLORS, strict=False):
        ax.plot(means[counts.index], range(len(counts)), marker, color=color, label=name)
    ax.set_yticks(range(len(counts)), [f"{method}\n({count} splits)" for method, count in counts.items()])
    ax.set(xlabel="test accuracy (%)", ylabel="")
    figure.legend(loc="outside lower center", ncols=3, title="mean of")
    return figure


def learning_curves(table: pd.DataFrame) -> Any:
    """`accuracy` against `examples` for each `method`, with its standard deviation."""
    figure, ax = plt.subplots(figsize=(6.5, 3.4))
    sns.lineplot(table, x="examples", y="accuracy", hue="method", style="method", markers=True, errorbar="sd", ax=ax)
    ax.set(xlabel="training clips a class (at most)", ylabel="test accuracy (%)", xticks=table.examples.unique())
    return figure
