"""The detector against a forest on uncut recordings, its speed, and how it does when it learns from clips alone."""

import io
from itertools import pairwise, product
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from dtaidistance.subsequence.dtw import subsequence_alignment
from sklearn.ensemble import ExtraTreesClassifier

from skelnb.datasets import DatasetUnavailable, load_dataset, load_recordings
from skelnb.datasets.sources import members
from skelnb.detection import Detector, f_score, make_detector, match_events
from skelnb.evaluation import per_class, timed
from skelnb.features import resample
from skelnb.files import data_folder
from skelnb.layouts import KINECT_V1
from skelnb.skeleton import Skeleton
from skelnb.toolkit.classifier.mirroring import mirror_clips
from skelnb.toolkit.detection import splice
from skelnb.toolkit.detection.encoding import padded
from skelnb.toolkit.detection.kernels import pick_peaks
from skelnb.toolkit.detection.scoring import marked_streams

from .development import load

# The palm, three joints of the thumb, and four of each finger.
HAND = Skeleton([str(n) for n in range(20)], [-1, *(0 if n == 1 or n % 4 == 0 else n - 1 for n in range(1, 20))])


def marked_msrc12(parity: int) -> tuple[list[np.ndarray], pd.DataFrame, np.ndarray]:
    """The odd or even subjects' recordings, their events of 35 frames, and each recording's subject."""
    data = load_dataset("msrc12")
    return marked_streams(data, data.splits["odd-even"][0][1 - parity])


def forest_detections(detector: Detector, streams: list[np.ndarray]) -> pd.DataFrame:
    """Extra trees on the detector's window of features, with its rule for peaks, but with no warping.

    The target's width and lead, and the threshold, are chosen on a third of the training subjects.
    """
    recordings, events, subjects = marked_msrc12(1)
    model, classes = detector.model_, detector.classes_
    stride = detector.fps / model.rate
    poses = (model.encoder.poses(frames, detector.fps) for frames in recordings + streams)
    features = [model.encoder.features(padded(resample(one, round(len(one) / stride)))) for one in poses]

    def windows(n: int, steps: np.ndarray) -> np.ndarray:
        return features[n][np.maximum(steps[:, None] - model.ensemble.lags, 0)].reshape(len(steps), -1)

    def fit(numbers: np.ndarray, radius: int, lead: int, n_trees: int, n_rows: int) -> Any:
        rng = np.random.default_rng(0)
        share = n_rows / sum(len(features[n]) for n in numbers)
        X, y = [], []
        for n in numbers:
            steps = np.flatnonzero(rng.random(len(features[n])) < share)
            X.append(windows(n, steps))
            y.append(np.full(len(steps), len(classes)))
            for event in events[events.recording == n].itertuples():
                y[-1][np.abs(steps * stride - event.end + 1 + lead) <= radius] = np.searchsorted(classes, event.label)
        forest = ExtraTreesClassifier(n_trees, min_samples_leaf=3, n_jobs=-1, random_state=0)
        return forest.fit(np.concatenate(X), np.concatenate(y))

    def detect(forest: Any, numbers: Any, thresholds: Any) -> list[pd.DataFrame]:
        rows: list[list[Any]] = [[] for _ in thresholds]
        for n in numbers:
            chances = forest.predict_proba(windows(n, np.arange(len(features[n]))))[:, :-1]
            for own, threshold in zip(rows, thresholds, strict=True):
                peaks = pick_peaks(chances.astype("f", "C"), model.lengths, threshold, np.zeros((3, len(classes))))
                own += [(n, classes[peaks[t]], np.ceil(t * stride)) for t in np.flatnonzero(peaks >= 0)]
        return [pd.DataFrame(own, columns=["recording", "label", "fired"]) for own in rows]

    held = np.isin(subjects, np.unique(subjects)[1::3])
    thresholds = np.arange(10, 60, 5) / 100
    trials = []
    for setting in product([5, 9], [1, 4]):
        tables = detect(fit(np.flatnonzero(~held), *setting, 26, 30_000), np.flatnonzero(held), thresholds)
        merits = [f_score(match_events(table, events[held[events.recording]])) for table in tables]
        trials.append((max(merits), thresholds[np.argmax(merits)], setting))
    _, threshold, setting = max(trials)
    forest = fit(np.arange(len(recordings)), *setting, 100, 100_000)
    [found] = detect(forest, range(len(recordings), len(features)), [threshold])
    return found.assign(recording=found.recording - len(recordings))


