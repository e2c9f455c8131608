"""Skeletons, drawn and animated."""

import base64
import io
from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import HTML
from matplotlib.collections import LineCollection
from PIL import Image

from ..features import resample
from ..layouts import COCO_17, MEDIAPIPE
from ..skeleton import Skeleton
from .style import COLORS, GREY, stamp

_TURN = np.radians(-15)  # Seen slightly from the side, a movement towards the camera shows too.


def _flat(points: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Points as they lie on the page."""
    if skeleton in (MEDIAPIPE, COCO_17):  # Image coordinates: y runs down.
        return points[..., :2] * [1, -1]
    if points.shape[-1] == 2:
        return points
    return points @ np.array([[np.cos(_TURN), 0], [0, 1], [np.sin(_TURN), 0]])


def draw_pose(
    ax: Any, pose: np.ndarray, skeleton: Skeleton, color: Any = COLORS[0], shift: float = 0, **style: Any
) -> Any:
    """Draw one pose of (joints, 2 or 3), moved `shift` to the right. Returns the joints' places."""
    places = _flat(pose, skeleton) + [shift, 0]
    lines = [places[list(bone)] for bone in skeleton.bones]
    ax.add_collection(LineCollection(lines, colors=color, linewidths=1.6, capstyle="round", **style))
    ax.plot(*places.T, "o", color=color, markersize=2 if lines else 4, **style)
    ax.set_aspect("equal")
    ax.axis("off")
    return places


def draw_motion(ax: Any, clip: np.ndarray, skeleton: Skeleton, color: Any = COLORS[0]) -> None:
    """The pose furthest from the first, with the trail of the joint that moves most."""
    moves = np.linalg.norm(clip - clip[0], axis=2)
    draw_pose(ax, clip[0], skeleton, GREY, alpha=0.35)
    draw_pose(ax, clip[moves.sum(axis=1).argmax()], skeleton, color)
    ax.plot(*_flat(clip[:, moves.sum(axis=0).argmax()], skeleton).T, color=COLORS[1], linewidth=1)


def motion_grid(clips: Mapping[str, np.ndarray], skeleton: Skeleton, columns: int = 7) -> Any:
    """`draw_motion` for several titled clips, at one scale."""
    columns = min(columns, len(clips))
    rows = -(-len(clips) // columns)
    figure, axes = plt.subplots(
        rows, columns, figsize=(1.45 * columns, 2.1 * rows), sharex=True, sharey=True, squeeze=False
    )
    for ax in axes.flat:
        ax.axis("off")
    for ax, (title, clip) in zip(axes.flat, clips.items(), strict=False):
        draw_motion(ax, clip - clip[0].mean(axis=0), skeleton)
        ax.set_title(title, fontsize=8)
    return figure


def pose_strips(clips: Mapping[str, np.ndarray], skeleton: Skeleton, n_poses: int = 9, colors: Any = None) -> Any:
    """A row of evenly spaced poses for each titled clip. `colors` holds a colour, or one a frame, for each row."""
    figure, axes = plt.subplots(len(clips), figsize=(8, 1.5 * len(clips)), sharex=True, sharey=True, squeeze=False)
    step = 0.75 * max(
        np.ptp(_flat(clip - clip.mean(axis=1, keepdims=True), skeleton), axis=(0, 1)).max() for clip in clips.values()
    )
    for row, (ax, (title, clip)) in enumerate(zip(axes.flat, clips.items(), strict=True)):
        color = COLORS[row % len(COLORS)] if colors is None else colors[row]
        for place, frame in enumerate(np.linspace(0, len(clip) - 1, n_poses).round().astype(int)):
            shade = color if isinstance(color, str) else color[frame]
            draw_pose(ax, clip[frame] - clip[0].mean(axis=0), skeleton, shade, shift=place * step)
        ax.set_title(title, loc="left", fontsize=9)
    axes[-1, 0].text(0.5, 0, "time →", transform=axes[-1, 0].transAxes, ha="center", va="top", fontsize=9)
    return figure


def animate(clips: Mapping[str, np.ndarray], skeleton: Skeleton, label: str, n_frames: int = 24) -> HTML:
    """Titled clips side by side, as a GIF that needs no kernel."""
    movies = [_flat(resample(clip - clip[0].mean(axis=0), n_frames), skeleton) for clip in clips.values()]
    figure, axes = plt.subplots(1, len(clips), figsize=(1.9 * len(clips), 2.8), squeeze=False, dpi=80, layout="none")
    low, high = np.min(movies, axis=(0, 1, 2)), np.max(movies, axis=(0, 1, 2))
    for ax, (title, clip) in zip(axes.flat, clips.items(), strict=True):
        draw_pose(ax, clip[0], skeleton)
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), title=title)
    stamp(figure, label)
    figure.texts[-1].set(position=(0.99, 0.06))
    pictures = []
    for frame in range(n_frames):
        for ax, movie in zip(axes.flat, movies, strict=True):
            ax.collections[0].set_segments([movie[frame, list(bone)] for bone in skeleton.bones])
            ax.lines[0].set_data(*movie[frame].T)
        figure.canvas.draw()
        pictures.append(Image.fromarray(np.array(figure.canvas.buffer_rgba())).convert("RGB"))  # type: ignore[attr-defined]
    plt.close(figure)
    gif = io.BytesIO()
    pictures[0].save(gif, "GIF", save_all=True, append_images=pictures[1:], duration=100, loop=0)
    return HTML(
        f'<img alt="Animated skeletons" src="data:image/gif;base64,{base64.b64encode(gif.getvalue()).decode()}">'
    )
