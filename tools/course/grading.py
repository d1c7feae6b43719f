"""From a folder of submissions to a table of marks, and a page of feedback for each student."""

import csv
import io
import json
import secrets
from pathlib import Path
from typing import Any

from nbconvert.preprocessors import CSSHTMLHeaderPreprocessor
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.preprocessors import ClearHiddenTests, Execute, GetGrades
from nbgrader.utils import setenv
from traitlets.config import Config

from latentbounds._storage import atomically, read_json
from latentbounds.classroom import SEED_VARIABLE
from tools import chapters, execution
from tools.chapters import Notebook
from tools.course import assignments, mending, submissions
from tools.course.running import STOPPED, Persevere
from tools.course.submissions import Submission

FORMAT, VERSION = "latentbounds course", 1
_PROVISIONAL = "<p><b>Provisional: written answers that are not marked yet show as 0.</b></p>"


def grade(source: Path, folder: Path, course: Path, *, seed: int | None, timeout: int) -> Path:
    """Grade every submission, keeping any marks that were given by hand. Returns the CSV's path."""
    course, name = course.resolve(), source.stem
    if not folder.is_dir():
        raise ValueError(f"there is no folder at {folder}")
    if course.is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(course):
        raise ValueError(
            "keep the submissions and the course folder apart: neither inside the other"
        )
    if timeout < 1 or (seed or 0) < 0:
        raise ValueError("the timeout must be positive, and the seed must not be negative")
    if not (everyone := submissions.find(folder)):
        raise ValueError(f"{folder} has no submissions in it")
    seed = course_seed(course, seed)
    try:
        handout = chapters.read(assignments.release(source, course))
    except ValueError as error:
        hint = "undo the change, or grade into a new folder with --course (COURSE= with make)"
        raise ValueError(f"{error}. If {source.name} has changed, {hint}") from None
    questions = {
        marks.grade_id: marks.points
        for cell in handout.cells
        if (marks := cell.metadata.get("nbgrader", {})).get("grade")
    }
    setting = [source.read_bytes(), seed, timeout, execution.environment_digest(chapters.ROOT)]
    output = course / "results" / name
    (output / "feedback").mkdir(parents=True, exist_ok=True)

    header = [f"{question} ({points})" for question, points in questions.items()]
    rows: list[list[Any]] = [["student", *header, "total", "to mark by hand", "problems", "id"]]
    for count, submission in enumerate(everyone, start=1):
        print(f"[{count}/{len(everyone)}] {submission.name}", end="", flush=True)
        page = output / "feedback" / f"{submission.name}.html"
        page.unlink(missing_ok=True)
        try:
            chosen = submissions.choose(submission, handout, name)
            notebook = mending.mended(chosen, handout, submission.problems)
            with setenv(**{SEED_VARIABLE: str(seed)}):
                _autograde(submission, notebook, course, name, timeout, setting)
            marks = _marks(submission, course, name, list(questions))
            html = _feedback(submission, course, name).read_text(encoding="utf-8")
            notice = _PROVISIONAL if None in marks else ""
            page.write_text(html.replace("<body>", f"<body>{notice}", 1), encoding="utf-8")
            scores = [*marks, sum(mark or 0 for mark in marks), marks.count(None)]
        except ValueError as error:
            submission.problems.append(f"NOT GRADED: {error}")
            scores = [None] * (len(questions) + 2)
        problems = "; ".join(submission.problems)
        print(f": {problems}" if problems else "")
        numbers = ["" if score is None else f"{score:g}" for score in scores]
        rows.append([_inert(submission.name), *numbers, _inert(problems), submission.student_id])

    if earlier := _earlier_rows(output / "marks.csv", rows):
        print(f"Kept the rows of {len(earlier)} student(s) who are not in {folder}")
    text = io.StringIO()
    csv.writer(text).writerows([*rows, *earlier])
    with atomically(output / "marks.csv") as file:
        file.write(
            text.getvalue().encode("utf-8-sig", "replace")
        )  # Excel needs the mark for accents
    print(f"The marks and the feedback are in {output}")
    return output / "marks.csv"


def _earlier_rows(path: Path, rows: list[list[Any]]) -> list[list[str]]:
    """The rows of students who were graded from another folder, as they were then."""
    if not path.exists():
        return []
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        header, *stored = [row for row in csv.reader(file) if row] or [rows[0]]
    if len(header) != len(rows[0]):
        raise ValueError(f"{path} has been edited: move it away, and grade again")
    present = {row[-1] for row in rows}
    return [row for row in stored if row[-1] not in present]


def course_seed(course: Path, wanted: int | None) -> int:
    """The seed of the hidden tests. The course remembers it, and starts with a random one."""
    path, seed = course / "course.json", secrets.randbelow(2**32)
    if path.exists():
        seed = read_json(path, FORMAT, VERSION, ["seed"])["seed"]
    elif course.exists() and any(course.iterdir()):
        raise ValueError(f"{course} is not empty, and is not a course folder: choose another")
    seed = seed if wanted is None else wanted
    with atomically(path) as file:
        file.write(json.dumps({"format": FORMAT, "version": VERSION, "seed": seed}).encode())
    return seed


def _autograde(
    submission: Submission,
    notebook: Notebook,
    course: Path,
    name: str,
    timeout: int,
    setting: object,
) -> None:
    """Run the submission, unless it was run before with the same tests."""
    place = Path(submission.student_id, name, f"{name}.ipynb")
    staged, graded = course / "submitted" / place, course / "autograded" / place
    stamp, key = graded.with_name("graded-as"), execution.digest([notebook, setting])
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != key:
        if staged.exists() and _written(chapters.read(staged)) != _written(notebook):
            submission.problems.append("the written answers have changed: check their marks")
        chapters.write(notebook, staged)
        steps = Autograde.autograde_preprocessors.default()
        config = Config()
        config.Autograde.autograde_preprocessors = [Persevere if s is Execute else s for s in steps]
        config.Persevere.timeout = timeout
        assignments.convert(
            Autograde, course, config, assignment_id=name, student_id=submission.student_id
        )
        stamp.write_text(key, encoding="utf-8")
    for cell in chapters.code_cells(chapters.read(graded)):
        for output in cell.outputs:
            if output.get("evalue", "").startswith(STOPPED):
                where = f"cell {assignments.cell_id(cell) or 'added by the student'}"
                submission.problems.append(f"{where}: {output.evalue.removeprefix(STOPPED)}")


def _written(notebook: Notebook) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]


def _marks(
    submission: Submission, course: Path, name: str, questions: list[str]
) -> list[float | None]:
    """None for a written answer that waits for the teacher."""
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        grades = [book.find_grade(each, name, name, submission.student_id) for each in questions]
        waiting = [each.auto_score is None and each.manual_score is None for each in grades]
        return [None if wait else each.score for each, wait in zip(grades, waiting, strict=True)]


def _feedback(submission: Submission, course: Path, name: str) -> Path:
    config = Config()
    config.GenerateFeedback.preprocessors = [GetGrades, ClearHiddenTests, CSSHTMLHeaderPreprocessor]
    student = submission.student_id
    assignments.convert(GenerateFeedback, course, config, assignment_id=name, student_id=student)
    return course / "feedback" / student / name / f"{name}.html"


def _inert(text: str) -> str:
    """With an apostrophe first, if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text
