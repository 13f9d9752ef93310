"""Tables that go to a person and come back: sheets of questions, and outputs with corrections.

A line of a sheet shows one row of a file, or two. Then come our suggestion, the cells to fill in,
and a check.
"""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from mlssl_lib._utils.files import File
from mlssl_lib._utils.settings import whole
from mlssl_lib._utils.wording import counted, listed, shown
from mlssl_lib.readers import Reading, Table, read_table
from mlssl_lib.workflows._checks import (
    changed,
    check_column,
    column,
    digest,
    own_columns,
    read_checks,
    write_checks,
)
from mlssl_lib.workflows._output import write_table
from mlssl_lib.workflows._rows import CHARACTERS, Mentions, RowFinder
from mlssl_lib.workflows._source import Source

#: No sheet, one or several.
Sheets: TypeAlias = File | pd.DataFrame | Sequence[File | pd.DataFrame] | None

#: One line of a sheet, by column.
Line: TypeAlias = dict[str, str]

#: The most columns of a row that a sheet shows, and its most lines.
COLUMNS, LARGEST_BATCH = 200, 1000

#: The digits of the key in a check of a sheet. In an output it is longer, being a fingerprint.
KEY = 10

#: The columns of a sheet or an output beside which one of the file's is called input_NAME.
_OWN = ("row", "suggestion", "check", "tags", "source", "cluster", "name", "far", "distance")


def check_batch(batch: int) -> None:
    """Refuse a number of questions that no sheet may have."""
    whole(0).check("batch", batch)
    if batch > LARGEST_BATCH:
        raise ValueError(f"--batch is {batch:,}, and the limit is {LARGEST_BATCH:,}.")


def several(sheets: Sheets) -> list[File | pd.DataFrame]:
    """Return no sheet, one or many as a list."""
    return [sheets] if isinstance(sheets, str | os.PathLike | pd.DataFrame) else list(sheets or [])


def question_sheet(
    source: Source, rows: np.ndarray, suggestions: Sequence[str], blanks: list[str], mark: str = ""
) -> pd.DataFrame:
    """Return a line for each row of `rows`, which has one column of positions, or two.

    Each line's check ends in any `mark`.
    """
    table, sides = source.table, rows.shape[1]
    names = dict.fromkeys([*table.ids, *(n for n in table.names if n not in source.hidden)])
    taken = ["row"] if sides == 2 else ["row", "suggestion", "check", *blanks]
    view = _view(table, rows.ravel(), list(names), taken)
    view.insert(0, "row", rows.ravel() + source.base)
    sheet = {
        f"{name}{side}": cells.to_numpy()[k::sides]
        for name, cells in view.items()
        for k, side in enumerate(_sides(sides))
    }
    lines = view.astype(str).to_numpy().reshape(len(rows), sides * view.shape[1]).tolist()
    checks = write_checks((digest(json.dumps(line), KEY) for line in lines), suggestions)
    checks = [f"{check}-{mark}" if mark else check for check in checks]
    empty = {name: np.full(len(rows), "", dtype=object) for name in blanks}
    return pd.DataFrame(sheet | {"suggestion": suggestions} | empty | {"check": checks})


def _sides(count: int) -> list[str]:
    return [""] if count == 1 else ["_a", "_b"]


