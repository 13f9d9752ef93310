"""How likely a row's whole answer is to be right, and so which rows need no check by hand."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from mlssl_lib.workflows._tagging.validation import DEPENDENCE, FEWEST, CrossValidation

#: The prior on the calibration's slope and offset: its mean, which changes little, and its spread.
PRIOR, SPREAD = np.array([1.45, -0.53]), np.array([0.4, 0.5])

#: The parts of the predicted rows that the table offers to accept.
ACCEPTED = (0.1, 0.25, 0.5, 0.75, 1)


def product(P: np.ndarray, predicted: np.ndarray, cells: np.ndarray, one_tag: bool) -> np.ndarray:
    """Return the probability that each row's `cells` are all right, were its tags independent."""
    right = np.where(predicted, P, 1 if one_tag else 1 - P)
    return np.where(cells, right, 1).prod(axis=1).clip(1e-9, 1 - 1e-9)


def calibrated(products: np.ndarray, calibration: np.ndarray | None) -> np.ndarray:
    """Correct a `product` by a slope and an offset, if there are any."""
    return products if calibration is None else expit(_log_odds(products, calibration))


def _log_odds(products: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Errors come together, so a tiny product overstates. The second logarithm tames it."""
    return line[1] - line[0] * np.log(-np.log(products))


class RowTest:
    """Whether the held-out rows came out wholly right, and how sure the model was of each.

    A share `unseen` of the file is in classes that the test cannot speak for. So each held-out row
    is joined by a part of a wrong one, which is the larger the less sure the model was.
    """

    def __init__(self, test: CrossValidation, P: np.ndarray, unseen: float) -> None:
        products = product(P, test.predicted, test.known, test.one_tag)
        extra = test.weights * np.sqrt(1 - products)
        extra *= unseen / (1 - unseen) * test.weights.sum() / extra.sum()
        self.products, self.whole = np.tile(products, 2), np.tile(test.known.all(axis=1), 2)
        self.right = np.append((test.predicted == test.truth).all(axis=1), 0 * extra)
        self.weights = np.append(test.weights, extra)
        self.calibration = minimize(self._cost, PRIOR, bounds=[(0.1, 3), (None, None)]).x

    def _cost(self, line: np.ndarray) -> float:
        margins = np.where(self.right, 1, -1) * _log_odds(self.products, line)
        return np.sum(((line - PRIOR) / SPREAD) ** 2) / 2 - self.weights @ log_expit(margins)

    def accepting(self, confidence: np.ndarray) -> pd.DataFrame:
        """Return how many of the surest rows are right, given every predicted row's `confidence`.

        The bound uses only the held-out rows that are as sure, and not the calibration. It is the
        5% point of a new count under Clopper and Pearson's lower distribution for their rate.
        Held-out rows are not independent, so they count for less.
        """
        if not len(confidence) or self.whole.sum() < 2 * FEWEST:
            return pd.DataFrame()
        surest, own = np.sort(confidence)[::-1], calibrated(self.products, self.calibration)
        weights, lines, most = self.weights / DEPENDENCE, {}, 0
        for part in ACCEPTED:
            limit = np.floor(1000 * surest[int(np.ceil(part * len(surest))) - 1]) / 1000
            rows, tested = (surest >= limit).sum(), self.whole & (own >= limit)
            right, wrong = (weights @ (tested & (self.right == side)) for side in (1, 0))
            least = stats.betabinom.ppf(0.05, rows, right, wrong + 1) if right else 0
            likely = round(surest[:rows].sum())
            most = max(most, min(int(least), likely))  # more rows cannot hold fewer right ones
            lines[rows] = limit, likely, most
        table = pd.DataFrame.from_dict(lines, "index", columns=["confidence", "likely", "at least"])
        return table.rename_axis("rows")
