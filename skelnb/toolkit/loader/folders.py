"""The clips below a folder, and what their paths say of class, subject and split."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...datasets.sources import naming
from .bodies import natural
from .clips import Clip, build
from .headers import NoData
from .options import Options
from .readers import READERS, REFUSALS, open_array, read

MAX_FILE_BYTES = 200 * 10**6
MAX_TOTAL_BYTES = 4 * 10**9
MAX_FILES = 300_000
_SUBJECT = r"(?:subject|person|participant|signer|performer|volunteer)[ _-]?(\d+)"
_SHORT_SUBJECT = r"(?:s|p|subj?|user|actor)[ _-]?(\d+)"  # Only for a folder above or below a class.
_TAKE = r"(take|trial|clip|video|vid|sample|seq|sequence|recording|rep|session)[ _-]?\d+"
_NOTES = r"meta(data)?|info|readme|notes?|config|settings|summary|labels|classes"
_NTU = r"S\d{3}C\d{3}P(\d{3})R\d{3}(A\d{3})"  # Set-up, camera, person, repeat and action.
_PART = r"(?i)((?P<train>train(ing)?)|(?P<test>test(ing)?)|(?P<validation>val(id|idation)?|dev))([ _-]?(data|set))?"
_NO_CLASS = r"(video|image|img|plot|figure|doc|note|log|model|output|result|script|frame)s?|media|raw|src|old"


def check_size(file: Path) -> int:
    if (size := file.stat().st_size) > MAX_FILE_BYTES:
        raise ValueError(f"{file} is over the limit of {MAX_FILE_BYTES // 10**6} MB a file. Split it.")
    return size


def _list_files(root: Path, skipped: list[str]) -> dict[Path, list[Path]]:
    """The visible files of each folder, in natural order, once they are known to be within the limits."""

    def refuse(error: OSError) -> None:
        raise ValueError(f"{error.filename} cannot be read: {error.strerror}.")

    folders, count, size = {}, 0, 0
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
        match = re.fullmatch(r"(.*?)_?\d+(_keypoints)?\.json", file.name, re.IGNORECASE)
        if match and (match[2] or _is_one_frame(file)):
            videos[match[1]].append(file)
        else:
            yield file, [file]
    for video, frames in videos.items():
        yield folder if len(videos) == 1 and depth != 1 else folder / (video or "clip"), frames


def _is_one_frame(file: Path) -> bool:
    with naming(str(file)), file.open("rb") as content:
        return bool(re.match(rb'[^\[]*"people"', content.read(200)))


def read_folder(root: Path, options: Options, skipped: list[str]) -> list[Clip]:
    """Every clip below a folder. The files that hold none are added to `skipped`."""
    folders = _list_files(root, skipped)
    readable = {folder: [f for f in files if f.suffix.lower() in READERS] for folder, files in folders.items()}
    clips, used, causes = [], set(), {}  # type: ignore[var-annotated]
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
                    if not is_text and not re.fullmatch(_NOTES, path.stem, re.IGNORECASE):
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
            cause = causes.get(file, f"clips are read from {', '.join(READERS)} files.")
            advice = " If that folder is no class, move it out." if folder != root else ""
            raise ValueError(f"No clip could be read in {folder}. {file.name}: {cause}{advice}")


def apply_paths(clips: list[Clip], options: Options) -> list[str | None]:
    """Give the clips the classes and subjects that their paths name; return each one's part of a split."""
    paths = [clip.path for clip in clips]
    folders = [path.split("/")[:-1] for path in paths]
    parts = [next(filter(None, map(_part, os.path.splitext(path)[0].split("/"))), None) for path in paths]
    if None in parts or "train" not in parts or (len(set(parts)) < 2 and len(folders[0]) < 2):
        parts = [None] * len(paths)
    classes = []
    # Where files share one name, as in wave/3/keypoints.npy, their folders' numbers tell the takes apart.
    take = _TAKE + r"|\d+" * (len({path.rpartition("/")[2] for path in paths}) == 1)
    is_still = all(len(clip.points.values) == 1 for clip in clips)
    shared = set(folders[0]).intersection(*folders)
    for clip, path, own, part in zip(clips, paths, folders, parts, strict=True):
        own = [folder for folder in own if not part or _part(folder) != part]
        subject, holder = _search(options.subjects, "subjects", path, options) or _usual_subject(path, own, options)
        clip.subject = subject if _is_pattern(options.subjects, options) else clip.subject or subject
        if holder in own and (len(own) > 1 or re.fullmatch(rf"[^\W\d]*[ _-]?{re.escape(subject or '')}", holder)):
            own.remove(holder)
        own = [folder for folder in own if folder not in shared] or own[-1:]
        if len(own) > 1 and re.fullmatch(take, own[-1], re.IGNORECASE):
            if is_still:
                raise ValueError(f"{path} holds one frame, as do the others. Join each take's frames in one file.")
            options.leave_out("the numbers of the takes' folders")
            own.pop()
        if found := _search(options.labels, "labels", path, options):
            clip.label, own = found[0], []
        if len(own) > 1 and clip.label is None and isinstance(options.labels, Mapping | None):
            patterns = [f"^{'[^/]+/' * path.split('/').index(folder)}([^/]+)" for folder in own]
            option = "subjects" if len(own) == 2 and subject is None else "labels"
            offers = "; ".join(f"{option}={p!r} if it is {f!r}" for p, f in zip(patterns, own, strict=True))
            raise ValueError(f"{path}: it lies below several folders. Say which is the {option[:-1]}: {offers}.")
        if ntu := re.search(_NTU, path):
            clip.subject, own = clip.subject or ntu[1], own or [ntu[2]] * (not found and len(paths) > 1)
        classes.append(own[0] if len(own) == 1 else None)
    if clips[0].label is None and isinstance(options.labels, Mapping | None):
        _check_not_people(classes, paths)
    _choose_labels(clips, classes, options)
    return parts


