"""What the clips' paths say of their class, subject and split."""

import os
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from .clips import Clip
from .options import Options

_SUBJECT = r"(?i)(?:subject|person|participant|signer|performer|volunteer)[ _-]?(\d+)"
_SHORT_SUBJECT = r"(?i)(?:s|p|subj?|user|actor)[ _-]?(\d+)"  # Only for a folder above or below a class.
_TAKE = r"(?i)(take|trial|clip|video|vid|sample|seq|sequence|recording|rep|session)[ _-]?\d+"
_NTU = r"S\d{3}C\d{3}P(\d{3})R\d{3}(A\d{3})"  # Set-up, camera, person, repeat and action.
_SPLIT = r"(?i)((?P<train>train(ing)?)|(?P<test>test(ing)?)|(?P<validation>val(id|idation)?|dev))([ _-]?(data|set))?"


class Place(NamedTuple):
    subject: str | None
    label: str | None  # What a pattern in labels= found.
    folders: list[str]  # Those that are left, of which one may name the class.


def parse_path(path: str, options: Options, split: str | None = None) -> Place:
    """Take the split and the subject out of a path.

    >>> parse_path("train/wave/subject3_take1.csv", Options(), split="train")
    Place(subject='3', label=None, folders=['wave'])
    >>> parse_path("S01/wave/1.csv", Options())
    Place(subject='01', label=None, folders=['wave'])
    >>> parse_path("ann/wave_1.csv", Options(subjects="^([^/]+)", labels="/([a-z]+)_"))
    Place(subject='ann', label='wave', folders=[])
    """
    folders = [folder for folder in path.split("/")[:-1] if not split or _split(folder) != split]
    subject, holder = _search(options.subjects, "subjects", path, options) or _usual_subject(path, folders, options)
    names_only_them = re.fullmatch(rf"[^\W\d]*[ _-]?{re.escape(subject or '')}", holder)
    if holder in folders and (len(folders) > 1 or names_only_them):
        folders.remove(holder)
    if ntu := re.search(_NTU, path):
        subject = subject or ntu[1]
    if found := _search(options.labels, "labels", path, options):
        return Place(subject, found[0], [])
    return Place(subject, None, folders)


def apply_paths(clips: list[Clip], options: Options) -> list[str | None]:
    """Give the clips the classes and subjects that their paths name; return each one's part of a split."""
    paths = [clip.path for clip in clips]
    splits = _splits(paths)
    places = [parse_path(path, options, split) for path, split in zip(paths, splits, strict=True)]
    _check_zeros({place.subject for place in places if place.subject}, options)
    for clip, place in zip(clips, places, strict=True):
        if place.subject is not None and (clip.subject is None or _is_pattern(options.subjects, options)):
            clip.subject = options.renamed("subject", place.subject)
        if place.label is not None:
            clip.label = place.label
    shared = set(places[0].folders).intersection(*(place.folders for place in places))
    # Where files share one name, as in wave/3/keypoints.npy, their folders' numbers tell the takes apart.
    take = _TAKE + r"|\d+" * (len({path.rpartition("/")[2] for path in paths}) == 1)
    is_still = not options.still and all(len(clip.points.values) == 1 for clip in clips)
    are_loose_files = len(set(paths)) > 1 and all(re.fullmatch(r"[^/]+\.\w+", path) for path in paths)
    classes = []
    for clip, place in zip(clips, places, strict=True):
        folders = [folder for folder in place.folders if folder not in shared] or place.folders[-1:]
        is_take = len(folders) > 1 and re.fullmatch(take, folders[-1])
        if is_still and (is_take or (are_loose_files and clip.label is None and options.labels is None)):
            advice = "Join each take's frames in one file, or give still=True if they are still poses"
            raise ValueError(f"{clip.path} holds one frame, as do the others. {advice}.")
        if is_take:
            options.leave_out("the numbers of the takes' folders")
            folders = folders[:-1]
        if len(folders) > 1 and clip.label is None and isinstance(options.labels, Mapping | None):
            raise ValueError(_which_folder(clip.path, folders, place.subject))
        if not folders and place.label is None and len(clips) > 1 and (ntu := re.search(_NTU, clip.path)):
            folders = [ntu[2]]
        classes.append(folders[0] if len(folders) == 1 else None)
    if clips[0].label is None and isinstance(options.labels, Mapping | None):
        _check_not_people(classes, paths)
    _choose_labels(clips, classes, options)
    return splits


