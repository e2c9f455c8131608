"""Made-up tracking errors in one stretch of a clip. Notebook 13 uses them."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import special_ortho_group

from ..skeleton import Skeleton

KINDS = ("held", "limb", "frozen", "spread", "shaking", "drifting", "collapsed", "reordered", "tumbled", "stranger")


def corrupt(
    clips: Sequence[np.ndarray], skeleton: Skeleton, kind: str, sd: float = 0.3, share: float = 0.25, seed: int = 0
) -> list[np.ndarray]:
    """Copies of clips (frames, joints, 2 or 3), each with `share` of its frames corrupted in one stretch.

    For one seed, every kind corrupts the same stretch. `sd` is in the clips' unit, and sizes the kinds that name it.

    ========= ==========================================================================================
    held      every joint is displaced by its own constant offset (`sd`), held while the movement goes on
    limb      the same, for one of the skeleton's parts
    frozen    the stretch repeats its first frame
    spread    the energy of "held", spread over the whole clip as independent noise
    shaking   every joint gets new noise (`sd`) in every frame
    drifting  every joint slides away, and ends the stretch twice its offset (`sd`) from the truth
    collapsed one part falls onto the middle of the body
    reordered the joints trade places, first with last in the order of the parts
    tumbled   the body turns about its middle, to a random orientation
    stranger  the frames come from another of the clips, as if the tracker followed someone else
    ========= ==========================================================================================

    >>> (corrupted,) = corrupt([np.ones((8, 2, 3))], Skeleton.points(2), "held")
    >>> int((corrupted != 1).any(axis=(1, 2)).sum())
    2
    """
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}.")
    if not 0 < share <= 1:
        raise ValueError(f"share must be above 0 and at most 1, not {share!r}.")
    corrupted = []
    for number, original in enumerate(clips):
        rng = np.random.default_rng([seed, number])
        clip = np.array(original, float)
        length = max(1, round(share * len(clip)))
        start = rng.integers(len(clip) - length + 1)
        stretch = clip[start : start + length]  # A view, so changing it changes the clip.
        offsets = rng.normal(0, sd, clip.shape[1:])
        part = skeleton.parts[rng.integers(len(skeleton.parts))]
        middle = stretch.mean(axis=1, keepdims=True)
        match kind:
            case "held":
                stretch += offsets
            case "limb":
                stretch[:, part] += offsets[part]
            case "frozen":
                stretch[:] = stretch[0]
            case "spread":
                clip += rng.normal(0, sd * np.sqrt(length / len(clip)), clip.shape)
            case "shaking":
                stretch += rng.normal(0, sd, stretch.shape)
            case "drifting":
                stretch += np.linspace(0, 2, length + 1)[1:, None, None] * offsets
            case "collapsed":
                stretch[:, part] = middle
            case "reordered":
                rows = np.concatenate(skeleton.parts)
                stretch[:, rows] = stretch[:, rows[::-1]]
            case "tumbled":
                stretch[:] = middle + (stretch - middle) @ special_ortho_group.rvs(clip.shape[2], random_state=rng)
            case "stranger":
                other = clips[(number + 1 + int(rng.integers(max(1, len(clips) - 1)))) % len(clips)]
                stretch[:] = other[np.arange(start, start + length) * len(other) // len(clip)]
        corrupted.append(clip)
    return corrupted
