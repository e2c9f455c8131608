import numpy as np
import pytest

from skelnb import Skeleton
from skelnb.layouts import KINECT_V1
from skelnb.toolkit.trackers import HAND, HOLISTIC, KINECT_V2, LAYOUTS, MEDIAPIPE


@pytest.mark.parametrize(
    "pair", ["LeftArm RightArm", "hip_l hip_r", "LASI RASI", "heel.L heel.R", "lShldr rShldr", "ElbowLeft ElbowRight"]
)
def test_mirror_knows_the_usual_spellings(pair):
    assert Skeleton.points(["pelvis", *pair.split(), "left over"]).mirror == [0, 2, 1, 3]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_layout_mirrors_every_sided_joint(layout):
    swapped = [name.replace("left", "_").replace("right", "left").replace("_", "right") for name in layout.joints]
    assert [layout.joints[joint] for joint in layout.mirror] == swapped


def test_hands_need_fingers():
    assert HAND.hands == [list(range(21))] and MEDIAPIPE.hands == KINECT_V2.hands == []
    assert HOLISTIC.hands == [list(range(33, 54)), list(range(54, 75))]
    assert [HOLISTIC.joints[HOLISTIC.parents[hand[0]]] for hand in HOLISTIC.hands] == ["left wrist", "right wrist"]


def test_a_pickle_without_an_up_axis_equals_its_layout():
    old = Skeleton.__new__(Skeleton)
    old.__setstate__({name: getattr(KINECT_V1, name) for name in ("joints", "parents", "parts", "center")})
    assert old == KINECT_V1 and (old.up, KINECT_V1.up, MEDIAPIPE.up) == (None, "+y", "-y")
    with pytest.raises(ValueError, match="signed axis"):
        Skeleton(["a"], [-1], up="y")


def test_reordering_twice_gives_the_same_skeleton():
    order = np.random.default_rng(0).permutation(20)
    assert KINECT_V1.reordered(order).reordered(np.argsort(order)) == KINECT_V1 != KINECT_V1.reordered(order)
