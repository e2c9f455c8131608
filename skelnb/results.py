"""What a run stores, and where each row is from.

A run folder's figures/ holds a file for each item and data set, such as `chang2018_fig5_msr-action3d.csv`,
and an index for each notebook, such as `05.json`. The committed figures/ has the same form.
"""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from .files import SERIES

# For each measured column: its tolerance, the name of a column of tolerances, or None if it is never compared.
Measures = Mapping[str, float | str | None]
PROVENANCE = ("data", "protocol", "settings", "origin")
_FORMULA = r"(?=[=+\-@\t\r])"  # A spreadsheet would run text that starts so.
_LATEX = {
    "κ": r"\kappa",
    "∞": r"\infty",
    "−": "-",
    "×": r"\times",
    "²": "^2",
    "≤": r"\le",
    "±": r"\pm",
    "<": "<",
    ">": ">",
}


@dataclass
class Producer:
    """The notebook or command that writes some results."""

    name: str
    origin: str
    parameters: dict[str, Any] = field(default_factory=dict)
    data: list[str] = field(default_factory=list)


def run_folder() -> Path:
    """SKELNB_RUN, which `skelnb run` sets, or else runs/interactive. Never the committed figures."""
    return Path(os.environ.get("SKELNB_RUN") or "runs/interactive")


def committed_folder() -> Path:
    return SERIES / "figures"


def read_index(folder: Path, producer: str) -> dict[str, Any]:
    """A producer's `parameters`, its `data` sets, and a record for each of its `files` in a folder of results."""
    path = folder / f"{producer}.json"
    return json.loads(path.read_bytes()) if path.exists() else {"parameters": {}, "data": [], "files": {}}


def write_index(folder: Path, producer: str, index: Mapping[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps(index, indent=1, ensure_ascii=False, sort_keys=True, default=str)
    (folder / f"{producer}.json").write_bytes(f"{text}\n".encode())


def register(producer: Producer, files: Mapping[str, Any] | None = None) -> None:
    """Note a producer's parameters, and any new files, in the run's index."""
    folder = run_folder() / "figures"
    known = read_index(folder, producer.name)["files"] | dict(files or {})
    write_index(folder, producer.name, {"parameters": producer.parameters, "data": producer.data, "files": known})


def claim(item: str, variant: str, extension: str, producer: Producer, **facts: Any) -> Path:
    """Index an item's file and return its path. The item's files from a run on other data are removed."""
    folder = run_folder() / "figures"
    index = read_index(folder, producer.name)
    for file, record in list(index["files"].items()):
        if record["item"] == item and record["data"] != producer.data:
            del index["files"][file]
            for path in folder.glob(f"{Path(file).stem}.*"):
                path.unlink()
    write_index(folder, producer.name, index)
    name = f"{item}_{variant}.{extension}" if variant else f"{item}.{extension}"
    register(producer, {name: {"item": item, "data": producer.data, **facts}})
    return folder / name


def write_csv(table: pd.DataFrame, path: Path) -> None:
    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell

    path.parent.mkdir(parents=True, exist_ok=True)
    table.map(as_text).rename(columns=as_text).to_csv(path, index=False, float_format="%.3f", lineterminator="\n")


def read_csv(path: Path) -> pd.DataFrame:
    def unmarked(cell: Any) -> Any:
        return re.sub(f"^'{_FORMULA}", "", cell) if isinstance(cell, str) else cell

    table = pd.read_csv(path, keep_default_na=False, na_values=[""], dtype=dict.fromkeys(PROVENANCE, str))
    return table.map(unmarked).rename(columns=unmarked)


def _latex(table: pd.DataFrame) -> str:
    """A booktabs table. What all rows share of their provenance goes in a last line."""
    shared = [name for name in PROVENANCE if table[name].nunique() <= 1]
    note = "; ".join(f"{name}: {value}" for name in shared for value in table[name].dropna().unique() if value)
    body = table.drop(columns=shared).style.format(escape="latex", precision=2, na_rep="").hide()
    text = body.format_index(escape="latex", axis=1).to_latex(hrules=True)
    note = pd.DataFrame([[note]]).style.format(escape="latex").hide().hide(axis=1).to_latex().splitlines()[1]
    text += "\n\\par{\\footnotesize " + note.removesuffix(" \\\\") + "}\n"
    return text.translate({ord(sign): f"${macro}$" for sign, macro in _LATEX.items()})


def write_table(
    table: pd.DataFrame,
    item: str,
    variant: str,
    producer: Producer,
    measures: Measures,
    remarks: Sequence[str] = (),
    long: bool = False,
) -> None:
    """Store a table in the run folder, as CSV and LaTeX. It must say its `data`; `variant` ends the file's name."""
    named = ["data", *measures, *remarks, *(column for column in measures.values() if isinstance(column, str))]
    if absent := [name for name in named if name not in table]:
        raise ValueError(f"The table {item} has no column {', '.join(map(repr, absent))}.")
    table = table.assign(**{name: table.get(name, "") for name in ("protocol", "settings")}, origin=producer.origin)
    table = table[[*(name for name in table if name not in PROVENANCE), *PROVENANCE]]
    path = claim(item, variant, "csv", producer, measures=dict(measures), remarks=list(remarks), long=long)
    write_csv(table, path)
    path.with_suffix(".tex").write_bytes(_latex(table).encode())


def find(item: str, extension: str = "csv", committed: bool = False) -> tuple[list[Path], str]:
    """An item's files, and whether they are "this run"'s, the "committed" ones or "not run"."""
    folders = {} if committed else {"this run": run_folder() / "figures"}
    for source, folder in (folders | {"committed": committed_folder()}).items():
        records = (
            entry for index in folder.glob("*.json") for entry in read_index(folder, index.stem)["files"].items()
        )
        paths = [folder / file for file, record in records if record["item"] == item and file.endswith(extension)]
        if present := sorted(filter(Path.exists, paths)):
            return present, source
    return [], "not run"


def read(item: str, committed: bool = False) -> pd.DataFrame:
    """An item's rows from the run folder or else the committed ones, with `origin` saying which. May be empty."""
    paths, source = find(item, "csv", committed)
    if not paths:
        return pd.DataFrame()
    table = pd.concat(map(read_csv, paths), ignore_index=True)
    table = table.assign(**{name: table[name].astype(object).fillna("") for name in PROVENANCE})
    return table.assign(origin=source + ", " + table.origin)
