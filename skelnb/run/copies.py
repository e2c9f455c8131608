"""Editable copies of the notebooks, for a reader's own folder or for Colab."""

import argparse
from pathlib import Path
from typing import Any

import nbformat

from ..files import SERIES
from .series import Notebook, select, tags

# The address of the project's public git repository. It has none yet.
ADDRESS = ""

_SET_UP = """\
# @title Set-up for Google Colab. It does nothing elsewhere.
import sys
from importlib.util import find_spec

if "google.colab" in sys.modules and not find_spec("skelnb"):
"""
_FROM_WHEEL = """\
    from glob import glob

    sources = glob("skelnb-*.whl")
    if not sources:
        raise RuntimeError(
            "Upload skelnb's wheel in the Files pane on the left, then run this "
            "cell again. `pip wheel --no-deps .` makes it from skelnb's source."
        )
    %pip install --quiet "{max(sources)}"\
"""


def set_up_cell() -> str:
    """The source of the cell, tagged `colab`, that installs skelnb in Colab."""
    return _SET_UP + (f'    %pip install --quiet "git+{ADDRESS}"' if ADDRESS else _FROM_WHEEL)


def edition(notebook: Notebook, student: bool) -> Any:
    """A notebook for a folder that has docs/ inside it. The student edition has no solutions and no outputs."""
    copy = notebook.read()
    copy.cells = [cell for cell in copy.cells if not (student and "solution" in tags(cell))]
    for cell in copy.cells:
        if cell.cell_type == "markdown":
            cell.source = cell.source.replace("](../", "](")
        elif cell.cell_type == "code" and student:
            cell.outputs, cell.execution_count = [], None
        if "colab" in tags(cell):
            cell.source = set_up_cell()
    return copy


def copy_notebooks(folder: Path, student: bool = False) -> list[Path]:
    """Copy the notebooks, and the pages that they link to. Returns the files that were there, and were left alone."""
    texts = {notebook.path.name: nbformat.writes(edition(notebook, student)) for notebook in select([])}
    for page in [*SERIES.glob("docs/*.md"), SERIES / "data" / "README.md"]:
        texts[str(page.relative_to(SERIES))] = page.read_text("utf-8").replace("](../notebooks/", "](../")
    kept = []
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError:
            kept.append(folder / name)
    return kept


def main(args: argparse.Namespace) -> int:
    kept = [path for path in copy_notebooks(args.folder, args.student) if path.suffix == ".ipynb"]
    for path in kept:
        print(f"{path} was already there, and is unchanged. Move it away to get a fresh copy.")
    kind = "without solutions or outputs" if args.student else "with solutions and outputs"
    print(f'Copied {len(select([])) - len(kept)} notebooks, {kind}. To open them: jupyter lab "{args.folder}"')
    return 0
