"""Validation at the estimators' boundary. Every error names the clip."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from .repair import apply_confidence, place_unseen_joints, repair, typical_pose
from .skeleton import Skeleton

LARGEST_VALUE = 1e12  # Sums of squares must fit in float32.
_FEWEST_PIXELS = 20  # No body in metres, or in shares of an image, is this large.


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
    arrays = []
    for number, values in enumerate(as_clips(X)):
        arrays.append(check_array(values, number, axes))
        axes = {name: None if name == free else n for name, n in zip(axes, arrays[0].shape, strict=True)}
    if not arrays:
        raise ValueError("No clips were given.")
    return arrays


def check_clips(
    X: Iterable[Any], skeleton: Skeleton, dims: int | None = None, pose: np.ndarray | None = None
) -> list[np.ndarray]:
    """Raw clips as finite (frames, joints, 2 or 3) arrays, repaired as files are. Clean ones are not copied.

    A joint that a clip never shows is placed as in `pose`, the `typical_pose` of the training clips,
    or else as in these clips.

    >>> padded = np.pad(np.ones((5, 3, 2)), [(0, 4), (0, 0), (0, 0)])
    >>> check_clips([padded], Skeleton.points(3))[0].shape
    (5, 3, 2)
    """
    arrays = [_raw_frames(values, number, skeleton) for number, values in enumerate(as_clips(X))]
    if not arrays:
        raise ValueError("No clips were given.")
    dims = dims or _count_coordinates(arrays)
    unfinished = []
    for number, array in enumerate(arrays):
        arrays[number] = clip = check_frames(array, number, skeleton, dims)
        if not (_is_finite(clip) and (clip.all() or clip.any(axis=2).all())):
            arrays[number] = repair(clip, f"clip {number}", skeleton)[0]
            unfinished.append(number)
    if unfinished:
        pose = typical_pose(arrays) if pose is None else pose
        for number in unfinished:
            place_unseen_joints(arrays[number], skeleton, pose)
            check_array(arrays[number], number, dict.fromkeys(["frames", "joints", "coordinates"]))
    return arrays


def check_frames(values: Any, number: int, skeleton: Skeleton, dims: int | None = None) -> np.ndarray:
    """One clip or recording as (frames, joints, 2 or 3), not repaired: a joint of zero confidence becomes NaN."""
    array = _raw_frames(values, number, skeleton)
    dims = dims or _count_coordinates([array])
    extra = array[..., dims:]
    if extra.size and array.shape[2] <= dims + 2 and _is_confidence(extra, 1.2 if dims == 2 else 3):
        return apply_confidence(array[..., :dims], extra[..., 0], skeleton)
    _check_shape(array, number, {"frames": None, "joints": len(skeleton.joints), "coordinates": dims})
    return array


def _raw_frames(values: Any, number: int, skeleton: Skeleton) -> np.ndarray:
    if isinstance(values, pd.DataFrame):
        raise ValueError(
            f"clip {number} is a table, whose headers must be read first. "
            "Use skelnb.load_dataset(tables, skeleton=...).clips, with the model's skeleton."
        )
    array, n_joints = _numbers(skeleton.arranged(values), number), len(skeleton.joints)
    if array.ndim == 2 and array.shape[1] in range(2 * n_joints, 6 * n_joints, n_joints):
        advice = f" If a row holds one joint after another, use clip.reshape(len(clip), {n_joints}, -1)."
    else:
        advice = " To give one clip, put it in a list." if array.ndim == 2 and len(array) == n_joints else ""
    _check_shape(array, number, {"frames": None, "joints": n_joints, "coordinates": None}, advice)
    return array


def _count_coordinates(arrays: Sequence[np.ndarray]) -> int:
    """2 or 3. Beside pixels, a third value that stays between 0 and 1 is a confidence."""
    if arrays[0].shape[2] == 3 and all(_is_confidence(array[..., 2:], 1.2) for array in arrays):
        first = np.nan_to_num(arrays[0], posinf=0, neginf=0)
        return 2 if first[..., 2:].any() and np.ptp(first[..., :2], axis=1).max() > _FEWEST_PIXELS else 3
    return min(max(arrays[0].shape[2], 2), 3)


def _is_confidence(values: np.ndarray, most: float) -> bool:
    return not ((values < 0) | (values > most)).any()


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
        if not isinstance(value, Integral) or int(value) < 1:
            raise ValueError(f"{name} must be a whole number from 1 up, not {value!r}.")
