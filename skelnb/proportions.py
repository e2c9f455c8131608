"""The size and build of the training bodies, by which another unit or another order of joints is noticed.

Both are faults of every frame, and bad tracking is not, so a clip passes if any one of its frames does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from .checks import check_clips
from .repair import typical_pose
from .skeleton import Skeleton
from .stored import Stored

_MOST_CLIPS = 300  # The sample that the links are measured on, in four frames each.
_GAP = {2: 0.95, 3: 1.25}  # Past this multiple of the longest link, a joint may have strayed from the body,
_TANGLE = 3  # unless the links are as far past this multiple of the shortest tree through the joints.
_SIZE_FACTOR = {2: 8.0, 3: 2.0}  # How far past the training sizes a body may be. A picture's depends on distance.
_SIZE_SPREAD = 4  # Training clips further than this factor from their median widen the range no more.


@dataclass
class Proportions(Stored):
    """What `fit` keeps of its clips' bodies. A radius is the joints' root mean square distance from their mean."""

    skeleton: Skeleton
    pose: np.ndarray  # (joints, coordinates), for placing a joint that a clip never shows.
    links: np.ndarray  # (links, 2) joints that stay close: the bones or, for bare points, the shortest tree.
    limits: np.ndarray  # The greatest length of each link, in radii, which no order of the joints changes.
    longest: float  # The usual length of the longest link, in radii.
    lengths: np.ndarray  # The usual length of each link, in the clips' unit.
    sizes: np.ndarray  # The smallest and the largest `_sizes` of a clip.

    @classmethod
    def of(cls, clips: Sequence[np.ndarray], skeleton: Skeleton) -> Self:
        """Measure clips that `check_clips` has passed."""
        sample = [clips[n] for n in np.linspace(0, len(clips) - 1, min(len(clips), _MOST_CLIPS), dtype=int)]
        frames = np.concatenate([clip[np.arange(4) * len(clip) // 4] for clip in sample])
        links = np.array(skeleton.bones or np.transpose(_shortest_tree(frames[:: len(frames) // 50 + 1]).nonzero()))
        usual, long = np.quantile(_lengths(frames, links) / _radii(frames), [0.5, 0.9], axis=0)
        links = links[long > 0]  # An absent hand's have no length.
        limits = 1.75 * long[long > 0] + 0.25
        lengths = _median_of_positive(_lengths(frames, links).T)
        sizes = _median_of_positive(_lengths(_middles(clips), links) / lengths)
        sizes = np.clip([sizes.min(), sizes.max()], 1 / _SIZE_SPREAD, _SIZE_SPREAD)
        return cls(skeleton, typical_pose(clips), links, limits, float(usual.max(initial=0)), lengths, sizes)

    def check(self, X: Any, units: bool = True) -> list[np.ndarray]:
        """`check_clips`, which also refuses joints in another order and, with `units`, another unit."""
        return self.check_bodies(check_clips(X, self.skeleton, self.pose.shape[1], self.pose), units)

    def check_bodies(self, clips: list[np.ndarray], units: bool) -> list[np.ndarray]:
        """`check`, for clips that `check_clips` has passed. Only those whose middle frame is odd are searched."""
        middles = _middles(clips)
        for number in np.flatnonzero(self._stretched(middles)).tolist():
            self.check_order(clips[number], number)
        for number in np.flatnonzero(self._missized(middles)).tolist() if units else ():
            if self._missized(_with_mean(clips[number])).all():
                ratio = np.median(self._sizes(clips[number]))
                raise ValueError(
                    f"clip {number} seems to be in another unit: its body is {ratio:.3g} times the usual size of "
                    "the training clips'. Scale it to match them or, if one joint is wild, make that joint NaN."
                )
        return clips

    def check_order(self, clip: np.ndarray, number: int = 0) -> None:
        """Refuse a repaired clip of (frames, joints, coordinates) whose bones join the wrong joints."""
        lengths = _lengths(clip, self.links) / _radii(clip)
        jitter = np.median(np.abs(np.diff(lengths, axis=0)), axis=0) if len(clip) > 1 else 0.0
        if not self._stretched(_with_mean(clip), jitter).all():
            return
        # In a true body, in whatever order, no joint is further from the rest than the longest bone.
        tree = _shortest_tree(_middles([clip]))
        tangle = lengths[len(clip) // 2].sum() / (tree.sum() or 1)
        if tree.max() > max(_GAP[clip.shape[2]], tangle / _TANGLE) * self.longest:
            return
        names = self.skeleton.joints
        a, b = (names[joint] for joint in self.links[(np.median(lengths, axis=0) - self.limits).argmax()])
        raise ValueError(
            f"clip {number} seems to have its joints in another order: {a!r} is far from {b!r} throughout. "
            f"The model's skeleton begins {', '.join(map(repr, names[:4]))}. Put an array's joints in the order of "
            "its `joints`, or load a file that names its columns with load_dataset(path, skeleton=model.skeleton)."
        )

    def _stretched(self, frames: np.ndarray, jitter: np.ndarray | float = 0.0) -> np.ndarray:
        # Bare points that stayed close in training may part in a new gesture, so more of them must.
        most = max(1, len(self.links) * (0.08 if self.skeleton.bones else 0.2))
        return (_lengths(frames, self.links) / _radii(frames) > self.limits + jitter).sum(axis=1) > most

    def _missized(self, frames: np.ndarray) -> np.ndarray:
        # Bare points get a picture's allowance, since their size depends on their pose.
        factor = _SIZE_FACTOR[frames.shape[2] if self.skeleton.bones else 2]
        sizes = self._sizes(frames)
        return (sizes < self.sizes[0] / factor) | (sizes > self.sizes[1] * factor)

    def _sizes(self, frames: np.ndarray) -> np.ndarray:
        """The median ratio of the links to their usual lengths, which neither a pose nor a stray joint changes."""
        return _median_of_positive(_lengths(frames, self.links) / self.lengths)


def _median_of_positive(rows: np.ndarray) -> np.ndarray:
    """For each row; 1 for a row with no positive value."""
    counts = (rows > 0).sum(axis=1)
    ranked = np.sort(np.pad(rows, [(0, 0), (1, 0)]), axis=1)
    return np.where(counts, ranked[np.arange(len(rows)), -1 - counts // 2], 1.0)


def _middles(clips: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([clip[len(clip) // 2] for clip in clips], float)


def _with_mean(clip: np.ndarray) -> np.ndarray:
    return np.concatenate([clip, clip.mean(axis=0, keepdims=True)])  # Noise cancels in the mean frame.


def _radii(frames: np.ndarray) -> np.ndarray:
    radii = np.sqrt(frames.var(axis=1, dtype=float).sum(axis=1, keepdims=True))
    return np.where(radii > 0, radii, 1)


def _lengths(frames: np.ndarray, links: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.subtract(frames[:, links[:, 0]], frames[:, links[:, 1]], dtype=float), axis=2)


def _shortest_tree(frames: np.ndarray) -> Any:
    """The minimum spanning tree of the joints, by the furthest that each pair is apart, in radii."""
    return minimum_spanning_tree(squareform(np.max([pdist(x) for x in frames / _radii(frames)[..., None]], axis=0)))
