"""What a run stores, and where each row is from.

A run folder's figures/ holds a file for each item and data set, such as `chang2018_fig5_msr-action3d.csv`,
and an index for each notebook, such as `05.json`. The committed figures/ has the same form.
"""

import io
import json
import os
import re
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from .files import SERIES, write_whole

# For each measured column: its tolerance, the name of a column of tolerances, or None if it is never compared.
Measures = Mapping[str, float | str | None]
PROVENANCE = ("data", "protocol", "settings", "origin")
_FORMULA = r"(?=[=+\-@\t\r])"  # A spreadsheet would run text that starts so.
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_SIGNS = f"{_GREEK} Gamma Delta Theta Lambda Pi Sigma Phi Psi Omega infty times le ge pm to approx".split()
_MATHS = {sign: rf"\{name}" for sign, name in zip("αβγδεζηθικλμνξπρστφχψωΓΔΘΛΠΣΦΨΩ∞×≤≥±→≈", _SIGNS, strict=True)}
_MATHS |= {"−": "-", "²": "^2", "<": "<", ">": ">", "|": "|"}
_LATEX = {sign: f"${macro}$" for sign, macro in _MATHS.items()} | {sign: rf"\{sign}" for sign in "&%$#_{}"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}


@dataclass
class Producer:
    """The notebook or command that writes some results. Each has an index of its own."""

    name: str
    origin: str
    parameters: dict[str, Any] = field(default_factory=dict)
    data: list[str] = field(default_factory=list)
    subject: str = ""  # The data that this run is about, as its files' names end.
    conclusions: dict[str, bool] = field(default_factory=dict)  # Whether each sentence that was checked holds.

    def register(self, file: str = "", **record: Any) -> None:
        """Note the parameters, and any new file, in the run's index.

        The same item from a run on other data leaves the index, so that `read` does not mix them. Its files stay.
        """
        folder = run_folder() / "figures"
        files = read_index(folder, self.name)["files"]
        if file:
            files = {f: r for f, r in files.items() if r["item"] != record["item"] or r.get("data") == self.subject}
            files[file] = record | {"data": self.subject}
        false = [sentence for sentence, holds in self.conclusions.items() if not holds]
        index = {"parameters": self.parameters, "data": self.data, "files": files}
        write_index(folder, self.name, index | {"false": false, "confirmed": len(self.conclusions) - len(false)})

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
    """A producer's `parameters`, `data` sets and `files`; its `false` conclusions, and how many were `confirmed`."""
    empty = {"parameters": {}, "data": [], "files": {}, "false": [], "confirmed": 0}
    path = folder / f"{producer}.json"
    try:
        return empty | json.loads(path.read_bytes()) if path.exists() else empty
    except ValueError as error:
        raise ValueError(f"{path} is damaged ({error}). Delete it, and run {producer} again.") from None


def write_index(folder: Path, producer: str, index: Mapping[str, Any]) -> None:
    text = json.dumps(index, indent=1, ensure_ascii=False, sort_keys=True, default=str)
    write_whole(folder / f"{producer}.json", f"{text}\n")


def _number(value: float, decimals: int = 3) -> str:
    """With a fixed number of decimals, unless that would change it."""
    return text if float(text := f"{value:.{decimals}f}") == value else f"{value:.10g}"


def _rounded(value: Any, decimals: int = 3) -> Any:
    """To some decimals or, for a small number, to as many significant digits."""
    if not isinstance(value, float):
        return value
    return round(value, decimals) if abs(value) >= 0.1 else float(f"{round(value, 12):.{decimals}g}")


def _csv(table: pd.DataFrame) -> str:
    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell

    safe = table.map(as_text).rename(columns=as_text)
    return safe.to_csv(index=False, float_format=_number, lineterminator="\n")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    write_whole(path, _csv(table))


def read_csv(path: Path, text: Sequence[str] = ()) -> pd.DataFrame:
    """A stored table. The `text` columns stay text, even where they look like numbers."""

    def unmarked(cell: Any) -> Any:
        return re.sub(f"^'{_FORMULA}", "", cell) if isinstance(cell, str) else cell

    table = pd.read_csv(path, keep_default_na=False, na_values=[""], dtype=dict.fromkeys([*PROVENANCE, *text], str))
    return table.map(unmarked).rename(columns=unmarked)


