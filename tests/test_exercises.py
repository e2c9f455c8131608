import pytest

from skelnb import exercises


def untouched():
    raise NotImplementedError


@pytest.mark.parametrize(
    "answer, status, text",
    [
        (lambda: [1, 2], "passed", "Passed"),
        (untouched, "not attempted", "Not attempted"),
        (lambda: [1, 3], "wrong", "position [1] of the pair you have 3, but it should be 2"),
        (lambda: [[1, 2]], "wrong", "shape (1, 2)"),
        (lambda: None, "wrong", "return"),
        (lambda: ["1", "2"], "wrong", "Hint: count"),
        (lambda: 1 / 0, "wrong", "ZeroDivisionError"),
    ],
)
def test_a_check_says_what_is_wrong_and_never_raises(monkeypatch, answer, status, text):
    shown = []
    monkeypatch.setattr(exercises, "display", lambda data, metadata, raw: shown.append((data, metadata)))
    exercises.exercise(hint="count")(lambda answer: exercises.expect(answer(), [1, 2], "the pair"))(answer)
    [(data, metadata)] = shown
    assert metadata["exercise"]["status"] == status and text in data["text/plain"]
