"""All that skelnb knows of the models that earlier releases stored. They load through here, and answer as they did.

A state is recognised by the attributes that it has, since a model of 0.1 may have been saved again by 0.2.
"""

import inspect
from dataclasses import dataclass
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from ..checks import check_clips
from ..dtw.classifiers import DADTWClassifier, Match
from ..skeleton import Skeleton
from ..stored import Stored
from .classifier import SkeletonClassifier
from .classifier.evidence import Calibration, Evidence
from .classifier.tidying import Tidier, trim_idle

# Where every class that a stored model may hold is today. A model file can make these and no others.
HOMES = {
    name: module
    for module, names in {
        "cnn.architecture": "Architecture",
        "cnn.classifier": "CNNClassifier",
        "cnn.images": "SkeletonImages",
        "dtw.classifiers": "DADTWClassifier DTWNNClassifier Group",
        "dtw.fast.kdtree": "KDTreeSearch",
        "dtw.fast.neighbours": "NeighbourSearch",
        "dtw.fast.pruned": "PrunedSearch",
        "dtw.search": "BruteSearch",
        "features": "SkeletonFeatures",
        "proportions": "Proportions",
        "toolkit.classifier.classifier": "SkeletonClassifier",
        "toolkit.classifier.evidence": "Calibration",
        "toolkit.classifier.motion": "MotionFeatures",
        "toolkit.classifier.order_free": "OrderFreeView",
        "toolkit.classifier.tidying": "Tidier",
        "toolkit.detection.detector": "Detector",
        "toolkit.detection.encoding": "Encoder",
        "toolkit.detection.network": "Ensemble Network",
        "toolkit.detection.stream": "Model",
        "toolkit.detection.templates": "Templates",
        "toolkit.local_cnn": "LocalCNNClassifier",
        "toolkit.migrations": "CalibrationOf02 ClassifierOf01 TidierOf02 Unmeasured",
    }.items()
    for name in names.split()
}


def stored_class(name: str) -> Any:
    """The class of this name, wherever it is today."""
    if name not in HOMES:
        raise AttributeError(f"it asks for a {name!r}, which is no part of a skelnb model")
    return getattr(import_module(f"skelnb.{HOMES[name]}"), name)


