"""`skelnb run --exercises`: runs students' notebooks to their ends, whatever fails, and writes marks.csv.

An exercise is known by the name of its check, so it counts once however its cells were split, moved or retyped.
"""

import re
from pathlib import Path
from typing import Any

import pandas as pd
from nbformat.v4 import new_code_cell

from ..exercises import PASSED, WRONG
from ..results import write_csv
from . import execute
from .series import Notebook, tags

_EXERCISE_SECONDS = 30
_ENDLESS = "It was still running at its time limit. Does a loop never end?"


def calls(cell: Any, check: str) -> list[str]:
    """The lines in which a student's cell calls a check."""
    is_students = cell.cell_type == "code" and "solution" not in tags(cell)
    return re.findall(rf"^[ \t]*({check}\(.*)", cell.source, re.MULTILINE) if is_students else []


def exercises(cells: list[Any]) -> list[dict[str, str]]:
    """Each `check` that these cells define, with its first `call`, if they have one."""
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    checks = dict.fromkeys(re.findall(r"^@exercise\(.*?^def (\w+)", code, re.MULTILINE | re.DOTALL))
    return [{"check": name, "call": next((line for c in cells for line in calls(c, name)), "")} for name in checks]


class _Submission(Notebook):
    def read(self) -> Any:
        """With its handout's exercises, which `skelnb copy` notes, and any call that the student deleted."""
        notebook = super().read()
        for exercise in notebook.metadata.setdefault("exercises", exercises(notebook.cells)):
            if not any(calls(cell, exercise["check"]) for cell in notebook.cells):
                notebook.cells.append(new_code_cell(exercise["call"]))
        for cell in notebook.cells:
            checked = any(calls(cell, exercise["check"]) for exercise in notebook.metadata.exercises)
            cell.metadata["is_answer"] = checked or "exercise" in tags(cell)
        return notebook


def outcome(cell: Any, check: str | None = None) -> dict[str, str]:
    """The `status` and `reason` of an executed cell's last check, or last of that name, or else of its error."""
    for output in reversed(cell.get("outputs", [])):
        shown = output.get("metadata", {}).get("exercise")
        if shown and check in (None, shown.check):
            return shown
    for output in cell.get("outputs", []):
        if output.output_type == "error":
            reason = _ENDLESS if output.ename == "KeyboardInterrupt" else f"{output.ename}: {output.evalue}"
            return {"status": WRONG, "reason": reason}
    return {}


def _marks(path: Path, unmarked: dict[str, str]) -> list[dict[str, Any]]:
    """A row for each exercise, from the last cell that called its check and was run."""
    notebook = Notebook(path).read()
    rows = []
    for number, exercise in enumerate(notebook.metadata.exercises, 1):
        check = exercise["check"]
        outcomes = (outcome(cell, check) for cell in reversed(notebook.cells) if calls(cell, check))
        rows.append({"exercise": str(number), "check": check} | next(filter(None, outcomes), unmarked))
    return rows


def mark(notebooks: list[Notebook], parameters: dict[str, Any], folder: Path, limit: int | None) -> dict[Any, float]:
    """`execute.run` for submissions. A cell that reaches its time limit is interrupted, and the next one runs."""
    submissions = [_Submission(notebook.path) for notebook in notebooks]
    failures: dict[Notebook, str] = {}
    seconds = execute.run(
        submissions,
        parameters,
        folder,
        failures,
        allow_errors=True,
        request_save_on_cell_execute=True,  # A notebook that loses its kernel keeps its marks so far.
        timeout_func=lambda cell: limit or (_EXERCISE_SECONDS if cell.metadata.get("is_answer") else None),
        interrupt_on_timeout=True,
        error_on_timeout={"ename": "KeyboardInterrupt"},  # Else nbclient waits for ever on a cell that ignores it.
    )
    rows = []
    for submission in submissions:
        path = submission.executed(folder)
        unmarked = {"status": "not marked", "reason": failures.get(submission, "No check was called.")}
        marks = _marks(path, unmarked) if path.exists() else []
        passed = sum(row["status"] == PASSED for row in marks)
        print(f"{submission.name}: {passed} of {len(marks)} passed. {failures.get(submission, '')}")
        for row in marks or [unmarked]:
            rows.append({"notebook": submission.name, **row, "passed": passed, "out_of": len(marks)})
    table = pd.DataFrame(rows, columns=["notebook", "exercise", "check", "status", "reason", "passed", "out_of"])
    write_csv(table, folder / "marks.csv")
    print(f"Each exercise's status and its reason are in {folder / 'marks.csv'}")
    return seconds
