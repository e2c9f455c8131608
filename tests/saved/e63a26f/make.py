"""How the files beside this one were made. Run it only with commit e63a26f's skelnb first on PYTHONPATH."""

from pathlib import Path

import joblib
import numpy as np
from sklearn.pipeline import make_pipeline

import skelnb
from skelnb import DADTWClassifier, DTWNNClassifier, MotionFeatures, SkeletonFeatures, SkeletonImages
from skelnb.layouts import COCO_17, HOLISTIC

HERE = Path(__file__).parent


def coarsen(thing):
    """Round the large arrays of a fitted model in place, so that its files are small."""
    if isinstance(thing, np.ndarray) and thing.dtype.kind == "f" and thing.size > 1000:
        step = 2.0 ** np.floor(np.log2(thing.std() / 2))
        thing[...] = np.round(thing / step) * step + 0.0
    for part in thing if isinstance(thing, list) else getattr(thing, "__dict__", {}).values():
        coarsen(part)


def as_coco(clip):
    """A Kinect clip as a camera would picture it, in shares of the image."""
    joints = [3, 3, 3, 3, 3, 4, 8, 5, 9, 6, 10, 12, 16, 13, 17, 14, 18]
    face = np.zeros((17, 2))
    face[1:5] = [(-0.03, 0.03), (0.03, 0.03), (-0.07, 0), (0.07, 0)]
    return 0.5 + (clip[:, joints, :2] - clip[0, 0, :2] + face) * [0.3, -0.3]


def with_hands(clip, curl):
    """A Kinect clip as MediaPipe Holistic's joints, whose right hand closes by `curl`."""
    sides = [4, 8, 5, 9, 6, 10, 7, 11, 7, 11, 7, 11, 12, 16, 13, 17, 14, 18, 14, 18, 15, 19]
    build = np.random.default_rng(0).normal(0, 0.01, (33, 3))
    pose = 0.5 + (clip[:, [3] * 11 + sides] - clip[0, 0] + build) * [0.3, -0.3, 0.3]
    finger, bone = np.divmod(np.arange(20), 4)
    bend = curl * bone
    hand = 0.01 * np.c_[finger - 2, -(bone + 2) * np.cos(bend), -(bone + 2) * np.sin(bend)]
    return np.hstack([pose, pose[:, [15] * 21], pose[:, [16]] + np.vstack([[0, 0, 0], hand])])


def answers_of(model, clips):
    if hasattr(model, "detect"):
        stream = np.concatenate([np.pad(clip, [(12, 12), (0, 0), (0, 0)], "edge") for clip in clips])
        return {"detect": model.detect(stream).to_dict("list")}
    methods = [name for name in ("predict", "predict_proba", "is_known", "class_distances") if hasattr(model, name)]
    answers = {
        name: getattr(model, name)(clips) for name in methods if name == "predict" or "classifier_" not in vars(model)
    }
    if hasattr(model, "steps") and hasattr(model[-1], "class_distances"):
        answers["class_distances"] = model[-1].class_distances(model[0].transform(clips))
    elif hasattr(model, "class_distances"):
        answers["class_distances"] = model.class_distances(clips)
    return answers


def main():
    data = skelnb.load_dataset("synthetic", n_classes=3, n_subjects=5, n_repeats=1)
    body, rng = data.skeleton, np.random.default_rng(0)
    train = np.flatnonzero(data.subjects <= np.where(data.labels == "draw circle", 2, 3))  # Unequal classes.
    test = np.flatnonzero(data.subjects == 4)
    whole = [clip[::2] for clip in data.clips]
    inputs = {
        "3-D": whole,
        "2-D": [as_coco(clip) for clip in whole],
        "hands": [
            with_hands(clip, data.classes.index(label) / 3) for clip, label in zip(whole, data.labels, strict=True)
        ],
    }

    def paper(classifier):
        return make_pipeline(SkeletonFeatures(body, 6, window=2, normalize_bones=True, joints=[3, 7, 11]), classifier)

    def network(classifier):
        return make_pipeline(SkeletonImages(body), classifier)

    models = {
        "dtw-nn-pruned": ("3-D", paper(DTWNNClassifier())),
        "dtw-nn-brute": ("3-D", paper(DTWNNClassifier("brute"))),
        "da-dtw-pruned": ("3-D", paper(DADTWClassifier(n_modes=2))),
        "da-dtw-brute": ("3-D", paper(DADTWClassifier(search="brute"))),
        "da-dtw-kdtree": ("3-D", paper(DADTWClassifier(search="kdtree", max_checks=2))),
        "motion": ("3-D", make_pipeline(MotionFeatures(body, 6, mean_pose=0.5), DADTWClassifier())),
        "cnn": ("3-D", network(skelnb.CNNClassifier(epochs=40, batch_size=8, jitter=False))),
        "local-cnn": ("3-D", network(skelnb.LocalCNNClassifier(epochs=20, batch_size=8, jitter=False))),
        "classifier-3d": ("3-D", skelnb.make_classifier(body)),
        "classifier-2d": ("2-D", skelnb.make_classifier(COCO_17)),
        "classifier-hands": ("hands", skelnb.make_classifier(HOLISTIC, mirror=False)),
        "detector": ("3-D", skelnb.make_detector(body, fps=15, effort=0.3)),
    }
    answers = {"clips": {}, "models": {}}
    for kind, clips in inputs.items():
        noisy = [clips[n] + rng.normal(0, 0.04 * clips[n][0].std(), clips[n].shape) for n in test]
        answers["clips"][kind] = [clip.astype(np.float16) for clip in [*(clips[n] for n in test), *noisy]]
    for name, (kind, model) in models.items():
        model.fit([inputs[kind][n] for n in train], data.labels[train])
        if "cnn" in name:
            model[-1].network_.set_weights([np.round(w * 8) / 8 for w in model[-1].network_.get_weights()])
        elif not hasattr(model, "steps"):
            coarsen(model.networks_ if name == "detector" else model)
    models["classifier-of-0.1"] = ("3-D", joblib.load(HERE.parent / "7d2ed97" / "recipe.joblib"))
    for name, (kind, model) in models.items():
        joblib.dump(model, HERE / f"{name}.joblib", compress=("xz", 9))
        skelnb.save_model(model, HERE / f"{name}.skelnb")
        answers["models"][name] = {"clips": kind, "answers": answers_of(model, answers["clips"][kind])}
    joblib.dump(answers, HERE / "answers.joblib", compress=("xz", 9))


if __name__ == "__main__":
    main()
