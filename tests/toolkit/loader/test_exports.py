"""Made-up recordings, saved as trackers' exports and people's own scripts save them."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from skelnb import load_dataset
from skelnb.toolkit.trackers import AZURE_KINECT, COCO_17, HAND, HOLISTIC, KINECT_V2, MEDIAPIPE, OPENPOSE_25, TWO_HANDS

RNG = np.random.default_rng(0)
FRAMES = np.arange(12)


def moving(n_joints, spread=0.3, centre=(0.5, 0.5, 0)):
    rest = centre + RNG.uniform(-spread, spread, (n_joints, 3))
    return (rest + RNG.normal(0, 0.003, (12, n_joints, 3)).cumsum(axis=0)).round(5)


POSE, FACE, COCO = moving(33), moving(468, 0.05, (0.5, 0.2, 0)), moving(17)[..., :2]
LEFT, RIGHT = moving(21, 0.04, POSE[0, 15] * [1, 1, 0]), moving(21, 0.04, POSE[0, 16] * [1, 1, 0])
HANDS, WHOLE, PIXELS = np.hstack([LEFT, RIGHT]), np.hstack([POSE, LEFT, RIGHT]), (COCO * 640).round(2)
KINECT, AZURE = moving(25, 0.7, (0, 0, 2.5)), (moving(32, 0.7, (0, 0, 2.5)) * 1000).round(2)
MARKERS, BODY_25 = AZURE[:, :3], (moving(25)[..., :2] * 640).round(2)
KINECT_NAMES = (
    "SpineBase SpineMid Neck Head ShoulderLeft ElbowLeft WristLeft HandLeft ShoulderRight ElbowRight WristRight "
    "HandRight HipLeft KneeLeft AnkleLeft FootLeft HipRight KneeRight AnkleRight FootRight SpineShoulder "
    "HandTipLeft ThumbLeft HandTipRight ThumbRight"
).split()
SEEN = "x y z visibility"


def plus(clip, *extras):
    """Further numbers for each joint. None stands for a confidence."""
    scores = np.random.default_rng(1).uniform(0.5, 1, clip.shape[:2]).round(3)
    return np.dstack([clip, *(np.broadcast_to(scores if e is None else e, clip.shape[:2]) for e in extras)])


def flat(*parts):
    return np.hstack([np.reshape(part, (12, -1)) for part in parts])


def names(skeleton):
    return [name.replace(" ", "_") for name in skeleton.joints]


def wide(clip, joints=None, axes="x y z", form="{j}_{a}"):
    joints = range(clip.shape[1]) if joints is None else joints
    return pd.DataFrame(flat(clip), columns=[form.format(j=j, a=a) for j in joints for a in axes.split()])


def long(clip, axes="x y z", **joints):
    keys = {key: np.tile(list(own), 12) for key, own in joints.items()}
    table = pd.DataFrame(clip.reshape(-1, clip.shape[2]), columns=axes.split())
    return pd.DataFrame({"frame": FRAMES.repeat(clip.shape[1]), **keys}).join(table)


def side_by_side(*tables):
    return pd.concat(tables, axis=1)


def lines(rows, sep=","):
    return "".join(sep.join(map(str, row)) + "\n" for row in np.asarray(rows, object))


def by_axis(clip):
    return flat(clip.transpose(0, 2, 1))


def lost(clip, value, frame=0):
    clip = clip.astype(object)
    clip[frame] = value
    return clip


def trc(rows, markers="A\t\t\tB\t\t\tC\t\t"):
    return (
        "PathFileType\t4\t(X/Y/Z)\twalk.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\t"
        f"OrigDataStartFrame\tOrigNumFrames\n60.0\t60.0\t12\t3\tmm\t60.0\t1\t12\nFrame#\tTime\t{markers}\n"
        "\t\tX1\tY1\tZ1\tX2\tY2\tZ2\tX3\tY3\tZ3\n\n" + rows
    )


def vicon(markers=",,Ann:A,,,Ann:B,,,Ann:C,,", rows=None):
    head = f"Trajectories\n100\n{markers}\nFrame,Sub Frame,X,Y,Z,X,Y,Z,X,Y,Z\n,,{','.join(['mm'] * 9)}\n"
    return head + (rows or lines(flat(FRAMES + 1, FRAMES * 0, MARKERS)))


def motive(kinds, joints, measures, axes, rows):
    head = "Format Version,1.23,Take Name,wave,Capture Frame Rate,120.000000,Total Frames in Take,12\n\n"
    ids = [f"{joints.index(joint) + 1}" for joint in joints]
    stack = [["", "Type", *kinds], ["", "Name", *joints], ["", "ID", *ids], ["", "", *measures]]
    return head + lines([*stack, ["Frame", "Time (Seconds)", *axes]]) + lines(flat(FRAMES, FRAMES / 120, *rows))


def dlc(clip, axes, index=FRAMES, parts="abc"):
    levels = pd.MultiIndex.from_product([["net"], list(parts), axes.split()], names=["scorer", "bodyparts", "coords"])
    return pd.DataFrame(flat(clip), index, levels).to_csv()


def openpose(clip, **others):
    people = [{"person_id": [-1], "pose_keypoints_2d": frame.ravel().tolist(), **others} for frame in plus(clip, None)]
    return [json.dumps({"version": 1.3, "people": [person]}) for person in people]


def ntu(clip, ids):
    frames = (f"1\n{body} 0 1 1 1 1 0 0.1 0.1 2\n25\n{lines(frame, ' ')}" for body, frame in zip(ids, clip))
    return "12\n" + "".join(frames)


def bvh(rig):
    return (
        f"HIERARCHY\nROOT {rig}Hips\n{{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n"
        "End Site\n{\nOFFSET 0 1 0\n}\n}\nMOTION\nFrames: 2\nFrame Time: 0.1\n1 2 3\n4 5 6\n"
    )


def save(root, files):
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            np.save(path, content)
        elif path.suffix == ".xlsx":
            content.to_excel(path)
        else:
            path.write_text(content if isinstance(content, str) else content.to_csv(index=False), "utf-8")
    return root / next(iter(files)) if len(files) == 1 else root


def load(root, content, **options):
    name = "clip.npy" if isinstance(content, np.ndarray) else "clip.csv"
    return load_dataset(save(root, content if isinstance(content, dict) else {name: content}), **options)


POSE_4, STILL = plus(POSE, None), (1, 0, 0, 0)
ONE_CLIP = {  # What is saved; then the clip, its skeleton (None for bare points), and any options.
    "the pose out of 501 points": (
        lambda: wide(np.hstack([POSE_4, plus(FACE, 0)]), range(1, 502), "x y z v", "{a}{j}"),
        POSE,
        MEDIAPIPE,
        {"skeleton": "mediapipe"},
    ),
    "holistic, numbered on": (
        lambda: wide(np.hstack([POSE_4, plus(np.hstack([FACE, HANDS]), 0)]), range(1, 544), "x y z v", "{a}{j}"),
        WHOLE,
        HOLISTIC,
    ),
    "face first": (lambda: flat(FACE, POSE_4, HANDS), WHOLE, HOLISTIC),
    "hands first": (lambda: flat(HANDS, POSE_4), WHOLE, HOLISTIC),
    "hands, pose, face": (lambda: flat(HANDS, POSE_4, FACE), WHOLE, HOLISTIC),
    "pose, hands, face": (lambda: flat(POSE_4, HANDS, FACE), WHOLE, HOLISTIC),
    "pose and face": (lambda: flat(POSE_4, FACE), POSE, MEDIAPIPE),
    "543 points, face first": (lambda: np.hstack([FACE, LEFT, POSE, RIGHT]), WHOLE, HOLISTIC, {"skeleton": HOLISTIC}),
    "1,629 numbers": (lambda: flat(POSE, FACE, HANDS), WHOLE, HOLISTIC),
    "225 numbers": (lambda: flat(WHOLE), WHOLE, HOLISTIC),
    "225 numbers, hands first": (lambda: flat(HANDS, POSE), WHOLE, HOLISTIC, {"skeleton": "mediapipe-holistic"}),
    "an axis for the hands": (lambda: HANDS.reshape(12, 2, 21, 3), HANDS, TWO_HANDS),
    "hands in turn without frames": (
        lambda: pd.concat([wide(LEFT).assign(hand="Left"), wide(RIGHT).assign(hand="Right")]).sort_index(),
        "take turns by column 'hand'",
    ),
    "people in turn without frames": (
        lambda: pd.concat(wide(MARKERS + n).assign(id=n) for n in (1, 2)).sort_index(kind="stable"),
        "take turns by column 'id'",
    ),
    "a passer-by": (
        lambda: pd.concat(wide(MARKERS).assign(frame=FRAMES, person=n)[: 12 - 10 * n] for n in (0, 1)).sort_values(
            "frame"
        ),
        "several people",
    ),
    "columns for each frame": (lambda: wide(WHOLE[:, :24], [f"f{n // 3}_j{n % 3}" for n in range(24)]), "whole clip"),
    "images in lexical order": (
        lambda: wide(MARKERS, "abc").assign(image=[f"{n}.jpg" for n in FRAMES]).sort_values("image"),
        MARKERS,
        None,
    ),
    "long, with wx": (lambda: long(np.dstack([POSE, POSE - 0.5]), "x y z wx wy wz", lm=range(33)), POSE, MEDIAPIPE),
    "Excel's thousands": (lambda: wide(MARKERS, "abc").map("{:,.2f}".format), MARKERS, None),
    "Excel's thousands in German": (
        lambda: wide(MARKERS, "abc").map(lambda v: f"{v:,.2f}".translate(str.maketrans(",.", ".,"))).to_csv(sep=";"),
        MARKERS,
        None,
    ),
    "Vicon's angles": (lambda: vicon(",,Ann:A,,,Ann:B,,,Ann:LHipAngles,,"), MARKERS[:, :2], None),
    "Vicon's velocities": (
        lambda: vicon(",,Ann:A,,,Ann:B,,,,,").replace("Z,X,Y,Z\n", "Z,X',Y',Z'\n"),
        MARKERS[:, :2],
        None,
    ),
    "NTU's id changes": (lambda: {"a.skeleton": ntu(KINECT, FRAMES // 8)}, KINECT, KINECT_V2),
    "42 numbered points": (lambda: wide(HANDS, form="{a}{j}"), HANDS, TWO_HANDS),
    "75 numbered points": (lambda: wide(WHOLE, form="{a}{j}"), WHOLE, HOLISTIC),
    "126 numbers": (lambda: flat(HANDS), HANDS, TWO_HANDS),
    "99 numbers": (lambda: lines(flat(POSE)), POSE, MEDIAPIPE),
    "63 numbers after a time": (lambda: lines(flat(FRAMES * 33 + 1.7e12, LEFT)), LEFT, HAND, {"columns": {"time": 0}}),
    "every x, then every y": (lambda: by_axis(LEFT), "every x and then every y"),
    "world landmarks": (lambda: flat(plus(POSE - [0.5, 0.5, 0], None)), POSE - [0.5, 0.5, 0], MEDIAPIPE),
    "pose with x, y, visibility": (lambda: wide(plus(POSE[..., :2], None), None, "x y v"), POSE[..., :2], MEDIAPIPE),
    "a hand with a zero visibility": (lambda: flat(plus(LEFT, 0)), LEFT, HAND),
    "enum names": (lambda: wide(POSE_4, names(MEDIAPIPE), SEEN, "PoseLandmark.{j}.{a}"), POSE, MEDIAPIPE),
    "numbers and names": (
        lambda: wide(POSE, [f"{n}_{name}" for n, name in enumerate(names(MEDIAPIPE))]),
        POSE,
        MEDIAPIPE,
    ),
    "image and world": (
        lambda: side_by_side(wide(POSE, names(MEDIAPIPE)), wide(POSE - 0.5, names(MEDIAPIPE), form="{j}_world_{a}")),
        POSE,
        MEDIAPIPE,
    ),
    "fractions and pixels": (
        lambda: long(plus(POSE, POSE[..., 0] * 640, POSE[..., 1] * 480), "x y z x_px y_px", landmark=range(33)),
        POSE,
        MEDIAPIPE,
    ),
    "long, normalised": (lambda: long(POSE, "x_norm y_norm z_norm", landmark=range(33)), POSE, MEDIAPIPE),
    "long, id and name": (
        lambda: long(POSE_4, SEEN, landmark_id=range(33), landmark_name=names(MEDIAPIPE)),
        POSE,
        MEDIAPIPE,
    ),
    "long, plain id and name": (lambda: long(POSE, id=range(33), name=names(MEDIAPIPE)), POSE, MEDIAPIPE),
    "long, hand index and side": (
        lambda: long(
            HANDS, hand_index=[0] * 21 + [1] * 21, handedness=["Left"] * 21 + ["Right"] * 21, landmark=[*range(21)] * 2
        ),
        HANDS,
        TWO_HANDS,
    ),
    "long, hands change places": (
        lambda: long(HANDS, handedness=["Left"] * 21 + ["Right"] * 21, landmark=[*range(21)] * 2).assign(
            hand_index=lambda t: (t.index // 21 + t.frame // 6) % 2
        ),
        HANDS,
        TWO_HANDS,
    ),
    "long, the hand's label": (
        lambda: long(HANDS, label=["Left"] * 21 + ["Right"] * 21, landmark=[*range(21)] * 2),
        HANDS,
        TWO_HANDS,
    ),
    "long, lm_id": (lambda: long(LEFT, lm_id=range(21)), LEFT, HAND),
    "a row for each hand": (
        lambda: pd.concat(
            wide(hand, form="{a}{j}").assign(frame=FRAMES, hand=side)
            for side, hand in (("Left", LEFT), ("Right", RIGHT))
        ).sort_values("frame", kind="stable"),
        HANDS,
        TWO_HANDS,
    ),
    "hands as L and R": (
        lambda: side_by_side(wide(RIGHT, form="R_{a}{j}"), wide(LEFT, form="L_{a}{j}")),
        np.hstack([RIGHT, LEFT]),
        TWO_HANDS.reordered([*range(21, 42), *range(21)]),
    ),
    "hands 1 and 2": (
        lambda: side_by_side(wide(LEFT, form="hand1_{a}{j}"), wide(RIGHT, form="hand2_{a}{j}")),
        HANDS,
        TWO_HANDS,
        {"skeleton": "mediapipe-two-hands"},
    ),
    "named pose, numbered hands": (
        lambda: side_by_side(
            wide(POSE, names(MEDIAPIPE)), wide(LEFT, form="left_hand_{j}_{a}"), wide(RIGHT, form="right_hand_{j}_{a}")
        ),
        WHOLE,
        HOLISTIC,
    ),
    "short rows without a pose": (
        lambda: re.sub(r"\n0,.*", "\n0", wide(POSE).to_csv(index_label="frame")),
        POSE[1:],
        MEDIAPIPE,
    ),
    "nobody at first": (
        lambda: wide(POSE).iloc[np.r_[[0] * 120, FRAMES]].reset_index(drop=True)[120:].reindex(range(132)).to_csv(),
        POSE,
        MEDIAPIPE,
    ),
    "cells of tuples": (
        lambda: pd.DataFrame([[str(tuple(p)) for p in f] for f in POSE.tolist()], columns=names(MEDIAPIPE)).to_csv(),
        "lists of numbers",
    ),
    "MoveNet, y first": (lambda: wide(plus(COCO[..., ::-1], None), names(COCO_17), "y x score"), COCO, COCO_17),
    "MoveNet's array": (lambda: plus(COCO[..., ::-1], None)[:, None, None], COCO, None, {"axes": "yx"}),
    "YOLO's box": (
        lambda: wide(plus(PIXELS, None), names(COCO_17), "x y conf").assign(x1=1, y1=2, x2=3, y2=4, conf=0.9, id=1),
        PIXELS,
        COCO_17,
    ),
    "YOLO's centred box": (
        lambda: wide(PIXELS, names(COCO_17), "x y").assign(x_center=1.5, y_center=2.5, width=3, height=4),
        PIXELS,
        COCO_17,
    ),
    "YOLO's corners": (
        lambda: wide(PIXELS, None, "x y", "kp{j}_{a}").assign(xmin=1.5, ymin=2.5, xmax=3, ymax=4),
        PIXELS,
        None,
    ),
    "YOLO's x, y, w, h": (lambda: wide(PIXELS, names(COCO_17), "x y").assign(x=1, y=2, w=3, h=4), PIXELS, COCO_17),
    "YOLO's zeros with a confidence": (
        lambda: wide(plus(PIXELS * (FRAMES > 0)[:, None, None], None), names(COCO_17), "x y conf"),
        PIXELS[1:],
        COCO_17,
    ),
    "two tracks by id": (
        lambda: pd.concat(
            wide(PIXELS + n, names(COCO_17), "x y").assign(frame=FRAMES, id=n) for n in (1, 2)
        ).sort_values("frame"),
        "several people|columns=",
    ),
    "two people side by side": (
        lambda: side_by_side(*(wide(PIXELS + n, names(COCO_17), "x y", f"person{n}_{{j}}_{{a}}") for n in (1, 2))),
        "several people",
    ),
    "whole pixels, unnamed": (lambda: lines(flat(PIXELS.astype(int))), PIXELS.astype(int), None, {"dims": 2}),
    "images' names for frames": (
        lambda: wide(PIXELS, names(COCO_17), "x y").assign(frame=[f"{n}.jpg" for n in FRAMES]).sort_values("frame"),
        PIXELS,
        COCO_17,
    ),
    "pyskl's one person": (lambda: PIXELS[None], PIXELS, None),
    "ST-GCN's channels first": (lambda: KINECT.transpose(2, 0, 1)[..., None], "shape"),
    "joints first": (lambda: KINECT.transpose(1, 2, 0), "shape"),
    "Kinect's image points and states": (
        lambda: wide(plus(KINECT, 100, 200, 2), KINECT_NAMES, "X Y Z 2D_X 2D_Y State").assign(TrackingID=2**56),
        KINECT,
        KINECT_V2,
    ),
    "Kinect's states in words": (
        lambda: long(KINECT, "Position.X Position.Y Position.Z", JointType=KINECT_NAMES).assign(
            State=["NotTracked"] * 25 + ["Tracked"] * 275
        ),
        KINECT[1:],
        KINECT_V2,
    ),
    "Kinect's infinities": (
        lambda: wide(lost(KINECT, "-∞"), KINECT_NAMES),
        KINECT[1:],
        KINECT_V2,
    ),
    "Kinect's clock": (
        lambda: wide(KINECT, KINECT_NAMES, form="{j}{a}").assign(Time=[f"10:15:{n:02}.033" for n in FRAMES]),
        KINECT,
        KINECT_V2,
    ),
    "Kinect's camera space": (
        lambda: wide(plus(KINECT, 1, 2, 3, 4), KINECT_NAMES, "cameraX cameraY cameraZ colorX colorY depthX depthY"),
        KINECT,
        KINECT_V2,
    ),
    "Azure's quaternions": (
        lambda: wide(plus(AZURE, *STILL, 2), names(AZURE_KINECT), "x y z qw qx qy qz confidence"),
        AZURE,
        AZURE_KINECT,
    ),
    "Azure's px and ox": (
        lambda: wide(plus(AZURE, *STILL), names(AZURE_KINECT), "px py pz ow ox oy oz"),
        AZURE,
        AZURE_KINECT,
    ),
    "Azure's NAVAL": (
        lambda: wide(AZURE, [name.upper().replace("NAVEL", "NAVAL") for name in names(AZURE_KINECT)]),
        AZURE,
        AZURE_KINECT,
    ),
    "Azure's rows of joints": (
        lambda: (
            long(plus(AZURE, *STILL, 2), "x y z qw qx qy qz confidence_level", joint_id=range(32))
            .rename(columns={"frame": "timestamp_usec"})
            .assign(body_id=1)
        ),
        AZURE,
        None,
    ),
    "Unity's rotations": (lambda: wide(plus(MARKERS, 1, 2, 3), "abc", "PosX PosY PosZ RotX RotY RotZ"), MARKERS, None),
    "Unity's rotations, joined": (
        lambda: wide(plus(MARKERS, 1, 2, 3), ["Head", "Hip", "Toe"], "PosX PosY PosZ RotX RotY RotZ", "{j}{a}"),
        MARKERS,
        None,
    ),
    "velocities": (lambda: wide(plus(MARKERS, 1, 2, 3), ["head", "hip", "toe"], "x y z vx vy vz"), MARKERS, None),
    "translations and rotations": (
        lambda: wide(plus(MARKERS, 1, 2, 3), ["head", "hip", "toe"], "TX TY TZ RX RY RZ"),
        MARKERS,
        None,
    ),
    "units after the axis": (lambda: wide(MARKERS, ["head", "hip", "toe"], form="{j}_{a}_mm"), MARKERS, None),
    "TRC with short rows": (
        lambda: {
            "a.trc": trc(re.sub(r"(\t[^\t]+){3}\n", "\n", lines(flat(FRAMES, FRAMES / 60, MARKERS), "\t"), count=1))
        },
        np.concatenate([[[*MARKERS[0, :2], MARKERS[1, 2]]], MARKERS[1:]]),
        None,
    ),
    "TRC with names close up": (
        lambda: {"a.trc": trc(lines(flat(FRAMES, FRAMES / 60, MARKERS), "\t"), "A\tB\tC")},
        MARKERS,
        None,
    ),
    "Vicon after a force plate": (
        lambda: (
            "Devices\n1000\n,,Plate - Force,,\nFrame,Sub Frame,Fx,Fy,Fz\n,,N,N,N\n"
            + lines([[n // 10 + 1, n % 10, 0.5, 0.25, 700 + n] for n in range(120)])
            + "\n"
            + vicon()
        ),
        MARKERS,
        None,
    ),
    "Vicon before model outputs": (
        lambda: vicon() + "\n" + vicon(",,Ann:AAngles,,,Ann:BAngles,,,Ann:CAngles,,").replace("Trajectories", "Joints"),
        MARKERS,
        None,
    ),
    "Vicon's unlabelled marker": (lambda: vicon(",,Ann:A,,,Ann:B,,,*2,,"), MARKERS[:, :2], None),
    "Motive's markers": (
        lambda: motive(["Marker"] * 9, [f"Ann:{j}" for j in "AAABBBCCC"], ["Position"] * 9, "XYZ" * 3, [MARKERS]),
        MARKERS,
        None,
    ),
    "Motive's bones": (
        lambda: motive(
            ["Bone"] * 21,
            [f"Ann:{j}" for j in "ABC" for _ in range(7)],
            (["Rotation"] * 4 + ["Position"] * 3) * 3,
            "XYZWXYZ" * 3,
            [np.dstack([plus(MARKERS[..., :0], 0, 0, 0, 1), MARKERS])],
        ),
        MARKERS,
        None,
    ),
    "Qualisys": (
        lambda: {
            "a.tsv": "NO_OF_FRAMES\t12\nNO_OF_MARKERS\t3\nFREQUENCY\t100\nTIME_STAMP\t2020-01-01, 10:00:00\t512.5\n"
            "MARKER_NAMES\tA\tB\tC\n" + wide(MARKERS, "ABC", "X Y Z", "{j} {a}").to_csv(sep="\t", index_label="Frame")
        },
        MARKERS,
        None,
    ),
    "DeepLabCut in 3-D": (lambda: dlc(MARKERS, "x y z"), MARKERS, None),
    "DeepLabCut's labelled images": (
        lambda: dlc(PIXELS[:, :3], "x y", [f"labeled-data/a/img{n:03}.png" for n in FRAMES]),
        PIXELS[:, :3],
        None,
    ),
    "DeepLabCut's numbered parts": (
        lambda: dlc(plus(PIXELS[:, :3], None), "x y likelihood", parts="123"),
        PIXELS[:, :3],
        None,
    ),
    "SLEAP": (
        lambda: wide(plus(PIXELS[:, :3], None), "abc", "x y score", "{j}.{a}").assign(
            track="track_0", frame_idx=FRAMES, **{"instance.score": 0.9}
        ),
        PIXELS[:, :3],
        None,
    ),
    "Anipose": (
        lambda: wide(plus(MARKERS, 3, 2, 0.9), "abc", "x y z error ncams score").assign(
            M_00=1, center_0=0, fnum=FRAMES
        ),
        MARKERS,
        None,
    ),
    "Excel's sep line": (lambda: "sep=;\n" + wide(MARKERS, "abc").to_csv(sep=";", decimal=","), MARKERS, None),
    "Excel's errors": (lambda: wide(lost(MARKERS, "#DIV/0!"), "abc"), MARKERS[1:], None),
    "Excel's merged headers": (
        lambda: {"a.xlsx": pd.DataFrame(flat(MARKERS), columns=pd.MultiIndex.from_product([[*"abc"], [*"xyz"]]))},
        MARKERS,
        None,
    ),
    "Excel's row of means": (
        lambda: wide(MARKERS, "abc").to_csv() + lines([["mean", *flat(MARKERS).mean(axis=0)]]),
        "line 14",
    ),
    "R's row names": (lambda: wide(MARKERS, "abc").set_index(FRAMES + 1).to_csv(sep=" ", quoting=2)[3:], "Name every"),
    "R's V1, V2": (lambda: pd.DataFrame(flat(MARKERS), FRAMES + 1).add_prefix("V").to_csv(), MARKERS, None),
    "pandas' x.1": (
        lambda: lines([[a + f".{j}" * (j > 0) for j in range(3) for a in "xyz"], *flat(MARKERS)]),
        MARKERS,
        None,
    ),
    "OpenPose's frames": (
        lambda: {f"{n}.json": frame for n, frame in enumerate(openpose(BODY_25))},
        BODY_25,
        OPENPOSE_25,
    ),
    "OpenPose's frames by name": (
        lambda: {f"frame_{n}_keypoints.json": frame for n, frame in enumerate(openpose(BODY_25))},
        BODY_25,
        OPENPOSE_25,
    ),
    "a CSV for each frame": (
        lambda: {f"wave/take/{n}.csv": pd.DataFrame(frame, columns=[*"xyz"]) for n, frame in enumerate(POSE)},
        "joints|frame",
    ),
}


@pytest.mark.parametrize("case", ONE_CLIP)
def test_an_export_gives_its_clip_or_a_refusal(tmp_path, case):
    content, wanted, skeleton, options = (*ONE_CLIP[case], {}, {})[:4]
    if isinstance(wanted, str):
        with pytest.raises(ValueError, match=wanted):
            load(tmp_path, content())
        return
    data = load(tmp_path, content(), **options)
    assert np.shape(data.clips) == (1, *wanted.shape), data.skeleton.joints[:5]
    assert np.allclose(data.clips[0], wanted)
    assert data.skeleton == skeleton if skeleton else not data.skeleton.bones, data.skeleton.joints[:5]


def takes(*paths, content=lambda clip: wide(clip, "abc")):
    return {path: content(MARKERS + n) for n, path in enumerate(paths)}


def four(form, **kwargs):
    return takes(*(form.format(c=c, s=s) for c in ("clap", "wave") for s in (1, 2)), **kwargs)


FOLDERS = {  # The files; then the subjects, and any options.
    "a folder for each take": (lambda: four("{c}/take_{s}/landmarks.csv"), None),
    "a folder for each person's take": (lambda: four("{c}/subject{s}/0/pose.csv"), list("1212")),
    "a folder of files in each class": (lambda: four("{c}/csv/{s}.csv"), None),
    "wrapped in folders": (lambda: four("data/keypoints/{c}/{s}.csv"), None),
    "short subjects in files' names": (lambda: four("{c}/S0{s}_take1.csv"), ["01", "02"] * 2, {"subjects": r"S(\d+)"}),
    "classes in files' names": (lambda: four("P{s}/{c}.csv"), list("1212"), {"labels": r"/(\w+)\."}),
    "markers named for their wearers": (
        lambda: {
            path: vicon(f",,{path[-5]}:A,,,{path[-5]}:B,,,{path[-5]}:C,,", lines(flat(FRAMES, FRAMES * 0, clip)))
            for path, clip in four("{c}/{s}.csv", content=np.array).items()
        },
        None,
    ),
    "takes in the frames' names": (
        lambda: {
            f"{take}_{n}.npy": frame.ravel()
            for take, clip in four("{c}/take{s}", content=np.array).items()
            for n, frame in enumerate(clip)
        },
        None,
    ),
    "frames as batches of one": (
        lambda: {
            f"{take}/{n}.npy": clip[[n]] for take, clip in four("{c}/{s}", content=np.array).items() for n in FRAMES
        },
        None,
    ),
    "signers": (lambda: four("{c}/signer{s}_sample1.csv"), list("1212")),
    "classes with a list of them": (lambda: four("{c}/{s}.csv") | {"labels.csv": "id,name\n0,clap\n1,wave\n"}, None),
    "notes with numbers": (lambda: four("{c}/{s}.csv") | {"clap/info.txt": "fps 30\nsize 640 480\n"}, None),
    "a table of facts in a class": (
        lambda: four("{c}/{s}.csv") | {"clap/metadata.csv": "file,fps,frames\n1.csv,30,12\n2.csv,30,12\n"},
        None,
    ),
    "a split within the classes": (
        lambda: takes(*(f"{c}/{p}/1.csv" for c in ("clap", "wave") for p in ("test", "train"))),
        None,
    ),
    "arrays beside their labels": (lambda: four("{c}/{s}.npy", content=np.array) | {"y.npy": np.arange(4)}, None),
    "an array for each take": (lambda: four("{c}/{s}/keypoints.npy", content=np.array), None),
    "a counter that starts again": (
        lambda: {
            f"{c}/all.csv": pd.concat(wide(MARKERS + 2 * n + s, "abc").assign(step=FRAMES) for s in (0, 1))
            for n, c in enumerate(["clap", "wave"])
        },
        None,
    ),
    "a table for each class": (
        lambda: {
            f"{c}.csv": pd.concat(wide(MARKERS + 2 * n + s, "abc").assign(video_path=f"{s}.mp4") for s in (0, 1))
            for n, c in enumerate(["clap", "wave"])
        },
        None,
        {"labels": r"(\w+)\."},
    ),
}


@pytest.mark.parametrize("case", FOLDERS)
def test_folders_give_their_classes_and_people(tmp_path, case):
    files, subjects, options = (*FOLDERS[case], {})[:3]
    data = load(tmp_path, files(), **options)
    order = np.argsort([clip[0, 0, 0] for clip in data.clips])
    assert np.allclose(np.array(data.clips)[order], [MARKERS + n for n in range(4)])
    assert data.labels[order].tolist() == ["clap", "clap", "wave", "wave"]
    assert (None if data.subjects is None else data.subjects[order].tolist()) == subjects


def test_labels_renames_the_frames_labels_too(tmp_path):
    table = wide(MARKERS, "abc").assign(label=[0] * 4 + [1] * 4 + [2] * 4)
    data = load(tmp_path, table, uncut=True, labels={0: "", 1: "wave"})
    assert data.frame_labels[0].tolist() == [""] * 4 + ["wave"] * 4 + ["2"] * 4


def test_files_with_one_hand_and_with_two_share_a_skeleton():
    both = long(HANDS, handedness=["Left"] * 21 + ["Right"] * 21, landmark=[*range(21)] * 2)
    data = load_dataset([both, both[both.handedness == "Right"]])
    assert data.skeleton == TWO_HANDS and np.allclose(data.clips[1][:, 21:], RIGHT)


@pytest.mark.parametrize("order", ["pose face hands", "pose hands face", "hands face pose", "hands pose"])
@pytest.mark.parametrize("size", [0, 4])
def test_holistic_is_cut_right_with_large_hands_over_the_face_or_none(order, size):
    hands = (np.hstack([LEFT - LEFT.mean((0, 1)), RIGHT - RIGHT.mean((0, 1))]) * size + FACE[0, 0]) * bool(size)
    parts = {"pose": POSE_4, "face": FACE, "hands": hands}
    clip = load_dataset([flat(*map(parts.get, order.split()))]).clips[0]
    assert np.allclose(clip, np.hstack([POSE, hands if size else POSE[:, [15] * 21 + [16] * 21]]))


def test_hands_without_a_pose_stay_hands():
    assert np.allclose(load_dataset([flat(POSE_4, HANDS), flat(POSE_4 * 0, HANDS)]).clips[1][:, 33:], HANDS)


def test_a_rig_s_prefix_is_no_second_person(tmp_path):
    data = load(tmp_path, {"a/1.bvh": bvh("mixamorig:"), "a/2.bvh": bvh("mixamorig1:"), "b/1.bvh": bvh("")})
    assert np.array_equal(data.clips, [[[[1, 2, 3], [1, 3, 3]], [[4, 5, 6], [4, 6, 6]]]] * 3)


def test_ntu_s_names_give_actions_and_people(tmp_path):
    files = {f"S001C002P00{p}R001A00{a}.skeleton": ntu(KINECT + p * a, FRAMES * 0) for p in (3, 4) for a in (5, 6)}
    data = load(tmp_path, files)
    assert (data.labels.tolist(), data.subjects.tolist()) == (["A005", "A006"] * 2, ["003", "003", "004", "004"])


@pytest.mark.parametrize("form", ["{}_data/{}/1.csv", "{}.csv"])
def test_a_split_by_other_names(tmp_path, form):
    files = {
        form.format(part, "all"): pd.concat(wide(MARKERS + n + len(part) * 2).assign(clip=n, label=n) for n in (0, 1))
        for part in ("train", "test")
    }
    assert np.array_equal(load(tmp_path, files).splits["train-test"], [([2, 3], [0, 1])])


def test_people_s_folders_are_not_taken_for_classes(tmp_path):
    with pytest.raises(ValueError, match="may be a person") as refusal:
        load(tmp_path, four("S0{s}/{c}.csv"))
    data = load_dataset(tmp_path, labels=re.search("labels='(.*?)'", str(refusal.value))[1])
    assert (data.labels.tolist(), data.subjects.tolist()) == (["clap", "wave"] * 2, ["01", "01", "02", "02"])


def test_a_table_for_each_frame_makes_no_clips_of_one_frame(tmp_path):
    with pytest.raises(ValueError, match="one frame"):
        load(tmp_path, {f"{c}/take{s}/{n}.csv": wide(MARKERS)[n : n + 1] for c in "ab" for s in (1, 2) for n in (0, 1)})