class _StoredClasses(Loader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = stored_class


def former_module(name: str) -> ModuleSpec:
    """A stand-in for a module that has moved. It offers the stored classes, and nothing else."""
    return ModuleSpec(name, _StoredClasses())


def upgrade(part: Any) -> None:
    """Give a part of an older model, which has just been loaded, the attributes that make it behave as it did."""
    state = vars(part)
    if isinstance(part, BaseEstimator):  # A parameter's default is what the model did before it had that parameter.
        for name, parameter in inspect.signature(type(part)).parameters.items():
            state.setdefault(name, parameter.default)
    kinds = {cls.__name__ for cls in type(part).__mro__}  # Users may have subclassed ours.
    if "Skeleton" in kinds:
        state.setdefault("up", None)
        state.setdefault("lengths", None)
    if "_WarpingClassifier" in kinds:
        state.setdefault("columns_", None)
    if "CNNClassifier" in kinds and "_weights" in state:
        state["padding_"] = "valid"  # Up to 0.3, every pooling rounded its size down.
    if "MotionFeatures" in kinds and "dims_" in state:
        state.setdefault("hands_", [])
        state.setdefault("scales_travel_", state["dims_"] == 2 or "proportions_" in state)
    if kinds & {"SkeletonFeatures", "SkeletonImages", "MotionFeatures"} and "dims_" in state:
        state.setdefault("proportions_", Unmeasured(state["skeleton"], state["dims_"]))
    if "Detector" in kinds and "threshold_" in state and "model_" not in state:
        _gather_detector(state)
    if "SkeletonClassifier" in kinds and "classifier_" in state:
        part.__class__ = ClassifierOf01
        part.classes_ = part.classifier_.classes_
    if "SkeletonClassifier" in kinds and "used_" in state and "templates_" not in state:
        part.templates_ = part.used_
        part.tidier_.__class__ = TidierOf02
        part.calibration_.__class__ = CalibrationOf02


def _gather_detector(state: dict[str, Any]) -> None:
    """A detector of 0.2 held its parts itself. It treated fingers as any other joints, and confirmed no detection."""
    skeleton = state["skeleton"]
    encoder = state.pop("encoder_")
    vars(encoder).update(skeleton=skeleton, hands=[], fingers=np.zeros(len(skeleton.joints), bool))
    names = ["networks_", "lags_", "mean_", "scale_", "stillness_", "ceilings_"]
    ensemble = stored_class("Ensemble")(*map(state.pop, names))
    parts = [encoder, *map(state.pop, ["rate_", "lengths_", "templates_"]), ensemble]
    state["model_"] = stored_class("Model")(*parts, Unmeasured(skeleton, state.pop("dims_")), classifier=None, sure=0.0)


@dataclass
class Unmeasured(Stored):
    """Takes the place of `Proportions` in an encoder of 0.1, which kept no measurements of its training bodies."""

    skeleton: Skeleton
    dims: int

    def check(self, X: Any, units: bool = True) -> list[np.ndarray]:
        return check_clips(X, self.skeleton, self.dims)


class TidierOf02(Tidier):
    """0.2 smoothed nothing, and undid a stretch for all the clips of a call if most of them had it."""

    def clean(self, clips: list[np.ndarray], trim: bool) -> list[np.ndarray]:
        return [trim_idle(clip, self.hands) if trim else clip for clip in clips]

    def _factors(self, stretches: np.ndarray) -> np.ndarray:
        least, usual, most = self.stretches
        odd = (stretches < min(least / 1.2, usual / 1.5)) | (stretches > max(most * 1.2, usual * 1.5))
        return np.full(len(stretches), np.median(stretches) / usual if odd.mean() > 0.5 else 1)


class CalibrationOf02(Calibration):
    """0.2's familiarity also counted the winner's lead on the runner-up, in ridge score and in distance."""

    n_warped = 2

    def familiarity(self, evidence: Evidence) -> np.ndarray:
        winners = evidence.scores.argmax(axis=1)
        won = np.eye(len(self.usual_logs), dtype=bool)[winners]
        lead = evidence.ridge[won] - evidence.ridge.max(axis=1, where=~won, initial=0)
        nearer = np.minimum(evidence.logs.min(axis=1, where=~won, initial=np.inf) - evidence.logs[won], 2)
        return lead + 0.15 * nearer - 0.35 * (evidence.logs[won] - self.usual_logs[winners])


class ClassifierOf01(SkeletonClassifier):
    """What `make_classifier` gave in 0.1: DA-DTW alone, on `MotionFeatures`. Fitting it again makes it today's."""

    classifier_: DADTWClassifier

    def fit(self, X: Any, y: Any, groups: Any = None) -> Any:
        fitted = SkeletonClassifier(**self.get_params()).fit(X, y, groups)
        self.__class__ = SkeletonClassifier  # type: ignore[assignment]
        self.__dict__ = fitted.__dict__
        return self

    def __sklearn_clone__(self) -> SkeletonClassifier:
        return SkeletonClassifier(**self.get_params())

    def partial_fit(self, X: Any, y: Any, classes: Any = None, groups: Any = None) -> Self:
        self.classes_ = self.classifier_.partial_fit(self.encode(X), y).classes_
        return self

    def encode(self, X: Any) -> np.ndarray:
        return self.features_.transform(X)

    def predict(self, X: Any) -> np.ndarray:
        return self.classifier_.predict(self.encode(X))

    def class_distances(self, X: Any) -> np.ndarray:
        return self.classifier_.class_distances(self.encode(X))

    def explain(self, clip: Any, label: Any = None) -> tuple[Match, np.ndarray]:
        match = self.classifier_.explain(self.encode([clip])[0], label)
        return match, self.features_.joint_costs(match.residuals)

    def _refuse(self, X: Any) -> np.ndarray:
        raise ValueError("This model was saved before skelnb had probabilities or `is_known`. Fit it again.")

    predict_proba = is_known = assess = ridge_scores = _refuse  # type: ignore[assignment]
