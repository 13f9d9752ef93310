"""Choose a student's notebook, and put its answers into a fresh copy of the assignment.

Only the student's own cells are taken from a submission. Tests and given code always come from the
source, so no damage to them can change a mark.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader import utils

from mlssl_book.course._assignment import SEED_LINE, Assignment, cell_digest, grade_id
from mlssl_book.course._format import STAMP, check_format
from mlssl_book.course._handins import Handin, printable

_LARGEST_MB = 200


class UngradableError(ValueError):
    """No mark can be given. The message is for the teacher and for the student."""


@dataclass
class Step:
    """A code cell to run. `position` is its place in the assignment, if it has one."""

    source: str
    place: str
    position: int | None = None


@dataclass
class Submission:
    """A student's work, in the order of the assignment."""

    steps: list[Step] = field(default_factory=list)
    #: The cells that answer each position of the assignment. Untouched stubs are left out.
    answers: dict[int, list[NotebookNode]] = field(default_factory=dict)
    #: Text that was written outside the answer cells.
    stray_text: list[NotebookNode] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: The seed of this copy, and that of the release. They differ if each student had their own.
    seed: int | None = None
    course_seed: int | None = None
    edition: str = ""
    file: str = field(default="", compare=False)


def read_submission(handin: Handin, editions: list[Assignment]) -> Submission:
    """Read the one notebook among a student's files that answers the assignment."""
    files = handin.files
    notebooks = [path for path in files if ".ipynb" in map(str.lower, path.suffixes[-2:])]
    if not notebooks:
        others = ", ".join(path.name for path in files[:5])
        raise UngradableError(f"no .ipynb file, only {others}" if files else "the folder is empty")

    usable: dict[Path, Submission] = {}
    refused = []
    for path in notebooks:
        try:
            usable[path] = _read(path, editions)
        except ValueError as error:
            refused.append(f"{path.name}: {error}")
    attempts = [path for path, work in usable.items() if work.answers]
    if refused and not attempts:  # an untouched copy must not stand in for work that is damaged
        raise UngradableError("; ".join(refused))
    latest = handin.latest(attempts) if len(attempts) > 1 else None
    path = latest or [*attempts, *usable][0]
    work = usable[path]
    if not latest and any(usable[other] != work for other in attempts):
        names = ", ".join(path.name for path in attempts)
        raise UngradableError(f"several notebooks hold answers ({names}): keep one")
    work.file = printable(path.name)
    if len(notebooks) > 1:
        which = "the latest of" if latest else "of"
        work.notes += [f"graded {path.name}, {which} {len(notebooks)} notebooks", *refused]
    return work


def _read(path: Path, editions: list[Assignment]) -> Submission:
    name = editions[0].name
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST_MB * 2**20:
            raise ValueError(f"not an ordinary file of at most {_LARGEST_MB} MB")
        content = path.read_bytes()
    except OSError as error:
        raise ValueError(f"cannot be read ({error.strerror})") from error
    try:
        stored = json.loads(content)  # from bytes, json copes with a BOM and with UTF-16
        cells = [_cell(cell) for cell in stored["cells"]]
        stamp = (stored.get("metadata") or {}).get(STAMP)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        detail = f" ({error})" if isinstance(error, ValueError) else ""
        raise ValueError(f"corrupt, or not a notebook{detail}") from error

    if stamp is None:  # some editors drop it, and a source notebook never had one
        lines = (int(seed[:20]) for cell in cells for seed in SEED_LINE.findall(cell.source))
        stamp = {"seed": next(lines, None)}
    else:
        check_format(stamp, "it")
        if stamp.get("name") != name:
            raise ValueError(f"it is the assignment {stamp.get('name')}, not {name}")
    seeds = stamp.get("seed"), stamp.get("course_seed", stamp.get("seed"))
    if not all(seed is None or (type(seed) is int and 0 <= seed < 2**32) for seed in seeds):
        raise ValueError("its seed is damaged")
    released = set(str(stamp.get("cells")).split())
    digests = released | {cell_digest(cell.source) for cell in cells}
    assignment = max(editions, key=lambda edition: edition.likeness(digests))
    work = _merge(cells, {*released, *assignment.earlier}, assignment)
    work.seed, work.course_seed = seeds
    return work


