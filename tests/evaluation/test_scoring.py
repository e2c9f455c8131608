import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyClassifier

from skelnb import load_dataset
from skelnb.evaluation import evaluate, macro_scores, paired_difference


def test_the_interval_is_a_paired_t_interval_over_subjects():
    rng = np.random.default_rng(0)
    a, b = (
        pd.DataFrame({"clip": range(120), "subject": np.arange(120) % 6, "split": 1, "correct": rng.random(120) < p})
        for p in (0.8, 0.6)
    )
    interval = stats.ttest_rel(*(100 * t.groupby("subject").correct.mean() for t in (a, b))).confidence_interval()
    assert paired_difference(a, b)[["low", "high"]].tolist() == pytest.approx(interval)
    repeated = (pd.concat([t.assign(split=n) for n in range(9)]) for t in (a, b))
    assert paired_difference(*repeated)[["low", "high"]].tolist() == pytest.approx(interval)


def test_f1_is_the_harmonic_mean_of_the_class_averages():
    table = pd.DataFrame({"truth": list("aaab"), "predicted": list("abbb")}).assign(correct=[True, False, False, True])
    assert macro_scores(table).tolist() == pytest.approx([50, 200 / 3, 200 / 3, 200 / 3])


def test_predictions_from_other_data_or_splits_are_not_paired(toy):
    [(train, test)] = splits = toy.splits["odd-even"]
    twin = load_dataset("synthetic", n_classes=4, n_subjects=4, seed=1)  # The same labels, on other clips.
    ours = evaluate(DummyClassifier(), toy, splits)
    assert paired_difference(ours, ours.sample(frac=1, random_state=0)).difference == 0
    with pytest.raises(ValueError, match="different data"):
        paired_difference(ours, evaluate(DummyClassifier(), twin, splits))
    for other in ([(train, test[1:])], [(train[1:], test)], [(test, train)], splits * 2):
        with pytest.raises(ValueError, match="different splits"):
            paired_difference(ours, evaluate(DummyClassifier(), toy, other))
