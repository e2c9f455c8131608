"""The detector's public names. Its code is in toolkit/detection/."""

from ..toolkit.detection import Detector, Event, Stream, f_score, make_detector, match_events

__all__ = ["Detector", "Event", "Stream", "f_score", "make_detector", "match_events"]
