"""The 52 x 52 crops that a network sees: random ones to train on, and ten fixed ones to vote."""

import numpy as np

from .images import IMAGE_SIZE

CROP_SIZE = 52
_SPAN = np.arange(CROP_SIZE)
_MARGIN = IMAGE_SIZE - CROP_SIZE
_CORNERS = [(_MARGIN // 2, _MARGIN // 2), (0, 0), (0, _MARGIN), (_MARGIN, 0), (_MARGIN, _MARGIN)]
# The jitter's standard deviations: in columns, in the colour mixing, and in units of the pixels' own spread.
_PACE, _VIEW, _BUILD = 6, 0.15, 0.6


def ten_crops(images: np.ndarray) -> np.ndarray:
    """The centre and the four corners of each image, then the same five with time reversed.

    >>> ten_crops(np.zeros((2, 60, 60, 3))).shape
    (2, 10, 52, 52, 3)
    """
    crops = [images[:, top : top + CROP_SIZE, left : left + CROP_SIZE] for top, left in _CORNERS]
    return np.stack(crops + [crop[:, :, ::-1] for crop in crops], axis=1)


def random_crops(
    images: np.ndarray, mean: np.ndarray, scale: np.float32, rng: np.random.Generator, jitter: bool, time_flip: bool
) -> np.ndarray:
    """One crop (n, 52, 52, 3) of each image (n, 60, 60, 3), less `mean` (60, 1, 3) and divided by `scale`."""
    n = len(images)
    rows, columns = rng.integers(_MARGIN + 1, size=(2, n, 1)) + _SPAN  # (n, 52) each
    if jitter:
        columns = _at_another_pace(columns, rng)
    if time_flip:
        columns = np.where(rng.random((n, 1)) < 0.5, columns[:, ::-1], columns)
    pixels = _gather(images, rows, columns)  # (n, 52 * 52, 3)
    row_shift = -mean[rows, 0]  # (n, 52, 3)
    if jitter:  # Colours are coordinates, so mixing them turns and stretches the body about its centre.
        centre = mean.mean(axis=(0, 1))
        mixing = (np.eye(3) + rng.normal(0, _VIEW, (n, 3, 3))).astype(np.float32)
        pixels = pixels @ mixing
        row_shift += (centre - centre @ mixing)[:, None] + _another_build(n, scale, rng)
    lines = pixels.reshape(n, CROP_SIZE, -1)  # (n, 52, 52 * 3): numpy is slow on a last axis of only 3.
    lines += np.tile(row_shift, CROP_SIZE)
    lines /= scale
    if jitter:
        lines += _sensor_noise(n, rng)
    return lines.reshape(n, CROP_SIZE, CROP_SIZE, 3)


def _at_another_pace(columns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Columns (n, 52), moved along a smooth random curve."""
    u = _SPAN / _SPAN[-1]
    warp = rng.normal(0, _PACE, (len(columns), 4)) @ [1 - u, u, np.sin(np.pi * u), np.sin(2 * np.pi * u) / 2]
    return np.clip(np.round(columns + warp), 0, IMAGE_SIZE - 1).astype(int)


def _gather(images: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each image's pixels at its own rows and columns. One flat `take` is faster than three index arrays."""
    n = len(images)
    row_starts = (np.arange(n)[:, None] * IMAGE_SIZE + rows) * IMAGE_SIZE  # (n, 52)
    places = row_starts[:, :, None] + columns[:, None]  # (n, 52, 52)
    return images.reshape(-1, 3).take(places.reshape(n, -1), axis=0).astype(np.float32)


def _another_build(n: int, scale: np.float32, rng: np.random.Generator) -> np.ndarray:
    """Offsets (n, 52, 3) that are constant in time, and interpolated down the rows between 11 random values."""
    interpolate = np.maximum(1 - np.abs(np.linspace(0, 10, CROP_SIZE)[:, None] - np.arange(11)), 0)  # (52, 11)
    return interpolate @ rng.normal(0, _BUILD * scale, (n, 11, 3))


def _sensor_noise(n: int, rng: np.random.Generator) -> np.ndarray:
    """Noise (n, 52, 52 * 3), mostly faint. Three rows share a value, as a joint spans about three."""
    noise = rng.standard_normal((n, CROP_SIZE // 3 + 1, 3 * CROP_SIZE), np.float32)
    noise *= rng.random((n, 1, 1), np.float32) ** 2
    return noise[:, _SPAN // 3]
