"""The main person of a recording in which a bystander, or a piece of furniture, is tracked now and then."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from .headers import SEVERAL_PEOPLE
from .options import Options

Body = dict[int, Any]  # Its pose in each frame that shows it.
_FAR = 2.0  # A pose this many radii from a body's last one is somebody else's.


def follow(frames: list[list[np.ndarray]]) -> list[Body]:
    """Join each frame's poses of (joints, coordinates and a score) into bodies, where the tracker gave no ids."""
    if max(map(len, frames)) == 1:
        return [{n: poses[0] for n, poses in enumerate(frames) if poses}]
    bodies: list[Body] = []
    for n, poses in enumerate(frames):
        last = [body[next(reversed(body))] for body in bodies]
        gaps = np.reshape([_gap(pose, other) for pose in poses for other in last], (len(poses), len(last)))
        owners = {p: bodies[b] for p, b in zip(*linear_sum_assignment(gaps), strict=True) if gaps[p, b] < _FAR}
        for p, pose in enumerate(poses):
            if p in owners:
                owners[p][n] = pose
            else:
                bodies.append({n: pose})
    return bodies


def _gap(pose: np.ndarray, last: np.ndarray) -> float:
    both = (pose[:, -1] > 0) & (last[:, -1] > 0)
    radius = np.sqrt(last[last[:, -1] > 0, :-1].var(axis=0).sum()) if both.any() else 0
    return min(np.linalg.norm((pose - last)[both, :-1], axis=1).mean() / radius, _FAR) if radius else _FAR


def main_body(bodies: list[Body], n_frames: int, options: Options) -> np.ndarray:
    """The frames of the body that is seen longest, with NaN where it is not."""
    if not bodies:
        raise ValueError("nobody is seen in any of its frames.")
    main, *others = sorted(bodies, key=len, reverse=True)
    company: set[int] = set()
    for body in others:
        if body.keys() & main.keys():
            company |= body.keys()
        else:  # The same person, lost and found again.
            main |= body
    if 2 * len(company) > len(main):
        raise ValueError(f"{SEVERAL_PEOPLE}. Track one body only, as OpenPose does with --number_people_max 1.")
    if company:
        options.leave_out("a second body that is seen in under half of a clip's frames")
    absent = np.full(np.shape(main[min(main)]), np.nan)
    return np.array([main.get(n, absent) for n in range(n_frames)], float)
