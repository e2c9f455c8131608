"""Pictures of augmented sequences. Training clips are numbered from 0, and each keeps one colour."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch

from ..skeleton import Skeleton
from .bodies import pose_strips
from .recurrence import paint, tables
from .style import COLORS


def overview(clips: np.ndarray, query: np.ndarray, skeleton: Skeleton) -> Any:
    """Training clips of (N, M, joints, 2 or 3), a test clip, and the mixture that is nearest to it frame by frame."""
    N, M = clips.shape[:2]
    a = np.square(clips - query).sum(axis=(2, 3)).argmin(axis=0)
    rows = {f"training clip {n}": clip for n, clip in enumerate(clips)}
    rows[f"an augmented sequence, a = {tuple(a.tolist())}"] = clips[a, range(M)]
    rows["a test clip"] = query
    used = [np.where(a == n, COLORS[n], "#d0d0d0") for n in range(N)]
    return pose_strips(rows, skeleton, M, [*used, np.take(COLORS, a), "black"])


def solutions(panels: Mapping[str, tuple[np.ndarray, np.ndarray, np.ndarray]]) -> Any:
    """A panel for each titled (table of [i, j, n], path, clip n of each step), with the path in its clips' colours."""
    figure = tables({title: table for title, (table, _, _) in panels.items()})
    colors = to_rgba_array(COLORS, 0.45)
    for ax, (_, path, sources) in zip(figure.axes, panels.values(), strict=True):
        paint(ax, path, colors[sources])
    keys = [Patch(color=colors[n], label=f"uses clip {n}") for n in np.unique(sources)]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys))
    return figure