def _split(name: str) -> str | None:
    match = re.fullmatch(_SPLIT, name)
    return match and next(split for split, text in match.groupdict().items() if text)


def _splits(paths: list[str]) -> list[str | None]:
    """Each path's part of a split, if they all have one."""
    splits = [next(filter(None, map(_split, os.path.splitext(path)[0].split("/"))), None) for path in paths]
    is_a_class = len(set(splits)) == 1 and paths[0].count("/") < 2
    return [None] * len(paths) if None in splits or "train" not in splits or is_a_class else splits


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
        cause = "is neither one of its columns nor a pattern that its path matches"
        raise ValueError(f"{path}: {option}={given!r} {cause}.")
    group = match.lastindex or 0
    return match[group].strip("/"), path.split("/")[path.count("/", 0, match.start(group) + 1)]


def _usual_subject(path: str, folders: list[str], options: Options) -> tuple[str | None, str]:
    is_beside_a_class = len(folders) > 1 or isinstance(options.labels, str)
    for part in path.split("/"):
        short = re.fullmatch(_SHORT_SUBJECT, part) if is_beside_a_class and part in folders else None
        if match := re.search(_SUBJECT, part) or short:
            return match[1], part
    return None, ""


def _check_zeros(subjects: set[str], options: Options) -> None:
    """subject1 and subject01 are most likely one person, who must not be tested on their own clips."""
    for subject in sorted(subjects - options.renames("subject").keys()):
        if subject.startswith("0") and subject.isdecimal() and (plain := str(int(subject))) in subjects - {subject}:
            advice = f"Rename one, or join them with subjects={{{subject!r}: {plain!r}}}"
            raise ValueError(f"The subjects {subject!r} and {plain!r} may be one, spelt in two ways. {advice}.")


def _which_folder(path: str, folders: list[str], subject: str | None) -> str:
    option = "subjects" if len(folders) == 2 and subject is None else "labels"
    patterns = [f"^{'[^/]+/' * path.split('/').index(folder)}([^/]+)" for folder in folders]
    offers = "; ".join(f"{option}={p!r} if it is {folder!r}" for p, folder in zip(patterns, folders, strict=True))
    return f"{path}: it lies below several folders. Say which is the {option[:-1]}: {offers}."


def _check_not_people(classes: list[str | None], paths: list[str]) -> None:
    """Stop at S01/wave.csv and S02/wave.csv, whose files are more like classes than their folders are."""
    stems = {PurePosixPath(path).stem for path in paths}
    like_people = all(folder and re.fullmatch(_SHORT_SUBJECT, folder) for folder in classes)
    if like_people and 1 < len(stems) < len(paths) and not re.search(r"\d", "".join(stems)):
        advice = "labels='([^/]+)[.]' if the files name the classes, or labels='([^/]+)/' if the folders do"
        raise ValueError(f"{paths[0]}: its folder may be a person. Give {advice}.")


def _choose_labels(clips: list[Clip], classes: list[str | None], options: Options) -> None:
    """A label column outranks the folders, unless it is constant, or numbers that stand for the folders' names."""
    labels = [clip.label for clip in clips]
    if not any(classes):
        return
    if None not in labels:
        is_named = "label" in options.columns or isinstance(options.labels, str)
        is_constant = len(set(labels)) == 1 < len(set(classes))
        one_to_one = len(set(zip(labels, classes, strict=True))) == len(set(labels)) == len(set(classes))
        is_code = one_to_one and all(re.fullmatch(r"\d+(\.0+)?", str(label)) for label in labels)
        if is_named or None in classes or not (is_constant or is_code):
            if labels != classes:
                options.leave_out("the folders' names, as a label column names the classes")
            return
    if any(label not in (None, folder) for label, folder in zip(labels, classes, strict=True)):
        options.leave_out("the label column, as the folders name the classes")
    for clip, folder in zip(clips, classes, strict=True):
        clip.label = options.renamed("label", folder) if folder else clip.label
