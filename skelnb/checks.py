"""Validation at the estimators' boundary. Every error names the clip."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from .axes import check_x_first, third_is_score
from .repair import (
    apply_confidence,
    like_scores,
    place_unseen_joints,
    repair,
    typical_pose,
    unswap_hands,
    without_markers,
)
from .skeleton import NamedClip, Skeleton

LARGEST_VALUE = 1e12  # Sums of squares must fit in float32.


def as_clips(X: Any) -> Sequence[Any]:
    """The clips by position, whatever holds them: a pandas Series would look them up by its index."""
    if isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.ndim):
        return X  # type: ignore[return-value]
    if isinstance(X, str | Mapping | pd.DataFrame) or not isinstance(X, Iterable):
        raise ValueError(f"Give a list of clips, not a {type(X).__name__}. skelnb.load_dataset(...).clips is one.")
    return list(X)


def select_columns(clip: Any, number: int, names: list[str]) -> Any:
    """A DataFrame with its columns in the order of `names`. An array is taken to be in that order."""
    if not isinstance(clip, pd.DataFrame) or (own := list(map(str, clip.columns))) == names:
        return clip
    if sorted(own) != sorted(set(names)):
        raise ValueError(f"clip {number} does not have the training clips' columns, which are {names}.")
    return clip.iloc[:, [own.index(name) for name in names]]


def check_array(values: Any, number: int, axes: dict[str, int | None]) -> np.ndarray:
    """One clip as a finite array with the named axes; None leaves an axis's length free."""
    array = _numbers(values, number)
    _check_shape(array, number, axes)
    if not _is_finite(array):
        frame = np.argwhere(~(np.abs(array) <= LARGEST_VALUE))[0, 0]
        raise ValueError(f"clip {number} holds NaN, infinity or a value beyond {LARGEST_VALUE:g} in frame {frame}.")
    return array


def check_arrays(X: Iterable[Any], axes: dict[str, int | None], free: str = "") -> list[np.ndarray]:
    """Every clip, checked. Each axis but `free` must be as long as in the first clip."""
    arrays: list[np.ndarray] = []
    for number, values in enumerate(as_clips(X)):
        array = _numbers(values, number)
        if arrays and axes.get("frames") not in (None, *array.shape[:1]):
            raise ValueError(
                f"clip {number} has shape {array.shape}, not the {axes['frames']} frames of clip 0. Give all one "
                "length with skelnb.features.resample(clip, n_frames), or put SkeletonFeatures first in a pipeline."
            )
        arrays.append(check_array(array, number, axes))
        axes = {name: None if name == free else n for name, n in zip(axes, arrays[0].shape, strict=True)}
    if not arrays:
        raise ValueError("No clips were given.")
    return arrays


def check_clips(
    X: Iterable[Any], skeleton: Skeleton, dims: int | None = None, pose: np.ndarray | None = None
) -> list[np.ndarray]:
    """Raw clips as finite (frames, joints, 2 or 3) arrays, repaired as files are. Clean ones are not copied.

    Training clips come without `dims`, and are judged together. Later ones come with the training clips' `dims` and
    `typical_pose`, which places a joint that is never seen, and each is judged alone.

    >>> padded = np.pad(np.ones((5, 3, 2)), [(0, 4), (0, 0), (0, 0)])
    >>> check_clips([padded], Skeleton.points(3))[0].shape
    (5, 3, 2)
    """
    X = as_clips(X)
    arrays = [_raw_frames(values, number, skeleton, dims) for number, values in enumerate(X)]
    if not arrays:
        raise ValueError("No clips were given.")
    coordinates = dims or count_coordinates(X, arrays, skeleton)
    unfinished = []
    for number, array in enumerate(arrays):
        clip = _without_scores(array, number, coordinates)
        if _is_finite(clip) and (clip.all() or clip.any(axis=2).all()):
            arrays[number] = unswap_hands(clip, skeleton)
        else:
            arrays[number] = repair(clip, f"clip {number}", skeleton)[0]
            unfinished.append(number)
    if unfinished and pose is None and not dims:
        pose = typical_pose(arrays)
    for number in unfinished:
        place_unseen_joints(arrays[number], skeleton, typical_pose([arrays[number]]) if pose is None else pose)
        check_array(arrays[number], number, dict.fromkeys(["frames", "joints", "coordinates"]))
    return arrays


