"""Editable copies of the notebooks, for a reader's own folder or for Colab."""

from argparse import Namespace
from typing import Any

import nbformat
from nbformat.sign import NotebookNotary

from ..files import SERIES, write_whole
from . import marking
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


def _edition(notebook: Notebook, student: bool) -> Any:
    """A notebook for a folder that has docs/ inside it. The student edition has no solutions and no outputs."""
    edition = notebook.read()
    edition.cells = [cell for cell in edition.cells if not (student and "solution" in tags(cell))]
    for cell in edition.cells:
        if cell.cell_type == "markdown":
            cell.source = cell.source.replace("](../", "](")
        elif cell.cell_type == "code" and student:
            cell.update(outputs=[], execution_count=None)
    edition.metadata["exercises"] = [exercise for exercise in marking.exercises(edition.cells) if exercise["call"]]
    for exercise in edition.metadata.exercises if student else ():
        if sum(bool(marking.calls(cell, exercise["check"])) for cell in edition.cells if "exercise" in tags(cell)) > 1:
            raise ValueError(f"Two exercises of {notebook.path} call {exercise['check']}. Give each its own check.")
    return edition


def copy(args: Namespace) -> None:
    """Copy the notebooks, and the pages that they link to."""
    editions = {notebook: _edition(notebook, args.student) for notebook in select(args.notebooks)}
    for page in {*SERIES.glob("docs/*.md"), SERIES / "data/README.md"} - {SERIES / "docs/index.md"}:
        if not (target := args.folder / page.relative_to(SERIES)).exists():
            write_whole(target, page.read_text("utf-8").replace("](../notebooks/", "](../"))
    copied = 0
    for notebook, edition in editions.items():
        if (target := args.folder / notebook.path.name).exists():
            print(f"{target} was already there, and is unchanged. Move it away to get a fresh copy.")
        else:
            write_whole(target, nbformat.writes(edition))
            if notebook in select([]) and not args.student:  # JupyterLab plays only a trusted notebook's animations.
                NotebookNotary().sign(nbformat.read(target, as_version=4))
            copied += 1
    kind = "without solutions or outputs" if args.student else "with solutions and outputs"
    print(f'Copied {copied} notebooks, {kind}. To open them: jupyter lab "{args.folder}"')
