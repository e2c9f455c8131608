"""Executes notebooks with papermill, into a fresh folder."""

import logging
import os
import sys
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp
from time import perf_counter
from typing import Any

import nbformat
import papermill

from .paths import cache_folder, data_folder
from .report import files_of
from .series import LONG_OUTPUTS, OUTPUTS, RunError, parameters_of, source_of

# Flags of the command itself. A notebook that has no use for one simply does not declare it.
_COMMON = ("dataset", "quick", "long")


def check_parameters(notebooks: Sequence[str], parameters: Mapping[str, Any]) -> None:
    """papermill would only warn of a misspelt name."""
    valid = {name for notebook in notebooks for name in parameters_of(notebook)}
    if unknown := sorted(set(parameters) - valid - set(_COMMON)):
        raise RunError(f"Unknown parameter {', '.join(unknown)}. These notebooks take: {', '.join(sorted(valid))}.")


def new_folder(output: Path | None) -> Path:
    """An empty folder, so that nothing of an earlier run can pass for this one's."""
    if output is None:
        Path("runs").mkdir(exist_ok=True)
        return Path(mkdtemp(prefix=f"{datetime.now():%Y%m%d-%H%M%S}-", dir="runs")).resolve()
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise RunError(f"{output} is not an empty folder. A run reuses and overwrites nothing: choose a new one.")
    output.mkdir(parents=True, exist_ok=True)
    return output.resolve()


def execute(notebook: Any, target: Path, parameters: Mapping[str, Any], folder: Path) -> None:
    """Run one notebook, given as an nbformat node, with `folder` as its run folder."""
    # A leftover injected cell would override the parameters cell.
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in c.metadata.get("tags", [])]
    target.parent.mkdir(parents=True, exist_ok=True)
    before = dict(os.environ)
    os.environ.update(
        SKELNB_RUN=str(folder), SKELNB_DATA=str(data_folder()), SKELNB_CACHE=str(cache_folder().resolve())
    )
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # This environment's kernel, not another one named python3.
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        papermill.execute_notebook(
            notebook,
            target,
            parameters=dict(parameters),
            kernel_name="python3",
            cwd=folder,
            request_save_on_cell_execute=False,
            progress_bar=sys.stderr.isatty() and {"desc": target.stem, "leave": False},
            extra_arguments=["--log-level=CRITICAL"],
        )
    except papermill.PapermillExecutionError as error:
        raise RunError(f"{target.stem} failed: {error.ename}: {error.evalue}\nThe traceback is in {target}.") from None
    finally:
        os.environ.clear()
        os.environ.update(before)


def expected(notebook: str, parameters: Mapping[str, Any]) -> list[str]:
    return OUTPUTS[notebook] + (LONG_OUTPUTS.get(notebook, []) if parameters.get("long") else [])


def run(notebooks: Sequence[str], parameters: Mapping[str, Any], folder: Path) -> dict[str, float]:
    """Execute the notebooks in order and return the seconds that each took."""
    seconds = {}
    for number, name in enumerate(notebooks, 1):
        print(f"[{number}/{len(notebooks)}] {name}", flush=True)
        start, declared = perf_counter(), parameters_of(name)
        given = {key: value for key, value in parameters.items() if key in declared}
        execute(nbformat.read(source_of(name), as_version=4), folder / "notebooks" / f"{name}.ipynb", given, folder)
        if missing := [item for item in expected(name, parameters) if not files_of(folder / "figures", item)]:
            raise RunError(f"{name} ran, but did not produce {', '.join(missing)}.")
        seconds[name] = perf_counter() - start
        print(f"      done in {seconds[name]:.0f} s", flush=True)
    return seconds
