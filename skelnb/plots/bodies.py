"""Skeletons, drawn and animated."""

from collections.abc import Callable, Mapping, Sequence
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import LineCollection
from scipy.optimize import linear_sum_assignment

from ..datasets import Dataset
from ..features import bone_vectors, resample
from ..skeleton import Skeleton
from .style import COLORS, GREY

FRONT, SIDE = -15, -75  # Degrees. Slightly off square, so that a movement towards the viewer shows too.


def on_page(points: np.ndarray, skeleton: Skeleton, turn: float = FRONT) -> np.ndarray:
    """Points of (..., 2 or 3) as (..., 2) on the page, upright, and turned about the vertical if they have depth."""
    axes = list("xyz"[: points.shape[-1]])
    sign, name = tuple(skeleton.up or "+y")
    up = axes.index(name if name in axes else "y")
    across, *depth = (points[..., axis] for axis in range(len(axes)) if axis != up)
    if depth and skeleton.up != "-y":  # In image coordinates depth is a guess, often on another scale.
        across = across * np.cos(np.radians(turn)) + depth[0] * np.sin(np.radians(turn))
    return np.stack([across, points[..., up] * (-1 if sign == "-" else 1)], axis=-1)


def _draw(ax: Any, places: np.ndarray, skeleton: Skeleton, color: Any, **style: Any) -> None:
    lines = [places[list(bone)] for bone in skeleton.bones]
    ax.add_collection(LineCollection(lines, colors=color, linewidths=1.6, capstyle="round", **style))
    ax.plot(*places.T, "o", color=color, markersize=2 if lines else 4, **style)
    ax.set_aspect("equal")
    ax.axis("off")


def draw_pose(
    ax: Any, pose: np.ndarray, skeleton: Skeleton, color: Any = COLORS[0], shift: float = 0, **style: Any
) -> Any:
    """Draw one pose of (joints, 2 or 3), moved `shift` to the right. Returns the joints' places."""
    places = on_page(pose, skeleton) + [shift, 0]
    _draw(ax, places, skeleton, color, **style)
    return places


def best_tracked(clips: Sequence[np.ndarray], skeleton: Skeleton) -> np.ndarray:
    """The positions of one class's clips, those fittest to be drawn first.

    A tracker's mistakes show as bones that change length, joints that jump, and a posture unlike the others'.
    """
    stretch = [np.linalg.norm(bone_vectors(clip, skeleton), axis=2).std(axis=0).sum() for clip in clips]
    jumps = [np.abs(np.diff(clip, 2, axis=0)).max(initial=0) for clip in clips]
    postures = np.array([bone_vectors(clip, skeleton).mean(axis=0) for clip in clips])
    oddness = np.square(postures - np.median(postures, axis=0)).sum(axis=(1, 2))
    faults = np.array([stretch, jumps, oddness])
    typical = np.median(faults, axis=1, keepdims=True)
    return np.argsort((faults / np.where(typical > 0, typical, 1)).sum(axis=0), kind="stable")


def showcase(data: Dataset, members: np.ndarray, n: int) -> np.ndarray:
    """At most n well-tracked clips among the indices of one class, by different subjects as far as possible."""
    ranked = members[best_tracked(data.clips_at(members), data.skeleton)]
    if data.subjects is not None:
        firsts = np.unique(data.subjects[ranked], return_index=True)[1]
        ranked = np.r_[ranked[np.sort(firsts)], np.delete(ranked, firsts)]
    return ranked[:n]


def _trail(clip: np.ndarray) -> np.ndarray:
    """The positions of the joint that moves most."""
    return clip[:, clip.var(axis=0).sum(axis=1).argmax()]


def _clearest_turn(clip: np.ndarray, skeleton: Skeleton) -> float:
    """SIDE if much of the movement would be hidden from the front."""
    front, side = (on_page(clip, skeleton, turn)[..., 0].var(axis=0).sum() for turn in (FRONT, SIDE))
    return SIDE if side > 2.5 * front else FRONT


def _draw_motion(ax: Any, flat: np.ndarray, skeleton: Skeleton, color: Any) -> None:
    trail = _trail(flat)
    _draw(ax, flat[0], skeleton, "#d0d0d0", zorder=1)
    _draw(ax, flat[np.linalg.norm(trail - trail[0], axis=1).argmax()], skeleton, color)
    ax.plot(*trail.T, color=COLORS[1], linewidth=1.2)


def draw_motion(ax: Any, clip: np.ndarray, skeleton: Skeleton, color: Any = COLORS[0]) -> None:
    """The first pose in grey, the trail of the joint that moves most, and the pose at the far end of that trail."""
    _draw_motion(ax, on_page(clip, skeleton), skeleton, color)


