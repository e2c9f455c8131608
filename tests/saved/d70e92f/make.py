"""How the files beside this one were made. Run it only with commit d70e92f's skelnb first on PYTHONPATH."""

import runpy
from pathlib import Path

import joblib
import numpy as np
from sklearn.pipeline import make_pipeline

import skelnb
from skelnb import DADTWClassifier, DTWNNClassifier, MotionFeatures, SkeletonFeatures, SkeletonImages
from skelnb.toolkit.trackers import COCO_17, HOLISTIC

HERE = Path(__file__).parent
EARLIER = runpy.run_path(str(HERE.parent / "e63a26f" / "make.py"))
coarsen, as_coco, with_hands, answers_of = map(EARLIER.get, ["coarsen", "as_coco", "with_hands", "answers_of"])


def own_network(n_classes):
    keras = skelnb.cnn.load_keras()
    layers = keras.layers
    start = [keras.Input((52, 52, 3)), layers.Conv2D(4, 5, strides=4, activation="relu"), layers.MaxPooling2D(3, 2)]
    return keras.Sequential([*start, layers.Flatten(), layers.Dense(n_classes, "softmax")])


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
        "cnn-averaging": ("3-D", network(skelnb.CNNClassifier(True, False, "average", epochs=40, batch_size=8))),
        "cnn-own": ("3-D", network(skelnb.CNNClassifier(epochs=40, batch_size=8, network=own_network))),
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
            coarsen(model.model_.ensemble if name == "detector" else model)
    models["cnn-of-0.2"] = ("3-D", joblib.load(HERE.parent / "e63a26f" / "cnn.joblib"))
    models["classifier-of-0.2"] = ("3-D", joblib.load(HERE.parent / "e63a26f" / "classifier-3d.joblib"))
    models["classifier-of-0.1"] = ("3-D", joblib.load(HERE.parent / "7d2ed97" / "recipe.joblib"))
    for name, (kind, model) in models.items():
        joblib.dump(model, HERE / f"{name}.joblib", compress=("xz", 9))
        skelnb.save_model(model, HERE / f"{name}.skelnb")
        answers["models"][name] = {"clips": kind, "answers": answers_of(model, answers["clips"][kind])}
    joblib.dump(answers, HERE / "answers.joblib", compress=("xz", 9))


if __name__ == "__main__":
    main()
