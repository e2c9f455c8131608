import zipfile

import matplotlib.pyplot as plt
import pytest

import skelnb
from skelnb.datasets import DatasetUnavailable
from skelnb.files import data_folder

REAL_DATA = data_folder()
SLOW_PLACES = (
    "skelnb/toolkit/",
    "tests/cnn/",
    "tests/dtw/test_dtw.py::test_every_search_is_exact",
    "tests/evaluation/test_comparison.py",
    "tests/evaluation/test_sharing.py",
    "tests/evaluation/test_sweeps.py::test_a_sweep_runs_unchanged_on_dask",
    "tests/plots/test_draggable.py",
    "tests/run/test_book.py",
    "tests/saved/",
    "tests/test_docs.py::test_a_pages_examples_run",
    "tests/test_importing.py::test_every_name_imports_where_nothing_can_be_written",
    "tests/test_proportions.py::test_badly_tracked_real_pictures",
    "tests/toolkit/",
)
SLOW_FIXTURES = {"real", "samples", "repo"}


def pytest_collection_modifyitems(items):
    """Slow tests train networks, start a kernel or a browser, or read real data, or are the toolkit's."""
    for item in items:
        runs_a_lesson = item.path.name == "test_notebooks.py" and "tmp_path" in item.fixturenames
        if runs_a_lesson or item.nodeid.startswith(SLOW_PLACES) or SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    """No downloads, no remembered evaluations or figures, and a run folder and a Jupyter folder of the test's own."""
    scratch = tmp_path_factory.mktemp("isolated")
    monkeypatch.setenv("SKELNB_OFFLINE", "1")
    monkeypatch.setenv("SKELNB_EVALUATIONS", str(scratch / "evaluations"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(scratch / "jupyter"))
    monkeypatch.setenv("SKELNB_RUN", str(scratch / "run"))
    yield
    plt.close("all")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty data folder, with an empty cache."""
    monkeypatch.setenv("SKELNB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("SKELNB_CACHE", str(tmp_path / "cache"))
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture(scope="session")
def toy():
    return skelnb.load_dataset("synthetic", n_classes=4, n_subjects=4)


@pytest.fixture
def real():
    def load(name):
        try:
            return skelnb.load_dataset(name)
        except DatasetUnavailable:
            pytest.skip(f"{name} is not in SKELNB_DATA")

    return load


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    if not (REAL_DATA / "samples.zip").exists():
        pytest.skip("samples.zip, with real files of each format, is not in SKELNB_DATA")
    folder = tmp_path_factory.mktemp("samples")
    with zipfile.ZipFile(REAL_DATA / "samples.zip") as archive:
        archive.extractall(folder)
    return folder
