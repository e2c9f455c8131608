"""Skeleton images, and the network that reads them."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle

from ..skeleton import Skeleton
from .bodies import draw_motion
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


def painting(clip: np.ndarray, skeleton: Skeleton, title: str, pixels: np.ndarray, image: np.ndarray) -> Any:
    """A clip, the three colours of its (joints, frames, 3) pixels, and the resized image."""
    figure, axes = plt.subplots(1, 6, figsize=(11, 3.3), width_ratios=(0.8, 1, 1, 1, 1, 1.3))
    draw_motion(axes[0], clip, skeleton)
    axes[0].set_title(title)
    for k, ax in enumerate(axes[1:4]):
        ax.imshow(pixels[..., k], cmap="gray", aspect="auto")
        ax.set(title=f"{'xyz'[k]} → {['red', 'green', 'blue'][k]}", xlabel="frame", yticks=[])
    names = [skeleton.joints[joint] for part in skeleton.parts for joint in part]
    every = len(names) // 26 + 1
    axes[1].set_yticks(range(0, len(names), every), names[::every], fontsize=7)
    axes[4].imshow(pixels, aspect="auto")
    axes[4].set(title="together", xlabel="frame", yticks=[])
    axes[5].imshow(image, aspect="auto")
    axes[5].set(title="resized", xlabel="time (pixels)", ylabel="joints (pixels)")
    return figure


def filtering(channel: np.ndarray, weights: np.ndarray, response: np.ndarray) -> Any:
    """One colour of an image, a 3 x 3 filter, and its response before and after the ReLU."""
    figure, axes = plt.subplots(1, 4, figsize=(9.5, 2.8), width_ratios=(1, 0.55, 1, 1))
    reach = np.abs(response).max() or 1
    axes[0].imshow(channel, cmap="gray")
    axes[1].imshow(weights, cmap="RdBu_r", vmin=-3, vmax=3)
    for (i, j), weight in np.ndenumerate(weights):
        axes[1].text(j, i, f"{weight:g}".replace("-", "−"), ha="center", va="center")
    axes[2].imshow(response, cmap="RdBu_r", vmin=-reach, vmax=reach)
    last = axes[3].imshow(np.maximum(response, 0), cmap="RdBu_r", vmin=-reach, vmax=reach)
    figure.colorbar(last, ax=axes[3], shrink=0.8, label="response")
    for ax, title in zip(axes, ["green: the joints' heights", "filter", "response", "after the ReLU"], strict=True):
        ax.set(title=title, xticks=[], yticks=[], xlabel="time →")
    axes[0].set(ylabel="joints")
    return figure


def layer_outputs(network: Any, crop: np.ndarray, classes: Sequence[str]) -> Any:
    """What each layer makes of one standardised crop: its three most varied maps, or all of its numbers."""
    names = {"Conv2D": "convolve", "MaxPooling2D": "pool", "Dense": "dense"}
    values, stages = crop[None], [("crop", crop)]
    for layer in network.layers:
        values = np.asarray(layer(values))
        if kind := names.get(type(layer).__name__):
            stages.append((kind, values[0]))
    figure = plt.figure(figsize=(10.5, 3.5))
    grid = figure.add_gridspec(3, len(stages), width_ratios=[1] * (len(stages) - 3) + [0.6, 0.6, 1.7])
    for column, (kind, output) in enumerate(stages[:-1]):
        is_map = output.size > output.shape[-1]
        shown = np.sort(np.argsort(-output.std(axis=(0, 1)))[:3]) if is_map else [0]
        for row, channel in enumerate(shown):
            ax = figure.add_subplot(grid[row, column] if is_map else grid[:, column])
            picture = output[..., channel] if is_map else output.reshape(-1, 4)
            ax.imshow(picture, cmap="magma" if column else "gray", aspect="equal" if is_map else "auto")
            ax.axis("off")
            if not row:
                ax.set_title(f"{kind}\n{'×'.join(map(str, output.shape))}", fontsize=9)
    ax, best = figure.add_subplot(grid[:, -1]), pd.Series(stages[-1][1], classes).nlargest(5)[::-1]
    ax.barh(range(len(best)), best, height=0.35, color=COLORS[0])
    for place, name in enumerate(best.index):
        ax.text(0.03, place + 0.25, name, fontsize=8)
    ax.set(xlim=(0, 1), ylim=(-0.4, len(best) - 0.3), yticks=[], xlabel="probability")
    ax.set_title(f"softmax\n{len(classes)}", fontsize=9)
    return figure


def filter_mosaic(ax: Any, kernel: np.ndarray) -> None:
    """A first layer's (3, 3, colours, 32) filters, each at full contrast."""
    filters = np.moveaxis(0.5 + kernel / (2 * np.abs(kernel).max(axis=(0, 1, 2))), -1, 0)
    tiles = np.pad(filters, [(0, 0), (0, 1), (0, 1), (0, 0)], constant_values=1).reshape(4, 8, 4, 4, 3)
    ax.imshow(tiles.swapaxes(1, 2).reshape(16, 32, 3))
    ax.set(xticks=[], yticks=[], xlabel="time, within each 3 × 3 filter", ylabel="joints", frame_on=False)


def learning(networks: Mapping[str, Any]) -> Any:
    """The first network's filters, and each named network's loss and watched accuracy over the epochs."""
    figure, axes = plt.subplots(1, 3, figsize=(10.5, 3), width_ratios=(1.3, 1, 1))
    filter_mosaic(axes[0], next(iter(networks.values())).network_.get_weights()[0])
    for (name, network), style in zip(networks.items(), ("-", "--"), strict=False):
        history = pd.DataFrame(network.history_)
        axes[1].plot(history.epoch, history.loss, style)
        axes[2].plot("epoch", "accuracy", style, data=history.dropna(), label=name)
    axes[1].set(xlabel="epoch", ylabel="training loss")
    axes[2].set(xlabel="epoch", ylabel="test accuracy, one crop (%)")
    axes[2].legend(loc="lower right")
    return figure


def effects(by_seed: pd.DataFrame) -> Any:
    """A row for each column of a (seeds, effects) table: a dot for each seed, and a bar to their mean."""
    figure, ax = plt.subplots(figsize=(8.5, 0.8 + 0.36 * by_seed.shape[1]))
    for row, (_, points) in enumerate(by_seed.items()):
        color = COLORS[2] if points.min() > 0 else COLORS[1] if points.max() < 0 else GREY
        ax.add_patch(Rectangle((0, row - 0.3), points.mean(), 0.6, color=color, alpha=0.6, linewidth=0))
        ax.plot(points, [row] * len(points), "o", color="black", markersize=3.5)
    ax.axvline(0, color="black", linewidth=0.8)
    ax.set_yticks(range(by_seed.shape[1]), by_seed.columns)
    ax.set(xlabel="points of test accuracy gained", ylim=(by_seed.shape[1] - 0.5, -0.5))
    return figure
