"""The named data sets, and `load_dataset`."""

import inspect
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..files import data_folder
from . import benchmarks, chalearn, sources
from .dataset import Dataset
from .series import read_series
from .sources import DatasetUnavailable
from .synthetic import make_synthetic


@dataclass(frozen=True)
class Entry:
    """A public data set. `note` is what a user should know before fetching it.

    `needs` has an example of each kind of file that it is read from. `megabytes` is the size of its largest download.
    `file` names its folder or archive, if that is not the data set's own name.
    """

    title: str
    read: Callable[[Path], Dataset]
    home: str
    needs: tuple[str, ...]
    downloads: tuple[str, ...] = ()
    fingerprint: str = ""
    megabytes: int = 0
    note: str = ""
    file: str = ""


def _mirror(repository: str, commit: str) -> str:
    return f"https://codeload.github.com/{repository}/zip/{commit}"


_HAMDY = _mirror("ahmedhamdy2121/CV_Action_Recognition_2015", "7eb289d2b1a52a2d196880e676759300a2b685df")
_SERIES = {
    "GunPoint": "2a08dddc0db51f3e",
    "ArrowHead": "0af734095c29ae95",
    "ItalyPowerDemand": "d4706917878c38ac",
    "OSULeaf": "6efba57857265e9a",
    "BasicMotions": "bcb82d55335ea208",
    "JapaneseVowels": "354e8de1906513d1",
}
CATALOGUE = {
    "msr-action3d": Entry(
        "MSR-Action3D",
        benchmarks.read_msr_action3d,
        "https://sites.google.com/view/wanqingli/data-sets/msr-action3d",
        ("a01_s01_e01_skeleton3D.txt",),
        (_mirror("skyleBrains/covMSRAction3D", "bf5bcefc35a6f90302f9c13e4810254af2eba90f"), _HAMDY),
        "d983fe4c3cdbed96",
        15,
    ),
    "utd-mhad": Entry(
        "UTD-MHAD",
        benchmarks.read_utd_mhad,
        _UTD := "https://personal.utdallas.edu/~kehtar/UTD-MAD/Skeleton.zip",
        ("a1_s1_t1_skeleton.mat",),
        (
            _UTD,
            _UTD.replace("personal", "www"),
            _mirror("woo-chia-wei/kinect-sequence-classification", "65e9b13950d7971c8d1e49e960f6796bd0dc9257"),
        ),
        "2de020d5f1ac6181",
        148,
    ),
    "msrc12": Entry(
        "MSRC-12",
        benchmarks.read_msrc12,
        _MSRC12 := "https://download.microsoft.com/download/A/D/F/ADFCE572-617F-4FD0-A822-AF6F05CBE61F/"
        "MicrosoftGestureDataset.zip",
        ("P1_1_1_p06.tagstream", "P1_1_1_p06.csv"),
        (_MSRC12, _mirror("corazza/pose", "d480ab327de810810ee52cf5e1d4ac7666c6e6dc")),
        "aa0dd2a0d7c6488d",
        203,
    ),
    "utkinect": Entry(
        "UTKinect",
        benchmarks.read_utkinect,
        "https://github.com/ahmedhamdy2121/CV_Action_Recognition_2015",
        ("joints_s01_e01.txt", "actionLabel.txt"),
        (_HAMDY,),
        "14cf3f05eea68e16",
        15,
    ),
    "florence3d": Entry(
        "Florence3D",
        benchmarks.read_florence3d,
        "https://github.com/ahmedhamdy2121/CV_Action_Recognition_2015",
        ("Florence3D/skeletal_data.mat",),
        (_HAMDY,),
        "48a305ac216f4333",
        15,
        note="The authors' text file loads by its path, with columns={'clip': 0, 'subject': 1, 'label': 2}.",
    ),
    "msr-daily": Entry(
        "MSRDailyActivity3D",
        benchmarks.read_msr_daily,
        "https://github.com/MehmetMHY/moving-pose",
        ("a01_s01_e01_skeleton_proj.txt",),
        (_mirror("MehmetMHY/moving-pose", "a91565ec5190987e1c9dda038faf82179267658c"),),
        "7d40381f1606df38",
        13,
    ),
    "chalearn2014": Entry(
        "ChaLearn 2014",
        chalearn.read_chalearn2014,
        "https://chalearnlap.cvc.uab.es/dataset/13/description/",
        ("Sample0001_skeleton.csv", "Sample0001_labels.csv"),
    ),
    "chalearn2013": Entry(
        "ChaLearn 2013",
        chalearn.read_chalearn2013,
        "https://github.com/baptonx/R3G",
        ("Data/Sample00001_data.txt", "Label/Sample00001_data.txt"),
        note="Its labelled public copy is that repository's r3g-flask/BDD_chalearn (1.2 GB in all). Kaggle's "
        "validation archives have empty labels, so they load only as an incomplete copy.",
    ),
    "berkeley-mhad": Entry(
        "Berkeley MHAD",
        benchmarks.read_berkeley_mhad,
        "https://tele-immersion.citris-uc.org/berkeley_mhad",
        ("skl_s01_a01_r01.bvh",),
    ),
    "mhad35": Entry(
        "Berkeley MHAD (24 Hz)",
        benchmarks.read_mhad35,
        "https://github.com/calx-git/ST-NBNN-demo",
        ("MHAD/a01_s01_e01_skeleton.txt",),
        (_mirror("calx-git/ST-NBNN-demo", "bfc2c155407940a09026bcc1f44253d7176b1a77"),),
        "291948f26d36b34a",
        70,
    ),
    "mhad16": Entry(
        "Berkeley MHAD (reduced to 16 joints)",
        benchmarks.read_mhad16,
        "https://github.com/natelannan-osu/MHAD-D-Mocap",
        ("K1_mocap_S01_A01_R01.mat",),
        (_mirror("natelannan-osu/MHAD-D-Mocap", "708ece7e99d99c8e93640d4b4489a0175aae9890"),),
        "8c6cbafa263473e9",
        299,
    ),
} | {
    name.lower(): Entry(
        name,
        partial(read_series, name),
        "https://timeseriesclassification.com",
        (f"{name}_TRAIN.ts", f"{name}_TEST.ts"),
        (_mirror("aeon-toolkit/aeon", "a101ddc8b35a65441609b45c9bcce5aeafa0c131"),),
        fingerprint,
        39,
        file="time-series",
    )
    for name, fingerprint in _SERIES.items()
}


