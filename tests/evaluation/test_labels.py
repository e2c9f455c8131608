from sklearn.base import clone
from sklearn.gaussian_process.kernels import PairwiseKernel
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from skelnb import DADTWClassifier, DTWNNClassifier, SkeletonFeatures
from skelnb.evaluation import describe, evaluate, gains
from skelnb.evaluation.labels import protocol_name


def test_a_gain_is_named_for_what_was_changed(toy):
    model = Pipeline([("features", SkeletonFeatures(toy.skeleton, 6)), ("model", DADTWClassifier())])
    splits = toy.splits["held-out subjects"]

    def run(each=None, **settings):
        return evaluate(clone(model).set_params(**settings), toy, splits, each)

    chosen = [{"features__window": W} for W in (2, 3, 2, 2)]
    table = gains(
        (run(features__window=10), run()),
        (run(chosen), run()),
        (run(features__normalize_bones=True), run()),
        (run(model__n_modes=2), run(model=DTWNNClassifier())),
    )
    assert table.index.tolist() == [
        "W=10 against W=1",
        "chosen W against W=1",
        "normalize_bones=True against the default",
        "DA-DTW (K = 2) with pre-aligning against DTW-NN",
    ]
    assert table.settings.iloc[-1] == "M=6, W=1" and set(table.protocol) == {"held-out subjects"}


def test_splits_get_a_protocols_name_only_if_they_are_all_of_it(toy):
    [(train, test)] = toy.splits["odd-even"]
    names = [
        protocol_name(toy, [split]) for split in [(train, test), (train[1:], test), (train[1:], [train[0], *test])]
    ]
    assert names == ["odd-even", "part of odd-even", "1 custom split"]


def test_an_estimator_within_another_is_described_by_its_own_settings():
    assert describe(SVC(kernel=PairwiseKernel(0.5, metric="rbf"))) == "kernel=PairwiseKernel, gamma=0.5, metric=rbf"
