"""How the recipe holds out some of its training clips, so that they stand for new people."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from .order_free import ridge_weights

_RUNS, _MOST_FOLDS = 4, 8
_NEAR_COPY = 0.62  # Of the median distance within a class.


def spread(labels: np.ndarray, about: int) -> np.ndarray:
    """The indices of all clips or, if there are more than `about`, of some from each class, evenly spaced."""
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    most = len(labels) if len(labels) <= about else max(about // len(members), _RUNS)
    return np.sort(np.concatenate([m[np.linspace(0, len(m) - 1, min(len(m), most), dtype=int)] for m in members]))


def make_folds(vectors: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A fold for each clip: by performer if all are named, and else by runs of each class's clips.

    One person's takes are near copies, so without names such clips are kept in one fold.
    """
    names, people = np.unique(groups, return_inverse=True)
    if len(names) > 1 and "" not in names:
        return people % _MOST_FOLDS
    folds = np.zeros(len(labels), int)
    for label in np.unique(labels):
        if len(members := np.flatnonzero(labels == label)) > 1:
            gaps = pdist(vectors[members])
            clusters = fcluster(linkage(gaps, "average"), _NEAR_COPY * np.median(gaps), "distance") - 1
            sizes = np.bincount(clusters)
            order = (np.bincount(clusters, members) / sizes).argsort()
            middles = (sizes[order].cumsum() - sizes[order] / 2)[order.argsort()]
            folds[members] = middles[clusters] * _RUNS // len(members)
    return folds


def held_out(one_hot: np.ndarray, folds: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """(train, held out) indices for each fold. A class that lies wholly within one fold is never held out."""
    for fold in np.unique(folds):
        held = (folds == fold) & one_hot[:, one_hot[folds != fold].any(axis=0)].any(axis=1)
        if held.any():
            yield np.flatnonzero(~held), np.flatnonzero(held)


def held_out_scores(K: np.ndarray, one_hot: np.ndarray, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ridge's (clips, classes) scores for each clip that can be held out, and those clips' indices in order."""
    scores = np.full(one_hot.shape, np.nan)
    for train, held in held_out(one_hot, folds):
        scores[held] = K[np.ix_(held, train)] @ ridge_weights(K[np.ix_(train, train)], one_hot[train])
    held = np.flatnonzero(np.isfinite(scores[:, 0]))
    return scores[held], held
