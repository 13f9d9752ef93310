"""Merging, rosters, likeness and reworded cells. No kernel is started."""

import json
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from mlssl_book.course._assignment import load_assignment
from mlssl_book.course._comments import for_a_notebook, for_a_page
from mlssl_book.course._gradebook import Gradebook
from mlssl_book.course._handins import Handin
from mlssl_book.course._merge import Outcome, merge
from mlssl_book.course._record import Entry, Item, Record
from mlssl_book.course._roster import read_roster
from mlssl_book.course._similar import code_digest, similarities
from mlssl_book.course._submission import read_submission
from mlssl_book.course.hand_back import hand_back
from mlssl_book.course.new import new

QUESTIONS = [Item("code", 6, False), Item("essay", 4, True)]


def regrade(path, record, student, code, essay=None, file="a.ipynb", aliases=(), answer=""):
    book = Gradebook(path, QUESTIONS)
    marks = {} if code is None else {"code": code, "essay": essay}
    entry = Entry(
        file=file, answers={"essay": answer}, notes=[] if marks else ["NOT GRADED: corrupt"]
    )
    merge(book, record, [Outcome(student, entry, marks, aliases=list(aliases))])
    book.save()
    record.save(path)
    return {name: book.get(book.students()[student], name) for name in [*book.heading, "check"]}


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["ann", "=bo"]),
            st.sampled_from(["regrade", "code", "essay", "essay comment", "note", "mine"]),
            st.integers(0, 6),
        ),
        max_size=8,
    )
)
def test_whatever_was_typed_survives_any_regrades(tmp_path_factory, actions):
    path, record = tmp_path_factory.mktemp("book") / "grades.csv", Record("a", 0, QUESTIONS)
    typed, tests = {}, {"ann": 1, "=bo": 1}
    for student in tests:
        regrade(path, record, student, 1)
    for student, column, value in actions:
        if column == "regrade":
            regrade(path, record, student, value)
            tests[student] = value
        else:
            book = Gradebook(path, QUESTIONS)
            typed[student, column] = (
                f"{value}.5" if column in ("code", "essay") else f'-"{value}";\né'
            )
            book.set(book.students()[student], column, typed[student, column])
            book.save()
    book = Gradebook(path, QUESTIONS)
    wanted = {(student, "code"): str(mark) for student, mark in tests.items()} | typed
    assert {(s, column): book.get(book.students()[s], column) for s, column in wanted} == wanted


def test_a_damaged_or_earlier_file_does_not_replace_marks(tmp_path):
    path, record = tmp_path / "grades.csv", Record("a", 0, QUESTIONS)
    regrade(path, record, "7", 6, file="ann_7_100_a.ipynb")
    for code, file in [(None, ""), (2, "ann_7_99_a.ipynb")]:
        row = regrade(path, record, "7", code, file=file)
        assert row["code"] == "6" and row["check"].startswith("the earlier marks stand")


def type_cells(path, student, **cells):
    book = Gradebook(path, QUESTIONS)
    for column, text in cells.items():
        book.set(book.students()[student], column.replace("_", " "), text)
    book.save()


@pytest.mark.parametrize("own_words", ["", "ask her"])
def test_only_a_new_mark_clears_the_remark_that_an_answer_has_changed(own_words, tmp_path):
    path, record = tmp_path / "grades.csv", Record("a", 0, QUESTIONS)
    regrade(path, record, "7", 6, file="ann_7_100_a.ipynb", answer="Yes.")
    type_cells(path, "7", essay="3", check=own_words)
    for code, file in [(6, "ann_7_101_a"), (6, "ann_7_100_a"), (None, ""), (6, "ann_7_101_a")]:
        check = regrade(path, record, "7", code, file=file, answer="No.")["check"]
        assert check.count("essay has changed") == 1 and own_words in check
        assert check.count("marks stand") <= 1


def test_an_adjustment_is_added_to_a_typed_total(tmp_path):
    regrade(path := tmp_path / "grades.csv", Record("a", 0, QUESTIONS), "ann", None)
    type_cells(path, "ann", total="8", adjustment="-3")
    hand_back(path, tmp_path)
    assert ",-3,5," in (tmp_path / "totals.csv").read_text("utf-8")
    assert "<b>5 of 10" in zipfile.ZipFile(tmp_path / "feedback.zip").read("ann.html").decode()


def test_an_excused_student_stays_excused(tmp_path):
    (roster := tmp_path / "roster.csv").write_text(
        "Student,ID,Section,a (5)\nPoints Possible,,,10\nAnn,7,A,EX\nBo,8,A,2\nCy,9,A,ex\n"
    )
    path, record = tmp_path / "grades.csv", Record("a", 0, QUESTIONS)
    for student in "789":
        regrade(path, record, student, 6, essay=0)
    remarks = hand_back(path, tmp_path, roster=roster).remarks
    assert (tmp_path / "canvas.csv").read_text().splitlines()[2:] == ["Bo,8,A,6"]
    assert sum("excused" in remark for remark in remarks) == 2


def test_a_second_return_leaves_no_file_of_the_first(tmp_path):
    (roster := tmp_path / "roster.csv").write_text(
        "Identifier,Grade,Maximum Grade\nParticipant 7,,10"
    )
    regrade(path := tmp_path / "grades.csv", Record("a", 0, QUESTIONS), "7", 6, essay=0)
    hand_back(path, tmp_path / "out")
    files = hand_back(path, tmp_path / "out", roster=roster, force=True).files
    assert sorted(files) == sorted((tmp_path / "out").iterdir())


