"""The skeletons of the sensors and pose estimators that users record with."""

from ..layouts import ARM, ARMS, KINECT_V1, LEG, LEGS, LIMBS, SIDES, body, both_sides, limbs, paired, sided
from ..skeleton import Skeleton

_SPINE_V2 = ["hip centre", "spine", "shoulder centre", "neck", "head"]
KINECT_V2 = body(
    ["hip centre", "spine", "neck", "head", *ARMS, *LEGS, "shoulder centre"]
    + [name for side in SIDES for name in sided(side, "hand tip,thumb")],
    _SPINE_V2[::-1],
    [_SPINE_V2, *LIMBS, *(sided(side, tip) for side in SIDES for tip in ("hand,hand tip", "wrist,thumb"))],
    ARM + ",hand tip,thumb",
    LEG,
)

# Pose estimators give no spine, so the tree hangs from the left hip and the origin lies between the hips.
# Their y runs down the image.
_FRAME = [
    ["left hip", "right hip"],
    ["left shoulder", "nose"],
    *(sided(side, limb) for side in SIDES for limb in ("hip,shoulder,elbow,wrist", "hip,knee,ankle")),
]
COCO_17 = body(
    ["nose", *paired("eye,ear,shoulder,elbow,wrist,hip,knee,ankle")],
    ["left ear", "left eye", "nose", "right eye", "right ear"],
    [*_FRAME, *(["nose", *sided(side, "eye,ear")] for side in SIDES)],
    "shoulder,elbow,wrist",
    "hip,knee,ankle",
    center=paired("hip"),
    up="-y",
)

_EYE = "eye inner,eye,eye outer"
_FACE = ["nose", *sided("left", _EYE), *sided("right", _EYE), *paired("ear"), "mouth left", "mouth right"]
_TIPS = ("wrist,pinky", "wrist,index", "wrist,thumb", "ankle,heel,foot index")
MEDIAPIPE = body(
    _FACE + paired("shoulder,elbow,wrist,pinky,index,thumb,hip,knee,ankle,heel,foot index"),
    _FACE,
    [
        *_FRAME,
        *(["nose", *sided(side, _EYE + ",ear")] for side in SIDES),
        *(["nose", f"mouth {side}"] for side in SIDES),
        *(sided(side, tip) for side in SIDES for tip in _TIPS),
    ],
    "shoulder,elbow,wrist,pinky,index,thumb",
    "hip,knee,ankle,heel,foot index",
    center=paired("hip"),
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

_AZURE_ARM = "clavicle,shoulder,elbow,wrist,hand,hand tip,thumb"
_AZURE_SPINE = ["pelvis", "spine navel", "spine chest", "neck"]
AZURE_KINECT = body(
    [*_AZURE_SPINE, *both_sides(_AZURE_ARM), *both_sides(LEG), "head", "nose", *both_sides("eye,ear")],
    ["left ear", "left eye", "nose", "right eye", "right ear", "head", *_AZURE_SPINE[::-1]],
    [
        [*_AZURE_SPINE, "head"],
        *(["head", name] for name in ["nose", *both_sides("eye,ear")]),
        *limbs("spine chest", "clavicle,shoulder,elbow,wrist,hand,hand tip"),
        *(sided(side, "wrist,thumb") for side in SIDES),
        *limbs("pelvis", LEG),
    ],
    _AZURE_ARM,
    LEG,
    up="-y",
)

_POSE_ARM = "shoulder,elbow,wrist"
_POSE_LEG = "hip,knee,ankle"
_FOOT = "big toe,small toe,heel"
_POSE_HEAD = ["left ear", "left eye", "nose", "right eye", "right ear", "neck"]
_POSE_TOP = [["neck", "nose"], *limbs("nose", "eye,ear"), *limbs("neck", _POSE_ARM)]
_POSE_ARMS = both_sides(_POSE_ARM, SIDES[::-1])
_POSE_LEGS = both_sides(_POSE_LEG, SIDES[::-1])
_POSE_FACE = ["right eye", "left eye", "right ear", "left ear"]
OPENPOSE_25 = body(
    ["nose", "neck", *_POSE_ARMS, "mid hip", *_POSE_LEGS, *_POSE_FACE, *both_sides(_FOOT)],
    [*_POSE_HEAD, "mid hip"],
    [
        ["mid hip", "neck"],
        *_POSE_TOP,
        *limbs("mid hip", _POSE_LEG),
        *(sided(side, tip) for side in SIDES for tip in ("ankle,big toe,small toe", "ankle,heel")),
    ],
    _POSE_ARM,
    f"{_POSE_LEG},{_FOOT}",
    up="-y",
)
OPENPOSE_18 = body(
    ["nose", "neck", *_POSE_ARMS, *_POSE_LEGS, *_POSE_FACE],
    _POSE_HEAD,
    [*_POSE_TOP, *limbs("neck", _POSE_LEG)],
    _POSE_ARM,
    _POSE_LEG,
    center=paired("hip"),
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
