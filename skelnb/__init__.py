"""A notebook companion to two papers on skeleton action recognition.

Both papers' methods can be read in an evening, in this order:

1. skeleton.py: joints, bones and body parts.
2. features.py: Chang and Heo's encoding of a clip (their Eq. 1).
3. dtw/warping.py: dynamic time warping (Eq. 2), and the unrelaxed Eq. 6.
4. dtw/alignment.py: pre-alignment (Algorithm 1), and modes.
5. dtw/search.py: DA-DTW's distance (Eq. 9), by brute force.
6. dtw/classifiers.py: DTW-NN and DA-DTW (Algorithm 2).
7. cnn/images.py: Du, Fu and Wang's skeleton images (their Eq. 1).
8. cnn/classifier.py, cnn/crops.py and cnn/training.py: their network, its training and its vote.

dtw/fast/ gives the same answers sooner. datasets/ and evaluation/ run the experiments; report.py, results.py and plots/
show them; run/ is the command. Nothing in toolkit/ is the papers', and it is loaded only when one of its names is used.
"""

from importlib import import_module
from typing import Any

from . import files, loaded, stored  # noqa: F401  Each must act at import: see them.

# Each name's module is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "CNNClassifier": "cnn",
    "DADTWClassifier": "dtw",
    "DTWNNClassifier": "dtw",
    "Dataset": "datasets",
    "LocalCNNClassifier": "toolkit.local_cnn",
    "MotionFeatures": "toolkit.classifier",
    "Skeleton": "skeleton",
    "SkeletonFeatures": "features",
    "SkeletonImages": "cnn",
    "load_dataset": "datasets",
    "load_model": "toolkit.model_file",
    "make_classifier": "toolkit.classifier",
    "make_detector": "toolkit.detection",
    "read_rows": "toolkit.loader",
    "save_model": "toolkit.model_file",
}
_MODULES = "cnn datasets detection dtw evaluation exercises features layouts plots report results skeleton".split()
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module 'skelnb' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]
