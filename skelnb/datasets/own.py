"""Your own recordings, from a folder, a file or memory. docs/your-data.md lists the layouts."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..layouts import LAYOUTS
from ..skeleton import Skeleton
from .bvh import read_bvh
from .cells import NoNumbers
from .dataset import Dataset, Recording, assemble
from .joints import natural, order_for, skeleton_named, to_joints
from .sources import naming
from .tables import read_table

MAX_FILE_BYTES = 200 * 10**6
MAX_TOTAL_BYTES = 4 * 10**9
MAX_FILES = 300_000
_SUFFIXES = (".csv", ".tsv", ".txt", ".npy", ".bvh")
_SUBJECT = r"(?:subject|person|participant)[ _-]?(\d+)"


@dataclass
class _Reader:
    """Collects recordings, keeping their joints in one order."""

    skeleton: Skeleton | None
    dims: int | None
    columns: Mapping[str, Any]
    found: Skeleton | None = None
    recordings: list[Recording] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def add(self, recordings: Sequence[Recording], names: Sequence[str] | None) -> None:
        if names is not None:
            self.found = self.found or self.skeleton or skeleton_named(names)
            order = order_for(self.found.joints, names)
            if order is None and self.skeleton is None:
                raise ValueError("its joints' names differ from those of the files before it.")
            if order is None and any(order_for([name], [j]) for name in names for j in self.found.joints):
                raise ValueError(f"its joints' names only partly match the skeleton's: {', '.join(self.found.joints)}.")
            if order is not None:
                recordings = [r._replace(clip=r.clip[:, order]) for r in recordings]
        self.recordings += recordings

    def add_array(self, name: str, values: Any) -> None:
        array = np.asarray(values)
        if array.dtype.kind not in "iuf" or array.size == 0:
            raise ValueError("it is empty, or not an array of numbers.")
        clip, names = to_joints(array.astype(float), self.skeleton, self.dims)
        self.add([Recording(name, clip)], names)

    def add_text(self, name: str, text: str) -> None:
        self.add(*read_table(text, name, self.skeleton, self.dims, self.columns))

    def add_files(self, name: str, files: list[Path]) -> None:
        suffix = files[0].suffix.lower()
        if suffix == ".npy":
            arrays = [_load_array(file) for file in files]
            if len({array.shape for array in arrays}) > 1:
                odd = next(file for file, array in zip(files, arrays, strict=True) if array.shape != arrays[0].shape)
                raise ValueError(f"{odd.name} and {files[0].name} have different shapes.")
            self.add_array(name, arrays if len(arrays) > 1 or arrays[0].ndim == 1 else arrays[0])
        elif suffix == ".bvh":
            clip, own = read_bvh(files[0])
            self.found = self.found or self.skeleton or own
            self.add([Recording(name, clip)], own.joints)
        else:
            try:
                self.add_text(name, files[0].read_text(encoding="utf-8-sig"))
            except UnicodeDecodeError:
                raise ValueError('it is not UTF-8 text. Save it as "CSV UTF-8".') from None


def _load_array(file: Path) -> np.ndarray:
    try:  # Mapping refuses pickles, and a header that promises more than the file holds.
        return np.array(np.lib.format.open_memmap(file, mode="r"))
    except (ValueError, EOFError) as error:
        raise ValueError(f"{file.name} is damaged, or holds pickled objects, which are never loaded.") from error


def _check_size(file: Path) -> int:
    if (size := file.stat().st_size) > MAX_FILE_BYTES:
        raise ValueError(f"{file} is over the limit of {MAX_FILE_BYTES // 10**6} MB a file. Split it.")
    return size


def _list_files(root: Path, skipped: list[str]) -> dict[Path, list[Path]]:
    """The data files of each folder, in natural order, once they are known to be within the limits."""
    folders, count, size = {}, 0, 0
    for folder, below, names in os.walk(root, followlinks=True):
        here = Path(folder)
        hidden = [name for name in below if name.startswith((".", "__")) or here.resolve() == (here / name).resolve()]
        below[:] = sorted(set(below) - set(hidden), key=natural)
        files = [here / name for name in sorted(names, key=natural) if not name.startswith((".", "~$"))]
        files = [file for file in files if file.suffix.lower() in _SUFFIXES]
        strays = {*hidden, *names} - {file.name for file in files}
        skipped += [(here / name).relative_to(root).as_posix() for name in sorted(strays)]
        count, size = count + len(names) + len(below), size + sum(map(_check_size, files))
        if count > MAX_FILES or size > MAX_TOTAL_BYTES:
            raise ValueError(f"{root} is over the limit of {MAX_FILES:,} files or {MAX_TOTAL_BYTES // 10**9} GB.")
        if files:
            folders[here] = files
    return folders


def _clips_on_disk(root: Path, skipped: list[str]) -> Iterator[tuple[Path, list[Path]]]:
    """Each clip's path and files: one file, or a folder with an array for each frame."""
    folders = _list_files(root, skipped)
    for folder, files in folders.items():
        arrays = [file for file in files if file.suffix.lower() == ".npy"]
        with naming(str(folder)):
            shape = _load_array(arrays[0]).shape if arrays else ()
        if folder == root and len(folders) > 1:
            used = []  # Beside class folders, a file has no class.
        elif len(shape) == 1 or (len(shape) == 2 and shape[1] <= 4 and len(folder.relative_to(root).parts) > 1):
            used = [file for file in arrays if re.search(r"\d", file.stem)] or arrays
            yield folder, used
        else:
            used = files
            yield from ((file, [file]) for file in files)
        skipped += [file.relative_to(root).as_posix() for file in sorted(set(files) - set(used))]


