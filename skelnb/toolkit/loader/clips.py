"""Clips from a file's content: a wide table has a row for each frame, and a long one a row for each joint."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..trackers import HAND
from .clock import frame_rate, read_clock
from .cuts import STILL_POSES, Cutter, key_codes, runs, seen_before
from .headers import CLIP_A_ROW
from .joints import Points, unnamed_points
from .options import Options, plain
from .roles import Roles, assign
from .table import Table

_SPARSEST = 20  # A clip may be this many times as large as its rows, where frames or joints are absent.
_KEYS = ("clip", "label", "subject")
_IMAGE = r"(?i)\.(jpe?g|png|bmp|webp)$|^'(image|img|photo|picture)"


@dataclass
class Clip:
    """One clip as its file gave it."""

    name: str
    path: str
    points: Points
    label: Any = None
    subject: Any = None
    frame_labels: np.ndarray | None = None
    is_long: bool = False


def build(content: Any, path: str, options: Options) -> list[Clip]:
    """The clips in a table, an array or points, which lie at `path` below the data's folder."""
    if not isinstance(content, Table | Points):
        array = np.ma.filled(content.astype(float), np.nan) if np.ma.isMaskedArray(content) else np.asarray(content)
        if array.dtype.kind not in "iuf" or array.size == 0:
            raise ValueError("it is empty, or not an array of numbers.")
        array = array.astype(float)
        content = Table(None, array, np.arange(len(array)) + 1) if array.ndim == 2 else unnamed_points(array, options)
    if isinstance(content, Table):
        return _from_table(content, path, options)
    if options.still and len(content.values) > 1:
        return [Clip(f"{path}, frame {n}", path, content.at([n])) for n in range(len(content.values))]
    return [Clip(path, path, content)]


def _from_table(table: Table, path: str, options: Options) -> list[Clip]:
    roles, points = assign(table, options, labelled="/" in path or options.labels is not None)
    for role in _KEYS:
        for column in roles[role]:
            table.rename(column, partial(options.renamed, role))
            options.check_spellings(role, table.names(column))
    for column in roles["joint"]:
        table.rename(column, lambda name: options.joints.setdefault(plain(name), name))
    frame_labels = table.texts(roles.pop("label")[0]) if options.uncut and roles["label"] else None
    _find_images(table, roles, options)
    joints, names = _joints(table, roles, points)
    order = _order(table, roles, options)
    if order is None and roles["joint"]:  # Each frame starts with the same joint.
        order = np.cumsum(joints == 0).astype(float)
    numbers = Cutter(table, roles, order, joints, points.values.shape[1] == 1, options).clips()
    members = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    clock = read_clock(table, roles["time"][0]) if roles["time"] else None
    slots = table.slots if options.uncut else None
    clips = []
    for rows in members:
        if order is not None:
            frames = _frames(order[rows], keep_gaps=options.uncut and bool(roles["frame"]))
        else:
            frames = np.arange(len(rows)) if slots is None else slots[rows] - slots[rows[0]] * (len(members) > 1)
        cells = {role: [table.names(n)[table.codes(n)[rows[0]]] for n in roles[role]] for role in _KEYS}
        title = " ".join(cells["clip"]) or f"at line {table.lines[rows[0]]}"
        name = f"{path}, clip {title}" if len(members) > 1 else path
        clip = Clip(name, path, _placed(points.at(rows), frames, joints[rows], names), is_long=bool(roles["joint"]))
        clip.label = next(iter(cells["label"]), None)
        clip.subject = next(iter(cells["subject"]), None)
        timed = None if clock is None else frame_rate(clock[rows], frames, table.key(roles["time"][0]).strip("'"))
        clip.points.rate = table.rate or timed
        if frame_labels is not None:
            clip.frame_labels = np.full(frames.max() + 1, "", object)
            clip.frame_labels[frames] = [str(label) for label in frame_labels[rows]]
        clips.append(clip)
    _check_single_frames(clips, roles, options)
    unused = sorted(roles["spare"] + roles["body"] + roles["time"][1:])
    for what in table.left_out + [f"column {table.key(n)}" for n in unused]:
        options.leave_out(what)
    return clips


def _find_images(table: Table, roles: Roles, options: Options) -> None:
    """Where nothing orders the rows, a column of images names a clip's frames or, with several labels, still poses."""
    if any(roles[role] for role in ("frame", "time", "clip", "joint")):
        return
    distinct = [n for n in roles["spare"] if table.is_text(n) and len(table.names(n)) == len(table)]
    images = [n for n in distinct if re.search(_IMAGE, table.key(n)) or re.search(_IMAGE, table.names(n)[0])][:1]
    labels = key_codes(table, roles["label"], "label")
    is_shuffled = runs(labels)[-1] > max(len(table) / 3, 2 * labels.max())
    if labels.any() and (images or is_shuffled) and not options.still:
        options.still = True
        options.note("Each row was taken for a still pose.")
    roles["clip" if options.still else "frame"] = images
    roles["spare"] = [n for n in roles["spare"] if n not in images]


