"""Which numbers are which joint's coordinates, where no name says so, and whether the result is credible."""

from dataclasses import dataclass

import numpy as np

from ...layouts import HOLISTIC, MEDIAPIPE
from ...skeleton import Skeleton
from . import holistic
from .options import Options

_LARGEST_SCORE = 1.2  # Heat maps peak a little above 1.


@dataclass
class Points:
    """Coordinates as (rows, joints, 2 or 3), with what their file says of them."""

    values: np.ndarray
    confidence: np.ndarray | None = None
    names: list[str] | None = None
    skeleton: Skeleton | None = None

    @property
    def is_scored(self) -> bool:
        return self.confidence is not None and bool((self.confidence != 1).any())


def few_whole_numbers(column: np.ndarray) -> bool:
    """Whether a column is like a label or a state. One that is zero throughout may be an origin."""
    column = column[np.isfinite(column)]
    return len(column) > 3 and column.any() and not (column % 1).any() and len(np.unique(column)) <= len(column) / 2


def like_scores(values: np.ndarray) -> bool:
    """Whether these could be confidences, or tracking states from 0 to 3."""
    values = values[np.isfinite(values)]
    return not (values < 0).any() and not (values > (_LARGEST_SCORE if (values % 1).any() else 3)).any()


def _step(values: np.ndarray) -> float:
    steps = np.abs(np.diff(values, axis=0))
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def _third_is_confidence(values: np.ndarray) -> bool:
    """Whether the z of (rows, joints, 3) is within a confidence's range, and unlike x and y."""
    plane, third = values[..., :2], values[..., 2]
    if not like_scores(third) or not (third > 0).any():
        return False
    in_image = not ((plane < -0.5) | (plane > 1.5)).any()
    from_a_2d_tracker = values.shape[1] in (17, 18, 25, 26, 133) or ((third > 0.9) & (third <= 1)).mean() > 0.4
    flickers = _step(third) > 5 * _step(plane) > 0
    return bool((plane > 20).any() or (from_a_2d_tracker and in_image) or flickers or not (third % 1 > 0).any())


def unnamed_points(values: np.ndarray, options: Options, one_joint: bool = False) -> Points:
    """Points from (rows, numbers) or (rows, joints, numbers). With `one_joint`, a row is one joint's."""
    while values.ndim > 3 and 1 in values.shape[:2]:  # A batch of one, or a single person.
        values = values[:, 0] if values.shape[1] == 1 else values[0]
    if values.ndim == 4 and values.shape[1:3] == (2, 21):  # Two hands.
        values = np.hstack([values[:, 0], values[:, 1]])
    fits = options.skeleton is None or len(options.skeleton.joints) <= len(HOLISTIC.joints)
    if values.ndim == 2 and fits and (parts := holistic.split(values, 4, 3)) and like_scores(parts["pose"][..., 3]):
        return _holistic(parts, options)
    if values.ndim == 2:
        values = values.reshape(len(values), -1, values.shape[1] if one_joint else _numbers_a_joint(values, options))
        if values.shape[1] > 14 and values.shape[2] > 2 and _is_by_axis(values):
            raise ValueError(
                "its rows seem to hold every x and then every y. Name the columns as in x0, x1, ..., y0, y1, ..., "
                "or give arrays of (frames, joints, 2 or 3)."
            )
    if values.ndim != 3 or values.shape[2] not in (2, 3, 4, 5, 7):
        raise ValueError(
            f"its shape is {values.shape}, not (frames, joints, 2 to 5) or (frames, numbers). If it is many clips, "
            "pass load_dataset the array itself, with labels=. If it is several people, keep one."
        )
    if values.shape[2] > 3 and like_scores(values[..., 3]):
        is_pose = values.shape[1] == 33 and options.skeleton is None
        if values.shape[2] > 4:
            options.leave_out("each joint's numbers after its fourth")
        return Points(values[..., :3], values[..., 3], skeleton=MEDIAPIPE if is_pose else None)
    if values.shape[2] > 3:
        options.leave_out("each joint's numbers after its third")
    if options.dims == 2 and values.shape[2] == 3 and like_scores(values[..., 2]):
        return Points(values[..., :2], values[..., 2])
    return Points(values[..., :3])


def _holistic(parts: dict[str, np.ndarray], options: Options) -> Points:
    if "face" in parts:
        options.leave_out("the face's landmarks")
    hands = [parts[hand] for hand in ("left hand", "right hand") if hand in parts]
    skeleton, values = HOLISTIC if hands else MEDIAPIPE, np.hstack([parts["pose"][..., :3], *hands])
    confidence = np.ones(values.shape[:2])
    confidence[:, :33] = parts["pose"][..., 3]
    return Points(values, confidence, skeleton.joints, skeleton)


