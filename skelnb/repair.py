"""Lost frames and lost joints, mended in one way for files and for arrays."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .skeleton import Skeleton

_ORIGIN_SHARE = 0.9  # A joint that is zero in this share of the tracked frames is their origin.
_LARGEST_SCORE = 1.2  # Heat maps peak a little above 1.
_LARGEST_STATE = 3  # Depth sensors give whole numbers in place of scores.
_COLLAPSE = 0.01  # At this share of its best score, a 2-D tracker has put a joint anywhere in the picture.
_HAND_JOINTS = 21
_NEIGHBOURS = (-3, -2, -1, 1, 2, 3)  # The frames that vote on which hand is which.
_REACH = 4  # From one of them to the next, a hand moves at most this many times its radius.


def lost_joints(frames: np.ndarray) -> np.ndarray:
    """Where a joint of (..., joints, coordinates) is NaN, infinite or all zero, as trackers mark a lost one."""
    return ~np.isfinite(frames).all(axis=-1) | ~frames.any(axis=-1)


def origins(frames: np.ndarray) -> np.ndarray:
    """The joints whose zeros mark no loss, because the (frames, joints, coordinates) are centred on them."""
    tracked = frames[~lost_joints(frames).all(axis=1)]
    return (~tracked.any(axis=2)).sum(axis=0) >= _ORIGIN_SHARE * max(len(tracked), 1)


def with_gaps(frames: np.ndarray) -> np.ndarray:
    """A copy with NaN for whatever was lost."""
    lost = lost_joints(frames)
    return np.where(((lost & ~origins(frames)) | lost.all(axis=1, keepdims=True))[..., None], np.nan, frames)


def without_markers(clip: np.ndarray) -> np.ndarray:
    """The clip, with NaN for points at -1 or 9999 on every axis, by which some scripts mark a lost joint."""
    x = clip[..., 0]
    marked = (x == clip[..., 1]) & (x == clip[..., -1]) & ((x == -1) | (np.abs(x) >= 9999))
    return np.where(marked[..., None], np.nan, clip) if marked.any() else clip


def like_scores(values: np.ndarray) -> bool:
    """Whether these could be confidences, or tracking states."""
    values = values[np.isfinite(values)]
    return not ((values < 0).any() or (values > (_LARGEST_SCORE if (values % 1).any() else _LARGEST_STATE)).any())


def apply_confidence(clip: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """A copy of the clip with NaN where the (frames, joints) confidence is zero or, in 2-D, has collapsed."""
    best = np.nan_to_num(confidence).max(axis=0)
    lost = confidence <= (_COLLAPSE * best if clip.shape[2] == 2 else 0)
    if (best == 0).sum() >= min(len(best), _HAND_JOINTS):  # Some trackers never fill it in for a body, hand or face.
        lost[:, best == 0] = False
    return np.where(lost[..., None], np.nan, clip)


def unswap_hands(clip: np.ndarray, skeleton: Skeleton | None) -> np.ndarray:
    """Put back a hand that lies in the other's slot, in frames whose neighbours mostly have it the other way."""
    slots = [hand for hand, _ in _hands(skeleton)]
    if len(slots) != 2 or len(slots[0]) != len(slots[1]):
        return clip
    hands = clip[:, slots].astype(float)  # (frames, 2, joints, coordinates)
    hands[lost_joints(hands).any(axis=2)] = np.nan
    reach = _REACH * np.sqrt(hands.var(axis=2).sum(axis=2))
    around = np.pad(hands, [(max(_NEIGHBOURS),) * 2, (0, 0), (0, 0), (0, 0)], constant_values=np.nan)
    votes = np.zeros(len(clip), int)
    for step in _NEIGHBOURS:
        others = around[max(_NEIGHBOURS) + step :][: len(clip)]
        straight, crossed = (np.linalg.norm(hands - pair, axis=3).mean(axis=2) for pair in (others, others[:, ::-1]))
        straight = np.fmin.reduce(straight, axis=1, initial=np.inf)
        crossed = np.fmin.reduce(np.where(crossed < reach, crossed, np.inf), axis=1)
        votes += np.where(crossed < straight / 2, 1, -1 * np.isfinite(straight))
    if not (swapped := np.flatnonzero(votes > 0)[:, None, None]).size:
        return clip
    mended = np.array(clip)
    mended[swapped, slots] = clip[swapped, slots[::-1]]
    return mended


