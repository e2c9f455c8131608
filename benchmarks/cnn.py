"""CNNClassifier against its bare network on ready-made batches, with the same threads."""

from collections.abc import Callable
from functools import partial
from timeit import repeat

import numpy as np
import pandas as pd

from skelnb import CNNClassifier, SkeletonImages
from skelnb.cnn import accelerator, build_network, load_keras, ten_crops
from skelnb.datasets import load_first
from skelnb.evaluation import sample

_ROUNDS = 15


def best_of_two(work: Callable[[], object]) -> float:
    return min(repeat(work, number=1, repeat=2))


def run() -> None:
    data = load_first(["msrc12"])
    clips, labels = data.take(sample(data.splits["odd-even"][0][0], 640))
    n = len(clips) // 32 * 32
    images, labels = SkeletonImages(data.skeleton).fit_transform(clips[:n]), labels[:n]
    crops = ten_crops(images / np.float32(255))
    ready, flat = crops[:, 0].copy(), crops.reshape(-1, *crops.shape[2:])
    targets = np.eye(len(data.classes), dtype=np.float32)[np.unique(labels, return_inverse=True)[1]]
    bare = build_network(len(data.classes))
    bare.compile(load_keras().optimizers.AdamW(), "categorical_crossentropy")
    floors: dict[str, Callable[[], object]] = {
        "train: fit": lambda: bare.fit(ready, targets, batch_size=32, shuffle=False, verbose=0),
        "train: loop": lambda: [bare.train_on_batch(ready[a : a + 32], targets[a : a + 32]) for a in range(0, n, 32)],
        "test: loop": lambda: [bare.predict_on_batch(flat[a : a + 160]) for a in range(0, len(flat), 160)],
        "test: predict": lambda: bare.predict(flat, batch_size=160, verbose=0),
    }

    rounds = []
    for _ in range(_ROUNDS):  # Short turns, so that a busy moment slows both sides.
        model = CNNClassifier(time_flip=True, epochs=3).fit(images, labels)
        row = {"train": min(epoch["seconds"] for epoch in model.history_[1:])}  # The first epoch compiles.
        row |= {name: best_of_two(work) for name, work in floors.items()}
        rounds.append(row | {"test": best_of_two(partial(model.predict, images))})
    ms = pd.DataFrame(rounds) * 1000 / n
    print(f"{data.label}, {n} clips, on {accelerator()}. Medians of {_ROUNDS} rounds.")
    for stage, name in (("Training, one pass", "train"), ("Ten-crop testing", "test")):
        floor = ms[ms.filter(like=f"{name}:").median().idxmin()]  # The faster of Keras's two ways.
        low, ratio, high = (ms[name] / floor).quantile([0.25, 0.5, 0.75])
        print(
            f"{stage}: {ms[name].median():.2f} ms a clip; the bare network {floor.median():.2f} ms;"
            f" ratio {ratio:.2f} (quartiles {low:.2f} to {high:.2f})."
        )
