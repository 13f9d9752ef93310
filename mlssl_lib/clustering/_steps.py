"""The steps of a fuzzy fit in plain NumPy, which ``solver="plain"`` runs.

The symbols are those of the chapters. U holds the memberships u[i, k] and D the squared distances,
mu the centres, N the clusters' sizes, p the linear cost of a membership, and gamma the sharpness.
A name such as eq-ca-raw is the label of an equation in notebooks/.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from mlssl_lib.clustering._penalty import Penalty


def g(U: np.ndarray, gamma: float) -> np.ndarray:
    """The weight of a squared distance in F, which is u^2 unless gamma > 0 (eq-fcm-sharp)."""
    return (1 - gamma) * U**2 + gamma * U


def squared_distances(X: Any, mu: np.ndarray, L: np.ndarray | None = None) -> np.ndarray:
    """Return D. A learned metric is A = L L', with one L in all or one for each cluster."""
    if L is None:
        return euclidean_distances(X, mu, squared=True)
    return np.array([np.square((X - m) @ L[k % len(L)]).sum(axis=1) for k, m in enumerate(mu)]).T


def raw_update(D: np.ndarray, p: Any, gamma: float, wet: Any = True) -> np.ndarray:
    """Minimise sum_k g(u_k) D_k + p_k u_k for each row, with the sum of u fixed at 1.

    Only the `wet` clusters take part, and u may be negative (eq-ca-raw, eq-scapc-level).
    """
    width, p = wet / (2 * (1 - gamma) * D), p + gamma * D
    p = p - np.take_along_axis(p, width.argmax(axis=1)[:, None], axis=1)  # limits rounding error
    lam = (1 + np.sum(width * p, axis=1, keepdims=True)) / width.sum(axis=1, keepdims=True)
    return width * (lam - p)


def exact_update(D: np.ndarray, p: Any, gamma: float) -> np.ndarray:
    """The same with u >= 0: remove the negative clusters until none is left (eq-scapc-exact)."""
    wet = np.ones(D.shape, dtype=bool)
    while ((U := raw_update(D, p, gamma, wet)) < 0).any():
        wet &= U >= 0
    return np.abs(U) / U.sum(axis=1, keepdims=True)


def metric_factors(X: Any, mu: np.ndarray, W: np.ndarray, kappa: float, shared: bool) -> np.ndarray:
    """Return the L of the A = L L' that minimises trace(A S) with det A = 1 (eq-scapc-metric).

    S is the scatter about the centres, weighted by W, plus a ridge of `kappa` in all.
    """
    S = np.array([(w * (X - m).T) @ (X - m) for m, w in zip(mu, W.T, strict=True)])
    if shared:
        S = S.sum(axis=0, keepdims=True)
    values, vectors = np.linalg.eigh(S)
    logs = np.log(np.maximum(values, 0) + kappa / len(S))
    return vectors * np.exp((logs.mean(axis=1, keepdims=True) - logs) / 2)[:, None, :]


@dataclass
class Setup:
    """What every start shares. The rows of X are in the order of ``penalty.links``."""

    X: Any
    penalty: Penalty
    floor: float  # no squared distance is less, so none is zero
    gamma: float = 0.0
    exact: bool = True
    metric: str = "euclidean"
    kappa: float = 0.0  # the ridge of a learned metric
    n_threads: int = 1


class Terms(NamedTuple):
    """The parts of the objective J = F + alpha P - beta sum_k N_k^2."""

    F: float  # with the ridge of a learned metric
    P: float
    N: np.ndarray
    squares: float  # the sum of u^2

    def J(self, alpha: float, beta: float) -> float:
        return self.F + alpha * self.P - beta * float(self.N @ self.N)


