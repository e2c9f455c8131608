"""Exact DA-DTW that computes few cells exactly. Notebook 08 explains it.

Every cell starts as a lower bound, so DTW on a group's cells bounds its distance from below, while
any path of exact cells bounds it from above. The search tightens whichever bound is in the way.

Shapes: the query has `frames` frames, numbered i, of D features; the N training clips have M, numbered j.
"""

from typing import Any

import numba
import numpy as np

from ..jit import compiled
from ..search import Search
from ..warping import NO_BAND, accumulate, backtrack
from .distances import as_lanes, between, to_nearest
from .sketch import SKETCH_SIZE, loosen, rounding_slack, sketch

_FIRST_LOOK = 4  # Columns that every group gets before one is tried in earnest.
_PATIENCE = 1 / 24  # Refining is several times slower per distance than computing a group whole.
_DTW_WORK = 8  # One cell of DTW takes about as long as this many multiplications.
_BOUNDED, _EXACT = 1, 2  # The states of a cell that has been looked at.


class PrunedSearch(Search):
    def __init__(self, axes: np.ndarray) -> None:
        super().__init__()
        self.axes = axes

    def index(self, points: np.ndarray) -> list[np.ndarray]:
        M, N, D = points.shape
        return [sketch(points.reshape(M * N, D), self.axes).reshape(M, N, SKETCH_SIZE)]

    def distances(self, x: np.ndarray, band: int = NO_BAND) -> np.ndarray:
        return self._search(x, np.zeros(len(self.starts) - 1, np.int64), band, in_full=True)[1]

    def nearest(self, x: np.ndarray, classes: np.ndarray, band: int = NO_BAND) -> int:
        return self._search(x, classes, band)[0]

    def lower_bounds(self, x: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """For each group, the bound on its distance that `nearest` ends with."""
        return self._search(x, classes)[1]

    def _search(self, x: np.ndarray, classes: np.ndarray, band: int = NO_BAND, in_full: bool = False) -> Any:
        return _search(x, sketch(x, self.axes), *self.tables, self.starts, classes, band, in_full)


@compiled
def _search(
    x: np.ndarray,  # (frames, D)
    x_sketch: np.ndarray,  # (frames, SKETCH_SIZE)
    points: np.ndarray,  # (M, N, D)
    sketches: np.ndarray,  # (M, N, SKETCH_SIZE)
    starts: np.ndarray,  # (groups + 1,)
    classes: np.ndarray,  # (groups,)
    band: int,
    in_full: bool,  # Solve every group, rather than stop once the nearest class is certain.
) -> Any:
    """A group of the nearest class, and each group's lower bound."""
    M, _, D = points.shape
    groups, frames = len(classes), len(x)
    sketch_lanes, slack = as_lanes(x_sketch), rounding_slack(x_sketch)
    cost = np.empty((groups, M, sketch_lanes.shape[1]), np.float32)  # As `state` says: unset, a bound or exact.
    state = np.zeros((groups, M, frames), np.uint8)
    total = np.empty((groups, M, frames))  # DTW's accumulated table of `cost`.
    lower = np.zeros(groups)  # At most the group's distance, and equal to it once solved.
    solved = np.zeros(groups, np.bool_)
    columns = np.zeros(groups, np.int64)  # How many of the group's columns are bounded.
    work = np.zeros(groups)  # The multiplications spent on refining the group.
    scratch = np.empty(np.diff(starts).max(), np.float32)
    # Golden-ratio steps spread the first columns over the clip, so a wrong group shows early.
    order = np.argsort((np.arange(M) * 0.618 + 0.5) % 1)
    upper, winner = np.inf, -1  # The cheapest exact path so far, and its group.

    turn = 0
    while True:
        first_look = turn < groups
        g = turn if first_look else _next_group(lower, solved, columns, M, classes, upper, winner, in_full)
        turn += 1
        if g < 0:
            return winner, lower
        a, b = starts[g], starts[g + 1]

        if columns[g] < M:
            for j in order[columns[g] : _FIRST_LOOK if first_look else M]:
                if lower[g] > upper and not in_full:
                    break
                # A path visits every column, so their minima add up to a first bound.
                lower[g] += _bound_column(sketch_lanes, sketches[j, a:b], slack, j, cost[g], state[g])
                columns[g] += 1
            if columns[g] == M:
                lower[g] = accumulate(cost[g], total[g], band)
            continue

        if work[g] > _PATIENCE * M * frames * (b - a) * D:  # The bounds are not paying.
            _compute_whole(x, points, a, b, cost[g], state[g])
            lower[g] = length = accumulate(cost[g], total[g], band)
            solved[g] = True
        else:
            path = backtrack(total[g])
            length, spent = _refine_path(path, x, x_sketch, points, sketches, a, b, slack, cost[g], state[g], scratch)
            solved[g] = spent == 0  # The cheapest path was exact already, so no other can beat it.
            lower[g] = length if solved[g] else accumulate(cost[g], total[g], band)
            work[g] += spent + _DTW_WORK * M * frames
        if length < upper:
            upper, winner = length, g


@numba.njit(inline="always")
def _bound_column(
    sketch_lanes: np.ndarray, sketches: np.ndarray, slack: Any, j: int, cost: np.ndarray, state: np.ndarray
) -> Any:
    """Bound a group's cells (j, i) by its (clips, SKETCH_SIZE) sketches of frame j. Returns the smallest."""
    to_nearest(sketch_lanes, sketches, cost, j)
    smallest = np.float32(np.inf)
    for i in range(state.shape[1]):
        cost[j, i], state[j, i] = loosen(cost[j, i], slack), _BOUNDED
        smallest = min(smallest, cost[j, i])
    return smallest


@compiled
def _compute_whole(x: np.ndarray, points: np.ndarray, a: int, b: int, cost: np.ndarray, state: np.ndarray) -> None:
    """Make every cell exact in the group of clips a to b."""
    lanes = as_lanes(x)
    for j in range(len(points)):
        to_nearest(lanes, points[j, a:b], cost, j)
    state[:] = _EXACT


@compiled
def _refine_path(
    path: np.ndarray,  # (steps, 2), of cells (j, i)
    x: np.ndarray,
    x_sketch: np.ndarray,
    points: np.ndarray,
    sketches: np.ndarray,
    a: int,
    b: int,
    slack: Any,
    cost: np.ndarray,
    state: np.ndarray,
    scratch: np.ndarray,
) -> Any:
    """Make a path's cells exact in the group of clips a to b. Returns its length, and the multiplications spent."""
    length, spent = 0.0, 0
    for step in range(len(path)):
        j, i = path[step, 0], path[step, 1]
        if state[j, i] != _EXACT:
            cost[j, i], tried = _refine_cell(x, x_sketch, i, points[j, a:b], sketches[j, a:b], slack, scratch)
            state[j, i] = _EXACT
            spent += tried * x.shape[1] + (b - a) * SKETCH_SIZE
        length += cost[j, i]
    return length, spent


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
def _refine_cell(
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
