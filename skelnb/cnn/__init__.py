"""Du, Fu and Wang's skeleton images and their network (notebook 07)."""

from .backend import HOW_TO_GET as HOW_TO_GET
from .backend import accelerator as accelerator
from .backend import available as available
from .backend import load_keras as load_keras
from .classifier import RECIPES as RECIPES
from .classifier import CNNClassifier as CNNClassifier
from .classifier import build_network as build_network
from .classifier import make_cnn as make_cnn
from .crops import ten_crops as ten_crops
from .images import SkeletonImages as SkeletonImages
