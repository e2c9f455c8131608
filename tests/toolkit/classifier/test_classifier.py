import pickle
from copy import copy
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from benchmarks import robustness
from skelnb import MotionFeatures, Skeleton, checks, load_dataset, make_classifier
from skelnb.toolkit.classifier import evidence
from skelnb.toolkit.classifier.mirroring import mirror_clips
from skelnb.toolkit.faults import corrupt
from skelnb.toolkit.trackers import HOLISTIC, MEDIAPIPE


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


@pytest.fixture(scope="module")
def gestures():
    return load_dataset("synthetic", n_classes=12, n_subjects=8, n_repeats=2)


@pytest.fixture(scope="module")
def fitted(gestures):
    """A model of six classes by right-handed people, and two more people's clips of those classes."""
    known, people = np.isin(gestures.labels, gestures.classes[:6]), gestures.subjects
    train, test = (np.flatnonzero(known & np.isin(people, some)) for some in ([1, 2, 4, 5], [7, 8]))
    return make_classifier(gestures.skeleton).fit(*gestures.take(train), groups=people[train]), *gestures.take(test)


def with_lost_frames(clip):
    clip = np.insert(clip, [9, 9], np.nan, axis=0)
    return np.pad(clip, [(3, 20), (0, 0), (0, 0)])


def idling(clip):
    jitter = np.random.default_rng(0).normal(0, 0.01, (2, 70, *clip.shape[1:]))
    return np.concatenate([clip[0] + jitter[0], clip, clip[-1] + jitter[1]])


@pytest.mark.parametrize("change", [lambda clip: 1000 * clip, lambda clip: clip / 0.0254 + 40, with_lost_frames])
def test_another_unit_and_lost_frames_give_the_clean_result(fitted, change):
    model, clips, _ = fitted
    assert np.allclose(model.predict_proba(map(change, clips)), model.predict_proba(clips), atol=1e-3)


def test_bare_points_in_another_unit(toy):
    model = make_classifier(Skeleton.points(20)).fit([np.asarray(clip) for clip in toy.clips[::2]], toy.labels[::2])
    clips = [np.asarray(clip) for clip in toy.clips[1::2]]
    assert np.allclose(model.predict_proba([1000 * clip for clip in clips]), model.predict_proba(clips), atol=1e-3)


def test_idle_ends_are_trimmed_unless_that_is_turned_off(fitted):
    model, clips, labels = fitted
    padded = [idling(clip) for clip in clips]
    assert model.score(padded, labels) >= model.score(clips, labels) - 0.05 > 0.8
    assert copy(model).set_params(trim=False).score(padded, labels) < 0.7


def test_the_other_hand_is_recognised_unless_that_is_turned_off(fitted):
    model, clips, labels = fitted
    mirrored = mirror_clips(clips, model.skeleton)
    assert model.mirrored_.tolist() == model.classes_.tolist()
    assert model.score(mirrored, labels) > 0.85
    assert clone(model).set_params(mirror=False).fit(clips, labels).score(mirrored, labels) < 0.6
    assert clone(model).set_params(mirror=["wave"]).fit(clips, labels).mirrored_.tolist() == ["wave"]
    with pytest.raises(ValueError, match="list of the classes"):
        clone(model).set_params(mirror=["wav"]).fit(clips, labels)


@pytest.mark.parametrize("later", [False, True], ids=["fit", "partial_fit"])
def test_a_left_and_a_right_punch_stay_apart(gestures, later):
    def punches(people):
        chosen = np.flatnonzero(np.isin(gestures.subjects, people) & np.isin(gestures.labels, ["punch", "wave"]))
        clips, labels = gestures.take(chosen)
        return clips, labels, mirror_clips(gestures.clips_at(gestures.members("punch", chosen)), gestures.skeleton)

    (clips, labels, left), model = punches([1, 2, 4, 5]), make_classifier(gestures.skeleton)
    if later:
        model.fit(clips[::2], labels[::2]).partial_fit(left[1::2], ["left punch"] * 4)
    else:
        model.fit(clips[::2] + left[1::2], [*labels[::2], *["left punch"] * 4])
    clips, labels, left = punches([7, 8])
    assert model.mirrored_.tolist() == ["wave"]
    assert model.predict(clips + left).tolist() == [*labels, *["left punch"] * 4]


