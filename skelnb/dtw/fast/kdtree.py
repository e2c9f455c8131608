"""The paper's search: a best-bin-first kd-tree for each frame of each group. See notebook 08.

As in VLFeat, a node splits at the median of its most variable dimension, a leaf holds one point, and
kappa caps the full distances computed for one query. The tree is implicit: the node over positions
[lo, hi) of `order` splits at mid = (lo + hi) // 2, and its data lie at index mid.
"""

from typing import Any

import numpy as np

from ..jit import compiled
from ..search import Search
from ..warping import NO_BAND, accumulate
from .distances import between


class KDTreeSearch(Search):
    def __init__(self, max_checks: int | None) -> None:
        super().__init__()
        self.max_checks = max_checks

    def index(self, points: np.ndarray) -> list[np.ndarray]:
        return [np.stack(table) for table in zip(*map(_build, points), strict=True)]

    def distances(self, x: np.ndarray, band: int = NO_BAND) -> np.ndarray:
        costs, _ = self.cells(x, self.max_checks)
        total = np.empty((len(self.points), len(x)))
        return np.array([accumulate(cost.T, total, band) for cost in costs])

    def cells(self, x: np.ndarray, max_checks: int | None, group: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Each (group, i, j) cell's distance, and how many points it examined; for every group, or just one."""
        starts = self.starts if group is None else self.starts[group : group + 2]
        costs, checks = _query_all(x, *self.tables, starts, max_checks or self.points.shape[1])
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
    x: np.ndarray,  # (frames, D)
    points: np.ndarray,  # (M, N, D)
    order: np.ndarray,  # (M, N): the point in each leaf, numbered within its group.
    dimension: np.ndarray,  # (M, N): the feature that each node cuts.
    cuts: np.ndarray,  # (M, N, 3): each node's threshold, and its lower and upper limit along that feature.
    starts: np.ndarray,  # (groups + 1,)
    kappa: int,
) -> Any:
    """Ask the tree of each group and training frame j for each frame i. Both results are (groups, M, frames)."""
    M, groups, frames = len(points), len(starts) - 1, len(x)
    costs, checks = np.empty((groups, M, frames), np.float32), np.empty((groups, M, frames), np.int32)
    size = np.diff(starts).max() + 1
    gaps, bins = np.empty(size, np.float32), np.empty(size, np.int64)
    for g in range(groups):
        a, b = starts[g], starts[g + 1]
        for j in range(M):
            tree = points[j, a:b], order[j, a:b], dimension[j, a:b], cuts[j, a:b]
            _query_tree(x, tree, kappa, gaps, bins, costs[g, j], checks[g, j])
    return costs, checks


@compiled
def _query_tree(
    x: np.ndarray, tree: Any, kappa: int, gaps: np.ndarray, bins: np.ndarray, costs: np.ndarray, checks: np.ndarray
) -> None:
    """Fill in, for each frame of x, the least distance found in one tree and the number of points examined.

    The unopened bins wait in a heap: `gaps` holds the squared distance to each, and `bins` its packed positions.
    """
    points, order, dimension, cuts = tree
    for i in range(len(x)):
        best, checked, queued = np.float32(np.inf), 0, 0
        gap, lo, hi = np.float32(0), 0, len(points)
        while True:
            while hi - lo > 1:  # Descend on the query's side, queueing the other.
                mid = (lo + hi) // 2
                value, threshold = x[i, dimension[mid]], cuts[mid, 0]
                far_gap = _gap_beyond_cut(gap, value, threshold, cuts[mid, 1], cuts[mid, 2])
                far = _pack(mid, hi) if value <= threshold else _pack(lo, mid)
                lo, hi = (lo, mid) if value <= threshold else (mid, hi)
                if far_gap < best and checked + 1 < kappa:
                    _push(gaps, bins, queued, far_gap, far)
                    queued += 1
            best = min(best, between(x, i, points, order[lo]))  # Examine the leaf's point.
            checked += 1
            if checked == kappa or queued == 0 or gaps[0] >= best:
                break
            gap, (lo, hi) = gaps[0], _unpack(bins[0])  # Open the nearest waiting bin.
            queued -= 1
            _drop_first(gaps, bins, queued)
        costs[i], checks[i] = best, checked


@compiled
def _gap_beyond_cut(gap: Any, value: Any, threshold: Any, low: Any, high: Any) -> Any:
    """The squared distance to a node's far half, given that to the node. Only the cut feature's share changes."""
    across, outside = value - threshold, max(low - value, value - high, np.float32(0))
    return gap + across * across - outside * outside


@compiled
def _pack(lo: int, hi: int) -> int:
    return lo << 32 | hi


@compiled
def _unpack(positions: int) -> tuple[int, int]:
    return positions >> 32, positions & 0xFFFFFFFF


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
