"""Finding and counting gestures in a stream. It is ours, not a paper's: notebook 12 derives it."""

from collections.abc import Sequence
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ...checks import as_clips, check_clips, check_labels
from ...repair import lost_joints
from ...skeleton import Skeleton
from ...stored import Stored
from .encoding import Encoder, check_recording
from .network import Network, windows
from .rehearsal import NOTHING, trimmed
from .stream import Event, Stream, check_settings
from .templates import Templates
from .training import deal, pieces, train

_FEWEST_FRAMES = 3


class Detector(Stored, BaseEstimator):
    """Streaming DA-DTW, whose recent scores and features are judged by three small networks.

    Parameters
    ----------
    skeleton : the recordings' Skeleton.
    fps : the training data's frames a second.
    threshold : the confidence needed to fire. By default `threshold_`, which `fit` chooses. Changing it needs no refit.
    effort : scales the amount of practice, and so the time that fitting takes.
    random_state : seeds the practice streams and the networks.
    """

    rate_: float  # Ticks a second.
    lengths_: np.ndarray  # Each class's usual length, in ticks.
    lags_: np.ndarray  # How many ticks back each row of a network's window lies.
    templates_: Templates
    mean_: np.ndarray
    scale_: np.ndarray
    networks_: list[Network]
    stillness_: float  # With less movement than this in the window, nothing fires.
    ceilings_: np.ndarray  # The plain score that halves each class's chance.
    threshold_: float

    def __init__(
        self,
        skeleton: Skeleton,
        fps: float = 30,
        threshold: float | None = None,
        effort: float = 1.0,
        random_state: int | None = 0,
    ) -> None:
        self.skeleton = skeleton
        self.fps = fps
        self.threshold = threshold
        self.effort = effort
        self.random_state = random_state

    def fit(self, clips: Any, labels: Any, groups: Any = None, background: Any = None) -> Self:
        """Learn from clips of one gesture each, each clip's person, and a list of recordings with no gesture."""
        clips = [np.asarray(clip, float) for clip in check_clips(clips, self.skeleton)]
        labels, groups = check_labels(labels, len(clips)), _check_groups(groups, len(clips), "clips")
        idle = [] if background is None else self._recordings(background, "background", clips[0].shape[2])
        classes = self._begin(clips, [f"clip {n}" for n in range(len(clips))], labels)
        takes = [take for frames in idle for take in pieces(self.encoder_.poses(frames, self.fps), NOTHING, NOTHING)]
        clips = [trimmed(self.encoder_.poses(np.ascontiguousarray(clip), self.fps)) for clip in clips]
        train(self, clips, classes, groups, takes)
        return self

    def fit_recordings(self, recordings: Any, events: pd.DataFrame, groups: Any = None) -> Self:
        """Learn from uncut recordings, a table of recording, label, start and end, and each recording's person."""
        recordings = self._recordings(recordings, "recording")
        groups = _check_groups(groups, len(recordings), "recordings")
        events = _check_events(events, [len(frames) for frames in recordings])
        spans, labels = events[["recording", "start", "end"]].to_numpy(int), check_labels(events["label"], len(events))
        names = [f"The event at frames {a} to {b} of recording {r}" for r, a, b in spans]
        classes = self._begin([recordings[r][a:b] for r, a, b in spans], names, labels)
        groups = None if groups is None else groups[spans[:, 0]]
        folds = deal(classes, groups)
        poses, marks = [self.encoder_.poses(frames, self.fps) for frames in recordings], np.c_[classes, spans[:, 1:]]
        owners = (spans[:, 0] == r for r in range(len(poses)))
        takes = [t for whole, own in zip(poses, owners, strict=True) for t in pieces(whole, marks[own], folds[own])]
        train(self, [poses[r][a:b] for r, a, b in spans], classes, groups, takes)
        return self

    def detect(self, frames: Any, fps: float | None = None) -> pd.DataFrame:
        """The events in a recording of (frames, joints, 2 or 3): label, start, end, fired and confidence."""
        table = pd.DataFrame(self.stream(fps).extend(frames), columns=Event._fields)
        types = {"start": int, "end": int, "fired": int, "confidence": float}
        return table.astype({"label": pd.Series(self.classes_).dtype, **types})

    def stream(self, fps: float | None = None) -> Stream:
        """A new live stream to `push` frames into. Give `fps` if it differs from the training data's."""
        check_is_fitted(self, "threshold_")
        return Stream(self, self.fps if fps is None else fps)

    def trace(self, frames: Any, fps: float | None = None) -> pd.DataFrame:
        """Why it fired: each tick's frame and "features", and each class's "plain", "relative" and "chance"."""
        live, names = self.stream(fps), [("features", n) for n in range(self.encoder_.axes.shape[1])]
        columns = pd.MultiIndex.from_tuples([*names, *product(["plain", "relative", "chance"], self.classes_.tolist())])
        live.log = log = [np.empty((0, 1 + len(columns)))]
        live.extend(frames)
        rows = np.concatenate(log)
        return pd.DataFrame(rows[:, 1:], pd.Index(rows[:, 0].astype(int), name="frame"), columns)

    def evidence(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For windows of features and scores: how much the body moved, and each class's best recent plain score."""
        X, C = X.reshape(len(X), len(self.lags_), -1), len(self.classes_)
        calm = (X[:, :-2] + X[:, 1:-1] + X[:, 2:])[..., : -2 * C] / 3  # Jitter cancels, and movement does not.
        moves = calm - calm[:, :1]
        return np.sqrt((moves * moves).sum(axis=2).max(axis=1)), X[:, :5, -2 * C : -C].min(axis=1)

    def judge(self, rows: np.ndarray, networks: Sequence[Network]) -> np.ndarray:
        """The chance that each class ends, at every row of features and scores that has a whole window behind it."""
        ticks = np.arange(self.lags_[-1], len(rows))
        X = windows((rows - self.mean_) / self.scale_, ticks, self.lags_)
        stir, scores = self.evidence(windows(rows, ticks, self.lags_))
        chances = sum(network.chances(X) for network in networks) * expit((self.ceilings_ - scores) / 0.15)
        return (chances * (stir > self.stillness_)[:, None] / len(networks)).astype(np.float32)

    def _recordings(self, recordings: Any, kind: str, dims: int | None = None) -> list[np.ndarray]:
        arrays = []
        for n, frames in enumerate(as_clips(recordings)):
            if np.ndim(frames) == 2 and len(frames) == len(self.skeleton.joints):
                raise ValueError(f"{kind} {n} is a single frame. To give one recording, put it in a list.")
            arrays.append(check_recording(frames, f"{kind} {n}", self.skeleton, dims))
            dims = arrays[0].shape[2]
        return arrays

    def _begin(self, clips: list[np.ndarray], names: list[str], labels: np.ndarray) -> np.ndarray:
        check_settings(self.threshold, fps=self.fps, effort=self.effort)
        for name, clip in zip(names, clips, strict=True):
            if len(clip) < _FEWEST_FRAMES:
                raise ValueError(f"{name} is too short: a gesture needs {_FEWEST_FRAMES} frames, from start to end.")
            if lost_joints(clip).all():
                raise ValueError(f"{name} has no tracked frame. Leave it out.")
        self.__dict__.pop("threshold_", None)  # An interrupted refit must not pass for a fitted detector.
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self.dims_, self.encoder_ = clips[0].shape[2], Encoder(self.skeleton, clips)
        return classes


def _check_groups(groups: Any, n: int, kind: str) -> np.ndarray | None:
    if groups is not None and np.shape(groups) != (n,):
        raise ValueError(f"groups needs one value for each of the {n} {kind}, but its shape is {np.shape(groups)}.")
    return None if groups is None else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]


