"""Testing a detector: streams made of clips, and what it announced against what happened."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...datasets import Dataset, load_recordings
from ...datasets.benchmarks import MSRC_FRAMES

_CLIPS_A_STREAM = 12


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


def marked_streams(data: Dataset, indices: np.ndarray, every: int = 1) -> tuple[Any, pd.DataFrame, np.ndarray]:
    """Recordings, one table of their events, and each one's person, for the performers of some clips.

    MSRC-12 gives one in `every` of its uncut recordings. Other sets' clips are spliced, a person at a time.
    """
    if data.subjects is None or len(set(people := data.subjects[indices])) == 1:
        people = np.arange(len(indices)) % 3
    streams = []
    if data.name == "msrc12":
        for one in [one for one in load_recordings("msrc12") if one.subject in people and len(one.points)][::every]:
            spans = {"start": np.maximum(one.points + 1 - MSRC_FRAMES, 0), "end": one.points + 1}
            streams.append((one.frames, pd.DataFrame({"label": one.label, **spans}), one.subject))
    else:
        for person in np.unique(people):
            own = np.random.default_rng(0).permutation(indices[people == person])
            parts = np.array_split(own, len(own) // _CLIPS_A_STREAM + 1)
            streams += [(*splice(*data.take(part)), person) for part in parts]
    recordings, tables, performers = zip(*streams, strict=True)
    events = pd.concat((table.assign(recording=n) for n, table in enumerate(tables)), ignore_index=True)
    return list(recordings), events, np.array(performers)
