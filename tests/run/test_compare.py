import pandas as pd
import pytest

from skelnb import results
from skelnb.run import compare

TABLE = pd.DataFrame(
    {
        "method": ["ours", "paper", "kNN"],
        "accuracy": [97.0, 79.0, 70.0],
        "noise": [4, 4, 0.5],
        "ms": [1.0, 2.0, 3.0],
        "verdict": ["holds", "holds", "not shown"],
        "decided": [0, None, 0],
        "evidence": "words",
        "data": "x",
    }
)
MEASURES = {"accuracy": "noise", "ms": None, "verdict": "decided"}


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
        ({"extra": 1}, "column extra is in one table only"),
    ],
)
def test_what_counts_as_drift(tmp_path, monkeypatch, change, drift):
    for folder, table in ((tmp_path, TABLE), (tmp_path / "run", TABLE.assign(**change))):
        monkeypatch.setenv("SKELNB_RUN", str(folder))
        results.write_table(table, "scores", "x", results.Producer("07", "notebook 07"), MEASURES, ["evidence"])
    found = "\n".join(compare.drifts(tmp_path / "run/figures", tmp_path / "figures", ["07"])["scores_x.csv"])
    assert drift in found if drift else not found


def test_a_missing_result_drifts_unless_only_a_long_run_makes_it(tmp_path, monkeypatch):
    monkeypatch.setenv("SKELNB_RUN", str(tmp_path))
    for item in ("scores", "seeds"):
        results.write_table(TABLE, item, "x", results.Producer("07", ""), MEASURES, long=item == "seeds")
    assert compare.drifts(tmp_path / "run", tmp_path / "figures", ["07"]) == {"scores_x.csv": ["it was not produced"]}


def test_scores_come_before_wide_tables_of_detail(tmp_path, monkeypatch):
    monkeypatch.setenv("SKELNB_RUN", str(tmp_path))
    for item, measures in (("confusions", MEASURES), ("scores", {"accuracy": 0.5})):
        results.write_table(TABLE, item, "x", results.Producer("07", ""), measures)
    assert list(compare.drifts(tmp_path / "run", tmp_path / "figures", ["07"])) == ["scores_x.csv", "confusions_x.csv"]
