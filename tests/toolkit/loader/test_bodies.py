import pickle

import numpy as np
import pandas as pd
import pytest

from skelnb import SkeletonFeatures, load_dataset
from skelnb.toolkit.trackers import COCO_17, HAND, HOLISTIC, KINECT_V1, LAYOUTS, MEDIAPIPE, TWO_HANDS


def in_image(n_joints, dims=3, seed=0):
    """A slowly moving body, in fractions of an image, with z about zero."""
    rng = np.random.default_rng(seed)
    clip = rng.uniform(0.2, 0.8, (n_joints, 3)) + rng.normal(0, 0.004, (12, n_joints, 3)).cumsum(axis=0)
    return (clip - [0, 0, 0.5])[..., :dims]


def wide(clip, joints, axes="xyz"):
    return pd.DataFrame(clip.reshape(len(clip), -1), columns=[f"{joint}_{axis}" for joint in joints for axis in axes])


def scored(clip, *scores):
    return np.dstack([clip, *(np.broadcast_to(score, clip.shape[:2]) for score in scores)])


def holistic_rows(clip, face=0):
    parts = scored(clip[:, :33], 0.9), np.ones((len(clip), face, 3)), clip[:, 33:]
    return np.hstack([part.reshape(len(clip), -1) for part in parts])


@pytest.mark.parametrize("face", [0, 468, 478])
def test_holistic_keeps_its_hands_and_an_absent_one_lies_on_the_wrist(face):
    both, one = in_image(75), in_image(75, seed=1)
    one[:, 33:54] = 0
    rows = [holistic_rows(clip, face) for clip in (both, one)]
    one[:, 33:54] = one[:, [MEDIAPIPE.index("left wrist")]]
    data = load_dataset(rows)
    assert data.skeleton == HOLISTIC and np.array_equal(data.clips, [both, one])
    assert np.array_equal(load_dataset(rows, skeleton="mediapipe").clips, [both[:, :33], one[:, :33]])


def test_holistic_by_name_in_a_wide_or_long_table():
    clip, groups = in_image(543), {"face": 468, "left_hand": 21, "pose": 33, "right_hand": 21}
    points = [(group, n) for group, size in groups.items() for n in range(size)]
    wanted = clip[:, np.r_[489:522, 468:489, 522:543]]
    index = pd.MultiIndex.from_tuples([(f, *p) for f in range(12) for p in points], names=["frame", "type", "landmark"])
    data = load_dataset(pd.DataFrame(clip.reshape(-1, 3), index, list("xyz")))
    assert data.skeleton == HOLISTIC and np.array_equal(data.clips[0], wanted) and "face" in data.note
    data = load_dataset(wide(clip, [f"{group}_{n}" for group, n in points]))
    assert len(data.skeleton.bones) == 74 and np.array_equal(HOLISTIC.arranged(data.clips[0]), wanted)


def test_a_named_pose_with_numbered_hands():
    joints = MEDIAPIPE.joints + [f"{side}_hand_{n}" for side in ("left", "right") for n in range(21)]
    assert load_dataset(wide(in_image(75), joints)).skeleton == HOLISTIC


def test_one_hand_and_two():
    assert load_dataset([in_image(21).reshape(12, 63)]).skeleton == HAND
    assert not load_dataset([in_image(21) * 170]).skeleton.bones  # A suit of 21 markers, in centimetres.
    both, one = in_image(42), in_image(42, seed=1)
    one[:, :21] = 0
    data = load_dataset([both, one])
    assert data.skeleton == TWO_HANDS and (data.clips[1][:, :21] == one[:, [21]]).all()


@pytest.mark.parametrize(
    ("layout", "scores", "dims"),
    [("mediapipe", [0.9], None), ("mediapipe", [0.9, 0.8], None), ("coco-17", [0.9], 2), ("mediapipe-hand", [0], None)],
)
def test_scores_beside_unnamed_coordinates(layout, scores, dims):
    clip = in_image(len(LAYOUTS[layout].joints), dims or 3)
    assert np.array_equal(load_dataset([scored(clip, *scores).reshape(12, -1)], dims=dims).clips[0], clip)


def test_tracking_states_and_quaternions_beside_unnamed_coordinates():
    clip, states = in_image(25) * 4 - 1, np.random.default_rng(0).integers(1, 3, (12, 25))
    for extras in ([states], [0.6, 0, 0, -0.8]):
        assert np.array_equal(load_dataset([scored(clip, *extras).reshape(12, -1)]).clips[0], clip)


