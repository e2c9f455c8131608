"""Judges a claim in the lesson that measures it, shows the verdict there, and keeps a row for the scoreboard."""

import os
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from scipy import stats

from . import results
from .claims import INCONCLUSIVE, Claim, claims
from .evaluation import by_subject, effect, paired_difference
from .evaluation.scoring import interval

NOT_TESTED = "not tested"
# A verdict must stay the same, unless it rests on a time, which has no tolerance and is not compared.
_MEASURES = dict.fromkeys(["estimate", "low", "high", "verdict"], "tolerance")
_UNITS = {"points": ("+.1f", " points"), "%": (".1f", "%"), "times": (".3g", " times"), "": (".2f", "")}


def amount(value: float, unit: str, with_unit: bool = True) -> str:
    """A number as the lessons, the scoreboard and the README all write it."""
    digits, ending = _UNITS[unit]
    return format(value, digits).replace("-", "−") + (ending if with_unit else "")


def ours(row: Any) -> str:
    """A stored row's estimate and interval, in words."""
    if np.isnan(row.estimate):
        return NOT_TESTED
    unit = claims()[row.claim].unit
    ends = " to ".join(amount(end, unit, with_unit=False) for end in (row.low, row.high))
    return amount(row.estimate, unit) + (f" ({ends})" if row.low < row.high else "")


def could_see(low: float, high: float, n: int) -> float:
    """The true gain that an experiment like this one, over n people or data sets, would show four times in five."""
    significant, usual = stats.t.ppf([0.975, 0.8], n - 1)
    return (high - low) / 2 * (significant + usual) / significant


def _people(runs: Any) -> pd.DataFrame:
    runs = [runs] if isinstance(runs, pd.DataFrame) else runs
    return pd.concat(by_subject(run) if "correct" in run else run for run in runs)


def _measured(*evidence: Any) -> dict[str, Any]:
    """The estimate, its interval, the number of things that it is over, and what the evidence says of itself."""
    if len(evidence) < 2:
        values = pd.Series(evidence[0] if evidence else np.nan, dtype=float)
        ends = interval(values, inflation=1) if len(values) > 1 else [values.mean()] * 3
        return dict(zip(["estimate", "low", "high"], ends, strict=True), n=len(values))
    if all(isinstance(run, pd.DataFrame) and "correct" in run for run in evidence):
        paired_difference(*evidence)  # It refuses runs on different splits.
    a, b = map(_people, evidence)
    sets = a.data.unique()
    sides = (f"{side.method.iloc[0]}, {side.settings.iloc[0]}" for side in (a, b))
    return dict(zip(["estimate", "low", "high"], effect(a, b), strict=True)) | {
        "n": len(sets) if len(sets) > 1 else a.subject.nunique(),
        "data": sets[0] if len(sets) == 1 else f"{len(sets)} data sets",
        "protocol": "; ".join(a.protocol.unique()),
        "settings": ", against ".join(sides),
    }


def _needs(claim: Claim, data: str) -> str:
    least, most = claim.bounds(data)
    if np.isnan(least):
        return f"The printed number can be judged only on {claim.data[0]}."
    limits = {"above": least, "below": np.inf if claim.unit == "%" and most > 100 else most}
    words = [f"{side} {amount(limit, claim.unit)}" for side, limit in limits.items() if np.isfinite(limit)]
    return f"The claim needs a result {' and '.join(words)}."


def _remarks(claim: Claim, row: Any) -> list[str]:
    remarks = [_needs(claim, row.data)]
    if row.verdict == INCONCLUSIVE and claim.kind == "gain":
        gain = could_see(row.low, row.high, row.n)
        remarks.append(f"This experiment would show a true gain of {gain:.1f} points four times in five.")
    if not np.isnan(claim.printed):
        remarks.append(f"The paper has {amount(claim.printed, claim.unit)} on {claim.data[0]} (quoted).")
        if row.data in claim.data and claim.kind == "gain":
            remarks.append(f"That is {'inside' if row.low <= claim.printed <= row.high else 'outside'} our interval.")
    return remarks


def stored(committed: bool) -> pd.DataFrame:
    """The rows that the lessons have published, or those of this run folder, indexed by claim."""
    folder = results.committed_folder() if committed else results.run_folder() / "figures"
    tables = [results.read_csv(path, ["lesson", "changed"]) for path in sorted(folder.glob("claims_*.csv"))]
    words = ["claim", "verdict", "changed", "protocol", "settings"]
    rows = pd.concat(tables) if tables else pd.DataFrame(columns=words)
    rows[words] = rows[words].astype(object).fillna("")
    return rows.drop_duplicates("claim", keep="last").set_index("claim", drop=False).rename_axis(None)


def board() -> pd.DataFrame:
    """The published rows. While results are being checked or published, this run's are about to be those."""
    rows = stored(committed=True)
    if os.environ.get("SKELNB_STRICT") and len(new := stored(committed=False)):
        return pd.concat([rows.drop(new.index, errors="ignore"), new])
    return rows


def _changes(row: Any, first: Any) -> str:
    """How a reader's run differs from the published one, in a few words. Empty if it does not."""
    changes = [row[name] for name in ("data", "protocol") if row[name] != first[name]]
    now, before = (dict.fromkeys(each.settings.split(", ")) for each in (row, first))
    changes += [word for word in now if word not in before] or [f"without {word}" for word in before if word not in now]
    if not changes and (abs(row.estimate - first.estimate) > first.tolerance or row.verdict != first.verdict):
        return "the same settings, but other code or another machine"
    return ", ".join(filter(None, changes))


def judge(report: Any, name: str, *evidence: Any, tolerance: float | None, settings: str) -> pd.Series:
    """`Report.claim`."""
    if name not in claims():
        raise ValueError(f"claims.toml has no claim {name!r}. It has: {', '.join(claims())}.")
    claim, lesson = claims()[name], report._producer.name
    about = {"claim": name, "lesson": lesson, "data": report.label if evidence else "none", "protocol": ""}
    row = pd.Series(about | {"settings": settings} | _measured(*evidence))
    row[["estimate", "low", "high"]] = row[["estimate", "low", "high"]].astype(float).round(3)
    row["tolerance"] = np.nan if tolerance is None else tolerance
    row["verdict"] = claim.verdict(row.low, row.high, row.data)
    first = None if os.environ.get("SKELNB_STRICT") else stored(committed=True).T.get(name)
    row["changed"] = "" if first is None else _changes(row, first)

    head = f"{claim.paper}, section {claim.section}: {claim.wording}."
    found = f"Ours, on {row.data}: {ours(row)}. Verdict: {row.verdict or 'none'}." if evidence else "Not tested."
    notes = _remarks(claim, row)
    if first is not None and row.changed:
        published = f"The course's published result is {ours(first)}, and its verdict: {first.verdict or 'none'}."
        notes.insert(0, f"This is your own run ({row.changed}). {published}")
    style = "border-left: 4px solid #0072B2; padding: 0.3em 0.7em"
    body = f"{escape(head)}<br><b>{escape(found)}</b><br><small>{escape(' '.join(notes))}</small>"
    page = f'<div id="claim-{name}" class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'
    display({"text/html": page, "text/plain": "\n".join([head, found, " ".join(notes)])}, raw=True)

    report._claims[name] = row
    table = pd.DataFrame(report._claims.values()).infer_objects()
    results.write_table(table, f"claims_{lesson}", "", report._producer, _MEASURES, ["changed"])
    return row
