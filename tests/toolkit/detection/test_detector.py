"""The detector as its users meet it, on simulated gestures."""

import builtins
import pickle
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import skelnb
from skelnb.datasets import make_synthetic
from skelnb.detection import f_score, make_detector, match_events
from skelnb.features import resample
from skelnb.skeleton import Skeleton
from skelnb.toolkit.detection import splice
from skelnb.toolkit.detection.scoring import marked_streams
from skelnb.toolkit.model_file import load_model, save_model

DATA = make_synthetic(n_classes=10, n_subjects=5)
GESTURES = ["wave", "two hand wave", "punch", "kick"]
TRAIN, TEST = (np.flatnonzero(np.isin(DATA.labels, GESTURES) & ((DATA.subjects == 5) == held)) for held in (0, 1))
MIRRORED_JOINTS = [0, 1, 2, 3, *range(8, 12), *range(4, 8), *range(16, 20), *range(12, 16)]


def fitted(clips, labels, skeleton=DATA.skeleton, **options):
    return make_detector(skeleton, effort=0.4).fit(clips, labels, **options)


def merit(found, truth):
    return f_score(match_events(found.assign(recording=0), truth.assign(recording=0), early=True))


@pytest.fixture(scope="module")
def detector():
    return fitted(*DATA.take(TRAIN), groups=DATA.subjects[TRAIN])


@pytest.fixture(scope="module")
def stream():
    return splice(*DATA.take(np.random.default_rng(0).permutation(TEST)))


def damaged(frames, value):
    rng, frames = np.random.default_rng(0), frames.copy()
    frames[rng.random(frames.shape[:2]) < 0.05] = value
    frames[rng.random(len(frames)) < 0.05] = value
    return frames


def test_it_finds_a_strangers_gestures_where_they_are(detector, stream):
    frames, truth = stream
    found = detector.detect(frames)
    assert found.label.tolist() == truth.label.tolist()
    overlap = np.minimum(found.end, truth.end) - np.maximum(found.start, truth.start)
    assert (overlap > (truth.end - truth.start) / 2).all()
    assert (found.end <= found.fired + 1).all() and found.confidence.between(detector.threshold_, 1).all()


@pytest.mark.parametrize("fps", [12, 30, 47.5])
def test_push_gives_exactly_what_detect_gives(detector, stream, fps):
    frames = damaged(resample(stream[0], round(len(stream[0]) * fps / 30)), np.nan)
    frames[:4] = frames[150:190] = np.nan
    live, pushed = detector.stream(fps), []
    for number, frame in enumerate(frames):
        events = live.push(None if np.isnan(frame).all() else frame)
        assert all(event.fired == number for event in events)
        pushed += events
    assert len(pushed) >= 8
    assert pushed == list(detector.detect(frames, fps).itertuples(index=False, name=None))


def test_confidence_columns_mean_the_same_to_push_and_detect(detector, stream):
    confidence = np.random.default_rng(0).random((*stream[0].shape[:2], 1)) > 0.05
    confidence[::7] = False
    frames, live = np.concatenate([stream[0], confidence], axis=2), detector.stream()
    pushed = [event for frame in frames for event in live.push(frame)]
    assert pushed and pushed == list(detector.detect(frames).itertuples(index=False, name=None))


def test_later_frames_change_nothing(detector, stream):
    whole = detector.trace(stream[0])
    for cut in (1, 100, 333, 513):
        pd.testing.assert_frame_equal(detector.trace(stream[0][:cut]), whole[whole.index < cut], check_exact=True)


@pytest.mark.parametrize("value", [np.nan, 0.0, np.inf])
def test_lost_joints_and_frames_are_bridged(detector, stream, value):
    assert merit(detector.detect(damaged(stream[0], value)), stream[1]) > 0.9


def test_frames_are_counted_through_a_long_absence(detector, stream):
    frames, absence = stream[0], np.zeros((1000, 20, 3))
    once, twice = detector.detect(frames), detector.detect(np.concatenate([frames, absence, frames]))
    assert twice.fired.tolist() == [*once.fired, *(once.fired + len(frames) + 1000)]


def test_the_unit_and_the_place_do_not_matter(detector, stream):
    pd.testing.assert_frame_equal(detector.detect(1000 * stream[0] + 500), detector.detect(stream[0]), atol=1e-3)


@pytest.mark.parametrize("fps", [15, 24, 60, 120])
def test_another_frame_rate(detector, stream, fps):
    found = detector.detect(resample(stream[0], round(len(stream[0]) * fps / 30)), fps)
    assert merit(found.assign(fired=found.fired * 30 / fps), stream[1]) == 1


