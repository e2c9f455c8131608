"""Readers for the skeleton benchmarks that name their people. docs/data.md describes the formats."""

import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.io import loadmat

from .. import layouts
from ..skeleton import Skeleton
from .bvh import read_bvh
from .dataset import Dataset, Recording, assemble
from .sources import NoRecordings, members, naming

MSR_ACTIONS = (
    "high arm wave,horizontal arm wave,hammer,hand catch,forward punch,high throw,draw x,draw tick,draw circle,"
    "hand clap,two hand wave,side-boxing,bend,forward kick,side kick,jogging,tennis swing,tennis serve,golf swing,"
    "pickup & throw"
).split(",")
# (action, subject, repetition) of the ten clips that the standard 557 leave out.
MSR_LEFT_OUT = {(2, 3, 2), (4, 3, 1), (7, 4, 1), (13, 9, 1), (13, 9, 2), (13, 9, 3), (14, 3, 1)}
MSR_LEFT_OUT |= {(20, 7, 1), (20, 7, 3), (20, 10, 3)}
# The ten splits of Vemulapalli, Arrate and Chellappa train on subjects 2, 3, 5 and one of these pairs.
VEMULAPALLI_PAIRS = [(1, 10), (4, 10), (6, 7), (6, 8), (6, 9), (6, 10), (7, 8), (7, 9), (8, 10), (9, 10)]
UTD_ACTIONS = (
    "swipe left,swipe right,wave,clap,throw,cross arms,basketball shot,draw X,circle clockwise,circle anticlockwise,"
    "triangle,bowling,boxing,baseball swing,tennis forehand,arm curl,tennis serve,push,knock,catch,pick up and throw,"
    "jog,walk,sit to stand,stand to sit,lunge,squat"
).split(",")
MSRC_GESTURES = (
    "lift arms,duck,push right,goggles,wind up,shoot,bow,throw,had enough,change weapon,beat both,kick"
).split(",")
MSRC_FRAMES = 35  # A tag marks an instant, so the clip's length is our choice.
MSRC_LEFT_OUT = "p1_2_5_p04"  # Missing from some copies; left out of all, so that all give the same numbers.
BERKELEY_ACTIONS = (
    "jump,jumping jacks,bend,punch,wave two hands,wave one hand,clap,throw,sit down then stand up,sit down,stand up"
).split(",")
DAILY_ACTIONS = (
    "drink,eat,read book,call cellphone,write on a paper,use laptop,use vacuum cleaner,cheer up,sit still,toss paper,"
    "play game,lie down on sofa,walk,play guitar,stand up,sit down"
).split(",")
FLORENCE_ACTIONS = "wave,drink,answer phone,clap,tight lace,sit down,stand up,read watch,bow".split(",")
_FLORENCE_LIMBS = [
    f"{side} {joint}"
    for limb in ("shoulder elbow wrist", "hip knee ankle")
    for side in ("left", "right")
    for joint in limb.split()
]
FLORENCE = Skeleton(
    ["head", "neck", "torso", *_FLORENCE_LIMBS], [1, 2, -1, 1, 3, 4, 1, 6, 7, 2, 9, 10, 2, 12, 13], up="+z"
)
_BERKELEY_ARM = "{}Shoulder {}Arm {}ArmRoll {}ForeArm {}ForeArmRoll {}Hand EndSite{}Hand "
_BERKELEY_LEG = "{}UpLeg {}UpLegRoll {}Leg {}LegRoll {}Foot {}ToeBase EndSite{}ToeBase "
_BERKELEY_LIMBS = [limb.replace("{}", side) for limb in (_BERKELEY_ARM, _BERKELEY_LEG) for side in ("Right", "Left")]
# As its BVH files have it: five chains of seven joints, the arms starting from spine2 and the legs from the hips.
BERKELEY = Skeleton(
    " ".join(["Hips spine spine1 spine2 Neck Head EndSiteHead", *_BERKELEY_LIMBS]).split(),
    [{7: 3, 14: 3, 21: 0, 28: 0}.get(joint, joint - 1) for joint in range(35)],
    up="+y",
)


def gather(name: str, title: str, skeleton: Skeleton, found: dict[Any, Recording], **facts: Any) -> Dataset:
    """A benchmark's recordings in the order of their keys. Those never tracked are named in `skipped`."""
    recordings = [found[key] for key in sorted(found)]
    tracked = [recording for recording in recordings if recording.clip.any()]
    if not tracked:
        raise NoRecordings(f"it holds no recording of {title}")
    untracked = [recording.name for recording in recordings if not recording.clip.any()]
    return assemble(name, title, skeleton, tracked, skipped=untracked, **facts).with_reference_body()


