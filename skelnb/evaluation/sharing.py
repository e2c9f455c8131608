"""Predicts many splits and windows of DTW-NN, or of plain DA-DTW, without comparing the same two clips twice.

The labels are those that fitting each model afresh gives. A split reads only its own training clips' distances.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ..checks import check_counts
from ..datasets.dataset import Dataset, Split
from ..dtw import DADTWClassifier, DTWNNClassifier
from ..dtw.fast.windows import group_distances, with_edges
from ..features import SkeletonFeatures
from ..progress import progress

# What a fresh fit and prediction take, for each pair of clips and for each clip, if a shared pair takes 1.
_PRUNED_PAIR = 0.12
_FITTED_CLIP = 120


def family(model: Any, data: Dataset) -> str | None:
    """A name that is the same for models that can share their work, or None for one that cannot."""
    if type(model) is not Pipeline or len(model) != 2 or type(model[0]) is not SkeletonFeatures:
        return None
    features, classifier = model[0], model[1]
    if features.normalize_bones and features.reference_body(data.clips[0].shape[-1]) is None:
        return None  # Its features depend on the split.
    for plain in (DTWNNClassifier(), DADTWClassifier(prealign=False)):
        if type(classifier) is type(plain) and classifier.get_params() | {"band": None} == plain.get_params():
            return repr((vars(features.skeleton), features.get_params() | {"window": 1}, classifier))
    return None


def pays(jobs: Sequence[tuple[Any, Split]]) -> bool:
    """Whether comparing every pair once is quicker than a pruned search for each job."""
    splits = [split for _, split in jobs]
    afresh = sum(_PRUNED_PAIR * len(a) * len(b) + _FITTED_CLIP * (len(a) + len(b)) for a, b in splits)
    trained, tested = (len(np.unique(np.concatenate(side))) for side in zip(*splits, strict=True))
    windows = {model[0].window for model, _ in jobs}
    return len(jobs) > 1 and all(len(a) and len(b) for a, b in splits) and trained * tested * len(windows) < afresh


def predict_together(data: Dataset, jobs: Sequence[tuple[Any, Split]]) -> list[np.ndarray]:
    """Each job's labels for its test clips. The models are of one `family`."""
    features, classifier = jobs[0][0]
    for model, _ in jobs:
        check_counts(window=model[0].window)
    windows = np.unique([model[0].window for model, _ in jobs])
    sides = np.zeros((len(jobs), 2, len(data)), bool)
    for marks, (_, (train, test)) in zip(sides, jobs, strict=True):
        marks[0, train] = marks[1, test] = True
    sides, split_of_job = np.unique(sides, axis=0, return_inverse=True)  # (splits, 2, clips)
    used = np.flatnonzero(sides.any(axis=(0, 1)))
    trains, tests = sides[:, 0, used], sides[:, 1, used]
    Z = with_edges(clone(features).set_params(window=1).fit_transform(data.clips_at(used)), windows[-1])
    classes, labels = np.unique(data.labels[used], return_inverse=True)
    # Clips that are tested in the same splits, such as one subject's, need the same groups.
    patterns, pattern_of_clip = np.unique(tests.T, axis=0, return_inverse=True)
    guesses = np.zeros((len(windows), len(sides), len(data)), np.int32)

    def classify(pattern: int) -> None:
        splits = np.flatnonzero(patterns[pattern])
        queries = np.flatnonzero(pattern_of_clip == pattern)
        distances = np.full((len(windows), len(splits), len(queries), len(classes)), np.inf)
        for c in np.unique(labels[trains[splits].any(axis=0)]):
            members = np.flatnonzero((labels == c) & trains[splits].any(axis=0))
            units, groups, uses = _groups(trains[np.ix_(splits, members)], type(classifier) is DADTWClassifier)
            found = group_distances(Z[queries], Z[members], units, groups, windows, classifier.radius())
            for s, own in enumerate(uses):
                distances[:, s, :, c] = found[:, :, own].min(axis=2, initial=np.inf)
        guesses[:, splits[:, None], used[queries]] = distances.argmin(axis=3)

    with ThreadPoolExecutor(numba.get_num_threads()) as pool:
        list(progress(pool.map(classify, range(len(patterns))), "warping", len(patterns)))
    return [
        classes[guesses[np.searchsorted(windows, model[0].window), s, test]]
        for s, (model, (_, test)) in zip(split_of_job, jobs, strict=True)
    ]


def _groups(trains: np.ndarray, mixing: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One class's units and groups for `group_distances`, and which groups each split uses.

    `trains` is (splits, clips). DA-DTW mixes all of a split's clips in one group; to DTW-NN, each clip is a group.
    """
    if not mixing:
        return np.arange(trains.shape[1]), np.eye(trains.shape[1], dtype=bool), trains
    by_unit, units = np.unique(trains, axis=1, return_inverse=True)
    groups, group_of_split = np.unique(by_unit, axis=0, return_inverse=True)
    return units, np.ascontiguousarray(groups), np.eye(len(groups), dtype=bool)[group_of_split]
