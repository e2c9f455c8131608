import numpy as np
import pandas as pd
import pytest

from skelnb import load_dataset
from skelnb.toolkit.trackers import MEDIAPIPE


def test_the_real_kinect_export(samples):
    with pytest.raises(ValueError, match="dims="):
        load_dataset(samples / "exports/kinect_labelled.txt")
    data = load_dataset(samples / "exports/kinect_labelled.txt", dims=3)
    assert (len(data), len(set(data.originals)), data.protocol) == (503, 503 - 52, "held-out runs")
    assert np.allclose(
        np.concatenate(data.clips).reshape(-1, 18),
        np.loadtxt(samples / "exports/kinect_labelled.txt", usecols=range(1, 19)),
    )


@pytest.mark.parametrize("name", ["mediapipe_wide.csv", "mediapipe_long.csv", "mediapipe_pandas.txt"])
def test_the_real_mediapipe_exports(samples, name):
    data, raw = load_dataset(samples / "exports" / name), pd.read_csv(samples / "exports" / name).to_numpy()
    wanted = raw[:, 2:].reshape(60, 33, 2) if "long" in name else raw[:, 1:].reshape(60, 33, 4)[..., :3]
    assert data.skeleton == MEDIAPIPE and np.allclose(data.clips, [wanted])
