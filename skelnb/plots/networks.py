"""Skeleton images, and the network that reads them."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Rectangle

from .style import COLORS, GREY


def image_grid(images: Mapping[str, np.ndarray], columns: int = 7) -> Any:
    """Titled skeleton images."""
    rows = -(-len(images) // columns)
    figure, axes = plt.subplots(rows, columns, figsize=(1.35 * columns, 1.5 * rows + 0.4), squeeze=False)
    for ax in axes.flat:
        ax.axis("off")
    for ax, (title, image) in zip(axes.flat, images.items(), strict=False):
        ax.imshow(image)
        ax.set_title(title, fontsize=8)
    figure.supxlabel("time →", fontsize=9)
    figure.supylabel("joints", fontsize=9)
    return figure


def network_diagram(network: Any) -> Any:
    """Each layer's output as a box: as tall as its image, and wider the more channels it has."""
    kinds = {"Conv2D": ("3×3 conv", COLORS[0]), "MaxPooling2D": ("max pool", COLORS[3]), "Dense": ("dense", COLORS[2])}
    boxes = [("crop", GREY, network.input_shape[1:])]
    boxes += [
        (*kinds[kind], layer.output.shape[1:]) for layer in network.layers if (kind := type(layer).__name__) in kinds
    ]
    figure, ax = plt.subplots(figsize=(9.5, 2.4))
    for x, (name, color, shape) in enumerate(boxes):
        width, height = 0.05 + shape[-1] / 180, shape[0] if len(shape) == 3 else 1
        ax.add_patch(Rectangle((x - width / 2, -height / 2), width, height, color=color))
        ax.text(x, -30, f"{name}\n{'×'.join(map(str, shape))}", ha="center", va="top", fontsize=9)
    ax.set(xlim=(-0.5, len(boxes) - 0.5), ylim=(-45, 28))
    ax.axis("off")
    return figure


def filter_mosaic(ax: Any, kernel: np.ndarray) -> None:
    """A first layer's (3, 3, colours, 32) filters, each at full contrast."""
    filters = np.moveaxis(0.5 + kernel / (2 * np.abs(kernel).max(axis=(0, 1, 2))), -1, 0)
    tiles = np.pad(filters, [(0, 0), (0, 1), (0, 1), (0, 0)], constant_values=1).reshape(4, 8, 4, 4, 3)
    ax.imshow(tiles.swapaxes(1, 2).reshape(16, 32, 3))
    ax.set(xticks=[], yticks=[], xlabel="time, within each 3 × 3 filter", ylabel="joints", frame_on=False)
