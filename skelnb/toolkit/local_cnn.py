"""A network that survives local tracking errors, as Du et al. propose in their conclusion. The design is ours."""

from itertools import count
from typing import Any

import numpy as np

from ..cnn.backend import channels_last, load_keras
from ..cnn.crops import random_crops
from ..cnn.images import IMAGE_SIZE
from ..cnn.patches import with_local_errors
from ..cnn.training import NetworkClassifier, finite

BANDS = 5  # The grid of fragments has so many down the body,
STEPS = 12  # and so many across time.
_ROWS = IMAGE_SIZE // BANDS
_COLUMNS = IMAGE_SIZE // STEPS
_IMAGES_AT_ONCE = 128
_MOTION_GAIN = 2  # Motion within a fragment is small beside the differences between poses.


def intactness(error: np.ndarray) -> np.ndarray:
    """The trust (n, 5, 12, 2) that the fragments' poses and motions deserve, given standardised errors (n, 60, 60, 3).

    It is exp(-mean squared error). An offset that is constant corrupts the poses, and leaves the motions as they were:

    >>> intactness(np.ones((1, 60, 60, 3)))[0, 0, 0].round(2).tolist()
    [0.37, 1.0]
    """
    error = error.reshape(len(error), BANDS, _ROWS, STEPS, _COLUMNS * 3)
    mean_over_columns = np.tile(np.eye(3, dtype=error.dtype), (_COLUMNS, 1)) / _COLUMNS  # A product is far faster.
    whole = np.square(error).mean(axis=2).mean(axis=-1)
    pose = np.square(error @ mean_over_columns).mean(axis=2).mean(axis=-1)
    return np.exp(-np.stack([pose, _MOTION_GAIN**2 * (whole - pose)], axis=-1))


@channels_last()
def build_local_network(n_classes: int, use_trust: bool = True, seed: int = 0) -> Any:
    """From standardised images (n, 60, 60, 3) to class probabilities (n, classes) and trust (n, 5, 12, 2).

    Notebook 13 builds it without the trust and the time coordinate.
    """
    keras = load_keras()
    layers, ops = keras.layers, keras.ops
    seeds = count(seed)

    def seeded(layer: Any, *args: Any, activation: str = "relu", **options: Any) -> Any:
        start = keras.initializers.GlorotUniform(next(seeds))  # Leaves global seeds alone.
        return layer(*args, activation=activation, kernel_initializer=start, **options)

    def describe(values: Any) -> Any:
        """32 features of each fragment, with weights of its band's own."""
        return seeded(layers.EinsumDense, "nbtv,bvf->nbtf", (BANDS, STEPS, 32), bias_axes="f")(values)

    # 1. Cut the image into fragments, and split each into its mean pose and its motion about that.
    image = keras.Input((IMAGE_SIZE, IMAGE_SIZE, 3))
    blocks = layers.Permute((1, 3, 4, 2, 5))(layers.Reshape((BANDS, _ROWS, STEPS, _COLUMNS, 3))(image))
    fragments = layers.Reshape((BANDS, STEPS, _COLUMNS, -1))(blocks)  # (n, 5, 12, 5, 36)
    pose = layers.Identity(name="pose")(ops.mean(fragments, axis=3))  # (n, 5, 12, 36)
    motion = layers.Identity(name="motion")(fragments - ops.expand_dims(pose, 3))
    motion = _MOTION_GAIN * layers.Reshape((BANDS, STEPS, -1))(motion)  # (n, 5, 12, 180)

    # 2. Judge each fragment by itself, against its band's usual pose, by the other bands, and by its neighbours.
    signs = describe(ops.concatenate([pose, pose - ops.mean(pose, axis=2, keepdims=True), motion], axis=-1))
    body = ops.tile(ops.mean(signs, axis=1, keepdims=True), (1, BANDS, 1, 1))
    signs = seeded(layers.Conv2D, 32, (1, 3), padding="same")(ops.concatenate([signs, body], axis=-1))
    trusting = keras.initializers.Constant(2)
    trust = seeded(layers.Dense, 2, activation="sigmoid", bias_initializer=trusting, name="trust")(signs)
    # Weights are relative, so a clip that is bad throughout is still heard. The class loss must not teach trust.
    weight = ops.stop_gradient(trust / (ops.max(trust, axis=(1, 2), keepdims=True) + 0.01))
    weight = layers.Identity(name="weight")(weight if use_trust else ops.ones_like(weight))  # (n, 5, 12, 2)

    # 3. Join each step's bands. tanh bounds what a fragment can say, however wild its values are.
    heard = [ops.tanh(describe(view)) * weight[..., n : n + 1] for n, view in enumerate((pose, motion))]
    steps = layers.Reshape((STEPS, -1))(layers.Permute((2, 1, 3))(ops.concatenate(heard, axis=-1)))  # (n, 12, 320)
    steps = layers.Dropout(0.2, seed=next(seeds))(seeded(layers.Dense, 128)(steps))
    time = np.cos(np.outer(np.linspace(0, np.pi, STEPS), [1, 2])).astype(np.float32)  # A time coordinate.
    steps = ops.concatenate([steps, ops.zeros_like(steps[..., :2]) + time], axis=-1)
    evidence = seeded(layers.Conv1D, 128, 3, padding="same", name="evidence")(steps)  # (n, 12, 128)

    # 4. Each feature takes its strongest trusted evidence, from any step.
    pooled = layers.GlobalMaxPooling1D(name="pooled")(evidence * ops.mean(weight, axis=(1, 3))[..., None])
    return keras.Model(image, [seeded(layers.Dense, n_classes, activation="softmax")(pooled), trust])


