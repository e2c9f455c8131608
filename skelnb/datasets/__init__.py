"""Data sets: the public benchmarks, the built-in synthetic one, and your own recordings."""

from .catalogue import CATALOGUE, load_available, load_dataset, load_first, load_present, load_recordings
from .dataset import Dataset
from .sources import DatasetUnavailable
from .synthetic import make_synthetic

__all__ = [
    "CATALOGUE",
    "Dataset",
    "DatasetUnavailable",
    "load_available",
    "load_dataset",
    "load_first",
    "load_present",
    "load_recordings",
    "make_synthetic",
]
