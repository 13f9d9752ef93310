"""A copy that was handed out before an assignment changed is graded and marked as it was set."""

import csv
import json
from pathlib import Path

import nbformat
import pytest

from mlssl_book.course._format import DEFAULT_SOURCE
from mlssl_book.course.hand_back import hand_back
from mlssl_book.course.mark import Form
from tests.course.marking import type_in
from tests.course.test_assignments import grade, no_kernel, read  # noqa: F401

HANDOUTS = Path(__file__).parents[1] / "released" / "4cce90b" / "handouts"

pytestmark = pytest.mark.usefixtures("no_kernel")


def hand_in_old(name, path, stamped=True):
    """Answer a copy of the first release with that edition's solutions."""
    copy = nbformat.read(HANDOUTS / f"{name}.ipynb", 4)
    source = nbformat.read(DEFAULT_SOURCE / "earlier" / f"{name}.1.ipynb", 4)
    for cell, solved in zip(copy.cells, source.cells, strict=True):
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = solved.source
    if not stamped:
        copy.metadata = {}
    nbformat.write(copy, path)


def test_the_marker_sees_the_question_that_each_student_was_set(tmp_path):
    hand_in_old("a6_study", tmp_path / "old.ipynb")
    hand_in_old("a6_study", tmp_path / "bare.ipynb", stamped=False)
    nbformat.write(read("a6_study")[0], tmp_path / "new.ipynb")
    rows = grade("a6_study", tmp_path, "--jobs", "1")
    assert {(row["total"], row["note"]) for row in rows.values()} == {("30", "")}
    with Form(tmp_path / "grades.csv") as form:
        new, report, old = form.state()["questions"]
    shown = [{answer["student"] for answer in tab["answers"]} for tab in (new, report, old)]
    assert shown == [{"new"}, {"bare", "new", "old"}, {"bare", "old"}]
    assert "Holm" in new["prompt"] and "union" in new["model"]
    assert "splits are not independent" in old["prompt"] and "covariances" in old["model"]
    assert old["label"] == "q3_derivation (edition 1)"


def test_a_question_that_was_not_set_costs_nothing(tmp_path):
    hand_in_old("a7_text", tmp_path / "old.ipynb")
    row = grade("a7_text", tmp_path)["old"]
    assert (row["total"], row["note"]) == ("30", "") and "q8_count" not in row

    # As 4cce90b recorded it. A later student then hands in today's edition.
    record = json.loads((tmp_path / "grades_record.json").read_bytes())
    del record["editions"], record["students"]["old"]["edition"]
    (tmp_path / "grades_record.json").write_text(json.dumps(record | {"format": 2}))
    (tmp_path / "old.ipynb").unlink()
    nbformat.write(read("a7_text")[0], tmp_path / "new.ipynb")
    rows = grade("a7_text", tmp_path, "--force")
    found = [(rows[who]["q6_spend"], rows[who]["q8_count"]) for who in ("old", "new")]
    assert found == [("9", "not set"), ("7", "7")]

    with Form(tmp_path / "grades.csv") as form:
        for student in rows:
            for question in ("q4_derivation", "q7_experiment"):
                type_in(form, student, question, "mark", "10")
    hand_back(tmp_path / "grades.csv", tmp_path / "back")
    totals = (tmp_path / "back/totals.csv").read_text(encoding="utf-8-sig").splitlines()
    assert [(row["tests"], row["total"]) for row in csv.DictReader(totals)] == [("30", "50")] * 2
