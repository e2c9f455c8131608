"""Du et al.'s network (their section 2.2), trained on random crops and tested by a vote (section 2.3)."""

from typing import Any

import joblib
import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from ..skeleton import Skeleton
from .architecture import Architecture, Builder, architecture_of, checked, seeded
from .backend import load_keras
from .crops import CROP_SIZE, random_crops, ten_crops
from .images import SkeletonImages
from .patches import with_local_errors
from .training import NetworkClassifier, finite

_PAPER = {"center": False, "time_flip": True, "jitter": False}
RECIPES: dict[str, dict[str, Any]] = {
    "as printed": _PAPER | {"label_smoothing": 0.0, "weight_decay": 0.0},  # The loss is Eq. 2 alone.
    "our reconstruction": _PAPER,
    "our defaults": {},
}
_IMAGES_AT_ONCE = 16


def make_cnn(skeleton: Skeleton, recipe: str = "our defaults", **changes: Any) -> Pipeline:
    """`SkeletonImages` and a `CNNClassifier`, set to one of `RECIPES`. `changes` may name a parameter of either.

    >>> make_cnn(Skeleton.points(4), "as printed")[-1]
    CNNClassifier(jitter=False, label_smoothing=0.0, time_flip=True,
                  weight_decay=0.0)
    """
    if recipe not in RECIPES:
        raise ValueError(f"recipe must be one of {list(RECIPES)}, not {recipe!r}.")
    settings = RECIPES[recipe] | changes
    return make_pipeline(SkeletonImages(skeleton, settings.pop("center", True)), CNNClassifier(**settings))


def build_network(n_classes: int, pooling: str = "max", seed: int = 0, padding: str = "same") -> Any:
    """Four convolutions, the first three pooled, then two dense layers. Filter counts and pooling size are ours.

    The library that the paper names rounds pooled sizes up, so a crop's side runs 52, 50, 25, 23, 11, 9, 4, 2.
    Only the first pooling needs `padding` for that. With "valid", the last 7 rows and columns would never count.
    """
    if pooling not in ("max", "average"):
        raise ValueError(f"pooling must be 'max' or 'average', not {pooling!r}.")
    keras = load_keras()
    layers = keras.layers
    pool = layers.MaxPooling2D if pooling == "max" else layers.AveragePooling2D

    def build(n_classes: int) -> Any:
        network = keras.Sequential([keras.Input((CROP_SIZE, CROP_SIZE, 3))])
        for n_filters, edge in ((32, padding), (32, "valid"), (64, "valid")):
            network.add(layers.Conv2D(n_filters, 3, activation="relu"))
            network.add(pool(3, strides=2, padding=edge))
        network.add(layers.Conv2D(64, 3, activation="relu"))
        network.add(layers.Flatten())
        network.add(layers.Dense(128, activation="relu"))
        network.add(layers.Dense(n_classes, activation="softmax"))
        return network

    return seeded(build, n_classes, seed)


class CNNClassifier(NetworkClassifier):
    """Du, Fu and Wang's network, on images from `SkeletonImages`.

    Its defaults are "our defaults". `make_cnn` gives the recipe "as printed", and "our reconstruction" of it.

    Parameters
    ----------
    time_flip : also train and vote on clips played backwards. That merges classes that differ in direction alone.
    jitter : data augmentation, which varies each training crop's timing, view, build and noise.
    pooling : "max", or "average" to test the paper's claim about it.
    epochs : by default, enough for about 75,000 crops, but from 20 to 270.
    batch_size, learning_rate, weight_decay : for AdamW, which warms up and then decays along a cosine.
    random_state : seeds the weights, any dropout and the crops.
    verbose : show a progress bar.
    label_smoothing : the share of each target that is spread over all classes.
    local_errors : the share of training crops in which a patch is corrupted, as `LocalCNNClassifier` is trained.
    network : your own `build(n_classes)`, which returns a new Keras model from (52, 52, 3) crops to probabilities.
    remove_mean : subtract the training images' mean. False tests the paper's claim that this speeds up training.

    Attributes
    ----------
    network_ : the Keras model.
    history_ : each epoch's training loss, its seconds and, if `fit` was given `validation`, accuracy on that.
    """

    padding_ = "same"  # A stored model of an earlier release has its own.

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
        network: Builder | None = None,
        remove_mean: bool = True,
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
        self.network = network
        self.remove_mean = remove_mean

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
        for images in self._standardised(X, _IMAGES_AT_ONCE):
            crops = ten_crops(images)[:, :n_crops]
            softmax = self.network_.predict_on_batch(crops.reshape(-1, *crops.shape[2:]))
            votes.append(softmax.reshape(len(crops), n_crops, -1).mean(axis=1))
        return finite(np.concatenate(votes))

    def _build(self, seed: int) -> Any:
        if self.network is None:
            return build_network(len(self.classes_), self.pooling, seed, self.padding_)
        if self.pooling != "max":
            raise ValueError(f"pooling={self.pooling!r} cannot change your network. Put the pooling layer in it.")
        return checked(self.network, len(self.classes_), seed)

    def _batch(self, images: np.ndarray, one_hot: np.ndarray, rng: np.random.Generator) -> tuple[Any, Any]:
        crops = random_crops(images, self.mean_, self.scale_, rng, self.jitter, self.time_flip)
        return with_local_errors(crops, self.local_errors, rng) if self.local_errors else crops, one_hot

    def __getstate__(self) -> dict[str, Any]:
        """Another process may lack a notebook's function, so a fitted model keeps its layers, or else the code."""
        state = super().__getstate__()
        if "network_" in vars(self) and not isinstance(self.network, Architecture | None):
            code = joblib.wrap_non_picklable_objects(self.network, keep_wrapper=False)
            state["network"] = architecture_of(self.network_) or code
        return state
