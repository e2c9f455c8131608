import made_up
import numpy as np
import pytest

from skelnb import load_dataset
from skelnb.datasets.bvh import read_bvh


@pytest.mark.parametrize("order", ["ZXY", "XYZ", "YZX"])
def test_positions_agree_with_pybvh(tmp_path, order):
    pybvh = pytest.importorskip("pybvh")
    head = made_up.bvh([0] * 5).replace("Zrotation Xrotation Yrotation", " ".join(f"{a}rotation" for a in order))
    rows = made_up.text(np.random.default_rng(0).uniform(-180, 180, (5, 9))).decode()
    (tmp_path / "a.bvh").write_text(text := head[: head.index("1 2 3")] + rows)
    (clip, skeleton), peer = read_bvh(text), pybvh.read_bvh_file(tmp_path / "a.bvh", world_up="+y")
    assert np.allclose(clip, peer.node_positions()) and skeleton.joints == [node.name for node in peer.nodes]


def test_position_channels_take_the_place_of_an_offset(tmp_path):
    text = made_up.bvh([90]).replace("CHANNELS 3", "CHANNELS 6 Xposition Yposition Zposition")
    (tmp_path / "a.BVH").write_text(text.replace("1 2 3 0 0 0", "1 2 3 0 0 0 0 7 0"))
    data = load_dataset(tmp_path)
    assert data.skeleton.parents == [-1, 0, 1] and np.allclose(data.clips, [[1, 2, 3], [1, 9, 3], [1, 19, 3]])


@pytest.mark.parametrize(("old", "new", "cause"), [("Frames: 2", "Frames: 3", "3 frames"), ("}\nM", "M", "brace")])
def test_a_damaged_file_is_refused(old, new, cause):
    with pytest.raises(ValueError, match=cause):
        read_bvh(made_up.bvh([0, 90]).replace(old, new))
