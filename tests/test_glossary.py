import re

from myst_parser.mdit_to_docutils.base import default_slugify

from skelnb.files import SERIES
from skelnb.run.series import Notebook


def test_every_mention_of_a_lesson_links_to_one_of_its_headings():
    glossary = (SERIES / "docs/glossary.md").read_text("utf-8")
    links = re.findall(r"\[notebook (\d\d)\]\(\.\./(notebooks/\1\w+\.ipynb)#([\w-]+)\)", glossary)
    assert len(links) == len(re.findall(r"notebook \d\d", glossary)) > 50
    anchors = {}
    for path in {path for _, path, _ in links}:
        prose = "\n".join(cell.source for cell in Notebook(SERIES / path).read().cells if cell.cell_type == "markdown")
        anchors[path] = set(map(default_slugify, re.findall(r"^#{2,4} (.+)", prose, re.MULTILINE)))
    assert [f"{path}#{anchor}" for _, path, anchor in links if anchor not in anchors[path]] == []
