from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skelnb import DTWNNClassifier, Skeleton, SkeletonFeatures, results
from skelnb.evaluation import compare, our_methods
from skelnb.evaluation.scoring import interval


def test_a_researchers_model_joins_the_stored_table(toy):
    [(train, test)] = toy.splits["odd-even"]
    rival = our_methods(toy.skeleton)["DTW-NN"]
    for name in ("=guess", "other", "=guess"):
        table = compare(DummyClassifier(), toy, name, "odd-even", rivals={"DTW-NN": rival})
    wanted = 100 * rival.fit(*toy.take(train)).score(*toy.take(test))
    assert table.accuracy.to_dict() == pytest.approx({"=guess": 25, "DTW-NN": wanted})
    assert table.difference["DTW-NN"] == pytest.approx(25 - wanted)
    stored = results.read("your_models")
    assert sorted(stored.method) == ["=guess", "DTW-NN", "DTW-NN", "other"]
    assert stored.gain[stored.method == "other"].item() == pytest.approx(25 - wanted, abs=1e-3)
    with pytest.raises(ValueError, match="Choose from: .*odd-even"):
        compare(DummyClassifier(), toy, protocol="odd")


def test_several_models_on_sets_with_other_skeletons_give_one_table_and_one_plot(toy):
    order = list(range(20))[::-1]
    turned = replace(
        toy, title="turned", skeleton=toy.skeleton.reordered(order), clips=[c[:, order] for c in toy.clips]
    )
    models = {"mine_1": our_methods(toy.skeleton)["DTW-NN"], "guess": DummyClassifier()}
    table = compare(models, [toy, turned], rivals={})
    mine = table.xs("mine_1", level="method")
    assert mine.index.tolist() == [toy.label, "turned", "mean of 2 data sets"] and mine.accuracy.nunique() == 1
    assert mine.gain.tolist() == pytest.approx(mine.accuracy - 25) and (mine.gain > 0).all()
    [tex], [pdf] = (list(results.run_folder().glob(f"figures/*.{suffix}")) for suffix in ("tex", "pdf"))
    assert r"data & mine\_1 & guess \\" in tex.read_text()
    row = mine.loc["turned"]
    assert rf"turned & {row.accuracy:.1f} & 25.0 \\" in tex.read_text()
    assert f"& +{row.gain:.1f} [{row.low:.1f}, {row.high:.1f}] &" in tex.read_text()
    assert b"/FontFile2" in pdf.read_bytes() and b"/Type3" not in pdf.read_bytes()


def nearest(skeleton, **settings):
    return make_pipeline(SkeletonFeatures(skeleton, 6), DTWNNClassifier(**settings))


def test_a_skeleton_of_ones_own_is_kept_on_every_set(toy):
    order = list(range(20))[::-1]
    turned = replace(
        toy, title="turned", skeleton=toy.skeleton.reordered(order), clips=[c[:, order] for c in toy.clips]
    )
    own = nearest(Skeleton(toy.skeleton.joints, toy.skeleton.parents, center=["left foot"]))
    models = {"own": own, "usual": nearest(toy.skeleton)}
    alone = compare(models, toy, protocol="odd-even", rivals={}).gain.iloc[0]
    table = compare(models, [toy, turned], protocol="odd-even", rivals={})
    assert alone != 0 and table.gain.xs("own", level="method").tolist() == pytest.approx([alone] * 3)
    arms = replace(toy, title="arms", skeleton=Skeleton.points(8), clips=[clip[:, 4:12] for clip in toy.clips])
    with pytest.raises(ValueError, match="give a function"):
        compare(models, [toy, arms], rivals={})
    assert len(compare({"made": nearest}, [toy, arms], protocol="odd-even", rivals={})) == 3


def test_the_baseline_may_be_called_0(toy):
    models = {band: nearest(toy.skeleton, band=band) for band in (0, 2)}
    table = compare(models, toy, protocol="odd-even", rivals={}, baseline=0)
    assert table.gain.isna().tolist() == [True, False]


def test_a_grid_is_searched_within_each_splits_training_people(toy):
    model, grid = nearest(toy.skeleton), {"skeletonfeatures__n_frames": [1, 3, 12]}
    right = []
    for train, test in toy.splits["halvings"]:
        best = GridSearchCV(model, grid, cv=toy.folds(train, 3), refit=False).fit(toy.clips, toy.labels).best_params_
        right.append(clone(model).set_params(**best).fit(*toy.take(train)).score(*toy.take(test)))
    table = compare(model, toy, "tuned", "halvings", rivals={}, grids={"tuned": grid})
    assert table.accuracy["tuned"] == pytest.approx(100 * np.mean(right))
    with pytest.raises(ValueError, match="not 'tunde'"):
        compare(model, toy, "tuned", rivals={}, grids={"tunde": grid})


def test_seeds_are_averaged_and_widen_the_interval(toy):
    [(train, test)] = toy.splits["odd-even"]
    guesses = [DummyClassifier(strategy="uniform", random_state=seed).fit(*toy.take(train)) for seed in range(3)]
    right = np.array([guess.predict(toy.clips_at(test)) == toy.labels[test] for guess in guesses])
    models = {"random": DummyClassifier(strategy="uniform"), "constant": DummyClassifier()}
    row = compare(models, toy, protocol="odd-even", rivals={}, seeds=range(3)).iloc[0]
    by_person = pd.Series(100 * right.mean(axis=0) - 25).groupby(toy.subjects[test]).mean()
    wanted = interval(by_person, pd.Series(100 * right.mean(axis=1) - 25))
    assert [row.accuracy, row.low, row.high] == pytest.approx([100 * right.mean(), wanted.low, wanted.high])


def test_an_altered_set_gets_a_table_of_its_own_and_each_says_where_it_is(toy, capsys):
    for data in (toy, replace(toy, clips=[2 * clip for clip in toy.clips])):
        compare(DummyClassifier(), data, protocol="odd-even", rivals={})
    stored, printed = list(results.run_folder().glob("figures/*.csv")), capsys.readouterr().out
    assert len(stored) == 2 and all(path.name in printed for path in stored)
