"""One way to compile every kernel."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba

_SOURCES = sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))).hexdigest()[:8]


def compiled(function: Callable[..., Any]) -> Any:
    """Compile with numba, cached on disk, free of the GIL, and allowed to reorder sums."""
    # numba's cache misses edits to a callee in another file; it does notice a new name.
    function.__qualname__ += f"_{_SOURCES}"
    return numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz", "nnan"})(function)
