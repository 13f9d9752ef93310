"""Which labeled rows deserve a second look, and their sheet."""

import numpy as np
import pandas as pd

from mlssl_lib.labels import Labels
from mlssl_lib.workflows._output import tag_cells
from mlssl_lib.workflows._source import Source
from mlssl_lib.workflows._tagging.answers import REVIEWED
from mlssl_lib.workflows._tagging.methods import Problem
from mlssl_lib.workflows._tagging.questions import row_sheet
from mlssl_lib.workflows._tagging.tags import Tags

WHY = ("it may be wrong", "the coders disagree", "a tag was never checked")


def suspicion(labels: Labels, P: np.ndarray) -> np.ndarray:
    """Return how surprising each row's least likely "no" and its least likely "yes" are together.

    `P` has probabilities from a model that did not see the row.
    """
    no, yes = np.where(labels.Y == 0, 1 - P, 1), np.where(labels.Y == 1, P, 1)
    return -np.log(no.min(axis=1) * yes.min(axis=1) + 1e-300)


def review_sheet(
    source: Source, tags: Tags, problem: Problem, rows: np.ndarray, one_tag: bool, batch: int
) -> pd.DataFrame:
    """Return the sheet. `rows` are the file's positions of the rows of `problem`.

    It has `batch` rows for each reason that applies. None has been through a sheet of this kind.
    """
    labels, names, P = problem.labels, source.data.label_names, problem.held_out(one_tag)
    open_rows = labels.labeled & ~tags.reviewed[rows]
    disputed = np.zeros(len(rows), dtype=bool)
    if tags.opinions is not None:
        disputed = (tags.opinions.disputed & tags.agreed)[rows]
    doubt, unchecked = suspicion(labels, P), (P * ~labels.known).sum(axis=1)
    why = dict[int, str]()
    for reason, among, order in zip(
        WHY, (~disputed, disputed, labels.partial), (doubt, doubt, unchecked), strict=True
    ):
        own = np.flatnonzero(open_rows & among)
        for row in own[np.argsort(-order[own].round(9), kind="stable")[:batch]]:
            why[row] = f"{why[row]}; {reason}" if row in why else reason
    chosen = np.array(list(why), dtype=int)
    suggested = np.zeros_like(tags.labels.values)
    best = P.max(axis=1, keepdims=True) == P
    # One who gave a label is usually right, so a known cell changes only on the balance of odds.
    suggested[rows] = best if one_tag else (P > 0.5) | (labels.values & (P > 0.2))
    suggested[rows[disputed]] = labels.values[disputed]
    sheet = row_sheet(source, tags, rows[chosen], suggested)
    place = sheet.columns.get_loc("suggestion")
    sheet.insert(place, REVIEWED[1], list(why.values()), allow_duplicates=True)
    sheet.insert(place, REVIEWED[0], tag_cells(labels.values[chosen], names), allow_duplicates=True)
    return sheet
