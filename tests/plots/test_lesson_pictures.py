"""The pictures of notebooks 01 to 04 show the numbers and poses that they claim to."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from skelnb import Skeleton, load_dataset
from skelnb.dtw import warp
from skelnb.plots import bodies, mixtures, recurrence
from skelnb.plots.validation import validation_scores
from skelnb.plots.windows import window_effect


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def data():
    return load_dataset("synthetic", n_classes=2, n_subjects=3)


@pytest.mark.parametrize(
    ("up", "head"), [(None, [0, 2, 0]), ("+z", [0, 0, 2]), ("-y", [0, -2, 0]), ("-y", [0, -2]), ("+x", [2, 0])]
)
def test_a_body_is_drawn_upright_whichever_axis_points_up(up, head):
    skeleton = Skeleton(["hip", "head"], [-1, 0], up=up)
    places = bodies.on_page(np.array([np.zeros(len(head)), head]), skeleton)
    assert np.allclose(places, [[0, 0], [0, 2]])


def test_a_clip_with_crossed_legs_is_the_last_to_be_shown(data):
    clips = list(data.clips[0] + np.random.default_rng(0).normal(0, 0.01, (5, *data.clips[0].shape)))
    hips = [data.skeleton.index(name) for name in ("left hip", "right hip")]
    clips[1][:, hips] = clips[1][:, hips[::-1]]
    assert bodies.best_tracked(clips, data.skeleton)[-1] == 1


def test_a_showcase_uses_every_subject_before_it_repeats_one(data):
    shown = bodies.showcase(data, np.flatnonzero(data.labels == data.labels[0]), 4)
    assert len(set(data.subjects[shown[:3]])) == 3
    assert len(set(shown)) == 4


def test_a_movement_towards_the_camera_is_shown_from_the_side():
    reach = np.linspace(0, 1, 5)[:, None, None]
    rest = np.array([[0, 0, 0], [0, 1, 0]])
    clips = {"push": rest + reach * [[0, 0, 0], [0, 0, 1]], "swipe": rest + reach * [[0, 0, 0], [1, 0, 0]]}
    figure = bodies.motion_grid(clips, Skeleton(["hip", "hand"], [-1, 0]))
    assert [ax.get_title() for ax in figure.axes] == ["push\n(from the side)", "swipe"]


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


def test_the_window_picture_circles_one_height_on_the_way_up_and_down():
    bump = np.r_[0:10, 10:-1:-1][:, None].astype(float)
    _, single, wide, _ = window_effect(bump, 3, 0, "height").axes
    assert single.get_title().endswith("distance: 0")
    assert wide.get_title().endswith(f"distance: {np.sqrt(8 / 3):.2g}")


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
