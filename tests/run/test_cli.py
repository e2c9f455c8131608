"""The command, on a stand-in series of one small notebook in a scratch git repository."""

import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from skelnb import results
from skelnb.run import cli, publish, series

NAME = "01_data_loading"
WRITE = """
import pandas as pd
from skelnb.report import Report
report = Report("01", [])
table = pd.DataFrame({"method": ["kNN"], "accuracy": [report.setting(score=score)]})
report.save(table, "scores", {"accuracy": 0.5})
if long:
    report.save(table, "seeds", {"accuracy": 0.5}, long=True)
"""


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def commit(code=WRITE):
    cells = [
        new_markdown_cell("# One"),
        new_code_cell("score = 70.0  # as in k = 1\nlong = False", metadata={"tags": ["parameters"]}),
        new_code_cell(code),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), f"notebooks/{NAME}.ipynb")
    git("add", "notebooks")
    git("commit", "-m", "notebook")


def run(*arguments):
    return cli.main(["run", "--no-book", *arguments])


@pytest.fixture
def repo(tmp_path, home, monkeypatch):
    (tmp_path / "repo" / "notebooks").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "repo")
    for module in (results, publish, series):
        monkeypatch.setattr(module, "SERIES", tmp_path / "repo")
    git("init")
    commit()
    return tmp_path / "repo"


def changes():
    return git("status", "--porcelain", "notebooks", "figures")


def test_publish_then_check_then_drift(repo, capsys):
    assert run("1", "-p", "score", "5.0", "--output", "out") == 0
    assert "kNN,5.0" in (repo / "out/figures/scores.csv").read_text() and not changes()
    assert "score = 5.0" in (repo / "out/run.md").read_text()
    assert run("1", "--output", "out") == 1
    assert "not an empty folder" in capsys.readouterr().err

    for options in (["--long"], []):  # The second keeps the results of the first.
        assert run("1", "--publish", *options) == 0
        git("add", "notebooks", "figures")
        git("commit", "--allow-empty", "-m", "publish")
    assert sorted(path.name for path in (repo / "figures").iterdir()) == ["01.json", "scores.csv", "seeds.csv"]
    published = (repo / f"notebooks/{NAME}.ipynb").read_text()
    assert "papermill" not in published and str(repo) not in published and '"execution_count": 2' in published
    assert cli.main(["check", "1"]) == 0
    table = repo / "figures/scores.csv"
    table.write_text(table.read_text().replace("70.000", "70.600"))
    assert cli.main(["check", "1"]) == 1
    assert "scores.csv: row [method=kNN]: accuracy is 70.0, committed 70.6" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["99"], NAME),
        (["elsewhere/01_data_loading.ipynb"], "no notebook"),
        (["1", "-p", "scor", "1"], "take: long, score"),
        (["1", "--dataset", "msr"], "msr-action3d"),
        (["1", "--dataset", "utd-mhad"], "UTD-MHAD is not in"),
        (["1", "--publish", "--quick"], "sets quick"),
        (["1", "--publish", "-p", "score", "1"], "sets score"),
        (["1", "--publish", "--dataset", "synthetic"], "sets dataset"),
    ],
)
def test_refusals_come_before_any_work(repo, capsys, arguments, message):
    assert run(*arguments) == 1
    assert message in capsys.readouterr().err and not (repo / "runs").exists()


def test_without_data_a_run_says_so_and_cannot_publish_or_check(repo, capsys):
    results.write_index(repo / "figures", "01", {"parameters": {}, "data": ["msr-action3d"], "files": {}})
    git("add", "figures")
    commit("pass")
    assert run("1", "--publish") == 1
    assert run("1") == 0
    assert "No real data: the built-in synthetic set" in capsys.readouterr().out
    for options in ([], ["--available"]):
        assert cli.main(["check", "1", *options]) == 1
    assert f"{NAME} is not checked" in capsys.readouterr().out


def test_a_check_starts_afresh_on_just_the_committed_data(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("SKELNB_EVALUATIONS", str(repo))
    commit("import os; assert os.environ['SKELNB_SETS'] == '' and not os.listdir(os.environ['SKELNB_EVALUATIONS'])")
    assert cli.main(["check", "1"]) == 0


def test_a_failed_run_publishes_nothing(repo, capsys):
    commit(WRITE + "1 / 0")
    assert run("1", "--publish") == 1
    assert "ZeroDivisionError" in capsys.readouterr().err and not changes()


def test_edits_made_before_or_during_a_run_are_kept(repo, capsys):
    path = repo / f"notebooks/{NAME}.ipynb"
    commit(f"open({str(path)!r}, 'a').write('   ')")
    for _ in ("during", "before"):
        assert run("1", "--publish") == 1
        assert "uncommitted edits" in capsys.readouterr().err
        assert path.read_text().endswith("\n   ") and not (repo / "figures").exists()


def test_a_students_copy_runs_and_its_exercises_are_reported(repo, capsys):
    notebook = nbformat.read(f"notebooks/{NAME}.ipynb", as_version=4)
    notebook.cells[2].source = "from skelnb.exercises import *\n@exercise('')\ndef check(x): expect(x, 1, 'x')"
    notebook.cells += [new_code_cell(f"check({x})", metadata={"tags": ["exercise"]}) for x in (1, 2)]
    (repo / "mine").mkdir()
    nbformat.write(notebook, f"mine/{NAME}.ipynb")
    assert run("mine", "--exercises") == 0
    assert f"exercise 1 (check): passed\n{NAME}, exercise 2 (check): wrong" in capsys.readouterr().out
    assert run("mine", "--publish") == 1


def test_data_lists_every_set(home, capsys):
    (home / "utd-mhad.zip").write_text("junk")
    assert cli.main(["data"]) == 0
    lines = {line.split()[0]: line for line in capsys.readouterr().out.splitlines() if line}
    assert "damaged" in lines["utd-mhad"] and "missing  get it from https" in lines["chalearn2014"]
    assert "empty labels" in lines["chalearn2013"]
