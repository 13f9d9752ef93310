"""ARFF files, dense or sparse, and the XML files in which Mulan names their labels."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import arff
import numpy as np
from defusedxml import ElementTree
from scipy import sparse

from mlssl_lib.datasets._limits import check_shape, check_size, first_bytes
from mlssl_lib.datasets._records import dense
from mlssl_lib.datasets._source import Source, clean
from mlssl_lib.datasets._text import read_text
from mlssl_lib.datasets._wording import shown

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_DECLARATION = re.compile(rf"(@relation|@attribute)\s+((?:{_QUOTED}|[^%])*)", re.IGNORECASE)
_INTEGER = re.compile(r"(?<=\s)integer$", re.IGNORECASE)
_DATE = re.compile(rf"^((?:{_QUOTED}|\S+)\s+)date\b.*", re.IGNORECASE)
_DATA = re.compile(r"^[ \t]*@data\b.*\n(?:[ \t,]*(?:%.*)?\n)*+[ \t]*(\{?)", re.I | re.M)


@dataclass(frozen=True, eq=False)
class Arff:
    """The contents of an ARFF file, before any column is called a label.

    `values` is sparse if the rows are, and holds NaN for `?`. A column of names or of strings
    holds positions in `categories[column]`; a nominal column of numbers holds those numbers.
    """

    relation: str
    names: list[str]
    values: np.ndarray | sparse.csr_array
    categories: dict[int, list[str]]
    lines: list[int]


class _Lines:
    """The lines of a file in the forms that liac-arff knows, with the number of the last read."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.number = 0
        self.rows: list[int] = []

    def __iter__(self) -> Iterator[str]:
        in_header = in_data = False
        for line in self.lines:
            self.number += 1
            line = line.strip().rstrip(", \t")
            if declaration := _DECLARATION.match(line):  # drop tabs and a trailing comment
                keyword, rest = declaration[1].lower(), declaration[2].strip()
                if keyword == "@relation" and rest[:1] not in "'\"":
                    rest = f"'{rest}'"
                elif keyword == "@attribute":
                    # liac-arff would cut 1.5 in an integer column to 1; Weka keeps it.
                    rest = _DATE.sub(r"\1string", _INTEGER.sub("numeric", rest))
                line, in_header = f"{keyword} {rest}", True
            elif not in_header:  # a title
                line = ""
            elif in_data and line and line[0] != "%":
                self.rows.append(self.number)
            in_data = in_data or line[:5].lower() == "@data"
            yield line


def is_arff(path: Path, text: str) -> bool:
    """Say whether a file's name or its text shows it to be ARFF."""
    start = re.search(r"^[ \t]*@relation\s", text[:100_000], re.I | re.M)
    return path.suffix.lower() == ".arff" or bool(start and _DATA.search(text))


def read_arff(path: Path, text: str | None = None) -> Arff:
    """Read an ARFF file. An error names the file, the line and the cause."""
    text = read_text(path) if text is None else text
    data = _DATA.search(text)
    is_sparse = bool(data and data[1])
    lines = _Lines(text)
    try:
        kind = arff.LOD if is_sparse else arff.DENSE
        content = arff.load(lines, encode_nominal=True, return_type=kind)
    except (arff.ArffException, ValueError, IndexError, OverflowError, csv.Error) as error:
        raise ValueError(f"{path}, line {lines.number}: {_cause(error)}.") from error
    rows, attributes = content["data"], content["attributes"]
    if not rows:
        raise ValueError(f"{path}: there is no row after @data.")

    categories = {j: kind for j, (_, kind) in enumerate(attributes) if isinstance(kind, list)}
    for j, (_, kind) in enumerate(attributes):
        if kind == "STRING":
            categories[j] = _encode_strings(rows, j)
    values = _sparse_values(rows, len(attributes)) if is_sparse else np.array(rows, dtype=float)
    values = _restore_numbers(values, categories)
    names = [re.sub(r"\\(.)", r"\1", name) for name, _ in attributes]
    return Arff(content["relation"], names, values, categories, lines.rows)


def _cause(error: Exception) -> str:
    if isinstance(error, arff.BadDataFormat):
        return "the row does not have one value for each attribute"
    if isinstance(error, arff.BadNominalValue):
        value = error.message.removeprefix("Data value ").split(" not found in nominal")[0]
        return f"the value {value!r} is not among those that its attribute declares"
    return {
        arff.BadNumericalValue: "a numeric attribute holds something that is not a number",
        arff.BadAttributeName: "an earlier attribute has the same name",
        arff.BadAttributeType: "the type must be numeric, string or a list of values in braces",
        arff.BadAttributeFormat: "expected @attribute NAME TYPE, with quotes around any spaces",
        arff.BadRelationFormat: "expected @relation NAME, with quotes around any spaces",
    }.get(
        type(error),
        "expected @relation, then @attribute lines, then @data and rows that are all dense or "
        "all sparse",
    )


def _encode_strings(rows: list, j: int) -> list[str]:
    """Replace the strings of column `j` by their positions in the list returned."""
    positions = {"": 0}  # what a sparse row means by leaving the column out
    for row in rows:
        text = row.get(j) if isinstance(row, dict) else row[j]
        if text is not None:
            row[j] = positions.setdefault(text, len(positions))
    return list(positions)


