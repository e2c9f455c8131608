"""CNNClassifier against its bare network on ready-made batches, with the same threads."""

from time import perf_counter

import numpy as np

from skelnb import CNNClassifier, SkeletonImages
from skelnb.cnn import accelerator, build_network, load_keras, ten_crops
from skelnb.datasets import load_first


def run() -> None:
    data = load_first(["msrc12"])
    clips, labels = data.take(data.splits["odd-even"][0][0])
    images = SkeletonImages(data.skeleton).fit_transform(clips)[: len(clips) // 32 * 32]
    labels = labels[: len(images)]
    crops = ten_crops(images[:640] / np.float32(255))
    ready = np.resize(crops[:, 0], (len(images), *crops.shape[2:]))
    targets = np.eye(len(data.classes), dtype=np.float32)[np.unique(labels, return_inverse=True)[1]]
    bare = build_network(len(data.classes))
    bare.compile(load_keras().optimizers.AdamW(), "categorical_crossentropy")

    seconds: dict[str, list[float]] = {name: [] for name in ("train", "bare train", "test", "bare test")}
    for _ in range(4):  # Taking turns, and keeping each one's best: first rounds compile.
        model = CNNClassifier(time_flip=True, epochs=3).fit(images, labels)
        seconds["train"] += [epoch["seconds"] for epoch in model.history_]
        for _ in range(2):
            start = perf_counter()
            bare.fit(ready, targets, batch_size=32, shuffle=False, verbose=0)
            trained = perf_counter()
            bare.predict(crops.reshape(-1, *crops.shape[2:]), batch_size=160, verbose=0)
            tested = perf_counter()
            model.predict(images[:640])
            seconds["bare train"].append(trained - start)
            seconds["bare test"].append(tested - trained)
            seconds["test"].append(perf_counter() - tested)
    print(f"{data.label}, on {accelerator()}.")
    for stage, name, n in (("Training, one pass", "train", len(images)), ("Ten-crop testing", "test", len(crops))):
        ours, floor = (1000 * min(seconds[key]) / n for key in (name, f"bare {name}"))
        print(f"{stage}: {ours:.3f} ms a clip; the bare network {floor:.3f} ms; ratio {ours / floor:.2f}.")
