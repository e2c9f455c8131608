"""Where the pose, face and hands lie among MediaPipe Holistic's numbers, which people join in any order."""

from itertools import permutations

import numpy as np

_BESIDE_THE_POSE = {face + 21 * hands: (face, hands) for face in (0, 468, 478) for hands in (0, 2) if face or hands}


def extent(points: np.ndarray) -> float:
    """The mean size in the image of (frames, points, numbers)."""
    return float(np.ptp(np.nan_to_num(points[..., :2], posinf=0, neginf=0), axis=1).mean())


def split(rows: np.ndarray, pose_width: int, width: int) -> dict[str, np.ndarray]:
    """The parts of (frames, numbers) in their order, or none if the numbers are too few or too many.

    Each of the pose's points has `pose_width` numbers, and each other point `width`. The left hand is the first.
    """
    count, rest = divmod(rows.shape[1] - 33 * pose_width, width)
    if rest or count not in _BESIDE_THE_POSE:
        return {}
    face, hands = _BESIDE_THE_POSE[count]
    shapes = {"pose": (33, pose_width), "face": (face, width), "left hand": (21, width), "right hand": (21, width)}

    def cut(rows: np.ndarray, order: tuple[str, ...]) -> dict[str, np.ndarray]:
        blocks = np.split(rows, np.cumsum([np.prod(shapes[part]) for part in order])[:-1], axis=1)
        return {part: block.reshape(-1, *shapes[part]) for part, block in zip(order, blocks, strict=True)}

    def looseness(order: tuple[str, ...]) -> float:
        """A face or hand that is cut in the wrong place takes in far points. The usual order has the benefit."""
        parts = cut(rows[:: len(rows) // 8 + 1], order)
        total = sum(extent(points) * points.shape[1] for part, points in parts.items() if part != "pose")
        seen = np.count_nonzero(parts["pose"], axis=2)
        is_torn = (seen.any(axis=1) != seen.all(axis=1)).any()  # It took in the zeros of an absent part.
        return 0.6 * total if order == usual else np.inf if is_torn else total

    usual = ("pose", *["face"] * bool(face), *["left hand", "right hand"][:hands])
    orders = [
        order for order in permutations(usual) if not hands or order.index("left hand") < order.index("right hand")
    ]
    return cut(rows, min(orders, key=looseness))
