"""No result under the wrong name, and none stale."""

import importlib
import sys
from copy import deepcopy
from functools import partial

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

import skelnb
from skelnb import DADTWClassifier, DTWNNClassifier, Skeleton, SkeletonFeatures
from skelnb.evaluation import by_subject, describe, effect, evaluate, flatten, gains, scores, sweep


def pipeline(data, *steps, **features):
    return make_pipeline(SkeletonFeatures(data.skeleton, 6, **features), *steps)


def accuracy(run):
    return 100 * run.correct.mean()


def test_every_step_is_named_and_two_models_are_two_rows(toy):
    flat = FunctionTransformer(flatten)
    models = [pipeline(toy, flat, *steps, SVC(gamma=1e-4)) for steps in ([StandardScaler()], [])]
    scaled, plain = (evaluate(model, toy, toy.splits["odd-even"]) for model in models)
    table = scores(pd.concat([scaled, plain, plain]))
    assert table.accuracy.tolist() == [accuracy(scaled), accuracy(plain)]
    assert table.settings.tolist() == ["M=6, W=1, with StandardScaler, gamma=0.0001", "M=6, W=1, gamma=0.0001"]
    assert gains((scaled, plain)).index.tolist() == ["with StandardScaler against without"]
    named = gains({"scaling": (scaled, plain)})
    assert named.settings["scaling"].startswith("with StandardScaler against without; SVM-RBF")
    with pytest.raises(ValueError, match="several models"):
        effect(by_subject(pd.concat([scaled, plain])), by_subject(plain))


def test_functions_of_one_name_are_told_apart(toy):
    costs = [lambda x, clips: float(((clips - x) ** 2).sum(axis=(1, 2)).min()), lambda x, clips: 0.0]
    a, b = (evaluate(pipeline(toy, DADTWClassifier(distance=f)), toy, toy.splits["odd-even"]) for f in costs)
    table = scores(pd.concat([a, b]))
    assert table.accuracy.tolist() == [accuracy(a), 25] and accuracy(a) > 25 and table.settings.is_unique
    assert gains((a, b)).index.tolist() == ["one version against another"]
    assert describe(DADTWClassifier(distance=partial(max, key=len))) == "distance=max(key=len)"
    with pytest.raises(ValueError, match="one clip twice"):
        scores(pd.concat([a, b]).drop(columns="model"))


def test_a_skeleton_of_ones_own_and_a_setting_that_is_sometimes_the_default_are_named(toy):
    own = Skeleton(toy.skeleton.joints, toy.skeleton.parents, center=["head"])
    model = make_pipeline(SkeletonFeatures(own, 6), DummyClassifier())
    chosen = [{}, {"dummyclassifier__strategy": "most_frequent"}]
    run = evaluate(model, toy, toy.splits["halvings"][:2], chosen)
    assert set(by_subject(run).settings) == {"with its own skeleton, M=6, W=1, chosen strategy"}


def test_other_splits_under_the_same_label_are_not_paired(toy):
    [(train, test)] = toy.splits["odd-even"]
    a, b = (by_subject(evaluate(DummyClassifier(), toy, [(part, test)])) for part in (train[1:], train[:-1]))
    assert set(a.protocol) == set(b.protocol)
    with pytest.raises(ValueError, match="same subjects, data and splits"):
        effect(a, b)


def test_a_reloaded_module_is_used_on_every_split(toy, tmp_path, monkeypatch):
    source = tmp_path / "own_ideas.py"
    source.write_text("def cost(x, clips): return float(((clips - x) ** 2).sum(axis=(1, 2)).min())")
    monkeypatch.syspath_prepend(tmp_path)
    ideas = importlib.import_module("own_ideas")
    monkeypatch.setitem(sys.modules, "own_ideas", ideas)

    def score():
        with parallel_config(n_jobs=2):
            return accuracy(evaluate(pipeline(toy, DADTWClassifier(distance=ideas.cost)), toy, toy.splits["halvings"]))

    assert score() > 50
    source.write_text("def cost(x, clips): return 0.0")
    importlib.reload(ideas)
    assert score() == 25


@pytest.mark.parametrize(
    ("owner", "name", "patch"),
    [
        (skelnb.features, "resample", lambda clip, n: np.ones((n, *clip.shape[1:]))),
        (DTWNNClassifier, "predict", lambda self, X: self.classes_[[0] * len(X)]),
    ],
)
def test_a_patch_is_obeyed_and_leaves_nothing_in_the_cache(toy, monkeypatch, owner, name, patch):
    model, splits = pipeline(toy, DTWNNClassifier()), toy.splits["halvings"]
    evaluate(model, toy, splits[:1])
    with monkeypatch.context() as patching:
        patching.setattr(owner, name, patch)
        assert accuracy(evaluate(model, toy, splits)) == 25
    fresh = np.concatenate([model.fit(*toy.take(train)).predict(toy.clips_at(test)) for train, test in splits])
    assert evaluate(model, toy, splits).predicted.tolist() == fresh.tolist()


def test_a_leak_is_named_and_a_new_copy_is_kept_out_of_training(toy):
    data = deepcopy(toy)
    [(train, test)] = data.splits["odd-even"]
    assert "trained on" not in evaluate(DummyClassifier(), data, [(train, test)]).protocol[0]
    assert "24 of 24 test clips were also trained on" in evaluate(DummyClassifier(), data, [(train, train)]).protocol[0]
    assert "also trained on" in sweep(DummyClassifier(), data, [(train, train)], {}).protocol[0]
    data.clips[train[0]] = data.clips[test[0]].copy()
    assert evaluate(DummyClassifier(), data, [(train, test)]).protocol[0].startswith("odd-even (1 of 24 test clips")
    assert data.split_by(data.subjects % 2 == 1)[0].tolist() == train[1:].tolist()


def test_masks_are_splits_and_what_is_not_gets_a_clear_error(toy):
    odd = toy.subjects % 2 == 1
    [(train, test)] = splits = toy.splits["odd-even"]
    model = DummyClassifier(random_state=0)
    pd.testing.assert_frame_equal(evaluate(model, toy, [(odd, ~odd)]), evaluate(model, toy, splits))
    mistakes = {
        "list of .train, test. pairs": [(train, test), [], "odd-even"],
        "astype": [[(odd * 1, ~odd * 1)]],
        "does not fit the 48 clips": [[(train, test + 48)], [(odd[1:], test)]],
        "no test clips": [[(train, [])]],
        "one clip twice": [[(train, [*test, test[0]])]],
    }
    for message, examples in mistakes.items():
        for example in examples:
            with pytest.raises(ValueError, match=message):
                evaluate(model, toy, example)
    with pytest.raises(ValueError, match="one scikit-learn model"):
        evaluate([model, model], toy, splits)
    with pytest.raises(ValueError, match="a dict for each of the 1 splits"):
        evaluate(model, toy, splits, [])
