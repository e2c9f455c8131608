"""How a detector learns, in five steps: timing, templates, simulated streams, targets and networks.

A clip matches templates that hold it almost perfectly, as no new person will. So the examples are dealt into three
folds, and each fold's streams are scored against the templates of the other two.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from ...features import resample
from .augmentation import ANY_TEMPO, Segment, simulate, varied
from .encoding import LAG, Encoder, padded
from .network import Ensemble, Network, movement
from .templates import POINTS, Templates, parts

FOLDS = 3
_USUAL_STEPS = 24  # In a typical gesture.
_FEWEST_STEPS = 8  # In the quickest class.
_LAGS = np.array([0, 1, 2, 4, 6, 9, 12, 15, 19, 24, 30, 36, 42])  # Stretched to suit the gestures' lengths.
_STEPS_AN_EXAMPLE = 400  # Of simulated streams, within the limits below.
_STEPS_IN_ALL = 40_000, 600_000
_STEPS_A_BATCH = 130
_FEWEST_BATCHES = 250
_SCORE_WEIGHT = 1.5  # Of a standardised score, beside a feature.
_HELD_CEILING = -1.0  # The plain score that halves a held pose's probability: no movement tells it from a rest.
_LEAST_MOVEMENT = 0.6  # Of that in the stillest gestures.


class Style(NamedTuple):
    window: float  # Its length, in gestures.
    precision: float  # A gesture's length, in widths of its target.
    real_share: float  # Of the simulated streams.
    threshold: float
    sure: float  # The probability above which a detection need not be confirmed.
    leniency: float  # Comes off the classifier's threshold, since a detection's frames are cut less well than a clip.


# Many marked events show the networks what else people do, and what precedes a gesture. Clips, or a few, do not.
FROM_MANY = Style(window=2.4, precision=8, real_share=0.8, threshold=0.25, sure=0.4, leniency=0.0)
FROM_FEW = Style(window=1.5, precision=6, real_share=0.2, threshold=0.1, sure=1.0, leniency=0.1)


class Timing(NamedTuple):
    rate: float  # Steps a second.
    stride: float  # Poses a step.
    lengths: np.ndarray  # Each class's usual length, in steps.
    lags: np.ndarray


class Streams(NamedTuple):
    """Simulated streams, end to end."""

    rows: np.ndarray  # Features and scores.
    folds: np.ndarray  # Each row's, or -1 where a stream has no whole window yet.
    events: np.ndarray  # Each one's class, and its first and last rows.


def cut(poses: np.ndarray, events: np.ndarray, folds: np.ndarray) -> Iterator[Segment]:
    """A recording in short segments of one fold each, cut between its events."""
    if not len(events):
        yield from map(Segment, np.array_split(poses, len(poses) // 600 + 1))
        return
    _, starts, ends = events.T
    firsts = np.flatnonzero((np.diff(folds) != 0) | (np.arange(1, len(events)) % 20 == 0)) + 1
    cuts = [0, *(ends[firsts - 1] + np.maximum(starts[firsts], ends[firsts - 1])) // 2, len(poses)]
    for fold, a, b in zip(folds[[0, *firsts]], cuts, cuts[1:], strict=False):
        if b > a:
            yield Segment(poses[a:b], events[(a < ends) & (ends <= b)] - [0, a, a], fold)


def train(
    encoder: Encoder,
    clips: list[Segment],
    real: list[Segment],
    held: np.ndarray,
    style: Style,
    fps: float,
    effort: float,
    rng: Generator,
) -> tuple[float, np.ndarray, Templates, Ensemble]:
    """The steps a second, each class's length in steps, the templates and the networks.

    Each clip holds one event, `real` holds segments of uncut recordings, and `held` marks the classes that are poses.
    """
    classes = np.array([clip.events[0, 0] for clip in clips], int)
    folds = np.array([clip.fold for clip in clips])
    n_steps = effort * np.clip(_STEPS_AN_EXAMPLE * len(clips), *_STEPS_IN_ALL)

    def source(fold: int) -> Iterator[Segment]:
        own = np.flatnonzero((folds == fold) | ~np.isin(classes, classes[folds == fold]))
        examples = [clips[n] for n in own]
        if encoder.hands:  # A held sign is over once the hand has gone.
            without_hands = np.append(~encoder.fingers, True)[:, None]
            examples += [Segment(clips[n].poses * without_hands) for n in own[held[classes[own]]][::5]]
        segments = [segment for segment in real if segment.fold in (fold, -1)]
        return simulate(examples, segments, held, style.real_share, timing.stride, rng)

    timing = _choose_timing(clips, classes, fps, style)
    templates, *without_fold = _build_templates(encoder, clips, classes, folds, timing, rng)
    streams = _score_streams(encoder, [source(fold) for fold in range(FOLDS)], without_fold, timing, n_steps)
    targets = _targets(streams, timing.lengths, held, style)
    ensemble = _train_networks(streams, targets, timing.lags, held, n_steps, rng)
    return timing.rate, timing.lengths, templates, ensemble


def _choose_timing(clips: Sequence[Segment], classes: np.ndarray, fps: float, style: Style) -> Timing:
    frames = pd.Series([len(clip.poses) for clip in clips]).groupby(classes).median().to_numpy()
    stride = max(min(np.median(frames) / _USUAL_STEPS, frames.min() / _FEWEST_STEPS), 1.0)
    lengths = np.clip(np.round(frames / stride), 3, 4 * _USUAL_STEPS).astype(int)
    stretch = max(style.window * np.median(lengths), 1.2 * lengths.max()) / _LAGS[-1]
    lags = np.unique(np.round(_LAGS * stretch ** (_LAGS / _LAGS[-1])).astype(int))
    return Timing(float(fps / stride), stride, lengths, lags)


def _build_templates(
    encoder: Encoder, clips: Sequence[Segment], classes: np.ndarray, folds: np.ndarray, timing: Timing, rng: Generator
) -> list[Templates]:
    """The templates of all the clips, and then those without each fold. Varied copies fill out a small class."""
    counts = np.bincount(classes)
    originals = [resample(clip.poses, max(round(len(clip.poses) / timing.stride), 2)) for clip in clips]
    encoder.fit_axes(originals)
    features = []
    for clip, original, c in zip(clips, originals, classes, strict=True):
        copies = (varied(clip, timing.stride, rng, ANY_TEMPO).poses for _ in range(POINTS // counts[c] - 1))
        versions = [original, *(encoder.restored(copy, timing.rate) for copy in copies)]
        features.append([resample(encoder.features(padded(poses)), timing.lengths[c]) for poses in versions])

    def examples(own: np.ndarray, kept: np.ndarray) -> np.ndarray:
        return np.concatenate([features[n] for n in np.flatnonzero(own & kept if (own & kept).any() else own)])

    return [Templates([examples(classes == c, folds != f) for c in range(len(counts))]) for f in range(-1, FOLDS)]


def _score_streams(
    encoder: Encoder,
    sources: Sequence[Iterator[Segment]],
    templates: Sequence[Templates],
    timing: Timing,
    n_steps: float,
) -> Streams:
    """Score each fold's streams until there are enough steps, and every class has been seen."""
    warm_up = timing.lengths.max()  # Until then, no warp is whole.
    window = timing.lags[-1]
    rows, folds, events = [], [], []
    n_rows = 0
    for fold, (source, own) in enumerate(zip(sources, templates, strict=True)):
        unseen = set(range(len(timing.lengths)))
        wanted = n_steps / FOLDS
        while wanted > 0 or unseen:
            stream = next(source)
            X = encoder.features(padded(encoder.restored(stream.poses, timing.rate), LAG + warm_up + window))
            rows.append(own.scores(X, own.start())[0][warm_up:])
            folds.append(np.repeat([-1, fold], [window, len(stream.poses)]))
            events.append(np.maximum(stream.events - [0, 0, 1], 0) + [0, n_rows + window, n_rows + window])
            n_rows += len(rows[-1])
            wanted -= len(stream.poses)
            unseen -= set(stream.events[:, 0])
    return Streams(np.concatenate(rows), np.concatenate(folds), np.concatenate(events))