def _cell(stored: dict[str, Any]) -> NotebookNode:
    name = ((stored.get("metadata") or {}).get("nbgrader") or {}).get("grade_id")
    return from_dict(
        {
            "kind": stored["cell_type"],
            "source": "".join(stored["source"])
            .replace("\r\n", "\n")
            .encode(errors="replace")
            .decode(),
            "name": str(name or ""),
            "id": str(stored.get("id", "")),
            "attachments": dict(stored.get("attachments") or {}),
        }
    )


def _same(first: str, second: str) -> bool:
    return cell_digest(first) == cell_digest(second)


def _merge(cells: list[NotebookNode], released: set[str], assignment: Assignment) -> Submission:
    """`released` has digests of the cells as the student got them, which may since be reworded."""
    given, blank = assignment.solution.cells, assignment.handout.cells
    by_name = {grade_id(cell): position for position, cell in enumerate(given)}
    by_id = {cell.id: position for position, cell in enumerate(given)}
    by_text = {cell.source: position for position, cell in enumerate(blank) if cell.source}
    # An added cell runs after the known cell above it, but never before the set-up.
    first = next((p for p, cell in enumerate(given) if cell.cell_type == "code"), 0)
    first -= utils.is_solution(given[first])

    work = Submission(edition=assignment.edition)
    found: dict[int, list[NotebookNode]] = defaultdict(list)
    own: dict[int, list[Step]] = defaultdict(list)
    above = first
    for number, cell in enumerate(cells, start=1):
        position = by_name.get(cell.name, by_id.get(cell.id))
        untouched = cell_digest(cell.source) in released and not cell.attachments
        if position is None and (untouched or cell.source in by_text):
            continue  # a given cell that has lost its identity
        if position is None:
            if cell.kind == "code" and cell.source.strip():
                own[above].append(Step(cell.source, f"the student's own cell {number}"))
            elif cell.source.strip():
                work.stray_text.append(cell)
            continue
        found[position].append(cell)
        above = max(position, first)
        if untouched or (_same(cell.source, blank[position].source) and not cell.attachments):
            continue
        if utils.is_solution(given[position]):
            if cell.source.strip() or cell.attachments:
                work.answers.setdefault(position, []).append(cell)
                if given[position].cell_type == "code":
                    own[position].append(Step(cell.source, assignment.describe(position), position))
        elif not _same(cell.source, given[position].source):
            if given[position].cell_type == "code":
                work.notes.append(f"{assignment.describe(position)} was edited, and is restored")
            else:
                work.stray_text.append(cell)

    names = {cell.name for cell in cells if cell.name}
    foreign = len(names - set(by_name)) > len(names) / 2  # assignments may share a few names
    if foreign or not any(question.answer in found for question in assignment.questions):
        raise ValueError(
            f"it lacks the answer cells of {assignment.name}. It is another notebook, or "
            "its cells lost their metadata: paste the answers into a fresh copy"
        )

    work.steps += own[-1]
    for position, cell in enumerate(given):
        place, copies = assignment.describe(position), len(found[position])
        is_answer = utils.is_solution(cell)
        if is_answer or cell.cell_type == "code":
            if copies == 0:
                work.notes.append(
                    f"{place} was deleted" + ("" if is_answer else ", and is restored")
                )
            elif copies > 1:
                outcome = "all are used, in order" if is_answer else "the original is used"
                work.notes.append(f"{place} is duplicated: {outcome}")
        if cell.cell_type == "code" and not is_answer:
            work.steps.append(Step(cell.source, place, position))
        elif cell.cell_type == "code" and copies and position not in work.answers:
            work.steps.append(Step(blank[position].source, place, position))
        work.steps += own[position]
    work.notes = list(dict.fromkeys(work.notes))
    return work


def model_submission(assignment: Assignment, seed: int) -> Submission:
    """The source's own solution, as if a student had handed it in."""
    work = _merge([_cell(cell) for cell in assignment.solution.cells], set(), assignment)
    work.seed = seed
    return work
