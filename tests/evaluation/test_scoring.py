import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyClassifier

from skelnb import load_dataset
from skelnb.evaluation import effect, evaluate, macro_scores, paired_difference


def test_the_interval_is_a_widened_paired_t_interval_over_subjects():
    rng = np.random.default_rng(0)
    a, b = (
        pd.DataFrame({"clip": range(120), "subject": np.arange(120) % 6, "split": 1, "correct": rng.random(120) < p})
        for p in (0.8, 0.6)
    )
    interval = stats.ttest_rel(*(100 * t.groupby("subject").correct.mean() for t in (a, b))).confidence_interval()
    interval = np.mean(interval) + np.sqrt(1.5) * (interval - np.mean(interval))
    assert paired_difference(a, b)[["low", "high"]].tolist() == pytest.approx(interval)
    repeated = (pd.concat([t.assign(split=n) for n in range(9)]) for t in (a, b))
    assert paired_difference(*repeated)[["low", "high"]].tolist() == pytest.approx(interval)


def test_an_effect_is_over_data_sets_if_there_are_several_and_else_over_people_and_seeds():
    gains = np.random.default_rng(0).normal(size=(6, 3))
    table = pd.DataFrame({"subject": np.repeat(range(6), 3), "protocol": "", "accuracy": gains.ravel()})
    sets, seeds = table.assign(data=list("abc") * 6), table.assign(data="a", seed=[0, 1, 2] * 6)
    wanted = stats.ttest_1samp(gains.mean(axis=0), 0).confidence_interval()
    assert effect(sets, sets.assign(accuracy=0))[["low", "high"]].tolist() == pytest.approx(wanted)
    people = gains.mean() + np.sqrt(1.5) * (gains.mean(axis=1) - gains.mean())
    welch = stats.ttest_ind(people, gains.mean(axis=0) - gains.mean(), equal_var=False).confidence_interval()
    assert effect(seeds, seeds.assign(accuracy=0))[["low", "high"]].tolist() == pytest.approx(welch)
    with pytest.raises(ValueError, match="same subjects"):
        effect(seeds, seeds[1:])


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
