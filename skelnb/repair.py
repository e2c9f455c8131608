"""Lost frames and lost joints, mended in one way for files and for arrays."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .skeleton import Skeleton

_ORIGIN_SHARE = 0.9  # A joint that is zero throughout this share of the clips is their origin.


def lost_joints(frames: np.ndarray) -> np.ndarray:
    """Where a joint of (..., joints, coordinates) is NaN, infinite or all zero, as trackers mark a lost one."""
    return ~np.isfinite(frames).all(axis=-1) | ~frames.any(axis=-1)


def apply_confidence(clip: np.ndarray, confidence: np.ndarray, skeleton: Skeleton | None = None) -> np.ndarray:
    """A copy of the clip with NaN where the (frames, joints) confidence is zero.

    Some trackers leave the field at zero for a whole body or for the hands. That says nothing.
    """
    lost = confidence == 0
    for joints in [slice(None), *(hand for hand, _ in _hands(skeleton))]:
        if lost[:, joints].all():
            lost[:, joints] = False
    return np.where(lost[..., None], np.nan, clip)


def repair(clip: np.ndarray, name: str, skeleton: Skeleton | None = None) -> tuple[np.ndarray, int, int]:
    """Drop frames with no joint and interpolate lost joints; return a new clip and both counts.

    A lost hand follows the body's wrist, and one that is absent throughout lies on it. Any other joint
    that is never seen stays NaN or zero, for `place_unseen_joints`.

    >>> clip = np.array([[[1, 1], [2, 2]], [[1, 1], [0, 0]], [[1, 1], [4, 6]], [[0, 0], [0, 0]]], float)
    >>> mended, dropped, filled = repair(clip, "wave")
    >>> mended[:, 1].tolist(), dropped, filled
    ([[2.0, 2.0], [3.0, 4.0], [4.0, 6.0]], 1, 1)
    """
    lost = lost_joints(clip)
    times = np.flatnonzero(~lost.all(axis=1))
    if not len(times):
        raise ValueError(f"{name}: no frame is left once the lost ones (zeros, NaN, empty cells) are dropped.")
    dropped, clip, lost = len(clip) - len(times), clip[times], lost[times]
    never = np.asarray(lost.all(axis=0))
    for joint in skeleton.center if skeleton else ():
        if lost[0, joint] and not never[joint] and _starts_at_origin(clip, lost, joint):
            lost[: lost[:, joint].argmin(), joint] = False
    zero = never & ~clip.any(axis=2).all(axis=0)  # A joint that is never anything but zero may be the origin.
    gaps, hands = lost.any(axis=0) & ~never, _hands(skeleton)
    clip[:, never] = np.where(zero[never], 0, np.nan)[:, None]
    carried = [(hand, wrist) for hand, wrist in hands if skeleton and skeleton.parents[hand[0]] == wrist]
    for joint in set(np.flatnonzero(gaps).tolist()).difference(*(hand for hand, _ in carried)):
        clip[lost[:, joint], joint] = _bridge(clip[:, joint], lost[:, joint], times)
    for hand, wrist in carried:
        anchor = np.nan_to_num(clip[:, wrist])
        for joint in np.compress(gaps[hand], hand):
            gap = lost[:, joint]
            clip[gap, joint] = anchor[gap] + _bridge(clip[:, joint] - anchor, gap, times)
    for hand, wrist in hands:
        if never[hand].all():
            clip[:, hand] = clip[:, [wrist]]
    return clip, dropped, int(lost[:, ~zero].sum())


def typical_pose(clips: Sequence[np.ndarray]) -> np.ndarray:
    """The mean (joints, coordinates) of the repaired clips that show every joint. It is zero at an origin."""
    poses = np.array([clip.mean(axis=0, dtype=float) for clip in clips])
    zero = ~np.asarray(poses.any(axis=2))
    origins = np.asarray(zero.mean(axis=0) >= _ORIGIN_SHARE)
    whole = poses[np.isfinite(poses).all(axis=(1, 2)) & ~zero[:, ~origins].any(axis=1)]
    # With no whole body to go by, all joints share one point: one that is never seen will lie on its parent.
    pose = whole.mean(axis=0) if len(whole) else np.ones(poses.shape[1:])
    pose[origins] = 0
    return pose


def place_unseen_joints(clip: np.ndarray, skeleton: Skeleton, pose: np.ndarray) -> int:
    """Put the joints that a repaired clip never shows where `pose` has them, beside those that it does show.

    The clip is changed in place. Returns how many of its joints, over all frames, were zeros until now.
    """
    zero, at_origin = np.logical_not([clip.any(axis=(0, 2)), pose.any(axis=1)])
    unseen = np.isnan(clip[0]).any(axis=1) | (zero & ~at_origin)
    if not unseen.any():
        return 0
    shown = ~unseen & ~zero
    own = clip[:, shown].mean(axis=0, dtype=float)
    size = _radius(own)
    if np.linalg.norm(own, axis=1).min() < size:  # Zero lies within this body, so its centre may well be there.
        unseen[[joint for joint in skeleton.center if zero[joint]]] = False
    known = shown & ~at_origin
    scale = _radius(own[known[shown]]) / spread if known.any() and (spread := _radius(pose[known])) else 0.0
    absent = [(hand, wrist) for hand, wrist in _hands(skeleton) if unseen[hand].all()]
    for joint in np.flatnonzero(unseen).tolist():
        anchor = skeleton.parents[joint]
        while anchor >= 0 and unseen[anchor]:
            anchor = skeleton.parents[anchor]
        anchors = [anchor] if anchor >= 0 else np.flatnonzero(shown)
        clip[:, joint] = (clip[:, anchors] + scale * (pose[joint] - pose[anchors])).mean(axis=1)
    for hand, wrist in absent:
        clip[:, hand] = clip[:, [wrist]]
    return len(clip) * int((unseen & zero).sum())


@lru_cache(maxsize=16)
def _hands(skeleton: Skeleton | None) -> list[tuple[list[int], int]]:
    """Each hand's joints, and where it lies when absent: on the body's wrist or, with no body, on the other hand's."""
    if skeleton is None:
        return []
    hands, places = skeleton.hands, []
    for hand, other in zip(hands, reversed(hands), strict=True):
        if (wrist := skeleton.parents[hand[0]]) >= 0 or other is not hand:
            places.append((hand, wrist if wrist >= 0 else other[0]))
    return places


def _starts_at_origin(clip: np.ndarray, lost: np.ndarray, joint: int) -> bool:
    """Whether a joint is first seen beside zero, as when a clip is measured from where the hip began."""
    first = lost[:, joint].argmin()
    near = np.linalg.norm(clip[first, joint]) < _radius(clip[first, ~lost[first]]) / 4
    return bool(near and not clip[:first, joint].any())


def _bridge(track: np.ndarray, gap: np.ndarray, times: np.ndarray) -> np.ndarray:
    """A (frames, coordinates) track within its gaps: straight across, and held before and after it is seen."""
    return np.transpose([np.interp(times[gap], times[~gap], values) for values in track[~gap].T])


def _radius(points: np.ndarray) -> float:
    return float(np.sqrt(points.var(axis=0).sum()))
