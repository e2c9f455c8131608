import numpy as np

from skelnb import load_dataset
from skelnb.evaluation import halvings


def test_halvings_are_complete_or_balanced():
    data = load_dataset("synthetic", n_classes=1, n_subjects=10, n_repeats=1)
    assert len({tuple(train) for train, _ in halvings(data)}) == 252
    assert np.bincount(np.concatenate([test for _, test in halvings(data, 16)])).tolist() == [8] * 10
