"""From an assignment and a run of it, to what the record keeps."""

import re

from nbformat import NotebookNode

from mlssl_book.course._assignment import Assignment, Question
from mlssl_book.course._marks import Result
from mlssl_book.course._record import Entry, Item, Record, as_markdown
from mlssl_book.course._similar import code_digest


def items(assignment: Assignment) -> list[Item]:
    cells, found = assignment.solution.cells, []
    for question in assignment.questions:
        above = cells[max(question.answer - 1, 0)]
        asks = question.written and question.answer and above.cell_type == "markdown"
        texts = as_markdown(above) if asks else "", as_markdown(cells[question.answer])
        found.append(Item(question.name, question.points, question.written, *texts))
    return found


def carry_over(earlier: Record, editions: list[Assignment]) -> dict[str, Entry]:
    """Return an earlier run's students. The edition that was then the latest may no longer be."""
    stored = {(item.name, item.points, item.prompt) for item in earlier.questions}
    for edition in editions:
        if all((item.name, item.points, item.prompt) in stored for item in items(edition)):
            for entry in earlier.students.values():
                entry.edition = entry.edition or edition.edition
            break
    return earlier.students


def set_questions(record: Record, editions: list[Assignment], used: set[str]) -> None:
    """Give the gradebook a column for each question of the editions in use."""
    asked = {edition.edition: items(edition) for edition in editions if edition.edition in used}
    columns: dict[str, Item] = {}
    for questions in asked.values():
        for item in questions:
            columns.setdefault(item.name, item)
    record.questions, record.editions = list(columns.values()), asked if len(asked) > 1 else {}


def entry_of(assignment: Assignment, result: Result) -> Entry:
    work = result.work
    entry = Entry(notes=result.notes, file=work.file, edition=work.edition)
    for question in assignment.questions:
        cells = work.answers.get(question.answer, [])
        if question.written and cells:
            entry.answers[question.name] = "\n\n".join(map(_written, cells))
        elif cells:
            entry.code[question.name] = code_digest("\n".join(cell.source for cell in cells))
        if question.tests and result.marks and (cells or result.marks[question.name]):
            entry.details[question.name] = _details(question, assignment, result)
    entry.rest = "\n\n".join([*map(_written, work.stray_text), *map(_output, result.shown)]).strip()
    return entry


def _details(question: Question, assignment: Assignment, result: Result) -> list[tuple[str, bool]]:
    details = []
    if question.answer in result.errors:
        details.append((f"Your cell: {result.errors[question.answer]}", True))
    for number, test in enumerate(question.tests, start=1):
        cell = assignment.handout.cells[test]
        comment = re.match(r"#+ *(.+?)(?: \(\d+ marks?\))?\.?$", cell.source, re.MULTILINE)
        label = comment[1] if comment else f"Test {number}"
        score = f"{result.scores[test]:g} of {cell.metadata.nbgrader.points:g}"
        text = f"{label}: {score}. {result.errors.get(test, '')}"
        details.append((text.strip(), test in result.errors))
    return details


def _written(cell: NotebookNode) -> str:
    return _verbatim(cell.source) if cell.kind == "code" else as_markdown(cell)


def _output(output: NotebookNode) -> str:
    """An output as a picture or as text, so that showing it runs nothing."""
    data = output.get("data", {})
    if isinstance(picture := data.get("image/png"), str):
        return f"![A figure](data:image/png;base64,{''.join(picture.split())})"
    return _verbatim(str(output.get("text") or data.get("text/plain") or ""))


def _verbatim(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())