def load_dataset(source: Any, **options: Any) -> Dataset:
    """Load a data set by its catalogue name, from the path of your recordings, or from clips in memory.

    For `synthetic`, the options are `make_synthetic`'s. For your own recordings they are `skeleton`,
    `dims`, `columns`, `labels`, `subjects`, `aspect`, `uncut` and a few more: see docs/your-data.md.
    A ready `Dataset` is returned as it is.
    """
    if isinstance(source, Dataset):
        if options:
            raise ValueError(f"A ready Dataset takes no options, but got {', '.join(options)}.")
        return source
    if isinstance(source, str) and source == "synthetic":
        known = inspect.signature(make_synthetic).parameters
        if unknown := [name for name in options if name not in known]:
            raise ValueError(f"synthetic has no option {unknown[0]!r}. Its options are: {', '.join(known)}.")
        return make_synthetic(**options)
    if isinstance(source, str) and source in CATALOGUE:
        if options:
            raise ValueError(f"{source} takes no options, but got {', '.join(options)}.")
        return _load_benchmark(source)
    if isinstance(source, str | os.PathLike) and not Path(source).expanduser().exists():
        names = ", ".join([*CATALOGUE, "synthetic"])
        place = os.path.abspath(Path(source).expanduser())
        raise ValueError(
            f"{str(source)!r} is neither a path that exists nor one of the data sets: {names}. Looked for {place}."
            + (f" Did you mean {str(above)!r}?" if (above := Path("..", source)).exists() else "")
        )
    from ..toolkit.loader import load_own

    try:
        return load_own(source, **options)
    except ValueError:
        if isinstance(source, str | os.PathLike) and (name := _benchmark_in(Path(source).expanduser())):
            folder = data_folder() / (CATALOGUE[name].file or name)
            advice = f'Put them in the folder {folder}, and load them by name, as "{name}".'
            raise ValueError(f"{source} holds files of {CATALOGUE[name].title}. {advice}") from None
        raise


def _benchmark_in(source: Path) -> str | None:
    """The data set whose files are named as those in a folder or archive are, but for their numbers."""
    patterns = [re.sub(r"\d+", r"\\d+", re.escape(entry.needs[0])) for entry in CATALOGUE.values()]
    with suppress(ValueError):
        for match, _, _ in sources.members(source, "|".join(f"({pattern})" for pattern in patterns)):
            return list(CATALOGUE)[match.groups().index(match[0])]
    return None


