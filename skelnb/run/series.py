"""Finds the notebooks, and fetches their data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import nbformat

from .. import results
from ..datasets import CATALOGUE, DatasetUnavailable, load_dataset
from ..files import SERIES
from ..progress import working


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

    def executed(self, run_folder: Path) -> Path:
        return run_folder / "notebooks" / self.path.name

    def read(self) -> Any:
        """The notebook without any injected cell, which would override an edit to its parameters."""
        try:
            notebook = nbformat.read(self.path, as_version=4)
        except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
            raise ValueError(f"{self.path} is not a notebook: {error}") from None
        notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in tags(cell)]
        return notebook

    @cached_property
    def parameters(self) -> list[str]:
        """The names that its parameters cell sets. papermill's own reader skips a line with a second `=`."""
        try:
            source = next((cell.source for cell in self.read().cells if "parameters" in tags(cell)), "")
        except ValueError:  # A damaged file is reported when its turn comes.
            return []
        return re.findall(r"^(\w+)\s*(?::.*?)?=", source, re.MULTILINE)

    @cached_property
    def data(self) -> list[str]:
        """The public data sets behind its committed results."""
        used = results.read_index(results.committed_folder(), self.number)["data"]
        return [name for name in used if name in CATALOGUE]


def select(requests: Sequence[str]) -> list[Notebook]:
    """Notebooks by number, name, file or folder; by default, the series."""
    series = sorted((SERIES / "notebooks").glob("*.ipynb"))
    chosen = set() if requests else set(series)
    for request in requests:
        path = Path(request).expanduser()
        matches = [path] if path.is_file() else list(path.glob("*.ipynb"))
        if not matches and not path.parent.name:
            matches = [p for p in series if path.stem.zfill(2) in (p.stem, *p.stem.split("_", 1))]
        if not matches:
            names = ", ".join(p.stem for p in series)
            raise ValueError(f"There is no notebook {request!r}. Give a path, or one of: {names}.")
        chosen.update(match.resolve() for match in matches)
    notebooks = [Notebook(path) for path in chosen]
    if len({notebook.name for notebook in notebooks}) < len(notebooks):
        raise ValueError("Two of these notebooks have the same name. Rename one, or run them one at a time.")
    return sorted(notebooks, key=lambda notebook: notebook.name)


def check_numbers(notebooks: Sequence[Notebook]) -> None:
    """Two notebooks of one number would overwrite each other's index."""
    for first, second in combinations(notebooks, 2):
        if first.number == second.number:
            raise ValueError(f"{first.name} and {second.name} have the same number. Give one of them another.")


def fetch_data(notebooks: Sequence[Notebook], quick: bool = False) -> list[str]:
    """Fetch the notebooks' data sets, and return the names of those that cannot be had whole.

    A quick run may never reach a notebook's further sets, so those are left for the notebook to fetch.
    """
    missing = []
    for name in sorted({name for notebook in notebooks for name in notebook.data[: 1 if quick else None]}):
        try:
            with working(f"reading {name}"):
                data = load_dataset(name)
            if not data.complete:
                raise DatasetUnavailable(f"{data.title} is not the benchmark, and is left out.")
        except DatasetUnavailable as error:
            print(error)
            missing.append(name)
    return missing
