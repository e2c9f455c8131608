"""Time and memory as the training set grows. Each size runs in a fresh process, on one thread."""

import resource
import subprocess
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

from skelnb import DADTWClassifier, SkeletonFeatures, published
from skelnb.datasets import load_first, make_synthetic
from skelnb.evaluation import ms_per_clip, sample, timed

_START = "import numpy, skelnb; X = numpy.ones((2, 3, 4), 'f'); skelnb.DADTWClassifier().fit(X, [0, 1]).predict(X)"


def measure(copies: int) -> dict[str, object]:
    """Fit on MSRC-12's training clips with jittered copies or, for 0 copies, on a set of ChaLearn's size."""
    if copies:
        data = load_first(["msrc12"])
        (train, test), joints = data.splits["odd-even"][0], {}
    else:
        data, joints = make_synthetic(20, 27, 20), published.CHANG_CHALEARN_JOINTS
        train, test = data.split_by(np.array(data.subjects) < 27)
        train = sample(train, published.CHANG_CHALEARN_TRAINING_CLIPS)
    rng, (clips, labels) = np.random.default_rng(0), data.take(np.tile(train, copies or 1))
    clips[len(train) :] = [clip + rng.normal(0, 0.01, clip.shape[1:]) for clip in clips[len(train) :]]
    features = SkeletonFeatures(data.skeleton, 32, 6, **joints)  # type: ignore[arg-type]
    Ys, Xs = features.fit_transform(clips), features.transform(data.take(sample(test, 400))[0])
    del clips
    DADTWClassifier(2).fit(Ys[:9], labels[:9])
    model, seconds = timed(DADTWClassifier(2).fit, Ys, labels)
    row = {"data": data.label + " with jittered copies" * (copies > 1), "clips": len(Ys), "fit, s": seconds}
    row["ms a clip"] = ms_per_clip(model, Xs[::4])
    row["features, GB"] = Ys.nbytes / 1e9
    row["process peak, GB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )
    for n in (40, 400):
        tracemalloc.start()
        model.predict(Xs[:n])
        row[f"predicting {n}, MB"] = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    return row


def run() -> None:
    print(f"K = 2, pre-aligned, M = 32, W = 6. The paper quotes {published.CHANG_FIT_SECONDS} s to fit 10,301 clips.")
    # A spawned process would inherit this one's peak memory.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        print(pd.DataFrame(pool.map(measure, (1, 3, 10, 0))).round(2).to_string(index=False))
    _, seconds = timed(subprocess.check_call, [sys.executable, "-c", _START])
    print(f"A new process imports, fits and predicts in {seconds:.1f} s with the kernels cached.")
