"""What each column of a table is for."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from .cells import Cells
from .joints import natural

_NAMES = {
    "clip": "clip|sequence|seq|recording|video|file|sample|take|trial|repetition|rep",
    "label": "label|class|action|gesture|activity|category|exercise",
    "subject": "subject|subj|person|participant|performer|actor|user",
    "frame": "frame",
    "time": "time(stamp)?(s|sec|ms|us)?|t",
    "joint": "joint|landmark|keypoint|point",
    "ignore": "|index|unnamed0",
}


def _bare(name: str) -> str:
    return re.sub(r"\s*[(\[].*?[)\]]", "", name).strip()  # Without a unit.


def find_roles(cells: Cells, given: Mapping[str, Any]) -> dict[str, list[int]]:
    """The columns that have each role: as given, else by name, else by what an unnamed column holds."""
    width = cells.rows.shape[1]
    header = [re.sub(r"[\W_]", "", _bare(name)).casefold() for name in cells.header or []]
    roles: dict[str, list[int]] = {}
    for role, columns in given.items():
        if role not in _NAMES:
            raise ValueError(f"columns= has no role {role!r}. The roles are: {', '.join(_NAMES)}.")
        roles[role] = [_locate(c, cells) for c in (columns if isinstance(columns, list | tuple) else [columns])]
    taken = {column for columns in roles.values() for column in columns}
    for role, names in _NAMES.items():
        pattern = f"({names})" + ("" if role in ("ignore", "time") else "(id|idx|index|no|num|number|name)?")
        named = [n for n, name in enumerate(header) if re.fullmatch(pattern, name) and n not in taken]
        roles[role] = roles.get(role, []) + named if role == "ignore" else roles.get(role, named)
    for role in ("label", "subject", "frame"):
        if len(roles[role]) > 1:
            raise ValueError(f"several columns could be the {role}: choose with columns={{'{role}': NAME}}.")
    if cells.header is None:
        texts = [n for n in range(width) if n not in taken and cells.is_text(n)]
        if len(texts) > 1 or (texts and roles["label"]):
            raise ValueError("it has no header: say what its text is, as in columns={'clip': 0, 'label': 1}.")
        roles["label"] += texts
        first = min(set(range(width)) - taken - set(texts), default=0)
        counts = len(cells.rows) > 2 and np.median(np.diff(cells.numbers([first])[:, 0])) == 1
        spare = (width - len(taken) - len(texts)) % 6  # Otherwise the column is needed as a coordinate.
        if counts and spare and not roles["frame"]:
            roles["frame"] = [first]
    return roles


def _locate(column: int | str, cells: Cells) -> int:
    names = [name.casefold() for name in cells.header or []]
    if isinstance(column, str) and column.casefold() in names:
        return names.index(column.casefold())
    if isinstance(column, int) and 0 <= column < cells.rows.shape[1]:
        return column
    raise ValueError(f"it has no column {column!r}. Give a name from its header, or a position from 0.")


def find_coordinates(header: list[str], columns: list[int]) -> dict[str, list[int]]:
    """Each joint's x, y and perhaps z column, from names like hip_x, HipX, x0 or x_hip."""
    for pattern in (r"(?P<joint>.*?)[\W_]*(?P<axis>[xyz])", r"(?P<axis>[xyz])[\W_]*(?P<joint>.*)"):
        axes: dict[str, dict[str, int]] = defaultdict(dict)
        for column in columns:
            if match := re.fullmatch(pattern, _bare(header[column]), re.IGNORECASE):
                joint, axis = match["joint"].casefold(), match["axis"].lower()
                while axis in axes[joint]:  # x, y, z, x, y, z, ...
                    joint += "'"
                axes[joint][axis] = column
        joints = {
            joint: [found[axis] for axis in "xyz" if axis in found]
            for joint, found in axes.items()
            if {"x", "y"} <= found.keys()
            and not re.search(r"([\W_]q|quat|quaternion|rot|rotation|orientation)$", joint)
        }
        if joints:
            # Anything that looks like a coordinate but fits no joint would be lost without a word.
            for joint, found in axes.items():
                name = _bare(header[min(found.values())])
                odd = joint not in joints and len(found) < 3 and re.search(r"[\W_\d][xyz]$|^[xyz][\W_\d]", name, re.I)
                if odd or (joint in joints and len(found) < max(map(len, joints.values()))):
                    raise ValueError(f"column {name!r} belongs to a joint that lacks an x, y or z column.")
            return {joint: joints[joint] for joint in in_joint_order(list(joints))}
    return {}


def in_joint_order(names: list[str]) -> list[str]:
    """Joints that differ only by a number sort by it; others keep their order."""
    return sorted(names, key=natural) if len({re.sub(r"\d+", "", name) for name in names}) == 1 else names
