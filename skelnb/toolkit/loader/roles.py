"""One role for every column of a table: a coordinate, a confidence, a key such as the label, or left out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from ...repair import like_scores
from ..trackers import TWO_HANDS
from .headers import CLIP_A_ROW, CONFIDENCE, refuse_lists
from .joints import Points, few_whole_numbers, unnamed_points
from .options import Options
from .table import Table

Roles = dict[str, list[int]]
_ID = "(id|idx|index|no|nr|num|number|name)?"
_NAMES = {
    "clip": f"(clip|sequence|seq|recording|video|file|sample|take|trial|repetition|rep){_ID}|(video|file)path|level0",
    "label": f"(label|class|action|gesture|activity|category|exercise){_ID}",
    "subject": f"(subject|subj|person|participant|performer|actor|user){_ID}",
    "body": f"(body|track|tracking|skeleton|player|individual){_ID}",
    "frame": f"frames?{_ID}|framecount",
    "time": "((relative)?time(stamp)?|elapsed(time)?)(s|sec|seconds|ms|us|ticks)?|t|seconds",
    "joint": f"(joint|landmark|lm|keypoint|kp|point|marker|bodypart){_ID}|jointtype",
    "group": f"(type|part|hand|handedness|side){_ID}",
    "index": "|index|unnamed0|coords",
}
_AXIS = f"(?P<axis>[xyzwvcp]|{CONFIDENCE})"
_SPELLINGS = (  # hip_x and HipX; x_hip and x0; hand_x0
    rf"(?P<a>.*?)[\W_]*{_AXIS}(?P<b>)",
    rf"(?P<a>)(?P<axis>{CONFIDENCE}|[xyzwvcp])[\W_]*(?P<b>.*)",
    rf"(?P<a>.*?[\W_]){_AXIS}[\W_]*(?P<b>\d.*|(?<=[\W_]).+)",
)
_NO_JOINT = (
    r"(^|[\W_])(q|rot|vel|acc|b?box|ori)([\W_\d]|$)"
    "|quat|rotation|orientation|euler|angles|velocity|accel|gyro|force|moment|power"
)
_IN_IMAGE = "depth|colou?r|pixel|screen|2d"
_SECOND_MEASURE = r"(?i)(^|[\W_]+)(world|px|pixels?|norm|raw|[vardgw])$|^world[\W_]+|[\W_]+world(?=[\W_])"
_UNLABELLED = r"(?i)\*\d+|unlabell?ed.*|min|max"  # Stray markers, and a box's corners.


@lru_cache(maxsize=8192)
def _bare(name: str) -> str:
    return re.sub(r"\s*[(\[](?![xyz\d]+[)\]])[^)\]]*[)\]]|[)\]]$", "", name, flags=re.IGNORECASE).strip()  # No unit.


@lru_cache(maxsize=8192)
def _usual_role(name: str) -> str | None:
    word = re.sub(r"[\W_]", "", _bare(name)).casefold()
    return next((role for role, pattern in _NAMES.items() if re.fullmatch(pattern, word)), None)


def assign(table: Table, options: Options, labelled: bool) -> tuple[Roles, Points]:
    """The key columns by role, and each row's points. `labelled` says that the label is known from elsewhere."""
    roles = _keys(table, options)
    rest = sorted(set(range(table.values.shape[1])).difference(*roles.values()))
    joints, spare = _coordinates(tuple(table.header), tuple(rest)) if table.header else ({}, rest)
    moments = [re.search(r"(?i)(?<![a-z])(?:f|frame|t)_?(\d+)", name) for name in joints]
    if all(moments) and 5 < len({match[1] for match in moments if match}) <= len(joints) / 2:
        raise ValueError(f"its columns are named for frames, such as {next(iter(joints))!r}. {CLIP_A_ROW}")
    if list(joints) == [""] and not roles["joint"]:  # Columns x and y alone: a name or id beside them is the joint's.
        roles["joint"] = [n for key in ("'name'", "'id'", "'idx'") for n in spare if table.key(n).lower() == key]
        roles["joint"] = [n for n in roles["joint"] if len(table.names(n)) > 1][:1]
    sides = [n for n in roles["group"] + roles["label"] if _parts_hands(table, n, roles, options)][:1]
    if "joint" not in options.columns and (sides or roles["joint"]):
        worded = [n for n in roles["group"] if table.is_text(n)]  # A hand's number changes when the other appears.
        roles["joint"] = (sides or worded or roles["group"]) + roles["joint"]
        roles["label"] = [n for n in roles["label"] if n not in sides]
    spare = sorted({*spare, *roles["group"]} - {*roles["joint"]})
    if joints:
        points = _named_points(table, joints)
    else:
        values, spare = _unnamed_columns(table, spare, roles, options)
        points = unnamed_points(table.numbers(values), options, one_joint=roles["joint"] not in ([], sides))
    for n in [] if roles["label"] or labelled else spare:
        kinds = {text.lower() for text in table.names(n)} if table.is_text(n) else set()
        if 1 < len(kinds) <= len(table) / 2 and not (n in roles["group"] and kinds <= {"left", "right", ""}):
            advice = f"give columns={{'label': {table.key(n)}}} or columns={{'ignore': {table.key(n)}}}"
            raise ValueError(f"column {table.key(n)} holds text of unknown use: {advice}.")
    roles["spare"] = spare
    return roles, points


