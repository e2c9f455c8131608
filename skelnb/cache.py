"""Remembers results on disk, by their arguments and by the code that computes them."""

import ast
import io
import os
import pickle
import sys
import sysconfig
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from tempfile import NamedTemporaryFile
from types import FunctionType
from typing import Any

import joblib

from .paths import cache_folder

MISSING: Any = object()
_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")]
_NUMERICAL = ("numpy", "scipy", "numba", "scikit-learn", "pillow", "keras", "tensorflow")


def key_of(*things: Any) -> str | None:
    """A digest of some objects and their code, or None if some of that code is the user's own.

    A class in a notebook or a script can change under the same name, so its results are never stored.
    """
    modules: set[str] = set()

    class Visitor(pickle.Pickler):
        def reducer_override(self, obj: Any) -> Any:
            modules.add(obj.__module__ if isinstance(obj, type | FunctionType) else type(obj).__module__)
            return NotImplemented

    try:
        Visitor(io.BytesIO(), 5, buffer_callback=lambda _: None).dump(things)
    except (pickle.PicklingError, AttributeError, TypeError):  # A lambda, or a local class.
        return None
    versions = [_version_of(name) for name in sorted(modules)]
    return None if None in versions else joblib.hash((things, versions, _libraries()))


@cache
def _libraries() -> list[str]:
    return [found.version for name in _NUMERICAL for found in metadata.distributions(name=name)]


@cache
def _version_of(module: str) -> str | None:
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names and top != "__main__":
        return sys.version
    if not (source := getattr(sys.modules.get(module), "__file__", None)):
        return None
    file = Path(source).resolve()
    if file.is_relative_to(_PACKAGE):
        return sha256(b"".join(path.read_bytes() for path in sorted(_imported_by(file, set())))).hexdigest()
    installed = any(file.is_relative_to(folder) for folder in _INSTALLED)
    return getattr(sys.modules[top], "__version__", None) if installed else None


def _imported_by(file: Path, found: set[Path]) -> set[Path]:
    """A file of this package and all that it imports from the package, directly or not."""
    found.add(file)
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for name in node.names:
                places = (base / f"{name.name}.py", base.with_suffix(".py"), base / "__init__.py")
                if (path := next(place for place in places if place.exists())) not in found:
                    _imported_by(path, found)
    return found


def _entry(key: str) -> Path:
    return Path(os.environ.get("SKELNB_EVALUATIONS") or cache_folder() / "evaluations") / key


def load(key: str | None) -> Any:
    """What was stored under a key, or MISSING. zlib's checksum finds a damaged entry."""
    with suppress(OSError, zlib.error):
        return pickle.loads(zlib.decompress(_entry(key).read_bytes())) if key else MISSING
    return MISSING


def store(key: str | None, value: Any) -> None:
    """Keep a value, unless the cache cannot be written."""
    if key:
        with suppress(OSError):
            _entry(key).parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=_entry(key).parent, delete=False) as file:
                file.write(zlib.compress(pickle.dumps(value), 1))
            os.replace(file.name, _entry(key))


def remembered(function: Callable[..., Any], *args: Any) -> Any:
    """`function(*args)`, computed once for the same arguments and the same code."""
    key = key_of(function, args)
    if (value := load(key)) is MISSING:
        store(key, value := function(*args))
    return value
