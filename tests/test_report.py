import csv
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from sklearn.pipeline import make_pipeline

from skelnb import DTWNNClassifier, SkeletonFeatures, plots, results
from skelnb.evaluation import evaluate
from skelnb.files import write_whole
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


@pytest.fixture
def notes(monkeypatch):
    """What the notebook shows, as text."""
    shown = []
    monkeypatch.setattr("skelnb.report.display", lambda thing: shown.append(getattr(thing, "data", repr(thing))))
    return shown


def index_of(notebook):
    return results.read_index(results.run_folder() / "figures", notebook)


def test_a_false_conclusion_is_shown_and_recorded_and_a_second_run_replaces_it(notes, monkeypatch):
    shell = SimpleNamespace(execution_count=1)
    monkeypatch.setattr("skelnb.report.get_ipython", lambda: shell)
    report = Report("99")
    report.confirm([True, True], "Windows help.")
    assert not notes
    for holds in (False, True):  # A loop within one cell.
        report.on("other data").confirm(holds, "Mixing helps.")
    assert len(notes) == 1 and "Mixing helps." in notes[0]
    assert (index_of("99")["false"], index_of("99")["confirmed"]) == (["Mixing helps."], 1)
    shell.execution_count = 2
    report.confirm(True, "Windows help.")
    report.confirm(True, "Mixing helps.")
    assert (index_of("99")["false"], index_of("99")["confirmed"]) == ([], 2)


@pytest.mark.parametrize("nothing", [[], pd.Series(dtype=float) < 97, float("nan"), pd.array([True, None]), None])
def test_nothing_confirms_nothing(nothing, notes):
    Report("99").confirm(nothing, "All are low.")
    assert index_of("99")["false"] == ["All are low."]


def test_a_changed_setting_is_noted_at_once_and_in_every_run_of_its_cell(notes, monkeypatch):
    shell = SimpleNamespace()
    monkeypatch.setattr("skelnb.report.get_ipython", lambda: shell)
    report = Report("99")
    report.setting(n_frames=default(76))
    assert not notes
    for shell.execution_count in (1, 2):
        assert report.choices(windows=np.arange(1, 4)) == [1, 2, 3] and report.setting(n_frames=8) == 8
    assert len(notes) == 2 and all("describes the default" in note for note in notes)


def test_papermills_text_is_read_as_the_command_reads_it(notes):
    report = Report("99", dataset="synthetic", read_options="{n_classes: 2, n_subjects: 2}", quick="false", long="true")
    assert (report.quick, report.long, len(report.data.classes)) == (False, True, 2)
    assert report.choices(windows="[1, 4]") == [1, 4] and report.setting(prealign="false") is False
    assert report.setting(label="wave: 007") == "wave: 007"
    with pytest.raises(ValueError, match="quick must be True or False"):
        Report("99", quick="no")


def test_small_numbers_and_row_labels_are_shown_and_stored(toy, notes):
    rates = [0.0001, 0.0003, 0.004, 0.025]
    table = pd.DataFrame({"rate": rates, "accuracy": 200 / 3, "loss": 1e-4 / 3}, index=["007", "07", "[ours]", "λ"])
    report = Report("99").on(toy)
    report.table(table)
    rows = [line.split() for line in notes[0].splitlines()[1:5]]
    assert rows == [[label, str(rate), "66.67", "3.3e-05"] for label, rate in table.rate.items()]
    for part in (table[:2], table, table[:2]):
        report.save(part, "rates", {"accuracy": 1, "loss": 1})
    assert results.read("rates").row.tolist() == ["007", "07"]
    stored = results.history("rates")
    assert stored.row.tolist() == table.index.tolist() and stored.rate.tolist() == rates
    assert set(stored.accuracy) == {66.667} and set(stored.loss) == {3.33e-5}
    report.save(table, "rates", {"accuracy": 1, "loss": 1})
    tex = (results.run_folder() / "figures/rates_synthetic.tex").read_text()
    assert "{}[ours] & 0.004 & 66.67" in tex and r"$\lambda$" in tex and tex.isascii()


def test_a_caption_and_a_stored_row_name_the_splits_that_were_used(toy, notes):
    report = Report("99").on(toy)
    model = make_pipeline(SkeletonFeatures(toy.skeleton, 6), DTWNNClassifier(band=2))
    run = evaluate(model, toy, report.splits("odd-even"))
    report.table(pd.DataFrame({"accuracy": [50.0]}), of=[run])
    assert "DTW-NN (M=6, W=1, band=2) on synthetic data, protocol odd-even." in notes[0]
    report.save(SCORES, "scores", {"accuracy": 1})
    report.evidence("people", run)
    assert results.read("scores").protocol.item() == "odd-even"
    assert set(results.read("evidence_people")) == {"subject", "accuracy", "method", *results.PROVENANCE}


def test_an_altered_set_does_not_overwrite_the_clean_ones_table(toy):
    for data, accuracy in ((toy, 90), (replace(toy, clips=[2 * clip for clip in toy.clips]), 10)):
        Report("99").on(data).save(SCORES.assign(accuracy=accuracy), "scores", {"accuracy": 1})
    assert sorted(results.read("scores").accuracy) == [10, 90]


def test_writers_at_the_same_time_lose_no_history_even_from_an_empty_file():
    write_whole(results.run_folder() / "history/tries.csv", "")

    def write(n):
        results.write_table(SCORES.assign(data="", n=n), "tries", str(n), results.Producer(str(n), ""), {"accuracy": 1})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(16)))
    assert sorted(results.history("tries").n) == list(range(16))


def test_users_text_stays_text(toy):
    labels = ["=1+1", "<b>x</b>", r"$\nonsense$", "*a*"]
    report, folder = Report("05").on(toy), results.run_folder() / "figures"
    figure, _ = plots.confusion(pd.DataFrame({"truth": labels, "predicted": labels, "split": 1}), labels)
    report.figure(figure, "caption", "confusion")  # Mathematics would fail to parse.
    report.save(pd.DataFrame({"label": labels, "gain": -1.5}), "gains", {"gain": 0.5})
    with open(folder / "gains_synthetic.csv") as file:
        assert [row[:2] for row in csv.reader(file)][1:] == [[label, "-1.500"] for label in ["'=1+1", *labels[1:]]]
    assert results.read("gains").label.tolist() == labels
    assert r"\$\textbackslash{}nonsense\$" in (folder / "gains_synthetic.tex").read_text()
    assert (folder / "confusion_synthetic.pdf").read_bytes().startswith(b"%PDF")
    assert b"/Type3" not in (folder / "confusion_synthetic.pdf").read_bytes()
    assert not re.search("<b>|<em>", MarkdownIt().render(plain(" ".join(labels)))) and not plt.get_fignums()
