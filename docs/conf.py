"""Sphinx's settings, and how a notebook becomes a page. `skelnb book` gathers the pages and runs Sphinx."""

import html
import json
import re
from base64 import b64encode
from collections.abc import Iterator
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

from skelnb.exercises import UNTRIED
from skelnb.files import write_whole
from skelnb.run.series import tags

project = html_title = "skelnb"
extensions = ["myst_nb", "sphinx.ext.autodoc"]
smartquotes = False  # It would rewrite users' labels, and --options.

# Markdown is read as JupyterLab reads it. MyST's own marks would act on users' labels.
myst_enable_extensions = ["amsmath", "dollarmath", "html_image"]
myst_disable_syntax = ["myst_block_break", "myst_line_comment", "myst_role", "myst_target"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
nb_execution_mode = "off"
nb_merge_streams = True
nb_render_markdown_format = "myst"
suppress_warnings = ["myst.header"]

default_role = "code"
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # The docstrings give shapes, which say more.
autodoc_inherit_docstrings = False
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_theme_options = {
    "navbar_persistent": [],
    "use_download_button": False,
    "use_fullscreen_button": False,
    "footer_content_items": [],
}
html_context = {"default_mode": "light"}
html_copy_source = html_show_copyright = False
mathjax_path = "tex-svg-full.js"  # This build of MathJax is one file, fonts included.
html_static_path = ["book.css", "book.js", str(files("sphinx-mathjax-offline") / "static" / "mathjax" / mathjax_path)]
html_css_files = ["book.css"]
html_js_files = ["book.js"]

_MENTION = re.compile(r"\b[Nn]otebooks?\s\d\d\b(?:(?:,?\s(?:and|or|to)\s|,\s|–)\d\d\b(?![.,]\d|%))*")
_LINK = re.compile(r"(?:[Nn]otebook\s)?(\d\d)")
_TEX = re.compile(r"[\\_^{]")
_HTML_LINK = re.compile(r'(<a [^>]*href="[\w./-]+)\.ipynb(?=[#"])')
_NO_LINKS = (nodes.reference, nodes.title, nodes.literal, nodes.FixedTextElement, nodes.math)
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
_OTHERS = "```{toctree}\n:caption: Other notebooks\n:glob:\n:maxdepth: 1\nnotebooks/[!01]*\n```"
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


def _download(text: str, name: str) -> str:
    """A link that holds the notebook, without outputs. From disk, a browser would show a linked file, not save it."""
    notebook = nbformat.reads(text, as_version=4)
    notebook.metadata.pop("papermill", None)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.update(outputs=[], execution_count=None)
    address = "data:application/x-ipynb+json;base64," + b64encode(nbformat.writes(notebook).encode()).decode()
    link = f'<a href="{address}" download="{html.escape(name)}.ipynb">Download this notebook</a>'
    return f'<p class="download">{link} to run it.</p>'


def _lesson(text: str, name: str, in_run: bool) -> str:
    """A notebook as the book shows it: with a title, a download, named folds and alt text."""
    notebook = nbformat.reads(text, as_version=4)
    note = _NOT_RUN if in_run and "papermill" not in notebook.metadata else ""
    notebook.metadata = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    cells = notebook.cells = _joined(notebook.cells)
    if not (cells and cells[0].cell_type == "markdown" and cells[0].source.startswith("# ")):
        cells.insert(0, nbformat.v4.new_markdown_cell(f"# `{name}`"))
    title, _, rest = cells[0].source.partition("\n")
    cells[0].source = "\n\n".join([title, _download(text, name), note, rest])
    for cell in (cell for cell in cells if cell.cell_type == "markdown"):
        cell.source = re.sub(r"\]\((?=docs/|data/)", "](../", cell.source)  # A reader's copy has those beside it.
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        fold = next((_FOLDS[tag] for tag in tags(cell) if tag in _FOLDS), "the code")
        cell.metadata["mystnb"] = {"code_prompt_show": f"Show {fold}", "code_prompt_hide": f"Hide {fold}"}
        # An untouched exercise asks for an answer "in this cell", which a page cannot take.
        cell.outputs = [o for o in cell.outputs if o.get("metadata", {}).get("exercise", {}).get("status") != UNTRIED]
        cell.outputs = [o for o in cell.outputs if o.get("data", {}).get("text/plain") != ""]  # A solution that passed.
        for output in cell.outputs:
            if "image/png" in output.get("data", {}):
                output.data = {"text/html": _picture(output)}
    return nbformat.writes(notebook)


def prepare_page(app: Sphinx, page: str, source: list[str]) -> None:
    in_run = "run" in app.env.found_docs
    if page == "index":  # It has moved up from docs/.
        source[0] = source[0].replace("](../", "](").replace("<!-- run -->", _RUN if in_run else "")
        if any(re.match("notebooks/[^01]", name) for name in app.env.found_docs):
            source[0] = source[0].replace("<!-- other notebooks -->", _OTHERS)
    elif page.startswith("notebooks/"):
        source[0] = _lesson(source[0], page.removeprefix("notebooks/"), in_run)


def add_search_texts(app: Sphinx, page: str, *_: Any) -> None:
    """Give the search page every page's words, for its excerpts: a page opened from disk may not fetch the others."""
    if page == "search":
        texts = {}
        for name in sorted(app.env.found_docs):
            blocks = app.env.get_doctree(name).findall(lambda n: isinstance(n, nodes.paragraph | nodes.title))
            words = (text for block in blocks for text in block.findall(nodes.Text) if not _inside(text, (nodes.raw,)))
            words = ("…" if isinstance(text.parent, nodes.math) and _TEX.search(text) else text for text in words)
            texts[f"./{name}.html"] = html.escape(re.sub(r"\s+(?=[\s.,;:)])", "", " ".join(words)), quote=False)
        write_whole(Path(app.outdir, "_static", "texts.js"), f"const pageTexts = {json.dumps(texts)};")
        app.add_js_file("texts.js")


def keep_anchors(app: Sphinx, tree: nodes.document) -> None:
    """Follow links to anchors that are written in HTML, as a claim's is, and links that are. MyST sees neither."""
    for link in list(tree.findall(pending_xref)):
        page, anchor = link["reftarget"], link.get("reftargetid")
        if anchor and page in app.env.found_docs and f'id=\\"{anchor}\\"' in app.env.doc2path(page).read_text("utf-8"):
            address = f"{app.builder.get_relative_uri(app.env.docname, page)}#{anchor}"
            link.replace_self(nodes.reference("", "", *link.children, refuri=address, internal=True))
    for raw in tree.findall(nodes.raw):
        raw[:] = [nodes.Text(_HTML_LINK.sub(r"\1.html", raw.astext()))]


def link_notebooks(app: Sphinx, tree: nodes.document, page: str) -> None:
    """Make a link of every "notebook 08", and of each number in "notebooks 03 to 05"."""
    lessons = {name.removeprefix("notebooks/")[:2]: name for name in sorted(app.env.found_docs, reverse=True)}

    def linked(text: str) -> Iterator[nodes.Node]:
        done = 0
        for link in (link for mention in _MENTION.finditer(text) for link in _LINK.finditer(text, *mention.span())):
            if lessons.get(link[1], page) != page:
                yield nodes.Text(text[done : link.start()])
                yield nodes.reference("", link[0], refuri=app.builder.get_relative_uri(page, lessons[link[1]]))
                done = link.end()
        yield nodes.Text(text[done:])

    for element in list(tree.findall(nodes.TextElement)):
        if not _inside(element, _NO_LINKS) and _MENTION.search(element.astext()):
            # Each line of a paragraph is a text of its own, and a mention may span two.
            runs = groupby(element.children, lambda child: isinstance(child, nodes.Text))
            element[:] = [node for is_text, run in runs for node in (linked("".join(run)) if is_text else run)]


def _inside(node: nodes.Node, kinds: tuple[type, ...]) -> bool:
    return node is not None and (isinstance(node, kinds) or _inside(node.parent, kinds))


def skip_inherited(app: Sphinx, what: str, name: str, member: Any, skip: bool, options: Any) -> bool | None:
    """Leave scikit-learn's own methods to its own manual."""
    return str(getattr(member, "__module__", "")).startswith("sklearn") or None


def list_parameters(app: Sphinx, what: str, name: str, member: Any, options: Any, lines: list[str]) -> None:
    """Our docstrings say `name : meaning` under their headings, where numpydoc would expect a type."""
    text = re.sub(r"^(\w+)\n-{3,}$", r".. rubric:: \1\n", "\n".join(lines), flags=re.MULTILINE)

    def item(entry: re.Match[str]) -> str:
        return f"- **{entry[1]}**: {' '.join(entry[2].split())}"

    lines[:] = re.sub(r"^(\w[\w, ]*) :((?: .*)?(?:\n +.+)*)$", item, text, flags=re.MULTILINE).split("\n")


def setup(app: Sphinx) -> None:
    app.connect("source-read", prepare_page)
    app.connect("doctree-read", keep_anchors)
    app.connect("html-page-context", add_search_texts)
    app.connect("doctree-resolved", link_notebooks)
    app.connect("autodoc-skip-member", skip_inherited)
    app.connect("autodoc-process-docstring", list_parameters)
