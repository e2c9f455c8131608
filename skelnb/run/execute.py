"""Executes notebooks with papermill, into a fresh folder."""

import html
import logging
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from time import perf_counter
from typing import Any
from urllib.parse import quote

import nbformat
import papermill

from .. import results
from ..files import cache_folder, data_folder
from .series import Notebook, RunError, tags

# Flags of the command itself. A notebook that has no use for one simply does not declare it.
_COMMON = ("dataset", "quick", "long")


def check_parameters(notebooks: Sequence[Notebook], parameters: Mapping[str, Any]) -> None:
    """papermill would only warn of a misspelt name."""
    valid = {name for notebook in notebooks for name in notebook.parameters}
    if unknown := sorted(set(parameters) - valid - set(_COMMON)):
        raise RunError(f"Unknown parameter {', '.join(unknown)}. These notebooks take: {', '.join(sorted(valid))}.")
    for name in set(parameters) - valid:
        print(f"--{name} changes nothing in these notebooks.")


def new_folder(output: Path | None) -> Path:
    """An empty folder, so that nothing of an earlier run can pass for this one's."""
    if output is None:
        Path("runs").mkdir(exist_ok=True)
        return Path(mkdtemp(prefix=f"{datetime.now():%Y%m%d-%H%M%S}-", dir="runs")).resolve()
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise RunError(f"{output} is not an empty folder. A run overwrites nothing: choose a new one.")
    output.mkdir(parents=True, exist_ok=True)
    return output.resolve()


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextmanager
def empty_cache() -> Iterator[None]:
    """Evaluations start from nothing. Notebooks still share them with each other."""
    with TemporaryDirectory() as scratch, environment(SKELNB_EVALUATIONS=scratch):
        yield


def execute(notebook: Any, target: Path, parameters: Mapping[str, Any], folder: Path) -> None:
    """Run one notebook, given as an nbformat node, with `folder` as its run folder."""
    target.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    logging.getLogger("papermill").setLevel(logging.ERROR)
    places = {"SKELNB_RUN": folder, "SKELNB_DATA": data_folder(), "SKELNB_CACHE": cache_folder().resolve()}
    # JUPYTER_PREFER_ENV_PATH picks this environment's kernel, not another one named python3.
    with environment(
        **{name: str(path) for name, path in places.items()}, JUPYTER_PREFER_ENV_PATH="1", TQDM_DISABLE="1"
    ):
        try:
            papermill.execute_notebook(
                notebook,
                target,
                parameters=dict(parameters),
                kernel_name="python3",
                cwd=folder,
                request_save_on_cell_execute=False,
                progress_bar=sys.stderr.isatty() and {"desc": target.stem, "leave": False, "disable": False},
                extra_arguments=["--log-level=CRITICAL"],
            )
        except papermill.PapermillExecutionError as error:
            message = f"{target.stem} failed: {error.ename}: {error.evalue}\nThe traceback is in {target}."
            raise RunError(message) from None


def executed(notebook: Notebook, folder: Path) -> Path:
    return folder / "notebooks" / notebook.path.name


def run(notebooks: Sequence[Notebook], parameters: Mapping[str, Any], folder: Path) -> dict[Notebook, float]:
    """Execute the notebooks in order and return the seconds that each took."""
    seconds = {}
    for number, notebook in enumerate(notebooks, 1):
        print(f"[{number}/{len(notebooks)}] {notebook.name}", flush=True)
        start, given = perf_counter(), {key: value for key, value in parameters.items() if key in notebook.parameters}
        execute(notebook.read(), executed(notebook, folder), given, folder)
        seconds[notebook] = perf_counter() - start
        print(f"      done in {seconds[notebook]:.0f} s", flush=True)
    return seconds


def outcomes(path: Path, tag: str = "exercise") -> list[tuple[str, str]]:
    """(check, status) for each cell of an executed notebook that has the tag."""
    found = []
    for cell in nbformat.read(path, as_version=4).cells:
        if tag in tags(cell):
            checks = [output.metadata.exercise for output in cell.outputs if "exercise" in output.get("metadata", {})]
            found.append((checks[-1].name, checks[-1].status) if checks else ("?", "its check was not called"))
    return found


def write_summary(folder: Path, seconds: Mapping[Notebook, float], about: str) -> None:
    """run.md: the run's data, and each notebook's time, parameters and files."""

    def text(value: Any) -> str:  # Inside an HTML block, so Markdown in a user's text stays text.
        return html.escape(str(value)).replace("\n", " ")

    lines = ["# This run", "", f"<p>{text(about)}</p>"]
    for notebook, taken in seconds.items():
        index = results.read_index(folder / "figures", notebook.number)
        settings = ", ".join(
            f"<code>{text(name)} = {text(value)}</code>" for name, value in index["parameters"].items()
        )
        files = [path.name for file in index["files"] for path in sorted(folder.glob(f"figures/{Path(file).stem}.*"))]
        links = ", ".join(f'<a href="figures/{quote(name)}">{text(name)}</a>' for name in dict.fromkeys(files))
        lines += ["", f"## {notebook.name}", "", f"<p>It took {taken:.0f} s. Parameters: {settings or 'none'}.</p>"]
        lines += [f"<p>Files: {links}.</p>"] * bool(links)
    (folder / "run.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
