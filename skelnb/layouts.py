"""The skeletons of the benchmarks. Names are listed with commas, from the trunk outwards."""

from itertools import pairwise

from .skeleton import Skeleton

SIDES = ("left", "right")


def sided(side: str, names: str) -> list[str]:
    return [f"{side} {name}" for name in names.split(",")]


def paired(names: str) -> list[str]:
    return [f"{side} {name}" for name in names.split(",") for side in SIDES]


def both_sides(names: str, sides: tuple[str, ...] = SIDES) -> list[str]:
    return [name for side in sides for name in sided(side, names)]


def limbs(root: str, names: str) -> list[list[str]]:
    return [[root, *sided(side, names)] for side in SIDES]


def body(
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
    parts = [sided("left", leg)[::-1], sided("left", arm), trunk, sided("right", arm)[::-1], sided("right", leg)]
    return Skeleton(order, [order.index(parent[name]) if name in parent else -1 for name in order], parts, center, up)


ARM = "shoulder,elbow,wrist,hand"
LEG = "hip,knee,ankle,foot"
ARMS = both_sides(ARM)
LEGS = both_sides(LEG)
_SPINE = ["hip centre", "spine", "shoulder centre", "head"]
LIMBS = limbs("shoulder centre", ARM) + limbs("hip centre", LEG)


def _kinect(order: list[str]) -> Skeleton:
    return body(order, _SPINE[::-1], [_SPINE, *LIMBS], ARM, LEG)


KINECT_V1 = _kinect(_SPINE + ARMS + LEGS)
UTD_MHAD = _kinect(_SPINE[::-1] + ARMS + LEGS)
MSR_ACTION3D = _kinect(
    [*paired("shoulder"), "shoulder centre", "spine", *paired("hip"), "hip centre"]
    + [*paired("elbow,wrist,hand,knee,ankle,foot"), "head"]
)

_MHAD_ARM = "shoulder,elbow,wrist"
_MHAD_LEG = "hip,knee,ankle,toe"
MHAD_16 = body(
    ["hip centre", *both_sides(_MHAD_LEG), "neck", *both_sides(_MHAD_ARM)],
    ["neck", "hip centre"],
    [["hip centre", "neck"], *limbs("hip centre", _MHAD_LEG), *limbs("neck", _MHAD_ARM)],
    _MHAD_ARM,
    _MHAD_LEG,
)
