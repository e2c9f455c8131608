"""Delimited text. pandas parses the rows, once the lines that are no full rows have been mended or set aside."""

import csv
import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .headers import Head, find_head, number
from .table import THOUSANDS, Table

KeyFinder = Callable[[list[str] | None, int], dict[int, str]]  # From a header and a width, each key column's role.
_SAMPLE = 100  # The rows of numbers from which a file's form is told.
_LONGEST_TOP = 2**22  # Characters.
_MANY_ROWS = 10_000
_LINE_BREAK_IN_CELL = re.compile(r'"(?<![^,;\t|\n]")[^"\n]*\n[^"]*"(?![^,;\t|\n])')
_GAPS = ("", "nan", "NaN")  # Other spellings of a missing number are read cell by cell.
_NUMERIC_ROLES = ("frame", "time", "index", "ignore")  # Other keys are names, which are kept as written.


def parse(text: str, find_keys: KeyFinder, first_line: int = 1, may_end_early: bool = False) -> Table:
    """The table in a text, below any title. With `may_end_early`, a row may lack its last joints, as in TRC."""
    text = _LINE_BREAK_IN_CELL.sub(lambda cell: cell[0].replace("\n", " "), text) if '"' in text else text
    separator = _separator(_top(text[:_LONGEST_TOP].encode()))
    if separator == " ":
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    content = (text if text.endswith("\n") else text + "\n").encode()
    top = [_cells(line, separator) for line in _top(content)]
    head = find_head(top, may_end_early)
    keys = find_keys(head.names, head.width)
    keys |= {n: "text" for n, cell in enumerate(head.first_row[: head.width]) if number(cell) is None}
    worded = [n for n, role in keys.items() if role not in _NUMERIC_ROLES]
    rows = _Rows(content, separator, head, sorted(keys), worded, first_line, may_end_early)
    body, lines = rows.tidied()
    with_commas = [cell.strip() for row in top[head.start :] if "," in "".join(row) for cell in row]
    is_decimal = any(re.fullmatch(r"-?\d+,\d+", cell) and not THOUSANDS.fullmatch(cell) for cell in with_commas)
    decimal = "," if is_decimal else "."
    # pandas takes a dtype at a cost for each column, and a converter at a cost for each cell.
    as_text: dict[str, Any] = {"converters": dict.fromkeys(worded, str)}
    if len(lines) > _MANY_ROWS:
        as_text = {"dtype": dict.fromkeys(worded, object)}  # As categories, 007 would become 7.
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame = pd.read_csv(
            body,
            sep=separator,
            decimal=decimal,
            names=range(head.width),
            usecols=range(head.width),
            index_col=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values={n: _GAPS for n in range(head.width) if n not in worded} if worded else _GAPS,
            **as_text,
        )
    if len(frame) != len(lines):
        raise ValueError('a quotation mark (") is never closed. Remove it.')
    left_out = [f"the text above the table ({head.title!r})"] * bool(head.title) + rows.remarks
    return Table.of(frame, head.names, lines, left_out=left_out, empty=rows.empty, rate=head.rate, decimal=decimal)


def _top(content: bytes) -> list[str]:
    """The first lines, down to where a sample of them hold numbers."""
    top = []
    filled = 0
    for line in io.BytesIO(content):
        top.append(line.decode().removesuffix("\n"))
        filled += bool(re.search(rb"\d[^\d.]+\d", line))
        if filled == _SAMPLE:
            break
    return top


