"""Mirror images of clips, and the classes that a mirror turns into one another."""

from collections.abc import Sequence

import numpy as np

from ...skeleton import Skeleton
from .folds import held_out_scores

# The share of the gap between two classes that a mirror must close, or of their clips that it must confuse.
_FOR_BODIES = (0.6, 0.15)
_FOR_HANDS = (1.0, 0.35)  # Twins in full only: any two signs are far closer on one hand than on two.
_LEAST_GAIN = 0.15  # In log squared distance. A mirror does less for classes that were recorded with either hand.
_ONE_EXAMPLE = 0.7  # A lone example's class is taken to be this much nearer, in those logs, to itself than to others.
_FEWEST_MISTAKES = 3


def has_sides(skeleton: Skeleton) -> bool:
    """Whether a mirror image is a body of the same kind: its joints are named left and right, or it is a hand."""
    return skeleton.mirror != sorted(skeleton.mirror) or bool(skeleton.hands)


def sideways_axis(clips: Sequence[np.ndarray], skeleton: Skeleton) -> int:
    """The axis along which left and right joints lie furthest apart. In a picture, or for a lone hand, it is x."""
    if clips[0].shape[2] == 2 or skeleton.up == "-y":
        return 0
    poses = np.array([clip[0] for clip in clips])
    apart = np.abs(poses - poses[:, skeleton.mirror]).mean(axis=(0, 1))
    return int(apart.argmax())


def mirror_clips(clips: Sequence[np.ndarray], skeleton: Skeleton, axis: int = 0) -> list[np.ndarray]:
    """Clips of (frames, joints, dims) as a mirror shows them: one axis reversed, and left and right swapped.

    >>> arms = Skeleton(["neck", "left hand", "right hand"], [-1, 0, 0])
    >>> mirror_clips([np.array([[[0, 0], [-1, 0], [2, 3]]])], arms)[0].tolist()
    [[[0, 0], [-2, 3], [1, 0]]]
    """
    order = skeleton.mirror
    signs = np.where(np.arange(clips[0].shape[2]) == axis, -1, 1).astype(np.int8)
    return [clip[:, order] * signs for clip in clips]


def mirrorable_classes(K: np.ndarray, classes: np.ndarray, folds: np.ndarray, hands: bool = False) -> np.ndarray:
    """For each class, numbered from 0, whether its mirror image can be learned without losing another class.

    K is the kernel among the clips, each followed by its mirror image. `classes` and `folds` are the clips'.
    Below, the clips are one number each, and only the left and the right punch mirror each other.

    >>> left_right_wave = np.array([[-1.0, 1.0], [1.1, -1.1], [2.0, -2.0]]).ravel()
    >>> K = np.exp(-np.subtract.outer(left_right_wave, left_right_wave) ** 2)
    >>> mirrorable_classes(K, np.arange(3), np.zeros(3)).tolist()
    [False, False, True]
    """
    closed, confused = _FOR_HANDS if hands else _FOR_BODIES
    return ~(_twins(K, classes, folds, closed) | _confused(K, classes, folds, confused)).any(axis=1)


def _twins(K: np.ndarray, classes: np.ndarray, folds: np.ndarray, closed: float) -> np.ndarray:
    """(classes, classes): whether each is the other's nearest mirror image, and the mirror closes their gap.

    In log squared distance, `plain - mirrored > closed * (plain - own)`, where `own` is measured across folds.
    """
    members = [np.flatnonzero(classes == c) for c in range(classes.max() + 1)]

    def between_classes(squares: np.ndarray) -> np.ndarray:
        nearest = np.log(np.transpose([squares[:, m].min(axis=1) for m in members]) + 1e-3)
        medians = np.array([np.median(nearest[m], axis=0) for m in members])
        return (medians + medians.T) / 2

    squares = [-np.log(K[::2, side::2] + 1e-30) for side in (0, 1)]
    plain, mirrored = map(between_classes, squares)
    nearest = mirrored == mirrored.min(axis=1, keepdims=True)
    others = ~np.eye(len(members), dtype=bool)
    own = between_classes(np.where(folds[:, None] != folds, np.min(squares, axis=0), np.inf)).diagonal()
    own = np.where(np.isfinite(own), own, plain.min(axis=1, where=others, initial=plain.max()) - _ONE_EXAMPLE)
    gap = plain - (own + own[:, None]) / 2
    return others & nearest & nearest.T & (plain - mirrored > np.maximum(closed * gap, _LEAST_GAIN))


def _confused(K: np.ndarray, classes: np.ndarray, folds: np.ndarray, share: float) -> np.ndarray:
    """(classes, classes): whether mirror images add many mistakes between their held-out clips.

    This finds classes that are twins only in part, such as waving while stepping left or right.
    """
    one_hot = np.eye(classes.max() + 1, dtype=bool)[classes]
    without, held = held_out_scores(K[::2, ::2], one_hot, folds)
    with_mirrors = held_out_scores(K, one_hot.repeat(2, axis=0), folds.repeat(2))[0][::2]
    guesses = np.eye(one_hot.shape[1])
    added = one_hot[held].T @ (guesses[with_mirrors.argmax(axis=1)] - guesses[without.argmax(axis=1)])
    np.fill_diagonal(added, 0)
    sizes = one_hot[held].sum(axis=0)
    return added + added.T >= np.maximum(share * (sizes + sizes[:, None]), _FEWEST_MISTAKES)
