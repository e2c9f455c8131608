"""Timings on a set number of threads. They are never cached."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numba
from threadpoolctl import threadpool_limits


def timed(function: Callable[..., Any], *args: Any, threads: int = 1) -> tuple[Any, float]:
    """A call's result and its seconds, with numba and BLAS held to some threads."""
    before = numba.get_num_threads()
    numba.set_num_threads(threads)
    try:
        with threadpool_limits(threads):
            start = perf_counter()
            return function(*args), perf_counter() - start
    finally:
        numba.set_num_threads(before)


def ms_per_clip(model: Any, X: Any, threads: int = 1) -> float:
    """Milliseconds to predict one clip, after a warm-up. A fast model gets the best of several tries."""
    model.predict(X[:1])
    tries: list[float] = []
    while sum(tries) < 0.3 and len(tries) < 5:
        tries.append(timed(model.predict, X, threads=threads)[1])
    return 1000 * min(tries) / len(X)
