"""The network of Du et al.'s section 2.2. Its filter counts and pooling size are our reconstruction."""

from typing import Any

from .backend import load_keras
from .crops import CROP_SIZE


def build_network(n_classes: int, pooling: str = "max", seed: int = 0) -> Any:
    """Four convolutions, the first three pooled, take a 52 x 52 crop to 1 x 1 x 64; two dense layers follow."""
    if pooling not in ("max", "average"):
        raise ValueError(f"pooling must be 'max' or 'average', not {pooling!r}.")
    keras = load_keras()
    layers = keras.layers
    pool = layers.MaxPooling2D if pooling == "max" else layers.AveragePooling2D
    starts = (keras.initializers.GlorotUniform(seed + n) for n in range(6))  # Leaves global seeds alone.
    stack = [keras.Input((CROP_SIZE, CROP_SIZE, 3))]
    for n, filters in enumerate((32, 32, 64, 64)):
        stack.append(layers.Conv2D(filters, 3, activation="relu", kernel_initializer=next(starts)))
        stack.append(pool(3, strides=2) if n < 3 else layers.Flatten())
    stack.append(layers.Dense(128, activation="relu", kernel_initializer=next(starts)))
    stack.append(layers.Dense(n_classes, activation="softmax", kernel_initializer=next(starts)))
    return keras.Sequential(stack)
