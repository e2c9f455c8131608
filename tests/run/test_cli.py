"""The command, on a stand-in series of one small notebook in a scratch git repository."""

import os
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from skelnb import results
from skelnb.files import PACKAGE
from skelnb.options import parse_value
from skelnb.run import cli, copies, publish, series

NAME = "01_data_loading"
WRITE = """
import pandas as pd
from skelnb.report import Report
report = Report("01")
table = pd.DataFrame({"method": ["kNN"], "accuracy": [report.setting(score=score)]})
report.save(table, "scores", {"accuracy": 0.5})
seeds = pd.DataFrame({"seed": [0, 1], "accuracy": [60.0, 61.0]})
report.save(seeds if long else seeds[:1], "seeds", {"accuracy": 0.5}, long=True)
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
    for module in (results, copies, publish, series):
        monkeypatch.setattr(module, "SERIES", tmp_path / "repo")
    git("init")
    commit()
    return tmp_path / "repo"


def changes():
    return git("status", "--porcelain", "notebooks", "figures")


def test_publish_then_check_then_drift(repo, capsys):
    assert run("1", "-p", "score", "5.0", "--output", "out{1}") == 0
    assert "kNN,5.0" in (repo / "out{1}/figures/scores.csv").read_text() and not changes()
    assert "score = 5.0" in (repo / "out{1}/run.md").read_text()
    assert run("1", "--output", "out{1}") == 1
    assert "not an empty folder" in capsys.readouterr().err

    for options in (["--long"], []):  # The second keeps the results of the first.
        assert run("1", "--publish", *options) == 0
        git("add", "notebooks", "figures")
        git("commit", "--allow-empty", "-m", "publish")
    assert sorted(path.name for path in (repo / "figures").iterdir()) == ["01.json", "scores.csv", "seeds.csv"]
    assert "61.000" in (repo / "figures/seeds.csv").read_text()
    published = (repo / f"notebooks/{NAME}.ipynb").read_text()
    assert "papermill" not in published and str(repo) not in published and '"execution_count": 2' in published
    assert cli.main(["check", "1"]) == 0
    assert "within the tolerances they declare: 2." in capsys.readouterr().out
    table = repo / "figures/scores.csv"
    table.write_text(table.read_text().replace("70.000", "70.600"))
    assert cli.main(["check", "1"]) == 1
    out = capsys.readouterr().out
    assert "scores.csv:\n    row [method=kNN]: accuracy is 70.0, was 70.6" in out and "skelnb run 1 --publish" in out
    assert cli.main(["diff", ".", "out{1}"]) == 1
    assert "accuracy is 5.0, was 70.6" in capsys.readouterr().out


def test_only_a_long_run_publishes_or_checks_a_whole_long_table(repo, capsys):
    assert run("1", "--publish") == 0 and not (repo / "figures/seeds.csv").exists()
    git("add", "notebooks", "figures")
    git("commit", "-m", "publish")
    assert run("1", "--publish", "--long") == 0
    table = repo / "figures/seeds.csv"
    table.write_text(table.read_text().replace("61.000", "5.000"))
    assert cli.main(["check", "1", "--long"]) == 1
    out = capsys.readouterr().out
    assert "row [seed=1]: accuracy is 61.0, was 5.0" in out and "skelnb run 1 --long --publish" in out


def test_every_false_conclusion_is_listed_and_a_crash_keeps_its_tables(repo, capsys):
    assert run("1", "--publish", "--long") == 0
    git("add", "figures")
    said = "".join(f"report.confirm({n == 2}, 'Sentence <{n}>.')\n" for n in (1, 2, 3))
    listed = "False in 01: Sentence <1>.\nFalse in 01: Sentence <3>.\n"
    commit(WRITE + said)
    assert run("1", "--output", "out") == 0 and listed in capsys.readouterr().out
    assert "Sentence &lt;3&gt;." in (repo / "out/run.md").read_text()
    assert run("1", "--publish", "--output", "kept") == 1 and listed in capsys.readouterr().out
    assert (repo / "kept/run.md").exists() and not changes()
    assert cli.main(["check", "1"]) == 1
    assert "Files that differ: 0.\nConclusions confirmed: 1. False: 2." in capsys.readouterr().out
    commit("score = 10.0" + WRITE + said + "1 / 0")
    assert cli.main(["check", "1"]) == 1
    out = capsys.readouterr().out
    assert listed in out and "accuracy is 10.0, was 70.0" in out and "ZeroDivisionError" in out


@pytest.mark.parametrize(
    "name, message",
    [("01-idea", 'says Report("01")'), ("22_copy", 'Write Report("22")'), ("01_twin", "have the same number")],
)
def test_results_under_another_number_are_refused(repo, capsys, name, message):
    (repo / f"notebooks/{name}.ipynb").write_bytes((repo / f"notebooks/{NAME}.ipynb").read_bytes())
    commit()
    assert run(f"notebooks/{name}.ipynb", "--publish") == 1
    assert message in capsys.readouterr().err and not changes()
    assert cli.main(["check"]) == 1
    assert message in "".join(capsys.readouterr())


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
    assert "Missing: msr-action3d" in capsys.readouterr().out
    for options in ([], ["--available"]):
        assert cli.main(["check", "1", *options]) == 1
        assert "Nothing could be checked on real data" in capsys.readouterr().err


def test_a_check_says_what_it_skipped_and_needs_some_real_data(repo, capsys, monkeypatch):
    commit("from skelnb.report import Report\nReport('01').confirm(True, 'It holds.')")
    for number, data in (("02", []), ("03", ["utd-mhad"])):
        (repo / f"notebooks/{number}_more.ipynb").write_bytes((repo / f"notebooks/{NAME}.ipynb").read_bytes())
        results.write_index(repo / "figures", number, {"parameters": {}, "data": data, "files": {}})
    results.write_index(repo / "figures", "01", {"parameters": {}, "data": ["msrc12"], "files": {}})
    monkeypatch.setattr("skelnb.run.compare.fetch_data", lambda notebooks: ["utd-mhad"])
    assert cli.main(["check", "2", "3", "--available"]) == cli.main(["check", "1", "3"]) == 1
    assert cli.main(["check", "1", "3", "--available"]) == 0
    assert "1 of 2.\nNOT CHECKED, for want of utd-mhad: 03_more" in capsys.readouterr().out


def test_a_check_of_nothing_fails(repo, capsys):
    commit("pass")
    assert cli.main(["check", "1"]) == 1
    assert "Nothing was checked" in capsys.readouterr().err


def test_a_failure_names_the_cell_and_the_line(repo, capsys):
    commit("x = 1\nassert x == 2")
    assert cli.main(["check", "1"]) == 1
    assert f"{NAME} failed in cell 3, line 2:\n    assert x == 2\nAssertionError" in capsys.readouterr().out


def test_a_check_starts_afresh_on_just_the_committed_data(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("SKELNB_EVALUATIONS", str(repo))
    commit("""from os import environ, listdir
