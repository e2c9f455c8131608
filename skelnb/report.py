"""How a notebook gets its data and settings, shows its results, and stores them in the run's folder."""

import html
import json
import os
import re
import warnings
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Markdown, display

from . import cnn, results, verdicts
from .checks import check_flags
from .datasets import Dataset, load_first, load_present
from .datasets.dataset import Split
from .evaluation import by_subject, describe, labels, per_class, sample
from .evaluation.scoring import variant_of, without_identity
from .options import parse_value
from .plots import media
from .plots.style import stamp, use_style
from .progress import watch_cells

_QUICK_SPLITS = 2
_QUICK_PER_CLASS = 8
_QUICK_TEST = 100
_ANIMATION_DPI = 90
_QUICK_MARK = ", quick run"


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


class Report:
    """One notebook's data, settings and results.

    Parameters
    ----------
    notebook : the notebook's number.
    defaults : the data sets to try, best first, if `dataset` is None.
    dataset, read_options : a Dataset, or what `load_dataset` takes and its options.
    quick, long : the notebook's parameters of those names. Read them back as `report.quick` and `report.long`.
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
        watch_cells()
        pd.set_option("display.html.use_mathjax", False, "display.max_colwidth", None, "display.max_rows", 100)
        dataset, read_options, quick, long = map(_from_papermill, (dataset, read_options, quick, long))
        check_flags(quick=quick, long=long)
        if read_options and dataset is None:
            raise ValueError("read_options describe your own recordings, so they need `dataset` too.")
        self.quick = quick
        self.long = long
        self.datasets = []
        if every:
            self.datasets = load_present(defaults[: 1 if quick else None], dataset, **read_options or {})
        elif defaults or dataset is not None:
            self.datasets = [load_first(defaults, dataset, **read_options or {})]
        flags = {name: True for name, value in {"quick": quick, "long": long}.items() if value}
        self._producer = results.Producer(notebook, f"notebook {notebook}", flags, [d.name for d in self.datasets])
        self._claims: dict[str, pd.Series] = {}
        self._settings: dict[str, Any] = {}
        # These are shared with the copies that `on` makes.
        self._notes: set[str] = set()
        self._protocols: dict[str, str] = {}  # For each data set, the protocol that `splits` gave last.
        self._cells: dict[str, Any] = {}  # For each conclusion or notice, the run of a cell that gave it last.
        self._describe(self.datasets[0] if self.datasets else "")
        self._producer.subject = self._variant
        self._producer.register()
        if self.datasets:
            self.announce()
        committed = results.read_index(results.committed_folder(), notebook)["data"]
        if quick or (committed and set(self._producer.data) - set(committed)):
            self._say_changed()

    def _describe(self, data: Dataset | str) -> None:
        self.data: Any = data if isinstance(data, Dataset) else None
        self.label = data if isinstance(data, str) else self._marked(data.label)
        self._variant = "" if isinstance(data, str) else variant_of(data)

    def _marked(self, label: str) -> str:
        return label.removesuffix(_QUICK_MARK) + _QUICK_MARK if self.quick else label

    def on(self, data: Dataset | str) -> Self:
        """This report, for results on another data set, or on one known only by its label."""
        other = copy(self)
        other._describe(data)
        if isinstance(data, Dataset) and data.name not in self._producer.data:
            self._producer.data.append(data.name)
        return other

    def announce(self) -> None:
        """Say which data is in use, and whether it is a stand-in."""
        data = self.data
        caveat = ""
        if data.name == "synthetic":
            caveat = " These are simulated gestures: they show how the methods work, and say nothing of real people."
        elif data.stand_in_for:
            caveat = f" {data.stand_in_for} is not at hand (`skelnb data` says how to get it), so scores will differ."
        say(f"**Data: {plain(self.label)}.** It has {len(data):,} clips of {len(data.classes)} classes.{caveat}")

    def confirm(self, holds: Any, conclusion: str) -> None:
        """Check a conclusion of the notebook's text against this run's results. Nothing, or NaN, confirms nothing.

        A false one is shown here and noted in the run's index, where it fails `skelnb check` and `--publish`.
        """
        values = np.asarray(holds, object)
        holds = bool(values.size and not pd.isna(values).any() and values.all())
        # A cell that runs again replaces its verdict. Within one run of a cell, or of a check, a false one stands.
        if self._is_repeat(conclusion) or os.environ.get("SKELNB_STRICT"):
            self._producer.conclusions[conclusion] = holds and self._producer.conclusions.get(conclusion, True)
        else:
            self._producer.conclusions[conclusion] = holds
        self._producer.register()
        if not holds:
            say(f"**This run does not show what the text says:** {plain(conclusion)}")

    def _is_repeat(self, text: str) -> bool:
        """Whether this run of this cell has already given the text."""
        now = getattr(get_ipython(), "execution_count", None)
        before, self._cells[text] = self._cells.get(text), now
        return now is not None and now == before

    def _say_changed(self) -> None:
        notice = "**The text describes the default data and settings.** The tables and figures show your own run."
        if not os.environ.get("SKELNB_STRICT") and not self._is_repeat(notice):
            say(notice)

    def claim(self, name: str, *evidence: Any, tolerance: float | None = 0.5, settings: str = "") -> pd.Series:
        """Judge one of the claims in claims.toml, show the verdict, and store it for the scoreboard.

        The evidence is two results of `evaluate` or `by_subject`, or two lists of them, for what the first gains on
        the second. Or it is one number, or one for each seed or data set, measured on this report's data with
        `settings`. With none, the claim is not tested. `skelnb check` lets the estimate move by `tolerance`.
        Returns the row, with its `estimate`, `low`, `high` and `verdict`.
        """
        return verdicts.judge(self, name, *evidence, tolerance=tolerance, settings=settings)

    def require_tensorflow(self) -> None:
        """Without TensorFlow, say that the rest was not run, and stop in a way that papermill counts as success."""
        if not cnn.available():
            say(f"**Not run:** the rest of this notebook. {cnn.HOW_TO_GET}")
            warnings.filterwarnings("ignore", "To exit: use")
            raise SystemExit(0)

    def size(self, full: Any, quick: Any) -> Any:
        """One value for a full run, and another for a quick one."""
        return quick if self.quick else full

    def setting(self, **parameter: Any) -> Any:
        """The value of one parameter, given by keyword. It is recorded with the run."""
        [(name, value)] = parameter.items()
        is_default = isinstance(value, Default)
        value = self.size(value.full, value.quick) if is_default else _from_papermill(value)
        recorded = json.loads(json.dumps(value.tolist() if hasattr(value, "tolist") else value, default=str))
        committed = results.read_index(results.committed_folder(), self._producer.name)["parameters"]
        if not is_default and recorded != committed.get(name):
            self._notes.add("changed")
            self._say_changed()
        self._settings[name] = value
        self._producer.parameters[name] = recorded
        self._producer.register()
        return value

    def choices(self, **parameter: Any) -> list[Any]:
        """`setting`, for a parameter that lists values to try. A lone value is a list of one."""
        [(name, value)] = parameter.items()
        if not isinstance(value, Default):
            value = _as_list(_from_papermill(value))
        if not (values := _as_list(self.setting(**{name: value}))):
            raise ValueError(f"{name} needs at least one value.")
        return values

    @property
    def protocol(self) -> str:
        """The name of the protocol that `splits` gave last, or else of the data's default."""
        if self.data is None or not self.data.splits:
            return ""
        return self._protocols.get(self._variant, self.data.protocol)

    def splits(self, protocol: str | None = None) -> list[Split]:
        """A protocol's (train, test) indices. A quick run keeps a few clips of the first splits."""
        protocol = protocol or self.data.protocol
        if protocol not in self.data.splits:
            raise ValueError(f"{self.label} has no protocol {protocol!r}. Choose from: {', '.join(self.data.splits)}.")
        self._protocols[self._variant] = protocol
        splits = self.data.splits[protocol]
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
        """Show a figure as an animation that can be paused and stepped, calling `update(frame)` before each frame."""
        stamp(figure, "made-up numbers" if toy else self.label)
        pictures = {}
        for frame in range(n_frames):
            update(frame)
            pictures[str(frame)] = media.png(figure, _ANIMATION_DPI)
            figure.set_layout_engine("none")  # The first frame's layout holds, so nothing shakes.
        plt.close(figure)
        display(HTML(media.slider(pictures, n_frames - 1, "step", _alt(caption), fps)))
        say(f"*{caption}*")

    def _picture(self, figure: Any, name: str | None, toy: bool) -> bytes:
        stamp(figure, "made-up numbers" if toy else self.label)
        picture = media.png(figure)
        if name:
            figure.set_layout_engine("none")  # The picture's layout serves again.
            self._producer.write(name, self._variant, {"png": picture, "pdf": media.pdf(figure)}, label=self.label)
        plt.close(figure)
        return picture

    def table(self, table: pd.DataFrame, caption: str = "", toy: bool = False, of: Sequence[pd.DataFrame] = ()) -> None:
        """Show a table. What its rows share of their method, settings, protocol and data goes in the caption.

        For a table that has lost those columns, `of` lists the results of `evaluate` to read them from.
        """
        table = without_identity(table)
        about = [name for name in ("method", "settings", "protocol", "data") if name in table.columns]
        shared = {name: table[name].iloc[0] for name in about if table[name].nunique(dropna=False) == 1}
        table = table.drop(columns=list(shared))
        if "data" not in table.columns:
            shared["data"] = self._marked(shared["data"]) if "data" in shared else self.label
        whose = "Numbers not marked as quoted are ours." if "quoted" in table.to_string() else "Measured by us."
        source = [f"{name.capitalize()}: {value}." for name, value in shared.items() if value]
        if len(of):
            source = [labels.caption(*(run.assign(data=run.data.map(self._marked)) for run in of))]
        ending = "Made-up numbers." if toy else " ".join([*source, whose]) if source else ""
        display(_Shown(table, f"{caption} {ending}".strip()))

    def save(
        self,
        table: pd.DataFrame,
        name: str,
        measures: results.Measures,
        remarks: Sequence[str] = (),
        protocol: str | None = None,
        long: bool = False,
    ) -> None:
        """Store a table. `skelnb check` compares its `measures`, skips its `remarks`, and names rows by the rest.

        Rows keep their own `data`, `protocol` and `settings`, as `evaluate` gives them. The report fills in the rest.
        """
        if _has_row_labels(table) and not any(table.index.names):
            table = table.rename_axis(["row", *(f"row {n}" for n in range(2, table.index.nlevels + 1))])
        table = without_identity(table.reset_index(drop=not _has_row_labels(table)))
        table = table.assign(
            data=table["data"].map(self._marked) if "data" in table else self.label,
            protocol=table.get("protocol", protocol or self.protocol),
            settings=table.get("settings", describe(self._settings)),
        )
        producer = replace(self._producer, origin=self._producer.origin + " with --long" * long)
        results.write_table(table, name, self._variant, producer, measures, remarks, long)

    def evidence(self, name: str, *runs: pd.DataFrame, tolerance: float | None = 7, long: bool = False) -> None:
        """Store each subject's accuracy in some results of `evaluate`. The scoreboard's intervals come from these."""
        table = pd.concat(map(by_subject, runs), ignore_index=True)
        self.save(table, f"{'long_' * long}evidence_{name}", {"accuracy": tolerance}, long=long)

    def predictions(self, table: pd.DataFrame, name: str) -> None:
        """Store a prediction for each test clip. These are never committed."""
        path = results.run_folder() / "predictions" / f"{name}_{self._variant}.csv"
        results.write_csv(table.assign(data=self.label), path)


