"""DTW (Eq. 2, notebook 03) and the exact, unrelaxed Eq. 6 (notebook 04)."""

from typing import Any

import numpy as np

from ..checks import check_arrays
from .jit import compiled

NO_BAND = 2**31  # A radius that no clip reaches.


@compiled
def accumulate(cost: np.ndarray, total: np.ndarray, band: int = NO_BAND) -> float:
    """Fill `total` with the cheapest cost of reaching each cell with |i - j| <= band. `cost` may have spare columns."""
    rows, columns = total.shape
    if band < max(rows, columns):
        total[:] = np.inf
    left = 0.0
    for j in range(min(band + 1, columns)):
        left += cost[0, j]
        total[0, j] = left
    for i in range(1, rows):
        left = total[i - 1, 0] + cost[i, 0] if i <= band else np.inf
        total[i, 0] = left
        for j in range(max(i - band, 1), min(i + band + 1, columns)):
            above = min(total[i - 1, j - 1], total[i - 1, j])
            left = cost[i, j] + (above if above < left else left)
            total[i, j] = left
    return total[rows - 1, columns - 1]


@compiled
def backtrack(total: np.ndarray) -> np.ndarray:
    """The cheapest path through accumulated costs, as (row, column) pairs. Ties go diagonally."""
    i, j = total.shape[0] - 1, total.shape[1] - 1
    step = i + j
    path = np.zeros((step + 1, 2), np.int64)
    while i > 0 or j > 0:
        path[step, 0], path[step, 1] = i, j
        step -= 1
        if i > 0 and j > 0 and total[i - 1, j - 1] <= min(total[i - 1, j], total[i, j - 1]):
            i, j = i - 1, j - 1
        elif j == 0 or (i > 0 and total[i - 1, j] <= total[i, j - 1]):
            i -= 1
        else:
            j -= 1
    return path[step:]


def squared_distances(A: np.ndarray, B: np.ndarray, norms_of_A: np.ndarray | None = None) -> np.ndarray:
    """All distances between rows, from one matrix product. Centre A and B first, or the terms cancel."""
    cost = A @ (-2 * B).T
    cost += (np.einsum("nk,nk->n", A, A) if norms_of_A is None else norms_of_A)[:, None]
    cost += np.einsum("nk,nk->n", B, B)
    return np.maximum(cost, 0, out=cost)


def cost_matrix(X: Any, Y: Any) -> np.ndarray:
    """The squared distance between each frame of X and each frame of Y."""
    X, Y = check_arrays([X, Y], {"frames": None, "features": None}, free="frames")
    centre = Y.mean(axis=0, dtype=float)
    return squared_distances(X - centre, Y - centre)


def warp(cost: np.ndarray) -> tuple[float, np.ndarray]:
    """The cheapest path through any cost matrix: its total, and its (i, j) cells. It avoids infinite cells.

    >>> warp([[1, 2], [np.inf, 3]])[0]
    4.0
    """
    cost = np.ascontiguousarray(cost, dtype=float)
    if cost.ndim != 2 or cost.size == 0 or not (cost > -np.inf).all():
        raise ValueError("A cost matrix must be two-dimensional and not empty, with no NaN or minus infinity.")
    total = np.empty_like(cost)
    if accumulate(cost, total) == np.inf:
        raise ValueError("No path is left: infinite cells cut the first cell off from the last.")
    return float(total[-1, -1]), backtrack(total)


def dtw_path(X: Any, Y: Any) -> tuple[float, np.ndarray]:
    """Eq. 2 and its path. tslearn and dtaidistance return this distance's square root."""
    return warp(cost_matrix(X, Y))


def dtw(X: Any, Y: Any) -> float:
    """Eq. 2 between two sequences of (frames, features)."""
    return dtw_path(X, Y)[0]


def unrelaxed_distance(X: Any, Ys: Any) -> float:
    """Eq. 6: DTW from X to the nearest of the N^M mixtures of the clips Ys, in O(M^2 N)."""
    Ys = np.stack(check_arrays(Ys, {"frames": None, "features": None}), axis=1)
    M, N, D = Ys.shape
    return _unrelaxed(cost_matrix(X, Ys.reshape(M * N, D)).reshape(-1, M, N))


@compiled
def _unrelaxed(d: np.ndarray) -> float:
    rows, M, N = d.shape
    F = np.full((M, N), np.inf)  # Holds row i - 1 until it is overwritten.
    G = np.full((rows + 1, M + 1), np.inf)  # Shifted by one, to give it a border.
    G[0, 0] = 0
    for i in range(rows):
        for j in range(M):
            entering = min(G[i, j], G[i + 1, j])
            for n in range(N):
                F[j, n] = d[i, j, n] + min(F[j, n], entering)
                G[i + 1, j + 1] = min(G[i + 1, j + 1], F[j, n])
    return float(G[rows, M])
