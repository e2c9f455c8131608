"""Validation at the estimators' boundary. Every error names the clip."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

LARGEST_VALUE = 1e12  # Sums of squares must fit in float32.


def check_array(values: Any, number: int, axes: dict[str, int | None]) -> np.ndarray:
    """One clip as a finite array with the named axes; None leaves an axis's length free."""
    try:
        array = np.asarray(values)
        if array.dtype != np.float32:
            array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"clip {number} is not an array of numbers: {error}") from None
    if array.size == 0:
        raise ValueError(f"clip {number} is empty: its shape is {array.shape}.")
    if array.ndim != len(axes) or any(n not in (None, got) for n, got in zip(axes.values(), array.shape, strict=True)):
        wanted = ", ".join(name if n is None else f"{n} {name}" for name, n in axes.items())
        raise ValueError(f"clip {number} has shape {array.shape}, not ({wanted}).")
    if not -LARGEST_VALUE <= array.min() <= array.max() <= LARGEST_VALUE:
        frame = np.argwhere(~(np.abs(array) <= LARGEST_VALUE))[0, 0]
        raise ValueError(f"clip {number} holds NaN, infinity or a value beyond {LARGEST_VALUE:g} in frame {frame}.")
    return array


def check_arrays(X: Iterable[Any], axes: dict[str, int | None], free: str = "") -> list[np.ndarray]:
    """Every clip, checked. Each axis but `free` must be as long as in the first clip."""
    arrays = []
    for number, values in enumerate(X):
        arrays.append(check_array(values, number, axes))
        axes = {name: None if name == free else n for name, n in zip(axes, arrays[0].shape, strict=True)}
    if not arrays:
        raise ValueError("No clips were given.")
    return arrays


def check_clips(clips: Iterable[Any], n_joints: int, dims: int | None = None) -> list[np.ndarray]:
    """Raw clips of (frames, joints, 2 or 3)."""
    arrays = check_arrays(clips, {"frames": None, "joints": n_joints, "coordinates": dims}, free="frames")
    if arrays[0].shape[2] not in (2, 3):
        raise ValueError(f"clip 0 has {arrays[0].shape[2]} coordinates a joint, not 2 or 3.")
    return arrays


def check_labels(y: Any, n_clips: int) -> np.ndarray:
    labels = column_or_1d(y)
    if len(labels) != n_clips:
        raise ValueError(f"{n_clips} clips but {len(labels)} labels.")
    # Unique labels only: scikit-learn warns when most classes have one example, which is fine here.
    check_classification_targets(np.repeat(np.unique(labels), 3))
    return labels


def check_counts(**values: Any) -> None:
    for name, value in values.items():
        if not isinstance(value, Integral) or int(value) < 1:
            raise ValueError(f"{name} must be a whole number from 1 up, not {value!r}.")