def _is_by_axis(values: np.ndarray) -> bool:
    """Whether a row's numbers fall into a run for each axis, with a jump between runs, and not into joints."""
    pose = np.nan_to_num(values, posinf=0, neginf=0).mean(axis=0)
    runs = pose.reshape(-1, len(pose))
    if runs.mean(axis=1).var() <= max(0.7 * pose.var(), 10 * pose.mean(axis=0).var()):
        return False
    return bool(np.abs(runs[1:, 0] - runs[:-1, -1]).max() > 2 * np.median(np.abs(np.diff(runs))))


def _numbers_a_joint(values: np.ndarray, options: Options) -> int:
    width, dims = values.shape[1], options.dims
    ignore = "leave other columns out with columns={'ignore': [...]}"
    if options.skeleton is not None:
        n_joints = len(options.skeleton.joints)
        if width in (n * n_joints for n in (2, 3, 4, 5, 7)):
            return width // n_joints
        if width in (2, 3, 4) and len(values) % n_joints == 0:
            return width  # A row for each joint.
        raise ValueError(f"its {width} numbers a frame do not fit {n_joints} joints. Check skeleton=, or {ignore}.")
    readings = {n: values.reshape(len(values), -1, n) for n in (2, 3, 4, 5, 7) if width and width % n == 0}
    for n in (n for n in (5, 4) if n in readings and like_scores(readings[n][..., 3:])):
        # Pairs of x and y, read in fours, would have a third like their first and a fourth like their second.
        if not like_scores(readings[n][..., 2]) and (width == 132 or n == 5 or not like_scores(readings[n][..., 1])):
            return n
        if np.nanmin(readings[n][..., 2], initial=0) < 0 <= np.nanmin(readings[n][..., 0], initial=0):
            return n
        if not (readings[n][..., 3] % 1 > 0).any() and (readings[n][..., 1] % 1 > 0).any():
            return n
    if 7 in readings and np.isclose(np.median(np.linalg.norm(readings[7][..., 3:], axis=2)), 1, atol=0.01):
        return 7  # A position and a quaternion.
    if width == 126 and not dims:  # Two hands of MediaPipe, whose z is near zero.
        x, y, z = np.nansum(np.abs(readings[3]), axis=(0, 1))
        dims = 3 if 2 * z < min(x, y) else None
    plain = [n for n in ([dims] if dims else [2, 3]) if n in readings]
    if dims != 3 and 3 in readings and like_scores(readings[3][..., 2]):  # `checked` then asks what the third is.
        plain = [3] if not plain or _third_is_confidence(readings[3]) else plain
    if plain == [3] or (dims and plain):
        return plain[0]
    offers = " or ".join(f"{width // n} joints of {n} (give dims={n})" for n in plain) or "no whole number of joints"
    raise ValueError(f"its {width} unnamed numbers a frame could be {offers}. Otherwise give skeleton=, or {ignore}.")


def checked(points: Points, options: Options) -> np.ndarray:
    """A (frames, joints, 2 or 3) clip with the coordinates asked for, once nothing suggests that it was misread."""
    clip, is_certain = points.values, options.dims or points.skeleton or points.is_scored
    if clip.shape[2] < (options.dims or 2):
        raise ValueError("dims=3 was given, but it has no z.")
    if clip.shape[2] == 3 and not is_certain and _third_is_confidence(clip):
        raise ValueError("each joint's third number may be a confidence: give dims=2 if so, or dims=3 if it is z.")
    if clip.shape[2] > (options.dims or 3):
        options.leave_out("each joint's third number, as dims=2")
        clip = clip[..., :2]
    marked = (clip == clip[..., :1]).all(axis=2) & ((clip[..., 0] == -1) | (np.abs(clip[..., 0]) >= 9999))
    if marked.any():
        options.leave_out(f"points at {clip[marked][0, 0]:g} on every axis, which mark a lost joint")
        clip = np.where(marked[..., None], np.nan, clip)
    if not points.names and options.skeleton is None:
        fractional = (clip % 1 > 0).any(axis=0)
        for joint, axis in np.argwhere(~fractional & fractional.any(axis=1, keepdims=True)):
            if few_whole_numbers(clip[:, joint, axis]) and np.ptp(np.nan_to_num(clip[:, joint, axis])) > 1e-9:
                raise ValueError(
                    f"the {'xyz'[axis]} of joint {joint} would be a few whole numbers, so it is no coordinate. "
                    "Leave such columns out with columns={'ignore': [...]}, or give skeleton=."
                )
    lone = clip.shape[1] == 1 and options.skeleton is None and len(clip) > 20 and np.isfinite(clip).any()
    if lone and _step(clip) > 0.3 * np.nanstd(clip, axis=0).mean() > 0:
        raise ValueError("its rows seem to be joints, not frames. Give skeleton=, or columns={'joint': ...}.")
    return clip
