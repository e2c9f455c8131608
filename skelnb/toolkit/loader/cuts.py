"""Which clip each row of a table belongs to: by a clip column, by frames that start again, or by blank lines.

Rows are handled as codes: whole numbers from 0, in order of appearance, that are equal where the rows' cells are.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .headers import CLIP_A_ROW, SEVERAL_PEOPLE
from .options import Options
from .roles import Roles
from .table import Table

STILL_POSES = "If each row is a still pose, give still=True."


def combined(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """One code for each combination of codes."""
    for other in others:
        if other.any():
            first = pd.factorize(first * (other.max() + 1) + other)[0] if first.any() else other
    return first


def seen_before(codes: np.ndarray) -> np.ndarray:
    return np.diff(np.maximum.accumulate(codes), prepend=-1) == 0


def runs(values: np.ndarray) -> np.ndarray:
    """A new code wherever the value changes."""
    return np.cumsum(np.diff(values, prepend=values[0]) != 0)


def key_codes(table: Table, columns: list[int], role: str) -> np.ndarray:
    """The codes of a role's columns, in which no cell may be empty."""
    for column in columns:
        if "" in table.names(column):
            raise ValueError(f"line {table.lines[table.texts(column) == ''][0]} has no {role}.")
    return combined(np.zeros(len(table), int), *map(table.codes, columns))


