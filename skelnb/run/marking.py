"""`skelnb run --exercises`: runs students' notebooks to their ends, whatever fails, and writes marks.csv."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..exercises import PASSED, WRONG
from ..results import write_csv
from . import execute
from .series import Notebook, tags


class _Submission(Notebook):
    def read(self) -> Any:
        """With any call of a check that the student deleted. `skelnb copy` notes them in the cell's metadata."""
        notebook = super().read()
        for cell in notebook.cells:
            lost = [call for call in cell.metadata.get("checks", []) if call not in cell.source.splitlines()]
            cell.source = "\n".join([cell.source, *lost])
        return notebook


def outcome(cell: Any, otherwise: str = "Its check was not called.") -> dict[str, str]:
    """The `check`, `status` and `reason` of an executed cell: its last check's, or else its error's."""
    for output in reversed(cell.get("outputs", [])):
        if "exercise" in output.get("metadata", {}):
            return output.metadata.exercise
    for output in cell.get("outputs", []):
        if output.output_type == "error" and output.ename != "KeyboardInterrupt":  # That one is the time limit's.
            return {"status": WRONG, "reason": f"{output.ename}: {output.evalue}"}
    return {"status": "not marked", "reason": otherwise}


def mark(notebooks: list[Notebook], parameters: dict[str, Any], folder: Path, limit: int | None) -> dict[Any, float]:
    """`execute.run` for submissions. It saves after each cell, so a notebook that is stopped keeps its marks so far."""
    submissions = [_Submission(notebook.path) for notebook in notebooks]
    failures: dict[Notebook, str] = {}
    options = {"limit": limit, "allow_errors": True, "request_save_on_cell_execute": True}
    seconds = execute.run(submissions, parameters, folder, failures, **options)
    rows = []
    for submission in submissions:
        path = submission.executed(folder)
        cells = [cell for cell in Notebook(path).read().cells if "exercise" in tags(cell)] if path.exists() else []
        failure = failures.get(submission, "No check was called.")
        marks = [{"exercise": str(number)} | outcome(cell, failure) for number, cell in enumerate(cells, 1)]
        passed = sum(row["status"] == PASSED for row in marks)
        print(f"{submission.name}: {passed} of {len(marks)} passed. {failures.get(submission, '')}")
        for row in marks or [outcome({}, failure)]:
            rows.append({"notebook": submission.name, **row, "passed": passed, "out_of": len(marks)})
    table = pd.DataFrame(rows, columns=["notebook", "exercise", "check", "status", "reason", "passed", "out_of"])
    write_csv(table, folder / "marks.csv")
    print(f"Each exercise's status and its reason are in {folder / 'marks.csv'}")
    return seconds
