"""Training on random crops and testing by a vote (Du et al., section 2.3)."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from time import perf_counter
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from ..checks import check_array, check_counts, check_labels
from .images import IMAGE_SIZE
from .network import CROP_SIZE, build_network, load_keras

_MARGIN = IMAGE_SIZE - CROP_SIZE
_CORNERS = [(_MARGIN // 2, _MARGIN // 2), (0, 0), (0, _MARGIN), (_MARGIN, 0), (_MARGIN, _MARGIN)]
_TEST_BATCH = 16
# The jitter's standard deviations: in columns, in the colour mixing, and in units of the pixels' own spread.
_PACE, _VIEW, _BUILD = 6, 0.15, 0.6


def ten_crops(images: np.ndarray) -> np.ndarray:
    """(clips, 10, 52, 52, 3): the centre and the four corners, then the same five with time reversed."""
    crops = [images[:, top : top + CROP_SIZE, left : left + CROP_SIZE] for top, left in _CORNERS]
    return np.stack(crops + [crop[:, :, ::-1] for crop in crops], axis=1)


def _one_ahead(prepare: Callable[[np.ndarray], Any], batches: np.ndarray) -> Iterator[Any]:
    """Prepare each batch while the last one trains. One worker keeps the random draws in order."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(prepare, batches[0])
        for batch in batches[1:]:
            current, coming = coming, pool.submit(prepare, batch)
            yield current.result()
        yield coming.result()


def _check_images(X: Any) -> np.ndarray:
    axes: dict[str, int | None] = {"rows": IMAGE_SIZE, "columns": IMAGE_SIZE, "colours": 3}
    if not (isinstance(X, np.ndarray) and X.dtype == np.uint8 and X.shape[1:] == tuple(axes.values())):
        X = np.array([check_array(image, n, axes) for n, image in enumerate(X)], np.float32)
    if not len(X):
        raise ValueError("No clips were given.")
    return X