@dataclass
class Cutter:
    table: Table
    roles: Roles
    order: np.ndarray | None  # Each row's frame or time, if anything says it.
    joints: np.ndarray  # Each row's joint in a long table, and else zeros.
    one_point: bool  # Whether a row holds a single point.
    options: Options

    def __post_init__(self) -> None:
        self.clip = key_codes(self.table, self.roles["clip"], "clip")
        self.label = key_codes(self.table, self.roles["label"], "label")
        self.subject = key_codes(self.table, self.roles["subject"], "subject")
        self.keys = combined(self.clip, self.subject, self.label)

    @cached_property
    def moments(self) -> np.ndarray:
        """A code for each frame's joint, which no clip may hold twice."""
        return combined(pd.factorize(self.order)[0], self.joints)

    def clips(self) -> np.ndarray:
        """Each row's clip."""
        if self.options.still:
            if not self.roles["joint"]:
                return np.arange(len(self.table))
            return runs(self.keys) if self.order is None else combined(runs(self.keys), runs(self.order))
        self._check_one_person()
        if self.order is None:
            return self._by_unbroken_keys() if self.roles["clip"] else self._by_blank_lines()
        clips = self._by_clip_column() if self.roles["clip"] else self._by_restarts()
        # On a long table, sorting finds a repeat sooner than `combined` does.
        if not np.diff(np.sort(clips * (self.moments.max() + 1) + self.moments)).all():
            slots = combined(clips, self.moments)
            line = self.table.lines[seen_before(slots)][0]
            raise ValueError(f"line {line} repeats a frame or time of its clip. {self._advice(slots)}")
        if self.roles["clip"] and self._clock_resets.any():
            advice = "Add the column that tells its takes apart to columns={'clip': [...]}, or sort its rows by time"
            line = self.table.lines[self._clock_resets][0]
            raise ValueError(f"the time starts again within a clip at line {line}. {advice}.")
        return clips

    def _by_unbroken_keys(self) -> np.ndarray:
        if (again := runs(self.keys) != self.keys).any():
            raise ValueError(f"a clip starts again at line {self.table.lines[again][0]}. {self._advice(self.keys)}")
        return self.keys

    def _by_clip_column(self) -> np.ndarray:
        takes = combined(self.clip, self.subject)
        changed = self.keys != takes
        # Clip numbers may start again in each class, but then their frames do too.
        if self.roles["frame"] and changed.any() and not seen_before(combined(takes, self.moments)).any():
            label = self.table.key(self.roles["label"][0])
            advice = f"columns={{'clip': [{self._listed(self.roles['clip'])}, {label}], 'label': {label}}}"
            line = self.table.lines[changed][0]
            raise ValueError(f"the label changes within a clip at line {line}. If that starts a clip, give {advice}.")
        return self.keys

    def _by_restarts(self) -> np.ndarray:
        clips = runs(self.keys)
        if not self._clock_resets.any() and not seen_before(combined(clips, self.moments)).any():
            return clips
        falls = self._steps < 0
        return runs(clips + np.cumsum(falls & (self.joints == 0) if self._is_joint_by_joint else falls))

    def _by_blank_lines(self) -> np.ndarray:
        table = self.table
        keys = runs(self.keys)
        blocks = runs(table.lines - np.arange(len(table)))
        sizes = np.bincount(blocks)
        if self.roles["label"] and len(sizes) > 1 and sizes.min() > 1 and combined(blocks, keys).max() == blocks.max():
            self.options.note("Clips were taken to end at blank lines.")
            return blocks
        sizes = np.bincount(runs(table.lines - table.slots))  # Lines of empty cells are lost frames, and end nothing.
        if keys.any() or (len(sizes) > 3 and np.median(sizes) > 9):
            line = table.lines[(keys if keys.any() else blocks) > 0][0]
            raise ValueError(
                f"it is unclear where its clips end, as at line {line}: "
                f"add a clip column, or name it in columns={{'clip': ...}}. {STILL_POSES} {CLIP_A_ROW}"
            )
        return keys

    @cached_property
    def _steps(self) -> np.ndarray:
        assert self.order is not None
        return np.diff(self.order, prepend=self.order[0])

    @cached_property
    def _is_joint_by_joint(self) -> bool:
        """Whether a long table gives one joint's frames, and then the next one's."""
        return bool(self.roles["joint"] and (np.diff(self.joints) == 0).mean() > 0.5)

    @cached_property
    def _clock_resets(self) -> np.ndarray:
        """Where a clock that mostly runs forward jumps well back. It need not show the same time twice."""
        if self.roles["frame"] or self._is_joint_by_joint or (self._steps > 0).sum() <= 3 * (self._steps < 0).sum():
            return np.zeros(len(self.table), bool)
        usual = np.median(self._steps[self._steps > 0])
        return (self._steps < -3 * usual) & (np.diff(self.keys, prepend=-1) == 0)

    def _check_one_person(self) -> None:
        """Refuse rows that take turns among people or hands, and bodies that are seen at the same moment."""
        table, roles = self.table, self.roles
        for column in roles["body"] + roles["subject"]:
            takes = combined(self.clip, self.label)
            people = combined(takes, table.codes(column))
            turns = (np.diff(people) != 0) & (np.diff(takes) == 0)
            if self.order is None:
                several = turns.sum() > max(3, len(turns) / 4)
            elif column in roles["body"]:
                several = combined(people, self.moments).max() > combined(takes, self.moments).max()
            else:
                several = (turns & (self._steps[1:] == 0)).any()
            if several:
                each = f", or give columns={{'clip': [{self._listed([*roles['clip'], column])}]}} for a clip of each"
                advice = f"Keep one person's rows{each if self.order is not None else ''}"
                raise ValueError(f"{SEVERAL_PEOPLE}: see column {table.key(column)}. {advice}.")
        for column in roles["spare"] if self.order is None else []:
            is_id = re.search(r"(?i)\bid|hand|side", table.key(column)) and len(table.names(column)) <= 4
            if is_id and runs(table.codes(column))[-1] > max(3, 0.4 * len(table)):
                advice = "Add a column that numbers the frames"
                raise ValueError(f"its rows take turns by column {table.key(column)}. {advice}.")

    def _advice(self, codes: np.ndarray) -> str:
        """An option that tells apart the rows which share a code, if a spare column does."""
        table, roles = self.table, self.roles
        for column in roles["spare"] + roles["body"]:
            own = table.codes(column)
            parted = combined(codes, own)
            clashes = runs(parted) != parted if self.order is None else seen_before(parted)
            if own.max() < len(own) / 2 and not clashes.any():
                in_turn = runs(own)[-1] > 2 * own.max() or not roles["joint"]
                role = "joint" if self.one_point and self.order is not None and in_turn else "clip"
                return f"Tell its rows apart with columns={{'{role}': [{self._listed([*roles[role], column])}]}}."
        if roles["order"] and not roles["joint"]:
            ignore = f"columns={{'ignore': {table.key(roles['order'][0])}}}"
            return (
                f"If it shows several people or clips, add a clip column. If the clock is just coarse, give {ignore}."
            )
        return "Add a column that tells clips apart, or one that numbers each clip's frames."

    def _listed(self, columns: list[int]) -> str:
        return ", ".join(map(self.table.key, columns))