def check_frames(values: Any, number: int, skeleton: Skeleton, dims: int | None = None) -> np.ndarray:
    """One clip or recording as (frames, joints, 2 or 3), not repaired: a joint of no confidence becomes NaN."""
    array = _raw_frames(values, number, skeleton, dims)
    return _without_scores(array, number, dims or count_coordinates([values], [array], skeleton))


def _raw_frames(values: Any, number: int, skeleton: Skeleton, dims: int | None) -> np.ndarray:
    if isinstance(values, pd.DataFrame):
        raise ValueError(
            f"clip {number} is a table, whose headers must be read first. "
            "Use skelnb.load_dataset(tables, skeleton=...).clips, with the model's skeleton."
        )
    array = _numbers(skeleton.arranged(values), number)
    n_joints = len(skeleton.joints)
    if array.ndim == 2 and array.shape[1] >= 2 * n_joints and (len(array) != n_joints or array.shape[1] > 5):
        from . import read_rows  # Flat rows are read as a file's rows are.

        return read_rows(array, f"clip {number}", skeleton, dims)
    advice = " To give one clip, put it in a list." if array.ndim == 2 and len(array) == n_joints else ""
    _check_shape(array, number, {"frames": None, "joints": n_joints, "coordinates": None}, advice)
    return array


def count_coordinates(given: Iterable[Any], arrays: list[np.ndarray], skeleton: Skeleton) -> int:
    dims = min(max(arrays[0].shape[2], 2), 3)
    if all(isinstance(clip, NamedClip) for clip in given):  # The loader has judged them, or been told.
        return dims
    if all(array.shape[2] == 3 for array in arrays) and third_is_score(arrays, skeleton):
        dims = 2
    if dims == 2:
        check_x_first(arrays, skeleton)
    return dims


def _without_scores(array: np.ndarray, number: int, dims: int) -> np.ndarray:
    if dims < array.shape[2] <= dims + 2 and like_scores(array[..., dims:]):
        array = apply_confidence(array[..., :dims], array[..., dims])
    _check_shape(array, number, {"frames": None, "joints": array.shape[1], "coordinates": dims})
    return without_markers(array)


def _is_finite(array: np.ndarray) -> bool:
    return bool(-LARGEST_VALUE <= array.min() <= array.max() <= LARGEST_VALUE)


def _numbers(values: Any, number: int) -> np.ndarray:
    try:
        array = np.asarray(values)
        if array.dtype != np.float32:
            array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"clip {number} is not an array of numbers: {error}") from None
    if array.size == 0:
        raise ValueError(f"clip {number} is empty: its shape is {array.shape}.")
    return np.where(values.mask, np.nan, array) if isinstance(values, np.ma.MaskedArray) else array


def _check_shape(array: np.ndarray, number: int, axes: dict[str, int | None], advice: str = "") -> None:
    if array.ndim != len(axes) or any(n not in (None, got) for n, got in zip(axes.values(), array.shape, strict=True)):
        wanted = ", ".join(name if n is None else f"{n} {name}" for name, n in axes.items())
        raise ValueError(f"clip {number} has shape {array.shape}, not ({wanted}).{advice}")


def check_labels(y: Any, n_clips: int) -> np.ndarray:
    labels = column_or_1d(y)
    if not isinstance(y, np.ndarray):  # numpy would turn a NaN among strings into the class "nan".
        y = np.array(y, object)
    if (missing := pd.isna(y)).any():
        raise ValueError(f"clip {missing.argmax()} has no label.")
    if len(labels) != n_clips:
        raise ValueError(f"{n_clips} clips but {len(labels)} labels.")
    # Unique labels only: scikit-learn warns when most classes have one example, which is fine here.
    check_classification_targets(np.repeat(np.unique(labels), 3))
    return labels


def check_counts(**values: Any) -> None:
    for name, value in values.items():
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
            raise ValueError(f"{name} must be a whole number from 1 up, not {value!r}.")


def check_flags(**values: Any) -> None:
    for name, value in values.items():
        if value not in (True, False):
            raise ValueError(f"{name} must be True or False, not {value!r}.")
