"""What share of the rows has each label, by prediction-powered inference.

A model's count is as biased as the model. Here the labeled rows measure that bias, so the estimate
is right on average whatever the model, and a good model only narrows the interval. See
:doc:`/notebooks/counting`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_array, check_random_state

from mlssl_lib._utils.arrays import Matrix, Seed
from mlssl_lib._utils.settings import whole
from mlssl_lib.features import Views
from mlssl_lib.labels import check_labels

__all__ = ["Shares", "cross_fit", "estimate_shares"]

#: A 95% interval reaches so many standard deviations.
Z = float(special.ndtri(0.975))

#: The largest weight on the model. Timid probabilities deserve more than 1.
MOST_WEIGHT = 1.5

#: The priors' strengths, as sums of squares, to which a row with a rare label adds about 1. They
#: draw a label's weight to that of all the labels, its unexplained variance to the whole, and a
#: group's unexplained variance to the file's.
POOLED, UNEXPLAINED, LIKE_THE_FILE = 1.0, 1.0, 5.0

#: The most labeled rows that one of `cross_fit`'s models learns from.
MOST_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Shares:
    """Each label's share of the rows. ``a - b`` is the difference between two separate groups.

    Attributes
    ----------
    share, low, high : ndarray of shape (q,)
        The estimate and its 95% interval. With no random row to go by, there is only the model's
        mean probability, and the interval is NaN.
    weight : ndarray of shape (q,)
        The weight on the model, which is 0 if it is useless.
    unexplained : ndarray of shape (q,)
        The share of the label's variance that the model leaves. At 0.5, a label is worth two.
    """

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray
    weight: np.ndarray
    unexplained: np.ndarray

    def __sub__(self, other: "Shares") -> "Shares":
        gap = self.share - other.share
        low = gap - np.hypot(self.share - self.low, other.high - other.share)
        high = gap + np.hypot(self.high - self.share, other.share - other.low)
        return Shares(gap, low, high, self.weight, (self.unexplained + other.unexplained) / 2)


def cross_fit(
    model: BaseEstimator, X: Matrix | Views, Y: ArrayLike, n_parts: int = 10, random_state: Seed = 0
) -> np.ndarray:
    """Return (n, q) probabilities, each from a model that did not see that row's labels.

    All the rows, labeled or not, are dealt into parts, and each part is scored by a model of the
    labeled rows in the others. So a labeled row is scored just as an unlabeled one is.

    Parameters
    ----------
    model : estimator
        It needs `predict_proba`. It is cloned, and fitted on at most 1,000 labeled rows.
    X : array, sparse matrix or Views, with n rows
        The rows, as the model takes them.
    Y : array of shape (n, q)
        0 and 1, with -1 or NaN where a label is unknown. Two rows at least must be labeled.
    n_parts : int, default=10
        The number of parts.
    random_state : int, RandomState or None, default=0
        Deals the rows.
    """
    whole(2).check("n_parts", n_parts)
    labels = check_labels(Y)
    if labels.labeled.sum() < 2 or X.shape[0] != len(labels):
        raise ValueError("X and Y must have the same rows, and two at least must be labeled.")
    order = np.argsort(check_random_state(random_state).rand(len(labels)) - labels.labeled)
    part, labeled = np.argsort(order) % n_parts, order[: labels.labeled.sum()]
    P = np.empty(labels.values.shape)
    for k in np.unique(part):
        rows, scored = labeled[part[labeled] != k][:MOST_ROWS], np.flatnonzero(part == k)
        P[scored] = clone(model).fit(X[rows], labels.Y[rows]).predict_proba(X[scored])
    return P


def estimate_shares(
    Y: ArrayLike,
    P: Matrix,
    *,
    asked: ArrayLike | None = None,
    within: ArrayLike | None = None,
    population: bool = False,
) -> Shares:
    """Estimate each label's share from a random sample of labeled rows and a model's guesses.

    The estimate is the sample's share, plus a weight times how far the mean probability of all the
    rows lies above that of the sample. The weight is the slope of the labels on the probabilities.
    The interval is Wilson's, for a plain sample that would have the same variance.

    Parameters
    ----------
    Y : array of shape (n, q)
        0 and 1, with -1 or NaN where a label is unknown.
    P : array of shape (n, q)
        Probabilities or 0/1 guesses for every row. A labeled row's must come from a model that did
        not see its labels, as those of `cross_fit` do.
    asked : array of bool, of shape (n,), optional
        The labeled rows that were not drawn at random. They are counted exactly, and the sample
        stands for the rest.
    within : array of bool, of shape (n,), optional
        The rows of one group, whose shares are wanted. The weight still comes from all the rows.
    population : bool, default=False
        Whether the interval is for a population from which all n rows were drawn at random. By
        default it is for the n rows themselves, and it closes once all are labeled.

    Examples
    --------
    >>> import numpy as np
    >>> from mlssl_lib.shares import estimate_shares
    >>> rng = np.random.default_rng(0)
    >>> truth = rng.random((5000, 1)) < 0.2
    >>> guesses = truth | (rng.random((5000, 1)) < 0.1)  # too many
    >>> Y = np.where(np.arange(5000)[:, None] < 300, truth, -1)
    >>> found = estimate_shares(Y, guesses)
    >>> bool(found.low[0] < truth.mean() < found.high[0] < guesses.mean())
    True
    """
    labels, P = check_labels(Y, asked), check_array(P, dtype=float, input_name="P")
    group = np.ones(len(labels), dtype=bool) if within is None else np.asarray(within)
    if P.shape != labels.values.shape:
        raise ValueError(f"P has the shape {P.shape}, but Y has {labels.values.shape}.")
    if group.shape != (len(P),) or group.dtype != bool or not group.any():
        raise ValueError(f"within must hold True or False for each of {len(P)} rows, some True.")

    # How much to lean on the model, and what that leaves unexplained.
    rows = labels.sampled
    y, f, sample = labels.values[rows], P[rows], labels.known[rows]
    products, squares = (_centred(f, sample) * _centred(own, sample) for own in (y, f))
    pooled = np.clip(products.sum() / max(squares.sum(), 1e-9), 0, MOST_WEIGHT)
    slope = (products.sum(axis=0) + POOLED * pooled) / (squares.sum(axis=0) + POOLED)
    weight = slope.clip(0, MOST_WEIGHT)
    residuals, n = y - weight * f, sample.sum(axis=0).clip(3)
    unexplained = _unexplained(y, residuals, sample, 1, UNEXPLAINED) * (n - 1) / (n - 2)
    if within is not None:
        sample = sample & group[rows, None]
        unexplained = _unexplained(y, residuals, sample, unexplained, LIKE_THE_FILE)
    unexplained = np.minimum(unexplained, 1)

    # The share among the rows that the sample stands for.
    labels, P, total = labels[group], P[group], group.sum()
    rest = ~(labels.known & labels.asked[:, None])
    n, N, guessed = sample.sum(axis=0), rest.sum(axis=0), _mean(P, rest)
    share = np.where(n > 0, _mean(residuals, sample) + weight * guessed, guessed).clip(0, 1)
    noise = unexplained * (1 / n.clip(1) - 1 / N.clip(1))
    bounds = np.where((n > 0) | (N == 0), wilson(share, 1 / noise.clip(1e-18)), np.nan)
    seen = (y * sample).sum(axis=0)  # the model's word alone proves no label to be there, or absent
    bounds[0, (n > 0) & (seen == 0)], bounds[1, (n > 0) & (seen == n)] = 0, 1

    # With the rest of the file. No share can lie beyond what the known labels leave open.
    counted, least = (labels.values * ~rest).sum(axis=0), labels.values.sum(axis=0)
    most = least + (~labels.known).sum(axis=0)
    share, low, high = (counted + N * np.vstack([share, bounds])).clip(least, most) / total
    if population:
        below, above = wilson(share, total)
        low = (share - np.hypot(share - low, share - below)).clip(0)
        high = (share + np.hypot(high - share, above - share)).clip(max=1)
    return Shares(share, low, high, weight, unexplained)


def wilson(share: np.ndarray, n: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return Wilson's 95% interval for a share of `n` rows.

    With only one or two rows on a side it stops too far from the edge, so there the one-sided bound
    of a Poisson count takes over.
    """

    def lower(p: np.ndarray) -> np.ndarray:
        count = p * n
        bound = (count + Z**2 / 2 - Z * np.sqrt(count * (1 - p) + Z**2 / 4)) / np.add(n, Z**2)
        poisson = special.gammaincinv(count.clip(1e-9, 2.5), 0.05) / n
        return np.where(count < 2.5, np.minimum(bound, poisson), bound).clip(0, p)

    return lower(share), 1 - lower(1 - share)


def _mean(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return (values * cells).sum(axis=0) / cells.sum(axis=0).clip(1)


def _centred(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return (values - _mean(values, cells)) * cells


def _unexplained(
    y: np.ndarray, residuals: np.ndarray, cells: np.ndarray, prior: ArrayLike, strength: float
) -> np.ndarray:
    """Return the variance of the residuals over that of the labels, drawn towards `prior`."""
    left, whole = ((_centred(own, cells) ** 2).sum(axis=0) for own in (residuals, y))
    return (left + np.multiply(strength, prior)) / (whole + strength)
