"""The folders that skelnb uses, and its one way of writing a file."""

import os
import time
from contextlib import suppress
from glob import escape
from pathlib import Path
from uuid import uuid4

import platformdirs

PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (PACKAGE / "_series").is_dir()
# Holds notebooks/ and figures/: the checkout, or the copy that a wheel carries.
SERIES = PACKAGE.parent if IN_CHECKOUT else PACKAGE / "_series"
# The cache compares these with the files of today, to notice an edit that this process has not loaded.
SOURCES_AT_IMPORT = {path: path.stat().st_mtime_ns for path in PACKAGE.rglob("*.py")}
_ABANDONED_SECONDS = 600  # A draft that has not been touched for this long was left by a killed process.


def start_folder() -> Path:
    """Where the user is. `skelnb run` passes it on, since it runs notebooks in the run folder."""
    return Path(os.environ.get("SKELNB_START") or Path.cwd())


def data_folders() -> list[Path]:
    """SKELNB_DATA, or data/. A relative one is sought from the checkout too, as notebooks and copies run elsewhere."""
    folder = Path(os.environ.get("SKELNB_DATA") or "data").expanduser()
    roots = [start_folder(), SERIES] if IN_CHECKOUT else [start_folder()]
    places = list(dict.fromkeys((root / folder).resolve() for root in roots))
    return [place for place in places if place.exists()] or places[-1:]


def data_folder() -> Path:
    """Where a user should put a data set."""
    return data_folders()[0]


def cache_folder() -> Path:
    return Path(os.environ.get("SKELNB_CACHE") or platformdirs.user_cache_dir("skelnb"))


def write_whole(path: Path, content: bytes | bytearray | str) -> None:
    """Write a file whole or not at all, making its folder if need be. A failure leaves an earlier file as it was."""
    draft = path.with_name(f".{path.name[:40]}.{uuid4().hex[:8]}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, f"{path} was not written: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)
            for other in path.parent.glob(f".{escape(path.name[:40])}.*.draft"):
                if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                    other.unlink()
