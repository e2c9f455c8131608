"""How the parts of a model file of format 1 must agree. Those files carry no digest, and these rules never change.

A rule is `attribute:kind`. `*kind` is a list of any length, and `kind;kind` a list of just those. At the end,
`?` allows None, and `~` allows no value at all, as in a model of 0.1. An array's kind is its dtype's letter and its
shape. An axis named in capitals has one length throughout a model, and any other has one length within a part.
"""

import re
from collections import ChainMap
from collections.abc import Iterator, MutableMapping
from math import comb
from types import SimpleNamespace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from ..skeleton import Skeleton

# J joints, D coordinates, M frames, F features, C classes, G groups, N clips, S sides, L landmarks, V view's numbers.
_ENCODER = "skeleton:Skeleton dims_:int proportions_:Proportions~"
_WARPER = (
    "columns_:*str?~ n_frames_:int n_features_in_:int centre_:f[F] classes_:any[C] group_classes_:i[G] search_:part"
)
_NETWORK = "classes_:any[C] mean_:f[60,1,3] scale_:float history_:*dict _weights:*array"
_RULES = {
    "Proportions": "skeleton:Skeleton pose:f[J,D] links:i[k,2] limits:f[k] lengths:f[k] longest:float sizes:f[2]",
    "SkeletonFeatures": f"{_ENCODER} n_frames:int window:int normalize_bones:flag joints_:*int reference_:*int "
    "bone_lengths_:f[J]?",
    "SkeletonImages": f"{_ENCODER} center:flag min_:float max_:float",
    "MotionFeatures": f"{_ENCODER} n_frames:int normalize_bones:flag equalize:flag velocity:float travel:float "
    "mean_pose:float bone_lengths_:f[J] hands_:*list~ finger_scale_:float~ facing_:c[k]? floor_:int;int~ mean_:f[F] "
    "length_:float",
    "DTWNNClassifier": _WARPER,
    "DADTWClassifier": f"{_WARPER} groups_:*Group seed_:int n_modes:int prealign:flag max_iter:int tol:float",
    "Group": "members:i[n] clips:f[n,M,F]",
    "BruteSearch": "starts:i[g] tables:f[M,N,F];f[M,N]",
    "PrunedSearch": "starts:i[g] tables:f[M,N,F];f[M,N,16] axes:f[k,F]",
    "KDTreeSearch": "starts:i[g] tables:f[M,N,F];i[M,N];i[M,N];f[M,N,3] max_checks:int?",
    "NeighbourSearch": "clips:f[G,M,F] sketches:f[G,M,16] axes:f[k,F]",
    "CNNClassifier": f"{_NETWORK} time_flip:flag pooling:str",
    "LocalCNNClassifier": f"{_NETWORK} use_trust:flag",
    "ClassifierOf01": "skeleton:Skeleton features_:MotionFeatures classifier_:DADTWClassifier classes_:any[C]",
    "SkeletonClassifier": "skeleton:Skeleton trim:flag tidier_:Tidier sideways_:int? features_:MotionFeatures "
    "classes_:any[C] targets_:i[N] groups_:any[N] examples_:f[N,S,M,F] mirrored_:any[m] view_:OrderFreeView "
    "used_:b[N,S] landmarks_:f[L,V] norms_:f[L] weights_:f[L,C] calibration_:Calibration least_movement_:f[C]",
    "Tidier": "skeleton:Skeleton pose:f[J,D] hands:*list squares:f[J]? stretches:f[3]? radii:f[3]?",
    "OrderFreeView": "bone_map:f[F,b] bone_length:float joint_axes:f[F,j] bone_axes:f[b,k] centre:f[V] scales:f[V]",
    "Calibration": "usual_logs:f[C] sharpness:float threshold:float",
    # R numbers a tick, T ticks a window, A principal axes.
    "Detector": "skeleton:Skeleton fps:float threshold:float? dims_:int classes_:any[C] encoder_:Encoder rate_:float "
    "lengths_:i[C] lags_:i[T] templates_:Templates mean_:f[R] scale_:f[R] networks_:Network;Network;Network "
    "stillness_:float ceilings_:f[C] threshold_:float",
    "Encoder": "tree:i[J,2] at_origin:b[J] rest:f[J,D] lengths:f[J] center:*int mean:f[F] size:float axes:f[F,A]",
    "Templates": "edges:i[e] points:f[32,A,c] squares:f[32,c]",
    "Network": "weights:f[w,192];f[192,96];f[96,c] biases:f[192];f[96];f[c]",
}
_PLAIN: dict[str, Any] = {
    "int": int | np.integer,
    "float": int | float | np.number,
    "flag": int | np.bool_ | np.integer | None,
    "str": str,
    "list": list,
    "dict": dict,
    "Skeleton": Skeleton,
    "array": np.ndarray,
}
_SKETCH_AXES = 15
_MOST_VIEW_AXES = 40
_CONVOLUTIONS = [(3, 3, 3, 32), (32,), (3, 3, 32, 32), (32,), (3, 3, 32, 64), (64,), (3, 3, 64, 64), (64,)]
_TRUST = [(5, 252, 32), (32,), (1, 3, 64, 32), (32,), (32, 2), (2,)]
_HIDDEN_LAYERS = {
    "CNNClassifier": [*_CONVOLUTIONS, (64, 128), (128,)],
    "LocalCNNClassifier": [*_TRUST, (5, 36, 32), (32,), (5, 180, 32), (32,), (320, 128), (128,), (3, 130, 128), (128,)],
}


