"""Remembers results on disk, by their arguments and by the code that computes them. It is safe to delete."""

import io
import os
import pickle
import sys
import zlib
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from types import FunctionType
from typing import Any

from . import loaded
from .files import PACKAGE, SOURCES_AT_IMPORT, cache_folder, write_whole

MISSING: Any = object()
_NUMERICAL = ("numpy", "scipy", "pandas", "numba", "scikit-learn", "pillow", "keras", "tensorflow")
# No result depends on the first of these parts of the package, and a parsed data set depends only on the second.
_ONLY_SHOWN = set("plots run report results claims verdicts published exercises progress".split())
_READERS = set("datasets skeleton layouts features checks axes repair proportions stored".split())
_PARTS = {path: path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in sorted(SOURCES_AT_IMPORT)}


def key_of(*things: Any) -> str | None:
    """A digest of some objects and their code, or None if their result must not be remembered.

    That is so for the user's own code, which can change under the same name, for an estimator without a seed,
    and for everything once skelnb has been edited or patched since this process imported it.
    """
    modules: set[str] = set()
    templates: set[int] = set()  # An ensemble seeds the copies that it makes of its `estimator`.
    unseeded = False

    class Visitor(pickle.Pickler):
        def reducer_override(self, thing: Any) -> Any:
            nonlocal unseeded
            modules.add(thing.__module__ if isinstance(thing, type | FunctionType) else type(thing).__module__)
            unseeded |= _needs_seed(thing) and id(thing) not in templates
            if hasattr(thing, "n_estimators"):
                templates.add(id(getattr(thing, "estimator", None)))
            return NotImplemented

    content = io.BytesIO()
    try:
        visitor = Visitor(content, protocol=5)
        visitor.fast = True  # Equal things give equal bytes, whether or not they share their parts.
        visitor.dump(things)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError):  # A lambda, or a cycle.
        return None
    parts = {part for name in modules if name.startswith("skelnb.") for part in _reach(name)}
    if unseeded or not loaded.is_unchanged(parts):
        return None
    versions = [_version_of(name) for name in sorted(modules)]
    content.write(repr((versions, _libraries())).encode())
    return None if None in versions else sha256(content.getvalue()).hexdigest()


def _needs_seed(thing: Any) -> bool:
    """An SVM has a `random_state` too, but draws nothing unless it is asked for probabilities."""
    is_svm = type(thing).__name__ == "SVC" and thing.probability is not True
    return getattr(thing, "random_state", 0) is None and not is_svm


@cache
def _libraries() -> list[str]:
    return [found.version for name in _NUMERICAL for found in metadata.distributions(name=name)]


def _reach(module: str) -> frozenset[str]:
    """The top-level parts of the package that one of its modules can depend on."""
    own = module.split(".")[1]
    return frozenset(_READERS if own == "datasets" else set(_PARTS.values()) - _ONLY_SHOWN - {"toolkit"} | {own})


def _version_of(module: str) -> str | None:
    top = module.partition(".")[0]
    if top == "skelnb":
        return _source_digest(_reach(module))
    if top == "__main__" or not loaded.is_installed(sys.modules.get(module)):
        return None
    return sys.version if top in sys.stdlib_module_names else getattr(sys.modules.get(top), "__version__", None)


@cache
def _source_digest(parts: frozenset[str]) -> str:
    return sha256(b"".join(path.read_bytes() for path, part in _PARTS.items() if part in parts)).hexdigest()


def _entry(key: str) -> Path:
    return Path(os.environ.get("SKELNB_EVALUATIONS") or cache_folder() / "evaluations", key[:2], key)


def load(key: str | None, path: Path | None = None) -> Any:
    """What was stored under a key, or MISSING. zlib's checksum finds a damaged entry."""
    if key:
        with suppress(OSError, zlib.error):
            content = zlib.decompress((path or _entry(key)).read_bytes())
            if content.startswith(key.encode()):
                return pickle.loads(memoryview(content)[len(key) :])
    return MISSING


def store(key: str | None, value: Any, path: Path | None = None) -> None:
    """Keep a value, unless the cache cannot be written. At a `path`, it replaces whatever had another key."""
    if key:
        with suppress(OSError):
            write_whole(path or _entry(key), zlib.compress(key.encode() + pickle.dumps(value), level=0))
