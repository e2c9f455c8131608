"""Live detection: find and count gestures in a stream. See notebook 12 and docs/detection.md."""

from .detector import Detector, make_detector
from .scoring import f_score, match_events
from .stream import Event, Stream

__all__ = ["Detector", "Event", "Stream", "f_score", "make_detector", "match_events"]