def _view(table: Table, rows: np.ndarray, names: list[str], taken: Collection[str]) -> pd.DataFrame:
    """Return the columns `names` of some rows as the file has them, under names not `taken`."""
    view = pd.DataFrame(table.cells(rows, names), columns=names).map(lambda c: c[:CHARACTERS])
    if len(names) > COLUMNS:
        view = view.loc[:, ~view.isin(["", "0"]).all()].iloc[:, :COLUMNS]
    used = {name.casefold() for name in taken}
    for name in list(view):
        own = name
        while own.casefold() in used or (own != name and own in view):
            own = f"input_{own}"
        view = view.rename(columns={name: own}) if own != name else view
    return view


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table that has come back. A task reads the answers in it, and `locate` finds their rows."""

    table: Table
    finder: RowFinder

    @property
    def is_output(self) -> bool:
        name = check_column(self.table)
        return not name or len(read_checks(self.table, name)[0].key) != KEY

    def place(self, line: int | np.integer) -> str:
        """Name a line, for a message."""
        return f"{self.table.path}, {self.table.unit} {self.table.lines[line]}"

    def marks(self) -> list[str]:
        """Return the mark that `question_sheet` gave to each line, or ""."""
        if self.is_output or not (name := check_column(self.table)):
            return [""] * len(self.table.lines)
        return ["".join(check.answers[1:]) for check in read_checks(self.table, name)]

    def lines(self, names: Iterable[str]) -> list[Line]:
        """Return every line, with the columns among `names` spelt as they are there."""
        return _lines(self.table, names)

    def typed_over(self, name: str, place: int = 0) -> np.ndarray:
        """Return the cells of one of our columns that a person has changed. The rest are blank."""
        if not self.is_output and not column(self.table, name):
            return np.full(len(self.table.lines), "", dtype=object)
        (name,) = self.table.find([name])
        if (differ := changed(self.table, name, place)) is None:
            raise ValueError(
                f"{self.table.path}: nothing tells your corrections from our answers. Keep the "
                "column 'check'."
            )
        return np.where(differ, self.table.text(name), "")

    def locate(self, answered: np.ndarray, sides: int = 1) -> np.ndarray:
        """Return the rows of each line, and note how many were answered. A lost one has -1."""
        source, sheet, notes = self.finder.source, self.table, self.finder.source.data.notes
        positions = np.column_stack([self._positions(f"row{side}") for side in _sides(sides)])
        distinct, first, inverse = np.unique(positions, return_index=True, return_inverse=True)
        cells = {
            name: np.column_stack([sheet.text(own) for own in owns]).ravel()[first]
            for name, owns in self._shared(sides).items()
        }
        name, keys = check_column(sheet), None
        if self.is_output:
            checks = read_checks(sheet, name) if name else None
            keys = [checks[line].key if checks else "" for line in first]
        wanted = np.isin(distinct, positions[answered])
        found = self.finder.find(Mentions(distinct - source.base, cells, keys), wanted)
        if (found < 0).all() and len(found) > 2:
            raise ValueError(
                f"{sheet.path}: none of its rows is in {source.table.path}. It was made from "
                "another table."
            )
        rows = found[inverse.reshape(positions.shape)]
        lost = answered & ((rows < 0).any(axis=1) | (rows[:, :1] == rows[:, 1:]).any(axis=1))
        what = "corrects" if self.is_output else "answers"
        lines = counted(len(rows), "pair" if sides == 2 else "row")
        notes.append(f"{sheet.path.name} {what} {(answered & ~lost).sum():,} of its {lines}.")
        if lost.any():
            gone = ", ".join(
                f"{sheet.unit} {sheet.lines[line]} ({self._about(line, positions[line], sides)})"
                for line in np.flatnonzero(lost)[:30]
            )
            notes.append(
                f"Warning: skipped {counted(lost.sum(), 'answer')} of {sheet.path.name}, as "
                f"{source.table.path.name} no longer has the row: {gone}."
            )
        rows[lost] = -1
        return rows

    def _about(self, line: int, positions: np.ndarray, sides: int) -> str:
        cells = [self.table.text(own)[line] for own in next(iter(self._shared(sides).values()), [])]
        return ", ".join(filter(None, [f"row {' and '.join(map(str, positions))}", listed(cells)]))

    def _positions(self, name: str) -> np.ndarray:
        (name,) = self.table.find([name])
        for line, cell in enumerate(cells := self.table.text(name)):
            if not re.fullmatch(r"\d{1,9}([.,]0*)?", cell):
                cause = f"{shown(cell)} in {shown(name)} is not a row's number."
                raise self.table.error(line, cause)
        return np.array([int(re.split("[.,]", cell)[0]) for cell in cells])

    def _shared(self, sides: int) -> dict[str, list[str]]:
        """Return the sheet's columns for each of the file's that it shows."""
        source, own = self.finder.source, {name.casefold(): name for name in self.table.names}
        ours = set() if sides == 2 else {name.casefold() for name in own_columns(self.table)}
        shared = {}
        for name in dict.fromkeys([*source.table.ids, *source.table.names]):
            renamed = name.casefold() in (*ours, "row") or (
                name.casefold() in _OWN and f"input_{name}".casefold() in own
            )
            names = [f"{'input_' * renamed}{name}{side}".casefold() for side in _sides(sides)]
            if name not in source.hidden and own.keys() >= set(names):
                shared[name] = [own[name] for name in names]
        return shared


def open_sheets(sheets: Sheets, source: Source) -> Iterator[Sheet]:
    """Read each sheet from --ask, or corrected output, that was given for a file."""
    finder = RowFinder(source)
    for file in several(sheets):
        yield Sheet(_open(file), finder)


def _open(file: File | pd.DataFrame) -> Table:
    table = read_table(file, None, Reading(), expected=["check", "row", "row_a"])
    if not own_columns(table):
        raise ValueError(
            f"{table.path}: this is no sheet from --ask, and no output from --out: it has no "
            "column 'check'."
        )
    if name := check_column(table):
        read_checks(table, name)
    table.check_widths(())
    return table


def line_key(line: Line) -> str:
    """Return what tells a line of a sheet from the others."""
    return line["check"].lower().split()[0].split("-")[1]


def add_answer(line: Line, path: File) -> None:
    """Put one answered line into a sheet, which is read again in case it has been edited."""
    lines = (
        {line_key(own): own for own in _lines(_open(path), line)} if os.path.lexists(path) else {}
    )
    lines[line_key(line)] = lines.get(line_key(line), {}) | line
    write_table(pd.DataFrame(lines.values()).fillna(""), path, for_editing=True)


def withdraw_answer(line: Line, path: File) -> None:
    """Take a line out of a sheet. A sheet with no line is removed."""
    if lines := [own for own in _lines(_open(path), line) if line_key(own) != line_key(line)]:
        write_table(pd.DataFrame(lines), path, for_editing=True)
    else:
        os.remove(path)


def _lines(table: Table, names: Iterable[str]) -> list[Line]:
    """Return the lines of a sheet, whose columns may have lost the case of our `names`."""
    ours = {name.casefold(): name for name in names}
    columns = [ours.get(name.casefold(), name) for name in table.names]
    cells = table.cells(np.arange(len(table.lines)), table.names).tolist()
    return [dict(zip(columns, row, strict=True)) for row in cells]
