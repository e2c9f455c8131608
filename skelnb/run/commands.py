"""What `skelnb run`, `check` and `data` do."""

import argparse
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ..datasets import CATALOGUE, DatasetUnavailable, load_dataset, sources
from ..files import cache_folder, data_folder
from . import book, compare, execute, publish, series
from .options import parse_value
from .series import Notebook, RunError


@contextmanager
def _strictly() -> Iterator[None]:
    with execute.empty_cache(), execute.environment(SKELNB_STRICT="1"):
        yield


def _missing(names: Iterable[str]) -> list[str]:
    """Fetch some data sets, and return the names of those that cannot be had."""
    missing = []
    for name in dict.fromkeys(names):
        try:
            if (data := load_dataset(name)).complete:
                continue
            print(f"{data.title} is not the benchmark, and is left out.")
        except DatasetUnavailable as error:
            print(error)
        missing.append(name)
    return missing


def _parameters(args: argparse.Namespace) -> dict[str, Any]:
    parameters = {name: parse_value(value) for name, value in args.p}
    parameters |= {name: getattr(args, name) for name in ("dataset", "quick", "long") if getattr(args, name)}
    dataset = str(parameters.get("dataset", "synthetic"))
    if dataset not in (*CATALOGUE, "synthetic") and (path := Path(dataset).expanduser()).exists():
        parameters["dataset"] = os.path.abspath(path)  # Notebooks run in the run folder.
    return parameters


def _about_data(notebooks: Sequence[Notebook], parameters: dict[str, Any], publishing: bool) -> str:
    """Get the run's data, and say what it is."""
    if "dataset" in parameters:
        data = load_dataset(parameters["dataset"], **parameters.get("read_options", {}))
        return f"Data: {data}. Protocol: {data.protocol}."
    wanted = (name for notebook in notebooks for name in notebook.data if name in CATALOGUE)
    if not (missing := _missing(name for name in wanted if CATALOGUE[name].downloads)):
        return "Data: each notebook's default."
    if publishing:
        raise RunError(f"--publish needs the real data, but {', '.join(missing)} cannot be had.")
    if any(sources.find(name) for name in CATALOGUE):
        return f"Missing: {', '.join(missing)}. Where another data set stands in, it is labelled so."
    return "No real data: the built-in synthetic set stands in, labelled as such throughout."


def run(args: argparse.Namespace) -> int:
    notebooks, parameters = series.select(args.notebooks), _parameters(args)
    execute.check_parameters(notebooks, parameters)
    stamp = publish.check_publishable(notebooks, parameters) if args.publish else ""
    about = _about_data(notebooks, parameters, args.publish) + " This is a quick run." * args.quick
    print(about, flush=True)
    folder = execute.new_folder(args.output)
    # All that can be fetched has been: notebooks need not try again.
    with execute.environment(SKELNB_OFFLINE="1"), _strictly() if args.publish else nullcontext():
        seconds = execute.run(notebooks, parameters, folder)
    execute.write_summary(folder, seconds, about)
    for notebook in notebooks if args.exercises else ():
        for number, (check, status) in enumerate(execute.outcomes(execute.executed(notebook, folder)), 1):
            print(f"{notebook.name}, exercise {number} ({check}): {status}")
    if args.publish:
        publish.publish(notebooks, parameters, folder, stamp)
        print("Published to notebooks/ and figures/.")
    page = folder / "run.md" if args.no_book else book.build(folder, folder)
    print(f"The notebooks took {sum(seconds.values()) / 60:.1f} min. Open {page}")
    return 0


def check(args: argparse.Namespace) -> int:
    """Run on just the data sets behind the committed results, whatever else the user has added."""
    used = {
        notebook: [name for name in notebook.data if name in CATALOGUE] for notebook in series.select(args.notebooks)
    }
    sets = [name for names in used.values() for name in names]
    if (missing := _missing(sets)) and not args.available:
        raise RunError(
            f"The committed tables come from real data, but {', '.join(missing)} cannot be had. "
            "Add --available to check the notebooks that need none of those."
        )
    notebooks = [notebook for notebook, names in used.items() if not set(names) & set(missing)]
    for notebook in (notebook for notebook in used if notebook not in notebooks):
        print(f"{notebook.name} is not checked: its data is missing.")
    if not notebooks:
        raise RunError("Nothing could be checked.")
    folder = execute.new_folder(args.output)
    with execute.environment(SKELNB_OFFLINE="1", SKELNB_SETS=",".join(sets)), _strictly():
        execute.run(notebooks, {}, folder)
    drifts = [line for notebook in notebooks for line in compare.drifts(folder, notebook.number)]
    count = len(list(folder.glob("figures/*.csv")))
    print("\n".join(drifts) or f"All {count} tables agree with the committed ones, within the tolerances they declare.")
    return int(bool(drifts))


def data(args: argparse.Namespace) -> int:
    print(f"Looking in {data_folder()} (SKELNB_DATA), then in {cache_folder()}.\n")
    for name, entry in CATALOGUE.items():
        if source := sources.find(name):
            try:
                data = load_dataset(name)
                status = f"{'present' if data.complete else 'partial'}  {data.title}, {len(data):,} clips, in {source}"
            except ValueError as error:
                status = f"damaged  {error}"
        elif entry.downloads and not sources.offline():
            status = f"missing  it is downloaded on first use, from {entry.downloads[0]}"
        else:
            status = f"missing  get it from {entry.home} and put it in {data_folder() / name}"
        print(f"{name:14} {status}{entry.note and '. ' + entry.note}")
    print(f"{'synthetic':14} present  built in")
    return 0
