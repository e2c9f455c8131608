"""Streaming DA-DTW: how well each class's columns match the steps that have just arrived."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.cluster.vq import kmeans2

from ...stored import Stored
from .kernels import advance, column_minima

POINTS = 32  # For each column, however many examples there are.
FLOOR = np.float32(0.05)  # Distances well below this are all as good as each other. Stored answers depend on it.


class Templates(Stored):
    """The columns of every class, side by side, made from one array of (examples, columns, features) a class."""

    def __init__(self, classes: Sequence[np.ndarray]) -> None:
        self.edges = np.cumsum([0, *(examples.shape[1] for examples in classes)])
        columns = [_condensed(column) for examples in classes for column in examples.swapaxes(0, 1)]
        self.points = np.ascontiguousarray(np.stack(columns, axis=2), np.float32)
        self.squares = (self.points**2).sum(axis=1)

    def start(self) -> np.ndarray:
        """The state that `scores` begins with."""
        return np.full((2, 5, self.edges[-1]), np.inf, np.float32)

    def scores(self, X: np.ndarray, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows of X, each class's plain score and each one's relative score; and the spans of the plain warps."""
        costs = np.log(column_minima(X, self.points, self.squares) + FLOOR)
        plain, spans = advance(costs, self.edges, state[0])
        relative, _ = advance(costs - costs.min(axis=1, keepdims=True), self.edges, state[1])
        return np.hstack([X, plain, relative]), spans


def parts(rows: np.ndarray, n_classes: int) -> list[np.ndarray]:
    """Views of the features, the plain scores and the relative scores in rows from `Templates.scores`."""
    return [rows[..., : -2 * n_classes], rows[..., -2 * n_classes : -n_classes], rows[..., -n_classes:]]


def _condensed(points: np.ndarray) -> np.ndarray:
    """A fixed number of points that stand for a column, so that more clips do not slow a stream."""
    centres = points[np.linspace(0, len(points) - 1, POINTS).round().astype(int)]
    with warnings.catch_warnings(action="ignore"):  # An empty cluster keeps its centre, which does no harm.
        return kmeans2(points, centres, iter=4)[0] if len(points) > POINTS else centres
