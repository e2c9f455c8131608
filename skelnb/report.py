"""How a notebook shows its results and writes them to the run's folder."""

import html
import os
import re
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Markdown, display

from .datasets import Dataset
from .evaluation import summarise
from .paths import SERIES
from .plots.style import stamp, use_style


def run_folder() -> Path:
    """The runner's folder or, in JupyterLab, a scratch one. Never the committed figures."""
    return Path(os.environ.get("SKELNB_RUN", "runs/interactive"))


def plain(text: Any) -> str:
    """Make a user's text safe to put in Markdown: no tags, formatting or mathematics."""
    escaped = re.sub(r"[\\`*_\[\]|~$\n]", lambda match: f"&#{ord(match[0])};", html.escape(str(text), quote=False))
    return f'<span class="tex2jax_ignore mathjax_ignore">{escaped}</span>' if "$" in str(text) else escaped


def say(markdown: str) -> None:
    """Show prose whose numbers were filled in by code."""
    display(Markdown(markdown))


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    def as_text(cell: Any) -> Any:  # A spreadsheet would run these as formulas.
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell

    path.parent.mkdir(parents=True, exist_ok=True)
    table.map(as_text).rename(columns=as_text).to_csv(path, index=False, float_format="%.3f", lineterminator="\n")


class Report:
    """Shows figures and tables, labels them with their data, and saves those that are given a name."""

    def __init__(self, data: Dataset | None = None, quick: bool = False, announce: bool = True) -> None:
        use_style()
        pd.set_option("display.html.use_mathjax", False, "display.max_colwidth", None)
        pd.set_option("display.max_rows", 100)
        self.suffix = f"_{data.name}" if data else ""
        self.label = (data.label if data else "") + (", quick run" if quick and data else "")
        if data and announce:
            say(f"**Data: {plain(self.label)}.** {len(data):,} clips of {len(data.classes)} classes." + _caveat(data))

    @classmethod
    def labelled(cls, label: str) -> "Report":
        """A report on results that were read from tables, whose data is known only by its label."""
        report = cls()
        report.label = label
        return report

    def figure(self, figure: Any, caption: str, name: str | None = None, toy: bool = False) -> None:
        stamp(figure, "made-up numbers" if toy else self.label)
        if name:
            self._path(name, "png").parent.mkdir(parents=True, exist_ok=True)
            figure.savefig(self._path(name, "png"))
        display(figure)
        plt.close(figure)
        say(f"*{caption}*")

    def table(self, table: pd.DataFrame, name: str | None = None, show: bool = True) -> None:
        """Numbers in a saved table are compared by `skelnb check`: see docs/running.md for the column names."""
        if name:
            flat = table.reset_index() if any(table.index.names) else table
            _write_csv(
                flat if "data" in flat or not self.label else flat.assign(data=self.label), self._path(name, "csv")
            )
        if show:
            display(_Shown(table, self.label and f"Data: {self.label}. Computed here unless marked as quoted."))

    def predictions(self, table: pd.DataFrame, name: str) -> None:
        _write_csv(table.assign(data=self.label), run_folder() / "predictions" / f"{name}{self.suffix}.csv")

    def _path(self, name: str, extension: str) -> Path:
        return run_folder() / "figures" / f"{name}{self.suffix}.{extension}"


def _caveat(data: Dataset) -> str:
    if data.name == "synthetic":
        return " These are simulated gestures: they show how the methods work, and say nothing of real recordings."
    if data.stand_in_for:
        return f" {data.stand_in_for} is not at hand (`skelnb data` says how to get it), so scores are not the paper's."
    return ""


class _Shown:
    def __init__(self, table: pd.DataFrame, caption: str) -> None:
        self.table, self.caption = table, caption
        self.options = {"index": any(table.index.names), "na_rep": "", "float_format": "{:.2f}".format}

    def __repr__(self) -> str:
        return f"{self.table.to_string(**self.options)}\n{self.caption}"

    def _repr_html_(self) -> str:
        caption = f"<p><small>{html.escape(self.caption)}</small></p>" if self.caption else ""
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{self.table.to_html(**self.options, border=0)}{caption}</div>'
        )


def find_results(name: str, extension: str = "csv") -> tuple[list[Path], str]:
    """An item's files, one for each data set, and whether they are "this run"'s or the "committed" ones."""
    folders = {"this run": run_folder() / "figures"} if "SKELNB_RUN" in os.environ else {}
    for origin, folder in (folders | {"committed": SERIES / "figures"}).items():
        if paths := files_of(folder, f"{name}.{extension}"):
            return paths, origin
    return [], "not run"


def files_of(folder: Path, item: str) -> list[Path]:
    """The files of an item such as "fig5.png": fig5_DATA.png, or fig5.png if it belongs to no data set."""
    name, extension = item.split(".")
    return [
        path for path in sorted(folder.glob(f"{name}*.{extension}")) if name in (path.stem, path.stem.rsplit("_", 1)[0])
    ]


def read_results(name: str) -> pd.DataFrame:
    """An item's tables as one, with a column that says where they are from. Empty if there is none."""
    paths, origin = find_results(name)
    tables = [pd.read_csv(path, keep_default_na=False, na_values=[""]) for path in paths]
    return pd.concat(tables, ignore_index=True).assign(origin=origin) if tables else pd.DataFrame()


def beside_multirocket(scores: pd.DataFrame) -> pd.DataFrame:
    """Mean accuracies, a column for each method, with MultiRocket's where it has run on the same data."""
    rival = read_results("multirocket")
    everyone = pd.concat([scores, rival[rival.data.isin(scores.data)] if len(rival) else None])
    return summarise(everyone, "data", "protocol", "method").accuracy.unstack(sort=False)
