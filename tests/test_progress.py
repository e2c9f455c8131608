import io
import time

from skelnb import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_slow_work_gets_a_bar_in_a_terminal_and_quick_work_does_not(monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    monkeypatch.setattr("sys.stderr", screen := Terminal())
    assert list(progress.progress("abc", "counting")) == list("abc") and not screen.getvalue()
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 0.01)
    with progress.working("thinking"):
        for _ in range(200):  # The clock runs although nothing finishes.
            if "thinking" not in screen.getvalue():
                time.sleep(0.05)
    assert "thinking: 00:" in screen.getvalue()
