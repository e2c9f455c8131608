"""The command, on a stand-in series of one small notebook in a scratch git repository."""

import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from skelnb import cli, compare, publish, series

NAME = "01_data_loading"
WRITE = """
import os, pathlib
folder = pathlib.Path(os.environ["SKELNB_RUN"], "figures")
folder.mkdir()
(folder / "protocols_x.csv").write_text(f"method,accuracy\\nkNN,{score}\\n")
(folder / "actions_x.png").write_text("picture")
"""


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def commit(code=WRITE):
    cells = [
        new_markdown_cell("# One"),
        new_code_cell("score = 70.0", metadata={"tags": ["parameters"]}),
        new_code_cell(code),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), f"notebooks/{NAME}.ipynb")
    git("add", "notebooks")
    git("commit", "-m", "notebook")


@pytest.fixture
def repo(tmp_path, home, monkeypatch):
    (tmp_path / "repo" / "notebooks").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "repo")
    for module in (cli, publish, series):
        monkeypatch.setattr(module, "SERIES", tmp_path / "repo")
    monkeypatch.setitem(series.DATA, "01", [])
    git("init")
    commit()
    return tmp_path / "repo"


def changes():
    return git("status", "--porcelain", "notebooks", "figures")


def test_publish_then_check_then_drift(repo, capsys):
    assert cli.main(["run", "1", "-p", "score", "5.0", "--output", "out"]) == 0
    assert "kNN,5.0" in (repo / "out/figures/protocols_x.csv").read_text() and not changes()
    assert f'href="html/{NAME}.html"' in (repo / "out/index.html").read_text()
    assert cli.main(["run", "1", "--output", "out"]) == 1
    assert "not an empty folder" in capsys.readouterr().err

    assert cli.main(["run", "1", "--publish"]) == 0
    published = (repo / f"notebooks/{NAME}.ipynb").read_text()
    assert "papermill" not in published and str(repo) not in published and '"execution_count": 2' in published
    assert cli.main(["check", "1"]) == 0
    (repo / "figures/protocols_x.csv").write_text("method,accuracy\nkNN,70.6\n")
    assert cli.main(["check", "1"]) == 1
    assert "protocols_x.csv: row [method=kNN]: accuracy is 70.00, committed 70.60" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["run", "99"], "11_results"),
        (["run", "1", "-p", "scor", "1"], "take: score"),
        (["run", "1", "--dataset", "msr"], "msr-action3d"),
        (["run", "1", "--dataset", "utd-mhad"], "UTD-MHAD is not in"),
        (["run", "1", "--publish", "--quick"], "sets quick"),
        (["run", "1", "--publish", "-p", "score", "1"], "sets score"),
        (["run", "1", "--publish", "--dataset", "synthetic"], "sets dataset"),
    ],
)
def test_refusals_come_before_any_work(repo, capsys, arguments, message):
    assert cli.main(arguments) == 1
    assert message in capsys.readouterr().err and not (repo / "runs").exists()


def test_without_data_a_run_says_so_and_cannot_publish_or_check(repo, monkeypatch, capsys):
    monkeypatch.setitem(series.DATA, "01", ["msr-action3d"])
    assert cli.main(["run", "1", "--publish"]) == cli.main(["check", "1"]) == 1
    assert cli.main(["run", "1"]) == 0
    assert "No real data: the built-in synthetic set" in capsys.readouterr().out


@pytest.mark.parametrize(
    "code, message",
    [(WRITE + "1 / 0", "ZeroDivisionError"), (WRITE.replace("actions", "other"), "did not produce actions.png")],
)
def test_a_failed_run_publishes_nothing(repo, capsys, code, message):
    commit(code)
    assert cli.main(["run", "1", "--publish"]) == 1
    assert message in capsys.readouterr().err and not changes()


def test_edits_made_before_or_during_a_run_are_kept(repo, capsys):
    path = repo / f"notebooks/{NAME}.ipynb"
    commit(WRITE + f"open({str(path)!r}, 'a').write('   ')")
    for _ in ("during", "before"):
        assert cli.main(["run", "1", "--publish"]) == 1
        assert "uncommitted edits" in capsys.readouterr().err
        assert path.read_text().endswith("\n   ") and not (repo / "figures").exists()


@pytest.mark.parametrize(
    "row, drift",
    [
        ("kNN,1,70.400,9.000,k=3", None),
        ("kNN,1,,1.000,k=1", "accuracy is nan"),
        ("kNN,2,70.000,1.000,k=1", "row [method=kNN, split=1] is missing"),
        ("kNN,1,71,1.000,k=1", "accuracy is 71.00"),
    ],
)
def test_what_counts_as_drift(tmp_path, row, drift):
    header = "method,split,accuracy,clip_ms,settings\n"
    (tmp_path / "old.csv").write_text(header + "CNN,1,80.000,1.000,\nkNN,1,70.000,1.000,k=1\n")
    (tmp_path / "new.csv").write_text(header + f"CNN,1,83.000,1.000,\n{row}\n")
    found = "\n".join(compare.drifts(tmp_path / "new.csv", tmp_path / "old.csv"))
    assert drift in found if drift else not found


@pytest.mark.parametrize(
    ("method", "scores", "drifted"),
    [
        ("CNN", "80.0,74.0", []),
        ("CNN", "80.0,69.0", ["precision"]),
        ("CNN", "74.0,80.0", ["accuracy"]),
        ("DA-DTW", "80.0,79.0", ["precision"]),
    ],
)
def test_only_the_cnns_precision_may_jump_by_a_class(tmp_path, method, scores, drifted):
    (tmp_path / "old.csv").write_text(f"method,accuracy,precision\n{method},80.0,80.0\n")
    (tmp_path / "new.csv").write_text(f"method,accuracy,precision\n{method},{scores}\n")
    found = compare.drifts(tmp_path / "new.csv", tmp_path / "old.csv")
    assert [line.split("]: ")[1].split()[0] for line in found] == drifted


def test_data_lists_every_set(home, capsys):
    (home / "utd-mhad.zip").write_text("junk")
    assert cli.main(["data"]) == 0
    lines = {line.split()[0]: line for line in capsys.readouterr().out.splitlines() if line}
    assert "damaged" in lines["utd-mhad"] and "missing  get it from https" in lines["chalearn2014"]
