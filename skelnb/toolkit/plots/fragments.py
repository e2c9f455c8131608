"""The local network's fragments and its trust in them, for notebook 13."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

from ...cnn.images import IMAGE_SIZE
from ..local_cnn import BANDS, STEPS

_SQUARE = (0, IMAGE_SIZE, IMAGE_SIZE, 0)


def _panel(ax: Any, values: np.ndarray, **style: Any) -> Any:
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    return ax.imshow(values, extent=_SQUARE, **style)


def spoilt_images(images: Mapping[str, np.ndarray], columns: int = 5, grid: bool = False) -> Any:
    """Titled skeleton images of (60, 60, 3), cut into the local network's fragments if `grid`."""
    columns = min(columns, len(images))
    rows, side = -(-len(images) // columns), min(2.6, 8 / columns)
    figure, axes = plt.subplots(rows, columns, figsize=(side * columns, (side + 0.4) * rows), squeeze=False)
    for ax in axes.flat[len(images) :]:
        ax.axis("off")
    for ax, (title, image) in zip(axes.flat, images.items(), strict=False):
        _panel(ax, image)
        ax.set_title(fill(title, int(12 * side)), fontsize=9)
        if grid:
            ax.hlines(np.linspace(0, IMAGE_SIZE, BANDS + 1)[1:-1], 0, IMAGE_SIZE, "white", linewidth=0.8)
            ax.vlines(np.linspace(0, IMAGE_SIZE, STEPS + 1)[1:-1], 0, IMAGE_SIZE, "white", linewidth=0.8)
    axes[-1, 0].set(xlabel="time →", ylabel="joints")
    return figure


def trust_maps(images: Mapping[str, np.ndarray], trust: np.ndarray) -> Any:
    """A column for each titled image: the image, and the trust (images, 5, 12, 2) in its poses and its motions."""
    figure, axes = plt.subplots(3, len(images), figsize=(1.45 * len(images) + 1, 4.9), squeeze=False)
    for column, (title, image), believed in zip(axes.T, images.items(), trust, strict=True):
        _panel(column[0], image)
        column[0].set_title(fill(title, 18), fontsize=9)
        for view, ax in enumerate(column[1:]):
            shown = _panel(ax, believed[..., view], vmin=0, vmax=1)
    for ax, name in zip(axes[:, 0], ("the image", "trust in the pose", "trust in the motion"), strict=True):
        ax.set_ylabel(name)
    axes[-1, 0].set_xlabel("time →")
    figure.colorbar(shown, ax=axes[1:], shrink=0.8, panchor=False, label="0 is ignored, 1 is believed")
    return figure


def accuracy_grid(accuracy: pd.DataFrame, rules: tuple[int, ...] = ()) -> Any:
    """A shaded table of percentages, conditions down and methods across, with a gap above each row in `rules`."""
    figure, ax = plt.subplots(figsize=(2.6 + 0.85 * accuracy.shape[1], 1.1 + 0.3 * len(accuracy)))
    named = accuracy.rename(columns=lambda name: fill(name, 11, break_long_words=False))
    sns.heatmap(named, annot=True, fmt=".1f", vmin=40, vmax=100, cmap="cividis", cbar=False, linewidths=0.5, ax=ax)
    ax.hlines(rules, *ax.get_xlim(), "white", linewidth=6)
    ax.xaxis.tick_top()
    ax.tick_params(length=0, rotation=0, labelsize=8.5)
    ax.set(xlabel="accuracy in per cent", ylabel="")
    return figure
