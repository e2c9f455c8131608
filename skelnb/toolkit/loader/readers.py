"""A reader for each suffix. Each gives a table, an array of numbers, or points that know their skeleton."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...datasets.bvh import frame_rate, read_bvh
from ..trackers import COCO_17, KINECT_V2, OPENPOSE_18, OPENPOSE_25
from .headers import AS_ARRAYS, NoData
from .joints import Points
from .options import Options
from .people import follow, main_body
from .roles import key_columns
from .table import Table, from_frame
from .text import parse

Content = Table | Points | np.ndarray
_TRAJECTORIES = r"(?ms)^Trajectories,*\r?\n.*?(?=^[,\s]*\n[A-Z][\w ]*,*\r?\n\d|\Z)"
_AS_ARRAYS = f"and {AS_ARRAYS}. In Python, load_dataset also takes a list of arrays, with labels="
_REFUSALS = {
    ".c3d": f"C3D is not read. Export the markers as TRC or CSV, or read them with ezc3d {_AS_ARRAYS}",
    ".h5 .hdf5 .hdf .slp": f"HDF5 is not read. Export it as CSV, or read it with h5py {_AS_ARRAYS}",
    ".pkl .pickle .pt .pth .joblib": "it is a pickle. Pickles can run code, so they are never loaded. "
    f"If you trust it, open it yourself {_AS_ARRAYS}",
    ".mat": f"MATLAB files are not read. Open it with scipy.io.loadmat {_AS_ARRAYS}",
    ".npz": f"an .npz holds several arrays. Open it with numpy.load {_AS_ARRAYS}",
    ".xls .ods .numbers": "this kind of workbook is not read. Save it as .xlsx or CSV",
    ".fbx .amc": "this motion format is not read. Export it as BVH",
    ".zip .tar .gz .tgz .xz .7z .rar": "it is an archive. Unpack it, and load the folder",
}
REFUSALS = {suffix: f"{cause}." for suffixes, cause in _REFUSALS.items() for suffix in suffixes.split()}


def read_text(file: Path, options: Options) -> str:
    from bs4 import UnicodeDammit

    if options.encoding:
        text = file.read_text(options.encoding).removeprefix("\ufeff")
    else:
        decoded = UnicodeDammit(file.read_bytes() or b"\n", user_encodings=["utf-8", "windows-1252"])
        text = decoded.unicode_markup or ""
        if not (guess := decoded.original_encoding or "unknown").startswith("utf"):
            options.note(f"Text that is not UTF-8 was guessed to be {guess}. If names look wrong, give encoding=.")
    if "\0" in text:
        raise NoData("it is not text. If it is UTF-16 with no byte-order mark, give encoding='utf-16-le'.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _delimited(files: list[Path], options: Options) -> Table:
    text = read_text(files[0], options)
    first_line = 1
    if "Trajectories" in text and (section := re.search(_TRAJECTORIES, text)):  # Vicon's only section of positions.
        if len(section[0].strip()) < len(text.strip()):
            options.leave_out("Vicon's sections other than the trajectories")
        first_line += text.count("\n", 0, section.start())
        text = section[0]
    try:
        return parse(text, partial(key_columns, options), first_line, files[0].suffix.lower() == ".trc")
    except csv.Error as error:
        raise NoData(f"it is not a table: {error}.") from None


def _workbook(files: list[Path], options: Options) -> Table:
    sheets = pd.read_excel(files[0], None, header=None, dtype=str, na_filter=False, engine="openpyxl")
    tables = {}
    for name, sheet in sheets.items():
        text = sheet.fillna("#ERROR").to_csv(sep="\t", header=False, index=False, lineterminator="\n")
        try:
            tables[name] = parse(text, partial(key_columns, options))
        except NoData:
            options.leave_out(f"the sheet {name!r}")
    if len(tables) > 1:
        raise ValueError(f"its sheets {', '.join(map(repr, tables))} all hold numbers. Save each as a file of its own.")
    if not tables:
        raise NoData("it holds no row of numbers.")
    return tables.popitem()[1]


def _parquet(files: list[Path], options: Options) -> Table:
    try:
        return from_frame(pd.read_parquet(files[0]))
    except ImportError:
        raise ValueError("parquet is read with pyarrow, which is not installed: pip install pyarrow.") from None


def open_array(file: Path) -> np.ndarray:
    """Map a .npy file. Mapping refuses pickles, and a header that promises more than the file holds."""
    try:
        return np.lib.format.open_memmap(file, mode="r")
    except Exception as error:  # A damaged header fails in numpy's parser in many ways.
        raise ValueError(f"{file.name} is damaged, or holds pickled objects, which are never loaded.") from error


def _arrays(files: list[Path], options: Options) -> np.ndarray:
    """One file with a clip, or a file for each frame."""
    arrays = [np.array(open_array(file)) for file in files]
    for file, array in zip(files, arrays, strict=True):
        if array.shape != arrays[0].shape:
            raise ValueError(f"{file.name} and {files[0].name} have different shapes.")
    return np.array(arrays) if arrays[0].ndim == 1 or (len(arrays) > 1 and len(arrays[0]) > 1) else np.vstack(arrays)


def _bvh(files: list[Path], options: Options) -> Points:
    text = read_text(files[0], options)
    clip, skeleton = read_bvh(text)
    return Points(clip, names=skeleton.joints, skeleton=skeleton, rate=frame_rate(text))


def _openpose(files: list[Path], options: Options) -> Points:
    """OpenPose's JSON: a file for each frame, or one file with a list of them."""
    frames: list[Any] = []
    for file in files:
        try:
            content = json.loads(read_text(file, options))
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{file.name} is not valid JSON: {error}") from None
        frames += content if isinstance(content, list) else [content]
    if not frames or not all(isinstance(frame, dict) and isinstance(frame.get("people"), list) for frame in frames):
        raise NoData(f"of JSON files, only OpenPose's are read. Open it with json.load {_AS_ARRAYS}.")
    people = [person for frame in frames for person in frame["people"]]
    kinds = {key for person in people for key, values in person.items() if "keypoints" in key and values}
    kind = next((key for key in ("pose_keypoints_3d", "pose_keypoints_2d", "pose_keypoints") if key in kinds), None)
    if kind is None:
        raise ValueError("OpenPose found nobody in any of its frames.")
    for other in sorted(kinds - {kind}):
        options.leave_out(f"OpenPose's {other}")
    shape = (-1, 4 if "3d" in kind else 3)
    seen = [[np.reshape(person[kind], shape) for person in frame["people"] if person.get(kind)] for frame in frames]
    values = main_body(follow(seen), len(frames), options)
    skeleton = {25: OPENPOSE_25, 18: OPENPOSE_18}.get(values.shape[1])
    return Points(values[..., :-1], values[..., -1], skeleton.joints if skeleton else None, skeleton)


