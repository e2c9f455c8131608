import contextlib
import io
import re
import runpy
import shutil
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup, SoupStrainer
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import skelnb
from skelnb.files import SERIES
from skelnb.run import book, commands, execute
from skelnb.run.series import Notebook

pytestmark = pytest.mark.filterwarnings("ignore::sphinx.deprecation.RemovedInSphinx11Warning")  # Its extensions'.
LABEL = r"""<b>wave</b> *left* $x$ \(y\) {sub}`z` -- "hi" [a](b)"""
PATIENCE = 60_000  # Milliseconds. MathJax is slow on a busy machine.
OWN = "notebooks/99_my own.html"
CELLS = {
    "parameters": "label = None",
    "hide-input": """
import matplotlib.pyplot as plt
import pandas as pd
from skelnb.exercises import exercise, expect
from skelnb.report import Report, plain, say
report = Report("99")
draw = lambda slope: plt.figure(figsize=(9, 2)).gca().plot([0, slope])[0].figure
say(f"Prose: {plain(label)}, and $a^2$.")
report.table(pd.DataFrame({"class": [label], "wide " * 5 + "x" * 120: [1]}), "A table.")
report.figure(draw(1), f"Caption: {plain(label)}", name="line", toy=True)
report.slider(draw, "A line.", "Slope", [-1, 1], toy=True)
""",
    "anchors": """
from IPython.display import HTML, display
display(HTML('<div id="claim-' + 'one">One</div><a href="03_dtw_nn.ipynb#summary">In HTML</a>'))
say("[In Markdown](<99_my own.ipynb#claim-one>)")
""",
    "check": "check = exercise('Add.')(lambda answer: expect(answer(), 2, 'the sum'))",
    "solution hide-cell": "check(lambda: 1 + 1)  # " + "long " * 40,
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The book of a run of one notebook, which shows a user's label in every way that there is."""
    folder = tmp_path_factory.mktemp("run")
    mentions = "See Notebook 08, notebooks 03 and\n04, but not `notebook 05` or notebook 77."
    prose = new_markdown_cell(f"{mentions}\n\nThis [link](docs/api.md) is as `skelnb copy` writes it.")
    prose.source += "\n\n<details><summary>A proof</summary>\n\nIt follows.\n\n</details>"
    cells = [prose, *(new_code_cell(source, metadata={"tags": tags.split()}) for tags, source in CELLS.items())]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    path = (folder / OWN).with_suffix(".ipynb")
    execute.execute(new_notebook(cells=cells, metadata=metadata), path, {"label": LABEL}, folder)
    commands.write_summary(folder, {Notebook(path): 1.0}, LABEL)
    with contextlib.redirect_stderr(io.StringIO()) as warnings:
        assert book.build(folder) == folder / "index.html"
    (folder / "warnings.txt").write_text(warnings.getvalue(), "utf-8")
    return folder


def article(path):
    return BeautifulSoup(path.read_bytes(), "html.parser", parse_only=SoupStrainer("article"))


def test_sphinx_has_no_warnings(site):
    assert (site / "warnings.txt").read_text("utf-8") == ""


def test_every_notebook_and_docs_page_is_in_the_contents(site):
    front = (site / "index.html").read_text("utf-8")
    for source in [*SERIES.glob("notebooks/*.ipynb"), *SERIES.glob("docs/*.md")]:
        assert source.stem == "index" or f'href="{source.parent.name}/{source.stem}.html"' in front


def test_links_lead_somewhere_and_pictures_have_alt_text(site):
    for path in site.rglob("*.html"):
        for tag in article(path).select("a[href], img") if "_static" not in path.parts else ():
            address = urlsplit(tag.get("href") or tag["src"])
            assert address.scheme or (path.parent / unquote(address.path)).exists(), (path.name, address.path)
            if tag.name == "img":
                assert tag.get("alt") and not re.match(r"<Figure|.*\.png$", tag["alt"]), path.name


def test_a_link_to_a_claim_or_a_heading_finds_its_anchor(site):
    pages = {path: article(path) for path in site.rglob("*.html") if "_static" not in path.parts}
    anchors = {path: {"", *(tag["id"] for tag in page.select("[id]"))} for path, page in pages.items()}
    for path, page in pages.items():
        for address in (urlsplit(link["href"]) for link in page.select('a[href*="#"]')):
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            assert address.scheme or unquote(address.fragment) in anchors[target], (path.name, address)
    links = {link.text: link["href"] for link in pages[site / OWN].select("a[href]")}
    assert links["In HTML"] == "03_dtw_nn.html#summary" and links["In Markdown"].endswith("#claim-one")


def test_pages_say_whether_they_are_from_the_run(site):
    assert "not part of this run" in article(site / "notebooks/03_dtw_nn.html").text
    assert "not part of this run" not in article(site / OWN).text
    assert article(site / "index.html").select('a[href="run.html"]')
    assert article(site / "run.html").select('a[href="figures/line.pdf"]')
    assert [path.name for path in site.glob("notebooks/*.ipynb")] == ["99_my own.ipynb"]
    assert nbformat.read(site / "notebooks/99_my own.ipynb", as_version=4).cells[0].source.startswith("See")


def test_mentions_of_notebooks_are_links(site):
    sentence = next(p for p in article(site / OWN).select("p") if p.text.startswith("See"))
    assert {link.text: link["href"][:2] for link in sentence.select("a")} == {
        "Notebook 08": "08",
        "03": "03",
        "04": "04",
    }


def test_the_api_reference_has_every_public_name(site):
    names = {term.get("id") for term in article(site / "docs/docstrings.html").select("dt")}
    assert {f"skelnb.{name}" for name in [*skelnb.__all__, "DADTWClassifier.predict"]} <= names
    assert "n_modes" in {name.text for name in article(site / "docs/docstrings.html").select("li strong")}


def test_neighbouring_folds_join_but_keep_their_order_with_outputs():
    cells = [new_code_cell(source, metadata={"tags": ["hide-input"]}) for source in "abc"]
    joined = runpy.run_path(str(SERIES / "docs/conf.py"))["_joined"]
    cells[1].outputs = [nbformat.v4.new_output("stream", text="from b")]
    assert [(cell.source, len(cell.outputs)) for cell in joined(cells)] == [("a\n\nb", 1), ("c", 0)]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(params=[390, 1280])
def page(browser, request):
    """A tab that refuses, and fails on, any request to the network."""
    tab, faults = browser.new_page(viewport={"width": request.param, "height": 800}), []
    tab.route(re.compile("^https?:"), lambda route: (faults.append(route.request.url), route.abort()))
    tab.set_default_timeout(PATIENCE)
    tab.on("pageerror", faults.append)
    yield tab
    tab.close()
    assert not faults


# What reaches past the article's right edge, with no box around it that scrolls.
CUT_OFF = """() => {
  const article = document.querySelector("article"), edge = article.getBoundingClientRect().right + 1;
  const scrolls = (e) => e !== article && (getComputedStyle(e).overflowX === "auto" || scrolls(e.parentElement));
  return [...article.querySelectorAll("pre, pre *, table, img, svg, p")]
    .filter((e) => e.getBoundingClientRect().right > edge && !scrolls(e.parentElement))
    .map((e) => e.outerHTML.slice(0, 80));
}"""


def test_maths_is_typeset_and_nothing_is_cut_off(site, page):
    for name in (OWN, "notebooks/03_dtw_nn.html"):
        page.goto((site / name).as_uri())
        page.evaluate("document.querySelectorAll('article details').forEach((fold) => fold.open = true)")
        page.evaluate("MathJax.startup.promise")
        assert page.locator(".math > mjx-container").count() == page.locator(".math").count() > 0
        assert page.locator("[data-mjx-error]").count() == 0
        assert page.evaluate(CUT_OFF) == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_lesson_works_and_labels_stay_text(site, page):
    page.goto((site / OWN).as_uri())
    page.evaluate("MathJax.startup.promise")
    assert page.locator(".cell_output").first.inner_text().count(LABEL) == 3  # Prose, table and caption.
    figure, slid = page.locator("article img").all()
    assert figure.get_attribute("alt").startswith("Caption: <b>wave</b>")

    before = slid.get_attribute("src")
    page.get_by_label("Slope").press("ArrowRight")
    assert slid.get_attribute("src") != before

    figure.click()
    assert page.locator("dialog.enlarged img").bounding_box()["width"] > 1.3 * figure.bounding_box()["width"]
    page.keyboard.press("Escape")
    figure.click()
    page.get_by_role("button", name="Close", exact=True).click()

    assert not page.get_by_text("Passed.").is_visible()
    page.get_by_text("Show the solution").click()
    assert page.get_by_text("Passed.").is_visible()


def test_search_works_from_files(site, page):
    page.goto((site / "search.html").as_uri() + "?q=backtracking")
    result = page.locator('.search li:has(a[href$="glossary.html"])')
    result.locator(".context .highlighted").first.wait_for()
    result.locator("a").click()
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect(page.locator("article strong .highlighted").first).to_be_in_viewport(timeout=PATIENCE)


def test_search_puts_the_glossary_first_and_lands_on_the_explanation(site, page):
    page.goto((site / "search.html").as_uri() + "?q=kd-tree")
    lesson = page.locator('.search li:has(a[href$="08_timing.html"])')
    lesson.locator(".context").wait_for()
    assert page.locator(".search li a").first.get_attribute("href").endswith("glossary.html")
    assert "\\kappa" not in (site / "_static/texts.js").read_text("utf-8")
    lesson.locator("a").click()
    playwright = pytest.importorskip("playwright.sync_api")
    explained = page.locator("article :is(h2, h3, strong) .highlighted >> visible=true").first
    playwright.expect(explained).to_be_in_viewport(timeout=PATIENCE)


def test_print_drops_the_folds_of_code_and_opens_a_proof(site, page):
    page.goto((site / OWN).as_uri())
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    shown = page.locator("article").first.inner_text()
    assert "It follows." in shown and "A table." in shown and "Show the" not in shown and "Download" not in shown


def test_the_dark_theme_frames_no_picture(site, page):
    page.goto((site / OWN).as_uri())
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    boxes = page.locator(".cell_output img, .cell_output .text_html:has(img)").all()
    assert {box.evaluate("e => getComputedStyle(e).padding") for box in boxes} == {"0px"}


def test_a_notebook_is_saved_from_disk(site, page):
    page.goto((site / OWN).as_uri())
    with page.expect_download() as download:
        page.get_by_text("Download this notebook").click()
    assert download.value.suggested_filename == "99_my own.ipynb"
    assert nbformat.read(download.value.path(), as_version=4).cells[0].source.startswith("See")


def test_a_wide_table_is_legible_and_shows_that_it_goes_on(site, page):
    page.goto((site / OWN).as_uri())
    style = "e => [getComputedStyle(e).textAlign, parseFloat(getComputedStyle(e).paddingLeft) > 5]"
    cells = [cell.evaluate(style) for cell in page.locator(".cell_output :is(th, td)").all()]
    assert cells == [["left", True], ["right", True]] * 2
    box = page.locator(".cell_output .goes-on")
    page.locator(".cell_output .scroll-cue").wait_for()
    box_left = box.bounding_box()["x"]
    box.evaluate("e => e.scrollLeft = e.scrollWidth")
    page.locator(".cell_output .scroll-cue").wait_for(state="hidden")
    for text in (page.locator(".cell_output td").first, page.locator("small")):  # The row's name, the caption.
        assert text.bounding_box()["x"] == pytest.approx(box_left, abs=1)


@pytest.mark.parametrize("page", [390], indirect=True)
def test_the_changelog_fits_a_phone(site, page):
    page.goto((site / "CHANGELOG.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("page", [390], indirect=True)
def test_a_tap_in_the_contents_closes_them(site, page):
    page.goto((site / "docs/glossary.html").as_uri())
    page.locator(".secondary-toggle:visible").click()
    page.locator("dialog[open]").get_by_text("Dynamic time warping").click()
    page.locator("dialog[open]").wait_for(state="detached")
