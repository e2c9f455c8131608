"""What `import skelnb` needs, each in a fresh interpreter."""

import os
import re
import shutil
import subprocess
import sys

import skelnb
from skelnb.files import PACKAGE


def python(script, **options):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr


def test_the_helper_loads_none_of_the_toolkit():
    python(
        "import sys, skelnb, skelnb.report, skelnb.evaluation, skelnb.cnn\n"
        "skelnb.load_dataset('synthetic', n_classes=2, n_subjects=2), skelnb.DADTWClassifier, skelnb.SkeletonFeatures\n"
        "assert not [name for name in sys.modules if 'skelnb.toolkit' in name]"
    )


def test_every_name_imports_where_nothing_can_be_written(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "skelnb", ignore=shutil.ignore_patterns("__pycache__"))
    # A file in a folder's place stops even the superuser, whom permissions do not.
    for folder in [tmp_path, *(path for path in tmp_path.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "SKELNB_CACHE"], str(tmp_path / "__pycache__"))
    script = f"from skelnb import *\nimport skelnb\nassert skelnb.__file__.startswith({str(tmp_path)!r})\n"
    python(script + "assert skelnb.dtw.dtw([[0], [2]], [[1]]) == 2", cwd=tmp_path, env=os.environ | nowhere)


def test_the_reading_path_is_an_evenings_work():
    files = set(re.findall(r"[\w/]+\.py", skelnb.__doc__.partition("dtw/fast/")[0]))
    assert len(files) > 8 and sum(len((PACKAGE / file).read_text("utf-8").splitlines()) for file in files) <= 1500
