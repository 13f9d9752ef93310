"""The column `check` that ends each of our tables, and how our other columns are recognised.

A check is the format's version, a key to the row, and a hash of each answer that we wrote there.
So an answer that a person has changed can be told from ours, however the table was sorted or saved.
"""

import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mlssl_lib._utils.wording import shown
from mlssl_lib.readers import Table, comparable

#: A check of version 1 had only a hash of the row's position and cells.
FORMAT_VERSION = 2

_CHECK = re.compile(r"v(\d{1,6})-(\w+)((?:-\w+)*)(?:\s+mlssl:\w+)?")
_SOURCES = {"given", "answered", "predicted", "partly given", "coders"}
_ANSWERS = re.compile(
    r"(score|probability|membership)_.+|membership|probability|far|distance|confidence"
)


class Check(NamedTuple):
    key: str
    answers: list[str]  # their hashes


def digest(text: str, length: int) -> str:
    """Return a hash of so many hexadecimal digits."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


def answer_hashes(cells: Iterable[str]) -> list[str]:
    """Return a hash of each cell that does not depend on the order or the case of its tags."""
    cells = [*map(str, cells)]
    parts = {
        cell: sorted(comparable([part.strip() for part in cell.split(";")])) for cell in set(cells)
    }
    hashes = {cell: digest(";".join(own) or cell.casefold(), 5) for cell, own in parts.items()}
    return [hashes[cell] for cell in cells]


def write_checks(keys: Iterable[str], *answers: Iterable[str]) -> list[str]:
    """Return the check of each line, from its key and its cell in each column of our answers."""
    lines = zip(keys, *map(answer_hashes, answers), strict=True)
    return ["-".join([f"v{FORMAT_VERSION}", *line]) for line in lines]


def column(table: Table, name: str) -> str | None:
    """Return the column of a name, which may have lost its case, if the table has one."""
    return next((own for own in table.columns if own.casefold() == name.casefold()), None)


def read_checks(table: Table, name: str) -> list[Check]:
    """Return each line's check, from the column `name`."""
    checks = []
    for line, cell in enumerate(table.text(name)):
        if not (found := _CHECK.fullmatch(cell.lower())):
            raise table.error(line, f"{shown(cell)} is not the check that mlssl wrote there.")
        if int(found[1]) > FORMAT_VERSION:
            raise table.error(line, f"the sheet has format version {found[1]}. Upgrade mlssl.")
        checks.append(Check(found[2], found[3].split("-")[1:]))
    return checks


def changed(table: Table, name: str, place: int = 0) -> np.ndarray | None:
    """Return which cells of our answers in `name` a person has changed, or None if nothing tells.

    `place` says which of a check's hashes is that column's. A table with no check may still have
    the numbers that our answers came from.
    """
    cells = table.text(name)
    if own := check_column(table):
        checks = read_checks(table, own)
        then = [check.answers[place:][:1] for check in checks]
        return np.array(
            [old not in ([], [new]) for old, new in zip(then, answer_hashes(cells), strict=True)]
        )
    if not place and (said := _from_numbers(table)) is not None:
        return np.not_equal(answer_hashes(cells), answer_hashes(said)) & were_predicted(table)
    return None


def _from_numbers(table: Table) -> list[str] | None:
    """Return the tags that an output's scores stand for, or the cluster of its memberships."""
    for prefix in ("score_", "membership_"):
        if names := [name for name in table.columns if name.startswith(prefix)]:
            cells = np.column_stack([comparable(table.text(name)) for name in names])
            try:
                values = cells.astype(float)
            except ValueError:
                return None
            on = values > 0 if prefix == "score_" else np.eye(len(names))[values.argmax(axis=1)] > 0
            answers = np.array([name.removeprefix(prefix) for name in names], dtype=object)
            return [";".join(answers[row]) or "-" for row in on]
    return None


def check_column(table: Table) -> str | None:
    """Return the column that holds our checks, if there is one."""
    named = (name for name in table.columns if name.casefold().startswith("check"))
    return next(
        (n for n in named if any(_CHECK.fullmatch(c.lower()) for c in table.text(n)[:20])), None
    )


def source_column(table: Table) -> str | None:
    """Return the column that says which rows were given and which predicted, if there is one."""
    named = (name for name in table.columns if "source" in name.casefold())
    return next(
        (n for n in named if {""} != {c.lower() for c in table.text(n)} <= {*_SOURCES, ""}), None
    )


def were_predicted(table: Table) -> np.ndarray:
    """Return which lines of an output hold our answer, if only in part, and not a person's."""
    name = source_column(table)
    cells = table.text(name) if name else ["predicted"] * len(table.lines)
    return np.array([cell.lower() in ("predicted", "partly given", "coders") for cell in cells])


def own_columns(table: Table) -> list[str]:
    """Return the columns that mlssl wrote, if a table is one of ours, or has been joined to one."""
    names, check, source = table.names, check_column(table), source_column(table)
    shares = {"membership", "membership_0"} & set(names) and "cluster" in names
    said = _from_numbers(table) if "tags" in names and not (check or source or shares) else None
    scored = said and np.equal(answer_hashes(said), answer_hashes(table.text("tags"))).mean() > 0.8
    if not (check or source or shares or scored):
        return []
    own = {check, source, "row", "cluster" if shares else None, "tags" if scored else None}
    if source and "tags" in (before := names[names.index(source) - 1]).casefold():
        own.add(before)
    if shares and names[names.index("cluster") + 1 :][:1] == ["name"]:
        own.add("name")
    if check:
        own.add("suggestion")
    start = min(names.index(name) for name in own - {"row"} if name in table.columns)
    own.update(name for name in names[start:] if _ANSWERS.fullmatch(name))
    return [name for name in names if name in own]