@pytest.mark.parametrize("pause", [(0, 0), (30, 60)])
def test_ten_repetitions_count_ten(detector, pause):
    for label in GESTURES:
        frames, _ = splice(*DATA.take(np.resize(DATA.members(label, TEST), 10)), pause)
        assert detector.detect(frames).label.tolist() == [label] * 10


@pytest.mark.parametrize("jitter", [0, 0.01])
def test_standing_still_never_fires(detector, jitter):
    rng = np.random.default_rng(0)
    for clip in DATA.clips_at(TEST):
        for pose in clip[[0, len(clip) // 2, -1]]:
            assert detector.detect(pose + rng.normal(0, jitter, (200, 20, 3))).empty


def test_quick_mirror_images_back_to_back():
    data = make_synthetic(n_classes=6, n_subjects=2, n_repeats=6)
    right = [resample(clip, 14) for clip in data.clips_at(np.flatnonzero(data.labels == "punch"))]
    clips = [one for clip in right for one in (clip, clip[:, MIRRORED_JOINTS] * [-1, 1, 1])]
    labels = ["right", "left"] * len(right)
    order = [0, 1, 3, 2, 4, 5, 7, 9, 6, 8, 11, 10]
    frames, truth = splice([clips[12 + n] for n in order], [labels[n] for n in order], (0, 0))
    assert fitted(clips[:12], labels[:12]).detect(frames).label.tolist() == truth.label.tolist()


def test_background_silences_a_movement_that_resembles_a_gesture(detector, stream):
    throws = np.flatnonzero(DATA.labels == "throw")
    background, movement = (splice(*DATA.take(throws[(DATA.subjects[throws] == 5) == held]))[0] for held in (0, 1))
    warned = fitted(*DATA.take(TRAIN), groups=DATA.subjects[TRAIN], background=[background])
    with_background, without = (one.trace(movement)["chance"].max(axis=None) for one in (warned, detector))
    assert warned.detect(movement).empty and with_background < warned.threshold_ < without
    assert merit(warned.detect(stream[0]), stream[1]) > 0.9


def test_it_learns_from_one_marked_recording_in_2d(stream):
    frames, events = splice(*DATA.take(TRAIN))
    detector = make_detector(DATA.skeleton, effort=0.4)
    detector.fit_recordings([damaged(frames[..., :2] * 300 + 400, np.nan)], events.assign(recording=0).iloc[::-1])
    assert merit(detector.detect(stream[0][..., :2] + 2), stream[1]) > 0.85


def test_one_example_of_each_gesture_made_by_one_point():
    turn = np.linspace(0, 2 * np.pi, 30)
    circle = np.c_[np.cos(turn), np.sin(turn)][:, None] + 5
    clips = [circle, circle[::-1]]
    detector = fitted(clips, [1, 2], Skeleton.points(1))
    assert detector.detect(splice(clips * 2, [1, 2] * 2)[0]).label.tolist() == [1, 2, 1, 2]


def test_an_hour_takes_constant_memory_and_does_not_drift(detector, stream):
    frames, live = stream[0], detector.stream()
    back = frames[0] - frames[-1]
    back -= back[0]  # The pose returns to its start, and the body walks on.
    frames = np.concatenate([frames, frames[-1] + np.linspace(0, 1, 30)[:, None, None] * back])
    counts, sizes = [], []
    for lap in range(30 * 3600 // len(frames) + 1):
        counts.append(len(live.extend(frames + lap * (frames[-1, 0] - frames[0, 0]))))
        sizes.append(len(pickle.dumps(live)))
    assert set(counts) == {len(stream[1])}
    assert max(sizes[-20:]) < max(sizes[:20]) + 5_000


def test_a_saved_detector_detects_the_same(detector, stream, tmp_path):
    save_model(detector, tmp_path / "waves.skelnb")
    found = load_model(tmp_path / "waves.skelnb").detect(stream[0])
    pd.testing.assert_frame_equal(found, detector.detect(stream[0]), check_exact=True)


def test_the_threshold_needs_no_refit(detector, stream, monkeypatch):
    monkeypatch.setattr(detector, "threshold", 0.999)
    found = detector.detect(stream[0])
    assert found.empty and list(found) == ["label", "start", "end", "fired", "confidence"]


def test_bad_streams_are_refused_and_the_stream_goes_on(detector):
    live = detector.stream()
    with pytest.raises(ValueError, match=r"frame 0 has shape \(17, 3\), not \(20, 3\)"):
        live.push(np.ones((17, 3)))
    assert live.push(DATA.clips[0][0]) == [] and live.n_frames == 1
    with pytest.raises(ValueError, match="The recording has shape"):
        detector.detect(DATA.clips[0][..., :2])
    with pytest.raises(ValueError, match="fps must be"):
        detector.stream(0)
    with pytest.raises(NotFittedError):
        clone(detector).stream()
    assert detector.detect(np.empty((0, 20, 3))).empty


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"recording": 1}, "not among the 1 given"),
        ({"recording": "a.csv"}, "whole numbers"),
        ({"start": 0.5}, "whole numbers"),
        ({"end": 9999}, "recording's length"),
        ({"start": 20}, "start < end"),
        ({"start": 19}, "too short"),
        ({"label": None}, "no label"),
    ],
)
def test_bad_events_are_named(change, message):
    events = pd.DataFrame([{"recording": 0, "label": "wave", "start": 0, "end": 20} | change])
    with pytest.raises(ValueError, match=message):
        make_detector(DATA.skeleton).fit_recordings(DATA.clips[:1], events)


