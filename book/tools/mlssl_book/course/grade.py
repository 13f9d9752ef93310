"""Grade a class, or some of it again."""

import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from joblib import cpu_count
from tqdm import tqdm

from mlssl_book.course._assignment import Assignment, load_editions
from mlssl_book.course._confine import confinement
from mlssl_book.course._entries import carry_over, entry_of, items, set_questions
from mlssl_book.course._feedback import write_feedback
from mlssl_book.course._format import DEFAULT_SOURCE, find_notebooks, source_folder
from mlssl_book.course._gradebook import Gradebook, editing
from mlssl_book.course._handins import Handin, find_handins
from mlssl_book.course._marks import Result, mark
from mlssl_book.course._merge import MISSING, NOT_GRADED, Outcome, merge
from mlssl_book.course._record import Entry, Record, feedback_folder, load_record, record_path
from mlssl_book.course._roster import Roster, read_roster
from mlssl_book.course._run import Limits
from mlssl_book.course._submission import (
    Submission,
    UngradableError,
    model_submission,
    read_submission,
)


@dataclass
class Graded:
    """What a run has to tell. `gradebook` is None if nobody was graded, and nothing was written."""

    assignment: Assignment
    outcomes: list[Outcome]
    gradebook: Gradebook | None
    handed_in: int

    def remarks(self) -> list[str]:
        """Return a line for each student of this run who needs a look, and one for the missing."""
        book, lines = self.gradebook, []
        rows = book.students() if book else {}
        for outcome in (o for o in self.outcomes if o.entry.notes != [MISSING]):
            notes = [*outcome.entry.notes, *outcome.checks]
            if late := outcome.about.get("late"):
                notes.append("late" if late == "yes" else f"{late} late")
            if book and (similar := book.get(rows[outcome.student], "similar")):
                notes.append(f"answers {similar}")
            if notes:
                lines.append(f"{outcome.about.get('name') or outcome.student}: {'; '.join(notes)}")
        if book:
            absent = [row for row in rows.values() if book.get(row, "note") == MISSING]
            names = "; ".join(book.get(row, "name") for row in absent)
            lines += [f"No submission from {len(absent)}: {names}"] * bool(absent)
        return lines


def grade(
    name: str,
    submissions: Path,
    out: Path,
    *,
    source: Path | None = None,
    roster: Path | None = None,
    seed: int = 0,
    timeout: int = 30,
    memory: float = 3,
    jobs: int | None = None,
    force: bool = False,
    unconfined: bool = False,
) -> Graded:
    """Grade every submission, and merge the marks into the gradebook `out`.

    The course's seed is `seed`. If that is 0, it is the last run's, or else the commonest.
    """
    (path,) = find_notebooks(source_folder(source), [name])
    editions = load_editions(path, seed)
    assignment, earlier = editions[0], _check_outputs(out, editions, force)
    listed = read_roster(roster) if roster else None
    if earlier and earlier.roster and not listed:
        listed = Roster(earlier.roster)
    beside = [out, feedback_folder(out), record_path(out), *filter(None, [roster])]
    beside += [out.with_name(out.stem + end) for end in ("_return", "_marking.ipynb")]
    secrets = [*beside, submissions, path.parent, DEFAULT_SOURCE]
    limits = Limits(timeout, memory, None if unconfined else confinement(secrets))
    with tempfile.TemporaryDirectory(prefix="mlssl-") as scratch:
        handins = find_handins(submissions, Path(scratch), beside)
        outcomes = _identify(handins, listed, roster)
        works = {}
        for handin, outcome in zip(handins, outcomes, strict=True):
            try:
                works[outcome.student] = read_submission(handin, editions)
            except ValueError as error:
                outcome.entry.notes = [f"{NOT_GRADED}: {error}"]

    common = Counter(work.course_seed for work in works.values() if work.course_seed is not None)
    seed = seed or (earlier.seed if earlier else max(common, key=common.__getitem__, default=0))
    _check_seeds(outcomes, works, seed, listed)
    for edition in editions:
        if own := {s: work for s, work in works.items() if work.edition == edition.edition}:
            _run(outcomes, own, edition, seed, limits, jobs or cpu_count())
    if not any(outcome.marks for outcome in outcomes):
        return Graded(assignment, outcomes, None, len(handins))

    seen = {outcome.student for outcome in outcomes}
    for person in listed.people if listed else []:
        if person.student not in seen:
            entry, about = Entry(notes=[MISSING]), {"name": person.name}
            outcomes.append(Outcome(person.student, entry, about=about, aliases=person.logins))
    record = Record(assignment.name, seed, items(assignment), listed.rows if listed else None)
    with editing(out, record.questions) as book:  # the teacher may have marked during the run
        record.students = carry_over(load_record(out) or record, editions)
        entries = [*record.students.values(), *(outcome.entry for outcome in outcomes)]
        set_questions(record, editions, {entry.edition for entry in entries if entry.file})
        book.set_questions(record.questions)
        if listed:
            _add_aliases(outcomes, book, listed)
        outcomes = merge(book, record, outcomes)
        book.save()  # first: without the record, a new mark would pass for a typed one, and stay
        write_feedback(book, record, [o.student for o in outcomes if o.entry.notes != [MISSING]])
        record.save(out)
    return Graded(assignment, outcomes, book, len(handins))


