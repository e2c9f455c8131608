"""Notebook 03's figure computes DTW in the browser, and must get the package's numbers."""

import shutil

import numpy as np
import pytest

from skelnb.dtw import dtw, dtw_path
from skelnb.plots.recurrence import draggable


@pytest.fixture
def page():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program).new_page(offline=True)


def assert_shows(frame, x, y):
    x, y = np.c_[x], np.c_[y]
    wanted = [dtw(x[: i + 1], y[: j + 1]) for i, j in np.ndindex(len(x), len(y))]
    cells = frame.locator("td")
    assert np.allclose(np.array(cells.all_inner_texts(), float), wanted)
    marked = np.reshape(cells.evaluate_all("cells => cells.map(cell => cell.className === 'path')"), (len(x), len(y)))
    assert np.argwhere(marked).tolist() == dtw_path(x, y)[1].tolist()


def test_the_table_and_the_path_follow_the_mouse_and_the_keys(page):
    page.set_content(draggable(np.array([1, 4, 5, 2, 0]), np.array([0, 1, 2, 5])).data)
    frame = page.frame_locator("iframe")
    frame.locator("td").first.wait_for()
    assert_shows(frame, [1, 4, 5, 2, 0], [0, 1, 2, 5])

    frame.get_by_label("test clip X, frame 4").drag_to(frame.get_by_label("test clip X, frame 2"))
    assert_shows(frame, [1, 4, 5, 2, 5], [0, 1, 2, 5])

    frame.get_by_label("training clip Y, frame 3").press("ArrowDown")
    frame.get_by_label("training clip Y, frame 0").press("ArrowDown")  # It is already at the bottom.
    frame.get_by_label("training clip Y, frame 0").press("ArrowUp")
    assert_shows(frame, [1, 4, 5, 2, 5], [1, 1, 2, 4])


def test_a_tie_between_above_and_left_is_broken_as_the_package_breaks_it(page):
    page.set_content(draggable(np.array([0, 3, 0]), np.array([3, 0, 3])).data)
    frame = page.frame_locator("iframe")
    frame.locator("td").first.wait_for()
    assert_shows(frame, [0, 3, 0], [3, 0, 3])
