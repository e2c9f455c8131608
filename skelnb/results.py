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

from .files import SERIES, write_whole

# For each measured column: its tolerance, the name of a column of tolerances, or None if it is never compared.
Measures = Mapping[str, float | str | None]
PROVENANCE = ("data", "protocol", "settings", "origin")
_FORMULA = r"(?=[=+\-@\t\r])"  # A spreadsheet would run text that starts so.
_LATEX = {"κ": r"\kappa", "∞": r"\infty", "−": "-", "×": r"\times", "²": "^2", "≤": r"\le", "±": r"\pm"}
_LATEX |= {sign: sign for sign in "<>"}


@dataclass
class Producer:
    """The notebook or command that writes some results. Each has an index of its own."""

    name: str
    origin: str
    parameters: dict[str, Any] = field(default_factory=dict)
    data: list[str] = field(default_factory=list)
    subject: str = ""  # The data that this run is about, as its files' names end.

    def register(self, file: str = "", **record: Any) -> None:
        """Note the parameters, and any new file, in the run's index.

        The same item from a run on other data leaves the index, so that `read` does not mix them. Its files stay.
        """
        folder = run_folder() / "figures"
        files = read_index(folder, self.name)["files"]
        if file:
            files = {f: r for f, r in files.items() if r["item"] != record["item"] or r.get("data") == self.subject}
            files[file] = record | {"data": self.subject}
        write_index(folder, self.name, {"parameters": self.parameters, "data": self.data, "files": files})

    def write(self, item: str, variant: str, contents: Mapping[str, bytes | str | pd.DataFrame], **facts: Any) -> None:
        """Store an item in each of some formats, by suffix. The first is indexed."""
        stem = f"{item}_{variant}" if variant else item
        for suffix, content in contents.items():
            path = run_folder() / "figures" / f"{stem}.{suffix}"
            write_csv(content, path) if isinstance(content, pd.DataFrame) else write_whole(path, content)
        self.register(f"{stem}.{next(iter(contents))}", item=item, **facts)


def run_folder() -> Path:
    """SKELNB_RUN, which `skelnb run` sets, or else runs/interactive. Never the committed figures."""
    return Path(os.environ.get("SKELNB_RUN") or "runs/interactive")


def committed_folder() -> Path:
    return SERIES / "figures"


def read_index(folder: Path, producer: str) -> dict[str, Any]:
    """A producer's `parameters`, its `data` sets, and a record for each of its `files` in a folder of results."""
    path = folder / f"{producer}.json"
    try:
        return json.loads(path.read_bytes()) if path.exists() else {"parameters": {}, "data": [], "files": {}}
    except ValueError as error:
        raise ValueError(f"{path} is damaged ({error}). Delete it, and run {producer} again.") from None


def write_index(folder: Path, producer: str, index: Mapping[str, Any]) -> None:
    text = json.dumps(index, indent=1, ensure_ascii=False, sort_keys=True, default=str)
    write_whole(folder / f"{producer}.json", f"{text}\n")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell

    safe = table.map(as_text).rename(columns=as_text)
    write_whole(path, safe.to_csv(index=False, float_format="%.3f", lineterminator="\n"))


def read_csv(path: Path, text: Sequence[str] = ()) -> pd.DataFrame:
    """A stored table. The `text` columns stay text, even where they look like numbers."""

    def unmarked(cell: Any) -> Any:
        return re.sub(f"^'{_FORMULA}", "", cell) if isinstance(cell, str) else cell

    table = pd.read_csv(path, keep_default_na=False, na_values=[""], dtype=dict.fromkeys([*PROVENANCE, *text], str))
    return table.map(unmarked).rename(columns=unmarked)


def _latex(table: pd.DataFrame) -> str:
    """A booktabs table. Whatever of its provenance the rows share, or each method's rows do, goes in a last line."""
    shared = [name for name in (*PROVENANCE, "baseline") if name in table and table[name].nunique() <= 1]
    notes = [f"{name}: {value}" for name in shared for value in table[name].dropna().unique() if value]
    for name, key in (("settings", "method"), ("protocol", "data")):
        if name not in shared and key in table and (table.groupby(key)[name].nunique() <= 1).all():
            shared.append(name)
            notes += [f"{owner}: {value}" for owner, value in table[[key, name]].drop_duplicates().values if value]
    note = "; ".join(notes)
    columns = [name for name in dict.fromkeys(["data", *table]) if name not in shared]
    body = table[columns].style.format(escape="latex", precision=2, na_rep="").hide()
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
    text = [name for name in table if name not in PROVENANCE and pd.api.types.infer_dtype(table[name]) == "string"]
    facts = {"measures": dict(measures), "remarks": list(remarks), "text": text, "long": long}
    producer.write(item, variant, {"csv": table, "tex": _latex(table)}, **facts)
    path = _history_path(item)
    earlier = [read_csv(path, text)] if path.exists() else []
    rows = pd.concat([*earlier, table], ignore_index=True).infer_objects().round(3)
    write_csv(rows[~rows.astype(object).fillna("").map(str).duplicated(keep="last")], path)


def _history_path(item: str) -> Path:
    return run_folder() / "history" / f"{item}.csv"


def history(item: str) -> pd.DataFrame:
    """Every different row that has been stored under a name in this run folder, oldest first."""
    return read_csv(_history_path(item))


def find(item: str, extension: str = "csv", committed: bool = False) -> tuple[dict[Path, Any], str]:
    """An item's files with their records, and whether they are "this run"'s, the "committed" ones or "not run"."""
    folders = {} if committed else {"this run": run_folder() / "figures"}
    for source, folder in (folders | {"committed": committed_folder()}).items():
        found = {
            folder / file: record
            for index in sorted(folder.glob("*.json"))
            for file, record in read_index(folder, index.stem)["files"].items()
            if record["item"] == item and file.endswith(extension) and (folder / file).exists()
        }
        if found:
            return found, source
    return {}, "not run"


def read(item: str, committed: bool = False) -> pd.DataFrame:
    """An item's rows from the run folder or else the committed ones, with `origin` saying which. May be empty."""
    files, source = find(item, "csv", committed)
    if not files:
        return pd.DataFrame()
    table = pd.concat([read_csv(path, record.get("text", ())) for path, record in files.items()], ignore_index=True)
    table = table.assign(**{name: table[name].astype(object).fillna("") for name in PROVENANCE})
    return table.assign(origin=source + ", " + table.origin)
