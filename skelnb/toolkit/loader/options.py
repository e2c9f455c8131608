"""What the user said about their files, checked once, and the record of what was assumed or left out."""

import codecs
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from ...skeleton import Skeleton
from ..aspect import aspect_ratio
from ..trackers import LAYOUTS

ROLES = ("clip", "label", "subject", "frame", "time", "joint", "ignore")


@dataclass
class Options:
    """The options of `load_dataset` for your own recordings. docs/your-data.md explains each."""

    skeleton: Any = None
    dims: int | None = None
    axes: str | None = None
    columns: Any = None
    labels: Any = None
    subjects: Any = None
    aspect: Any = None
    encoding: str | None = None
    still: bool = False
    uncut: bool = False
    left_out: dict[str, None] = field(default_factory=dict, init=False)  # An ordered set.
    notes: dict[str, None] = field(default_factory=dict, init=False)
    met: set[Any] = field(default_factory=set, init=False)  # The columns that an option named and a file had.
    written: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set), init=False)  # Before renaming.
    joints: dict[str, str] = field(default_factory=dict, init=False)  # The first spelling of each joint's name.

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        known = [option.name for option in fields(cls) if option.init]
        if unknown := [name for name in given if name not in known]:
            raise ValueError(f"There is no loading option {unknown[0]!r}. The options are: {', '.join(known)}.")
        return cls(**given)

    def __post_init__(self) -> None:
        if isinstance(self.skeleton, str):
            self.skeleton = LAYOUTS.get(self.skeleton.lower(), self.skeleton)
        if not isinstance(self.skeleton, Skeleton | None):
            raise ValueError(f"skeleton must be a Skeleton or one of {', '.join(LAYOUTS)}, not {self.skeleton!r}.")
        if self.dims not in (None, 2, 3):
            raise ValueError(f"dims must be 2 or 3, not {self.dims!r}.")
        self.dims = self.dims and int(self.dims)
        if self.axes not in (None, "xy", "yx"):
            raise ValueError(f"axes must be 'xy' or 'yx', not {self.axes!r}.")
        if self.still and self.uncut:
            raise ValueError("Still poses make no recording: give still=True or uncut=True, but not both.")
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
        try:
            codecs.lookup(str(self.encoding or "utf-8"))
        except LookupError:
            raise ValueError(f"encoding must be a name such as 'cp1251' or 'gbk', not {self.encoding!r}.") from None

    def leave_out(self, what: str) -> None:
        self.left_out[what] = None

    def note(self, sentence: str) -> None:
        self.notes[sentence] = None

    def renames(self, role: str) -> dict[str, Any]:
        given = {"label": self.labels, "subject": self.subjects}.get(role)
        return {as_name(old): new for old, new in given.items()} if isinstance(given, Mapping) else {}

    def renamed(self, role: str, name: str) -> Any:
        """A label or subject that was found in a file or path, under the name that the user gave it."""
        renames = self.renames(role)
        name = whole if name not in renames and (whole := _whole(name)) in renames else name
        self.written[role].add(name)
        return "" if (new := renames.get(name, name)) is None else new

    def check_spellings(self, role: str, names: Iterable[Any]) -> None:
        """Names are kept as written, so stop at two that may mean one: Wave and wave, Ann. and Ann, 4.0 and 4."""
        distinct = {old for old, new in self.renames(role).items() if old == new}
        spellings: dict[str, str] = {}
        for name in sorted({name for name in names if isinstance(name, str)} - distinct):
            if (other := spellings.setdefault(plain(name), name)) != name:
                join = f", or join them with {role}s={{{other!r}: {name!r}}}" if role != "clip" else ""
                raise ValueError(f"the {role}s {other!r} and {name!r} may be one, spelt in two ways. Rename one{join}.")

    def for_new_files(self) -> dict[str, Any]:
        """The options that read other files alike. A new file need not say its clip, label or subject."""
        columns = {role: list(given) for role, given in self.columns.items()}
        for role, given in (("label", self.labels), ("subject", self.subjects)):
            if isinstance(given, str) and given in self.met:
                columns[role] = [given]
        named = [c for role in ("clip", "label", "subject") for c in columns.get(role, []) if isinstance(c, str)]
        columns |= {"optional": named} if named else {}
        options = {name: getattr(self, name) for name in ("dims", "axes", "aspect", "encoding", "still")}
        return {name: value for name, value in (options | {"columns": columns}).items() if value}


def as_name(cell: Any) -> str:
    """A label, subject or clip as text. Outer spaces, and the way in which an accent is encoded, do not count."""
    return unicodedata.normalize("NFC", str(cell).strip())


def plain(name: str) -> str:
    """What the spellings of one name have in common."""
    return re.sub(r"[\s_]+", " ", _whole(unicodedata.normalize("NFKC", name)).casefold().removesuffix("."))


def _whole(name: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", name)


def _is_one(given: Any) -> bool:
    return isinstance(given, str) or not hasattr(given, "__iter__")
