"""A test clip beside the training frames that a DTW classifier matched it with."""

from typing import Any

import numpy as np

from ..datasets import Dataset
from ..dtw import DADTWClassifier, DTWNNClassifier
from ..evaluation import fit_all
from ..features import origin, resample
from .bodies import pose_strips
from .style import COLORS, GREY

_N_POSES = 9


def match(model: Any, data: Dataset, train: np.ndarray, clip: int) -> Any:
    """Draw clip number `clip`, and under each pose the training clip that is matched with it, numbered as in `data`.

    `model` is a pipeline that ends in DTW-NN or DA-DTW. A copy of it is fitted on the clips `train`.
    Poses are drawn as recorded, so after pre-aligning one is from the right clip, but may be a little early or late.
    """
    if not hasattr(model, "steps") or not isinstance(model[-1], DTWNNClassifier | DADTWClassifier):
        raise ValueError("match needs a pipeline of features and then DTWNNClassifier or DADTWClassifier.")
    [model] = fit_all([(model, data, train)])
    train = np.arange(len(data))[train]
    features, classifier = model[:-1], model[-1]
    [x] = features.transform([data.clips[clip]])
    [label] = classifier.predict([x])
    if isinstance(classifier, DTWNNClassifier):  # It is DA-DTW with each clip in a class of its own.
        train = data.members(label, train)
        classifier = DADTWClassifier(prealign=False, band=classifier.band)
        classifier.fit(features.transform(data.clips_at(train)), np.arange(len(train)))
    found = classifier.explain(x)
    steps = np.searchsorted(found.path[:, 0], np.linspace(0, len(x) - 1, _N_POSES).round())
    sources = train[found.sources[steps]]

    def pose(number: int, frame: int) -> np.ndarray:
        return resample(data.clips[number] - origin(data.clips[number], data.skeleton.center), len(x))[frame]

    strips = {
        f"clip {clip}: {data.labels[clip]}": [pose(clip, i) for i in found.path[steps, 0]],
        f"its match: {label}": list(map(pose, sources, found.path[steps, 1])),
    }
    figure = pose_strips(
        {title: np.stack(poses) for title, poses in strips.items()}, data.skeleton, colors=[GREY, COLORS[0]]
    )
    for line, number in zip(figure.axes[1].lines, sources, strict=True):
        x_place, y_place = np.nanmean(line.get_xdata()), figure.axes[1].get_ylim()[0]
        figure.axes[1].text(x_place, y_place, f"clip {number}", ha="center", va="top", fontsize=8)
    return figure
