"""The `skelnb` command. A command's module is imported only once it is chosen, so that --help is quick."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from ..toolkit.cli import add_commands


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="skelnb", description="Run the notebooks, and train and use classifiers of skeleton clips."
    )
    commands = parser.add_subparsers(required=True)
    run = commands.add_parser("run", help="execute notebooks into a new run folder")
    check = commands.add_parser("check", help="execute notebooks and compare their tables with the committed ones")
    for command in (run, check):
        command.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a number, name or path (default: all)")
        command.add_argument("--output", type=Path, metavar="DIR", help="an empty folder (default: a new one in runs/)")
    run.set_defaults(action="skelnb.run.commands:run")
    check.set_defaults(action="skelnb.run.commands:check")
    run.add_argument("--quick", action="store_true", help="fewer splits, frames and epochs")
    run.add_argument("--long", action="store_true", help="add seeds, ablations and all subject splits")
    run.add_argument("--dataset", metavar="NAME_OR_PATH", help="give every notebook this one data set")
    run.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter (YAML)"
    )
    run.add_argument("--publish", action="store_true", help="update notebooks/ and figures/ from this run")
    run.add_argument("--exercises", action="store_true", help="report which exercises pass")
    run.add_argument("--no-book", action="store_true", help="do not build the run's HTML pages")
    check.add_argument("--available", action="store_true", help="skip notebooks whose data cannot be had")
    data = commands.add_parser("data", help="list the data sets, and how to get those missing")
    data.set_defaults(action="skelnb.run.commands:data")
    book = commands.add_parser("book", help="build the book from the committed notebooks, without running them")
    book.add_argument("--output", type=Path, metavar="DIR", help="an empty folder (default: a new one in runs/)")
    book.set_defaults(action="skelnb.run.book:main")
    copy = commands.add_parser("copy", help="copy the notebooks into a folder, to edit them")
    copy.add_argument("folder", type=Path, metavar="DIR", help="where they go; no file in it is overwritten")
    copy.add_argument("--student", action="store_true", help="leave out the solutions and all outputs")
    copy.set_defaults(action="skelnb.run.copies:main")
    add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        return resolve_name(args.action)(args)
    except (OSError, ValueError) as error:
        print(f"skelnb: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("skelnb: interrupted.", file=sys.stderr)
        return 130
