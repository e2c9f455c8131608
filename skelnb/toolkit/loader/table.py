"""A table's numbers and words, from rows of text or from a DataFrame."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from .headers import MISSING, find_header, flatten, number

_CHUNK = 50_000  # Cells that are held as strings at a time.
_NO_THOUSANDS = re.compile(r"^(?!\s*-?[1-9]\d{0,2},\d{3}\s*$).*,", re.MULTILINE)


@dataclass
class Table:
    """Rows by columns. A column with text in it is in `words`, and the others are in `values`."""

    header: list[str] | None
    values: np.ndarray
    lines: np.ndarray  # Each row's line in the file.
    words: dict[int, np.ndarray] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    empty: list[int] = field(default_factory=list)  # Lines of empty cells, as pandas writes a lost frame.

    @property
    def slots(self) -> np.ndarray:
        """Each row's number, if the empty lines count as rows."""
        return np.arange(len(self.lines)) + np.searchsorted(self.empty, self.lines)

    def key(self, column: int) -> str:
        """A column as `columns=` takes it."""
        return repr(self.header[column] or column if self.header else column)

    def texts(self, column: int) -> np.ndarray:
        """A column as names, with "" where it is empty."""
        codes, cells = pd.factorize(self.words[column] if column in self.words else self.values[:, column])
        return np.array([*map(as_name, cells), ""], object)[codes]

    def is_text(self, column: int) -> bool:
        """Whether text, rather than numbers, fills most of what the column holds."""
        if column not in self.words:
            return False
        cells = pd.unique(self.words[column][:: len(self.lines) // 1000 + 1])
        values = [number(str(cell)) for cell in cells]
        return values.count(None) >= sum(value is not None and value == value for value in values)

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        block = self.values[:, columns]
        for place, column in enumerate(columns):
            if column in self.words:
                cells = [number(str(cell)) for cell in self.words[column]]
                if None in cells:
                    cell, line = self.words[column][cells.index(None)], self.lines[cells.index(None)]
                    raise ValueError(f"line {line}, column {column + 1}: {cell[:40]!r} is not a number.")
                block[:, place] = cells
        return block


def as_name(cell: Any) -> str:
    """A label, subject or clip as text, in which 3.0 is 3 and outer spaces do not count."""
    return unicodedata.normalize("NFC", re.sub(r"^(-?\d+)[.,]0+$", r"\1", str(cell).strip()))


def from_rows(rows: Iterator[list[str]], first_line: int = 1) -> Table:
    """The table in a file's rows, below any title and among any blank rows."""
    top, filled = [], 0
    while filled < 100 and (further := next(rows, None)) is not None:
        top.append(further)
        filled += any(further)
    header, width, start, above = find_header(top)
    # Labels such as 007, and long ids, would not survive as floats.
    verbatim = {n for row in top[start:][:9] for n, cell in enumerate(row) if re.fullmatch(r"0\d+|\d{16,}", cell)}
    left_out = [f"the text above the table ({above!r})"] if above else []
    values, lines, words, empty = [], [], [], []  # type: ignore[var-annotated]
    doubt, sure, chunk, line = "", False, top[start:], start + first_line
    while chunk:
        kept = _full_rows(chunk, line, width, top[:start], left_out)
        if len(kept) < len(chunk):
            empty += [n for n, row in enumerate(chunk, line) if len(row) >= width and not any(row)]
        cells = np.array(list(kept.values()), object).reshape(-1, width)
        values.append(np.full(cells.shape, np.nan))
        lines.append(np.fromiter(kept, int))
        words.append({})
        for n, column in enumerate(cells.T):
            numbers, commas = (None, "") if n in verbatim else _parse(column)
            if numbers is None:
                codes, names = pd.factorize(column)
                words[-1][n] = names[codes]  # One string for each name, not for each row.
            else:
                values[-1][:, n] = numbers
            if commas and not (sure := sure or bool(_NO_THOUSANDS.search(commas))) and not doubt:
                row = next(row for row, cell in enumerate(column) if "," in cell)
                doubt = f"line {lines[-1][row]}, column {n + 1}: {column[row]!r}"
        line, chunk = line + len(chunk), list(islice(rows, _CHUNK // width + 1))
    if doubt and not sure:
        raise ValueError(f"{doubt} may have a decimal comma or a thousands separator: save it with decimal points.")
    texts = {
        n: np.concatenate([w[n] if n in w else v[:, n] for w, v in zip(words, values, strict=True)])
        for n in set().union(*words)
    }
    return Table(header, np.concatenate(values), np.concatenate(lines), texts, left_out, empty)


def _full_rows(
    rows: list[list[str]], first: int, width: int, head: list[list[str]], left_out: list[str]
) -> dict[int, list[str]]:
    """The rows of data by their lines, without blank rows, remarks and repeats of the header."""
    kept = {}
    for line, row in enumerate(rows, first):
        if len(row) == width and row[0].strip() and row[0][0] != "#" and row not in head:
            kept[line] = row
        elif not (text := "".join(row).strip()) or row in head:
            pass
        elif re.match(r"#(\s|$)", text) or (len(row) < width / 2 and all(number(cell) is None for cell in row)):
            left_out.append(f"a remark among the rows ({text[:30]!r})")
        elif len(row) < width or "".join(row[width:]).strip():
            raise ValueError(f"line {line} has {len(row)} cells, where most lines have {width}.")
        else:
            kept[line] = row[:width]
    return kept


def _parse(cells: np.ndarray) -> tuple[np.ndarray | None, str]:
    """A column's numbers, or None if it has words; and its text, if that has commas."""
    try:
        if not len(cells) or "_" not in cells[0]:  # Python reads the take 1_2 as twelve.
            return cells.astype(float), ""
    except ValueError:
        pass
    text = "\n".join(cells)
    plain = [cell.strip() for cell in text.replace(",", ".").replace("\u2212", "-").lower().split("\n")]
    if "_" in text or len(plain) != len(cells) or MISSING.issuperset(plain):  # "None" may be a class.
        return None, ""
    try:
        return np.array(["nan" if cell in MISSING else cell for cell in plain], object).astype(float), text * (
            "," in text
        )
    except ValueError:
        return None, ""


def from_frame(frame: pd.DataFrame) -> Table:
    """A DataFrame's table, with its index as further columns."""
    if not frame.size:
        raise ValueError("it is empty.")
    levels = [[str(name) for name in frame.columns.get_level_values(n)] for n in range(frame.columns.nlevels)]
    header = flatten(levels, frame.columns.names)
    index = frame.index.to_frame(index=False)
    usual = [f"level_{n}" for n in range(frame.index.nlevels - 1)] + ["index"]
    usual[-1] = "time" if frame.index.dtype.kind in "fmM" else "index"
    names = [default if name is None else str(name) for name, default in zip(frame.index.names, usual, strict=True)]
    added = [n for n, name in enumerate(names) if name not in header]
    columns = [column for _, column in frame.items()] + [index.iloc[:, n] for n in added]
    table = Table(header + [names[n] for n in added], np.empty((len(frame), len(columns))), np.arange(len(frame)) + 2)
    for n, column in enumerate(columns):
        if column.dtype.kind in "mM":
            column = (column - column.min()).dt.total_seconds()
        if column.dtype.kind in "iuf":
            table.values[:, n] = column.to_numpy(float, na_value=np.nan)
        else:
            table.words[n] = column.astype(str).mask(column.isna(), "").to_numpy(object)
    return table
