"""Runs inside .venv-aeon: reads arrays from a file, and replaces them with the predictions and times."""

import sys
from time import perf_counter

import numpy as np

if __name__ == "__main__":
    from aeon.classification.convolution_based import MultiRocketClassifier
    from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier

    task, path = sys.argv[1:]
    arrays = dict(np.load(path))
    train, test = (np.ascontiguousarray(arrays[name].swapaxes(1, 2), float) for name in ("train", "test"))
    nearest = task == "nearest"
    model = KNeighborsTimeSeriesClassifier(distance="dtw") if nearest else MultiRocketClassifier(random_state=0)
    model.fit(train[:4], np.arange(4) % 2).predict(test[:1])  # Compiling is not timed.
    start = perf_counter()
    model.fit(train, arrays["labels"])
    fitted = perf_counter()
    predicted = model.predict(test)
    np.savez(path, predicted=predicted.astype(str), fit_seconds=fitted - start, seconds=perf_counter() - fitted)
