import numpy as np

from skelnb import Skeleton, SkeletonImages


def test_pixels_follow_equation_1_in_part_order():
    rng = np.random.default_rng(0)
    clips, order = rng.normal(size=(3, 60, 60, 3)) * [1, 2, 3], rng.permutation(60)
    skeleton = Skeleton([str(n) for n in range(60)], [-1] * 60, parts=np.split(order, 5))
    encoder = SkeletonImages(skeleton, center=False).fit(clips)
    wanted = np.floor(255 * ((clips - clips.min()) / np.ptp(clips)))[:, :, order].swapaxes(1, 2)
    assert (encoder.transform(clips) == wanted).all()
    assert [np.unique(image).tolist() for image in encoder.transform([clips[0] + 99, clips[0] - 99])] == [[255], [0]]


def test_two_dimensions_and_one_frame(toy):
    images = SkeletonImages(toy.skeleton).fit_transform([clip[:1, :, :2] for clip in toy.clips])
    assert images.shape == (48, 60, 60, 3) and images[..., :2].any() and not images[..., 2].any()