def _joints(table: Table, roles: Roles, points: Points) -> tuple[np.ndarray, list[str] | None]:
    """Each row's joint, which is 0 in a wide table, and the joints' names."""
    joints = key_codes(table, roles["joint"], "joint")
    if not roles["joint"]:
        return joints, points.names
    firsts = ~seen_before(joints)
    cells = (table.names(n)[table.codes(n)[firsts]] for n in roles["joint"])
    names = [" ".join(parts) for parts in zip(*cells, strict=True)]
    if points.values.shape[1] == len(HAND.joints):  # A row is one of two hands.
        return joints, [f"{side} {joint}" for side in names for joint in points.names or range(len(HAND.joints))]
    if points.values.shape[1] > 1:
        advice = f"columns={{'ignore': {table.key(roles['joint'][-1])}}}"
        raise ValueError(f"it has both a joint column and several joints a row. Give {advice}.")
    return joints, names


def _order(table: Table, roles: Roles, options: Options) -> np.ndarray | None:
    """What orders the rows: the frame, the time, or a count that starts again with each clip."""
    for column in roles["frame"] or roles["time"][:1]:
        roles["order"] = [column]
        if table.is_text(column):  # Images' names go by their numbers, and dates by the file's order.
            numbers = [re.findall(r"\d+", text) for text in table.names(column)]
            places = np.ravel(numbers) if {*map(len, numbers)} == {1} else np.arange(len(numbers))
            return places.astype(float)[key_codes(table, [column], "frame or time")]
        order = table.numbers([column])[:, 0]
        if not np.isfinite(order).all():
            raise ValueError(f"line {table.lines[~np.isfinite(order)][0]} has no frame or time.")
        return order
    if roles["clip"] or roles["joint"] or options.still:
        return None
    numeric = [n for n in roles["spare"] if n not in table.words]
    for column in roles["index"][-1:] + numeric[:4]:
        count = table.numbers([column])[:, 0]
        steps = np.diff(count)
        restarts = (steps < 0).any() and ((steps > 0) | (count[1:] == count[0])).all()
        if restarts and (steps == 1).mean() > (0.8 if column in numeric else 0.5):
            roles["order"] = [column]
            roles["spare"] = [n for n in roles["spare"] if n != column]
            options.note(f"Clips were taken to start where the count in column {table.key(column)} does.")
            return count
    return None


def _frames(order: np.ndarray, keep_gaps: bool) -> np.ndarray:
    """Each row's frame, from 0. With `keep_gaps`, frame numbers that have no row are kept free."""
    moments, frames = np.unique(order, return_inverse=True)
    if not keep_gaps or len(moments) < 2 or (moments % 1).any():
        return frames
    steps = (moments - moments[0]).astype(int)
    return (steps // np.gcd.reduce(steps))[frames]


def _placed(rows: Points, frames: np.ndarray, joints: np.ndarray, names: list[str] | None) -> Points:
    """The rows' points, each at its frame and joint."""
    count, across, dims = rows.values.shape
    shape = frames.max() + 1, len(names) if names else across
    if shape[0] * shape[1] > _SPARSEST * count * across + 10**6:
        raise ValueError("most of a clip's frames or joints have no row: check columns={'frame': ..., 'joint': ...}.")
    at = frames[:, None], joints[:, None] * across + np.arange(across)
    placed = replace(rows, values=np.full((*shape, dims), np.nan), names=names)
    placed.values[at] = rows.values
    if rows.confidence is not None:
        placed.confidence = np.ones(shape)
        placed.confidence[at] = rows.confidence
    return placed


def _check_single_frames(clips: list[Clip], roles: Roles, options: Options) -> None:
    """A clip column may list a short clip now and then. Otherwise one frame means a slip in a row, or a misreading."""
    single = [clip for clip in clips if len(clip.points.values) == 1]
    if len(single) == len(clips) > 1 and "clip" in options.columns and not options.uncut:
        options.still = True
    if len(clips) == 1 or options.still:
        return
    labels = Counter(clip.label for clip in clips)
    for clip in single:
        if not roles["clip"] or labels[clip.label] == 1 or 2 * len(single) > len(clips):
            raise ValueError(
                f"{clip.name.removeprefix(f'{clip.path}, ')} (label {clip.label!r}) would have one frame. "
                f"Check its row, or name the clips' column in columns={{'clip': ...}}. {STILL_POSES} {CLIP_A_ROW}"
            )
