"""What every reader returns: named columns, before any is called a feature, an ID or a label."""

import difflib
import fnmatch
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mlssl_lib.datasets._records import dense
from mlssl_lib.datasets._wording import listed, shown

#: Columns by name: a list, or one string with commas.
Names = str | Sequence[str] | None


@dataclass(eq=False)
class Source:
    """The columns of a file.

    A column is either in `columns`, as stripped strings (dtype object) or as floats, or in the
    matrix `block`, at the position that `in_block` gives.
    """

    path: Path
    names: list[str]
    lines: np.ndarray  # where each row starts, counted from 1
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    block: Any = None
    in_block: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unit: str = "line"  # what `lines` counts
    named: bool = True  # whether the names are the file's own
    separator: str | None = None
    widths: np.ndarray | None = None  # how many fields each line had
    own_labels: list[str] = field(default_factory=list)  # the label columns, if the file says
    Y: np.ndarray | None = None  # the labels, in the formats that keep them apart
    absent_is_zero: bool = False  # whether a column that is never mentioned holds zeros

    def error(self, row: Any, cause: str) -> ValueError:
        """Return an error that names the file, the place of a row, and the cause."""
        return ValueError(f"{self.path}, {self.unit} {self.lines[row]}: {cause}")

    def column(self, name: str) -> np.ndarray:
        """Return one column, wherever it is kept."""
        if name in self.columns:
            return self.columns[name]
        return dense(self.block[:, [self.in_block[name]]]).ravel()

    def text(self, name: str) -> np.ndarray:
        """Return one column as strings, empty where a value is missing."""
        cells = self.column(name)
        if cells.dtype == object:
            return cells
        values, positions = np.unique(cells, return_inverse=True)
        return np.array([as_text(value) for value in values.tolist()], dtype=object)[positions]

    def find(self, wanted: Names) -> list[str]:
        """Return the columns meant by names, patterns, numbers from 1, `first:N` or `last:N`."""
        if wanted is None:
            return []
        if isinstance(wanted, str):
            whole = wanted in self.names or wanted.startswith("^")
            wanted = [wanted] if whole else [part for part in wanted.split(",") if part.strip()]
        have = set(self.names)
        parts = [clean(str(part)) for part in wanted]
        found = [n for part in parts for n in ([part] if part in have else self._match(part))]
        return list(dict.fromkeys(found))

    def _match(self, part: str) -> list[str]:
        names, width = self.names, len(self.names)
        found = [name for name in names if name.casefold() == part.casefold()]
        if len(found) > 1:
            raise ValueError(f"{self.path}: {shown(part)} could be any of {listed(found)}.")
        if found:
            return found
        if end := re.fullmatch(r"(first|last):(\d{1,9})", part):
            if 0 < (count := int(end[2])) <= width:
                return names[:count] if end[1] == "first" else names[-count:]
        elif span := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part):
            if 0 < int(span[1]) <= int(span[2] or span[1]) <= width:
                return names[int(span[1]) - 1 : int(span[2] or span[1])]
        elif re.search(r"^\^|\$$|\.[*+]|[*?\[]", part):
            found = [n for n in names if fnmatch.fnmatchcase(n.casefold(), part.casefold())]
            try:
                found = found or [name for name in names if re.match(part, name)]
            except re.error:
                found = []
        if found:
            return found
        close = difflib.get_close_matches(part, names[:2000], 1)
        hint = f" Did you mean {shown(close[0])}?" if close else ""
        raise ValueError(
            f"{self.path}: no column matches {shown(part)}.{hint} "
            + " ".join([f"The {width:,} columns are {listed(names, 20)}.", *self.notes])
        )


def clean(text: str) -> str:
    """Return a name with its accents composed and its spaces tidied."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def as_text(value: Any) -> str:
    """Return a typed value as a CSV file would hold it."""
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return "" if value is None else unicodedata.normalize("NFC", str(value)).strip()
