"""The files below a folder that hold clips, and those that do not."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...datasets.sources import naming
from .bodies import natural
from .clips import Clip, build
from .headers import NoData
from .options import Options
from .readers import READERS, REFUSALS, UNKNOWN_FORMAT, open_array, read

MAX_FILE_BYTES = 200 * 10**6
MAX_TOTAL_BYTES = 4 * 10**9
MAX_FILES = 300_000
_NOTES = r"meta(data)?|info|readme|notes?|config|settings|summary|labels|classes"
# How a file starts that holds one frame. YOLO's has a line for each of a few people: a class, a box and 17 joints.
_ONE_FRAME = {".json": rb'[^\[]*"people"', ".txt": rb"(\d+( [01](\.\d+)?| [\d.]+e-\d+){55}( [\d.]+){0,2}\s*){1,6}\Z"}
_NO_CLASS = r"(video|image|img|plot|figure|doc|note|log|model|output|result|script|frame)s?|media|raw|src|old"


def check_size(file: Path) -> int:
    if not file.exists():
        raise ValueError(f"There is no file or folder {file}.")
    if (size := file.stat().st_size) > MAX_FILE_BYTES:
        raise ValueError(f"{file} is over the limit of {MAX_FILE_BYTES // 10**6} MB a file. Split it.")
    return size


def _list_files(root: Path, skipped: list[str]) -> dict[Path, list[Path]]:
    """The visible files of each folder, in natural order, once they are known to be within the limits."""

    def refuse(error: OSError) -> None:
        raise ValueError(f"{error.filename} cannot be read: {error.strerror}.")

    folders = {}
    count = size = 0
    for folder, below, names in os.walk(root, onerror=refuse, followlinks=True):
        here = Path(folder)
        hidden = {name for name in below + names if name.startswith((".", "__", "~$"))}
        hidden |= {name for name in below if here.resolve().is_relative_to((here / name).resolve())}  # A loop.
        skipped += [(here / name).relative_to(root).as_posix() for name in sorted(hidden)]
        below[:] = sorted(set(below) - hidden, key=natural)
        folders[here] = [here / name for name in sorted(set(names) - hidden, key=natural)]
        skipped += [here.relative_to(root).as_posix()] * (not below and not names)
        with naming(folder):
            size += sum(check_size(file) for file in folders[here] if file.suffix.lower() in READERS)
        if (count := count + len(names) + len(below)) > MAX_FILES or size > MAX_TOTAL_BYTES:
            raise ValueError(f"{root} is over the limit of {MAX_FILES:,} files or {MAX_TOTAL_BYTES // 10**9} GB.")
    return folders


def _takes(folder: Path, frames: list[Path]) -> list[tuple[Path, list[Path]]]:
    """A folder's frames as one clip, or as several if their numbers start again, as in take1_0 and take2_0."""
    takes = defaultdict(list)
    for file in frames:
        takes[re.sub(r"\d+\D*$", "", file.stem)].append(file)
    firsts = {own[0].stem.removeprefix(take) for take, own in takes.items()}
    if len(firsts) == 1 < len(takes) < len(frames):
        return [(folder / take, own) for take, own in takes.items()]
    return [(folder, frames)]


def _sources(folder: Path, files: list[Path], depth: int) -> Iterator[tuple[Path, list[Path]]]:
    """Each clip's path and files: one file, or a file for each frame."""
    arrays = [file for file in files if file.suffix.lower() == ".npy"]
    arrays = [file for file in arrays if re.search(r"\d", file.stem)] or arrays
    with naming(str(folder)):
        shape = open_array(arrays[0]).shape if arrays else ()
    is_a_frame = len(arrays) > 1 and shape[:1] == (1,) and len(shape) <= 3
    if is_a_frame or len(shape) == 1 or (len(shape) == 2 and shape[1] <= 5 and depth > 1):
        yield from _takes(folder, arrays)
        return
    videos = defaultdict(list)
    for file in files:
        match = re.fullmatch(r"(.*?)(?:_?\d+(_keypoints)?\.json|_\d{1,6}\.txt)", file.name, re.IGNORECASE)
        if match and (match[2] or _is_one_frame(file)):
            videos[match[1]].append(file)
        else:
            yield file, [file]
    for video, frames in videos.items():
        yield folder if len(videos) == 1 and depth != 1 else folder / (video or "clip"), frames


def _is_one_frame(file: Path) -> bool:
    with naming(str(file)), file.open("rb") as content:
        return bool(re.match(_ONE_FRAME[file.suffix.lower()], content.read(10_000)))


def read_folder(root: Path, options: Options, skipped: list[str]) -> list[Clip]:
    """Every clip below a folder. The files that hold none are added to `skipped`."""
    folders = _list_files(root, skipped)
    readable = {folder: [f for f in files if f.suffix.lower() in READERS] for folder, files in folders.items()}
    clips: list[Clip] = []
    used: set[Path] = set()
    causes = {}
    for folder, files in sorted(readable.items(), key=lambda item: item[0] == root):
        if folder == root and clips:
            break  # Beside class folders, a file has no class.
        for path, group in _sources(folder, files, len(folder.relative_to(root).parts)):
            name = unicodedata.normalize("NFC", path.relative_to(root).as_posix() if path != root else root.name)
            with naming(name):
                try:
                    if _lists_events(content := read(group, options)):
                        continue
                    clips += build(content, name, options)
                except ValueError as error:
                    is_text = isinstance(error, NoData) and path.suffix.lower() in (".txt", ".json", ".xlsx")
                    if not is_text and not re.fullmatch(_NOTES, group[0].stem, re.IGNORECASE):
                        raise
                    causes[path] = str(error)  # Notes and settings beside the clips.
                    continue
            used.update(group)
    _check_strays(root, folders, used, causes)
    skipped += [file.relative_to(root).as_posix() for files in folders.values() for file in files if file not in used]
    return clips


def _lists_events(content: Any) -> bool:
    """Whether a table says when gestures happen, and so holds no recording."""
    names = {name.casefold() for name in getattr(content, "header", None) or []}
    return {"start", "end"} <= names <= {"", "recording", "file", "label", "subject", "start", "end"}


def _check_strays(root: Path, folders: dict[Path, list[Path]], used: set[Path], causes: dict[Path, str]) -> None:
    """Stop at a recording in a format that is not read, and at a class of which nothing was read."""
    holders = {file.parent for file in used}
    above = {parent for folder in holders for parent in folder.parents}
    for folder, files in folders.items():
        strays = [file for file in files if file not in used]
        aside = any(re.fullmatch(_NO_CLASS, part, re.IGNORECASE) for part in folder.relative_to(root).parts)
        if used and folder not in holders and (aside or folder in above or holders & set(folder.parents)):
            continue
        if used and folder == root:
            strays = [file for file in strays if file.suffix.lower() in (".c3d", ".h5", ".mat", ".xls")]
        stems = {file.stem for file in files if file in used}
        for file in strays:  # DeepLabCut and others save one clip in several formats.
            if file.suffix.lower() in REFUSALS and re.sub(r"_(meta|full)$", "", file.stem) not in stems:
                raise ValueError(f"{file.relative_to(root).as_posix()}: {REFUSALS[file.suffix.lower()]}")
        if strays and folder not in holders:
            file = next((file for file in strays if file in causes), strays[0])
            cause = causes.get(file, UNKNOWN_FORMAT)
            advice = " If that folder is no class, move it out." if folder != root else ""
            raise ValueError(f"No clip could be read in {folder}. {file.name}: {cause}{advice}")
