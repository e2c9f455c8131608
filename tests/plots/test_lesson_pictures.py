"""The pictures of notebooks 03 to 06 show the numbers and poses that they claim to."""

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex

from skelnb import Skeleton
from skelnb.plots import COLORS, mixtures, recurrence
from skelnb.plots.validation import by_window


def painted(ax):
    grid = np.asarray(ax.collections[0].get_array())
    return {(i, j): to_hex(grid[i, j]).upper() for i, j in np.argwhere(grid[..., 3]).tolist()}


def test_the_animation_shows_the_working():
    figure, update = recurrence.filling(np.array([[1, 2], [16, 9]]), np.array([[1, 3], [17, 10]]))
    right = figure.axes[1]
    update(3)
    assert figure.get_suptitle() == "T(1, 1) = 9 + min(1, 3, 17) = 10"
    assert [cell for cell, color in painted(right).items() if color == COLORS[5]] == [(0, 0)]
    update(2)
    assert [text.get_text() for text in right.texts if text.get_visible()] == ["1", "3", "17"]
    assert set(painted(right)) == {(0, 0), (1, 0)}


def test_each_step_of_a_solution_has_the_colour_of_its_clip():
    table = np.arange(12).reshape(3, 2, 2)
    path = np.array([[0, 0], [1, 0], [2, 1]])
    ax = mixtures.solutions({"toy": (table, path, np.array([1, 1, 0]))}).axes[0]
    assert painted(ax) == {(0, 0): COLORS[1], (1, 0): COLORS[1], (2, 1): COLORS[0]}
    assert {text.get_position(): text.get_text() for text in ax.texts}[0.5, 2.5] == "8 | 9"


def test_the_overview_finds_the_clips_that_a_test_clip_was_mixed_from():
    clips = np.random.default_rng(0).normal(size=(3, 4, 2, 2))
    mixed = mixtures.overview(clips, clips[[2, 0, 0, 1], range(4)], Skeleton(["hip", "head"], [-1, 0])).axes[3]
    assert mixed.get_title("left").endswith("a = (2, 0, 0, 1)")
    assert [line.get_color() for line in mixed.lines] == [COLORS[n] for n in (2, 0, 0, 1)]


def test_validation_scores_are_drawn_for_each_split_and_for_their_mean():
    tried = pd.DataFrame({"features__window": [1, 4] * 2, "split": [1, 1, 2, 2], "accuracy": [50, 60, 80, 70]})
    assert [line.get_ydata().tolist() for line in by_window(tried).axes[0].lines] == [[50, 60], [80, 70], [65, 65]]