def _targets(streams: Streams, lengths: np.ndarray, held: np.ndarray, style: Style) -> np.ndarray:
    """(rows, classes + 1): a narrow bump where a movement ends, and a plateau once a pose has been held a while."""
    targets = np.zeros((len(streams.rows), len(lengths) + 1), np.float32)
    widths = np.maximum(np.minimum(lengths, np.median(lengths)) / style.precision, 1.5)
    for c, start, last in zip(streams.events[:, 0].astype(int), *streams.events[:, 1:].T, strict=True):
        last -= 1  # A peak is seen one step late.
        first = min(start + lengths[c] / 2, last) if held[c] else last
        near = np.arange(int(first - 4 * widths[c]), int(last + 4 * widths[c]) + 1)
        near = near[(near >= 0) & (near < len(targets))]
        targets[near, c] += np.exp(-0.5 * ((near - near.clip(first, last)) / widths[c]) ** 2)
    targets /= np.maximum(targets.sum(axis=1, keepdims=True), 1)
    targets[:, -1] = 1 - targets.sum(axis=1)
    return targets


def _train_networks(
    streams: Streams, targets: np.ndarray, lags: np.ndarray, held: np.ndarray, n_steps: float, rng: Generator
) -> Ensemble:
    """One network without each fold."""
    n_batches = max(int(n_steps / _STEPS_A_BATCH), _FEWEST_BATCHES)
    mean = streams.rows.mean(axis=0)
    scale = streams.rows.std(axis=0) + np.float32(1e-6)
    of_features, *of_scores = parts(scale, len(held))
    # Halfway to whitening: the first principal components count for more than the last, but do not drown them.
    scale = np.concatenate([np.sqrt(of_features * of_features.mean()), np.concatenate(of_scores) / _SCORE_WEIGHT])
    scaled = (streams.rows - mean) / scale
    steps = [np.flatnonzero(~np.isin(streams.folds, [-1, fold])) for fold in range(FOLDS)]
    with threadpool_limits(1):
        networks = Parallel(FOLDS, require="sharedmem")(
            delayed(Network)(scaled, targets, own, lags, n_batches, rng.integers(2**32)) for own in steps
        )
    classes, _, lasts = streams.events.astype(int).T
    moved = pd.Series(movement(parts(streams.rows[lasts[:, None] - lags], len(held))[0])).groupby(classes)
    least_movement = np.where(held, -1, _LEAST_MOVEMENT * moved.quantile(0.1)[~held].min())
    return Ensemble(networks, lags, mean, scale, least_movement, np.where(held, _HELD_CEILING, np.inf))