def _add_protocol(data: Dataset, name: str, training_subjects: Iterable[Iterable[int]]) -> Dataset:
    assert data.subjects is not None
    splits = [data.split_by(np.isin(data.subjects, list(subjects))) for subjects in training_subjects]
    if all(len(train) and len(test) for train, test in splits):
        data.splits[name] = splits
    return data


def _odd_even(data: Dataset) -> Dataset:
    return _add_protocol(data, "odd-even", [range(1, 100, 2)])


def read_msr_action3d(source: Path) -> Dataset:
    found = {}
    for match, path, content in members(source, r"(a(\d\d)_s(\d\d)_e(\d\d))_skeleton3D\.txt"):
        action, subject, _ = key = tuple(map(int, match.groups()[1:]))
        if key not in MSR_LEFT_OUT:
            with naming(path):
                clip = np.loadtxt(io.BytesIO(content)).reshape(-1, 20, 4)[..., :3]
                found[key] = Recording(match[1], clip, MSR_ACTIONS[action - 1], subject)
    data = gather("msr-action3d", "MSR-Action3D", layouts.MSR_ACTION3D, found, complete=len(found) == 557)
    return _odd_even(_add_protocol(data, "vemulapalli", [(2, 3, 5, *pair) for pair in VEMULAPALLI_PAIRS]))


def read_utd_mhad(source: Path) -> Dataset:
    found = {}
    for match, path, content in members(source, r"(a(\d+)_s(\d+)_t(\d+))_skeleton\.mat"):
        action, subject, _ = key = tuple(map(int, match.groups()[1:]))
        with naming(path):
            clip = np.atleast_3d(loadmat(io.BytesIO(content))["d_skel"]).transpose(2, 0, 1).astype(float)
            found[key] = Recording(match[1], clip, UTD_ACTIONS[action - 1], subject)
    return _odd_even(gather("utd-mhad", "UTD-MHAD", layouts.UTD_MHAD, found, complete=len(found) == 861))


def read_utkinect(source: Path) -> Dataset:
    tables = {}
    spans = ""
    for match, path, content in members(source, r"joints_(s\d\d_e\d\d)\.txt|actionLabel\.txt"):
        with naming(path):
            if match[1]:
                tables[match[1]] = np.loadtxt(io.BytesIO(content))
            else:
                spans = content.decode()
    found = {}
    for name, block in re.findall(r"(s\d\d_e\d\d)((?:\s+\w+:.*)+)", spans):
        for action, first, last in re.findall(r"(\w+): +(\d+) +(\d+)", block) if name in tables else ():
            numbers, rows = np.unique(tables[name][:, 0], return_index=True)  # Some frames are written twice.
            clip = tables[name][rows[(int(first) <= numbers) & (numbers <= int(last))], 1:].reshape(-1, 20, 3)
            label = re.sub("([A-Z])", r" \1", action).lower()
            found[label, name] = Recording(f"{name} {label}", clip, label, int(name[1:3]))
    return _odd_even(gather("utkinect", "UTKinect", layouts.KINECT_V1, found, complete=len(found) == 199))


def read_florence3d(source: Path) -> Dataset:
    found = {}
    for _, path, content in members(source, r"skeletal_data\.mat"):
        if "florence3d" not in path.lower().split("/")[-2]:  # The mirror has such a file for each of its sets.
            continue
        with naming(path):
            for n, row in enumerate(loadmat(io.BytesIO(content), simplify_cells=True)["skeletal_data"], 1):
                label = FLORENCE_ACTIONS[int(row["action"]) - 1]
                found[n] = Recording(f"clip {n}", row["original_skeletal_data"].T.copy(), label, int(row["subject"]))
    return _odd_even(gather("florence3d", "Florence3D", FLORENCE, found, complete=len(found) == 215))


def read_msr_daily(source: Path) -> Dataset:
    found = {}
    for match, path, content in members(source, r"(a(\d\d)_s(\d\d)_e(\d\d))_skeleton_proj\.txt"):
        action, subject, _ = key = tuple(map(int, match.groups()[1:]))
        with naming(path):
            clip = np.loadtxt(io.BytesIO(content))[:, 2:].reshape(-1, 20, 3)
            found[key] = Recording(match[1], clip, DAILY_ACTIONS[action - 1], subject)
    return _odd_even(gather("msr-daily", "MSRDailyActivity3D", layouts.KINECT_V1, found, complete=len(found) == 320))


