"""Comparing what a detector announced with what happened."""

import numpy as np
import pandas as pd


def claim(fired: np.ndarray, opens: np.ndarray, closes: np.ndarray) -> np.ndarray:
    """For firings in order of time, the unclaimed interval that each falls in (the first to close), or -1."""
    claimed, free = np.full(len(fired), -1), np.ones(len(opens), bool)
    for n, frame in enumerate(fired):
        if len(within := np.flatnonzero(free & (opens <= frame) & (frame <= closes))):
            claimed[n] = within[closes[within].argmin()]
            free[claimed[n]] = False
    return claimed


def match_events(found: pd.DataFrame, truth: pd.DataFrame, tolerance: float = 10, early: bool = False) -> pd.DataFrame:
    """A row for each hit, false alarm and miss: its recording, label, outcome, frame and latency in frames.

    `found` has recording, label and fired; `truth` has recording, label, start and end. A firing is a hit if an
    unclaimed event of its class has its last frame within `tolerance` frames. With `early`, any firing from the
    event's start counts too.

    >>> truth = pd.DataFrame({"recording": 0, "label": "wave", "start": [0, 50], "end": [30, 80]})
    >>> found = pd.DataFrame({"recording": 0, "label": "wave", "fired": [31, 35]})
    >>> match_events(found, truth).outcome.tolist()
    ['hit', 'false alarm', 'miss']
    """
    firings, events = (table.groupby(["recording", "label"]).indices for table in (found, truth))
    all_fired, starts, ends = found["fired"].to_numpy(), truth["start"].to_numpy(), truth["end"].to_numpy()
    rows = []
    for key in firings | events:
        fired, own = np.sort(all_fired[firings.get(key, [])]), events.get(key, [])
        points = ends[own] - 1
        claimed = claim(fired, np.minimum(starts[own] if early else np.inf, points - tolerance), points + tolerance)
        for frame, n in zip(fired, claimed, strict=True):
            rows.append((*key, "hit", frame, frame - points[n]) if n >= 0 else (*key, "false alarm", frame, np.nan))
        rows += [(*key, "miss", point, np.nan) for point in np.delete(points, claimed[claimed >= 0])]
    return pd.DataFrame(rows, columns=["recording", "label", "outcome", "frame", "latency"])


def f_score(matches: pd.DataFrame) -> float:
    """The mean over classes of 2 hits / (2 hits + misses + false alarms), for rows from `match_events`."""
    share = (matches["outcome"] == "hit").groupby(matches["label"].to_numpy()).mean()
    return float((2 * share / (1 + share)).mean())
