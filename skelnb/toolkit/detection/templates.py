"""Streaming DA-DTW: how well each class's columns match the frames that have just arrived."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.vq import vq

from ...stored import Stored
from .kernels import advance, column_minima

POINTS = 32  # For each column, however many examples there are.
FLOOR = np.float32(0.05)  # Distances well below this are all as good as each other.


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

    def costs(self, X: np.ndarray) -> np.ndarray:
        """The logarithm of each frame's column minima, as (frames, columns)."""
        return np.log(column_minima(X, self.points, self.squares) + FLOOR)

    def scores(self, X: np.ndarray, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class's plain score and then each one's relative score, and the spans of the plain warps."""
        costs = self.costs(X)
        plain, spans = advance(costs, self.edges, state[0])
        relative, _ = advance(costs - costs.min(axis=1, keepdims=True), self.edges, state[1])
        return np.hstack([plain, relative]), spans


def _condensed(points: np.ndarray) -> np.ndarray:
    """A fixed number of points that stand for a column, by k-means, so that more clips do not slow a stream."""
    centres = points[np.linspace(0, len(points) - 1, POINTS).round().astype(int)]
    for _ in range(4 * (len(points) > POINTS)):
        members = vq(points, centres)[0] == np.arange(len(centres))[:, None]
        centres = (members @ points + 1e-3 * centres) / (members.sum(axis=1, keepdims=True) + 1e-3)
    return centres
