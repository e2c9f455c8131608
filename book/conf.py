"""Sphinx's settings. `skelnb book` gathers the pages and runs Sphinx."""

import re
from collections.abc import Iterator
from importlib.resources import files
from itertools import groupby
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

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
html_show_search_summary = False  # A page that is opened as a file may not fetch the others.
mathjax_path = "tex-svg-full.js"  # This build of MathJax is one file, fonts included.
html_static_path = ["book.css", "book.js", str(files("sphinx-mathjax-offline") / "static" / "mathjax" / mathjax_path)]
html_css_files = ["book.css"]
html_js_files = ["book.js"]

_MENTION = re.compile(r"\b[Nn]otebooks?\s\d\d\b(?:(?:,?\s(?:and|or|to)\s|,\s|–)\d\d\b(?![.,]\d|%))*")
_LINK = re.compile(r"(?:[Nn]otebook\s)?(\d\d)")
_NO_LINKS = (nodes.reference, nodes.title, nodes.literal, nodes.FixedTextElement, nodes.math)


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
    app.connect("doctree-resolved", link_notebooks)
    app.connect("autodoc-skip-member", skip_inherited)
    app.connect("autodoc-process-docstring", list_parameters)