def test_the_webcam_loop_in_the_docs_counts_a_replayed_recording(detector, stream, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[3] / "docs" / "detection.md").read_text(encoding="utf-8")
    code = page.split("## A webcam")[1].split("```python")[1].split("```")[0]
    frames, cv2, mp = stream[0][::2], MagicMock(), MagicMock()  # A tracker that manages 15 frames a second.
    bodies = [[[SimpleNamespace(x=x, y=y, z=z) for x, y, z in frame]] for frame in frames]
    bodies[::10] = [[]] * len(bodies[::10])
    cv2.VideoCapture().read.side_effect = [(True, "picture")] * len(frames) + [(False, None)]
    tracker = mp.tasks.vision.PoseLandmarker.create_from_options().__enter__()
    tracker.detect_for_video.side_effect = [SimpleNamespace(pose_world_landmarks=one) for one in bodies]
    libraries = {"cv2": cv2, "mediapipe": mp, "time": SimpleNamespace(perf_counter=count(0, 1 / 15).__next__)}
    monkeypatch.chdir(tmp_path)
    save_model(detector, "gestures.skelnb")
    exec(code, {"__builtins__": {**vars(builtins), "__import__": lambda name, *_: libraries.get(name, skelnb)}})
    assert [line.split(" at ")[0] for line in capsys.readouterr().out.splitlines()] == stream[1].label.tolist()


def test_other_movements_seldom_fire(detector):
    others = np.flatnonzero(~np.isin(DATA.labels, GESTURES) & (DATA.subjects == 5))
    assert len(detector.detect(splice(*DATA.take(others))[0])) <= len(others) / 5


@pytest.mark.parametrize("speed", [0.5, 2])
def test_another_tempo(detector, stream, speed):
    found = detector.detect(resample(stream[0], round(len(stream[0]) / speed)))
    truth = stream[1].assign(start=stream[1].start / speed, end=stream[1].end / speed)
    assert merit(found, truth) > 0.9


def test_a_gesture_is_found_with_the_other_hand(detector, stream):
    assert merit(detector.detect(stream[0][:, MIRRORED_JOINTS] * [-1, 1, 1]), stream[1]) > 0.9


