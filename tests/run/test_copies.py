import re
import subprocess
import sys
import types

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from nbformat.sign import NotebookNotary

from skelnb.datasets import catalogue
from skelnb.files import SERIES, write_whole
from skelnb.run import cli, copies, execute
from skelnb.run.series import select, tags


def cells_in(folder):
    return [cell for path in sorted(folder.glob("*.ipynb")) for cell in nbformat.read(path, as_version=4).cells]


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    with execute.environment(JUPYTER_DATA_DIR=folder / "jupyter"):
        assert cli.main(["copy", str(folder)]) == 0
    return folder


def test_the_student_edition_lacks_only_solutions_and_outputs(full, tmp_path):
    cli.main(["copy", str(tmp_path), "--student"])
    everything, student = cells_in(full), cells_in(tmp_path)
    assert any("solution" in tags(cell) for cell in everything)
    assert [cell.source for cell in student] == [cell.source for cell in everything if "solution" not in tags(cell)]
    assert not any(cell.get("outputs") or "mistake" in cell.metadata for cell in student)
    assert not any(re.search(r"\bsolution[()]", cell.source) for cell in student if cell.cell_type == "code")


def test_a_copy_is_trusted_so_that_its_animations_play(full):
    notebook = nbformat.read(full / "00_start_here.ipynb", as_version=4)
    assert NotebookNotary(data_dir=str(full / "jupyter")).check_signature(notebook)


def test_chosen_lessons_list_all_their_exercises(tmp_path):
    assert cli.main(["copy", str(tmp_path), "03", "4", "--student"]) == 0
    handouts = [nbformat.read(path, as_version=4) for path in tmp_path.glob("*.ipynb")]
    assert len(handouts) == 2
    for handout in handouts:
        assert len(handout.metadata.exercises) == sum("exercise" in tags(cell) for cell in handout.cells) > 0


def test_a_copy_finds_the_checkouts_data_and_its_own(tmp_path, monkeypatch):
    monkeypatch.delenv("SKELNB_DATA", raising=False)
    monkeypatch.setattr("skelnb.files.SERIES", tmp_path / "checkout")
    cli.main(["copy", str(tmp_path / "mine"), "01", "--student"])
    monkeypatch.chdir(tmp_path / "mine")
    places = {"utkinect": tmp_path / "checkout/data/utkinect.zip", "msrc12": tmp_path / "mine/data/msrc12.zip"}
    for name, place in places.items():
        write_whole(place, "")
        assert catalogue.find(name) == place


def test_git_shows_a_notebook_as_short_lines_of_text():
    [lesson] = select(["02"])
    command = [sys.executable, SERIES / ".ci/notebook_text.py", lesson.path]
    text = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    assert all(cell.source in text for cell in lesson.read().cells) and max(map(len, text.splitlines())) < 2000


def test_links_work_in_a_copy(full):
    prose = "\n".join(cell.source for cell in cells_in(full) if cell.cell_type == "markdown")
    links = set(re.findall(r"\]\(([\w./-]+\.(?:md|ipynb))", prose))
    assert links and not [link for link in links if not (full / link).exists()]


def test_an_edit_survives_and_a_lost_notebook_returns(tmp_path, capsys):
    first, second = (tmp_path / notebook.path.name for notebook in select(["01", "02"]))
    first.write_text("my work")
    cli.main(["copy", str(tmp_path), "--student"])
    assert f"{first} was already there" in capsys.readouterr().out
    assert first.read_text() == "my work" and second.exists()


def run_set_up(monkeypatch, colab, installed=False):
    """Run the set-up cell, and return the magics that it called."""
    calls = []
    monkeypatch.setattr("importlib.util.find_spec", lambda name: installed)
    if colab:
        monkeypatch.setitem(sys.modules, "google.colab", types.ModuleType("google.colab"))
    shell = types.SimpleNamespace(run_line_magic=lambda *call: calls.append(" ".join(call)))
    exec(TransformerManager().transform_cell(copies.set_up_cell()), {"get_ipython": lambda: shell})
    return calls


@pytest.mark.parametrize("address", ["", "file:///somewhere/skelnb"])
def test_the_set_up_cell_installs_only_in_colab_and_only_once(monkeypatch, tmp_path, address):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(copies, "ADDRESS", address)
    assert run_set_up(monkeypatch, colab=False) == run_set_up(monkeypatch, colab=True, installed=True) == []
    if not address:
        with pytest.raises(RuntimeError, match="Upload skelnb's wheel"):
            run_set_up(monkeypatch, colab=True)
        (tmp_path / "skelnb-1-py3-none-any.whl").touch()
    [call] = run_set_up(monkeypatch, colab=True)
    assert call.startswith("pip install") and address in call
