"""`skelnb check` and `diff`: compare two sets of results, by what each table declares of its columns."""

import re
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from .. import results
from . import execute
from .series import Notebook, fetch_data, select, tags

_LINES_SHOWN = 5  # Of one table's differences.
_ASSERTION = re.compile(r"^\s*(assert |[\w.]*assert_\w+\(|[\w.]+\.confirm\()", re.MULTILINE)


def _keyed(path: Path, record: dict[str, Any]) -> pd.DataFrame:
    """The table, indexed by a description of each row."""
    table = results.read_csv(path, record.get("text", ()))
    measures = record["measures"]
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


def _table_drifts(new: Path, old: Path, record: dict[str, Any]) -> Iterator[str]:
    """A line for each difference. Tolerances are the old table's, so a run cannot loosen its own check."""
    now = _keyed(new, record)
    before = _keyed(old, record)
    for column, allowed in record["measures"].items():
        for key in now.index.intersection(before.index) if column in now else ():
            tolerance = before.at[key, allowed] if isinstance(allowed, str) else allowed
            values = [table[column].astype(object)[key] for table in (now, before)]
            if pd.notna(tolerance) and not _agree(values[0], values[1], tolerance):
                yield f"row [{key}]: {column} is {values[0]}, was {values[1]} (tolerance {tolerance})"
    yield from (f"column {name} is in one table only" for name in now.columns.symmetric_difference(before.columns))
    yield from (f"row [{key}] is new" for key in now.index.difference(before.index))
    yield from (f"row [{key}] is missing" for key in before.index.difference(now.index))


def drifts(new: Path, old: Path, producers: list[str]) -> dict[str, list[str]]:
    """The differences of each table in two folders of results, and each file that only one of them has.

    Tables with few measures come first: those hold the scores, and the wide ones such details as confusions.
    """
    now: dict[str, Any] = {}
    before: dict[str, Any] = {}
    for producer in producers:
        now |= results.read_index(new, producer)["files"]
        before |= results.read_index(old, producer)["files"]
    found = {}
    for file, record in sorted(before.items(), key=lambda entry: len(entry[1].get("measures", ()))):
        if file not in now and not record.get("long"):
            found[file] = ["it was not produced"]
        elif file in now and "measures" in record:
            found[file] = list(_table_drifts(new / file, old / file, record))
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


def _count_assertions(notebook: Notebook, folder: Path) -> int:
    """The assertions in the cells that ran. An exercise's check asserts nothing until it is answered."""
    cells = Notebook(notebook.executed(folder)).read().cells
    ran = [cell for cell in cells if cell.get("execution_count") and "check" not in tags(cell)]
    return sum(len(_ASSERTION.findall(cell.source)) for cell in ran)


def check(args: Namespace) -> bool:
    """Run on just the data sets behind the committed results, whatever else the user has added."""
    chosen = select(args.notebooks)
    missing = fetch_data(chosen)
    notebooks = [notebook for notebook in chosen if not set(notebook.data) & set(missing)]
    sets = ",".join(name for notebook in notebooks for name in notebook.data)
    if missing and not (args.available and sets):
        advice = "Add --available to check the other notebooks." if sets else "Nothing could be checked on real data."
        raise ValueError(f"The committed tables need {', '.join(missing)}, which cannot be had. {advice}")
    folder = execute.new_folder(args.output)
    failures: dict[Notebook, str] = {}
    with execute.empty_cache(SKELNB_STRICT=1, SKELNB_OFFLINE=1, SKELNB_SETS=sets):
        execute.run(notebooks, {}, folder, failures)
    finished = [notebook for notebook in notebooks if notebook not in failures]
    found = drifts(folder / "figures", results.committed_folder(), [notebook.number for notebook in finished])
    assertions = sum(_count_assertions(notebook, folder) for notebook in finished)
    print("", *failures.values(), sep="\n")
    drifted = _show(found)
    print(f"Notebooks that ran to their end: {len(finished)} of {len(chosen)}. Assertions in them: {assertions}.")
    if skipped := [notebook.name for notebook in chosen if notebook not in notebooks]:
        print(f"NOT CHECKED, for want of {', '.join(missing)}: {', '.join(skipped)}.")
    if failures or drifted:
        again = " ".join(["skelnb run", *args.notebooks, "--publish"])
        print(f"If the change is meant: mend the notebooks' text, commit, run `{again}`, and commit again.")
    elif not found and not assertions:
        raise ValueError("Nothing was checked: these notebooks have no tables and no assertions.")
    return bool(failures or drifted)


def diff(args: Namespace) -> bool:
    old, new = (folder / "figures" for folder in args.runs)
    shared = sorted(index.stem for index in old.glob("*.json") if (new / index.name).exists())
    if not (found := drifts(new, old, shared)):
        raise ValueError(f"{old} and {new} hold no tables of the same notebook.")
    print(f"Compared: {', '.join(shared)}.")
    return bool(_show(found))
