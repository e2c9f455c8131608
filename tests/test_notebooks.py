import csv
import os
import re
import subprocess
import sys
import zipfile

import made_up
import matplotlib.pyplot as plt
import nbformat
import pandas as pd
import pytest
from nbconvert.filters import markdown2html

from skelnb import plots, runner
from skelnb.pages import write_pages
from skelnb.paths import SERIES
from skelnb.report import Report, files_of, plain
from skelnb.series import OUTPUTS, parameters_of, source_of


def read(name):
    return nbformat.read(source_of(name), as_version=4)


def solutions(notebook):
    texts = [cell.source for cell in notebook.cells if "<summary>Solution" in cell.source]
    return [re.search(r"```python\n(.*?)```", text, re.DOTALL)[1] for text in texts]


def test_the_series_and_its_solutions_run_without_real_data(home, tmp_path):
    folder = tmp_path / "run"
    for name, outputs in OUTPUTS.items():
        notebook = read(name)
        notebook.cells += map(nbformat.v4.new_code_cell, solutions(notebook))
        wanted = {"quick": True, "long": name.startswith("09")}
        runner.execute(
            notebook, folder / f"{name}.ipynb", {k: v for k, v in wanted.items() if k in parameters_of(name)}, folder
        )
        assert all(files_of(folder / "figures", item) for item in outputs), name
        executed = nbformat.read(folder / f"{name}.ipynb", as_version=4)
        assert not [o.text for c in executed.cells for o in c.get("outputs", []) if o.get("name") == "stderr"], name
    for path in set(folder.glob("figures/*.csv")) - {folder / "figures/verdicts.csv"}:
        assert pd.read_csv(path).data.str.contains("synthetic").all(), path.name


@pytest.mark.parametrize(
    "name, notebook, table, protocol",
    [
        ("chalearn2014", "06_k_modes", "chang2018_table2", "test"),
        ("chalearn2014", "07_cnn_image_encoding", "du2015_tables", "validation"),
        ("berkeley", "07_cnn_image_encoding", "du2015_tables", "first seven subjects"),
    ],
)
def test_the_papers_protocols_on_made_up_copies(home, tmp_path, name, notebook, table, protocol):
    dataset = name.replace("berkeley", "berkeley-mhad")
    getattr(made_up, name)(home / dataset)
    runner.run([notebook], {"dataset": dataset, "epochs": 3, "windows": [1, 6], "modes": [1, 2]}, tmp_path / "run")
    rows = pd.read_csv(tmp_path / f"run/figures/{table}_{dataset}-incomplete.csv")
    assert set(rows.protocol) == {protocol} and rows.data.str.contains("incomplete copy").all()
    assert rows.accuracy.max() > 50
    if "table2" in table:
        assert len(rows) == 7 and set(rows.settings[rows.method.str.contains("DTW")]) == {"window=6"}


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_committed_notebook_is_fit_to_read(name):
    notebook = read(name)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert "will learn" in notebook.cells[0].source and 2 <= len(solutions(notebook)) <= 3
    assert not re.search(
        r"""["\s'(]/(work|tmp|root|home|Users)/|injected-parameters|widget-view""", nbformat.writes(notebook)
    )
    assert all(files_of(SERIES / "figures", item) for item in OUTPUTS[name])


def test_users_text_stays_text(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("SKELNB_RUN", str(tmp_path))
    labels = ["=1+1", "<b>x</b>", r"$\nonsense$", "*a*"]
    report = Report(toy)
    figure, counts = plots.confusion(pd.DataFrame({"truth": labels, "predicted": labels, "split": 1}), labels)
    report.figure(figure, "caption", "confusion")  # Mathematics would fail to parse.
    report.table(counts, "confusion")
    with open(tmp_path / "figures/confusion_synthetic.csv") as file:
        assert [row[0] for row in csv.reader(file)][1:] == ["'=1+1", *labels[1:]]
    assert not re.search("<b>|<em>", markdown2html(plain(" ".join(labels)))) and not plt.get_fignums()


def test_pages_typeset_formulae_and_leave_code_alone(tmp_path):
    (tmp_path / "notebooks").mkdir()
    text = "# Title\n\nInline $a_j < b_j$, `$code$`, $5 and $6.\n\n$$N^M$$ and $x^$"
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)]), tmp_path / "notebooks/a.ipynb"
    )
    write_pages(tmp_path, {"a": 1}, "about")
    page = (tmp_path / "html/a.html").read_text()
    assert page.count("<msub>") == 2 and "<msup><mi>N</mi><mi>M</mi></msup>" in page
    assert "<code>$code$</code>, $5 and $6." in page and 'script src="http' not in page and "$x^$" in page


def test_a_wheel_runs_outside_the_checkout(home, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, SERIES], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = "import skelnb.cli as c; assert 'site' in c.SERIES.parts; exit(c.main(['run', '11', '--output', 'out']))"
    subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        check=True,
    )
    assert (tmp_path / "out/figures/verdicts.csv").read_text() == (SERIES / "figures/verdicts.csv").read_text()