def _parts_hands(table: Table, column: int, roles: Roles, options: Options) -> bool:
    """Whether a column says which hand a row shows, where a frame may have rows of both."""
    if column not in table.words or not {text.lower() for text in table.names(column)} <= {"left", "right"}:
        return False
    if options.skeleton == TWO_HANDS and column in roles["group"]:
        return True
    times = roles["frame"] or roles["time"]
    sides = table.codes(column)
    keys = [table.codes(n) for n in times + roles["clip"] + roles["subject"]]
    return bool(times and np.all([sides[1:] != sides[:-1], *(key[1:] == key[:-1] for key in keys)], axis=0).any())


def _given_columns(options: Options, header: list[str] | None, width: int) -> Iterator[tuple[str, Any, int | None]]:
    """Each role and column that the user named, and its position if the table has it."""
    names = [name.strip().casefold() for name in header or []]
    given = {role: columns for role, columns in options.columns.items() if role != "optional"}
    for role, name in (("label", options.labels), ("subject", options.subjects)):
        if isinstance(name, str) and name.casefold() in names:
            given[role] = [name]
    for role, columns in given.items():
        for column in columns:
            if isinstance(column, int):
                yield role, column, column % width if -width <= column < width else None
            else:
                yield role, column, names.index(name) if (name := column.strip().casefold()) in names else None


def key_columns(options: Options, header: list[str] | None, width: int) -> dict[int, str]:
    """The role that each column may have, as far as names tell before the table is parsed."""
    usual = {n: role for n, name in enumerate(header or []) if (role := _usual_role(name))}
    return usual | {n: role for role, _, n in _given_columns(options, header, width) if n is not None}


def _keys(table: Table, options: Options) -> Roles:
    """Key columns as the user named them, or else by their usual names."""
    roles: Roles = defaultdict(list)
    for role, column, n in _given_columns(options, table.header, table.values.shape[1]):
        if n is not None:
            roles[role].append(n)
            options.met.add(column)
        elif role != "ignore" and column not in options.columns.get("optional", []):
            raise ValueError(f"it has no column {column!r}. Give a name from its header, or a position from 0.")
    given = set(roles)
    taken = set().union(*roles.values())
    for n, name in enumerate(table.header or []):
        usual = _usual_role(name)
        if usual is None or n in taken or usual in given or (usual == "index" and table.is_text(n)):
            continue
        counts_rows = usual == "clip" and 1 < len(table) == len(table.names(n))
        if not counts_rows and not (usual == "body" and table.is_text(n) and name.lower().startswith("skeleton")):
            roles[usual].append(n)
    for role in ("label", "subject", "frame", "joint"):
        worded = [n for n in roles[role] if table.is_text(n)]
        if len(roles[role]) == 2 and len(worded) == 1 and role not in given:  # Such as class_no and class_name.
            pairs = set(zip(*map(table.codes, roles[role]), strict=True))
            if all(len(set(side)) == len(pairs) for side in zip(*pairs, strict=True)):
                roles[role] = [n for n in roles[role] if (n in worded) != (role == "frame")]
        if len(roles[role]) > 1 and role != "joint":
            choices = " or ".join(f"columns={{'{role}': {table.key(n)}}}" for n in roles[role])
            raise ValueError(f"several columns could be the {role}: choose with {choices}.")
    return roles


