"""The real notebooks: run quickly on synthetic data, and as committed."""

import json
import os
import re
import subprocess
import sys
import zipfile
from copy import deepcopy
from pathlib import Path

import made_up
import nbformat
import papermill
import pytest

from skelnb import results, verdicts
from skelnb.files import SERIES
from skelnb.run import cli, execute, marking, series
from skelnb.run.series import tags

NOTEBOOKS = series.select([])


def with_mistakes(notebook):
    """After each solution comes a copy with the slip that its metadata names."""
    cells = []
    for cell in notebook.cells:
        cells.append(cell)
        if "solution" in tags(cell):
            right, wrong = cell.metadata["mistake"]
            assert right in cell.source
            cells.append(nbformat.v4.new_code_cell(cell.source.replace(right, wrong), metadata={"tags": ["mistake"]}))
    notebook.cells = cells
    return notebook


def outputs(path):
    return [output for cell in nbformat.read(path, as_version=4).cells for output in cell.get("outputs", [])]


def prose(path):
    return "\n".join(output.get("data", {}).get("text/markdown", "") for output in outputs(path))


def is_visible(cell):
    return cell.cell_type == "code" and not cell.metadata.get("jupyter", {}).get("source_hidden")


def after_editing(cells, find, replace):
    """What a reader runs after editing the one visible cell that holds `find`: that cell, and the lesson below it."""
    [place] = [n for n, cell in enumerate(cells) if is_visible(cell) and find in cell.source]
    below = [c.source for c in cells[place:] if c.cell_type == "code" and set(tags(c)) <= {"hide-input"}]
    sources = [below[0].replace(find, replace), *below[1:]]
    return [nbformat.v4.new_code_cell(source, metadata={"tags": ["rerun"]}) for source in sources]


def words(cells):
    shown = [
        output.get("data", {"text/plain": output.get("text", "")}) for c in cells for output in c.get("outputs", [])
    ]
    return "\n".join(data.get("text/markdown", data.get("text/plain", "")) for data in shown)


@pytest.fixture(scope="module")
def run_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("series")


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda notebook: notebook.number)
def test_a_lesson_runs_without_real_data_marks_its_exercises_and_follows_an_edit(notebook, home, run_folder):
    edit = json.loads((Path(__file__).parent / "edits" / f"{notebook.number}.json").read_bytes())
    lesson = with_mistakes(notebook.read())
    lesson.cells += after_editing(lesson.cells, edit["find"], edit["replace"])
    if not 12 <= int(notebook.number) <= 15:
        no_toolkit = "import sys; assert not [name for name in sys.modules if 'skelnb.toolkit' in name]"
        lesson.cells.append(nbformat.v4.new_code_cell(no_toolkit))
    target = run_folder / notebook.path.name
    execute.execute(lesson, target, {"quick": True} if "quick" in notebook.parameters else {}, run_folder)

    cells = nbformat.read(target, as_version=4).cells
    assert not [output.text for output in outputs(target) if output.get("name") == "stderr"]
    for tag, wanted in {"exercise": "not attempted", "solution": "passed", "mistake": "wrong"}.items():
        statuses = [marking.outcome(cell)["status"] for cell in cells if tag in tags(cell)]
        assert notebook.number == "00" or (len(statuses) >= 2 and set(statuses) == {wanted}), tag
    before, after = (words(c for c in cells if ("rerun" in tags(c)) == again) for again in (False, True))
    assert edit["shows"] not in before and edit["shows"] in after
    assert "hides" not in edit or edit["hides"] not in after
    for file in results.read_index(run_folder / "figures", notebook.number)["files"]:
        if file.endswith(".csv") and notebook.number != "11" and not file.startswith("claims_"):
            assert results.read_csv(run_folder / "figures" / file).data.str.contains("synthetic|made-up").all(), file


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda notebook: notebook.number)
def test_the_visible_code_needs_no_folded_name(notebook):
    cells = notebook.read().cells
    checks = [name for c in cells if "check" in tags(c) for name in re.findall(r"^def (check\w+)", c.source, re.M)]
    source = "\n".join([*(f"{name} = print" for name in checks), *(c.source for c in cells if is_visible(c))])
    command = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--select",
        "F821",
        "--target-version",
        "py311",
        "-",
    ]
    linted = subprocess.run(command, input=source, capture_output=True, encoding="utf-8")
    assert linted.returncode == 0, linted.stdout


