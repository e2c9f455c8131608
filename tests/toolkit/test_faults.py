import numpy as np
import pytest

from skelnb.cnn.patches import with_local_errors
from skelnb.toolkit.faults import KINDS, corrupt


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "spread"])
def test_every_kind_corrupts_the_same_quarter_of_a_copy(toy, kind, dims):
    clips = list(np.random.default_rng(0).normal(size=(6, 40, len(toy.skeleton.joints), dims)))
    held, corrupted = (
        (np.array(corrupt(clips, toy.skeleton, name)) != clips).any(axis=(2, 3)) for name in ("held", kind)
    )
    assert (held.sum(axis=1) == 10).all() and (np.abs(np.diff(held)).sum(axis=1) <= 2).all()
    assert (corrupted.sum(axis=1) >= 9).all() and not (corrupted & ~held).any()


def test_a_spread_error_has_the_energy_of_a_held_one(toy):
    clips = np.zeros((200, 40, len(toy.skeleton.joints), 3))
    for kind in ("held", "spread"):
        assert np.square(corrupt(clips, toy.skeleton, kind, sd=0.3)).mean() == pytest.approx(0.3**2 / 4, rel=0.05)


@pytest.mark.parametrize("setting", [{"kind": "melted"}, {"share": 0}, {"share": 25}])
def test_bad_settings_are_named(toy, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        corrupt(toy.clips, toy.skeleton, **{"kind": "held"} | setting)


def test_local_errors_corrupt_under_half_the_time_in_a_share_of_the_crops():
    rng = np.random.default_rng(0)
    crops = rng.standard_normal((300, 52, 52, 3), np.float32)
    columns = (with_local_errors(crops, 0.7, rng) != crops).any(axis=(1, 3))
    assert columns.any(axis=1).mean() == pytest.approx(0.7, abs=0.1)
    assert columns.mean(axis=1).max() < 0.45 and columns.any(axis=0).all()
