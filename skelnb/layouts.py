"""The skeletons of common sensors and pose estimators."""

from itertools import pairwise

from .skeleton import Skeleton

SIDES = ("left", "right")


def _sided(side: str, names: str) -> list[str]:
    return [f"{side} {name}" for name in names.split(",")]


def _paired(names: str) -> list[str]:
    return [f"{side} {name}" for name in names.split(",") for side in SIDES]


def _body(
    order: list[str], trunk: list[str], chains: list[list[str]], arm: str, leg: str, center: list[str] | None = None
) -> Skeleton:
    parent = {child: above for chain in chains for above, child in pairwise(chain)}
    # Legs go outermost: the CNN's crops cut an image's edges, and hands matter more than feet.
    parts = [_sided("left", leg)[::-1], _sided("left", arm), trunk, _sided("right", arm)[::-1], _sided("right", leg)]
    return Skeleton(order, [order.index(parent[name]) if name in parent else -1 for name in order], parts, center)


_ARM, _LEG = "shoulder,elbow,wrist,hand", "hip,knee,ankle,foot"
_ARMS = _sided("left", _ARM) + _sided("right", _ARM)
_LEGS = _sided("left", _LEG) + _sided("right", _LEG)
_SPINE = ["hip centre", "spine", "shoulder centre", "head"]
_LIMBS = [
    *(["shoulder centre", *_sided(side, _ARM)] for side in SIDES),
    *(["hip centre", *_sided(side, _LEG)] for side in SIDES),
]


def _kinect(order: list[str]) -> Skeleton:
    return _body(order, _SPINE[::-1], [_SPINE, *_LIMBS], _ARM, _LEG)


KINECT_V1 = _kinect(_SPINE + _ARMS + _LEGS)
UTD_MHAD = _kinect(_SPINE[::-1] + _ARMS + _LEGS)
MSR_ACTION3D = _kinect(
    [*_paired("shoulder"), "shoulder centre", "spine", *_paired("hip"), "hip centre"]
    + [*_paired("elbow,wrist,hand,knee,ankle,foot"), "head"]
)

_SPINE_V2 = ["hip centre", "spine", "shoulder centre", "neck", "head"]
KINECT_V2 = _body(
    ["hip centre", "spine", "neck", "head", *_ARMS, *_LEGS, "shoulder centre"]
    + [name for side in SIDES for name in _sided(side, "hand tip,thumb")],
    _SPINE_V2[::-1],
    [_SPINE_V2, *_LIMBS, *(_sided(side, tip) for side in SIDES for tip in ("hand,hand tip", "wrist,thumb"))],
    _ARM + ",hand tip,thumb",
    _LEG,
)

# Pose estimators give no spine, so the tree hangs from the left hip and the origin lies between the hips.
_FRAME = [
    ["left hip", "right hip"],
    ["left shoulder", "nose"],
    *(_sided(side, limb) for side in SIDES for limb in ("hip,shoulder,elbow,wrist", "hip,knee,ankle")),
]
COCO_17 = _body(
    ["nose", *_paired("eye,ear,shoulder,elbow,wrist,hip,knee,ankle")],
    ["left ear", "left eye", "nose", "right eye", "right ear"],
    [*_FRAME, *(["nose", *_sided(side, "eye,ear")] for side in SIDES)],
    "shoulder,elbow,wrist",
    "hip,knee,ankle",
    center=_paired("hip"),
)

_EYE = "eye inner,eye,eye outer"
_FACE = ["nose", *_sided("left", _EYE), *_sided("right", _EYE), *_paired("ear"), "mouth left", "mouth right"]
_TIPS = ("wrist,pinky", "wrist,index", "wrist,thumb", "ankle,heel,foot index")
MEDIAPIPE = _body(
    _FACE + _paired("shoulder,elbow,wrist,pinky,index,thumb,hip,knee,ankle,heel,foot index"),
    _FACE,
    [
        *_FRAME,
        *(["nose", *_sided(side, _EYE + ",ear")] for side in SIDES),
        *(["nose", f"mouth {side}"] for side in SIDES),
        *(_sided(side, tip) for side in SIDES for tip in _TIPS),
    ],
    "shoulder,elbow,wrist,pinky,index,thumb",
    "hip,knee,ankle,heel,foot index",
    center=_paired("hip"),
)

LAYOUTS = {"kinect-v1": KINECT_V1, "kinect-v2": KINECT_V2, "mediapipe": MEDIAPIPE, "coco-17": COCO_17}
