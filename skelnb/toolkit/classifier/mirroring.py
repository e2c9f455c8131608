"""Mirror images of clips, and the classes that a mirror turns into one another. See notebook 09."""

from collections.abc import Sequence

import numpy as np

from ...skeleton import Skeleton
from .folds import held_out_scores

_CLOSED, _NEARER = 0.6, 0.15  # A share of the gap, and the least drop in log squared distance.
_CONFUSED, _FEWEST_MISTAKES = 0.15, 3
_ASSUMED_SPREAD = 0.5  # With one example, a class is taken to be this much nearer to itself than to any other.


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
    order, signs = skeleton.mirror, np.where(np.arange(clips[0].shape[2]) == axis, -1, 1).astype(np.int8)
    return [clip[:, order] * signs for clip in clips]


def twin_classes(K: np.ndarray, classes: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """For each class, numbered from 0, whether it is another's mirror image, as a left punch is of a right one.

    K is the kernel among the clips, each followed by its mirror image. `classes` and `folds` are the clips'.
    Two classes are twins if each is the class nearest to the other's mirror image, and the mirror closes most of the
    gap between their distance from each other and from themselves. Classes recorded with either hand have no gap.
    """
    members = [np.flatnonzero(classes == c) for c in range(classes.max() + 1)]

    def between_classes(squares: np.ndarray) -> np.ndarray:
        nearest = np.log(np.transpose([squares[:, m].min(axis=1) for m in members]) + 1e-3)
        return np.array([np.median(nearest[m], axis=0) for m in members])

    squares = [-np.log(K[::2, side::2] + 1e-30) for side in (0, 1)]
    plain, reflected = map(between_classes, squares)
    # One person's takes are alike in ways that say nothing of the class, so its own distance is across folds.
    own = between_classes(np.where(folds[:, None] != folds, np.min(squares, axis=0), np.inf)).diagonal()
    others = ~np.eye(len(members), dtype=bool)
    own = np.where(np.isfinite(own), own, plain.min(axis=1, where=others, initial=9) + np.log(_ASSUMED_SPREAD))
    closed, gap = plain - reflected, plain - own[:, None]
    best = reflected == reflected.min(axis=1, keepdims=True)
    twins = (
        others
        & best
        & best.T
        & (np.minimum(closed, closed.T) > _NEARER)
        & (closed + closed.T > _CLOSED * (gap + gap.T))
    )
    return twins.any(axis=1)


def confused_classes(K: np.ndarray, classes: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """For each class, whether mirror images make its held-out clips clearly more often taken for another's.

    This finds twins in part only, such as waving while stepping left or right. It takes what `twin_classes` does.
    """
    one_hot = np.eye(classes.max() + 1, dtype=bool)[classes]
    plain, held = held_out_scores(K[::2, ::2], one_hot, folds)
    both = held_out_scores(K, one_hot.repeat(2, axis=0), folds.repeat(2))[0][::2]
    added = np.zeros((one_hot.shape[1],) * 2)
    spoilt, mended = (
        (a.argmax(axis=1) != classes[held]) & (b.argmax(axis=1) == classes[held])
        for a, b in ((both, plain), (plain, both))
    )
    np.add.at(added, (classes[held][spoilt], both.argmax(axis=1)[spoilt]), 1)
    np.add.at(added, (classes[held][mended], plain.argmax(axis=1)[mended]), -1)
    sizes = one_hot[held].sum(axis=0)
    return (added + added.T >= np.maximum(_CONFUSED * (sizes + sizes[:, None]), _FEWEST_MISTAKES)).any(axis=1)
