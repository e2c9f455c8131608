"""Builds the book: the notebooks and docs as HTML that needs no network. Its settings and own pages are in book/."""

import argparse
import html
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import nbformat

from ..exercises import UNTRIED
from ..files import SERIES
from .execute import new_folder
from .series import RunError, tags

_SOURCES = ("README.md", "CHANGELOG.md", "LICENSE", "book/*", "data/README.md", "docs/*.md", "figures/*")
_FOLDS = {"solution": "the solution", "check": "the check"}
_RUN = """\
```{admonition} This book is from a run
[This run](run.md) lists its data, parameters, times and files. A notebook that was not part of it says so at its top.
```

```{toctree}
:hidden:
run
```
"""
_NOT_RUN = "```{note}\nThis notebook was not part of [this run](../run.md). The page shows the committed results.\n```"


def _picture(output: Any) -> str:
    """A figure as HTML, because myst-nb drops an output's alt text."""
    about = output.metadata.get("image/png", {})
    alt = html.escape(about.get("alt") or output.data.get("text/plain", "A figure"))
    width = f' width="{int(about["width"])}"' if "width" in about else ""
    return f'<img alt="{alt}"{width} src="data:image/png;base64,{output.data["image/png"]}">'


def _joined(cells: list[Any]) -> list[Any]:
    """The cells, with one fold where several would follow each other with nothing to see between them."""
    kept = cells[:1]
    for cell in cells[1:]:
        if tags(cell) == tags(kept[-1]) == ["hide-input"] and kept[-1].get("outputs") == [] and "outputs" in cell:
            cell.source = f"{kept.pop().source}\n\n{cell.source}"
        kept.append(cell)
    return kept


def _lesson(path: Path, file: str, note: str) -> Any:
    """A notebook as the book shows it: with a title, a link to its file, named folds and alt text."""
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    cells = notebook.cells = _joined(notebook.cells)
    if not (cells and cells[0].cell_type == "markdown" and cells[0].source.startswith("# ")):
        cells.insert(0, nbformat.v4.new_markdown_cell(f"# `{path.stem}`"))
    title, _, rest = cells[0].source.partition("\n")
    link = f'<p class="download"><a href="{quote(file)}" download>Download this notebook</a> to run it.</p>'
    cells[0].source = "\n\n".join([title, link, note, rest])
    for cell in (cell for cell in cells if cell.cell_type == "markdown"):
        cell.source = re.sub(r"\]\((?=docs/|data/)", "](../", cell.source)  # A reader's copy has those beside it.
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        fold = next((_FOLDS[tag] for tag in tags(cell) if tag in _FOLDS), "the code")
        cell.metadata["mystnb"] = {"code_prompt_show": f"Show {fold}", "code_prompt_hide": f"Hide {fold}"}
        # An untouched exercise asks for an answer "in this cell", which a page cannot take.
        cell.outputs = [o for o in cell.outputs if o.get("metadata", {}).get("exercise", {}).get("status") != UNTRIED]
        for output in cell.outputs:
            if "image/png" in output.get("data", {}):
                output.data = {"text/html": _picture(output)}
    return notebook


def _copy(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(path, target)


def _gather(source: Path, target: Path, run: Path | None) -> None:
    """Lay out Sphinx's source folder as the checkout is, so that links hold."""
    for path in (path for pattern in _SOURCES for path in SERIES.glob(pattern) if path.is_file()):
        _copy(path, source / path.relative_to(SERIES))
    front = (source / "book" / "index.md").replace(source / "index.md")
    ran = {path.name: path for path in run.glob("notebooks/*.ipynb")} if run else {}
    if run:
        _copy(run / "run.md", source / "run.md")
        front.write_text(front.read_text("utf-8").replace("<!-- run -->", _RUN), "utf-8")
    (source / "notebooks").mkdir()
    for name, path in ({path.name: path for path in SERIES.glob("notebooks/*.ipynb")} | ran).items():
        if name in ran:
            lesson = _lesson(path, name, "")
        else:  # Its download is kept apart, so that it cannot pass for one of a run's.
            _copy(path, target / "_downloads" / name)
            lesson = _lesson(path, f"../_downloads/{name}", _NOT_RUN if run else "")
        nbformat.write(lesson, source / "notebooks" / name)


def build(target: Path, run: Path | None = None) -> Path:
    """Write the book into `target` and return its front page. No notebook is executed.

    With a run folder, which is then also the target, its notebooks take the place of the committed ones.
    """
    from sphinx.cmd.build import build_main

    with TemporaryDirectory() as scratch:
        source, pages = Path(scratch, "source"), Path(scratch, "pages")
        _gather(source, target, run)
        if build_main(["--quiet", "--conf-dir", str(source / "book"), "-d", scratch, str(source), str(pages)]):
            raise RunError("Sphinx could not build the book. Its message is above.")
        for path in pages.rglob("*"):
            if path.is_file() and path.suffix not in (".map", ".mo", ".po"):  # No page needs these.
                _copy(path, target / path.relative_to(pages))
    return target / "index.html"


def main(args: argparse.Namespace) -> int:
    print(f"Open {build(new_folder(args.output))}")
    return 0
