"""Du, Fu and Wang's skeleton images and their network (notebook 07)."""

from .backend import HOW_TO_GET, accelerator, available, load_keras
from .classifier import CNNClassifier
from .crops import ten_crops
from .images import SkeletonImages
from .network import build_network

__all__ = [
    "HOW_TO_GET",
    "CNNClassifier",
    "SkeletonImages",
    "accelerator",
    "available",
    "build_network",
    "load_keras",
    "ten_crops",
]
