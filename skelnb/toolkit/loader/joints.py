"""Which numbers are which joint's coordinates, where no name says so, and whether the result is credible."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...axes import third_is_score, typical_step
from ...repair import like_scores, without_markers
from ...skeleton import Skeleton
from ..trackers import HOLISTIC, MEDIAPIPE, TWO_HANDS
from . import holistic
from .headers import AS_ARRAYS
from .options import Options

NUMBERS_A_JOINT = (2, 3, 4, 5, 7)  # x and y; a z or a score; one score or two after z; a quaternion after z.
_IGNORE = "leave other columns out with columns={'ignore': [...]}"
BY_AXIS = (
    "its rows seem to hold every x and then every y. "
    "Name the columns as in x0, x1, ..., y0, y1, ..., or give arrays of (frames, joints, 2 or 3)."
)


@dataclass
class Points:
    """Coordinates as (rows, joints, 2 or 3), with what their file says of them."""

    values: np.ndarray
    confidence: np.ndarray | None = None
    names: list[str] | None = None
    skeleton: Skeleton | None = None
    rate: float | None = None
    is_from_rows: bool = False  # Whether it was we who cut each row into joints.

    def at(self, rows: Any) -> Self:
        confidence = None if self.confidence is None else self.confidence[rows]
        return replace(self, values=self.values[rows], confidence=confidence)


def few_whole_numbers(column: np.ndarray) -> bool:
    """Whether a column is like a label or a state. One that is zero throughout may be an origin."""
    column = column[np.isfinite(column)]
    return len(column) > 3 and column.any() and not (column % 1).any() and len(np.unique(column)) <= len(column) / 2


def unnamed_points(values: np.ndarray, options: Options, one_joint: bool = False) -> Points:
    """Points from (rows, numbers) or (rows, joints, numbers). With `one_joint`, a row is one joint's."""
    if values.shape[1:] == (1, 1, 17, 3) and not options.axes:
        raise ValueError(
            "it has the shape of MoveNet's output, which puts y first. Give axes='yx' if so, or axes='xy'."
        )
    while values.ndim > 3 and 1 in values.shape[:2]:  # A batch of one, or a single person.
        values = values[:, 0] if values.shape[1] == 1 else values[0]
    if values.ndim == 4 and values.shape[1:3] == (2, 21):  # Two hands.
        values = np.hstack([values[:, 0], values[:, 1]])
    if is_from_rows := values.ndim == 2:
        fits = options.skeleton is None or len(options.skeleton.joints) <= len(HOLISTIC.joints)
        if fits and (parts := holistic.split(values, 4, 3)) and like_scores(parts["pose"][..., 3]):
            return _holistic(parts, options)
        values = values.reshape(len(values), -1, values.shape[1] if one_joint else _numbers_a_joint(values, options))
        if values.shape[1] > 14 and values.shape[2] > 2 and _is_by_axis(values):
            raise ValueError(BY_AXIS)
    if values.ndim != 3 or values.shape[2] not in NUMBERS_A_JOINT:
        raise ValueError(
            f"its shape is {values.shape}, not (frames, joints, 2 to 5) or (frames, numbers). Keep one person, and "
            f"transpose the axes into that order. If it is many clips, {AS_ARRAYS}, or give load_dataset an array of "
            "(clips, frames, joints, 2 or 3), with labels=. From a graph network's (clips, xyz, frames, joints, "
            "people), that is array[..., 0].transpose(0, 2, 3, 1)."
        )
    if values.shape[2] > 3 and like_scores(values[..., 3]):
        is_pose = values.shape[1] == len(MEDIAPIPE.joints) and options.skeleton is None
        if values.shape[2] > 4:
            options.leave_out("each joint's numbers after its fourth")
        return Points(values[..., :3], values[..., 3], skeleton=MEDIAPIPE if is_pose else None)
    if values.shape[2] > 3:
        options.leave_out("each joint's numbers after its third")
    if options.dims == 2 and values.shape[2] == 3 and like_scores(values[..., 2]):
        return Points(values[..., :2], values[..., 2])
    return Points(values[..., :3], is_from_rows=is_from_rows)


def _holistic(parts: dict[str, np.ndarray], options: Options) -> Points:
    if "face" in parts:
        options.leave_out("the face's landmarks")
    hands = [parts[hand] for hand in ("left hand", "right hand") if hand in parts]
    skeleton = HOLISTIC if hands else MEDIAPIPE
    values = np.hstack([parts["pose"][..., :3], *hands])
    confidence = np.ones(values.shape[:2])
    confidence[:, : len(MEDIAPIPE.joints)] = parts["pose"][..., 3]
    return Points(values, confidence, skeleton.joints, skeleton)


def _is_by_axis(values: np.ndarray) -> bool:
    """Whether a row's numbers fall into a run for each axis, with a jump between runs, and not into joints."""
    pose = np.nan_to_num(values, posinf=0, neginf=0).mean(axis=0)
    runs = pose.reshape(-1, len(pose))
    if runs.mean(axis=1).var() <= max(0.7 * pose.var(), 10 * pose.mean(axis=0).var()):
        return False
    return bool(np.abs(runs[1:, 0] - runs[:-1, -1]).max() > 2 * np.median(np.abs(np.diff(runs))))


