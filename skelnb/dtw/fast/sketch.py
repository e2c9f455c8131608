"""Short sketches of frames, whose distances bound the frames' own from below. See notebook 08."""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from sklearn.utils.extmath import randomized_svd

from ..jit import compiled

SKETCH_SIZE = 16
_SAMPLE = 2048  # Any orthonormal axes give true bounds, so a sample of frames is enough to choose them.

# Rounding to float32 moves a sketch by under 1e-7 |x|, and a sum of squares by under 1e-5 of itself.
# With (d - e)^2 >= (1 - r) d^2 - e^2 / r and |y| <= |x| + d, these two allowances cover both.
_RELATIVE, _ABSOLUTE = np.float32(1 - 2e-4), 1e-9


def principal_axes(clips: Sequence[np.ndarray], centre: np.ndarray) -> np.ndarray:
    """The leading principal axes of the clips' frames, as rows."""
    rng = np.random.default_rng(0)
    picks = zip(rng.integers(len(clips), size=_SAMPLE), rng.integers(len(clips[0]), size=_SAMPLE), strict=True)
    frames = np.array([clips[n][j] for n, j in picks]) - centre
    return np.ascontiguousarray(randomized_svd(frames, SKETCH_SIZE - 1, n_iter=2, random_state=0)[2])


@compiled
def sketch(frames: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Each frame's coordinates along the axes, and last the length of all that they leave out."""
    sketches = np.zeros((len(frames), SKETCH_SIZE), np.float32)
    rest = np.empty(frames.shape[1])
    for i in range(len(frames)):
        for k in range(len(rest)):
            rest[k] = frames[i, k]
        for a in range(len(axes)):
            along = 0.0
            for k in range(len(rest)):
                along += rest[k] * axes[a, k]
            for k in range(len(rest)):
                rest[k] -= along * axes[a, k]
            sketches[i, a] = along
        left_out = 0.0
        for k in range(len(rest)):
            left_out += rest[k] * rest[k]
        sketches[i, -1] = np.sqrt(left_out)
    return sketches


@compiled
def rounding_slack(sketches: np.ndarray) -> Any:
    """What `loosen` must subtract for a query with these sketches."""
    return np.float32(_ABSOLUTE * (sketches * sketches).sum(axis=1).max())


@numba.njit(inline="always")
def loosen(bound: Any, slack: Any) -> Any:
    """Lower a distance between sketches by enough that rounding cannot spoil the bound."""
    return max(bound * _RELATIVE - slack, np.float32(0))
