"""A clip as an image: joints down, time across, xyz as RGB (Du et al., section 2.1)."""

from typing import Any, Self

import numpy as np
from PIL import Image
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..checks import check_clips
from ..features import origin
from ..proportions import Proportions
from ..skeleton import Skeleton
from ..stored import Stored

IMAGE_SIZE = 60


class SkeletonImages(Stored, TransformerMixin, BaseEstimator):
    """Turn clips of (frames, joints, 2 or 3) into uint8 images of (clips, 60, 60, 3).

    Rows follow `skeleton.parts`. Eq. 1 uses one minimum and one maximum over all training clips and
    axes; later values outside them are clipped. 2-D clips leave blue at zero.

    Parameters
    ----------
    skeleton : the clips' Skeleton.
    center : subtract the skeleton's centre in each frame. The paper does not.

    >>> clip = np.random.default_rng(0).normal(size=(50, 4, 3))
    >>> SkeletonImages(Skeleton.points(4)).fit_transform([clip]).shape
    (1, 60, 60, 3)
    """

    def __init__(self, skeleton: Skeleton, center: bool = True) -> None:
        self.skeleton = skeleton
        self.center = center

    def fit(self, X: Any, y: Any = None) -> Self:
        clips = check_clips(X, self.skeleton)
        extremes = np.array([(clip.min(), clip.max()) for clip in map(self._positions, clips)])
        self.min_, self.max_ = extremes.min(), extremes.max()
        self.dims_ = clips[0].shape[2]
        self.proportions_ = Proportions.of(clips, self.skeleton)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        clips = self.proportions_.check(X)
        rows = [joint for part in self.skeleton.parts for joint in part]
        images = np.empty((len(clips), IMAGE_SIZE, IMAGE_SIZE, 3), np.uint8)
        for n, clip in enumerate(clips):
            share = (self._positions(clip)[:, rows] - self.min_) / (self.max_ - self.min_ or 1)
            pixels = np.zeros((len(rows), len(clip), 3), np.uint8)
            pixels[..., : self.dims_] = np.floor(255 * share.clip(0, 1)).swapaxes(0, 1)
            images[n] = np.asarray(Image.fromarray(pixels).resize((IMAGE_SIZE, IMAGE_SIZE), Image.Resampling.BILINEAR))
        return images

    def _positions(self, clip: np.ndarray) -> np.ndarray:
        return clip - origin(clip, self.skeleton.center) if self.center else clip.astype(float)
