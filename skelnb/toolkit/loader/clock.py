"""A recording's frames a second, from its column of times."""

import re

import numpy as np
import pandas as pd

from .headers import number
from .table import Table

# Each unit's names in a header, its length in seconds, and the rates that it may give where no header names it.
_UNITS = (
    ("s|secs?|seconds", 1.0, (1.5, 2000)),
    ("ms|msec|millis(econds)?", 1e-3, (4, 125)),
    ("us|usec|microseconds", 1e-6, (4, 125)),
    ("100 ?ns", 1e-7, (4, 125)),  # Windows's ticks, as Kinect v2 gives them.
    ("ns|nanoseconds", 1e-9, (4, 125)),
)
_PAUSE = 5  # A step this many times the usual one is a break in the recording.


def read_clock(table: Table, column: int) -> np.ndarray:
    """Each row's time: in seconds if the column holds dates or times of day, and else in the column's own unit."""
    if column not in table.words:
        return table.values[:, column]
    if not table.is_text(column):  # An odd cell is no reason to refuse a file whose frames are numbered.
        return np.array([number(name) for name in table.names(column)], float)[table.codes(column)]
    dates = pd.to_datetime(pd.Series(table.names(column)), errors="coerce", format="mixed", utc=True)
    return (dates - dates.min()).dt.total_seconds().to_numpy(float)[table.codes(column)]


def frame_rate(times: np.ndarray, frames: np.ndarray, name: str) -> float | None:
    """The rate that the rows' times and frames give, or None if the column of this name is no credible clock."""
    frames, firsts = np.unique(frames, return_index=True)
    steps = np.diff(times[firsts])
    if not (steps > 0).any():
        return None
    usual = (steps >= 0) & (steps <= _PAUSE * np.median(steps[steps > 0]))
    per_unit = float(np.diff(frames)[usual].sum() / steps[usual].sum())
    for names, seconds, _ in _UNITS:
        if re.search(rf"(?i)([\W_]|time|stamp)({names})\W*$", name) and not name.lower().endswith(("times", "stamps")):
            return per_unit / seconds
    return next((per_unit / seconds for _, seconds, (low, high) in _UNITS if low <= per_unit / seconds <= high), None)
