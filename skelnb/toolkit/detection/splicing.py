"""Test streams, for data that comes only as clips. Results on them should say that they are spliced."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd


def splice(
    clips: Sequence[np.ndarray], labels: Any, pause: tuple[int, int] = (5, 25), seed: int = 0
) -> tuple[np.ndarray, pd.DataFrame]:
    """Join clips into one recording, and list each one's label, start and end.

    Each clip is moved to where the last one ended, and the body glides into it over `pause` frames, least to most.

    >>> splice([np.ones((20, 3, 2))] * 2, ["a", "b"], pause=(5, 5))[1].start.tolist()
    [6, 31]
    """
    rng, parts, rows, length = np.random.default_rng(seed), [clips[0][:1]], [], 1
    for clip, label in zip(clips, labels, strict=True):
        clip = clip + np.median(parts[-1][-1] - clip[0], axis=0)
        glide = np.linspace(parts[-1][-1], clip[0], rng.integers(*pause, endpoint=True) + 2)[1:-1]
        parts, length = [*parts, glide, clip], length + len(glide) + len(clip)
        rows.append((label, length - len(clip), length))
    frames = np.concatenate([*parts, np.repeat(parts[-1][-1:], 30, axis=0)])
    return frames, pd.DataFrame(rows, columns=["label", "start", "end"])
