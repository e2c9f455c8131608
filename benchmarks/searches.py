"""Time to classify one clip: our searches and other libraries', on one thread."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from tslearn.neighbors import KNeighborsTimeSeriesClassifier

from skelnb import DADTWClassifier, DTWNNClassifier, SkeletonFeatures
from skelnb.datasets import load_first
from skelnb.dtw import warp
from skelnb.evaluation import ms_per_clip, sample, timed
from skelnb.peers import DtaidistanceNN

from .rivals import in_aeon


def workload(n_test: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    data = load_first(["msrc12"])
    train, test = data.splits["odd-even"][0]
    print(f"{data.label}, odd subjects training ({len(train)} clips), M = 32, W = 6.")
    features = SkeletonFeatures(data.skeleton, 32, 6)
    Ys = features.fit_transform(data.take(train)[0])
    return (
        Ys,
        data.labels[train],
        features.transform(data.take(np.random.default_rng(0).permutation(sample(test, n_test)))[0]),
    )


def scipy_trees(Ys: np.ndarray, labels: np.ndarray) -> Callable[[np.ndarray], Any]:
    trees = {label: [KDTree(frames) for frames in Ys[labels == label].swapaxes(0, 1)] for label in np.unique(labels)}
    return lambda X: min(trees, key=lambda c: warp(np.array([tree.query(X)[0] ** 2 for tree in trees[c]]))[0])


def peers(Ys: np.ndarray, labels: np.ndarray, Xs: np.ndarray) -> dict[str, tuple[Any, float]]:
    """Each peer's labels and milliseconds a clip. The slower it is, the fewer clips it gets."""
    Ys, Xs = Ys.astype(float), Xs.astype(float)
    tslearn = KNeighborsTimeSeriesClassifier(1).fit(Ys, labels)
    dtaidistance = DtaidistanceNN().fit(Ys, labels)
    loops = {
        "DTW-NN: dtaidistance, abandoning early": (lambda X: dtaidistance.predict(X[None])[0], 100),
        "DTW-NN: tslearn": (lambda X: tslearn.predict(X[None])[0], 8),
        "DA-DTW: SciPy kd-trees, exact": (scipy_trees(Ys, labels), 20),
    }
    results = {}
    for name, (classify, n) in loops.items():
        classify(Xs[0])
        predicted, seconds = timed(list, map(classify, Xs[:n]))
        results[name] = predicted, 1000 * seconds / len(predicted)
    answer = in_aeon("nearest", train=Ys, labels=labels, test=Xs[:8])
    return results | {"DTW-NN: aeon": (answer["predicted"], 1000 * answer["seconds"] / 8)}


def run() -> None:
    Ys, labels, Xs = workload(1000)
    models = {
        "DTW-NN: ours, brute": DTWNNClassifier("brute"),
        "DTW-NN: ours, pruned": DTWNNClassifier(),
        "DA-DTW: ours, brute": DADTWClassifier(prealign=False, search="brute"),
        "DA-DTW: ours, pruned": DADTWClassifier(prealign=False),
    }
    results = peers(Ys, labels, Xs)
    for name, model in models.items():
        model.fit(Ys, labels)
        results[name] = model.predict(Xs[:300]), ms_per_clip(model, Xs[:100])
    yardstick = results["DTW-NN: dtaidistance, abandoning early"][1]
    rows = {}
    for name, (predicted, ms) in sorted(results.items(), key=lambda item: -item[1][1]):
        same = np.sum(predicted == results[f"{name[:6]}: ours, brute"][0][: len(predicted)])
        rows[name] = {
            "ms a clip": ms,
            "times dtaidistance": yardstick / ms,
            "labels as brute": f"{same}/{len(predicted)}",
        }
    print(pd.DataFrame.from_dict(rows, "index").round(2).to_string())

    for name in ("DTW-NN: ours, pruned", "DA-DTW: ours, pruned"):
        one, two = np.min([[ms_per_clip(models[name], Xs, threads) for threads in (1, 2)] for _ in range(4)], axis=0)
        print(f"{name}: two threads are {one / two:.2f} times as fast as one.")
    for shape in ((3104, 32, 360), (600, 32, 60)):
        noise = np.random.default_rng(0).standard_normal(shape, np.float32)
        fitted = (
            DADTWClassifier(prealign=False, search=s).fit(noise[20:], np.arange(shape[0] - 20) % 12)
            for s in ("brute", "pruned")
        )
        brute, pruned = (ms_per_clip(model, noise[:20]) for model in fitted)
        print(f"Pure noise of shape {shape}: pruned takes {pruned / brute:.2f} times as long as brute.")