def show_uncut(name: str, found: pd.DataFrame) -> None:
    streams, truth, _ = marked_msrc12(0)
    matches = match_events(found, truth)
    alarms = sum(matches.outcome == "false alarm") / (sum(map(len, streams)) / 30 / 60)
    print(f"{name}: F {f_score(matches):.3f}, {alarms:.2f} false alarms a minute")


def uncut_recordings() -> None:
    detector = make_detector(KINECT_V1).fit_recordings(*marked_msrc12(1))
    streams = marked_msrc12(0)[0]
    print("MSRC-12's uncut recordings; odd subjects train and even ones test; a hit is within 10 frames of the mark.")
    show_uncut("detector", pd.concat(detector.detect(one).assign(recording=n) for n, one in enumerate(streams)))
    show_uncut("forest", forest_detections(detector, streams))
    speed(detector)


def push_times(detector: Detector, frames: np.ndarray) -> None:
    detector.detect(frames[:300])
    live = detector.stream()
    times = []
    for frame in frames:
        start = perf_counter()
        live.push(frame)
        times.append(perf_counter() - start)
    for name, seconds in {
        "median": np.median(times),
        "mean": np.mean(times),
        "99.9%": np.quantile(times, 0.999),
    }.items():
        print(f"push, {name}: {1e3 * seconds:.3f} ms, {1 / 30 / seconds:.0f} times real time")


def speed(detector: Detector) -> None:
    recordings, events, _ = marked_msrc12(1)
    frames = np.concatenate([one.frames for one in load_recordings("msrc12") if one.subject == 2][:6])
    print(f"{len(frames):,} frames of subject 2, at 30 a second, on one thread.")
    push_times(detector, frames)
    ours = min(timed(detector.detect, frames)[1] for _ in range(3)) / len(frames)
    print(f"detect: {1e3 * ours:.4f} ms a frame, {1 / 30 / ours:.0f} times real time")
    model = detector.model_
    clips = (recordings[n][start:end] for n, start, end in events[["recording", "start", "end"]].to_numpy())
    poses = (resample(model.encoder.poses(clip, 30), model.lengths.max()) for clip in clips)
    table = model.templates
    libraries = {
        "training clips": [model.encoder.features(padded(one)) for one in poses],
        "condensed templates": [one[:, a:b].T for one in table.points for a, b in pairwise(table.edges)],
    }
    X = detector.trace(frames[:1000])["features"].to_numpy()
    for name, library in libraries.items():
        *queries, series = (np.array(one, float, order="C") for one in [*library, X])
        start = perf_counter()
        for query in queries:
            subsequence_alignment(query, series, use_c=True)
        theirs = (perf_counter() - start) / 1000
        print(f"dtaidistance, {len(queries):,} {name}: {1e3 * theirs:.3f} ms a frame, {theirs / ours:.0f} times ours")


def counts(found: pd.DataFrame, truth: pd.DataFrame, tolerance: float) -> dict[str, int]:
    outcomes = match_events(found, truth, tolerance, early=True)["outcome"]
    return {"gestures": len(truth), "found": sum(outcomes == "hit"), "false alarms": sum(outcomes == "false alarm")}


def counts_at(detector: Detector, frames: np.ndarray, truth: pd.DataFrame, tempo: float = 1) -> dict[str, int]:
    """The counts for one recording that is played `tempo` times as fast."""
    found = detector.detect(resample(frames, round(len(frames) / tempo)))
    truth = truth[truth.label.isin(detector.classes_)]
    return counts(
        found.assign(recording=0), truth.assign(recording=0, start=truth.start / tempo, end=truth.end / tempo), 15
    )


def spliced_streams() -> None:
    data = load_dataset("utd-mhad")
    train = data.splits["odd-even"][0][0]
    rows = []
    for subject in (2, 4, 6, 8):
        rng = np.random.default_rng(subject)
        known = np.isin(data.labels, rng.choice(data.classes, 10, replace=False))
        examples = per_class(data, train[known[train]], 5, subject)
        own = data.subjects == subject
        detector = make_detector(data.skeleton).fit(*data.take(examples), np.array(data.subjects)[examples])
        for takes in (0, 1, 4):
            others = [n for label in data.classes for n in data.members(label, np.flatnonzero(own & ~known))[:takes]]
            frames, truth = splice(*data.take(rng.permutation([*np.flatnonzero(own & known), *others])))
            for tempo in (1,) if takes else (1, 2, 0.5):
                row = {"takes of each other movement": takes, "tempo": tempo, "other movements": len(others)}
                rows.append(row | counts_at(detector, frames, truth, tempo))
    print("SPLICED UTD-MHAD streams of even subjects; five examples of ten gestures from odd subjects; no background.")
    print(pd.DataFrame(rows).groupby(["takes of each other movement", "tempo"]).sum().to_string())
    push_times(detector, frames)