def record(kind: str, state: dict[str, Any]) -> SimpleNamespace:
    """A part as the file gives it, before any class of today has seen it."""
    is_of_01 = kind == "SkeletonClassifier" and "classifier_" in state
    return SimpleNamespace(**state, kind="ClassifierOf01" if is_of_01 else kind)


def check(model: Any, shared: dict[str, int]) -> None:
    """Raise a ValueError unless a record, or a pipeline of them, agrees with itself and with the `shared` axes."""
    if isinstance(model, Pipeline):
        for _, step in model.steps:
            if step not in (None, "passthrough"):
                check(step, shared)
        return
    own: dict[str, int] = {}
    for name, kind in (rule.split(":") for rule in _RULES[model.kind].split()):
        value = getattr(model, name, ...)
        is_excused = (value is None and "?" in kind) or (value is ... and "~" in kind)
        if not (is_excused or _fits(value, kind.rstrip("?~"), shared, own)):
            raise ValueError(f"{model.kind}.{name} does not fit the rest")
    if not all(_relations(model, ChainMap(shared, own))):
        raise ValueError(f"the parts of its {model.kind} disagree")


def _fits(value: Any, kind: str, shared: dict[str, int], own: dict[str, int]) -> bool:
    if kind.startswith("*") or ";" in kind:
        if not isinstance(value, list):
            return False
        kinds = [kind[1:]] * len(value) if kind.startswith("*") else kind.split(";")
        return len(kinds) == len(value) and all(_fits(*pair, shared, own) for pair in zip(value, kinds, strict=True))
    if array := re.fullmatch(r"(\w+)\[(.*)\]", kind):
        axes = array[2].split(",")
        if not isinstance(value, np.ndarray) or array[1] not in ("any", value.dtype.kind) or value.ndim != len(axes):
            return False
        return all(
            length == (int(axis) if axis.isdecimal() else (shared if axis.isupper() else own).setdefault(axis, length))
            for axis, length in zip(axes, value.shape, strict=True)
        )
    if isinstance(value, Skeleton) and shared.setdefault("J", len(value.joints)) != len(value.joints):
        return False
    if kind in _PLAIN:
        return isinstance(value, _PLAIN[kind])
    if not isinstance(value, SimpleNamespace) or kind not in ("part", value.kind):
        return False
    check(value, shared)
    return True


def _relations(part: Any, size: MutableMapping[str, int]) -> Iterator[Any]:
    """What shapes alone cannot say. Everything that this yields must be true."""
    if hasattr(part, "dims_"):
        yield size.setdefault("D", part.dims_) == part.dims_
    if hasattr(part, "starts"):
        yield size["g"] == size["G"] + 1 and part.starts[0] == 0 and part.starts[-1] == size["N"]
        yield (np.diff(part.starts) > 0).all()
    match part.kind:
        case "SkeletonFeatures":
            size["F"] = part.window * len(part.joints_) * part.dims_
            yield set(part.joints_ + part.reference_) <= set(range(size["J"]))
        case "MotionFeatures":
            yield size["F"] == (2 * size["J"] + 1) * part.dims_
            yield part.facing_ is None or size["k"] == _count_crossbars(part.skeleton)
        case "DTWNNClassifier" | "DADTWClassifier":
            yield (part.n_frames_, part.n_features_in_) == (size["M"], size["F"])
            yield set(part.group_classes_) == set(range(size["C"])) and (np.diff(part.group_classes_) >= 0).all()
            if part.kind == "DADTWClassifier":
                yield [len(group.members) for group in part.groups_] == np.diff(part.search_.starts).tolist()
        case "PrunedSearch" | "NeighbourSearch":
            yield size["k"] == min(_SKETCH_AXES, size["F"])
        case "CNNClassifier" | "LocalCNNClassifier":
            shapes = [*_HIDDEN_LAYERS[part.kind], (128, size["C"]), (size["C"],)]
            yield [weights.shape for weights in part._weights] == shapes
        case "SkeletonClassifier":
            yield set(part.targets_) == set(range(size["C"])) and part.features_.n_frames == size["M"]
            yield set(part.mirrored_) == set(part.classes_[part.targets_[part.used_[:, 1:].any(axis=1)]])
        case "OrderFreeView":
            yield (size["j"], size["k"]) == (min(_MOST_VIEW_AXES, size["F"]), min(_MOST_VIEW_AXES, size["b"]))
        case "Detector":
            yield size["R"] == size["A"] + 2 * size["C"]
            yield part.templates_.edges.tolist() == [0, *np.cumsum(part.lengths_)]
        case "Templates":
            yield part.edges[-1] == size["c"]
        case "Network":
            yield (size["w"], size["c"]) == (size["R"] * size["T"], size["C"] + 1)


def _count_crossbars(skeleton: Skeleton) -> int:
    names = [name.lower() for name in skeleton.joints]
    torso = [name for name in names if "left" in name and re.search("hip|shoulder|upleg$", name)]
    siblings = sum(comb(skeleton.parents.count(joint), 2) for joint in range(len(names)))
    return sum(name.replace("left", "right") in names for name in torso) or siblings
