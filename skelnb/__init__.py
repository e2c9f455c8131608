"""A notebook companion to two papers on skeleton action recognition."""

from .cnn import CNNClassifier, SkeletonImages
from .datasets import Dataset, load_dataset
from .dtw import DADTWClassifier, DTWNNClassifier
from .features import SkeletonFeatures
from .motion import MotionFeatures
from .recipe import make_classifier
from .skeleton import Skeleton

__all__ = [
    "CNNClassifier",
    "DADTWClassifier",
    "DTWNNClassifier",
    "Dataset",
    "MotionFeatures",
    "Skeleton",
    "SkeletonFeatures",
    "SkeletonImages",
    "load_dataset",
    "make_classifier",
]
