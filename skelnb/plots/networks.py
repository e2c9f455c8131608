"""Skeleton images, and the network that reads them."""

from collections.abc import Mapping
from math import ceil
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from ..skeleton import Skeleton
from .bodies import draw_motion
from .style import COLORS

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


def encoding(clip: np.ndarray, skeleton: Skeleton, title: str, pixels: np.ndarray, image: np.ndarray) -> Any:
    """A clip, the three colours of its (joints, frames, 3) pixels, and the resized image."""
    figure, axes = plt.subplots(1, 5, figsize=(10, 3.3), width_ratios=(0.8, 1, 1, 1, 1.4))
    draw_motion(axes[0], clip, skeleton)
    axes[0].set_title(title)
    for k, name in enumerate(["x → red", "y → green", "z → blue"]):
        axes[k + 1].imshow(pixels[..., k], cmap="gray", aspect="auto")
        axes[k + 1].set(title=name, xlabel="frame", yticks=[])
    names = [skeleton.joints[joint] for part in skeleton.parts for joint in part]
    every = len(names) // _MOST_NAMES + 1
    axes[1].set_yticks(range(0, len(names), every), names[::every], fontsize=7)
    axes[4].imshow(image, aspect="auto")
    axes[4].set(title="together, resized", xlabel="time (pixels)", ylabel="joints (pixels)")
    return figure


def diagram(network: Any) -> Any:
    """A block for each layer's output: as tall as its maps, and wider the more channels it has."""
    shapes = [layer.output.shape[1:] for layer in network.layers]
    names = [f"{type(layer).__name__}\n{'×'.join(map(str, layer.output.shape[1:]))}" for layer in network.layers]
    heights = np.array([shape[0] if len(shape) > 1 else 1 for shape in shapes])
    widths = np.array([shape[-1] for shape in shapes])
    colors = [COLORS[0] if layer.weights else COLORS[3] for layer in network.layers]
    figure, ax = plt.subplots(figsize=(10.5, 2.6))
    ax.bar(range(len(shapes)), heights, 0.9 * widths / widths.max(), -heights / 2, color=colors)
    ax.set_xticks(range(len(shapes)), names, fontsize=8.5)
    ax.set(yticks=[], frame_on=False)
    return figure
