"""Raw clips made comparable: one shape of image, one unit, and no idling at the ends. See notebook 09."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from scipy.ndimage import convolve1d

from ...checks import check_clips
from ...features import bone_vectors
from ...repair import typical_pose
from ...skeleton import Skeleton
from ...stored import Stored

AWAY = 0.2  # A body has surely moved once it has gone this share of the furthest that it ever goes.
_SLOW = 0.15  # That movement began when it was last under this share of its top speed.
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9
_JITTERS = 2.5  # Nor has it moved until it has gone this many times its jitter.
_SAMPLE = 400
_STRETCH, _STRETCH_PAST_TRAINING = 1.5, 1.2
_UNITS = np.array([10, 100, 1000, 1 / 0.0254])  # How many of one unit of length make another.
_SPREAD_PAST_TRAINING = 4


def _gaps(differences: np.ndarray) -> np.ndarray:
    """One length for each frame of (frames, joints, dims), led by the joints that differ most."""
    squares = np.einsum("tjk,tjk->tj", differences, differences)
    return (np.einsum("tj,tj->t", squares, squares) / squares.shape[1]) ** 0.25


def active_span(clip: np.ndarray) -> tuple[int, int] | None:
    """The first frame of a clip's movement and the one after its last, or None if it only jitters.

    >>> active_span(np.r_[[0] * 20, 1:11, [10] * 20].reshape(-1, 1, 1))
    (17, 32)
    """
    smooth = convolve1d(clip, _SMOOTHING, axis=0, output=float, mode="reflect")
    jitter = np.sort(_gaps(clip - smooth))[len(clip) // 4]
    speeds = _gaps(np.diff(smooth, axis=0))
    slow = speeds <= max(_SLOW * speeds.max(initial=0), jitter / 2)
    idle = []
    for frames, resting in ((smooth, slow), (smooth[::-1], slow[::-1])):
        gaps = _gaps(frames - frames[0])
        if not (away := gaps > max(AWAY * gaps.max(), _JITTERS * jitter)).any():
            return None
        idle.append(int(np.flatnonzero(resting[: away.argmax()]).max(initial=0)))
    start, last = sorted([idle[0], len(clip) - 1 - idle[1]])
    return start, last + 1


def trim_idle(clip: np.ndarray, hands: Sequence[Sequence[int]] = ()) -> np.ndarray:
    """A clip without the standing still at its ends. A held pose is kept whole, and so is what the fingers do."""
    parts = [clip, *(clip[:, list(hand)] - clip[:, hand[0], None] for hand in hands)]
    spans = [span for part in parts if (span := active_span(part))]
    return clip[min(start for start, _ in spans) : max(stop for _, stop in spans)] if spans else clip


def _radius(clip: np.ndarray) -> float:
    return float(np.sqrt(clip.var(axis=(0, 1), dtype=float).sum()))


def _bone_shapes(clip: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """(joints, 2): the mean square of each bone's width and of its height."""
    return (bone_vectors(clip[:: len(clip) // 8 + 1, :, :2], skeleton) ** 2).mean(axis=0)


def _widened(clip: np.ndarray, aspect: float) -> np.ndarray:
    """MediaPipe's depth shares the scale of its x."""
    return clip if aspect == 1 else clip * [aspect, 1, aspect][: clip.shape[2]]


def aspect_ratio(aspect: Any) -> float:
    """A width over a height, from a number or from text such as "16:9". None is 1."""
    with suppress(ValueError, ZeroDivisionError):
        ratio = Fraction(re.sub("[:x]", "/", str(1 if aspect is None else aspect)))
        if 0.1 <= ratio <= 10:
            return float(ratio)
    raise ValueError(f'aspect must be the image\'s width over its height, such as 16 / 9 or "16:9", not {aspect!r}.')


@dataclass
class Tidier(Stored):
    """What is kept of the training clips, to bring later ones into line with them."""

    skeleton: Skeleton
    pose: np.ndarray  # For placing a joint that a clip never shows.
    hands: list[list[int]]
    squares: np.ndarray | None = None  # Each bone's usual squared length, if the clips come from images.
    stretches: Any = None  # The least, the median and the greatest `_stretch` in training.
    radii: Any = None  # The same for the size of bare points, which have no bones to tell their unit.

    @classmethod
    def of(cls, clips: list[np.ndarray], skeleton: Skeleton, aspect: Any = None) -> Self:
        """Measure clips that `check_clips` has passed."""
        sample, ratio = clips[:: len(clips) // _SAMPLE + 1], aspect_ratio(aspect)
        tidier, clips = cls(skeleton, typical_pose(sample), skeleton.hands), [_widened(clip, ratio) for clip in sample]
        if not skeleton.bones:
            tidier.radii = np.quantile([_radius(clip) for clip in clips], [0, 0.5, 1])
        elif clips[0].shape[2] == 2 or skeleton.up == "-y":
            lengths = np.array([_bone_shapes(clip, skeleton).sum(axis=1) for clip in clips])
            tidier.squares = np.median(lengths / (lengths.sum(axis=1, keepdims=True) + 1e-300), axis=0)
            tidier.stretches = np.quantile([tidier._stretch(clip) for clip in clips], [0.01, 0.5, 0.99])
        return tidier

    def tidy(self, X: Any, aspect: Any = None, trim: bool = True, training: bool = False) -> list[np.ndarray]:
        """Raw clips, checked, repaired and tidied. Training clips set the standard, so they are not held to it."""
        ratio = aspect_ratio(aspect)
        clips = [_widened(clip, ratio) for clip in check_clips(X, self.skeleton, self.pose.shape[1], self.pose)]
        if self.squares is not None and not training:
            clips = self._unstretched(clips, ratio)
        if self.radii is not None and not training:
            clips = [clip / self._unit(clip) for clip in clips]
        return [trim_idle(clip, self.hands) for clip in clips] if trim else clips

    def _stretch(self, clip: np.ndarray) -> float:
        """The widening of x that best explains the bones' lengths, by least squares."""
        assert self.squares is not None
        seen = self.squares > 0
        shapes, lengths = _bone_shapes(clip, self.skeleton)[seen], np.sqrt(self.squares[seen])
        across, upright = np.linalg.lstsq(shapes / lengths[:, None], lengths, rcond=None)[0]
        return float(np.sqrt(upright / across)) if min(across, upright) > 0 else 1.0

    def _unstretched(self, clips: list[np.ndarray], aspect: float) -> list[np.ndarray]:
        least, usual, most = self.stretches
        low = min(least / _STRETCH_PAST_TRAINING, usual / _STRETCH)
        high = max(most * _STRETCH_PAST_TRAINING, usual * _STRETCH)
        stretches = np.array([self._stretch(clip) for clip in clips])
        odd = (stretches < low) | (stretches > high)
        if odd.mean() <= 0.5:  # A camera's shape changes all its clips. A few odd ones are odd poses.
            return clips
        factor = float(np.median(stretches) / usual)
        warnings.warn(
            f"These bodies are {factor:.2f} times as wide, for their height, as the training clips', as if the image "
            f"had another shape. That was undone. To state it, use model.set_params(aspect={aspect / factor:.3g}), "
            "or give each camera's width over its height as `aspect`, in training and afterwards.",
            stacklevel=6,
        )
        return [_widened(clip, 1 / factor) for clip in clips]

    def _unit(self, clip: np.ndarray) -> float:
        least, usual, most = self.radii
        radius = _radius(clip)
        if not radius or not usual or least / _SPREAD_PAST_TRAINING <= radius <= most * _SPREAD_PAST_TRAINING:
            return 1.0
        units = np.r_[_UNITS, 1 / _UNITS]
        return float(units[np.abs(np.log(radius / usual / units)).argmin()])