class CNNClassifier(ClassifierMixin, BaseEstimator):
    """Du, Fu and Wang's network, on images from `SkeletonImages`.

    Parameters
    ----------
    time_flip : also train and vote on clips played backwards, as the paper does.
        That merges classes that differ in direction alone, so it is off by default.
    jitter : vary each training crop's timing, view, build and noise. This is ours, not the paper's.
    pooling : "max", or "average" to test the paper's claim about it.
    epochs : by default, enough for about 75,000 crops, but from 20 to 270.
    batch_size, learning_rate : for AdamW, which warms up and then decays along a cosine.
    random_state : seeds the weights and the crops.
    verbose : show a progress bar.

    Attributes
    ----------
    network_ : the Keras model.
    history_ : each epoch's training loss, its seconds and, if `fit` was given `validation`, accuracy on that.
    """

    def __init__(
        self,
        time_flip: bool = False,
        jitter: bool = True,
        pooling: str = "max",
        epochs: int | None = None,
        batch_size: int = 32,
        learning_rate: float = 0.004,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.time_flip = time_flip
        self.jitter = jitter
        self.pooling = pooling
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, validation: tuple[Any, Any] | None = None) -> Self:
        """Train. `validation`, a pair of images and labels, is only watched: it changes nothing."""
        images = _check_images(X)
        self.classes_, targets = np.unique(check_labels(y, len(images)), return_inverse=True)
        epochs = int(np.clip(75_000 // len(images), 20, 270)) if self.epochs is None else self.epochs
        check_counts(epochs=epochs, batch_size=self.batch_size)
        seed = check_random_state(self.random_state).randint(2**30)
        rng, steps = np.random.default_rng(seed), -(-len(images) * epochs // self.batch_size)
        # One mean for each row and colour: it does not depend on time, so crops and flips keep their meaning.
        self.mean_ = images.mean(axis=(0, 2), dtype=float)[:, None].astype(np.float32)
        self.scale_ = np.float32((images[:: len(images) // 500 + 1] - self.mean_).std() or 1)
        self.network_ = self._compiled(build_network(len(self.classes_), self.pooling, seed), steps)
        one_hot = np.eye(len(self.classes_), dtype=np.float32)
        order = np.resize([rng.permutation(len(images)) for _ in range(epochs)], (steps, self.batch_size))
        self.history_: list[dict[str, float]] = []
        with tqdm(np.array_split(order, min(epochs, steps)), "training", unit="epoch", disable=not self.verbose) as bar:
            for epoch, batches in enumerate(bar, 1):
                start = perf_counter()
                ready = _one_ahead(lambda batch: (self._crops(images[batch], rng), one_hot[targets[batch]]), batches)
                loss = np.mean([self.network_.train_on_batch(*batch) for batch in ready])
                self.history_.append({"epoch": epoch, "loss": float(loss), "seconds": perf_counter() - start})
                bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
                if validation is not None and (epochs - epoch) % (epochs // 20 + 1) == 0:
                    right = self.predict(validation[0], n_crops=1) == np.asarray(validation[1])
                    self.history_[-1]["accuracy"] = 100 * right.mean()
        return self

    def predict(self, X: Any, n_crops: int | None = None) -> np.ndarray:
        """The class with the most votes. See `predict_proba`."""
        return self.classes_[np.argmax(self.predict_proba(X, n_crops), axis=1)]

    def predict_proba(self, X: Any, n_crops: int | None = None) -> np.ndarray:
        """The crops' vote, each weighted by its softmax. By default five crops vote, or ten with `time_flip`."""
        check_is_fitted(self, "classes_")
        n_crops = (10 if self.time_flip else 5) if n_crops is None else n_crops
        if n_crops not in (1, 5, 10):
            raise ValueError(f"n_crops must be 1, 5 or 10, not {n_crops!r}.")
        images, votes = _check_images(X), []
        for start in range(0, len(images), _TEST_BATCH):
            crops = ten_crops(self._standardised(images[start : start + _TEST_BATCH]))[:, :n_crops]
            softmax = self.network_.predict_on_batch(crops.reshape(-1, *crops.shape[2:]))
            votes.append(softmax.reshape(len(crops), n_crops, -1).mean(axis=1))
        return np.concatenate(votes)

    def _compiled(self, network: Any, steps: int) -> Any:
        keras = load_keras()
        warm_up = steps // 20 + 1
        rate = keras.optimizers.schedules.CosineDecay(
            0.0, steps, warmup_target=self.learning_rate, warmup_steps=warm_up
        )
        loss = keras.losses.CategoricalCrossentropy(label_smoothing=0.1)
        network.compile(keras.optimizers.AdamW(rate, weight_decay=0.05), loss)
        return network

    def _standardised(self, images: np.ndarray) -> np.ndarray:
        return (images - np.repeat(self.mean_, IMAGE_SIZE, axis=1)) / self.scale_

    def _crops(self, images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        n, span = len(images), np.arange(CROP_SIZE)
        rows, columns = rng.integers(_MARGIN + 1, size=(2, n, 1)) + span
        if self.jitter:
            u = span / span[-1]
            warp = rng.normal(0, _PACE, (n, 4)) @ [1 - u, u, np.sin(np.pi * u), np.sin(2 * np.pi * u) / 2]
            columns = np.clip(np.round(columns + warp), 0, IMAGE_SIZE - 1).astype(int)
        if self.time_flip:
            columns = np.where(rng.random((n, 1)) < 0.5, columns[:, ::-1], columns)
        pixels = ((np.arange(n)[:, None] * IMAGE_SIZE + rows) * IMAGE_SIZE)[:, :, None] + columns[:, None]
        crops = images.reshape(-1, 3).take(pixels.reshape(n, -1), axis=0).astype(np.float32)
        shift = -self.mean_[rows, 0]
        if self.jitter:  # Colours are coordinates, so mixing them turns and stretches the body.
            centre = self.mean_.mean(axis=(0, 1))
            mixing = (np.eye(3) + rng.normal(0, _VIEW, (n, 3, 3))).astype(np.float32)
            crops = crops @ mixing
            knots = np.maximum(1 - np.abs(np.linspace(0, 10, CROP_SIZE)[:, None] - np.arange(11)), 0)
            shift += (centre - centre @ mixing)[:, None] + knots @ rng.normal(0, _BUILD * self.scale_, (n, 11, 3))
        crops = crops.reshape(n, CROP_SIZE, -1)
        crops += np.tile(shift, CROP_SIZE)
        crops /= self.scale_
        if self.jitter:  # Sensor noise, mostly faint. A joint spans about three rows.
            noise = rng.standard_normal((n, CROP_SIZE // 3 + 1, 3 * CROP_SIZE), np.float32)
            noise *= rng.random((n, 1, 1), np.float32) ** 2
            crops += noise[:, span // 3]
        return crops.reshape(n, CROP_SIZE, CROP_SIZE, 3)

    def __getstate__(self) -> dict[str, Any]:
        """Plain weights take the network's place, so unpickling needs no backend until it predicts."""
        state = dict(super().__getstate__())
        if (network := state.pop("network_", None)) is not None:
            state["_weights"] = network.get_weights()
        return state

    @cached_property
    def network_(self) -> Any:
        weights = self._weights  # type: ignore[attr-defined]
        network = build_network(len(self.classes_), self.pooling)
        network.set_weights(weights)
        return network
