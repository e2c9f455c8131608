"""Ways to pick clips: halvings of the subjects, seeded samples, and the check of any splits."""

from typing import Any

import numpy as np

from ..datasets.dataset import Dataset, Split


def halvings(data: Dataset, n_splits: int | None = None, seed: int = 0) -> list[Split]:
    """Ways to train on half the subjects: all, or a sample in which each is followed by its complement."""
    return data.halvings(n_splits, seed)


def check_splits(data: Dataset, splits: Any) -> list[Split]:
    """Splits as pairs of index arrays. A side may be given as a Boolean mask."""
    splits = [] if isinstance(splits, str) else list(splits)
    if not splits or any(not np.iterable(split) or [np.ndim(side) for side in split] != [1, 1] for split in splits):
        raise ValueError("splits must be a list of (train, test) pairs, such as data.splits[name] or [(train, test)].")
    checked = [(check_indices(data, train), check_indices(data, test)) for train, test in splits]
    if any(len(np.unique(test)) < len(test) for _, test in checked):
        raise ValueError("A split tests one clip twice. List each test clip once.")
    return checked


def check_indices(data: Dataset, side: Any) -> np.ndarray:
    side = np.asarray(side)
    if side.dtype != bool and len(side) == len(data) > 2 and np.isin(side, (0, 1)).all():
        raise ValueError("These 0s and 1s would mean clips 0 and 1. If they are a mask, use mask.astype(bool).")
    try:
        indices = np.arange(len(data))[side] if len(side) else side
    except IndexError as error:
        raise ValueError(f"A split does not fit the {len(data)} clips of {data.title}: {error}.") from None
    if not len(indices):
        raise ValueError("A split has no training clips, or no test clips.")
    return indices


def sample(indices: np.ndarray, n: int, seed: int = 0) -> np.ndarray:
    """At most n of the indices, drawn with a seed and kept in order."""
    return np.sort(np.random.default_rng(seed).permutation(indices)[:n])


def per_class(data: Dataset, indices: np.ndarray, n: int, seed: int = 0) -> np.ndarray:
    """At most n of the indices from each class."""
    members = (data.members(label, indices) for label in data.classes)
    return np.sort(np.concatenate([sample(m, n, seed * len(data) + c) for c, m in enumerate(members)]))