assert environ['SKELNB_SETS'] == '' and not listdir(environ['SKELNB_EVALUATIONS'])
assert environ['SKELNB_STRICT'] and environ['TQDM_DISABLE']
from skelnb.report import Report
Report("01").confirm(True, "It holds.")""")
    assert cli.main(["check", "1"]) == 0


@pytest.mark.parametrize("code, message", [("1 / 0", "ZeroDivisionError"), ("raise SystemExit(0)", "ended early")])
def test_a_failed_run_publishes_nothing(repo, capsys, code, message):
    commit(WRITE + code)
    assert run("1", "--publish") == 1
    assert message in capsys.readouterr().err and not changes()


def test_edits_made_before_or_during_a_run_are_kept(repo, capsys):
    path = repo / f"notebooks/{NAME}.ipynb"
    commit(f"open({str(path)!r}, 'a').write('   ')")
    for _ in ("during", "before"):
        assert run("1", "--publish") == 1
        assert "uncommitted edits" in capsys.readouterr().err
        assert path.read_text().endswith("\n   ") and not (repo / "figures").exists()


def answer(source):
    return new_code_cell(source, metadata={"tags": ["exercise"]})


def teachers_own(path, second="check_b"):
    checks = "".join(f"@exercise('')\ndef check_{name}(f): expect(f(), 1, 'x')\n" for name in "ab")
    cells = [
        new_code_cell(f"from skelnb.exercises import *\n{checks}", metadata={"tags": ["check"]}),
        answer("def f(): raise NotImplementedError\ncheck_a(f)"),
        new_code_cell("def solution(): return 1\ncheck_a(solution)", metadata={"tags": ["solution"]}),
        answer(f"def g(): raise NotImplementedError\n{second}(g)"),
    ]
    nbformat.write(new_notebook(cells=cells), path)


@pytest.fixture
def course(repo):
    (repo / "data").mkdir()
    (repo / "data/README.md").touch()


def test_marks_are_out_of_a_teachers_own_handout_whatever_each_student_did(repo, course):
    teachers_own("mine.ipynb")
    assert cli.main(["copy", "handout", "mine.ipynb", "--student"]) == 0
    assert [path.name for path in repo.glob("handout/*.ipynb")] == ["mine.ipynb"]
    f, g = answer("def f(): return 1\ncheck_a(f)"), answer("def g(): return 1\ncheck_b(g)")
    students = {
        "=typo": ([answer("def f() return 1\ncheck_a(f)"), g], ["wrong", "passed"], "SyntaxError"),
        "deleted": ([f], ["passed", "wrong"], "NameError"),
        "endless": ([answer("def f():\n  while True: pass\ncheck_a(f)"), g], ["wrong", "passed"], "never end"),
        "repeats": ([f, answer("def g(): return 2\ncheck_b(g)\ncheck_a(f)")], ["passed", "wrong"], "you have 2"),
        "retyped and split": (
            [new_code_cell("def f(): return 1"), answer("def g(): return 1"), answer("check_b(g)")],
            ["passed", "passed"],
            "Passed",
        ),
    }
    (repo / "returned").mkdir()
    (repo / "returned/damaged.ipynb").write_text("{")
    for student, (cells, _, _) in students.items():
        notebook = nbformat.read("handout/mine.ipynb", as_version=4)
        notebook.cells[1:] = cells
        nbformat.write(notebook, f"returned/{student}.ipynb")
    assert run("returned", "--exercises", "--time-limit", "8", "--output", "out") == 0
    marks = dict(list(results.read_csv(repo / "out/marks.csv").groupby("notebook")))
    for student, (_, statuses, reason) in students.items():
        rows = marks[student]
        assert rows.status.tolist() == statuses and reason in " ".join(rows.reason), student
        assert set(zip(rows.passed, rows.out_of)) == {(statuses.count("passed"), 2)}
    assert "not a notebook" in marks["damaged"].reason.item() and "\n'=typo" in (repo / "out/marks.csv").read_text()
    assert run("handout", "--publish") == 1


def test_an_endless_answer_is_interrupted_by_default_and_a_solution_earns_nothing(repo, monkeypatch):
    monkeypatch.setattr("skelnb.run.marking._EXERCISE_SECONDS", 2)
    teachers_own("mine.ipynb")
    notebook = nbformat.read("mine.ipynb", as_version=4)
    notebook.cells[1].source = "while True: pass\ncheck_a(f)"
    nbformat.write(notebook, "mine.ipynb")
    assert run("mine.ipynb", "--exercises", "--output", "out") == 0
    assert results.read_csv(repo / "out/marks.csv").status.tolist() == ["wrong", "not attempted"]


def test_a_handout_whose_exercises_share_a_check_is_refused(repo, course, capsys):
    teachers_own("mine.ipynb", second="check_a")
    assert cli.main(["copy", "handout", "mine.ipynb", "--student"]) == 1
    assert "its own check" in capsys.readouterr().err and not (repo / "handout").exists()


def test_a_notebook_is_stopped_at_its_time_limit(repo, capsys):
    commit("while True: pass")
    assert run("1", "--time-limit", "1") == 1
    assert "stopped at its time limit" in capsys.readouterr().err


@pytest.mark.parametrize("request_", ["0", "00", "start_here", "00_start_here", "00_start_here.ipynb"])
def test_notebook_zero_can_be_chosen(repo, request_):
    (repo / "notebooks/00_start_here.ipynb").touch()
    assert [notebook.name for notebook in series.select([request_])] == ["00_start_here"]


@pytest.mark.parametrize(
    "text, value",
    [
        ("no", "no"),
        ("16:9", "16:9"),
        ("010", "010"),
        ("2024-01-31", "2024-01-31"),
        ("1e-3", 0.001),
        ("False", False),
        ("[1, 4]", [1, 4]),
        ("{dims: 3}", {"dims": 3}),
        ('{"ignore":["battery"]}', {"ignore": ["battery"]}),
        (r"s(?P<subject>\d+)", r"s(?P<subject>\d+)"),
    ],
)
def test_an_options_value_is_what_it_looks_like(text, value):
    assert parse_value(text) == value and type(parse_value(text)) is type(value)


def python(script):
    environment = os.environ | {"PYTHONPATH": str(PACKAGE.parent)}
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)


def test_help_imports_nothing_slow():
    done = python("""import atexit, sys
from skelnb.run.cli import main
atexit.register(lambda: print({"numpy", "nbformat"} & set(sys.modules)))
main(["--help"])""")
    assert "predict" in done.stdout and done.stdout.endswith("set()\n")


def test_an_interruption_during_imports_is_one_line():
    done = python("""import signal, sys
from skelnb.run.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
sys.addaudithook(lambda event, args: event == "import" and args[0] == "numpy" and signal.raise_signal(signal.SIGINT))
sys.exit(main(["data"]))""")
    assert (done.returncode, done.stderr) == (130, "skelnb: interrupted.\n")


def test_a_letter_outside_the_code_page_does_not_stop_a_command(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    done = python(f"from skelnb.run.cli import main; exit(main(['copy', r'{tmp_path / 'круг'}', '01', '--student']))")
    assert done.returncode == 0 and "\\u043a" in done.stdout


def test_data_lists_every_set(home, capsys):
    (home / "utd-mhad.zip").write_text("junk")
    assert cli.main(["data"]) == 0
    lines = {line.split()[0]: line for line in capsys.readouterr().out.splitlines() if line}
    assert "damaged" in lines["utd-mhad"] and "missing  get it from https" in lines["chalearn2014"]
    assert "empty labels" in lines["chalearn2013"]