def _read_folder(root: Path, reader: _Reader, subjects: str | None) -> None:
    pattern = re.compile(subjects or _SUBJECT, re.IGNORECASE)
    for path, files in _clips_on_disk(root, reader.skipped):
        name = unicodedata.normalize("NFC", path.relative_to(root).as_posix() if path != root else root.name)
        folders = [part for part in name.split("/")[:-1] if not pattern.fullmatch(part)]
        match, start = pattern.search(name), len(reader.recordings)
        with naming(name):
            if len(folders) > 1:
                raise ValueError("it lies below two folders. If one names the subject, match it with subjects=REGEX.")
            try:
                reader.add_files(name, files)
            except NoNumbers:
                if path.suffix.lower() != ".txt" or not path.stat().st_size:
                    raise
                reader.skipped.append(name)  # Notes beside the clips.
                continue
            if subjects and not match:
                raise ValueError(f"subjects={subjects!r} does not match this path.")
        for n, recording in enumerate(reader.recordings[start:], start):
            subject = recording.subject or (match[match.lastindex or 0] if match else None)
            reader.recordings[n] = recording._replace(label=folders[0] if folders else recording.label, subject=subject)


def _tidy(recordings: list[Recording], renames: Mapping[str, str]) -> list[Recording]:
    """Refuse labels and subjects that are half given or differ only in case; number subjects where possible."""
    recordings = [r._replace(label=renames.get(r.label, r.label)) for r in recordings]
    for role in ("label", "subject"):
        given = {getattr(r, role) for r in recordings}
        if None in given and len(given) > 1:
            lacking = next(r.name for r in recordings if getattr(r, role) is None)
            raise ValueError(f"{lacking} has no {role}, though other clips have one.")
    spellings = {r.label for r in recordings if isinstance(r.label, str)} - set(renames.values())
    for folded, n in Counter(label.casefold() for label in spellings).items():
        if n > 1:
            a, b = sorted(label for label in spellings if label.casefold() == folded)[:2]
            raise ValueError(f"The labels {a!r} and {b!r} differ only in case. Rename one with labels={{{a!r}: ...}}.")
    if all(isinstance(r.subject, str) for r in recordings):
        numbered = all(r.subject.isdecimal() for r in recordings)
        return [r._replace(subject=int(r.subject) if numbered else r.subject.casefold()) for r in recordings]
    return recordings


def load_own(
    source: Any,
    skeleton: Skeleton | str | None = None,
    dims: int | None = None,
    columns: Mapping[str, Any] | None = None,
    labels: Any = None,
    subjects: Any = None,
) -> Dataset:
    """Load a folder, a file, a DataFrame or a list of clips. `load_dataset` calls this."""
    if isinstance(skeleton, str):
        if skeleton.lower() not in LAYOUTS:
            raise ValueError(f"skeleton must be a Skeleton or one of {', '.join(LAYOUTS)}, not {skeleton!r}.")
        skeleton = LAYOUTS[skeleton.lower()]
    if dims not in (None, 2, 3):
        raise ValueError(f"dims must be 2 or 3, not {dims!r}.")
    reader, title = _Reader(skeleton, dims, columns or {}), "your recordings"
    if isinstance(source, str | os.PathLike):
        path = Path(os.path.abspath(Path(source).expanduser()))
        title = unicodedata.normalize("NFC", path.name)
        if path.is_dir():
            _read_folder(path, reader, subjects if isinstance(subjects, str) else None)
        elif path.suffix.lower() in _SUFFIXES:
            _check_size(path)
            with naming(title):
                reader.add_files(title, [path])
    elif isinstance(source, pd.DataFrame):
        reader.add_text("the table", source.to_csv(index=False, lineterminator="\n"))
    else:
        for n, clip in enumerate(source):
            with naming(f"clip {n}"):
                reader.add_array(f"clip {n}", clip)
    recordings = reader.recordings
    if not recordings:
        raise ValueError(f"{title}: no clips found. They are read from {', '.join(_SUFFIXES)} files.")
    for role, values in (("label", labels), ("subject", subjects)):
        if values is not None and not isinstance(values, Mapping | str):
            if len(values) != len(recordings):
                raise ValueError(f"{len(recordings)} clips but {len(values)} {role}s.")
            recordings = [r._replace(**{role: value}) for r, value in zip(recordings, values, strict=True)]
    recordings = _tidy(recordings, labels if isinstance(labels, Mapping) else {})
    n_joints = Counter(r.clip.shape[1] for r in recordings).most_common(1)[0][0]
    name = "own-" + re.sub(r"[\W_]+", "-", Path(title).stem).strip("-").lower()
    skeleton = skeleton or reader.found or Skeleton.points(n_joints)
    data = assemble(name, title, skeleton, recordings, skipped=reader.skipped, unit="file units")
    if len(data.classes) > 1 and (folds := data.folds()):
        by_subject = data.subjects is not None and len(set(data.subjects)) > 1
        data.splits["held-out subjects" if by_subject else "held-out runs"] = folds
    return data
