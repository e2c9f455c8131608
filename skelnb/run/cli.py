"""The `skelnb` command. A command's module is imported only once it is chosen, so that --help is quick."""

import argparse
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from pathlib import Path
from pkgutil import resolve_name

from ..toolkit.cli import add_commands


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("skelnb", description="Run the notebooks, and classify skeleton clips.")
    commands = parser.add_subparsers(required=True)

    def add(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary)
        command.set_defaults(action=f"skelnb.run.{module}:{name}")
        return command

    run = add("run", "commands", "execute notebooks into a new run folder")
    check = add("check", "compare", "execute notebooks and compare their tables with the committed ones")
    add("data", "commands", "list the data sets, and how to get those missing")
    book = add("book", "book", "build the book from the committed notebooks, without running them")
    copy = add("copy", "copies", "copy the notebooks into a folder, to edit them")
    diff = add("diff", "compare", "list how one run's tables differ from another's")
    diff.add_argument("runs", nargs=2, type=Path, metavar="RUN", help="the earlier run folder, then the later")
    copy.add_argument("folder", type=Path, metavar="DIR", help="where they go; no file in it is overwritten")
    for command in (run, check, diff, copy):
        command.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a number, name or path (default: all)")
    for command in (run, check):
        command.add_argument("--long", action="store_true", help="run the slow experiments in full")
    for command in (run, check, book):
        command.add_argument("--output", type=Path, metavar="DIR", help="an empty folder (default: a new one in runs/)")
    run.add_argument("--quick", action="store_true", help="fewer splits, frames and epochs")
    run.add_argument("--dataset", metavar="NAME_OR_PATH", help="give every notebook this one data set")
    run.add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="set a parameter")
    run.add_argument("--time-limit", type=int, metavar="SECONDS", help="for each notebook; in marking, for each cell")
    run.add_argument("--no-book", action="store_true", help="do not build the run's HTML pages")
    purpose = run.add_mutually_exclusive_group()
    purpose.add_argument("--publish", action="store_true", help="update notebooks/ and figures/ from this run")
    purpose.add_argument("--exercises", action="store_true", help="mark the exercises, into marks.csv")
    check.add_argument("--available", action="store_true", help="skip notebooks whose data cannot be had")
    copy.add_argument("--student", action="store_true", help="leave out the solutions and all outputs")
    add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):  # On Windows, a pipe's code page may lack a label's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = _parser().parse_args(argv)
        from ..progress import working

        with working("starting"):
            action = resolve_name(args.action)
        return int(action(args) or 0)
    except (OSError, ValueError) as error:
        print(f"skelnb: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("skelnb: interrupted.", file=sys.stderr)
        return 130
