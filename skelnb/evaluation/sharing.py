"""Predicts many splits and windows of DTW-NN, or of plain DA-DTW, without comparing the same two clips twice.

The labels are those that fitting each model afresh gives. A split reads only its own training clips' distances, and
whatever could come out otherwise is left to a fresh fit.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import joblib
import numba
import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ..checks import check_clips, check_counts, check_labels, count_coordinates
from ..datasets.dataset import Dataset, Split
from ..dtw import DADTWClassifier, DTWNNClassifier
from ..dtw.fast.windows import group_distances, with_edges
from ..features import SkeletonFeatures
from ..progress import progress
from ..proportions import Proportions

# What a fresh fit and prediction take, for each pair of clips and for each clip, if a shared pair takes 1.
_PRUNED_PAIR = 0.12
_FITTED_CLIP = 120
_FURTHER_WINDOW = 0.4  # Each window after the first adds this to a shared pair.
_MEASURED_AT = 32  # The M of these costs. A pair's grows with its square.
_CLOSE_CALL = 1e-5  # Rounding could reverse two classes whose distances differ by less than this share.


def family(model: Any, data: Dataset) -> str | None:
    """A name that is the same for models that can share their work, or None for one that cannot."""
    if type(model) is not Pipeline or len(model) != 2 or type(model[0]) is not SkeletonFeatures:
        return None
    features, classifier = model[0], model[1]
    if features.normalize_bones and features.reference_body(data.clips[0].shape[-1]) is None:
        return None  # Its features depend on the split.
    free = {"band": None, "random_state": 0}  # With one mode, nothing is drawn.
    for plain in (DTWNNClassifier(), DADTWClassifier(prealign=False)):
        if type(classifier) is type(plain) and classifier.get_params() | free == plain.get_params() | free:
            return joblib.hash((features.get_params() | {"window": 1}, classifier))
    return None


def pays(jobs: Sequence[tuple[Any, Split]]) -> bool:
    """Whether comparing every pair once is quicker than a pruned search for each job."""
    for model, _ in jobs:
        check_counts(n_frames=model[0].n_frames, window=model[0].window)
    splits = [split for _, split in jobs]
    length = jobs[0][0][0].n_frames / _MEASURED_AT
    afresh = sum(_PRUNED_PAIR * length**2 * len(a) * len(b) + _FITTED_CLIP * (len(a) + len(b)) for a, b in splits)
    trained, tested = (len(np.unique(np.concatenate(side))) for side in zip(*splits, strict=True))
    windows = {model[0].window for model, _ in jobs}
    return len(jobs) > 1 and trained * tested * length**2 * (1 + _FURTHER_WINDOW * (len(windows) - 1)) < afresh


def is_exact(data: Dataset, jobs: Sequence[tuple[Any, Split]]) -> bool:
    """Whether each split's own fit would take every clip just as it is: with nothing to mend, and nothing to refuse."""
    features = jobs[0][0][0]
    splits = {(train.tobytes(), test.tobytes()): (train, test) for _, (train, test) in jobs}.values()
    clips = data.clips_at(np.unique(np.concatenate([side for split in splits for side in split])))
    try:
        checked = check_clips(clips, features.skeleton)
        if not all(np.array_equal(a, b) and a.any(axis=2).all() for a, b in zip(checked, clips, strict=True)):
            return False
        for train, test in splits:
            check_labels(data.labels[train], len(train))
            own = data.clips_at(train)
            if count_coordinates(own, own, features.skeleton) != checked[0].shape[2]:
                return False
            Proportions.of(own, features.skeleton).check_bodies(own + data.clips_at(test), features.needs_units())
    except ValueError:  # The fresh fit says why, of the right clip.
        return False
    return True


def predict_together(data: Dataset, jobs: Sequence[tuple[Any, Split]]) -> list[np.ndarray]:
    """Each job's labels for its test clips. The models are of one `family`."""
    features, classifier = jobs[0][0]
    windows = np.unique([model[0].window for model, _ in jobs])
    sides = np.zeros((len(jobs), 2, len(data)), bool)
    for marks, (_, (train, test)) in zip(sides, jobs, strict=True):
        marks[0, train] = marks[1, test] = True
    sides, split_of_job = np.unique(sides, axis=0, return_inverse=True)  # (splits, 2, clips)
    used = np.flatnonzero(sides.any(axis=(0, 1)))
    trains, tests = sides[:, 0, used], sides[:, 1, used]
    features = clone(features).set_params(window=1).fit(data.clips_at(jobs[0][1][0]))
    Z = with_edges(features.encode(data.clips_at(used)), windows[-1])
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
        rivals = (distances <= distances.min(axis=3, keepdims=True) * (1 + _CLOSE_CALL)).sum(axis=3)
        guesses[:, splits[:, None], used[queries]] = np.where(rivals == 1, distances.argmin(axis=3), -1)

    with ThreadPoolExecutor(numba.get_num_threads()) as pool:
        list(progress(pool.map(classify, range(len(patterns))), "warping", len(patterns)))
    answers = []
    for s, (model, (train, test)) in zip(split_of_job, jobs, strict=True):
        found = guesses[np.searchsorted(windows, model[0].window), s, test]
        answers.append(classes[found])
        if (close := found < 0).any():
            answers[-1][close] = clone(model).fit(*data.take(train)).predict(data.clips_at(test[close]))
    return answers


def _groups(trains: np.ndarray, mixing: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One class's units and groups for `group_distances`, and which groups each split uses.

    `trains` is (splits, clips). DA-DTW mixes all of a split's clips in one group; to DTW-NN, each clip is a group.
    """
    if not mixing:
        return np.arange(trains.shape[1]), np.eye(trains.shape[1], dtype=bool), trains
    by_unit, units = np.unique(trains, axis=1, return_inverse=True)
    groups, group_of_split = np.unique(by_unit, axis=0, return_inverse=True)
    return units, np.ascontiguousarray(groups), np.eye(len(groups), dtype=bool)[group_of_split]
