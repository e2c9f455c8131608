import numpy as np
from scipy.linalg import sqrtm
from sklearn.kernel_ridge import KernelRidge

from skelnb import DADTWClassifier, MotionFeatures
from skelnb.toolkit.classifier.evidence import warped_distances
from skelnb.toolkit.classifier.order_free import (
    PENALTY,
    OrderFreeView,
    kernel,
    landmark_weights,
    ridge_weights,
    root_moments,
)

RNG = np.random.default_rng(0)


def test_root_moments_match_scipy_in_any_order_of_frames():
    frames = RNG.normal(size=(9, 4))
    wanted = sqrtm(frames.T @ frames / 9)
    assert np.allclose(root_moments(np.array([frames, frames[::-1]])), wanted, atol=1e-4)


def test_the_ridge_matches_scikit_learn_with_or_without_landmarks():
    X, targets, queries = RNG.normal(0, 0.4, (30, 6)), RNG.normal(size=(30, 3)), RNG.normal(0, 0.4, (5, 6))
    wanted, K = KernelRidge(PENALTY, kernel="rbf", gamma=1).fit(X, targets).predict(queries), kernel(X, X)
    batches = [(K[:, :20], targets[:20]), (K[:, 20:], targets[20:])]
    for weights in (ridge_weights(K, targets), landmark_weights(K, batches)):
        assert np.allclose(kernel(queries, X) @ weights, wanted, atol=5e-3)


def test_bones_are_the_product_with_the_bone_map(toy):
    features = MotionFeatures(toy.skeleton)
    Z = features.fit_transform(toy.clips[:3])
    view, _ = OrderFreeView.of(Z, features.bone_map())
    assert np.isclose(view.bone_length, np.linalg.norm(Z @ features.bone_map(), axis=2).mean())


def test_warped_distances_are_da_dtw():
    examples, queries = RNG.normal(size=(2, 4, 7, 3)).astype(np.float32)
    wanted = DADTWClassifier(prealign=False).fit(examples, [0] * 4).class_distances(queries)[:, 0]
    assert np.allclose(warped_distances(queries, examples), wanted, rtol=1e-4)
