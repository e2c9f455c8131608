import numpy as np

from skelnb import DTWNNClassifier
from skelnb.peers import DtaidistanceNN


def test_the_yardstick_finds_the_same_neighbours_as_we_do():
    clips = np.random.default_rng(0).normal(size=(50, 9, 4)).cumsum(axis=1)
    ours, theirs = (model.fit(clips[:30], np.arange(30) // 2) for model in (DTWNNClassifier(), DtaidistanceNN()))
    assert np.array_equal(theirs.predict(clips[25:]), ours.predict(clips[25:]))
