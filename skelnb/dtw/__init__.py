"""Dynamic time warping, and the two classifiers built on it."""

from .alignment import prealign
from .classifiers import DADTWClassifier, DTWNNClassifier
from .warping import cost_matrix, dtw, dtw_path, unrelaxed_distance, warp

__all__ = [
    "DADTWClassifier",
    "DTWNNClassifier",
    "cost_matrix",
    "dtw",
    "dtw_path",
    "prealign",
    "unrelaxed_distance",
    "warp",
]