def tempos() -> None:
    data = load_dataset("utd-mhad")
    known = np.isin(data.labels, np.random.default_rng(0).choice(data.classes, 8, replace=False))
    train, test = (part[known[part]] for part in data.splits["odd-even"][0])
    detector = make_detector(data.skeleton).fit(*data.take(train), np.array(data.subjects)[train])
    frames, truth = splice(*data.take(np.random.default_rng(0).permutation(test)))
    print("One SPLICED UTD-MHAD stream of even subjects; all the odd subjects' clips of eight gestures.")
    for tempo in (1, 2, 0.5):
        print(f"tempo {tempo}: {counts_at(detector, frames, truth, tempo)}")


def raised(clip: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """A Holistic clip of a held sign, between a made-up rest (30 frames) and lift (12), and the same backwards."""
    rest = clip[len(clip) // 2].copy()
    [[mirrored]] = mirror_clips([rest[None]], skeleton)
    shoulders, wrists = [11, 12], [15, 16]
    arm = wrists[rest[wrists, 1].argmin()] + np.arange(-2, 7, 2)
    rest[arm] = mirrored[arm] + (rest - mirrored)[shoulders].mean(axis=0)
    ends = []
    for pose in clip[[0, -1]]:
        lift = np.linspace(rest, pose, 12)
        lift[:, 33:] = pose[33:] + np.repeat(lift[:, wrists] - pose[wrists], 21, axis=1)
        lift[:6, 33:] = np.nan  # The hand is out of view.
        ends.append(padded(lift, 30))
    return np.concatenate([ends[0], clip, ends[1][::-1]])


def held_signs() -> None:
    data = load("letters")[0]
    train, test = data.splits["first 15 takes"][0]
    detector = make_detector(data.skeleton).fit(*data.take(train))
    clips, labels = data.take(np.random.default_rng(0).permutation(test))
    print("Signed letters: each one's first 15 takes train, and its last 15 test, mostly with the other hand.")
    print(f"SPLICED: {counts_at(detector, *splice(clips, labels))}")
    takes = [raised(np.asarray(clip), data.skeleton) for clip in clips]
    edges = np.cumsum([0, *map(len, takes)])
    truth = pd.DataFrame({"label": labels, "start": edges[:-1] + 30, "end": edges[1:] - 42})
    print(f"With a MADE-UP rest and lift around each: {counts_at(detector, np.concatenate(takes), truth)}")


def hand_streams() -> None:
    source = data_folder() / "development" / "sfinge3d.zip"
    if not source.exists():
        raise DatasetUnavailable(f"SFINGE 3D is not at {source}.")
    clips, labels, streams, events = [], [], {}, []
    for match, path, content in members(source, r"(\d+)\.txt|sequencesGT\.csv"):
        if not match[1]:
            rows = ([int(cell) for cell in line.split(b",") if cell] for line in content.split())
            events = [(row[0], *row[n : n + 3]) for row in rows for n in range(2, len(row), 3)]
            continue
        frames = np.loadtxt(io.BytesIO(content.replace(b";", b",")), delimiter=",", usecols=range(140))
        frames = frames.reshape(-1, 20, 7)[..., :3]
        if "Dictionary" in path:
            clips.append(frames)
            labels.append(int(path.split("/")[-2]))
        elif int(match[1]) > 36:  # The first half was used in development.
            streams[int(match[1])] = frames
    model = make_detector(HAND, fps=20, effort=0.3).fit(clips, labels)
    truth = pd.DataFrame(events, columns=["recording", "label", "start", "end"]).query("recording > 36")
    found = pd.concat(model.detect(frames).assign(recording=n) for n, frames in streams.items())
    print(f"SFINGE 3D, streams 37 to 72, from its {len(clips)} clips at effort 0.3: {counts(found, truth, 10)}")


def run() -> None:
    print("After learning from clips, a detection is right from a gesture's start until half a second after its end.")
    for part in (uncut_recordings, spliced_streams, tempos, held_signs, hand_streams):
        try:
            part()
        except DatasetUnavailable as error:
            print(f"{part.__name__}: not run. {error}")
