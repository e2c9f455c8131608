"""Clips from a file's content: a wide table has a row for each frame, and a long one a row for each joint."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...skeleton import Skeleton
from .headers import SEVERAL_PEOPLE
from .joints import Points, checked, unnamed_points
from .options import Options
from .roles import Roles, assign
from .table import Table

_CLIP_A_ROW = "If each row is a whole clip, reshape the rows, and pass load_dataset a list of arrays with labels=."
_SPARSEST = 20  # A clip may be this many times as large as its rows, where frames or joints are absent.


@dataclass
class Clip:
    """One clip as its file gave it."""

    name: str
    points: Points
    label: Any = None
    subject: Any = None
    frame_labels: np.ndarray | None = None
    is_long: bool = False


def build(content: Any, name: str, options: Options, labelled: bool = False) -> list[Clip]:
    """The clips in a table, an array or points. `labelled` says that their label is known from elsewhere."""
    if not isinstance(content, Table | Points):
        array = np.asarray(content)
        if array.dtype.kind not in "iuf" or array.size == 0:
            raise ValueError("it is empty, or not an array of numbers.")
        array = array.astype(float)
        content = Table(None, array, np.arange(len(array)) + 1) if array.ndim == 2 else unnamed_points(array, options)
    with np.errstate(invalid="ignore"):
        clips = _from_table(content, name, options, labelled) if isinstance(content, Table) else [Clip(name, content)]
        for clip in clips:
            clip.points.values = checked(clip.points, options)
    return clips


def _from_table(table: Table, name: str, options: Options, labelled: bool) -> list[Clip]:
    roles, points = assign(table, options, labelled)
    times, joints, names = _times(table, roles), np.zeros(len(table.lines), int), points.names
    if roles["joint"]:
        if points.values.shape[1] != 1:
            advice = f"columns={{'ignore': {table.key(roles['joint'][-1])}}}"
            raise ValueError(f"it has both a joint column and several joints a row. Give {advice}.")
        joints = _codes(table, roles["joint"], "joint")
        firsts = np.unique(joints, return_index=True)[1]
        names = [" ".join(cells) for cells in zip(*(table.texts(n)[firsts] for n in roles["joint"]), strict=True)]
        if times is None:  # Each frame starts with the same joint.
            times = np.cumsum(joints == 0).astype(float)
    frame_labels = table.texts(roles.pop("label")[0]) if options.uncut and roles["label"] else None
    groups = _groups(table, roles, times, joints, points.values.shape[1] == 1, options)
    texts = {n: table.texts(n) for role in ("clip", "label", "subject") for n in roles[role]}
    sizes, slots, clips = np.bincount(groups), table.slots, []
    for rows in np.split(np.argsort(groups, kind="stable"), np.cumsum(sizes)[:-1]):
        title = " ".join(texts[n][rows[0]] for n in roles["clip"]) or f"at line {table.lines[rows[0]]}"
        if times is not None:
            frames = _frames(times[rows], options.uncut and bool(roles["frame"]))
        else:
            frames = slots[rows] - slots[rows[0]] * (len(sizes) > 1) if options.uncut else np.arange(len(rows))
        clip = Clip(f"{name}, clip {title}" if len(sizes) > 1 else name, _placed(points, rows, frames, joints, names))
        clip.label, clip.subject = (texts[roles[r][0]][rows[0]] if roles[r] else None for r in ("label", "subject"))
        clip.is_long = bool(roles["joint"])
        if frame_labels is not None:
            clip.frame_labels = np.full(frames.max() + 1, "", object)
            clip.frame_labels[frames] = frame_labels[rows]
        clips.append(clip if clip.is_long or options.skeleton is None else _rows_as_joints(clip, options.skeleton))
    labels, single = Counter(clip.label for clip in clips), [clip for clip in clips if len(clip.points.values) == 1]
    # A clip column may list a short clip now and then. Otherwise one frame means a slip in the row, or a misreading.
    odd = [clip for clip in single if not roles["clip"] or labels[clip.label] == 1 or 2 * len(single) > len(clips)]
    if odd and len(clips) > 1:
        raise ValueError(
            f"{odd[0].name.removeprefix(f'{name}, ')} (label {odd[0].label!r}) would have one frame. Check its row, "
            f"or name the column that tells clips apart in columns={{'clip': ...}}. {_CLIP_A_ROW}"
        )
    for what in table.left_out + [f"column {table.key(n)}" for n in roles["spare"]]:
        options.leave_out(what)
    return clips


def _times(table: Table, roles: Roles) -> np.ndarray | None:
    """What orders the rows: the frame, the time, or a row number that starts again with each clip."""
    for column in roles["frame"] or roles["time"][:1]:
        roles["spare"] += [n for n in roles["time"] if n != column]
        roles["order"] = [column]
        if table.is_text(column):  # Dates and images' names, which are taken in the file's order.
            return _codes(table, [column], "frame or time").astype(float)
        times = table.numbers([column])[:, 0]
        if not np.isfinite(times).all():
            raise ValueError(f"line {table.lines[~np.isfinite(times)][0]} has no frame or time.")
        return times
    if roles["index"] and not roles["clip"] and not roles["joint"]:
        count = table.numbers(roles["index"][-1:])[:, 0]
        steps = np.diff(count)
        if (steps < 0).any() and (steps == 1).mean() > 0.5 and ((steps > 0) | (count[1:] == count[0])).all():
            roles["order"] = roles["index"][-1:]
            return count
    return None


def _codes(table: Table, columns: list[int], role: str = "") -> np.ndarray:
    """Number the rows by what some columns hold, in order of appearance. A column with a role has no gaps."""
    codes = np.zeros(len(table.lines), int)
    for column in columns:
        own, names = pd.factorize(table.texts(column))
        if role and "" in names:
            raise ValueError(f"line {table.lines[names[own] == ''][0]} has no {role}.")
        codes = _pairs(codes, own)
    return codes


def _pairs(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    for other in others:
        first = pd.factorize(first * (other.max() + 1) + other)[0]
    return first


def _repeats(codes: np.ndarray) -> np.ndarray:
    """Which rows repeat an earlier one, given codes in order of appearance."""
    return np.diff(np.maximum.accumulate(codes), prepend=-1) == 0


def _runs(codes: np.ndarray) -> np.ndarray:
    return np.cumsum(np.diff(codes, prepend=codes[0]) != 0)


def _groups(
    table: Table, roles: Roles, times: np.ndarray | None, joints: np.ndarray, one_point: bool, options: Options
) -> np.ndarray:
    """Number each row's clip, and make sure that no clip holds a moment twice."""
    label, subject, clip = (_codes(table, roles[role], role) for role in ("label", "subject", "clip"))
    keys = _pairs(clip, subject, label)
    moments = None if times is None else _pairs(pd.factorize(times)[0], joints)
    _check_one_person(table, roles, clip, label, times, moments)
    if roles["clip"] and moments is None:
        if (again := _runs(keys) != keys).any():
            raise ValueError(
                f"a clip starts again at line {table.lines[again][0]}. {_advice(table, roles, keys, False)}"
            )
        return keys
    if moments is None or times is None:
        return _between_blank_lines(table, _runs(keys), bool(roles["label"]), options)
    steps = np.diff(times, prepend=times[0])
    by_joint = roles["joint"] and (np.diff(joints) == 0).mean() > 0.5
    # A clock that starts again need not show the same time twice.
    resets = np.zeros(len(steps), bool)
    if not roles["frame"] and not by_joint and (steps > 0).sum() > 3 * (steps < 0).sum():
        resets = (steps < -3 * np.median(steps[steps > 0])) & (np.diff(keys, prepend=-1) == 0)
    if not roles["clip"]:
        keys = _runs(keys)
        if resets.any() or _repeats(_pairs(keys, moments)).any():  # Frames start again with each clip.
            falls = steps < 0
            keys = _runs(keys + np.cumsum(falls & (joints == joints[0]) if by_joint else falls))
    elif roles["frame"] and (changed := keys != _pairs(clip, subject)).any():
        line, column = table.lines[changed][0], table.key(roles["label"][0])
        advice = f"columns={{'clip': [{', '.join(map(table.key, roles['clip']))}, {column}], 'label': {column}}}"
        # Clip numbers may start again in each class, but then their frames do too.
        if not _repeats(_pairs(clip, subject, moments)).any():
            raise ValueError(f"the label changes within a clip at line {line}. If that starts a clip, give {advice}.")
    if (twice := _repeats(_pairs(keys, moments))).any():
        cause = f"line {table.lines[twice][0]} repeats a frame or time of its clip"
        raise ValueError(f"{cause}. {_advice(table, roles, _pairs(keys, moments), one_point)}")
    if roles["clip"] and resets.any():
        advice = "Add the column that tells its takes apart to columns={'clip': [...]}, or sort its rows by time"
        raise ValueError(f"the time starts again within a clip at line {table.lines[resets][0]}. {advice}.")
    return keys