def _has_scores_after_z(joints: np.ndarray) -> bool:
    """Pairs of x and y, read in fours, would have a third like their first and a fourth like their second."""
    x, y, z, score = np.moveaxis(joints[..., :4], 2, 0)
    only_the_last_is_a_score = not like_scores(z) and (joints.shape[1:] == (33, 4) or not like_scores(y))
    only_z_is_signed = np.nanmin(z, initial=0) < 0 <= np.nanmin(x, initial=0)
    only_the_last_is_whole = not (score % 1 > 0).any() and (y % 1 > 0).any()
    two_scores = joints.shape[2] == 5 and not like_scores(z)
    signs = (only_the_last_is_a_score, only_z_is_signed, only_the_last_is_whole, two_scores)
    return like_scores(joints[..., 3:]) and any(signs)


def _has_quaternions(joints: np.ndarray) -> bool:
    return bool(np.isclose(np.median(np.linalg.norm(joints[..., 3:], axis=2)), 1, atol=0.01))


def _are_two_hands(joints: np.ndarray) -> bool:
    """MediaPipe's hands have a z near zero."""
    x, y, z = np.nansum(np.abs(joints), axis=(0, 1))
    return joints.shape[1] == len(TWO_HANDS.joints) and 2 * z < min(x, y)


def _may_have_scores(joints: np.ndarray) -> bool:
    try:
        return third_is_score([joints], None)
    except ValueError:  # `find_scores` will ask, unless dims= has answered.
        return True


# The readings that show in the numbers themselves, in the order in which they are tried:
# the numbers a joint, the values of dims= that allow it, and the sign.
_READINGS = (
    (5, (None, 2, 3), _has_scores_after_z),  # MediaPipe's x, y, z, visibility, presence
    (4, (None, 2, 3), _has_scores_after_z),  # Kinect's x, y, z, state
    (7, (None, 2, 3), _has_quaternions),  # Azure Kinect's x, y, z, qw, qx, qy, qz
    (3, (None,), _are_two_hands),  # 126 numbers
    (3, (None, 2), _may_have_scores),  # YOLO's x, y, confidence
)


def _numbers_a_joint(rows: np.ndarray, options: Options) -> int:
    width = rows.shape[1]
    if options.skeleton is not None:
        n_joints = len(options.skeleton.joints)
        if width in (n * n_joints for n in NUMBERS_A_JOINT):
            return width // n_joints
        advice = "Add a joint column if a row is one joint" if width < n_joints else f"Check skeleton=, or {_IGNORE}"
        raise ValueError(f"its {width} numbers a frame do not fit {n_joints} joints. {advice}.")
    for n, dims, shows in _READINGS:
        if width and width % n == 0 and options.dims in dims and shows(rows.reshape(len(rows), -1, n)):
            return n
    plain = [n for n in ([options.dims] if options.dims else [2, 3]) if width and width % n == 0]
    if plain == [3] or (options.dims and plain):
        return plain[0]
    if options.dims == 2 and width and width % 3 == 0 and like_scores(rows[:, 2::3]):
        return 3
    offers = " or ".join(f"{width // n} joints of {n} (give dims={n})" for n in plain) or "no whole number of joints"
    raise ValueError(f"its {width} unnamed numbers a frame could be {offers}. Otherwise give skeleton=, or {_IGNORE}.")


def checked(points: Points, options: Options) -> np.ndarray:
    """A (frames, joints, 2 or 3) clip with the coordinates asked for, once nothing suggests that it was misread."""
    clip = points.values
    if clip.shape[2] < (options.dims or 2):
        raise ValueError("dims=3 was given, but it has no z.")
    if clip.shape[2] > (options.dims or 3):
        options.leave_out("each joint's third number, as dims=2")
        clip = clip[..., :2]
    if options.axes == "yx":
        clip = clip[..., [1, 0, 2][: clip.shape[2]]]
    if (unmarked := without_markers(clip)) is not clip:
        options.leave_out("points at -1 or 9999 on every axis, which mark a lost joint")
    if not points.names and options.skeleton is None:
        _check_unnamed(unmarked)
    is_lone = clip.shape[1] == 1 and len(clip) > 20 and np.isfinite(clip).any()
    if is_lone and options.skeleton is None and typical_step(clip) > 0.3 * np.nanstd(clip, axis=0).mean() > 0:
        raise ValueError("its rows seem to be joints, not frames. Add a joint column, or name it in columns=.")
    return unmarked


def _check_unnamed(clip: np.ndarray) -> None:
    clip = np.where(np.isfinite(clip), clip, np.nan)
    fractional = (clip % 1 > 0).any(axis=0)
    for joint, axis in np.argwhere(~fractional & fractional.any(axis=1, keepdims=True)):
        if few_whole_numbers(clip[:, joint, axis]) and np.ptp(np.nan_to_num(clip[:, joint, axis])) > 0:
            cause = f"the {'xyz'[axis]} of joint {joint} would be a few whole numbers, so it is no coordinate"
            raise ValueError(f"{cause}. Give skeleton=, or {_IGNORE}.")
