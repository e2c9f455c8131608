"""Finds the notebooks, and reads what each declares about itself."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat

from .. import results
from ..files import SERIES


class RunError(ValueError):
    """Something that the user can put right; shown without a traceback."""


def tags(cell: Any) -> list[str]:
    return cell.metadata.get("tags", [])


@dataclass(frozen=True)
class Notebook:
    """A notebook of the series, or a reader's copy of one."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def number(self) -> str:
        return self.name.partition("_")[0]

    def read(self) -> Any:
        """The notebook without any injected cell, which would override an edit to its parameters."""
        try:
            notebook = nbformat.read(self.path, as_version=4)
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise RunError(f"{self.path} is not a notebook: {error}") from None
        notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in tags(cell)]
        return notebook

    @cached_property
    def parameters(self) -> list[str]:
        """The names that its parameters cell sets. papermill's own reader skips a line with a second `=`."""
        cells = [cell for cell in self.read().cells if "parameters" in tags(cell)]
        if len(cells) != 1:
            raise RunError(f"{self.path} must have exactly one cell tagged 'parameters'.")
        return re.findall(r"^(\w+)\s*(?::.*?)?=", cells[0].source, re.MULTILINE)

    @cached_property
    def data(self) -> list[str]:
        """The data sets behind its committed results."""
        return results.read_index(results.committed_folder(), self.number)["data"]


def select(requests: Sequence[str]) -> list[Notebook]:
    """Notebooks by number, name, file or folder; by default, the series. One that takes no `dataset` runs last."""
    series = sorted((SERIES / "notebooks").glob("*.ipynb"))
    chosen = set() if requests else set(series)
    for request in requests:
        path = Path(request).expanduser()
        matches = [path] if path.is_file() else list(path.glob("*.ipynb"))
        if not matches and not path.parent.name:
            matches = [p for p in series if path.stem in (p.stem, p.stem[:2], p.stem[:2].lstrip("0"), p.stem[3:])]
        if not matches:
            names = ", ".join(p.stem for p in series)
            raise RunError(f"There is no notebook {request!r}. Give a path, or one of: {names}.")
        chosen.update(match.resolve() for match in matches)
    notebooks = [Notebook(path) for path in chosen]
    if len({notebook.name for notebook in notebooks}) < len(notebooks):
        raise RunError("Two of these notebooks have the same name. Run them one at a time.")
    return sorted(notebooks, key=lambda notebook: ("dataset" not in notebook.parameters, notebook.name))
