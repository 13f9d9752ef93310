"""Cross-validation on the labeled rows: the measures, their spreads, and a test against chance."""

from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import KFold
from tqdm import tqdm

from mlssl_lib._utils.arrays import Matrix, dense
from mlssl_lib.features import Views
from mlssl_lib.labels import Labels
from mlssl_lib.metrics import row_precisions
from mlssl_lib.multilabel import calibrate
from mlssl_lib.readers import Dataset

#: A model fitted on fewer rows scores lower, so with few labeled rows each fold hides only a tenth.
FEW_ROWS = 200

#: With fewer different labeled rows than this, no estimate is made.
FEWEST = 10

#: Folds are left unused once this many rows have been held out.
ENOUGH = 2000

#: Each held-out row also helps to predict the others, so their errors are correlated, and the
#: variance of their mean is about this many times that of independent rows.
DEPENDENCE = 2

#: Rows are bound to be equal if their features have no more combinations than this.
COARSE = 30

#: How often a test against chance may be passed by luck.
LUCK = 0.05

MEASURES = ("average precision", "micro-F1", "accuracy")

#: What the estimate calls the method when it has no unlabeled rows.
ALONE = "labeled rows alone"

#: A model and the rows that it takes; or the scores that it gave each row when that was held out.
Entry: TypeAlias = tuple[BaseEstimator, Views | Matrix] | np.ndarray


