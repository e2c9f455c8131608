"""What each joint's numbers are, where nothing names them. Training arrays and files are judged here alike."""

from collections.abc import Sequence

import numpy as np

from .repair import like_scores, lost_joints
from .skeleton import Skeleton

_FEWEST_PIXELS = 20  # No body in metres, or in fractions of an image, is this large.
_FLICKER = 5  # A score changes this many times as much as x and y from frame to frame, and a depth does not.
_SIZES_IN_2D = (17, 18, 25, 26, 133)  # The joints of COCO, OpenPose, Halpe and COCO-WholeBody.
_NEARLY_ALL = 0.9
_SAMPLE = 50  # Clips.
_LOAD = "Load the files or arrays with"


def typical_step(values: np.ndarray) -> float:
    """The median change from one frame to the next, where there is one."""
    steps = np.abs(np.diff(np.where(np.isfinite(values), values, np.nan), axis=0))
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def third_is_score(clips: Sequence[np.ndarray], skeleton: Skeleton | None) -> bool:
    """Whether clips of (frames, joints, 3) hold x, y and a confidence. If they may or may not, it raises."""
    if not all(like_scores(clip[..., 2]) for clip in clips):
        return False
    frames = np.concatenate(clips[:: len(clips) // _SAMPLE + 1])
    seen = frames[~lost_joints(frames)]
    plane, third = seen[:, :2], seen[:, 2]
    if not third.any():
        return False
    is_state = (plane % 1).any() and not (third % 1).any()
    flickers = typical_step(frames[..., 2]) > _FLICKER * typical_step(frames[..., :2]) > 0
    if np.ptp(plane, axis=0).max() > _FEWEST_PIXELS or is_state or flickers:
        return True
    up = skeleton and skeleton.up  # It is "-y" for trackers that work on pictures, and "+y" for depth sensors.
    in_image = (np.abs(plane - 0.5) <= 1).all()
    mostly_sure = np.median(third) > 0.9 and third.std() > 0 and third.max() <= 1
    if not in_image or not (mostly_sure or (frames.shape[1] in _SIZES_IN_2D and up != "+y")):
        return False
    if up != "-y":
        raise ValueError(f"each joint's third number may be a confidence. {_LOAD} dims=2 if so, or else with dims=3.")
    return True


def check_x_first(clips: Sequence[np.ndarray], skeleton: Skeleton) -> None:
    """Refuse 2-D bodies that nearly all lie one way along x, as upright ones do if y comes first."""
    shoulders, hips = ([part in name.lower() for name in skeleton.joints] for part in ("shoulder", "hip"))
    if skeleton.up not in ("+y", "-y") or not any(shoulders) or not any(hips):
        return
    sides = []
    for clip in clips[:: len(clips) // _SAMPLE + 1]:
        frames = clip[~lost_joints(clip[:, np.logical_or(shoulders, hips), :2]).any(axis=1)]
        if len(frames) and clip.shape[2] > 1:
            top, bottom = (frames[:, joints, :2].mean(axis=0) for joints in (shoulders, hips))
            across, upright = top.mean(axis=0) - bottom.mean(axis=0)
            is_lying = abs(across) > 2 * max(abs(upright), np.ptp(top[:, 0]), np.ptp(bottom[:, 0]))
            sides.append(np.sign(across) * is_lying)
    if sides and abs(np.mean(sides)) >= _NEARLY_ALL:
        raise ValueError(
            "the bodies lie on their sides, as they do when y comes before x, which is MoveNet's order. "
            f"{_LOAD} axes='yx' if so, or with axes='xy' if they do lie down."
        )
