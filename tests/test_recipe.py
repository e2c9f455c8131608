import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sklearn.model_selection import cross_val_score

from skelnb import Skeleton, load_dataset, make_classifier


def turn(clip, degrees):
    return clip @ Rotation.from_euler("y", degrees, degrees=True).as_matrix()


def score(data, clips, labels, skeleton=None):
    """Odd subjects train; `clips` may hold several versions of each of the data's."""
    odd = np.resize(data.subjects % 2 == 1, len(clips))
    model = make_classifier(skeleton or data.skeleton).fit([c for c, o in zip(clips, odd) if o], np.array(labels)[odd])
    return model.score([c for c, o in zip(clips, odd) if not o], np.array(labels)[~odd])


@pytest.fixture(scope="module")
def waves():
    return load_dataset("synthetic", n_classes=1, n_subjects=8)


def test_units_and_position_do_not_matter(toy):
    metres = make_classifier(toy.skeleton).fit(toy.clips[::2], toy.labels[::2]).class_distances(toy.clips[1::2])
    far = [1000 * clip + 1e6 for clip in toy.clips]
    assert np.allclose(
        make_classifier(toy.skeleton).fit(far[::2], toy.labels[::2]).class_distances(far[1::2]), metres, rtol=1e-3
    )


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("axes", [[0, 1, 2], [2, 0, 1]], ids=["y up", "z up"])
def test_another_camera_angle_changes_nothing(toy, named, axes):
    skeleton = toy.skeleton if named else Skeleton([f"j{n}" for n in range(20)], toy.skeleton.parents)
    model = make_classifier(skeleton).fit([clip[..., axes] for clip in toy.clips[::2]], toy.labels[::2])
    ahead, aside = (model.class_distances([turn(c, a)[..., axes] for c in toy.clips[1::2]]) for a in (0, 130))
    assert np.allclose(ahead, aside, rtol=1e-3)


def test_classes_told_apart_by_posture(waves):
    lying = Rotation.from_euler("x", 90, degrees=True).as_matrix()
    carrying = np.zeros((20, 3))
    carrying[[6, 7, 10, 11]] = [0, 0.2, -0.25]
    rng = np.random.default_rng(0)
    still = [clip[0] + rng.normal(0, 0.01, clip.shape) for clip in waves.clips]
    clips = still + [clip @ lying for clip in still] + [clip + carrying for clip in still]
    assert score(waves, clips, np.repeat(["stand", "lie", "carry"], 24)) > 0.95


def test_classes_told_apart_by_travel(waves):
    moves = {"stay": [0, 0, 0], "left": [-1, 0, 0], "right": [1, 0, 0], "sink": [0, -0.4, 0]}
    clips = [
        clip + np.linspace(0, 1, len(clip))[:, None, None] * move for move in moves.values() for clip in waves.clips
    ]
    assert score(waves, clips, np.repeat(list(moves), 24)) > 0.95


def test_classes_told_apart_by_the_way_they_face(waves):
    clips = [turn(clip, degrees) for degrees in (-80, 80) for clip in waves.clips]
    assert score(waves, clips, np.repeat(["face left", "face right"], 24)) > 0.95


@pytest.mark.parametrize("dims, bare", [(2, False), (2, True), (3, True)])
def test_flat_clips_and_bare_points(toy, dims, bare):
    skeleton = Skeleton.points(20) if bare else toy.skeleton
    assert score(toy, [clip[..., :dims] for clip in toy.clips], toy.labels, skeleton) > 0.5


def test_one_example_a_class_then_a_new_class(toy):
    model = make_classifier(toy.skeleton).fit([toy.clips[0][:1], toy.clips[12]], ["a", "b"])
    model = pickle.loads(pickle.dumps(model.partial_fit([toy.clips[24]], ["a longer name"])))
    assert model.predict(toy.clips[12:25:12]).tolist() == ["b", "a longer name"]


def test_joint_costs_add_up_and_blame_the_right_joint(toy):
    model = make_classifier(toy.skeleton).fit(toy.clips, toy.labels)
    clip = toy.clips[0].copy()
    clip[:, 3, 0] += 0.3
    match, costs = model.explain(clip)
    assert costs.sum() == pytest.approx(model.class_distances([clip]).min(), rel=1e-3)
    assert toy.skeleton.joints[costs.sum(axis=0).argmax()] == "head"
    assert set(match.sources) == {0}


def test_splits_work_as_cv(toy):
    assert cross_val_score(make_classifier(toy.skeleton), toy.clips, toy.labels, cv=toy.splits["odd-even"]).mean() > 0.5
