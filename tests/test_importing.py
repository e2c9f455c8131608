"""What `import skelnb` needs, each in a fresh interpreter."""

import ast
import os
import re
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter

import skelnb
from skelnb import cache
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


# Each layer may import its own and those before it. `compare` stores and draws, so it stands with the report.
LAYERS = [
    "files loaded stored progress options cache results published peers",
    "skeleton layouts repair axes checks proportions",
    "features dtw cnn",
    "datasets",
    "evaluation",
    "evaluation.comparison claims verdicts plots report exercises",
    "run",
    "toolkit detection",
]
# What dispatches to a higher layer: a path given to `load_dataset`, a command, a default rival, an older model.
DISPATCHES = {
    ("datasets.catalogue", "toolkit.loader"),
    ("run.cli", "toolkit.cli"),
    ("evaluation.comparison", "toolkit.classifier"),
    ("stored", "toolkit.migrations"),
    ("evaluation", "evaluation.comparison"),
}


def imports():
    """For each module, those of the package that it names anywhere. The lazy top-level names are no module."""
    files = {".".join(p.relative_to(PACKAGE).with_suffix("").parts): p for p in PACKAGE.rglob("*.py")}
    graph = {name.removesuffix(".__init__"): set() for name in files}
    for name, path in files.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = [*name.split(".")[: -node.level], *filter(None, [node.module])]
                for alias in node.names:
                    module = ".".join([*base, alias.name])
                    graph[name.removesuffix(".__init__")].add(module if module in graph else ".".join(base))
    del graph["__init__"]
    return {
        name: {other for other in others if other and (name, other) not in DISPATCHES} for name, others in graph.items()
    }


def test_imports_point_one_way():
    ranks = {part: rank for rank, layer in enumerate(LAYERS) for part in layer.split()}
    graph = imports()
    rank = {name: ranks.get(name, ranks[name.partition(".")[0]]) for name in graph}
    assert [(name, other) for name in graph for other in graph[name] if rank[other] > rank[name]] == []
    TopologicalSorter({name: others for name, others in graph.items() if "toolkit" not in name}).prepare()  # No circle.


def test_parsed_data_is_keyed_by_all_that_its_readers_import():
    used = {
        other.partition(".")[0]
        for name, others in imports().items()
        for other in others
        if name.partition(".")[0] in cache._READERS
    }
    assert used - cache._READERS <= {"cache", "files", "progress"}


def test_importing_everything_patches_nothing():
    python(
        "from skelnb import *\nimport skelnb.toolkit.migrations, skelnb.report, skelnb.loaded\n"
        "assert skelnb.loaded.is_unchanged()"
    )


def test_a_misspelt_name_loads_none_of_the_toolkit():
    python(
        "import sys\ntry:\n    from skelnb import typo\nexcept ImportError:\n"
        "    assert not [name for name in sys.modules if 'skelnb.toolkit' in name]"
    )
