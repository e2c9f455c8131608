"""`make_classifier` on six sets, beside MultiRocket's stored scores."""

import pandas as pd

from skelnb import make_classifier
from skelnb.evaluation import evaluate

from .development import six_sets
from .rocket import beside_multirocket


def run() -> None:
    rows = {}
    for data, protocol in six_sets():
        predicted = evaluate(make_classifier(data.skeleton), data, data.splits[protocol])
        rows[data.label, protocol] = beside_multirocket(predicted, data.label, protocol)
    print("Per cent, and our lead in points with a 95% interval over subjects, or over classes where there are none.")
    print(pd.DataFrame(rows).T.infer_objects().round(2).to_string(na_rep="not run"))
