"""Du, Fu and Wang's skeleton images and their network (notebook 07), and our local network (notebook 13)."""

from .backend import HOW_TO_GET, accelerator, available, load_keras
from .classifier import CNNClassifier
from .crops import ten_crops
from .images import SkeletonImages
from .local import LocalCNNClassifier
from .network import build_network

__all__ = [
    "HOW_TO_GET",
    "CNNClassifier",
    "LocalCNNClassifier",
    "SkeletonImages",
    "accelerator",
    "available",
    "build_network",
    "load_keras",
    "ten_crops",
]
