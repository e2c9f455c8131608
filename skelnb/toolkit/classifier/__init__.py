"""The recommended classifier. It is ours, not a paper's: see docs/recipe.md."""

from .classifier import SkeletonClassifier, make_classifier
from .motion import MotionFeatures

__all__ = ["MotionFeatures", "SkeletonClassifier", "make_classifier"]