class TaggedRecording(NamedTuple):
    """An uncut recording in which one person repeats one gesture.

    `frames` is (frames, joints, 3), with NaN where the body was lost. `points` holds each gesture's frame, from 0.
    """

    name: str
    frames: np.ndarray
    points: np.ndarray
    label: str
    subject: int


def msrc12_recordings(source: Path) -> list[TaggedRecording]:
    """MSRC-12's recordings, uncut, by gesture and then subject. Tags before the body is first seen do not count."""
    rows, tags, recordings = {}, {}, []
    for match, path, content in members(source, r"(P\d_\d_(\d+)A?_p(\d+))\.(csv|tagstream)"):
        key = int(match[2]), int(match[3]), match[1].lower()
        with naming(path):
            if match[4].lower() == "csv":
                rows[key] = np.loadtxt(io.BytesIO(content)).reshape(-1, 81)
            else:
                ticks = [int(line.split(b";")[0]) for line in content.splitlines()[1:] if line.strip()]
                tags[key] = [(tick * 1000 + 49875 / 2) / 49875 for tick in ticks]
    for key in sorted(rows.keys() & tags.keys()):
        gesture, subject, stem = key
        times, frames = rows[key][:, 0], rows[key][:, 1:].reshape(-1, 20, 4)[..., :3].copy()
        tracked = frames.any(axis=(1, 2))
        if stem != MSRC_LEFT_OUT and tracked.any():
            frames[~tracked] = np.nan
            points = np.array([np.abs(times - microseconds).argmin() for microseconds in tags[key]], int)
            points = points[points >= tracked.argmax()]
            recordings.append(TaggedRecording(stem, frames, points, MSRC_GESTURES[gesture - 1], subject))
    return recordings


def read_msrc12(source: Path) -> Dataset:
    found = {}
    for n, (name, frames, points, label, subject) in enumerate(msrc12_recordings(source)):
        for number, end in enumerate(points + 1, 1):
            clip = np.nan_to_num(frames[max(end - MSRC_FRAMES, 0) : end])
            found[n, number] = Recording(f"{name} #{number}", clip, label, subject)
    return _odd_even(gather("msrc12", "MSRC-12", layouts.KINECT_V1, found, complete=len(found) == 6230))


def read_mhad16(source: Path) -> Dataset:
    found = {}
    for match, path, content in members(source, r"K1_mocap_(S(\d\d)_A(\d\d)_R(\d\d))\.mat"):
        if not {"rear-facing", "d-mocap"} & set(path.lower().split("/")):  # Other versions of the same clips.
            subject, action, repetition = map(int, match.groups()[1:])
            with naming(path):
                (clip,) = (value for name, value in loadmat(io.BytesIO(content)).items() if not name.startswith("__"))
                label = BERKELEY_ACTIONS[action - 1]
                found[action, subject, repetition] = Recording(match[1], clip.astype(float), label, subject)
    title = "Berkeley MHAD (reduced to 16 joints)"
    data = gather("mhad16", title, layouts.MHAD_16, found, unit="mm", complete=len(found) == 659)
    return _add_protocol(data, "first seven subjects", [range(1, 8)])


def read_mhad35(source: Path) -> Dataset:
    found = {}
    for match, path, content in members(source, r"(a(\d\d)_s(\d\d)_e(\d\d))_skeleton\.txt"):
        if content.split(maxsplit=2)[1:2] == [b"35"]:  # Its mirror holds other sets' files, under the same names.
            action, subject, _ = key = tuple(map(int, match.groups()[1:]))
            with naming(path):
                clip = np.loadtxt(io.BytesIO(content), skiprows=1).reshape(-1, 35, 4)[..., :3].copy()
                found[key] = Recording(match[1], clip, BERKELEY_ACTIONS[action - 1], subject)
    data = gather("mhad35", "Berkeley MHAD (24 Hz)", BERKELEY, found, unit="cm", complete=len(found) == 659)
    return _add_protocol(data, "first seven subjects", [range(1, 8)])


def read_berkeley_mhad(source: Path) -> Dataset:
    found, skeleton = {}, Skeleton.points(1)
    for match, path, content in members(source, r"(skl_s(\d\d)_a(\d\d)_r(\d\d))\.bvh"):
        subject, action, repetition = map(int, match.groups()[1:])
        with naming(path):
            clip, skeleton = read_bvh(content.decode())
            label = BERKELEY_ACTIONS[action - 1]
            found[action, subject, repetition] = Recording(match[1], clip.astype(np.float32), label, subject)
    data = gather("berkeley-mhad", "Berkeley MHAD", skeleton, found, unit="cm", complete=len(found) == 659)
    return _add_protocol(data, "first seven subjects", [range(1, 8)])
