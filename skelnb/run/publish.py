"""Copies a finished run over the committed notebooks and figures."""

import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat

from .. import results
from ..files import IN_CHECKOUT, SERIES
from .copies import set_up_cell
from .execute import executed
from .series import Notebook, RunError, tags


def check_publishable(notebooks: Sequence[Notebook], parameters: Mapping[str, Any]) -> str:
    """Refuse what must not be published. Returns a stamp that changes if notebooks or figures are committed."""
    if changed := sorted(set(parameters) - {"long"}):
        raise RunError(
            f"--publish needs a full-size run with default parameters, but this one sets {', '.join(changed)}."
        )
    if copies := [str(notebook.path) for notebook in notebooks if notebook.path.parent != SERIES / "notebooks"]:
        raise RunError(f"--publish takes the checkout's own notebooks, not {', '.join(copies)}.")
    edits = _git("status", "--porcelain", "--untracked-files=all", "--", "notebooks", "figures")
    if edits:
        raise RunError(f"--publish would overwrite uncommitted edits. Commit or stash them first:\n{edits}")
    return _git("ls-files", "--stage", "--", "notebooks", "figures")


def _git(*arguments: str) -> str:
    if IN_CHECKOUT and (SERIES / ".git").exists() and shutil.which("git"):
        return subprocess.run(["git", *arguments], cwd=SERIES, capture_output=True, text=True, check=True).stdout
    raise RunError("--publish works only in a git checkout of skelnb.")


def tidy(path: Path) -> Any:
    """An executed notebook without the run's traces: injected cell, timings and paths."""
    notebook = Notebook(path).read()
    notebook.metadata = {key: notebook.metadata[key] for key in ("kernelspec", "language_info")}
    for cell in notebook.cells:
        cell.metadata = {key: v for key, v in cell.metadata.items() if v and key not in ("papermill", "execution")}
        if "colab" in tags(cell):
            cell.source = set_up_cell()
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        for numbered in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            numbered.execution_count = count
    return notebook


def publish(notebooks: Sequence[Notebook], parameters: Mapping[str, Any], folder: Path, stamp: str) -> None:
    """Replace the notebooks and their results. Without `long`, the committed results of --long stay."""
    if check_publishable(notebooks, parameters) != stamp:
        raise RunError(f"notebooks/ or figures/ changed during the run, so it was not published. It is in {folder}.")
    figures, outdated = results.committed_folder(), set()
    # Staged beside their targets, so that the last step is only renames.
    with TemporaryDirectory(dir=SERIES, prefix=".publishing-") as scratch:
        staging = Path(scratch)
        for notebook in notebooks:
            nbformat.write(tidy(executed(notebook, folder)), staging / notebook.path.name)
            index, before = (results.read_index(place, notebook.number) for place in (folder / "figures", figures))
            for file in index["files"]:
                shutil.copy(folder / "figures" / file, staging)
            kept = {file: r for file, r in before["files"].items() if r.get("long") and not parameters.get("long")}
            index["files"] = kept | index["files"]
            results.write_index(staging, notebook.number, index)
            outdated |= before["files"].keys() - index["files"].keys()
        figures.mkdir(exist_ok=True)
        for path in list(staging.iterdir()):
            path.replace((SERIES / "notebooks" if path.suffix == ".ipynb" else figures) / path.name)
    for file in outdated:
        (figures / file).unlink(missing_ok=True)
