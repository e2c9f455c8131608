"""Du, Fu and Wang's skeleton images and their network. Notebook 07 explains both."""

from .classifier import CNNClassifier, ten_crops
from .images import SkeletonImages
from .network import accelerator, build_network, load_keras

__all__ = ["CNNClassifier", "SkeletonImages", "accelerator", "build_network", "load_keras", "ten_crops"]
