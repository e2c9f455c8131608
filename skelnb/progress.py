"""A progress bar for whatever takes over two seconds, in a notebook or a terminal. TQDM_DISABLE=1 turns it off."""

import os
import sys
from collections.abc import Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Event, Thread
from typing import Any, TypeVar

from tqdm import tqdm

_PATIENCE_SECONDS = 2
_open_bars: list[tqdm] = []  # Only the innermost is drawn.
Item = TypeVar("Item")


class _CellOutput:
    """One line under a notebook's cell, which each write replaces."""

    encoding = "utf-8"
    handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        content = {"text/plain": text.strip()}
        if self.handle:
            self.handle.update(content, raw=True)
        elif text.strip():
            self.handle = display(content, raw=True, display_id=True)


def _kernel() -> Any:
    shell = sys.modules["IPython"].get_ipython() if "ipykernel" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


@contextmanager
def working(description: str, total: int | None = None) -> Iterator[tqdm]:
    """A bar whose clock runs even while nothing finishes. It disappears at the end."""
    bar = tqdm(
        desc=description,
        total=total,
        file=_CellOutput() if _kernel() else sys.stderr,
        disable=bool(os.environ.get("TQDM_DISABLE")) or not (_kernel() or sys.stderr.isatty()),
        bar_format="{desc}: {elapsed}" if total is None else "{l_bar}{bar:30}| {n}/{total} [{elapsed}<{remaining}]",
        delay=_PATIENCE_SECONDS,
        leave=False,
        miniters=0,
        position=0,
        smoothing=0,
    )
    finished = Event()

    def keep_time() -> None:
        while not finished.wait(0.5):
            if _open_bars[-1] is bar:
                bar.update(0)

    _open_bars.append(bar)
    clock = Thread(target=keep_time, daemon=True)
    clock.start()
    try:
        yield bar
    finally:
        finished.set()
        clock.join()
        _open_bars[:] = [other for other in _open_bars if other is not bar]
        bar.close()


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """The items, with a bar that counts them."""
    with working(description, len(items) if isinstance(items, Sized) else total) as bar:
        for item in items:
            yield item
            bar.update()


@cache
def watch_cells() -> None:
    """From now on, give every slow cell of this notebook a clock. A folded cell shows no other sign of running."""
    if shell := _kernel():
        running = ExitStack()
        shell.events.register("pre_run_cell", lambda _: running.enter_context(working("running")))
        shell.events.register("post_run_cell", lambda _: running.close())
