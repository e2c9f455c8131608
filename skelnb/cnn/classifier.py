"""Training on random crops and testing by a vote (Du et al., section 2.3)."""

from typing import Any

import numpy as np

from .crops import random_crops, ten_crops, with_local_errors
from .network import build_network
from .training import NetworkClassifier


class CNNClassifier(NetworkClassifier):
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
    local_errors : the share of training crops in which a patch is spoilt, as `LocalCNNClassifier` is trained.

    Attributes
    ----------
    network_ : the Keras model.
    history_ : each epoch's training loss, its seconds and, if `fit` was given `validation`, accuracy on that.

    Examples
    --------
    The paper's recipe, which `fit` trains on images of (clips, 60, 60, 3):

    >>> CNNClassifier(time_flip=True, jitter=False, label_smoothing=0)
    CNNClassifier(jitter=False, label_smoothing=0, time_flip=True)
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
        label_smoothing: float = 0.1,
        weight_decay: float = 0.05,
        local_errors: float = 0.0,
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
        self.local_errors = local_errors

    def predict(self, X: Any, n_crops: int | None = None) -> np.ndarray:
        """The class with the most votes. See `predict_proba`."""
        votes = self.predict_proba(X, n_crops)
        return self.classes_[votes.argmax(axis=1)]

    def predict_proba(self, X: Any, n_crops: int | None = None) -> np.ndarray:
        """(clips, classes): the crops' mean softmax. By default five crops vote, or ten with `time_flip`."""
        n_crops = (10 if self.time_flip else 5) if n_crops is None else n_crops
        if n_crops not in (1, 5, 10):
            raise ValueError(f"n_crops must be 1, 5 or 10, not {n_crops!r}.")
        votes = []
        for images in self._standardised(X, at_once=16):
            crops = ten_crops(images)[:, :n_crops]
            softmax = self.network_.predict_on_batch(crops.reshape(-1, *crops.shape[2:]))
            votes.append(softmax.reshape(len(crops), n_crops, -1).mean(axis=1))
        return np.concatenate(votes)

    def _build(self, seed: int) -> Any:
        return build_network(len(self.classes_), self.pooling, seed)

    def _batch(self, images: np.ndarray, one_hot: np.ndarray, rng: np.random.Generator) -> tuple[Any, Any]:
        crops = random_crops(images, self.mean_, self.scale_, rng, self.jitter, self.time_flip)
        return with_local_errors(crops, self.local_errors, rng) if self.local_errors else crops, one_hot

    def _watched(self, X: Any) -> np.ndarray:
        return self.predict(X, n_crops=1)
