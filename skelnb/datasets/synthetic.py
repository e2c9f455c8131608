"""A seeded, articulated Kinect skeleton that performs gestures. It is not evidence about real people."""

from itertools import permutations

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from ..checks import check_counts
from ..layouts import KINECT_V1
from .dataset import Dataset, Recording, assemble

# A gesture moves some of five controls through key positions, in metres: x outwards, y up, z forwards.
# Hands are relative to their shoulders; the foot, the hips and the chest to where they rest.
_REST = {"hand": (0.06, -0.52, 0.03), "other": (0.06, -0.52, 0.03), "foot": (0, 0, 0), "hips": (0, 0, 0)}
_REST["chest"] = (0, 0, 0)
_WAVE = [(0.15, 0.3, 0.15), (0.38, 0.25, 0.15), (0.1, 0.32, 0.15), (0.38, 0.25, 0.15)]
_CIRCLE = [(0.05, 0.22, 0.4), (0.27, 0, 0.4), (0.05, -0.22, 0.4), (-0.17, 0, 0.4), (0.05, 0.22, 0.4)]
_CLAP = [(0.1, -0.1, 0.35), (-0.16, -0.1, 0.38), (0.1, -0.1, 0.35), (-0.16, -0.1, 0.38)]
GESTURES: dict[str, dict[str, list[tuple[float, float, float]]]] = {
    "wave": {"hand": _WAVE},
    "two hand wave": {"hand": _WAVE, "other": _WAVE},
    "draw circle": {"hand": _CIRCLE},
    "draw x": {"hand": [(-0.15, 0.2, 0.4), (0.25, -0.2, 0.4), (0.25, 0.2, 0.4), (-0.15, -0.2, 0.4)]},
    "draw tick": {"hand": [(-0.12, 0.05, 0.4), (0.03, -0.2, 0.4), (0.28, 0.22, 0.38)]},
    "punch": {"hand": [(0.03, -0.1, 0.15), (-0.03, 0.02, 0.54), (0.03, -0.1, 0.15)]},
    "hammer": {"hand": [(0.05, 0.2, 0.22), (0.02, -0.15, 0.42), (0.05, 0.2, 0.22), (0.02, -0.15, 0.42)]},
    "throw": {
        "hand": [(0.12, 0.25, 0), (0.03, 0.2, 0.45), (-0.05, -0.2, 0.42)],
        "chest": [(0, 0, -0.03), (0, 0, 0.08)],
    },
    "clap": {"hand": _CLAP, "other": _CLAP},
    "kick": {"foot": [(0, 0.1, -0.15), (0, 0.4, 0.55), (0, 0.1, 0.1)]},
    "squat": {"hips": [(0, -0.35, -0.12)], "chest": [(0, 0, 0.2)], "hand": [(0, -0.2, 0.4)], "other": [(0, -0.2, 0.4)]},
    "bow": {"chest": [(0, -0.2, 0.45), (0, -0.2, 0.45)], "hips": [(0, -0.02, -0.1)]},
}


def make_synthetic(n_classes: int = 12, n_subjects: int = 8, n_repeats: int = 3, seed: int = 0) -> Dataset:
    """Every subject performs every class `n_repeats` times. Classes past the twelfth chain several gestures."""
    check_counts(n_classes=n_classes, n_subjects=n_subjects, n_repeats=n_repeats)
    chains = (chain for length in range(1, 5) for chain in permutations(GESTURES, length))
    recordings = []
    for number, chain in zip(range(n_classes), chains, strict=False):
        for subject in range(1, n_subjects + 1):
            build = np.random.default_rng([seed, subject]).normal(1, [0.08, 0.05, 0.05, 0.08])
            rng = np.random.default_rng([seed, subject, number + 1])
            habits = [_habit(name, rng) for name in chain]
            for repeat in range(1, n_repeats + 1):
                clip = _perform(habits, build, left_handed=subject % 7 in (3, 6), rng=rng)
                name = f"a{number + 1:02}_s{subject:02}_e{repeat:02}"
                recordings.append(Recording(name, clip, " then ".join(chain), subject))
    data = assemble("synthetic", "synthetic data", KINECT_V1, recordings).with_reference_body()
    if n_subjects > 1 and data.subjects is not None:
        data.splits["held-out subjects"] = data.folds(n_folds=4)
        data.splits["odd-even"] = [data.split_by(data.subjects % 2 == 1)]
    return data.as_benchmark()


