"""Add up the marks, and write them and the feedback as the course site takes them."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from mlssl_book.course._feedback import feedback_notebook, feedback_page
from mlssl_book.course._format import find_notebooks, source_folder
from mlssl_book.course._gradebook import Gradebook, Row, as_cell, inert, number, same, write_csv
from mlssl_book.course._handins import file_name, identify
from mlssl_book.course._merge import MISSING, changed
from mlssl_book.course._record import Record, entry_from_page, load_record
from mlssl_book.course._roster import CANVAS, WORKSHEET, Person, Roster, read_roster
from mlssl_book.course._upload import upload_table
from mlssl_lib._utils.files import atomic_path
from mlssl_lib._utils.wording import shown

#: Moodle dates a grade when feedback reaches it, and then skips an older worksheet's mark for it.
_FIRST, _SECOND = "1_first_moodle.csv", "2_then_feedback.zip"
_FILES = ["totals.csv", "feedback.zip", "canvas.csv", "canvas_comments.zip", "moodle.csv"]
_FILES += [_FIRST, _SECOND]


@dataclass
class Returned:
    """The files written, how many students they hold, and what the teacher should know."""

    files: list[Path] = field(default_factory=list)
    count: int = 0
    remarks: list[str] = field(default_factory=list)
    #: How to upload the files, where their order matters.
    steps: list[str] = field(default_factory=list)


def hand_back(
    gradebook: Path,
    out: Path,
    *,
    roster: Path | None = None,
    column: str | None = None,
    maximum: float | None = None,
    source: Path | None = None,
    force: bool = False,
) -> Returned:
    """Write the totals, the site's import file and the feedback, for those fully marked."""
    if not gradebook.is_file():
        raise ValueError(f"{gradebook}: there is no such gradebook. Grade the class first.")
    if not force and (taken := [out / name for name in _FILES if (out / name).exists()]):
        raise ValueError(f"{taken[0]} exists. Choose another --out, or pass --force to replace it.")
    record = load_record(gradebook) or _guess_record(gradebook, source)
    book = Gradebook(gradebook, record.questions)
    if lost := [q.name for q in record.questions if book.position(q.name) is None]:
        raise ValueError(f"{gradebook} lacks the column {lost[0]}. Give it its name back.")
    listing = read_roster(roster) if roster else Roster(record.roster) if record.roster else None
    rows, returned = book.students(), Returned()
    for student in rows.keys() - record.students.keys():
        record.students[student] = entry_from_page(gradebook, student)

    totals: dict[str, float] = {}
    people: dict[str, Person] = {}
    table = [["student", "name", "late", "tests", "written", "adjustment", "total", "status"]]
    for student, row in rows.items():
        total, status = _total(book, record, row)
        who = book.get(row, "name") or student
        if total is None:
            returned.remarks.append(f"Left out {who}: {status}")
        elif listing and (person := listing.find(student)):
            if twin := next((s for s, p in people.items() if p is person), None):
                raise ValueError(
                    f"{gradebook}: {twin} and {student} are one student. Keep one row."
                )
            people[student] = person
        elif listing:
            returned.remarks.append(f"{who} is not on the roster: hand that mark back yourself")
        if total is not None:
            totals[student] = total
            stale = [q.name for q in record.questions if changed(q.name) in book.get(row, "check")]
            returned.remarks += [f"{who}: {changed(name)}" for name in stale]
        written = [number(book.get(row, q.name)) for q in record.asked(student) if q.written]
        parts = [book.test_total(row), None if None in written else sum(filter(None, written))]
        about = [student, book.get(row, "name"), book.get(row, "late")]
        ends = [book.get(row, "adjustment"), as_cell(total), status]
        table.append([inert(cell) for cell in (*about, *map(as_cell, parts), *ends)])
    if not totals:
        raise ValueError(
            f"Nobody in {gradebook} is fully marked. Run `mlssl assignments mark {gradebook}`."
        )

    in_order = listing is not None and listing.kind == WORKSHEET
    tables = {"totals.csv": table}
    if listing:
        most = sum(q.points for q in record.questions)  # an edition may be out of less
        scale = {s: (most or 1) / (sum(q.points for q in record.asked(s)) or 1) for s in people}
        marks = [(person, totals[student] * scale[student]) for student, person in people.items()]
        name = _FIRST if in_order else f"{listing.site.lower()}.csv"
        tables[name], remarks = upload_table(listing, record, marks, column, maximum)
        returned.remarks += remarks
    else:
        returned.remarks.append("For a file that Canvas or Moodle imports, give --roster")
    pages, comments = {}, {}
    on_canvas = any(entry.upload for entry in record.students.values())
    for student, total in totals.items():
        row, who = rows[student], book.get(rows[student], "name")
        name = _page_name(student, who, people.get(student), listing)
        pages[name] = feedback_page(book, record, row, total)
        if upload := record.students[student].upload:  # Canvas finds the student by that name
            comments[upload] = feedback_notebook(book, record, row, total)
        elif on_canvas or (listing and listing.kind == CANVAS):
            returned.remarks.append(
                f"{who or student} has no notebook on Canvas to attach the feedback to: "
                f"send {shown(name)}, from feedback.zip, yourself"
            )
    zips = {_SECOND if in_order else "feedback.zip": pages, "canvas_comments.zip": comments}

    returned.files, returned.count = _write(out, tables, zips), len(totals)
    if in_order:
        returned.steps = [
            "Upload them in this order, or Moodle will skip every mark:",
            f"  1. {out / _FIRST}, by 'Upload grading worksheet'",
            f"  2. {out / _SECOND}, by 'Upload multiple feedback files in a zip'",
        ]
    return returned


