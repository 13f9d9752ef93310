"""Tables and lines for people and spreadsheets, in which a user's text stays text."""

import csv
import json
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from mlssl_lib._utils.files import File, atomic_path
from mlssl_lib.readers import split_known
from mlssl_lib.workflows._seal import BLANK, seal

#: How many rows or pairs a summary lists.
LISTED = 10


def tag_cells(Y: np.ndarray, names: list[str]) -> list[str]:
    """Join each row's tags in the plainest way that reads back as the same tags."""
    rows = [tuple(names[v] for v in np.flatnonzero(row == 1)) for row in Y]
    for mark in ";|" if "".join(names).isprintable() else "":
        cells = {tags: mark.join(tags) or "-" for tags in set(rows)}
        known = set(names)
        if not any(mark in name for name in names) and all(
            _reads_as(_inert(cell), known) == set(tags) for tags, cell in cells.items()
        ):
            return [cells[tags] for tags in rows]
    return [json.dumps(tags, ensure_ascii=False) if tags else "-" for tags in rows]


def _reads_as(cell: str, names: set[str]) -> set[str] | None:
    if (parts := set(cell.split(";"))) <= names and cell.replace(";", "").replace(
        "_", ""
    ).isalnum():
        return parts  # the usual case, which need not be parsed
    try:
        return split_known(cell, names, [])
    except (ValueError, RecursionError):
        return None


def printable(lines: Iterable[str]) -> str:
    """Join lines, spelling out any character that could steer a terminal."""
    control = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e]")
    return "\n".join(control.sub(lambda found: ascii(found[0])[1:-1], line) for line in lines)


def _inert(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    formula = re.match(r"\s*[=+\-@]", cell) and not re.fullmatch(r"[-+]?[\d.]*", cell)
    return f"'{cell}" if formula else cell


def write_table(
    table: pd.DataFrame, path: File, *, for_editing: bool = False, sealed: bool = False
) -> None:
    """Write a table as UTF-8 CSV, or as a workbook if `path` ends in .xlsx; all or nothing.

    `for_editing` fits a workbook's columns, and begins a CSV with the mark that Excel needs to
    show text beyond ASCII. A `sealed` table, which must end in its checks, may be replaced later.
    """
    with atomic_path(path) as scratch:
        if Path(path).suffix.lower() == ".xlsx":
            _write_workbook(table, scratch, for_editing)
        else:
            _write_csv(table, scratch, for_editing, f" {BLANK}" if sealed else "")
        if sealed:
            seal(scratch)


def _write_csv(table: pd.DataFrame, path: Path, for_editing: bool, after_first: str) -> None:
    encoding = "utf-8-sig" if for_editing and not table.to_csv().isascii() else "utf-8"
    columns = [
        (f"{value:.6g}" if value == value else "" for value in values.tolist())
        if values.dtype.kind == "f"
        else map(_inert, map(str, values.tolist()))
        for _, values in table.items()
    ]
    rows = zip(*columns, strict=True)
    with path.open("w", encoding=encoding, newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(map(_inert, table.columns))
        if first := next(rows, None):
            writer.writerow([*first[:-1], first[-1] + after_first])
        writer.writerows(rows)


def _write_workbook(table: pd.DataFrame, path: Path, fitted: bool) -> None:
    from xlsxwriter import Workbook

    texts = [table.columns, *(cells for _, cells in table.items() if cells.dtype.kind == "O")]
    longest = max(max(map(len, cells), default=0) for cells in texts)
    if len(table) >= 1_048_576 or table.shape[1] > 16_384 or longest > 32_767:
        raise ValueError("The output has more rows, columns or text than Excel holds. Use .csv.")
    with path.open("wb") as stream, Workbook(stream, {"constant_memory": True}) as book:
        book.set_properties(
            {"created": datetime(2000, 1, 1)}
        )  # so that a rerun gives the same file
        sheet = book.add_worksheet("mlssl")
        style = {"text_wrap": True, "num_format": "@"} if fitted else {}
        plain, guarded = (book.add_format(style | {"quote_prefix": on}) for on in (False, True))

        def write_text(line: int, j: int, cell: str) -> None:  # never as a formula
            text = re.sub("[\0-\x08\x0b-\x1f\ufffe\uffff]", "\ufffd", cell)
            write = sheet.write_string if text else sheet.write_blank
            write(line, j, text, plain if _inert(cell) == cell else guarded)

        kinds = {"O": write_text, "b": sheet.write_boolean}
        writers = [kinds.get(kind.kind, sheet.write_number) for kind in table.dtypes]
        for j, (name, cells) in enumerate(table.items()):
            write_text(0, j, name)
            if fitted:
                width = max(len(str(value or " " * 20)) for value in [name, *cells])
                sheet.set_column(j, j, min(width + 2, 60))
        columns = (_rounded(c) if c.dtype.kind == "f" else c.tolist() for _, c in table.items())
        for line, row in enumerate(zip(*columns, strict=True), 1):
            for j, (write, value) in enumerate(zip(writers, row, strict=True)):
                if value == value:
                    write(line, j, value)


def _rounded(values: pd.Series) -> list[float]:
    """Keep the six digits that a CSV file has. The others would double the size."""
    unit = 10 ** (5 - np.floor(np.log10(np.maximum(abs(values.to_numpy()), 1e-200))))
    return (np.round(values.to_numpy() * unit) / unit).tolist()


@contextmanager
def warnings_as(notes: list[str]) -> Iterator[None]:
    """Turn what an estimator warns of into notes, each once."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    notes.extend(dict.fromkeys(f"Warning: {warning.message}" for warning in caught))
