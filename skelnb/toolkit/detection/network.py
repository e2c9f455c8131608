"""Small networks that read the recent features and scores, and say which gesture is ending now."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit, softmax

from ...stored import Stored
from .kernels import affine
from .templates import parts

_HIDDEN = (192, 96)
_BATCH = 256
_RATE = 5e-3  # Adam's greatest step size.
_DECAY = 0.2  # Of the weights.
_NOISE = 0.8  # On the inputs.
# Stored detectors' answers depend on these.
_RECENT = 5  # The rows of a window in which a class's best plain score is sought.
_GATE_WIDTH = 0.15  # How sharply a probability falls as that score passes its ceiling.


def windows(rows: np.ndarray, steps: np.ndarray, lags: np.ndarray) -> np.ndarray:
    """For each step, the rows that lie `lags` before it, side by side."""
    return rows[steps[:, None] - lags].reshape(len(steps), -1)


class Network(Stored):
    """Layers of rectified units and a softmax, trained by Adam on the windows that end at some steps.

    `targets` is (all steps, classes + 1), and its last column is the probability that nothing ends.
    """

    def __init__(
        self, rows: np.ndarray, targets: np.ndarray, steps: np.ndarray, lags: np.ndarray, n_batches: int, seed: int
    ) -> None:
        rng = np.random.default_rng(seed)
        sizes = [rows.shape[1] * len(lags), *_HIDDEN, targets.shape[1]]
        self.weights = [rng.standard_normal((a, b), np.float32) * a**-0.5 for a, b in pairwise(sizes)]
        self.biases = [np.zeros(b, np.float32) for b in sizes[1:]]
        self.biases[-1] += np.log(targets.mean(axis=0) + 1e-6)
        values = self.weights + self.biases
        means, squares = ([0 * value for value in values] for _ in range(2))
        noise = _NOISE * rng.standard_normal((16 * _BATCH, sizes[0]), np.float32)  # Drawing it afresh would be slow.
        for n in range(1, n_batches + 1):
            batch = rng.choice(steps, _BATCH)
            X = windows(rows, batch, lags) + noise[rng.integers(len(noise) - _BATCH) :][:_BATCH]
            rate = _RATE * min(n / 30, 1 - n / n_batches)
            for value, slope, mean, square in zip(
                values, self._gradients(X, targets[batch]), means, squares, strict=True
            ):
                mean += 0.1 * (slope + 1e-12 - mean)
                square += max(0.01, 1 / n) * (slope * slope + 1e-12 - square)
                value -= rate * (mean / np.sqrt(square) + _DECAY * value)

    def _gradients(self, X: np.ndarray, targets: np.ndarray) -> list[np.ndarray]:
        """Of the cross-entropy, by each layer's weights and then by each one's biases."""
        layers = [X]
        for W, b in zip(self.weights[:-1], self.biases[:-1], strict=True):
            layers.append(np.maximum(layers[-1] @ W + b, 0))
        errors = [softmax(layers[-1] @ self.weights[-1] + self.biases[-1], axis=1) - targets]
        errors[0][np.abs(errors[0]) < 1e-6] = 0  # Subnormal numbers are slow.
        for n in range(len(layers) - 1, 0, -1):
            errors.insert(0, (errors[0] @ self.weights[n].T) * (layers[n] > 0))
        return [layer.T @ error for layer, error in zip(layers, errors, strict=True)] + [e.sum(axis=0) for e in errors]

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """That each class is ending, for each window."""
        for n, (W, b) in enumerate(zip(self.weights, self.biases, strict=True)):
            X = affine(np.maximum(X, 0) if n else X, W, b)
        odds = np.exp(X - X.max(axis=1, keepdims=True))
        return odds[:, :-1] / odds.sum(axis=1, keepdims=True)


@dataclass
class Ensemble(Stored):
    """The networks' mean vote, on rows from `Templates.scores`, for the classes that are plausible at all."""

    networks: list[Network]
    lags: np.ndarray  # How many steps back each row of a window lies.
    mean: np.ndarray
    scale: np.ndarray
    least_movement: np.ndarray  # For each class: with less than this in the window, its probability is zero.
    ceilings: np.ndarray  # For each class: the plain score that halves its probability.

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """That each class is ending, at every row that has a whole window behind it."""
        steps = np.arange(self.lags[-1], len(rows))
        X = windows((rows - self.mean) / self.scale, steps, self.lags)
        features, plain, _ = parts(rows[steps[:, None] - self.lags], len(self.ceilings))
        votes = sum(network.probabilities(X) for network in self.networks) / len(self.networks)
        matches = expit((self.ceilings - plain[:, :_RECENT].min(axis=1)) / _GATE_WIDTH)
        return (votes * matches * (movement(features)[:, None] > self.least_movement)).astype(np.float32)


def movement(features: np.ndarray) -> np.ndarray:
    """How far the body moved in each of (windows, lags, features)."""
    calm = (features[:, :-2] + features[:, 1:-1] + features[:, 2:]) / 3  # Jitter cancels, and movement does not.
    return np.sqrt(((calm - calm[:, :1]) ** 2).sum(axis=2).max(axis=1))