def latex(table: pd.DataFrame, notes: Sequence[str]) -> str:
    """A booktabs table with its first column on the left, and a line of notes below it."""

    def text(cell: Any) -> str:
        plain = "" if pd.isna(cell) else _number(cell, 2) if isinstance(cell, float) else str(cell)
        return plain.translate(str.maketrans(_LATEX))

    # The braces stop LaTeX from reading a [ or * that starts a row as an option of the line break before it.
    head, *body = ("{}" + " & ".join(map(text, row)) + r" \\" for row in [table.columns, *table.astype(object).values])
    start = r"\begin{tabular}{l" + "r" * (table.shape[1] - 1) + "}"
    note = r"\par{\footnotesize " + text("; ".join(notes)) + "}"
    return "\n".join([start, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", "", note, ""])


def _with_provenance(table: pd.DataFrame, measures: Measures) -> str:
    """As LaTeX. Whatever of its provenance the rows share, or each method's rows do, goes in the notes."""
    shared = [name for name in PROVENANCE if table[name].nunique() <= 1]
    notes = [f"{name}: {value}" for name in shared for value in table[name].dropna().unique() if value]
    for name, key in (("settings", "method"), ("protocol", "data")):
        if name not in shared and key in table and (table.groupby(key)[name].nunique() <= 1).all():
            shared.append(name)
            notes += [f"{owner}: {value}" for owner, value in table[[key, name]].drop_duplicates().values if value]
    table = table.assign(**{name: table[name].map(lambda value: _rounded(value, 2)) for name in measures})
    return latex(table[[name for name in dict.fromkeys(["data", *table]) if name not in shared]], notes)


def write_table(
    table: pd.DataFrame,
    item: str,
    variant: str,
    producer: Producer,
    measures: Measures,
    remarks: Sequence[str] = (),
    long: bool = False,
    tex: str | None = None,
) -> None:
    """Store a table in the run folder, as CSV and LaTeX. It must say its `data`; `variant` ends the file's name."""
    named = ["data", *measures, *remarks, *(column for column in measures.values() if isinstance(column, str))]
    if absent := [name for name in named if name not in table]:
        raise ValueError(f"The table {item} has no column {', '.join(map(repr, absent))}.")
    table = table.assign(**{name: table.get(name, "") for name in ("protocol", "settings")}, origin=producer.origin)
    table = table[[*(name for name in table if name not in PROVENANCE), *PROVENANCE]]
    text = [name for name in table if name not in PROVENANCE and pd.api.types.infer_dtype(table[name]) == "string"]
    table = table.assign(**{name: table[name].map(_rounded) for name in (*measures, *remarks)})
    facts = {"measures": dict(measures), "remarks": list(remarks), "text": text, "long": long}
    producer.write(item, variant, {"csv": table, "tex": tex or _with_provenance(table, measures)}, **facts)
    _add_to_history(item, _csv(table))


def _add_to_history(item: str, csv: str) -> None:
    """Rows are joined as text, so that none changes, and a row that is there already keeps its place."""
    path = _history_path(item)
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path.with_name(".lock"), timeout=60)) as lock:
        lock.execute("BEGIN EXCLUSIVE")  # A lock that works on every system, and ends with its process.
        texts = [path.read_text("utf-8"), csv] if path.exists() else [csv]
        tables = [pd.read_csv(io.StringIO(text), dtype=str, na_filter=False) for text in texts if text.strip()]
        write_whole(path, pd.concat(tables).fillna("").drop_duplicates().to_csv(index=False, lineterminator="\n"))


def _history_path(item: str) -> Path:
    return run_folder() / "history" / f"{item}.csv"


def history(item: str) -> pd.DataFrame:
    """Every different row that has been stored under a name in this run folder, oldest first."""
    return read_csv(_history_path(item), [name for record in find(item)[0].values() for name in record["text"]])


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
