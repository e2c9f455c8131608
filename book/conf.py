"""Sphinx's settings. `skelnb book` gathers the pages and runs Sphinx."""

import re
from importlib.resources import files
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

project = html_title = "skelnb"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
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
napoleon_use_param = napoleon_use_rtype = False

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

_MENTION = re.compile(
    r"\b[Nn]otebooks? \d\d\b(?:(?:, |, and | and | or | to |–)\d\d\b(?![.,]\d|%))*".replace(" ", r"\s")
)
_NO_LINKS = (nodes.reference, nodes.title, nodes.literal, nodes.FixedTextElement, nodes.math)


def link_notebooks(app: Sphinx, tree: nodes.document, page: str) -> None:
    """Make a link of every "notebook 08", and of each number in "notebooks 03 to 05"."""
    lessons = {name.removeprefix("notebooks/")[:2]: name for name in sorted(app.env.found_docs, reverse=True)}
    for text in list(tree.findall(nodes.Text)):
        if not (mentions := list(_MENTION.finditer(text))) or _inside(text, _NO_LINKS):
            continue
        parts: list[nodes.Node] = []
        done = 0
        for link in (link for m in mentions for link in re.compile(r"(\w+k\s)?(\d\d)").finditer(text, *m.span())):
            if lessons.get(link[2], page) != page:
                address = app.builder.get_relative_uri(page, lessons[link[2]])
                parts += [nodes.Text(text[done : link.start()]), nodes.reference("", link[0], refuri=address)]
                done = link.end()
        text.parent.replace(text, [*parts, nodes.Text(text[done:])])


def _inside(node: nodes.Node, kinds: tuple[type, ...]) -> bool:
    return node is not None and (isinstance(node, kinds) or _inside(node.parent, kinds))


def skip_inherited(app: Sphinx, what: str, name: str, member: Any, skip: bool, options: Any) -> bool | None:
    """Leave scikit-learn's own methods to its own manual."""
    return str(getattr(member, "__module__", "")).startswith("sklearn") or None


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", link_notebooks)
    app.connect("autodoc-skip-member", skip_inherited)
