"""The steps of the fuzzy loop in plain NumPy, as the book derives them.

`_kernels` holds a tuned version of each, which the tests compare with the one here. ``U`` holds
memberships and ``D`` squared distances, both of shape (n, K).
"""

from typing import Any

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances


def fuzzify(U: np.ndarray, sharpness: float) -> np.ndarray:
    """Return g(u) = (1 - gamma) u^2 + gamma u, the weight of a squared distance in F."""
    return (1 - sharpness) * U**2 + sharpness * U


def weighted_sums(X: Any, W: np.ndarray) -> np.ndarray:
    """Return for each cluster the sum of w x and, in a last column, the sum of w.

    A centre is the one divided by the other.
    """
    return np.column_stack([W.T @ X, W.sum(axis=0)])


def distances(X: Any, centres: np.ndarray, factors: np.ndarray | None = None) -> np.ndarray:
    """Return D. The metric is A = L L', with one factor L in all or one for each cluster."""
    if factors is None:
        return euclidean_distances(X, centres, squared=True)
    columns = [
        np.square((X - centre) @ L).sum(axis=1)
        for centre, L in zip(centres, _each(factors, len(centres)), strict=True)
    ]
    return np.array(columns).T


def _each(factors: np.ndarray, n_clusters: int) -> np.ndarray:
    return np.broadcast_to(factors, (n_clusters, *factors.shape[1:]))


def memberships(D: np.ndarray, price: Any = 0.0, sharpness: float = 0.0) -> np.ndarray:
    """Minimise sum_k g(u_k) D_k + price_k u_k over the simplex, for every row."""
    h = 1 / (2 * (1 - sharpness) * D)
    b = sharpness * D + price
    b = b - np.take_along_axis(b, D.argmin(axis=1)[:, None], axis=1)  # limits rounding error
    while True:
        level = (1 + np.sum(h * b, axis=1, keepdims=True)) / h.sum(axis=1, keepdims=True)
        U = h * (level - b)
        if not (U < 0).any():
            return np.abs(U) / U.sum(axis=1, keepdims=True)
        h[U < 0] = 0


def metric_factors(
    X: np.ndarray, centres: np.ndarray, W: np.ndarray, kappa: float, shared: bool
) -> np.ndarray:
    """Return the L of the A = L L' that minimises trace(A S) subject to det A = 1.

    S is the scatter about the centres, weighted by W, plus a ridge of `kappa` in all.
    """
    S = np.array([(w * (X - mu).T) @ (X - mu) for mu, w in zip(centres, W.T, strict=True)])
    if shared:
        S = S.sum(axis=0, keepdims=True)
    values, vectors = np.linalg.eigh(S)
    logs = np.log(np.maximum(values, 0) + kappa / len(S))
    return vectors * np.exp((logs.mean(axis=1, keepdims=True) - logs) / 2)[:, None, :]
