"""How the files beside this one were made. Once a format is released, its files must never be made again."""

import json
from pathlib import Path

import numpy as np
from skelnb.model_file import save_model
from sklearn.pipeline import make_pipeline

import skelnb
from skelnb.detection import make_detector


def coarsen(thing):
    """Round the large arrays of a fitted model in place, so that its file is small."""
    if isinstance(thing, np.ndarray) and thing.dtype.kind == "f" and thing.size > 1000:
        step = 2.0 ** np.floor(np.log2(thing.std() / 2))
        thing[...] = np.round(thing / step) * step + 0.0
    for part in thing if isinstance(thing, list) else getattr(thing, "__dict__", {}).values():
        coarsen(part)


def main():
    here = Path(__file__).parent
    data = skelnb.load_dataset("synthetic", n_classes=3, n_subjects=4, n_repeats=1)
    clips = [np.round((clip - clip[0, 0] + 2) * 256) / 256 for clip in data.clips]
    train = np.flatnonzero((data.subjects != 3) & (data.labels != "two hand wave"))
    X, y = [clips[n] for n in train], data.labels[train]
    test = np.array([skelnb.features.resample(clips[n], 40) for n in (3, 7, 11)], np.float16)
    np.savez_compressed(here / "clips.npz", clips=test)
    stream = np.pad(test, [(0, 0), (20, 20), (0, 0), (0, 0)], "edge").reshape(-1, 20, 3)

    classifier = skelnb.make_classifier(data.skeleton).fit(X, y)
    detector = make_detector(data.skeleton, effort=0.3).fit(X, y)
    paper = make_pipeline(skelnb.SkeletonFeatures(data.skeleton, 6, joints=[7, 11]), skelnb.DADTWClassifier()).fit(X, y)
    coarsen([classifier, detector.networks_])
    for name, model in {"classifier": classifier, "detector": detector, "da-dtw": paper}.items():
        save_model(model, here / f"{name}.skelnb", {"dims": 3})
    answers = {
        "labels": classifier.predict(test).tolist(),
        "chances": classifier.predict_proba(test).round(5).tolist(),
        "known": classifier.is_known(test).tolist(),
        "events": detector.detect(stream).round(5).to_dict("list"),
        "distances": paper[1].class_distances(paper[0].transform(test)).round(5).tolist(),
    }
    (here / "answers.json").write_text(json.dumps(answers) + "\n")
    print(answers)


if __name__ == "__main__":
    main()