@pytest.mark.parametrize("unit", [1, 640])
def test_a_confidence_is_not_taken_for_depth(unit):
    clip = scored(in_image(17, 2) * unit, np.random.default_rng(0).uniform(0.7, 1.02, (12, 17)))
    for source in ([clip], [clip.reshape(12, 51)]):
        data = load_dataset(source)
        assert np.array_equal(data.clips[0], clip[..., :2]) and data.options == {"dims": 2}
        assert "confidence" in data.note
    with pytest.raises(ValueError, match="confidence.*dims=2"):
        load_dataset(wide(clip, COCO_17.joints))
    assert np.array_equal(load_dataset(wide(clip, COCO_17.joints), dims=2).clips[0], clip[..., :2])


@pytest.mark.parametrize("mark", [[300, 200, 0], [-1, -1, 0.5]])
def test_a_zero_confidence_or_minus_one_marks_a_lost_joint(mark):
    clip = scored(in_image(17, 2) * 640, 0.9)
    clip[5, 9] = mark
    data = load_dataset(wide(clip, COCO_17.joints, ["x", "y", "conf"]))
    assert np.allclose(data.clips[0][5, 9], clip[[4, 6], 9, :2].mean(axis=0)) and data.skeleton == COCO_17


def test_joints_keep_the_order_of_their_columns(toy):
    def saved(order):
        names = ["".join(KINECT_V1.joints[j].title().replace("Centre", "Center").split()) for j in order]
        return [wide(clip[:, order], names) for clip in toy.clips[:6]]

    order = np.random.default_rng(0).permutation(20)
    data = load_dataset(saved(order))
    assert np.array_equal(data.clips[0], toy.clips[0][:, order])
    assert {(order[parent], order[child]) for parent, child in data.skeleton.bones} == set(KINECT_V1.bones)
    # Swapping left and right leaves a credible body, so only the names can tell.
    mirrored = load_dataset(saved(KINECT_V1.mirror)).clips
    features = SkeletonFeatures(data.skeleton).fit(data.clips)
    for clips in (
        mirrored,
        pickle.loads(pickle.dumps(mirrored)),
        load_dataset(saved(range(20)), skeleton=data.skeleton).clips,
    ):
        assert np.array_equal(features.transform(clips), features.transform(data.clips))


def test_files_with_other_joints_are_refused():
    clip = in_image(3)
    with pytest.raises(ValueError, match="clip 1.*lacks c"):
        load_dataset([wide(clip, "abc"), wide(clip, "abd")])


@pytest.mark.parametrize("axes", ["Px Py Pz Qx Qy Qz Qw", "x y z ox oy oz ow", "CameraX CameraY CameraZ ColorX ColorY"])
def test_rotations_and_pixels_beside_positions_are_no_joints(toy, axes):
    clip, axes = toy.clips[0], axes.split()
    data = load_dataset(wide(scored(clip, *[0.5] * (len(axes) - 3)), KINECT_V1.joints, axes))
    assert data.skeleton == KINECT_V1 and np.array_equal(data.clips[0], clip)
    assert len(data.left_out) == 20 * (len(axes) - 3)


def test_a_box_is_no_joint():
    table = wide(in_image(17, 2), COCO_17.joints, "xy")
    for box in ("x1 y1 x2 y2", "bbox_x bbox_y bbox_w bbox_h"):
        assert load_dataset(table.assign(**dict.fromkeys(box.split(), 0.5))).skeleton == COCO_17


def test_a_face_whose_visibility_is_never_filled_in_is_not_lost():
    clip = in_image(501)
    table = wide(scored(clip, np.arange(501) < 33), range(501), "xyzv")
    assert np.array_equal(load_dataset(table).clips[0], clip)


def test_a_long_table_may_lack_joints_and_frame_numbers():
    clip = in_image(33)
    rows = pd.DataFrame(clip.reshape(-1, 3), columns=list("xyz")).assign(landmark=np.tile(range(33), 12))
    data = load_dataset([rows, rows[rows.landmark < 25]])
    assert data.skeleton == MEDIAPIPE and np.allclose(data.clips[0], clip)
    assert np.array_equal(data.clips[1][:, :25], clip[:, :25]) and data.repairs["filled joints"].tolist() == [0, 96]
