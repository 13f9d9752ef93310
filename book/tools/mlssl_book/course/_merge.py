"""Put a run's results into the gradebook, around whatever the teacher has typed there."""

from dataclasses import dataclass, field

from mlssl_book.course._gradebook import NOT_SET, Gradebook, Row, as_cell, number, same
from mlssl_book.course._handins import upload_number
from mlssl_book.course._record import Entry, Record, entry_from_page
from mlssl_book.course._similar import similarities

NOT_GRADED = "NOT GRADED"
MISSING = "no submission"
_STAND = "the earlier marks stand"


@dataclass
class Outcome:
    """What this run has for one student. `marks` is empty if nothing could be graded."""

    student: str
    entry: Entry = field(default_factory=Entry)
    marks: dict[str, float | None] = field(default_factory=dict)
    #: The name and the lateness, where this run knows them.
    about: dict[str, str] = field(default_factory=dict)
    #: What an earlier run may have called the student.
    aliases: list[str] = field(default_factory=list)
    #: For the teacher alone.
    checks: list[str] = field(default_factory=list)
    #: The name of the student's latest notebook on Canvas, if this run has seen one.
    upload: str = ""


def merge(book: Gradebook, record: Record, outcomes: list[Outcome]) -> list[Outcome]:
    """Update `book` and `record`. Return the outcomes, less the absences already known."""
    rows = book.students()
    for student in rows.keys() - record.students.keys():
        record.students[student] = entry_from_page(book.path, student)
    for student, row in rows.items():
        if record.students[student].file:
            for name in _not_set(record, student):
                _write(book, row, record.students[student], name, NOT_SET)
    book.need("adjustment")
    current = {outcome.student for outcome in outcomes}
    told = []
    for outcome in outcomes:
        names = [outcome.student, *(name for name in outcome.aliases if name not in current)]
        names = [name for name in dict.fromkeys(names) if name in rows]
        if names:  # the first release gave each of a student's folders a row
            names.sort(
                key=lambda name: (name != outcome.student, book.test_total(rows[name]) is None)
            )
            row, before = rows.pop(names[0]), record.students.pop(names[0])
            book.set(row, "student", outcome.student)
            for name in names[1:]:
                if _is_bare(book, rows[name], record.students[name]):
                    book.rows.remove(rows.pop(name))
        else:
            row, before = book.add(outcome.student), Entry()
        record.students[outcome.student] = before
        if outcome.entry.notes == [MISSING] and names:
            _write(book, row, before, "name", outcome.about["name"])
            continue
        told.append(outcome)
        if reason := _why_not(book, row, before, outcome):
            # So does all that was said of them.
            earlier = before.cells.get("check", "").partition(_STAND)[0].split("; ")
            outcome.checks = [c for c in earlier if c and c in book.get(row, "check")]
            outcome.checks.append(f"{_STAND}, since {reason}")
            outcome.marks, outcome.entry.notes = {}, []
        else:
            record.students[outcome.student] = outcome.entry
            _update(book, row, before, outcome, _not_set(record, outcome.student))
        entry = record.students[outcome.student]
        entry.upload = max(before.upload, outcome.upload, key=upload_number)
        if _write(book, row, entry, "check", "; ".join(outcome.checks)):  # the teacher's own words
            for question in book.questions:
                if changed(question.name) in outcome.checks:
                    set_changed(book, row, entry, question.name, True)

    rows = book.students()
    record.students = {name: entry for name, entry in record.students.items() if name in rows}
    names_of = {student: book.get(row, "name") or student for student, row in rows.items()}
    for student, remark in similarities(record, names_of).items():
        _write(book, rows[student], record.students[student], "similar", remark)
    return told


def _not_set(record: Record, student: str) -> list[str]:
    asked = {question.name for question in record.asked(student)}
    return [question.name for question in record.questions if question.name not in asked]


def _is_bare(book: Gradebook, row: Row, entry: Entry) -> bool:
    """Say whether a row has no mark, and nothing typed."""
    ours = {book.position("student"), book.position("note")}
    empty = not any(cell for at, cell in enumerate(row) if at not in ours)
    return empty and same(book.get(row, "note"), entry.cells.get("note", ""))


def _why_not(book: Gradebook, row: Row, before: Entry, outcome: Outcome) -> str:
    if book.test_total(row) is None:
        return ""
    if not outcome.marks:
        return f"the new file was {outcome.entry.notes[0].replace(NOT_GRADED, 'not graded')}"
    graded = upload_number(before.file) or upload_number(before.upload)
    return "they are for a later attempt" if 0 < upload_number(outcome.entry.file) < graded else ""


def _update(book: Gradebook, row: Row, before: Entry, outcome: Outcome, not_set: list[str]) -> None:
    entry = outcome.entry
    entry.cells, entry.page = before.cells, before.page
    if book.get(row, "total") and number(book.get(row, "total")) == book.test_total(row):
        entry.cells["total"] = book.get(row, "total")
    if "note" not in entry.cells and book.get(row, "note").startswith(NOT_GRADED):
        entry.cells["note"] = book.get(row, "note")
    for column, text in outcome.about.items():
        _write(book, row, entry, column, text)
    for question in book.questions:
        name, mark = question.name, outcome.marks.get(question.name)
        kept = _write(book, row, entry, name, NOT_SET if name in not_set else as_cell(mark))
        if kept and not question.written and mark is not None:
            outcome.checks.append(f"kept your {kept} for {name}, where the tests give {mark:g}")
        elif kept and before.file:
            # With the answer cell left blank, it is the student's other text that was marked.
            rewritten = before.answers.get(name, before.rest) != entry.answers.get(name, entry.rest)
            if rewritten or changed(name) in book.get(row, "check"):
                outcome.checks.append(changed(name))
    _write(book, row, entry, "total", as_cell(book.test_total(row) if outcome.marks else None))
    _write(book, row, entry, "note", "; ".join(entry.notes))


def changed(question: str) -> str:
    return f"{question} has changed since you marked it"


def set_changed(book: Gradebook, row: Row, entry: Entry, question: str, flag: bool) -> None:
    """Add or remove the remark that an answer has changed, and leave the rest of its cell."""
    there = book.get(row, "check")
    others = [check for check in there.split("; ") if check and check != changed(question)]
    text = "; ".join([changed(question)] * flag + others)
    book.set(row, "check", text)
    if same(there, entry.cells.get("check", "")):
        entry.cells["check"] = text


def _write(book: Gradebook, row: Row, entry: Entry, column: str, text: str) -> str:
    """Write a cell, unless the teacher has typed in it. Return what they typed, if it differs."""
    there = book.get(row, column)
    if there and not same(there, entry.cells.get(column, "")):
        if column not in entry.cells and same(there, text):
            entry.cells[column] = text
        return "" if same(there, text) else there
    book.set(row, column, text)
    entry.cells[column] = text
    return ""
