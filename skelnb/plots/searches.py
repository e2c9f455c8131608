"""Notebook 08's picture of a kd-tree search."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Circle, Rectangle

from .style import COLORS, GREY

_EXAMINED = "#cfe6f5"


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
            text = f"{'uv'[axis]} ≤ {cut:g}?"
            shape = {"boxstyle": "round", "fc": "white"}
        else:
            text = names[tuple(node)]
            shape = {"boxstyle": "circle", "fc": _EXAMINED if tuple(node) in turns else "white"}
            plane.add_patch(Rectangle(tuple(low), *(high - low), color=shape["fc"], zorder=0))
            plane.plot(*node, "o", color=COLORS[0])
            plane.annotate(text, node, (5, 3), textcoords="offset points")
            if tuple(node) in turns:
                diagram.text(at, -depth - 0.42, f"no. {turns[tuple(node)]}", ha="center", color=COLORS[0], fontsize=9)
        diagram.text(at, -depth, text, ha="center", va="center", bbox=shape | {"ec": GREY})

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
