"""The figures of notebooks 03 and 04 compute DTW in the browser, and must get the package's numbers."""

import shutil

import numpy as np
import pytest

from skelnb.dtw import dtw, dtw_path
from skelnb.plots.recurrence import interactive


@pytest.fixture
def page():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program).new_page(offline=True, has_touch=True)


def shown(page, name, *clips):
    page.set_content(interactive(name, "a figure", *map(np.array, clips)).data)
    frame = page.frame_locator("iframe")
    frame.locator("td").first.wait_for()
    return frame


def assert_shows(frame, x, y):
    x, y = np.c_[x], np.c_[y]
    wanted = [dtw(x[: i + 1], y[: j + 1]) for i, j in np.ndindex(len(x), len(y))]
    cells = frame.locator("td")
    assert np.allclose(np.array(cells.all_inner_texts(), float), wanted)
    marked = np.reshape(cells.evaluate_all("cells => cells.map(cell => cell.className === 'path')"), (len(x), len(y)))
    assert np.argwhere(marked).tolist() == dtw_path(x, y)[1].tolist()


def test_the_table_and_the_path_follow_the_mouse_and_the_keys(page):
    frame = shown(page, "draggable", [1, 4, 5, 2, 0], [0, 1, 2, 5])
    assert_shows(frame, [1, 4, 5, 2, 0], [0, 1, 2, 5])

    frame.get_by_label("test clip X, frame 4").drag_to(frame.get_by_label("test clip X, frame 2"))
    assert_shows(frame, [1, 4, 5, 2, 5], [0, 1, 2, 5])

    frame.get_by_label("training clip Y, frame 3").press("ArrowDown")
    frame.get_by_label("training clip Y, frame 0").press("ArrowDown")  # It is already at the bottom.
    frame.get_by_label("training clip Y, frame 0").press("ArrowUp")
    assert_shows(frame, [1, 4, 5, 2, 5], [1, 1, 2, 4])

    frame.get_by_role("button", name="Reset").click()
    assert_shows(frame, [1, 4, 5, 2, 0], [0, 1, 2, 5])


def test_a_tie_between_above_and_left_is_broken_as_the_package_breaks_it(page):
    assert_shows(shown(page, "draggable", [0, 3, 0], [3, 0, 3]), [0, 3, 0], [3, 0, 3])


def test_the_mixture_and_its_distance_follow_the_mouse_a_finger_and_the_keys(page):
    x, Ys = [1, 5, 3, 5, 0], np.array([[4, 2, 3, 6], [1, 1, 6, 1], [0, 7, 2, 2]])
    frame = shown(page, "mixer", x, *Ys)
    nearest = min(dtw(np.c_[x], np.c_[y]) for y in Ys)

    def assert_mixes(*a):
        mixed = Ys[a, range(4)]
        wanted = f"a = {a} gives DTW = {dtw(np.c_[x], np.c_[mixed]):g}\nThe nearest whole clip is at {nearest:g}."
        assert frame.locator("output").inner_text() == wanted
        assert frame.locator("circle + text").all_text_contents() == [str(value) for value in [*x, *mixed]]

    assert_mixes(0, 0, 0, 0)
    frame.get_by_label("frame 0 from clip 1").click()
    assert_mixes(1, 0, 0, 0)
    frame.get_by_label("frame 1 from clip 2").tap()
    assert_mixes(1, 2, 0, 0)
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    assert_mixes(1, 2, 1, 0)
    frame.get_by_role("button", name="Reset").click()
    assert_mixes(0, 0, 0, 0)