def test_probabilities_agree_with_predictions(fitted, gestures):
    model, clips, labels = fitted
    chances = model.predict_proba(gestures.clips[::3])
    assert np.allclose(chances.sum(axis=1), 1)
    assert (model.classes_[chances.argmax(axis=1)] == model.predict(gestures.clips[::3])).all()
    assert model.predict_proba(clips).max(axis=1).mean() == pytest.approx(model.score(clips, labels), abs=0.15)


def test_strangers_and_standing_still_are_not_known(fitted, gestures):
    model, clips, _ = fitted
    strangers = gestures.clips_at(np.flatnonzero(np.isin(gestures.labels, ["clap", "kick", "squat", "bow"])))
    assert model.is_known(clips).mean() >= 0.75
    assert model.is_known(strangers).mean() <= 0.1
    assert not model.is_known([idling(clip[:1]) for clip in clips] + [clip[[0] * 30] for clip in clips]).any()


def test_a_held_pose_is_known_if_it_is_a_class(gestures):
    held = [idling(clip[[len(clip) // 2]]) for clip in gestures.clips]
    chosen = np.flatnonzero(np.isin(gestures.labels, ["two hand wave", "squat", "bow"]))
    model = make_classifier(gestures.skeleton).fit([held[n] for n in chosen[::2]], gestures.labels[chosen[::2]])
    assert model.is_known([held[n] for n in chosen[1::2]]).mean() > 0.75
    assert model.is_known([gestures.clips[n][[len(gestures.clips[n]) // 2] * 9] for n in chosen[1::2]]).mean() > 0.75


def test_another_shape_of_image_can_be_stated_and_is_noticed(fitted):
    model, clips, labels = fitted
    wide, upright = ([clip[..., :2] / [aspect, 1] for clip in clips] for aspect in (16 / 9, 9 / 16))
    model = make_classifier(model.skeleton, aspect=16 / 9).fit(wide[::2], labels[::2])
    clean = model.predict_proba(wide[1::2])
    with pytest.warns(UserWarning, match=r"set_params\(aspect=0\.5"):
        assert np.allclose(model.predict_proba(upright[1::2]), clean, atol=0.1)
    assert np.allclose(model.set_params(aspect="9:16").predict_proba(upright[1::2]), clean, atol=1e-3)
    with pytest.raises(ValueError, match="width over its height"):
        model.set_params(aspect="wide").predict(wide)


def test_fingers_count_beside_the_arms_on_either_hand():
    rng = np.random.default_rng(0)
    body, shapes = rng.normal(0, 0.3, (33, 3)), rng.normal(0, 0.01, (3, 21, 3))
    body = (body + body[MEDIAPIPE.mirror] * [-1, 1, 1]) / 2 + 0.5

    def sign(shape):
        pose = body + rng.normal(0, 0.03, body.shape) + rng.normal(0, 0.003, (12, *body.shape))
        hand = pose[:, [15]] + rng.uniform(0.5, 2) * (shape + rng.normal(0, 0.001, (12, 21, 3)))
        return np.hstack([pose, hand, np.zeros_like(hand)])

    labels = np.repeat([0, 1, 2], 6)
    model = make_classifier(HOLISTIC).fit([sign(shapes[c]) for c in labels], labels)
    clips = [sign(shapes[c]) for c in labels]
    assert model.score(clips, labels) == model.score(mirror_clips(clips, HOLISTIC), labels) == 1


def test_a_known_layout_says_which_way_is_up():
    """MediaPipe's depth can be longer than its height, and lying must not be turned into standing."""
    rng = np.random.default_rng(0)
    clips = 0.5 + rng.normal(0, [0.1, 0.2, 0.5], (1, 1, 33, 3)) + rng.normal(0, 0.001, (4, 9, 33, 3))
    assert MotionFeatures(MEDIAPIPE).fit(clips).floor_ == [0, 2]


def test_many_clips_go_through_landmarks(fitted, monkeypatch):
    model, clips, labels = fitted
    monkeypatch.setattr("skelnb.toolkit.classifier.classifier._LANDMARKS", 12)
    small = clone(model).fit(clips * 3, np.tile(labels, 3))
    assert len(small.landmarks_) == 2 * 4 * 6  # Four clips of each class, and their mirror images.
    assert small.score(clips, labels) == 1


def test_the_warping_behind_is_known_does_not_grow_with_the_training_set(toy, monkeypatch):
    rng = np.random.default_rng(0)
    model = make_classifier(toy.skeleton, mirror=False)
    model.fit([clip + rng.normal(0, 0.02, (20, 3)) for clip in toy.clips[:24] * 4], np.tile(toy.labels[:24], 4))
    warp = Mock(wraps=evidence.warped_distances)
    monkeypatch.setattr(evidence, "warped_distances", warp)
    model.is_known(toy.clips[:1])
    assert [len(call.args[1]) for call in warp.call_args_list] == [32]


def test_each_clip_is_checked_once_and_encoded_once(toy, monkeypatch):
    check = Mock(wraps=checks._raw_frames)
    monkeypatch.setattr(checks, "_raw_frames", check)
    model = make_classifier(toy.skeleton).fit(toy.clips, toy.labels)
    assert check.call_count == len(toy)
    answers = model.assess(toy.clips)
    assert check.call_count == 2 * len(toy)
    assert answers.label.tolist() == model.predict(toy.clips).tolist()
    assert np.allclose(answers.probability, model.predict_proba(toy.clips).max(axis=1))


def test_one_class_and_bad_groups(toy):
    model = make_classifier(toy.skeleton).fit(toy.clips[:12], toy.labels[:12])
    assert model.is_known(toy.clips[:12]).all() and model.is_known(toy.clips[24:]).mean() < 0.3
    with pytest.raises(ValueError, match="one entry for each"):
        model.fit(toy.clips, toy.labels, groups=[1, 2])


@pytest.mark.filterwarnings("ignore:.* of these bodies")
@pytest.mark.parametrize("n_upright", [2, 10])
def test_a_second_camera_is_put_right_and_leaves_the_first_alone(toy, n_upright):
    clips = [clip[..., :2] for clip in toy.clips]
    model = make_classifier(toy.skeleton).fit(clips[::2], toy.labels[::2])
    call = [clip * [0.316 if n < n_upright else 1, 1] for n, clip in enumerate(clips[1::4])]
    assert np.allclose(model.predict_proba(call), [model.predict_proba([clip])[0] for clip in call], atol=1e-4)
    assert model.predict(call).tolist() == model.predict(clips[1::4]).tolist()
    with pytest.raises(ValueError, match="clip 12 seems to have its joints in another order"):
        model.predict([*call, clips[0][:, np.random.default_rng(0).permutation(20)]])


def test_small_classes_keep_their_recall_when_the_others_grow():
    data = load_dataset("synthetic", n_classes=24)
    [(train, test)] = data.splits["odd-even"]
    first = [data.members(label, train)[0] for label in data.classes]
    more = np.setdiff1d(train[~np.isin(data.labels[train], data.classes[1::4])], first)
    clips, labels = data.take(test[np.isin(data.labels[test], data.classes[1::4])])
    model = make_classifier(data.skeleton).fit(*data.take(first))
    before = model.score(clips, labels)
    for grown in (clone(model).fit(*data.take(np.r_[first, more])), model.partial_fit(*data.take(more))):
        assert grown.score(clips, labels) >= before - 0.15
        assert grown.is_known(clips).mean() >= 0.8


def test_similar_signs_made_with_different_hands_are_not_taken_for_twins():
    rng = np.random.default_rng(0)
    body = rng.normal(0, 0.3, (33, 3))
    body = (body + body[MEDIAPIPE.mirror] * [-1, 1, 1]) / 2
    shapes = rng.normal(0, 0.01, (21, 3)) + rng.normal(0, 0.003, (4, 21, 3))
    shapes[1] = 0.6 * shapes[0] + 0.4 * shapes[1]

    def signs(labels):
        for label in labels:
            pose = body + rng.normal(0, 0.001, (12, *body.shape))
            hand = pose[:, [15]] + shapes[label] + rng.normal(0, 0.0005, (21, 3))
            yield np.hstack([pose, hand, pose[:, [16] * 21]])

    labels = np.repeat([0, 1, 2, 3], 8)
    clips = list(signs(labels))
    clips[8:16] = mirror_clips(clips[8:16], HOLISTIC)
    model = make_classifier(HOLISTIC).fit(clips, labels)
    assert model.mirrored_.tolist() == [0, 1, 2, 3]
    assert model.score(list(signs(labels)), labels) == 1
    model.partial_fit(mirror_clips(list(signs([3] * 8)), HOLISTIC), [4] * 8)  # The very same sign is a twin.
    assert model.mirrored_.tolist() == [0, 1, 2]


def test_real_clips_with_jitter_do_as_well_as_with_plain_da_dtw(real):
    data = real("utd-mhad")
    table = robustness.percentages(robustness.jitter(data, *data.splits["odd-even"][0]))
    assert (table.accuracy >= table["DA-DTW"] - 1).all()
    assert table.known["2 cm"] >= 85


def test_real_unknown_classes_are_refused_and_new_people_are_not(real):
    data = real("utd-mhad")
    table = robustness.percentages(robustness.unknown_classes(data, *data.splits["odd-even"][0]))
    assert (table.kept >= 85).all()
    assert table["unknown, accepted"]["all training subjects"] <= 20


def test_arms_still_count_where_the_fingers_say_nothing():
    rng = np.random.default_rng(0)
    body, places = 0.5 + rng.normal(0, 0.3, (33, 3)), rng.normal(0, 0.2, (3, 3))

    def sign(place):
        pose = body + rng.normal(0, 0.01, (12, *body.shape))
        pose[:, [15, 17, 19, 21]] += place
        hand = pose[:, [15]] + rng.normal(0, 0.01, (21, 3))
        return np.hstack([pose, hand, np.zeros_like(hand)])

    labels = np.repeat([0, 1, 2], 8)
    model = make_classifier(HOLISTIC, mirror=False).fit([sign(places[c]) for c in labels], labels)
    assert model.features_.fingers <= 2 and model.score([sign(places[c]) for c in labels], labels) > 0.95


def test_a_failure_that_outlasts_trimming_is_not_taken_for_another_order_of_joints(real):
    data = real("utd-mhad")
    [(train, test)] = data.splits["odd-even"]
    model, (clips, labels) = make_classifier(data.skeleton).fit(*data.take(train)), data.take(test)
    assert model.score(corrupt(clips, data.skeleton, "reordered"), labels) > 0.5
    with pytest.raises(ValueError, match="another order"):
        model.predict(corrupt(clips, data.skeleton, "reordered", share=1))


def test_one_clip_of_each_class_is_enough_to_know_a_new_persons():
    data = load_dataset("synthetic", n_classes=12, n_subjects=4, n_repeats=1)
    train, test = data.split_by(data.subjects == 1)
    model = make_classifier(data.skeleton).fit(*data.take(train))
    assert model.is_known(data.clips_at(test)).mean() >= 0.85


@pytest.mark.parametrize(
    "method", ["predict", "predict_proba", "is_known", "class_distances", "ridge_scores", "explain"]
)
def test_an_unfitted_model_says_so(toy, method):
    with pytest.raises(NotFittedError):
        getattr(make_classifier(toy.skeleton), method)(toy.clips[:1])


@pytest.mark.parametrize("n_clips", [2, 3])
def test_a_few_clips_of_each_class_err_towards_keeping(n_clips):
    """The named people's takes are near copies, so the clips held out promise more than a stranger gives."""
    data = load_dataset("synthetic", n_classes=8, n_subjects=5, n_repeats=n_clips)
    train, test = data.split_by(data.subjects == 1)
    model = make_classifier(data.skeleton).fit(*data.take(train), groups=np.arange(len(train)) % n_clips)
    assert model.is_known(data.clips_at(test)).mean() >= 0.9
    assert not model.is_known([clip[[0] * 30] for clip in data.clips_at(test)]).any()
    model.calibration_.allowance = 0
    assert model.is_known(data.clips_at(test)).mean() < 0.5
