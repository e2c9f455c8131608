"""The Dataset record and its honest splits."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import combinations
from math import comb
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ..checks import LARGEST_VALUE, check_counts
from ..features import typical_lengths
from ..repair import place_unseen_joints, repair, typical_pose, with_gaps
from ..skeleton import Skeleton
from .folds import deal

Split = tuple[np.ndarray, np.ndarray]
_MOST_HALVINGS = 20_000
_LARGE_SET = 2000  # With more clips than this, a score varies little between splits, and each split is slow.


class Recording(NamedTuple):
    """One clip as a reader found it."""

    name: str
    clip: np.ndarray
    label: Any = None
    subject: Any = None


@dataclass(repr=False, eq=False)
class Dataset:
    """Clips of (frames, joints, 2 or 3), with what is known of them.

    `splits` maps a protocol's name to its (train, test) index pairs, usable as scikit-learn's `cv`;
    the first is the default. `repairs` counts, for each clip, the frames dropped and joints filled.
    `skipped` names the files that were not used, and `left_out` the columns and other parts of those that were;
    `note` sums up both. `frame_labels` holds the label column of uncut recordings, with "" where it is empty.
    `frame_rates` holds each clip's frames a second, where its file says so.
    `options` holds, as plain JSON values, the options of `load_dataset` that read new files in the same way.
    `as_loaded` is the `digest` that a catalogue set had when it was loaded.
    """

    name: str
    title: str
    skeleton: Skeleton
    clips: list[np.ndarray]
    labels: np.ndarray
    subjects: np.ndarray | None
    repairs: pd.DataFrame
    splits: dict[str, list[Split]] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    unit: str = "m"
    complete: bool = True
    stand_in_for: str | None = None
    note: str = ""
    left_out: list[str] = field(default_factory=list)
    frame_labels: list[np.ndarray] | None = None
    options: dict[str, Any] = field(default_factory=dict)
    frame_rates: list[float | None] | None = None
    as_loaded: str = ""

    def __len__(self) -> int:
        return len(self.clips)

    def __repr__(self) -> str:
        people = "no subject ids" if self.subjects is None else f"{len(set(self.subjects))} subjects"
        summary = f"{self.label}: {len(self)} clips, {len(self.classes)} classes, {people}, {self.skeleton}"
        return f"{summary}\n{self.note}".strip()

    @property
    def label(self) -> str:
        """The title that every table and figure carries."""
        return self.title + (f" (stand-in for {self.stand_in_for})" if self.stand_in_for else "")

    @property
    def names(self) -> list[str]:
        return list(self.repairs.index)

    @property
    def classes(self) -> list[Any]:
        """The class names, in order of first appearance."""
        return list(dict.fromkeys(self.labels.tolist()))

    @property
    def protocol(self) -> str:
        """The default protocol's name."""
        if not self.splits:
            raise ValueError(f"{self.title} cannot be split: it needs labels, and two subjects or two clips a class.")
        return next(iter(self.splits))

    def take(self, indices: Iterable[int]) -> tuple[list[np.ndarray], np.ndarray]:
        """The clips and labels at some indices, as `fit` and `score` take them."""
        indices = list(indices)
        return self.clips_at(indices), self.labels[indices]

    def clips_at(self, indices: Iterable[int]) -> list[np.ndarray]:
        """The clips at some indices."""
        return [self.clips[n] for n in indices]

    def members(self, label: Any, indices: np.ndarray) -> np.ndarray:
        """Those of the indices that are of one class."""
        return indices[self.labels[indices] == label]

    def examples(self) -> dict[Any, np.ndarray]:
        """The first clip of each class."""
        return {label: self.clips[np.argmax(self.labels == label)] for label in self.classes}

    @property
    def originals(self) -> np.ndarray:
        """For each clip, the index of the first clip that is identical to it."""
        middles = [clip[len(clip) // 2].tobytes() for clip in self.clips]  # Enough to tell most clips apart.
        counts = Counter(middles)
        keys = [key if counts[key] == 1 else clip.tobytes() for key, clip in zip(middles, self.clips, strict=True)]
        first: dict[bytes, int] = {}
        return np.array([first.setdefault(key, n) for n, key in enumerate(keys)])

    def digest(self) -> str:
        """Changes with any label, subject, coordinate or name of a joint."""
        clips = [(clip.shape, clip.dtype.str, getattr(clip, "joints", None)) for clip in self.clips]
        content = sha256(repr((self.labels.tolist(), np.asarray(self.subjects).tolist(), clips)).encode())
        for clip in self.clips:
            content.update(np.ascontiguousarray(clip).data)
        return content.hexdigest()[:16]

    def fingerprint(self) -> str:
        """A digest of the parsed content, whatever archive it came in."""
        digest = sha256(repr(self.labels.tolist()).encode())
        for clip in self.clips:
            digest.update(np.round(clip * 1e4).astype("<i8").tobytes())
        return digest.hexdigest()[:16]

    def split_by(self, is_train: np.ndarray) -> Split:
        return self._without_copies([(np.flatnonzero(is_train), np.flatnonzero(np.logical_not(is_train)))])[0]

    def folds(self, indices: np.ndarray | None = None, n_folds: int = 5) -> list[Split]:
        """Cross-validation within some clips, holding out subjects or else runs of recordings."""
        indices = np.arange(len(self)) if indices is None else np.asarray(indices)
        folds = deal(self.labels[indices], None if self.subjects is None else self.subjects[indices], n_folds)
        splits = self._without_copies([(indices[folds != k], indices[folds == k]) for k in range(n_folds)])
        return [(train, test) for train, test in splits if len(train) and len(test)]

    def halvings(self, n_splits: int | None = None, seed: int = 0) -> list[Split]:
        """Ways to train on half the subjects: all, or a sample in which each is followed by its complement.

        >>> from skelnb import load_dataset
        >>> len(load_dataset("synthetic", n_classes=2, n_subjects=4).halvings())
        6
        """
        if self.subjects is None or len(people := np.unique(self.subjects)) < 2:
            raise ValueError(f"{self.title} does not have two subjects.")
        half = len(people) // 2
        ways = comb(len(people), half)
        n_splits = ways if n_splits is None else n_splits
        check_counts(n_splits=n_splits)
        if min(n_splits, ways) > _MOST_HALVINGS:
            raise ValueError(f"{len(people)} subjects can be halved in {ways:,} ways. Ask for a few, such as 20.")
        chosen = dict.fromkeys(map(frozenset, combinations(people, half))) if n_splits >= ways else {}
        rng = np.random.default_rng(seed)
        while len(chosen) < min(n_splits, ways):
            drawn = rng.permutation(people)
            chosen |= dict.fromkeys([frozenset(drawn[:half]), frozenset(drawn[half:])])
        masks = [np.isin(self.subjects, list(trained)) for trained in list(chosen)[:n_splits]]
        return self._without_copies([(np.flatnonzero(mask), np.flatnonzero(~mask)) for mask in masks])

    def as_benchmark(self) -> Self:
        """Add the protocol "halvings", which all benchmarks share, and note the content that the name stands for."""
        if self.splits and self.subjects is not None and len(set(self.subjects)) > 1:
            self.splits["halvings"] = self.halvings(4 if len(self) > _LARGE_SET else 20)
        self.as_loaded = self.digest()
        return self

    def with_reference_body(self) -> Self:
        """Give the skeleton the first performer's bone lengths, so that normalised features serve every split."""
        first = [0] if self.subjects is None else np.flatnonzero(self.subjects == self.subjects[0]).tolist()
        self.skeleton = copy(self.skeleton)
        self.skeleton.lengths = typical_lengths(self.clips_at(first), self.skeleton).tolist()
        return self

    def _without_copies(self, splits: Sequence[Split]) -> list[Split]:
        originals = self.originals
        return [(train[~np.isin(originals[train], originals[test])], test) for train, test in splits]


def assemble(
    name: str, title: str, skeleton: Skeleton, recordings: Sequence[Recording], uncut: bool = False, **facts: Any
) -> Dataset:
    """Repair the recordings and gather them into a Dataset that has no splits yet.

    With `uncut` nothing is repaired: what was lost is NaN, and every frame keeps its number.
    """
    for recording in recordings:
        if (np.isfinite(recording.clip) & (np.abs(recording.clip) > LARGEST_VALUE)).any():
            raise ValueError(f"{recording.name}: a coordinate is beyond {LARGEST_VALUE:g}.")
    mended = [(with_gaps(r.clip), 0, 0) if uncut else repair(r.clip, r.name, skeleton) for r in recordings]
    clips, dropped, filled = map(list, zip(*mended, strict=True))
    if not uncut:
        pose = typical_pose(clips)
        filled = [n + place_unseen_joints(clip, skeleton, pose) for n, clip in zip(filled, clips, strict=True)]
    repairs = pd.DataFrame({"dropped frames": dropped, "filled joints": filled}, index=[r.name for r in recordings])
    labels = np.array(["unlabelled" if r.label is None else r.label for r in recordings])
    subjects = None if any(r.subject is None for r in recordings) else np.array([r.subject for r in recordings])
    return Dataset(name, title, skeleton, clips, labels, subjects, repairs, **facts)
