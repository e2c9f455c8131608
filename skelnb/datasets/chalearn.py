"""Readers for the two ChaLearn gesture releases, which number the same recordings differently."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from ..layouts import KINECT_V1
from .benchmarks import gather
from .dataset import Dataset, Recording
from .sources import members, naming

GESTURES = (
    "vattene vieniqui perfetto furbo cheduepalle chevuoi daccordo seipazzo combinato freganiente ok cosatifarei basta "
    "prendere noncenepiu fame tantotempo buonissimo messidaccordo sonostufo"
).split()
TRAIN, VALIDATION, TEST = range(3)
_FIRST_VALIDATION_2013 = 410
Label = tuple[str, int, int]  # The gesture, and its first and last frames, counted from 1.


def read_labels(content: bytes) -> list[Label]:
    rows = [[int(cell) for cell in line.split(b",")] for line in content.splitlines() if line.strip()]
    if any(not 1 <= row[0] <= len(GESTURES) for row in rows):
        raise ValueError(f"gesture numbers must run from 1 to {len(GESTURES)}.")
    return [(GESTURES[gesture - 1], start, end) for gesture, start, end in rows]


def _cut(sample: str, part: int, poses: np.ndarray, labels: list[Label]) -> dict[Any, Recording]:
    found = {}
    for n, (gesture, start, end) in enumerate(labels, 1):
        if not 1 <= start <= min(end, len(poses)):
            raise ValueError(f"gesture {n} spans frames {start} to {end}, but the recording has {len(poses)}.")
        found[part, sample, n] = Recording(f"{sample} #{n}", poses[start - 1 : end].copy(), gesture)
    return found


def _with_protocols(data: Dataset, found: dict[Any, Recording]) -> Dataset:
    part = np.array([key[0] for key in sorted(found) if found[key].clip.any()])
    for name, held_out in (("test", TEST), ("validation", VALIDATION)):
        if (part == held_out).any() and (part < held_out).any():
            data.splits[name] = [(np.flatnonzero(part < held_out), np.flatnonzero(part == held_out))]
    return data


def read_chalearn2014(source: Path) -> Dataset:
    poses, labels = {}, {}
    found: dict[Any, Recording] = {}
    for match, path, content in members(source, r"Sample(\d{4})_(skeleton|labels)\.csv"):
        with naming(path):
            if match[2].lower() == "skeleton":
                table = np.loadtxt(io.BytesIO(content), delimiter=",", dtype=np.float32)
                poses[int(match[1])] = table.reshape(-1, 20, 9)[..., :3].copy()
            elif content.strip() or int(match[1]) not in labels:  # An empty file must not hide labels that came later.
                labels[int(match[1])] = read_labels(content)
    samples = sorted(poses.keys() & labels.keys())
    for number in samples:
        with naming(f"Sample{number:04}_labels.csv"):
            found |= _cut(f"Sample{number:04}", (number > 470) + (number > 700), poses[number], labels[number])
    train, validation, test = np.bincount([key[0] for key in found], minlength=3)
    # The two papers count 6,847 and 6,850 training gestures.
    complete = samples == list(range(1, 941)) and train >= 6847 and (validation, test) == (3454, 3579)
    return _with_protocols(gather("chalearn2014", "ChaLearn 2014", KINECT_V1, found, complete=bool(complete)), found)


def read_chalearn2013(source: Path) -> Dataset:
    found: dict[Any, Recording] = {}
    for match, path, content in members(source, r"(Sample\d{5})_data\.mat"):
        folders = path.lower().split("/")[1:-1]  # Only the download's name says which part it is.
        if any(folder.startswith("test") for folder in folders):
            continue
        part = VALIDATION if any("valid" in folder for folder in folders) else TRAIN
        with naming(path):
            video = loadmat(io.BytesIO(content), squeeze_me=True, struct_as_record=False)["Video"]
            poses = np.array([frame.Skeleton.WorldPosition for frame in np.atleast_1d(video.Frames)], np.float32)
            labels = [(str(label.Name), int(label.Begin), int(label.End)) for label in np.atleast_1d(video.Labels)]
            found |= _cut(match[1], part, poses, labels)
    found = found or _read_text_copy(source)
    # The challenge counts 7,754 and 3,362 gestures; a few recordings come without their labels.
    counts = np.bincount([key[0] for key in found], minlength=2)
    complete = (counts >= 0.98 * np.array([7754, 3362])).all()
    note = f"Found {counts[0]:,} training and {counts[1]:,} validation gestures; the challenge has 7,754 and 3,362."
    data = gather("chalearn2013", "ChaLearn 2013", KINECT_V1, found, complete=bool(complete), note=note)
    return _with_protocols(data, found)


def _read_text_copy(source: Path) -> dict[Any, Recording]:
    """The labelled copy of ChaLearn 2013, which has a text file for each recording in both Data/ and Label/."""
    poses = {}
    labels = {}
    for match, path, content in members(source, r"Sample(\d{5})_data\.txt"):
        with naming(path):
            if (folder := path.lower().split("/")[-2]) == "data":
                poses[int(match[1])] = np.loadtxt(io.BytesIO(content), np.float32).reshape(-1, 20, 3)
            elif folder == "label":
                labels[int(match[1])] = read_labels(content)
    found: dict[Any, Recording] = {}
    for number in sorted(poses.keys() & labels.keys()):
        with naming(f"Label/Sample{number:05}_data.txt"):
            part = VALIDATION if number >= _FIRST_VALIDATION_2013 else TRAIN
            found |= _cut(f"Sample{number:05}", part, poses[number], labels[number])
    return found
