"""aeon's classifiers, run in an environment of their own."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from skelnb.files import SERIES

AEON = SERIES / ".venv-aeon/bin/python"


def in_aeon(task: str, **arrays: Any) -> dict[str, Any]:
    """Run aeon_worker.py on one thread, with `train`, `labels` and `test`. Gives its predictions and times."""
    python, worker = AEON, Path(__file__).with_name("aeon_worker.py")
    threads = dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    with TemporaryDirectory() as scratch:
        np.savez(exchange := Path(scratch, "arrays.npz"), **arrays)
        subprocess.run([python, worker, task, exchange], check=True, env=os.environ | threads)
        return dict(np.load(exchange))
