"""Practice streams: the training poses, varied and spliced, among decoys that must not fire."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from ...features import resample

Take = tuple[np.ndarray, np.ndarray]  # Poses, and their gestures as rows of (class, start, end).
NOTHING = np.empty((0, 3))
# Standard deviations: of the logarithms of speed and reach, in radians, and in heights of the body.
_SPEED, _REACH, _TURN, _TILT, _HABIT, _JITTER = 0.15, 0.1, 0.12, 0.04, 0.008, 0.005
_DECOYS = 0.4  # The greatest share that they have of a spliced stream's movements.


def trimmed(clip: np.ndarray) -> np.ndarray:
    """A clip of poses without the standing still at its ends, so that all of a class end at the same point."""
    away = [np.linalg.norm((clip - end).reshape(len(clip), -1), axis=1) for end in (clip[0], clip[-1])]
    first, last = (away[0] > 0.12 * away[0].max()).argmax(), (away[1] > 0.12 * away[1].max())[::-1].argmax()
    kept = clip[max(first - 2, 0) : len(clip) - max(last - 2, 0)]
    return kept if len(kept) > len(clip) / 4 else clip


def varied(take: Take, step: float, rng: np.random.Generator) -> Take:
    """The take as another person might do it, with one pose for about every `step` frames."""
    n = max(round(len(take[0]) / step * rng.lognormal(0, _SPEED)), 2)
    poses, marks = resample(take[0], n), take[1] * [1, n / len(take[0]), n / len(take[0])]
    extent = np.ptp(poses[0, :-1], axis=0)
    poses = poses[0] + (poses - poses[0]) * rng.lognormal(0, _REACH)
    poses = _jittered(poses + rng.normal(0, _HABIT * extent.max(), poses.shape[1:]), extent.max(), rng)
    return _turned(poses, rng.normal(0, np.where(extent == extent.max(), _TURN, _TILT))), marks


def decoy(clips: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """A movement that is like the gestures but is none of them."""
    clip, *others = (clips[n] for n in rng.integers(len(clips), size=rng.integers(2, 6)))
    match rng.choice(["still", "false start", "turned", "backwards", "wandering", "wandering"]):
        case "still":
            return np.repeat(rng.choice(clip, 1), 2 * len(clip), axis=0)
        case "false start":
            part = clip[: max(round(len(clip) * rng.uniform(0.1, 0.3)), 1)]
            return np.concatenate([part, part[::-1]])
        case "turned":
            return clip[0] + _turned(clip - clip[0], rng.uniform(0.7, 2, 3) * rng.choice([-1, 1], 3))
        case "backwards":
            return clip[::-1]
    keys = np.array([clip[0], *(rng.choice(other) for other in others), clip[-1]])
    keys[:, -1] = 0
    return resample(keys, len(clip))


def spliced(takes: Sequence[Take], pause: int, rng: np.random.Generator) -> Take:
    """The takes in a row. Half follow almost at once, and the others after a rest of up to `pause` poses."""
    parts, marks, length = [takes[0][0][:1]], [], 1
    for poses, own in takes:
        last, poses = parts[-1][-1], poses.copy()
        poses[:, -1] += last[-1] - poses[0, -1]
        rests = rng.integers(pause // 2 + 1, size=2) * rng.integers(2)
        glide = np.linspace(last, poses[0], 2 + int(rng.random() ** 2 * pause / 2))
        gap = np.pad(glide, np.array([rests, (0, 0), (0, 0)]), "edge")[1:-1]
        parts += [_jittered(gap, np.ptp(last[:-1], axis=0).max(), rng), poses]
        marks.append(own + [0, length + len(gap), length + len(gap)])
        length += len(gap) + len(poses)
    return np.concatenate([*parts, np.repeat(parts[-1][-1:], pause, axis=0)]), np.concatenate(marks)


def practice(
    clips: Sequence[Take], real: Sequence[Take], share: float, step: float, pause: int, rng: np.random.Generator
) -> Iterator[Take]:
    """Streams without end. The real takes make up `share` of their length, and spliced clips the rest."""
    pool, owed, waiting = [poses for poses, _ in clips], 0.0, list[int]()
    outlines = np.array([_outline(poses) for poses in pool[:: len(pool) // 300 + 1]])

    def movement(n: int) -> Take:
        # A punch played backwards is still a punch, and standing up played backwards is sitting down.
        if rng.random() < _DECOYS:
            poses = decoy(pool, rng)
            if (np.linalg.norm(outlines - _outline(poses), axis=1) > 0.6 * np.linalg.norm(outlines, axis=1)).all():
                return poses, NOTHING
        return clips[n]

    while True:
        if is_real := len(real) > 0 and owed > 0:
            waiting = waiting or rng.permutation(len(real)).tolist()
            take = varied(real[waiting.pop()], step, rng)
        else:
            picks = rng.integers(len(clips), size=24)
            picks[1::4] = picks[::4]  # Some gestures are repeated.
            take = spliced([varied(movement(n), step, rng) for n in picks], pause, rng)
        owed += (share - is_real) * len(take[0])
        yield take


def _outline(poses: np.ndarray) -> np.ndarray:
    return resample(poses - poses[0], 8).ravel()


def _jittered(poses: np.ndarray, height: float, rng: np.random.Generator) -> np.ndarray:
    return poses + rng.standard_normal(poses.shape, np.float32) * rng.uniform(0, _JITTER * height)


def _turned(poses: np.ndarray, angles: np.ndarray) -> np.ndarray:
    dims = poses.shape[2]
    matrix = Rotation.from_rotvec(angles if dims == 3 else [0, 0, angles[0]]).as_matrix()[:dims, :dims]
    return (poses.reshape(-1, dims) @ matrix).reshape(poses.shape)
