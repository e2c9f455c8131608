"""Coordinates that are fractions of an image's sides, brought back to the body's true shape."""

import re
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np


def aspect_ratio(aspect: Any) -> float:
    """A width over a height, from a number or from text such as "16:9". None is 1."""
    with suppress(ValueError, ZeroDivisionError):
        ratio = Fraction(re.sub("[:x]", "/", str(1 if aspect is None else aspect)))
        if 0.1 <= ratio <= 10:
            return float(ratio)
    raise ValueError(f'aspect must be the image\'s width over its height, such as 16 / 9 or "16:9", not {aspect!r}.')


def widened(clip: np.ndarray, ratio: float) -> np.ndarray:
    """MediaPipe's depth shares the scale of its x."""
    return clip if ratio == 1 else clip * [ratio, 1, ratio][: clip.shape[2]]
