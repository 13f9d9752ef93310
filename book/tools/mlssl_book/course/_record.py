"""What the last runs found, kept beside the gradebook. It holds nothing that a teacher typed."""

import json
import re
from dataclasses import asdict, dataclass, field
from html import unescape
from pathlib import Path

from nbformat import NotebookNode

from mlssl_book.course._format import check_format
from mlssl_book.course._handins import file_name, printable, upload_number
from mlssl_lib._utils.files import atomic_path

#: The version of this file. The second added `Entry.upload`, and the third the editions.
FORMAT = 3


@dataclass
class Item:
    """A question. A written one has its text and its model answer."""

    name: str
    points: float
    written: bool
    prompt: str = ""
    model: str = ""


@dataclass
class Entry:
    """One student. The dictionaries are by question, except `cells`."""

    #: What we last wrote in each column of the gradebook. Anything else there was typed.
    cells: dict[str, str] = field(default_factory=dict)
    #: For the student: remarks on the whole, and each test's outcome with whether it lost marks.
    notes: list[str] = field(default_factory=list)
    details: dict[str, list[tuple[str, bool]]] = field(default_factory=dict)
    #: For the marker, as Markdown: the written answers, and the student's other text and output.
    answers: dict[str, str] = field(default_factory=dict)
    rest: str = ""
    #: Digests of the answers in code, which ignore names and comments.
    code: dict[str, str] = field(default_factory=dict)
    #: The file that was graded, and the feedback page.
    file: str = ""
    page: str = ""
    #: The name of the latest notebook on Canvas, which need not be the file that was graded.
    upload: str = ""
    #: The edition that the student was set, or "" for the latest.
    edition: str = ""


@dataclass
class Record:
    assignment: str
    seed: int
    questions: list[Item]
    roster: list[list[str]] | None = None
    students: dict[str, Entry] = field(default_factory=dict)
    #: Each edition's questions, if the class was set several. `questions` then has every column.
    editions: dict[str, list[Item]] = field(default_factory=dict)

    def asked(self, student: str) -> list[Item]:
        """Return the questions that this student was set."""
        return self.editions.get(self.students[student].edition, self.questions)

    def wordings(self) -> list[tuple[str, Item, list[str]]]:
        """Return each wording of each question, with a label and the students who answered it."""
        found: dict[tuple[object, ...], tuple[str, Item, list[str]]] = {}
        for edition, questions in (self.editions or {"": self.questions}).items():
            students = [
                s for s, e in self.students.items() if e.file and self.asked(s) is questions
            ]
            for item in questions:
                key = item.name, item.prompt, item.model, item.written and item.points
                label = f"{item.name} (edition {edition})" if edition else item.name
                found.setdefault(key, (label, item, []))[2].extend(students)
        return list(found.values())

    def save(self, gradebook: Path) -> None:
        with atomic_path(record_path(gradebook)) as scratch:
            text = json.dumps({"format": FORMAT} | asdict(self), ensure_ascii=False)
            scratch.write_text(printable(text), encoding="utf-8")


def record_path(gradebook: Path) -> Path:
    return gradebook.with_name(f"{gradebook.stem}_record.json")


def feedback_folder(gradebook: Path) -> Path:
    return gradebook.with_name(f"{gradebook.stem}_feedback")


def load_record(gradebook: Path) -> Record | None:
    path = record_path(gradebook)
    if not (path.exists() and gradebook.exists()):
        return None
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored, "it", FORMAT)
        questions = [Item(**item) for item in stored["questions"]]
        students = {student: Entry(**entry) for student, entry in stored["students"].items()}
        for entry in students.values():
            if stored["format"] == 1 and upload_number(entry.file):
                entry.upload = entry.file
        record = Record(stored["assignment"], stored["seed"], questions, stored["roster"], students)
        for edition, asked in stored.get("editions", {}).items():
            record.editions[edition] = [Item(**item) for item in asked]
        return record
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{path} cannot be read ({error}). Move it away, and grade again with --force. "
            f"What you typed is in {gradebook}, and is kept."
        ) from error


def entry_from_page(gradebook: Path, student: str) -> Entry:
    """For a gradebook with no record, recover what was graded from the student's feedback page."""
    path = feedback_folder(gradebook) / f"{file_name(student)}.html"
    if not path.is_file():
        return Entry()

    def items(html: str) -> list[tuple[str, bool]]:
        found = re.findall(r"<li( class=lost)?>(.*?)</li>", html, flags=re.S)
        return [(unescape(text), bool(lost)) for lost, text in found]

    top, *sections = path.read_text(encoding="utf-8", errors="replace").split("<h2>")
    entry = Entry(notes=[text for text, _ in items(top)], page=path.name)
    entry.cells["note"] = "; ".join(entry.notes)
    if total := re.search(r"<b>([\d.]+) of [\d.]+</b> from the tests", top):
        entry.cells["total"] = total[1]
    for section in sections:
        # A written mark that the page shows may be the teacher's, unless the cell was left blank.
        match = re.match(r"(.*?) <span>([\d.]+) of .*?</h2>(<ul>|<p class=lost>)", section)
        if match:
            entry.cells[unescape(match[1])] = match[2]
            entry.details[unescape(match[1])] = items(section)
    return entry


def as_markdown(cell: NotebookNode) -> str:
    """Return a written cell, with its pasted pictures in the text."""
    text = cell.source
    for name, forms in (cell.get("attachments") or {}).items():
        for kind, data in forms.items() if isinstance(forms, dict) else ():
            packed = "".join(map(str, data)) if isinstance(data, list) else str(data)
            address = f"data:{kind};base64,{''.join(packed.split())}"
            for spelt in (name, name.replace(" ", "%20")):
                text = text.replace(f"attachment:{spelt})", f"{address})")
    return text
