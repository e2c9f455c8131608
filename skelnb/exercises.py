"""Checks for the notebooks' exercises. A check reports on a reader's answer, and never stops their notebook."""

import html
import os
import re
from collections.abc import Callable
from traceback import walk_tb
from typing import Any

import numpy as np
from IPython.display import display

PASSED, WRONG, UNTRIED = "passed", "wrong", "not attempted"
_COLORS = {PASSED: "#009E73", WRONG: "#D55E00", UNTRIED: "#8c8c8c"}
_RETURN = "Does your function return its result?"
_MOST_SHOWN = 40  # A longer array is not printed whole.


def _short(value: Any) -> str:
    return np.array2string(np.asarray(value), separator=", ", formatter={"float_kind": "{:.7g}".format})


def expect(got: Any, wanted: Any, what: str, tolerance: float = 1e-6) -> None:
    """Fail a check unless `got` equals `wanted`, saying where they differ. `what` names the thing compared."""
    assert got is not None, f"For {what} you gave None. {_RETURN}"
    got, wanted = map(np.asarray, (got, wanted))
    assert got.shape == wanted.shape, f"For {what} you gave shape {got.shape}, but it should be {wanted.shape}."
    numeric = got.dtype.kind in "biuf" and wanted.dtype.kind in "biuf"
    same = np.isclose(got, wanted, rtol=tolerance, atol=tolerance, equal_nan=True) if numeric else got == wanted
    if not same.all():
        at = tuple(np.argwhere(~same)[0].tolist()) if got.ndim else ()
        where = f"At position {list(at)} of {what}" if at else f"For {what}"
        whole = f"\nYou gave {_short(got)}\nExpected {_short(wanted)}" if 1 < got.size <= _MOST_SHOWN else ""
        raise AssertionError(f"{where} you have {_short(got[at])}, but it should be {_short(wanted[at])}.{whole}")


def _judge(test: Callable[..., None], answers: tuple[Any, ...]) -> tuple[str, str]:
    try:
        test(*answers)
    except NotImplementedError:
        return UNTRIED, "Not attempted yet. Write your answer in this cell, and run it again."
    except AssertionError as error:
        return WRONG, f"Not yet. {error}"
    except Exception as error:
        raised = f"{type(error).__name__}: {error}"
        running = [frame.f_code for frame, _ in walk_tb(error.__traceback__)]
        if any(getattr(answer, "__code__", None) in running for answer in answers):
            return WRONG, f"Not yet. Your code raised {raised}"
        return WRONG, f"Not yet. The check could not use your answer ({raised}). {_RETURN if 'None' in raised else ''}"
    return PASSED, "Passed."


def exercise(hint: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Turn a function that asserts things of an answer into a check that shows how the answer did."""

    def decorate(test: Callable[..., None]) -> Callable[..., None]:
        def check(*answers: Any) -> None:
            status, reason = _judge(test, answers)
            text = f"{reason}\nHint: {hint}" if status == WRONG else reason
            style = f"border-left: 4px solid {_COLORS[status]}; padding: 0.3em 0.7em; white-space: pre-wrap"
            is_ours = getattr(answers[0], "__name__", "") == "solution"
            if is_ours and status != PASSED and os.environ.get("SKELNB_STRICT"):
                raise AssertionError(f"The solution fails its own check. {reason}")
            if is_ours and status == PASSED:
                text = style = ""  # A green line here would seem to judge the reader's answer, just above it.
            marked = re.sub(r"`(.+?)`", r"<code>\1</code>", html.escape(text))
            page = f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{marked}</div>'
            outcome = {"check": test.__name__, "status": status, "reason": reason}  # Marking reads this.
            display({"text/html": page, "text/plain": text}, metadata={"exercise": outcome}, raw=True)

        return check

    return decorate
