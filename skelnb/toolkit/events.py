"""Where the gestures are in uncut recordings: from a table, from a label on each frame, or from each file's class."""

from itertools import groupby, pairwise
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from ..datasets import Dataset
from ..datasets.sources import naming
from .loader.folders import check_size
from .loader.options import Options
from .loader.readers import read
from .loader.table import Table

COLUMNS = ["recording", "label", "start", "end"]
Marked = tuple[list[np.ndarray], pd.DataFrame, np.ndarray]  # Recordings, their events, and which each was cut from.


def read_events(path: Path, data: Dataset, options: Options) -> pd.DataFrame:
    """A table of events, whose `recording` is a file's name in `data`, with or without its folders and suffix."""
    check_size(path)
    with naming(str(path)):
        table = read([path], options)
        header = [name.strip().lower() for name in table.header or ()] if isinstance(table, Table) else []
        header = ["recording" if name == "file" else name for name in header]
        if not isinstance(table, Table) or set(COLUMNS) - set(header) - ({"recording"} if len(data) == 1 else set()):
            raise ValueError(f"it needs the columns {', '.join(COLUMNS)}, and a row for each gesture.")
        names = table.texts(header.index("recording")) if "recording" in header else data.names * len(table)
        labels = [options.renamed("label", label) for label in table.texts(header.index("label"))]
        options.check_spellings("label", labels)
        spans = table.numbers([header.index("start"), header.index("end")])
    places: dict[str, set[int]] = {}
    for n, name in enumerate(map(PurePosixPath, data.names)):
        for spelling in (str(name), str(name.with_suffix("")), name.name, name.stem):
            places.setdefault(spelling, set()).add(n)
    rows = []
    for line, written, label, (start, end) in zip(table.lines, names, labels, spans, strict=True):
        if len(found := places.get(written.replace("\\", "/"), set())) != 1:
            raise ValueError(
                f"{path}, line {line}: {written!r} names {len(found)} recordings. Use a name such as {data.names[0]!r}."
            )
        [n] = found
        if not label or not 0 <= start < end <= len(data.clips[n]) or start % 1 or end % 1:
            raise ValueError(
                f"{path}, line {line}: an event needs a label, and whole frame numbers with "
                f"0 <= start < end <= {len(data.clips[n])}, not {label!r}, {start:g} and {end:g}."
            )
        rows.append((n, label, int(start), int(end)))
    return pd.DataFrame(rows, columns=COLUMNS)


def labelled_events(data: Dataset) -> pd.DataFrame:
    """An event for each run of frames with one label or, if frames have none, for each whole recording."""
    tracks = data.frame_labels or [
        np.full(len(clip), label) for label, clip in zip(data.labels, data.clips, strict=True)
    ]
    rows = []
    for n, track in enumerate(tracks):
        end = 0
        for label, run in groupby(track):
            start, end = end, end + len(list(run))
            rows.append((n, str(label), start, end))
    return pd.DataFrame([row for row in rows if row[1]], columns=COLUMNS)


def held_out_events(events: pd.DataFrame, subjects: np.ndarray | None) -> np.ndarray:
    """Which events to test on: every third person's or, failing that, the last third of each class."""
    if subjects is not None and len(set(people := subjects[events.recording])) > 1:
        return np.unique(people, return_inverse=True)[1] % 3 == 1
    classes = events.groupby("label").label
    return (classes.cumcount(ascending=False) < (classes.transform("size") + 1) // 3).to_numpy()


def parts(recordings: list[np.ndarray], events: pd.DataFrame, kept: np.ndarray) -> Marked:
    """The stretches that hold the kept events and no other, cut midway between events. `events` is in order."""
    pieces: list[np.ndarray] = []
    tables, sources = [], []
    for n, own in events.assign(kept=kept).groupby("recording"):
        runs = [run for _, run in own.groupby((own.kept != own.kept.shift()).cumsum())]
        cuts = [0, *((a.end.max() + b.start.min()) // 2 for a, b in pairwise(runs)), len(recordings[n])]
        for run, (first, last) in zip(runs, pairwise(cuts), strict=True):
            if run.kept.all():
                first, last = min(first, run.start.min()), max(last, run.end.max())
                tables.append(run[COLUMNS].assign(recording=len(pieces), start=run.start - first, end=run.end - first))
                pieces.append(recordings[n][first:last])
                sources.append(n)
    return pieces, pd.concat(tables, ignore_index=True), np.array(sources)
