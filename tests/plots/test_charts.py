import matplotlib.pyplot as plt
import pandas as pd

from skelnb import plots


def test_a_confusion_matrix_writes_the_shares_that_it_colours():
    predicted = pd.DataFrame({"truth": list("aaaab"), "predicted": list("aaabb"), "split": 1})
    figure, counts = plots.confusion(predicted, ["a", "b"])
    ax = figure.axes[0]
    plt.close(figure)
    assert [text.get_text() for text in ax.texts] == ["75", "25", "100"]
    assert ax.images[0].get_array().tolist() == [[75, 25], [0, 100]]
    assert counts.to_numpy().tolist() == [[3, 1], [0, 1]]
