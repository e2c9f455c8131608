"""Sliders in JupyterLab, and a still picture everywhere else."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from IPython.display import display

from .style import stamp


def explore(
    report: Any,
    draw: Callable[..., Any],
    caption: str,
    /,
    name: str | None = None,
    **sliders: tuple[Sequence[Any], Any],
) -> None:
    """Show `draw(**values)`, which returns a figure. Each slider is (its values, its first value)."""
    if "SKELNB_RUN" in os.environ:  # No reader to move a slider, and stored widgets trouble GitHub.
        first = {slider: value for slider, (_, value) in sliders.items()}
        report.figure(draw(**first), f"{caption} Run this cell in JupyterLab to get a slider.", name)
        return

    def show(**values: Any) -> None:
        figure = draw(**values)
        stamp(figure, report.label)
        display(figure)
        plt.close(figure)

    controls = {
        slider: ipywidgets.SelectionSlider(
            options=list(options), value=value, description=slider, continuous_update=False
        )
        for slider, (options, value) in sliders.items()
    }
    display(*controls.values(), ipywidgets.interactive_output(show, controls))
    display({"text/markdown": f"*{caption}*"}, raw=True)
