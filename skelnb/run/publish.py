"""Copies a finished run over the committed notebooks and figures."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import nbformat

from .. import results
from ..files import SERIES, write_whole
from .copies import set_up_cell
from .execute import false_conclusions
from .series import Notebook, check_numbers, select, tags


def _git(*arguments: str) -> str:
    if not ((SERIES / ".git").exists() and shutil.which("git")):
        raise ValueError("--publish works only in a git checkout of skelnb.")
    return subprocess.check_output(["git", *arguments, "--", "notebooks", "figures"], cwd=SERIES, text=True)


def check_publishable(notebooks: list[Notebook], parameters: dict[str, Any]) -> str:
    """Refuse what must not be published. Returns a stamp that changes if notebooks or figures are committed."""
    if changed := sorted(parameters.keys() - {"long"}):
        raise ValueError(f"--publish needs the default parameters, but this run sets {', '.join(changed)}.")
    if copies := [str(notebook.path) for notebook in notebooks if notebook.path.parent != SERIES / "notebooks"]:
        raise ValueError(f"--publish takes the checkout's own notebooks, not {', '.join(copies)}.")
    check_numbers(select([]))
    if edits := _git("status", "--porcelain", "--untracked-files=all"):
        raise ValueError(f"--publish would overwrite uncommitted edits. Commit or stash them first:\n{edits}")
    return _git("ls-files", "--stage")


def _tidied(path: Path) -> str:
    """An executed notebook without the run's traces: injected cell, timings and paths."""
    notebook = Notebook(path).read()
    notebook.metadata = {key: notebook.metadata[key] for key in ("kernelspec", "language_info")}
    for cell in notebook.cells:
        cell.metadata = {key: v for key, v in cell.metadata.items() if v and key not in ("papermill", "execution")}
        if "colab" in tags(cell):
            cell.source = set_up_cell()
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        if any(output.output_type == "error" for output in cell.outputs):
            raise ValueError(f"{path} ended early, as it does without TensorFlow, so nothing was published.")
        for numbered in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            numbered.execution_count = count
    return nbformat.writes(notebook) + "\n"


def publish(notebooks: list[Notebook], parameters: dict[str, Any], folder: Path, stamp: str) -> None:
    """Replace the notebooks and their results. Without `long`, the committed long tables stay as they are."""
    if false_conclusions(folder):
        raise ValueError(f"The text says what the results do not show, so nothing was published. See {folder}.")
    if check_publishable(notebooks, parameters) != stamp:
        raise ValueError(f"notebooks/ or figures/ changed during the run, so it was not published. It is in {folder}.")
    figures = results.committed_folder()
    texts = {notebook: _tidied(notebook.executed(folder)) for notebook in notebooks}
    outdated = set()
    written = set()
    for notebook, text in texts.items():
        index = results.read_index(folder / "figures", notebook.number)
        before = results.read_index(figures, notebook.number)
        made = index["files"]
        kept = {}
        if not parameters.get("long"):
            made = {file: record for file, record in made.items() if not record.get("long")}
            kept = {file: record for file, record in before["files"].items() if record.get("long")}
        if kept:  # `check --long` needs their data sets too.
            index["data"] = list(dict.fromkeys(index["data"] + before["data"]))
        for file in made:
            write_whole(figures / file, (folder / "figures" / file).read_bytes())
        results.write_index(figures, notebook.number, index | {"files": kept | made})
        write_whole(notebook.path, text)
        outdated |= before["files"].keys() - kept.keys()
        written |= made.keys()
    for file in outdated - written:
        (figures / file).unlink(missing_ok=True)