def _check_one_person(
    table: Table, roles: Roles, clip: np.ndarray, label: np.ndarray, times: Any, moments: Any
) -> None:
    """Refuse rows that take turns among people, and bodies that are seen at the same moment."""
    for column in roles["body"] + roles["subject"]:
        takes = _pairs(clip, label)
        people = _pairs(takes, _codes(table, [column]))
        turns = (np.diff(people) != 0) & (np.diff(takes) == 0)
        if times is None:
            several = turns.sum() > max(3, len(turns) / 4)
        elif column in roles["body"]:
            several = _repeats(_pairs(takes, moments)).sum() > _repeats(_pairs(people, moments)).sum()
        else:
            several = (turns & (np.diff(times) == 0)).sum() > 2
        if several:
            keys = ", ".join(map(table.key, [*roles["clip"], column]))
            raise ValueError(
                f"{SEVERAL_PEOPLE}: see column {table.key(column)}. Keep one person's rows"
                + (f", or give columns={{'clip': [{keys}]}} for a clip of each." if moments is not None else ".")
            )
    roles["spare"] += roles["body"]


def _advice(table: Table, roles: Roles, codes: np.ndarray, one_point: bool) -> str:
    """An option that tells the repeated rows apart, if a spare column does."""
    timed = bool(roles["order"] or roles["joint"])
    for column in roles["spare"]:
        own = _codes(table, [column])
        split = _pairs(codes, own)
        if own.max() < len(own) / 2 and not (_repeats(split) if timed else _runs(split) != split).any():
            in_turn = _runs(own)[-1] > 2 * own.max() or not roles["joint"]
            role = "joint" if one_point and in_turn else "clip"
            return (
                f"Tell its rows apart with columns={{'{role}': [{', '.join(map(table.key, [*roles[role], column]))}]}}."
            )
    if roles["order"] and not roles["joint"]:
        ignore = f"columns={{'ignore': {table.key(roles['order'][0])}}}"
        return f"If it shows several people or clips, add a clip column. If the clock is just coarse, give {ignore}."
    return "Add a column that tells clips apart, or one that numbers each clip's frames."


