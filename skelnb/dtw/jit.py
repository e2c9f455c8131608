"""One way to compile every kernel."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

_SOURCES = sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))).hexdigest()[:8]


class _DisposableCache(FunctionCache):
    """numba's disk cache, rebuilt if it is damaged and bypassed if it cannot be written."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def compiled(function: Callable[..., Any]) -> Any:
    """Compile with numba, cached on disk, free of the GIL, and allowed to reorder sums."""
    # numba's cache misses edits to a callee in another file; it does notice a new name.
    function.__qualname__ += f"_{_SOURCES}"
    kernel: Any = numba.njit(nogil=True, fastmath={"reassoc", "contract", "nsz", "nnan"})(function)
    with suppress(RuntimeError, OSError):  # No folder can be written.
        kernel._cache = _DisposableCache(function)  # What `cache=True` does, with numba's own class.
    return kernel
