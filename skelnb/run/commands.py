"""`skelnb run` and `skelnb data`."""

import os
from argparse import Namespace
from contextlib import nullcontext
from functools import partial
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .. import results
from ..datasets import CATALOGUE, catalogue, load_dataset, sources
from ..files import cache_folder, data_folder, data_folders, write_whole
from ..options import parse_value
from ..progress import working
from . import book, execute, marking, publish
from .series import Notebook, fetch_data, select

_FLAGS = ("dataset", "quick", "long")  # A notebook that has no use for one does not declare it.


def _parameters(args: Namespace, notebooks: list[Notebook]) -> dict[str, Any]:
    parameters = {name: parse_value(value) for name, value in args.p}
    parameters |= {name: getattr(args, name) for name in _FLAGS if getattr(args, name)}
    valid = {name for notebook in notebooks for name in notebook.parameters}
    for name in sorted(parameters.keys() - valid):
        if name not in _FLAGS:  # papermill would only warn.
            raise ValueError(f"Unknown parameter {name}. These notebooks take: {', '.join(sorted(valid))}.")
        print(f"--{name} changes nothing in these notebooks.")
    dataset = str(parameters.get("dataset", "synthetic"))
    if dataset not in (*CATALOGUE, "synthetic") and (path := Path(dataset).expanduser()).exists():
        parameters["dataset"] = os.path.abspath(path)  # Notebooks run in the run folder.
    return parameters


def write_summary(folder: Path, seconds: dict[Notebook, float], about: str) -> None:
    """run.md: the run's data and false conclusions, and each notebook's time, parameters and files, as safe HTML."""
    blocks = ["# This run", f"<p>{escape(about)}</p>"]
    blocks += [f"<p>{escape(line)}</p>" for line in execute.false_conclusions(folder)]
    for notebook, taken in seconds.items():
        index = results.read_index(folder / "figures", notebook.number)
        settings = escape("; ".join(f"{name} = {value!r}" for name, value in index["parameters"].items()))
        stems = {Path(file).stem for file in index["files"]}
        files = sorted(path.name for path in folder.glob("figures/*") if path.stem in stems)
        links = ", ".join(f'<a href="figures/{quote(name)}">{escape(name)}</a>' for name in files)
        blocks.append(f"## {notebook.name}\n\n<p>It took {taken:.0f} s. Parameters: {settings or 'none'}.</p>")
        blocks.append(f"<p>Files: {links or 'none'}.</p>")
    write_whole(folder / "run.md", "\n\n".join(blocks) + "\n")


def run(args: Namespace) -> None:
    notebooks = select(args.notebooks)
    parameters = _parameters(args, notebooks)
    stamp = publish.check_publishable(notebooks, parameters) if args.publish else ""
    about = "Data: each notebook's default."
    missing = []
    if "dataset" in parameters:
        given = load_dataset(parameters["dataset"], **parameters.get("read_options", {}))
        about = f"Data: {given}. Protocol: {given.protocol}."
    elif missing := fetch_data(notebooks, args.quick):
        about = f"Missing: {', '.join(missing)}. Another real set stands in, or else the synthetic one, labelled so."
    if missing and args.publish:
        raise ValueError(f"--publish needs the real data, but {', '.join(missing)} cannot be had.")
    about += " This is a quick run." if args.quick else ""
    print(about, flush=True)
    folder = execute.new_folder(args.output)
    runner: Any = marking.mark if args.exercises else partial(execute.run, strict=args.publish)
    offline = execute.environment(SKELNB_OFFLINE=1) if missing else nullcontext()  # Do not retry a failed download.
    with execute.empty_cache(SKELNB_STRICT=1) if args.publish else offline:
        seconds = runner(notebooks, parameters, folder, limit=args.time_limit)
    write_summary(folder, seconds, about)
    for line in execute.false_conclusions(folder) if not args.exercises else ():
        print(line)
    if args.publish:
        publish.publish(notebooks, parameters, folder, stamp)
        print("Published to notebooks/ and figures/.")
    page = folder / "run.md" if args.no_book else book.build(folder)
    print(f"The notebooks took {sum(seconds.values()) / 60:.1f} min. Open {page}")


def data(args: Namespace) -> None:
    print(f"Looking in {' and '.join(map(str, data_folders()))} (SKELNB_DATA), then in {cache_folder()}.\n")
    for name, entry in CATALOGUE.items():
        if source := catalogue.find(name):
            try:
                with working(f"reading {name}"):  # Only reading tells a whole copy, and it is cached.
                    found = load_dataset(name)
                state = "present" if found.complete else "partial"
                status = f"{state}  {found.title}, {len(found):,} clips, in {source}"
            except ValueError as error:
                status = f"damaged  {error}"
        elif entry.downloads and not sources.offline():
            status = f"missing  it is downloaded on first use (up to {entry.megabytes} MB), from {entry.downloads[0]}"
        else:
            status = f"missing  get it from {entry.home} and put it in {data_folder() / (entry.file or name)}"
        print(f"{name:17} {status}{entry.note and '. ' + entry.note}")
    print(f"{'synthetic':17} present  built in")
