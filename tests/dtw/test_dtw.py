import pickle
import tracemalloc
from itertools import product

import numpy as np
import pytest
from dtaidistance import dtw_ndim
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skelnb import DADTWClassifier, DTWNNClassifier, SkeletonFeatures
from skelnb.dtw import dtw, dtw_path, prealign, unrelaxed_distance, warp

EXACT = [DADTWClassifier(prealign=False, search=search) for search in ("brute", "pruned", "kdtree")]
NEIGHBOURS = [DTWNNClassifier(search) for search in ("brute", "pruned")]


def peer(X, Y):
    return dtw_ndim.distance_fast(np.array(X, float), np.array(Y, float), use_pruning=False) ** 2


def paths(i, j):
    if (i, j) == (0, 0):
        return [[(0, 0)]]
    before = [(a, b) for a, b in ((i - 1, j), (i, j - 1), (i - 1, j - 1)) if min(a, b) >= 0]
    return [[*path, (i, j)] for cell in before for path in paths(*cell)]


def relaxed(X, Ys):
    return warp(np.min([cdist(X, Y, "sqeuclidean") for Y in Ys], axis=0))[0]


def oracle(model, Xs, Ys, y):
    distance = relaxed if isinstance(model, DADTWClassifier) else lambda X, Ys: min(peer(X, Y) for Y in Ys)
    return np.array([[distance(X, Ys[y == label]) for label in np.unique(y)] for X in Xs])