def load_recordings(name: str) -> list[benchmarks.TaggedRecording]:
    """A data set's uncut recordings, for finding gestures in them. Only "msrc12" has them."""
    if name != "msrc12":
        raise ValueError(f"Only msrc12 comes as uncut recordings, not {name!r}.")
    return sources.parsed(find(name) or _download(name), benchmarks.msrc12_recordings, "msrc12-uncut")


def find(name: str) -> Path | None:
    """The folder or archive of one of the catalogue's sets, if it is at hand."""
    entry = CATALOGUE[name]
    downloads = filter(Path.is_file, map(sources.downloaded, entry.downloads))
    return sources.find(entry.file or name) or next(downloads, None)


def _load_benchmark(name: str) -> Dataset:
    entry = CATALOGUE[name]
    source = find(name) or _download(name)
    try:
        data = sources.parsed(source, entry.read, name)
    except sources.NoRecordings as error:
        needs = f"It needs files named like {' and '.join(entry.needs)}. Unpack a .rar or .7z first."
        other = f"Or move it away, and the set is {'downloaded' if entry.downloads else 'left out'}."
        raise ValueError(f"{source}: {error}. {needs} {other} {entry.note}".strip()) from None
    if not data.complete or entry.fingerprint not in ("", data.fingerprint()):
        fault = "altered" if data.complete else "incomplete"
        data.name, data.title, data.complete = f"{name}-{fault}", f"{data.title} ({fault} copy)", False
        data.note = f"{data.note} {entry.note}".strip()
    if not data.splits and (folds := data.folds()):
        data.splits["held-out folds"] = folds
    return data.as_benchmark()


def _download(name: str) -> Path:
    entry = CATALOGUE[name]

    def verify(archive: Path) -> None:
        if entry.read(archive).fingerprint() != entry.fingerprint:
            raise ValueError("its content is not the known data set")

    failures = ["SKELNB_OFFLINE forbids downloads."] if entry.downloads and sources.offline() else []
    for url in () if sources.offline() else entry.downloads:
        print(f"Downloading {entry.title} (up to {entry.megabytes} MB) from {url}", file=sys.stderr)
        try:
            return sources.download(url, verify)
        except (OSError, ValueError) as error:  # All of requests' errors are OSErrors.
            print(f"That failed: {error}", file=sys.stderr)
            failures.append(f"{url} failed: {error}.")
    advice = f"Get it from {entry.home} and put it there as {entry.file or name}/ or {entry.file or name}.zip."
    raise DatasetUnavailable(
        " ".join([f"{entry.title} is not in {data_folder()}.", *failures, advice, entry.note]).strip()
    )


def _whole(name: str) -> Dataset | None:
    if name not in os.environ.get("SKELNB_SETS", name).replace(" ", "").split(","):
        return None
    try:
        data = load_dataset(name)
    except DatasetUnavailable:
        return None
    return data if data.complete else None


def load_first(defaults: Sequence[str], dataset: Any = None, **options: Any) -> Dataset:
    """The data set asked for or else the first whole one among `defaults`, real sets at hand and `synthetic`.

    Anything but the first default is labelled as its stand-in. If the environment variable SKELNB_SETS
    is set, to names with commas between them, any set that it does not name counts as absent.
    """
    if dataset is not None:
        return load_dataset(dataset, **options)
    if options:
        raise ValueError(f"The loading options {', '.join(options)} are for your own recordings: give their path too.")
    names = dict.fromkeys([*defaults, *filter(find, ["msr-action3d", "utd-mhad", "msrc12"])])
    data = next(filter(None, map(_whole, names)), None) or make_synthetic()
    if data.name != defaults[0]:
        data.stand_in_for = CATALOGUE[defaults[0]].title
    return data


def load_available(names: Sequence[str]) -> list[Dataset]:
    """Those of some catalogue sets that can be had whole."""
    return [data for data in map(_whole, names) if data]


def load_present(defaults: Sequence[str], dataset: Any = None, **options: Any) -> list[Dataset]:
    """The data set asked for, or else every whole one among `defaults`, or else one stand-in."""
    present = [] if dataset is not None or options else load_available(defaults)
    return present or [load_first(defaults, dataset, **options)]