def _between_blank_lines(table: Table, runs: np.ndarray, labelled: bool, options: Options) -> np.ndarray:
    blocks = _runs(table.lines - np.arange(len(runs)))
    sizes = np.bincount(blocks)
    if labelled and len(sizes) > 1 and sizes.min() > 1 and _pairs(blocks, runs).max() == blocks.max():
        options.note("Clips were taken to end at blank lines.")
        return blocks
    sizes = np.bincount(_runs(table.lines - table.slots))
    if runs.any() or (len(sizes) > 3 and np.median(sizes) > 9):
        line = table.lines[(runs if runs.any() else blocks) > 0][0]
        raise ValueError(
            f"it is unclear where its clips end, as at line {line}: "
            f"add a clip column, or name it in columns={{'clip': ...}}. {_CLIP_A_ROW}"
        )
    return runs


def _frames(times: np.ndarray, keep_gaps: bool) -> np.ndarray:
    """Each row's frame, from 0. With `keep_gaps`, frame numbers that have no row are kept free."""
    moments, frames = np.unique(times, return_inverse=True)
    if not keep_gaps or len(moments) < 2 or (moments % 1).any():
        return frames
    steps = (moments - moments[0]).astype(int)
    return (steps // np.gcd.reduce(steps))[frames]


def _placed(points: Points, rows: np.ndarray, frames: np.ndarray, joints: np.ndarray, names: Any) -> Points:
    """Some rows' points, each at its frame and joint."""
    across = points.values.shape[1]
    shape = frames.max() + 1, len(names) if names else across
    if shape[0] * shape[1] > _SPARSEST * len(rows) * across + 10**6:
        raise ValueError("most of a clip's frames or joints have no row: check columns={'frame': ..., 'joint': ...}.")
    values, confidence = np.full((*shape, points.values.shape[2]), np.nan), np.ones(shape)
    at = frames[:, None], joints[rows, None] + np.arange(across)
    values[at] = points.values[rows]
    confidence[at] = 1 if points.confidence is None else points.confidence[rows]
    return Points(values, confidence, names, points.skeleton)


def _rows_as_joints(clip: Clip, skeleton: Skeleton) -> Clip:
    """Fold a single point's rows into frames, where the skeleton says that they are its joints in turn."""
    values, n_joints = clip.points.values, len(skeleton.joints)
    if values.shape[1] == 1 < n_joints and len(values) % n_joints == 0:
        clip.points = Points(values.reshape(-1, n_joints, values.shape[2]))
    return clip
