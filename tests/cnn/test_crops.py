import numpy as np
import pytest

from skelnb.cnn.crops import random_crops, ten_crops

NO_MEAN, NO_SCALE = np.zeros((60, 1, 3), np.float32), np.float32(1)


def test_ten_crops():
    image = np.arange(3600).reshape(1, 60, 60, 1)
    assert ten_crops(image)[0, :, 0, 0, 0].tolist() == [244, 0, 8, 480, 488, 295, 51, 59, 531, 539]


def test_a_plain_crop_is_a_standardised_slice():
    rng = np.random.default_rng(0)
    images, mean = rng.integers(256, size=(8, 60, 60, 3), dtype=np.uint8), rng.random((60, 1, 3), np.float32)
    crops = random_crops(images, mean, np.float32(2), rng, jitter=False, time_flip=False)
    for image, crop in zip((images - mean) / 2, crops, strict=True):
        assert any(np.allclose(crop, image[y : y + 52, x : x + 52]) for y, x in np.ndindex(9, 9))


@pytest.mark.parametrize("jitter", [False, True])
@pytest.mark.parametrize(("time_flip", "share"), [(False, 0), (True, 0.5)])
def test_half_of_the_crops_run_backwards_if_asked(jitter, time_flip, share):
    ramps = np.broadcast_to(4 * np.arange(60, dtype=np.uint8)[:, None], (200, 60, 60, 3))
    crops = random_crops(ramps, NO_MEAN, NO_SCALE, np.random.default_rng(0), jitter, time_flip).mean(axis=(1, 3))
    assert np.mean(crops[:, 0] > crops[:, -1]) == pytest.approx(share, abs=0.1)
