"""Which numbers are which joint's coordinates, and which skeleton the joints belong to."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..layouts import LAYOUTS, MEDIAPIPE
from ..skeleton import Skeleton

_HOLISTIC_WIDTHS = (1662, 258)  # MediaPipe's pose, 33 x 4, followed by the hands with or without the face.
_SYNONYMS = {"spinebase": "hip centre", "spinemid": "spine", "spineshoulder": "shoulder centre"}


def natural(text: str) -> list[Any]:
    """A sort key that puts 2 before 10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"(\d+)", text.casefold()))]


def _words(name: str) -> tuple[str, ...]:
    """The same for ShoulderLeft, LEFT_SHOULDER and "left shoulder"."""
    name = _SYNONYMS.get(re.sub(r"[\W_]", "", name).lower(), name).lower().replace("center", "centre")
    sides = re.findall("left|right", name)
    return (*sides, re.sub(r"left|right|[\W_]", "", name))


def order_for(wanted: Sequence[str], names: Sequence[str]) -> list[int] | None:
    """Where each wanted joint is among `names`, or None if they are not the same joints."""
    places = {_words(name): n for n, name in enumerate(names)}
    order = [places.get(_words(name), -1) for name in wanted]
    return order if sorted(order) == list(range(len(names))) else None


def skeleton_named(names: Sequence[str]) -> Skeleton:
    """The known skeleton with these joints, or else bare points."""
    return next((known for known in LAYOUTS.values() if order_for(known.joints, names)), Skeleton.points(names))


def _like_scores(values: np.ndarray) -> bool:
    return not ((values < 0) | (values > 1)).any()


def to_joints(values: np.ndarray, skeleton: Skeleton | None, dims: int | None) -> tuple[np.ndarray, list[str] | None]:
    """Unnamed (frames, numbers) or (frames, joints, numbers) as a clip, with its joints' names if they are evident."""
    if values.ndim == 2:
        if values.shape[1] in _HOLISTIC_WIDTHS and skeleton in (None, MEDIAPIPE) and _like_scores(values[:, 3:132:4]):
            values = values[:, :132].reshape(-1, 33, 4)
        else:
            values = values.reshape(len(values), -1, _numbers_per_joint(values, skeleton, dims))
    if values.ndim != 3 or not 2 <= values.shape[2] <= 4 or values.shape[2] < (dims or 2):
        raise ValueError(f"its shape is {values.shape}, not (frames, joints, {dims or '2 to 4'}) or (frames, numbers).")
    if values.shape[2] == 3 and dims is None and _like_scores(values[..., 2]):
        in_pixels = np.nan_to_num(values[..., :2]).max() > 20
        if in_pixels or skeleton == LAYOUTS["coco-17"]:
            raise ValueError("each joint's third number may be a confidence: give dims=2 if so, or dims=3 if it is z.")
    is_mediapipe = values.shape[1:] == (33, 4) and skeleton is None
    return values[..., : dims or 3], MEDIAPIPE.joints if is_mediapipe else None


def _numbers_per_joint(values: np.ndarray, skeleton: Skeleton | None, dims: int | None) -> int:
    width = values.shape[1]
    if skeleton is not None:
        if width not in (len(skeleton.joints) * n for n in (2, 3, 4)):
            raise ValueError(
                f"its {width} numbers a frame are not 2, 3 or 4 for each of {len(skeleton.joints)} joints. "
                "Check skeleton=, or leave columns out with columns={'ignore': [...]}."
            )
        return width // len(skeleton.joints)
    scored = [n for n in (3, 4) if width % n == 0 and _like_scores(values[:, n - 1 :: n]) and not _like_scores(values)]
    if width == 132 and 4 in scored and dims != 2:
        return 4
    plain = [n for n in ([dims] if dims else [2, 3]) if width % n == 0]
    options = plain + [n for n in scored if n > (dims or 3)]
    if dims == 2 and 3 in scored:
        return 3
    if len(options) == 1 and (dims or options == [3]):
        return options[0]
    readings = " or ".join(f"{width // n} joints of {n}" for n in options) or "no whole number of joints"
    raise ValueError(
        f"its {width} unnamed numbers a frame could be {readings}. Give skeleton=, or dims=2 or dims=3; "
        "leave other columns out with columns={'ignore': [...]}."
    )
