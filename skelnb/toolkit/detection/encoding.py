"""Causal features: nothing here looks at a later frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...checks import LARGEST_VALUE
from ...repair import origins
from ...skeleton import Skeleton
from ...stored import Stored
from ..classifier.motion import hand_shape
from .kernels import affine, follow

_AXES = 32  # The principal components that are kept.
# Stored detectors' answers depend on these.
LAG = 2  # Velocity is the change over this many steps.
_HAND_PATIENCE = 0.2  # Seconds after which a lost hand is taken to have gone.
_VELOCITY = 3.5  # Its weight beside the pose.
_SOFTENING = np.float32(0.2)  # So that a frame near the mean is not blown up into noise.


class Body(NamedTuple):
    """What the encoder remembers from one frame to the next."""

    bones: np.ndarray  # (joints, dims), as last seen.
    lost_for: np.ndarray  # (joints,) seconds.
    root: np.ndarray  # Its last position, or NaN if it was lost.
    travel: np.ndarray  # How far it has moved in all.
    size: np.ndarray  # Running means of the total length of the bones seen, and of their standard length.


class Encoder(Stored):
    """Turns frames into poses, and poses into a few principal components of pose and velocity.

    A pose is (joints + 1, dims): the joints of a standard body about its root, and then the root's travel. A body's
    hands hold their shapes instead, as in the classifier, multiplied by `finger_scale`.
    """

    def __init__(self, skeleton: Skeleton, clips: Sequence[np.ndarray], finger_scale: float) -> None:
        self.skeleton = skeleton
        self.center = skeleton.center or list(range(len(skeleton.joints)))
        self.hands = [hand for hand in skeleton.hands if skeleton.parents[hand[0]] >= 0]
        self.finger_scale = finger_scale
        self.fingers = np.isin(range(len(skeleton.joints)), [joint for hand in self.hands for joint in hand])
        parents = np.array(skeleton.parents)
        parents_first = skeleton.lineage().sum(axis=1).argsort(kind="stable")
        self.tree = np.column_stack([parents_first, parents[parents_first]])
        frames = np.concatenate([clip[:: len(clip) // 8 + 1] for clip in clips])
        self.at_origin = origins(frames)
        frames = np.where(self.seen(frames)[..., None], frames, np.nan)
        bones = np.ma.masked_invalid(frames - frames[:, np.where(parents < 0, parents_first[0], parents)])
        self.rest = np.ma.median(bones, axis=0).filled(0) * ~self.fingers[:, None]
        self.lengths = np.ma.median(np.ma.sqrt((bones**2).sum(axis=2)), axis=0).filled(0) * (parents >= 0)

    def seen(self, frames: np.ndarray) -> np.ndarray:
        """Which joints of each frame were tracked. Zeros mark a lost joint, unless the data are centred on it."""
        placed = (np.abs(frames) <= LARGEST_VALUE).all(axis=2)
        away = placed & frames.any(axis=2)
        return away | (placed & self.at_origin & away.any(axis=1, keepdims=True))

    def start(self) -> Body:
        n_joints, dims = self.rest.shape
        return Body(self.rest.copy(), np.zeros(n_joints), np.full(dims, np.nan), np.zeros(dims), np.zeros(2))

    def follow(self, frames: np.ndarray, fps: float, body: Body) -> np.ndarray:
        """The poses of a stream's next frames."""
        poses = follow(frames, self.seen(frames), self.tree, self.lengths, self.fingers, 1 / fps, _HAND_PATIENCE, *body)
        for hand in self.hands:
            poses[:, hand] = self.finger_scale * hand_shape(poses[:, None, :-1], self.skeleton, hand)[:, 0]
        return poses

    def poses(self, frames: np.ndarray, fps: float) -> np.ndarray:
        """A whole recording's poses. Before the first tracked frame, they are that frame's."""
        poses = self.follow(np.ascontiguousarray(frames, float), fps, self.start())
        first = self.seen(frames).any(axis=1).argmax()
        poses[:first] = poses[first]
        return poses

    def restored(self, poses: np.ndarray, fps: float) -> np.ndarray:
        """Poses that were altered, with the body's bones brought back to length."""
        restored = self.poses(poses[:, :-1] + poses[:, -1:] + 1e-9, fps)  # Off zero, which would mark a lost joint.
        restored[:, :-1][:, self.fingers] = poses[:, :-1][:, self.fingers]
        return restored

    def fit_axes(self, clips: Sequence[np.ndarray]) -> None:
        """Find the principal components of clips that have one pose a step."""
        rows = np.concatenate([self._motion(padded(clip)) for clip in clips[:: len(clips) // 1000 + 1]])
        self.mean = rows.mean(axis=0)
        self.size = float(np.linalg.norm(rows - self.mean, axis=1).mean()) or 1.0
        axes = np.linalg.eigh(np.cov(rows.T))[1][:, ::-1][:, :_AXES]
        self.axes = np.ascontiguousarray(axes, np.float32)

    def features(self, poses: np.ndarray) -> np.ndarray:
        """Features of all but the first LAG poses. Rows have about unit length, so that small movements count."""
        rows = ((self._motion(poses) - self.mean) / self.size).astype(np.float32)
        X = affine(rows, self.axes, np.zeros(self.axes.shape[1], np.float32))
        return X / (np.linalg.norm(X, axis=1, keepdims=True) + _SOFTENING)

    def _motion(self, poses: np.ndarray) -> np.ndarray:
        centre = sum(poses[:, joint : joint + 1] for joint in self.center) / len(self.center)
        points = np.concatenate([poses[:, :-1] - centre, poses[:, -1:] + centre], axis=1)
        blocks = [points[LAG:, :-1], _VELOCITY * (points[LAG:] - points[:-LAG])]
        return np.concatenate(blocks, axis=1).reshape(len(poses) - LAG, -1)


def padded(rows: np.ndarray, n: int = LAG) -> np.ndarray:
    """The rows, after n copies of the first: a stream begins as if the body had been standing there."""
    return np.concatenate([np.repeat(rows[:1], n, axis=0), rows])
