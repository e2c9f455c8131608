"""The one rule by which clips are held out, so that they stand for a new person."""

from typing import Any

import numpy as np

_SHORTEST_RUN = 3  # Stretches of one class count as sittings if they hold this many clips on average.


def check_groups(groups: Any, n: int, kind: str = "clips") -> np.ndarray:
    """Each clip's performer as text, which is empty if `groups` is None."""
    names = np.full(n, "") if groups is None else np.asarray(groups, str)
    if names.shape != (n,):
        raise ValueError(f"groups needs one entry for each of the {n} {kind}, not shape {names.shape}.")
    return names


def deal(labels: np.ndarray, groups: np.ndarray | None, n_folds: int) -> np.ndarray:
    """Each clip's fold: that of its performer if there are several, and else that of its run of recordings.

    Clips recorded one after another are near copies, so shuffled folds would flatter any method.

    >>> deal(np.array(["wave"] * 4), np.array(["Ann", "Bo", "Cy", "Ann"]), 2).tolist()
    [0, 1, 0, 0]
    >>> deal(np.array(["wave"] * 4), None, 2).tolist()
    [0, 0, 1, 1]
    """
    if groups is not None and len(set(groups)) > 1:
        return np.unique(groups, return_inverse=True)[1] % n_folds
    stretch = np.cumsum(np.r_[True, labels[1:] != labels[:-1]])
    classes = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    sittings = [np.unique(stretch[members], return_inverse=True)[1] for members in classes]
    fewest = min(numbers.max() + 1 for numbers in sittings)
    by_sitting = fewest > 1 and len(labels) >= _SHORTEST_RUN * stretch[-1]
    folds = np.empty(len(labels), int)
    for members, numbers in zip(classes, sittings, strict=True):
        blocks = np.arange(len(members)) * min(n_folds, len(members)) // len(members)
        folds[members] = numbers % min(fewest, n_folds) if by_sitting else blocks
    return folds