def test_each_training_recording_has_its_own_clock(stream):
    recordings, tables = [], []
    for n, (subject, fps) in enumerate([(1, 15), (2, 120), (3, 120), (4, 60)]):
        frames, events = splice(*DATA.take(TRAIN[DATA.subjects[TRAIN] == subject]))
        recordings.append(resample(frames, len(frames) * fps // 30))
        tables.append(events.assign(recording=n, start=events.start * fps // 30, end=events.end * fps // 30))
    detector = make_detector(DATA.skeleton, effort=0.4)
    detector.fit_recordings(recordings, pd.concat(tables), range(4), fps=[15, 120, 120, 60])
    found = detector.detect(stream[0])
    assert found.label.tolist() == stream[1].label.tolist()
    assert np.median(np.abs(found.start - stream[1].start)) < 10 > np.median(np.abs(found.end - stream[1].end))
    with pytest.raises(ValueError, match="one for each of 4 recordings"):
        detector.fit_recordings(recordings, pd.concat(tables), fps=[15, 120])


def test_clips_take_a_clock_too(detector):
    clips, labels = DATA.take(TRAIN)
    quick = make_detector(DATA.skeleton, effort=0.1).fit([np.repeat(c, 4, axis=0) for c in clips], labels, fps=120)
    assert quick.model_.rate == pytest.approx(detector.model_.rate, rel=0.25)


def test_joints_in_another_order_are_refused(detector, stream):
    frames = stream[0][:, np.argsort(DATA.skeleton.joints)]
    for part in (frames, frames[:20]):
        with pytest.raises(ValueError, match="joints in another order"):
            detector.detect(part)
    live = detector.stream()
    with pytest.raises(ValueError, match="joints in another order"):
        for frame in frames[:100]:
            live.push(frame)
    assert len(detector.detect(np.concatenate([frames[:30], stream[0]]))) >= len(stream[1]) - 1  # A bad start is not.


def test_flat_rows_mean_the_same_to_push_and_detect(detector, stream):
    rows, live = stream[0][:200].reshape(200, -1), detector.stream()
    pushed = [event for row in rows for event in live.push(row)]
    assert pushed and pushed == list(detector.detect(stream[0][:200]).itertuples(index=False, name=None))
    assert pushed == list(detector.detect(rows).itertuples(index=False, name=None))


SIGNS = {"open": [0, 0, 0, 0, 0], "fist": [1, 1, 1, 1, 1], "point": [1, 0, 1, 1, 1], "two": [1, 0, 0, 1, 1]}
SIGNER = Skeleton(
    [*DATA.skeleton.joints, *(f"{side} palm {n}" for side in ("left", "right") for n in range(16))],
    [
        *DATA.skeleton.parents,
        *(p for w, h in ((6, 20), (10, 36)) for p in [w, *(h + (n if n % 3 else 0) for n in range(15))]),
    ],
)


def signed(sign, lift, right, rng):
    """Invented frames in which an arm is raised by `lift`, from 0 to 1. Its hand is seen only while it is up."""
    standing = DATA.clips[0][0]
    body = (standing + standing[MIRRORED_JOINTS] * [-1, 1, 1]) / 2 + np.zeros((len(lift), 1, 1))
    body[:, 10:12] += np.multiply.outer(lift, [0, 0.4, -0.2] + rng.normal(0, 0.01, 3))[:, None]
    bends = np.outer(SIGNS[sign] + rng.normal(0, 0.1, 5), range(3))
    leans = np.linspace(-0.6, 0.6, 5)[:, None]
    bones = 0.04 * np.stack([np.sin(leans) * np.cos(bends), np.cos(leans) * np.cos(bends), np.sin(bends)], axis=2)
    hands = np.full((len(lift), 32, 3), np.nan)
    hands[lift > 0.3, 16:] = body[lift > 0.3, 10:11] + np.vstack([np.zeros(3), *bones.cumsum(axis=1)])
    frames = np.hstack([body, hands]) + rng.normal(0, 0.001, (len(lift), 52, 3))
    return frames if right else frames[:, [*MIRRORED_JOINTS, *range(36, 52), *range(20, 36)]] * [-1, 1, 1]


def test_held_hand_signs_fire_once_with_either_hand():
    rng = np.random.default_rng(0)
    labels = np.repeat(list(SIGNS), 6)
    detector = fitted([signed(sign, np.ones(30), True, rng) for sign in labels], labels, SIGNER)
    lift = np.r_[np.zeros(20), np.linspace(0, 1, 12), np.ones(90), np.linspace(1, 0, 12)]
    shown = np.repeat(list(SIGNS), 4)  # Twice with each hand, in a row.
    frames = np.concatenate([signed(sign, lift, n % 4 < 2, rng) for n, sign in enumerate(shown)])
    found = detector.detect(frames)
    right = found[found.label == shown[found.fired // len(lift)]]
    hits = (right.fired // len(lift)).nunique()
    assert hits >= 0.75 * len(shown) and len(found) - hits < 0.2 * len(shown)
    live = detector.stream()
    pushed = [event for frame in frames[:400] for event in live.push(frame)]
    assert pushed == list(found[found.fired < 400].itertuples(index=False, name=None))


def test_marked_streams_hold_each_clip_once_under_its_person(toy):
    train, _ = toy.splits["odd-even"][0]
    recordings, events, people = marked_streams(toy, train)
    found = [
        (e.label, people[e.recording], np.diff(recordings[e.recording][e.start : e.end], axis=0).std())
        for e in events.itertuples()
    ]
    wanted = [(toy.labels[n], toy.subjects[n], pytest.approx(np.diff(toy.clips[n], axis=0).std())) for n in train]
    assert len(found) == len(wanted) and all(row in found for row in wanted)
