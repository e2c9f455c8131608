"""What the user said about their files, checked once, and the record of what was left out."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...layouts import LAYOUTS
from ...skeleton import Skeleton
from ..classifier.tidying import aspect_ratio

ROLES = ("clip", "label", "subject", "frame", "time", "joint", "ignore")


@dataclass
class Options:
    """The options of `load_dataset` for your own recordings. docs/your-data.md explains each."""

    skeleton: Any = None
    dims: int | None = None
    columns: Any = None
    labels: Any = None
    subjects: Any = None
    aspect: Any = None
    uncut: bool = False
    left_out: dict[str, None] = field(default_factory=dict, init=False)  # An ordered set.
    notes: dict[str, None] = field(default_factory=dict, init=False)
    met: set[Any] = field(default_factory=set, init=False)  # The columns that an option named and a file had.

    def __post_init__(self) -> None:
        if isinstance(self.skeleton, str):
            self.skeleton = LAYOUTS.get(self.skeleton.lower(), self.skeleton)
        if not isinstance(self.skeleton, Skeleton | None):
            raise ValueError(f"skeleton must be a Skeleton or one of {', '.join(LAYOUTS)}, not {self.skeleton!r}.")
        if self.dims not in (None, 2, 3):
            raise ValueError(f"dims must be 2 or 3, not {self.dims!r}.")
        self.dims = self.dims and int(self.dims)
        if not isinstance(self.columns, Mapping | None) or set(self.columns or ()) - {*ROLES, "optional"}:
            raise ValueError(f"columns= must map roles to columns, not be {self.columns!r}. Roles: {', '.join(ROLES)}.")
        self.columns = {
            role: [c if isinstance(c, str) else int(c) for c in ([given] if _is_one(given) else given)]
            for role, given in (self.columns or {}).items()
        }
        for name, given in (("labels", self.labels), ("subjects", self.subjects)):
            if isinstance(given, os.PathLike) or (_is_one(given) and not isinstance(given, str | None)):
                raise ValueError(f"{name} must be a list, a mapping, a column's name or a pattern, not {given!r}.")
        if self.aspect is not None:
            self.aspect = aspect_ratio(self.aspect)

    def leave_out(self, what: str) -> None:
        self.left_out[what] = None

    def note(self, sentence: str) -> None:
        self.notes[sentence] = None

    def for_new_files(self) -> dict[str, Any]:
        """The options that read other files alike. A new file need not say its clip, label or subject."""
        columns = {role: list(given) for role, given in self.columns.items()}
        for role, given in (("label", self.labels), ("subject", self.subjects)):
            if isinstance(given, str) and given in self.met:
                columns[role] = [given]
        named = [c for role in ("clip", "label", "subject") for c in columns.get(role, []) if isinstance(c, str)]
        columns |= {"optional": named} if named else {}
        options = {"dims": self.dims, "columns": columns, "aspect": self.aspect}
        return {name: value for name, value in options.items() if value}


def _is_one(given: Any) -> bool:
    return isinstance(given, str) or not hasattr(given, "__iter__")
