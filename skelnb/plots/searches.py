"""Notebook 08's pictures of the searches at work, and of how their times grow."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.patches import Circle, Patch, Rectangle

from .style import COLORS, GREY, log_axis

_EXAMINED = "#cfe6f5"
_CELL_STATES = {"never looked at": "#f0f0f0", "lower bound only": "#a9d3ee", "computed in full": "black"}


def kd_tree(tree: Any, names: Mapping[tuple[float, ...], str], query: np.ndarray, examined: Sequence[Any]) -> Any:
    """A search in two dimensions, as bins and as a tree. A node is (axis, cut, low, high), and a leaf is a point."""
    figure, (plane, diagram) = plt.subplots(1, 2, figsize=(9, 3.4), width_ratios=(1, 1.15))
    turns = {tuple(point): turn for turn, point in enumerate(examined, 1)}
    corner = np.max(list(names), axis=0) + 1.0

    def draw(node: Any, low: np.ndarray, high: np.ndarray, at: float, depth: int) -> None:
        if isinstance(node, tuple):
            axis, cut, below, above = node
            start, end = (np.where(np.arange(2) == axis, cut, limit) for limit in (low, high))
            plane.plot(*np.c_[start, end], color="black", linewidth=2.4 / (depth + 1))
            for child, box, side in ((below, (low, end), -1), (above, (start, high), 1)):
                diagram.plot([at, at + side / 2**depth], [-depth, -depth - 1], color=GREY, linewidth=1)
                draw(child, *box, at + side / 2**depth, depth + 1)
            text, shape, color = f"{'uv'[axis]} ≤ {cut:g}?", "round", "white"
        else:
            text, shape, color = names[tuple(node)], "circle", _EXAMINED if tuple(node) in turns else "white"
            plane.add_patch(Rectangle(tuple(low), *(high - low), color=color, zorder=0))
            plane.plot(*node, "o", color=COLORS[0])
            plane.annotate(text, node, (5, 3), textcoords="offset points")
            if tuple(node) in turns:
                diagram.text(at, -depth - 0.42, f"no. {turns[tuple(node)]}", ha="center", color=COLORS[0], fontsize=9)
        diagram.text(at, -depth, text, ha="center", va="center", bbox={"boxstyle": shape, "fc": color, "ec": GREY})

    draw(tree, np.zeros(2), corner, 0, 0)
    best = min(examined, key=lambda point: np.sum((point - query) ** 2))
    plane.add_patch(Circle(tuple(query), math.dist(best, query), fill=False, color=COLORS[1], linewidth=1.5))
    plane.plot(*query, "*", color=COLORS[1], markersize=13)
    plane.set(xlim=(0, corner[0]), ylim=(0, corner[1]), xlabel="u", ylabel="v", aspect="equal")
    plane.set_title(f"Best so far: {names[tuple(best)]}, at squared distance {np.sum((best - query) ** 2):g}")
    diagram.set_title("The tree: go left for yes")
    diagram.margins(0.06, 0.16)
    diagram.axis("off")
    return figure


def race(names: Sequence[str], classes: np.ndarray, bounds: np.ndarray, distances: np.ndarray, states: Any) -> Any:
    """How the pruned search ended: the nearest modes' bounds, and the (i, j) cell states of three modes."""
    order = distances.argsort()
    rivals = order[classes[order] != classes[order[0]]]
    shown = dict(zip(["the winner", "its nearest rival"], [order[0], *rivals[:1]], strict=False))
    shown["the least visited"] = (states > 0).sum(axis=(1, 2)).argmin()
    figure = plt.figure(figsize=(8, 5.8))
    halves = figure.add_gridspec(2, 1, height_ratios=(1, 1.05))
    top, bottom = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
    ax, nearest = top.subplots(), order[:10]
    rows = np.arange(len(nearest))
    ax.barh(rows, bounds[nearest], color=_CELL_STATES["lower bound only"], label="last lower bound")
    ax.plot(distances[nearest], rows, "o", color="black", markersize=4, label="true distance")
    ax.axvline(distances[order[0]], color=COLORS[1], label="the winner's distance")
    ax.set_yticks(rows, [names[g] for g in nearest])
    ax.set(xlabel="DA-DTW's distance from the test clip")
    ax.invert_yaxis()
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    axes = bottom.subplots(1, len(shown), sharey=True)
    for ax, (role, g) in zip(axes, shown.items(), strict=True):
        ax.imshow(states[g], cmap=ListedColormap(list(_CELL_STATES.values())), vmin=0, vmax=2)
        ax.set(title=f"{role}:\n{names[g]}", xlabel="training frame j")
    axes[0].set(ylabel="test frame i")
    keys = [Patch(facecolor=color, edgecolor=GREY, label=state) for state, color in _CELL_STATES.items()]
    bottom.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


def growth(table: pd.DataFrame, slopes: pd.Series, colors: Mapping[str, str], reference: str) -> Any:
    """A column for each method, with its `clip_ms` and `accuracy` against `training clips`, beside a reference's."""
    lines = dict(list(table.groupby("method", sort=False)))
    figure, axes = plt.subplots(2, len(lines), figsize=(1.55 * len(lines) + 0.6, 4.6), sharex=True, sharey="row")
    for column, (name, line) in zip(axes.T, lines.items(), strict=True):
        for ax, measure in zip(column, ("clip_ms", "accuracy"), strict=True):
            ax.plot("training clips", measure, "--", data=lines[reference], color=GREY, linewidth=1)
            ax.plot("training clips", measure, "o-", data=line, color=colors[name], markersize=4)
            ax.grid(axis="y", color="#eeeeee")
        column[0].set_title(f"{name}\nslope {slopes[name]:.2f}")
    log_axis(axes[0, 0], "x", "y")
    ends = table["training clips"].agg(["min", "max"])
    axes[0, 0].set_xticks(ends, [f"{n:,}" for n in ends])
    axes[0, 0].margins(x=0.2)
    axes[0, 0].set(ylabel="time for one clip (ms)")
    axes[1, 0].set(ylabel="accuracy (%)")
    figure.supxlabel("training clips, on a logarithmic axis", fontsize=10)
    return figure
