"""The gradebook: one CSV file, which both the commands and the teacher's spreadsheet write."""

import codecs
import csv
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from mlssl_book.course._handins import printable
from mlssl_book.course._record import Item
from mlssl_lib._utils.files import atomic_path
from mlssl_lib._utils.wording import shown
from mlssl_lib.readers import read_cells

#: The columns that are no question's.
OWN_COLUMNS = ("student", "name", "late", "adjustment", "similar", "check", "total", "note")
#: In place of a mark, for a question that the student's edition lacks.
NOT_SET = "not set"
_FORMULA = re.compile(r"\s*[-=+@]")

Row = list[str]


def number(text: str) -> float | None:
    """Return the number in a cell, which may have a decimal comma, or None."""
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def as_cell(mark: float | None) -> str:
    return "" if mark is None else f"{mark:g}"


def same(first: str, second: str) -> bool:
    """Say whether two cells agree, although a spreadsheet may have saved one."""
    if number(first) is not None:
        return number(first) == number(second)
    return first.split() == second.split()


def inert(text: str) -> str:
    """Keep a spreadsheet from running text as a formula."""
    text = printable(text)
    return f"'{text}" if _FORMULA.match(text) and number(text) is None and text != "-" else text


def comment_column(question: str) -> str:
    return f"{question} comment"


def write_csv(path: Path, rows: Iterable[Row], separator: str = ",", bom: bool = False) -> None:
    encoding = "utf-8-sig" if bom else "utf-8"
    with atomic_path(path) as scratch, scratch.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


class Gradebook:
    """Rows, columns and titles that the teacher has added are written back as they were."""

    def __init__(self, path: Path, questions: list[Item]) -> None:
        self.path = path
        self.titles: list[Row] = []
        self.rows: list[Row] = []
        self.separator, self.bom = ",", False
        if path.exists():
            self._read()
        self.set_questions(questions)

    def set_questions(self, questions: list[Item]) -> None:
        """Say which columns hold marks. A new gradebook gets them as its heading."""
        self.questions = questions
        if not self.path.exists():
            self.heading = ["student", *(inert(q.name) for q in questions), "total", "note"]

    def _read(self) -> None:
        cells = read_cells(self.path)
        headings = [{cell.lower() for cell in row} for row in cells.rows]
        start = next((n for n, row in enumerate(headings) if {"student", "total"} <= row), None)
        if start is None:
            raise ValueError(f"{self.path} is no gradebook: it lacks the column student or total")
        self.titles, self.heading = cells.rows[:start], cells.rows[start]
        self.rows = cells.rows[start + 1 :]
        width = max(map(len, cells.rows[start:]))
        for row in (self.heading, *self.rows):
            row += [""] * (width - len(row))
        self.separator = cells.separator or ","
        self.bom = self.path.read_bytes().startswith(codecs.BOM_UTF8)
        students = [student for row in self.rows if (student := self.get(row, "student"))]
        if twice := [student for student in students if students.count(student) > 1]:
            raise ValueError(f"{self.path} has two rows for {shown(twice[0])}. Keep one.")

    def save(self) -> None:
        write_csv(self.path, [*self.titles, self.heading, *self.rows], self.separator, self.bom)

    def students(self) -> dict[str, Row]:
        return {student: row for row in self.rows if (student := self.get(row, "student"))}

    def add(self, student: str) -> Row:
        self.rows.append(row := [""] * len(self.heading))
        self.set(row, "student", student)
        return row

    def position(self, column: str) -> int | None:
        headings = [heading.lower() for heading in self.heading]
        return headings.index(name) if (name := inert(column).lower()) in headings else None

    def get(self, row: Row, column: str) -> str:
        text = "" if (at := self.position(column)) is None else row[at]
        if column == "student" and re.fullmatch(r"\d+\.0", text):  # an ID, saved as a number
            return text[:-2]
        return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text

    def set(self, row: Row, column: str, text: str) -> None:
        if text:
            self.need(column)
        if (at := self.position(column)) is not None:
            row[at] = inert(text)

    def need(self, column: str) -> None:
        """Add a missing column: a name or lateness at the front, and any other near the end."""
        if self.position(column) is None:
            at = 1 if column in ("name", "late") else self.position("total") or 1
            at += column == "late" and self.position("name") == 1
            self.heading.insert(at, inert(column))
            for row in self.rows:
                row.insert(at, "")

    def test_total(self, row: Row) -> float | None:
        cells = [self.get(row, q.name) for q in self.questions if not q.written]
        marks = [number(cell) for cell in cells if cell != NOT_SET]
        return None if None in marks else sum(filter(None, marks))


@contextmanager
def editing(path: Path, questions: list[Item]) -> Iterator[Gradebook]:
    """Read the gradebook afresh, and keep other commands from writing it meanwhile."""
    with FileLock(path.with_name(f".{path.name}.lock")):
        yield Gradebook(path, questions)
