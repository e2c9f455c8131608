"""The detector's speed, and how it does when it learns from clips alone. Notebook 12 scores it on MSRC-12."""

import io
from itertools import pairwise
from time import perf_counter

import numpy as np
import pandas as pd
from dtaidistance.subsequence.dtw import subsequence_alignment

from skelnb.datasets import DatasetUnavailable, load_dataset, load_recordings
from skelnb.datasets.sources import members
from skelnb.detection import make_detector, match_events
from skelnb.evaluation import per_class, timed
from skelnb.features import resample
from skelnb.files import data_folder
from skelnb.skeleton import Skeleton
from skelnb.toolkit.detection.encoding import padded
from skelnb.toolkit.detection.splicing import splice

# The palm, three joints of the thumb, and four of each finger.
HAND = Skeleton([str(n) for n in range(20)], [-1, *(0 if n == 1 or n % 4 == 0 else n - 1 for n in range(1, 20))])


def speed() -> None:
    data = load_dataset("msrc12")
    clips, labels = data.take(data.splits["odd-even"][0][0])
    model = make_detector(data.skeleton, effort=0.02).fit(clips, labels)  # Effort does not change a model's size.
    frames = np.concatenate([one.frames for one in load_recordings("msrc12") if one.subject == 2][:6])
    model.detect(frames[:100])
    live, times = model.stream(), []
    for frame in frames:
        start = perf_counter()
        live.push(frame)
        times.append(perf_counter() - start)
    print(f"MSRC-12, {len(clips):,} training clips, {len(frames):,} frames at 30 a second, one thread.")
    for name, seconds in zip(["median", "99th percentile"], np.percentile(times, [50, 99]), strict=True):
        print(f"push, {name}: {1e3 * seconds:.3f} ms, {1 / 30 / seconds:.0f} times real time")

    ours = min(timed(model.detect, frames)[1] for _ in range(3)) / len(frames)
    print(f"detect: {1e3 * ours:.4f} ms a frame, {1 / 30 / ours:.0f} times real time")
    encoder, table, X = model.encoder_, model.templates_, model.trace(frames[:1000])["features"].to_numpy()
    poses = (resample(encoder.poses(np.asarray(clip, float), 30), model.lengths_.max()) for clip in clips)
    libraries = {
        "training clips": [encoder.features(padded(one)) for one in poses],
        "condensed templates": [one[:, a:b].T for one in table.points for a, b in pairwise(table.edges)],
    }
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


def spliced_streams() -> None:
    data, rows = load_dataset("utd-mhad"), []
    train = data.splits["odd-even"][0][0]
    for subject in (2, 4, 6, 8):
        rng = np.random.default_rng(subject)
        known = np.isin(data.labels, rng.choice(data.classes, 10, replace=False))
        examples, own = per_class(data, train[known[train]], 5, subject), data.subjects == subject
        model = make_detector(data.skeleton).fit(*data.take(examples), np.array(data.subjects)[examples])
        for takes in (0, 1, 4):
            others = [n for label in data.classes for n in data.members(label, np.flatnonzero(own & ~known))[:takes]]
            frames, truth = splice(*data.take(rng.permutation([*np.flatnonzero(own & known), *others])))
            truth = truth[truth["label"].isin(model.classes_)].assign(recording=0)
            scores = counts(model.detect(frames).assign(recording=0), truth, 15)
            rows.append({"takes of each other movement": takes, "other movements": len(others), **scores})
    print("SPLICED UTD-MHAD streams of even subjects; five examples of ten gestures from odd subjects; no background.")
    print(pd.DataFrame(rows).groupby("takes of each other movement").sum().to_string())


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
    print("In the streams, a firing is right from a gesture's start until half a second after its end.")
    for part in (speed, spliced_streams, hand_streams):
        try:
            part()
        except DatasetUnavailable as error:
            print(f"{part.__name__}: not run. {error}")
