"""`make_classifier`'s time and memory, on one thread."""

import tracemalloc

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from skelnb import DADTWClassifier, MotionFeatures, make_classifier
from skelnb.datasets import Dataset, load_first, load_present
from skelnb.evaluation import ms_per_clip, sample, timed

from .multirocket import encodings
from .rivals import AEON, in_aeon


def times(data: Dataset) -> dict[str, float]:
    """The baseline for predicting is DA-DTW alone on `MotionFeatures`, with the pruned search."""
    train, test = data.splits["odd-even"][0]
    test, training = sample(test, 400), data.take(train)
    make_classifier(data.skeleton).fit(*data.take(sample(train, 40)))  # Compiling is not timed.
    model, seconds = timed(make_classifier(data.skeleton).fit, *training)
    alone = make_pipeline(MotionFeatures(data.skeleton), DADTWClassifier(prealign=False)).fit(*training)
    _, asking = timed(model.is_known, data.clips_at(test))
    ours, baseline = (ms_per_clip(each, data.clips_at(test)) for each in (model, alone))
    _, arrays = next(encodings(data, train, test[:1]))  # The paper's is the smaller, so the quicker for it.
    rocket = float(in_aeon("multirocket", **arrays)["fit_seconds"]) if AEON.exists() else np.nan
    fitting = {"fit, s": seconds, "MultiRocket's": rocket}
    return fitting | {"predict, ms a clip": ours, "is_known": 1000 * asking / len(test), "DA-DTW alone": baseline}


def memory(data: Dataset, copies: int) -> dict[str, float]:
    """Fitting on the training clips and jittered copies of them. The clips themselves are not counted."""
    rng = np.random.default_rng(0)
    clips, labels = data.take(np.tile(data.splits["odd-even"][0][0], copies))
    clips = [clip + rng.normal(0, 0.01, clip.shape[1:]).astype(clip.dtype) for clip in clips]
    tracemalloc.start()
    model = make_classifier(data.skeleton).fit(clips, labels)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del model
    return {"clips": len(clips), "model, GB": kept / 1e9, "peak, GB": peak / 1e9}


def run() -> None:
    rows = {data.label: times(data) for data in load_present(["utd-mhad", "msrc12"])}
    print(pd.DataFrame(rows).T.round(2).to_string(na_rep="not run"))
    data = load_first(["msrc12"])
    print(f"{data.label} with jittered copies:")
    print(pd.DataFrame([memory(data, copies) for copies in (1, 10)]).round(2).to_string(index=False))
