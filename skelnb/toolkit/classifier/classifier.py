"""The recommended classifier. It is ours, not a paper's: notebook 09 teaches each step, and what it gains."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted

from ...checks import check_clips, check_labels
from ...datasets.folds import check_groups
from ...dtw.classifiers import DADTWClassifier, Match
from ...skeleton import Skeleton
from ...stored import Stored
from .evidence import Calibration, Evidence, warped_distances
from .folds import held_out, held_out_scores, make_folds, spread
from .mirroring import confused_classes, has_sides, mirror_clips, sideways_axis, twin_classes
from .motion import MotionFeatures
from .order_free import OrderFreeView, kernel, landmark_weights, ridge_weights
from .tidying import Tidier, trim_idle

ENCODING = {"velocity": 0.2, "travel": 0.4, "mean_pose": 0.5}
_LANDMARKS, _TO_CHOOSE = 1000, 300  # The clips that calibration uses, and that choosing the encoding does.
_BATCH = 256
# Each change to the encoding, and the gain in cross-validated accuracy that it takes. The first forgoes other cameras.
# The last may cost a little: where fingers suffice, the body only adds habits that change with the hand that is used.
_CHANGES: list[tuple[dict[str, Any], float]] = [
    ({"align_view": False}, 0.03),
    ({"fingers": 0.5}, 0.01),
    ({"fingers": 20.0}, -0.01),
]
_HELD = 0.3  # A class that moves less than this is a held pose.
_STILL = 0.3  # A clip stands still if it moves less than this share of what its class's stillest clips do.


class SkeletonClassifier(Stored, ClassifierMixin, BaseEstimator):
    """Kernel ridge regression on an order-free view of each clip, with DA-DTW to settle close calls.

    `make_classifier` describes the parameters.

    Attributes
    ----------
    features_ : the fitted `MotionFeatures`.
    mirrored_ : the classes that were also learned in mirror image.
    """

    classes_: np.ndarray

    def __init__(self, skeleton: Skeleton, mirror: Any = "auto", aspect: Any = None, trim: bool = True):
        self.skeleton = skeleton
        self.mirror = mirror
        self.aspect = aspect
        self.trim = trim

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from clips of (frames, joints, 2 or 3). `groups` names their performers, for calibration."""
        clips = check_clips(X, self.skeleton)
        labels = check_labels(y, len(clips))
        groups = check_groups(groups, len(clips))
        self._wanted_mirrors(np.unique(labels))
        tidier = Tidier.of(clips, self.skeleton, self.aspect)
        clips = tidier.tidy(clips, self.aspect, self.trim, training=True)
        mirrors = (
            has_sides(self.skeleton)
            if isinstance(self.mirror, str)
            else bool(np.size(self.mirror) and self.mirror is not False)
        )
        self.tidier_, self.sideways_ = tidier, sideways_axis(clips, self.skeleton) if mirrors else None
        few = spread(labels, _TO_CHOOSE)
        settings = self._choose([clips[n] for n in few], labels[few], groups[few])
        self.features_ = MotionFeatures(self.skeleton, **settings).fit(self._sides([clips[n] for n in few]))
        return self._learn(self._encode_sides(clips), labels, groups)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, groups: Any = None) -> Self:
        """Add clips, of known or new classes. The encoding stays as `fit` left it. `classes` is not needed."""
        if not hasattr(self, "features_"):
            return self.fit(X, y, groups)
        clips = self.tidier_.tidy(X, self.aspect, self.trim)
        labels = check_labels(y, len(clips))
        unique_labels(np.repeat(self.classes_, 3), np.repeat(labels, 3))  # Refuses numbers beside names.
        groups = np.concatenate([self.groups_, check_groups(groups, len(clips))])
        examples = np.concatenate([self.examples_, self._encode_sides(clips)])
        return self._learn(examples, np.concatenate([self.classes_[self.targets_], labels]), groups)

    def predict(self, X: Any) -> np.ndarray:
        """The class of each clip. It always names one: see `is_known`."""
        return self.classes_[self._evidence(self.encode(X)).scores.argmax(axis=1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """(clips, classes): the chance of each of `classes_`, given that the clip is of one of them."""
        scores = self._evidence(self.encode(X)).scores
        return softmax(self.calibration_.sharpness * scores, axis=1)

    def is_known(self, X: Any) -> np.ndarray:
        """For each clip, whether it is one of the classes at all. About nine in ten clips that are, pass."""
        return self.assess(X).known.to_numpy()

    def assess(self, X: Any) -> pd.DataFrame:
        """A row for each clip: its `label`, that label's `probability`, and whether it is `known`. It encodes once."""
        Z = self.encode(X)
        evidence = self._evidence(Z, full=True)
        winners = evidence.scores.argmax(axis=1)
        probabilities = softmax(self.calibration_.sharpness * evidence.scores, axis=1)
        moves = _movement(Z) >= self.least_movement_[winners]
        known = moves & (evidence.familiarity(self.calibration_.usual_logs) >= self.calibration_.threshold)
        return pd.DataFrame({"label": self.classes_[winners], "probability": probabilities.max(axis=1), "known": known})

    def class_distances(self, X: Any) -> np.ndarray:
        """(clips, classes): DA-DTW's distance to each of `classes_`. The nearest is not always the one predicted."""
        Z = self.encode(X)
        return np.transpose([warped_distances(Z, self._examples(c)) for c in range(len(self.classes_))])

    def ridge_scores(self, X: Any) -> np.ndarray:
        """(clips, classes): the order-free view's own vote, near 1 for a sure class and near 0 for the others."""
        return self._ridge(self.encode(X))

    def explain(self, clip: Any, label: Any = None) -> tuple[Match, np.ndarray]:
        """How a raw clip warps onto a class (by default, the predicted one), and each step's cost at each joint.

        The match's `sources` number the training clips in the order given, whether or not they were mirrored.
        """
        x = self.encode([clip])[0]
        label = self.predict([clip])[0] if label is None else label
        if label not in self.classes_:
            raise ValueError(f"No class {label!r}. The classes are {self.classes_.tolist()}.")
        c = self.classes_.tolist().index(label)
        sources, examples = np.nonzero(self.used_ & (self.targets_ == c)[:, None])[0], self._examples(c)
        match = DADTWClassifier(prealign=False, search="brute").fit(examples, [label] * len(examples)).explain(x)
        match = match._replace(sources=sources[match.sources])
        return match, self.features_.joint_costs(match.residuals)

    def encode(self, X: Any) -> np.ndarray:
        """(clips, M, features): raw clips as the classifier sees them."""
        check_is_fitted(self, "features_")
        # Checked whole: trimming may leave only a tracking failure, which looks like joints in another order.
        clips = self.features_.check(self.tidier_.tidy(X, self.aspect, trim=False))
        return self.features_.encode_checked([trim_idle(c, self.tidier_.hands) for c in clips] if self.trim else clips)

    def _sides(self, clips: list[np.ndarray]) -> list[np.ndarray]:
        return clips if self.sideways_ is None else clips + mirror_clips(clips, self.skeleton, self.sideways_)

    def _encode_sides(self, clips: list[np.ndarray]) -> np.ndarray:
        """(clips, 1 or 2, M, features): each clip, and its mirror image if any class may need one."""
        shape = (1 if self.sideways_ is None else 2, self.features_.n_frames, len(self.features_.mean_))
        examples = np.empty((len(clips), *shape), np.float32)
        for rows in _batches(len(clips)):
            Z = self.features_.encode_checked(self._sides(clips[rows]))
            examples[rows] = Z.reshape(shape[0], -1, *shape[1:]).swapaxes(0, 1)
        return examples

    def _choose(self, clips: list[np.ndarray], labels: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
        """The encoding's settings, by the ridge's cross-validated accuracy, in which near ties count about a half."""
        targets = labels[:, None] == np.unique(labels)

        def view(settings: dict[str, Any]) -> tuple[MotionFeatures, np.ndarray]:
            features = MotionFeatures(self.skeleton, **settings)
            return features, OrderFreeView.of(features.fit_transform(clips), features.bone_map())[1]

        def merit(vectors: np.ndarray) -> float:
            scores, held = held_out_scores(kernel(vectors, vectors), targets, folds)
            margins = scores[targets[held]] - scores.max(axis=1, where=~targets[held], initial=-np.inf)
            return float(expit(margins / 0.05).mean()) if len(held) else np.nan

        settings: dict[str, Any] = dict(ENCODING)
        features, vectors = view(settings)
        folds = make_folds(vectors, labels, groups)
        best = merit(vectors)
        for change, margin in _CHANGES:
            applies = features.hands_ if "fingers" in change else features.facing_ is not None
            if applies and best + margin < 1 and (score := merit(view(settings | change)[1])) > best + margin:
                best, settings = score, settings | change
        return settings

    def _wanted_mirrors(self, classes: np.ndarray) -> np.ndarray | None:
        """For each class, whether `mirror` asks for its mirror image. None leaves that to the data."""
        if isinstance(self.mirror, bool | np.bool_):
            return np.full(len(classes), self.mirror)
        if isinstance(self.mirror, str) and self.mirror == "auto":
            return None
        if np.ndim(self.mirror) != 1 or not set(self.mirror) <= set(classes.tolist()):
            raise ValueError(
                f"mirror must be 'auto', True, False or a list of the classes {classes.tolist()}, not {self.mirror!r}."
            )
        return np.isin(classes, self.mirror)

    def _learn(self, examples: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> Self:
        classes, targets = np.unique(labels, return_inverse=True)
        few, sides, clip_shape = spread(labels, _LANDMARKS), examples.shape[1], examples.shape[2:]
        view, vectors = OrderFreeView.of(examples[few].reshape(-1, *clip_shape), self.features_.bone_map())
        K, vectors = kernel(vectors, vectors), vectors.reshape(len(few), sides, -1)
        folds = make_folds(vectors[:, 0], targets[few], groups[few])
        mirrored = np.zeros(len(classes), bool) if sides == 1 else self._wanted_mirrors(classes)
        if mirrored is None:
            mirrored = ~(twin_classes(K, targets[few], folds) | confused_classes(K, targets[few], folds))
        self.classes_, self.targets_, self.groups_, self.examples_ = classes, targets, groups, examples
        self.mirrored_, self.view_ = classes[mirrored], view
        self.used_ = np.c_[np.ones(len(targets), bool), mirrored[targets]][:, :sides]
        self.landmarks_ = vectors[self.used_[few]]
        self.norms_ = np.einsum("nk,nk->n", self.landmarks_, self.landmarks_)
        kept = self.used_[few].ravel()
        K, one_hot = K[np.ix_(kept, kept)], np.eye(len(classes))
        rows, side = np.nonzero(self.used_[few])
        if len(few) == len(labels):
            self.weights_ = ridge_weights(K, one_hot[targets[few[rows]]])
        else:
            clips, sides_used = np.nonzero(self.used_)
            batches = ((clips[batch], sides_used[batch]) for batch in _batches(len(clips), 4 * _BATCH))
            self.weights_ = landmark_weights(K, ((self._kernel(examples[b]), one_hot[targets[b[0]]]) for b in batches))
        self._calibrate(K, few[rows], side, folds[rows])
        movement = _movement(examples[few, 0])
        stillest = np.array([np.quantile(movement[targets[few] == c], 0.1) for c in range(len(classes))])
        self.least_movement_ = np.where(stillest > _HELD, _STILL * stillest, 0)
        return self

    def _calibrate(self, K: np.ndarray, clips: np.ndarray, sides: np.ndarray, folds: np.ndarray) -> None:
        """Classify each fold of the landmarks from the others. K's rows are those clips, on those sides."""
        targets, n_classes = self.targets_[clips], len(self.classes_)
        one_hot = np.eye(n_classes, dtype=bool)[targets]
        ridge, logs, truth = [np.empty((0, n_classes))], [np.empty((0, n_classes))], [targets[:0]]
        for train, held in held_out(one_hot, folds):
            held = held[sides[held] == 0]
            scores = K[np.ix_(held, train)] @ ridge_weights(K[np.ix_(train, train)], one_hot[train])
            members = (train[targets[train] == c] for c in range(n_classes))
            pools = [self.examples_[clips[rows], sides[rows]] for rows in members]
            evidence = Evidence.gather(self.examples_[clips[held], 0], scores, pools.__getitem__, full=True)
            ridge, logs, truth = [*ridge, scores], [*logs, evidence.logs], [*truth, targets[held]]
        self.calibration_ = Calibration.of(Evidence(np.vstack(ridge), np.vstack(logs)), np.concatenate(truth))

    def _examples(self, c: int) -> np.ndarray:
        return self.examples_[self.used_ & (self.targets_ == c)[:, None]]

    def _kernel(self, Z: np.ndarray) -> np.ndarray:
        return kernel(self.landmarks_, self.view_(Z), self.norms_)

    def _ridge(self, Z: np.ndarray) -> np.ndarray:
        return np.vstack([self._kernel(Z[rows]).T @ self.weights_ for rows in _batches(len(Z))])

    def _evidence(self, Z: np.ndarray, full: bool = False) -> Evidence:
        return Evidence.gather(Z, self._ridge(Z), self._examples, full)


def _batches(n: int, size: int = _BATCH) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, n, size))


def _movement(Z: np.ndarray) -> np.ndarray:
    """How far each encoded clip's poses stray from their mean."""
    return np.sqrt(Z[..., : Z.shape[2] // 2 - 1].var(axis=1).sum(axis=1))


def make_classifier(
    skeleton: Skeleton, mirror: Any = "auto", aspect: Any = None, trim: bool = True
) -> SkeletonClassifier:
    """The recommended classifier, from raw clips of (frames, joints, 2 or 3), in any unit of length, to labels.

    Parameters
    ----------
    skeleton : the clips' Skeleton.
    mirror : which classes to learn for either hand. "auto" takes all but those that a mirror turns into one
        another, such as a left and a right punch. Or give True, False or a list of classes.
    aspect : the image's width over its height, such as "16:9", if x and y are shares of its sides, as in MediaPipe.
        For another camera, change it with `set_params`: the model need not be fitted again.
    trim : cut off any standing still at the ends of each clip.

    >>> from skelnb import load_dataset
    >>> data = load_dataset("synthetic", n_classes=3, n_subjects=4)
    >>> model = make_classifier(data.skeleton).fit(data.clips[1:], data.labels[1:], groups=data.subjects[1:])
    >>> model.predict(data.clips[:1]).tolist(), model.is_known(data.clips[:1]).tolist()
    (['wave'], [True])
    """
    return SkeletonClassifier(skeleton, mirror, aspect, trim)
