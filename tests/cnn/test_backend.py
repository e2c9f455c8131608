import os
import subprocess
import sys
from importlib.util import find_spec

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


def test_without_a_backend_a_fit_says_how_to_get_one():
    script = f"""
import sys
import numpy as np, skelnb.cnn
sys.modules.update(tensorflow=None, jax=None, torch=None)
print(skelnb.cnn.available())
del sys.modules["jax"], sys.modules["torch"]
{FIT}
"""
    done = run(script)
    assert done.stdout == "False\n" and done.stderr.endswith(f"ImportError: {HOW_TO_GET}\n")


@pytest.mark.parametrize("backend", ["tensorflow", "jax", "torch"])
def test_each_backend_works_alone_and_with_channels_first(backend, tmp_path):
    if not find_spec(backend):
        pytest.skip(f"{backend} is not installed")
    (tmp_path / "keras.json").write_text('{"image_data_format": "channels_first"}')
    script = f"""
import os, pickle, sys
if "{backend}" != "tensorflow":
    sys.modules["tensorflow"] = None
import numpy as np, skelnb
from skelnb.cnn import accelerator, build_network, load_keras
labels = np.arange(8) % 2
images = np.random.default_rng(0).integers(50, size=(8, 60, 60, 3)) + 150 * labels[:, None, None, None]
settings = dict(epochs=10, batch_size=4, jitter=False)
own = skelnb.CNNClassifier(network=lambda n: build_network(n, "average"), **settings)
for model in (skelnb.CNNClassifier(**settings), own, skelnb.LocalCNNClassifier(0, **settings)):
    assert pickle.loads(pickle.dumps(model.fit(images, labels))).score(images, labels) == 1
assert accelerator() and load_keras().config.image_data_format() == "channels_first"
assert (os.environ["TF_FORCE_GPU_ALLOW_GROWTH"], os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"]) == ("true", "false")
"""
    done = run(script, KERAS_BACKEND=backend, KERAS_HOME=str(tmp_path))
    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(not available(), reason="needs the cnn extra")
def test_an_interrupt_while_keras_loads_arrives_afterwards_and_breaks_nothing():
    script = f"""
import signal, sys, numpy as np, skelnb
class Interrupter:
    def find_spec(self, name, *_):
        if name == "keras.src.layers":
            signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
try:
    skelnb.cnn.load_keras()
except KeyboardInterrupt:
    print("keras" in sys.modules)
{FIT}
"""
    done = run(script)
    assert (done.returncode, done.stdout) == (0, "True\n"), done.stderr