class Partition:
    """A fuzzy partition in the making, and the four steps that the loop takes on it.

    The last three methods do the heavy work. They are all that `_fast` replaces.
    """

    def __init__(self, setup: Setup, mu: np.ndarray) -> None:
        self.setup, self.links = setup, setup.penalty.links
        self.mu = np.array(mu, order="C")
        self.L: np.ndarray | None = None
        self.U = np.zeros((setup.X.shape[0], len(mu)), order="F")
        self.D = np.empty_like(self.U)
        self.update_distances()
        self.update_memberships(alpha=0.0, p_size=0.0)

    def update_centres(self, alpha: float) -> None:
        """Move each centre to its mean under w = g(u) + alpha dP/dD (ex-scapc-product)."""
        s, linked = self.setup, self.links.linked
        pull = alpha * s.penalty.pull(self.U[linked], self.D[linked])
        wx, w = self.weighted_sums()
        if pull.any():
            wx, w = wx + pull.T @ s.X[linked], w + pull.sum(axis=0)
        np.divide(wx, w[:, None], out=self.mu, where=w[:, None] > 1e-12)  # if empty, it stays
        if s.metric != "euclidean":
            W = g(self.U, s.gamma)
            W[linked] += pull
            self.L = metric_factors(s.X, self.mu, W, s.kappa, shared=s.metric == "shared")

    def measure(self) -> Terms:
        """Bring D up to date with the centres, and return the parts of the objective."""
        s, linked = self.setup, self.links.linked
        F, squares, N = self.update_distances()
        ridge = 0.0 if self.L is None else s.kappa * np.sum(self.L**2) / len(self.L)
        P = s.penalty.value(self.U[linked], self.D[linked]) if linked.stop else 0.0
        return Terms(F.sum() + ridge, P, N, squares.sum())

    def update_memberships(self, alpha: float, p_size: Any) -> tuple[float, float]:
        """Sweep over the rows, at the cost p = p_size + alpha dP/dU (eq-scapc-linear).

        Return the largest change, and how far the raw update went outside [0, 1].
        """
        s, linked, moves = self.setup, self.links.linked, []
        first_free = linked.stop if alpha else 0
        if first_free:
            # The exact update takes a group at a time, so a row sees its partners' latest u.
            for rows in self.links.groups if s.exact else [linked]:
                p_link = alpha * s.penalty.slope(self.U[linked], self.D[linked], rows)
                moves.append(self.update_rows(rows, p_size, p_link))
        moves.append(self.update_rows(slice(first_free, len(self.U)), p_size, None))
        change, overshoot = map(max, zip(*moves, strict=True))
        return change, overshoot

    def discard_smallest(self, min_share: float) -> bool:
        """Drop the smallest cluster if it is too small and more than two remain. Say if so."""
        N = self.U.sum(axis=0)
        if len(N) <= 2 or N.min() >= min_share * len(self.U):
            return False
        keep = np.arange(len(N)) != N.argmin()
        self.mu, self.D = self.mu[keep], self.D.T[keep].T
        if self.setup.metric == "cluster" and self.L is not None:
            self.L = self.L[keep]
        # The small term gives a home to a row that belonged wholly to the dropped cluster.
        self.U = self.U.T[keep].T + 1e-12 * self.D.min(axis=1, keepdims=True) / self.D
        self.U /= self.U.sum(axis=1, keepdims=True)
        return True

    def weighted_sums(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each cluster's sum of g(u) x, and of g(u)."""
        W = g(self.U, self.setup.gamma)
        return W.T @ self.setup.X, W.sum(axis=0)

    def update_distances(self) -> np.ndarray:
        """Recompute D. Return three rows: each cluster's sum of g(u) D, of u^2 and of u."""
        s, U = self.setup, self.U
        self.D[:] = np.maximum(squared_distances(s.X, self.mu, self.L), s.floor)
        return np.sum([g(U, s.gamma) * self.D, U**2, U], axis=1)

    def update_rows(self, rows: slice, p_size: Any, p_link: Any) -> tuple[float, float]:
        """Update the memberships of some rows, as `update_memberships` does for all."""
        D, p, gamma = self.D[rows], p_size + (0 if p_link is None else p_link), self.setup.gamma
        raw = raw_update(D, p, gamma)
        U = exact_update(D, p, gamma) if self.setup.exact else raw.clip(0, 1)
        U /= U.sum(axis=1, keepdims=True)
        change = np.max(np.abs(U - self.U[rows]), initial=0)
        self.U[rows] = U
        return change, np.max(np.maximum(-raw, raw - 1), initial=0)
