from .datasets import Dataset, load_dataset
from .dtw import DADTWClassifier, DTWNNClassifier
from .features import SkeletonFeatures
from .skeleton import Skeleton
