"""The local network's fragments and its trust in them, for notebook 13."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...plots.networks import image_grid
from ..local_cnn import BANDS, STEPS

_SQUARE = (0, 1, 1, 0)


def fragment_grid(images: Mapping[str, np.ndarray]) -> Any:
    """Titled skeleton images of (60, 60, 3), cut into the local network's fragments."""
    figure = image_grid(images, len(images), extent=_SQUARE)
    for ax in figure.axes:
        ax.hlines(np.arange(1, BANDS) / BANDS, 0, 1, "white", linewidth=0.8)
        ax.vlines(np.arange(1, STEPS) / STEPS, 0, 1, "white", linewidth=0.8)
    return figure


def trust_maps(images: Mapping[str, np.ndarray], trust: np.ndarray) -> Any:
    """A column for each titled image: the image, and the trust (images, 5, 12, 2) in its poses and its motions."""
    panels = dict(images)
    for n, view in enumerate(["pose", "motion"]):
        panels |= {f"{title}: {view}": maps[..., n] for title, maps in zip(images, trust, strict=True)}
    figure = image_grid(panels, len(images), extent=_SQUARE, vmin=0, vmax=1)
    figure.colorbar(figure.axes[-1].images[0], ax=figure.axes, shrink=0.5, label="trust: 0 is ignored, 1 is believed")
    return figure
