"""A small network that reads the recent features and scores, and says which gesture is ending now."""

from itertools import pairwise

import numpy as np
from scipy.special import softmax

from ...stored import Stored
from .kernels import affine

_HIDDEN, _BATCH = (192, 96), 256
_RATE, _DECAY, _NOISE = 5e-3, 0.2, 0.6  # Adam's first step size, the weights' decay, and the noise on the inputs.


def windows(rows: np.ndarray, ticks: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """For each tick, the rows that lie `lags` before it, side by side."""
    return rows[ticks[:, None] - lags].reshape(len(ticks), -1)


class Network(Stored):
    """Layers of rectified units and a softmax, trained by Adam on the windows that end at some ticks.

    `targets` is (all ticks, classes + 1), and its last column is the chance that nothing ends.
    """

    def __init__(
        self, rows: np.ndarray, targets: np.ndarray, ticks: np.ndarray, lags: np.ndarray, steps: int, seed: int
    ) -> None:
        rng = np.random.default_rng(seed)
        sizes = [rows.shape[1] * len(lags), *_HIDDEN, targets.shape[1]]
        self.weights = [rng.standard_normal((a, b), np.float32) * a**-0.5 for a, b in pairwise(sizes)]
        self.biases = [np.zeros(b, np.float32) for b in sizes[1:]]
        self.biases[-1] += np.log(targets.mean(axis=0) + 1e-6)
        values = self.weights + self.biases
        means, squares = [0 * value for value in values], [0 * value for value in values]
        noise = _NOISE * rng.standard_normal((16 * _BATCH, sizes[0]), np.float32)
        for step in range(1, steps + 1):
            batch, first = rng.choice(ticks, _BATCH), rng.integers(15 * _BATCH)
            layers = [windows(rows, batch, lags) + noise[first : first + _BATCH]]
            for W, b in zip(self.weights[:-1], self.biases[:-1], strict=True):
                layers.append(np.maximum(layers[-1] @ W + b, 0))
            error = softmax(layers[-1] @ self.weights[-1] + self.biases[-1], axis=1) - targets[batch]
            error[np.abs(error) < 1e-6] = 0  # Subnormal numbers are slow.
            slopes = list(values)
            for n in reversed(range(len(layers))):
                slopes[n], slopes[len(layers) + n] = layers[n].T @ error, error.sum(axis=0)
                error = (error @ self.weights[n].T) * (layers[n] > 0) if n else error
            rate = _RATE * min(step / 30, 1 - step / steps)
            for value, slope, mean, square in zip(values, slopes, means, squares, strict=True):
                mean += 0.1 * (slope + 1e-12 - mean)
                square += max(0.01, 1 / step) * (slope * slope + 1e-12 - square)
                value -= rate * (mean / np.sqrt(square) + _DECAY * value)

    def chances(self, X: np.ndarray) -> np.ndarray:
        """The chance that each class is ending, for each window."""
        for n, (W, b) in enumerate(zip(self.weights, self.biases, strict=True)):
            X = affine(np.maximum(X, 0) if n else X, W, b)
        odds = np.exp(X - X.max(axis=1, keepdims=True))
        return odds[:, :-1] / odds.sum(axis=1, keepdims=True)
