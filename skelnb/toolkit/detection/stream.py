"""The running state of a detector. `detect` and `push` both go through `Stream.extend`."""

from copy import copy
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .encoding import LAG, check_recording, padded
from .kernels import pick_peaks

if TYPE_CHECKING:
    from .detector import Detector

_PATIENCE = 0.5  # Seconds without a body, after which the stream begins afresh.
_BLOCK = 512  # Frames that are worked on together.


class Event(NamedTuple):
    """A gesture in frames start to end - 1, announced on the arrival of frame `fired`."""

    label: Any
    start: int
    end: int
    fired: int
    confidence: float


def check_settings(threshold: Any, **positive: Any) -> None:
    if threshold is not None and not (isinstance(threshold, Real) and 0 < float(threshold) < 1):
        raise ValueError(f"threshold must be None or lie between 0 and 1, not {threshold!r}.")
    for name, value in positive.items():
        if not isinstance(value, Real) or not 0 < float(value) < np.inf:
            raise ValueError(f"{name} must be a number above 0, not {value!r}.")


class Stream:
    """Takes frames as they come, in constant memory. Make one with `Detector.stream`.

    Frames are resampled to ticks, whose rate suits the gestures and does not depend on the camera's.
    """

    def __init__(self, detector: "Detector", fps: float) -> None:
        check_settings(detector.threshold, fps=fps)
        self.model, self.fps, self.step = copy(detector), fps, fps / detector.rate_  # The copy outlives a refit.
        self.threshold = float(detector.threshold or detector.threshold_)
        self.n_frames, self.last_seen = 0, -np.inf
        self.log: list[np.ndarray] | None = None

    def push(self, frame: Any) -> list[Event]:
        """Take one frame of (joints, 2 or 3), or None if nobody was seen. Returns the events that it completes."""
        shape = self.model.encoder_.rest.shape
        frame = np.full(shape, np.nan) if frame is None else np.asanyarray(frame)
        if frame.ndim != 2 or len(frame) != shape[0]:
            raise ValueError(f"frame {self.n_frames} has shape {frame.shape}, not {shape}.")
        return self.extend(frame[None], f"frame {self.n_frames}")

    def extend(self, frames: Any, name: str = "The recording") -> list[Event]:
        """Take several frames at once: the same events as pushing each, sooner."""
        if not len(frames):
            return []
        frames, events = check_recording(frames, name, self.model.skeleton, self.model.dims_), []
        numbers = self.n_frames + np.arange(-1, len(frames))  # From the frame before these.
        seen = np.where(self.model.encoder_.seen(frames).any(axis=1), numbers[1:], -np.inf)
        latest = np.maximum.accumulate(np.append(self.last_seen, seen))
        present = numbers - latest <= _PATIENCE * self.fps
        self.n_frames, self.last_seen = self.n_frames + len(frames), latest[-1]
        cuts = np.flatnonzero((present[1:] != present[:-1]) | (np.arange(len(frames)) % _BLOCK == 0))
        for first, last in zip(cuts, [*cuts[1:], len(frames)], strict=True):
            if present[first + 1]:
                if not present[first]:
                    self._begin(frames[first : first + 1], int(numbers[first + 1]))
                events += self._advance(frames[first:last], int(numbers[first + 1]) - self.origin)
        return events

    def _begin(self, frame: np.ndarray, number: int) -> None:
        model, encoder = self.model, self.model.encoder_
        self.body, self.warps, self.peaks = (
            encoder.start(),
            model.templates_.start(),
            np.zeros((3, len(model.classes_))),
        )
        self.origin, self.n_ticks, self.last_end = number, 0, number
        self.pose = encoder.follow(frame, self.fps, self.body)
        self.poses = padded(self.pose, LAG - 1)
        X = encoder.features(padded(self.pose, LAG + model.lengths_.max()))
        self.rows = padded(np.hstack([X, model.templates_.scores(X, self.warps)[0]])[-1:], model.lags_[-1] - 1)

    def _advance(self, frames: np.ndarray, done: int) -> list[Event]:
        model = self.model
        poses = np.concatenate([self.pose, model.encoder_.follow(frames, self.fps, self.body)])
        times = np.arange(self.n_ticks, int((done + len(frames)) / self.step) + 2) * self.step
        self.pose, times = poses[-1:], times[times <= done + len(frames) - 1]
        if not len(times):
            return []
        arrivals = np.ceil(times).astype(int)
        later, share = arrivals - done + 1, (arrivals - times)[:, None, None]
        poses = np.concatenate([self.poses, poses[later] + share * (poses[later - 1] - poses[later])])
        X = model.encoder_.features(poses)
        scores, spans = model.templates_.scores(X, self.warps)
        rows = np.concatenate([self.rows, np.hstack([X, scores])])
        chances, before = model.judge(rows, model.networks_), self.peaks[0].copy()
        self.poses, self.rows, self.n_ticks = poses[-LAG:], rows[len(X) :], self.n_ticks + len(X)
        events, fired = [], pick_peaks(chances, model.lengths_, self.threshold, self.peaks)
        if self.log is not None:
            self.log.append(np.column_stack([arrivals + self.origin, X, scores, chances]))
        for t in np.flatnonzero(fired >= 0):
            c, frame = fired[t], int(arrivals[t]) + self.origin
            start = min(max(frame + 1 - round(float(spans[t, c]) * self.step), self.last_end), frame)
            peak, self.last_end = float(chances[t - 1, c] if t else before[c]), frame + 1
            events.append(Event(model.classes_.tolist()[c], start, frame + 1, frame, peak))
        return events
