import numpy as np
import pytest

from skelnb import load_dataset

RNG = np.random.default_rng(0)


def test_lost_joints_are_filled_and_the_callers_arrays_kept(toy):
    clips = [clip.copy() for clip in toy.clips]
    clips[0][3, 0], clips[0][7, 5, 1], clips[0][9], clips[1][:, 3], clips[2][:, 3] = 0, np.nan, 0, np.nan, 0
    data = load_dataset(clips, labels=toy.labels, skeleton="kinect-v1")
    assert np.allclose(data.clips[0][3, 0], toy.clips[0][[2, 4], 0].mean(axis=0))
    assert all(np.abs(data.clips[n] - toy.clips[n]).max() < 0.1 for n in (1, 2))
    assert data.repairs.to_numpy()[:4].tolist() == [[1, 2], [0, len(clips[1])], [0, len(clips[2])], [0, 0]]
    assert np.isnan(clips[1][:, 3]).all()


def test_a_root_that_is_always_zero_is_not_lost(toy):
    centred = [clip - clip[:, :1] for clip in toy.clips]
    data = load_dataset(centred, skeleton="kinect-v1")
    assert not data.repairs.any(axis=None) and np.array_equal(data.clips[0], centred[0])


@pytest.mark.parametrize("labels", [list("a" * 20 + "b" * 20), list("ab" * 20), list(("a" * 10 + "b" * 10) * 2)])
def test_runs_are_contiguous_and_duplicates_never_straddle(labels):
    clips = RNG.normal(size=(40, 3, 5, 3))
    clips[38] = clips[2]
    data = load_dataset(clips, labels=labels)
    assert sorted(np.concatenate([test for _, test in data.splits["held-out runs"]])) == list(range(40))
    for train, test in data.splits["held-out runs"]:
        assert not (2 in test and 38 in train) and not (38 in test and 2 in train)
        for label in "ab":
            assert set(np.diff(np.searchsorted(data.members(label, np.arange(40)), data.members(label, test)))) == {1}
