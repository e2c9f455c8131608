"""Notebook 04's pictures of augmented sequences. Clips are numbered from 0, and each keeps one colour."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from ..skeleton import Skeleton
from .bodies import on_page
from .style import COLORS


def overview(clips: np.ndarray, a: Sequence[int], query: np.ndarray, skeleton: Skeleton) -> Any:
    """Training clips of (N, M, joints, 2 or 3), the mixture that `a` picks from them, and a test clip."""
    N, M = clips.shape[:2]
    rows = on_page(np.array([*clips, clips[a, range(M)], query]), skeleton)
    low, high = rows.min(axis=(0, 1, 2)), rows.max(axis=(0, 1, 2))
    width, height = np.maximum(high - low, 0.6 * (high - low).max() or 1) * [1.06, 1.1]
    rows = (rows - (low + high) / 2) / height
    width /= height
    levels = [*(-1.05 * np.arange(N)), -1.05 * N - 0.4, -1.05 * N - 1.85]
    titles = [f"training\nclip {n}" for n in range(N)] + ["one\nmixture", "test\nclip"]
    colors = [[COLORS[n]] * M for n in range(N)] + [[COLORS[n] for n in a], ["black"] * M]
    figure, ax = plt.subplots(figsize=(8.4, min(8.4 * (N + 3.2) / (M * width + 1), 7.5)))
    for row, (poses, y, title) in enumerate(zip(rows, levels, titles, strict=True)):
        ax.text(-0.6 * width, y, title, ha="right", va="center", fontsize=10)
        for j, (pose, color) in enumerate(zip(poses, colors[row], strict=True)):
            places = pose + [j * width, y]
            bones = np.full((len(skeleton.bones), 3, 2), np.nan)  # The gaps let one line draw them all.
            bones[:, :2] = places[np.array(skeleton.bones, int).reshape(-1, 2)]
            ax.plot(*bones.reshape(-1, 2).T, color=color, linewidth=1.5)
            ax.plot(*places.T, "o", color=color, markersize=1.8)
            if row == N or row == a[j]:
                box = Rectangle(((j - 0.48) * width, y - 0.5), 0.96 * width, 1, edgecolor=color, linewidth=0.7)
                ax.add_patch(box).set_facecolor(to_rgba(color, 0.1))
    for j in range(M):
        ax.text(j * width, 0.56, f"frame {j}", ha="center", fontsize=9, color="#555555")
    notes = [
        f"↓  The mixture takes each frame from one training clip (boxed): a = ({', '.join(map(str, a))}).",
        "↕  DTW matches the test clip to the best of all possible mixtures.",
    ]
    for y, note in zip(levels[N:], notes, strict=True):
        ax.text((M - 1) * width / 2, y + 0.7, note, ha="center", va="center", fontsize=10)
    ax.set(aspect="equal", xlim=(-0.6 * width, (M - 0.45) * width), ylim=(levels[-1] - 0.5, 0.75))
    ax.axis("off")
    return figure


def _grid(ax: Any, shape: tuple[int, ...], title: str) -> None:
    rows, columns = shape[:2]
    ax.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, color="#dddddd", linewidth=0.8, zorder=0)
    ax.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, color="#dddddd", linewidth=0.8, zorder=0)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), xticks=range(columns), yticks=range(rows))
    ax.set(aspect="equal", title=title, xlabel="training frame j", ylabel="test frame i")


def choices(x: np.ndarray, ys: np.ndarray, solutions: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Any:
    """For a test clip of (M,) and training clips of (N, M), a panel for each titled (path, its steps' clips)."""
    d = (x[:, None, None] - ys.T) ** 2
    figure, axes = plt.subplots(1, len(solutions), figsize=(3.8 * len(solutions), 4.3), squeeze=False)
    for ax, (title, (path, sources)) in zip(axes.flat, solutions.items(), strict=True):
        _grid(ax, d.shape, f"{title}\ntotal cost {d[*path.T, sources].sum():g}")
        for (i, j), n in zip(path, sources, strict=True):
            ax.add_patch(Rectangle((j - 0.5, i - 0.5), 1, 1, facecolor=COLORS[n]))
            text = f"clip {n}\n({x[i]:g} − {ys[n, j]:g})²\n= {d[i, j, n]:g}"
            ax.text(j, i, text, ha="center", va="center", color="white", fontsize=10)
    return figure


def layered_tables(tables: Mapping[str, np.ndarray], path: np.ndarray, sources: np.ndarray) -> Any:
    """Titled tables of [i, j, n], a cell's numbers in their clips' colours, with those of one solution filled in."""
    figure, axes = plt.subplots(1, len(tables), figsize=(4 * len(tables), 4.1), squeeze=False)
    used = {(i, j, n) for (i, j), n in zip(path, sources, strict=True)}
    for ax, (title, table) in zip(axes.flat, tables.items(), strict=True):
        _grid(ax, table.shape, title)
        N = table.shape[2]
        for (i, j, n), value in np.ndenumerate(table):
            on = (i, j, n) in used
            box = {"boxstyle": "round,pad=0.25", "color": COLORS[n]} if on else None
            y = i + 0.8 * (n + 0.5) / N - 0.4
            ax.text(j, y, f"{value:g}", ha="center", va="center", color="white" if on else COLORS[n], bbox=box, size=12)
    keys = [Rectangle((0, 0), 1, 1, color=color) for color in COLORS[:N]]
    figure.legend(keys, [f"with clip n = {n}" for n in range(N)], loc="outside upper center", ncols=N)
    return figure
