"""What the relaxation changes: Eqs. 9, 6 and 3 on the same clips (notebook 04)."""

import numpy as np

from .classifiers import DADTWClassifier, DTWNNClassifier
from .warping import unrelaxed_distance


def three_distances(Xs: np.ndarray, Ys: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The relaxed, unrelaxed and DTW-NN distances from each of Xs to each class of Ys, without pre-aligning.

    Xs and Ys are (clips, frames, features). The result is (3, len(Xs), classes), with the classes sorted.

    >>> Ys = np.array([[4, 2, 3, 6], [1, 1, 6, 1]])[..., None]
    >>> three_distances(np.array([[[1], [5], [3], [5]]]), Ys, np.array(["wave", "wave"])).ravel().round()
    array([ 2.,  5., 12.])
    """
    classes = [Ys[labels == label] for label in np.unique(labels)]
    relaxed = DADTWClassifier(prealign=False).fit(Ys, labels).class_distances(Xs)
    unrelaxed = [[unrelaxed_distance(X, members) for members in classes] for X in Xs]
    return np.array([relaxed, unrelaxed, DTWNNClassifier().fit(Ys, labels).class_distances(Xs)])
