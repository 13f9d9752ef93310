"""The tags on sheets and in corrected outputs that have come back."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlssl_lib._utils.wording import counted, listed, shown
from mlssl_lib.labels import Labels
from mlssl_lib.readers import (
    Table,
    are_tags,
    read_labels,
    settle_partial,
    split_known,
)
from mlssl_lib.workflows._checks import column, source_column
from mlssl_lib.workflows._sheets import Sheet, Sheets, open_sheets
from mlssl_lib.workflows._source import Source
from mlssl_lib.workflows._tagging.one_tag import has_one_tag
from mlssl_lib.workflows._tagging.tags import Tags
from mlssl_lib.workflows._tagging.validation import FEWEST

#: The tags on each line of a sheet, each with 1, or -1 for unknown. A blank line has None.
Lines = list[dict[str, int] | None]

#: The columns that make a sheet one of review, whose answers override the file.
REVIEWED = ("labeled as", "look again because")

#: A file with no labels of its own is asked about at random, until so many rows are answered.
RANDOM_ROWS = 30

#: How the check of a line that was drawn at random ends. The second says that the file's own
#: labeled rows were plainly no random sample, so that the sample begins with this sheet.
RANDOM, ANEW = "random", "anew"


class Answer(NamedTuple):
    """A row's tags from a sheet."""

    tags: dict[str, int]
    sheet: int  # counted from 1
    overrides: bool
    drawn: str = ""  # RANDOM or ANEW, if its line was drawn at random


def answer_columns(names: list[str]) -> list[str]:
    """Return what a sheet calls the label columns `names`."""
    own = ("row", "suggestion", "check")
    return [f"{name} (label)" if name.casefold() in own else name for name in names or ["tags"]]


def with_answers(
    source: Source, tags: Tags, names: list[str], answers: dict[int, Answer], takes_gaps: bool
) -> tuple[list[str], Tags]:
    """Join the sheets' answers to the file's labels, and return all the tags' names too."""
    known, notes = tags.labels, source.data.notes
    if new := sorted(set().union(*(own.tags for own in answers.values())) - set(names)):
        notes.append(f"The answers bring new tags. Check their spelling: {listed(new)}.")
    names, (n, own_tags) = names + new, known.values.shape
    Y = np.pad(known.Y, [(0, 0), (0, len(names) - own_tags)])
    Y[~known.labeled] = -1
    sheet, reviewed = np.zeros(n, dtype=int), np.zeros(n, dtype=bool)
    for row, answer in answers.items():
        Y[row] = [answer.tags.get(name, 0) for name in names]
        sheet[row], reviewed[row] = answer.sheet, answer.overrides

    # A row was never checked for a tag that came after it, unless its own tag rules that out.
    first = np.where(Y == 1, sheet[:, None], np.iinfo(int).max).min(axis=0)
    late = (np.arange(len(names)) >= own_tags) & (Y == 1).any(axis=0)
    late &= ~np.isin(names, list(tags.descriptions)) | bool(known.labeled.any())
    unchecked = late & (sheet[:, None] < first) & (Y == 0)
    if unchecked.any() and not has_one_tag(Labels.of(Y)):
        which = listed(np.array(names)[unchecked.any(axis=0)])
        older = counted(unchecked.any(axis=1).sum(), "older row")
        Y[unchecked & takes_gaps] = -1
        notes.append(
            f"Left unknown in {older}, which came before: {which}. --review offers the likeliest."
            if takes_gaps
            else f"Warning: this method takes no unknown cell, so {older} count against {which}."
        )

    is_new, drawn = (sheet > 0) & ~known.labeled, np.full(n, "", dtype=object)
    drawn[list(answers)] = [answer.drawn for answer in answers.values()]
    anew = (is_new & (drawn == ANEW)).sum() >= FEWEST
    random = is_new & ((drawn == RANDOM) | ((drawn == ANEW) & anew))
    if not known.labeled.any() and not tags.opinions:  # the first sheets are random, marked or not
        for k in np.unique(sheet[(sheet > 0) & ~reviewed]):
            random |= (sheet == k) & (((sheet < k) & random).sum() < RANDOM_ROWS)
        random |= reviewed & ~random.any()
    if anew:
        notes.append(
            "The file's own labeled rows were no random sample, so they only train. The tests and "
            "the shares rest on the random sheets."
        )
    asked = known.asked | (is_new & ~random) | (known.labeled & anew)
    few = (random & ~reviewed).sum() < RANDOM_ROWS
    return names, replace(
        tags,
        labels=Labels.of(Y, asked),
        answered=known.asked | (sheet > 0),
        reviewed=reviewed,
        draws_at_random=not (known.labeled.any() or tags.opinions) and few,
        own_are_no_sample=bool(anew),
    )


