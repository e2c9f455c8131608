"""Which skeleton the joints belong to, and every clip's joints in that skeleton's order."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import Any

import numpy as np

from ...datasets.sources import naming
from ...layouts import HAND, HOLISTIC, LAYOUTS, MEDIAPIPE, TWO_HANDS
from ...repair import apply_confidence, lost_joints
from ...skeleton import Skeleton
from . import holistic
from .clips import Clip
from .headers import SEVERAL_PEOPLE
from .options import Options

_BY_COUNT = {len(layout.joints): layout for layout in (HAND, MEDIAPIPE, TWO_HANDS)}
_PERSON = r"(?i)^(EndSite)?(.*:|(?:person|player|skeleton|user|p)[\W_]?\d+[\W_]+(?=.))"
_SIDED_FINGERS = Skeleton.points([name.replace(" hand", "") for name in TWO_HANDS.joints])
_GROUPS = {
    "face": [],
    "left|^lh?$|^lhand": TWO_HANDS.joints[:21],
    "right|^rh?$|^rhand": TWO_HANDS.joints[21:],
    "pose|body": MEDIAPIPE.joints,
}


def natural(text: str) -> list[Any]:
    """A sort key that puts 2 before 10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"(\d+)", text.casefold()))]


def _without_person(names: Sequence[str]) -> list[str]:
    """Joints' names without their owner's, as in Ann:LKNE or person1_nose."""
    bare = [re.sub(_PERSON, r"\1", name) for name in names]
    people = {match[2].strip(":_. ") for name in names if (match := re.match(_PERSON, name))}
    if len(set(bare)) == len(bare):
        return bare
    if len(people) > 1:
        raise ValueError(f"{SEVERAL_PEOPLE}: {', '.join(sorted(people))}. Export one at a time.")
    return list(names)


@lru_cache(maxsize=16)
def _in_full(names: tuple[str, ...], sided: bool = False) -> list[str]:
    """MediaPipe's names for its numbered landmarks, with "" for the face's. Other names lose a shared affix.

    With `sided`, a lone hand is named as one of two.
    """
    parts = [re.fullmatch(r"(.*?)[\W_]*(\d+)\D*", name) for name in names]
    bare = _without_person(names)
    if sum(map(bool, parts)) < len(HAND.joints):
        # Such as HipP and HeadP, for positions.
        ending = len(commonprefix([name[::-1] for name in bare])) * (len(bare) > 9)
        bare = [re.sub("(?i)naval", "navel", name[: len(name) - ending] or name) for name in bare]
        if len(bare) == 42 and -1 not in (order := _SIDED_FINGERS.places(bare)):
            return [TWO_HANDS.joints[joint] for joint in np.argsort(order)]
        return bare
    groups: dict[str, dict[int, int]] = defaultdict(dict)
    for place, part in enumerate(parts):
        if part:
            groups[part[1].casefold()][int(part[2])] = place
    full = list(names)
    unsided = sorted(group for group in groups if re.fullmatch(r"(h|hand)?[\W_]?\d", group))
    sides = dict(zip(unsided, ("left", "right"), strict=True)) if len(unsided) == 2 else {}
    for group, places in groups.items():
        known = next(
            (joints for pattern, joints in _GROUPS.items() if re.search(pattern, sides.get(group, group))), None
        )
        if len(places) == len(names) and len(names) in _BY_COUNT and not (sided and len(names) == len(HAND.joints)):
            known = _BY_COUNT[len(places)].joints
        numbers = sorted(places)
        if known == [] and len(places) < len(names):
            known = [""] * len(numbers)
        if not known or numbers != list(range(numbers[0], numbers[0] + len(known))):
            return list(names)
        for number, name in zip(numbers, known, strict=True):
            full[places[number]] = name
    return full if len(set(filter(None, full))) == len(list(filter(None, full))) else list(names)


def _is_numbered(names: list[str]) -> bool:
    return len({re.sub(r"\d+|'", "", name) for name in names}) == 1


