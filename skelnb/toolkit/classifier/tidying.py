"""Raw clips made comparable, each by itself: one shape of image, one unit, no jitter, and no idling at the ends."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.fft import dct, idct
from scipy.ndimage import convolve1d

from ...features import bone_vectors
from ...repair import typical_pose
from ...skeleton import Skeleton
from ...stored import Stored
from ..aspect import aspect_ratio, widened

_SAMPLE = 400  # The training clips that are measured.
_LEAST_STRETCH = 1.5  # Less than this may be another build.
# Stored answers.
_AWAY = 0.2  # A body has surely moved once it has gone this share of the furthest that it ever goes.
_JITTERS = 2.5  # Nor has it moved until it has gone this many times its jitter.
_SLOW = 0.15  # That movement began when it was last under this share of its top speed.
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9
_UNITS = np.array([10, 100, 1000, 1 / 0.0254])  # How many of one unit of length make another.
_SPREAD_PAST_TRAINING = 4
_ORDINARY_JITTER = 0.01  # Of the body's radius. Trackers have about this much, and it does no harm.
_MEDIAN_POWER = 0.79  # Of the mean power of Gaussian noise in three coordinates.
_STRENGTHS = np.logspace(-2, 8, 21)
_SHORTEST_SMOOTHED = 6


def remove_jitter(clip: np.ndarray) -> np.ndarray:
    """Smooth each joint as much as the clip's own noise calls for: a resting joint a lot, and a moving one little.

    This is Whittaker's smoother, in the cosine transform (Garcia, 2010), with its strength chosen by Mallows's Cp.
    """
    if len(clip) < _SHORTEST_SMOOTHED:
        return clip
    spectrum = dct(clip.astype(float), axis=0, norm="ortho")
    power = (spectrum**2).mean(axis=2)
    # Bodies hardly move at the upper half of the frequencies, so what is there is noise.
    noise = np.median(power[len(clip) // 2 :]) / _MEDIAN_POWER - (_ORDINARY_JITTER * _radius(clip)) ** 2
    if noise <= 0:
        return clip
    roughness = (2 - 2 * np.cos(np.pi * np.arange(len(clip)) / len(clip))) ** 2
    gains = 1 / (1 + _STRENGTHS[:, None] * roughness)
    errors = (1 - gains) ** 2 @ power + 2 * noise * gains.sum(axis=1, keepdims=True)
    return idct(spectrum * gains[errors.argmin(axis=0)].T[..., None], axis=0, norm="ortho")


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
        if not (away := gaps > max(_AWAY * gaps.max(), _JITTERS * jitter)).any():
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


@dataclass
class Tidier(Stored):
    """What is kept of the training clips, to bring later ones into line with them."""

    skeleton: Skeleton
    pose: np.ndarray  # For placing a joint that a clip never shows.
    hands: list[list[int]]
    squares: np.ndarray | None = None  # Each bone's usual squared length, if the clips come from images.
    stretches: Any = None  # The least `_stretch` that a pose explains, the usual one, and the greatest.
    radii: Any = None  # The least, median and greatest size of bare points, which have no bones to tell their unit.

    @classmethod
    def of(cls, clips: list[np.ndarray], skeleton: Skeleton, aspect: Any = None) -> Self:
        """Measure clips that `check_clips` has passed."""
        sample = clips[:: len(clips) // _SAMPLE + 1]
        tidier = cls(skeleton, typical_pose(sample), skeleton.hands)
        clips = tidier.rescale(sample, aspect, training=True)
        if not skeleton.bones:
            tidier.radii = np.quantile([_radius(clip) for clip in clips], [0, 0.5, 1])
        elif clips[0].shape[2] == 2 or skeleton.up == "-y":
            lengths = np.array([_bone_shapes(clip, skeleton).sum(axis=1) for clip in clips])
            tidier.squares = np.median(lengths / (lengths.sum(axis=1, keepdims=True) + 1e-300), axis=0)
            least, usual, most = np.quantile([tidier._stretch(clip) for clip in clips], [0, 0.5, 1])
            margin = 1.25 + 5 / np.sqrt(len(clips))  # The fewer the clips, the further a new pose may go past them.
            factor = max(max(usual / least, most / usual) ** margin, _LEAST_STRETCH)
            tidier.stretches = np.array([usual / factor, usual, usual * factor])
        return tidier

    def rescale(self, clips: list[np.ndarray], aspect: Any, training: bool = False) -> list[np.ndarray]:
        """Checked clips in the shape of image and the unit of the training clips, which are not held to either."""
        ratio = aspect_ratio(aspect)
        clips = [widened(clip, ratio) for clip in clips]
        if self.squares is not None and not training:
            clips = self._unstretched(clips, ratio)
        if self.radii is not None and not training:
            clips = [clip / self._unit(clip) for clip in clips]
        return clips

    def clean(self, clips: list[np.ndarray], trim: bool) -> list[np.ndarray]:
        smooth = map(remove_jitter, clips)
        return [trim_idle(clip, self.hands) if trim else clip for clip in smooth]

    def _stretch(self, clip: np.ndarray) -> float:
        """The widening of x that best explains the bones' lengths, by least squares."""
        assert self.squares is not None
        seen = self.squares > 0
        shapes = _bone_shapes(clip, self.skeleton)[seen]
        lengths = np.sqrt(self.squares[seen])
        across, upright = np.linalg.lstsq(shapes / lengths[:, None], lengths, rcond=None)[0]
        return float(np.sqrt(upright / across)) if min(across, upright) > 0 else 1.0

    def _factors(self, stretches: np.ndarray) -> np.ndarray:
        least, usual, most = self.stretches
        return np.where((stretches < least) | (stretches > most), stretches / usual, 1)

    def _unstretched(self, clips: list[np.ndarray], aspect: float) -> list[np.ndarray]:
        factors = self._factors(np.array([self._stretch(clip) for clip in clips]))
        if odd := factors[factors != 1].tolist():
            factor = np.median(odd)
            warnings.warn(
                f"{len(odd)} of these bodies are about {factor:.2f} times as wide, for their height, as the training "
                "clips', as if the image had another shape. That was undone. To state it, use "
                f"model.set_params(aspect={aspect / factor:.3g}), or give each camera's own `aspect` from the start.",
                stacklevel=6,
            )
        return [widened(clip, 1 / factor) for clip, factor in zip(clips, factors, strict=True)]

    def _unit(self, clip: np.ndarray) -> float:
        least, usual, most = self.radii
        radius = _radius(clip)
        if not radius or not usual or least / _SPREAD_PAST_TRAINING <= radius <= most * _SPREAD_PAST_TRAINING:
            return 1.0
        units = np.r_[_UNITS, 1 / _UNITS]
        return float(units[np.abs(np.log(radius / usual / units)).argmin()])
