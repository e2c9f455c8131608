"""Builds the book: the notebooks and docs as HTML that needs no network. docs/conf.py says how they look."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..files import SERIES, write_whole
from ..progress import working
from .execute import new_folder

_SOURCES = ("README.md", "CHANGELOG.md", "LICENSE", "data/README.md", "docs/*.*", "figures/*", "notebooks/*.ipynb")


def _copy(folder: Path, patterns: tuple[str, ...], target: Path) -> None:
    for path in (path for pattern in patterns for path in folder.glob(pattern)):
        if path.is_file() and path.suffix not in (".map", ".mo", ".po"):  # No page needs these.
            write_whole(target / path.relative_to(folder), path.read_bytes())


def build(target: Path) -> Path:
    """Write the book into `target` and return its front page. A run's notebooks there replace the committed ones."""
    from sphinx.cmd.build import build_main

    with TemporaryDirectory() as scratch, working("building the book"):
        source = Path(scratch, "source")  # Laid out as the checkout is, so that links hold.
        _copy(SERIES, _SOURCES, source)
        _copy(target, ("run.md", "notebooks/*.ipynb"), source)
        (source / "docs/index.md").replace(source / "index.md")
        if build_main(["--quiet", "--conf-dir", f"{source}/docs", "-d", scratch, str(source), f"{scratch}/pages"]):
            raise ValueError("Sphinx could not build the book. Its message is above.")
        _copy(Path(scratch, "pages"), ("**/*",), target)
    return target / "index.html"


def book(args: Namespace) -> None:
    print(f"Open {build(new_folder(args.output))}")
