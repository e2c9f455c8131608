"""Finding and counting gestures in a stream. It is ours, not a paper's: notebook 12 derives it."""

from itertools import product
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ...checks import as_clips, check_clips, check_labels
from ...datasets.folds import check_groups, deal
from ...features import resample
from ...proportions import Proportions
from ...repair import lost_joints
from ...skeleton import Skeleton
from ...stored import Stored
from ..classifier import SkeletonClassifier
from ..classifier.folds import spread
from ..classifier.mirroring import mirror_clips
from ..classifier.tidying import trim_idle
from .augmentation import Segment
from .encoding import Encoder
from .stream import Event, Model, Stream, check_recording
from .training import FOLDS, FROM_FEW, FROM_MANY, cut, train

_FEWEST_FRAMES = 3
_STRICTEST = 0.6  # The most familiarity that a detection needs, however alike the examples are.
_FEW = 40  # Examples of a class. The classifier learns from no more, and the networks need more to be trusted alone.


class Detector(Stored, BaseEstimator):
    """Streaming DA-DTW, whose recent scores and features are judged by three small networks.

    Parameters
    ----------
    skeleton : the recordings' Skeleton.
    fps : the frames a second of any recording whose own rate is not given.
    threshold : the confidence that a detection needs. By default `threshold_`, which `fit` chooses. It needs no refit.
    effort : scales the length of the simulated streams, and so the time that fitting takes.
    random_state : seeds those streams and the networks.
    mirror : which classes to learn for either hand, as in `make_classifier`.
    """

    def __init__(
        self,
        skeleton: Skeleton,
        fps: float = 30,
        threshold: float | None = None,
        effort: float = 1.0,
        random_state: int | None = 0,
        mirror: Any = "auto",
    ) -> None:
        self.skeleton = skeleton
        self.fps = fps
        self.threshold = threshold
        self.effort = effort
        self.random_state = random_state
        self.mirror = mirror

    def fit(self, clips: Any, labels: Any, groups: Any = None, background: Any = None, fps: Any = None) -> Self:
        """Learn from clips of one gesture each, each clip's person, and a list of recordings with no gesture.

        `fps` is one rate, or one for each clip and then for each background recording.
        """
        clips = check_clips(clips, self.skeleton)
        events = pd.DataFrame({"label": check_labels(labels, len(clips)), "person": check_groups(groups, len(clips))})
        for n, clip in enumerate(clips):
            if len(clip) < _FEWEST_FRAMES:
                raise ValueError(f"clip {n} is too short: a gesture needs {_FEWEST_FRAMES} frames.")
        idle = [] if background is None else self._recordings(background, "background", clips[0].shape[2])
        clips = [trim_idle(np.asarray(clip), self.skeleton.hands) for clip in clips]
        events = events.assign(recording=range(len(clips)), start=0, end=[len(clip) for clip in clips])
        return self._learn(clips + idle, events, fps, n_cut=len(clips))

    def fit_recordings(self, recordings: Any, events: pd.DataFrame, groups: Any = None, fps: Any = None) -> Self:
        """Learn from uncut recordings, a table of recording, label, start and end, and each recording's person.

        `fps` is one rate, or one for each recording.
        """
        recordings = self._recordings(recordings, "recording")
        events = check_events(events, [len(frames) for frames in recordings])
        for row, (r, start, end) in events[["recording", "start", "end"]].iterrows():
            if lost_joints(recordings[r][start:end]).all():
                raise ValueError(f"Row {row} of events has no tracked frame. Leave it out.")
        people = check_groups(groups, len(recordings), "recordings")
        return self._learn(recordings, events.assign(person=people[events["recording"]]), fps, n_cut=0)

    def detect(self, frames: Any, fps: float | None = None) -> pd.DataFrame:
        """The events in a recording of (frames, joints, 2 or 3): label, start, end, fired and confidence."""
        live = self.stream(fps)
        table = pd.DataFrame(live.extend(frames), columns=Event._fields)
        live.check_order()  # The recording may be too short for the stream to have done so.
        types = {"start": int, "end": int, "fired": int, "confidence": float}
        return table.astype({"label": pd.Series(self.classes_).dtype, **types})

    def stream(self, fps: float | None = None) -> Stream:
        """A new live stream to `push` frames into, at `fps` frames a second if that is not the detector's own."""
        check_is_fitted(self, "model_")
        [rate] = self._rates(fps, 1)
        return Stream(self.model_, self.classes_.tolist(), rate, float(self.threshold or self.threshold_))

    def trace(self, frames: Any, fps: float | None = None) -> pd.DataFrame:
        """For each time step, by its frame: the "features", and each class's "plain", "relative" and "chance"."""
        live = self.stream(fps)
        features = [("features", n) for n in range(self.model_.encoder.axes.shape[1])]
        columns = pd.MultiIndex.from_tuples([*features, *product(["plain", "relative", "chance"], live.labels)])
        live.log = log = [np.empty((0, 1 + len(columns)))]
        live.extend(frames)
        rows = np.concatenate(log)
        return pd.DataFrame(rows[:, 1:], pd.Index(rows[:, 0].astype(int), name="frame"), columns)

    def _rates(self, fps: Any, n: int) -> list[float]:
        """Each of n recordings' frames a second. The detector's settings are checked on the way."""
        if self.threshold is not None and not (isinstance(self.threshold, Real) and 0 < float(self.threshold) < 1):
            raise ValueError(f"threshold must be None or lie between 0 and 1, not {self.threshold!r}.")
        if np.shape(fps) not in [(), (n,)]:
            raise ValueError(f"fps must be one number, or one for each of {n} recordings, not shape {np.shape(fps)}.")
        rates = [self.fps if pd.isna(rate) else rate for rate in (list(fps) if np.ndim(fps) else [fps] * n)]
        for name, value in [("effort", self.effort), *(("fps", rate) for rate in [self.fps, *rates])]:
            if not isinstance(value, Real) or not 0 < float(value) < np.inf:
                raise ValueError(f"{name} must be a number above 0, not {value!r}.")
        return rates

    def _recordings(self, recordings: Any, kind: str, dims: int | None = None) -> list[np.ndarray]:
        arrays = []
        for n, frames in enumerate(as_clips(recordings)):
            if np.ndim(frames) == 2 and len(frames) == len(self.skeleton.joints) and np.shape(frames)[1] <= 5:
                raise ValueError(f"{kind} {n} is a single frame. To give one recording, put it in a list.")
            arrays.append(check_recording(frames, f"{kind} {n}", self.skeleton, dims))
            dims = arrays[0].shape[2]
        return arrays

    def _learn(self, recordings: list[np.ndarray], events: pd.DataFrame, fps: Any, n_cut: int) -> Self:
        """The first n_cut recordings are clips. `events` has recording, label, start, end and person."""
        rates = self._rates(fps, len(recordings))
        labels, classes = np.unique(check_labels(events["label"], len(events)), return_inverse=True)
        people = events["person"].to_numpy(str)
        folds = deal(classes, people if len(set(people)) >= FOLDS else None, FOLDS)
        spans = events[["recording", "start", "end"]].to_numpy()

        # The classifier knows how much fingers count, which classes a mirror leaves alone, and which are held poses.
        few = spread(classes, per_class=_FEW)
        examples = check_clips([recordings[r][a:b] for r, a, b in spans[few]], self.skeleton, recordings[0].shape[2])
        classifier = SkeletonClassifier(self.skeleton, self.mirror).fit(examples, labels[classes[few]], people[few])
        encoder = Encoder(self.skeleton, examples, classifier.features_.finger_scale_)
        mirrored = np.isin(labels, classifier.mirrored_)
        held = (classifier.least_movement_ == 0) & (n_cut > 0)  # In a recording, the marks say when to announce one.

        clips: list[Segment] = []
        real: list[Segment] = []
        for n, frames in enumerate(recordings):
            own = spans[:, 0] == n
            stretch = self.fps / rates[n]
            marks = np.c_[classes[own], np.floor(spans[own, 1] * stretch), np.ceil(spans[own, 2] * stretch)].astype(int)
            sides = [frames]
            if (mirrored[classes[own]] if n < n_cut else mirrored).all():
                sides += mirror_clips(sides, self.skeleton, classifier.sideways_ or 0)
            for side in sides:
                poses = resample(encoder.poses(side, rates[n]), int(np.ceil(len(side) * stretch))).astype(np.float32)
                for (c, start, end), fold in zip(marks, folds[own], strict=True):
                    clips.append(Segment(poses[start:end], np.array([[c, 0, end - start]]), fold))
                real += cut(poses, marks, folds[own]) if n >= n_cut else []

        style = FROM_FEW if n_cut or len(events) <= _FEW * len(labels) else FROM_MANY
        calibration = classifier.calibration_
        calibration.threshold = min(calibration.threshold - style.leniency, _STRICTEST)
        calibration.allowance = 0.0  # In a stream, most of what the classifier is shown is no gesture.
        rng = np.random.default_rng(self.random_state)
        learned = train(encoder, clips, real, held, style, self.fps, self.effort, rng)
        self.model_ = Model(encoder, *learned, Proportions.of(examples, self.skeleton), classifier, style.sure)
        self.classes_ = labels
        self.threshold_ = style.threshold
        return self