def _habit(name: str, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """One subject's way of doing a gesture: each control's key positions, from rest to rest."""
    keys = {}
    for control, rest in _REST.items():
        spread = 0.045 if control in GESTURES[name] and control not in ("hips", "chest") else 0.012
        moves = np.array(GESTURES[name].get(control, [rest]), float)
        moves = moves * rng.normal(1, 0.08) + rng.normal(0, spread, 3) + rng.normal(0, spread, moves.shape)
        keys[control] = np.vstack([rest, moves, rest])
    return keys


def _perform(
    habits: list[dict[str, np.ndarray]], build: np.ndarray, left_handed: bool, rng: np.random.Generator
) -> np.ndarray:
    frames = int(rng.integers(28, 56))
    speed = np.exp(np.interp(np.arange(frames), np.linspace(0, frames, 6), rng.normal(0, 0.5, 6)))
    start, stop = -rng.uniform(0, 0.3), 1 + rng.uniform(0, 0.3)  # Standing still before and after.
    progress = np.clip(start + (stop - start) * np.cumsum(speed) / speed.sum(), 0, 1)
    controls = {}
    for control in _REST:
        keys = np.vstack([habit[control] for habit in habits])
        keys = keys + rng.normal(0, 0.02 if control in ("hand", "other") else 0.005, keys.shape)
        controls[control] = PchipInterpolator(np.linspace(0, 1, len(keys)), keys)(progress)
    clip = _pose(controls, *build[1:]) * build[0]
    if left_handed:
        clip = clip[:, [0, 1, 2, 3, *range(8, 12), *range(4, 8), *range(16, 20), *range(12, 16)]] * [-1, 1, 1]
    clip = (clip * [1, 1, -1]) @ Rotation.from_euler("y", rng.normal(0, 0.12)).as_matrix()  # The sensor looks along z.
    return clip + rng.normal([0, 0, 2.7], [0.25, 0.05, 0.25]) + rng.normal(0, 0.01, clip.shape)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _limb(base: np.ndarray, target: np.ndarray, length: float, bend: list[float]) -> tuple[np.ndarray, np.ndarray]:
    """The middle and end of two equal bones that reach from base towards target, bending one way."""
    along = _unit(target - base)
    half = np.minimum(np.linalg.norm(target - base, axis=1, keepdims=True) / 2, 0.999 * length)
    across = _unit(bend - along * (along @ bend)[:, None])
    return base + half * along + np.sqrt(length**2 - half**2) * across, base + 2 * half * along


def _pose(controls: dict[str, np.ndarray], arm: float, leg: float, width: float) -> np.ndarray:
    hips, up = controls["hips"], _unit(controls["chest"] + [0, 0.45, 0])
    neck = hips + 0.45 * up
    arms, legs = [], []
    for side, hand, step in ((-1, controls["other"], 0 * hips), (1, controls["hand"], controls["foot"])):
        shoulder, hip = neck + [side * 0.18 * width, -0.08, 0], hips + [side * 0.09 * width, -0.07, 0]
        elbow, wrist = _limb(shoulder, shoulder + hand * [side, 1, 1] * arm, 0.27 * arm, [side * 0.6, -0.6, -0.5])
        knee, ankle = _limb(hip, step + [side * 0.11, -0.07 - 0.83 * leg, 0], 0.42 * leg, [0, 0.3, 1])
        arms += [shoulder, elbow, wrist, wrist + 0.08 * _unit(wrist - elbow)]
        legs += [hip, knee, ankle, ankle + [0, -0.05, 0.1]]
    return np.stack([hips, hips + 0.1 * up, neck, neck + 0.19 * up, *arms, *legs], axis=1)
