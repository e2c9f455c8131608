import numpy as np

from skelnb.toolkit.classifier.tidying import active_span, remove_jitter, trim_idle

RNG = np.random.default_rng(0)


def test_jitter_is_removed_and_a_clean_clip_is_left_alone():
    clean = np.tile(np.random.default_rng(0).normal(0, 0.3, (20, 3)), (60, 1, 1))
    clean[:, 0, 0] += 0.4 * np.sin(np.linspace(0, 8 * np.pi, 60))
    assert np.array_equal(remove_jitter(clean), clean)
    error = remove_jitter(clean + np.random.default_rng(1).normal(0, 0.05, clean.shape)) - clean
    assert error[:, 1:].std() < 0.05 / 3  # Resting joints are all but averaged,
    assert error[:, 0].std() < 0.05  # and the waving one is not flattened.


def test_a_held_pose_is_kept_whole():
    held = RNG.normal(size=(5, 3)) + RNG.normal(0, 0.01, (60, 5, 3))
    assert active_span(held) is None and len(trim_idle(held)) == 60
    assert len(trim_idle(held[:1])) == 1


def test_a_movement_is_found_through_jitter():
    clip = RNG.normal(0, 0.005, (130, 5, 3))
    clip[50:80, 0, 1] += 0.5 * np.sin(np.linspace(0, np.pi, 30))
    assert np.allclose(active_span(clip), (50, 80), atol=3)


def test_what_the_fingers_do_after_the_arm_stops_is_kept():
    clip = np.zeros((100, 4, 3))
    clip[:, 1:, 1] = np.interp(range(100), [20, 40], [0, 1])[:, None]
    clip[:, 3, 0] = np.interp(range(100), [60, 80], [0, 0.03])
    assert len(trim_idle(clip)) < 30 and 55 < len(trim_idle(clip, hands=[[1, 2, 3]])) < 70
