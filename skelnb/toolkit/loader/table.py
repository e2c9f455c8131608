"""A table's numbers and words, whatever file or DataFrame it came from."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .headers import flatten, number
from .options import as_name

THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")  # Its comma could be a decimal one, too.
_LARGEST_EXACT = 2**53  # Longer ids do not survive as floats.


@dataclass
class Table:
    """Rows by columns. A column that is held as text is in `words`, and the others are in `values`."""

    header: list[str] | None
    values: np.ndarray
    lines: np.ndarray  # Each row's line in the file.
    words: dict[int, pd.Series] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    empty: list[int] = field(default_factory=list)  # Lines of empty cells, as pandas writes a lost frame.
    rate: float | None = None  # The frames a second that the text above the table states.
    decimal: str = "."
    coded: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: pd.DataFrame, header: list[str] | None, lines: np.ndarray, **facts: Any) -> "Table":
        """From a DataFrame whose columns are numbered from 0."""
        kinds = [dtype.kind for dtype in frame.dtypes]
        worded = [
            n for n, kind in enumerate(kinds) if kind not in "iuf" or (kind != "f" and frame[n].max() > _LARGEST_EXACT)
        ]
        numeric = frame.copy(deep=False) if worded else frame
        for n in worded:
            numeric[n] = np.int8(0)
        values = numeric.to_numpy(float, copy=True, na_value=np.nan)
        return cls(header, values, lines, {n: frame[n] for n in worded}, **facts)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def slots(self) -> np.ndarray:
        """Each row's number, if the empty lines count as rows."""
        return np.arange(len(self)) + np.searchsorted(self.empty, self.lines)

    def key(self, column: int) -> str:
        """A column as `columns=` takes it."""
        return repr(self.header[column] or column if self.header else column)

    def codes(self, column: int) -> np.ndarray:
        """Each row's place among the column's `names`."""
        if column not in self.coded:
            codes, cells = pd.factorize(self.words.get(column, self.values[:, column]), use_na_sentinel=False)
            self.coded[column] = codes, np.asarray(cells, object)
            self.rename(column, _as_text)
        return self.coded[column][0]

    def names(self, column: int) -> np.ndarray:
        """What a column holds, in order of appearance, with "" for an empty cell."""
        self.codes(column)
        return self.coded[column][1]

    def texts(self, column: int) -> np.ndarray:
        return self.names(column)[self.codes(column)]

    def rename(self, column: int, new_name: Callable[[Any], Any]) -> None:
        merged, names = pd.factorize(np.array([new_name(name) for name in self.names(column)], object))
        self.coded[column] = merged[self.codes(column)], names

    def is_text(self, column: int) -> bool:
        """Whether text, rather than numbers, makes up most of what the column holds."""
        if column not in self.words:
            return False
        values = [number(str(name)) for name in self.names(column)[:1000]]
        return values.count(None) >= max(1, sum(value is not None and not np.isnan(value) for value in values))

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        block = self.values[:, columns]
        commas = []
        for place, column in enumerate(columns):
            if column in self.words:  # pandas met a cell that it does not take for a number.
                parsed = [number(name) for name in self.names(column)]
                if None in parsed:
                    raise ValueError(f"{self._cell(column, parsed.index(None))} is not a number.")
                block[:, place] = np.array(parsed)[self.codes(column)]
                commas += [(column, code) for code, name in enumerate(self.names(column)) if "," in name]
        if commas and self.decimal == "." and all(THOUSANDS.fullmatch(self.names(n)[code]) for n, code in commas):
            cause = "may have a decimal comma or a thousands separator"
            raise ValueError(f"{self._cell(*commas[0])} {cause}: save it with decimal points.")
        return block

    def _cell(self, column: int, code: int) -> str:
        line = self.lines[np.argmax(self.codes(column) == code)]
        return f"line {line}, column {column + 1}: {self.names(column)[code][:40]!r}"


def _as_text(cell: Any) -> str:
    if not isinstance(cell, str) and pd.api.types.is_scalar(cell) and pd.isna(cell):
        return ""
    name = as_name(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    return "" if name in ("nan", "NaN") else name


def from_frame(frame: pd.DataFrame) -> Table:
    """A DataFrame's table, with its index as further columns."""
    if not frame.size:
        raise ValueError("it is empty.")
    levels = [[str(name) for name in frame.columns.get_level_values(n)] for n in range(frame.columns.nlevels)]
    header = flatten(levels, frame.columns.names)
    columns = frame.set_axis(range(len(header)), axis=1).reset_index(drop=True)
    last = "time" if frame.index.dtype.kind in "fmM" else "index"
    for n, name in enumerate(frame.index.names):
        default = last if n == frame.index.nlevels - 1 else f"level_{n}"
        if (name := default if name is None else str(name)) not in header:
            columns = pd.concat([columns, pd.Series(frame.index.get_level_values(n), name=len(header))], axis=1)
            header = [*header, name]
    for n in [n for n, dtype in enumerate(columns.dtypes) if dtype.kind in "mM"]:
        columns[n] = (columns[n] - columns[n].min()).dt.total_seconds()
    for n in [n for n, dtype in enumerate(columns.dtypes) if pd.api.types.is_object_dtype(dtype)]:
        columns[n] = columns[n].map(_as_text)  # Cells may hold lists.
    return Table.of(columns, header, np.arange(len(frame)) + 2)