def _part(name: str) -> str | None:
    match = re.fullmatch(_PART, name)
    return match and next(part for part, text in match.groupdict().items() if text)


def _is_pattern(given: Any, options: Options) -> bool:
    return isinstance(given, str) and given not in options.met


def _search(given: Any, option: str, path: str, options: Options) -> tuple[str, str] | None:
    """What a pattern finds in a path, and the folder or file in which it lies."""
    if not _is_pattern(given, options):
        return None
    try:
        match = re.search(given, path, re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"{option}={given!r} is not a regular expression: {error}.") from None
    if not match:
        raise ValueError(
            f"{path}: {option}={given!r} is neither one of its columns nor a pattern that its path matches."
        )
    group = match.lastindex or 0
    return match[group].strip("/"), path.split("/")[path.count("/", 0, match.start(group) + 1)]


def _usual_subject(path: str, folders: list[str], options: Options) -> tuple[str | None, str]:
    for part in path.split("/"):
        short = (
            (len(folders) > 1 or isinstance(options.labels, str))
            and part in folders
            and re.fullmatch(_SHORT_SUBJECT, part, re.IGNORECASE)
        )
        if match := re.search(_SUBJECT, part, re.IGNORECASE) or short:
            return match[1], part
    return None, ""


def _check_not_people(classes: list[str | None], paths: list[str]) -> None:
    """Stop at S01/wave.csv and S02/wave.csv, whose files are more like classes than their folders are."""
    stems = {Path(path).stem for path in paths}
    like_people = all(own and re.fullmatch(_SHORT_SUBJECT, own, re.IGNORECASE) for own in classes)
    if like_people and 1 < len(stems) < len(paths) and not re.search(r"\d", "".join(stems)):
        advice = r"labels=r'([^/]+)\.' if the files name the classes, or labels='([^/]+)/' if the folders do"
        raise ValueError(f"{paths[0]}: its folder may be a person. Give {advice}.")


def _choose_labels(clips: list[Clip], classes: list[str | None], options: Options) -> None:
    """A label column outranks the folders, unless it is constant, or numbers that stand for the folders' names."""
    labels = [clip.label for clip in clips]
    if any(classes) and None not in labels:
        coded = len(set(zip(labels, classes, strict=True))) == len(set(labels)) == len(set(classes))
        if (
            "label" in options.columns
            or isinstance(options.labels, str)
            or None in classes
            or not ((len(set(labels)) == 1 < len(set(classes))) or (coded and all(map(str.isdecimal, labels))))
        ):
            if labels != classes:
                options.leave_out("the folders' names, as a label column names the classes")
            return
    if any(classes) and any(label not in (None, own) for label, own in zip(labels, classes, strict=True)):
        options.leave_out("the label column, as the folders name the classes")
    for clip, own in zip(clips, classes, strict=True):
        clip.label = own or clip.label
