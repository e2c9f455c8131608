"""Which skeleton the joints belong to, and every clip's joints in that skeleton's order."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import Any

import numpy as np

from ...axes import third_is_score
from ...datasets.sources import naming
from ...repair import apply_confidence, lost_joints
from ...skeleton import Skeleton
from ..aspect import widened
from ..trackers import HAND, HOLISTIC, LAYOUTS, MEDIAPIPE, TWO_HANDS
from . import holistic
from .clips import Clip
from .headers import SEVERAL_PEOPLE
from .joints import BY_AXIS
from .options import Options

_BY_COUNT = {len(layout.joints): layout for layout in (HAND, MEDIAPIPE, TWO_HANDS)}
_PERSON = r"(?i)^(EndSite)?(.*:|(?:person|player|skeleton|user|p)[\W_]?\d+[\W_]+(?=.))"
_MOST = 2 / 3  # A layout that holds this share of a file's joints is its skeleton, and the others are left out.
_PARTS = {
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
    """The joints' names as the layouts have them. With `sided`, a lone hand is named as one of two."""
    bare = _without_person(names)
    if sum(bool(re.search(r"\d", name)) for name in names) >= len(HAND.joints):
        return _landmarks(names, sided) or list(names)
    ending = len(commonprefix([name[::-1] for name in bare])) if len(bare) > 9 else 0  # HipP and HeadP, for positions.
    return [re.sub("(?i)naval", "navel", name[: len(name) - ending] or name) for name in bare]


def _landmarks(names: tuple[str, ...], sided: bool) -> list[str] | None:
    """MediaPipe's names for numbered landmarks such as left_hand_4, with "" for the face's; or None if they are not."""
    groups: dict[str, dict[int, int]] = defaultdict(dict)  # For each prefix, the place of each number.
    for place, name in enumerate(names):
        if match := re.fullmatch(r"(.*?)[\W_]*(\d+)\D*", name):
            groups[match[1].casefold()][int(match[2])] = place
    full = list(names)
    for prefix, places in groups.items():
        joints = next((part for pattern, part in _PARTS.items() if re.search(pattern, prefix)), [])
        if len(places) == len(names) and len(names) in _BY_COUNT and not (sided and len(names) == len(HAND.joints)):
            joints = _BY_COUNT[len(names)].joints
        elif "face" in prefix and len(places) < len(names):
            joints = [""] * len(places)
        numbers = sorted(places)
        if numbers == list(range(numbers[0], numbers[0] + len(joints))):
            for number, joint in zip(numbers, joints, strict=True):
                full[places[number]] = joint
    return full if len(set(filter(None, full))) == len(list(filter(None, full))) else None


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
    count = clips[0].points.values.shape[1]
    names = clips[0].points.names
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
        if not (said or _in_image(_sample(alike)) or (count == 33 and first.points.confidence is not None)):
            return Skeleton.points(names)
    for title, layout in sorted(LAYOUTS.items(), key=lambda item: -len(set(item[1].places(full)) - {-1})):
        places = layout.places(full)
        absent = [joint for joint, place in enumerate(places) if place < 0]
        lacks_a_hand = absent in layout.hands and len(places) - len(absent) == len(full)
        if lacks_a_hand or (not absent and len(places) >= _MOST * len(full)):
            if _is_numbered(names):
                options.note(f"The numbered joints were taken for {title}; skeleton= says otherwise.")
            return layout if absent or first.is_long else layout.reordered(np.argsort(places).tolist())
    return Skeleton.points(_without_person(names))


def _order(skeleton: Skeleton, names: list[str], is_long: bool, options: Options) -> list[int]:
    """Where each of the skeleton's joints is among a file's, or -1 if it is absent."""
    if names == skeleton.joints:
        return list(range(len(names)))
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
    if (absent and not unseen) or (extra and not options.skeleton and not skeleton.bones):
        differing = ", ".join(([skeleton.joints[joint] for joint in absent] or extra)[:4])
        whose = "the skeleton's" if options.skeleton else "those of the other files"
        raise ValueError(
            f"its {len(names)} joints differ from {whose}: it {'lacks' if absent else 'adds'} {differing}."
        )
    if extra:
        options.leave_out(f"the points that the skeleton lacks ({len(extra)}), such as {extra[0]!r}")
    if "" in full and len(places) < len(names):
        options.leave_out("the face's landmarks")
    return places


def check_not_by_axis(clips: list[Clip]) -> None:
    """If a row's every x comes before its every y, the pairs that were taken for points lie along the diagonal."""
    poses = [clip.points.values[len(clip.points.values) // 2] for clip in clips if clip.points.is_from_rows]
    poses = [pose[~lost_joints(pose)] for pose in poses if pose.shape[1] == 2]
    poses = [pose for pose in poses if len(pose) > 5]
    on_diagonal = [np.median(np.abs(pose[:, 0] - pose[:, 1])) < pose.std() / 2 for pose in poses]
    if sum(map(len, poses)) > 100 and np.mean(on_diagonal) > 0.9:
        raise ValueError(BY_AXIS)


def find_scores(clips: list[Clip], options: Options) -> None:
    """Where nothing says what each joint's third number is, judge it as `fit` judges an array's."""
    points = [clip.points for clip in clips]
    if options.dims or any(own.skeleton or own.confidence is not None or own.values.shape[2] != 3 for own in points):
        return
    alike = [own.values for own in points if own.values.shape[1] == points[0].values.shape[1]]
    if not third_is_score(alike, options.skeleton):
        return
    if points[0].names:
        raise ValueError("the columns named z behave like a confidence: give dims=2 if they are one, or else dims=3.")
    options.dims = 2
    options.note("Each joint's third number was taken for a confidence; dims=3 says that it is z.")
    for own in points:
        own.confidence = own.values[..., 2]
        own.values = own.values[..., :2]


def arrange(clips: list[Clip], options: Options) -> tuple[Skeleton, list[np.ndarray]]:
    """The skeleton, and each clip's coordinates in its order, with NaN for a joint that is lost."""
    _name_holistic(clips, options)
    skeleton = options.skeleton or _find_skeleton(clips, options)
    wanted = len(skeleton.joints), clips[0].points.values.shape[2]
    orders = {}
    arrays = []
    for clip in clips:
        points = clip.points
        values = points.values if points.confidence is None else apply_confidence(points.values, points.confidence)
        with naming(clip.name):
            if points.names:
                if (key := (*points.names, clip.is_long)) not in orders:
                    orders[key] = np.array(_order(skeleton, points.names, clip.is_long, options))
                values = values.take(orders[key], axis=1)
                values[:, orders[key] < 0] = np.nan
            if values.shape[1:] != wanted:
                raise ValueError(f"its frames have shape {values.shape[1:]}, not {wanted} as (joints, coordinates).")
            if options.aspect and np.median(np.abs(np.nan_to_num(values[..., :2]))) > 3:
                raise ValueError("aspect= is for coordinates that are fractions of the image, and these are not.")
        arrays.append(widened(values, options.aspect or 1))
    return skeleton, arrays
