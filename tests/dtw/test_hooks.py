"""Bands, infinite cells and a user's own distance."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone

from skelnb import DADTWClassifier, DTWNNClassifier
from skelnb.dtw import prealign, warp
from skelnb.features import resample

MODELS = [DADTWClassifier(prealign=False, search=search) for search in ("brute", "pruned", "kdtree")]
MODELS += [DTWNNClassifier(search) for search in ("brute", "pruned")]


def plain_loops(cost, band):
    total = {(-1, -1): 0}
    for i, j in np.ndindex(cost.shape):
        if abs(i - j) <= band:
            total[i, j] = cost[i, j] + min(total.get(c, np.inf) for c in [(i - 1, j), (i, j - 1), (i - 1, j - 1)])
    return total[i, j]


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("band, frames", [(0, 12), (1, 11), (3, 15), (3, 12), (40, 5)])
def test_every_search_keeps_to_the_band(model, band, frames):
    rng = np.random.default_rng(band)
    Ys, y = rng.normal(size=(12, 12, 20)).cumsum(axis=1), np.arange(12) % 3
    Xs = rng.normal(size=(8, frames, 20)).cumsum(axis=1)
    costs = np.array([[cdist(X, Y, "sqeuclidean") for Y in Ys] for X in Xs])
    if isinstance(model, DADTWClassifier):
        wanted = np.array([[plain_loops(cost[y == c].min(axis=0), band) for c in range(3)] for cost in costs])
    else:
        wanted = np.array([[min(plain_loops(m, band) for m in cost[y == c]) for c in range(3)] for cost in costs])
    fitted = clone(model).set_params(band=band).fit(Ys, y)
    assert np.allclose(fitted.class_distances(Xs), wanted, rtol=1e-4)
    assert (fitted.predict(Xs) == wanted.argmin(axis=1)).all()
    if isinstance(model, DADTWClassifier):
        assert fitted.explain(Xs[0]).distance == pytest.approx(wanted[0].min(), rel=1e-4)


@pytest.mark.parametrize(
    "name, band, error",
    [("GunPoint", None, 0.0933), ("ArrowHead", None, 0.2971), ("ItalyPowerDemand", None, 0.0496)]
    + [("GunPoint", 0, 0.0867), ("ArrowHead", 0, 0.2), ("ItalyPowerDemand", 0, 0.0447), ("OSULeaf", 30, 0.3884)],
)
def test_the_ucr_archives_published_error_rates(real, name, band, error):
    data = real(name.lower())
    [(train, test)] = data.splits[data.protocol]
    assert round(1 - DTWNNClassifier(band=band).fit(*data.take(train)).score(*data.take(test)), 4) == error


def test_warp_goes_round_infinite_cells_or_says_that_it_cannot():
    cost = np.random.default_rng(0).random((7, 9))
    apart = np.abs(np.subtract(*np.indices(cost.shape)))
    distance, path = warp(np.where(apart > 2, np.inf, cost))
    assert distance == pytest.approx(plain_loops(cost, 2)) == pytest.approx(cost[*path.T].sum())
    with pytest.raises(ValueError, match="No path is left"):
        warp(np.where(apart > 1, np.inf, cost))
    with pytest.raises(ValueError, match="NaN"):
        warp([[np.nan]])


def test_ones_own_distance_gets_unshifted_prealigned_modes():
    def cosine(x, clips):
        return warp(np.min([cdist(x, clip, "cosine") for clip in clips], axis=0))[0]

    clips, y = 5 + np.random.default_rng(0).normal(size=(13, 6, 3)), np.arange(12) % 2
    model = DADTWClassifier(2, distance=cosine).fit(clips[:12], y)
    each = np.array([cosine(clips[12], prealign(clips[mode.members]).clips) for mode in model.groups_])
    assert np.allclose(model.class_distances(clips[12:]), each.reshape(2, 2).min(axis=1), rtol=1e-4)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"distance": min, "band": 2}, "cannot take `band`"),
        ({"distance": min, "search": "kdtree"}, "cannot take"),
        ({"distance": "cosine"}, "must be a function"),
        ({"distance": lambda x, clips: warp(x)}, "one number"),
        ({"distance": lambda x, clips: np.nan}, "not NaN"),
        ({"band": 0.1}, "whole number of frames"),
        ({"band": 1}, "clip 0 has 2 frames .* no path"),
    ],
)
def test_what_cannot_be_honoured_is_refused(options, message):
    clips = np.random.default_rng(0).random((4, 5, 2))
    with pytest.raises(ValueError, match=message):
        DADTWClassifier(**options).fit(clips, [0, 0, 1, 1]).predict(clips[:, :2])


def test_kappa_can_change_without_fitting_again():
    clips, y = np.random.default_rng(0).normal(size=(41, 5, 9)), np.zeros(40, int)
    changed, fresh = (DADTWClassifier(search="kdtree", max_checks=kappa).fit(clips[1:], y) for kappa in (None, 1))
    exact = changed.class_distances(clips[:1])
    assert exact < changed.set_params(max_checks=1).class_distances(clips[:1]) == fresh.class_distances(clips[:1])


X, Y = np.random.default_rng(0).normal(size=(2, 40, 8, 6))
LABELS = np.arange(40) % 4


@pytest.mark.parametrize("kind", [DTWNNClassifier, DADTWClassifier])
def test_the_widest_band_is_no_band_and_false_is_no_number(kind):
    wide, free = (kind(band=band).fit(X, LABELS).class_distances(Y) for band in (sys.maxsize, None))
    assert np.array_equal(wide, free)
    with pytest.raises(ValueError, match="band must be"):
        kind(band=False).fit(X, LABELS)
    with pytest.raises(ValueError, match="smaller unit"):
        kind().fit(1e-24 * X, LABELS)


def test_a_setting_that_changes_after_fit_is_obeyed_or_refused():
    model = DADTWClassifier(search="kdtree").fit(X, LABELS)
    model.max_checks = 1
    wanted = DADTWClassifier(search="kdtree", max_checks=1).fit(X, LABELS).class_distances(Y)
    assert np.array_equal(model.class_distances(Y), wanted)
    for change in ({"distance": lambda x, clips: 0.0}, {"search": "kdtree", "max_checks": 1}):
        with pytest.raises(ValueError, match="Fit the model again"):
            DADTWClassifier().fit(X, LABELS).set_params(**change).predict(Y)
    own = DADTWClassifier(distance=lambda x, clips: 1.0).fit(X, LABELS)
    assert (own.set_params(distance=lambda x, clips: 2.0).class_distances(Y) == 2).all()
    with pytest.raises(ValueError, match="prealign must be True or False"):
        DADTWClassifier(prealign="False").fit(X, LABELS)


def test_clips_of_unequal_lengths_get_advice_that_works():
    ragged = [X[0], X[1][:5]]
    with pytest.raises(ValueError, match="clip 1 .*resample"):
        DTWNNClassifier().fit(ragged, [0, 1])
    assert DTWNNClassifier().fit([resample(clip, 8) for clip in ragged], [0, 1]).predict(ragged).tolist() == [0, 1]


def test_a_notebooks_distance_is_stored_whole_and_brute_force_runs_uncompiled(tmp_path):
    script = """
import joblib, numpy as np, sys
from skelnb import DADTWClassifier, DTWNNClassifier
X = np.random.default_rng(0).normal(size=(6, 4, 2))
if sys.argv[1] == "dump":
    def cost(x, clips):
        return float(np.abs(clips - x).sum(axis=(1, 2)).min())
    joblib.dump(DADTWClassifier(prealign=False, search="brute", distance=cost).fit(X, [0, 1, 2] * 2), "model")
else:
    brute = [kind(search="brute").fit(X, [0, 1, 2] * 2) for kind in (DTWNNClassifier, DADTWClassifier)]
    assert all(model.predict(X).tolist() == [0, 1, 2] * 2 for model in (joblib.load("model"), *brute))
"""
    for step in ("dump", "load"):
        uncompiled = os.environ | {"NUMBA_DISABLE_JIT": "1"}
        subprocess.run([sys.executable, "-c", script, step], cwd=tmp_path, env=uncompiled, check=True)
