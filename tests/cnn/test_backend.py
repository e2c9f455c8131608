import os
import subprocess
import sys

import pytest

from skelnb.cnn import HOW_TO_GET, available

FIT = 'skelnb.CNNClassifier(epochs=1).fit(np.zeros((2, 60, 60, 3)), ["a", "b"])'


def run(script, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_NUM")} | variables
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)


@pytest.mark.skipif(not available(), reason="needs the cnn extra")
def test_tensorflow_loads_late_and_quietly_follows_omp_and_stays_usable():
    script = f"""
import sys, numpy as np, skelnb
assert skelnb.cnn.available() and "tensorflow" not in sys.modules and "keras" not in sys.modules
{FIT}.predict(np.zeros((1, 60, 60, 3)))
import tensorflow as tf
tf.random.normal([2])
print(tf.config.threading.get_intra_op_parallelism_threads(), tf.config.threading.get_inter_op_parallelism_threads())
"""
    done = run(script, OMP_NUM_THREADS="1", TF_NUM_INTEROP_THREADS="2")
    assert (done.returncode, done.stdout, done.stderr) == (0, "1 0\n", "")  # 0 leaves it to TensorFlow's variable.


def test_without_tensorflow_a_fit_says_how_to_get_it():
    script = f"""
import sys
sys.modules["tensorflow"] = None
import numpy as np, skelnb
print(skelnb.cnn.available())
{FIT}
"""
    done = run(script)
    assert done.stdout == "False\n" and done.stderr.endswith(f"ImportError: {HOW_TO_GET}\n")
