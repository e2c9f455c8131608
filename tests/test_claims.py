import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from skelnb import published, results, verdicts
from skelnb.claims import claims
from skelnb.evaluation import evaluate, gains, our_methods
from skelnb.report import Report

MSR = "MSR-Action3D"


@pytest.mark.parametrize(
    "name, low, high, data, verdict",
    [
        ("mixing-helps", 0.1, 9, MSR, "reproduced"),
        ("mixing-helps", -0.1, 9, MSR, "inconclusive"),
        ("mixing-helps", -2, -0.1, MSR, "not reproduced"),
        ("mixing-helps", 0.1, 0.2, "7 data sets", "carries over"),  # The printed size is not judged there.
        ("mixing-helps", -2, -0.1, f"{MSR} (altered copy)", "does not carry over"),
        ("window-hardly-matters", -5.3, 1.8, "MSRC-12", "inconclusive"),  # Noise earns nothing.
        ("window-hardly-matters", 0.2, 1.4, "MSRC-12", "carries over"),
        ("window-hardly-matters", 1.6, 3, "MSRC-12", "does not carry over"),
        ("near-lie-group", -17, -13, MSR, "not reproduced"),
        ("near-lie-group", 5, 9, MSR, "reproduced"),
        ("one-mode-gains-nothing", -3, -1, "MSRC-12", "carries over"),
        ("table-1", 85.4, 85.4, MSR, "reproduced"),
        ("table-1", 85.3, 85.3, MSR, "not reproduced"),
        ("table-2", 91.56, 91.56, "MSRC-12", ""),
        ("trees-are-fast", 1.5, 1.5, "MSRC-12", "does not carry over"),
        ("mixing-helps", np.nan, np.nan, MSR, ""),
    ],
)
def test_the_rule(name, low, high, data, verdict):
    assert claims()[name].verdict(low, high, data) == verdict


def test_printed_gains_are_the_papers_and_every_claim_can_fail():
    assert [claims()[name].printed for name in ("mixing-helps", "aligning-helps", "chalearn-f1")] == [1.54, 1.03, 91.21]
    assert claims()["table-1"].printed == published.CHANG_TABLE1[published.ALIGNED]
    for claim in claims().values():
        assert "not reproduced" in {claim.verdict(value, value, claim.data[0]) for value in (-50, 0.6, 50)}


@pytest.mark.parametrize("n", [7, 30])
def test_the_gain_that_could_be_seen_is_seen_four_times_in_five(n):
    half = stats.t.ppf(0.975, n - 1) / np.sqrt(n)
    studies = np.random.default_rng(0).normal(verdicts.could_see(-half, half, n), 1, (20_000, n))
    shown = stats.ttest_1samp(studies, 0, axis=1, alternative="greater").pvalue < 0.025
    assert shown.mean() == pytest.approx(0.8, abs=0.015)


def test_a_readers_run_stands_beside_the_published_verdict(toy, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(results, "committed_folder", lambda: tmp_path / "figures")
    models, splits = our_methods(toy.skeleton), toy.splits[toy.protocol]
    mixed, nearest = (evaluate(models[name], toy, splits) for name in ("DA-DTW", "DTW-NN"))
    report = Report("04", dataset=toy)
    for _ in range(2):
        row = report.claim("mixing-helps", mixed, nearest)
    assert [row.estimate, row.low, row.high] == pytest.approx(gains((mixed, nearest)).iloc[0, :3].tolist(), abs=1e-3)
    assert verdicts.ours(report.claim("chalearn-f1")) == "not tested"
    shutil.copytree(results.run_folder() / "figures", tmp_path / "figures")
    assert report.claim("mixing-helps", mixed, nearest).changed == report.claim("chalearn-f1").changed == ""
    assert "your own run" not in capsys.readouterr().out

    report.claim("mixing-helps", evaluate(models["DA-DTW"].set_params(dadtwclassifier__band=2), toy, splits), nearest)
    shown = capsys.readouterr().out
    assert "your own run (band=2)" in shown and f"published result is {verdicts.ours(row)}" in shown
    assert verdicts.stored(committed=False).changed.to_dict() == {"mixing-helps": "band=2", "chalearn-f1": ""}
    assert verdicts.stored(committed=True).estimate["mixing-helps"] == row.estimate


def test_one_number_for_each_seed_gets_students_interval(toy):
    values = pd.Series([91.0, 94.5, 96.0, 93.0])
    row = Report("07").on("Berkeley MHAD").claim("berkeley", values)
    assert [row.low, row.high] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), abs=1e-3)
    assert row.verdict == "not reproduced"
    with pytest.raises(ValueError, match="no claim 'typo'"):
        Report("07").claim("typo", 1)
