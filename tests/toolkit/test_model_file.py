"""A model file gives back the model, runs no code, and says what is wrong with it."""

import json
import os
import pickle
from io import BytesIO
from zipfile import ZipFile

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import skelnb
from skelnb import DADTWClassifier, DTWNNClassifier, SkeletonFeatures
from skelnb.cnn.architecture import Architecture
from skelnb.toolkit import migrations, model_file
from skelnb.toolkit.model_file import load_model, save_model


def paper(toy, classifier=None):
    steps = SkeletonFeatures(toy.skeleton, 4, joints=range(4, 12)), classifier or DTWNNClassifier("brute")
    return make_pipeline(*steps).fit(toy.clips[::4], toy.labels[::4])


@pytest.fixture
def saved(toy, tmp_path):
    save_model(paper(toy), tmp_path / "wave.skelnb")
    return tmp_path / "wave.skelnb"


def rewrite(path, change, sealed=True):
    """Change each member of a file. If `sealed`, it gets a digest that fits."""
    with ZipFile(path) as archive:
        members = {name: change(name, archive.read(name)) for name in archive.namelist()}
    if sealed:
        members["sha256"] = model_file._digest(members.keys() - {"sha256"}, members.get)
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("kind", ["text", "numbers", "pandas"])
def test_the_recipe_comes_back_whole(toy, tmp_path, kind):
    labels = {"text": toy.labels, "numbers": pd.factorize(toy.labels)[0], "pandas": pd.Series(toy.labels, dtype=object)}
    model = skelnb.make_classifier(toy.skeleton).fit(toy.clips[::4], labels[kind][::4])
    save_model(model, tmp_path / "a", {"dims": 3, "columns": {"ignore": ["note", 0]}})
    loaded, clips = load_model(tmp_path / "a"), toy.clips[1::4]
    for method in ("predict", "predict_proba", "is_known", "class_distances"):
        assert np.array_equal(getattr(loaded, method)(clips), getattr(model, method)(clips))
    assert loaded.read_options_ == {"dims": 3, "columns": {"ignore": ["note", 0]}, "skeleton": toy.skeleton}
    assert loaded.skeleton.up == toy.skeleton.up and repr(clone(loaded)) == repr(model)
    save_model(loaded, tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    scores = [each.partial_fit(clips, labels[kind][1::4]).predict_proba(toy.clips[2::4]) for each in (loaded, model)]
    assert np.allclose(*scores)


@pytest.mark.parametrize(
    "classifier",
    [DTWNNClassifier(), DADTWClassifier(2), DADTWClassifier(search="brute"), DADTWClassifier(search="kdtree")],
    ids=repr,
)
def test_the_papers_pipelines_come_back(toy, tmp_path, classifier):
    model = paper(toy, classifier)
    save_model(model, tmp_path / "a")
    distances = [each[1].class_distances(each[0].transform(toy.clips)) for each in (model, load_model(tmp_path / "a"))]
    assert np.array_equal(*distances)


def test_a_reference_body_comes_back(toy, tmp_path):
    body = skelnb.Skeleton(**vars(toy.skeleton) | {"lengths": np.linspace(0.1, 0.3, len(toy.skeleton.joints))})
    save_model(SkeletonFeatures(body, 4, normalize_bones=True).fit(toy.clips[:4]), tmp_path / "a")
    assert np.array_equal(load_model(tmp_path / "a").skeleton.lengths, body.lengths)


def test_a_distance_function_is_refused_with_advice(toy, tmp_path):
    model = paper(toy, DADTWClassifier(prealign=False, distance=lambda x, clips: 0.0))
    with pytest.raises(ValueError, match="`distance` is a function. Use joblib.dump"):
        save_model(model, tmp_path / "a")


def test_damage_is_reported_or_harmless(toy, saved):
    whole, wanted, refused = saved.read_bytes(), load_model(saved)[1].search_.points, 0
    for place in range(0, len(whole), 37):
        for content in (whole[:place], whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]):
            saved.write_bytes(content)
            try:
                assert np.array_equal(load_model(saved)[1].search_.points, wanted)
            except ValueError as error:
                refused += 1
                assert "wave.skelnb" in str(error)
    assert refused > len(whole) / 37


def test_a_change_to_any_member_is_refused(saved):
    whole = saved.read_bytes()
    for member in ZipFile(saved).namelist():
        saved.write_bytes(whole)
        rewrite(saved, lambda name, content, member=member: content + b" " * (name == member), sealed=False)
        with pytest.raises(ValueError, match="wave.skelnb is damaged.*changed since it was saved"):
            load_model(saved)
    saved.write_bytes(whole)
    rewrite(
        saved, lambda name, content: content.replace(b'"format": %d' % model_file.FORMAT, b'"format": 1'), sealed=False
    )
    with pytest.raises(ValueError, match="changed since it was saved"):
        load_model(saved)


