"""The development sets, which have no place in the catalogue: 2-D poses and signed letters."""

from collections.abc import Callable, Iterator
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from scipy.io import loadmat

from skelnb import Skeleton
from skelnb.datasets import Dataset, DatasetUnavailable, load_dataset
from skelnb.datasets.dataset import Recording, assemble
from skelnb.files import data_folder
from skelnb.toolkit.trackers import HOLISTIC

_LIMBS = [f"{side} {joint}" for joint in "shoulder elbow wrist hip knee ankle".split() for side in ("left", "right")]
PENN = Skeleton(["head", *_LIMBS], [1, 7, 8, 1, 2, 3, 4, -1, 7, 7, 8, 9, 10], center=[7, 8], up="-y")


def _penn(archive: ZipFile) -> Dataset:
    recordings, trains = [], []
    for name in sorted(archive.namelist()):
        fields = loadmat(archive.open(name), squeeze_me=True)
        clip = np.stack([fields["x"], fields["y"]], axis=2).astype(float)
        clip[(clip <= 1).all(axis=2)] = np.nan
        recordings.append(Recording(name, clip, fields["action"]))
        trains.append(fields["train"] == 1)
    data = assemble("penn-action", "Penn Action", PENN, recordings)
    data.splits["official"] = [data.split_by(np.array(trains))]
    return data


def _letters(archive: ZipFile) -> Dataset:
    recordings, takes = [], []
    for path in sorted(map(Path, archive.namelist()), key=lambda path: (path.parent.name, int(path.stem))):
        rows = np.load(archive.open(path.as_posix())).astype(float)
        clip = np.hstack([rows[:, :132].reshape(-1, 33, 4)[..., :3], rows[:, 132:].reshape(-1, 42, 3)])
        recordings.append(Recording(path.as_posix(), clip, path.parent.name))
        takes.append(int(path.stem))
    data = assemble("letters", "Signed letters", HOLISTIC, recordings)
    data.splits["first 15 takes"] = [data.split_by(np.array(takes) < 15)]
    return data


READERS: dict[str, Callable[[ZipFile], Dataset]] = {"penn-action": _penn, "letters": _letters}


def load(name: str) -> tuple[Dataset, str]:
    """A set of the catalogue, or one from development/NAME.zip in the data folder, with its protocol of one split."""
    path = data_folder() / "development" / f"{name}.zip"
    if name not in READERS:
        data = load_dataset(name)
    elif not path.exists():
        raise DatasetUnavailable(f"{path} is not there.")
    else:
        with ZipFile(path) as archive:
            data = READERS[name](archive)
    return data, "odd-even" if "odd-even" in data.splits else data.protocol


def six_sets() -> Iterator[tuple[Dataset, str]]:
    """Those of the six sets that are at hand."""
    for name in ("msr-action3d", "utd-mhad", "msrc12", "msr-daily", *READERS):
        try:
            yield load(name)
        except DatasetUnavailable as error:
            print(f"{name}: not run. {error}")
