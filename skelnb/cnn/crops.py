"""The crops that a network sees: random ones to train on, and ten fixed ones to vote."""

import numpy as np

from .images import IMAGE_SIZE

CROP_SIZE = 52
_MARGIN = IMAGE_SIZE - CROP_SIZE
_CORNERS = [(_MARGIN // 2, _MARGIN // 2), (0, 0), (0, _MARGIN), (_MARGIN, 0), (_MARGIN, _MARGIN)]
_PACE_SD = 6  # In columns.
_VIEW_SD = 0.15  # In the matrix that mixes the colours.
_BUILD_SD = 0.6  # In standard deviations of the pixels.
_BUILD_KNOTS = 11
ROWS_PER_JOINT = 3  # About so many, for a body of 20 joints.


def ten_crops(images: np.ndarray) -> np.ndarray:
    """The centre and the four corners of each image, then the same five with time reversed.

    >>> ten_crops(np.zeros((2, 60, 60, 3))).shape
    (2, 10, 52, 52, 3)
    """
    crops = [images[:, top : top + CROP_SIZE, left : left + CROP_SIZE] for top, left in _CORNERS]
    return np.stack(crops + [crop[:, :, ::-1] for crop in crops], axis=1)


def random_crops(
    images: np.ndarray,
    mean: np.ndarray,
    scale: np.float32,
    rng: np.random.Generator,
    jitter: bool,
    time_flip: bool,
    size: int = CROP_SIZE,
) -> np.ndarray:
    """One crop (n, size, size, 3) of each image (n, 60, 60, 3), less `mean` (60, 1, 3) and divided by `scale`."""
    n = len(images)
    rows, columns = rng.integers(IMAGE_SIZE - size + 1, size=(2, n, 1)) + np.arange(size)  # (n, size) each
    if jitter:
        columns = _at_another_pace(columns, rng)
    if time_flip:
        columns = np.where(rng.random((n, 1)) < 0.5, columns[:, ::-1], columns)
    pixels = _gather(images, rows, columns)  # (n, size * size, 3)
    row_shift = -mean[rows, 0]  # (n, size, 3)
    if jitter:  # Colours are coordinates, so mixing them turns and stretches the body about its centre.
        centre = mean.mean(axis=(0, 1))
        mixing = (np.eye(3) + rng.normal(0, _VIEW_SD, (n, 3, 3))).astype(np.float32)
        pixels = pixels @ mixing
        knots = rng.normal(0, _BUILD_SD * scale, (n, _BUILD_KNOTS, 3))
        build = interpolation(np.linspace(0, _BUILD_KNOTS - 1, size), _BUILD_KNOTS) @ knots  # Constant in time.
        row_shift += (centre - centre @ mixing)[:, None] + build
    lines = pixels.reshape(n, size, -1)  # (n, size, size * 3): numpy is slow on a last axis of only 3.
    lines += np.tile(row_shift, size)
    lines /= scale
    if jitter:
        lines += _sensor_noise(n, size, rng)
    return lines.reshape(n, size, size, 3)


def _at_another_pace(columns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Columns (n, size), moved along a smooth random curve."""
    u = np.arange(columns.shape[1]) / (columns.shape[1] - 1)
    warp = rng.normal(0, _PACE_SD, (len(columns), 4)) @ [1 - u, u, np.sin(np.pi * u), np.sin(2 * np.pi * u) / 2]
    return np.clip(np.round(columns + warp), 0, IMAGE_SIZE - 1).astype(int)


def _gather(images: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each image's pixels at its own rows and columns. One flat `take` is faster than three index arrays."""
    n = len(images)
    row_starts = (np.arange(n)[:, None] * IMAGE_SIZE + rows) * IMAGE_SIZE  # (n, size)
    places = row_starts[:, :, None] + columns[:, None]  # (n, size, size)
    return images.reshape(-1, 3).take(places.reshape(n, -1), axis=0).astype(np.float32)


def _sensor_noise(n: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """Noise (n, size, size * 3), mostly faint. A joint's rows share a value."""
    noise = rng.standard_normal((n, size // ROWS_PER_JOINT + 1, 3 * size), np.float32)
    noise *= rng.random((n, 1, 1), np.float32) ** 2
    return noise[:, np.arange(size) // ROWS_PER_JOINT]


def interpolation(places: np.ndarray, n_values: int) -> np.ndarray:
    """The matrix (places, n_values) that interpolates linearly between values at 0, 1, 2 and so on."""
    return np.maximum(1 - np.abs(places[:, None] - np.arange(n_values)), 0)