def _as_list(value: Any) -> list[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, list | tuple | range) else [value]


def _from_papermill(value: Any) -> Any:
    """papermill's -p leaves `false`, `null`, lists and mappings as text. They are read as `skelnb run` reads them."""
    is_unread = isinstance(value, str) and re.fullmatch(r"(?is)true|false|null|[\[{].*[\]}]", value)
    return parse_value(value) if is_unread else value


def _has_row_labels(table: pd.DataFrame) -> bool:
    """Whole numbers without a name are only pandas's own count of the rows."""
    return any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)


def _figure(value: float) -> str:
    """Two decimals, unless they would hide a small number, or alter a small setting such as 0.025."""
    short = f"{round(value, 12):.2g}"
    is_lost = abs(value) < 0.005 or (abs(value) < 0.1 and float(short) == value)
    return short if is_lost and float(short) else f"{value:.2f}"


class _Shown:
    def __init__(self, table: pd.DataFrame, caption: str) -> None:
        self.table, self.caption = table, caption
        self.options = {"index": _has_row_labels(table), "na_rep": "", "float_format": _figure}

    def __repr__(self) -> str:
        return f"{self.table.to_string(**self.options)}\n{self.caption}"

    def _repr_html_(self) -> str:
        caption = f"<p><small>{html.escape(self.caption)}</small></p>" if self.caption else ""
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{self.table.to_html(**self.options, border=0)}{caption}</div>'
        )