def test_a_comments_formulas_are_typeset_and_the_rest_stays_text():
    comment = r"*$x^2 < 1$*, not $5 or $10: \begin{align} a &= \text{<b>} \end{align} $\left($"
    page = BeautifulSoup(for_a_page(comment), "html.parser")
    first, second = page.select("math")
    assert first.msup.text == "x2" and second.mtable and not page.select("b, em")
    assert "*, not $5 or $10: " in page.text and "align" not in page.text
    assert page.code.text == r"\left("
    assert for_a_notebook(comment).startswith(r"*$x^2 \lt  1$*, not <span>$</span>5")


def test_a_first_release_gradebook_is_merged_by_its_feedback_pages(tmp_path):
    path, folder = tmp_path / "grades.csv", "Ann_7_assignsubmission_file_"
    text = (
        f"Week 1;;;;\nStudent;code;essay;Total;note\n{folder};2;3,5;2;\nbo;5;0;1;\nAnn_7_text;;;;\n"
    )
    path.write_text(text, encoding="utf-8-sig")
    (tmp_path / "grades_feedback").mkdir()
    for student, mark in [(folder, 2), ("bo", 1)]:
        (tmp_path / f"grades_feedback/{student}.html").write_text(
            f"<p><b>{mark} of 6</b> from the tests.</p><h2>code <span>{mark} of 6</span></h2><ul>"
            "</ul><h2>essay <span>0 of 4</span></h2><p class=lost>Not filled in."
        )
    record = Record("a", 0, QUESTIONS)
    ann = regrade(path, record, "7", 6, aliases=["Ann_7_text", folder])
    assert list(Gradebook(path, QUESTIONS).students()) == ["7", "bo"]
    assert (ann["code"], ann["essay"], ann["Total"]) == ("6", "3,5", "6")
    bo = regrade(path, record, "bo", 3)
    assert (bo["code"], bo["essay"]) == ("5", "") and "the tests give 3" in bo["check"]
    assert path.read_bytes().startswith("\ufeffWeek 1;".encode())


@pytest.mark.parametrize(
    ("column", "text", "cause"),
    [
        ("essay", "5", "from 0 to 4"),
        ("essay", "good", "not a number"),
        ("total", "7", "adjustment"),
    ],
)
def test_return_stops_at_a_mark_that_it_cannot_use(column, text, cause, tmp_path):
    regrade(path := tmp_path / "grades.csv", Record("a", 0, QUESTIONS), "ann", 6, essay=0)
    book = Gradebook(path, QUESTIONS)
    book.set(book.rows[0], column, text)
    book.save()
    with pytest.raises(ValueError, match=f"student 'ann'.*{cause}"):
        hand_back(path, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_moodles_gradebook_export_is_matched_by_name_and_imported_by_address(tmp_path):
    (roster := tmp_path / "export.csv").write_text(
        "First name;Last name;Email address;Assignment: Essay (Real);Course total (Real)\n"
        "Ann;O'Lée;ann@example.org;-;-\nBo;Ng;b1@example.org;-;-\nBo;Ng;b2@example.org;-;-\n",
        encoding="cp1252",
    )
    with pytest.raises(ValueError, match="fits 2 students"):
        read_roster(roster).find("Bo Ng_8_assignsubmission_file")
    path = tmp_path / "grades.csv"
    regrade(path, Record("a", 0, QUESTIONS), "Ann OLée_7_assignsubmission_file", 6, essay=0)
    with pytest.raises(ValueError, match="--column"):
        hand_back(path, tmp_path, roster=roster)
    with pytest.raises(ValueError, match="--maximum"):
        hand_back(path, tmp_path, roster=roster, column="essay")
    hand_back(path, tmp_path, roster=roster, column="essay", maximum=100)
    assert (tmp_path / "moodle.csv").read_text("utf-8").endswith("Ann,O'Lée,ann@example.org,60\n")


def test_likeness_ignores_names_and_comments_but_not_the_work():
    model = 'def f(X, w):\n "Doc."\n a = X@w - 1\n return np.sum(a[a > 0] ** 2) + w @ w'
    renamed = "def f(A, v):\n  # mine\n  gap = A@v-1\n  return np.sum(gap[gap>0]**2) + v@v"
    other = model.replace("np.sum", "np.mean")
    codes = {"ann": renamed, "bo": other, "cy": other, "di": model.replace("- 1", "+ 1"), "ed": "("}
    students = {
        name: Entry(file="a", code={"q": code_digest(code)}) for name, code in codes.items()
    }
    record = Record("a", 0, [Item("q", 1, False, model=model)], students=students)
    remarks = similarities(record, {name: name for name in codes})
    assert list(remarks.values()) == ["as the model solution: q", "as cy: q", "as bo: q", "", ""]


def test_a_cell_reworded_after_the_release_is_not_the_students_text(tmp_path):
    source = new("hinge", tmp_path)
    handout = load_assignment(source, 0).handout
    notebook = nbformat.read(source, 4)
    for cell in notebook.cells:
        cell.source = "# Reworded\n" + cell.source
    nbformat.write(notebook, source)
    handout.cells[5].source += "\n\nMy answer is no."
    (path := tmp_path / "ann.ipynb").write_text(json.dumps(handout))
    work = read_submission(Handin("ann", files=[path]), [load_assignment(source, 0)])
    assert [cell.id for cell in work.stray_text] == ["q2_text"]
    assert not work.answers and not work.notes