@lru_cache(maxsize=16)  # A folder's files mostly share a header.
def _coordinates(header: tuple[str, ...], columns: tuple[int, ...]) -> tuple[dict[str, dict[str, int]], list[int]]:
    """Each joint's columns by axis ("c" is its confidence), in the file's order; and the columns left over."""
    joints: dict[str, dict[str, int]] = {}
    left = list(columns)
    spare: list[int] = []
    while found := max((_spelt(header, left, pattern) for pattern in _SPELLINGS), key=len):
        left = sorted(set(left).difference(*(axes.values() for axes in found.values())))
        joints |= {name + "'" * (name in joints): axes for name, axes in found.items()}
    others = _no_joints(joints, [header[n].lower() for n in left])
    solid = any("z" in axes for name, axes in joints.items() if name not in others)
    for name, axes in list(joints.items()):
        if name in others or (solid and "z" not in axes and re.search(_IN_IMAGE, name, re.IGNORECASE)):
            spare += joints.pop(name).values()
        elif solid and "z" not in axes:
            left.insert(0, axes["x"])
        elif "w" in axes:
            spare.append(axes["w"])
    for n in left if joints else []:
        name = _bare(header[n])
        partial = any(n == axes["x"] for axes in joints.values())
        like_one = re.search(r"(?i:[\W_\d][xyz]$|^[xyz][\W_\d])|[a-z][XYZ]$", name) or (
            "'" in joints and name.lower() in "xyz"
        )
        if partial or (like_one and not re.search(_NO_JOINT, name[:-1], re.IGNORECASE) and name[-1] != "'"):
            raise ValueError(f"column {header[n]!r} belongs to a joint that lacks an x, y or z column, or has two.")
    return dict(sorted(joints.items(), key=lambda item: item[1]["x"])), sorted(left + spare)


def _no_joints(joints: dict[str, dict[str, int]], other_columns: list[str]) -> set[str]:
    """The names that have an x and a y, but are a rotation, a box, or the same joints measured a second way."""
    words = {name: re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower() for name in joints}
    others = {name for name in joints if re.search(_NO_JOINT, words[name])}
    turning = {name for name, axes in joints.items() if "w" in axes}  # Quaternions, unless every joint has a w.
    boxes = {name for name in joints if re.fullmatch(_UNLABELLED, name)}
    if {"width", "height"} <= {*other_columns} or {"w", "h"} <= {*other_columns}:
        boxes |= {name for name in joints if words[name] in ("", "c", "center", "centre")}
    if [name for name in joints if name.isdecimal()] == ["1", "2"] and len(joints) > 9:  # x1, y1, x2, y2
        boxes |= {"1", "2"}
    others = others.union(*(names for names in (turning, boxes) if joints.keys() - others - names))
    bases = {name: re.sub(_SECOND_MEASURE, "", words[name]) for name in joints.keys() - others}
    twins = {name for name, base in bases.items() if base != words[name]}
    plain = {re.sub(r"(^|[\W_]+)(t|p|pos)$", "", words[name]) for name in bases.keys() - twins}
    return others | twins if {bases[name] for name in twins} == plain else others


