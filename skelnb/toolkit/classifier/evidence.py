"""How the recipe's two views vote, and what their votes are worth on clips held out. See notebook 09."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from ...dtw.warping import accumulate, squared_distances
from ...stored import Stored

WARPING_WEIGHT = 0.5
_WITHIN, _MOST_RIVALS = 0.4, 4  # Only the best few classes, this close to the ridge's best, are warped.
_FAR = 1.0  # The most that a log distance counts for, and what it is taken to be for the other classes.
_NEAREST = 0.01  # Keeps the logarithm finite for a training clip.
REJECTED_SHARE = 0.11  # Of held-out clips of known classes.
_NEARER, _REMOTENESS = 0.15, 0.35  # What the two log distances count for in familiarity, beside the ridge's lead.
_FEWEST_HELD_OUT, _USUAL_LOG = 6, 2.3
# One person's takes would set a threshold that nobody else could meet. Several people's come out near this.
_STRICTEST = -0.2


def warped_distances(queries: np.ndarray, examples: np.ndarray) -> np.ndarray:
    """DA-DTW's Eq. 9 from each of some (clips, M, D) to one class's examples."""
    points = examples.reshape(-1, examples.shape[2])
    norms, total = np.einsum("nk,nk->n", points, points), np.empty((examples.shape[1], queries.shape[1]))
    costs = (squared_distances(points, query, norms).reshape(len(examples), *total.shape) for query in queries)
    return np.array([accumulate(cost.min(axis=0), total) for cost in costs])


def _rivals(ridge: np.ndarray) -> np.ndarray:
    best = np.sort(ridge, axis=1)[:, -_MOST_RIVALS:]
    return ridge >= np.maximum(best[:, -1:] - _WITHIN, best[:, :1])


@dataclass
class Evidence:
    """(clips, classes) ridge scores, and log DA-DTW distances, which are infinite where they were not needed."""

    ridge: np.ndarray
    logs: np.ndarray

    @classmethod
    def gather(cls, Z: np.ndarray, ridge: np.ndarray, examples: Callable[[int], np.ndarray], full: bool) -> Self:
        """Warp clips onto the classes that the ridge leaves in doubt. `familiarity` needs the `full` evidence."""
        rivals = _rivals(ridge)
        if full:
            warped = rivals | (ridge >= np.sort(ridge, axis=1)[:, -2:][:, :1])
        else:
            warped = rivals & (rivals.sum(axis=1, keepdims=True) > 1)
        logs = np.where(rivals, 0.0, np.inf)
        for c in np.flatnonzero(warped.any(axis=0)).tolist():
            logs[warped[:, c], c] = np.log(warped_distances(Z[warped[:, c]], examples(c)) + _NEAREST)
        return cls(ridge, logs)

    @property
    def scores(self) -> np.ndarray:
        """(clips, classes): the highest wins."""
        logs = np.where(_rivals(self.ridge), self.logs, np.inf)
        return self.ridge - WARPING_WEIGHT * np.minimum(logs - logs.min(axis=1, keepdims=True), _FAR)

    def familiarity(self, usual_logs: np.ndarray) -> np.ndarray:
        """(clips,): high if the winner leads in both views, and is as near as it is to its own clips."""
        winners = self.scores.argmax(axis=1)
        won = np.eye(len(usual_logs), dtype=bool)[winners]
        lead = self.ridge[won] - self.ridge.max(axis=1, where=~won, initial=0)
        nearer = np.minimum(self.logs.min(axis=1, where=~won, initial=np.inf) - self.logs[won], 2 * _FAR)
        return lead + _NEARER * nearer - _REMOTENESS * (self.logs[won] - usual_logs[winners])


@dataclass
class Calibration(Stored):
    """What held-out clips showed. The defaults serve where too few could be held out."""

    usual_logs: np.ndarray  # For each class, the log distance of its own clips.
    sharpness: float = 6.0  # Scores are multiplied by this before the softmax.
    threshold: float = 0.0  # The least familiarity of a known clip.

    @classmethod
    def of(cls, evidence: Evidence, classes: np.ndarray) -> Self:
        n, n_classes = evidence.ridge.shape
        own = evidence.logs[np.arange(n), classes]
        seen = np.isfinite(own)
        if seen.sum() < _FEWEST_HELD_OUT:
            return cls(np.full(n_classes, _USUAL_LOG))
        overall = np.median(own[seen])
        usual = np.array([np.median([*own[seen & (classes == c)], overall]) for c in range(n_classes)])
        # As in Platt scaling, one mistake is allowed for: a few clips, all right, do not make for certainty.
        targets, scores = (n * np.eye(n_classes)[classes] + 1 / n_classes) / (n + 1), evidence.scores
        sharpness = minimize_scalar(lambda s: -(targets * log_softmax(s * scores, axis=1)).sum(), bounds=(0.1, 30)).x
        threshold = np.quantile(evidence.familiarity(usual), REJECTED_SHARE, method="weibull")
        strictest = _STRICTEST + _REMOTENESS * overall if n_classes > 1 else np.inf  # A lone class always leads.
        return cls(usual, float(sharpness), float(min(threshold, strictest)))
