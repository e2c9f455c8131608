"""The notebooks, and what each must produce."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .paths import SERIES

_TIMING = ["chang2018_fig7", "chang2018_fig8", "chang2018_fig9"]
OUTPUTS = {
    "01_data_loading": ["actions.png", "protocols.csv"],
    "02_feature_encoding": ["encoding.png"],
    "03_dtw_nn": ["chang2018_table1_baselines.csv"],
    "04_augmentation_and_relaxation": [
        "chang2018_fig1.png",
        "chang2018_fig2.png",
        "chang2018_table1_unaligned.csv",
        "relaxation.csv",
    ],
    "05_pre_alignment": ["chang2018_fig5.png", "chang2018_fig5.csv", "chang2018_table1_aligned.csv"],
    "06_k_modes": [
        *(f"chang2018_fig{n}.png" for n in (3, 4, 6)),
        *(
            "chang2018_fig4.csv",
            "chang2018_fig6.csv",
            "chang2018_table2.csv",
            "modes.csv",
            "modes.png",
            "modes_differences.csv",
        ),
    ],
    "07_cnn_image_encoding": [
        *(f"du2015_fig{n}.png" for n in (1, 2, 3, 4)),
        "du2015_tables.csv",
        "du2015_confusion.png",
    ],
    "08_timing": [
        *(f"{name}.{extension}" for name in _TIMING for extension in ("png", "csv")),
        *("pruned_cells.png", "full_size_timing.csv", "du2015_timing.csv"),
    ],
    "09_beyond_the_papers": [
        *("recipe_steps.csv", "recipe_scores.csv", "halvings.csv", "halvings.png"),
        *("differences.csv", "scarce.csv", "scarce.png"),
    ],
    "10_your_own_data": ["your_data.csv", "your_data.png"],
    "11_results": ["chang2018_table1.csv", "verdicts.csv"],
}
LONG_OUTPUTS = {
    "07_cnn_image_encoding": ["long_ablations.csv", "long_effects.csv"],
    "09_beyond_the_papers": ["long_halvings.csv", "long_differences.csv"],
}

# The downloadable data sets that each notebook uses by default.
_ALL = ["msr-action3d", "utd-mhad", "msrc12"]
DATA = {name[:2]: _ALL[:1] for name in OUTPUTS} | {
    "06": _ALL[2:],
    "07": _ALL,
    "08": _ALL[2:],
    "09": _ALL,
    "10": [],
    "11": [],
}


class RunError(Exception):
    """Something that the user can put right; shown without a traceback."""


def source_of(notebook: str) -> Path:
    return SERIES / "notebooks" / f"{notebook}.ipynb"


def select(requests: Sequence[str]) -> list[str]:
    """The notebooks named by number, name or path, in the series' order. None means all."""
    chosen = set()
    for request in requests:
        wanted = Path(request).stem
        matches = [name for name in OUTPUTS if wanted in (name, name[:2], name[:2].lstrip("0"), name[3:])]
        if not matches:
            raise RunError(f"There is no notebook {request!r}. The notebooks are: {', '.join(OUTPUTS)}.")
        chosen.update(matches)
    return [name for name in OUTPUTS if name in chosen or not requests]


def parameters_of(notebook: str) -> dict[str, Any]:
    """The names and defaults in a notebook's parameters cell."""
    import nbformat

    cells = nbformat.read(source_of(notebook), as_version=4).cells
    tagged = [cell for cell in cells if "parameters" in cell.metadata.get("tags", [])]
    if len(tagged) != 1:
        raise RunError(f"{notebook} must have exactly one cell tagged 'parameters'.")
    values: dict[str, Any] = {}
    exec(tagged[0].source, {}, values)  # The run is about to execute this cell anyway.
    return values
