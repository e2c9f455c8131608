"""Pre-alignment (Algorithm 1, notebook 05) and the split into modes (notebook 06)."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.cluster import KMeans

from ..checks import check_arrays, check_counts
from .jit import compiled
from .warping import accumulate, backtrack, squared_distances


class Alignment(NamedTuple):
    clips: np.ndarray
    nominal: np.ndarray
    changes: list[float]  # The nominal's squared move in each iteration, over the clips' variance.


def prealign(Ys: Any, max_iter: int = 20, tol: float = 1e-4) -> Alignment:
    """Warp clips of (frames, features) onto a nominal sequence that starts as the first of them.

    The paper's threshold is `tol` times the clips' mean squared distance from their mean frame,
    so that it does not depend on the unit of length.
    """
    check_counts(max_iter=max_iter)
    clips = np.stack(check_arrays(Ys, {"frames": None, "features": None}))
    N, M, D = clips.shape
    centre = clips.mean(axis=(0, 1), dtype=float).astype(clips.dtype)
    clips -= centre
    frames = clips.reshape(N * M, D)
    norms = np.einsum("nk,nk->n", frames, frames)
    variance = float(norms.sum(dtype=float)) / N or 1.0
    nominal = clips[0]
    warped = np.empty_like(clips)
    changes = []
    for _ in range(max_iter):
        _warp_onto_nominal(clips, squared_distances(frames, nominal, norms).reshape(N, M, M), warped)
        previous = nominal
        nominal = warped.mean(axis=0)
        changes.append(float(np.square(nominal - previous).sum()) / variance)
        if changes[-1] <= tol:
            break
    warped += centre
    return Alignment(warped, nominal + centre, changes)


@compiled
def _warp_onto_nominal(clips: np.ndarray, costs: np.ndarray, warped: np.ndarray) -> None:
    """Each frame of `warped` becomes the mean of the clip's frames that DTW pairs with that frame of the nominal."""
    N, M, D = clips.shape
    total = np.empty((M, M))
    for n in range(N):
        accumulate(costs[n], total)
        path = backtrack(total)
        matched = 0
        for step in range(len(path)):
            j, i = path[step, 0], path[step, 1]
            matched = matched + 1 if step > 0 and path[step - 1, 1] == i else 1
            source = clips[n, j]
            mean = warped[n, i]
            if matched == 1:
                for k in range(D):
                    mean[k] = source[k]
            else:
                share = np.float32(1 / matched)
                for k in range(D):
                    mean[k] += (source[k] - mean[k]) * share


def split_into_modes(clips: np.ndarray, n_modes: int, seed: int) -> list[np.ndarray]:
    """The clips' numbers in each k-means cluster; fewer clusters if there are fewer distinct clips."""
    vectors = clips.reshape(len(clips), -1)
    if n_modes > 1:
        n_modes = min(n_modes, len({hash(vector.tobytes()) for vector in vectors}))
    if n_modes == 1:
        return [np.arange(len(clips))]
    modes = KMeans(n_modes, n_init=3, random_state=seed).fit_predict(vectors)
    return [np.flatnonzero(modes == mode) for mode in np.unique(modes)]
