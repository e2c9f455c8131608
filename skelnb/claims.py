"""The papers' claims, from claims.toml, and the stored evidence that each is about."""

import tomllib
from functools import cache
from typing import Any

import pandas as pd

from . import results
from .files import PACKAGE


@cache
def _declared() -> dict[str, Any]:
    return tomllib.loads((PACKAGE / "claims.toml").read_text("utf-8"))


def claims() -> pd.DataFrame:
    """A row for each claim that run `a` beats run `b`, with its `paper`, its `section` and any `printed` gain."""
    rows = [{"paper": paper} | claim for paper, listed in _declared()["claims"].items() for claim in listed]
    return pd.DataFrame(rows).fillna({"section": ""})


def evidence(run: str) -> pd.DataFrame:
    """Each subject's accuracy in a run, such as "table1.nearest". Empty if it was run on other data or settings."""
    if " - " in run:
        first, second = map(evidence, run.split(" - "))
        return first.assign(accuracy=first.accuracy - second.accuracy) if len(first) == len(second) > 0 else first[:0]
    experiment, name = run.split(".")
    patterns = _declared()["experiments"][experiment] | _declared()["runs"][experiment][name]
    rows = results.read(patterns.pop("item"))
    if rows.empty or rows.data.str.contains("quick run|copy\\)").any():
        return rows[:0]
    rows["data"] = rows.data.str.replace(r" \(stand-in.*", "", regex=True)
    for column, pattern in patterns.items():
        rows = rows[rows[column].fillna("").str.fullmatch(pattern)]
    keys = [key for key in ("data", "seed", "subject") if key in rows]
    return rows[:0] if rows.duplicated(keys).any() else rows.sort_values(keys, ignore_index=True)
