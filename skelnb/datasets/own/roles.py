"""One role for every column of a table: a coordinate, a confidence, a key such as the label, or left out."""

import re
from collections import defaultdict
from functools import lru_cache

import numpy as np

from .headers import CONFIDENCE
from .joints import Points, few_whole_numbers, like_scores, unnamed_points
from .options import Options
from .table import Table

Roles = dict[str, list[int]]
_ID = "(id|idx|index|no|num|number|name)?"
_NAMES = {
    "clip": f"(clip|sequence|seq|recording|video|file|sample|take|trial|repetition|rep){_ID}|level0",
    "label": f"(label|class|action|gesture|activity|category|exercise){_ID}",
    "subject": f"(subject|subj|person|participant|performer|actor|user){_ID}",
    "body": f"(body|track|tracking|skeleton|player|individual){_ID}",
    "frame": f"frames?{_ID}|framecount",
    "time": "(time(stamp)?|elapsed(time)?)(s|sec|seconds|ms|us)?|t|seconds",
    "joint": f"(joint|landmark|keypoint|point|marker|bodypart){_ID}|jointtype",
    "group": f"(type|part|hand|handedness|side){_ID}",
    "index": "|index|unnamed0|coords",
}
_AXIS = f"(?P<axis>[xyzwvcp]|{CONFIDENCE})"
_SPELLINGS = (  # hip_x and HipX; x_hip and x0; hand_x0
    rf"(?P<a>.*?)[\W_]*{_AXIS}(?P<b>)",
    rf"(?P<a>)(?P<axis>{CONFIDENCE}|[xyzwvcp])[\W_]*(?P<b>.*)",
    rf"(?P<a>.*?[\W_]){_AXIS}[\W_]*(?P<b>\d.*|(?<=[\W_]).+)",
)
_NO_JOINT = r"(^|[\W_])(q|rot|vel|acc|b?box|ori)([\W_\d]|$)|quat|rotation|orientation|velocity|accel|gyro|bbox|euler"
_IN_IMAGE = "depth|colou?r|pixel|screen|2d"


@lru_cache(maxsize=8192)
def _bare(name: str) -> str:
    return re.sub(r"\s*[(\[](?![xyz\d]+[)\]])[^)\]]*[)\]]|[)\]]$", "", name, flags=re.IGNORECASE).strip()  # No unit.


@lru_cache(maxsize=8192)
def _usual_role(name: str) -> str | None:
    word = re.sub(r"[\W_]", "", _bare(name)).casefold()
    return next((role for role, pattern in _NAMES.items() if re.fullmatch(pattern, word)), None)


def assign(table: Table, options: Options, labelled: bool) -> tuple[Roles, Points]:
    """The key columns by role, and each row's points. `labelled` says that the label is known from elsewhere."""
    roles, width = _keys(table, options), table.values.shape[1]
    rest = sorted(set(range(width)).difference(*roles.values()))
    joints, spare = _coordinates(tuple(table.header), tuple(rest)) if table.header else ({}, rest)
    if list(joints) == [""] and not roles["joint"]:  # Columns x and y alone: an id beside them is the joint's.
        roles["joint"] = [n for n in spare if table.key(n).lower() in ("'id'", "'name'", "'idx'")][:1]
    if roles["joint"]:
        roles["joint"] = roles.pop("group") + roles["joint"] if "joint" not in options.columns else roles["joint"]
    spare = [n for n in sorted([*spare, *roles.pop("group", [])]) if n not in roles["joint"]]
    if joints:
        points = _named_points(table, joints)
    else:
        values, spare = _unnamed_columns(table, spare, roles, options)
        points = unnamed_points(table.numbers(values), options, one_joint=bool(roles["joint"]))
    for n in spare:
        if (
            not (roles["label"] or labelled)
            and table.is_text(n)
            and 1 < len(set(table.texts(n))) <= len(table.lines) / 2
        ):
            advice = f"give columns={{'label': {table.key(n)}}} or columns={{'ignore': {table.key(n)}}}"
            raise ValueError(f"column {table.key(n)} holds text of unknown use: {advice}.")
    roles["spare"] = spare
    return roles, points