def own_answer(
    model: BaseEstimator, Z: Views | Matrix, rows: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """Return the scores that a model gives to rows that it was fitted on."""
    if hasattr(model, "transduction_scores_"):
        return model.transduction_scores_[rows]
    return model.decision_function(Z[rows])


def repeats(data: Dataset, X: Views, labeled: np.ndarray) -> np.ndarray:
    """Number the rows `labeled` from 0, with one number for those that are equal in `X`.

    If the features are just a few codes, equal rows are different cases, as new rows will be.
    """
    blocks = dict(X[labeled].blocks)
    if "text" in blocks:
        texts = pd.Series(blocks["text"]).str.casefold().str.findall(r"\w+").str.join(" ")
        blocks["text"] = pd.factorize(texts)[0][:, None]
    rows = sparse.hstack([*map(sparse.csr_array, blocks.values())], "csr", float)
    ends = zip(rows.indptr[:-1], rows.indptr[1:], strict=True)
    keys = [rows.indices[a:b].tobytes() + rows.data[a:b].tobytes() for a, b in ends]
    groups, distinct = pd.factorize(np.array(keys, dtype=object))
    if 0 < len(distinct) <= COARSE:
        values = np.nan_to_num(dense(data.X[labeled[np.unique(groups, return_index=True)[1]]]))
        short = all(len(cell.split()) <= 3 for cells in data.categories.values() for cell in cells)
        combinations = np.log([len(set(column)) for column in values.T]).sum()
        if short and not (values % 1).any() and combinations <= np.log(COARSE + 0.5):
            return np.arange(len(labeled))
    return groups


class CrossValidation:
    """Cross-validation of each (estimator, features) on labeled rows whose labels it was not shown.

    The first of `models` is the method under test. Labeled rows with one number in `groups` are
    held out together, and count as one piece of evidence. Rows that were asked for are hard ones,
    so they only train. A model that ignores unlabeled rows may come with the labeled ones alone.
    With `one_tag`, a model's answer is its top tag.
    """

    def __init__(
        self,
        models: dict[str, Entry],
        labels: Labels,
        groups: np.ndarray,
        seed: int = 0,
        progress: bool = False,
        one_tag: bool = False,
    ) -> None:
        labeled, asked = np.flatnonzero(labels.labeled), labels.asked
        count = len(tested := np.unique(groups[~asked[labeled]]))
        splits = KFold(10 if count <= FEW_ROWS else 5, shuffle=True, random_state=seed)
        held = [tested[test] for _, test in splits.split(tested)]
        folds = [np.flatnonzero(np.isin(groups, g)) for g in held[: -(-ENOUGH // len(held[0]))]]
        tests = [fold[~asked[labeled[fold]]] for fold in folds]
        rows = np.concatenate(tests)
        group = np.unique(groups[rows], return_inverse=True)[1]
        self.members = sparse.csr_array((np.ones(len(rows)), (group, np.arange(len(rows)))))
        self.weights = 1 / np.bincount(group)[group]  # so that repeated rows count as one
        self.truth, self.seed, self.one_tag = labels.values[labeled[rows]], seed, one_tag
        self.known, self.answers = labels.known[labeled[rows]], {}
        for name, entry in models.items():
            if isinstance(entry, np.ndarray):
                scores = entry[labeled[rows]]
            else:
                (estimator, Z), parts = entry, []
                whole = Z.shape[0] == len(labels)
                own, place = (
                    (labels, labeled) if whole else (labels[labeled], np.arange(len(labeled)))
                )
                bar = tqdm(folds, f"Testing {name}", delay=2, leave=False, disable=not progress)
                for fold, test in zip(bar, tests, strict=True):
                    model = clone(estimator).fit(Z, own.without(place[fold]))
                    parts.append(own_answer(model, Z, place[test]))
                scores = np.vstack(parts)
            top = np.eye(scores.shape[1], dtype=int)[scores.argmax(axis=1)] if one_tag else None
            self.answers[name] = scores, (scores > 0).astype(int) if top is None else top
        self.scores, predicted = next(iter(self.answers.values()))
        self.predicted = predicted * self.known

    @property
    def accuracy(self) -> float:
        """The method's micro-F1, which with one tag a row is the share of right answers."""
        return self._measure(self.scores, self.predicted)[2]

    def calibration(self) -> np.ndarray:
        """Return the curve that turns the method's scores into probabilities."""
        return calibrate(self.scores, np.where(self.known, self.truth, -1))

    def gain(self) -> tuple[float, float]:
        """Return by how much the unlabeled rows raise that, and two standard errors of it."""
        values, residuals = [], []
        for predicted in (self.predicted, self.answers[ALONE][1]):
            hits, claims = (self.members @ part for part in self._counts(predicted))
            values.append(hits.sum() / max(claims.sum(), 1))
            residuals.append((hits - values[-1] * claims) / max(claims.mean(), 1e-9))
        spread = np.sqrt(DEPENDENCE) * stats.sem(residuals[0] - residuals[1])
        return values[0] - values[1], 2 * max(spread, 1 / len(residuals[0]))

    def _counts(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        predicted = predicted * self.known
        return 2 * (self.truth * predicted).sum(axis=1), (self.truth + predicted).sum(axis=1)

    def estimate(self) -> pd.DataFrame:
        """Return each measure and its spread. "chance" is the method's answers on shuffled rows."""
        table = {name: self._measure(*answer) for name, answer in self.answers.items()}
        rng, n = np.random.default_rng(self.seed), len(self.truth)
        orders = [rng.permutation(n) for _ in range(-(-ENOUGH // n))]
        shuffled = [self._measure(self.scores[order], self.predicted[order]) for order in orders]
        table["chance"] = np.mean(shuffled, axis=0)
        columns = [name for measure in MEASURES for name in (measure, f"{measure} spread")]
        return pd.DataFrame.from_dict(table, orient="index", columns=columns).dropna(axis=1)

    def _measure(self, scores: np.ndarray, predicted: np.ndarray) -> list[float]:
        truth, precision = np.where(self.known, self.truth, -1), np.zeros(len(self.truth))
        if (ranked := (truth == 1).any(axis=1) & (truth == 0).any(axis=1)).any():
            precision[ranked] = row_precisions(truth, scores)
        hits, claims = self._counts(predicted)
        sums = self.members @ np.column_stack([precision, ranked, hits, claims])
        f1 = _ratio(*sums[:, 2:].T)
        return [*_ratio(*sums[sums[:, 1] > 0, :2].T), *f1, *(f1 if self.one_tag else [np.nan] * 2)]

    @cached_property
    def beats_chance(self) -> tuple[bool, np.ndarray]:
        """Say whether the scores rank the rows better than chance, as a whole and for each label.

        This is a permutation test of the sum of the log-ranks (Savage's scores) of the rows that
        have a label. Shuffling whole rows keeps how common the labels are and how they nest, and
        the variance under it has a closed form. The whole passes on the sum over the labels, or on
        any one by Bonferroni's rule.
        """
        sizes = self.members.sum(axis=1)[:, None]
        shares = self.truth.sum(axis=0) / self.known.sum(axis=0).clip(1)
        truth = np.where(self.known, self.truth, shares)
        Y, S = (self.members @ part / sizes for part in (truth, self.scores))
        place = stats.rankdata(S.round(9), axis=0) / (len(S) + 1)
        R = np.where(Y.mean(axis=0) <= 0.5, -np.log1p(-place), np.log(place))  # the rarer end tells
        Y, R = Y - Y.mean(axis=0), R - R.mean(axis=0)
        wins, scale = (Y * R).sum(axis=0), DEPENDENCE / (len(Y) - 1)
        each = wins / np.sqrt(scale * (Y**2).sum(axis=0) * (R**2).sum(axis=0) + 1e-9)
        together = wins.sum() / np.sqrt(scale * np.vdot(Y.T @ Y, R.T @ R) + 1e-9)
        bar, strict = stats.norm.isf([LUCK, LUCK / 2 / len(each)])
        passed = bool(together > bar or each.max() > strict)
        return passed, passed & (each > bar)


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
