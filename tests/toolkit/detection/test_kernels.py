"""The compiled loops and the scoring, against enumeration and numpy."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from skelnb.detection import f_score, match_events
from skelnb.toolkit.detection.kernels import advance, affine, column_minima, pick_peaks


def warps(cost, t, j):
    """(total, first frame) of every warp that ends with frame t on column j, whatever its start."""
    if t < 0 or j < 0:
        return []
    if j == 0:
        return [(cost[t, 0], t)]
    steps = [(1, 1, cost[t, j]), (1, 2, cost[t, j - 1] + cost[t, j]), (2, 1, (cost[t - 1, j] + cost[t, j]) / 2)]
    return [(total + paid, first) for dt, dj, paid in steps for total, first in warps(cost, t - dt, j - dj)]


@pytest.mark.parametrize("seed", range(3))
def test_streaming_equals_brute_force_over_all_starts(seed):
    costs, edges = np.random.default_rng(seed).normal(size=(14, 10)).astype("f"), np.array([0, 3, 10])
    scores, spans = advance(costs, edges, np.full((5, 10), np.inf, "f"))
    for c, cost in enumerate(np.split(costs, [3], axis=1)):
        for t in range(len(cost)):
            total, first = min(warps(cost, t, cost.shape[1] - 1), default=(np.inf, None))
            assert scores[t, c] == pytest.approx(total / cost.shape[1], abs=1e-5)
            assert first is None or spans[t, c] == t - first + 1


def test_products_and_column_minima_agree_with_numpy():
    rng = np.random.default_rng(0)
    X, templates = rng.normal(size=(37, 7)).astype("f"), rng.normal(size=(5, 7, 21)).astype("f")
    np.testing.assert_allclose(affine(X, templates[0], templates[1, 0]), X @ templates[0] + templates[1, 0], atol=1e-5)
    wanted = np.min([cdist(X, example.T, "sqeuclidean") for example in templates], axis=0)
    np.testing.assert_allclose(column_minima(X, templates, (templates**2).sum(axis=1)), wanted, atol=1e-4)


def test_a_ragged_peak_fires_once_and_a_second_peak_fires_again():
    chances = np.array([0, 0.2, 0.8, 0.7, 0.75, 0.6, 0.9, 0.7, 0.1, 0.3, 0.6, 0.5, 0, 0.3, 0], "f")[:, None]
    assert np.flatnonzero(pick_peaks(chances, np.array([4]), 0.4, np.zeros((3, 1))) >= 0).tolist() == [3, 11]


def test_a_slowly_fading_peak_fires_once():
    chances = np.linspace(0.9, 0, 30, dtype="f")[:, None]
    assert (pick_peaks(chances, np.array([4]), 0.2, np.zeros((3, 1))) >= 0).sum() == 1


def test_an_event_is_claimed_once_by_its_own_class_in_its_own_recording():
    truth = pd.DataFrame({"recording": 0, "label": ["a", "a", "b"], "start": [0, 60, 120], "end": [41, 101, 161]})
    rows = [(0, "a", 30), (0, "a", 50), (0, "a", 111), (1, "b", 160), (0, "a", 160), (0, "b", 125)]
    found = pd.DataFrame(rows, columns=["recording", "label", "fired"])
    matches = match_events(found, truth, 10)
    assert matches.outcome.value_counts().to_dict() == {"false alarm": 5, "miss": 2, "hit": 1}
    assert matches.latency.dropna().tolist() == [-10]
    assert f_score(matches) == pytest.approx((2 / (2 + 1 + 3) + 0) / 2)
    assert (match_events(found, truth, 11, early=True).outcome == "hit").sum() == 3
    assert f_score(match_events(found[:0], truth)) == 0
