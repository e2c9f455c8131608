"""Live detection: find and count gestures in a stream. See notebook 12 and docs/detection.md.

A stream is resampled to *time steps*, whose rate suits the gestures and not the camera. At each step `encoding` makes
features, `templates` scores them against every class, `network` turns the recent features and scores into
probabilities, and `stream` announces their peaks. `training` fits all that on streams that `augmentation` simulates.
"""

from .detector import Detector, make_detector
from .scoring import f_score, match_events, splice
from .stream import Event, Stream

__all__ = ["Detector", "Event", "Stream", "f_score", "make_detector", "match_events", "splice"]
