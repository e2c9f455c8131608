"""A second-moment descriptor, which hardly depends on the order of a clip's frames, and kernel ridge regression."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import eigh, solve

from ...dtw.warping import squared_distances
from ...stored import Stored
from .motion import equalized

N_AXES = 40
PENALTY = 0.01  # The ridge's, beside a kernel whose diagonal is 1.
_SHARES = np.array([0.45, 0.3, 0.25])  # Of the squared distance: joints' moments, bones' moments, extremes.
_MOST_FRAMES = 5000  # Enough to find principal components.
_HALF_SCORE_SIZE = 8  # See `size_corrections`.


def root_moments(frames: np.ndarray) -> np.ndarray:
    """(clips, D, D): the matrix square root of the mean outer product of each clip's (frames, D).

    >>> root_moments(np.array([[[3.0, 0.0], [-3.0, 0.0]]])).round(2)
    array([[[3., 0.],
            [0., 0.]]])
    """
    # There are fewer frames than features, so the frames' Gram matrix is the cheaper one to decompose.
    values, vectors = np.linalg.eigh(frames @ frames.swapaxes(1, 2))
    axes = vectors.swapaxes(1, 2) @ frames
    scales = (frames.shape[1] * (np.maximum(values, 0) + 1e-4)) ** -0.5
    return (axes * scales[..., None]).swapaxes(1, 2) @ axes


def _principal_axes(Z: np.ndarray) -> np.ndarray:
    frames = Z[:: Z.shape[0] * Z.shape[1] // _MOST_FRAMES + 1].reshape(-1, Z.shape[2])
    leading = [max(Z.shape[2] - N_AXES, 0), Z.shape[2] - 1]
    return eigh(frames.T @ frames, subset_by_index=leading)[1][:, ::-1].copy()


def _moments(Z: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Beside a constant the moments hold each clip's mean, and beside a time coordinate they hold its trend."""
    frames = np.full((*Z.shape[:2], axes.shape[1] + 2), 0.5, np.float32)
    frames[..., :-2] = Z @ axes
    frames[..., -1] *= np.cos(np.pi * (np.arange(Z.shape[1]) + 0.5) / Z.shape[1])
    rows, columns = np.triu_indices(frames.shape[2])
    return root_moments(frames)[:, rows, columns] * np.where(rows == columns, 1, 2**0.5).astype(np.float32)


@dataclass
class OrderFreeView(Stored):
    """Turns `MotionFeatures`' (clips, M, features) into (clips, numbers), a mean squared distance of 1 apart."""

    bone_map: np.ndarray
    bone_length: float
    joint_axes: np.ndarray
    bone_axes: np.ndarray
    centre: np.ndarray
    scales: np.ndarray

    @classmethod
    def of(cls, Z: np.ndarray, bone_map: np.ndarray) -> tuple[Self, np.ndarray]:
        """The view that suits some clips, and their own vectors. Bare points have their joints for bones."""
        bone_map = bone_map if bone_map.size else np.eye(Z.shape[2], dtype=np.float32)
        bones = _bones(Z, bone_map)
        length = float(np.linalg.norm(bones, axis=2).mean()) or 1.0
        bones = equalized(bones, length)
        view = cls(bone_map, length, _principal_axes(Z), _principal_axes(bones), centre=np.empty(0), scales=np.empty(0))
        blocks = view._blocks(Z, bones)
        spreads = np.array([2 * block.var(axis=0).sum() for block in blocks])
        scales = np.sqrt(_SHARES / np.where(spreads > 1e-9, spreads, 1))
        view.scales = np.repeat(scales, [block.shape[1] for block in blocks]).astype(np.float32)
        vectors = np.hstack(blocks)
        view.centre = vectors.mean(axis=0)
        return view, (vectors - view.centre) * view.scales

    def __call__(self, Z: np.ndarray) -> np.ndarray:
        bones = equalized(_bones(Z, self.bone_map), self.bone_length)
        return (np.hstack(self._blocks(Z, bones)) - self.centre) * self.scales

    def _blocks(self, Z: np.ndarray, bones: np.ndarray) -> list[np.ndarray]:
        extremes = np.hstack([Z.min(axis=1), Z.max(axis=1)])
        return [_moments(Z, self.joint_axes), _moments(bones, self.bone_axes), extremes]


def _bones(Z: np.ndarray, bone_map: np.ndarray) -> np.ndarray:
    """`Z @ bone_map` in linear time: each column takes one feature from another."""
    bones = Z.take(bone_map.argmax(axis=0), axis=2) * bone_map.max(axis=0)
    bones += Z.take(bone_map.argmin(axis=0), axis=2) * bone_map.min(axis=0)
    return bones


def kernel(A: np.ndarray, B: np.ndarray, norms_of_A: np.ndarray | None = None) -> np.ndarray:
    """How alike each row of A is to each row of B, from 1 for the same down to 0."""
    return np.exp(-squared_distances(A, B, norms_of_A))


def ridge_weights(K: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Kernel ridge regression: the (clips, classes) weights with which K's columns add up to the targets."""
    return solve(K + PENALTY * np.eye(len(K)), targets, assume_a="pos", check_finite=False)


def size_corrections(sizes: np.ndarray) -> np.ndarray:
    """What each class's scores are multiplied by: a class of n clips gives new ones about n / (n + 8) of their due.

    >>> size_corrections(np.array([2, 8, 8])).tolist()
    [2.5, 1.0, 1.0]
    """
    shares = sizes / (sizes + _HALF_SCORE_SIZE)
    return shares.max() / shares


def landmark_weights(K: np.ndarray, batches: Iterable[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The same where only some clips, whose kernel is K, get weights. Memory does not grow with the rest.

    Each batch is the kernel from those landmarks to some training clips, and these clips' targets.
    """
    normal = PENALTY * (K + 1e-3 * np.eye(len(K)))
    moment = 0.0
    for similar, targets in batches:
        similar = similar.astype(float)
        normal += similar @ similar.T
        moment += similar @ targets
    return solve(normal, moment, assume_a="pos", check_finite=False)
