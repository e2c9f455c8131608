"""The papers' claims, from claims.toml, and the one rule that judges them."""

import tomllib
from dataclasses import dataclass
from functools import cache
from math import inf, isnan, nan

from . import published
from .files import PACKAGE

INCONCLUSIVE = "inconclusive"
ON_ITS_OWN_DATA = ("reproduced", "not reproduced")
ON_OTHER_DATA = ("carries over", "does not carry over")


@dataclass(frozen=True)
class Claim:
    """One claim. The head of claims.toml explains the fields."""

    paper: str
    section: str
    wording: str
    kind: str
    data: list[str]
    primary: bool = False
    printed: float = nan
    unit: str = "points"
    margin: float = nan
    least: float = -inf
    most: float = inf

    def bounds(self, data: str) -> tuple[float, float]:
        """Between which values the truth must lie. NaN for a printed number that belongs to other data."""
        if self.kind == "level" and not isnan(self.margin):
            centre = self.printed if data in self.data else nan
            return centre - self.margin, centre + self.margin
        return {
            "gain": (0, inf),
            "no loss": (-self.margin, inf),
            "no gain": (-inf, self.margin),
            "no difference": (-self.margin, self.margin),
            "level": (self.least, self.most),
        }[self.kind]

    def verdict(self, low: float, high: float, data: str) -> str:
        """Whether our 95% interval lies inside the bounds, outside them, or across one. Empty if it cannot be judged.

        Each bound is tested by one end of the interval alone, which is a one-sided test at the level of 2.5%.

        >>> claims()["mixing-helps"].verdict(0.4, 4.3, "MSRC-12")
        'carries over'
        """
        least, most = self.bounds(data)
        if isnan(least) or isnan(low):
            return ""
        holds, fails = ON_ITS_OWN_DATA if data in self.data else ON_OTHER_DATA
        if least < low and high < most:
            return holds
        return fails if high <= least or low >= most else INCONCLUSIVE


@cache
def claims() -> dict[str, Claim]:
    """Every claim, by name."""
    found = {}
    for paper, listed in tomllib.loads((PACKAGE / "claims.toml").read_text("utf-8")).items():
        papers_data = listed.pop("data")
        for name, fields in listed.items():
            if table := fields.pop("table", None):
                first, *rival = (getattr(published, table)[row] for row in fields.pop("rows"))
                fields["printed"] = round(first - sum(rival), 2)
            found[name] = Claim(paper, **{"data": papers_data} | fields)
    return found
