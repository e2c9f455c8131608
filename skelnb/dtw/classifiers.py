"""DTW-NN (Eqs. 3-4, notebook 03) and DA-DTW (Algorithm 2, notebooks 04 to 06)."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from numbers import Integral
from time import perf_counter
from typing import Any, NamedTuple, Self

import numba
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted

from ..checks import as_clips, check_array, check_arrays, check_counts, check_flags, check_labels, select_columns
from ..stored import Stored
from .alignment import prealign, split_into_modes
from .fast.kdtree import KDTreeSearch
from .fast.neighbours import NeighbourSearch
from .fast.pruned import PrunedSearch
from .fast.sketch import principal_axes
from .search import BruteSearch, OwnSearch, Search, with_portable_distance
from .warping import NO_BAND, cost_matrix, warp

_SMALLEST_SCALE = 1e-15  # Squares of differences must fit in float32.


class Match(NamedTuple):
    """How a clip matches a class, with one row of each array for each step of the path."""

    label: Any
    distance: float
    path: np.ndarray  # (frame of the clip, frame of the class)
    sources: np.ndarray  # The training clip that supplied the frame, numbered in the order given.
    residuals: np.ndarray  # The clip's features less the supplied ones.


@dataclass
class Group(Stored):
    """One mode of one class."""

    label: Any
    members: np.ndarray  # The clips' numbers, in the order given.
    clips: np.ndarray  # Unaligned, as `partial_fit` needs them.


class _WarpingClassifier(Stored, ClassifierMixin, BaseEstimator):
    """Predicts the class of the nearest group. Groups are sorted by class."""

    band: int | None
    classes_: np.ndarray
    group_classes_: np.ndarray
    search_: Any
    columns_: list[str] | None  # The features' names, if the training clips were DataFrames.

    def predict(self, X: Any) -> np.ndarray:
        """The nearest class of each clip in X, which is (clips, frames, features)."""
        check_is_fitted(self, "search_")
        X = self._in_column_order(X)
        groups = np.empty(len(X), int)
        self._fill(groups, X, lambda x: self.search_.nearest(x, self.group_classes_, self.radius()))
        return self.classes_[self.group_classes_[groups]]

    def class_distances(self, X: Any) -> np.ndarray:
        """The distance from each clip to each of `classes_`, in full: slower than `predict`."""
        check_is_fitted(self, "search_")
        X = self._in_column_order(X)
        firsts = np.searchsorted(self.group_classes_, np.arange(len(self.classes_)))
        distances = np.empty((len(X), len(self.classes_)))
        self._fill(distances, X, lambda x: np.minimum.reduceat(self.search_.distances(x, self.radius()), firsts))
        return distances

    def radius(self) -> int:
        """`band`, as the searches take it."""
        if self.band is not None and (
            isinstance(self.band, bool) or not isinstance(self.band, Integral) or self.band < 0
        ):
            raise ValueError(f"band must be None, or a whole number of frames from 0 up, not {self.band!r}.")
        return NO_BAND if self.band is None else min(int(self.band), NO_BAND)

    def _check_options(self) -> None:
        self.radius()
        if numba.config.DISABLE_JIT and self.search != "brute":  # type: ignore[attr-defined]
            raise ValueError("With NUMBA_DISABLE_JIT set, only search='brute' can run.")

    def _training_clips(self, X: Any) -> list[np.ndarray]:
        X = as_clips(X)
        self.columns_ = list(map(str, X[0].columns)) if len(X) and isinstance(X[0], pd.DataFrame) else None
        return check_arrays(self._in_column_order(X), {"frames": None, "features": None})

    def _in_column_order(self, X: Any) -> Sequence[Any]:
        X = as_clips(X)
        return X if self.columns_ is None else [select_columns(x, n, self.columns_) for n, x in enumerate(X)]

    def _set_origin(self, clips: Sequence[np.ndarray]) -> None:
        self.n_frames_, self.n_features_in_ = clips[0].shape
        if 0 < max(np.abs(clip).max() for clip in clips) < _SMALLEST_SCALE:
            raise ValueError(f"Every value is below {_SMALLEST_SCALE:g}, so its square is lost. Use a smaller unit.")
        # Centred before the cast to float32, data far from the origin keeps its precision.
        self.centre_ = np.mean([clip[len(clip) // 2] for clip in clips], axis=0, dtype=float).astype(np.float32)

    def _centred(self, values: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(values - self.centre_, dtype=np.float32)

    def _query(self, x: Any, number: int = 0) -> np.ndarray:
        x = check_array(x, number, {"frames": None, "features": self.n_features_in_})
        if self.band is not None and abs(len(x) - self.n_frames_) > self.band:
            raise ValueError(
                f"clip {number} has {len(x)} frames and the training clips {self.n_frames_}, "
                f"so band={self.band} leaves no path. Resample it, or widen the band."
            )
        return self._centred(x)

    def _fill(self, out: np.ndarray, X: Any, answer: Callable[[np.ndarray], Any]) -> None:
        """Answer one clip at a time, so memory stays flat, on as many threads as numba is allowed."""
        self._check_options()
        numbers = count()

        def work(_: int) -> None:
            while (n := next(numbers)) < len(out):
                out[n] = answer(self._query(X[n], n))

        # The brute search's matrix product has threads of its own, and a user's function may not be safe in threads.
        threads = 1 if isinstance(self.search_, BruteSearch | OwnSearch) else min(numba.get_num_threads(), len(out))
        if threads <= 1:
            return work(0)
        with ThreadPoolExecutor(threads) as pool:
            try:
                list(pool.map(work, range(threads)))
            finally:
                numbers = count(len(out))  # An error or Ctrl-C stops the other threads too.


class DTWNNClassifier(_WarpingClassifier):
    """The class of the training clip nearest by DTW.

    Parameters
    ----------
    search : "pruned" skips clips that a lower bound rules out; "brute" warps them all. Both are exact.
    band : the Sakoe-Chiba radius: a path pairs frames i and j only if `abs(i - j) <= band`. None sets no limit.

    >>> X = [[[0], [1], [2]], [[2], [1], [0]]]  # (clips, frames, features)
    >>> DTWNNClassifier("brute").fit(X, ["up", "down"]).predict([[[0], [0], [1], [2]]]).tolist()
    ['up']
    """

    def __init__(self, search: str = "pruned", band: int | None = None) -> None:
        self.search = search
        self.band = band

    def fit(self, X: Any, y: Any) -> Self:
        self._check_options()
        if self.search not in ("pruned", "brute"):
            raise ValueError(f"search must be 'pruned' or 'brute', not {self.search!r}.")
        clips = self._training_clips(X)
        self.classes_, classes = np.unique(check_labels(y, len(clips)), return_inverse=True)
        self.group_classes_ = np.sort(classes)
        self._set_origin(clips)
        centred = np.empty((len(clips), *clips[0].shape), np.float32)
        for place, n in enumerate(np.argsort(classes, kind="stable")):
            centred[place] = self._centred(clips[n])
        if self.search == "pruned":
            self.search_ = NeighbourSearch(centred, principal_axes(clips, self.centre_.astype(float)))
        else:
            self.search_ = BruteSearch()
            self.search_.update(list(centred[:, None]))
        return self


class DADTWClassifier(_WarpingClassifier):
    """Data augmented DTW: each frame may match any training clip of a class (Eqs. 9 and 10).

    Parameters
    ----------
    n_modes : K, the number of k-means clusters that each class is split into.
    prealign : warp each cluster onto its nominal sequence first (Algorithm 1).
    search : "pruned" or "brute", both exact, or the paper's "kdtree".
    max_checks : the paper's kappa: the most points that a kd-tree query examines. None is exact.
        It can be changed after `fit`, as can `band`.
    random_state : seeds k-means.
    max_iter, tol : when Algorithm 1 stops; see `skelnb.dtw.prealign`.
    band : the Sakoe-Chiba radius when a clip is matched, as for DTW-NN. Pre-aligning has no band.
    distance : a function in Eq. 9's place. `distance(x, clips)` takes one clip of (frames, D) and one mode's
        pre-aligned clips of (N, M, D), and returns a number.

    Attributes
    ----------
    groups_ : the modes, each with its `label` and its `members`.
    fit_seconds_ : the time that the last fit spent on "modes", "pre-aligning" and the "index".

    >>> X = [[[0], [1], [2]], [[2], [1], [0]]]  # (clips, frames, features)
    >>> DADTWClassifier(search="brute").fit(X, ["up", "down"]).predict([[[0], [0], [1], [2]]]).tolist()
    ['up']
    """

    def __init__(
        self,
        n_modes: int = 1,
        prealign: bool = True,
        search: str = "pruned",
        max_checks: int | None = None,
        random_state: Any = 0,
        max_iter: int = 20,
        tol: float = 1e-4,
        band: int | None = None,
        distance: Callable[[np.ndarray, np.ndarray], float] | None = None,
    ) -> None:
        self.n_modes = n_modes
        self.prealign = prealign
        self.search = search
        self.max_checks = max_checks
        self.random_state = random_state
        self.max_iter = max_iter
        self.tol = tol
        self.band = band
        self.distance = distance

    def fit(self, X: Any, y: Any) -> Self:
        self._check_options()
        clips = self._training_clips(X)
        labels = check_labels(y, len(clips))
        self._set_origin(clips)
        self.seed_ = check_random_state(self.random_state).randint(2**31 - 1)
        self.groups_: list[Group] = []
        self.classes_ = np.unique(labels)
        self.search_ = self._new_search(clips)
        return self._add(clips, labels)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Add clips, of known or new classes, rebuilding only their classes. `classes` is not needed."""
        if not hasattr(self, "search_"):
            return self.fit(X, y)
        clips = check_arrays(self._in_column_order(X), {"frames": self.n_frames_, "features": self.n_features_in_})
        return self._add(clips, check_labels(y, len(clips)))

    def explain(self, x: Any, label: Any = None) -> Match:
        """How one clip of (frames, features) matches a class: by default, the predicted one."""
        check_is_fitted(self, "search_")
        if self.distance is not None:
            raise ValueError("explain follows Eq. 9's path, so it cannot explain your own `distance`.")
        label = self.predict([x])[0] if label is None else label
        if label not in self.classes_:
            raise ValueError(f"No class {label!r}. The classes are {self.classes_.tolist()}.")
        query = self._query(self._in_column_order([x])[0])
        matches = [self._match(query, g) for g, group in enumerate(self.groups_) if group.label == label]
        return min(matches, key=lambda match: match.distance)

    def _check_options(self) -> None:
        super()._check_options()
        check_counts(n_modes=self.n_modes, max_iter=self.max_iter)
        check_flags(prealign=self.prealign)
        if self.search not in ("pruned", "brute", "kdtree"):
            raise ValueError(f"search must be 'pruned', 'brute' or 'kdtree', not {self.search!r}.")
        if self.max_checks is not None:
            check_counts(max_checks=self.max_checks)
            if self.search != "kdtree":
                raise ValueError("max_checks needs search='kdtree': the other searches are exact.")
        if self.distance is not None and not callable(self.distance):
            raise ValueError(f"distance must be a function of (x, clips), not {self.distance!r}.")
        if self.distance is not None and (self.band is not None or self.search == "kdtree"):
            raise ValueError(
                "Your own `distance` does its own warping, so it cannot take `band` or search='kdtree'. "
                "For a band, give `warp` infinite cells outside it."
            )

    def _fill(self, out: np.ndarray, X: Any, answer: Callable[[np.ndarray], Any]) -> None:
        has_trees = isinstance(self.search_, KDTreeSearch)
        if has_trees != (self.search == "kdtree") or isinstance(self.search_, OwnSearch) == (self.distance is None):
            raise ValueError("`search` or `distance` was changed after `fit`. Fit the model again.")
        if has_trees:  # The same trees serve any kappa.
            self.search_.max_checks = self.max_checks
        if self.distance is not None:
            self.search_.distance = self.distance
        super()._fill(out, X, answer)

    def __getstate__(self) -> dict[str, Any]:
        return with_portable_distance(super().__getstate__()) if "search_" in vars(self) else super().__getstate__()

    def _match(self, x: np.ndarray, g: int) -> Match:
        points = self.search_.points[:, self.search_.starts[g] : self.search_.starts[g + 1]]
        cost = cost_matrix(x, points.reshape(-1, x.shape[1])).reshape(len(x), len(points), -1)
        outside = np.abs(np.subtract(*np.indices(cost.shape[:2]))) > self.radius()
        distance, path = warp(np.where(outside, np.inf, cost.min(axis=2)))
        i, j = path.T
        n = cost[i, j].argmin(axis=1)
        return Match(self.groups_[g].label, distance, path, self.groups_[g].members[n], x[i] - points[j, n])

    def _new_search(self, clips: Sequence[np.ndarray]) -> Search:
        if self.distance is not None:
            self.centre_[:] = 0  # Eq. 9 does not mind a shift, but a cosine would.
            return OwnSearch(self.distance)
        if self.search == "pruned":
            return PrunedSearch(principal_axes(clips, self.centre_.astype(float)))
        return BruteSearch() if self.search == "brute" else KDTreeSearch(self.max_checks)

    def _add(self, clips: Sequence[np.ndarray], labels: np.ndarray) -> Self:
        classes = unique_labels(np.repeat(self.classes_, 3), np.repeat(labels, 3))
        seen = sum(len(group.members) for group in self.groups_)
        seconds = dict.fromkeys(["modes", "pre-aligning", "index"], 0.0)
        groups: list[Group] = []
        contents: list[int | np.ndarray] = []
        for label in classes:
            present = {g: group for g, group in enumerate(self.groups_) if group.label == label}
            new = np.flatnonzero(labels == label)
            if not len(new):
                groups += present.values()
                contents += present.keys()
                continue
            start = perf_counter()
            pool = {n: clip for group in present.values() for n, clip in zip(group.members, group.clips, strict=True)}
            pool |= {seen + n: clips[n] for n in new.tolist()}
            members = np.array(sorted(pool))
            stacked = np.stack([pool[n] for n in members])
            modes = [Group(label, members[m], stacked[m]) for m in split_into_modes(stacked, self.n_modes, self.seed_)]
            split = perf_counter()
            for mode in modes:
                aligned = prealign(mode.clips, self.max_iter, self.tol).clips if self.prealign else mode.clips
                contents.append(self._centred(aligned))
            groups += modes
            seconds["modes"] += split - start
            seconds["pre-aligning"] += perf_counter() - split
        start = perf_counter()
        self.search_.update(contents)
        self.fit_seconds_ = seconds | {"index": perf_counter() - start}
        self.classes_, self.groups_ = classes, groups
        self.group_classes_ = np.searchsorted(classes, [group.label for group in groups])
        return self