def _spelt(header: tuple[str, ...], columns: list[int], pattern: str) -> dict[str, dict[str, int]]:
    """The joints that have an x and a y in one way of spelling."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    names: dict[str, str] = {}
    for column in columns:
        match = re.fullmatch(pattern, _bare(header[column]), re.IGNORECASE)
        if match and not match[0].endswith("'"):  # Vicon's X' is a velocity.
            name = re.sub(r"(?i)[\W_]*(position|(?<![a-z])pos(?![a-z])|coord\w*)[\W_]*", "", match["a"] + match["b"])
            axis = match["axis"].lower() if match["axis"].lower() in "xyzw" else "c"
            while axis != "c" and axis in found[name.casefold()]:  # x, y, z, x, y, z, ...
                name += "'"
            found[names.setdefault(name.casefold(), name).casefold()].setdefault(axis, column)
    return {names[key]: axes for key, axes in found.items() if {"x", "y"} <= axes.keys()}


def _named_points(table: Table, joints: dict[str, dict[str, int]]) -> Points:
    columns = [axes[axis] for axes in joints.values() for axis in "xyz" if axis in axes]
    values = table.numbers(columns).reshape(len(table), len(joints), -1)
    scored = {n: axes["c"] for n, axes in enumerate(joints.values()) if "c" in axes and not table.is_text(axes["c"])}
    values = values[..., :2] if np.isnan(values[..., 2:]).all() else values
    if not any("c" in axes for axes in joints.values()):
        return Points(values, names=list(joints))
    confidence = np.ones(values.shape[:2])
    confidence[:, list(scored)] = table.numbers(list(scored.values()))
    for n, axes in enumerate(joints.values()):
        if "c" in axes and n not in scored:  # Kinect's states, in words.
            confidence[:, n] = [text.lower() not in ("nottracked", "none") for text in table.texts(axes["c"])]
    return Points(values, confidence, list(joints))


def _unnamed_columns(table: Table, rest: list[int], roles: Roles, options: Options) -> tuple[list[int], list[int]]:
    """The columns that are coordinates although no name says which, and the others. Finds unnamed keys too."""
    texts = [n for n in rest if table.is_text(n) and set(table.names(n)) != {""}]
    values = [n for n in rest if n not in texts]
    stems = [re.sub(r"\d+", "", table.header[n]) for n in values] if table.header else [""] * len(values)
    stem = max(set(stems), key=stems.count, default="")
    if stems.count(stem) > len(stems) / 2 and not re.search("angle|dist", stem.lower()):  # 0, 1, 2 or f1, f2, f3.
        values = [n for n, own in zip(values, stems, strict=True) if own == stem]
    elif values and (options.skeleton or options.dims):
        options.leave_out("the header's names, which have no x and y: the columns were read in order")
    else:
        refuse_lists(table.names(n)[-1] for n in texts)
        names = ", ".join(map(table.key, rest[:3]))
        raise ValueError(
            f"its header ({names}, ...) names no x and y. Name columns as in hip_x, HipX, x_hip or x0; "
            "or, if they are coordinates in order, give dims= or skeleton=."
        )
    if table.header is None and texts:
        if len(texts) > 1 or roles["label"]:
            raise ValueError(
                f"it has no header: say what the text in columns {texts} is, as in columns={{'label': 0}}."
            )
        roles["label"] = texts
        rest = values
    if len(values) > 2:
        values = _without_counter(table, values, roles, options)
    return values, sorted(set(rest).difference(values, roles["frame"]))


def _without_counter(table: Table, columns: list[int], roles: Roles, options: Options) -> list[int]:
    """Take a first column that counts as the frame, and refuse an outer one that is like a time or a label."""
    block = table.numbers(columns)
    block[np.isinf(block)] = np.nan
    fractional = (block[:, 1:-1] % 1 > 0).any()
    steps = np.diff(block[:, 0])
    spare = len(columns) % 6  # Otherwise the column may be needed as a coordinate.
    counts = len(steps) > 1 and np.median(steps) == 1 and (steps < 0).mean() < 0.25  # Labels in turn restart often.
    if counts and (fractional or spare) and not roles["frame"]:
        roles["frame"] = columns[:1]
        return _without_counter(table, columns[1:], roles, options) if len(columns) > 3 else columns[1:]
    if options.skeleton and len(columns) % len(options.skeleton.joints) == 0:
        return columns
    steady = len(steps) > 8 and 0 < steps.max() < 3 * steps.min()
    if steady and (len(columns) % options.dims if options.dims else spare):
        other = "".join(f", or else dims={n}" for n in (2, 3) if len(columns) % n == 0 and not options.skeleton)
        raise ValueError(f"its first column may be a time: give columns={{'time': {table.key(columns[0])}}}{other}.")
    # A last column is a joint's confidence or state if earlier joints have one too.
    scored = any(len(columns) % n == 0 and len(columns) > n and like_scores(block[:, n - 1 :: n]) for n in (3, 4, 5, 7))
    for edge in [0] if scored else [0, -1]:
        if _is_like_a_label(block[:, edge], block[:, 1:-1], is_first=edge == 0):
            raise ValueError(
                f"column {table.key(columns[edge])} holds a few whole numbers, so it may be a label and no coordinate. "
                f"Give it a role, as in columns={{'label': {table.key(columns[edge])}}}; "
                "the others are clip, subject, frame, joint and ignore."
            )
    return columns


def _is_like_a_label(column: np.ndarray, others: np.ndarray, is_first: bool) -> bool:
    """Whether a column holds whole numbers that are unlike the coordinates beside it."""
    if (column % 1 > 0).any() or np.isnan(column).all():
        return False
    if not column.any():  # A joint at the origin has a y of zero too, and one that was never seen may be the last.
        return is_first and bool(others[:, 0].any()) and bool(others.any(axis=0).mean() > 0.5)
    if (others % 1 > 0).any():
        return few_whole_numbers(column) or ((others % 1 > 0) | (others == 0)).mean() > 0.9 and np.nanmax(column) < 100
    # Among whole pixels, a label is the column that is small, or that stands still while they move.
    changes = [np.count_nonzero(np.diff(np.nan_to_num(values), axis=0)) / values.size for values in (column, others)]
    is_small = 4 * np.nanmax(np.abs(column)) < np.median(np.abs(np.nan_to_num(others)))
    is_steady = 4 * changes[0] < changes[1]
    return is_first and len(set(column)) <= max(len(column) / 2, 4) and bool(is_small or is_steady)