def _check_outputs(out: Path, editions: list[Assignment], force: bool) -> Record | None:
    """Fail now, and not after the whole class has been run. Return the record of earlier runs."""
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise ValueError(f"--out: {out} must name a .csv file")
    if out.exists() and not force:
        raise ValueError(
            f"{out} exists. Choose another --out, or pass --force to merge this run into it. "
            "The other students' rows, and whatever you have typed, are kept."
        )
    assignment = editions[0]
    record, book = load_record(out), Gradebook(out, items(assignment))
    if record:
        foreign = record.assignment != assignment.name
    else:
        foreign = all(any(book.position(q.name) is None for q in e.questions) for e in editions)
    if foreign:
        raise ValueError(f"{out} is not a gradebook of {assignment.name}. Choose another --out.")
    if feedback_folder(out).exists() and not feedback_folder(out).is_dir():
        raise ValueError(f"{feedback_folder(out)} is in the way of the folder of feedback pages")
    out.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out.parent).close()
    return record


def _identify(handins: list[Handin], roster: Roster | None, given: Path | None) -> list[Outcome]:
    """Return an outcome for each hand-in. `given` is None for a roster that an earlier run kept."""
    outcomes: dict[str, Outcome] = {}
    strangers = 0
    for handin in handins:
        if roster and handin.site not in (None, roster.site):
            raise ValueError(
                f"The submissions are {handin.site}'s, but the roster is {roster.site}'s"
            )
        outcome = Outcome(handin.student, aliases=[handin.student, *handin.entries])
        outcome.upload = handin.upload
        if handin.site:
            outcome.about["name"] = handin.name
        if handin.site == "Canvas":
            outcome.about["late"] = "yes" if handin.late else ""
        if roster and (person := roster.find(handin.entries[0])):
            outcome.student, outcome.about["name"] = person.student, person.name
            outcome.aliases += person.logins
            if given and "status" in person.cells:
                outcome.about["late"] = person.late
                if person.cells["status"].startswith("Draft"):
                    outcome.checks.append("Moodle has it as a draft")
        elif roster:
            outcome.checks.append("not on the roster")
            strangers += 1
        if outcomes.setdefault(outcome.student, outcome) is not outcome:
            first = outcomes[outcome.student].aliases[1]
            raise ValueError(f"{first} and {handin.entries[0]} are one student's. Keep one.")
    if given and strangers == len(handins):
        raise ValueError(
            f"{given} has none of these students, such as {handins[0].entries[0]}. Files must bear "
            "an ID or a login, and Moodle's worksheet must be this assignment's own."
        )
    return list(outcomes.values())


def _add_aliases(outcomes: list[Outcome], book: Gradebook, roster: Roster) -> None:
    """A run without the roster may have named a row after the student's file."""
    by_student = {outcome.student: outcome for outcome in outcomes}
    for name in book.students().keys() - by_student.keys():
        if person := roster.find(name):
            by_student[person.student].aliases.append(name)


def _check_seeds(
    outcomes: list[Outcome], works: dict[str, Submission], course: int, roster: Roster | None
) -> None:
    people = {person.student: person for person in roster.people} if roster else {}
    owners = {person.seed(course): person for person in people.values()}
    personal = any(work.seed != work.course_seed for work in works.values())
    for outcome in outcomes:
        if not (work := works.get(outcome.student)):
            continue
        work.seed = course if work.seed is None else work.seed
        if owner := owners.get(work.seed):
            if owner.student != outcome.student:
                outcome.checks.append(f"graded with seed {work.seed}, which is {owner.name}'s")
        elif work.course_seed not in (None, course):
            outcome.checks.append(f"graded with seed {work.seed}, not the course's {course}")
        elif personal and outcome.student in people:
            outcome.checks.append(f"graded with seed {work.seed}, not this student's own")


def _run(
    outcomes: list[Outcome],
    works: dict[str, Submission],
    assignment: Assignment,
    course: int,
    limits: Limits,
    jobs: int,
) -> None:
    @cache
    def solution_fault(seed: int) -> str:
        return _solution_fault(assignment, seed, limits)

    def grade_one(outcome: Outcome, work: Submission) -> None:
        try:
            result = mark(work, assignment, limits)
        except ValueError as error:
            result = Result(notes=[f"{NOT_GRADED}: {error}"], work=work)
        outcome.marks, outcome.entry = result.marks, entry_of(assignment, result)
        tried = [q for q in assignment.questions if q.tests and q.answer in work.answers]
        failed = any(result.marks.get(q.name) != q.points for q in tried)
        if failed and work.seed != course and (fault := solution_fault(work.seed)):
            outcome.checks.append(f"the solution itself fails with seed {work.seed} ({fault})")

    if fault := solution_fault(course):  # then no mark would mean anything
        advice = "Raise --timeout or --memory, or run the source notebook to see why."
        if limits.confinement and "PermissionError" in fault:
            advice = "Confined code reads data only under MLSSL_DATA: put the files there."
        raise ValueError(
            f"Nobody was graded, because the solution of {assignment.name} itself fails here "
            f"({fault}). {advice}"
        )
    pool = ThreadPoolExecutor(jobs)
    try:
        pending = [
            pool.submit(grade_one, o, works[o.student]) for o in outcomes if o.student in works
        ]
        for future in tqdm(pending, unit="student", leave=False, disable=None):
            future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _solution_fault(assignment: Assignment, seed: int, limits: Limits) -> str:
    """Say why the solution cannot earn full marks on this machine, if it cannot."""
    try:
        result = mark(model_submission(assignment, seed), assignment, replace(limits, trusted=True))
    except UngradableError as error:
        return str(error)
    lost = [q for q in assignment.questions if q.tests and result.marks[q.name] != q.points]
    if lost and result.errors:
        position, reason = min(result.errors.items())
        return f"{assignment.describe(position)}: {reason}"
    return f"{lost[0].name} earns only part of its marks" if lost else ""
