"""How a notebook gets its data and settings, shows its results, and stores them in the run's folder."""

import html
import re
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Markdown, display

from . import cnn, results
from .datasets import Dataset, load_first, load_present
from .datasets.dataset import Split
from .evaluation import describe, per_class, sample
from .plots import media
from .plots.style import stamp, use_style

_QUICK_SPLITS, _QUICK_PER_CLASS, _QUICK_TEST = 2, 8, 100


@dataclass(frozen=True)
class Default:
    """A parameter that the reader has not set. Any other value is used as it is, in a quick run too."""

    full: Any
    quick: Any

    def if_quick(self, value: Any) -> "Default":
        return Default(self.full, value)


def default(value: Any) -> Default:
    """Write `default(76).if_quick(24)` in a parameters cell, where papermill reads no line with a second `=`."""
    return Default(value, value)


def plain(text: Any) -> str:
    """Make a user's text safe to put in Markdown: no tags, formatting or mathematics."""
    escaped = re.sub(r"[\\`*_\[\]|~$\n]", lambda match: f"&#{ord(match[0])};", html.escape(str(text), quote=False))
    return f'<span class="tex2jax_ignore mathjax_ignore">{escaped}</span>' if "$" in str(text) else escaped


def say(markdown: str) -> None:
    """Show prose whose numbers were filled in by code."""
    display(Markdown(markdown))


def _alt(caption: str) -> str:
    return html.unescape(re.sub(r"</?\w[^>]*>|[*`]", "", caption))


def _skip_networks(lines: list[str]) -> list[str]:
    """Replace a cell that starts with the comment "Needs TensorFlow" by a note that it was not run."""
    note = f"**Not run:** this cell needs TensorFlow. {cnn.HOW_TO_GET}"
    marked = lines and lines[0].startswith("# Needs TensorFlow")
    return [f"__import__('skelnb.report').report.say({note!r})\n"] if marked else lines


