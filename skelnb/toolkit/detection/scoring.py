"""Testing a detector: streams made of clips, and what it announced against what happened."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd


def match_events(found: pd.DataFrame, truth: pd.DataFrame, tolerance: float = 10, early: bool = False) -> pd.DataFrame:
    """A row for each hit, false alarm and miss: its recording, label, outcome, frame and latency in frames.

    `found` has recording, label and fired; `truth` has recording, label, start and end. A detection is a hit if an
    unclaimed event of its class has its last frame within `tolerance` frames. With `early`, any detection from the
    event's start counts too.

    >>> truth = pd.DataFrame({"recording": 0, "label": "wave", "start": [0, 50], "end": [30, 80]})
    >>> found = pd.DataFrame({"recording": 0, "label": "wave", "fired": [31, 35]})
    >>> match_events(found, truth).outcome.tolist()
    ['hit', 'false alarm', 'miss']
    """
    detections, events = (table.groupby(["recording", "label"]).indices for table in (found, truth))
    starts, ends = truth[["start", "end"]].to_numpy().T
    rows = []
    for key in detections | events:
        own = events.get(key, [])
        points = ends[own] - 1
        opens = np.minimum(starts[own] if early else np.inf, points - tolerance)
        free = np.ones(len(own), bool)
        for frame in np.sort(found["fired"].to_numpy()[detections.get(key, [])]):
            within = np.flatnonzero(free & (opens <= frame) & (frame <= points + tolerance))
            if len(within):
                first = within[points[within].argmin()]
                free[first] = False
                rows.append((*key, "hit", frame, frame - points[first]))
            else:
                rows.append((*key, "false alarm", frame, np.nan))
        rows += [(*key, "miss", point, np.nan) for point in points[free]]
    return pd.DataFrame(rows, columns=["recording", "label", "outcome", "frame", "latency"])


def f_score(matches: pd.DataFrame) -> float:
    """The mean over classes of 2 hits / (2 hits + misses + false alarms), for rows from `match_events`."""
    share = (matches["outcome"] == "hit").groupby(matches["label"].to_numpy()).mean()
    return float((2 * share / (1 + share)).mean())


def splice(
    clips: Sequence[np.ndarray], labels: Any, pause: tuple[int, int] = (5, 25), seed: int = 0
) -> tuple[np.ndarray, pd.DataFrame]:
    """Join clips into one recording, and list each one's label, start and end. Results on it should say "spliced".

    Each clip is moved to where the last one ended, and the body glides into it over `pause` frames, least to most.

    >>> splice([np.ones((20, 3, 2))] * 2, ["a", "b"], pause=(5, 5))[1].start.tolist()
    [6, 31]
    """
    rng = np.random.default_rng(seed)
    parts = [clips[0][:1]]
    for clip in clips:
        clip = clip + np.median(parts[-1][-1] - clip[0], axis=0)
        parts += [np.linspace(parts[-1][-1], clip[0], rng.integers(*pause, endpoint=True) + 2)[1:-1], clip]
    edges = np.cumsum([len(part) for part in parts])
    frames = np.concatenate([*parts, np.repeat(parts[-1][-1:], 30, axis=0)])
    return frames, pd.DataFrame({"label": list(labels), "start": edges[1::2], "end": edges[2::2]})
