from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from skelnb import DADTWClassifier, DTWNNClassifier, Skeleton, SkeletonFeatures, load_dataset
from skelnb.evaluation import evaluate, halvings, sharing, sweep


@pytest.fixture(scope="module")
def data():
    data = load_dataset("synthetic", n_classes=6, n_subjects=4)
    data.labels = np.random.default_rng(0).permutation(data.labels)  # Near misses, so that any slip changes labels.
    return data


@pytest.mark.parametrize("band", [None, 1])
@pytest.mark.parametrize("classifier", [DTWNNClassifier(), DADTWClassifier(prealign=False)], ids=repr)
def test_shared_labels_are_those_of_fresh_fits(data, classifier, band):
    scarce = (np.flatnonzero(data.labels != data.labels[0])[:9], np.arange(50, 30, -1))
    models = [
        make_pipeline(SkeletonFeatures(data.skeleton, 9, W, True), clone(classifier).set_params(band=band))
        for W in (4, 1, 2, 25)
    ]
    jobs = [(model, split) for model in models for split in [*halvings(data, 4), scarce]]
    assert len({sharing.family(model, data) for model in models} - {None}) == 1
    for (model, (train, test)), labels in zip(jobs, sharing.predict_together(data, jobs)):
        assert labels.tolist() == model.fit(*data.take(train)).predict(data.clips_at(test)).tolist()


def test_a_sweep_shares_only_what_does_not_depend_on_the_split(data, monkeypatch):
    model = make_pipeline(SkeletonFeatures(data.skeleton, 6, normalize_bones=True), DTWNNClassifier())
    monkeypatch.setattr("joblib.delayed", None)  # Any fresh fit would fail.
    assert len(sweep(model, data, halvings(data), {"skeletonfeatures__window": [1, 3]})) == 2
    unmeasured = Skeleton(data.skeleton.joints, data.skeleton.parents)
    for change in ({"skeletonfeatures__skeleton": unmeasured}, {"dtwnnclassifier": DADTWClassifier()}):
        assert sharing.family(clone(model).set_params(**change), data) is None


def fresh(model, data, splits):
    return [label for train, test in splits for label in model.fit(*data.take(train)).predict(data.clips_at(test))]


def test_what_a_fresh_fit_refuses_is_refused_and_what_it_mends_is_not_shared(data):
    model = make_pipeline(SkeletonFeatures(data.skeleton, 6), DTWNNClassifier())
    splits = halvings(data)
    jobs = [(model, split) for split in splits]
    assert sharing.pays(jobs) and sharing.is_exact(data, jobs)
    in_feet = replace(data, clips=[clip * (3.28 if who == 1 else 1) for clip, who in zip(data.clips, data.subjects)])
    with parallel_config(n_jobs=1), pytest.raises(ValueError, match="another unit"):
        evaluate(model, in_feet, splits)
    armless = deepcopy(data)
    for clip in armless.clips[::2]:
        clip[:, 9:12] = np.nan
    with parallel_config(n_jobs=1):
        assert evaluate(model, armless, splits).predicted.tolist() == fresh(model, armless, splits)


@pytest.mark.parametrize("classifier", [DTWNNClassifier(), DADTWClassifier(prealign=False)], ids=repr)
def test_ties_are_broken_as_fresh_fits_break_them(data, classifier):
    rng = np.random.default_rng(0)
    points = Skeleton(["a", "b"], [-1, 0])
    clips = [np.stack([np.ones((3, 3)), 1 + rng.integers(5, 7, (3, 3)) / 10], axis=1) for _ in data.clips]
    tied = replace(data, skeleton=points, clips=clips)
    model = make_pipeline(SkeletonFeatures(points, 3), classifier)
    splits = halvings(tied)
    shared = sharing.predict_together(tied, [(model, split) for split in splits])
    assert np.concatenate(shared).tolist() == fresh(model, tied, splits)


def test_long_clips_are_shared_only_over_many_splits(data):
    def pays(n_frames, splits):
        model = make_pipeline(SkeletonFeatures(data.skeleton, n_frames), DTWNNClassifier())
        return sharing.pays([(model, split) for split in splits])

    assert pays(32, halvings(data, 4)) and not pays(320, halvings(data, 4)) and pays(320, 10 * halvings(data))
