import pandas as pd
import pytest

from skelnb import results
from skelnb.run import cli, compare

TABLE = pd.DataFrame(
    {
        "method": ["ours", "paper", "kNN"],
        "accuracy": [97.0, 79.0, 70.0],
        "noise": [4, 4, 0.5],
        "ms": [1.0, 2.0, 3.0],
        "ratio": [1, 2, float("inf")],
        "verdict": ["holds", "holds", "not shown"],
        "decided": [0, None, 0],
        "evidence": "words",
        "data": "x",
    }
)
MEASURES = {"accuracy": "noise", "ms": None, "ratio": 0.1, "verdict": "decided"}


@pytest.mark.parametrize(
    "change, drift",
    [
        ({"accuracy": [94, 82, 70.5], "ms": 99, "evidence": "other words", "settings": "k=3"}, None),
        ({"accuracy": [79, 97, 70]}, "row [method=ours, data=x]: accuracy is 79"),
        ({"accuracy": [97, 79, 70.6], "noise": 50}, "accuracy is 70.6, was 70.0 (tolerance 0.5)"),
        ({"accuracy": [97, 79, None]}, "accuracy is nan"),
        ({"verdict": ["holds", "not shown", "not shown"]}, None),
        ({"verdict": ["contradicted", "holds", "not shown"]}, "verdict is contradicted, was holds"),
        ({"method": ["ours", "paper", "SVM"]}, "row [method=kNN, data=x] is missing"),
        ({"ratio": [1, 2, 3]}, "ratio is 3, was inf"),
        ({"extra": 1}, "column extra is in one table only"),
    ],
)
def test_what_counts_as_drift(tmp_path, monkeypatch, change, drift):
    for folder, table in ((tmp_path, TABLE), (tmp_path / "run", TABLE.assign(**change))):
        monkeypatch.setenv("SKELNB_RUN", str(folder))
        results.write_table(table, "scores", "x", results.Producer("07", "notebook 07"), MEASURES, ["evidence"])
    found = "\n".join(compare.drifts(tmp_path / "run/figures", tmp_path / "figures", ["07"])["scores_x.csv"])
    assert drift in found if drift else not found


SEEDS = pd.DataFrame({"seed": [0, 1, None], "note": [None, None, "mean"], "accuracy": [60, 62, 61], "data": "x"})
FIRST = pd.DataFrame({"seed": [0], "accuracy": [60], "data": "x"})


@pytest.mark.parametrize(
    "table, long, drift",
    [
        (FIRST, False, None),
        (FIRST.assign(accuracy=5), False, "accuracy is 5, was 60"),
        (FIRST.assign(seed=7), False, "none of its rows was recomputed"),
        (FIRST[:0], False, "none of its rows was recomputed"),
        (None, False, "none of its rows was recomputed"),
        (pd.concat([FIRST, FIRST.assign(seed=7)]), False, "row [seed=7, data=x] is new"),
        (FIRST, True, "row [seed=1, data=x] is missing"),
        (None, True, "it was not produced"),
    ],
)
def test_a_default_run_recomputes_a_slice_of_a_long_table(tmp_path, monkeypatch, table, long, drift):
    for folder, rows in ((tmp_path, SEEDS), (tmp_path / "run", table)):
        monkeypatch.setenv("SKELNB_RUN", str(folder))
        if rows is not None:
            results.write_table(rows, "seeds", "x", results.Producer("07", ""), {"accuracy": 0.5}, long=True)
    found = "\n".join(compare.drifts(tmp_path / "run/figures", tmp_path / "figures", ["07"], long)["seeds_x.csv"])
    assert drift in found if drift else not found


def test_a_notebook_missing_from_the_later_run_differs_unless_others_are_named(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for folder, number in (("a", "03"), ("a", "04"), ("b", "03")):
        monkeypatch.setenv("SKELNB_RUN", folder)
        results.write_table(TABLE, f"scores{number}", "x", results.Producer(number, ""), MEASURES)
    assert cli.main(["diff", "a", "b", "03"]) == 0 and cli.main(["diff", "a", "b"]) == 1
    assert "04.json:\n    it is missing from the later run" in capsys.readouterr().out


def test_scores_come_before_wide_tables_of_detail(tmp_path, monkeypatch):
    monkeypatch.setenv("SKELNB_RUN", str(tmp_path))
    for item, measures in (("confusions", MEASURES), ("scores", {"accuracy": 0.5})):
        results.write_table(TABLE, item, "x", results.Producer("07", ""), measures)
    assert list(compare.drifts(tmp_path / "run", tmp_path / "figures", ["07"])) == ["scores_x.csv", "confusions_x.csv"]
