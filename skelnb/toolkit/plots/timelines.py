"""Streams over time: what happened, what a detector made of it, and when it fired."""

from collections.abc import Callable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from ...plots.bodies import on_page
from ...plots.style import COLORS, GREY
from ...skeleton import Skeleton

_MARKS = {"hit": ("v", COLORS[2]), "false alarm": ("x", COLORS[1]), "miss": ("o", "black")}


def _curves(ax: Any, curves: pd.DataFrame, truth: pd.DataFrame, fps: float) -> None:
    performed = list(dict.fromkeys(truth["label"]))
    colors = {label: COLORS[(0, 3, 4, 5)[n % 4]] for n, label in enumerate(performed)}
    for start, end, label in truth[["start", "end", "label"]].to_numpy():
        ax.axvspan(start / fps, end / fps, color=colors[label], alpha=0.15, linewidth=0)
    for label, curve in curves.items():
        own = label in colors
        style = {"color": colors[label], "label": str(label), "zorder": 3} if own else {"color": GREY, "lw": 0.5}
        ax.plot(curves.index / fps, curve, **style)
    ax.margins(x=0)


def _outcomes(ax: Any, matches: pd.DataFrame, fps: float) -> None:
    for outcome, (marker, color) in _MARKS.items():
        times = matches["frame"][matches["outcome"] == outcome].to_numpy(float) / fps
        style = {"color": color, "label": f"{outcome} ({len(times)})", "fillstyle": "none" if marker == "o" else "full"}
        ax.plot(times, np.full(len(times), 0.96), marker, transform=ax.get_xaxis_transform(), zorder=4, **style)


def timeline(
    panels: Mapping[str, pd.DataFrame],
    truth: pd.DataFrame,
    fps: float,
    matches: pd.DataFrame | None = None,
    threshold: float | None = None,
) -> Any:
    """A panel for each table of (frames, classes), over the true gestures. The last also shows the firings."""
    figure, axes = plt.subplots(len(panels), sharex=True, squeeze=False, figsize=(7.5, 0.9 + 1.5 * len(panels)))
    for ax, (name, curves) in zip(axes[:, 0], panels.items(), strict=True):
        _curves(ax, curves, truth, fps)
        ax.set_ylabel(name)
    if threshold is not None:
        ax.axhline(threshold, color="black", linestyle=":", linewidth=1, label="threshold")
    if matches is not None:
        ax.set(ylim=(0, 1.15), yticks=[0, 0.5, 1])
        _outcomes(ax, matches, fps)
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
    """A figure of the body beside its chances so far, and the function that moves it to one of its pictures."""
    figure, (body, ax) = plt.subplots(1, 2, figsize=(6.5, 2.6), width_ratios=[1, 2.4])
    places = on_page(frames, skeleton)
    (bones,) = body.plot(*places.reshape(-1, 2).T, "o-", color=COLORS[0], markersize=2.5)
    body.set(aspect="equal", title=" ")
    body.axis("off")
    _curves(ax, chances, truth, fps)
    ax.set(xlim=(0, len(frames) / fps), ylim=(0, 1), xlabel="Seconds", ylabel="Chance")
    future, count = ax.axvspan(0, len(frames) / fps, color="white", zorder=3.5, ymin=0.01), ax.set_title(" ")
    pairs = np.array(skeleton.bones or [(joint, joint) for joint in range(frames.shape[1])])

    def update(picture: int) -> None:
        now = (picture + 1) * len(frames) // n_pictures - 1
        lines = np.pad(places[now][pairs], [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
        fired = found[found["fired"] <= now]
        bones.set_data(*lines.reshape(-1, 2).T)
        bones.set_color(COLORS[2] if (fired["fired"] > now - fps / 2).any() else COLORS[0])
        future.set_x(now / fps)
        tally = fired["label"].value_counts(sort=False)
        count.set_text("Counted: " + (", ".join(f"{n} × {label}" for label, n in tally.items()) or "nothing yet"))

    return figure, update