def test_a_tweak_reaches_the_scoreboard_by_either_runner_and_cells_can_run_twice(tmp_path, monkeypatch):
    [lesson, board], parameters = series.select(["04", "11"]), {"dataset": "synthetic", "quick": True, "n_frames": 6}
    options = ["--dataset", "synthetic", "--quick", "-p", "n_frames", "6", "-p", "windows", "4"]
    assert cli.main(["run", "04", "11", *options, "--no-book", "--output", str(tmp_path / "run")]) == 0

    monkeypatch.delenv("SKELNB_RUN")
    for notebook, given in ((lesson, parameters | {"windows": 4}), (board, {})):
        doubled = notebook.read()
        doubled.cells = [
            twin
            for cell in doubled.cells
            for twin in ([cell] if "parameters" in tags(cell) else [cell, deepcopy(cell) | {"id": f"{cell.id}-again"}])
        ]
        papermill.execute_notebook(nbformat.from_dict(doubled), tmp_path / "out.ipynb", given, cwd=tmp_path)
    ours, plain = (
        {path.name: path.read_bytes() for path in (tmp_path / folder / "figures").iterdir()}
        for folder in ("run", "runs/interactive")
    )
    assert "chang2018_fig1_synthetic.pdf" in ours and [name for name in ours | plain if ours[name] != plain[name]] == []

    first = verdicts.stored(committed=True).loc["mixing-helps-table-1"]
    [line] = {line for line in prose(tmp_path / "out.ipynb").splitlines() if f"#claim-{first.claim})" in line}
    assert f"**{first.verdict}**: {verdicts.ours(first)}<br>*Your run (synthetic data" in line and "M=6" in line
    assert prose(tmp_path / "out.ipynb").count("Your run") == 2  # That one claim, in a cell that ran twice.


@pytest.mark.parametrize(
    "name, notebook, table, protocol",
    [
        ("chalearn2014", "06", "chang2018_table2", "test"),
        ("chalearn2014", "07", "du2015_tables", "validation"),
        ("berkeley", "07", "du2015_tables", "first seven subjects"),
    ],
)
def test_the_papers_protocols_on_made_up_copies(home, tmp_path, name, notebook, table, protocol):
    dataset = name.replace("berkeley", "berkeley-mhad")
    getattr(made_up, name)(home / dataset)
    parameters = {"dataset": dataset, "epochs": 20, "windows": [1, 6], "modes": [1, 2]}
    execute.run(series.select([notebook]), parameters, tmp_path / "run")
    rows = results.read_csv(tmp_path / f"run/figures/{table}_{dataset}-incomplete.csv")
    assert set(rows.protocol) == {protocol} and rows.data.str.contains("incomplete copy").all()
    assert rows.accuracy.max() > 50
    if "table2" in table:
        assert len(rows) == 8 and rows.settings[rows.method.str.contains("DTW")].str.contains("W=[16]").all()


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda notebook: notebook.number)
def test_a_committed_notebook_is_fit_to_read(notebook):
    cells, text = notebook.read().cells, notebook.path.read_text(encoding="utf-8")
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert "will learn" in cells[0].source and notebook.path.stat().st_size < 2e6
    assert list(papermill.inspect_notebook(str(notebook.path))) == notebook.parameters
    assert not re.search(r"""["\s'(]/(work|tmp|root|home|Users)/|injected-parameters|widget-view""", text)
    assert not [output for output in outputs(notebook.path) if output.get("name") == "stderr"]


def test_the_committed_results_are_indexed_and_hold_numbers_as_numbers():
    folder = results.committed_folder()
    indexed = {file for index in folder.glob("*.json") for file in results.read_index(folder, index.stem)["files"]}
    assert indexed == {path.name for path in folder.iterdir() if path.suffix != ".json"}
    for path in folder.glob("*.csv"):
        assert not re.search(r"""(^|[,"])'[-+]""", path.read_text(encoding="utf-8"), re.MULTILINE), path.name


def test_a_wheel_runs_outside_the_checkout(home, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, SERIES], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = "from skelnb.run import cli, series; assert 'site' in series.SERIES.parts; exit(cli.main())"
    subprocess.run(
        [sys.executable, "-c", script, "run", "11", "--output", "out"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        check=True,
    )
    [board] = series.select(["11"])
    assert prose(board.executed(tmp_path / "out")) == prose(board.path) and (tmp_path / "out/index.html").exists()
