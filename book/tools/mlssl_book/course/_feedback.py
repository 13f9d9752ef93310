"""A student's page of feedback. It shows no hidden test and no remark for the teacher."""

from collections.abc import Callable
from html import escape

import nbformat

from mlssl_book.course._comments import for_a_notebook, for_a_page
from mlssl_book.course._gradebook import Gradebook, Row, comment_column, number
from mlssl_book.course._handins import file_name, printable
from mlssl_book.course._record import Entry, Item, Record, feedback_folder
from mlssl_lib._utils.files import atomic_path

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="mlssl assignments grade">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem }
main { overflow-wrap: anywhere }
h1 { font-size: 1.5rem }
h2 { font-size: 1.1rem; margin: 1.2rem 0 .3rem; padding-top: .6rem; border-top: 1px solid #ccc }
h2 span { float: right }
ul { margin: 0 }
blockquote { margin: .4rem 0; padding: .3rem .8rem; border-left: 3px solid #0072b2 }
math[display=block] { overflow-x: auto; padding: .3rem 0 }
mtd[columnalign=left] { text-align: left; text-align: -webkit-left; padding-left: 0 }
mtd[columnalign=right] { text-align: right; text-align: -webkit-right; padding-right: 0 }
.lost { color: #a31515 }
</style>
"""


def write_feedback(book: Gradebook, record: Record, students: list[str]) -> None:
    """Write these students' pages, and leave the others."""
    rows = book.students()
    taken = {entry.page.casefold() for entry in record.students.values()}
    for student in students:
        entry, name = record.students[student], file_name(student)
        while not entry.page:
            if f"{name}.html".casefold() not in taken:  # some file systems ignore case
                entry.page = f"{name}.html"
            name += "_"
        taken.add(entry.page.casefold())
        with atomic_path(feedback_folder(book.path) / file_name(entry.page)) as scratch:
            page = feedback_page(book, record, rows[student])
            scratch.write_text(page, encoding="utf-8", newline="\n")


def feedback_page(book: Gradebook, record: Record, row: Row, final: float | None = None) -> str:
    """Return a student's page. `final` is the total, once every answer is marked."""
    body = _content(book, record, row, final, for_a_page)
    return f"{_HEAD}<title>Feedback</title>\n<main>\n{body}\n</main>\n</html>\n"


def feedback_notebook(book: Gradebook, record: Record, row: Row, final: float) -> str:
    """Return the same page as a notebook."""
    cell = nbformat.v4.new_markdown_cell(_content(book, record, row, final, for_a_notebook))
    return nbformat.writes(nbformat.v4.new_notebook(cells=[cell]))


def _content(
    book: Gradebook, record: Record, row: Row, final: float | None, typeset: Callable[[str], str]
) -> str:
    student = book.get(row, "student")
    entry, questions = record.students[student], record.asked(student)
    parts = [f"<h1>{escape(record.assignment)}: {escape(book.get(row, 'name') or student)}</h1>"]
    tests = book.test_total(row)
    if final is not None:
        parts.append(f"<p><b>{final:g} of {sum(q.points for q in questions):g}</b></p>")
    elif tests is None:
        parts.append("<p><b>This is not graded yet.</b> It is not a zero: ask your teacher.</p>")
    else:
        most = sum(q.points for q in questions if not q.written)
        parts.append(f"<p><b>{tests:g} of {most:g}</b> from the tests.</p>")
    notes = list(entry.notes)
    if late := book.get(row, "late"):
        notes.append("handed in late" + ("" if late == "yes" else f", by {late}"))
    if final is not None and (change := number(book.get(row, "adjustment"))):
        notes.append(f"your teacher has adjusted the total by {change:+g}")
    if notes:
        parts.append(f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in notes)}</ul>")
    if tests is not None:
        for question in questions:
            parts.append(_section(question, book, row, entry))
            if comment := book.get(row, comment_column(question.name)):
                parts.append(f"<blockquote>{typeset(comment)}</blockquote>")
    return printable("\n".join(parts))


def _section(question: Item, book: Gradebook, row: Row, entry: Entry) -> str:
    name = question.name
    mark, ours = number(book.get(row, name)), number(entry.cells.get(name, ""))
    score = f"{'?' if mark is None else f'{mark:g}'} of {question.points:g}"
    html = f"<h2>{escape(name)} <span>{score}</span></h2>"
    if mark is None:
        html += "<p>Your teacher marks this by hand, and adds it to the total.</p>"
    elif details := entry.details.get(name):
        items = (f"<li{' class=lost' * lost}>{escape(text)}</li>" for text, lost in details)
        html += f"<ul>{''.join(items)}</ul>"
        html += "<p>Your teacher has set this mark.</p>" * (mark != ours)
    elif mark == ours == 0:
        html += "<p class=lost>The answer cell was not filled in.</p>"
    return html