def read_answers(sheets: Sheets, source: Source, tags: Tags, names: list[str]) -> dict[int, Answer]:
    """Return what sheets say of each row. A correction or a review has the last word."""
    table, corrections, partly = source.table, dict[int, Answer](), dict[int, Answer]()
    answers: dict[int, tuple[Answer, str]] = {}  # each with the place that gave it
    for k, sheet in enumerate(open_sheets(sheets, source), 1):
        if sheet.is_output:
            lines, kinds = _corrected(sheet, source, names)
        else:
            lines = filled_tags(sheet, source, tags, names)
            is_review = any(column(sheet.table, own) for own in REVIEWED)
            kinds = np.full(len(lines), "corrected" if is_review else "answered")
        drawn = sheet.marks()
        rows = sheet.locate(np.array([given is not None for given in lines]))[:, 0].tolist()
        for line, (row, given) in enumerate(zip(rows, lines, strict=True)):
            if given is None or row < 0:
                continue
            if kinds[line] == "partly given":  # some of it is our guess, so it is the last resort
                if not tags.labels.labeled[row]:
                    partly[row] = Answer(given, k, False)
                continue
            if kinds[line] == "corrected" or (
                row in corrections and corrections[row].tags == given
            ):
                was = answers[row][0].drawn if row in answers else ""
                corrections[row] = Answer(given, k, True, was or drawn[line])
                continue
            if tags.labels.labeled[row] and not sheet.is_output:
                own = {names[v]: y for v, y in enumerate(tags.labels[row : row + 1].Y[0]) if y}
                place = f"{table.path}, {table.unit} {table.lines[row]}"
                answers.setdefault(row, (Answer(own, k, False), place))
            first = answers.setdefault(
                row, (Answer(given, k, False, drawn[line]), sheet.place(line))
            )
            if first[0].tags != given and row not in corrections:
                cause = f"row {row} has other labels in {first[1]}. Make the two agree."
                raise sheet.table.error(line, cause)
    return partly | {row: given for row, (given, _) in answers.items()} | corrections


def _corrected(sheet: Sheet, source: Source, names: list[str]) -> tuple[Lines, np.ndarray]:
    """Return the tags that a person gave in an output, and how each line came by them."""
    table, cells = sheet.table, sheet.typed_over("tags")
    marked = source_column(table)
    kinds = np.where(cells != "", "corrected", table.text(marked) if marked else "")
    if marked:
        kept = np.isin(kinds, ["answered", "partly given"])
        cells = np.where(kept, table.text(table.find(["tags"])[0]), cells)
    return _split(table, cells, names, source), kinds


def filled_tags(sheet: Sheet, source: Source, tags: Tags, names: list[str]) -> Lines:
    """Return the tags on each line of a sheet: in its blanks, or else typed over the suggestion."""
    table, how = sheet.table, source.how
    columns = table.find(answer_columns(tags.columns if tags.is_wide else tags.columns[:1]))
    if not tags.is_wide:
        lines = _split(table, table.text(columns[0]), names, source)
    else:
        added = [name for name in names[len(columns) :] if column(table, name)]  # by --describe
        columns, own = columns + table.find(added), tags.columns + added
        if len(columns) == 1 and are_tags(cells := table.text(columns[0])):
            line = next((line for line, cell in enumerate(cells) if are_tags([cell])), 0)
            raise table.error(line, f"the label holds {shown(cells[line])}. Write yes or no.")
        Y = read_labels(table, columns, as_marks=True)[0]
        settle_partial(table, Y, own, how.partial.replace("keep", "refuse"))
        lines = [
            {own[v]: int(row[v]) for v in np.flatnonzero(row)} if (row >= 0).any() else None
            for row in Y
        ]
    typed = _split(table, sheet.typed_over("suggestion"), names, source)
    return [over if given is None else given for given, over in zip(lines, typed, strict=True)]


def _split(table: Table, cells: np.ndarray, names: list[str], source: Source) -> Lines:
    lines: Lines = []
    marks = [*filter(None, [source.how.tag_separator]), *source.table.tag_marks]
    for line, cell in enumerate(cells):
        try:
            found = split_known(cell, names, marks)
            lines.append(None if found is None else dict.fromkeys(found, 1))
        except (ValueError, RecursionError):
            cause = f"cannot tell the tags in {shown(cell)}. Join them with ';'."
            raise table.error(line, cause) from None
    return lines
