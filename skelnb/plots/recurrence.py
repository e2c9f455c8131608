"""Pictures of DTW on small examples: paired frames, and tables with a path through them."""

import html
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML
from matplotlib.colors import to_rgba

from .style import COLORS, GREY

ON_PATH = to_rgba(COLORS[3], 0.6)
_CHEAPEST = to_rgba(COLORS[5], 0.6)
_DEARER = to_rgba(GREY, 0.2)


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


def tables(panels: Mapping[str, np.ndarray]) -> Any:
    """Titled tables of [i, j], side by side. In one of [i, j, n], each cell lists its numbers."""
    figure, axes = plt.subplots(1, len(panels), figsize=(3.5 * len(panels), 3.7), squeeze=False)
    for ax, (title, table) in zip(axes.flat, panels.items(), strict=True):
        rows, columns = table.shape[:2]
        ax.pcolormesh(np.zeros((rows, columns, 4)), edgecolors="#cccccc", linewidth=0.6)
        for i, j in np.ndindex(rows, columns):
            text = " | ".join(f"{value:g}" for value in np.atleast_1d(table[i, j]))
            ax.text(j + 0.5, i + 0.5, text, ha="center", va="center", fontsize=11, in_layout=False)
        ax.set_xticks(np.arange(columns) + 0.5, range(columns))
        ax.set_yticks(np.arange(rows) + 0.5, range(rows))
        ax.set(ylim=(rows, 0), aspect="equal", title=title, xlabel="training frame j", ylabel="test frame i")
    return figure


def paint(ax: Any, cells: Any, colors: Any = ON_PATH) -> None:
    """Give some (i, j) cells of a table one RGBA colour, or one each, and clear the others."""
    mesh = ax.collections[0]
    grid = np.zeros(mesh.get_array().shape)
    grid[*np.transpose(cells)] = colors
    mesh.set_array(grid)


def filling(cost: np.ndarray, accumulated: np.ndarray) -> tuple[Any, Callable[[int], None]]:
    """The figure and update for `Report.animation`: one cell of the accumulated costs a step."""
    figure = tables({"cost d(i, j)": cost, "accumulated cost T(i, j)": accumulated})
    left, right = figure.axes

    def update(step: int) -> None:
        i, j = divmod(step, cost.shape[1])
        before = [cell for cell in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if min(cell) >= 0]
        options = [accumulated[cell] for cell in before]
        shades = [_CHEAPEST if option == min(options) else _DEARER for option in options]
        paint(left, [(i, j)])
        paint(right, [(i, j), *before], [ON_PATH, *shades])
        for n, text in enumerate(right.texts):
            text.set_visible(n <= step)
        working = f"{cost[i, j]:g} + min({', '.join(f'{option:g}' for option in options)}) = " if before else ""
        figure.suptitle(f"T({i}, {j}) = {working}{accumulated[i, j]:g}", fontsize=13)

    return figure, update


def interactive(name: str, title: str, *clips: np.ndarray) -> HTML:
    """The figure "draggable" or "mixer", on a short test clip and its training clips. It needs no kernel."""
    page = "".join(Path(__file__).with_name(f"{part}.html").read_text("utf-8") for part in ("warping", name))
    page = html.escape(page.replace("CLIPS", str([clip.ravel().tolist() for clip in clips])))
    return HTML(f'<div><iframe title="{title}" width="100%" style="border: 0" srcdoc="{page}"></iframe></div>')
