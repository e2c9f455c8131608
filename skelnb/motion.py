"""Our own encoding: pose, velocity and travel, seen from one direction. Notebook 09 adds its steps one by one."""

import re
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .checks import check_clips, check_counts
from .features import bone_vectors, origin, resample, rescale_bones, typical_lengths
from .skeleton import Skeleton

_SOFTENING = 0.2  # Of the mean length, so that a frame near the mean is not blown up into noise.


def _crossbars(skeleton: Skeleton) -> list[tuple[int, int]]:
    """Joint pairs that turn with the torso: hips and shoulders, or else joints that share a parent."""
    names = [name.lower() for name in skeleton.joints]
    torso = [name for name in names if "left" in name and re.search("hip|shoulder|upleg$", name)]
    named = [(names.index(a), names.index(b)) for a in torso if (b := a.replace("left", "right")) in names]
    return named or [pair for joint in range(len(names)) for pair in combinations(skeleton.children(joint), 2)]


class MotionFeatures(TransformerMixin, BaseEstimator):
    """Turn clips of (frames, joints, 2 or 3) into a float32 array of (clips, M, features).

    Parameters
    ----------
    skeleton : the clips' Skeleton.
    n_frames : M, the length that every clip is resampled to.
    normalize_bones : give each bone its typical length. In 2-D, where bones foreshorten, scale the whole body.
    align_view : turn each 3-D clip about the vertical to face as the training clips do.
    velocity, travel : the weights of the joints' velocities and of the root's own, in lengths per clip.
    mean_pose : the share of each clip's mean pose to remove.
    equalize : scale each frame's vector to about unit length, so that small and large movements count alike.
    """

    def __init__(
        self,
        skeleton: Skeleton,
        n_frames: int = 32,
        normalize_bones: bool = True,
        align_view: bool = True,
        velocity: float = 0.3,
        travel: float = 0.3,
        mean_pose: float = 0.0,
        equalize: bool = True,
    ) -> None:
        self.skeleton = skeleton
        self.n_frames = n_frames
        self.normalize_bones = normalize_bones
        self.align_view = align_view
        self.velocity = velocity
        self.travel = travel
        self.mean_pose = mean_pose
        self.equalize = equalize

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        check_counts(n_frames=self.n_frames)
        clips = check_clips(X, len(self.skeleton.joints))
        self.dims_, self.bone_lengths_ = clips[0].shape[2], typical_lengths(clips, self.skeleton)
        points = self._points(clips)
        self.facing_ = None
        if self.align_view and self.dims_ == 3 and _crossbars(self.skeleton):
            up = np.median(np.abs(points[:, 0, :-1]).mean(axis=1), axis=0).argmax()  # The body's longest axis.
            self.floor_ = [axis for axis in range(3) if axis != up]
            bars = self._bars(points)
            self.facing_ = bars[np.abs(bars).sum(axis=1).argsort()[len(bars) // 2]]
            self.facing_ = (bars * self._turns(bars)[:, None]).mean(axis=0)
        Z = self._encode(points)
        self.mean_ = Z.mean(axis=(0, 1))
        self.length_ = np.linalg.norm(Z - self.mean_, axis=2).mean() or 1.0
        return self._scaled(Z)

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._scaled(self._encode(self._points(check_clips(X, len(self.skeleton.joints), self.dims_))))

    def joint_costs(self, residuals: np.ndarray) -> np.ndarray:
        """Share the squares of (steps, features) differences among the joints. Travel goes to the centre."""
        squares = (residuals.reshape(len(residuals), -1, self.dims_) ** 2).sum(axis=2)
        costs = squares[:, :-1].reshape(len(residuals), 2, -1).sum(axis=1)
        costs[:, self.skeleton.center] += squares[:, -1:] / max(len(self.skeleton.center), 1)
        return costs

    def _points(self, clips: list[np.ndarray]) -> np.ndarray:
        """(clips, M, joints + 1, dims): the joints about the centre, then the centre itself."""
        skeleton, size = self.skeleton, self.bone_lengths_.sum()
        if self.normalize_bones and self.dims_ == 3:
            clips = rescale_bones(clips, skeleton, self.bone_lengths_)
        elif self.normalize_bones and size:
            sizes = (np.linalg.norm(bone_vectors(clip, skeleton), axis=2).mean(axis=0).sum() for clip in clips)
            clips = [clip * (size / (own or size)) for clip, own in zip(clips, sizes, strict=True)]
        points = np.empty((len(clips), self.n_frames, len(skeleton.joints) + 1, self.dims_))
        for n, clip in enumerate(clips):
            frames = resample(clip, self.n_frames)
            centre = origin(frames, skeleton.center)
            points[n, :, :-1], points[n, :, -1:] = frames - centre, centre - centre[0]
        return points

    def _bars(self, points: np.ndarray) -> np.ndarray:
        """Each clip's mean crossbars seen from above, as complex numbers: multiplying turns them."""
        a, b = np.transpose(_crossbars(self.skeleton))
        return (points[:, :, b] - points[:, :, a]).mean(axis=1)[..., self.floor_] @ [1, 1j]

    def _turns(self, bars: np.ndarray) -> np.ndarray:
        return np.exp(1j * np.angle(bars.conj() @ self.facing_))

    def _encode(self, points: np.ndarray) -> np.ndarray:
        if self.facing_ is not None:
            x, z = self.floor_
            turned = (points[..., x] + 1j * points[..., z]) * self._turns(self._bars(points))[:, None, None]
            points[..., x], points[..., z] = turned.real, turned.imag
        speeds = self.n_frames * gaussian_filter1d(points, self.n_frames / 32, axis=1, order=1, mode="nearest")
        poses = points[:, :, :-1] - self.mean_pose * points[:, :, :-1].mean(axis=1, keepdims=True)
        blocks = [poses, self.velocity * speeds[:, :, :-1], self.travel * speeds[:, :, -1:]]
        return np.concatenate(blocks, axis=2).reshape(len(points), self.n_frames, -1)

    def _scaled(self, Z: np.ndarray) -> np.ndarray:
        Z -= self.mean_
        Z /= np.linalg.norm(Z, axis=2, keepdims=True) + _SOFTENING * self.length_ if self.equalize else self.length_
        return Z.astype(np.float32)
