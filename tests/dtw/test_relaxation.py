from itertools import product

import numpy as np

from skelnb import DADTWClassifier, DTWNNClassifier
from skelnb.dtw import dtw
from skelnb.dtw.relaxation import three_distances


def test_the_three_distances_match_the_classifiers_and_enumeration():
    rng = np.random.default_rng(0)
    Xs, Ys = (100 + rng.normal(size=shape).astype(np.float32) for shape in [(3, 6, 2), (5, 4, 2)])
    labels = np.array(["b", "a", "b", "a", "b"])

    def enumerated(X, members):
        return min(dtw(X, members[a, range(4)]) for a in product(range(len(members)), repeat=4))

    wanted = [
        DADTWClassifier(prealign=False).fit(Ys, labels).class_distances(Xs),
        [[enumerated(X, Ys[labels == label]) for label in "ab"] for X in Xs],
        DTWNNClassifier().fit(Ys, labels).class_distances(Xs),
    ]
    assert np.allclose(three_distances(Xs, Ys, labels), wanted, rtol=1e-4)
