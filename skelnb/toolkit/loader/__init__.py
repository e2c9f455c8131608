"""Your own recordings, from a folder, a file or memory. docs/your-data.md lists the layouts.

They go one way: a reader gives a table or an array (readers, headers, table), every column gets a role (roles,
joints, holistic), the rows become clips (clips), and the clips get one skeleton (bodies) and their classes (folders).
Whatever is not used is reported in the Dataset, or stops the load.
"""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...datasets.dataset import Dataset, Recording, assemble
from ...datasets.sources import naming
from ...skeleton import NamedClip
from .bodies import arrange
from .clips import Clip, build
from .folders import apply_paths, check_size, read_folder
from .joints import Points
from .options import Options
from .readers import READERS, read
from .table import as_name, from_frame


def load_own(source: Any, **given: Any) -> Dataset:
    """Load a folder, a file, a DataFrame, or a list of arrays or DataFrames. `load_dataset` calls this."""
    known = [option.name for option in fields(Options) if option.init]
    if unknown := [name for name in given if name not in known]:
        raise ValueError(f"There is no loading option {unknown[0]!r}. The options are: {', '.join(known)}.")
    options, skipped = Options(**given), []  # type: ignore[var-annotated]
    title, clips = _read(source, options, skipped)
    if not clips:
        raise ValueError(f"{title}: no clips found. They are read from {', '.join(READERS)} files.")
    parts = apply_paths(clips, options)
    _check_columns_were_met(options)
    labels = _settle(clips, "label", options.labels, options)
    subjects = _settle(clips, "subject", options.subjects, options)
    skeleton, arrays = arrange(clips, options)
    recordings = list(map(Recording, [clip.name for clip in clips], arrays, labels, subjects))
    name = "own-" + re.sub(r"[\W_]+", "-", Path(title).stem).strip("-").lower()
    data = assemble(name, title, skeleton, recordings, uncut=options.uncut, skipped=skipped, unit="file units")
    if any(clip.points.names for clip in clips):
        data.clips = [NamedClip(clip, skeleton.joints) for clip in data.clips]
    if any(clip.frame_labels is not None for clip in clips):
        blank = [np.full(len(array), "", object) for array in arrays]
        data.frame_labels = [b if c.frame_labels is None else c.frame_labels for c, b in zip(clips, blank, strict=True)]
    data.options, data.left_out = options.for_new_files(), list(options.left_out)
    notes = [*options.notes, _listed("Skipped files", skipped), _listed("Left out", data.left_out)]
    data.note = " ".join(filter(None, notes))
    _add_splits(data, np.array(parts))
    return data


def _read(source: Any, options: Options, skipped: list[str]) -> tuple[str, list[Clip]]:
    """The data's title and its clips."""
    if isinstance(source, str | os.PathLike):
        path = Path(os.path.abspath(Path(source).expanduser()))
        title = unicodedata.normalize("NFC", path.name)
        if path.is_dir():
            return title, read_folder(path, options, skipped)
        check_size(path)
        with naming(title):
            return title, build(read([path], options), title, options)
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise ValueError(f"Give a path, a DataFrame, or a list of clips with labels=, not {type(source).__name__}.")
    if isinstance(source, np.ndarray) and source.ndim == 3 and source.shape[2] <= 5 and options.labels is None:
        source = [source]  # One clip, not a list of one-joint clips.
    clips = []
    for n, item in enumerate([source] if isinstance(source, pd.DataFrame) else source):
        with naming(name := "the table" if item is source else f"clip {n}"):
            content = from_frame(item) if isinstance(item, pd.DataFrame) else item
            if isinstance(item, NamedClip) and item.joints:
                content = Points(np.array(item), names=item.joints)
            clips += build(content, name, options)
    return "your recordings", clips


def _check_columns_were_met(options: Options) -> None:
    for role, columns in options.columns.items():
        for column in columns:
            if column in options.met or column in options.columns.get("optional", []):
                continue
            if role != "ignore" or isinstance(column, int):
                raise ValueError(f"columns= names {column!r}, but no table or (frames, numbers) array has that column.")
            options.note(f"No file has a column {column!r} to ignore.")


def _settle(clips: list[Clip], role: str, given: Any, options: Options) -> list[Any]:
    """Each clip's label or subject. Those that are half given, or differ only in case, are refused."""
    values, renames = [getattr(clip, role) for clip in clips], {}
    if isinstance(given, Mapping):
        renames = {as_name(old): new for old, new in given.items()}
        framed = [clip.frame_labels for clip in clips if role == "label" and clip.frame_labels is not None]
        found = {as_name(value) for value in values if value is not None}.union(*framed)
        texts = {old: "" if new is None else as_name(new) for old, new in renames.items()}
        for own in framed:
            own[:] = [texts.get(text, text) for text in own]
        if absent := sorted(set(renames) - found):
            if len(absent) == len(renames):
                raise ValueError(f"{role}s= renames {absent[0]!r}, but the {role}s are: {sorted(found) or 'none'}.")
            options.note(f"No clip has the {role} {absent[0]!r} to rename.")
        values = [value if value is None else renames.get(as_name(value), value) for value in values]
    elif not isinstance(given, str | None):
        values = list(given)
        if len(values) != len(clips):
            raise ValueError(f"{len(clips)} clips but {len(values)} {role}s.")
        if any(np.ndim(value) for value in values):
            raise ValueError(f"{role}s= needs one name or number for each clip, not a row of them.")
    values = [as_name(value) or None if isinstance(value, str) else value for value in values]
    if any(value is not None for value in values):
        for clip in (clip for clip, value in zip(clips, values, strict=True) if pd.isna(value)):
            raise ValueError(f"{clip.name} has no {role}, though other clips have one.")
    if role == "subject" and all(isinstance(value, str) for value in values):
        return list(map(int if all(map(str.isdecimal, values)) else str.casefold, values))
    spellings: dict[str, str] = {}
    for label in sorted({value for value in values if isinstance(value, str)} - set(renames.values())):
        if (other := spellings.setdefault(label.casefold(), label)) != label:
            advice = f"labels={{{other!r}: {label!r}}}"
            raise ValueError(f"The labels {other!r} and {label!r} differ only in case. Join them with {advice}.")
    return values


def _listed(title: str, items: list[str]) -> str:
    more = f" and {len(items) - 3} more" * (len(items) > 3)
    return f"{title}: {'; '.join(items[:3])}{more}." if items else ""


def _add_splits(data: Dataset, parts: np.ndarray) -> None:
    for part in ("test", "validation"):
        if (parts == part).any():
            train, test = data.split_by(parts != part)
            data.splits[f"train-{part}"] = [(train[parts[train] == "train"], test)]
    if len(data.classes) > 1 and (folds := data.folds()):
        by_subject = data.subjects is not None and len(set(data.subjects)) > 1
        data.splits["held-out subjects" if by_subject else "held-out runs"] = folds
