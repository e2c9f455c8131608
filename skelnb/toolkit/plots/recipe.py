"""The pictures of notebook 14."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from ...plots.style import COLORS, GREY


def clouds(clips: Mapping[str, np.ndarray]) -> Any:
    """For each titled (frames,) position: its course in time, and its frames as points of position and velocity."""
    figure, axes = plt.subplots(2, len(clips), figsize=(8, 4), sharex="row", sharey="row", height_ratios=[1, 2])
    for (top, bottom), (title, position) in zip(axes.T, clips.items(), strict=True):
        top.plot(position, color=COLORS[0])
        top.set(title=title, xlabel="frame")
        bottom.plot(position, np.gradient(position), ".", color=COLORS[0], alpha=0.6)
        bottom.set(xlabel="position")
    axes[0, 0].set_ylabel("position")
    axes[1, 0].set_ylabel("velocity")
    return figure


def smoothing(clean: np.ndarray, noisy: np.ndarray, smoothed: np.ndarray, joints: list[str]) -> Any:
    """The busiest and the stillest joint of three versions of a clip, along the axis of most movement."""
    spread = clean.var(axis=0)
    axis = spread.max(axis=0).argmax()
    figure, axes = plt.subplots(1, 2, figsize=(8, 2.8), sharey=True)
    for ax, joint in zip(axes, spread[:, axis].argsort()[[-1, 0]], strict=True):
        start = clean[0, joint, axis]
        ax.plot(noisy[:, joint, axis] - start, ".", color=GREY, label="with noise")
        ax.plot(clean[:, joint, axis] - start, "--", color="black", label="as recorded")
        ax.plot(smoothed[:, joint, axis] - start, color=COLORS[0], label="smoothed")
        ax.set(title=joints[joint], xlabel="frame")
    axes[0].set_ylabel(f"{'xyz'[axis]}, from its start")
    axes[1].legend()
    return figure


def best_scores(scores: np.ndarray, known: np.ndarray) -> Any:
    """Histograms of each clip's best score, for clips of known and of unknown classes."""
    figure, ax = plt.subplots(figsize=(6.5, 2.8))
    ax.hist([scores[known], scores[~known]], bins=20, color=[COLORS[0], GREY], label=["known class", "unknown class"])
    ax.set(xlabel="best ridge score", ylabel="test clips")
    ax.legend()
    return figure