def _sample(clips: list[Clip]) -> np.ndarray:
    """The x and y of some frames in which something is seen."""
    own = [clip.points.values[..., :2] for clip in clips[:: len(clips) // 20 + 1]]
    return np.concatenate([values[~lost_joints(values).all(axis=1)][:50] for values in own])


def _in_image(values: np.ndarray) -> bool:
    """Whether points are fractions of an image, as MediaPipe's are."""
    seen = values[~lost_joints(values)]
    return bool(len(seen) and (np.median(seen, axis=0) > 0).all() and np.percentile(np.abs(seen), 75) <= 2)


def _name_holistic(clips: list[Clip], options: Options) -> None:
    """Name points that are Holistic's pose, face and hands, but unnamed or numbered in one run."""
    count, names = clips[0].points.values.shape[1], clips[0].points.names
    if count < 75 or any((clip.points.values.shape[1], clip.points.names) != (count, names) for clip in clips):
        return
    if names and (
        len({re.sub(r"\d+", "", name, count=1) for name in names}) > 1 or names != sorted(names, key=natural)
    ):
        return
    values = _sample(clips)
    if not len(values) or not (parts := holistic.split(values.reshape(len(values), -1), 2, 2)):
        return
    if options.skeleton:
        credible = set(options.skeleton.joints) <= set(HOLISTIC.joints)
    else:
        hands = [holistic.extent(points) for part, points in parts.items() if "hand" in part]
        credible = bool(hands) and _in_image(values) and (count > 75 or 2 * max(hands) < holistic.extent(parts["pose"]))
    if credible:
        options.note(f"The numbered joints were taken for MediaPipe Holistic's {', '.join(parts)}.")
        for clip in clips:
            clip.points.names = [f"{part} {n}" for part, points in parts.items() for n in range(points.shape[1])]


def _find_skeleton(clips: list[Clip], options: Options) -> Skeleton:
    """The skeleton of the clips. A wide table's joints keep their order, as arrays made from it will have it too."""
    named = [clip for clip in clips if clip.points.names]
    count = Counter(clip.points.values.shape[1] for clip in named or clips).most_common(1)[0][0]
    alike = [clip for clip in named or clips if clip.points.values.shape[1] == count]
    first = alike[0]
    if first.points.skeleton:
        return first.points.skeleton
    names = first.points.names or [f"point {n}" for n in range(count)]
    if first.is_long:  # A file may have no row for a joint that was never seen.
        names = list(dict.fromkeys(name for clip in named for name in clip.points.names or []))
        names = sorted(names, key=natural) if _is_numbered(names) else names
    with naming(first.name):
        full = [name for name in _in_full(tuple(names)) if name]
    if _is_numbered(names) and full != names:
        said = re.search("landmark|^lm|hand|pose", names[0], re.IGNORECASE)
        if not (said or _in_image(_sample(alike)) or (count == 33 and first.points.is_scored)):
            return Skeleton.points(names)
    for title, layout in LAYOUTS.items():
        places = layout.places(full)
        absent = [joint for joint, place in enumerate(places) if place < 0]
        if len(places) - len(absent) == len(full) and (not absent or absent in layout.hands):
            if _is_numbered(names):
                options.note(f"The numbered joints were taken for {title}; skeleton= says otherwise.")
            return layout if absent or first.is_long else layout.reordered(np.argsort(places).tolist())
    return Skeleton.points(names)


def _order(skeleton: Skeleton, names: list[str], is_long: bool, options: Options) -> list[int]:
    """Where each of the skeleton's joints is among a file's, or -1 if it is absent."""
    full = _in_full(tuple(names), len(skeleton.hands) == 2)
    anyones = Skeleton.points(_without_person(skeleton.joints)).places(_without_person(names))
    places = max(skeleton.places(names), skeleton.places(full), anyones, key=lambda places: -places.count(-1))
    absent = [joint for joint, place in enumerate(places) if place < 0]
    extra = [names[n] for n in sorted(set(range(len(names))) - set(places)) if full[n]]
    if len(absent) == len(places) == len(names) and options.skeleton:
        if not _is_numbered(names):
            options.leave_out("the joints' names, which are not the skeleton's: they were read in order")
        return sorted(range(len(names)), key=lambda n: natural(names[n]) if _is_numbered(names) else 0)
    numbers = [int(name) for name in names if name.isdecimal()]
    if is_long and len(absent) == len(places) > max(numbers, default=0) and len(numbers) == len(names) and 0 in numbers:
        return [numbers.index(joint) if joint in numbers else -1 for joint in range(len(places))]
    unseen = not extra and len(absent) < len(places) and (is_long or absent in skeleton.hands)
    if (absent and not unseen) or (extra and not options.skeleton):
        differing = ", ".join(([skeleton.joints[joint] for joint in absent] or extra)[:4])
        whose = "the skeleton's" if options.skeleton else "those of the other files"
        raise ValueError(
            f"its {len(names)} joints differ from {whose}: it {'lacks' if absent else 'adds'} {differing}."
        )
    if extra:
        options.leave_out(f"{len(extra)} joints that the skeleton lacks, such as {extra[0]!r}")
    if "" in full and len(places) < len(names):
        options.leave_out("the face's landmarks")
    return places


def arrange(clips: list[Clip], options: Options) -> tuple[Skeleton, list[np.ndarray]]:
    """The skeleton, and each clip's coordinates in its order, with NaN for a joint that is lost."""
    _name_holistic(clips, options)
    skeleton = options.skeleton or _find_skeleton(clips, options)
    hands, orders, arrays = skeleton.hands, {}, []
    for clip in clips:
        values, confidence, names = clip.points.values, clip.points.confidence, clip.points.names
        with naming(clip.name):
            if names:
                if (key := (*names, clip.is_long)) not in orders:
                    orders[key] = np.array(_order(skeleton, names, clip.is_long, options))
                values = np.where((orders[key] < 0)[:, None], np.nan, values[:, orders[key]])
                confidence = None if confidence is None else confidence[:, orders[key]]
            if values.shape[1:] != (wanted := (len(skeleton.joints), clips[0].points.values.shape[2])):
                raise ValueError(f"its frames have shape {values.shape[1:]}, not {wanted} as (joints, coordinates).")
            if options.aspect:
                if np.median(np.abs(np.nan_to_num(values[..., :2]))) > 3:
                    raise ValueError("aspect= is for coordinates that are fractions of the image, and these are not.")
                values = values * [options.aspect, 1, options.aspect][: values.shape[2]]  # z has the scale of x.
        if confidence is not None and (unfilled := ~confidence.any(axis=0)).sum() >= len(HAND.joints):
            confidence = confidence + unfilled  # MediaPipe leaves it at zero for the hands and the face.
        arrays.append(values if confidence is None else apply_confidence(values, confidence, skeleton))
        if len(hands) == 2 and skeleton.parents[hands[0][0]] < 0:  # With no body, an absent hand lies on the other.
            for hand, other in (hands, hands[::-1]):
                if lost_joints(arrays[-1][:, hand]).all():
                    arrays[-1][:, hand] = arrays[-1][:, other[:1]]
    return skeleton, arrays
