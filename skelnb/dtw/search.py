"""What a search is; the brute-force reference; and a user's own distance. Notebook 08 compares the searches."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import joblib
import numpy as np

from ..stored import Stored
from .jit import compiled
from .warping import NO_BAND, accumulate, squared_distances


class Search(Stored, ABC):
    """Eq. 9 from one clip to each of several groups of training clips.

    `points[j, starts[g]:starts[g + 1]]` holds frame j of group g's clips, centred and in float32.
    A subclass adds `tables`: arrays that follow `points` along their first two axes.
    """

    def __init__(self) -> None:
        self.starts = np.zeros(1, np.int64)
        self.tables: list[np.ndarray] = []

    @property
    def points(self) -> np.ndarray:
        return self.tables[0]

    def update(self, groups: Sequence[int | np.ndarray]) -> None:
        """Set the groups. Each is a new (clips, M, D) array, or the number of a present group to keep."""
        sizes = [len(g) if isinstance(g, np.ndarray) else self.starts[g + 1] - self.starts[g] for g in groups]
        starts = np.concatenate([[0], np.cumsum(sizes)])
        tables: list[np.ndarray] = []
        for group, start, stop in zip(groups, starts[:-1], starts[1:], strict=True):
            if isinstance(group, np.ndarray):
                points = np.ascontiguousarray(group.swapaxes(0, 1))
                parts = [points, *self.index(points)]
            else:
                parts = [table[:, self.starts[group] : self.starts[group + 1]] for table in self.tables]
            tables = tables or [np.empty((len(part), starts[-1], *part.shape[2:]), part.dtype) for part in parts]
            for table, part in zip(tables, parts, strict=True):
                table[:, start:stop] = part
        self.starts, self.tables = starts, tables

    @abstractmethod
    def index(self, points: np.ndarray) -> list[np.ndarray]:
        """One group's share of the further tables."""

    @abstractmethod
    def distances(self, x: np.ndarray, band: int = NO_BAND) -> np.ndarray:
        """The distance from x to each group."""

    def nearest(self, x: np.ndarray, classes: np.ndarray, band: int = NO_BAND) -> int:
        """A group of the class that is nearest to x, given each group's class."""
        return int(self.distances(x, band).argmin())


def with_portable_distance(state: dict[str, Any]) -> dict[str, Any]:
    """Another process may lack a notebook's function, so a pickle holds its code."""
    if state["distance"] is None:
        return state
    return state | {"distance": joblib.wrap_non_picklable_objects(state["distance"], keep_wrapper=False)}


class OwnSearch(Search):
    """Asks a user's function for the distance to each group."""

    def __init__(self, distance: Callable[[np.ndarray, np.ndarray], float]) -> None:
        super().__init__()
        self.distance = distance

    def __getstate__(self) -> dict[str, Any]:
        return with_portable_distance(super().__getstate__())

    def index(self, points: np.ndarray) -> list[np.ndarray]:
        return []

    def distances(self, x: np.ndarray, band: int = NO_BAND) -> np.ndarray:
        groups = np.split(self.points.swapaxes(0, 1), self.starts[1:-1])
        found = [self.distance(x.copy(), clips.copy()) for clips in groups]  # Copies, in case it writes to them.
        for value in found:
            if not isinstance(value, Real) or value != value:
                raise ValueError(f"`distance` must return one number that is not NaN, but it gave {value!r}.")
        if min(found) == np.inf:
            raise ValueError("`distance` put a clip infinitely far from every class.")
        return np.array(found, float)


class BruteSearch(Search):
    """One matrix product, the minimum over each group, then DTW."""

    def index(self, points: np.ndarray) -> list[np.ndarray]:
        return [np.einsum("jnk,jnk->jn", points, points)]

    def distances(self, x: np.ndarray, band: int = NO_BAND) -> np.ndarray:
        M, N, D = self.points.shape
        cost = squared_distances(self.points.reshape(M * N, D), x, self.tables[1].ravel())
        return _warp_minima(cost.reshape(M, N, len(x)), self.starts, band)


@compiled
def _warp_minima(cost: np.ndarray, starts: np.ndarray, band: int) -> Any:
    M, _, frames = cost.shape
    distances = np.empty(len(starts) - 1)
    minima = np.empty((M, frames), np.float32)
    total = np.empty((M, frames))
    for g in range(len(distances)):
        minima[:] = np.inf
        for j in range(M):
            for n in range(starts[g], starts[g + 1]):
                for i in range(frames):
                    minima[j, i] = min(minima[j, i], cost[j, n, i])
        distances[g] = accumulate(minima, total, band)
    return distances
