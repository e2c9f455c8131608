"""How the recipe holds out some of its training clips, so that they stand for new people."""

from collections.abc import Iterator
from hashlib import sha256

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from ...datasets.folds import deal
from .order_free import ridge_weights

_MOST_FOLDS = 8
_RUNS = 4  # The folds of each class, where nobody is named.
_NEAR_COPY = 0.62  # Of the median distance within a class.
_SOME_COPIES = 0.1  # Of the clips. Among several people's takes a third are near copies, and among one's next to none.


def spread(labels: np.ndarray, about: int = 0, per_class: int = _RUNS) -> np.ndarray:
    """Evenly spaced indices: `per_class` from each class, or more if that makes fewer than `about` in all."""
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    most = len(labels) if len(labels) <= about else max(about // len(members), per_class)
    return np.sort(np.concatenate([m[np.linspace(0, len(m) - 1, min(len(m), most), dtype=int)] for m in members]))


def anonymous(groups: np.ndarray) -> np.ndarray:
    """Digests in place of performers' names, which tell people apart as well. No name, or a digest, stays as it is."""
    kept = ("", "sha256:")
    return np.array(
        [name if name[:7] in kept else f"sha256:{sha256(name.encode()).hexdigest()[:8]}" for name in groups]
    )


def make_folds(vectors: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A fold for each clip, by its performer. Without names, near copies are taken to be one person's."""
    if len(set(groups)) == 1 or "" in groups:
        groups = np.zeros(len(labels), int)
        for label in np.unique(labels):
            groups[labels == label] = _runs_of_copies(vectors[labels == label])
    return deal(labels, groups, _MOST_FOLDS)


def by_one_person(vectors: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> bool | None:
    """Whether one person made all the clips, or None if neither their names nor clusters of takes tell."""
    if "" not in groups:
        return len(set(groups)) == 1
    n_clusters = sum(_near_copies(vectors[labels == label]).max() + 1 for label in np.unique(labels))
    return False if n_clusters < (1 - _SOME_COPIES) * len(labels) else None


def _near_copies(vectors: np.ndarray) -> np.ndarray:
    """Number one class's clips by cluster of near copies."""
    if len(vectors) == 1:
        return np.zeros(1, int)
    gaps = pdist(vectors)
    return fcluster(linkage(gaps, "average"), _NEAR_COPY * np.median(gaps), "distance") - 1


def _runs_of_copies(vectors: np.ndarray) -> np.ndarray:
    """Number one class's clips by run of recordings, with each cluster of near copies wholly in one run."""
    clusters = _near_copies(vectors)
    sizes = np.bincount(clusters)
    order = (np.bincount(clusters, np.arange(len(vectors))) / sizes).argsort()
    middles = (sizes[order].cumsum() - sizes[order] / 2)[order.argsort()]
    return middles[clusters] * _RUNS // len(vectors)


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