def _sparse_values(rows: list[dict[int, float]], width: int) -> sparse.csr_array:
    data = np.array([value for row in rows for value in row.values()], dtype=float)
    columns = np.array([column for row in rows for column in row], dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    values = sparse.csr_array((data, columns, starts), shape=(len(rows), width))
    values.sort_indices()
    values.eliminate_zeros()
    return values


def _restore_numbers(
    values: np.ndarray | sparse.csr_array, categories: dict[int, list[str]]
) -> np.ndarray | sparse.csr_array:
    """Turn positions back into numbers in the columns declared like {1, 0} or {2, 10, 7}."""
    changed = {}
    for j, names in list(categories.items()):
        try:
            numbers = np.array([float(name) for name in names])
        except (TypeError, ValueError):
            continue
        del categories[j]
        if not np.array_equal(numbers, np.arange(len(numbers))):
            changed[j] = numbers
    if not changed:
        return values
    table = values if isinstance(values, np.ndarray) else values.tolil()
    for j, numbers in changed.items():
        column = dense(table[:, [j]])
        known = ~np.isnan(column)
        column[known] = numbers[column[known].astype(int)]
        table[:, [j]] = column
    return sparse.csr_array(table) if sparse.issparse(table) else table


def read_label_names(path: Path) -> list[str]:
    """Read the labels of a Mulan XML file, at every depth. No entity is resolved."""
    first_bytes(path)
    content = path.read_bytes()
    try:  # by the encoding that it declares, unless an editor has since changed that
        try:
            root = ElementTree.fromstring(content)
        except ElementTree.ParseError:
            root = ElementTree.fromstring(read_text(path).strip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise ValueError(f"{path}: this is not a Mulan label file: {error}.") from error
    names = [node.get("name") for node in root.iter() if node.tag.split("}")[-1] == "label"]
    if not names or None in names:
        raise ValueError(f'{path}: expected <label name="..."> elements inside <labels>.')
    return names


def split_labels(table: Arff, labels: list[str], path: Path) -> tuple:
    """Return X, Y, and the names of their columns in the file's order. `?` is -1 in Y."""
    if absent := sorted(set(labels) - set(table.names)):
        raise ValueError(f"{path}: there is no attribute for the labels {', '.join(absent)}.")
    is_label = np.isin(table.names, labels)
    features, targets = np.flatnonzero(~is_label), np.flatnonzero(is_label)
    Y = dense(table.values[:, targets])
    for j, column in zip(targets, Y.T, strict=True):
        if j in table.categories or not np.isin(column[~np.isnan(column)], (0, 1)).all():
            raise ValueError(f"{path}: the label {table.names[j]!r} must hold only 0, 1 or ?.")
    return (
        table.values[:, features],
        np.nan_to_num(Y, nan=-1).astype(int),
        [table.names[j] for j in features],
        [table.names[j] for j in targets],
    )


def arff_source(path: Path, text: str, notes: list[str], own_labels: bool) -> Source:
    """Read an ARFF file and, if `own_labels`, the labels that its XML file or its `-C` names."""
    if data := _DATA.search(text):  # the limits are for users' files, not for the catalog's
        height = text.count("\n", data.end()) - text.count("\n\n", data.end())
        width = text.count("@", 0, data.start()) - 1
        check_size(path, "rows", height)
        if data[1]:
            check_size(path, "sparse columns", width)
        else:
            check_shape(path, height, width)
    table = read_arff(path, text)
    names = [clean(name) for name in table.names]
    if len(set(names)) < len(names):
        raise ValueError(f"{path}: two attributes have names that differ only in their spaces.")
    source = Source(path, names, np.array(table.lines), block=table.values, notes=notes)
    source.in_block = {name: j for j, name in enumerate(names)}
    for j, words in table.categories.items():
        codes = np.nan_to_num(source.column(names[j]), nan=-1).astype(int)
        cells = [(word or "").strip() for word in [*words, ""]]
        source.columns[names[j]] = np.array(cells, dtype=object)[codes]
    if not own_labels:
        return source
    if xml := _label_file(path):
        source.own_labels = labels_in(xml, source)
    elif option := re.search(r"(?:^|[\s:])-[Cc]\s*(-?\d{1,9})\b", table.relation):
        count = int(option[1])
        if not 0 < abs(count) <= len(names):
            raise ValueError(f"{path}: @relation has -C {count}, but {len(names)} attributes.")
        source.own_labels = names[:count] if count > 0 else names[count:]
        notes.append(f"The labels are those that -C {count} names in @relation.")
    return source


def _label_file(path: Path) -> Path | None:
    """Find flags.xml for flags.arff, or else for flags-train.arff."""
    fitting = [
        file
        for file in path.parent.glob("*.[xX][mM][lL]")
        if re.match(rf"{re.escape(file.stem)}(?:$|[-_. ])", path.stem, re.I)
    ]
    return max(fitting, key=lambda file: len(file.stem), default=None)


def labels_in(xml: Path, source: Source) -> list[str]:
    """Return the columns that a Mulan XML file names, in the order of the data."""
    wanted = set(map(clean, read_label_names(xml)))
    if absent := wanted - set(source.names):
        raise ValueError(f"{xml}: the label {shown(min(absent))} is no column of {source.path}.")
    if (note := f"The labels are those that {xml.name} names.") not in source.notes:
        source.notes.append(note)
    return [name for name in source.names if name in wanted]
