"""Checks for the notebooks' exercises. A check reports on an answer and never stops the notebook."""

import html
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from IPython.display import display

PASSED, WRONG, UNTRIED = "passed", "wrong", "not attempted"
_COLORS = {PASSED: "#009E73", WRONG: "#D55E00", UNTRIED: "#8c8c8c"}


def _short(value: Any) -> str:
    return np.array2string(np.asarray(value), precision=4, threshold=40, separator=", ", suppress_small=True)


def expect(got: Any, wanted: Any, what: str, tolerance: float = 1e-6) -> None:
    """Fail a check unless `got` equals `wanted`, saying where they differ. `what` names the thing compared.

    >>> expect([1, 5], [1, 2], "the costs")
    Traceback (most recent call last):
    AssertionError: At position [1] of the costs you have 5, but it should be 2.
    You gave [1, 5]
    Expected [1, 2]
    """
    if got is None:
        raise AssertionError(f"For {what} you gave None. Does your function return its result?")
    got, wanted = np.asarray(got), np.asarray(wanted)
    if got.shape != wanted.shape:
        raise AssertionError(f"For {what} you gave shape {got.shape}, but it should be {wanted.shape}.")
    if got.dtype.kind in "biuf" and wanted.dtype.kind in "biuf":
        same = np.isclose(got, wanted, rtol=tolerance, atol=tolerance, equal_nan=True)
    else:
        same = got == wanted
    if not same.all():
        at = tuple(np.argwhere(~same)[0].tolist()) if got.ndim else ()
        where = f"At position {list(at)} of" if at else "For"
        whole = f"\nYou gave {_short(got)}\nExpected {_short(wanted)}" if 1 < got.size <= 40 else ""
        raise AssertionError(
            f"{where} {what} you have {_short(got[at])}, but it should be {_short(wanted[at])}.{whole}"
        )


def exercise(hint: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Turn a function that asserts things of an answer into a check that shows how the answer did."""

    def decorate(test: Callable[..., None]) -> Callable[..., None]:
        def check(*answers: Any) -> None:
            try:
                test(*answers)
                is_ours = getattr(answers[0], "__name__", "") == "solution"
                status, text = PASSED, "The folded solution passes this check." if is_ours else "Passed."
            except NotImplementedError:
                status, text = UNTRIED, "Not attempted yet. Write your answer in this cell, and run it again."
            except AssertionError as error:
                status, text = WRONG, f"Not yet. {error}\nHint: {hint}"
            except Exception as error:  # Whatever a student's code raises is a wrong answer.
                status, text = WRONG, f"Not yet. Your code raised {type(error).__name__}: {error}\nHint: {hint}"
            style = f"border-left: 4px solid {_COLORS[status]}; padding: 0.3em 0.7em; white-space: pre-wrap"
            marked = re.sub(r"`(.+?)`", r"<code>\1</code>", html.escape(text))
            page = f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{marked}</div>'
            outcome = {"exercise": {"name": test.__name__, "status": status}}  # `skelnb run --exercises` reads this.
            display({"text/html": page, "text/plain": text}, metadata=outcome, raw=True)

        return check

    return decorate
