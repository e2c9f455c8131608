"""Skeletons, drawn and animated."""

from collections.abc import Callable, Mapping
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from ..datasets import Dataset
from ..features import bone_vectors, resample
from ..skeleton import Skeleton
from .style import COLORS

FRONT = -15  # Degrees. Slightly off square, so that a movement towards the viewer shows too.
SIDE = -75
SIDE_IS_CLEARER = 3  # A clip is shown from the side if it moves this many times more from there.


def on_page(points: np.ndarray, skeleton: Skeleton, turn: float = FRONT) -> np.ndarray:
    """Points of (..., 2 or 3) as (..., 2) on the page, upright, and turned about the vertical if they have depth."""
    axes = list("xyz"[: points.shape[-1]])
    sign, name = tuple(skeleton.up or "+y")
    up = axes.index(name if name in axes else "y")
    across, *depth = (points[..., axis] for axis in range(len(axes)) if axis != up)
    if depth and skeleton.up != "-y":  # In image coordinates depth is a guess, often on another scale.
        across = across * np.cos(np.radians(turn)) + depth[0] * np.sin(np.radians(turn))
    return np.stack([across, points[..., up] * (-1 if sign == "-" else 1)], axis=-1)


def draw_pose(ax: Any, places: np.ndarray, skeleton: Skeleton, color: Any = COLORS[0], **style: Any) -> Any:
    """Draw the joints and bones of one pose of (joints, 2), from `on_page`. Returns the one line that holds them."""
    strokes = np.full((len(places), 3, 2), np.nan)  # For each joint: itself, its parent, and a gap.
    strokes[:, 0] = places
    for parent, child in skeleton.bones:
        strokes[child, 1] = places[parent]
    ax.set_aspect("equal")
    ax.axis("off")
    return ax.plot(*strokes.reshape(-1, 2).T, "o-", color=color, **{"markersize": 2.5} | style)[0]


def showcase(data: Dataset, members: np.ndarray, n: int) -> np.ndarray:
    """At most n well-tracked clips among the indices of one class, by different subjects as far as possible.

    A tracker's mistakes show as bones that change length, joints that jump, and a posture unlike the others'.
    """
    clips = data.clips_at(members)
    bones = [bone_vectors(clip, data.skeleton) for clip in clips]
    stretch = [np.linalg.norm(vectors, axis=2).std(axis=0).sum() for vectors in bones]
    jumps = [np.abs(np.diff(clip, 2, axis=0)).max(initial=0) for clip in clips]
    postures = np.array([vectors.mean(axis=0) for vectors in bones])
    oddness = np.square(postures - np.median(postures, axis=0)).sum(axis=(1, 2))
    faults = sum(np.divide(fault, np.median(fault) or 1) for fault in (stretch, jumps, oddness))
    ranked = members[np.argsort(faults, kind="stable")]
    if data.subjects is not None:
        firsts = np.unique(data.subjects[ranked], return_index=True)[1]
        ranked = np.r_[ranked[np.sort(firsts)], np.delete(ranked, firsts)]
    return ranked[:n]


def draw_motion(ax: Any, clip: np.ndarray, skeleton: Skeleton, turn: float = FRONT, frame: int | None = None) -> None:
    """The trail of the joint that moves most, and the pose at `frame`. By default: the first pose and the farthest."""
    flat = on_page(clip, skeleton, turn)
    trail = flat[:, flat.var(axis=0).sum(axis=1).argmax()]
    if frame is None:
        draw_pose(ax, flat[0], skeleton, "#d0d0d0")
        draw_pose(ax, flat[np.linalg.norm(trail - trail[0], axis=1).argmax()], skeleton)
    else:
        draw_pose(ax, flat[frame], skeleton)
        trail = trail[: frame + 1]
    ax.plot(*trail.T, color=COLORS[1], linewidth=1.2)


def _panels(clips: Mapping[str, np.ndarray], skeleton: Skeleton, columns: int) -> tuple[Any, list[Any]]:
    """A titled panel for each clip, all at one scale: the figure, and each panel's arguments for `draw_motion`."""
    columns = min(columns, len(clips))
    rows = -(-len(clips) // columns)
    figure, axes = plt.subplots(rows, columns, figsize=(1.5 * columns, 2.2 * rows), sharex=True, sharey=True)
    panels = []
    for ax in np.ravel(axes):
        ax.axis("off")
    for ax, (title, clip) in zip(np.ravel(axes), clips.items(), strict=False):
        front, side = (on_page(clip, skeleton, turn)[..., 0].var(axis=0).sum() for turn in (FRONT, SIDE))
        turn = SIDE if side > SIDE_IS_CLEARER * front else FRONT
        centred = clip - (clip.min(axis=(0, 1)) + clip.max(axis=(0, 1))) / 2
        ax.update_datalim(on_page(centred, skeleton, turn).reshape(-1, 2))
        ax.set_title(fill(str(title), 22) + "\n(from the side)" * (turn == SIDE), fontsize=9, y=0, pad=-2, va="top")
        panels.append((ax, centred, skeleton, turn))
    return figure, panels


def motion_grid(clips: Mapping[str, np.ndarray], skeleton: Skeleton, columns: int = 7) -> Any:
    """`draw_motion` for several titled clips, at one scale, each from the front or else from the side."""
    figure, panels = _panels(clips, skeleton, columns)
    for panel in panels:
        draw_motion(*panel)
    return figure


def movie(clips: Mapping[str, np.ndarray], skeleton: Skeleton, n_frames: int) -> tuple[Any, Callable[[int], None]]:
    """Titled clips side by side, stretched to one length: the figure and the update that `Report.animation` takes."""
    figure, panels = _panels({title: resample(clip, n_frames) for title, clip in clips.items()}, skeleton, columns=4)

    def update(frame: int) -> None:
        for ax, clip, _, turn in panels:
            for line in list(ax.lines):
                line.remove()
            draw_motion(ax, clip, skeleton, turn, frame)

    return figure, update


def pose_strips(clips: Mapping[str, np.ndarray], skeleton: Skeleton, n_poses: int = 9, colors: Any = None) -> Any:
    """A row of evenly spaced poses for each titled clip. `colors` holds a colour, or one a frame, for each row."""
    figure, axes = plt.subplots(len(clips), figsize=(8, 1.5 * len(clips)), sharex=True, sharey=True, squeeze=False)
    flats = [on_page(clip - clip[0].mean(axis=0), skeleton) for clip in clips.values()]
    step = 0.75 * max(np.ptp(flat, axis=1).max() for flat in flats)
    for row, (ax, title, flat) in enumerate(zip(axes.flat, clips, flats, strict=True)):
        color = COLORS[row % len(COLORS)] if colors is None else colors[row]
        for place, frame in enumerate(np.linspace(0, len(flat) - 1, n_poses).round().astype(int)):
            draw_pose(ax, flat[frame] + [place * step, 0], skeleton, color if isinstance(color, str) else color[frame])
        ax.set_title(title, loc="left", fontsize=9)
    figure.supxlabel("time →", fontsize=9)
    return figure
