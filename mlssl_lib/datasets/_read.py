"""From a user's file, in any of the formats, to a data set."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mlssl_lib._files import File
from mlssl_lib.datasets._arff import arff_source, is_arff, labels_in
from mlssl_lib.datasets._excel import sheet_grid
from mlssl_lib.datasets._features import is_id, read_features
from mlssl_lib.datasets._grid import text_grid
from mlssl_lib.datasets._labels import read_labels, settle_partial
from mlssl_lib.datasets._libsvm import is_libsvm, libsvm_source
from mlssl_lib.datasets._limits import first_bytes
from mlssl_lib.datasets._mat import mat_source
from mlssl_lib.datasets._parquet import parquet_source
from mlssl_lib.datasets._records import Dataset
from mlssl_lib.datasets._source import Names, Source
from mlssl_lib.datasets._table import check_widths, to_source
from mlssl_lib.datasets._text import read_text
from mlssl_lib.datasets._wording import listed

_REFUSED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected workbook. Save it as plain .xlsx or CSV",
    b"\x1f\x8b": "compressed. Unpack it first",
    b"BZh91AY": "compressed. Unpack it first",
    b"%PDF": "a PDF, not a table",
    b"\x89PNG": "an image, not a table",
    b"\xff\xd8\xff": "an image, not a table",
}
_CHOICES = {
    "decimal": (None, ".", ","),
    "blank_rows": (None, "unlabeled", "negative"),
    "partial": ("keep", "refuse", "negative", "unlabeled"),
}


@dataclass(frozen=True)
class Reading:
    """How to read a file. `read_dataset` describes each option."""

    id_column: str | None = None
    ignore: Names = None
    categories: Names = None
    header: int | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    tag_separator: str | None = None
    blank_rows: str | None = None
    partial: str = "keep"

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}.")


def read_dataset(
    path: File,
    labels: Any = None,
    *,
    id_column: str | None = None,
    ignore: Names = None,
    categories: Names = None,
    header: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    tag_separator: str | None = None,
    blank_rows: str | None = None,
    partial: str = "keep",
) -> Dataset:
    """Read a CSV, TSV, Excel, Parquet, ARFF, LIBSVM or MATLAB file.

    An error names a command's flag, such as ``--blank-rows``. Here it is the argument of that name.

    Parameters
    ----------
    path : str or path
        The file. Its format is told from its content.
    labels : str, list of str, path or int, optional
        The label columns, a pattern such as ``"tag_*"``, one column of tags, a Mulan XML file, or
        the first `n` columns (the last, if negative). By default, those that the file names.
    id_column : str, optional
        The column that names the rows, or "none". By default such columns are recognised.
    ignore, categories : str or list of str, optional
        Columns that are no features, and columns whose numbers are only codes.
    header : int, optional
        The line of the header, counted from 1, or 0 if there is none. By default it is found.
    sheet : str, optional
        The sheet of a workbook. By default, the first that holds a table.
    encoding : str, optional
        Needed only for text that is not UTF-8, UTF-16 or Windows-1252.
    decimal : {".", ","}, optional
        The decimal mark, for a file that leaves ``1,234`` ambiguous.
    tag_separator : str, optional
        What splits a cell of tags. By default, a semicolon, a bar, a line break or a comma.
    blank_rows : {"unlabeled", "negative"}, optional
        Whether a row with no label given is unlabeled, as is the default in a table, or has none.
    partial : {"keep", "refuse", "negative", "unlabeled"}, default="keep"
        What to do with a row whose labels are partly unknown. "keep" leaves -1 in the gaps, which
        the estimators refuse; "negative" puts 0 there; "unlabeled" sets the whole row to -1.

    Returns
    -------
    Dataset
        `X` has one column for each feature of the file, with NaN for gaps and codes for words.
        `notes` says how the file was read.

    Raises
    ------
    ValueError
        If the file is broken, ambiguous or too large. The message gives the place and the cause.
    """
    how = Reading(
        id_column=id_column,
        ignore=ignore,
        categories=categories,
        header=header,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
        tag_separator=tag_separator,
        blank_rows=blank_rows,
        partial=partial,
    )
    return to_dataset(open_source(path, labels, how), labels, how)


def binary_format(path: Path) -> str | None:
    """Return "excel", "parquet" or "matlab", or None for what should be text."""
    start = first_bytes(path)
    for magic, what in _REFUSED.items():
        if start.startswith(magic):
            raise ValueError(f"{path}: this file is {what}.")
    if re.match(rb"MATLAB \d\.\d MAT", start) or (path.suffix.lower() == ".mat" and 0 in start):
        return "matlab"
    return {b"PK\3\4": "excel", b"PAR1": "parquet"}.get(start[:4])


def open_source(file: File, labels: Any, how: Reading, expected: Collection[str] = ()) -> Source:
    """Read the columns of a file. Names in `labels` or `expected` help to find its header."""
    path, notes = Path(file), list[str]()
    kind = binary_format(path)
    if kind == "parquet":
        return parquet_source(path)
    if kind == "matlab":
        return mat_source(path, labels if isinstance(labels, str) else None, how.blank_rows)
    if kind == "excel":
        grid = sheet_grid(path, how.sheet)
    else:
        text = read_text(path, how.encoding, notes)
        if is_arff(path, text):
            return arff_source(path, text, notes, own_labels=labels is None)
        if is_libsvm(path, text):
            return libsvm_source(path, text, notes, how.blank_rows)
        grid = text_grid(path, text, notes)
    if isinstance(labels, str | list | tuple) and not expected:
        names = labels.split(",") if isinstance(labels, str) else labels
        expected = [str(name).strip() for name in names]
    return to_source(grid, how.header, expected)


def label_columns(source: Source, labels: Any) -> list[str]:
    """Return the columns that `labels` means."""
    if source.Y is not None:
        return []
    if labels is None:
        return source.own_labels
    if isinstance(labels, int):
        return source.find(f"first:{labels}" if labels > 0 else f"last:{-labels}")
    if isinstance(labels, os.PathLike) or str(labels).lower().endswith(".xml"):
        return labels_in(Path(labels), source)
    return source.find(labels)


def carried_columns(source: Source, free: list[str], how: Reading) -> dict[str, list[str]]:
    """Return the cells of the ID columns among `free`, then those of the ignored columns."""
    ignored, coded = source.find(how.ignore), source.find(how.categories)
    if how.id_column == "none" and "none" not in source.names:
        ids = []
    else:
        ids = source.find(how.id_column and [how.id_column])
        taken = {*ids, *ignored, *coded}
        ids += [name for name in free if name not in taken and is_id(source, name)]
    if ids:
        source.notes.append(f"Kept as an ID, and not used as a feature: {listed(ids)} (see --id).")
    return {name: source.text(name).tolist() for name in [*ids, *ignored]}


def to_dataset(source: Source, labels: Any, how: Reading, aside: Collection[str] = ()) -> Dataset:
    """Sort the columns, but for those set `aside`, into labels, IDs and features."""
    targets = label_columns(source, labels)
    taken = {*targets, *aside}
    check_widths(source, taken)
    if targets:
        Y, names = read_labels(source, targets, how.blank_rows, how.tag_separator)
    elif source.Y is not None:
        Y, names = source.Y, source.own_labels
        if labels is not None and source.absent_is_zero:
            raise ValueError(f"{source.path}: a LIBSVM file names its own labels. Omit --labels.")
    else:
        Y, names = np.empty((len(source.lines), 0), dtype=int), []
    settle_partial(source, Y, names, how.partial)
    free = [name for name in source.names if name not in taken]
    ids = carried_columns(source, free, how)
    features = [name for name in free if name not in ids]
    X, categories = read_features(source, features, how.decimal, set(source.find(how.categories)))
    if not features:
        source.notes.append("The file has no feature column, so nothing can be learned from it.")
    return Dataset(X, Y, features, names, None, categories, ids, source.notes)
