"""Our own encoding: pose, velocity and travel, seen from one direction."""

import re
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ...checks import check_clips, check_counts
from ...features import bone_vectors, origin, resample, rescale_bones, typical_lengths
from ...proportions import Proportions
from ...skeleton import Skeleton
from ...stored import Stored

_SQUAT = 0.6  # Of the longest axis: a body that is never taller than this along its layout's vertical has another.
# Stored answers.
_SOFTENING = 0.2  # Of the mean length, so that a frame near the mean is not blown up into noise.


def _crossbars(skeleton: Skeleton) -> list[tuple[int, int]]:
    """Joint pairs that turn with the torso: hips and shoulders, or else joints that share a parent."""
    names = [name.lower() for name in skeleton.joints]
    torso = [name for name in names if "left" in name and re.search("hip|shoulder|upleg$", name)]
    named = [(names.index(a), names.index(b)) for a in torso if (b := a.replace("left", "right")) in names]
    return named or [pair for joint in range(len(names)) for pair in combinations(skeleton.children(joint), 2)]


def up_axis(points: np.ndarray, skeleton: Skeleton) -> int:
    """The vertical of centred (clips, joints, dims) poses: the layout's own, or else the body's longest axis."""
    extents = np.abs(points).mean(axis=1)
    longest = int(np.median(extents, axis=0).argmax())
    if skeleton.up is None:
        return longest
    # A layout's joints may have been exported with other axes. Then no body is tall along its own.
    stated = "xyz".index(skeleton.up[1])
    tallest = np.quantile(extents, 0.9, axis=0)
    whole_body = skeleton.mirror != sorted(skeleton.mirror)
    return longest if whole_body and tallest[stated] < _SQUAT * tallest[longest] and skeleton.up[0] == "+" else stated


def hand_shape(frames: np.ndarray, skeleton: Skeleton, hand: list[int]) -> np.ndarray:
    """A hand of (..., frames, joints, dims) about its wrist, with bones that add up to 1. An absent one is zero."""
    bones = frames[..., hand[1:], :] - frames[..., [skeleton.parents[joint] for joint in hand[1:]], :]
    size = np.linalg.norm(bones, axis=-1).sum(axis=-1).mean(axis=-1)[..., None, None, None]
    return (frames[..., hand, :] - frames[..., hand[:1], :]) / np.where(size > 0, size, 1)


def equalized(Z: np.ndarray, usual_length: float) -> np.ndarray:
    """Each frame of (clips, M, features) scaled to about unit length, in place."""
    Z /= np.sqrt(np.einsum("ntk,ntk->nt", Z, Z))[..., None] + _SOFTENING * usual_length
    return Z


