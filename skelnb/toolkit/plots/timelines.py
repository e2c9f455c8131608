"""Streams over time: what happened, what a detector made of it, and when it announced an event."""

from collections.abc import Callable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from ...plots.bodies import draw_pose, on_page
from ...plots.style import COLORS, GREY
from ...skeleton import Skeleton


def _curves(ax: Any, curves: pd.DataFrame, truth: pd.DataFrame, fps: float, best: str) -> None:
    """The classes that are performed, and the best of the others, over bands for the true events."""
    colors = {label: COLORS[(0, 3, 4, 5)[n % 4]] for n, label in enumerate(truth["label"].unique())}
    for start, end, label in truth[["start", "end", "label"]].to_numpy():
        ax.axvspan(start / fps, end / fps, color=colors[label], alpha=0.15, linewidth=0)
    others = curves.drop(columns=list(colors), errors="ignore").agg(best, axis=1)
    ax.plot(curves.index / fps, others, color=GREY, linewidth=0.8, label="the best other class")
    for label in curves.columns.intersection(list(colors)):
        ax.plot(curves.index / fps, curves[label], color=colors[label], label=str(label))
    ax.margins(x=0)


def timeline(panels: Mapping[str, pd.DataFrame], truth: pd.DataFrame, fps: float) -> Any:
    """A panel for each table of (frames, classes) scores, where lower is better."""
    figure, axes = plt.subplots(len(panels), sharex=True, squeeze=False, figsize=(7.5, 0.9 + 1.5 * len(panels)))
    for ax, (name, curves) in zip(axes[:, 0], panels.items(), strict=True):
        _curves(ax, curves, truth, fps, "min")
        ax.set_ylabel(name)
    ax.set_xlabel("Seconds")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def replay(
    frames: np.ndarray,
    skeleton: Skeleton,
    chances: pd.DataFrame,
    truth: pd.DataFrame,
    found: pd.DataFrame,
    fps: float,
    n_pictures: int,
) -> tuple[Any, Callable[[int], None]]:
    """A figure of the body beside its probabilities so far, and the function that moves it to one of its pictures."""
    figure, (body, ax) = plt.subplots(1, 2, figsize=(7.5, 2.8), width_ratios=[1, 3])
    places = on_page(frames, skeleton)
    body.update_datalim(np.nanquantile(places.reshape(-1, 2), [0, 1], axis=0))
    _curves(ax, chances, truth, fps, "max")
    ax.plot(found["fired"] / fps, found["confidence"] + 0.07, "v", color=COLORS[2], label="detection")
    ax.set(xlim=(0, len(frames) / fps), ylim=(0, 1.15), xlabel="Seconds", ylabel="Probability")
    ax.legend(loc="upper center", ncols=4, fontsize=8).set_zorder(3)
    future = ax.axvspan(0, len(frames) / fps, color="white", zorder=2.2)

    def update(picture: int) -> None:
        now = (picture + 1) * len(frames) // n_pictures - 1
        for line in body.lines:
            line.remove()
        draw_pose(body, places[now], skeleton)
        future.set_x(now / fps)
        tally = found["label"][found["fired"] <= now].value_counts(sort=False)
        ax.set_title("Counted: " + (", ".join(f"{n} × {label}" for label, n in tally.items()) or "nothing yet"))

    return figure, update
