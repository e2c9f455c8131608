"""Executes notebooks with papermill."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from time import perf_counter, strftime
from typing import Any

import papermill
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from .. import results
from ..files import cache_folder, start_folder
from ..progress import working
from .series import Notebook


def new_folder(output: Path | None) -> Path:
    """An empty folder, so that nothing of an earlier run can pass for this one's."""
    if output is None:
        Path("runs").mkdir(exist_ok=True)
        return Path(mkdtemp(prefix=strftime("%Y%m%d-%H%M%S-"), dir="runs")).resolve()
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise ValueError(f"{output} is not an empty folder. A run overwrites nothing: choose a new one.")
    output.mkdir(parents=True, exist_ok=True)
    return output.resolve()


@contextmanager
def environment(**variables: object) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update({name: str(value) for name, value in variables.items()})
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextmanager
def empty_cache(**variables: object) -> Iterator[None]:
    """Evaluations start from nothing. Notebooks still share them with each other."""
    with TemporaryDirectory() as scratch, environment(SKELNB_EVALUATIONS=scratch, **variables):
        yield


def _failure(notebook: Any, error: papermill.PapermillExecutionError) -> str:
    """The cell, counted as in JupyterLab's status bar, with the line and the error."""
    where = " or ".join(str(n) for n, cell in enumerate(notebook.cells, 1) if cell.source == error.source)
    traceback = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))  # Without its colours.
    if line := re.search(rf"In\[{error.exec_count}\], line (\d+)", traceback):
        where += f", line {line[1]}:\n    " + error.source.split("\n")[int(line[1]) - 1].strip()
    return f"cell {where}\n{error.ename}: {error.evalue}"


def execute(
    notebook: Any, target: Path, parameters: Mapping[str, Any], folder: Path, limit: int | None = None, **options: Any
) -> None:
    """Run an nbformat node for at most `limit` seconds, with `folder` as its run folder. `options` are papermill's."""
    target.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    if limit is not None:
        deadline = perf_counter() + limit
        options["timeout_func"] = lambda cell: max(deadline - perf_counter(), 1e-3)  # 0 would mean no limit.
    places = {"SKELNB_RUN": folder, "SKELNB_START": start_folder(), "SKELNB_CACHE": cache_folder().resolve()}
    n_cells = sum(cell.cell_type == "code" for cell in notebook.cells) + bool(parameters)
    # The kernel is this environment's, not another named python3, and its own progress bars are not stored.
    with working(target.stem, n_cells) as bar, environment(**places, JUPYTER_PREFER_ENV_PATH=1, TQDM_DISABLE=1):
        try:
            papermill.execute_notebook(
                notebook,
                re.sub("[{}]", r"\g<0>\g<0>", str(target)),  # papermill passes it through str.format.
                parameters=dict(parameters),
                kernel_name="python3",
                language="python",
                cwd=folder,
                progress_bar=False,
                on_cell_executed=lambda **_: bar.update(),
                extra_arguments=["--log-level=CRITICAL"],
                **{"request_save_on_cell_execute": False} | options,
            )
        except papermill.PapermillExecutionError as error:
            where = _failure(notebook, error)
            raise ValueError(f"{target.stem} failed in {where}\nThe traceback is in {target}.") from None
        except CellTimeoutError:
            raise ValueError(f"{target.stem} was stopped at its time limit.") from None
        except DeadKernelError:
            raise ValueError(f"{target.stem} lost its kernel, perhaps for lack of memory.") from None


def _indexes(folder: Path) -> set[tuple[str, int]]:
    """The name and time of each notebook's index in a run folder. `compare` keeps indexes of its own."""
    paths = folder.glob("figures/*.json")
    return {(path.stem, path.stat().st_mtime_ns) for path in paths if not path.stem.startswith("compare-")}


def false_conclusions(folder: Path) -> list[str]:
    """A line for each sentence of the text that a run's results do not support."""
    indexes = {name: results.read_index(folder / "figures", name) for name, _ in sorted(_indexes(folder))}
    return [f"False in {name}: {sentence}" for name, index in indexes.items() for sentence in index["false"]]


def run(
    notebooks: Sequence[Notebook],
    parameters: Mapping[str, Any],
    folder: Path,
    failures: Any = None,
    strict: bool = False,
    **options: Any,
) -> dict[Notebook, float]:
    """Execute the notebooks and return the seconds of each. Given a dict of `failures`, note them there and go on.

    If `strict`, a notebook fails if it stores results under another number than its file's, where they would be missed.
    """
    seconds = {}
    for number, notebook in enumerate(notebooks, 1):
        print(f"[{number}/{len(notebooks)}] {notebook.name}", flush=True)
        start = perf_counter()
        given = {name: value for name, value in parameters.items() if name in notebook.parameters}
        before = _indexes(folder)
        try:
            execute(notebook.read(), notebook.executed(folder), given, folder, **options)
            for name, _ in _indexes(folder) - before:
                if strict and name != notebook.number:
                    advice = f'Write Report("{notebook.number}"), or start the file\'s name with "{name}_".'
                    raise ValueError(f'{notebook.path.name} says Report("{name}"), which is not its number. {advice}')
        except ValueError as error:
            if failures is None:
                raise
            failures[notebook] = str(error)
        seconds[notebook] = perf_counter() - start
        print(f"      took {seconds[notebook]:.0f} s", flush=True)
    return seconds
