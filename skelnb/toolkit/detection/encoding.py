"""Causal features: nothing here looks at a later frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...checks import LARGEST_VALUE, check_frames
from ...skeleton import Skeleton
from ...stored import Stored
from .kernels import affine, follow

LAG = 2  # Velocity is the change over this many ticks.
_AXES, _VELOCITY = 32, 3.5  # The principal axes kept, and the weight of velocity beside pose.
_SOFTENING = np.float32(0.2)  # So that a frame near the mean is not blown up into noise.


def check_recording(frames: Any, name: str, skeleton: Skeleton, dims: int | None = None) -> np.ndarray:
    """A recording as floats of (frames, joints, dims), with its lost frames and joints left in."""
    try:
        array = check_frames(frames, 0, skeleton, dims)
        if np.shape(frames)[2] > array.shape[2] and len(array) > 1:  # Read confidences frame by frame, as `push` must.
            rows = np.asarray(skeleton.arranged(frames))[:, None]
            array = np.concatenate([check_frames(row, 0, skeleton, array.shape[2]) for row in rows])
    except ValueError as error:
        raise ValueError(str(error).replace("clip 0", name).partition(" To give one clip")[0]) from None
    return np.ascontiguousarray(array, float)


class Encoder(Stored):
    """Turns frames into poses on a standard body, and poses into a few principal axes of pose and velocity."""

    def __init__(self, skeleton: Skeleton, clips: Sequence[np.ndarray]) -> None:
        frames = np.concatenate([clip[:: -(-len(clip) // 8)] for clip in clips])
        parents, joints = np.array(skeleton.parents), np.arange(len(skeleton.joints))
        self.tree = np.column_stack([joints, parents])[skeleton.lineage().sum(axis=1).argsort(kind="stable")]
        # Zeros mark a lost joint, unless the data are centred on that joint.
        always = (frames[frames.any(axis=(1, 2))] == 0).all(axis=2).mean(axis=0) > 0.9
        self.at_origin = always & (np.isin(joints, skeleton.center) | (always.sum() == 1))
        frames = np.where(self.seen(frames)[..., None], frames, np.nan)
        bones = np.ma.masked_invalid(frames - frames[:, np.where(parents < 0, self.tree[0, 0], parents)])
        self.rest = np.ma.median(bones, axis=0).filled(0)
        self.lengths = np.ma.median(np.ma.sqrt((bones**2).sum(axis=2)), axis=0).filled(0) * (parents >= 0)
        self.center = skeleton.center or list(range(len(parents)))

    def seen(self, frames: np.ndarray) -> np.ndarray:
        """Which joints of each frame were tracked."""
        placed = (np.abs(frames) <= LARGEST_VALUE).all(axis=2)
        away = placed & frames.any(axis=2)
        return away | (placed & self.at_origin & away.any(axis=1, keepdims=True))

    def start(self) -> np.ndarray:
        """The state that `follow` begins with."""
        return np.vstack([self.rest, np.array([[np.nan], [0], [0]]) * np.ones(self.rest.shape[1])])

    def follow(self, frames: np.ndarray, fps: float, state: np.ndarray) -> np.ndarray:
        """The poses of a stream's next frames. The body's size is averaged over about a second."""
        return follow(frames, self.seen(frames), self.tree, self.lengths, min(1.0, 1 / fps), state)

    def poses(self, frames: np.ndarray, fps: float) -> np.ndarray:
        """A whole recording's poses. Before the first tracked frame, they are that frame's."""
        poses, first = self.follow(frames, fps, self.start()), self.seen(frames).any(axis=1).argmax()
        poses[:first] = poses[first]
        return poses

    def fit_axes(self, clips: Sequence[np.ndarray]) -> None:
        """Find the principal axes of clips of poses, given at the ticks' rate."""
        rows = np.concatenate([self._motion(padded(clip)) for clip in clips[:: -(-len(clips) // 1000)]])
        self.mean = rows.mean(axis=0)
        self.size = float(np.linalg.norm(rows - self.mean, axis=1).mean()) or 1.0
        axes = np.linalg.eigh(np.cov(rows.T))[1][:, ::-1][:, :_AXES]
        self.axes = np.ascontiguousarray(axes, np.float32)

    def features(self, poses: np.ndarray) -> np.ndarray:
        """Features of all but the first LAG poses. Rows have about unit length, so that small movements count."""
        rows = ((self._motion(poses) - self.mean) / self.size).astype(np.float32)
        X = affine(rows, self.axes, np.zeros(self.axes.shape[1], np.float32))
        return X / (np.linalg.norm(X, axis=1, keepdims=True) + _SOFTENING)

    def restored(self, poses: np.ndarray, fps: float) -> np.ndarray:
        """Poses that were altered, with their bones brought back to length."""
        return self.poses(poses[:, :-1] + poses[:, -1:] + 1e-9, fps)  # Off zero, which would mark a lost joint.

    def _motion(self, poses: np.ndarray) -> np.ndarray:
        centre = sum(poses[:, joint : joint + 1] for joint in self.center) / len(self.center)
        points = np.concatenate([poses[:, :-1] - centre, poses[:, -1:] + centre], axis=1)
        blocks = [points[LAG:, :-1], _VELOCITY * (points[LAG:] - points[:-LAG])]
        return np.concatenate(blocks, axis=1).reshape(len(poses) - LAG, -1)


def padded(rows: np.ndarray, n: int = LAG) -> np.ndarray:
    """The rows, after n copies of the first: a stream begins as if the body had been standing there."""
    return np.concatenate([np.repeat(rows[:1], n, axis=0), rows])
