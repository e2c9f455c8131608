import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from skelnb import CNNClassifier, Skeleton, SkeletonImages
from skelnb.cnn import build_network, ten_crops


def test_pixels_follow_equation_1_in_part_order():
    rng = np.random.default_rng(0)
    clips, order = rng.normal(size=(3, 60, 60, 3)) * [1, 2, 3], rng.permutation(60)
    skeleton = Skeleton([str(n) for n in range(60)], [-1] * 60, parts=np.split(order, 5))
    encoder = SkeletonImages(skeleton, center=False).fit(clips)
    wanted = np.floor(255 * ((clips - clips.min()) / np.ptp(clips)))[:, :, order].swapaxes(1, 2)
    assert (encoder.transform(clips) == wanted).all()
    assert [np.unique(image).tolist() for image in encoder.transform([clips[0] + 99, clips[0] - 99])] == [[255], [0]]


def test_two_dimensions_and_one_frame(toy):
    images = SkeletonImages(toy.skeleton).fit_transform([clip[:1, :, :2] for clip in toy.clips])
    assert images.shape == (48, 60, 60, 3) and images[..., :2].any() and not images[..., 2].any()


def test_ten_crops():
    image = np.arange(3600).reshape(1, 60, 60, 1)
    assert ten_crops(image)[0, :, 0, 0, 0].tolist() == [244, 0, 8, 480, 488, 295, 51, 59, 531, 539]


def test_the_network_has_the_stated_size():
    network = build_network(20)
    assert network.count_params() == 76_468
    assert network.layers[6].output.shape[1:] == (1, 1, 64)


def test_training_is_repeatable_and_survives_pickling(toy):
    images = SkeletonImages(toy.skeleton).fit_transform(toy.clips)
    model = CNNClassifier(epochs=3)
    first, again, other = (clone(model).set_params(random_state=s).fit(images, toy.labels) for s in (0, 0, 1))
    votes = first.predict_proba(images)
    assert (again.predict_proba(images) == votes).all() and (other.predict_proba(images) != votes).any()
    assert (pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(first)))).predict_proba(images) == votes).all()
    with pytest.raises(ValueError, match="clip 1 has shape"):
        first.predict([images[0], images[1, :52]])


def test_only_flips_merge_classes_that_mirror_each_other_in_time(toy):
    rising = [clip[: len(clip) // 2] for clip in toy.clips[12:24]]
    clips, labels = rising + [clip[::-1] for clip in rising], ["up"] * 12 + ["down"] * 12
    default = make_pipeline(SkeletonImages(toy.skeleton), CNNClassifier(epochs=60)).fit(clips, labels)
    assert default.score(clips, labels) > 0.9
    votes = default.set_params(cnnclassifier__time_flip=True).predict_proba(clips)
    assert np.allclose(votes[:12], votes[12:], atol=0.02)


def test_tensorflow_loads_only_when_needed_and_quietly():
    script = """
import sys, numpy as np, skelnb, skelnb.cli
model = skelnb.CNNClassifier(epochs=1)
assert "tensorflow" not in sys.modules and "keras" not in sys.modules
model.fit(np.zeros((2, 60, 60, 3)), ["a", "b"]).predict(np.zeros((1, 60, 60, 3)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