def _keys(table: Table, options: Options) -> Roles:
    """Key columns as the user named them, or else by their usual names."""
    roles: Roles = defaultdict(list)
    names = [name.strip().casefold() for name in table.header or []]
    given = dict(options.columns)
    for role, name in (("label", options.labels), ("subject", options.subjects)):
        if isinstance(name, str) and name.casefold() in names:
            given[role] = [name]
    optional = [*given.pop("optional", []), *given.get("ignore", [])]
    for role, columns in given.items():
        for column in columns:
            if isinstance(column, str) and column.strip().casefold() in names:
                roles[role].append(names.index(column.strip().casefold()))
            elif isinstance(column, int) and -table.values.shape[1] <= column < table.values.shape[1]:
                roles[role].append(column % table.values.shape[1])
            elif column in optional:
                continue
            else:
                raise ValueError(f"it has no column {column!r}. Give a name from its header, or a position from 0.")
            options.met.add(column)
    taken, settled = set().union(*roles.values()), set(roles)
    for n, name in enumerate(table.header or []):
        usual = _usual_role(name)
        if usual is None or n in taken or usual in settled or (usual == "index" and table.is_text(n)):
            continue
        counts_rows = usual == "clip" and 1 < len(table.lines) == len(set(table.texts(n)))
        if not counts_rows and not (usual == "body" and table.is_text(n) and name.lower().startswith("skeleton")):
            roles[usual].append(n)
    for role in ("label", "subject", "frame"):
        worded = [n for n in roles[role] if table.is_text(n)]
        if len(roles[role]) == 2 and len(worded) == 1 and role not in given:  # Such as class_no and class_name.
            pairs = set(zip(*map(table.texts, roles[role]), strict=True))
            if all(len(set(side)) == len(pairs) for side in zip(*pairs, strict=True)):
                roles[role] = [n for n in roles[role] if (n in worded) != (role == "frame")]
        if len(roles[role]) > 1:
            choices = " or ".join(f"columns={{'{role}': {table.key(n)}}}" for n in roles[role])
            raise ValueError(f"several columns could be the {role}: choose with {choices}.")
    return defaultdict(list, {"group": [], **roles})


@lru_cache(maxsize=16)  # A folder's files mostly share a header.
def _coordinates(header: tuple[str, ...], columns: tuple[int, ...]) -> tuple[dict[str, dict[str, int]], list[int]]:
    """Each joint's columns by axis ("c" is its confidence), in the file's order; and the columns left over."""
    joints: dict[str, dict[str, int]] = {}
    left = list(columns)
    spare: list[int] = []
    while found := max((_spelt(header, left, pattern) for pattern in _SPELLINGS), key=len):
        left = sorted(set(left).difference(*(axes.values() for axes in found.values())))
        joints |= {name + "'" * (name in joints): axes for name, axes in found.items()}
    turning = {name for name, axes in joints.items() if "w" in axes}  # Quaternions, unless every joint has a w.
    # Beside named joints, x1, y1, x2 and y2 are the corners of a box.
    corners = {"1", "2"} if [name for name in joints if name.isdecimal()] == ["1", "2"] and len(joints) > 9 else set()
    others = {name for name in joints if re.search(_NO_JOINT, name, re.IGNORECASE)}
    others = others.union(*(names for names in (turning, corners) if joints.keys() - others - names))
    solid = any("z" in axes for name, axes in joints.items() if name not in others)
    for name, axes in list(joints.items()):
        if name in others or (solid and "z" not in axes and re.search(_IN_IMAGE, name, re.IGNORECASE)):
            spare += joints.pop(name).values()
        elif solid and "z" not in axes:
            left.insert(0, axes["x"])
        elif "w" in axes:
            spare.append(axes["w"])
    for n in left if joints else []:
        name, partial = _bare(header[n]), any(n == axes["x"] for axes in joints.values())
        like_one = re.search(r"(?i:[\W_\d][xyz]$|^[xyz][\W_\d])|[a-z][XYZ]$", name) or (
            "'" in joints and name.lower() in "xyz"
        )
        if partial or (like_one and not re.search(_NO_JOINT, name[:-1], re.IGNORECASE)):
            raise ValueError(f"column {header[n]!r} belongs to a joint that lacks an x, y or z column, or has two.")
    return dict(sorted(joints.items(), key=lambda item: item[1]["x"])), sorted(left + spare)


