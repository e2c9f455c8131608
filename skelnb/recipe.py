"""The recommended pipeline. It is ours, not a paper's: notebook 09 shows how it was chosen."""

from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .checks import check_clips, check_labels
from .dtw.classifiers import DADTWClassifier, Match
from .motion import MotionFeatures
from .skeleton import Skeleton

MEAN_POSES = (0.0, 0.5, 0.9)
_FOLDS, _MOST_PER_CLASS = 3, 45
# The gains in cross-validated accuracy that it takes to remove the mean pose, or to leave views alone.
# The first is just above the noise on the development sets; the second forgoes other camera angles.
_POSE_MARGIN, _VIEW_MARGIN = 0.01, 0.03


class SkeletonClassifier(ClassifierMixin, BaseEstimator):
    """`MotionFeatures`, then DA-DTW without pre-aligning. Make one with `make_classifier`.

    `fit` settles two things by cross-validation on its own clips: how much of the mean pose to remove,
    and whether the classes differ by the way they face, so that views must not be aligned.

    Attributes
    ----------
    features_, classifier_ : the fitted steps.
    """

    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton

    def fit(self, X: Any, y: Any) -> Self:
        clips = check_clips(X, len(self.skeleton.joints))
        labels = check_labels(y, len(clips))
        self.features_ = self._choose(clips, labels)
        self.classifier_ = DADTWClassifier(prealign=False).fit(self.features_.fit_transform(clips), labels)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Add clips, of known or new classes. The encoding stays as `fit` left it."""
        if not hasattr(self, "classifier_"):
            return self.fit(X, y)
        self.classifier_.partial_fit(self._encode(X), y)
        return self

    @property
    def classes_(self) -> np.ndarray:
        return self.classifier_.classes_

    def predict(self, X: Any) -> np.ndarray:
        encoded = self._encode(X)
        return self.classifier_.predict(encoded)

    def class_distances(self, X: Any) -> np.ndarray:
        encoded = self._encode(X)
        return self.classifier_.class_distances(encoded)

    def explain(self, clip: Any, label: Any = None) -> tuple[Match, np.ndarray]:
        """How a raw clip matches a class (by default, the predicted one), and each step's cost at each joint."""
        encoded = self._encode([clip])
        match = self.classifier_.explain(encoded[0], label)
        return match, self.features_.joint_costs(match.residuals)

    def _encode(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "classifier_")
        return self.features_.transform(X)

    def _choose(self, clips: list[np.ndarray], labels: np.ndarray) -> MotionFeatures:
        members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        members = [m[:: -(-len(m) // _MOST_PER_CLASS)] for m in members if len(m) >= _FOLDS]
        if len(members) < 2:
            return MotionFeatures(self.skeleton)
        # Contiguous blocks of each class: neighbouring clips tend to be one person's.
        used, folds = np.concatenate(members), np.concatenate([np.arange(len(m)) * _FOLDS // len(m) for m in members])

        def merit(**settings: Any) -> float:
            X = MotionFeatures(self.skeleton, **settings).fit_transform([clips[n] for n in used])
            return _soft_accuracy(X, labels[used], folds)

        merits = [merit(mean_pose=share) for share in MEAN_POSES]
        best = int(np.argmax(merits)) if max(merits) > merits[0] + _POSE_MARGIN else 0
        align_view = merit(mean_pose=MEAN_POSES[best], align_view=False) < merits[best] + _VIEW_MARGIN
        return MotionFeatures(self.skeleton, mean_pose=MEAN_POSES[best], align_view=bool(align_view))


def _soft_accuracy(X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> float:
    """Cross-validated accuracy in which near ties count about a half: far less noisy than the hard one."""
    margins = []
    for fold in range(_FOLDS):
        model = DADTWClassifier(prealign=False).fit(X[folds != fold], y[folds != fold])
        distances = model.class_distances(X[folds == fold]) + 1e-9
        own = model.classes_ == y[folds == fold, None]
        margins.append(np.log(np.where(own, np.inf, distances).min(axis=1) / distances[own]))
    return float(expit(np.concatenate(margins) / 0.05).mean())


def make_classifier(skeleton: Skeleton) -> SkeletonClassifier:
    """The recommended classifier, from raw clips in any unit of length to labels."""
    return SkeletonClassifier(skeleton)