def movement(Z: np.ndarray) -> np.ndarray:
    """How far each encoded clip's poses stray from their mean."""
    return np.sqrt(Z[..., : Z.shape[2] // 2 - 1].var(axis=1).sum(axis=1))


class MotionFeatures(Stored, TransformerMixin, BaseEstimator):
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
    fingers : how much the fingers of a body's hands count, if it has any, where the rest of it counts 1.

    >>> from skelnb import load_dataset
    >>> data = load_dataset("synthetic", n_classes=1, n_subjects=2)
    >>> MotionFeatures(data.skeleton).fit_transform(data.clips).shape
    (6, 32, 123)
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
        fingers: float = 2.0,
    ) -> None:
        self.skeleton = skeleton
        self.n_frames = n_frames
        self.normalize_bones = normalize_bones
        self.align_view = align_view
        self.velocity = velocity
        self.travel = travel
        self.mean_pose = mean_pose
        self.equalize = equalize
        self.fingers = fingers

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit_checked(check_clips(X, self.skeleton))

    def fit_checked(self, clips: list[np.ndarray]) -> np.ndarray:
        """`fit_transform`, for clips that `check_clips` has passed."""
        check_counts(n_frames=self.n_frames)
        skeleton = self.skeleton
        self.dims_ = clips[0].shape[2]
        self.bone_lengths_ = typical_lengths(clips, skeleton)
        self.proportions_ = Proportions.of(clips, skeleton)
        self.hands_ = [hand for hand in skeleton.hands if skeleton.parents[hand[0]] >= 0]
        self.bone_lengths_[self._hand_joints] = 0  # Hands have a scale of their own.
        self.finger_scale_ = 1.0
        self.scales_travel_ = True  # Scaling the whole clip puts its travel in the training unit too.
        points = self._points(clips)
        if self.hands_:
            spread = points[:, :, :-1].var(axis=(0, 1), dtype=float).sum(axis=1)
            of_fingers = spread[self._hand_joints].sum()
            of_body = np.delete(spread, self._hand_joints).sum()
            self.finger_scale_ = self.fingers * float(np.sqrt(of_body / of_fingers) or 1) if of_fingers else 0.0
            points[:, :, self._hand_joints] *= self.finger_scale_
        self.facing_ = None
        if self.align_view and self.dims_ == 3 and _crossbars(skeleton):
            up = up_axis(np.delete(points[:, 0, :-1], self._hand_joints, axis=1), skeleton)
            self.floor_ = [axis for axis in range(3) if axis != up]
            bars = self._bars(points)
            by_size = np.abs(bars).sum(axis=1).argsort(kind="stable")  # A clip ties with its mirror image.
            self.facing_ = bars[by_size[len(bars) // 2]]
            self.facing_ = (bars * self._turns(bars)[:, None]).mean(axis=0)
        Z = self._encode(points)
        self.mean_ = Z.mean(axis=(0, 1), dtype=float).astype(np.float32)
        self.length_ = float(np.linalg.norm(Z - self.mean_, axis=2).mean()) or 1.0
        return self._scaled(Z)

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        keeps_unit = not (self.normalize_bones and self.bone_lengths_.any())
        return self.encode_checked(self.proportions_.check(X, units=keeps_unit))

    def encode_checked(self, clips: list[np.ndarray]) -> np.ndarray:
        """`transform`, for clips that `check_clips` has passed and that need not resemble those of `fit`."""
        return self._scaled(self._encode(self._points(clips)))

    def bone_map(self) -> np.ndarray:
        """A (features, bone features) matrix that turns joints into bones, with the short bones counting for more."""
        lengths = self.bone_lengths_.copy()
        for hand in self.hands_:
            lengths[hand[1:]] = self.finger_scale_ / (len(hand) - 1)
        bones = [(parent, child) for parent, child in self.skeleton.bones if lengths[child]]
        differences = np.zeros((len(lengths), len(bones)))
        for n, (parent, child) in enumerate(bones):
            differences[[parent, child], n] = np.array([-1, 1]) / np.sqrt(lengths[child] / lengths.mean() + 0.1)
        of_joints = np.kron(np.eye(2), np.kron(differences, np.eye(self.dims_)))
        return np.pad(of_joints, [(0, self.dims_), (0, 0)]).astype(np.float32)

    def joint_costs(self, residuals: np.ndarray) -> np.ndarray:
        """Share the squares of (steps, features) differences among the joints. Travel goes to the centre."""
        squares = (residuals.reshape(len(residuals), -1, self.dims_) ** 2).sum(axis=2)
        costs = squares[:, :-1].reshape(len(residuals), 2, -1).sum(axis=1)
        costs[:, self.skeleton.center] += squares[:, -1:] / max(len(self.skeleton.center), 1)
        return costs

    @property
    def _hand_joints(self) -> list[int]:
        return [joint for hand in self.hands_ for joint in hand]

    def _points(self, clips: list[np.ndarray]) -> np.ndarray:
        """(clips, M, joints + 1, dims): the joints about the centre, then the centre itself."""
        points = np.empty((len(clips), self.n_frames, len(self.skeleton.joints) + 1, self.dims_), np.float32)
        for n, clip in enumerate(self._standard_build(clips) if self.normalize_bones else clips):
            frames = resample(clip, self.n_frames)
            centre = origin(frames, self.skeleton.center)
            points[n, :, :-1] = frames - centre
            points[n, :, -1:] = centre - centre[0]
            for hand in self.hands_:
                shape = hand_shape(resample(clips[n], self.n_frames), self.skeleton, hand)
                points[n][:, hand] = self.finger_scale_ * shape
        return points

    def _standard_build(self, clips: list[np.ndarray]) -> list[np.ndarray]:
        skeleton = self.skeleton
        size = self.bone_lengths_.sum()
        body = self.bone_lengths_ > 0
        if size and self.scales_travel_:
            sizes = (np.linalg.norm(bone_vectors(clip, skeleton), axis=2).mean(axis=0)[body].sum() for clip in clips)
            clips = [clip * (size / (own or size)) for clip, own in zip(clips, sizes, strict=True)]
        return rescale_bones(clips, skeleton, self.bone_lengths_) if self.dims_ == 3 else clips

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
        return equalized(Z, self.length_) if self.equalize else Z / np.float32(self.length_)
