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
from .backend import load_keras, repeatable
from .crops import random_crops, ten_crops
from .images import IMAGE_SIZE
from .network import build_network

_TEST_BATCH = 16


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
    label_smoothing : the share of each target that is spread over all classes. The paper's Eq. 2 has none.
    weight_decay : AdamW's.

    Attributes
    ----------
    network_ : the Keras model.
    history_ : each epoch's training loss, its seconds and, if `fit` was given `validation`, accuracy on that.
    """

    label_smoothing, weight_decay = 0.1, 0.05  # For pickles that lack them.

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
        label_smoothing: float = 0.1,
        weight_decay: float = 0.05,
    ) -> None:
        self.time_flip = time_flip
        self.jitter = jitter
        self.pooling = pooling
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.verbose = verbose
        self.label_smoothing = label_smoothing
        self.weight_decay = weight_decay

    @repeatable()
    def fit(self, X: Any, y: Any, validation: tuple[Any, Any] | None = None) -> Self:
        """Train. `validation`, a pair of images and labels, is only watched: it changes nothing."""
        images = _check_images(X)
        self.classes_, targets = np.unique(check_labels(y, len(images)), return_inverse=True)
        epochs = int(np.clip(75_000 // len(images), 20, 270)) if self.epochs is None else self.epochs
        check_counts(epochs=epochs, batch_size=self.batch_size)
        if not 0 <= self.label_smoothing < 1:
            raise ValueError(f"label_smoothing must be at least 0 and below 1, not {self.label_smoothing!r}.")
        if not self.weight_decay >= 0:
            raise ValueError(f"weight_decay must be at least 0, not {self.weight_decay!r}.")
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
        votes = self.predict_proba(X, n_crops)
        return self.classes_[votes.argmax(axis=1)]

    def predict_proba(self, X: Any, n_crops: int | None = None) -> np.ndarray:
        """The crops' vote, each weighted by its softmax. By default five crops vote, or ten with `time_flip`."""
        check_is_fitted(self)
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
        loss = keras.losses.CategoricalCrossentropy(label_smoothing=self.label_smoothing)
        network.compile(keras.optimizers.AdamW(rate, weight_decay=self.weight_decay), loss)
        return network

    def _standardised(self, images: np.ndarray) -> np.ndarray:
        return (images - np.repeat(self.mean_, IMAGE_SIZE, axis=1)) / self.scale_

    def _crops(self, images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return random_crops(images, self.mean_, self.scale_, rng, self.jitter, self.time_flip)

    def __sklearn_is_fitted__(self) -> bool:
        return "network_" in vars(self) or "_weights" in vars(self)

    def __getstate__(self) -> dict[str, Any]:
        """Plain weights take the network's place, so unpickling needs no backend until it predicts."""
        state = dict(super().__getstate__())
        if (network := state.pop("network_", None)) is not None:
            state["_weights"] = network.get_weights()
        return state

    @cached_property
    def network_(self) -> Any:
        check_is_fitted(self)
        network = build_network(len(self.classes_), self.pooling)
        network.set_weights(self._weights)  # type: ignore[attr-defined]
        return network
