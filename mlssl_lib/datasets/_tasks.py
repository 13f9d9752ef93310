"""A user's file, read for one command. The workflows come in here, and never see a `Source`.

In each function, `reading` holds the options of `read_dataset`.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from mlssl_lib._files import File
from mlssl_lib.datasets._features import read_features
from mlssl_lib.datasets._pairs import as_pairs, class_pairs, pairs_in
from mlssl_lib.datasets._read import (
    Reading,
    carried_columns,
    label_columns,
    open_source,
    to_dataset,
)
from mlssl_lib.datasets._records import Dataset
from mlssl_lib.datasets._rows import Rows
from mlssl_lib.datasets._source import Source
from mlssl_lib.datasets._table import check_widths
from mlssl_lib.datasets._wording import counted, listed, shown

if TYPE_CHECKING:
    from mlssl_lib.clustering import Pairs


def read_to_classify(
    file: File, labels: Any, reading: dict[str, Any]
) -> tuple[Dataset, list[str], list[str]]:
    """Return the data, the names of all the file's columns, and those that hold the labels."""
    how = Reading(**{"partial": "refuse", **reading})
    source = open_source(file, labels, how)
    data = to_dataset(source, labels, how)
    if labels is None and not data.label_names and source.Y is None:
        raise ValueError(
            f"{file}: the file does not say which columns are labels. Give --labels. The columns "
            f"are {listed(source.names, 20)}."
        )
    if not (data.Y == 1).any():
        raise ValueError(f"{file}: no row is labeled with a tag, so there is nothing to learn.")
    return data, source.names, label_columns(source, labels)


def read_to_predict(
    file: File,
    reading: dict[str, Any],
    *,
    columns: list[str],
    targets: list[str],
    labels: list[str],
    numbers: list[str],
    words: list[str],
) -> Dataset:
    """Read new rows, all unlabeled, as an earlier file was read.

    That file had `columns`, of which `targets` held the `labels`. The features are `numbers`, then
    `words`.
    """
    how, needed = Reading(**reading), numbers + words
    source = open_source(file, None, how, expected=needed)
    _rename(source, columns, [name for name in columns if name not in targets], needed)
    check_widths(source, targets)
    used = {*needed, *targets}
    ids = carried_columns(source, [name for name in source.names if name not in used], how)
    if source.block is None:  # a few new rows may be too few to show that a column is an ID
        earlier = set(columns) - used
        ids |= {name: source.text(name).tolist() for name in source.names if name in earlier}
    kept = {*needed, *ids}
    if unused := [name for name in source.names if name not in kept]:
        source.notes.append(f"The model does not use {listed(unused)}.")
    X, categories = read_features(source, needed, how.decimal, set(words), set(numbers))
    Y = np.full((X.shape[0], len(labels)), -1)
    return Dataset(X, Y, needed, labels, None, categories, ids, source.notes)


def _rename(source: Source, columns: list[str], bare: list[str], needed: list[str]) -> None:
    """Give a new file's columns the names that the model knows, or say which are missing."""
    known = {name.casefold(): name for name in columns}
    exact, present = set(columns), set(source.names)
    names = [
        name if name in exact or (own := known.get(name.casefold(), name)) in present else own
        for name in source.names
    ]
    if not source.named and source.block is None:
        names = columns if len(names) == len(columns) else bare
        if len(names) != len(source.names):
            raise ValueError(
                f"{source.path}: there is no header, so it must have the model's {len(bare)} "
                f"columns in order, but it has {len(source.names)}."
            )
        source.notes.append("They were matched with the model's columns in order.")
    new = dict(zip(source.names, names, strict=True))
    source.names = list(names)
    source.columns = {new[name]: cells for name, cells in source.columns.items()}
    source.in_block = {new[name]: j for name, j in source.in_block.items()}
    present = set(names)
    missing = [name for name in needed if name not in present]
    if source.absent_is_zero and all(name.startswith("feature") for name in missing):
        rows, width = source.block.shape
        source.block = sparse.hstack([source.block, sparse.csr_array((rows, 1))], format="csr")
        source.in_block |= dict.fromkeys(missing, width)
    elif missing:
        raise ValueError(
            f"{source.path}: the model needs {counted(len(missing), 'column')} that the file "
            f"lacks: {listed(missing)}. Its first column is {shown(source.names[0])}."
        )


def read_to_cluster(
    file: File,
    constraints: File | None,
    classes: str | None,
    labels: Any,
    index_base: int | None,
    reading: dict[str, Any],
) -> "tuple[Dataset, Pairs]":
    """Return the data without any labels, and the pairs from another file or from a column."""
    if constraints is not None and classes is not None:
        raise ValueError("Give either --constraints or --classes, not both.")
    how = Reading(**reading)
    source = open_source(file, None, how, expected=[classes] if classes else [])
    if constraints is not None and constraints in source.names and not Path(constraints).exists():
        classes, constraints = str(constraints), None
    column = source.find([classes] if classes else None)[:1]
    if targets := list(dict.fromkeys(label_columns(source, labels) + label_columns(source, None))):
        source.notes.append(f"The labels take no part: {listed(targets)}.")
    source.own_labels, source.Y = [], None
    data = to_dataset(source, None, how, aside=[*column, *targets])
    if constraints is not None:
        by = source.find([how.id_column])[0] if how.id_column not in (None, "none") else None
        rows = Rows(data.X.shape[0], data.ids, index_base, by)
        return data, pairs_in(Path(constraints), rows, data.notes, how.encoding)
    if column:
        return data, class_pairs(source.text(column[0]).tolist(), data.notes)
    return data, as_pairs([], [])


def read_pixel_pairs(
    path: File | None, pixels: int, index_base: int | None, notes: list[str]
) -> "Pairs":
    """Read the pairs of an image, if there are any. They name pixels by position."""
    if path is None:
        return as_pairs([], [])
    return pairs_in(Path(path), Rows(pixels, {}, index_base, None), notes)
