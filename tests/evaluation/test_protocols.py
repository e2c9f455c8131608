import numpy as np
import pytest

from skelnb import load_dataset
from skelnb.evaluation import halvings


def test_halvings_are_complete_or_balanced():
    data = load_dataset("synthetic", n_classes=1, n_subjects=10, n_repeats=1)
    assert len({tuple(train) for train, _ in halvings(data)}) == 252
    assert np.bincount(np.concatenate([test for _, test in halvings(data, 16)])).tolist() == [8] * 10


def test_a_benchmarks_halvings_come_in_complements_and_are_not_its_default():
    data = load_dataset("synthetic", n_classes=1, n_subjects=30, n_repeats=1)
    splits = data.splits["halvings"]
    assert len({tuple(train) for train, _ in splits}) == 20 and data.protocol != "halvings"
    assert all(first[0].tolist() == second[1].tolist() for first, second in zip(splits[::2], splits[1::2]))
    assert len(halvings(data, 3)) == 3
    with pytest.raises(ValueError, match="155,117,520 ways"):
        halvings(data)
