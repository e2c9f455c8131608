import errno
import os
from dataclasses import replace
from pathlib import Path

import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import skelnb
from skelnb import cache
from skelnb.evaluation import flatten
from skelnb.files import write_whole
from skelnb.skeleton import NamedClip


class Own(skelnb.DTWNNClassifier):
    pass


def test_keys_follow_settings_and_refuse_the_users_own_code():
    assert cache.key_of(skelnb.DADTWClassifier(2)) == cache.key_of(skelnb.DADTWClassifier(2))
    assert cache.key_of(skelnb.DADTWClassifier(2)) != cache.key_of(skelnb.DADTWClassifier(3))
    assert cache.key_of(make_pipeline(FunctionTransformer(flatten), skelnb.DTWNNClassifier()))
    for model in (Own(), make_pipeline(FunctionTransformer(flatten), Own()), FunctionTransformer(lambda X: X)):
        assert cache.key_of(model) is None


def test_a_damaged_or_unwritable_cache_is_bypassed(tmp_path, monkeypatch):
    key, value = cache.key_of(flatten), list(range(900))
    cache.store(key, value)
    assert cache.load(key) == value
    [entry] = Path(os.environ["SKELNB_EVALUATIONS"]).glob("*/*")
    content = bytearray(entry.read_bytes())
    content[len(content) // 2] ^= 1
    entry.write_bytes(content)
    assert cache.load(entry.name) is cache.MISSING
    cache.store(key, value)
    assert cache.load(key) == value
    monkeypatch.setenv("SKELNB_EVALUATIONS", str(entry / "below a file"))
    cache.store(key, value)
    assert cache.load(key) is cache.MISSING


def test_an_unseeded_model_is_never_remembered():
    assert cache.key_of(RandomForestClassifier(random_state=0)) and cache.key_of(SVC())
    assert cache.key_of(RandomizedSearchCV(DecisionTreeClassifier(), {"max_depth": [1]}, random_state=0)) is None
    assert cache.key_of(make_pipeline(FunctionTransformer(flatten), RandomForestClassifier())) is None


def test_nothing_is_remembered_once_the_source_differs_from_what_was_imported(tmp_path, monkeypatch):
    source = tmp_path / "features.py"
    source.write_text("before")
    assert cache.key_of(skelnb.DTWNNClassifier())
    monkeypatch.setitem(cache.SOURCES_AT_IMPORT, source, source.stat().st_mtime_ns - 1)
    assert cache.key_of(skelnb.DTWNNClassifier()) is None


def test_renamed_joints_are_other_data(toy):
    names = toy.skeleton.joints
    first, second = (replace(toy, clips=[NamedClip(c, order) for c in toy.clips]) for order in (names, names[::-1]))
    assert first.digest() != second.digest()


def test_a_failed_write_keeps_the_earlier_file_and_leaves_no_draft(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_whole(tmp_path / "scores.csv", "before")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="scores.csv was not written: No space"):
        write_whole(tmp_path / "scores.csv", "after")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]
