"""BVH motion capture: from joints' rotations to their positions."""

import re

import numpy as np
from scipy.spatial.transform import Rotation

from ..skeleton import Skeleton

_TOKEN = r"(?:ROOT|JOINT)[ \t]+([^{\r\n]+)|(End\s+Site)|OFFSET((?:\s+\S+){3})|CHANNELS\s+\d+((?:\s+[XYZ]\w+)*)|(\})"


def read_bvh(text: str) -> tuple[np.ndarray, Skeleton]:
    """The (frames, joints, 3) world positions of a file's joints and end sites, and its skeleton.

    A joint's position channels, where it has them, take the place of its OFFSET.
    """
    motion = re.search(r"MOTION\s+Frames:\s*(\d+)\s+Frame Time:\s*\S+\s+(?=\S)", text, re.IGNORECASE)
    if not motion:
        raise ValueError("it has no MOTION section with frames, so it is not a whole BVH file.")
    rows = np.loadtxt(text[motion.end() :].splitlines(), ndmin=2)
    names, parents, offsets, channels = _hierarchy(text[: motion.start()])
    wanted = int(motion[1]), sum(map(len, channels))
    if rows.shape != wanted:
        raise ValueError(f"it announces {wanted[0]} frames of {wanted[1]} channels, but holds {rows.shape}.")
    columns = iter(rows.T)
    places, turns = {-1: np.zeros(3)}, {-1: np.eye(3)}
    for joint, parent in enumerate(parents):
        offset, axes, angles = np.tile(offsets[joint], (len(rows), 1)), "", []
        for channel in channels[joint]:
            if channel[1:] == "POSITION":
                offset[:, "XYZ".index(channel[0])] = next(columns)
            elif channel[1:] == "ROTATION":
                axes += channel[0]
                angles.append(next(columns))
            else:
                raise ValueError(f"{names[joint]} has a channel, {channel}, that is neither position nor rotation.")
        turn = Rotation.from_euler(axes, np.transpose(angles), degrees=True).as_matrix() if axes else np.eye(3)
        places[joint] = places[parent] + (turns[parent] @ offset[..., None])[..., 0]
        turns[joint] = turns[parent] @ turn
    return np.stack([places[joint] for joint in range(len(names))], axis=1), Skeleton(names, parents)


def frame_rate(text: str) -> float | None:
    """The frames a second that a file's Frame Time gives."""
    seconds = float(re.findall(r"Frame Time:\s*(\S+)", text, re.IGNORECASE)[0])
    return 1 / seconds if seconds > 0 else None


def _hierarchy(text: str) -> tuple[list[str], list[int], list[np.ndarray], list[list[str]]]:
    """Each node's name, parent, offset and channels."""
    names, parents, offsets, channels, above = [], [], [], [], [-1]  # type: ignore[var-annotated]
    for joint, end, offset, own, close in re.findall(_TOKEN, text, re.IGNORECASE):
        if joint or end:
            names.append(joint.strip() or f"EndSite{names[above[-1]]}")
            parents.append(above[-1])
            channels.append([])
            above.append(len(names) - 1)
        elif offset:
            offsets.append(np.array(offset.split(), float))
        elif close:
            above.pop()
        else:
            channels[-1] = own.upper().split()
    if above != [-1] or len(offsets) != len(names):
        raise ValueError("its HIERARCHY is damaged: a brace or an OFFSET is missing.")
    if parents.count(-1) > 1:
        raise ValueError("it holds several people, each with a ROOT. Export one at a time.")
    return names, parents, offsets, channels
