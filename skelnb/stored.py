"""The two hooks by which a model of an earlier release reaches toolkit/migrations.py as it loads."""

import sys
from importlib.machinery import ModuleSpec
from typing import Any

# Raise this whenever a class's stored attributes change, and teach the migrations the earlier ones.
FORMAT = 3
# The modules that pickles of 0.1 and 0.2 name, and that are no longer there.
_FORMER_MODULES = {
    *"evidence motion order_free recipe tidying cnn.local dtw.kdtree dtw.neighbours dtw.pruned".split(),
    *(f"detection.{name}" for name in "detector encoding network templates".split()),
}


class Stored:
    """A part of a fitted model. Its state carries the format, in a pickle and in a model file alike."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_format": FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if vars(self).pop("_format", None) != FORMAT:
            from .toolkit.migrations import upgrade

            upgrade(self)


class _FormerModules:
    """The last finder that Python asks: a pickle may name a module that has moved since."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith("skelnb.") or name.removeprefix("skelnb.") not in _FORMER_MODULES:
            return None
        from .toolkit.migrations import former_module

        return former_module(name)


sys.meta_path.append(_FormerModules())
