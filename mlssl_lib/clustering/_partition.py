"""A fuzzy partition in the making: its arrays, and the steps that update them."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlssl_lib.clustering import _kernels, _steps
from mlssl_lib.clustering._penalty import Penalty
from mlssl_lib.clustering._threads import OverRows

#: No squared distance is less than this share of the total variance, so none is zero.
FLOOR = 1e-12

_NO_LINKS = np.empty((0, 0))


@dataclass
class Problem:
    """What every start shares. The rows of X are in the order of ``penalty.links``."""

    X: Any
    variance: float
    penalty: Penalty
    sharpness: float
    metric: str
    ridge: float
    exact: bool
    over_rows: OverRows


class Terms(NamedTuple):
    """The parts of the objective J = F + alpha P - beta sum_k N_k^2."""

    fit: float  # F, with the ridge of a learned metric
    penalty: float  # P
    sizes: np.ndarray  # N_k
    squares: float  # the sum of u^2

    def objective(self, alpha: float, beta: float) -> float:
        return self.fit + alpha * self.penalty - beta * float(self.sizes @ self.sizes)


class Partition:
    """Centres, metric, squared distances D and memberships U.

    U and D have shape (n, K) and are stored by column, so the kernels take their transposes.
    Waking a thread is slow, so an iteration does it only twice: to `measure`, and to sweep.
    """

    def __init__(self, problem: Problem, centres: np.ndarray) -> None:
        self.problem, self.links = problem, problem.penalty.links
        n_rows, n_features = problem.X.shape
        self.centres = np.array(centres, order="C")
        self.factors: np.ndarray | None = None
        self.kappa = problem.ridge * n_rows * problem.variance / n_features
        self.U = np.zeros((n_rows, len(centres)), order="F")
        self.D = np.empty_like(self.U)
        self.sums: np.ndarray | None = None  # the weighted sums at this U, if a sweep left them
        self.measure()
        self.update_memberships(alpha=0.0, size_price=0.0)

    def update_centres(self, alpha: float) -> None:
        """Move each centre to its weighted mean, and refit the metric."""
        p, linked, sums = self.problem, self.links.linked, self.sums
        if sums is None:
            sums = _steps.weighted_sums(p.X, _steps.fuzzify(self.U, p.sharpness))
        pull: Any = 0.0
        if alpha and linked.stop:
            pull = alpha * p.penalty.pull(self.U[linked], self.D[linked])
            sums = sums + _steps.weighted_sums(p.X[linked], pull)
        weights = sums[:, -1:]  # an empty cluster keeps its centre
        np.divide(sums[:, :-1], weights, out=self.centres, where=weights > 1e-12)
        if p.metric != "euclidean":
            W = _steps.fuzzify(self.U, p.sharpness)
            W[linked] += pull
            shared = p.metric == "shared"
            self.factors = _steps.metric_factors(p.X, self.centres, W, self.kappa, shared)

    def measure(self) -> Terms:
        """Bring the distances up to date with the centres. Return the parts of the objective."""
        p, linked, U, D = self.problem, self.links.linked, self.U, self.D
        X, centres, factors, floor = p.X, self.centres, self.factors, FLOOR * p.variance
        compiled = not sparse.issparse(X) and (factors is None or len(factors) == 1)
        if not compiled:
            np.maximum(_steps.distances(X, centres, factors), floor, out=D)
        elif factors is not None:  # a shared metric is a change of coordinates
            X, centres = (factors[0].T @ X.T).T, centres @ factors[0]

        def job(start: int, stop: int) -> np.ndarray:
            if compiled:
                _kernels.distances(X.T, centres, floor, D.T, start, stop)
            return _kernels.totals(U.T, D.T, p.sharpness, start, stop)

        fit, squares, sizes = np.sum(p.over_rows(job), axis=0)
        ridge = 0.0 if factors is None else self.kappa * np.sum(factors**2) / len(factors)
        penalty = p.penalty.value(U[linked], D[linked]) if linked.stop else 0.0
        return Terms(fit.sum() + ridge, penalty, sizes, squares.sum())

    def update_memberships(self, alpha: float, size_price: Any) -> tuple[float, float]:
        """Sweep over the rows. Return the largest change, and the largest raw overshoot."""
        p, linked, U, D = self.problem, self.links.linked, self.U, self.D
        prices = size_price + np.zeros(len(self.centres))
        sweep = partial(_kernels.memberships, U.T, D.T, prices, p.sharpness, p.exact)
        moves, first_free = [], linked.stop if alpha else 0
        if first_free:
            # The exact update lets each row see its partners' latest memberships.
            for rows in self.links.groups if p.exact else [linked]:
                link_price = alpha * p.penalty.slope(U[linked], D[linked], rows)
                moves.append(sweep(link_price.T.copy(), rows.start, rows.stop))
        dense = not sparse.issparse(p.X)

        def job(start: int, stop: int) -> np.ndarray | None:
            moves.append(sweep(_NO_LINKS, max(start, first_free), stop))
            return _kernels.weighted_sums(p.X.T, U.T, p.sharpness, start, stop) if dense else None

        shares = p.over_rows(job)
        self.sums = np.sum(shares, axis=0) if dense else None
        change, overshoot = map(max, zip(*moves, strict=True))
        return change, overshoot

    def discard_smallest(self, min_share: float) -> bool:
        """Drop the smallest cluster if it is too small and more than two remain. Say if so."""
        sizes = self.U.sum(axis=0)
        if len(sizes) <= 2 or sizes.min() >= min_share * len(self.U):
            return False
        keep = np.arange(len(sizes)) != sizes.argmin()
        self.centres, self.D = self.centres[keep], self.D.T[keep].T
        if self.problem.metric == "cluster" and self.factors is not None:
            self.factors = self.factors[keep]
        # The small term gives a home to a row that belonged wholly to the dropped cluster.
        self.U = self.U.T[keep].T + 1e-12 * self.D.min(axis=1, keepdims=True) / self.D
        self.U /= self.U.sum(axis=1, keepdims=True)
        self.sums = None
        return True
