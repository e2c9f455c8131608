"""Made-up tracking errors in one patch of a training crop. Notebook 13 trains on them; the paper does not."""

import numpy as np

from .crops import ROWS_PER_JOINT, interpolation

_LIMB_ROWS = (6, 25)  # The least and the greatest height of a patch that strikes one limb.
_SHORTEST_PATCH = 3  # In columns.
_LONGEST_PATCH = 0.45  # As a share of the time.
_PATCH_KINDS = {"replaced": 0.2, "frozen": 0.32, "frozen and displaced": 0.44, "displaced": 1}  # Cumulative shares.
_LARGEST_OFFSET = 5  # The worst displacement's standard deviation, in standard deviations of the pixels.
_SMALLEST_OFFSET_SHARE = 0.15


def with_local_errors(crops: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """A copy of standardised crops (n, size, size, 3) in which a share of them have one patch corrupted.

    A patch covers under 45% of the time, and either the whole body or about a limb. It is displaced, frozen,
    both, or replaced by the same patch of another of the crops.
    """
    corrupted = crops.copy()
    size = crops.shape[1]

    def somewhere(shortest: int, longest: int) -> slice:
        length = rng.integers(shortest, longest)
        start = rng.integers(-length // 2, size - length // 2)  # It may overhang, so that the edges get their share.
        return slice(max(start, 0), max(start + length, 1))

    for n in np.flatnonzero(rng.random(len(crops)) < share):
        rows = slice(None) if rng.random() < 0.5 else somewhere(*_LIMB_ROWS)
        columns = somewhere(_SHORTEST_PATCH, int(_LONGEST_PATCH * size))
        patch = corrupted[n, rows, columns]
        draw = rng.random()
        kind = next(name for name, limit in _PATCH_KINDS.items() if draw < limit)
        if kind == "replaced":
            patch[:] = crops[rng.integers(len(crops)), rows, columns]
        if "frozen" in kind:
            patch[:] = patch[:, :1]
        if "displaced" in kind:
            n_joints = len(patch) // ROWS_PER_JOINT + 2
            offsets = rng.normal(0, _LARGEST_OFFSET * rng.uniform(_SMALLEST_OFFSET_SHARE, 1), (n_joints, 3))
            by_row = interpolation(np.arange(len(patch)) / ROWS_PER_JOINT, n_joints) @ offsets
            patch += by_row.astype(np.float32)[:, None]
    return corrupted