def _panels(clips: Mapping[str, np.ndarray], skeleton: Skeleton, columns: int, size: float) -> tuple[Any, list[Any]]:
    """A titled panel for each clip, all at one scale: the figure, and each (axes, clip as it lies on the page)."""
    turns = [_clearest_turn(clip, skeleton) for clip in clips.values()]
    flats = [on_page(clip, skeleton, turn) for clip, turn in zip(clips.values(), turns, strict=True)]
    flats = [flat - [(flat[..., 0].min() + flat[..., 0].max()) / 2, flat[..., 1].min()] for flat in flats]
    right, top = np.max([flat.max(axis=(0, 1)) for flat in flats], axis=0)
    margin = 0.04 * max(right, top) or 1
    columns = min(columns, len(clips))
    rows = -(-len(clips) // columns)
    height = size * np.clip((top + margin) / (2 * right + margin), 0.6, 1.4) + 0.4
    figure, axes = plt.subplots(rows, columns, figsize=(size * columns, height * rows), squeeze=False)
    for ax in axes.flat:
        ax.axis("off")
    for ax, title, turn in zip(axes.flat, clips, turns, strict=False):
        ax.set(xlim=(-right - margin, right + margin), ylim=(-margin, top + margin))
        ax.set_title(fill(str(title), 22) + "\n(from the side)" * (turn == SIDE), fontsize=9, y=0, pad=-2, va="top")
    return figure, list(zip(axes.flat, flats, strict=False))


def motion_grid(clips: Mapping[str, np.ndarray], skeleton: Skeleton, columns: int = 7) -> Any:
    """`draw_motion` for several titled clips, at one scale, each from the front or else from the side."""
    figure, panels = _panels(clips, skeleton, columns, size=1.5)
    for ax, flat in panels:
        _draw_motion(ax, flat, skeleton, COLORS[0])
    return figure


def movie(clips: Mapping[str, np.ndarray], skeleton: Skeleton, n_frames: int) -> tuple[Any, Callable[[int], None]]:
    """Titled clips side by side, stretched to one length: the figure and the update that `Report.animation` takes."""
    figure, panels = _panels({title: resample(clip, n_frames) for title, clip in clips.items()}, skeleton, 4, size=1.9)
    for ax, flat in panels:
        _draw(ax, flat[0], skeleton, COLORS[0])
        ax.plot([], [], color=COLORS[1], linewidth=1.2)

    def update(frame: int) -> None:
        for ax, flat in panels:
            ax.collections[0].set_segments([flat[frame, list(bone)] for bone in skeleton.bones])
            ax.lines[0].set_data(*flat[frame].T)
            ax.lines[1].set_data(*_trail(flat)[: frame + 1].T)

    return figure, update


def pose_strips(clips: Mapping[str, np.ndarray], skeleton: Skeleton, n_poses: int = 9, colors: Any = None) -> Any:
    """A row of evenly spaced poses for each titled clip. `colors` holds a colour, or one a frame, for each row."""
    figure, axes = plt.subplots(len(clips), figsize=(8, 1.5 * len(clips)), sharex=True, sharey=True, squeeze=False)
    step = 0.75 * max(
        np.ptp(on_page(clip - clip.mean(axis=1, keepdims=True), skeleton), axis=(0, 1)).max() for clip in clips.values()
    )
    for row, (ax, (title, clip)) in enumerate(zip(axes.flat, clips.items(), strict=True)):
        color = COLORS[row % len(COLORS)] if colors is None else colors[row]
        for place, frame in enumerate(np.linspace(0, len(clip) - 1, n_poses).round().astype(int)):
            shade = color if isinstance(color, str) else color[frame]
            draw_pose(ax, clip[frame] - clip[0].mean(axis=0), skeleton, shade, shift=place * step)
        ax.set_title(title, loc="left", fontsize=9)
    axes[-1, 0].text(0.5, 0, "time →", transform=axes[-1, 0].transAxes, ha="center", va="top", fontsize=9)
    return figure


def named_joints(pose: np.ndarray, skeleton: Skeleton) -> Any:
    """One pose of (joints, 2 or 3), with a line from each joint to its number and name."""
    figure, ax = plt.subplots(figsize=(6.5, max(4.4, 0.13 * len(pose))))
    places = draw_pose(ax, pose, skeleton)
    ax.plot(*places.T, "o", color=COLORS[0], markersize=5)
    (left, low), (right, high) = places.min(axis=0), places.max(axis=0)
    gap = 0.25 * max(right - left, high - low) or 1
    halves = np.array_split(np.argsort(places[:, 0]), 2)
    for joints, x, align in zip(halves, (left - gap, right + gap), ("right", "left"), strict=True):
        heights = np.linspace(low - gap / 8, high + gap / 8, len(joints))
        for joint, y in zip(_uncrossed(places, joints, x, heights), heights, strict=True):
            ax.plot(*np.transpose([places[joint], (x, y)]), color=GREY, linewidth=0.5, zorder=0)
            ax.text(x, y, f" {joint}  {skeleton.joints[joint]} ", ha=align, va="center", fontsize=9)
    return figure


def _uncrossed(places: np.ndarray, joints: np.ndarray, x: float, heights: np.ndarray) -> np.ndarray:
    """The joint for each label. Lines of least total length never cross."""
    lengths = np.hypot(places[joints, 0] - x, places[joints, 1] - heights[:, None])
    return joints[linear_sum_assignment(lengths)[1]]


def overlays(stages: Mapping[str, Sequence[np.ndarray]], names: Sequence[str], skeleton: Skeleton, unit: str) -> Any:
    """A panel for each titled list of poses, drawn over one another in a named colour each, all at one scale."""
    flats = [on_page(np.array(poses), skeleton, 0) for poses in stages.values()]
    reach = 0.56 * np.max([np.ptp(flat, axis=(0, 1)) for flat in flats], axis=0)
    reach = np.maximum(reach, 0.6 * reach.max())
    figure, axes = plt.subplots(1, len(stages), figsize=(2.9 * len(stages), 4.4), squeeze=False)
    for ax, title, flat in zip(axes.flat, stages, flats, strict=True):
        for places, color in zip(flat, COLORS, strict=False):
            _draw(ax, places, skeleton, color, alpha=0.85)
        x, y = (flat.min(axis=(0, 1)) + flat.max(axis=(0, 1))) / 2
        ax.axis("on")
        ax.grid(color="#eeeeee")
        ax.set(xlim=(x - reach[0], x + reach[0]), ylim=(y - reach[1], y + reach[1]), title=title)
        ax.locator_params(nbins=4)
        ax.set_xlabel(f"across ({unit})")
    axes[0, 0].set_ylabel(f"up ({unit})")
    figure.legend(axes[0, 0].lines, names, loc="outside upper center", ncols=len(names))
    return figure
