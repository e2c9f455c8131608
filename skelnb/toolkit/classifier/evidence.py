"""How the ridge and DA-DTW vote, and what their votes are worth on clips held out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from ...dtw.warping import accumulate, squared_distances
from ...stored import Stored

# Stored answers. All were chosen by cross-validation on training clips.
_CLOSE_CALL = 0.4  # A class is a candidate if its ridge score is this close to the best,
_MOST_CANDIDATES = 4  # and among this many.
_WARPING_WEIGHT = 0.5  # Of a candidate's log distance, beside its ridge score.
_LARGEST_LOG_RATIO = 1.0  # The most that a log distance counts for, and what it is taken to be for other classes.
_LEAST_DISTANCE = 0.01  # Keeps the logarithm finite for a training clip.
DISTANCE_WEIGHT = 0.2  # Of the log distance in familiarity, by logistic regression on known and unknown classes.

_REFUSED_SHARE = 0.13  # Of held-out clips. New clips meet a model with more examples, so about a tenth are refused.
_FEWEST_HELD_OUT = 6
_ONE_PERSON_LOG = 1.5  # Where nothing else tells, held-out clips that are nearer than this are one person's.
_NEW_PERSON_LOG = 2.0  # The usual log distance of another person's clip from one person's,
_NEW_PERSON_THRESHOLD = 0.35  # and the familiarity that most of them reach.
_ONE_CLIP_THRESHOLD = 0.15  # The same, where a class has a single clip.
_EARNED = 0.1  # The most familiarity that may be asked of a new person, for each clip of a class beyond the first.


def warped_distances(queries: np.ndarray, examples: np.ndarray) -> np.ndarray:
    """DA-DTW's Eq. 9 from each of some (clips, M, D) to one class's examples."""
    points = examples.reshape(-1, examples.shape[2])
    norms = np.einsum("nk,nk->n", points, points)
    total = np.empty((examples.shape[1], queries.shape[1]))
    costs = (squared_distances(points, query, norms).reshape(len(examples), *total.shape) for query in queries)
    return np.array([accumulate(cost.min(axis=0), total) for cost in costs])


def _among_best(ridge: np.ndarray, n: int) -> np.ndarray:
    return ridge >= np.sort(ridge, axis=1)[:, -n:][:, :1]


def _candidates(ridge: np.ndarray) -> np.ndarray:
    return _among_best(ridge, _MOST_CANDIDATES) & (ridge >= ridge.max(axis=1, keepdims=True) - _CLOSE_CALL)


@dataclass
class Evidence:
    """(clips, classes) ridge scores, and log DA-DTW distances, which are infinite where they were not needed."""

    ridge: np.ndarray
    logs: np.ndarray

    @classmethod
    def gather(cls, Z: np.ndarray, ridge: np.ndarray, examples: Callable[[int], np.ndarray], n_warped: int) -> Self:
        """Warp clips onto the classes that the ridge leaves in doubt, and in any case onto its `n_warped` best."""
        candidates = _candidates(ridge)
        warped = candidates & (candidates.sum(axis=1, keepdims=True) > 1)
        if n_warped:
            warped |= _among_best(ridge, n_warped)
        logs = np.where(candidates, 0.0, np.inf)
        for c in np.flatnonzero(warped.any(axis=0)).tolist():
            logs[warped[:, c], c] = np.log(warped_distances(Z[warped[:, c]], examples(c)) + _LEAST_DISTANCE)
        return cls(ridge, logs)

    @cached_property
    def scores(self) -> np.ndarray:
        """(clips, classes): the highest wins."""
        logs = np.where(_candidates(self.ridge), self.logs, np.inf)
        return self.ridge - _WARPING_WEIGHT * np.minimum(logs - logs.min(axis=1, keepdims=True), _LARGEST_LOG_RATIO)


@dataclass
class Calibration(Stored):
    """What held-out clips showed. The defaults serve where too few could be held out."""

    usual_logs: np.ndarray  # For each class, the log distance of its own clips.
    sharpness: float = 6.0  # The softmax's inverse temperature.
    threshold: float = _ONE_CLIP_THRESHOLD  # The least familiarity of a known clip.
    allowance: float = 0.0  # What is taken off it, where few clips were there to set it.
    n_warped: ClassVar[int] = 1  # Familiarity needs the winner's distance, even where the ridge is sure.

    @classmethod
    def of(cls, evidence: Evidence, classes: np.ndarray, corrections: np.ndarray, alone: bool | None) -> Self:
        """Fit to held-out clips of these true classes, given the `size_corrections` and `by_one_person`."""
        n, n_classes = evidence.ridge.shape
        own = evidence.logs[np.arange(n), classes]
        seen = np.isfinite(own)
        if seen.sum() < _FEWEST_HELD_OUT:
            return cls(np.full(n_classes, _NEW_PERSON_LOG))
        overall = np.median(own[seen])
        expected = overall + np.log(corrections) / 2  # A class of few clips is further from its own new ones.
        fitted = cls(np.array([np.median([*own[seen & (classes == c)], expected[c]]) for c in range(n_classes)]))
        # As in Platt scaling, one mistake is allowed for: a few clips, all right, do not make for certainty.
        targets = (n * np.eye(n_classes)[classes] + 1 / n_classes) / (n + 1)
        best = minimize_scalar(lambda s: -(targets * log_softmax(s * evidence.scores, axis=1)).sum(), bounds=(0.1, 30))
        fitted.sharpness = float(best.x)
        fitted.threshold = float(np.quantile(fitted.familiarity(evidence), _REFUSED_SHARE, method="weibull"))
        if alone is None:
            alone = overall < _ONE_PERSON_LOG
        if alone and n_classes > 1:  # One person's takes say nothing of other people's.
            lenient = _NEW_PERSON_THRESHOLD - DISTANCE_WEIGHT * float(_NEW_PERSON_LOG - overall)
            fitted.threshold = min(fitted.threshold, lenient)
        return fitted

    def allow_for(self, clips_a_class: float) -> None:
        """A few clips are more alike than new ones will be, so they may set only a low threshold."""
        most = _EARNED * (clips_a_class - 1) - DISTANCE_WEIGHT * (_NEW_PERSON_LOG - self.usual_logs.mean())
        self.allowance = max(float(self.threshold - most), 0.0)

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        return softmax(self.sharpness * evidence.scores, axis=1)

    def familiarity(self, evidence: Evidence) -> np.ndarray:
        """(clips,): r - 0.2 ln(d / u), for the winning class's ridge score r, distance d and usual distance u."""
        familiarities = evidence.ridge - DISTANCE_WEIGHT * (evidence.logs - self.usual_logs)
        return familiarities[np.arange(len(familiarities)), evidence.scores.argmax(axis=1)]