@pytest.mark.parametrize("module, name", [("keras.layers", "Lambda"), ("pathlib", "Path"), (None, "Dense")])
def test_a_stored_network_may_name_only_listed_layers(tmp_path, module, name):
    def holding(module, name):
        layer = {"module": module, "class_name": name, "config": {}}
        return json.dumps({"module": "keras", "class_name": "Sequential", "config": {"layers": [layer]}})

    def swap(member, content):
        return content.replace(*(json.dumps(config).encode() for config in (model.network.config, unlisted)))

    model = skelnb.CNNClassifier(network=Architecture(holding("keras.layers", "Dense")))
    model._weights = []
    unlisted = holding(module, name)
    save_model(model, tmp_path / "a")
    assert load_model(tmp_path / "a").network == model.network
    rewrite(tmp_path / "a", swap)
    with pytest.raises(ValueError, match=f"standard Keras layers only.*{name}"):
        load_model(tmp_path / "a")
    with pytest.raises(ValueError, match=f"standard Keras layers only.*{name}. Use joblib.dump"):
        save_model(model.set_params(network=Architecture(unlisted)), tmp_path / "a")


def test_a_newer_file_asks_for_an_upgrade(saved):
    rewrite(saved, lambda name, content: json.dumps({"format": model_file.FORMAT + 1}).encode())
    with pytest.raises(ValueError, match="wave.skelnb was saved by a newer skelnb.*Upgrade"):
        load_model(saved)


@pytest.mark.parametrize("old, new", [(b'"BruteSearch"', b'"Path"'), (b'"centre_"', b'"predict"')])
def test_only_listed_classes_and_plain_attributes_are_made(saved, old, new):
    rewrite(saved, lambda name, content: content.replace(old, new))
    with pytest.raises(ValueError, match=f"not a skelnb model file.*{new.decode()[1:-1]}"):
        load_model(saved)


def test_pickles_are_never_opened(toy, saved):
    np.save(buffer := BytesIO(), np.array([{}], object))
    rewrite(saved, lambda name, content: buffer.getvalue() if name == "0.npy" else content)
    with pytest.raises(ValueError, match="allow_pickle=False"):
        load_model(saved)
    joblib.dump(paper(toy), saved)
    with pytest.raises(ValueError, match="not a skelnb model file.*joblib.load"):
        load_model(saved)


def test_an_oversized_model_is_neither_written_nor_read(toy, saved, monkeypatch):
    monkeypatch.setattr(model_file, "LARGEST_MODEL", 1000)
    for action in (lambda: load_model(saved), lambda: save_model(paper(toy), saved)):
        with pytest.raises(ValueError, match="wave.skelnb is too large"):
            action()


def test_a_failed_save_leaves_the_old_file_and_nothing_else(toy, saved, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    before = saved.read_bytes()
    with pytest.raises(NotFittedError):
        save_model(skelnb.make_classifier(toy.skeleton), saved)
    with pytest.raises(ValueError, match="has a KNeighborsClassifier. Use joblib.dump"):
        save_model(KNeighborsClassifier(1).fit([[0]], [0]), saved)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_model(paper(toy, DADTWClassifier(prealign=False, search="brute")), saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("name", migrations.HOMES)
def test_every_listed_class_exists(name):
    assert migrations.stored_class(name).__name__ == name


def test_no_performers_name_is_stored_but_later_clips_join_their_performers(toy, tmp_path):
    names = np.array(["Ann Lee", "Bo Berg", "Cy Kahn", "Di Ross"])[toy.subjects - 1]
    model = skelnb.make_classifier(toy.skeleton).fit(toy.clips[::2], toy.labels[::2], groups=names[::2])
    save_model(model, tmp_path / "m.skelnb")
    with ZipFile(tmp_path / "m.skelnb") as archive:
        stored = b"".join([*map(archive.read, archive.namelist()), pickle.dumps(model)])
    assert not any(name.encode(code) in stored for name in set(names) for code in ("utf-8", "utf-32-le"))
    grown = load_model(tmp_path / "m.skelnb").partial_fit(toy.clips[1::2], toy.labels[1::2], groups=names[1::2])
    assert len(set(zip(grown.groups_, [*names[::2], *names[1::2]]))) == len(set(grown.groups_)) == 4
