"""Notebook 03's pictures of DTW: paired frames, and a small table being filled in and traced back."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import to_rgba

from .style import COLORS, GREY

_CURRENT, _SOURCE, _OTHER = to_rgba(COLORS[3], 0.6), to_rgba(COLORS[5], 0.6), to_rgba(GREY, 0.2)


def pairing(ax: Any, x: np.ndarray, y: np.ndarray, path: np.ndarray, title: str) -> None:
    """Two sequences of numbers, x drawn above y, with a line for each (i, j) of the path."""
    raised = x - x.min() + y.max() + 0.25 * max(np.ptp(x), np.ptp(y))
    ax.plot(path.T, [raised[path[:, 0]], y[path[:, 1]]], color=GREY, linewidth=0.9 if len(path) < 20 else 0.4)
    for values, heights, color in ((x, raised, COLORS[0]), (y, y, COLORS[1])):
        ax.plot(heights, color=color)
        if len(values) < 12:
            for frame, (value, height) in enumerate(zip(values, heights, strict=True)):
                circle = {"boxstyle": "circle", "color": color}
                ax.text(frame, height, f"{value:g}", ha="center", va="center", color="white", bbox=circle)
    ax.set_yticks([raised.mean(), y.mean()], ["test\nclip X", "training\nclip Y"])
    ax.xaxis.get_major_locator().set_params(integer=True)
    ax.spines.left.set_visible(False)
    ax.tick_params(left=False)
    ax.margins(0.05, 0.1)
    ax.set(title=title, xlabel="frame")


class _Table:
    """A small matrix of numbers, whose cells can be blanked and coloured."""

    def __init__(self, ax: Any, values: np.ndarray, title: str) -> None:
        rows, columns = values.shape
        self.mesh = ax.pcolormesh(np.zeros((rows, columns, 4)), edgecolors="#cccccc", linewidth=0.6)
        self.texts = {
            (i, j): ax.text(j + 0.5, i + 0.5, f"{value:g}", ha="center", va="center", fontsize=12)
            for (i, j), value in np.ndenumerate(values)
        }
        self.shape = rows, columns
        ax.set_xticks(np.arange(columns) + 0.5, range(columns))
        ax.set_yticks(np.arange(rows) + 0.5, range(rows))
        ax.set(ylim=(rows, 0), aspect="equal", title=title, xlabel="training frame j", ylabel="test frame i")

    def paint(self, colors: dict[Any, Any]) -> None:
        cells = np.zeros((*self.shape, 4))
        for cell, color in colors.items():
            cells[cell] = color
        self.mesh.set_array(cells)


def _neighbours(i: int, j: int) -> list[tuple[int, int]]:
    return [cell for cell in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if min(cell) >= 0]


def _tables(cost: np.ndarray, total: np.ndarray) -> tuple[Any, _Table, _Table]:
    figure, (left, right) = plt.subplots(1, 2, figsize=(6.6, 3.6))
    return figure, _Table(left, cost, "cost d(i, j)"), _Table(right, total, "cheapest total T(i, j)")


def path_tables(x: np.ndarray, y: np.ndarray, paths: dict[str, np.ndarray]) -> Any:
    """The cost matrix of two short sequences, once for each titled path, whose cells are coloured and summed."""
    cost = np.subtract.outer(x, y) ** 2
    figure, axes = plt.subplots(1, len(paths), figsize=(3.7 * len(paths), 3.8), squeeze=False)
    for ax, (title, path) in zip(axes.flat, paths.items(), strict=True):
        steps = cost[*path.T]
        table = _Table(ax, cost, f"{title}\n{' + '.join(f'{step:g}' for step in steps)} = {steps.sum():g}")
        table.paint(dict.fromkeys(map(tuple, path), _CURRENT))
        ax.set_xticklabels(f"{j}\ny = {value:g}" for j, value in enumerate(y))
        ax.set_yticklabels(f"{i}\nx = {value:g}" for i, value in enumerate(x))
    return figure


def filling(cost: np.ndarray, total: np.ndarray) -> tuple[Any, Callable[[int], None]]:
    """The figure and update for `Report.animation`: one cell of `total` a step."""
    figure, left, right = _tables(cost, total)
    heading = figure.suptitle("T", fontsize=13)

    def update(step: int) -> None:
        i, j = divmod(step, cost.shape[1])
        before = _neighbours(i, j)
        best = [min(before, key=total.__getitem__)] if before else []
        for cell, text in right.texts.items():
            text.set_visible(cell <= (i, j))
        left.paint({(i, j): _CURRENT})
        right.paint(dict.fromkeys(before, _OTHER) | dict.fromkeys(best, _SOURCE) | {(i, j): _CURRENT})
        options = ", ".join(f"{total[cell]:g}" for cell in before)
        working = f"{cost[i, j]:g} + min({options}) = " if before else ""
        heading.set_text(f"T({i}, {j}) = {working}{total[i, j]:g}")

    return figure, update


def tracing(cost: np.ndarray, total: np.ndarray, path: np.ndarray) -> tuple[Any, Callable[[int], None]]:
    """The figure and update for `Report.animation`: the path, from its end, one cell a step."""
    figure, left, right = _tables(cost, total)
    heading = figure.suptitle("T", fontsize=13)
    cells = [(i, j) for i, j in path[::-1].tolist()]

    def update(step: int) -> None:
        found, following = cells[: step + 1], cells[step + 1 : step + 2]
        before, trail = _neighbours(*found[-1]), dict.fromkeys(found, _CURRENT)
        left.paint(trail)
        right.paint(dict.fromkeys(before, _OTHER) | dict.fromkeys(following, _SOURCE) | trail)
        if following:
            heading.set_text(f"From {found[-1]}, go back to {following[0]}, whose total is {total[following[0]]:g}")
        else:
            heading.set_text(f"The path is complete, and its costs add up to {total[-1, -1]:g}")

    return figure, update