def _spelt(header: tuple[str, ...], columns: list[int], pattern: str) -> dict[str, dict[str, int]]:
    """The joints that have an x and a y in one way of spelling."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    names: dict[str, str] = {}
    for column in columns:
        if match := re.fullmatch(pattern, _bare(header[column]), re.IGNORECASE):
            name = re.sub(r"(?i)[\W_]*(position|(?<![a-z])pos(?![a-z])|coord\w*)[\W_]*", "", match["a"] + match["b"])
            axis = match["axis"].lower() if match["axis"].lower() in "xyzw" else "c"
            while axis != "c" and axis in found[name.casefold()]:  # x, y, z, x, y, z, ...
                name += "'"
            found[names.setdefault(name.casefold(), name).casefold()].setdefault(axis, column)
    return {names[key]: axes for key, axes in found.items() if {"x", "y"} <= axes.keys()}


def _named_points(table: Table, joints: dict[str, dict[str, int]]) -> Points:
    columns = [axes[axis] for axes in joints.values() for axis in "xyz" if axis in axes]
    values = table.numbers(columns).reshape(len(table.lines), len(joints), -1)
    scored = {n: axes["c"] for n, axes in enumerate(joints.values()) if "c" in axes and not table.is_text(axes["c"])}
    confidence = np.ones(values.shape[:2])
    confidence[:, list(scored)] = table.numbers(list(scored.values()))
    for axes in joints.values():
        if "c" in axes and table.is_text(axes["c"]):
            table.left_out.append(f"column {table.key(axes['c'])}")
    return Points(values[..., :2] if np.isnan(values[..., 2:]).all() else values, confidence, list(joints))


def _unnamed_columns(table: Table, rest: list[int], roles: Roles, options: Options) -> tuple[list[int], list[int]]:
    """The columns that are coordinates although no name says which, and the others. Finds unnamed keys too."""
    texts = [n for n in rest if table.is_text(n) and set(table.texts(n)) != {""}]
    values = [n for n in rest if n not in texts]
    stems = [re.sub(r"\d+", "", table.header[n]) for n in values] if table.header else [""] * len(values)
    stem = max(set(stems), key=stems.count, default="")
    if stems.count(stem) > len(stems) / 2 and not re.search("angle|dist", stem.lower()):  # 0, 1, 2 or f1, f2, f3.
        values = [n for n, own in zip(values, stems, strict=True) if own == stem]
    elif values and (options.skeleton or options.dims):
        options.leave_out("the header's names, which have no x and y: the columns were read in order")
    else:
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
        roles["label"], rest = texts, values
    if len(values) > 2:
        values = _without_counter(table, values, roles, options)
    return values, sorted(set(rest).difference(values, roles["frame"]))


def _without_counter(table: Table, columns: list[int], roles: Roles, options: Options) -> list[int]:
    """Take a first column that counts as the frame, and refuse an outer one that is like a time or a label."""
    block = table.numbers(columns)
    fractional, steps = (block[:, 1:-1] % 1 > 0).any(), np.diff(block[:, 0])
    spare = len(columns) % 6  # Otherwise the column may be needed as a coordinate.
    if len(steps) > 1 and np.median(steps) == 1 and (fractional or spare) and not roles["frame"]:
        roles["frame"] = columns[:1]
        return _without_counter(table, columns[1:], roles, options) if len(columns) > 3 else columns[1:]
    if options.skeleton and len(columns) % len(options.skeleton.joints) == 0:
        return columns
    steady = len(steps) > 8 and 0 < steps.max() < 3 * steps.min()
    if steady and (len(columns) % options.dims if options.dims else spare):
        advice = f"give columns={{'time': {table.key(columns[0])}}} if so, or else dims= or skeleton="
        raise ValueError(f"its first column may be a time: {advice}.")
    # A last column is a joint's confidence or state if earlier joints have one too.
    scored = any(len(columns) % n == 0 and len(columns) > n and like_scores(block[:, n - 1 :: n]) for n in (3, 4, 5, 7))
    for edge in [0] if scored else [0, -1]:
        lone_zero = edge == 0 and not block[:, 0].any() and block[:, 1].any()
        if fractional and (lone_zero or few_whole_numbers(block[:, edge])):
            raise ValueError(
                f"column {table.key(columns[edge])} holds a few whole numbers, so it may be a label and no coordinate. "
                f"Give it a role, as in columns={{'label': {table.key(columns[edge])}}}; "
                "the others are clip, subject, frame, joint and ignore."
            )
    return columns
