"""A reader for each suffix. Each gives a table, an array of numbers, or points that know their skeleton."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...datasets.bvh import read_bvh
from ...layouts import KINECT_V2, OPENPOSE_18, OPENPOSE_25
from .headers import SEVERAL_PEOPLE, NoData, split_rows
from .joints import Points
from .options import Options
from .table import Table, from_frame, from_rows

Content = Table | Points | np.ndarray
_TRAJECTORIES = r"(?ms)^Trajectories,*\r?\n.*?(?=^[,\s]*\n[A-Z][\w ]*,*\r?\n\d|\Z)"
_AS_ARRAYS = "and pass load_dataset a list of (frames, joints, 2 or 3) arrays, with labels="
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


def _text(file: Path) -> str:
    from bs4 import UnicodeDammit

    content = file.read_bytes()
    return (content and UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup) or ""


def _rows(file: Path, options: Options) -> tuple[Iterator[list[str]], int]:
    """A file's rows, and the line of the first. Of Vicon's sections, only the trajectories are positions."""
    text, first_line = _text(file), 1
    if "Trajectories" in text and (section := re.search(_TRAJECTORIES, text)):
        if len(section[0].strip()) < len(text.strip()):
            options.leave_out("Vicon's sections other than the trajectories")
        text, first_line = section[0], text.count("\n", 0, section.start()) + 1
    rows = split_rows(text)
    return _padded(rows) if file.suffix.lower() == ".trc" else rows, first_line


def _delimited(files: list[Path], options: Options) -> Table:
    try:
        return from_rows(*_rows(files[0], options))
    except csv.Error as error:
        raise NoData(f"it is not a table: {error}.") from None


def _padded(rows: Iterator[list[str]]) -> Iterator[list[str]]:
    """A TRC file's rows, which may end after the last marker that was seen."""
    width = 0
    for row in rows:
        width = width or ("X1" in row and 2 + sum(map(bool, row)))
        yield row + [""] * (width - len(row)) if len(row) % 3 != 1 and "".join(row)[:1].isdecimal() else row


def _workbook(files: list[Path], options: Options) -> Table:
    tables = {}
    for name, sheet in pd.read_excel(
        files[0], None, header=None, dtype=str, na_filter=False, engine="openpyxl"
    ).items():
        try:
            tables[name] = from_rows(iter(sheet.fillna("#ERROR").to_numpy().tolist()))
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
    clip, skeleton = read_bvh(_text(files[0]))
    return Points(clip, names=skeleton.joints, skeleton=skeleton)


def _openpose(files: list[Path], options: Options) -> Points:
    """OpenPose's JSON: a file for each frame, or one file with a list of them."""
    frames: list[Any] = []
    for file in files:
        try:
            content = json.loads(_text(file))
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{file.name} is not valid JSON: {error}") from None
        frames += content if isinstance(content, list) else [content]
    if not frames or not all(isinstance(frame, dict) and isinstance(frame.get("people"), list) for frame in frames):
        raise NoData(f"of JSON files, only OpenPose's are read. Open it with json.load {_AS_ARRAYS}.")
    for n, frame in enumerate(frames):
        if len(frame["people"]) > 1:
            raise ValueError(f"{SEVERAL_PEOPLE}: see frame {n}. Run OpenPose with --number_people_max 1.")
    people = {n: frame["people"][0] for n, frame in enumerate(frames) if frame["people"]}
    kinds = {key for person in people.values() for key, values in person.items() if "keypoints" in key and values}
    kind = next((key for key in ("pose_keypoints_3d", "pose_keypoints_2d", "pose_keypoints") if key in kinds), None)
    if kind is None:
        raise ValueError("OpenPose found nobody in any of its frames.")
    for other in sorted(kinds - {kind}):
        options.leave_out(f"OpenPose's {other}")
    seen = {n: np.reshape(p[kind], (-1, 4 if "3d" in kind else 3)) for n, p in people.items() if p.get(kind)}
    values = np.full((len(frames), *next(iter(seen.values())).shape), np.nan)
    values[list(seen)] = list(seen.values())
    skeleton = {25: OPENPOSE_25, 18: OPENPOSE_18}.get(values.shape[1])
    return Points(values[..., :-1], values[..., -1], skeleton.joints if skeleton else None, skeleton)


def _ntu(files: list[Path], options: Options) -> Points:
    """NTU RGB+D: the number of frames; for each, that of bodies; for each, a line of facts and its joints."""
    lines = iter(_text(files[0]).strip().splitlines())
    bodies: dict[str, dict[int, Any]] = defaultdict(dict)
    try:
        for frame in range(n_frames := int(next(lines))):
            for _ in range(int(next(lines))):
                body = bodies[next(lines).split()[0]]
                body[frame] = [next(lines).split()[:3] for _ in range(int(next(lines)))]
    except StopIteration:
        raise ValueError("it ends before its last frame.") from None
    main, *others = sorted(bodies.values(), key=len, reverse=True) or [{}]
    for body in others.copy():
        if not body.keys() & main.keys():  # The sensor gives a new id to a person whom it finds again.
            main |= others.pop(others.index(body))
    if others and 2 * len(others[0]) > len(main):
        raise ValueError(f"{SEVERAL_PEOPLE}. Keep the files that show one body.")
    if others:  # The sensor sees bodies in furniture now and then.
        options.leave_out("a second body that is seen in under half of a clip's frames")
    options.leave_out("NTU's pixel positions, orientations and tracking states")
    values = np.array([main.get(frame, np.full((25, 3), np.nan)) for frame in range(n_frames)], float)
    return Points(values.reshape(-1, 25, 3), names=KINECT_V2.joints, skeleton=KINECT_V2)


READERS: dict[str, Callable[[list[Path], Options], Content]] = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".trc"], _delimited),
    **{".xlsx": _workbook, ".parquet": _parquet, ".npy": _arrays, ".bvh": _bvh, ".json": _openpose, ".skeleton": _ntu},
}


def read(files: list[Path], options: Options) -> Content:
    """The content of one file, or of a file for each frame."""
    suffix = files[0].suffix.lower()
    if suffix not in READERS:
        raise ValueError(REFUSALS.get(suffix, f"clips are read from {', '.join(READERS)} files, and it is none."))
    return READERS[suffix](files, options)
