"""The skeletons of common sensors and pose estimators."""

from itertools import pairwise

from .skeleton import Skeleton

SIDES = ("left", "right")


def _sided(side: str, names: str) -> list[str]:
    return [f"{side} {name}" for name in names.split(",")]


def _paired(names: str) -> list[str]:
    return [f"{side} {name}" for name in names.split(",") for side in SIDES]


def _both(names: str, sides: tuple[str, ...] = SIDES) -> list[str]:
    return [name for side in sides for name in _sided(side, names)]


def _limbs(root: str, names: str) -> list[list[str]]:
    return [[root, *_sided(side, names)] for side in SIDES]


def _body(
    order: list[str],
    trunk: list[str],
    chains: list[list[str]],
    arm: str,
    leg: str,
    center: list[str] | None = None,
    up: str = "+y",
) -> Skeleton:
    parent = {child: above for chain in chains for above, child in pairwise(chain)}
    # Legs go outermost: the CNN's crops cut an image's edges, and hands matter more than feet.
    parts = [_sided("left", leg)[::-1], _sided("left", arm), trunk, _sided("right", arm)[::-1], _sided("right", leg)]
    return Skeleton(order, [order.index(parent[name]) if name in parent else -1 for name in order], parts, center, up)


_ARM, _LEG = "shoulder,elbow,wrist,hand", "hip,knee,ankle,foot"
_ARMS, _LEGS = _both(_ARM), _both(_LEG)
_SPINE = ["hip centre", "spine", "shoulder centre", "head"]
_LIMBS = _limbs("shoulder centre", _ARM) + _limbs("hip centre", _LEG)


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
# Their y runs down the image.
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
    up="-y",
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
    up="-y",
)

_FINGERS = [
    [f"{finger} {joint}" for joint in ("cmc mcp ip tip" if finger == "thumb" else "mcp pip dip tip").split()]
    for finger in ("thumb", "index finger", "middle finger", "ring finger", "pinky")
]
_HAND = ["wrist", *(name for finger in _FINGERS for name in finger)]
HAND = Skeleton(_HAND, [-1, *(0 if n % 4 == 0 else n for n in range(20))], [["wrist"], *_FINGERS], up="-y")

TWO_HANDS = Skeleton(
    [f"{side} hand {name}" for side in SIDES for name in _HAND],
    [*HAND.parents, *(parent if parent < 0 else parent + 21 for parent in HAND.parents)],
    up="-y",
)

# A hand that is absent throughout a clip has all its joints at the pose's wrist.
_LEFT_LEG, _LEFT_ARM, _TRUNK, _RIGHT_ARM, _RIGHT_LEG = MEDIAPIPE.parts
HOLISTIC = Skeleton(
    MEDIAPIPE.joints + TWO_HANDS.joints,
    MEDIAPIPE.parents
    + [
        MEDIAPIPE.index(f"{side} wrist") if parent < 0 else first + parent
        for side, first in zip(SIDES, (33, 54), strict=True)
        for parent in HAND.parents
    ],
    [_LEFT_LEG, [*_LEFT_ARM, *range(33, 54)], _TRUNK, [*range(74, 53, -1), *_RIGHT_ARM], _RIGHT_LEG],
    MEDIAPIPE.center,
    up="-y",
)

_MHAD_ARM, _MHAD_LEG = "shoulder,elbow,wrist", "hip,knee,ankle,toe"
MHAD_16 = _body(
    ["hip centre", *_both(_MHAD_LEG), "neck", *_both(_MHAD_ARM)],
    ["neck", "hip centre"],
    [["hip centre", "neck"], *_limbs("hip centre", _MHAD_LEG), *_limbs("neck", _MHAD_ARM)],
    _MHAD_ARM,
    _MHAD_LEG,
)

_AZURE_ARM = "clavicle,shoulder,elbow,wrist,hand,hand tip,thumb"
_AZURE_SPINE = ["pelvis", "spine navel", "spine chest", "neck"]
AZURE_KINECT = _body(
    [*_AZURE_SPINE, *_both(_AZURE_ARM), *_both(_LEG), "head", "nose", *_both("eye,ear")],
    ["left ear", "left eye", "nose", "right eye", "right ear", "head", *_AZURE_SPINE[::-1]],
    [
        [*_AZURE_SPINE, "head"],
        *(["head", name] for name in ["nose", *_both("eye,ear")]),
        *_limbs("spine chest", "clavicle,shoulder,elbow,wrist,hand,hand tip"),
        *(_sided(side, "wrist,thumb") for side in SIDES),
        *_limbs("pelvis", _LEG),
    ],
    _AZURE_ARM,
    _LEG,
    up="-y",
)

_POSE_ARM, _POSE_LEG, _FOOT = "shoulder,elbow,wrist", "hip,knee,ankle", "big toe,small toe,heel"
_POSE_HEAD = ["left ear", "left eye", "nose", "right eye", "right ear", "neck"]
_POSE_TOP = [["neck", "nose"], *_limbs("nose", "eye,ear"), *_limbs("neck", _POSE_ARM)]
_POSE_ARMS, _POSE_LEGS = _both(_POSE_ARM, SIDES[::-1]), _both(_POSE_LEG, SIDES[::-1])
_POSE_FACE = ["right eye", "left eye", "right ear", "left ear"]
OPENPOSE_25 = _body(
    ["nose", "neck", *_POSE_ARMS, "mid hip", *_POSE_LEGS, *_POSE_FACE, *_both(_FOOT)],
    [*_POSE_HEAD, "mid hip"],
    [
        ["mid hip", "neck"],
        *_POSE_TOP,
        *_limbs("mid hip", _POSE_LEG),
        *(_sided(side, tip) for side in SIDES for tip in ("ankle,big toe,small toe", "ankle,heel")),
    ],
    _POSE_ARM,
    f"{_POSE_LEG},{_FOOT}",
    up="-y",
)
OPENPOSE_18 = _body(
    ["nose", "neck", *_POSE_ARMS, *_POSE_LEGS, *_POSE_FACE],
    _POSE_HEAD,
    [*_POSE_TOP, *_limbs("neck", _POSE_LEG)],
    _POSE_ARM,
    _POSE_LEG,
    center=_paired("hip"),
    up="-y",
)

LAYOUTS = {
    "kinect-v1": KINECT_V1,
    "kinect-v2": KINECT_V2,
    "azure-kinect": AZURE_KINECT,
    "mediapipe": MEDIAPIPE,
    "mediapipe-hand": HAND,
    "mediapipe-two-hands": TWO_HANDS,
    "mediapipe-holistic": HOLISTIC,
    "coco-17": COCO_17,
    "openpose-25": OPENPOSE_25,
    "openpose-18": OPENPOSE_18,
}
