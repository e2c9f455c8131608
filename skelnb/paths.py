"""The folders that skelnb reads and writes."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (_PACKAGE / "_series").is_dir()
# Holds notebooks/ and figures/: the checkout, or the copy that a wheel carries.
SERIES = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE / "_series"


def data_folder() -> Path:
    """SKELNB_DATA, or data/. A relative one is also tried from the checkout, as notebooks run in notebooks/."""
    folder = Path(os.environ.get("SKELNB_DATA") or "data").expanduser()
    return (SERIES / folder if IN_CHECKOUT and not folder.exists() else folder).resolve()


def cache_folder() -> Path:
    return Path(os.environ.get("SKELNB_CACHE") or platformdirs.user_cache_dir("skelnb"))
