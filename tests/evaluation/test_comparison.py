from dataclasses import replace

import pytest
from sklearn.dummy import DummyClassifier

from skelnb import results
from skelnb.evaluation import compare, our_methods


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
