"""Compares a run's results with the committed ones, by what each table declares of its columns."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from .. import results


def _keyed(path: Path, record: dict[str, Any]) -> pd.DataFrame:
    """The table, indexed by a description of each row."""
    table, measures = results.read_csv(path), record["measures"]
    others = {*measures, *measures.values(), *record["remarks"], "settings", "origin"}
    names = table[[column for column in table if column not in others]]
    keys = pd.Series([", ".join(f"{k}={v}" for k, v in row.items() if pd.notna(v)) for row in names.to_dict("records")])
    repeats = keys.groupby(keys).cumcount()
    return table.set_axis([key + (f" #{n + 1}" if n else "") for key, n in zip(keys, repeats, strict=True)])


def _agree(now: Any, before: Any, tolerance: float) -> bool:
    if pd.isna(now) or pd.isna(before):
        return pd.isna(now) and pd.isna(before)
    if isinstance(now, str | bool) or isinstance(before, str | bool):
        return now == before
    return abs(now - before) <= tolerance + 1e-9


def table_drifts(new: Path, committed: Path, record: dict[str, Any]) -> Iterator[str]:
    """A line for each difference. Tolerances are the committed table's, so a run cannot loosen its own check."""
    ours, theirs = _keyed(new, record), _keyed(committed, record)
    yield from (f"column {name} is in one table only" for name in ours.columns.symmetric_difference(theirs.columns))
    yield from (f"row [{key}] is new" for key in ours.index.difference(theirs.index))
    yield from (f"row [{key}] is missing" for key in theirs.index.difference(ours.index))
    for key in ours.index.intersection(theirs.index):
        for column, allowed in record["measures"].items():
            tolerance = theirs.at[key, allowed] if isinstance(allowed, str) else allowed
            if column in ours and pd.notna(tolerance):
                now, before = ours[column].astype(object)[key], theirs[column].astype(object)[key]
                if not _agree(now, before, tolerance):
                    yield f"row [{key}]: {column} is {now}, committed {before} (tolerance {tolerance})"


def drifts(folder: Path, notebook: str) -> list[str]:
    """A line for each way in which a notebook's results in a run folder differ from the committed ones."""
    new, committed = folder / "figures", results.committed_folder()
    ours, theirs = (results.read_index(place, notebook)["files"] for place in (new, committed))
    found = [f"{file}: no such result is committed." for file in ours if file not in theirs]
    for file, record in theirs.items():
        if file not in ours and not record.get("long"):
            found.append(f"{file}: the run did not produce it.")
        elif file in ours and "measures" in record:
            found += [f"{file}: {line}" for line in table_drifts(new / file, committed / file, record)]
    return found
