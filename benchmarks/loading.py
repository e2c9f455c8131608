"""What it costs to load one large long table and many small CSV files, beside pandas reading the same bytes."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

# Each job has a process of its own, so that its peak memory is its own. Linux counts that in KB, and macOS in bytes.
_MEASURE = """
import pathlib, resource, sys, time
import pandas, skelnb
load_dataset = skelnb.load_dataset  # Imports are not timed.
path = pathlib.Path(sys.argv[1])
start = time.process_time()
{job}
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.process_time() - start, peak / (1e9 if sys.platform == "darwin" else 1e6))
"""
_JOBS = {
    "skelnb": "load_dataset(path)",
    "pandas": "[pandas.read_csv(file) for file in path.rglob('*.csv')]",
}


def _long_table(folder: Path, rng: np.random.Generator) -> None:
    rows = [
        f"{frame},{joint},{x:.6f},{y:.6f},{z:.6f}\n"
        for frame in range(60)
        for joint, (x, y, z) in enumerate(rng.normal(size=(33, 3)))
    ]
    with open(folder / "long.csv", "w") as file:
        file.write("clip,label,frame,joint,x,y,z\n")
        clip = 0
        while file.tell() < 150e6:
            file.write(f"{clip},class {clip % 10},".join(["", *rows]))
            clip += 1


def _small_files(folder: Path, rng: np.random.Generator) -> None:
    names = [f"joint{joint}_{axis}" for joint in range(33) for axis in "xyz"]
    text = pd.DataFrame(rng.normal(size=(40, 99)), columns=names).to_csv(index=False, float_format="%.6f")
    for n in range(5000):
        (folder / f"class {n % 10}").mkdir(exist_ok=True)
        (folder / f"class {n % 10}" / f"{n}.csv").write_text(text)


def run() -> None:
    inputs = {"a long table of 150 MB": _long_table, "5,000 CSVs of 40 x 99": _small_files}
    rows = []
    for name, write in inputs.items():
        with TemporaryDirectory() as folder:
            write(Path(folder), np.random.default_rng(0))
            for reader, job in _JOBS.items():
                output = subprocess.check_output([sys.executable, "-c", _MEASURE.format(job=job), folder])
                rows.append((name, reader, *map(float, output.split())))
    table = pd.DataFrame(rows, columns=["synthetic input", "reader", "CPU seconds", "peak GB"])
    print(table.round(2).to_string(index=False))
