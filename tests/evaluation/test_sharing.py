import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from skelnb import DADTWClassifier, DTWNNClassifier, Skeleton, SkeletonFeatures, load_dataset
from skelnb.evaluation import halvings, sharing, sweep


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
