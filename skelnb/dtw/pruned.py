"""Exact DA-DTW that computes few cells exactly. Notebook 08 explains it.

Every cell starts as a lower bound, so DTW on a group's cells bounds its distance from below, while
any path of exact cells bounds it from above. The search tightens whichever bound is in the way.
"""

from typing import Any

import numpy as np

from .distances import as_lanes, between, to_nearest
from .jit import compiled
from .search import Search
from .sketch import SKETCH_SIZE, loosen, rounding_slack, sketch
from .warping import accumulate, backtrack

_FIRST_LOOK = 4  # Columns that every group gets before one is tried in earnest.
_PATIENCE = 1 / 24  # Refining is several times slower per distance than computing a group whole.


class PrunedSearch(Search):
    def __init__(self, axes: np.ndarray) -> None:
        super().__init__()
        self.axes = axes

    def index(self, points: np.ndarray) -> list[np.ndarray]:
        M, N, D = points.shape
        return [sketch(points.reshape(M * N, D), self.axes).reshape(M, N, SKETCH_SIZE)]

    def distances(self, x: np.ndarray) -> np.ndarray:
        return self._search(x, np.zeros(len(self.starts) - 1, np.int64), True)[1]

    def nearest(self, x: np.ndarray, classes: np.ndarray) -> int:
        return self._search(x, classes, False)[0]

    def touched(self, x: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """What `nearest` does to each (group, i, j) cell: 0 nothing, 1 bounds it, 2 computes it."""
        return self._search(x, classes, False)[2].swapaxes(1, 2)

    def _search(self, x: np.ndarray, classes: np.ndarray, in_full: bool) -> Any:
        return _search(x, sketch(x, self.axes), *self.tables, self.starts, classes, in_full)


@compiled
def _search(
    x: np.ndarray,
    x_sketch: np.ndarray,
    points: np.ndarray,
    sketches: np.ndarray,
    starts: np.ndarray,
    classes: np.ndarray,
    in_full: bool,
) -> Any:
    M, N, D = points.shape
    groups, frames = len(classes), len(x)
    sketch_lanes, slack = as_lanes(x_sketch), rounding_slack(x_sketch)
    cost = np.empty((groups, M, sketch_lanes.shape[1]), np.float32)
    total = np.empty((groups, M, frames))
    state = np.zeros((groups, M, frames), np.uint8)
    lower, work = np.zeros(groups), np.zeros(groups)
    columns, solved = np.zeros(groups, np.int64), np.zeros(groups, np.bool_)
    bounds = np.empty(np.diff(starts).max(), np.float32)
    # Golden-ratio steps spread the first columns over the clip, so a wrong group shows early.
    order = np.argsort((np.arange(M) * 0.618 + 0.5) % 1)
    upper, winner, looked = np.inf, -1, 0

    while True:
        if looked < groups:
            g, enough = looked, min(_FIRST_LOOK, M)
            looked += 1
        else:
            g, enough = _next_group(lower, solved, columns, M, classes, upper, winner, in_full), M
            if g < 0:
                return winner, lower, state
        a, b = starts[g], starts[g + 1]

        if columns[g] < M:  # A path visits every column, so their minima add up to a first bound.
            while columns[g] < enough and (in_full or lower[g] <= upper):
                j = order[columns[g]]
                to_nearest(sketch_lanes, sketches[j, a:b], cost[g], j)
                smallest = np.float32(np.inf)
                for i in range(frames):
                    cost[g, j, i] = loosen(cost[g, j, i], slack)
                    smallest = min(smallest, cost[g, j, i])
                    state[g, j, i] = 1
                lower[g] += smallest
                columns[g] += 1
            if columns[g] == M:
                lower[g] = accumulate(cost[g], total[g])
            continue

        if work[g] > _PATIENCE * M * frames * (b - a) * D:  # The bounds are not paying.
            lanes = as_lanes(x)
            for j in range(M):
                to_nearest(lanes, points[j, a:b], cost[g], j)
            state[g] = 2
            solved[g] = True
            lower[g] = length = accumulate(cost[g], total[g])
        else:
            path = backtrack(total[g])
            length, solved[g] = 0.0, True
            for step in range(len(path)):
                j, i = path[step, 0], path[step, 1]
                if state[g, j, i] < 2:
                    cost[g, j, i], tried = _refine(x, x_sketch, i, points[j, a:b], sketches[j, a:b], slack, bounds)
                    work[g] += tried * D + (b - a) * SKETCH_SIZE
                    state[g, j, i], solved[g] = 2, False
                length += cost[g, j, i]
            lower[g] = length if solved[g] else accumulate(cost[g], total[g])
            work[g] += 8 * M * frames
        if length < upper:
            upper, winner = length, g


@compiled
def _next_group(
    lower: np.ndarray,
    solved: np.ndarray,
    columns: np.ndarray,
    M: int,
    classes: np.ndarray,
    upper: float,
    winner: int,
    in_full: bool,
) -> int:
    """The group to work on, or -1 when the answer is certain."""
    best = rival = -1
    for g in range(len(lower)):
        if solved[g]:
            continue
        if in_full:
            return g
        if lower[g] >= upper:
            continue
        if best < 0 or lower[g] < lower[best]:
            best = g
        if winner < 0 or classes[g] != classes[winner]:
            rival = g
            if winner >= 0 and columns[g] < M:
                return g
    return best if rival >= 0 else -1


@compiled
def _refine(
    x: np.ndarray,
    x_sketch: np.ndarray,
    i: int,
    points: np.ndarray,
    sketches: np.ndarray,
    slack: Any,
    bounds: np.ndarray,
) -> Any:
    """The exact distance from frame i to the nearest point, and how many points that took."""
    first, smallest = 0, np.float32(np.inf)
    for n in range(len(points)):
        bound = np.float32(0)
        for k in range(SKETCH_SIZE):
            gap = x_sketch[i, k] - sketches[n, k]
            bound += gap * gap
        bounds[n] = bound
        if bound < smallest:
            first, smallest = n, bound
    best, tried = between(x, i, points, first), 1
    for n in range(len(points)):
        if loosen(bounds[n], slack) < best and n != first:
            best = min(best, between(x, i, points, n))
            tried += 1
    return best, tried