class Report:
    """One notebook's data, settings and results.

    Parameters
    ----------
    notebook : the notebook's number.
    defaults : the data sets that it prefers, best first. The runner reads this list from the notebook's source.
    dataset, read_options, quick, long : the notebook's parameters of those names.
    every : use all of `defaults` that are present, as `datasets`. `data` is the first.
    """

    def __init__(
        self,
        notebook: str,
        defaults: Sequence[str] = (),
        dataset: Any = None,
        read_options: dict[str, Any] | None = None,
        quick: bool = False,
        long: bool = False,
        every: bool = False,
    ) -> None:
        use_style()
        pd.set_option("display.html.use_mathjax", False, "display.max_colwidth", None, "display.max_rows", 100)
        if (shell := get_ipython()) and not cnn.available():
            shell.input_transformers_cleanup.append(_skip_networks)
        if read_options and dataset is None:
            raise ValueError("read_options describe your own recordings, so they need `dataset` too.")
        self.quick, self.datasets = quick, []
        if every:
            self.datasets = load_present(defaults[: 1 if quick else None], dataset, **read_options or {})
        elif defaults or dataset is not None:
            self.datasets = [load_first(defaults, dataset, **read_options or {})]
        given = {"dataset": dataset, "read_options": read_options, "quick": quick, "long": long}
        self._settings: dict[str, Any] = {}
        self._producer = results.Producer(
            notebook,
            f"notebook {notebook}",
            {name: value for name, value in given.items() if isinstance(value, str | dict | bool) and value},
            [data.name for data in self.datasets],
        )
        results.register(self._producer)
        self._describe(self.datasets[0] if self.datasets else "")
        if self.datasets:
            self.announce()

    def _describe(self, data: Dataset | str) -> None:
        self.data: Any = data if isinstance(data, Dataset) else None
        self.label = data if isinstance(data, str) else data.label + ", quick run" * self.quick

    def on(self, data: Dataset | str) -> Self:
        """This report, for results on another data set, or on one known only by its label."""
        other = copy(self)
        other._describe(data)
        return other

    def announce(self) -> None:
        """Say which data is in use, and whether it is a stand-in."""
        data, caveat = self.data, ""
        if data.name == "synthetic":
            caveat = " These are simulated gestures: they show how the methods work, and say nothing of real people."
        elif data.stand_in_for:
            caveat = f" {data.stand_in_for} is not at hand (`skelnb data` says how to get it), so scores will differ."
        say(f"**Data: {plain(self.label)}.** It has {len(data):,} clips of {len(data.classes)} classes.{caveat}")

    def size(self, full: Any, quick: Any) -> Any:
        """One value for a full run, and another for a quick one."""
        return quick if self.quick else full

    def setting(self, **parameter: Any) -> Any:
        """The value of one parameter, given by keyword. It is recorded with every stored row."""
        [(name, value)] = parameter.items()
        value = self.size(value.full, value.quick) if isinstance(value, Default) else value
        self._settings[name] = self._producer.parameters[name] = value
        results.register(self._producer)
        return value

    def choices(self, **parameter: Any) -> list[Any]:
        """`setting`, for a parameter that lists values to try. A lone value is a list of one."""
        [name], value = parameter, self.setting(**parameter)
        values = list(value) if isinstance(value, list | tuple | range) else [value]
        if not values:
            raise ValueError(f"{name} needs at least one value.")
        return self.setting(**{name: values})

    def splits(self, protocol: str | None = None) -> list[Split]:
        """A protocol's (train, test) indices. A quick run keeps a few clips of the first splits."""
        splits = self.data.splits[protocol or self.data.protocol]
        if not self.quick:
            return splits
        few = splits[:_QUICK_SPLITS]
        return [(per_class(self.data, train, _QUICK_PER_CLASS), sample(test, _QUICK_TEST)) for train, test in few]

    def figure(self, figure: Any, caption: str, name: str | None = None, toy: bool = False) -> None:
        """Show a figure, labelled with its data or as a `toy`. With a name, also store it as PNG and PDF."""
        media.show(self._picture(figure, name, toy), _alt(caption))
        say(f"*{caption}*")

    def slider(
        self,
        draw: Callable[[Any], Any],
        caption: str,
        label: str,
        values: Sequence[Any],
        start: Any = None,
        name: str | None = None,
        toy: bool = False,
    ) -> None:
        """Show the figure `draw(value)` under a slider. The one for `start` comes first, and takes the name."""
        values = list(dict.fromkeys(values))
        first = values.index(start) if start in values else 0
        pictures = {str(v): self._picture(draw(v), name if n == first else None, toy) for n, v in enumerate(values)}
        display(HTML(media.slider(pictures, first, label, _alt(caption))))
        say(f"*{caption}*")

    def animation(
        self, figure: Any, update: Callable[[int], Any], n_frames: int, caption: str, fps: float = 10, toy: bool = False
    ) -> None:
        """Show a figure as a GIF, calling `update(frame)` before each frame."""
        stamp(figure, "made-up numbers" if toy else self.label, inside=True)
        display(HTML(media.animation(figure, update, n_frames, fps, _alt(caption))))
        plt.close(figure)
        say(f"*{caption}*")

    def _picture(self, figure: Any, name: str | None, toy: bool) -> bytes:
        stamp(figure, "made-up numbers" if toy else self.label)
        picture = media.png(figure)
        if name:
            path = results.claim(name, self._variant, "png", self._producer, label=self.label)
            path.write_bytes(picture)
            figure.set_layout_engine("none")  # The picture's layout serves again.
            figure.savefig(path.with_suffix(".pdf"), metadata={"CreationDate": None})
        plt.close(figure)
        return picture

    def table(self, table: pd.DataFrame, caption: str = "", toy: bool = False) -> None:
        """Show a table, with the data that it is from."""
        whose = "Numbers not marked as quoted are ours." if "quoted" in table.to_string() else "Measured by us."
        source = "Made-up numbers." if toy else self.label and f"Data: {self.label}. {whose}"
        display(_Shown(table, f"{caption} {source}".strip()))

    def save(
        self,
        table: pd.DataFrame,
        name: str,
        measures: results.Measures,
        remarks: Sequence[str] = (),
        protocol: str | None = None,
        long: bool = False,
    ) -> None:
        """Store a table. `skelnb check` compares its `measures`, skips its `remarks`, and names rows by the rest."""
        table = table.reset_index(drop=not any(table.index.names))
        protocol = protocol or (self.data.protocol if self.data is not None and self.data.splits else "")
        own = table.get("settings", [""] * len(table))
        table = table.assign(
            data=table.get("data", self.label),
            protocol=table.get("protocol", protocol),
            settings=["; ".join(filter(None, [row, describe(self._settings)])) for row in own],
        )
        producer = copy(self._producer)
        producer.origin += " with --long" * long
        results.write_table(table, name, self._variant, producer, measures, remarks, long)

    def predictions(self, table: pd.DataFrame, name: str) -> None:
        """Store a prediction for each test clip. These are never committed."""
        path = results.run_folder() / "predictions" / f"{name}_{self._variant}.csv"
        results.write_csv(table.assign(data=self.label), path)

    @property
    def _variant(self) -> str:
        return "" if self.data is None else self.data.name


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
