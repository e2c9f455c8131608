"""What the global and the local network share: the training loop, and pickling without a backend."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from math import ceil
from time import perf_counter
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from ..checks import check_array, check_counts, check_labels
from ..progress import progress
from ..stored import Stored
from .backend import load_keras, repeatable
from .images import IMAGE_SIZE

_CROPS_SEEN = 75_000  # Sets the default number of epochs, within these limits:
_EPOCH_LIMITS = (20, 270)
_SCALE_SAMPLE = 500  # Images enough to measure the pixels' spread.
_WARM_UP_PARTS = 20  # The learning rate rises through the first of so many parts of training.
_VALIDATIONS = 20
_ADVICE = "Fit it with a lower learning_rate."


def finite(probabilities: np.ndarray) -> np.ndarray:
    """A network's output, unless it has overflowed: the first class would seem to win every time."""
    if not np.isfinite(probabilities).all():
        raise ValueError(f"The network has diverged: its probabilities are not numbers. {_ADVICE}")
    return probabilities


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


class NetworkClassifier(Stored, ClassifierMixin, BaseEstimator):
    """A Keras network on skeleton images. A subclass builds the network, makes its batches and predicts."""

    epochs: int | None
    batch_size: int
    learning_rate: float
    random_state: Any
    verbose: bool
    label_smoothing: float
    weight_decay: float
    local_errors: float
    remove_mean = True

    def _build(self, seed: int) -> Any:
        raise NotImplementedError

    def _batch(self, images: np.ndarray, one_hot: np.ndarray, rng: np.random.Generator) -> tuple[Any, Any]:
        """The network's input and targets for one step."""
        raise NotImplementedError

    def _loss(self) -> Any:
        return load_keras().losses.CategoricalCrossentropy(label_smoothing=self.label_smoothing)

    @repeatable()
    def fit(self, X: Any, y: Any, validation: tuple[Any, Any] | None = None) -> Self:
        """Train on images (clips, 60, 60, 3). `validation`, a pair of images and labels, is only watched."""
        images = _check_images(X)
        default_epochs = int(np.clip(_CROPS_SEEN // len(images), *_EPOCH_LIMITS))
        epochs = default_epochs if self.epochs is None else self.epochs
        self._check_settings(epochs)
        self.classes_, targets = np.unique(check_labels(y, len(images)), return_inverse=True)
        self._forget_network()
        seed = int(check_random_state(self.random_state).randint(2**30))
        rng = np.random.default_rng(seed)
        steps = ceil(len(images) * epochs / self.batch_size)
        # One mean for each row and colour: it does not depend on time, so crops and flips keep their meaning.
        self.mean_ = images.mean(axis=(0, 2), dtype=float)[:, None].astype(np.float32)
        self.scale_ = np.float32((images[:: len(images) // _SCALE_SAMPLE + 1] - self.mean_).std() or 1)
        if not self.remove_mean:
            self.mean_ = np.zeros_like(self.mean_)
        self.network_ = self._compiled(self._build(seed), steps)
        one_hot = np.eye(len(self.classes_), dtype=np.float32)[targets]
        order = np.resize([rng.permutation(len(images)) for _ in range(epochs)], (steps, self.batch_size))
        passes = np.array_split(order, min(epochs, steps))
        self.history_: list[dict[str, float]] = []
        for epoch, batches in enumerate(progress(passes, "training") if self.verbose else passes, 1):
            start = perf_counter()
            losses = []
            for batch in _one_ahead(lambda rows: self._batch(images[rows], one_hot[rows], rng), batches):
                self.network_.reset_metrics()  # Older releases of Keras report a running mean otherwise.
                losses.append(self.network_.train_on_batch(*batch, return_dict=True)["loss"])
            if not np.isfinite(losses).all():
                self._forget_network()
                raise ValueError(f"The network diverged in epoch {epoch}: its loss is not a number. {_ADVICE}")
            self.history_.append({"epoch": epoch, "loss": float(np.mean(losses)), "seconds": perf_counter() - start})
            if validation is not None and (epochs - epoch) % (epochs // _VALIDATIONS + 1) == 0:
                self.history_[-1]["accuracy"] = 100 * self.score(*validation)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each image."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def _forget_network(self) -> None:
        for name in ("network_", "_weights", "padding_"):
            self.__dict__.pop(name, None)

    def _check_settings(self, epochs: int) -> None:
        check_counts(epochs=epochs, batch_size=self.batch_size)
        for name in ("label_smoothing", "local_errors"):
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} is a share, from 0 to 1, not {getattr(self, name)!r}.")
        if not self.weight_decay >= 0:
            raise ValueError(f"weight_decay must be at least 0, not {self.weight_decay!r}.")

    def _compiled(self, network: Any, steps: int) -> Any:
        keras = load_keras()
        warm_up = steps // _WARM_UP_PARTS + 1
        rate = keras.optimizers.schedules.CosineDecay(
            0.0, steps, warmup_target=self.learning_rate, warmup_steps=warm_up
        )
        network.compile(keras.optimizers.AdamW(rate, weight_decay=self.weight_decay), self._loss())
        return network

    def _standardised(self, X: Any, at_once: int) -> Iterator[np.ndarray]:
        """Checked images, a few at a time, on the scale that the network was trained on."""
        check_is_fitted(self)
        images = _check_images(X)
        mean = np.repeat(self.mean_, IMAGE_SIZE, axis=1)
        for start in range(0, len(images), at_once):
            yield (images[start : start + at_once] - mean) / self.scale_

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
        network = self._build(0)
        network.set_weights(self._weights)  # type: ignore[attr-defined]
        return network
