"""Runs inside .venv-aeon: reads arrays from a file, and replaces them with the predictions."""

import os
import sys
from time import perf_counter

import numpy as np

if __name__ == "__main__":
    from aeon.classification.convolution_based import MultiRocketClassifier
    from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier

    task, path = sys.argv[1:]
    arrays = dict(np.load(path))
    train, test = (np.ascontiguousarray(arrays[name].swapaxes(1, 2), float) for name in ("train", "test"))
    if task == "nearest":
        model = KNeighborsTimeSeriesClassifier(distance="dtw").fit(train, arrays["labels"])
        model.predict(test[:1])
    else:
        model = MultiRocketClassifier(random_state=0, n_jobs=os.cpu_count()).fit(train, arrays["labels"])
    start = perf_counter()
    predicted = model.predict(test)
    np.savez(path, predicted=predicted.astype(str), seconds=perf_counter() - start)
