"""What the relaxation changes: Eqs. 9, 6 and 3 on the same clips (notebook 04)."""

import numpy as np

from .warping import _unrelaxed, accumulate, squared_distances


def three_distances(Xs: np.ndarray, Ys: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The relaxed, unrelaxed and DTW-NN distances from each of Xs to each class of Ys, without pre-aligning.

    Xs and Ys are (clips, frames, features). The result is (3, len(Xs), classes), with the classes sorted.

    >>> Ys = np.array([[4, 2, 3, 6], [1, 1, 6, 1]])[..., None]
    >>> three_distances(np.array([[[1], [5], [3], [5]]]), Ys, np.array(["wave", "wave"])).ravel().round()
    array([ 2.,  5., 12.])
    """
    centre = Ys.mean(axis=(0, 1))
    distances = np.empty((3, len(Xs), len(np.unique(labels))))
    total = np.empty((Ys.shape[1], Xs.shape[1]))
    for c, label in enumerate(np.unique(labels)):
        members = Ys[labels == label] - centre
        frames = members.reshape(-1, Ys.shape[2])
        norms = np.einsum("nk,nk->n", frames, frames)
        for x, X in enumerate(Xs):
            # One product gives the costs for all three. They lie as d[n, j, i], and DTW is the same transposed.
            d = squared_distances(frames, X - centre, norms).astype(float).reshape(*members.shape[:2], -1)
            nearest = min(accumulate(cost, total) for cost in d)
            relaxed = accumulate(d.min(axis=0), total)
            distances[:, x, c] = relaxed, _unrelaxed(np.ascontiguousarray(d.T)), nearest
    return distances
