"""Keras and TensorFlow, which are optional and are imported only when a network is built."""

import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from typing import Any

HOW_TO_GET = 'The networks need TensorFlow and Keras. In a clone of skelnb, `pip install ".[cnn]"` installs them.'


def available() -> bool:
    """Whether Keras and TensorFlow are installed. Asking imports neither."""
    return all(find_spec(name) for name in ("keras", "tensorflow"))


@cache
def load_keras() -> Any:
    """Import Keras quietly, or raise an ImportError that says how to get it."""
    if not available():
        raise ImportError(HOW_TO_GET)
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
            import tensorflow as tf

            _follow_omp_threads(tf.config.threading)
            tf.config.list_logical_devices()
            tf.get_logger().setLevel("ERROR")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
    return keras


def _follow_omp_threads(threading: Any) -> None:
    """joblib limits its workers through OMP_NUM_THREADS, which TensorFlow's own pools ignore."""
    threads = os.environ.get("OMP_NUM_THREADS", "")
    if not threads.isdecimal():
        return
    with suppress(RuntimeError):  # The pools are fixed once the user's own code has started TensorFlow.
        if "TF_NUM_INTRAOP_THREADS" not in os.environ and not threading.get_intra_op_parallelism_threads():
            threading.set_intra_op_parallelism_threads(int(threads))
        if "TF_NUM_INTEROP_THREADS" not in os.environ and not threading.get_inter_op_parallelism_threads():
            threading.set_inter_op_parallelism_threads(int(threads))


@contextmanager
def repeatable() -> Iterator[None]:
    """Use TensorFlow's deterministic operations, then stop: while they are on, unseeded `tf.random` calls fail."""
    load_keras()
    from tensorflow.python.framework import config  # The public API can only switch them on.

    was_on = config.is_op_determinism_enabled()
    config.enable_op_determinism()
    try:
        yield
    finally:
        if not was_on:
            config.disable_op_determinism()


def accelerator() -> str:
    """Where Keras computes, in words."""
    device = str(load_keras().ops.zeros(1).device).lower()
    return "the CPU" if "cpu" in device else "a GPU"
