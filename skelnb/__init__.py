"""A notebook companion to two papers on skeleton action recognition."""

from .cnn import CNNClassifier, LocalCNNClassifier, SkeletonImages
from .datasets import Dataset, load_dataset
from .detection import make_detector
from .dtw import DADTWClassifier, DTWNNClassifier
from .features import SkeletonFeatures
from .model_file import load_model, save_model
from .motion import MotionFeatures
from .recipe import make_classifier
from .skeleton import Skeleton

__all__ = [
    "CNNClassifier",
    "DADTWClassifier",
    "DTWNNClassifier",
    "Dataset",
    "LocalCNNClassifier",
    "MotionFeatures",
    "Skeleton",
    "SkeletonFeatures",
    "SkeletonImages",
    "load_dataset",
    "load_model",
    "make_classifier",
    "make_detector",
    "save_model",
]
