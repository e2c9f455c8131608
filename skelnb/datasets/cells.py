"""From the text of a table, however it was saved, to its header and cells."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}


class NoNumbers(ValueError):
    """The text holds no row of numbers."""


def number(cell: str) -> float | None:
    """A cell's value: NaN if it is missing, None if it is text."""
    try:
        return float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return np.nan if cell.strip().lower() in _MISSING else None


@dataclass
class Cells:
    header: list[str] | None
    rows: np.ndarray  # Of strings.
    lines: np.ndarray  # Each row's line in the file.
    blocks: np.ndarray  # Each row's stretch between blank lines.

    def texts(self, column: int) -> np.ndarray:
        """A column as names, in which 3.0 is 3."""
        names = (re.sub(r"^(\d+)[.,]0$", r"\1", cell.strip()) for cell in self.rows[:, column])
        return np.array([unicodedata.normalize("NFC", name) for name in names], object)

    def is_text(self, column: int) -> bool:
        """Whether text, rather than numbers, fills most of the column."""
        sample = self.rows[:: len(self.rows) // 50 + 1, column]
        return sum(number(cell) is None for cell in sample) > len(sample) / 2

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        block = self.rows[:, columns]
        try:
            return block.astype(float)
        except ValueError:
            values = [number(cell) for cell in block.flat]
        commas = [n for n, cell in enumerate(block.flat) if "," in cell]
        if None in values:
            at, cause = values.index(None), "is not a number"
        elif commas and all(re.fullmatch(r"\s*-?[1-9]\d{0,2},\d{3}\s*", block.flat[n]) for n in commas):
            at, cause = commas[0], "may have a decimal comma or a thousands separator: save it with decimal points"
        else:
            return np.reshape(np.array(values, float), block.shape)
        row, column = divmod(at, len(columns))
        raise ValueError(f"line {self.lines[row]}, column {columns[column] + 1}: {block.flat[at]!r} {cause}.")


def _split(lines: list[str]) -> list[list[str]]:
    filled = [line for line in lines if line.strip()]
    sample = "\n".join(filled[len(filled) // 2 :][:10])
    # With decimal commas, a row has at most about as many commas as separators.
    for mark in "\t;|":
        if 2 * sample.count(mark) >= max(sample.count(","), 1):
            return list(csv.reader(lines, delimiter=mark))
    if "," in sample and 2 * len(re.findall(r"\d +-?\d", sample)) < sample.count(","):
        return list(csv.reader(lines, skipinitialspace=True))
    return [line.split() for line in lines]


def _numbers_in(row: list[str]) -> list[float]:
    return [value for value in map(number, row) if value is not None and not np.isnan(value)]


def _counts_columns(row: list[str]) -> bool:
    """Whether this is the header 0, 1, 2, ... that pandas writes for unnamed columns."""
    digits = [cell.strip() for cell in row if _numbers_in([cell])]
    return len(digits) > 2 and digits == [str(n) for n in range(len(digits))]


def read_cells(text: str) -> Cells:
    """Find the table in a text, below any title and among any blank rows."""
    try:
        everything = _split(["" if line.startswith("# ") else line for line in text.split("\n")])
    except csv.Error as error:
        raise ValueError(f"it is not a table: {error}.") from None
    rows = {line: row for line, row in enumerate(everything, 1) if any(cell.strip() for cell in row)}
    header, start = None, 0
    width = Counter(map(len, rows.values())).most_common(1)[0][0] if rows else 0
    for line, row in rows.items():
        numbers, filled = _numbers_in(row), [cell for cell in row if cell.strip().lower() not in _MISSING]
        if _counts_columns(row) or (not numbers and len(filled) > max(1, 0.6 * width)):
            # Of several such rows, the header is the one with most names: units repeat.
            header, start = max([cell.strip() for cell in row], header or [], key=lambda r: len(set(r))), line + 1
        elif len(numbers) >= 2 and (len(row) == width or len(numbers) > len(row) / 2):
            start = start or line
            break
    else:
        raise NoNumbers("it holds no row of numbers.")
    rows = {line: row for line, row in rows.items() if line >= start and row != header}
    while width > 1 and not any("".join(row[width - 1 :]).strip() for row in [header or [], *rows.values()]):
        width -= 1  # A separator at the end of each line.
    for line, row in {start - 1: header or [""] * width, **rows}.items():
        if len(row) < width or "".join(row[width:]).strip():
            raise ValueError(f"line {line} has {len(row)} cells, where most lines have {width}.")
    lines = np.array(list(rows))
    table = np.array([row[:width] for row in rows.values()], object)
    return Cells(header and header[:width], table, lines, np.cumsum(np.diff(lines, prepend=lines[0]) > 1))
