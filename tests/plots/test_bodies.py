"""Bodies are drawn upright, whole, and from where their movement shows."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest

from skelnb import Skeleton, load_dataset
from skelnb.plots import bodies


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
    copies = replace(data, clips=clips, subjects=None)
    assert bodies.showcase(copies, np.arange(5), 5)[-1] == 1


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


def test_one_line_holds_every_bone_and_every_loose_joint():
    places = np.array([[0, 0], [0, 1], [5, 5]])
    line = bodies.draw_pose(plt.gca(), places, Skeleton(["hip", "head", "ball"], [-1, 0, -1]))
    gap = [np.nan, np.nan]
    np.testing.assert_array_equal(line.get_xydata(), [[0, 0], gap, gap, [0, 1], [0, 0], gap, [5, 5], gap, gap])


def test_a_movie_shows_one_pose_at_a_time_and_holds_its_axes_still(data):
    figure, update = bodies.movie({"a": data.clips[0], "b": data.clips[-1]}, data.skeleton, 6)
    ax = figure.axes[0]
    update(0)
    limits = ax.axis()
    update(3)
    _, trail = ax.lines
    assert len(trail.get_xydata()) == 4
    assert ax.axis() == limits
