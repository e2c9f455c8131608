"""Squared distances from all of a clip's frames at once, without writing out what is not needed.

They sum squared differences, so they keep their precision where |x|^2 + |y|^2 - 2xy would cancel.
"""

from typing import Any

import numba
import numpy as np

from ..jit import compiled
from .simd import LANES, add_square, least, load, splat, store


@compiled
def as_lanes(frames: np.ndarray) -> np.ndarray:
    """Transpose to (features, frames), and pad the frames to whole vectors."""
    lanes = np.zeros((frames.shape[1], -(-len(frames) // LANES) * LANES), np.float32)
    for i in range(len(frames)):
        for k in range(frames.shape[1]):
            lanes[k, i] = frames[i, k]
    return lanes


@numba.njit(inline="always")
def _tile(lanes: np.ndarray, at: int, points: np.ndarray, n: int) -> Any:
    """Distances from one vector of frames to points n to n + 3. Past the end, the last point repeats."""
    last = len(points) - 1
    n1, n2, n3 = min(n + 1, last), min(n + 2, last), min(n + 3, last)
    a = b = c = d = splat(0.0)
    for k in range(points.shape[1]):
        x = load(lanes, k, at)
        a = add_square(a, x, splat(points[n, k]))
        b = add_square(b, x, splat(points[n1, k]))
        c = add_square(c, x, splat(points[n2, k]))
        d = add_square(d, x, splat(points[n3, k]))
    return a, b, c, d


@compiled
def to_nearest(lanes: np.ndarray, points: np.ndarray, out: np.ndarray, row: int) -> None:
    """out[row, i] = the distance from frame i to the nearest of the points."""
    for at in range(0, lanes.shape[1], LANES):
        best = splat(np.inf)
        for n in range(0, len(points), 4):
            a, b, c, d = _tile(lanes, at, points, n)
            best = least(best, least(least(a, b), least(c, d)))
        store(out, row, at, best)


@compiled
def to_each(lanes: np.ndarray, points: np.ndarray, out: np.ndarray) -> None:
    """out[n, i] = the distance from frame i to point n."""
    last = len(points) - 1
    for n in range(0, len(points), 4):
        for at in range(0, lanes.shape[1], LANES):
            a, b, c, d = _tile(lanes, at, points, n)
            store(out, n, at, a)
            store(out, min(n + 1, last), at, b)
            store(out, min(n + 2, last), at, c)
            store(out, min(n + 3, last), at, d)


@numba.njit(inline="always")
def between(a: np.ndarray, i: int, b: np.ndarray, n: int) -> Any:
    """The distance between rows a[i] and b[n]."""
    total = np.float32(0)
    for k in range(a.shape[1]):
        gap = a[i, k] - b[n, k]
        total += gap * gap
    return total
