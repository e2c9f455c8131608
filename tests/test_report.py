import csv
import re

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from skelnb import plots, results
from skelnb.report import Report, default, plain

SCORES = pd.DataFrame({"method": ["kNN"], "accuracy": [-9.6], "settings": ["k=1"]})


def test_quick_changes_defaults_but_not_what_the_reader_set():
    frames = default(76).if_quick(24)
    assert [Report("01", quick=quick).setting(n_frames=frames) for quick in (False, True)] == [76, 24]
    report = Report("01", quick=True)
    assert report.setting(n_frames=76) == 76 and report.choices(windows=4) == [4]
    with pytest.raises(ValueError, match="need `dataset`"):
        Report("01", read_options={"dims": 2})


def test_a_row_carries_its_provenance_and_the_runs_rows_come_first(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(results, "SERIES", tmp_path)
    assert results.read("scores").empty
    for folder, frames, origin in ((tmp_path, 76, "committed"), (tmp_path / "run", 6, "this run")):
        monkeypatch.setenv("SKELNB_RUN", str(folder))
        report = Report("04").on(toy)
        report.setting(n_frames=frames)
        report.save(SCORES, "scores", {"accuracy": 0.5})
        monkeypatch.setenv("SKELNB_RUN", str(tmp_path / "run"))
        assert results.read("scores").iloc[0].to_dict() == {
            "method": "kNN",
            "accuracy": -9.6,
            "data": toy.label,
            "protocol": toy.protocol,
            "settings": "k=1",
            "origin": f"{origin}, notebook 04",
        }
    with pytest.raises(ValueError, match="no column 'acuracy'"):
        report.save(SCORES, "scores", {"acuracy": 0.5})


def test_a_run_on_other_data_deletes_nothing_and_is_the_one_read(tmp_path, toy):
    for size, name in enumerate(("first/clips", "second/clips"), 1):
        for n in range(4):
            (tmp_path / name / "ab"[n % 2]).mkdir(parents=True, exist_ok=True)
            pd.DataFrame(size * toy.clips[n].reshape(-1, 60)).to_csv(
                tmp_path / name / "ab"[n % 2] / f"{n}.csv", index=False, header=False
            )
        Report("04", dataset=str(tmp_path / name), read_options={"dims": 3}).save(
            SCORES.assign(method="007", accuracy=size), "scores", {"accuracy": 0.5}
        )
    assert results.read("scores")[["method", "accuracy"]].values.tolist() == [["007", 2]]
    assert len(list(results.run_folder().glob("figures/scores*"))) == 4
    assert results.history("scores").accuracy.tolist() == [1, 2]


def test_a_false_conclusion_fails_a_check_and_elsewhere_gets_one_note(monkeypatch):
    notes = []
    monkeypatch.setattr("skelnb.report.say", notes.append)
    report = Report("99")
    report.confirm(True, "Mixing helps.")
    assert not notes
    for _ in range(2):
        report.on("other data").confirm(False, "Mixing helps.")
    assert len(notes) == 1 and "describes the default" in notes[0]
    monkeypatch.setenv("SKELNB_STRICT", "1")
    with pytest.raises(AssertionError, match="Mixing helps"):
        report.confirm([True, False], "Mixing helps.")


def test_users_text_stays_text(toy):
    labels = ["=1+1", "<b>x</b>", r"$\nonsense$", "*a*"]
    report, folder = Report("05").on(toy), results.run_folder() / "figures"
    figure, _ = plots.confusion(pd.DataFrame({"truth": labels, "predicted": labels, "split": 1}), labels)
    report.figure(figure, "caption", "confusion")  # Mathematics would fail to parse.
    report.save(pd.DataFrame({"label": labels, "gain": -1.5}), "gains", {"gain": 0.5})
    with open(folder / "gains_synthetic.csv") as file:
        assert [row[:2] for row in csv.reader(file)][1:] == [[label, "-1.500"] for label in ["'=1+1", *labels[1:]]]
    assert results.read("gains").label.tolist() == labels
    assert r"\$\textbackslash nonsense\$" in (folder / "gains_synthetic.tex").read_text()
    assert (folder / "confusion_synthetic.pdf").read_bytes().startswith(b"%PDF")
    assert b"/Type3" not in (folder / "confusion_synthetic.pdf").read_bytes()
    assert not re.search("<b>|<em>", MarkdownIt().render(plain(" ".join(labels)))) and not plt.get_fignums()
