"""A file of format 1 has no digest, so its parts are held against each other."""

import json
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from skelnb import load_model

FILES = sorted(
    path for folder in ("format-1", "e63a26f") for path in Path(__file__).parents[1].glob(f"saved/{folder}/*.skelnb")
)
every_file = pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
# What is only reported, and the parameters that only a new `fit` reads. No answer depends on these.
UNUSED = set(
    "fit_seconds_ history_ label align_view fingers joints reference search max_checks random_state effort jitter "
    "epochs batch_size learning_rate verbose label_smoothing weight_decay local_errors".split()
)
CHECKED_ON_USE = {"aspect", "mirror"}


def members_of(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def is_refused(members, target):
    with ZipFile(target, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    try:
        load_model(target)
    except ValueError as error:
        return f"{target.name} is damaged" in str(error)
    return False


def states(node):
    """The attributes of each of skelnb's parts in an index."""
    if isinstance(node, dict):
        yield from (state for kind, state in node.items() if kind[0].isupper() and kind not in ("Pipeline", "Skeleton"))
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from states(child)


@every_file
def test_every_array_halved_along_any_axis_is_refused(path, tmp_path):
    members = members_of(path)
    assert not is_refused(members, tmp_path / "whole")
    for name in members.keys() - {"model.json"}:
        array = np.load(BytesIO(members[name]))
        for axis in np.flatnonzero(np.array(array.shape) > 0):
            np.save(half := BytesIO(), array.take(range(array.shape[axis] // 2), axis))
            assert is_refused(members | {name: half.getvalue()}, tmp_path / "cut"), (name, array.shape, axis)


@every_file
def test_every_value_of_a_wrong_type_is_refused(path, tmp_path):
    members = members_of(path)
    index = json.loads(members["model.json"])
    for state in list(states(index["model"])):
        for name in state.keys() - UNUSED - CHECKED_ON_USE:
            right = state[name]
            state[name] = 5 if isinstance(right, str) else "x"
            assert is_refused(members | {"model.json": json.dumps(index)}, tmp_path / "wrong"), name
            state[name] = right
