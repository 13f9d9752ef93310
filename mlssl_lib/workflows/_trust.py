"""How far to trust a classifier, and which rows to label next."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import pairwise_distances
from tqdm import tqdm

from mlssl_lib.metrics import row_precisions
from mlssl_lib.multilabel import LabeledKFold

#: A model fitted on fewer rows scores lower, so with few labeled rows each fold hides only a tenth.
FEW_ROWS = 200

#: With fewer labeled rows than this, no estimate is made.
FEWEST = 10

#: Folds are left unused once this many rows have been held out.
ENOUGH = 2000

#: Each held-out row also helps to predict the others, so their errors are correlated, and the
#: variance of their mean is about this many times that of independent rows.
DEPENDENCE = 2

MEASURES = ("average precision", "micro-F1")


def own_answer(model: Any, Z: Any, rows: Any = slice(None)) -> tuple[np.ndarray, np.ndarray]:
    """Return the scores and the labels that a model gives to rows that it was fitted on."""
    if hasattr(model, "transduction_scores_"):
        return model.transduction_scores_[rows], model.transduction_[rows]
    scores = model.decision_function(Z[rows])
    return scores, (scores > 0).astype(int)


def cross_validate(
    models: dict[str, tuple[Any, Any]], Y: np.ndarray, seed: int, progress: bool
) -> pd.DataFrame:
    """Score each (estimator, features) on labeled rows whose labels it was not shown.

    Beside each measure is its spread, which is two standard errors.
    """
    count = 10 if (Y[:, 0] >= 0).sum() <= FEW_ROWS else 5
    folds = [test for _, test in LabeledKFold(count, seed).split(Y, Y)]
    folds = folds[: -(-ENOUGH // len(folds[0]))]
    truth, table = Y[np.concatenate(folds)], {}
    for name, (estimator, Z) in models.items():
        answers = []
        for test in tqdm(folds, f"Testing {name}", delay=2, leave=False, disable=not progress):
            shown = Y.copy()
            shown[test] = -1
            answers.append(own_answer(clone(estimator).fit(Z, shown), Z, test))
        scores, predicted = (np.vstack(part) for part in zip(*answers, strict=True))
        precision = row_precisions(truth, scores)
        table[name] = [
            *_ratio(precision, np.ones_like(precision)),
            *_ratio(2 * (truth * predicted).sum(axis=1), (truth + predicted).sum(axis=1)),
        ]
    columns = [name for measure in MEASURES for name in (measure, f"{measure} spread")]
    return pd.DataFrame.from_dict(table, orient="index", columns=columns).dropna(axis=1)


def _ratio(above: np.ndarray, below: np.ndarray) -> tuple[float, float]:
    """Return a ratio of two sums over rows, and two standard errors by the delta method.

    The spread is at least two rows' worth, since a few perfect rows do not prove a perfect model.
    """
    rows = len(below)
    if rows < 2 or not below.any():
        return np.nan, np.nan
    ratio = above.sum() / below.sum()
    variance = DEPENDENCE * np.var(above - ratio * below, ddof=1) / below.mean() ** 2 / rows
    return ratio, 2 * max(np.sqrt(variance), 1 / rows)


def rows_to_label(Z: Any, scores: np.ndarray, Y: np.ndarray, count: int) -> np.ndarray:
    """Among the unlabeled rows with the least clear scores, pick some that lie far apart."""
    labeled = Y[:, 0] >= 0
    free = np.flatnonzero(~labeled)
    if not len(free):
        return free
    clarity = np.sort(np.abs(scores[free]), axis=1)[:, :2].sum(axis=1)
    pool = free[np.argsort(clarity.round(9), kind="stable")[: 10 * count]]
    between = pairwise_distances(Z[pool]).round(6)
    distance = pairwise_distances(Z[pool], Z[np.flatnonzero(labeled)[:ENOUGH]]).min(axis=1).round(6)
    chosen = []
    for _ in range(min(count, len(pool))):
        chosen.append(best := int(distance.argmax()))
        distance = np.minimum(distance, between[best])
        distance[best] = -1
    return pool[chosen]
