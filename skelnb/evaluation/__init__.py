"""Protocols, sweeps and scores. docs/evaluation.md shows them at work."""

from .comparison import compare, our_methods
from .protocols import halvings, per_class, sample
from .scoring import macro_scores, paired_difference, predictions, scores, stack, summarise
from .sweeps import choose, describe, evaluate, fit_all, flatten, selection, sweep, validate
from .timing import ms_per_clip, timed

__all__ = [
    "choose",
    "compare",
    "describe",
    "evaluate",
    "fit_all",
    "flatten",
    "halvings",
    "macro_scores",
    "ms_per_clip",
    "our_methods",
    "paired_difference",
    "per_class",
    "predictions",
    "sample",
    "scores",
    "selection",
    "stack",
    "summarise",
    "sweep",
    "timed",
    "validate",
]
