"""The pictures of notebooks 03 to 06 show the numbers and poses that they claim to."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from skelnb.dtw import warp
from skelnb.plots import mixtures, recurrence
from skelnb.plots.validation import validation_scores


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_the_animations_show_the_working():
    cost, total = np.array([[1, 0], [16, 9]]), np.array([[1, 1], [17, 10]])
    figure, update = recurrence.filling(cost, total)
    update(2)
    assert figure.get_suptitle() == "T(1, 0) = 16 + min(1) = 17"
    assert [text.get_visible() for text in figure.axes[1].texts] == [True, True, True, False]
    figure, update = recurrence.tracing(cost, total, warp(cost)[1])
    update(0)
    assert figure.get_suptitle() == "From (1, 1), go back to (0, 0), whose total is 1"


def test_a_solution_is_titled_with_the_cost_of_its_own_cells():
    x, ys = np.array([0, 5]), np.array([[9, 3], [1, 9]])
    figure = mixtures.choices(x, ys, {"toy": (np.array([[0, 0], [1, 1]]), np.array([1, 0]))})
    assert figure.axes[0].get_title() == "toy\ntotal cost 5"


def test_every_validation_score_is_written_and_only_winners_are_boxed():
    tried = pd.DataFrame({"setting": ["a", "b"] * 2, "split": [1, 1, 2, 2], "accuracy": [50, 60, 80, 70]})
    ax = validation_scores(tried.assign(method="m", chosen=[False, True, True, False])).axes[0]
    assert {text.get_position(): float(text.get_text()) for text in ax.texts} == {
        (0, 0): 50,
        (0, 1): 60,
        (1, 0): 80,
        (1, 1): 70,
    }
    assert np.allclose([box.get_center() for box in ax.patches], [(0, 1), (1, 0)])