class LocalCNNClassifier(NetworkClassifier):
    """A network that hears each fragment of an image from `SkeletonImages` only as far as it trusts it.

    The image is cut into 5 bands of rows, which are about a limb each, and 12 steps of time. The network learns
    what to trust from training images in which a patch was corrupted on purpose. Notebook 13 explains the idea.

    Parameters
    ----------
    local_errors : the share of training images that are corrupted. At 0 it learns to trust everything.
    use_trust : False hears all fragments alike, to test what trust adds.
    jitter, epochs, batch_size, learning_rate, random_state, verbose, label_smoothing, weight_decay :
        as for `CNNClassifier`.

    Attributes
    ----------
    network_, history_ : as for `CNNClassifier`. The loss includes that of the trust.

    Examples
    --------
    >>> import skelnb
    >>> from sklearn.pipeline import make_pipeline
    >>> data = skelnb.load_dataset("synthetic", n_classes=2, n_subjects=2)
    >>> model = make_pipeline(skelnb.SkeletonImages(data.skeleton), LocalCNNClassifier())
    >>> model.fit(data.clips, data.labels)[-1].trust(model[0].transform(data.clips[:1])).shape  # doctest: +SKIP
    (1, 5, 12, 2)
    """

    def __init__(
        self,
        local_errors: float = 0.7,
        use_trust: bool = True,
        jitter: bool = True,
        epochs: int | None = None,
        batch_size: int = 32,
        learning_rate: float = 0.004,
        random_state: Any = 0,
        verbose: bool = False,
        label_smoothing: float = 0.1,
        weight_decay: float = 0.05,
    ) -> None:
        self.local_errors = local_errors
        self.use_trust = use_trust
        self.jitter = jitter
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.verbose = verbose
        self.label_smoothing = label_smoothing
        self.weight_decay = weight_decay

    def predict_proba(self, X: Any) -> np.ndarray:
        """(clips, classes), for images (clips, 60, 60, 3)."""
        return self._output(X, 0)

    def trust(self, X: Any) -> np.ndarray:
        """(clips, 5 bands, 12 steps, 2): how far it believes each fragment's pose and motion, from 0 to 1."""
        return self._output(X, 1)

    def _output(self, X: Any, number: int) -> np.ndarray:
        batches = self._standardised(X, _IMAGES_AT_ONCE)
        return finite(np.concatenate([self.network_.predict_on_batch(images)[number] for images in batches]))

    def _build(self, seed: int) -> Any:
        return build_local_network(len(self.classes_), self.use_trust, seed)

    def _batch(self, images: np.ndarray, one_hot: np.ndarray, rng: np.random.Generator) -> tuple[Any, Any]:
        sound = random_crops(images, self.mean_, self.scale_, rng, self.jitter, time_flip=False, size=IMAGE_SIZE)
        corrupted = with_local_errors(sound, self.local_errors, rng)
        return corrupted, [one_hot, intactness(corrupted - sound)]

    def _loss(self) -> Any:
        return [super()._loss(), "binary_crossentropy"]
