"""Problems from the UCR and UEA archives of time series. They are not skeletons: a clip is (frames, channels)."""

from pathlib import Path

import numpy as np
import pandas as pd

from ..skeleton import Skeleton
from .dataset import Dataset
from .sources import NoRecordings, members, naming


def read_series(title: str, source: Path) -> Dataset:
    """After `@data`, each line is one series, with colons between its channels and its label last."""
    parts = {}
    for match, path, content in members(source, rf"{title}_(TRAIN|TEST)\.ts"):
        with naming(path):
            rows = [line.split(":") for line in content.decode().partition("@data")[2].split()]
            parts[match[1].upper()] = [(np.loadtxt(row[:-1], delimiter=",", ndmin=2).T.copy(), row[-1]) for row in rows]
    if len(parts) < 2:
        raise NoRecordings(f"it lacks a part of {title}")
    clips, labels = zip(*parts["TRAIN"], *parts["TEST"], strict=True)
    repairs = pd.DataFrame(0, [f"series {n + 1}" for n in range(len(clips))], ["dropped frames", "filled joints"])
    channels = Skeleton.points(clips[0].shape[1])
    train, test = np.split(np.arange(len(clips)), [len(parts["TRAIN"])])
    splits = {"the archive's": [(train, test)]}
    return Dataset(title.lower(), title, channels, list(clips), np.array(labels), None, repairs, splits, unit="")
