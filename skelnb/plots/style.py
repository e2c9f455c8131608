"""Colours and settings shared by every figure."""

from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.font_manager import get_font_names
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

# Okabe and Ito's colour-blind-safe palette: blue, vermilion, green, orange, purple, sky, black.
COLORS = ["#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000"]
GREY = "#8c8c8c"
# DejaVu has no Chinese, Japanese or Korean. Matplotlib complains of a listed font that is not installed.
_CJK_FONTS = {"Arial Unicode MS", "Malgun Gothic", "Microsoft YaHei", "Noto Sans CJK JP", "WenQuanYi Zen Hei"}


def use_style() -> None:
    sns.set_theme(context="paper", style="ticks", palette=COLORS, font_scale=1.05)
    mpl.rcParams.update(
        {
            "figure.figsize": (7, 3.4),
            "figure.dpi": 100,
            "figure.constrained_layout.use": True,
            "savefig.dpi": 120,
            "savefig.bbox": "tight",
            "font.family": ["DejaVu Sans", *sorted(_CJK_FONTS.intersection(get_font_names()))],
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "lines.linewidth": 1.6,
            "image.cmap": "cividis",
            "image.interpolation": "nearest",
            "text.parse_math": False,  # A class may be called "$5 or $10".
        }
    )


def stamp(figure: Any, label: str) -> None:
    """Write the data's name under a figure, so that it travels with the picture."""
    if label:
        figure.text(1, -0.005, f"Data: {label}", ha="right", va="top", fontsize=8, color="#555555")


def log_axis(ax: Any, *axes: str) -> None:
    """Make "x" or "y" logarithmic, with plain numbers as labels."""
    for name in axes:
        ax.set(**{f"{name}scale": "log"})
        axis = getattr(ax, f"{name}axis")
        low, high = sorted(axis.get_view_interval())
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())
