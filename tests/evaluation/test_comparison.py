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
    assert sorted(stored.model) == ["=guess"] * 2 + ["other"] * 2 and stored.origin.str.startswith("this run").all()
    with pytest.raises(ValueError, match="Choose from: .*odd-even"):
        compare(DummyClassifier(), toy, protocol="odd")
