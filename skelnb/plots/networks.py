"""Skeleton images, and the network that reads them."""

from collections.abc import Mapping
from math import ceil
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from ..skeleton import Skeleton
from .bodies import draw_motion
from .style import COLORS, GREY

_MOST_NAMES = 26


def image_grid(images: Mapping[str, np.ndarray], columns: int = 7, **style: Any) -> Any:
    """Titled skeleton images. `style` goes to `imshow`."""
    rows = ceil(len(images) / columns)
    side = min(2.4, 9.5 / columns)
    figure, axes = plt.subplots(rows, columns, figsize=(side * columns, (side + 0.25) * rows + 0.3), squeeze=False)
    for ax in axes.flat:
        ax.axis("off")
    for ax, (title, image) in zip(axes.flat, images.items(), strict=False):
        ax.imshow(image, **style)
        ax.set_title(fill(title, int(13 * side)), fontsize=8.5)
    figure.supxlabel("time →", fontsize=9)
    figure.supylabel("joints", fontsize=9)
    return figure


def encoding(
    clip: np.ndarray, skeleton: Skeleton, title: str, pixels: np.ndarray, image: np.ndarray, names: list[str]
) -> Any:
    """A clip, the three colours of its (joints, frames, 3) pixels with their rows' names, and the resized image."""
    figure, axes = plt.subplots(1, 5, figsize=(10, 3.3), width_ratios=(0.8, 1, 1, 1, 1.4))
    draw_motion(axes[0], clip, skeleton)
    axes[0].set_title(title)
    for k, name in enumerate(["x → red", "y → green", "z → blue"]):
        axes[k + 1].imshow(pixels[..., k], cmap="gray", aspect="auto")
        axes[k + 1].set(title=name, xlabel="frame", yticks=[])
    every = len(names) // _MOST_NAMES + 1
    axes[1].set_yticks(range(0, len(names), every), names[::every], fontsize=7)
    axes[4].imshow(image, aspect="auto")
    axes[4].set(title="together, resized", xlabel="time (pixels)", ylabel="joints (pixels)")
    return figure


def diagram(network: Any) -> Any:
    """A block for the input and each layer's output: taller the larger its maps, and wider the more channels."""
    shapes = [network.input_shape[1:], *(layer.output.shape[1:] for layer in network.layers)]
    kinds = ["input", *(type(layer).__name__.removesuffix("2D") for layer in network.layers)]
    names = [f"{kind}\n{'×'.join(map(str, shape))}" for kind, shape in zip(kinds, shapes, strict=True)]
    heights = np.sqrt([shape[0] if len(shape) > 1 else 1 for shape in shapes])
    widths = np.sqrt([shape[-1] for shape in shapes])
    colors = [GREY, *(COLORS[0] if layer.weights else COLORS[3] for layer in network.layers)]
    figure, ax = plt.subplots(figsize=(10.5, 2.6))
    ax.bar(range(len(shapes)), heights, 0.9 * widths / widths.max(), -heights / 2, color=colors)
    ax.set_xticks(range(len(shapes)), names, fontsize=8.5)
    ax.set(yticks=[], frame_on=False)
    return figure


def filters(ax: Any, weights: np.ndarray) -> None:
    """Filters of (n, rows, columns, 3) as small pictures, eight in a row. Zero is grey."""
    for n, square in enumerate(weights):
        row, column = divmod(n, 8)
        ax.imshow(0.5 + square / (2 * np.abs(square).max()), extent=(column, column + 0.88, -row, 0.88 - row))
    ax.set(xlim=(0, 8), ylim=(1 - ceil(len(weights) / 8), 1))
    ax.axis("off")
