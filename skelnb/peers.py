"""DTW-NN built on another library, as the outside yardstick for our speed-ups."""

from importlib.util import find_spec
from typing import Any, Self

import numpy as np


class DtaidistanceNN:
    """The nearest training clip by dtaidistance's C code, which abandons a DTW once it cannot win."""

    @staticmethod
    def available() -> bool:
        return find_spec("dtaidistance") is not None

    def fit(self, X: Any, y: Any) -> Self:
        """Keep the clips X, of (clips, frames, features), and their labels."""
        self.clips_, self.labels_ = np.asarray(X, float), np.asarray(y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The label of each clip in X, which is (clips, frames, features)."""
        return self.labels_[[self._nearest(x) for x in np.asarray(X, float)]]

    def _nearest(self, x: np.ndarray) -> int:
        from dtaidistance.dtw_ndim import distance_fast

        best, winner = np.inf, 0
        for n, clip in enumerate(self.clips_):
            distance = distance_fast(x, clip, max_dist=best if n else None, use_pruning=False)
            if distance < best:
                best, winner = distance, n
            if best == 0:  # dtaidistance would read a limit of 0 as no limit.
                break
        return winner
