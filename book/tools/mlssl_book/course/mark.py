"""The form for marking written answers. It is served to this computer, and edits the gradebook."""

import hashlib
import json
import secrets
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from mlssl_book._html import markdown, mathjax
from mlssl_book.course._gradebook import as_cell, comment_column, editing, number
from mlssl_book.course._merge import changed, set_changed
from mlssl_book.course._record import Entry, Record, load_record
from mlssl_lib._utils.wording import shown

_FORM = Path(__file__).with_name("form")
_POLICY = "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'"
_LONGEST_COMMENT = 20_000


class Form(ThreadingHTTPServer):
    """A server whose address holds a secret, so that no other page or user can reach the marks."""

    def __init__(self, gradebook: Path) -> None:
        self.gradebook = gradebook
        if not self.state()["questions"]:
            raise ValueError(f"{gradebook} has no written question")
        super().__init__(("127.0.0.1", 0), _Handler)
        self.prefix = f"/{secrets.token_urlsafe(16)}/"
        self.address = f"http://127.0.0.1:{self.server_port}{self.prefix}"

    def _record(self) -> Record:
        if not self.gradebook.is_file():
            raise ValueError(
                f"{self.gradebook}: there is no such gradebook. Grade the class first."
            )
        if record := load_record(self.gradebook):
            return record
        raise ValueError(
            f"{self.gradebook} has no record of the answers beside it. "
            "Grade the class again with --force, which keeps the marks that you have typed."
        )

    def state(self) -> dict[str, Any]:
        """Return the written questions, each with the answers of the whole class."""
        html = markdown().render
        with editing(self.gradebook, self._record().questions) as book:
            record = self._record()  # again, now that no regrade can come between the two files
            rows = {s: row for s, row in book.students().items() if s in record.students}
        rows = {student: row for student, row in rows.items() if record.students[student].file}
        questions = [
            {
                "name": question.name,
                "label": label,
                "points": question.points,
                "prompt": html(question.prompt),
                "model": html(question.model),
                "answers": [
                    {
                        "student": student,
                        "name": book.get(row, "name") or student,
                        "text": html(record.students[student].answers.get(question.name, "")),
                        "version": _version(record.students[student], question.name),
                        "mark": book.get(row, question.name),
                        "comment": book.get(row, comment_column(question.name)),
                        "changed": changed(question.name) in book.get(row, "check"),
                    }
                    for student, row in rows.items()
                    if student in students
                ],
            }
            for label, question, students in record.wordings()
            if question.written
        ]
        rest = {student: html(record.students[student].rest) for student in rows}
        return {"assignment": record.assignment, "questions": questions, "rest": rest}

    def save(
        self, student: str, question: str, field: str, text: str, version: str, flag: bool = False
    ) -> dict[str, bool]:
        """Write one mark or one comment, unless the answer is no longer the `version` in view.

        A mark clears the remark that the answer has changed, or with `flag` brings it back.
        """
        if len(text) > _LONGEST_COMMENT:
            raise ValueError(f"a comment holds at most {_LONGEST_COMMENT:,} characters")
        with editing(self.gradebook, self._record().questions) as book:
            record = self._record()
            row, entry = book.students().get(student), record.students.get(student)
            asked = record.asked(student) if entry else []
            points = {q.name: q.points for q in asked}.get(question)
            if row is None or entry is None or points is None:
                raise ValueError(f"{self.gradebook} no longer has this answer: reload")
            if version != _version(entry, question):
                return {"outdated": True}
            if field == "mark" and text.strip():
                if (value := number(text)) is None or not 0 <= value <= points:
                    raise ValueError(f"{shown(text)} is not a number from 0 to {points:g}")
                text = as_cell(value)
            book.set(row, question if field == "mark" else comment_column(question), text.strip())
            if field == "mark" and flag != (changed(question) in book.get(row, "check")):
                set_changed(book, row, entry, question, flag)
                record.save(self.gradebook)
            book.save()
        return {}


def _version(entry: Entry, question: str) -> str:
    """A digest of all that the marker sees of an answer."""
    return hashlib.sha256(ascii((entry.answers.get(question), entry.rest)).encode()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    server: Form

    def do_GET(self) -> None:
        files = {
            "": (_FORM / "form.html", "text/html"),
            "form.css": (_FORM / "form.css", "text/css"),
            "form.js": (_FORM / "form.js", "text/javascript"),
            "mathjax.js": (mathjax(), "text/javascript"),
        }
        name = self.path.removeprefix(self.server.prefix)
        if not self.path.startswith(self.server.prefix) or name not in (*files, "state"):
            self.send_error(HTTPStatus.NOT_FOUND)
        elif name in files:
            self._send(files[name][0].read_bytes(), files[name][1])
        else:
            self._answer(self.server.state)

    def do_POST(self) -> None:
        if self.path != f"{self.server.prefix}save":
            return self.send_error(HTTPStatus.NOT_FOUND)
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        self._answer(lambda: self.server.save(**json.loads(sent)))

    def _answer(self, action: Any) -> None:
        try:
            result = action()
        except (ValueError, OSError) as error:
            result = {"error": str(error)}
        self._send(json.dumps(result).encode(), "application/json")

    def _send(self, content: bytes, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Security-Policy", _POLICY)
        self.send_header("Referrer-Policy", "no-referrer")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: Any) -> None:
        pass
