"""The recommended classifier. It is ours, not a paper's: see docs/recipe.md.

A clip goes through `tidying`, `motion`, `order_free` and `evidence`. `mirroring` and `folds` serve only `fit`.
Constants under "Stored answers" are not saved with a model, so changing one changes what saved models answer.
"""

from .classifier import SkeletonClassifier, make_classifier
from .motion import MotionFeatures

__all__ = ["MotionFeatures", "SkeletonClassifier", "make_classifier"]
