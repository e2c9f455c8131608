import numpy as np
import pandas as pd
import pytest

from benchmarks.rocket import beside_multirocket, tally
from skelnb import results
from skelnb.evaluation import paired_difference, predictions


def test_stored_counts_give_the_interval_of_the_clips_themselves(toy):
    rng, test = np.random.default_rng(0), np.arange(len(toy))
    ours, better, worse = (
        predictions(toy, test, np.where(rng.random(len(toy)) < share, toy.labels, "wrong")) for share in (0.9, 0.8, 0.3)
    )
    counts = pd.concat([tally(worse).assign(encoding="a"), tally(better).assign(encoding="b")])
    producer = results.Producer("multirocket", "a test")
    results.write_table(counts.assign(data="toy", protocol="all"), "multirocket", "", producer, {"correct": None})
    row = beside_multirocket(ours, "toy", "all")
    assert (row["its encoding"], row["MultiRocket"]) == ("b", pytest.approx(100 * better.correct.mean()))
    assert row[["difference", "low", "high"]].tolist() == pytest.approx(paired_difference(ours, better).tolist())
    assert pd.isna(beside_multirocket(ours[1:], "toy", "all").MultiRocket)
    assert pd.isna(beside_multirocket(ours, "other data", "all").MultiRocket)
