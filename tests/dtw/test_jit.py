"""The kernels' disk cache is disposable."""

import importlib.util
import sys

import numba
import pytest

SOURCE = "from skelnb.dtw.jit import compiled\n\n@compiled\ndef twice(x):\n    return 2 * x\n"


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    (tmp_path / "kernel.py").write_text(SOURCE)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def load():
        spec = importlib.util.spec_from_file_location("kernel", tmp_path / "kernel.py")
        monkeypatch.setitem(sys.modules, "kernel", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        return module.twice

    return load


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_damaged_cache_is_rebuilt(fresh_kernel, tmp_path, suffix, kept):
    fresh_kernel()(1)
    (file,) = tmp_path.glob(f"__pycache__/*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    assert fresh_kernel()(2) == 4
    kernel = fresh_kernel()
    assert kernel(3) == 6 and kernel.stats.cache_hits


def test_no_writable_folder_is_needed(fresh_kernel, tmp_path, monkeypatch):
    # A file in a folder's place stops even the superuser, whom permissions do not.
    (tmp_path / "__pycache__").touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "__pycache__"))
    assert fresh_kernel()(2) == 4


def test_a_folder_that_is_lost_after_import_is_bypassed(fresh_kernel, tmp_path):
    kernel = fresh_kernel()
    (tmp_path / "__pycache__").rename(tmp_path / "moved")
    (tmp_path / "__pycache__").touch()
    assert kernel(2) == 4
