"""The README and the scoreboard say what the committed results say, and link to where that is shown."""

import re

import pytest

from skelnb import results, verdicts
from skelnb.claims import claims
from skelnb.files import SERIES
from skelnb.run import series

ROWS = verdicts.stored(committed=True)
README = (SERIES / "README.md").read_text("utf-8")
LINK = re.compile(r"\[([^\]]+)\]\(notebooks/(\d\d)_\w+\.ipynb#claim-([\w-]+)\)")
NAMES = re.compile(r"\]\(.*?\)|Table \d|MSRC-12|MSR-Action3D|F1|95% interval")


def unchecked(readme):
    """The numbers among the README's findings that are neither a stored result nor the paper's own."""
    findings = readme.partition("## What we found")[2].partition("\n## ")[0]
    wrong = []
    for item in re.sub(r"\n +", " ", findings).splitlines():
        links = LINK.findall(item)
        wrong += [
            text for text, lesson, name in links if (text, lesson) != (verdicts.ours(ROWS.loc[name]), ROWS.lesson[name])
        ]
        rest = NAMES.sub("", LINK.sub("", item))
        for *_, name in links:
            rest = rest.replace(f"quoted: {verdicts.amount(claims()[name].printed, claims()[name].unit)}", "")
        wrong += re.findall(r"\d[\d.]*", rest)
    return wrong


def test_the_readmes_findings_are_the_committed_ones():
    assert len(LINK.findall(README)) >= 8 and unchecked(README) == []


@pytest.mark.parametrize(
    "find, replace", [(r"\[\+\d", "[+9"), ("quoted: 86", "quoted: 85"), ("## What we found\n", r"\g<0>It gains 9.0.")]
)
def test_a_false_figure_would_be_found(find, replace):
    assert unchecked(re.sub(find, replace, README, count=1))


def test_each_claim_is_judged_once_by_the_rule_and_shown_under_its_anchor():
    stored = [name for path in results.committed_folder().glob("claims_*.csv") for name in results.read_csv(path).claim]
    assert sorted(stored) == sorted(claims())
    shown = {
        notebook.number: [o.get("data", {}) for cell in notebook.read().cells for o in cell.get("outputs", [])]
        for notebook in series.select([])
    }
    board = "\n".join(data.get("text/markdown", "") for data in shown["11"]).splitlines()
    for row in ROWS.itertuples():
        assert row.verdict == claims()[row.claim].verdict(row.low, row.high, row.data), row.claim
        [page] = [
            data["text/html"] for data in shown[row.lesson] if f'id="claim-{row.claim}"' in data.get("text/html", "")
        ]
        [line] = [line for line in board if f"#claim-{row.claim})" in line]
        if row.verdict:
            assert f"{verdicts.ours(row)}. Verdict: {row.verdict}." in page, row.claim
            assert f"**{row.verdict}**: {verdicts.ours(row)}" in line, row.claim
