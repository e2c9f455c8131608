"""Keras and its backend, which are optional and are imported only when a network is built."""

import os
import platform
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from typing import Any

HOW_TO_GET = (
    'The networks need Keras and a backend. In a clone of skelnb, `pip install ".[cnn]"` installs it with TensorFlow. '
    "To use JAX or PyTorch instead, set KERAS_BACKEND to jax or torch before Python starts."
)
_ENVIRONMENT = {
    "TF_CPP_MIN_LOG_LEVEL": "3",
    # Left alone, each process would reserve most of a GPU's memory, and the next worker would find none.
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}


def available() -> bool:
    """Whether Keras and one of its backends are installed. Asking imports neither."""
    return bool(find_spec("keras")) and any(map(find_spec, ("tensorflow", "jax", "torch")))


@cache
def load_keras() -> Any:
    """Import Keras quietly, or raise an ImportError that says how to get it."""
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    if platform.machine() == "x86_64":  # Off by default without AVX-512, though it halves the training time there.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    with _uninterrupted(), _without_stderr():
        try:
            import keras
        except ModuleNotFoundError as error:
            raise ImportError(HOW_TO_GET) from error
        if keras.backend.backend() == "tensorflow":
            _start_tensorflow()
    return keras


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold an interrupt back until the end: a backend that is left half imported cannot be imported again."""
    held = []
    with ExitStack() as stack:
        with suppress(ValueError):  # Only the main thread handles signals.
            before = signal.signal(signal.SIGINT, lambda *_: held.append(True))
            stack.callback(signal.signal, signal.SIGINT, before)
        yield
    if held:
        signal.raise_signal(signal.SIGINT)


@contextmanager
def _without_stderr() -> Iterator[None]:
    """TensorFlow's start-up notes go straight to the file descriptor, whatever the log level."""
    sys.stderr.flush()
    stderr = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def _start_tensorflow() -> None:
    import tensorflow as tf

    # joblib limits its workers through OMP_NUM_THREADS, which TensorFlow's own pools ignore.
    threads = os.environ.get("OMP_NUM_THREADS", "")
    pools = tf.config.threading
    if threads.isdecimal():
        with suppress(RuntimeError):  # The pools are fixed once the user's own code has started TensorFlow.
            if "TF_NUM_INTRAOP_THREADS" not in os.environ and not pools.get_intra_op_parallelism_threads():
                pools.set_intra_op_parallelism_threads(int(threads))
            if "TF_NUM_INTEROP_THREADS" not in os.environ and not pools.get_inter_op_parallelism_threads():
                pools.set_inter_op_parallelism_threads(int(threads))
    tf.config.list_logical_devices()
    tf.get_logger().setLevel("ERROR")


@contextmanager
def repeatable() -> Iterator[None]:
    """Use TensorFlow's deterministic operations, then stop: while they are on, unseeded `tf.random` calls fail."""
    with ExitStack() as stack:
        if load_keras().backend.backend() == "tensorflow":
            from tensorflow.python.framework import config  # The public API can only switch them on.

            if not config.is_op_determinism_enabled():
                config.enable_op_determinism()
                stack.callback(config.disable_op_determinism)
        yield


@contextmanager
def channels_last() -> Iterator[None]:
    """Layers that are made in here read our images' colours from the last axis, whatever keras.json says."""
    config = load_keras().config
    before = config.image_data_format()
    config.set_image_data_format("channels_last")
    try:
        yield
    finally:
        config.set_image_data_format(before)


def accelerator() -> str:
    """Where Keras computes, in words."""
    device = str(load_keras().ops.zeros(1).device).lower()
    return "the CPU" if "cpu" in device else "a GPU"
