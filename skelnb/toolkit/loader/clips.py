"""Clips from a file's content: a wide table has a row for each frame, and a long one a row for each joint."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...layouts import HAND
from ...skeleton import Skeleton
from .headers import CLIP_A_ROW, SEVERAL_PEOPLE
from .joints import Points, checked, unnamed_points
from .options import Options
from .roles import Roles, assign
from .table import Table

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
    path: str = ""


def build(content: Any, path: str, options: Options) -> list[Clip]:
    """The clips in a table, an array or points, which lie at `path` below the data's folder."""
    if not isinstance(content, Table | Points):
        array = np.asarray(content)
        if array.dtype.kind not in "iuf" or array.size == 0:
            raise ValueError("it is empty, or not an array of numbers.")
        array = array.astype(float)
        content = Table(None, array, np.arange(len(array)) + 1) if array.ndim == 2 else unnamed_points(array, options)
    with np.errstate(invalid="ignore"):
        clips = _from_table(content, path, options) if isinstance(content, Table) else [Clip(path, content)]
        for clip in clips:
            clip.path, clip.points.values = path, checked(clip.points, options)
    return clips


def _from_table(table: Table, name: str, options: Options) -> list[Clip]:
    roles, points = assign(table, options, labelled="/" in name or options.labels is not None)
    times, joints, names = _times(table, roles, options), np.zeros(len(table.lines), int), points.names
    if roles["joint"]:
        if points.values.shape[1] not in (1, len(HAND.joints)):  # A row may be one of two hands.
            advice = f"columns={{'ignore': {table.key(roles['joint'][-1])}}}"
            raise ValueError(f"it has both a joint column and several joints a row. Give {advice}.")
        joints = _codes(table, roles["joint"], "joint")
        firsts = np.unique(joints, return_index=True)[1]
        names = [" ".join(cells) for cells in zip(*(table.texts(n)[firsts] for n in roles["joint"]), strict=True)]
        if points.values.shape[1] > 1:
            names = [f"{side} {n}" for side in names for n in points.names or range(len(HAND.joints))]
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
            f"or name the column that tells clips apart in columns={{'clip': ...}}. {CLIP_A_ROW}"
        )
    for what in table.left_out + [f"column {table.key(n)}" for n in roles["spare"]]:
        options.leave_out(what)
    return clips


def _times(table: Table, roles: Roles, options: Options) -> np.ndarray | None:
    """What orders the rows: the frame, the time, or a row number that starts again with each clip."""
    if not any(roles[role] for role in ("frame", "time", "clip", "label")):
        roles["frame"] = [n for n in roles["spare"] if n in table.words and _names_images(table.texts(n))][:1]
        roles["spare"] = [n for n in roles["spare"] if n not in roles["frame"]]
    for column in roles["frame"] or roles["time"][:1]:
        roles["spare"] += [n for n in roles["time"] if n != column]
        roles["order"] = [column]
        if table.is_text(column):  # Images' names go by their numbers, and dates by the file's order.
            codes = _codes(table, [column], "frame or time")
            numbers = [re.findall(r"\d+", text) for text in pd.unique(table.texts(column))]
            return (np.ravel(numbers) if {*map(len, numbers)} == {1} else np.arange(len(numbers))).astype(float)[codes]
        times = table.numbers([column])[:, 0]
        if not np.isfinite(times).all():
            raise ValueError(f"line {table.lines[~np.isfinite(times)][0]} has no frame or time.")
        return times
    plain = [n for n in roles["spare"] if n not in table.words]
    for column in [] if roles["clip"] or roles["joint"] else roles["index"][-1:] + plain[:4]:
        count = table.numbers([column])[:, 0]
        steps = np.diff(count)
        restarts = (steps < 0).any() and ((steps > 0) | (count[1:] == count[0])).all()
        if restarts and (steps == 1).mean() > (0.8 if column in plain else 0.5):
            roles["order"], roles["spare"] = [column], [n for n in roles["spare"] if n != column]
            options.note(f"Clips were taken to start where the count in column {table.key(column)} does.")
            return count
    return None


def _names_images(texts: np.ndarray) -> bool:
    return len(set(texts)) == len(texts) and all(re.fullmatch(r"\D*\d+\.(jpe?g|png)", text) for text in texts)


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
            several = (turns & (np.diff(times) == 0)).any()
        if several:
            keys = ", ".join(map(table.key, [*roles["clip"], column]))
            raise ValueError(
                f"{SEVERAL_PEOPLE}: see column {table.key(column)}. Keep one person's rows"
                + (f", or give columns={{'clip': [{keys}]}} for a clip of each." if moments is not None else ".")
            )
    for column in roles["spare"] if times is None else []:
        own = _codes(table, [column]) if re.search(r"(?i)\bid|hand|side", table.key(column)) else clip * 0
        if own.max() < 4 and np.count_nonzero(np.diff(own)) > max(3, 0.4 * len(own)):
            raise ValueError(
                f"its rows take turns by column {table.key(column)}. Add a column that numbers the frames."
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
            f"add a clip column, or name it in columns={{'clip': ...}}. {CLIP_A_ROW}"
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
    at = frames[:, None], joints[rows, None] * across + np.arange(across)
    values[at] = points.values[rows]
    confidence[at] = 1 if points.confidence is None else points.confidence[rows]
    return Points(values, confidence, names, points.skeleton)


def _rows_as_joints(clip: Clip, skeleton: Skeleton) -> Clip:
    """Fold a single point's rows into frames, where the skeleton says that they are its joints in turn."""
    values, n_joints = clip.points.values, len(skeleton.joints)
    if values.shape[1] == 1 < n_joints and len(values) % n_joints == 0:
        clip.points = Points(values.reshape(-1, n_joints, values.shape[2]))
    return clip
