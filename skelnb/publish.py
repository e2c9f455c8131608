"""Copies a finished run over the committed notebooks and figures."""

import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat

from .paths import IN_CHECKOUT, SERIES
from .report import files_of
from .runner import expected
from .series import RunError, source_of


def check_publishable(parameters: Mapping[str, Any]) -> str:
    """Refuse what must not be published. Returns a stamp that changes if notebooks or figures are committed."""
    if changed := sorted(set(parameters) - {"long"}):
        raise RunError(
            f"--publish needs a full-size run with default parameters, but this one sets {', '.join(changed)}."
        )
    edits = _git("status", "--porcelain", "--untracked-files=all", "--", "notebooks", "figures")
    if edits:
        raise RunError(f"--publish would overwrite uncommitted edits. Commit or stash them first:\n{edits}")
    return _git("ls-files", "--stage", "--", "notebooks", "figures")


def _git(*arguments: str) -> str:
    if IN_CHECKOUT and (SERIES / ".git").exists() and shutil.which("git"):
        return subprocess.run(["git", *arguments], cwd=SERIES, capture_output=True, text=True, check=True).stdout
    raise RunError("--publish works only in a git checkout of skelnb.")


def tidy(path: Path) -> Any:
    """An executed notebook without the run's traces: injected cell, timings, paths and widget state."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in c.metadata.get("tags", [])]
    notebook.metadata = {key: notebook.metadata[key] for key in ("kernelspec", "language_info")}
    for cell in notebook.cells:
        cell.metadata = {key: v for key, v in cell.metadata.items() if v and key not in ("papermill", "execution")}
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        for numbered in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            numbered.execution_count = count
    return notebook


def publish(notebooks: Sequence[str], parameters: Mapping[str, Any], folder: Path, stamp: str) -> None:
    if check_publishable(parameters) != stamp:
        raise RunError(f"notebooks/ or figures/ changed during the run, so it was not published. It is in {folder}.")
    items = [item for name in notebooks for item in expected(name, parameters)]
    outdated = {path for item in items for path in files_of(SERIES / "figures", item)}
    # Staged beside their targets, so that the last step is only renames.
    with TemporaryDirectory(dir=SERIES, prefix=".publishing-") as staging:
        moves = {}
        for name in notebooks:
            moves[source_of(name)] = Path(staging, name)
            nbformat.write(tidy(folder / "notebooks" / f"{name}.ipynb"), Path(staging, name))
        for path in (folder / "figures").iterdir():
            moves[SERIES / "figures" / path.name] = Path(shutil.copy(path, staging))
        (SERIES / "figures").mkdir(exist_ok=True)
        for target, staged in moves.items():
            staged.replace(target)
    for path in outdated - set(moves):
        path.unlink()
