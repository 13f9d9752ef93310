"""Which rows to ask about, and their sheet."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel

from mlssl_lib._utils.arrays import Matrix
from mlssl_lib.features import Views
from mlssl_lib.labels import Labels
from mlssl_lib.multilabel import suggest_rows
from mlssl_lib.workflows._output import tag_cells
from mlssl_lib.workflows._sheets import question_sheet
from mlssl_lib.workflows._source import Source
from mlssl_lib.workflows._tagging.answers import answer_columns
from mlssl_lib.workflows._tagging.tags import Tags

#: The choice is made among so many of the most uncertain rows, given so many of the labeled ones.
POOL = 1000


def rows_to_label(
    model: BaseEstimator, Z: Views | Matrix, labels: Labels, P: np.ndarray, count: int
) -> np.ndarray:
    """Choose unlabeled rows by `suggest_rows`, from the probabilities `P`."""
    known, free = np.flatnonzero(labels.labeled), np.flatnonzero(~labels.labeled)
    if not len(free) or not count:
        return free[:0]
    variance = (P * (1 - P)).sum(axis=1)[free].round(9)
    # A method with no kernel of its own borrows the ridge's, and is held to its own uncertainty.
    size = POOL if hasattr(model, "kernel") else min(POOL, 3 * count)
    pool = free[np.argsort(-variance, kind="stable")[: max(size, count)]]
    rows = np.concatenate([pool, known[:: -(-len(known) // POOL)]])
    if hasattr(model, "kernel"):
        kernel, noise = model.kernel(Z[rows]), model.alpha_
    else:
        kernel, noise = linear_kernel(Z[rows]) + rbf_kernel(Z[rows], gamma=1.5), 1.0
    return rows[suggest_rows(kernel, labels.labeled[rows], P[rows], count, noise)]


def row_sheet(
    source: Source, tags: Tags, rows: np.ndarray, predicted: np.ndarray, mark: str = ""
) -> pd.DataFrame:
    """Return the sheet for `rows`. The labels take the shape that they have in the file."""
    names = source.data.label_names
    blanks = answer_columns(names if tags.is_wide else tags.columns[:1])
    return question_sheet(source, rows[:, None], tag_cells(predicted[rows], names), blanks, mark)
