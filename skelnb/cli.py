"""The `skelnb` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from . import compare, pages, publish, runner, series
from .datasets import CATALOGUE, DatasetUnavailable, load_dataset, sources
from .paths import SERIES, cache_folder, data_folder
from .series import RunError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="skelnb", description="Regenerate the tables and figures of both papers.")
    commands = parser.add_subparsers(required=True)
    run = commands.add_parser("run", help="execute notebooks into a new run folder")
    check = commands.add_parser("check", help="execute notebooks and compare their tables with the committed ones")
    for command, action in ((run, _run), (check, _check)):
        command.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a number or a name (default: all)")
        command.add_argument("--output", type=Path, metavar="DIR", help="an empty folder (default: a new one in runs/)")
        command.set_defaults(action=action)
    size = run.add_mutually_exclusive_group()
    size.add_argument("--quick", action="store_true", help="fewer splits, frames and epochs")
    size.add_argument("--long", action="store_true", help="add the CNN's ablations and all subject splits")
    run.add_argument("--dataset", metavar="NAME_OR_PATH", help="give every notebook this one data set")
    run.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter (YAML)"
    )
    run.add_argument("--publish", action="store_true", help="update notebooks/ and figures/ from this run")
    commands.add_parser("data", help="list the data sets, and how to get those missing").set_defaults(action=_data)
    return parser


def _missing_data(notebooks: Sequence[str]) -> list[str]:
    """Fetch what the notebooks use by default, and return the names of what cannot be had."""
    missing = []
    for name in dict.fromkeys(name for notebook in notebooks for name in series.DATA[notebook[:2]]):
        try:
            if (data := load_dataset(name)).complete:
                continue
            print(f"{data.title} is not the benchmark, and is left out.")
        except DatasetUnavailable as error:
            print(error)
        missing.append(name)
    return missing


def _parameters(args: argparse.Namespace) -> dict[str, Any]:
    try:
        parameters = {name: yaml.safe_load(value) for name, value in args.p}
    except yaml.YAMLError as error:
        raise RunError(f"A -p value is not valid YAML: {error}") from None
    parameters |= {name: getattr(args, name) for name in ("dataset", "quick", "long") if getattr(args, name)}
    dataset = str(parameters.get("dataset", "synthetic"))
    if dataset not in (*CATALOGUE, "synthetic") and (path := Path(dataset).expanduser()).exists():
        parameters["dataset"] = os.path.abspath(path)  # Notebooks run in the run folder.
    return parameters


def _run(args: argparse.Namespace) -> int:
    notebooks, parameters = series.select(args.notebooks), _parameters(args)
    runner.check_parameters(notebooks, parameters)
    stamp = publish.check_publishable(parameters) if args.publish else ""
    if "dataset" in parameters:
        data = load_dataset(parameters["dataset"], **parameters.get("read_options", {}))
        about = f"Data: {data}. Protocol: {data.protocol}."
    elif missing := _missing_data(notebooks):
        if args.publish:
            raise RunError(f"--publish needs the real data, but {', '.join(missing)} cannot be had.")
        none = not any(sources.find(name) for name in CATALOGUE)
        stand_in = "the built-in synthetic set" if none else "another data set"
        about = (
            f"{'No real data' if none else 'Some data is missing'}: {stand_in} stands in, labelled as such throughout."
        )
    else:
        about = "Data: each notebook's default."
    about += " This is a quick run." * args.quick
    print(about, flush=True)
    folder = runner.new_folder(args.output)
    if "dataset" not in parameters:
        os.environ["SKELNB_OFFLINE"] = "1"  # All that can be fetched has been: notebooks need not try again.
    seconds = runner.run(notebooks, parameters, folder)
    print(f"Finished in {sum(seconds.values()) / 60:.1f} min. Open {pages.write_pages(folder, seconds, about)}")
    if args.publish:
        publish.publish(notebooks, parameters, folder, stamp)
        print("Published to notebooks/ and figures/.")
    return 0


def _check(args: argparse.Namespace) -> int:
    notebooks = series.select(args.notebooks)
    if missing := _missing_data(notebooks):
        raise RunError(f"The committed tables come from real data, but {', '.join(missing)} cannot be had.")
    folder = runner.new_folder(args.output)
    runner.run(notebooks, {}, folder)
    tables = sorted(folder.glob("figures/*.csv"))
    drifts = [line for table in tables for line in compare.drifts(table, SERIES / "figures" / table.name)]
    cnn = f"{compare.CNN_TOLERANCE} for the CNN, {compare.CNN_PRECISION_TOLERANCE} for its precision and F1"
    agreement = f"within {compare.TOLERANCE} points ({cnn}; timings are not compared)"
    print("\n".join(drifts) or f"All {len(tables)} tables agree with the committed ones {agreement}.")
    return int(bool(drifts))


def _data(args: argparse.Namespace) -> int:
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
        print(f"{name:14} {status}")
    print(f"{'synthetic':14} present  built in")
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        return args.action(args)
    except (RunError, OSError, ValueError) as error:
        print(f"skelnb: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("skelnb: interrupted.", file=sys.stderr)
        return 130
