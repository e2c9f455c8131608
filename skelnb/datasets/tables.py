"""Clips from a table: wide (a row a frame) or long (a row a joint)."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..layouts import MEDIAPIPE
from ..skeleton import Skeleton
from .cells import Cells, read_cells
from .columns import find_coordinates, find_roles, in_joint_order
from .dataset import Recording
from .joints import to_joints


def read_table(
    text: str, name: str, skeleton: Skeleton | None, dims: int | None, columns: Mapping[str, Any]
) -> tuple[list[Recording], list[str] | None]:
    """The table's recordings, and its joints' names if it gives them."""
    cells = read_cells(text)
    roles = find_roles(cells, columns)
    rest = [n for n in range(cells.rows.shape[1]) if not any(n in found for found in roles.values())]
    if cells.header and not roles["label"]:  # The labels may go by a name that we do not know.
        for n in (n for n in rest if cells.is_text(n) and len(set(cells.texts(n))) > 1):
            advice = "name it in columns={'label': ...} or columns={'ignore': [...]}"
            raise ValueError(f"column {cells.header[n]!r} holds text of unknown use: {advice}.")
    values, names = _values(cells, rest, skeleton, dims, is_long=bool(roles["joint"]))
    timing = [n for n in roles["frame"] or roles["time"][:1] if roles["frame"] or not cells.is_text(n)]
    times = _keys(cells, timing[0], "frame", numeric=True) if timing else np.arange(len(values), dtype=float)
    joints = np.zeros(len(values), int)
    if roles["joint"]:
        if not timing or values.shape[1] != 1:
            raise ValueError("a table with a joint column needs x, y and a frame column: see columns={'frame': ...}.")
        labels = _keys(cells, roles["joint"][0], "joint")
        names = in_joint_order(list(pd.unique(labels)))
        joints = pd.Index(names).get_indexer(labels)
    if _is_mediapipe(names, cells.header):
        names = MEDIAPIPE.joints

    keys = pd.DataFrame({n: _keys(cells, n, role) for role in ("label", "subject", "clip") for n in roles[role]})
    if not roles["clip"]:
        keys["part"] = _boundaries(cells, keys, times if timing else None, joints, bool(roles["label"]))
    elif roles["frame"]:
        _check_one_label_a_clip(keys.assign(frame=times, joint=joints), roles, cells)
    groups = keys.groupby(list(keys), sort=False).ngroup().to_numpy()
    recordings = []
    for rows in np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1]):
        label, subject = (keys.at[rows[0], roles[role][0]] if roles[role] else None for role in ("label", "subject"))
        title = " ".join(keys.loc[rows[0], roles["clip"]]) or f"at line {cells.lines[rows[0]]}"
        twice = pd.DataFrame({"time": times[rows], "joint": joints[rows]}).duplicated().to_numpy()
        if twice.any() and (roles["frame"] or roles["joint"]):
            line = cells.lines[rows[twice][0]]
            raise ValueError(f"line {line} repeats a frame of its clip. Tell clips apart with columns={{'clip': ...}}.")
        if roles["joint"]:
            frames = np.unique(times[rows], return_inverse=True)[1]
            if (frames.max() + 1) * (joints.max() + 1) > 20 * len(rows):
                raise ValueError(f"most frames of clip {title} lack most joints: check columns={{'frame': ...}}.")
            clip = np.full((frames.max() + 1, joints.max() + 1, values.shape[2]), np.nan)
            clip[frames, joints[rows]] = values[rows, 0]
        else:
            clip = values[rows[np.argsort(times[rows], kind="stable")]]
        recordings.append(Recording(f"{name}, clip {title}" if groups.any() else name, clip, label, subject))
    return recordings, names


def _values(
    cells: Cells, rest: list[int], skeleton: Skeleton | None, dims: int | None, is_long: bool
) -> tuple[np.ndarray, list[str] | None]:
    named = find_coordinates(cells.header, rest) if cells.header else {}
    if not named:
        values = cells.numbers(rest)
        if values.shape[1] % 6 and len(values) > 9 and (np.diff(values[:, 0]) > 0).all() and not (skeleton or dims):
            raise ValueError("its first column may be a time: give columns={'time': 0} if so, or else dims=.")
        return to_joints(values, None if is_long else skeleton, dims)
    values = cells.numbers([n for axes in named.values() for n in axes]).reshape(len(cells.rows), len(named), -1)
    if np.isnan(values[..., 2:]).all():
        values = values[..., :2]
    if values.shape[2] < (dims or 2):
        raise ValueError("dims=3 was given, but it has no z column.")
    return values[..., : dims or 3], list(named)


def _keys(cells: Cells, column: int, role: str, numeric: bool = False) -> np.ndarray:
    keys = cells.numbers([column])[:, 0] if numeric else cells.texts(column)
    if (empty := np.isnan(keys) if numeric else keys == "").any():
        raise ValueError(f"line {cells.lines[empty][0]} has no {role}.")
    return keys


def _check_one_label_a_clip(keys: pd.DataFrame, roles: dict[str, list[int]], cells: Cells) -> None:
    """Clip numbers may start again in each class, but then their frames do too."""
    clip = list({*roles["clip"], *roles["subject"]})
    if roles["label"] and not keys.duplicated([*clip, "frame", "joint"]).any():
        changed = keys[roles["label"][0]] != keys.groupby(clip)[roles["label"][0]].transform("first")
        if changed.any():
            advice = "If that starts a new clip, list both columns in columns={'clip': [...]}"
            raise ValueError(f"the label changes within a clip at line {cells.lines[changed][0]}. {advice}.")


def _is_mediapipe(names: list[str] | None, header: list[str] | None) -> bool:
    numbers = [re.sub(r"\D", "", name) for name in names or []]
    numbered = numbers in ([str(n) for n in range(33)], [str(n) for n in range(1, 34)])
    return numbered and bool(re.search(r"landmark|visibility|\bv\d", " ".join(header or []), re.IGNORECASE))


def _boundaries(cells: Cells, keys: pd.DataFrame, times: np.ndarray | None, joints: np.ndarray, labelled: bool) -> Any:
    """Number the clips of a table with no clip column: by frames that start again, else by blank lines."""
    changes = keys.ne(keys.shift()).any(axis=1).cumsum().to_numpy() if keys.size else np.zeros(len(joints), int)
    sizes = np.bincount(cells.blocks)
    if times is not None:
        if not pd.DataFrame({"time": times, "joint": joints}).duplicated().any() and changes.max() <= 1:
            return np.zeros(len(joints), int)
        return changes + np.cumsum(np.diff(times, prepend=times[0]) < 0)
    separated = len(sizes) > 1 and np.median(sizes) > 1
    if labelled and separated and len(set(zip(cells.blocks, changes, strict=True))) == len(sizes):
        return cells.blocks
    if changes.max() > 1 or (len(sizes) > 3 and np.median(sizes) > 9):
        raise ValueError("it is unclear where its clips end: add a clip column, or name it in columns={'clip': ...}.")
    return np.zeros(len(joints), int)
