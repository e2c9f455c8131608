import pytest

from skelnb import exercises


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(exercises, "display", lambda data, metadata, raw: outputs.append((data, metadata)))
    return outputs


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
        (lambda: [1.0, 20.0], "wrong", "you have 20, but it should be 2.\nYou gave [1, 20]"),
        (lambda: 1 / 0, "wrong", "Your code raised ZeroDivisionError"),
    ],
)
def test_a_check_says_what_is_wrong_and_never_raises(shown, answer, status, text):
    exercises.exercise(hint="count")(lambda answer: exercises.expect(answer(), [1, 2], "the pair"))(answer)
    [(data, metadata)] = shown
    assert metadata["exercise"]["status"] == status and text in data["text/plain"]


def test_a_check_that_trips_over_none_asks_for_a_result(shown):
    exercises.exercise(hint="")(lambda answer: answer()[0])(lambda: None)
    text = shown[0][0]["text/plain"]
    assert "return its result" in text and "Your code raised" not in text


def test_the_folded_solution_passes_in_silence(shown):
    def solution():
        return 1

    exercises.exercise(hint="")(lambda answer: exercises.expect(answer(), 1, "one"))(solution)
    [(data, metadata)] = shown
    assert metadata["exercise"]["status"] == "passed" and not data["text/plain"]


def test_a_failing_solution_stops_a_strict_run(monkeypatch):
    def solution():
        return 1

    check = exercises.exercise(hint="")(lambda answer: exercises.expect(answer(), 2, "the number"))
    monkeypatch.setenv("SKELNB_STRICT", "1")
    with pytest.raises(AssertionError, match="fails its own check"):
        check(solution)
    check(lambda: 1)
