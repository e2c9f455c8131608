"""How the files beside this one were made. Run it only with commit 7d2ed97's skelnb first on PYTHONPATH."""

from pathlib import Path

import joblib
import numpy as np
from sklearn.pipeline import make_pipeline

import skelnb
from skelnb import CNNClassifier, DADTWClassifier, DTWNNClassifier, MotionFeatures, SkeletonFeatures, SkeletonImages


def main():
    here = Path(__file__).parent
    data = skelnb.load_dataset("synthetic", n_classes=4, n_subjects=5, n_repeats=1)
    clips, labels, body = (
        [np.round(clip[::3] * 256).astype(np.float32) / 256 for clip in data.clips],
        data.labels,
        data.skeleton,
    )
    train = np.flatnonzero((data.subjects <= 3) & (labels != data.classes[-1]))
    extra = np.flatnonzero((data.subjects <= 3) & (labels == data.classes[-1]))
    test = [clips[n] for n in np.flatnonzero(data.subjects > 3)]

    def paper(classifier):
        return make_pipeline(SkeletonFeatures(body, 6, window=2, normalize_bones=True, joints=[3, 7, 11]), classifier)

    models = {
        "recipe": skelnb.make_classifier(body),
        "motion": make_pipeline(MotionFeatures(body, 6, mean_pose=0.5), DADTWClassifier()),
        "dtw-nn-pruned": paper(DTWNNClassifier()),
        "dtw-nn-brute": paper(DTWNNClassifier("brute")),
        "da-dtw-pruned": paper(DADTWClassifier(n_modes=2)),
        "da-dtw-brute": paper(DADTWClassifier(search="brute")),
        "da-dtw-kdtree": paper(DADTWClassifier(search="kdtree", max_checks=2)),
        "cnn": make_pipeline(SkeletonImages(body), CNNClassifier(epochs=40, batch_size=9, jitter=False)),
    }
    answers = {"clips": test, "extra clips": [clips[n] for n in extra], "extra labels": labels[extra]}
    for name, model in models.items():
        model.fit([clips[n] for n in train], labels[train])
        if name == "cnn":  # Coarse weights compress well.
            model[-1].network_.set_weights([np.round(w * 16) / 16 for w in model[-1].network_.get_weights()])
            scores = model.predict_proba(test)
        else:
            scores = (
                model.class_distances(test) if name == "recipe" else model[-1].class_distances(model[0].transform(test))
            )
        joblib.dump(model, here / f"{name}.joblib", compress=("xz", 9))
        answers[name] = {"labels": model.predict(test), "scores": scores}
    models["recipe"].partial_fit(answers["extra clips"], answers["extra labels"])
    answers["recipe"]["scores after partial_fit"] = models["recipe"].class_distances(test)
    answers["recipe"]["joint costs"] = models["recipe"].explain(test[0])[1]
    joblib.dump(answers, here / "answers.joblib", compress=("xz", 9))


if __name__ == "__main__":
    main()