def _check_events(events: Any, lengths: list[int]) -> pd.DataFrame:
    table = pd.DataFrame(events)
    if not len(table) or not {"recording", "label", "start", "end"} <= set(table.columns):
        raise ValueError("events must be a table with a row for each gesture: recording, label, start and end.")
    numbers = table[["recording", "start", "end"]].apply(pd.to_numeric, errors="coerce").astype(float)
    limit = numbers["recording"].map(dict(enumerate(lengths)))
    faults = {
        "has no label": table["label"].isna(),
        "needs whole numbers for recording, start and end": (numbers % 1 != 0).any(axis=1),
        f"names a recording that is not among the {len(lengths)} given, which count from 0": limit.isna(),
        "needs 0 <= start < end <= its recording's length": ~numbers.eval("0 <= start < end <= @limit"),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise ValueError(f"Row {rows.idxmax()} of events {fault}: {table.iloc[rows.argmax()].to_dict()}.")
    return numbers.assign(label=table["label"]).drop_duplicates().sort_values(["recording", "end"], kind="stable")


def make_detector(skeleton: Skeleton, fps: float = 30, **settings: Any) -> Detector:
    """The recommended detector, for recordings at `fps` frames a second. `settings` are `Detector`'s.

    >>> from skelnb.datasets import make_synthetic
    >>> data = make_synthetic(n_classes=2, n_subjects=3)
    >>> detector = make_detector(data.skeleton, effort=0.2).fit(data.clips, data.labels, data.subjects)
    >>> detector.detect(np.concatenate([data.clips[0]] * 3 + [data.clips[0][:1]] * 20)).label.tolist()
    ['wave', 'wave', 'wave']
    """
    return Detector(skeleton, fps, **settings)
