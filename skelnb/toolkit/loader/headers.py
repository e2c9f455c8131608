"""Where a table starts in a file, and one name for each column, however many rows its header has."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

MISSING = {"", "nan", "na", "n/a", "#n/a", "#div/0!", "null", "none", "-", "--", "?", "<na>", "∞", "-∞"}
CONFIDENCE = "visibility|vis|confidence|conf|likelihood|score|prob(?:ability)?|(?:tracking)?state|presence"
AS_ARRAYS = "save each clip as a .npy of (frames, joints, 2 or 3), in a folder for its class"
CLIP_A_ROW = f"If each row is a whole clip, {AS_ARRAYS}."
SEVERAL_PEOPLE = "it holds several people, and a clip is one person's"
_MOSTLY = 0.6  # The share of a row's cells that makes it one of names, or of data.
_RATE = r"(?i)DataRate|FREQUENCY|Export Frame Rate|Trajectories"  # In TRC, Qualisys, Motive and Vicon files.


class NoData(ValueError):
    """The file holds no numbers, as notes and settings do not."""


class Head(NamedTuple):
    """All that lies above a table's data."""

    rows: list[list[str]]
    names: list[str] | None
    width: int
    title: str
    rate: float | None
    first_row: list[str]  # The first that has numbers. Rows of lost frames may come before it.

    @property
    def start(self) -> int:
        return len(self.rows)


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


def find_head(top: list[list[str]], may_end_early: bool = False) -> Head:
    """Classify a file's first rows as title, names or data, and pick the columns' names."""
    width = _usual_width(top, may_end_early)
    above: list[list[str]] = []
    named: list[int] = []
    for n, row in enumerate(top):
        row = _uncommented(row, width)
        if _is_names(row, width, bool(named)):
            named.append(n)
        # Stacked headers have rows of settings, with numbers, above their row of axes.
        elif _is_data(row, width, bool(named)) and not any(map(_is_axes, top[n : n + 4])):
            break
        above.append(row)
    else:
        refuse_lists(cell for row in top[-2:] for cell in row[-1:])
        raise NoData("it holds no row of numbers.")
    first_row = top[len(above)]
    while len(above) > max(named, default=-1) + 1 and _is_lost_frame(above[-1], first_row, bool(named)):
        above.pop()
    names = _pick_names(above, named, width) if named else None
    if not names or _is_axes(names):
        names = _listed_markers(above, width) or names
    while width > 1 and not any("".join(row[width - 1 :]).strip() for row in [names or [], *top[len(above) :]]):
        width -= 1  # A separator at the end of each line.
    if names and (len(names) < width or any(names[width:])):
        raise ValueError(f"its header has {len(names)} cells, where most lines have {width}. Name every column.")
    title = next((" ".join(filter(None, row))[:30] for row in above[: min(named, default=None)] if any(row)), "")
    return Head(top[: len(above)], names and names[:width], width, title, _stated_rate(above), first_row)


def _usual_width(top: list[list[str]], may_end_early: bool) -> int:
    filled = [row for row in top if "".join(row).strip()]
    widths = [len(row) for row in filled[len(filled) // 2 :]]
    if may_end_early:
        return max([2 + sum(map(bool, row)) for row in top if "X1" in row] or widths or [0])
    # The rows of lost frames may be short, and many.
    return Counter(n for n in widths if 2 * n > max(widths) or n > 5).most_common(1)[0][0] if widths else 0


def _uncommented(row: list[str], width: int) -> list[str]:
    """numpy.savetxt writes a # before its header."""
    row = [cell.strip() for cell in row]
    if not row or not row[0].startswith("#") or row[0].lower() in MISSING:
        return row
    return row[1:] if row[0] == "#" and len(row) > width else [row[0].lstrip("# "), *row[1:]]


def _contents(row: list[str]) -> tuple[list[float], list[str]]:
    """A row's numbers and its words."""
    values = [number(cell) for cell in row]
    numbers = [value for value in values if value is not None and value == value]
    return numbers, [cell for cell, value in zip(row, values, strict=True) if value is None]


def _is_names(row: list[str], width: int, below_names: bool) -> bool:
    numbers, words = _contents(row)
    if numbers:  # pandas numbers the columns that have no names.
        return not below_names and len(numbers) > 2 and "0" in row and numbers == list(range(len(numbers)))
    return len(words) > max(1, _MOSTLY * width)


def _is_data(row: list[str], width: int, below_names: bool) -> bool:
    numbers, words = _contents(row)
    is_full = len(row) >= width
    if is_full and ((numbers and below_names) or 2 * [cell.lower() for cell in row].count("nan") > width):
        return True
    fills_most = len(numbers) > max(len(words), _MOSTLY * width - len(words))
    return len(numbers) >= 2 and (fills_most or (is_full and len(numbers) >= len(words)))


def _is_lost_frame(row: list[str], first_row: list[str], below_names: bool) -> bool:
    """Whether a row above the first one of numbers holds no more than a label or a frame's number."""
    words = _contents(row)[1]
    if below_names and len(row) >= len(first_row):  # A row of units has words or dashes above numbers.
        return all(number(below) is None for cell, below in zip(row, first_row, strict=False) if cell in [*words, "-"])
    if below_names:
        return len(words) <= len(_contents(first_row)[1])
    return bool(words) and set(words) <= set(first_row)


def _pick_names(above: list[list[str]], named: list[int], width: int) -> list[str]:
    for n in named:
        if _is_axes(above[n]):
            return flatten([(row + [""] * width)[: max(width, len(above[n]))] for row in above[: n + 1] if any(row)])
    return max((above[n] for n in named), key=lambda row: len(set(row)))  # A row of units repeats itself.


def _listed_markers(above: list[list[str]], width: int) -> list[str] | None:
    """The columns' names from Qualisys's or TRC's list of markers, which does not stand above their columns."""
    for row in above:
        if row[:1] == ["MARKER_NAMES"] or (row[:1] == ["Frame#"] and not _is_axes(row)):
            markers = [cell for cell in row[1:] if cell not in ("", "Time")]
            names = [f"{marker}_{axis}" for marker in markers for axis in "xyz"]
            return ["Frame", "Time", *names] if width >= len(names) + 2 else names
    return None


def _stated_rate(above: list[list[str]]) -> float | None:
    """The number beside or below a rate's name."""
    for row, below in zip(above, [*above[1:], []], strict=False):
        for n in (n for n, cell in enumerate(row) if re.fullmatch(_RATE, cell)):
            rates = _contents(row[n + 1 : n + 2] + below[n : n + 1])[0]
            return rates[0] if rates and rates[0] > 0 else None
    return None


def _is_axes(row: list[str]) -> bool:
    """Whether a row has cells such as x and y, or X1 and Y1, side by side."""
    return bool(re.search(r"(?i)\|\s*(x\d*\s*\|\s*y|y\d*\s*\|\s*x)\d*\s*\|", f"|{'|'.join(row)}|"))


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
    names = []
    joint = ""
    for n, cell in enumerate(axes):
        joint = " ".join(row[n] for row in rows) if all(row[n] for row in rows) else joint
        own = next((row[n] for row in stack[::-1] if row[n]), "")
        names.append(f"{joint}_{_axis(cell)}" if joint and _axis(cell) else own)
    return names