def _write(out: Path, tables: dict[str, list[Row]], zips: dict[str, dict[str, str]]) -> list[Path]:
    """Write one return's files, and leave none of an earlier one to be uploaded by mistake."""
    zips = {name: members for name, members in zips.items() if members}
    for name, content in tables.items():
        write_csv(out / name, content, bom=name == "totals.csv")
    for name, members in zips.items():
        with atomic_path(out / name) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for member, text in members.items():
                archive.writestr(member, text, zipfile.ZIP_DEFLATED)
    for name in set(_FILES) - {*tables, *zips}:
        (out / name).unlink(missing_ok=True)
    return [out / name for name in (*tables, *zips)]


def _guess_record(gradebook: Path, source: Path | None) -> Record:
    """The first release kept no record, so its gradebooks are known by their columns."""
    from mlssl_book.course._assignment import load_editions
    from mlssl_book.course._entries import items

    book, folder = Gradebook(gradebook, []), source_folder(source)
    for path in find_notebooks(folder, []):
        for questions in map(items, load_editions(path, 0)):
            if all(book.position(question.name) is not None for question in questions):
                return Record(path.stem, 0, questions)
    raise ValueError(f"{gradebook} has the questions of no assignment in {folder}. Give --source.")


def _total(book: Gradebook, record: Record, row: Row) -> tuple[float | None, str]:
    """Return a student's total, or None and the reason that there is none yet."""
    student = book.get(row, "student")

    def value(column: str, low: float, high: float) -> float | None:
        text = book.get(row, column)
        if (found := number(text)) is not None and low <= found <= high or not text:
            return found
        raise ValueError(
            f"{book.path}, student {shown(student)}, column {column}: {shown(text)} is not a "
            f"number from {low:g} to {high:g}."
        )

    most = sum(question.points for question in record.asked(student))
    marks = {q.name: value(q.name, 0, q.points) for q in record.asked(student)}
    typed, change = value("total", 0, 2 * most), value("adjustment", -most, most) or 0
    if same(book.get(row, "total"), record.students[student].cells.get("total", "")):
        typed = None

    def adjusted(earned: float) -> float:
        return round(max(0, earned + change), 6)

    if all(mark is None for mark in marks.values()):
        return None if typed is None else adjusted(typed), book.get(row, "note") or MISSING
    if waiting := [name for name, mark in marks.items() if mark is None]:
        return None, f"no mark yet for {', '.join(waiting)}"
    earned = round(sum(filter(None, marks.values())), 6)
    total = adjusted(earned)
    if typed not in (None, earned, total, book.test_total(row)):
        raise ValueError(
            f"{book.path}, student {shown(student)}: the total says {typed:g}, but the marks add "
            f"up to {total:g}. Clear that cell, and put any difference in the column adjustment."
        )
    return total, ""


def _page_name(student: str, name: str, person: Person | None, roster: Roster | None) -> str:
    """Moodle finds the student by the second part of a folder's name, split at underscores."""
    if person and roster and roster.kind == WORKSHEET:
        return f"{person.folder}_assignsubmission_file/feedback.html"
    if identify(student).site == "Moodle":
        return f"{file_name(student)}/feedback.html"
    return f"{file_name(f'{name} {student}'.strip())}.html"
