"""From raw clips to the frame features of Chang and Heo's Eq. 1. Notebook 02 explains each step."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .checks import check_clips, check_counts, check_flags
from .proportions import Proportions
from .skeleton import Joint, Skeleton
from .stored import Stored


def origin(clip: np.ndarray, reference: Sequence[int]) -> np.ndarray:
    """The reference joints' midpoint in each frame or, for bare points, the whole clip's mean point."""
    if reference:
        return clip[:, list(reference)].mean(axis=1, keepdims=True, dtype=float)
    return clip.mean(axis=(0, 1), keepdims=True, dtype=float)


def resample(clip: np.ndarray, n_frames: int) -> np.ndarray:
    """Linear interpolation to evenly spaced frames, keeping the first and the last."""
    times = np.linspace(0, len(clip) - 1, n_frames)
    before = times.astype(int)
    after = np.minimum(before + 1, len(clip) - 1)
    share = (times - before).reshape(-1, *[1] * (clip.ndim - 1))
    return clip[before] * (1 - share) + clip[after] * share


def stack_window(Z: np.ndarray, window: int) -> np.ndarray:
    """Eq. 1 on (..., M, D): each frame beside its neighbours, with edge frames repeated."""
    M = Z.shape[-2]
    offsets = np.arange(window) - (window - 1) // 2
    return np.take(Z, np.arange(M)[:, None] + offsets, axis=-2, mode="clip").reshape(*Z.shape[:-1], -1)


def bone_vectors(clip: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Each joint less its parent; zero for a root."""
    above = [joint if parent < 0 else parent for joint, parent in enumerate(skeleton.parents)]
    return np.subtract(clip, clip[:, above], dtype=float)


def _norms(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...k,...k", vectors, vectors))


def typical_lengths(clips: Sequence[np.ndarray], skeleton: Skeleton) -> np.ndarray:
    """For each joint, the median over clips of its bone's mean length."""
    return np.median([_norms(bone_vectors(clip, skeleton)).mean(axis=0) for clip in clips], axis=0)


def rescale_bones(clips: Sequence[np.ndarray], skeleton: Skeleton, lengths: np.ndarray) -> list[np.ndarray]:
    """Give every bone its length from `lengths`, keeping its direction and the root's position."""
    lineage = skeleton.lineage()
    rescaled = []
    for clip in clips:
        bones = bone_vectors(clip, skeleton)
        norms = _norms(bones)
        stretch = np.divide(lengths, norms, out=np.ones_like(norms), where=norms > 0)
        rescaled.append(clip + lineage @ (bones * (stretch - 1)[..., None]))
    return rescaled


class SkeletonFeatures(Stored, TransformerMixin, BaseEstimator):
    """Turn clips of (frames, joints, 2 or 3) into a float32 array of (clips, M, W * D).

    Parameters
    ----------
    skeleton : the clips' Skeleton.
    n_frames : M, the length that every clip is resampled to.
    window : W, the number of neighbouring frames that Eq. 1 concatenates.
    normalize_bones : give each bone its length in the skeleton's reference body, which the catalogue's sets have,
        or else its typical length in the training clips.
    joints : the joints to keep, by name or by number from 0. By default, all.
    reference : the joint to subtract in each frame. By default, the skeleton's centre.

    >>> clip = np.random.default_rng(0).normal(size=(50, 4, 3))
    >>> SkeletonFeatures(Skeleton.points(4), n_frames=32, window=2).fit_transform([clip]).shape
    (1, 32, 24)
    """

    def __init__(
        self,
        skeleton: Skeleton,
        n_frames: int = 32,
        window: int = 1,
        normalize_bones: bool = False,
        joints: Sequence[Joint] | None = None,
        reference: Joint | None = None,
    ) -> None:
        self.skeleton = skeleton
        self.n_frames = n_frames
        self.window = window
        self.normalize_bones = normalize_bones
        self.joints = joints
        self.reference = reference

    def fit(self, X: Any, y: Any = None) -> Self:
        check_counts(n_frames=self.n_frames, window=self.window)
        check_flags(normalize_bones=self.normalize_bones)
        skeleton = self.skeleton
        clips = check_clips(X, skeleton)
        self.dims_ = clips[0].shape[2]
        self.proportions_ = Proportions.of(clips, skeleton)
        self.joints_ = [skeleton.index(j) for j in (skeleton.joints if self.joints is None else self.joints)]
        self.reference_ = skeleton.center if self.reference is None else [skeleton.index(self.reference)]
        self.bone_lengths_ = None
        if self.normalize_bones:
            self.bone_lengths_ = np.array(self.reference_body(self.dims_) or typical_lengths(clips, skeleton))
        return self

    def reference_body(self, dims: int) -> list[float] | None:
        """Bone lengths that do not depend on the training clips, if there are any. A picture foreshortens bones."""
        return self.skeleton.lengths if dims == 3 else None

    def needs_units(self) -> bool:
        """Normalised bones take the unit away, unless the skeleton is in several pieces."""
        return not self.normalize_bones or self.skeleton.parents.count(-1) > 1

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "dims_")
        return self.encode(self.proportions_.check(X, self.needs_units()))

    def encode(self, clips: Sequence[np.ndarray]) -> np.ndarray:
        """`transform`, for clips that have passed its checks."""
        if self.bone_lengths_ is not None:
            clips = rescale_bones(clips, self.skeleton, self.bone_lengths_)
        Z = np.empty((len(clips), self.n_frames, len(self.joints_), self.dims_), np.float32)
        for n, clip in enumerate(clips):
            Z[n] = resample(clip[:, self.joints_] - origin(clip, self.reference_), self.n_frames)
        return stack_window(Z.reshape(len(clips), self.n_frames, -1), self.window)