def _separator(top: list[str]) -> str:
    """A comma, semicolon, tab, bar or space."""
    filled = [line for line in top if re.search(r"\d[^\d.]+\d", line)] or [line for line in top if line.strip()]
    sample = re.sub(r'"[^"\n]*"', "0", "\n".join(filled[len(filled) // 2 :][:4]))
    commas = sample.count(",")
    for mark in "\t;|":
        if 2 * sample.count(mark) >= max(commas, 1):  # With decimal commas, a row has about as many of each.
            return mark
    return "," if 2 * len(re.findall(r"\d +-?\d", sample)) < commas else " "


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=separator != " "), [])


@dataclass
class _Rows:
    """The lines below the header. Nearly all are plain rows, and only the others are looked at one by one."""

    content: bytes
    separator: str
    head: Head
    keys: list[int]
    worded: list[int]
    first_line: int
    may_end_early: bool
    remarks: list[str] = field(default_factory=list)
    empty: list[int] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)  # Those that `_is_label` has found so far.

    def tidied(self) -> tuple[io.BytesIO, np.ndarray]:
        """The text of the full rows, and each one's line."""
        chars = np.frombuffer(self.content, np.uint8)
        ends = np.flatnonzero(chars == ord("\n"))
        starts = np.r_[0, ends[:-1] + 1]
        others = bytes(set(range(256)) - set(f"{self.separator}\n".encode()))
        only_marks = np.frombuffer(self.content.translate(None, others), np.uint8)
        marks = np.diff(np.flatnonzero(only_marks == ord("\n")), prepend=-1) - 1
        lengths = ends - starts
        ends_with_mark = chars[ends - 1] == ord(self.separator)
        is_full = (marks == self.head.width - 1) | ((marks == self.head.width) & ends_with_mark)
        starts_oddly = np.isin(chars[starts], list(f"# \n{self.separator}".encode()))
        is_odd = ~is_full | starts_oddly | np.isin(lengths, lengths[: self.head.start])
        is_row = np.arange(len(ends)) >= self.head.start
        pieces = []
        done = starts[self.head.start]
        for n in np.flatnonzero(is_odd & is_row).tolist():
            row = self._mended(_cells(self.content[starts[n] : ends[n]].decode(), self.separator), n + self.first_line)
            is_row[n] = row is not None
            pieces.append(self.content[done : starts[n]])
            if row is not None:
                pieces.append(self.separator.join('"' + cell.replace('"', '""') + '"' for cell in row).encode() + b"\n")
            done = ends[n] + 1
        body = io.BytesIO(b"".join([*pieces, chars[done:].data]) if pieces else self.content)
        body.seek(0 if pieces else done)  # A clean file is not copied.
        return body, np.flatnonzero(is_row) + self.first_line

    def _mended(self, row: list[str], line: int) -> list[str] | None:
        """A full row, or None for a blank line, a remark or a repeat of the header."""
        width = self.head.width
        text = "".join(row).strip()
        if not text and len(row) >= width:
            self.empty.append(line)
        if not text or row in self.head.rows:
            return None
        is_comment = re.match(r"#(\s|$)", text)
        if len(row) >= width and not "".join(row[width:]).strip() and not is_comment:
            return row[:width]
        if self.may_end_early and len(row) < width and len(row) % 3 != 1 and text[0].isdecimal():
            return row + [""] * (width - len(row))
        if lost_frame := self._lost_frame(row):
            return lost_frame
        if is_comment or (len(row) < width / 2 and all(number(cell) is None for cell in row)):
            self.remarks.append(f"the remark at line {line} ({text[:30]!r})")
            return None
        raise ValueError(f"line {line} has {len(row)} cells, where most lines have {width}.")

    def _lost_frame(self, row: list[str]) -> list[str] | None:
        """The full row for one that has only its keys, such as the label, because nobody was seen."""
        row = row[:-1] if row[-1] == "" else row
        places = self.keys[: len(row)]
        if len(row) != len(self.keys) and places != list(range(len(row))):
            return None
        cells = dict(zip(places, row, strict=True))
        if all(self._is_label(cell) if n in self.worded else number(cell) is not None for n, cell in cells.items()):
            return [cells.get(n, "") for n in range(self.head.width)]
        return None

    def _is_label(self, cell: str) -> bool:
        """Whether some cell with a neighbour holds this, as none does a remark."""
        pattern = '{0}"?{1}|{1} ?"?{0}'.format(re.escape(cell), re.escape(self.separator))
        if cell not in self.labels and re.search(pattern.encode(), self.content):
            self.labels.add(cell)
        return cell in self.labels
