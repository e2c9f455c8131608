"""MultiRocket at its defaults, on the paper's encoding and on ours. `accuracy` reads the stored counts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from skelnb import SkeletonFeatures, cache, make_classifier, results
from skelnb.datasets import Dataset
from skelnb.evaluation import predictions
from skelnb.toolkit.classifier.mirroring import mirror_clips

from .development import six_sets
from .rivals import in_aeon
from .rocket import tally

_EITHER_SIDE = ("penn-action", "letters")  # Their performers face, or sign, both ways.


def encodings(data: Dataset, train: np.ndarray, test: np.ndarray) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
    """Each encoding's name, and its arrays for `in_aeon`. Ours is what `make_classifier` itself learns from."""
    clips, labels = data.take(train)
    paper = SkeletonFeatures(data.skeleton, 32, normalize_bones=True).fit(clips)
    yield "the paper's", _arrays(paper.transform(clips), labels, paper.transform(data.clips_at(test)))
    model = make_classifier(data.skeleton, "auto" if data.name in _EITHER_SIDE else False).fit(clips, labels)
    if len(model.mirrored_):
        twice = np.flatnonzero(np.isin(labels, model.mirrored_))
        clips = clips + mirror_clips([clips[n] for n in twice], data.skeleton)
        labels = np.r_[labels, labels[twice]]
    yield "ours", _arrays(model.encode(clips), labels, model.encode(data.clips_at(test)))


def _arrays(train: np.ndarray, labels: np.ndarray, test: np.ndarray) -> dict[str, np.ndarray]:
    varies = train.std(axis=(0, 1)) > 1e-6 * train.std()  # The centre does not, and aeon refuses such a channel.
    return {"train": train[..., varies], "labels": labels.astype(str), "test": test[..., varies]}


def _counts(data: Dataset, protocol: str) -> Iterator[pd.DataFrame]:
    for split, (train, test) in enumerate(data.splits[protocol], 1):
        for encoding, arrays in encodings(data, train, test):
            if (answer := cache.load(key := cache.key_of("multirocket", arrays))) is cache.MISSING:
                cache.store(key, answer := in_aeon("multirocket", **arrays))
            predicted = predictions(data, test, answer["predicted"].astype(data.labels.dtype))
            counts = tally(predicted.assign(split=split))
            yield counts.assign(method="MultiRocket", encoding=encoding, data=data.label, protocol=protocol)


def run() -> None:
    sets, tables = list(six_sets()), []
    for data, protocol in sets + [(data, "vemulapalli") for data, _ in sets if "vemulapalli" in data.splits]:
        tables.append(pd.concat(_counts(data, protocol)))
        totals = tables[-1].groupby("encoding")[["correct", "clips"]].sum()
        print(f"{data.label}, {protocol}:", (100 * totals.correct / totals.clips).round(1).to_dict(), flush=True)
        table = pd.concat(tables).assign(settings="M = 32, aeon's defaults")
        producer = results.Producer("multirocket", "make bench ARGS=multirocket")
        results.write_table(table, "multirocket", "", producer, {"correct": None})
    print(f"Wrote multirocket.csv and .json in {results.run_folder() / 'figures'}. Copy them to figures/ to keep them.")
