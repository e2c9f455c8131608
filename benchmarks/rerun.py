"""How much the cache saves when Table 1's notebooks run again unchanged."""

from pathlib import Path
from tempfile import TemporaryDirectory

from skelnb.run import execute, series


def run() -> None:
    notebooks = series.select(["03", "04", "05"])
    with TemporaryDirectory() as scratch, execute.empty_cache():
        first, second = (execute.run(notebooks, {}, Path(scratch, name).resolve()) for name in ("first", "second"))
    for notebook in notebooks:
        times = f"{first[notebook]:.0f} s, then {second[notebook]:.1f} s"
        print(f"{notebook.name}: {times}, a ratio of {second[notebook] / first[notebook]:.2f}")
