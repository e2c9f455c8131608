"""Exact DTW-NN that warps few clips in full, by the same bounds as the pruned DA-DTW."""

from typing import Any

import numpy as np

from ...stored import Stored
from ..jit import compiled
from ..warping import NO_BAND, accumulate
from .distances import as_lanes, to_each, to_nearest
from .sketch import SKETCH_SIZE, loosen, rounding_slack, sketch


class NeighbourSearch(Stored):
    """Answers as a `Search` does when every clip is a group of its own."""

    def __init__(self, clips: np.ndarray, axes: np.ndarray) -> None:
        N, M, D = clips.shape
        self.clips, self.axes = clips, axes
        self.sketches = sketch(clips.reshape(N * M, D), axes).reshape(N, M, SKETCH_SIZE)

    def distances(self, x: np.ndarray, band: int = NO_BAND) -> np.ndarray:
        return _all_distances(x, self.clips, band)

    def nearest(self, x: np.ndarray, classes: np.ndarray, band: int = NO_BAND) -> int:
        return _nearest(x, sketch(x, self.axes), self.clips, self.sketches, band)


@compiled
def _all_distances(x: np.ndarray, clips: np.ndarray, band: int) -> Any:
    N, M, _ = clips.shape
    lanes, distances = as_lanes(x), np.empty(N)
    cost, total = np.empty((M, lanes.shape[1]), np.float32), np.empty((M, len(x)))
    for n in range(N):
        to_each(lanes, clips[n], cost)
        distances[n] = accumulate(cost, total, band)
    return distances


@compiled
def _nearest(x: np.ndarray, x_sketch: np.ndarray, clips: np.ndarray, sketches: np.ndarray, band: int) -> int:
    N, M, _ = clips.shape
    lanes, sketch_lanes, slack = as_lanes(x), as_lanes(x_sketch), rounding_slack(x_sketch)
    cost, total = np.empty((M, lanes.shape[1]), np.float32), np.empty((M, len(x)))
    lower = np.zeros(N)
    for n in range(N):  # A path visits every frame of x, so their minima add up to a first bound.
        to_nearest(sketch_lanes, sketches[n], cost, 0)
        for i in range(len(x)):
            lower[n] += loosen(cost[0, i], slack)
    best, winner = np.inf, 0
    for n in np.argsort(lower):
        if lower[n] > best:
            break
        to_each(sketch_lanes, sketches[n], cost)
        if loosen(accumulate(cost, total, band), slack * (M + len(x))) > best:
            continue
        to_each(lanes, clips[n], cost)
        distance = accumulate(cost, total, band)
        if distance < best or (distance == best and n < winner):
            best, winner = distance, n
    return winner
