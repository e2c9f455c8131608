"""aeon's classifiers, run in an environment of their own."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from skelnb import SkeletonFeatures
from skelnb.datasets import load_present
from skelnb.paths import SERIES


def in_aeon(task: str, **arrays: Any) -> dict[str, Any]:
    python, worker = SERIES / ".venv-aeon/bin/python", Path(__file__).with_name("aeon_worker.py")
    threads = dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    with TemporaryDirectory() as scratch:
        np.savez(exchange := Path(scratch, "arrays.npz"), **arrays)
        subprocess.run(
            [python, worker, task, exchange], check=True, env=os.environ | (threads if task == "nearest" else {})
        )
        return dict(np.load(exchange))


def multirocket() -> None:
    """MultiRocket at its defaults, on normalised bones and M = 32, on notebook 09's splits."""
    rows = []
    for data in load_present(["msr-action3d", "utd-mhad", "msrc12"]):
        for protocol, splits in data.splits.items():
            for number, (train, test) in enumerate(splits, 1):
                features = SkeletonFeatures(data.skeleton, 32, normalize_bones=True).fit(data.take(train)[0])
                X = features.transform(data.clips)
                X = X[..., X[train].any(axis=(0, 1))]  # The hip is always zero.
                predicted = in_aeon("multirocket", train=X[train], labels=data.labels[train], test=X[test])["predicted"]
                rows.append(
                    (protocol, "MultiRocket", number, 100 * np.mean(predicted == data.labels[test]), data.label)
                )
    table = pd.DataFrame(rows, columns=["protocol", "method", "split", "accuracy", "data"])
    print(table.groupby(["data", "protocol"], sort=False).accuracy.mean().round(2).to_string())
    Path("runs").mkdir(exist_ok=True)
    table.to_csv("runs/multirocket.csv", index=False, float_format="%.3f")
    print("Wrote runs/multirocket.csv. Notebook 09 reads the committed copy, figures/multirocket.csv.")
