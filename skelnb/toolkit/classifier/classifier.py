"""The estimator that `make_classifier` returns. Notebook 14 teaches its steps."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import gen_batches
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted

from ...checks import check_clips, check_labels
from ...datasets.folds import check_groups
from ...dtw.classifiers import DADTWClassifier, Match
from ...skeleton import Skeleton
from ...stored import Stored
from .evidence import Calibration, Evidence, warped_distances
from .folds import anonymous, by_one_person, held_out, held_out_scores, make_folds, spread
from .mirroring import has_sides, mirror_clips, mirrorable_classes, sideways_axis
from .motion import MotionFeatures, movement
from .order_free import OrderFreeView, kernel, landmark_weights, ridge_weights, size_corrections
from .tidying import Tidier

ENCODING = {"velocity": 0.2, "travel": 0.4, "mean_pose": 0.5}
_LANDMARKS = 1000  # The clips that carry the ridge's weights, and that calibration holds out.
_TEMPLATES = 32  # The landmarks of each class that DA-DTW warps onto.
_TO_CHOOSE = 300  # The clips that the encoding is chosen and fitted on.
_BATCH = 256
# Each change to the encoding, and the gain in cross-validated accuracy that it takes. The first forgoes other cameras.
# The last may cost a little: where fingers suffice, the body only adds habits that change with the hand that is used.
_CHANGES = [("align_view", False, 0.03), ("fingers", 0.5, 0.01), ("fingers", 20.0, -0.01)]
_NEAR_TIE = 0.05  # Ridge scores this close count as about half a right answer.
_HELD = 0.3  # A class that moves less than this is a held pose.
_STILL = 0.3  # A clip stands still if it moves less than this share of what its class's stillest clips do.


class SkeletonClassifier(Stored, ClassifierMixin, BaseEstimator):
    """Kernel ridge regression on each clip's second moments, with DA-DTW to settle close calls. See `make_classifier`.

    Attributes
    ----------
    features_ : the fitted `MotionFeatures`.
    mirrored_ : the classes that were also learned in mirror image.
    examples_ : (clips, sides, M, features), each training clip encoded, and its mirror image if any class may need it.
    used_, templates_ : (clips, sides), the examples that the ridge learned from, and those that `predict` warps onto.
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
        wanted = self._wanted_mirrors(np.unique(labels))
        self.tidier_ = Tidier.of(clips, self.skeleton, self.aspect)
        clips = self.tidier_.clean(self.tidier_.rescale(clips, self.aspect, training=True), self.trim)
        mirrors = has_sides(self.skeleton) if wanted is None else wanted.any()
        self.sideways_ = sideways_axis(clips, self.skeleton) if mirrors else None
        few = spread(labels, _TO_CHOOSE)
        sample = [clips[n] for n in few]
        self.features_ = MotionFeatures(self.skeleton, **self._choose(sample, labels[few], groups[few]))
        self.features_.fit_checked(self._sides(sample))
        return self._learn(self._encode_sides(clips), labels, groups)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, groups: Any = None) -> Self:
        """Add clips, of known or new classes. The encoding stays as `fit` left it. `classes` is not needed."""
        if not hasattr(self, "features_"):
            return self.fit(X, y, groups)
        clips = self._tidy(X)
        labels = check_labels(y, len(clips))
        unique_labels(np.repeat(self.classes_, 3), np.repeat(labels, 3))  # Refuses numbers beside names.
        groups = anonymous(np.concatenate([self.groups_, check_groups(groups, len(clips))]))
        examples = np.concatenate([self.examples_, self._encode_sides(clips)])
        return self._learn(examples, np.concatenate([self.classes_[self.targets_], labels]), groups)

    def predict(self, X: Any) -> np.ndarray:
        """The class of each clip. It always names one: see `is_known`."""
        winners = self._evidence(self.encode(X)).scores.argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> np.ndarray:
        """(clips, classes): the probability of each of `classes_`, given that the clip is of one of them."""
        evidence = self._evidence(self.encode(X))
        return self.calibration_.probabilities(evidence)

    def is_known(self, X: Any) -> np.ndarray:
        """For each clip, whether it is one of the classes at all. It aims to keep nine in ten that are."""
        return self.assess(X).known.to_numpy(copy=True)

    def assess(self, X: Any) -> pd.DataFrame:
        """A row for each clip: its `label`, that label's `probability`, and whether it is `known`. It encodes once."""
        Z = self.encode(X)
        evidence = self._evidence(Z, self.calibration_.n_warped)
        winners = evidence.scores.argmax(axis=1)
        probability = self.calibration_.probabilities(evidence).max(axis=1)
        known = self.calibration_.familiarity(evidence) >= self.calibration_.threshold - self.calibration_.allowance
        known &= movement(Z) >= self.least_movement_[winners]
        return pd.DataFrame({"label": self.classes_[winners], "probability": probability, "known": known})

    def class_distances(self, X: Any) -> np.ndarray:
        """(clips, classes): DA-DTW's distance to each of `classes_`. The nearest is not always the one predicted."""
        Z = self.encode(X)
        return np.transpose([warped_distances(Z, self._of_class(c, self.used_)) for c in range(len(self.classes_))])

    def ridge_scores(self, X: Any) -> np.ndarray:
        """(clips, classes): the ridge's own vote, near 1 for a sure class and near 0 for the others."""
        return self._ridge(self.encode(X))

    def explain(self, clip: Any, label: Any = None) -> tuple[Match, np.ndarray]:
        """How a raw clip warps onto a class (by default, the predicted one), and each step's cost at each joint.

        The match's `sources` number the training clips in the order given, whether or not they were mirrored.
        """
        Z = self.encode([clip])
        label = self.classes_[self._evidence(Z).scores.argmax()] if label is None else label
        if label not in self.classes_:
            raise ValueError(f"No class {label!r}. The classes are {self.classes_.tolist()}.")
        sources, sides = np.nonzero(self.used_ & (self.classes_[self.targets_] == label)[:, None])
        warping = DADTWClassifier(prealign=False, search="brute")
        match = warping.fit(self.examples_[sources, sides], [label] * len(sources)).explain(Z[0])
        return match._replace(sources=sources[match.sources]), self.features_.joint_costs(match.residuals)

    def encode(self, X: Any) -> np.ndarray:
        """(clips, M, features): raw clips as the classifier sees them."""
        check_is_fitted(self, "features_")
        return self.features_.encode_checked(self._tidy(X))

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | ({"groups_": anonymous(self.groups_)} if "groups_" in vars(self) else {})

    def _tidy(self, X: Any) -> list[np.ndarray]:
        pose = self.tidier_.pose
        clips = self.tidier_.rescale(check_clips(X, self.skeleton, pose.shape[1], pose), self.aspect)
        # Checked whole: trimming may leave only a tracking failure, which looks like joints in another order.
        self.features_.proportions_.check_bodies(clips, units=not self.features_.bone_lengths_.any())
        return self.tidier_.clean(clips, self.trim)

    def _sides(self, clips: list[np.ndarray]) -> list[np.ndarray]:
        return clips if self.sideways_ is None else clips + mirror_clips(clips, self.skeleton, self.sideways_)

    def _encode_sides(self, clips: list[np.ndarray]) -> np.ndarray:
        shape = (1 if self.sideways_ is None else 2, self.features_.n_frames, len(self.features_.mean_))
        examples = np.empty((len(clips), *shape), np.float32)
        for rows in gen_batches(len(clips), _BATCH):
            Z = self.features_.encode_checked(self._sides(clips[rows]))
            examples[rows] = Z.reshape(shape[0], -1, *shape[1:]).swapaxes(0, 1)
        return examples

    def _choose(self, clips: list[np.ndarray], labels: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
        """The encoding's settings, by the ridge's cross-validated accuracy."""
        one_hot = labels[:, None] == np.unique(labels)

        def describe(features: MotionFeatures) -> np.ndarray:
            return OrderFreeView.of(features.fit_checked(clips), features.bone_map())[1]

        def accuracy(vectors: np.ndarray) -> float:
            scores, held = held_out_scores(kernel(vectors, vectors), one_hot, folds)
            margins = scores[one_hot[held]] - scores.max(axis=1, where=~one_hot[held], initial=-np.inf)
            return float(expit(margins / _NEAR_TIE).mean()) if len(held) else np.nan

        settings: dict[str, Any] = dict(ENCODING)
        features = MotionFeatures(self.skeleton, **settings)
        vectors = describe(features)
        folds = make_folds(vectors, labels, groups)
        best = accuracy(vectors)
        applies = {"fingers": bool(features.hands_), "align_view": features.facing_ is not None}
        for name, value, gain in _CHANGES:
            if applies[name] and best + gain < 1:
                score = accuracy(describe(MotionFeatures(self.skeleton, **settings).set_params(**{name: value})))
                if score > best + gain:
                    best = score
                    settings[name] = value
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
        n_sides = examples.shape[1]
        mirrored = self._wanted_mirrors(classes) if n_sides == 2 else np.zeros(len(classes), bool)

        # Describe the landmarks, each followed by its mirror image, and see which classes can take theirs.
        few = spread(labels, _LANDMARKS)
        self.view_, vectors = OrderFreeView.of(np.concatenate(examples[few]), self.features_.bone_map())
        K = kernel(vectors, vectors)
        folds = make_folds(vectors[::n_sides], targets[few], groups[few])
        if mirrored is None:
            mirrored = mirrorable_classes(K, targets[few], folds, bool(self.skeleton.hands))

        self.classes_ = classes
        self.mirrored_ = classes[mirrored]
        self.targets_ = targets
        self.groups_ = groups
        self.examples_ = examples
        self.used_ = np.c_[np.ones(len(targets), bool), mirrored[targets]][:, :n_sides]
        templates = few[spread(targets[few], per_class=_TEMPLATES)]
        self.templates_ = self.used_ & np.isin(np.arange(len(targets)), templates)[:, None]

        kept = self.used_[few].ravel()
        K = K[np.ix_(kept, kept)]
        self.landmarks_ = vectors[kept]
        self.norms_ = np.einsum("nk,nk->n", self.landmarks_, self.landmarks_)
        corrections = size_corrections(np.bincount(targets))
        self.weights_ = self._solve(K) * corrections
        rows, sides = np.nonzero(self.used_[few])
        alone = by_one_person(vectors[::n_sides], targets[few], groups[few])
        evidence, truth = self._held_out_evidence(K, few[rows], sides, folds[rows])
        self.calibration_ = Calibration.of(evidence, truth, corrections, alone)
        self.calibration_.allow_for(float(np.median(np.bincount(targets))))
        moved = movement(examples[few, 0])
        stillest = np.array([np.quantile(moved[targets[few] == c], 0.1) for c in range(len(classes))])
        self.least_movement_ = np.where(stillest > _HELD, _STILL * stillest, 0)
        return self

    def _solve(self, K: np.ndarray) -> np.ndarray:
        """The ridge's weights on the landmarks, whose kernel is K. Every example trains them."""
        clips, sides = np.nonzero(self.used_)
        one_hot = np.eye(len(self.classes_))[self.targets_[clips]]
        if len(K) == len(clips):
            return ridge_weights(K, one_hot)
        batches = gen_batches(len(clips), 4 * _BATCH)
        return landmark_weights(K, ((self._kernel(self.examples_[clips[b], sides[b]]), one_hot[b]) for b in batches))

    def _held_out_evidence(
        self, K: np.ndarray, clips: np.ndarray, sides: np.ndarray, folds: np.ndarray
    ) -> tuple[Evidence, np.ndarray]:
        """Each fold's evidence from the others, and its true classes. K's rows are those clips, on those sides."""
        one_hot = np.eye(len(self.classes_), dtype=bool)[self.targets_[clips]]
        ridge, logs = np.full((2, *one_hot.shape), np.nan)
        for train, held in held_out(one_hot, folds):
            held = held[sides[held] == 0]
            corrections = size_corrections(one_hot[train[sides[train] == 0]].sum(axis=0))
            ridge[held] = K[np.ix_(held, train)] @ ridge_weights(K[np.ix_(train, train)], one_hot[train]) * corrections
            templates = self.templates_.copy()
            templates[clips[held]] = False
            pools = [self._of_class(c, templates) for c in range(len(self.classes_))]
            logs[held] = Evidence.gather(self.examples_[clips[held], 0], ridge[held], pools.__getitem__, 1).logs
        tested = np.isfinite(ridge[:, 0])
        return Evidence(ridge[tested], logs[tested]), self.targets_[clips[tested]]

    def _of_class(self, c: int, among: np.ndarray) -> np.ndarray:
        return self.examples_[among & (self.targets_ == c)[:, None]]

    def _kernel(self, Z: np.ndarray) -> np.ndarray:
        return kernel(self.landmarks_, self.view_(Z), self.norms_)

    def _ridge(self, Z: np.ndarray) -> np.ndarray:
        return np.vstack([self._kernel(Z[rows]).T @ self.weights_ for rows in gen_batches(len(Z), _BATCH)])

    def _evidence(self, Z: np.ndarray, n_warped: int = 0) -> Evidence:
        return Evidence.gather(Z, self._ridge(Z), lambda c: self._of_class(c, self.templates_), n_warped)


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