def _yolo(files: list[Path], options: Options) -> Points:
    """YOLO-pose's text: a file for each frame that shows somebody, and a line for each person."""
    numbers = [int(file.stem.rpartition("_")[2]) for file in files] if options.uncut else range(len(files))
    seen: list[list[np.ndarray]] = [[] for _ in range(numbers[0], numbers[-1] + 1)]
    for number, file in zip(numbers, files, strict=True):
        seen[number - numbers[0]] = list(np.loadtxt(file, usecols=range(5, 56)).reshape(-1, 17, 3))
    values = main_body(follow(seen), len(seen), options)
    options.leave_out("YOLO's classes and boxes")
    options.met.update(column for column in options.columns.get("ignore", []) if column in range(5))
    return Points(values[..., :2], values[..., 2], COCO_17.joints, COCO_17)


def _ntu(files: list[Path], options: Options) -> Points:
    """NTU RGB+D: the number of frames; for each, that of bodies; for each, a line of facts and its joints."""
    lines = iter(read_text(files[0], options).strip().splitlines())
    bodies: dict[str, dict[int, Any]] = defaultdict(dict)
    try:
        for frame in range(n_frames := int(next(lines))):
            for _ in range(int(next(lines))):
                body = bodies[next(lines).split()[0]]
                body[frame] = [next(lines).split()[:3] for _ in range(int(next(lines)))]
    except StopIteration:
        raise ValueError("it ends before its last frame.") from None
    values = main_body(list(bodies.values()), n_frames, options)
    options.leave_out("NTU's pixel positions, orientations and tracking states")
    return Points(values, names=KINECT_V2.joints, skeleton=KINECT_V2)


READERS: dict[str, Callable[[list[Path], Options], Content]] = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".trc"], _delimited),
    **{".xlsx": _workbook, ".parquet": _parquet, ".npy": _arrays, ".bvh": _bvh, ".json": _openpose, ".skeleton": _ntu},
}

UNKNOWN_FORMAT = f"clips are read from {', '.join(READERS)} files. Export it as one of them, or {AS_ARRAYS}."


def read(files: list[Path], options: Options) -> Content:
    """The content of one file, or of a file for each frame."""
    suffix = files[0].suffix.lower()
    if suffix not in READERS:
        raise ValueError(REFUSALS.get(suffix, UNKNOWN_FORMAT))
    is_yolo = suffix == ".txt" and len(files) > 1  # No other text comes as a file for each frame.
    return _yolo(files, options) if is_yolo else READERS[suffix](files, options)
