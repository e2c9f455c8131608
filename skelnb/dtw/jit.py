"""One way to compile every kernel."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from inspect import getfile
from pathlib import Path
from typing import Any

import numba

_REORDERING = frozenset({"reassoc", "contract", "nsz", "nnan"})  # Not "ninf": a forbidden cell costs infinity.


def compiled(function: Callable[..., Any], fastmath: frozenset[str] = _REORDERING) -> Any:
    """Compile with numba, free of the GIL, and cached on disk wherever that works. By default sums may be reordered."""
    # numba's cache misses edits to a callee in another file; it does notice a new name.
    function.__qualname__ += _digest(Path(getfile(function)).parent)
    kernel: Any = numba.njit(nogil=True, fastmath=set(fastmath))(function)
    with suppress(RuntimeError, OSError, AttributeError):  # No folder can be written, or numba's cache has changed.
        kernel.enable_caching()
        kernel._cache.load_overload = _forgiving(kernel._cache.load_overload, kernel._cache.flush)
        kernel._cache.save_overload = _forgiving(kernel._cache.save_overload, kernel._cache.flush)
    return kernel


@cache
def _digest(folder: Path) -> str:
    paths = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return "_" + sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:8]


def _forgiving(access: Callable[..., Any], flush: Callable[[], None]) -> Callable[..., Any]:
    """An access to the cache that empties it if it is damaged, and goes on without it."""

    def attempt(*args: Any) -> Any:
        with suppress(Exception):  # A damaged pickle can raise anything.
            return access(*args)
        with suppress(OSError):
            flush()

    return attempt
