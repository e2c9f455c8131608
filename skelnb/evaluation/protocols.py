"""Ways to pick clips: halvings of the subjects, and seeded samples."""

from itertools import combinations
from math import comb

import numpy as np

from ..datasets.dataset import Dataset, Split


def halvings(data: Dataset, n_splits: int | None = None, seed: int = 0) -> list[Split]:
    """Ways to train on half the subjects: all, or a sample in which each is followed by its complement.

    >>> from skelnb import load_dataset
    >>> len(halvings(load_dataset("synthetic", n_classes=2, n_subjects=4)))
    6
    """
    if data.subjects is None or len(people := np.unique(data.subjects)) < 2:
        raise ValueError(f"{data.title} does not have two subjects.")
    half, rng = len(people) // 2, np.random.default_rng(seed)
    if n_splits is None or n_splits >= comb(len(people), half):
        chosen = dict.fromkeys(map(frozenset, combinations(people, half)))
    else:
        chosen = {}
        while len(chosen) < n_splits:
            drawn = rng.permutation(people)
            chosen |= dict.fromkeys([frozenset(drawn[:half]), frozenset(drawn[half:])])
    return [data.split_by(np.isin(data.subjects, list(trained))) for trained in chosen]


def sample(indices: np.ndarray, n: int, seed: int = 0) -> np.ndarray:
    """At most n of the indices, drawn with a seed and kept in order."""
    return np.sort(np.random.default_rng(seed).permutation(indices)[:n])


def per_class(data: Dataset, indices: np.ndarray, n: int, seed: int = 0) -> np.ndarray:
    """At most n of the indices from each class."""
    members = (data.members(label, indices) for label in data.classes)
    return np.sort(np.concatenate([sample(m, n, seed * len(data) + c) for c, m in enumerate(members)]))
