"""Compares regenerated tables with the committed ones."""

from pathlib import Path

import pandas as pd

TOLERANCE = 0.5  # Points. Rounding differs between processors, and can flip a near tie.
CNN_TOLERANCE = 5.0  # Training amplifies such differences to about the size of a change of seed.
# A class that is predicted once, rightly, has a precision of 100, and one never predicted has 0. So one clip can move
# the mean of 20 classes by 5 more points.
CNN_PRECISION_TOLERANCE = CNN_TOLERANCE + 5
_TIMINGS = ("_ms", "_s", "_speed_up")
_REMARKS = ("settings", "evidence", "verdict", "origin")  # They follow from numbers, or from timings.


def _rows(path: Path) -> pd.DataFrame:
    """The table's compared numbers, indexed by a description of each row."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    table = table[[name for name in table if not name.endswith(_TIMINGS) and name not in _REMARKS]]
    # Measurements are written with decimals; all else, whole numbers included, names the row.
    measured = [name for name in table if table[name].str.fullmatch(r"-?[\d.]*").all()]
    measured = [name for name in measured if not table[name].str.fullmatch(r"\d+").all()]
    keys = [
        ", ".join(f"{name}={cell}" for name, cell in row.items()) for _, row in table.drop(columns=measured).iterrows()
    ]
    repeats = pd.Series(keys).groupby(keys).cumcount()
    keys = [key + (f" #{n + 1}" if n else "") for key, n in zip(keys, repeats, strict=True)]
    return table[measured].replace("", "nan").astype(float).set_axis(keys)


def _tolerance(row: str, column: str) -> float:
    if "CNN" not in row:
        return TOLERANCE
    return CNN_PRECISION_TOLERANCE if column in ("precision", "F1") else CNN_TOLERANCE


def drifts(new: Path, committed: Path) -> list[str]:
    """A line for each row of a regenerated table that differs from the committed one."""
    if not committed.exists():
        return [f"{new.name}: no such table is committed."]
    ours, theirs = _rows(new), _rows(committed)
    found = [f"row [{key}] is new" for key in ours.index.difference(theirs.index)]
    found += [f"row [{key}] is missing" for key in theirs.index.difference(ours.index)]
    found += [f"column {name} is in one table only" for name in ours.columns.symmetric_difference(theirs.columns)]
    for key in ours.index.intersection(theirs.index):
        for column in ours.columns.intersection(theirs.columns):
            tolerance = _tolerance(key, column)
            now, before = ours.at[key, column], theirs.at[key, column]
            if not (abs(now - before) <= tolerance or (pd.isna(now) and pd.isna(before))):
                found.append(f"row [{key}]: {column} is {now:.2f}, committed {before:.2f} (tolerance {tolerance})")
    return [f"{new.name}: {line}" for line in found]
