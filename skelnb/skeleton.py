"""Joints, bones and body parts. Notebook 01 draws them."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from .stored import Stored

Joint = int | str
_SYNONYMS = {"spinebase": "hipcentre", "spinemid": "spine", "spineshoulder": "shouldercentre"}
_PAIRED = "shoulder|elbow|wrist|hand|hip|knee|ankle|foot|heel|bigtoe|smalltoe|eye|ear"


@lru_cache(maxsize=4096)
def _spelling(name: str) -> str:
    """The same for ShoulderLeft, LEFT_SHOULDER, LShoulder and "left shoulder"."""
    name = re.sub(r"[\W_]|^(poselandmark|handlandmark|pose(?=[\W_]+[a-z]))", "", name.casefold())
    name = re.sub(f"^[lr](?=({_PAIRED})$)", lambda side: "left" if side[0] == "l" else "right", name)
    name = _SYNONYMS.get(name, name).replace("center", "centre")
    return "".join(re.findall("left|right", name)) + re.sub("left|right", "", name)


class NamedClip(np.ndarray):
    """A loaded clip that remembers its joints' names, so that a model can put them in the order that it learnt.

    Anything computed from it has no names.
    """

    joints: list[str] | None = None

    def __new__(cls, clip: np.ndarray, joints: list[str] | None) -> "NamedClip":
        named = np.asarray(clip).view(cls)
        named.joints = joints
        return named

    def __array_wrap__(self, array: np.ndarray, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array

    def __reduce_ex__(self, protocol: Any) -> Any:
        return NamedClip, (np.asarray(self), self.joints)


class Skeleton(Stored):
    """A tree of named joints.

    Parameters
    ----------
    joints : the joints' names, in the order of a clip's second axis.
    parents : each joint's parent, counted from 0, or -1 for none.
    parts : lists of joints (names or numbers) in the order of a skeleton image's rows.
        By default a body's are leg, arm, trunk, arm, leg; any other tree is cut into chains of bones.
    center : the joints whose midpoint is the body's origin. By default, the root.
    up : the axis that points up in its recordings, such as "+y" or "-y", or None if that is not known.
    lengths : a reference body for 3-D clips: the length of the bone that ends in each joint.
        Like `up`, it has no part in comparing skeletons.

    >>> arms = Skeleton(["neck", "l_hand", "r_hand"], parents=[-1, 0, 0])
    >>> arms.bones, arms.mirror
    ([(0, 1), (0, 2)], [0, 2, 1])
    """

    def __init__(
        self,
        joints: Sequence[str],
        parents: Sequence[int],
        parts: Sequence[Sequence[Joint]] | Mapping[str, Sequence[Joint]] | None = None,
        center: Sequence[Joint] | None = None,
        up: str | None = None,
        lengths: Sequence[float] | None = None,
    ) -> None:
        if up is not None and not re.fullmatch("[+-][xyz]", str(up)):
            raise ValueError(f'up must be a signed axis such as "+y" or "-z", or None, not {up!r}.')
        self.up = up
        self.lengths = None if lengths is None else [float(length) for length in lengths]
        self.joints = [str(name) for name in joints]
        self.parents = [int(parent) for parent in parents]
        if not self.joints or len(set(self.joints)) != len(self.joints):
            raise ValueError("A skeleton needs at least one joint, and a different name for each.")
        if len(self.parents) != len(self.joints):
            raise ValueError(f"{len(self.joints)} joints but {len(self.parents)} parents.")
        if self.lengths is not None and (len(self.lengths) != len(self.joints) or not np.min(self.lengths) >= 0):
            raise ValueError(f"lengths needs a number from 0 up for each of the {len(self.joints)} joints.")
        chains = self._chains()
        if sum(map(len, chains)) != len(self.joints):
            raise ValueError("parents must form a tree: each is a joint's number or -1, with no cycle.")
        given = parts.values() if isinstance(parts, Mapping) else parts
        self.parts = self._body_parts() if given is None else [[self.index(j) for j in part] for part in given]
        if sorted(j for part in self.parts for j in part) != list(range(len(self.joints))):
            raise ValueError("parts must hold every joint exactly once.")
        roots = [parent for parent, _ in self.bones if self.parents[parent] == -1]
        self.center = sorted(set(roots)) if center is None else [self.index(j) for j in center]

    @classmethod
    def points(cls, names: int | Sequence[str]) -> "Skeleton":
        """Bare points: no bones and no hip."""
        names = [f"point {n}" for n in range(names)] if isinstance(names, int) else names
        return cls(names, [-1] * len(names))

    @property
    def bones(self) -> list[tuple[int, int]]:
        """(parent, child) pairs."""
        return [(parent, child) for child, parent in enumerate(self.parents) if parent >= 0]

    @property
    def mirror(self) -> list[int]:
        """The permutation that swaps left and right, from names such as LeftHip, hip_l or LHIP."""
        numbers = {name.lower(): n for n, name in enumerate(self.joints)}
        order = list(range(len(self.joints)))
        for name, n in numbers.items():
            letters = [f"{name[: side.start()]}r{name[side.end() :]}" for side in re.finditer("l", name)]
            for twin in map(numbers.get, [name.replace("left", "right"), *letters]):
                if twin is not None and order[n] == n and order[twin] == twin:
                    order[n], order[twin] = twin, n
        return order

    @property
    def hands(self) -> list[list[int]]:
        """The joints of each hand that has fingers, with its wrist first."""
        lineage = self.lineage()
        hands = []
        for wrist, name in enumerate(self.joints):
            fingers = [child for child in self.children(wrist) if self.children(child)]
            if len(fingers) >= 3 and re.search("wrist|hand|palm", name, re.IGNORECASE):
                hands.append([wrist, *(j for j in np.flatnonzero(lineage[:, wrist]).tolist() if j != wrist)])
        return hands

    def index(self, joint: Joint) -> int:
        """The number of a joint given by name or by number."""
        if isinstance(joint, str) and joint in self.joints:
            return self.joints.index(joint)
        if isinstance(joint, Integral) and 0 <= int(joint) < len(self.joints):
            return int(joint)
        raise ValueError(f"No joint {joint!r}. Give a number from 0 or one of: {', '.join(self.joints)}.")

    def places(self, names: Sequence[str]) -> list[int]:
        """Where each joint is among `names`, however they are spelt, or -1 if it is not there."""
        exact = {name: n for n, name in enumerate(names)}
        spelt = {_spelling(name): n for n, name in enumerate(names)}
        return [exact.get(joint, spelt.get(_spelling(joint), -1)) for joint in self.joints]

    def arranged(self, clip: Any) -> Any:
        """A loaded clip with its joints in this skeleton's order. A clip without those names is returned as it is."""
        names = clip.joints if isinstance(clip, NamedClip) else None
        if names is None or names == self.joints or -1 in (places := self.places(names)):
            return clip
        return np.asarray(clip)[:, places]

    def reordered(self, order: Sequence[int]) -> "Skeleton":
        """The same body, with its joints in another order."""
        number = {old: new for new, old in enumerate(order)} | {-1: -1}
        joints = [self.joints[j] for j in order]
        parents = [number[self.parents[j]] for j in order]
        parts = [[number[j] for j in part] for part in self.parts]
        lengths = self.lengths and [self.lengths[j] for j in order]
        return Skeleton(joints, parents, parts, [number[j] for j in self.center], self.up, lengths)

    def children(self, joint: int) -> list[int]:
        return [child for child, parent in enumerate(self.parents) if parent == joint]

    def lineage(self) -> np.ndarray:
        """A matrix whose row j marks joint j and its ancestors: it sums bones into positions."""
        marks = np.eye(len(self.joints))
        for chain in self._chains():
            for joint in chain:
                if self.parents[joint] >= 0:
                    marks[joint] += marks[self.parents[joint]]
        return marks

    def _body_parts(self) -> list[list[int]]:
        """Legs leave the first three-way fork and arms the second, if there are two."""
        chains = self._chains()
        lineage = self.lineage()
        order = [joint for chain in chains for joint in chain]
        forks = [joint for joint in order if len(self.children(joint)) >= 3]
        if len(forks) < 2:
            return chains

        def limbs(fork: int) -> list[list[int]]:
            below = [[joint for joint in order if lineage[joint, child]] for child in self.children(fork)]
            return sorted((limb for limb in below if fork == forks[1] or forks[1] not in limb), key=len)[-2:]

        legs, arms = limbs(forks[0]), limbs(forks[1])
        trunk = [joint for joint in order if not any(joint in limb for limb in legs + arms)]
        parts = [legs[0][::-1], arms[0], trunk[::-1], arms[1][::-1], legs[1]]
        return parts if sum(map(len, parts)) == len(order) else chains

    def _chains(self) -> list[list[int]]:
        chains = []
        waiting = self.children(-1)
        while waiting:
            chain = [waiting.pop(0)]
            while len(below := self.children(chain[-1])) == 1:
                chain += below
            chains.append(chain)
            waiting = below + waiting
        return chains

    def __eq__(self, other: object) -> bool:
        aside = {"up": None, "lengths": None}
        return isinstance(other, Skeleton) and vars(self) | aside == vars(other) | aside

    def __hash__(self) -> int:
        return hash((*self.joints, *self.parents))

    def __repr__(self) -> str:
        return f"Skeleton({len(self.joints)} joints, {len(self.bones)} bones)"
