"""Notebook 02's picture of what a window of frames tells apart."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial.distance import cdist

from ..features import stack_window
from .style import COLORS, GREY


def _distances(Z: np.ndarray, window: int) -> np.ndarray:
    """Between all frames, as a root mean square over the window, so that windows share a scale."""
    X = stack_window(Z, window)
    return cdist(X, X) / np.sqrt(window)


def window_effect(Z: np.ndarray, window: int, column: int, name: str) -> Any:
    """For a clip of (M, D): one named column, and the distances between frames without and with a window.

    It marks the two frames that the clip's direction of travel best tells apart.
    """
    single, wide = _distances(Z, 1), _distances(Z, window)
    ahead = stack_window(Z, 9).reshape(len(Z), 9, -1)
    travel = ahead[:, -1] - ahead[:, 0]
    opposed = -(travel @ travel.T) / (single + 0.1 * single.max() + 1e-12)
    i, j = sorted(np.unravel_index(opposed.argmax(), opposed.shape))
    figure, (curve, *axes) = plt.subplots(1, 3, figsize=(9.5, 3.2))
    curve.plot(Z[:, column], color=GREY)
    for frame in (i, j):
        inside = stack_window(np.arange(len(Z))[:, None], window)[frame]
        curve.plot(inside, Z[inside, column], color=COLORS[1], linewidth=4)
        curve.plot(frame, Z[frame, column], "o", color=COLORS[1], markerfacecolor="white", markersize=8, mew=2)
    curve.set(xlabel="frame", ylabel=name, title=f"frames {i} and {j},\nwith windows of {window}")
    for ax, distances, width in zip(axes, (single, wide), (1, window), strict=True):
        image = ax.imshow(distances, vmin=0, vmax=0.6 * single.max())
        ax.plot(j, i, "o", color=COLORS[1], markerfacecolor="none", markersize=11, mew=2)
        ax.set(xlabel="frame", ylabel="frame", title=f"W = {width}\ncircled distance: {distances[i, j]:.2g}")
    figure.colorbar(image, ax=axes, shrink=0.8, extend="max", label="distance ÷ √W")
    return figure
