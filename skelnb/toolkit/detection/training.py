"""How a detector learns. Each of three folds is rehearsed against the other two's templates, as a stranger would be."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from ...features import resample
from .encoding import LAG, padded
from .kernels import pick_peaks
from .network import Network, windows
from .rehearsal import NOTHING, Take, practice, varied
from .scoring import claim
from .templates import POINTS, Templates

if TYPE_CHECKING:
    from .detector import Detector

FOLDS = 3
_TICKS, _FEWEST_TICKS = 24, 8  # In a typical gesture, and in the quickest class.
_LAGS = np.array([0, 1, 2, 4, 6, 9, 12, 15, 19, 24, 30, 36, 42])  # Stretched to suit the gestures' lengths.
_PRACTICE = 40_000, 600_000  # The fewest and the most ticks; between these, 800 for each example.
_LOWEST_CEILING = -1.3  # One person's examples agree far better than a stranger's will.
# The window's length in gestures, a gesture's length in widths of its target, and the real takes' share of practice.
# Clips say little of what comes before a gesture, or of just where it ends.
_FROM_RECORDINGS, _FROM_CLIPS = (2.4, 8, 0.8), (1.5, 6, 0.2)
_THRESHOLDS = np.arange(15, 51, 5) / 100


def _has_people(groups: Any) -> bool:
    return groups is not None and len(set(groups)) >= FOLDS


def deal(classes: np.ndarray, groups: Any) -> np.ndarray:
    """Each example's fold: by group if there are enough groups, or else by runs of each class."""
    if _has_people(groups):
        return np.unique(groups, return_inverse=True)[1] % FOLDS
    by_class = pd.Series(classes).groupby(classes)
    return (by_class.cumcount() * FOLDS // by_class.transform("size")).to_numpy()


def pieces(poses: np.ndarray, marks: np.ndarray, folds: np.ndarray) -> Iterator[tuple[int, Take]]:
    """A recording in short takes of one fold each, cut between its gestures. One with none serves every fold."""
    if not len(marks):
        parts = np.array_split(poses, len(poses) // 600 + 1)
        yield from ((fold, (part, NOTHING)) for part in parts for fold in range(FOLDS))
        return
    firsts = np.flatnonzero((np.diff(folds) != 0) | (np.arange(1, len(marks)) % 20 == 0)) + 1
    cuts = [0, *(marks[firsts - 1, 2] + np.maximum(marks[firsts, 1], marks[firsts - 1, 2])) // 2, len(poses)]
    for fold, a, b in zip(folds[[0, *firsts]], cuts, cuts[1:], strict=False):
        if b > a:
            yield fold, (poses[a:b], marks[(a < marks[:, 2]) & (marks[:, 2] <= b)] - [0, a, a])


def train(
    model: "Detector", clips: list[np.ndarray], classes: np.ndarray, groups: Any, real: list[tuple[int, Take]]
) -> None:
    """Fit all but the encoder's body, from clips of poses and the takes of uncut recordings."""
    rng, C, folds = np.random.default_rng(model.random_state), len(model.classes_), deal(classes, groups)
    frames = pd.Series(map(len, clips)).groupby(classes).median().to_numpy()
    step = max(min(np.median(frames) / _TICKS, frames.min() / _FEWEST_TICKS), 1.0)
    model.rate_, model.lengths_ = float(model.fps / step), np.clip(np.round(frames / step), 3, 96).astype(int)
    usual = np.median(model.lengths_)
    marked = any(len(marks) for _, (_, marks) in real)
    reach, sharpness, share = _FROM_RECORDINGS if marked else _FROM_CLIPS
    stretch = max(reach * usual, 1.2 * model.lengths_.max()) / _LAGS[-1]
    model.lags_ = np.unique(np.round(_LAGS * stretch ** (_LAGS / _LAGS[-1])).astype(int))
    model.templates_, *strangers = _templates(model, clips, classes, folds, step, rng)

    budget, streams = model.effort * np.clip(800 * len(clips), *_PRACTICE), []
    for fold, templates in enumerate(strangers):
        own = np.flatnonzero((folds == fold) | ~np.isin(classes, classes[folds == fold]))
        examples = [(clips[n], np.array([[classes[n], 0, len(clips[n])]])) for n in own]
        takes = [take for home, take in real if home == fold]
        endless = practice(examples, takes, share, step, int(1.5 * usual), rng)
        streams.append(_rehearse(model, templates, endless, budget / FOLDS))
    rows, targets, ticks, ends = _joined(model, [(f, *one) for f, own in enumerate(streams) for one in own], sharpness)

    # Halfway to whitening: the first principal axes count for more than the last, but do not drown them.
    spread = rows.std(axis=0) + np.float32(1e-6)
    model.mean_, model.scale_ = rows.mean(axis=0), spread / np.float32(1.5)
    model.scale_[: -2 * C] = np.sqrt(spread[: -2 * C] * spread[: -2 * C].mean())
    scaled, steps = (rows - model.mean_) / model.scale_, max(int(budget / 130), 150)
    others = [np.concatenate(ticks[:fold] + ticks[fold + 1 :]) for fold in range(FOLDS)]
    with threadpool_limits(1):
        model.networks_ = Parallel(-1, require="sharedmem")(
            delayed(Network)(scaled, targets, own, model.lags_, steps, rng.integers(2**32)) for own in others
        )
    stirs, scores = zip(*(model.evidence(windows(rows, own, model.lags_)) for own in ends), strict=True)
    model.stillness_ = float(min(np.quantile(stir, 0.1) for stir in stirs) * 0.6)
    # Uncut recordings show the networks what else people do. Clips do not, so a poor match must count against a class.
    usual_worst = [np.quantile(own[:, c], 0.85) for c, own in enumerate(scores)]
    model.ceilings_ = np.maximum(usual_worst, np.inf if marked else _LOWEST_CEILING)
    cap = 1.0 if _has_people(groups) else 0.25  # Held-out runs are easier than the next person will be.
    model.threshold_ = min(_best_threshold(model, rows, ticks, ends), cap)


def _templates(
    model: "Detector", clips: list[np.ndarray], classes: np.ndarray, folds: np.ndarray, step: float, rng: Generator
) -> list[Templates]:
    """The templates of all the clips, and then those without each fold. Varied copies fill out a small class."""
    encoder, counts, shapes = model.encoder_, np.bincount(classes), []
    ticked = [resample(clip, max(round(len(clip) / step), 2)) for clip in clips]
    encoder.fit_axes(ticked)
    for clip, first, c in zip(clips, ticked, classes, strict=True):
        copies = (varied((clip, NOTHING), step, rng)[0] for _ in range(POINTS // counts[c] - 1))
        versions = [first, *(encoder.restored(copy, model.rate_) for copy in copies)]
        shapes.append([resample(encoder.features(padded(poses)), model.lengths_[c]) for poses in versions])

    def examples(own: np.ndarray, kept: np.ndarray) -> np.ndarray:
        return np.concatenate([shapes[n] for n in np.flatnonzero(own & kept if (own & kept).any() else own)])

    return [Templates([examples(classes == c, folds != f) for c in range(len(counts))]) for f in range(-1, FOLDS)]


def _rehearse(model: "Detector", templates: Templates, takes: Iterator[Take], n_ticks: float) -> list[Take]:
    """Rows of features and scores, with their marks, until there are enough ticks and every class has been seen."""
    streams, unseen, warm_up = [], set(range(len(model.classes_))), model.lengths_.max()
    while n_ticks > 0 or unseen:
        poses, marks = next(takes)
        poses = padded(model.encoder_.restored(poses, model.rate_), LAG + warm_up + model.lags_[-1])
        X = model.encoder_.features(poses)
        streams.append((np.hstack([X, templates.scores(X, templates.start())[0]])[warm_up:], marks))
        n_ticks, unseen = n_ticks - len(X) + warm_up + model.lags_[-1], unseen - set(marks[:, 0])
    return streams


def _joined(
    model: "Detector", streams: Sequence[tuple[int, np.ndarray, np.ndarray]], sharpness: float
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray], list[np.ndarray]]:
    """All the rows, their targets, each fold's ticks, and the ticks on which each class's gestures end."""
    rows, C = np.concatenate([own for _, own, _ in streams]), len(model.classes_)
    targets, home, first = np.zeros((len(rows), C + 1), np.float32), np.full(len(rows), -1), 0
    widths = np.maximum(np.minimum(model.lengths_, np.median(model.lengths_)) / sharpness, 1.5)
    ends: list[list[int]] = [[] for _ in range(C)]
    for fold, own, marks in streams:
        ticks, first = first + np.arange(model.lags_[-1], len(own)), first + len(own)
        home[ticks] = fold
        for c, end in zip(marks[:, 0].astype(int), ticks[0] + np.maximum(marks[:, 2] - 1, 0), strict=True):
            near = ticks[np.abs(ticks - end) < 4 * widths[c]]
            targets[near, c] += np.exp(-0.5 * ((near - end + 1) / widths[c]) ** 2)  # A peak is seen one tick late.
            ends[c].append(int(end))
    targets /= np.maximum(targets.sum(axis=1, keepdims=True), 1)
    targets[:, -1] = 1 - targets.sum(axis=1)
    return rows, targets, [np.flatnonzero(home == fold) for fold in range(FOLDS)], [np.array(own) for own in ends]


def _best_threshold(model: "Detector", rows: np.ndarray, ticks: list[np.ndarray], ends: list[np.ndarray]) -> float:
    """The lowest threshold with nearly the best F-score, when each fold is judged by the network that never saw it."""
    chances, merits = np.zeros((len(rows), len(ends)), np.float32), np.zeros(len(_THRESHOLDS))
    for network, own in zip(model.networks_, ticks, strict=True):
        for part in np.array_split(own, len(own) // 2048 + 1):
            chances[part] = model.judge(rows[part[0] - model.lags_[-1] : part[-1] + 1], [network])[part - part[0]]
    for n, threshold in enumerate(_THRESHOLDS):
        fired = pick_peaks(chances.copy(), model.lengths_, threshold, np.zeros((3, len(ends))))
        for c, own in enumerate(ends):
            slack = max(0.3 * model.lengths_[c], 3)
            hits = claim(np.flatnonzero(fired == c), own - slack, own + slack) >= 0
            merits[n] += 2 * hits.sum() / (len(hits) + len(own)) / len(ends)
    return float(_THRESHOLDS[merits >= merits.max() - 0.01].min())
