"""One source notebook, read for one seed: its questions, its tests and the student's copy."""

import copy
import hashlib
import re
import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils

from mlssl_book.course._format import FORMAT, STAMP
from mlssl_book.course._gradebook import OWN_COLUMNS

SEED_LINE = re.compile(r"^SEED = (\d+)", re.MULTILINE)
#: In a source's metadata: digests of its cells as they were in copies that carry none.
_EARLIER = "mlssl_earlier_cells"
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


@dataclass
class Question:
    """An answer cell with the tests that follow it, or a cell that the teacher marks."""

    name: str
    #: Positions in the notebook. A written question has no tests.
    answer: int
    tests: list[int] = field(default_factory=list)
    points: float = 0
    written: bool = False


@dataclass
class Assignment:
    """`solution` and `handout` have the same cells in the same order."""

    name: str
    seed: int
    solution: NotebookNode
    handout: NotebookNode
    questions: list[Question]
    earlier: list[str]
    #: Empty, except in an edition that a later one has replaced.
    edition: str = ""

    def likeness(self, digests: set[str]) -> int:
        """Count the cells of a student's copy that are as this edition handed them out."""
        return len(digests & {*self.handout.metadata[STAMP]["cells"].split(), *self.earlier})

    def copy_for(self, seed: int) -> NotebookNode:
        """Return the students' copy, with a seed of one student's own."""
        handout = copy.deepcopy(self.handout)
        for cell in handout.cells:
            if cell.cell_type == "code":
                cell.source = SEED_LINE.sub(f"SEED = {seed}", cell.source)
        handout.metadata[STAMP].update(seed=seed, course_seed=self.seed)
        return handout

    @property
    def points(self) -> float:
        """The marks that the tests can give."""
        return sum(question.points for question in self.questions if not question.written)

    def describe(self, position: int) -> str:
        """Name a cell in the words of a gradebook note."""
        for question in self.questions:
            if position == question.answer:
                return f"the answer to {question.name}"
            if position in question.tests:
                return f"a test of {question.name}"
        name = grade_id(self.solution.cells[position])
        return f"the given cell {name}" if name else f"cell {position + 1}"


def grade_id(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def cell_digest(source: str) -> str:
    """Identify a cell's text, but for the seed and for white space, which editors change."""
    return hashlib.sha256(" ".join(SEED_LINE.sub("", source).split()).encode()).hexdigest()[:10]


def load_assignment(path: Path, seed: int) -> Assignment:
    """Read and check a source notebook. Anything wrong with it is a ValueError."""
    try:
        solution, earlier = _read(path, seed)
        handout = _strip(solution)
        questions = _questions(solution)
    except OSError:
        raise
    except Exception as error:  # nbformat, jsonschema and nbgrader share no base class
        reason = str(error).partition("\n")[0]
        raise ValueError(f"{path} is not a usable source notebook: {reason}") from error
    cells = " ".join(cell_digest(cell.source) for cell in handout.cells)
    handout.metadata[STAMP] = {"format": FORMAT, "name": path.stem, "seed": seed, "cells": cells}
    return Assignment(path.stem, seed, solution, handout, questions, earlier)


def load_editions(path: Path, seed: int) -> list[Assignment]:
    """Read a source notebook, and then its earlier editions, `earlier/NAME.EDITION.ipynb`."""
    editions = [load_assignment(path, seed)]
    for other in sorted(path.parent.glob("earlier/*.*.ipynb"), reverse=True):
        name, _, edition = other.stem.rpartition(".")
        if name == path.stem:
            editions.append(replace(load_assignment(other, seed), name=name, edition=edition))
    return editions


def _read(path: Path, seed: int) -> tuple[NotebookNode, list[str]]:
    stored = nbformat.reader.reads(path.read_text(encoding="utf-8-sig"))
    if STAMP in stored.metadata:
        raise ValueError("it is a student's copy, with no solutions or hidden tests")
    for number, cell in enumerate(stored.cells, start=1):
        cell.setdefault("id", f"{re.sub(r'[^a-zA-Z0-9]', '-', path.stem)[:50]}-{number}")
        cell.metadata = {key: cell.metadata[key] for key in ["nbgrader"] if key in cell.metadata}
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
            cell.source = SEED_LINE.sub(f"SEED = {seed}", cell.source)
    metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # such as two cells with one id
        solution = nbformat.v4.new_notebook(cells=stored.cells, metadata=metadata)
    return solution, stored.metadata.get(_EARLIER, "").split()


def _strip(solution: NotebookNode) -> NotebookNode:
    handout = copy.deepcopy(solution)
    for step in (
        preprocessors.CheckCellMetadata(),
        preprocessors.LockCells(),
        preprocessors.ClearSolutions(),
        preprocessors.ClearHiddenTests(),
        preprocessors.ClearMarkScheme(enforce_metadata=False),
    ):
        handout, _ = step.preprocess(handout, {})
    for number, (before, cell) in enumerate(zip(solution.cells, handout.cells, strict=True), 1):
        # nbgrader passes over a misspelt opening marker, and would hand out what follows it.
        for region in ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME"):
            if before.source.count(f"BEGIN {region}") != before.source.count(f"END {region}"):
                raise ValueError(f"cell {number} has END {region} without BEGIN {region}")
        if re.search(r"^\s*(###|===)\s*begin (solution|hidden)", cell.source, re.I | re.M):
            raise ValueError(f"cell {number} has a misspelt BEGIN marker")
        cell.source = cell.source.rstrip()
        if utils.is_solution(cell):
            cell.pop("attachments", None)
    return handout


def _questions(solution: NotebookNode) -> list[Question]:
    questions: list[Question] = []
    current = None
    for position, cell in enumerate(solution.cells):
        name = grade_id(cell) or ""
        points = float(cell.metadata.get("nbgrader", {}).get("points", 0))
        if utils.is_task(cell) or (utils.is_grade(cell) and utils.is_solution(cell)):
            questions.append(Question(name, position, points=points, written=True))
        elif utils.is_solution(cell):
            questions.append(current := Question(name, position))
        elif utils.is_grade(cell):
            if current is None:
                raise ValueError(f"the test {name} comes before any answer cell")
            current.tests.append(position)
            current.points += points
    questions = [question for question in questions if question.written or question.tests]
    if not questions:
        raise ValueError("it has no nbgrader answer cell with a test or with marks")
    if taken := set(OWN_COLUMNS) & {question.name.lower() for question in questions}:
        raise ValueError(f"the gradebook needs the name {taken.pop()!r}: rename that cell")
    return questions