def check_events(events: Any, lengths: list[int]) -> pd.DataFrame:
    """A table of events in recordings of these lengths, in order of time. A bad row is named by its index."""
    table = pd.DataFrame(events)
    if not len(table) or not {"recording", "label", "start", "end"} <= set(table.columns):
        raise ValueError("events must be a table with a row for each gesture: recording, label, start and end.")
    numbers = table[["recording", "start", "end"]].apply(pd.to_numeric, errors="coerce").astype(float)
    _, start, end = numbers.to_numpy().T
    limit = numbers["recording"].map(dict(enumerate(lengths))).to_numpy(float)
    faults = {
        "has no label": table["label"].isna().to_numpy(),
        "needs whole numbers for recording, start and end": (numbers.to_numpy() % 1 != 0).any(axis=1),
        f"names a recording that is not among the {len(lengths)} given, which count from 0": np.isnan(limit),
        "needs 0 <= start < end <= its recording's length": (start < 0) | (start >= end) | (end > limit),
        f"is too short, as a gesture needs {_FEWEST_FRAMES} frames": end - start < _FEWEST_FRAMES,
    }
    for fault, rows in faults.items():
        if rows.any():
            row = table.iloc[rows.argmax()]
            raise ValueError(f"Row {row.name} of events {fault}: {row.to_dict()}.")
    table = numbers.astype(int).assign(label=table["label"].to_numpy())
    return table.drop_duplicates().sort_values(["recording", "end"], kind="stable")


def make_detector(skeleton: Skeleton, fps: float = 30, **settings: Any) -> Detector:
    """The recommended detector, for recordings at `fps` frames a second. `settings` are `Detector`'s.

    >>> from skelnb.datasets import make_synthetic
    >>> data = make_synthetic(n_classes=2, n_subjects=3)
    >>> detector = make_detector(data.skeleton, effort=0.2).fit(data.clips, data.labels, data.subjects)
    >>> detector.detect(np.concatenate([data.clips[0]] * 3 + [data.clips[0][:1]] * 20)).label.tolist()
    ['wave', 'wave', 'wave']
    """
    return Detector(skeleton, fps, **settings)
