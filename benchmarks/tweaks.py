"""How long a reader waits after a tweak: a sweep, a try on the bench, and one more value in a lesson's grid."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numba
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import skelnb
from skelnb.evaluation import evaluate, halvings, sweep, timed
from skelnb.run import execute, series

WINDOWS = [1, 4, 10, 16]
N_SPLITS = 40
N_AFRESH = 3  # Fresh fits take the same time on every split, so only these are timed.
THREADS = numba.get_num_threads()


def _sweeping() -> None:
    data = skelnb.load_dataset("msr-action3d")
    splits = halvings(data, N_SPLITS)
    model = make_pipeline(skelnb.SkeletonFeatures(data.skeleton, 76, normalize_bones=True), skelnb.DTWNNClassifier())

    def afresh(splits: list) -> None:
        for window in WINDOWS:
            for train, test in splits:
                copy = clone(model).set_params(skeletonfeatures__window=window)
                copy.fit(*data.take(train)).predict(data.clips_at(test))

    afresh(splits[:1])
    sweep(clone(model).set_params(skeletonfeatures__n_frames=4), data, splits, {})
    shared = timed(sweep, model, data, splits, {"skeletonfeatures__window": WINDOWS}, threads=THREADS)[1]
    separate = timed(afresh, splits[:N_AFRESH], threads=THREADS)[1] * N_SPLITS / N_AFRESH
    print(f"sweep: {shared:.1f} s, against {separate:.0f} s afresh, a ratio of {separate / shared:.1f}")


def _trying() -> None:
    for name in ("msr-action3d", "utd-mhad"):
        data = skelnb.load_dataset(name)
        for classifier in (skelnb.DTWNNClassifier(band=4), skelnb.DADTWClassifier(2, band=4)):
            model = make_pipeline(skelnb.SkeletonFeatures(data.skeleton, 32, 6, normalize_bones=True), classifier)
            clone(model).fit(*data.take(range(9))).predict(data.clips[:1])
            seconds = timed(evaluate, model, data, data.splits["odd-even"], threads=THREADS)[1]
            print(f"one try, {name}, {classifier}: {seconds:.1f} s")


def _rerunning(scratch: Path) -> None:
    lesson = series.select(["04"])
    for name, windows in (("first", WINDOWS), ("second", [*WINDOWS, 7])):
        seconds = sum(execute.run(lesson, {"windows": windows}, scratch / name).values())
        print(f"lesson 04 with windows={windows}: {seconds:.0f} s")


def run() -> None:
    with TemporaryDirectory() as scratch, execute.empty_cache():
        _sweeping()
        _trying()
        _rerunning(Path(scratch).resolve())
