"""Simulated streams: the training poses, varied and spliced."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from ...features import resample

# Standard deviations of what differs between two performances.
_TEMPO = 0.15  # Of its logarithm.
ANY_TEMPO = 0.55  # The same, but wide enough to show half and twice the speed.
_REACH = 0.1  # Of its logarithm.
_TURN, _TILT = 0.12, 0.04  # In radians.
_HABIT, _JITTER = 0.008, 0.005  # In heights of the body.

_REST = 0.75  # The longest rest or glide between spliced clips, in gestures.


class Segment(NamedTuple):
    poses: np.ndarray
    events: np.ndarray = np.empty((0, 3))  # Rows of (class, start, end).
    fold: int = -1  # One with no events may serve every fold.


def varied(segment: Segment, stride: float, rng: Generator, tempo: float = _TEMPO) -> Segment:
    """The segment as another person might do it, with one pose for about every `stride` of its own."""
    n = max(round(len(segment.poses) / stride * rng.lognormal(0, tempo)), 2)
    poses = resample(segment.poses, n)
    extent = np.ptp(poses[0, :-1], axis=0)
    poses = poses[0] + (poses - poses[0]) * rng.lognormal(0, _REACH)
    poses = _jittered(poses + rng.normal(0, _HABIT * extent.max(), poses.shape[1:]), rng)
    poses = _turned(poses, rng.normal(0, np.where(extent == extent.max(), _TURN, _TILT)))
    stretch = n / len(segment.poses)
    return Segment(poses, segment.events * [1, stretch, stretch])


def simulate(
    clips: Sequence[Segment], real: Sequence[Segment], held: np.ndarray, share: float, stride: float, rng: Generator
) -> Iterator[Segment]:
    """Streams without end. Segments of real recordings make up `share` of their length, and spliced clips the rest."""
    rest = int(_REST * np.median([len(clip.poses) for clip in clips]) / stride)
    owed = 0.0  # The steps by which real segments are short of their share.
    waiting: list[int] = []
    while True:
        if is_real := len(real) > 0 and owed > 0:
            waiting = waiting or rng.permutation(len(real)).tolist()
            stream = varied(real[waiting.pop()], stride, rng)
        else:
            picks = rng.integers(len(clips), size=24)
            picks[1::4] = picks[::4]  # Some gestures are repeated.
            stream = _spliced([varied(clips[n], stride, rng, ANY_TEMPO) for n in picks], held, rest, rng)
        owed += (share - is_real) * len(stream.poses)
        yield stream


def _spliced(segments: Sequence[Segment], held: np.ndarray, rest: int, rng: Generator) -> Segment:
    """The segments in a row, joined by glides. Half of their ends have a rest of up to `rest` poses."""
    pieces = [segments[0].poses[:1]]
    events = []
    for poses, own, _ in segments:
        last = pieces[-1][-1]
        before, after = rng.integers(rest + 1, size=2) * rng.integers(2, size=2)
        poses = np.pad(poses, [(before, after), (0, 0), (0, 0)], "edge")
        poses[:, -1] += last[-1] - poses[0, -1]
        pieces.append(np.linspace(last, poses[0], 2 + int(rng.random() ** 2 * rest))[1:-1])
        start = sum(map(len, pieces))
        for c, first, end in own + [0, start + before, start + before]:
            events.append((c, start, start + len(poses)) if held[int(c)] else (c, first, end))  # Rests hold a pose too.
        pieces.append(poses)
    return Segment(_jittered(np.concatenate(pieces), rng), np.reshape(events, (-1, 3)))


def _jittered(poses: np.ndarray, rng: Generator) -> np.ndarray:
    height = np.ptp(poses[0, :-1], axis=0).max()
    return poses + rng.standard_normal(poses.shape, np.float32) * rng.uniform(0, _JITTER * height)


def _turned(poses: np.ndarray, angles: np.ndarray) -> np.ndarray:
    dims = poses.shape[2]
    matrix = Rotation.from_rotvec(angles if dims == 3 else [0, 0, angles[0]]).as_matrix()[:dims, :dims]
    return (poses.reshape(-1, dims) @ matrix).reshape(poses.shape)
