"""The tags of a file's rows: from its own label columns, and from sheets that have come back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mlssl_lib._utils.files import File
from mlssl_lib._utils.wording import counted, listed
from mlssl_lib.labels import Labels
from mlssl_lib.readers import (
    Reading,
    label_columns,
    read_descriptions,
    read_table,
)
from mlssl_lib.workflows._checks import changed, own_columns, source_column, were_predicted
from mlssl_lib.workflows._sheets import Sheets
from mlssl_lib.workflows._source import Source
from mlssl_lib.workflows._tagging.answers import read_answers, with_answers
from mlssl_lib.workflows._tagging.one_tag import has_one_tag
from mlssl_lib.workflows._tagging.opinions import coder_columns, read_opinions
from mlssl_lib.workflows._tagging.tags import Groups, Tags


def read_tags(
    file: File | pd.DataFrame,
    labels: object,
    how: Reading,
    describe: File | Mapping[str, str] | None,
    answers: Sheets,
    coders: str | Sequence[str] | None,
    by: str | None,
    takes_gaps: bool,
) -> tuple[Source, Tags]:
    """Read a file, its codebook and its sheets. The source's data has the labels of all three."""
    table = read_table(file, labels, how)
    targets = label_columns(table, labels)
    if table.path.is_dir() and not table.own_labels:
        raise ValueError(f"{table.path}: move a few pictures of each class into a sub-folder.")
    if labels is None and not targets and table.Y is None and describe is None and not coders:
        raise ValueError(
            f"{table.path}: the file does not say which columns are labels. Give --labels. The "
            f"columns are {listed(table.names, 20)}."
        )
    columns = coder_columns(table, coders) if coders else {}
    theirs = [name for own in columns.values() for name in own]
    if both := [name for name in theirs if name in targets]:
        raise ValueError(f"{table.path}: {listed(both)} is in both --labels and --coders.")
    if len(grouping := table.find(None if by is None else [by])) > 1:
        raise ValueError(f"{table.path}: --by takes one column, not {listed(grouping)}.")
    if set(grouping) & {*targets, *theirs}:
        raise ValueError(f"{table.path}: --by {listed(grouping)} holds labels, and not groups.")
    for name in set(grouping) - set(table.find(how.ignore)):
        # It is set aside only later, so that rows are recognised as they are without --by.
        if not all(cell.isdecimal() for cell in filter(None, table.text(name))):
            how = replace(how, categories=[*table.find(how.categories), name])
    source = Source.read(file, table, how, labels, targets + theirs)
    names, notes = source.data.label_names, source.data.notes
    known = _without_predictions(source, targets)
    is_wide, opinions = bool(names) and names == targets and not table.tag_marks, None
    if len(targets) == 1 and not known.labeled.any():  # an empty column is one of tags
        names, known, is_wide = [], Labels.of(known.Y[:, :0]), False
    if columns:
        kind = (
            "flag" if is_wide and len(names) == 1 else "classes" if has_one_tag(known) else "tags"
        )
        opinions, names = read_opinions(table, columns, names, kind, how)
    described = {} if describe is None else read_descriptions(describe, names)
    if not (known.values.any() or opinions or described):
        raise ValueError(
            f"{table.path}: no row is labeled with a tag, so there is nothing to learn. Label "
            "about 50 rows, chosen at random, or give a codebook with --describe."
        )
    if (new := [name for name in described if name not in names]) and known.labeled.any():
        notes.append(f"The descriptions bring new tags: {listed(new)}.")
    nobody = np.zeros(len(source), dtype=bool)
    groups = Groups.read(source, *grouping) if grouping else None
    tags = Tags(known, described, targets, is_wide, known.asked, nobody, nobody, opinions, groups)
    answered = read_answers(answers, source, tags, names + new)
    names, tags = with_answers(source, tags, names + new, answered, takes_gaps)
    if opinions:
        opinions = opinions.widened(len(names))
        tags = replace(tags, opinions=opinions, agreed=opinions.rows & ~tags.labels.labeled)
        tags = tags.agreeing(opinions.vote())
    if tags.labels.labeled.any() and not tags.labels.sampled.any():
        raise ValueError(f"{table.path}: every labeled row was asked for. Label some at random.")
    return source.labeled(tags.labels.Y, names), tags


def _without_predictions(source: Source, targets: list[str]) -> Labels:
    """Return a file's labels, less any that are our own predictions. Corrected ones are answers."""
    table, labels = source.table, Labels.of(source.data.Y)
    own = own_columns(table)
    is_ours = bool(set(targets) & set(own))
    if not (marked := source_column(table)):
        if is_ours:
            raise ValueError(
                f"{table.path}: {listed(targets)} holds predictions of mlssl, and there is no "
                "column 'source' to say which. Run on the file that this was made from."
            )
        return labels
    predicted = were_predicted(table) & labels.labeled
    differ = changed(table, targets[0]) if len(targets) == 1 else None
    differ = np.zeros(len(source), dtype=bool) if differ is None else differ
    is_copy = (
        predicted.sum() > 0.9 * were_predicted(table).sum() and differ[predicted].mean() < 0.05
    )
    if not is_ours and not is_copy:
        return labels
    ours, theirs = predicted & ~differ, predicted & differ
    source.data.notes.append(
        f"Read {counted(ours.sum(), 'predicted row')} as unlabeled, and {theirs.sum():,} that you "
        "corrected as answers."
    )
    asked = theirs | (np.char.lower(table.text(marked).astype(str)) == "answered")
    return Labels.of(labels.without(ours).Y, asked & labels.labeled)
