"""A fitted detector at work. `detect` and `push` both go through `Stream.extend`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...checks import check_frames
from ...proportions import Proportions
from ...skeleton import Skeleton
from ...stored import Stored
from ..classifier import SkeletonClassifier
from .encoding import LAG, Encoder, padded
from .kernels import pick_peaks
from .network import Ensemble
from .templates import Templates

_PATIENCE = 0.5  # Seconds without a body, after which the stream begins afresh.
_BLOCK = 512  # Frames that are worked on together.
_ORDER_SECONDS = 3  # Of tracked frames, by which a stream's order of joints is judged.
_SPANS = (1, 1.7)  # Multiples of a warp's span that the classifier is shown: a slow gesture began before its warp.
_RETRY = 0.25  # In gestures: how long a class waits after a peak that was not confirmed.


class Event(NamedTuple):
    """A gesture in frames start to end - 1, announced on the arrival of frame `fired`."""

    label: Any
    start: int
    end: int
    fired: int
    confidence: float


@dataclass
class Model(Stored):
    """All that a stream needs of its detector."""

    encoder: Encoder
    rate: float  # Steps a second.
    lengths: np.ndarray  # Each class's usual length, in steps.
    templates: Templates
    ensemble: Ensemble
    proportions: Proportions
    classifier: SkeletonClassifier
    sure: float  # A peak that is no higher than this stands only if the classifier confirms it.

    def confirms(self, frames: np.ndarray, label: Any) -> bool:
        """Whether the classifier takes these frames for a known clip of this class."""
        try:
            [answer] = self.classifier.assess([frames]).itertuples()
        except ValueError:  # They show no proper body.
            return False
        return answer.known and answer.label == label


@contextmanager
def _named(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(str(error).replace("clip 0", name).partition(" To give one clip")[0]) from None


def check_recording(frames: Any, name: str, skeleton: Skeleton, dims: int | None = None) -> np.ndarray:
    """A recording as floats of (frames, joints, dims), with its lost frames and joints left in."""
    with _named(name):
        array = check_frames(frames, 0, skeleton, dims)
        if np.size(frames) > array.size and len(array) > 1:  # Read confidences frame by frame, as `push` must.
            rows = np.asanyarray(skeleton.arranged(frames))[:, None]
            array = np.concatenate([check_frames(row, 0, skeleton, array.shape[2]) for row in rows])
    return np.ascontiguousarray(array, float)


class Stream:
    """Takes frames as they come, in constant memory. Make one with `Detector.stream`."""

    def __init__(self, model: Model, labels: list[Any], fps: float, threshold: float) -> None:
        self.model = model
        self.labels = labels
        self.fps = fps
        self.threshold = threshold
        self.stride = fps / model.rate  # Frames a step.
        self.n_frames = 0
        self.last_seen = -np.inf
        self.unchecked: list[np.ndarray] | None = []  # The first tracked frames, until their order has passed.
        self.log: list[np.ndarray] | None = None

    def push(self, frame: Any) -> list[Event]:
        """Take one frame, as (joints, 2 or 3) or as a flat row, or None if nobody was seen. Returns its events."""
        shape = self.model.encoder.rest.shape
        frame = np.full(shape, np.nan) if frame is None else np.asanyarray(frame)
        if frame.ndim != 1 and frame.shape[:-1] != shape[:1]:
            raise ValueError(f"frame {self.n_frames} has shape {frame.shape}, not {shape}.")
        return self.extend(frame[None], f"frame {self.n_frames}")

    def extend(self, frames: Any, name: str = "The recording") -> list[Event]:
        """Take several frames at once: the same events as pushing each, sooner."""
        if not len(frames):
            return []
        encoder = self.model.encoder
        frames = check_recording(frames, name, encoder.skeleton, encoder.rest.shape[1])
        tracked = encoder.seen(frames).any(axis=1)
        if self.unchecked is not None:
            wanted = int(_ORDER_SECONDS * self.fps) + 1
            self.unchecked += list(frames[tracked][: wanted - len(self.unchecked)])
            if len(self.unchecked) == wanted:
                self.check_order()
        numbers = self.n_frames + np.arange(len(frames))
        last_seen = np.maximum.accumulate(np.append(self.last_seen, np.where(tracked, numbers, -np.inf)))
        present = numbers - last_seen[1:] <= _PATIENCE * self.fps
        was_present = numbers - 1 - last_seen[:-1] <= _PATIENCE * self.fps
        self.n_frames += len(frames)
        self.last_seen = last_seen[-1]
        events = []
        cuts = np.flatnonzero((present != was_present) | (np.arange(len(frames)) % _BLOCK == 0))
        for first, stop in zip(cuts, [*cuts[1:], len(frames)], strict=True):
            if present[first]:
                if not was_present[first]:
                    self._begin(frames[first : first + 1], int(numbers[first]))
                events += self._advance(frames[first:stop], int(numbers[first]) - self.origin)
        return events

    def check_order(self) -> None:
        """Refuse a stream whose first frames have their joints in another order. `extend` does so after a while."""
        frames, self.unchecked = self.unchecked, []
        if frames:
            with _named("The stream"):
                self.model.proportions.check([np.array(frames)], units=False)
        self.unchecked = None

    def _begin(self, frame: np.ndarray, number: int) -> None:
        """Start afresh, as if the body had been standing there."""
        model = self.model
        self.origin = self.last_end = number
        self.n_steps = 0
        self.frames = frame[:0]
        self.body = model.encoder.start()
        self.warps = model.templates.start()
        self.peaks = np.zeros((3, len(self.labels)))
        self.pose = model.encoder.follow(frame, self.fps, self.body)  # The last frame's.
        self.poses = padded(self.pose, LAG - 1)  # The last steps'.
        X = model.encoder.features(padded(self.pose, LAG + model.lengths.max()))
        self.rows = padded(model.templates.scores(X, self.warps)[0][-1:], model.ensemble.lags[-1] - 1)

    def _advance(self, frames: np.ndarray, done: int) -> list[Event]:
        """Take frames that follow `done` others since the stream began afresh."""
        model = self.model
        longest = int(2 * max(_SPANS) * model.lengths.max() * self.stride) + 2
        self.frames = np.concatenate([self.frames[-longest:], frames])
        poses = np.concatenate([self.pose, model.encoder.follow(frames, self.fps, self.body)])
        self.pose = poses[-1:]
        times = np.arange(self.n_steps, int((done + len(frames)) / self.stride) + 2) * self.stride
        times = times[times <= done + len(frames) - 1]
        if not len(times):
            return []
        arrivals = np.ceil(times).astype(int)  # The frame that completes each step.
        later = poses[arrivals - done + 1]
        between = later + (arrivals - times)[:, None, None] * (poses[arrivals - done] - later)
        poses = np.concatenate([self.poses, between])
        new_rows, spans = model.templates.scores(model.encoder.features(poses), self.warps)
        rows = np.concatenate([self.rows, new_rows])
        self.poses = poses[-LAG:]
        self.rows = rows[len(times) :]
        self.n_steps += len(times)
        chances = model.ensemble.probabilities(rows)
        events = list(self._detections(chances, spans, arrivals + self.origin, self.origin + done + len(frames)))
        if self.log is not None:
            self.log.append(np.column_stack([arrivals + self.origin, new_rows, chances]))
        return events

    def _detections(self, chances: np.ndarray, spans: np.ndarray, arrivals: np.ndarray, n_read: int) -> Iterator[Event]:
        """The peaks that the classifier confirms. `self.frames` ends with frame number n_read - 1."""
        sure = self.model.sure
        for t, frame in enumerate(arrivals.tolist()):
            last, spent, wait = self.peaks.copy()
            [c] = pick_peaks(chances[t : t + 1], self.model.lengths, self.threshold, self.peaks)
            if c < 0:
                continue
            span = float(spans[t, c]) * self.stride
            starts = [min(max(frame + 1 - round(times * span), self.last_end), frame) for times in _SPANS]
            peak = float(last[c])
            clips = ((start, self.frames[start - n_read :][: frame + 1 - start]) for start in dict.fromkeys(starts))
            accepted = (start for start, clip in clips if peak > sure or self.model.confirms(clip, self.labels[c]))
            if (start := next(accepted, None)) is not None:
                self.last_end = frame + 1
                yield Event(self.labels[c], start, frame + 1, frame, peak)
            else:  # As if there had been no peak, except that this class waits a little before it tries again.
                wait[c] = _RETRY * self.model.lengths[c]
                self.peaks[1:] = spent, wait
