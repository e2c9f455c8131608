import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from skelnb import DADTWClassifier, DTWNNClassifier, SkeletonFeatures, plots
from skelnb.dtw import dtw


def shown(figure):
    plt.close(figure)
    return figure.axes[1].get_title("left"), {int(text.get_text().split()[1]) for text in figure.axes[1].texts}


def test_a_match_is_numbered_as_in_the_data_set(toy):
    [(train, test)] = toy.splits["odd-even"]
    features = SkeletonFeatures(toy.skeleton, 12)
    Z = features.fit(toy.clips_at(train)).transform(toy.clips)
    clip = test[-1]
    nearest = train[np.argmin([dtw(Z[clip], Z[n]) for n in train])]
    title, numbers = shown(plots.match(make_pipeline(features, DTWNNClassifier()), toy, train, clip))
    assert (title, numbers) == (f"its match: {toy.labels[nearest]}", {nearest})
    mixing = make_pipeline(features, DADTWClassifier())
    [label] = mixing.fit(*toy.take(train)).predict([toy.clips[clip]])
    title, numbers = shown(plots.match(mixing, toy, train, clip))
    assert title == f"its match: {label}" and len(numbers) > 1 and numbers <= set(toy.members(label, train))
    with pytest.raises(ValueError, match="needs a pipeline"):
        plots.match(DTWNNClassifier(), toy, train, clip)
