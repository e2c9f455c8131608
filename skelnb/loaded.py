"""Whether the code in this process is still what a new process would load. If not, no cache or worker can serve."""

import site
import sys
import sysconfig
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from .files import PACKAGE, SOURCES_AT_IMPORT

_LIBRARIES = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"), str(PACKAGE))
_INSTALLED = tuple({form for folder in _LIBRARIES for form in (folder, str(Path(folder).resolve()))})
_AS_IMPORTED: dict[ModuleType, dict[tuple[str, str], Any]] = {}


def is_installed(module: Any) -> bool:
    """Whether a module is Python's, a library's or ours, and not the user's own."""
    file = getattr(module, "__dict__", {}).get("__file__")
    return not file or str(file).startswith(_INSTALLED)


def has_own_modules() -> bool:
    """Whether the user has imported a file of their own. A notebook's or script's own code does not count."""
    return not all(module is sys.modules["__main__"] or is_installed(module) for module in list(sys.modules.values()))


def is_unchanged(parts: set[str] | None = None) -> bool:
    """Whether skelnb, or some of its top-level parts, has been neither edited on disk nor patched in memory."""
    for module, before in list(_AS_IMPORTED.items()):
        if parts is None or module.__name__.split(".")[1] in parts:
            now = _contents(module)
            if now.keys() != before.keys() or any(now[name] is not value for name, value in before.items()):
                return False
    return all(path.exists() and path.stat().st_mtime_ns == time for path, time in SOURCES_AT_IMPORT.items())


def _contents(module: ModuleType) -> dict[tuple[str, str], Any]:
    """What a module and its classes define. Python itself adds submodules and notes such as `__slotnames__` later."""
    classes = [each for each in vars(module).values() if isinstance(each, type) and each.__module__ == module.__name__]
    owners: list[Any] = [module, *classes]
    return {
        (owner.__name__, name): value
        for owner in owners
        for name, value in vars(owner).items()
        if not isinstance(value, ModuleType) and (callable(value) or not name.startswith("__"))
    }


class _Recorder(SourceFileLoader):
    """Imports our modules as usual, and notes what each defines."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith("skelnb.") else None
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = cls(name, spec.loader.path)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _AS_IMPORTED[module] = _contents(module)


sys.meta_path.insert(0, _Recorder)
