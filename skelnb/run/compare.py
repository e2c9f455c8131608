"""`skelnb check` and `diff`: compare two sets of results, by what each table declares of its columns."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from .. import results
from . import execute
from .series import Notebook, check_numbers, fetch_data, select

_LINES_SHOWN = 5  # Of one table's differences.
_NO_SLICE = "it comes from --long, and none of its rows was recomputed"


def _describe(row: dict[str, Any]) -> str:
    """2.0 is written as 2: a column of whole numbers is read as floats if any other row leaves it empty."""
    cells = {name: f"{cell:.15g}" if isinstance(cell, float) else cell for name, cell in row.items() if pd.notna(cell)}
    return ", ".join(f"{name}={cell}" for name, cell in cells.items())


def _keyed(path: Path, record: dict[str, Any]) -> pd.DataFrame:
    """The table, indexed by a description of each row."""
    table = results.read_csv(path, record.get("text", ()))
    measures = record["measures"]
    others = {*measures, *measures.values(), *record["remarks"], "settings", "origin"}
    names = table[[column for column in table if column not in others]]
    keys = pd.Series(map(_describe, names.to_dict("records")))
    repeats = keys.groupby(keys).cumcount()
    return table.set_axis([key + (f" #{n + 1}" if n else "") for key, n in zip(keys, repeats, strict=True)])


def _agree(now: Any, before: Any, tolerance: float) -> bool:
    if pd.isna(now) or pd.isna(before):
        return pd.isna(now) and pd.isna(before)
    if isinstance(now, str | bool) or isinstance(before, str | bool):
        return now == before
    return now == before or abs(now - before) <= tolerance + 1e-9  # Infinity less infinity is NaN.


def _table_drifts(new: Path, old: Path, record: dict[str, Any], is_slice: bool) -> Iterator[str]:
    """A line for each difference. Tolerances are the old table's, so a run cannot loosen its own check."""
    now = _keyed(new, record)
    before = _keyed(old, record)
    if is_slice:
        before = before[before.index.isin(now.index)]
        if before.empty:
            yield _NO_SLICE
        before = before[[name for name in before if name in now or before[name].notna().any()]]
    for column, allowed in record["measures"].items():
        for key in now.index.intersection(before.index) if column in now else ():
            tolerance = before.loc[key].get(allowed) if isinstance(allowed, str) else allowed
            values = [table[column].astype(object)[key] for table in (now, before)]
            if pd.notna(tolerance) and not _agree(values[0], values[1], tolerance):
                yield f"row [{key}]: {column} is {values[0]}, was {values[1]} (tolerance {tolerance})"
    yield from (f"column {name} is in one table only" for name in now.columns.symmetric_difference(before.columns))
    yield from (f"row [{key}] is new" for key in now.index.difference(before.index))
    yield from (f"row [{key}] is missing" for key in before.index.difference(now.index))


def _records(folder: Path, producers: list[str]) -> dict[str, Any]:
    return {file: record for name in producers for file, record in results.read_index(folder, name)["files"].items()}


def drifts(new: Path, old: Path, producers: list[str], long: bool = False) -> dict[str, list[str]]:
    """The differences of each table in two folders of results, and each file that only one of them has.

    Unless the new run is `long`, it needs only a slice of each long table: some of its rows.
    Tables with few measures come first: those hold the scores, and the wide ones such details as confusions.
    """
    now = _records(new, producers)
    before = _records(old, producers)
    found = {}
    for file, record in sorted(before.items(), key=lambda entry: len(entry[1].get("measures", ()))):
        is_slice = record.get("long") and not long
        if file not in now:
            found[file] = [_NO_SLICE if is_slice else "it was not produced"]
        elif "measures" in record:
            found[file] = list(_table_drifts(new / file, old / file, record, is_slice))
    return found | {file: ["it is new"] for file in now if file not in before}


def _show(found: dict[str, list[str]]) -> int:
    """Print the differences, and return how many files have any."""
    drifted = {file: lines for file, lines in found.items() if lines}
    for file, lines in drifted.items():
        more = [f"and {len(lines) - _LINES_SHOWN} more"] if len(lines) > _LINES_SHOWN else []
        print(f"{file}:", *lines[:_LINES_SHOWN], *more, sep="\n    ")
    print(f"Tables that agree, within the tolerances they declare: {len(found) - len(drifted)}.")
    print(f"Files that differ: {len(drifted)}.")
    return len(drifted)


def check(args: Namespace) -> bool:
    """Run on just the data sets behind the committed results, whatever else the user has added."""
    chosen = select(args.notebooks)
    check_numbers(chosen)
    missing = fetch_data(chosen)
    notebooks = [notebook for notebook in chosen if not set(notebook.data) & set(missing)]
    sets = ",".join(name for notebook in notebooks for name in notebook.data)
    if missing and not (args.available and sets):
        advice = "Add --available to check the other notebooks." if sets else "Nothing could be checked on real data."
        raise ValueError(f"The committed tables need {', '.join(missing)}, which cannot be had. {advice}")
    folder = execute.new_folder(args.output)
    failures: dict[Notebook, str] = {}
    with execute.empty_cache(SKELNB_STRICT=1, SKELNB_OFFLINE=1, SKELNB_SETS=sets):
        execute.run(notebooks, {"long": True} if args.long else {}, folder, failures, strict=True)
    new = folder / "figures"
    old = results.committed_folder()
    numbers = [notebook.number for notebook in notebooks]
    found = drifts(new, old, numbers, args.long)
    confirmed = sum(results.read_index(new, number)["confirmed"] for number in numbers)
    false = execute.false_conclusions(folder)
    print("", *failures.values(), *false, sep="\n")
    drifted = _show(found)
    print(f"Conclusions confirmed: {confirmed}. False: {len(false)}.")
    print(f"Notebooks that ran to their end: {len(notebooks) - len(failures)} of {len(chosen)}.")
    if skipped := [notebook.name for notebook in chosen if notebook not in notebooks]:
        print(f"NOT CHECKED, for want of {', '.join(missing)}: {', '.join(skipped)}.")
    if failures or false or drifted:
        records = _records(old, numbers) | _records(new, numbers)
        long = args.long or any(lines and records[file].get("long") for file, lines in found.items())
        again = " ".join(["skelnb run", *args.notebooks, "--long --publish" if long else "--publish"])
        print(f"If the change is meant: mend the notebooks' text, commit, run `{again}`, and commit again.")
    elif not found and not confirmed:
        raise ValueError("Nothing was checked: these notebooks store no tables and confirm no conclusions.")
    return bool(failures or false or drifted)


def diff(args: Namespace) -> bool:
    old, new = (folder / "figures" for folder in args.runs)
    chosen = [notebook.number for notebook in select(args.notebooks)] if args.notebooks else []
    producers = chosen or sorted(index.stem for index in old.glob("*.json"))
    absent = [name for name in producers if not (new / f"{name}.json").exists()]
    shared = [name for name in producers if name not in absent]
    long = any(results.read_index(new, name)["parameters"].get("long") for name in shared)
    found = drifts(new, old, shared, long) | {f"{name}.json": ["it is missing from the later run"] for name in absent}
    if not found:
        raise ValueError(f"{old} and {new} hold no tables to compare.")
    print(f"Compared: {', '.join(shared) or 'nothing'}.")
    return bool(_show(found))
