"""`make_classifier` with jitter, unequal classes, unknown classes, either hand, and other clips in the call."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from skelnb import DADTWClassifier, SkeletonFeatures, make_classifier
from skelnb.datasets import Dataset, DatasetUnavailable
from skelnb.evaluation import per_class
from skelnb.toolkit.classifier.mirroring import mirror_clips

from .development import load

Rows = Iterator[dict[str, Any]]


def jitter(data: Dataset, train: np.ndarray, test: np.ndarray) -> Rows:
    """Gaussian noise in every coordinate of the test clips. DA-DTW has M = 32 and W = 4."""
    ours = make_classifier(data.skeleton).fit(*data.take(train))
    plain = make_pipeline(SkeletonFeatures(data.skeleton, 32, 4), DADTWClassifier()).fit(*data.take(train))
    rng = np.random.default_rng(0)
    for cm in (0, 2, 5, 10, 15):
        noisy = [clip + rng.normal(0, cm / 100, clip.shape) for clip in data.clips_at(test)]
        answers = ours.assess(noisy)
        right = {"accuracy": answers.label == data.labels[test], "DA-DTW": plain.predict(noisy) == data.labels[test]}
        yield {"case": f"{cm} cm", **right, "known": answers.known}


def unequal_classes(data: Dataset, train: np.ndarray, test: np.ndarray) -> Rows:
    """Five draws of ten classes, of which three keep two clips while the others grow to 30."""
    for seed in range(5):
        classes = np.random.default_rng(seed).permutation(data.classes)[:10]
        first = np.concatenate([data.members(label, train)[:2] for label in classes])
        more = per_class(data, np.concatenate([data.members(label, train)[2:] for label in classes[3:]]), 28, seed)
        models = {
            "two clips of each": make_classifier(data.skeleton).fit(*data.take(first)),
            "others have 30": make_classifier(data.skeleton).fit(*data.take(np.r_[first, more])),
            "by partial_fit": make_classifier(data.skeleton).fit(*data.take(first)).partial_fit(*data.take(more)),
        }
        clips, truth = data.take(per_class(data, test[np.isin(data.labels[test], classes)], 30, seed))
        small = np.isin(truth, classes[:3])
        for case, model in models.items():
            answers = model.assess(clips)
            right = answers.label == truth
            yield {"case": case, "small": right[small], "large": right[~small], "small, known": answers.known[small]}


def unknown_classes(data: Dataset, train: np.ndarray, test: np.ndarray) -> Rows:
    """Twenty draws of ten classes to learn. The others are unknown."""
    assert data.subjects is not None
    for seed in range(20):
        rng = np.random.default_rng(seed)
        taught = np.isin(data.labels, rng.permutation(data.classes)[:10])
        alone = data.subjects == rng.choice(data.subjects[train])
        for case, chosen in {"all training subjects": taught, "one of them": taught & alone}.items():
            known = make_classifier(data.skeleton).fit(*data.take(train[chosen[train]])).is_known(data.clips_at(test))
            yield {"case": case, "kept": known[taught[test]], "unknown, accepted": known[~taught[test]]}


def few_clips(data: Dataset, train: np.ndarray, test: np.ndarray) -> Rows:
    """Five draws of ten classes, of which the first few training clips are learned. The others are unknown."""
    test = per_class(data, test, 30)
    for seed in range(5):
        classes = np.random.default_rng(seed).permutation(data.classes)[:10]
        taught = np.isin(data.labels[test], classes)
        for n in (1, 2, 5):
            first = np.concatenate([data.members(label, train)[:n] for label in classes])
            known = make_classifier(data.skeleton).fit(*data.take(first)).is_known(data.clips_at(test))
            yield {"case": f"{n} a class", "kept": known[taught], "unknown, accepted": known[~taught]}


def either_hand(data: Dataset, train: np.ndarray, test: np.ndarray) -> Rows:
    """Three draws in which half the classes are mirrored in training, as if recorded with the other hand."""
    clips, labels = data.take(train)
    mirrored = mirror_clips(clips, data.skeleton)
    for seed in range(3):
        other_hand = np.isin(labels, np.random.default_rng(seed).permutation(data.classes)[::2])
        mixed = [mirrored[n] if other_hand[n] else clip for n, clip in enumerate(clips)]
        for mirror in ("auto", True, False):
            model = make_classifier(data.skeleton, mirror).fit(mixed, labels)
            yield {"case": f"mirror={mirror}", "accuracy": model.predict(data.clips_at(test)) == data.labels[test]}


def second_camera(data: Dataset, train: np.ndarray, test: np.ndarray) -> Rows:
    """In 2-D, a third of one call's clips are from a 16:9 camera that was turned upright."""
    flat = [np.asarray(clip)[..., :2] for clip in data.clips]
    model = make_classifier(data.skeleton).fit([flat[n] for n in train], data.labels[train])
    upright = np.arange(len(test)) % 3 == 0
    clips = [flat[n] * [(9 / 16) ** 2 if turned else 1, 1] for n, turned in zip(test, upright, strict=True)]
    predicted = model.predict(clips)
    right = predicted == data.labels[test]
    yield {"case": "one call", "first camera": right[~upright], "second camera": right[upright]}


def clips_alone(data: Dataset, train: np.ndarray, test: np.ndarray) -> Rows:
    """Each test clip in a call of its own, against all in one call."""
    model = make_classifier(data.skeleton).fit(*data.take(train))
    alone = pd.concat([model.assess([clip]) for clip in data.clips_at(test)], ignore_index=True)
    same = alone == model.assess(data.clips_at(test))
    yield {"case": "alone", "same label": same.label, "same is_known": same.known}


EXPERIMENTS = [
    (jitter, "utd-mhad"),
    (unequal_classes, "msrc12"),
    (unequal_classes, "penn-action"),
    (unknown_classes, "utd-mhad"),
    (few_clips, "utd-mhad"),
    (few_clips, "msrc12"),
    (either_hand, "letters"),
    (second_camera, "utd-mhad"),
    (clips_alone, "penn-action"),
]


def percentages(rows: Rows) -> pd.DataFrame:
    means = pd.DataFrame([{name: v if name == "case" else 100 * v.mean() for name, v in row.items()} for row in rows])
    return means.groupby("case", sort=False).mean()


def run() -> None:
    for experiment, name in EXPERIMENTS:
        try:
            data, protocol = load(name)
        except DatasetUnavailable as error:
            print(f"{name}: not run. {error}")
            continue
        print(f"\n{data.label}, {protocol}, in per cent. {experiment.__doc__}")
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # That a stretch was undone.
            print(percentages(experiment(data, *data.splits[protocol][0])).round(1).to_string(), flush=True)