def random_case(seed):
    """Walks of any rank, and sizes on both sides of a vector's width and of a sketch's."""
    rng = np.random.default_rng(seed)
    N, M, D = rng.choice([3, 9, 60]), rng.choice([1, 2, 17, 33]), rng.choice([1, 5, 16, 70])
    rank = rng.choice([2, D])
    X = rng.normal(size=(N + 6, M, rank)).cumsum(axis=1) @ rng.normal(size=(rank, D))
    X += rng.choice([0, 0.3]) * rng.normal(size=X.shape)
    return X[:N], np.arange(N) % 3, X[N:, : rng.choice([M, M // 2 + 1])]


@pytest.mark.parametrize("seed", range(10))
def test_dtw_matches_enumeration_and_a_peer(seed):
    rng = np.random.default_rng(seed)
    X, Y = rng.normal(size=(rng.integers(1, 6), 3)), rng.normal(size=(rng.integers(1, 6), 3))
    cost, every = cdist(X, Y, "sqeuclidean"), paths(len(X) - 1, len(Y) - 1)
    best = min(every, key=lambda path: sum(cost[cell] for cell in path))
    distance, path = dtw_path(X, Y)
    assert list(map(tuple, path)) == best
    assert distance == pytest.approx(peer(X, Y))


@pytest.mark.parametrize("seed", range(10))
def test_the_unrelaxed_distance_matches_enumeration(seed):
    rng = np.random.default_rng(seed)
    X, Ys = rng.normal(size=(rng.integers(1, 7), 2)), rng.normal(size=(3, 4, 2))
    exact = unrelaxed_distance(X, Ys)
    assert exact == pytest.approx(min(peer(X, Ys[a, range(4)]) for a in product(range(3), repeat=4)))
    assert relaxed(X, Ys) - 1e-9 <= exact <= min(dtw(X, Y) for Y in Ys) + 1e-9


@pytest.mark.parametrize("model", EXACT + NEIGHBOURS, ids=repr)
def test_every_search_is_exact(model):
    for seed in range(40):
        Ys, y, Xs = random_case(seed)
        wanted, fitted = oracle(model, Xs, Ys, y), clone(model).fit(Ys, y)
        assert np.allclose(fitted.class_distances(Xs), wanted, rtol=1e-4, atol=1e-5 * wanted.max()), seed
        assert (fitted.predict(Xs) == wanted.argmin(axis=1)).all(), seed


@pytest.mark.parametrize("model", EXACT + NEIGHBOURS, ids=repr)
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_millimetres_far_from_the_origin(model, dtype):
    X = np.random.default_rng(0).integers(-20, 20, size=(30, 8, 24))
    y, far = np.arange(24) % 3, (X + 5_000_000).astype(dtype)
    assert np.allclose(
        clone(model).fit(far[:24], y).class_distances(far[24:]), oracle(model, X[24:], X[:24], y), rtol=1e-4
    )


@pytest.mark.parametrize("model", [EXACT[1], NEIGHBOURS[1]], ids=repr)
def test_bounds_survive_rounding_between_near_twins(model):
    rng = np.random.default_rng(0)
    base = 1000 * rng.normal(size=(1, 12, 4)) @ rng.normal(size=(4, 40))
    X = (base + 0.02 * rng.normal(size=(70, 12, 40))).astype(np.float32)
    y = np.arange(30) % 5
    wanted = oracle(model, X[30:], X[:30], y)
    chosen = wanted[range(40), clone(model).fit(X[:30], y).predict(X[30:])]
    assert np.allclose(chosen, wanted.min(axis=1), rtol=2e-3)


@pytest.mark.parametrize("kappa", [1, 2, 3, 10, 33])
def test_the_tree_examines_at_most_kappa_points(kappa):
    X = np.random.default_rng(0).normal(size=(101, 5, 30))
    model = DADTWClassifier(prealign=False, search="kdtree", max_checks=kappa).fit(X[1:], np.zeros(100, int))
    cells, checks = model.search_.cells(model._query(X[0]), kappa)
    assert checks.max() == kappa
    true = np.array([cdist(X[0], Y, "sqeuclidean") for Y in X[1:]])
    assert np.isclose(true, cells, rtol=1e-5).any(axis=0).all()
    assert model.class_distances(X[:1]) == pytest.approx(warp(cells[0])[0])


def test_one_check_reaches_the_leaf_of_a_median_split_tree():
    def leaf(points, query):
        if len(points) == 1:
            return points[0]
        k, half = points.var(axis=0).argmax(), len(points) // 2
        points = points[points[:, k].argsort()]
        return leaf(points[:half] if query[k] <= points[half - 1 : half + 1, k].mean() else points[half:], query)

    X = np.random.default_rng(0).normal(size=(87, 1, 6))
    model = DADTWClassifier(prealign=False, search="kdtree", max_checks=1).fit(X[:37], np.zeros(37, int))
    wanted = [np.sum((leaf(X[:37, 0], x[0]) - x) ** 2) for x in X[37:]]
    assert np.allclose(model.class_distances(X[37:])[:, 0], wanted, rtol=1e-4)


def test_an_exact_tree_prunes_in_few_dimensions():
    X = np.random.default_rng(0).normal(size=(1001, 3, 2))
    model = DADTWClassifier(prealign=False, search="kdtree").fit(X[1:], np.zeros(1000, int))
    assert model.search_.cells(model._query(X[0]), None)[1].mean() < 15


def test_prealigning_is_algorithm_1():
    from tslearn.metrics import dtw_path as peer_path

    Ys = np.random.default_rng(0).normal(size=(5, 12, 3)).cumsum(axis=1)
    nominal = Ys[0]
    for _ in range(3):
        steps = [np.transpose(peer_path(nominal, Y)[0]) for Y in Ys]
        warped = np.array([[Y[j[i == m]].mean(axis=0) for m in range(12)] for Y, (i, j) in zip(Ys, steps)])
        nominal = warped.mean(axis=0)
    assert np.allclose(prealign(Ys, max_iter=3, tol=0).clips, warped, atol=1e-6)
    assert len(prealign(Ys).changes) == len(prealign(1000 * Ys).changes) < 20


def test_modes_stop_mixtures_across_them():
    low, high = np.zeros((3, 4, 1)), np.full((3, 4, 1), 9.0)
    Ys, shaking = np.r_[low, high], np.array([[[0], [9], [0], [9]]])
    distances = [
        DADTWClassifier(K, prealign=False).fit(Ys, ["a"] * 6).class_distances(shaking)[0, 0] for K in (1, 2, 9)
    ]
    assert distances == pytest.approx([0, 162, 162], abs=1e-3)


@pytest.mark.parametrize("search", ["brute", "pruned", "kdtree"])
def test_partial_fit_equals_a_fresh_fit_and_rebuilds_only_what_it_must(toy, search, monkeypatch):
    X = SkeletonFeatures(toy.skeleton, 12).fit_transform(toy.clips)
    later = np.r_[20:24, 36:48]
    first = np.setdiff1d(range(48), later)
    model = DADTWClassifier(2, search=search).fit(X[first], toy.labels[first])
    fresh = clone(model).fit(X[np.r_[first, later]], toy.labels[np.r_[first, later]])
    aligned = []
    monkeypatch.setattr("skelnb.dtw.classifiers.prealign", lambda Ys, *a: aligned.append(len(Ys)) or prealign(Ys, *a))
    model.partial_fit(X[later], toy.labels[later])
    assert sum(aligned) == 24
    assert np.allclose(model.class_distances(X + 0.03), fresh.class_distances(X + 0.03), rtol=1e-3)
    assert (model.predict(X + 0.03) == fresh.predict(X + 0.03)).all()
    with pytest.raises(ValueError, match="clip 0 has shape"):
        model.partial_fit(X[:2, :5], toy.labels[:2])


def test_an_explanation_names_the_clips_of_a_mixture():
    Ys = np.random.default_rng(0).normal(size=(6, 5, 8))
    model = DADTWClassifier(prealign=False).fit(Ys, list("ababab"))
    match = model.explain(Ys[[5, 1, 1, 3, 5], range(5)] + 0.01)
    assert (match.label, match.sources.tolist()) == ("b", [5, 1, 1, 3, 5])
    assert match.distance == pytest.approx(np.sum(match.residuals**2), rel=1e-3) == pytest.approx(40e-4, rel=1e-3)


@pytest.mark.parametrize("model", [DTWNNClassifier(), DADTWClassifier(2)], ids=repr)
def test_scikit_learn_conventions(toy, model):
    pipeline = make_pipeline(SkeletonFeatures(toy.skeleton, 12), model)
    search = GridSearchCV(
        pipeline, {"skeletonfeatures__window": [1, 3]}, cv=toy.splits["odd-even"], error_score="raise"
    )
    search.fit(toy.clips, toy.labels)
    assert search.best_score_ > 0.4
    assert (pickle.loads(pickle.dumps(search)).predict(toy.clips) == search.predict(toy.clips)).all()


@pytest.mark.parametrize("model", [DTWNNClassifier(), DADTWClassifier()], ids=repr)
def test_bad_input_names_the_clip(model):
    X = np.random.default_rng(0).normal(size=(6, 4, 3))
    model = clone(model).fit(X, range(6))
    X[4, 2, 1] = np.nan
    for call in (model.predict, lambda X: model.fit(X, range(6))):
        with pytest.raises(ValueError, match="clip 4 holds NaN.* frame 2"):
            call(X)
    with pytest.raises(ValueError, match="clip 0 has shape"):
        model.predict(X[:1, :, :2])


def test_prediction_memory_does_not_grow_with_the_test_set():
    X = np.random.default_rng(0).normal(size=(1000, 16, 60))
    model = DADTWClassifier().fit(X[:12], np.arange(12) % 3)
    model.predict(X[:4])
    tracemalloc.start()
    model.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 20


def test_pruned_agrees_with_brute_on_real_clips(real):
    data = real("msr-action3d")
    X, (train, test) = SkeletonFeatures(data.skeleton, 32, 6).fit_transform(data.clips), data.splits["odd-even"][0]
    for make in (DADTWClassifier, DTWNNClassifier):
        pruned, brute = (make(search=s).fit(X[train], data.labels[train]).predict(X[test]) for s in ("pruned", "brute"))
        assert (pruned == brute).all()


def test_a_race_ends_with_true_bounds_and_one_group_can_be_searched_alone():
    rng = np.random.default_rng(0)
    clips, labels = rng.normal(size=(41, 9, 20)).cumsum(axis=1), np.arange(40) % 4
    brute, pruned, trees = (clone(model).fit(clips[:40], labels) for model in EXACT)
    x = np.float32(clips[40] - brute.centre_)
    bounds, distances = pruned.search_.lower_bounds(x, pruned.group_classes_), brute.search_.distances(x)
    assert np.all(bounds > 0) and np.all(bounds <= distances * 1.0001)
    assert np.array_equal(trees.search_.cells(x, 3, group=2)[0][0], trees.search_.cells(x, 3)[0][2])
