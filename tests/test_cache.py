import os
from pathlib import Path

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import skelnb
from skelnb import cache
from skelnb.evaluation import flatten


class Own(skelnb.DTWNNClassifier):
    pass


def test_keys_follow_settings_and_refuse_the_users_own_code():
    assert cache.key_of(skelnb.DADTWClassifier(2)) == cache.key_of(skelnb.DADTWClassifier(2))
    assert cache.key_of(skelnb.DADTWClassifier(2)) != cache.key_of(skelnb.DADTWClassifier(3))
    assert cache.key_of(make_pipeline(FunctionTransformer(flatten), skelnb.DTWNNClassifier()))
    for model in (Own(), make_pipeline(FunctionTransformer(flatten), Own()), FunctionTransformer(lambda X: X)):
        assert cache.key_of(model) is None


def test_a_damaged_or_unwritable_cache_is_bypassed(tmp_path, monkeypatch):
    wanted = cache.remembered(flatten, np.arange(900).reshape(3, 3, 100))
    [entry] = Path(os.environ["SKELNB_EVALUATIONS"]).glob("*/*")
    content = bytearray(entry.read_bytes())
    content[len(content) // 2] ^= 1
    entry.write_bytes(content)
    assert cache.load(entry.name) is cache.MISSING
    for folder in (entry.parent, entry / "below a file"):
        monkeypatch.setenv("SKELNB_EVALUATIONS", str(folder))
        assert (cache.remembered(flatten, np.arange(900).reshape(3, 3, 100)) == wanted).all()
