"""Your own recordings, from a folder, a file or memory. docs/your-data.md lists the layouts.

They go one way: a reader gives a table or an array (readers, text, headers, table), every column gets a role (roles,
joints, holistic), the rows become clips (cuts, clips), and the clips get one skeleton (bodies) and their classes
(paths). Whatever is not used is reported in the Dataset, or stops the load.
"""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...axes import check_x_first
from ...datasets.dataset import Dataset, Recording, assemble
from ...datasets.sources import naming
from ...skeleton import NamedClip, Skeleton
from .bodies import arrange, check_not_by_axis, find_scores
from .clips import Clip, build
from .folders import check_size, read_folder
from .joints import Points, checked, unnamed_points
from .options import Options, as_name
from .paths import apply_paths
from .readers import READERS, read
from .table import from_frame


def load_own(source: Any, **given: Any) -> Dataset:
    """Load a folder, a file, a DataFrame, or a list of arrays or DataFrames. `load_dataset` calls this."""
    options = Options.of(given)
    title, clips, skipped = _read(source, options)
    splits = apply_paths(clips, options)
    labels = _settle(clips, "label", options.labels, options)
    subjects = _settle(clips, "subject", options.subjects, options)
    with naming(title):
        check_not_by_axis(clips)
        find_scores(clips, options)
    skeleton, arrays = _arrays(clips, options)
    # A single named clip may well show somebody lying down.
    is_in_doubt = not clips[0].points.skeleton and (len(set(labels)) > 1 or not clips[0].points.names)
    if arrays[0].shape[2] == 2 and not options.axes and is_in_doubt:
        with naming(title):
            check_x_first(arrays, skeleton)
    recordings = list(map(Recording, [clip.name for clip in clips], arrays, labels, subjects))
    name = "own-" + re.sub(r"[\W_]+", "-", Path(title).stem).strip("-").lower()
    data = assemble(name, title, skeleton, recordings, uncut=options.uncut, skipped=skipped, unit="file units")
    _add_splits(data, np.array(splits), options)
    return _described(data, data.clips, clips, options)


def load_new(path: Path, **given: Any) -> Dataset:
    """A file or folder for a trained model. No clip is repaired or judged by the others: the model takes each."""
    options = Options.of(given)
    title, clips, skipped = _read(path, options)
    skeleton, arrays = _arrays(clips, options)
    recordings = list(map(Recording, [clip.name for clip in clips], arrays))
    return _described(assemble("new", title, skeleton, recordings, uncut=True, skipped=skipped), arrays, clips, options)


def read_rows(rows: np.ndarray, name: str, skeleton: Skeleton, dims: int | None) -> np.ndarray:
    """An array with a frame in each row, as (frames, joints, numbers)."""
    if not np.nan_to_num(rows).any():
        return np.full((len(rows), len(skeleton.joints), dims or 3), np.nan)
    options = Options(skeleton, dims)
    with naming(name):
        return arrange([Clip(name, name, unnamed_points(rows, options))], options)[1][0]


def _read(source: Any, options: Options) -> tuple[str, list[Clip], list[str]]:
    """The data's title, its clips, and the files that were skipped."""
    skipped: list[str] = []
    if isinstance(source, str | os.PathLike):
        path = Path(os.path.abspath(Path(source).expanduser()))
        title = as_name(path.name)
        if path.is_dir():
            clips = read_folder(path, options, skipped)
        else:
            check_size(path)
            with naming(title):
                clips = build(read([path], options), title, options)
    else:
        title = "your recordings"
        clips = _from_memory(source, options)
    if not clips:
        raise ValueError(f"{title}: no clips found. They are read from {', '.join(READERS)} files.")
    for role, columns in options.columns.items():
        for column in set(columns) - options.met - set(options.columns.get("optional", [])):
            if role != "ignore" or isinstance(column, int):
                raise ValueError(f"columns= names {column!r}, but no table or (frames, numbers) array has that column.")
            options.note(f"No file has a column {column!r} to ignore.")
    return title, clips, skipped


