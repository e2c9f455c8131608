"""The paper's search: a best-bin-first kd-tree for each frame of each group. See notebook 08.

As in VLFeat, a node splits at the median of its most variable dimension, a leaf holds one point, and
kappa caps the full distances computed for one query. The tree is implicit: the node over positions
[lo, hi) of `order` splits at mid = (lo + hi) // 2, and its data lie at index mid.
"""

from typing import Any

import numpy as np

from .distances import between
from .jit import compiled
from .search import Search
from .warping import accumulate


class KDTreeSearch(Search):
    def __init__(self, max_checks: int | None) -> None:
        super().__init__()
        self.max_checks = max_checks

    def index(self, points: np.ndarray) -> list[np.ndarray]:
        return [np.stack(table) for table in zip(*map(_build, points), strict=True)]

    def distances(self, x: np.ndarray) -> np.ndarray:
        costs, _ = self.cells(x, self.max_checks)
        total = np.empty((len(self.points), len(x)))
        return np.array([accumulate(cost.T, total) for cost in costs])

    def cells(self, x: np.ndarray, max_checks: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Each (group, i, j) cell's distance, and how many points it examined."""
        costs, checks = _query_all(x, *self.tables, self.starts, max_checks or self.points.shape[1])
        return costs.swapaxes(1, 2), checks.swapaxes(1, 2)


@compiled
def _build(points: np.ndarray) -> Any:
    N, D = points.shape
    order, dimension = np.arange(N).astype(np.int32), np.zeros(N, np.int32)
    cuts = np.zeros((N, 3), np.float32)  # The threshold, and the node's limits along its dimension.
    waiting = [(0, N, 0)]
    parent = np.zeros(N, np.int64)  # Position 0 is never a node, so it stands for none.
    while waiting:
        lo, hi, above = waiting.pop()
        if hi - lo < 2:
            continue
        sums, squares = np.zeros(D), np.zeros(D)
        for n in order[lo:hi]:
            for k in range(D):
                value = np.float64(points[n, k])
                sums[k] += value
                squares[k] += value * value
        k, mid = (squares - sums * sums / (hi - lo)).argmax(), (lo + hi) // 2
        members = order[lo:hi].copy()
        order[lo:hi] = members[np.argsort(points[members, k])]
        parent[mid], dimension[mid] = above, k
        low, high = -np.inf, np.inf
        while above:
            if dimension[above] == k and above < mid:
                low = max(low, cuts[above, 0])
            elif dimension[above] == k:
                high = min(high, cuts[above, 0])
            above = parent[above]
        cuts[mid, 0] = (points[order[mid - 1], k] + points[order[mid], k]) / 2
        cuts[mid, 1], cuts[mid, 2] = low, high
        waiting.append((lo, mid, mid))
        waiting.append((mid, hi, mid))
    return order, dimension, cuts


@compiled
def _query_all(
    x: np.ndarray,
    points: np.ndarray,
    order: np.ndarray,
    dimension: np.ndarray,
    cuts: np.ndarray,
    starts: np.ndarray,
    kappa: int,
) -> Any:
    M, groups, frames = len(points), len(starts) - 1, len(x)
    costs, checks = np.empty((groups, M, frames), np.float32), np.empty((groups, M, frames), np.int32)
    size = np.diff(starts).max() + 1
    gaps, bins = np.empty(size, np.float32), np.empty(size, np.int64)  # A heap of unopened bins.
    for g in range(groups):
        a, b = starts[g], starts[g + 1]
        for j in range(M):
            leaves, leaf_order, dimensions, cut = points[j, a:b], order[j, a:b], dimension[j, a:b], cuts[j, a:b]
            for i in range(frames):
                best, checked, queued = np.float32(np.inf), 0, 0
                gap, lo, hi = np.float32(0), 0, b - a
                while True:
                    while hi - lo > 1:  # Descend on the query's side, queueing the other.
                        mid = (lo + hi) // 2
                        value = x[i, dimensions[mid]]
                        across = value - cut[mid, 0]
                        outside = max(cut[mid, 1] - value, value - cut[mid, 2], np.float32(0))
                        far = (mid << 32 | hi) if across <= 0 else (lo << 32 | mid)
                        lo, hi = (lo, mid) if across <= 0 else (mid, hi)
                        far_gap = gap + across * across - outside * outside
                        if far_gap < best and checked + 1 < kappa:
                            _push(gaps, bins, queued, far_gap, far)
                            queued += 1
                    best = min(best, between(x, i, leaves, leaf_order[lo]))
                    checked += 1
                    if checked == kappa or queued == 0 or gaps[0] >= best:
                        break
                    gap, lo, hi = gaps[0], bins[0] >> 32, bins[0] & 0xFFFFFFFF
                    queued -= 1
                    _drop_first(gaps, bins, queued)
                costs[g, j, i], checks[g, j, i] = best, checked
    return costs, checks


@compiled
def _push(keys: np.ndarray, items: np.ndarray, at: int, key: Any, item: int) -> None:
    while at > 0 and key < keys[(at - 1) // 2]:
        above = (at - 1) // 2
        keys[at], items[at] = keys[above], items[above]
        at = above
    keys[at], items[at] = key, item


@compiled
def _drop_first(keys: np.ndarray, items: np.ndarray, last: int) -> None:
    at, child = 0, 1
    while child < last:
        child += keys[child + 1] < keys[child]
        if keys[child] >= keys[last]:
            break
        keys[at], items[at] = keys[child], items[child]
        at, child = child, 2 * child + 1
    keys[at], items[at] = keys[last], items[last]
