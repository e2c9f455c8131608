"""The network of Du et al.'s section 2.2. Its filter counts and pooling size are our reconstruction."""

import os
import platform
import sys
from functools import cache
from typing import Any

CROP_SIZE = 52


@cache
def load_keras() -> Any:
    """Import Keras quietly, with TensorFlow's deterministic operations turned on."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    if platform.machine() == "x86_64":  # Off by default without AVX-512, though it halves the training time there.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    # TensorFlow's start-up notes go straight to the file descriptor, whatever the log level.
    sys.stderr.flush()
    stderr = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            import keras

            if keras.backend.backend() == "tensorflow":
                import tensorflow as tf

                tf.config.experimental.enable_op_determinism()
                tf.config.list_logical_devices()
                tf.get_logger().setLevel("ERROR")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
    return keras


def accelerator() -> str:
    """Where Keras computes, in words."""
    device = str(load_keras().ops.zeros(1).device).lower()
    return "the CPU" if "cpu" in device else "a GPU"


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
