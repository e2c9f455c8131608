"""A linked HTML copy of a run's notebooks."""

import html
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
from latex2mathml.converter import convert
from nbconvert import HTMLExporter

_STYLE = """<style>
nav.series { font: 15px sans-serif; padding: 10px 0; display: flex; gap: 24px; justify-content: center }
nav.series a { color: #0072B2 } body.jp-Notebook main { max-width: 1080px; margin: auto }
details { margin-bottom: 1em } summary { cursor: pointer } math { font-size: 115% }
</style>"""
_INDEX = """<!doctype html><html lang="en"><meta charset="utf-8"><title>skelnb</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>body {{ font: 16px/1.5 sans-serif; max-width: 760px; margin: 3em auto; padding: 0 1em }}
a {{ color: #0072B2 }} small {{ color: #555 }} ul {{ list-style: none; padding: 0 }} li {{ margin: .3em 0 }}</style>
<h1>skelnb</h1><p>{about}</p><h2>Notebooks</h2><ul>{notebooks}</ul>
<details><summary>Figures and tables</summary><ul>{files}</ul></details></html>"""
_CODE_OR_FORMULA = re.compile(r"(?P<code>`+).+?(?P=code)|(?P<mark>\$\$?)(?P<tex>\S[^$]*?)(?<!\s)(?P=mark)", re.DOTALL)


def _link(target: str, text: str) -> str:
    return f'<a href="{quote(target)}">{html.escape(text)}</a>'


def _page(notebook: Any, title: str) -> str:
    """A page that needs no network: its formulae are MathML, which browsers typeset themselves."""
    formulae: list[str] = []

    def set_aside(match: re.Match[str]) -> str:  # Out of Markdown's way.
        if match["code"]:
            return match[0]
        try:
            formulae.append(convert(match["tex"], display="block" if match["mark"] == "$$" else "inline"))
        except Exception:  # Its errors share no base class, and a reader's typo must not fail a finished run.
            return match[0]
        return f'<span data-formula="{len(formulae) - 1}"></span>'

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _CODE_OR_FORMULA.sub(set_aside, cell.source)
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True, exclude_anchor_links=True)
    exporter.mathjax_url = exporter.require_js_url = "data:,"
    page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": title}})
    return re.sub(r'<span data-formula="(\d+)"></span>', lambda match: formulae[int(match[1])], page)


def write_pages(folder: Path, seconds: Mapping[str, float], about: str) -> Path:
    """Write a page for each executed notebook, and return their index."""
    names, entries = list(seconds), []
    (folder / "html").mkdir()
    for n, name in enumerate(names):
        notebook = nbformat.read(folder / "notebooks" / f"{name}.ipynb", as_version=4)
        title = notebook.cells[0].source.splitlines()[0].lstrip("# ")
        page = re.sub(
            r'<a href="(\w+)\.ipynb">(.*?)</a>',
            lambda m: f'<a href="{m[1]}.html">{m[2]}</a>' if m[1] in names else m[2],
            _page(notebook, title),
        )
        links = [_link(f"{other}.html", f"← {other}") for other in names[:n][-1:]] + [_link("../index.html", "Index")]
        links += [_link(f"{other}.html", f"{other} →") for other in names[n + 1 : n + 2]]
        nav = f'<nav class="series">{"".join(links)}</nav>'
        page = page.replace("<main>", f"{_STYLE}{nav}<main>", 1).replace("</main>", f"</main>{nav}", 1)
        (folder / "html" / f"{name}.html").write_text(page, encoding="utf-8")
        entries.append(f"<li>{_link(f'html/{name}.html', title)} <small>{seconds[name]:.0f} s</small></li>")
    files = [f"<li>{_link(f'figures/{path.name}', path.name)}</li>" for path in sorted(folder.glob("figures/*"))]
    index = _INDEX.format(about=html.escape(about), notebooks="".join(entries), files="".join(files))
    (folder / "index.html").write_text(index, encoding="utf-8")
    return folder / "index.html"