def _from_memory(source: Any, options: Options) -> list[Clip]:
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise ValueError(f"Give a path, a DataFrame, or a list of clips with labels=, not {type(source).__name__}.")
    is_one_clip = (
        isinstance(source, np.ndarray) and source.ndim == 3 and source.shape[2] <= 5 and options.labels is None
    )
    clips = []
    for n, item in enumerate([source] if is_one_clip or isinstance(source, pd.DataFrame) else source):
        with naming(name := "the table" if isinstance(source, pd.DataFrame) else f"clip {n}"):
            content = from_frame(item) if isinstance(item, pd.DataFrame) else item
            if isinstance(item, NamedClip) and item.joints:
                content = Points(np.array(item), names=item.joints)
            clips += build(content, name, options)
    return clips


def _arrays(clips: list[Clip], options: Options) -> tuple[Skeleton, list[np.ndarray]]:
    for clip in clips:
        with naming(clip.name):
            clip.points.values = checked(clip.points, options)
    return arrange(clips, options)


def _settle(clips: list[Clip], role: str, given: Any, options: Options) -> list[Any]:
    """Each clip's label or subject. Those that are half given, or spelt in two ways, are refused."""
    values = [getattr(clip, role) for clip in clips]
    if absent := sorted(options.renames(role).keys() - options.written[role]):
        if len(absent) == len(given):
            found = sorted(options.written[role]) or "none"
            raise ValueError(f"{role}s= renames {absent[0]!r}, but the {role}s are: {found}.")
        options.note(f"No clip has the {role} {absent[0]!r} to rename.")
    if not isinstance(given, Mapping | str | None):
        values = list(given)
        if len(values) != len(clips):
            raise ValueError(f"{len(clips)} clips but {len(values)} {role}s.")
        if any(np.ndim(value) for value in values):
            raise ValueError(f"{role}s= needs one name or number for each clip, not a row of them.")
    values = [as_name(value) or None if isinstance(value, str) else value for value in values]
    unnamed = [clip for clip, value in zip(clips, values, strict=True) if pd.isna(value)]
    if unnamed and any(value is not None for value in values):
        raise ValueError(f"{unnamed[0].name} has no {role}, though other clips have one.")
    framed = [set(clip.frame_labels) for clip in clips if role == "label" and clip.frame_labels is not None]
    options.check_spellings(role, set(values).union(*framed))
    return values


def _add_splits(data: Dataset, splits: np.ndarray, options: Options) -> None:
    for part in ("test", "validation"):
        if (splits == part).any():
            train, test = data.split_by(splits != part)
            train = train[splits[train] == "train"]
            data.splits[f"train-{part}"] = [(train, test)]
            if data.subjects is not None and np.isin(data.subjects[test], data.subjects[train]).any():
                options.note(f"The same people are in train and {part}, so that split says nothing of new people.")
    if len(data.classes) > 1 and (folds := data.folds()):
        by_subject = data.subjects is not None and len(set(data.subjects)) > 1
        data.splits["held-out subjects" if by_subject else "held-out runs"] = folds
    if len(data.classes) > 1 and len(at_odds := np.flatnonzero(data.labels != data.labels[data.originals])):
        copy, original = (data.names[n] for n in (at_odds[0], data.originals[at_odds[0]]))
        options.note(f"{len(at_odds)} clips are copies of one with another label, as {copy} is of {original}.")


def _described(data: Dataset, arrays: list[np.ndarray], clips: list[Clip], options: Options) -> Dataset:
    """The Dataset, with what the files said beside their coordinates, and what was assumed or left out."""
    names = data.skeleton.joints if any(clip.points.names for clip in clips) else None
    data.clips = [NamedClip(array, names) for array in arrays]
    if any(clip.frame_labels is not None for clip in clips):
        blank = [np.full(len(array), "", object) for array in arrays]
        data.frame_labels = [b if c.frame_labels is None else c.frame_labels for c, b in zip(clips, blank, strict=True)]
    if any(rates := [clip.points.rate for clip in clips]):
        data.frame_rates = rates
    data.options = options.for_new_files()
    data.left_out = list(options.left_out)
    notes = [*options.notes, _listed("Skipped files", data.skipped), _listed("Left out", data.left_out)]
    data.note = " ".join(filter(None, notes))
    return data


def _listed(title: str, items: list[str]) -> str:
    more = f" and {len(items) - 3} more" * (len(items) > 3)
    return f"{title}: {'; '.join(items[:3])}{more}." if items else ""
