import numpy as np
import pytest

from skelnb.toolkit.faults import KINDS, spoil


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "spread"])
def test_every_kind_spoils_the_same_quarter_of_a_copy(toy, kind, dims):
    clips = list(np.random.default_rng(0).normal(size=(6, 40, len(toy.skeleton.joints), dims)))
    held, spoilt = ((np.array(spoil(clips, toy.skeleton, name)) != clips).any(axis=(2, 3)) for name in ("held", kind))
    assert (held.sum(axis=1) == 10).all() and (np.abs(np.diff(held)).sum(axis=1) <= 2).all()
    assert (spoilt.sum(axis=1) >= 9).all() and not (spoilt & ~held).any()


def test_a_spread_error_has_the_energy_of_a_held_one(toy):
    clips = np.zeros((200, 40, len(toy.skeleton.joints), 3))
    for kind in ("held", "spread"):
        assert np.square(spoil(clips, toy.skeleton, kind, sd=0.3)).mean() == pytest.approx(0.3**2 / 4, rel=0.05)


@pytest.mark.parametrize("setting", [{"kind": "melted"}, {"share": 0}, {"share": 25}])
def test_bad_settings_are_named(toy, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        spoil(toy.clips, toy.skeleton, **{"kind": "held"} | setting)
