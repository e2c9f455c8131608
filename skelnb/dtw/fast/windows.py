"""Distances for several windows and several training sets at once, from one comparison of each pair of clips.

Eq. 1 joins neighbouring frames, so its cost is the sum of the single frames' costs along a diagonal.
"""

from typing import Any

import numpy as np

from ..jit import compiled
from ..warping import accumulate
from .distances import as_lanes, to_each


def with_edges(Z: np.ndarray, widest: int) -> np.ndarray:
    """Clips of (clips, M, D) with their edge frames repeated, as far as the widest window reaches."""
    return np.pad(Z, [(0, 0), ((widest - 1) // 2, widest // 2), (0, 0)], mode="edge")


@compiled
def group_distances(
    queries: np.ndarray,  # (queries, frames, D), from `with_edges`.
    clips: np.ndarray,  # (clips, frames, D), likewise.
    units: np.ndarray,  # (clips,): clips that are always in the same groups form a unit.
    groups: np.ndarray,  # (groups, units): whether the group holds the unit.
    windows: np.ndarray,  # In rising order.
    band: int,
) -> Any:
    """Eq. 9 from each query to each group, as (windows, queries, groups)."""
    M = queries.shape[1] - windows[-1] + 1
    cost = np.zeros((queries.shape[1] + 1, as_lanes(queries[0]).shape[1]), np.float32)
    # Flat, a step along a diagonal is a shift, and each sum is one long loop.
    flat = cost.ravel()
    width = cost.shape[1]
    summed = np.empty(M * width, np.float32)
    minima = np.empty((len(windows), groups.shape[1], M * width), np.float32)
    total = np.empty((M, M))
    distances = np.empty((len(windows), len(queries), len(groups)))
    for q in range(len(queries)):
        lanes = as_lanes(queries[q])
        minima[:] = np.inf
        for n in range(len(clips)):
            to_each(lanes, clips[n], cost)
            summed[:] = 0
            for w in range(len(windows)):
                for k in range(windows[w - 1] if w else 0, windows[w]):
                    neighbour = (k + 1) // 2 if k % 2 else -(k // 2)  # A window grows by 0, +1, -1, +2 and so on.
                    _add(summed, flat[((windows[-1] - 1) // 2 + neighbour) * (width + 1) :])
                _lower(minima[w, units[n]], summed)
        for w, g in np.ndindex(len(windows), len(groups)):
            summed[:] = np.inf
            for unit in np.flatnonzero(groups[g]):
                _lower(summed, minima[w, unit])
            distances[w, q, g] = accumulate(summed.reshape(M, width), total, band)
    return distances


@compiled
def _add(total: np.ndarray, values: np.ndarray) -> None:
    for k in range(len(total)):
        total[k] += values[k]


@compiled
def _lower(least: np.ndarray, values: np.ndarray) -> None:
    for k in range(len(least)):
        least[k] = values[k] if values[k] < least[k] else least[k]
