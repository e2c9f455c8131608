"""Where a table starts in a file, and one name for each column, however many rows its header has."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "?", "<na>"}
CONFIDENCE = "visibility|vis|confidence|conf|likelihood|score|prob(?:ability)?|(?:tracking)?state|presence"
CLIP_A_ROW = "If each row is a whole clip, reshape the rows, and pass load_dataset a list of arrays with labels=."
SEVERAL_PEOPLE = "it holds several people, and a clip is one person's"


class NoData(ValueError):
    """The file holds no numbers, as notes and settings do not."""


def number(cell: str) -> float | None:
    """A cell's value: NaN if it is missing, None if it is text."""
    if grouped := "," in cell and re.fullmatch(r"-?\d{1,3}([.,])\d{3}(\1\d{3})*(?!\1)[.,]\d+", cell):
        cell = cell.replace(grouped[1], "")  # With both marks, the first parts the thousands.
    try:
        return float(cell.replace(",", ".").replace("\u2212", "-").replace("_", "!"))
    except ValueError:
        return float("nan") if cell.strip().lower() in MISSING else None


def refuse_lists(cells: Iterable[str]) -> None:
    if any(re.match(r"[(\[]+\s*(-?[\d.]|np\.)", cell) for cell in cells):
        raise ValueError("its cells hold lists of numbers. Save each x, y and z in a column of its own.")


def split_rows(text: str) -> Iterator[list[str]]:
    """Each line's cells, between commas, semicolons, tabs, bars or spaces."""
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    top = list(islice(lines, 100))
    filled = [line for line in top if line.strip()]
    sample = re.sub(r'"[^"\n]*"', "0", "".join(filled[len(filled) // 2 :][:4]))
    # With decimal commas, a row has at most about as many commas as separators.
    marks = [mark for mark in "\t;|" if 2 * sample.count(mark) >= max(sample.count(","), 1)]
    if marks or ("," in sample and 2 * len(re.findall(r"\d +-?\d", sample)) < sample.count(",")):
        return csv.reader(chain(top, lines), delimiter=[*marks, ","][0], skipinitialspace=True)
    return csv.reader((" ".join(line.split()) for line in chain(top, lines)), delimiter=" ")


def find_header(top: list[list[str]]) -> tuple[list[str] | None, int, int, str]:
    """From a file's first rows: the columns' names, their number, the first row of data, and any title."""
    filled = [row for row in top if "".join(row).strip()]
    width = Counter(map(len, filled[len(filled) // 2 :])).most_common(1)[0][0] if filled else 0
    head: list[list[str]] = []
    named: list[int] = []
    for start, row in enumerate(top):  # noqa: B007
        row = [cell.strip() for cell in row]
        if row and row[0].startswith("#") and row[0].lower() not in MISSING:  # As numpy.savetxt writes a header.
            row = row[1:] if row[0] == "#" and len(row) > width else [row[0].lstrip("# "), *row[1:]]
        values = [number(cell) for cell in row]
        numbers, texts = [value for value in values if value is not None and value == value], values.count(None)
        counts = len(numbers) > 2 and numbers == list(range(len(numbers))) and "0" in row and not named
        if counts or (not numbers and texts > max(1, 0.6 * width)):
            named.append(len(head))
        elif len(row) >= width and 2 * sum(cell.lower() == "nan" for cell in row) > width:
            break
        elif len(numbers) >= 2 or (numbers and named and len(row) >= width):
            # Stacked headers have rows of settings, with numbers, above their row of axes.
            whole = len(numbers) > max(texts, 0.6 * width - texts) or (named and len(row) >= width)
            if (whole or (len(row) >= width and len(numbers) >= texts)) and not any(map(_is_axes, top[start:][:4])):
                break
        head.append(row)
    else:
        refuse_lists(row[-1] for row in filled[-1:])
        raise NoData("it holds no row of numbers.")
    names = None
    if named:
        axes = [n for n in named if _is_axes(head[n])]
        last = axes[0] if axes else max(named, key=lambda n: len(set(head[n])))  # A row of units repeats itself.
        stack = [(row + [""] * width)[: max(width, len(head[last]))] for row in head[: last + 1] if any(row)]
        names = flatten(stack) if axes else head[last]
    while width > 1 and not any("".join(row[width - 1 :]).strip() for row in [names or [], *top[start:]]):
        width -= 1  # A separator at the end of each line.
    if names and len(names) == width - 1 and [row[:1] for row in top[start:][:2]] == [["1"], ["2"]]:
        names = ["", *names]  # R gives its rows' numbers no header.
    if names and (len(names) < width or any(names[width:])):
        raise ValueError(f"its header has {len(names)} cells, where most lines have {width}.")
    title = next((" ".join(filter(None, row))[:30] for row in head[: min(named, default=None)] if any(row)), "")
    while named and not any(head[start - 1]):  # Empty rows below the header may be lost frames.
        start -= 1
    return names and names[:width], width, start, title


def _is_axes(row: list[str]) -> bool:
    return bool(re.search("xy|yx", "".join(_axis(cell) or "-" for cell in row)))


def _axis(cell: str) -> str:
    match = re.fullmatch(rf"\s*([xyzw]|{CONFIDENCE})\d*\s*", cell.lower())
    return match[1] if match else ""


def _heads_joint(row: list[str], n: int) -> bool:
    """Whether a cell's name spans its neighbour, by a blank or by repetition."""
    return bool(row[n]) and (row[n + 1 : n + 2] in ([""], [row[n]]) or row[n - 1] == row[n])


def flatten(stack: list[list[str]], levels: Sequence[Any] = ()) -> list[str]:
    """One name for each column, from rows that name joints above a row of axes (DeepLabCut, TRC, Vicon).

    Rows that name no joints are titles, unless they are the `levels` of a DataFrame's columns, which are joined.
    """
    *above, axes = stack
    starts = [n for n, cell in enumerate(axes) if _axis(cell) == "x"]
    for title, row in zip(levels or [""] * len(above), above, strict=False):
        if "individuals" in (title, *row) and len(people := {row[n] for n in starts} - {"single"}) > 1:
            raise ValueError(
                f"{SEVERAL_PEOPLE}: individuals {', '.join(sorted(people))}. Save each one's columns apart."
            )
    rows = [row for row in above if starts and all(_heads_joint(row, n) for n in starts)]
    if not rows:
        return ["_".join(filter(None, cells)) for cells in zip(*stack, strict=True)] if levels else axes
    best = max(rows[::-1] if len(starts) == 1 else rows, key=lambda row: len({row[n] for n in starts}))
    if len({best[n] for n in starts}) < len(starts):  # Such as a position and a rotation for each joint.
        rows = [row for row in rows if len({row[n] for n in starts}) > 1]
        rows = [best, *(row for row in rows[-1:] if row is not best)]
    else:
        rows = [best]
    names, joint = [], ""
    for n, cell in enumerate(axes):
        joint = " ".join(row[n] for row in rows) if all(row[n] for row in rows) else joint
        own = next((row[n] for row in stack[::-1] if row[n]), "")
        names.append(f"{joint}_{_axis(cell)}" if joint and _axis(cell) else own)
    return names