def repair(clip: np.ndarray, name: str, skeleton: Skeleton | None = None) -> tuple[np.ndarray, int, int]:
    """Drop frames with no joint and interpolate lost joints; return a new clip and both counts.

    A lost hand follows the body's wrist, and one that is absent throughout lies on it. Any other joint
    that is never seen stays NaN or zero, for `place_unseen_joints`.

    >>> clip = np.array([[[1, 1], [2, 2]], [[1, 1], [0, 0]], [[1, 1], [4, 6]], [[0, 0], [0, 0]]], float)
    >>> mended, dropped, filled = repair(clip, "wave")
    >>> mended[:, 1].tolist(), dropped, filled
    ([[2.0, 2.0], [3.0, 4.0], [4.0, 6.0]], 1, 1)
    """
    clip = unswap_hands(clip, skeleton)
    lost = lost_joints(clip)
    times = np.flatnonzero(~lost.all(axis=1))
    if not len(times):
        raise ValueError(f"{name}: no frame is left once the lost ones (zeros, NaN, empty cells) are dropped.")
    dropped = len(clip) - len(times)
    clip, lost = clip[times], lost[times]
    never = np.asarray(lost.all(axis=0))
    for joint in skeleton.center if skeleton else ():
        if lost[0, joint] and not never[joint] and _starts_at_origin(clip, lost, joint):
            lost[: lost[:, joint].argmin(), joint] = False
    zero = never & ~clip.any(axis=2).all(axis=0)  # A joint that is never anything but zero may be the origin.
    gaps = lost.any(axis=0) & ~never
    clip[:, never] = np.where(zero[never], 0, np.nan)[:, None]
    carried = [(hand, wrist) for hand, wrist in _hands(skeleton) if skeleton and skeleton.parents[hand[0]] == wrist]
    for joint in set(np.flatnonzero(gaps).tolist()).difference(*(hand for hand, _ in carried)):
        clip[lost[:, joint], joint] = _bridge(clip[:, joint], lost[:, joint], times)
    for hand, wrist in carried:
        anchor = np.nan_to_num(clip[:, wrist])
        for joint in np.compress(gaps[hand], hand):
            gap = lost[:, joint]
            clip[gap, joint] = anchor[gap] + _bridge(clip[:, joint] - anchor, gap, times)
    _rest_absent_hands(clip, never, skeleton)
    return clip, dropped, int(lost[:, ~zero].sum())


def typical_pose(clips: Sequence[np.ndarray]) -> np.ndarray:
    """The mean (joints, coordinates) of the repaired clips that show every joint. It is zero at an origin."""
    poses = np.array([clip.mean(axis=0, dtype=float) for clip in clips])
    at_origin = origins(poses)
    whole = poses[~(lost_joints(poses) & ~at_origin).any(axis=1) & np.isfinite(poses).all(axis=(1, 2))]
    # With no whole body to go by, all joints share one point: one that is never seen will lie on its parent.
    pose = whole.mean(axis=0) if len(whole) else np.ones(poses.shape[1:])
    pose[at_origin] = 0
    return pose


def place_unseen_joints(clip: np.ndarray, skeleton: Skeleton, pose: np.ndarray) -> int:
    """Put the joints that a repaired clip never shows where `pose` has them, beside those that it does show.

    The clip is changed in place. Returns how many of its joints, over all frames, were zeros until now.
    """
    zero = ~np.asarray(clip.any(axis=(0, 2)))
    at_origin = ~pose.any(axis=1)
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
    for joint in np.flatnonzero(unseen).tolist():
        anchor = skeleton.parents[joint]
        while anchor >= 0 and unseen[anchor]:
            anchor = skeleton.parents[anchor]
        anchors = [anchor] if anchor >= 0 else np.flatnonzero(shown)
        clip[:, joint] = (clip[:, anchors] + scale * (pose[joint] - pose[anchors])).mean(axis=1)
    _rest_absent_hands(clip, unseen, skeleton)
    return len(clip) * int((unseen & zero).sum())


def _rest_absent_hands(clip: np.ndarray, unseen: np.ndarray, skeleton: Skeleton | None) -> None:
    for hand, wrist in _hands(skeleton):
        if unseen[hand].all():
            clip[:, hand] = clip[:, [wrist]]


@lru_cache(maxsize=16)
def _hands(skeleton: Skeleton | None) -> list[tuple[list[int], int]]:
    """Each hand's joints, and where it lies when absent: on the body's wrist or, with no body, on the other hand's."""
    if skeleton is None:
        return []
    hands = skeleton.hands
    places = []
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
