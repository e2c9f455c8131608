"""Protocols, sweeps and scores. docs/evaluation.md shows them at work."""

from .comparison import compare, our_methods
from .labels import about, caption, describe, method_name, protocol_name
from .protocols import halvings, per_class, sample
from .scoring import (
    accuracy_interval,
    by_subject,
    effect,
    gains,
    macro_scores,
    paired_difference,
    predictions,
    scores,
    stack,
    summarise,
)
from .sweeps import choose, evaluate, fit_all, flatten, selection, sweep
from .timing import ms_per_clip, timed

__all__ = [
    "about",
    "accuracy_interval",
    "by_subject",
    "caption",
    "choose",
    "compare",
    "describe",
    "effect",
    "evaluate",
    "fit_all",
    "flatten",
    "gains",
    "halvings",
    "macro_scores",
    "method_name",
    "ms_per_clip",
    "our_methods",
    "paired_difference",
    "per_class",
    "predictions",
    "protocol_name",
    "sample",
    "scores",
    "selection",
    "stack",
    "summarise",
    "sweep",
    "timed",
]
