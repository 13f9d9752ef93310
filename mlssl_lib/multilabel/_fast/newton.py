"""Eq. 7 by an interior-point method in NumPy, for what coordinate descent finds too hard.

Its number of steps hardly depends on the features' scales, and it needs no compiling. But a step
costs the cube of the features. See notebooks/admm_newton.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse

from mlssl_lib.multilabel._problem import Options, Problem, Solution

MAX_STEPS = 100

#: A problem whose steps take more multiplications than this is too large.
MAX_WORK = 3e10


def step_work(shape: tuple[int, ...], l: int, q: int) -> float:
    """Return about how many multiplications a step takes, for X of this shape, l rows labeled."""
    (n, d), rank = shape, min(shape)
    if n * (d + 40 * q) > 5e7:  # its arrays would pass a gigabyte
        return np.inf
    return n * rank * (q * rank + d) + q * rank**3 + (q * min(l, rank)) ** 3 / 3


class Hinges:
    """Eq. 7 as |W|^2 + sum c max(0, b - A W), with the labeled rows on the first `p` axes.

    The loss of an unlabeled cell, at t = y_hat f, is C2 max(0, 1 - t) + C2 max(0, -1 - t).
    """

    def __init__(self, problem: Problem, y_hat: np.ndarray | None) -> None:
        ranked, self.i = np.unique(problem.i, return_inverse=True)  # the rows that have pairs
        X, r, self.l = problem.X, problem.r, len(ranked)
        self.signs = y_hat if y_hat is not None and problem.C2 else np.empty((0, len(r)))
        rows = X[np.concatenate([problem.labeled[ranked], problem.unlabeled[: len(self.signs)]])]
        rows = (rows.toarray() if sparse.issparse(rows) else rows) - problem.x_bar
        self.basis, triangle = linalg.qr(rows.T, mode="economic")
        self.Z, self.p = triangle.T, min(self.l, len(triangle))
        self.k, self.m = problem.k, problem.m
        level = (self.signs * r).ravel()
        self.b = np.concatenate([1 - r[self.k] + r[self.m], 1 - level, -1 - level])
        self.c = np.concatenate([problem.c, np.full(2 * level.size, problem.C2)])

    def times(self, W: np.ndarray) -> np.ndarray:
        """Return A W."""
        f = self.Z @ W.T
        t = (self.signs * f[self.l :]).ravel()
        return np.concatenate([f[self.i, self.k] - f[self.i, self.m], t, t])

    def back(self, a: np.ndarray) -> np.ndarray:
        """Return A' a, in the shape of W."""
        pairs, cells = self._split(a)
        pull = np.vstack([np.zeros((self.l, cells.shape[1])), cells * self.signs])
        np.add.at(pull, (self.i, self.k), pairs)
        np.add.at(pull, (self.i, self.m), -pairs)
        return pull.T @ self.Z

    def solver(self, theta: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Factor 2 I + A' diag(theta) A. Only the pairs join labels, and only on `p` axes."""
        (pairs, cells), p, q = self._split(theta), self.p, self.signs.shape[1]
        Z_l, Z_u = self.Z[: self.l, :p], self.Z[self.l :]
        own = np.array([(S := Z_u * np.sqrt(w)[:, None]).T @ S for w in cells.T])
        own += 2 * np.eye(Z_u.shape[1])
        rest = np.linalg.inv(own[:, p:, p:])
        across = rest @ own[:, p:, :p]
        links = np.zeros((self.l, q, q))
        links[self.i, self.k, self.m] = links[self.i, self.m, self.k] = -pairs
        links[:, range(q), range(q)] = -links.sum(axis=2)
        joint = np.stack([(Z_l.T * links[:, v].T[:, None]) @ Z_l for v in range(q)])
        joint[range(q), range(q)] += own[:, :p, :p] - own[:, :p, p:] @ across
        factors = linalg.lu_factor(joint.swapaxes(1, 2).reshape(q * p, -1), check_finite=False)

        def solve(R: np.ndarray) -> np.ndarray:
            reduced = R[:, :p] - (R[:, None, p:] @ across)[:, 0]
            head = linalg.lu_solve(factors, reduced.ravel(), check_finite=False).reshape(q, p)
            return np.hstack([head, (rest @ R[:, p:, None] - across @ head[..., None])[..., 0]])

        return solve

    def _split(self, a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return a[: len(self.i)], a[len(self.i) :].reshape(2, *self.signs.shape).sum(axis=0)


def solve_newton(
    problem: Problem, y_hat: np.ndarray | None, start: Solution | None, options: Options
) -> Solution:
    """A `Solver` by Mehrotra's predictor and corrector, which has no use for `start`."""
    if step_work(problem.X.shape, len(problem.labeled), len(problem.r)) > MAX_WORK:
        raise ValueError("This problem is too large for solver='newton'. Use solver='cd'.")
    A = Hinges(problem, y_hat)
    W = np.zeros((len(problem.r), A.Z.shape[1]))
    # Each hinge's dual variable and its room below c; and its margin's surplus and shortfall.
    x, y = np.array([A.c, A.c]) / 2, 1 + np.maximum([-A.b, A.b], 0)
    best, least, floor = W, np.inf, 0.0
    for _ in range(MAX_STEPS):
        short, pull = A.b - A.times(W), A.back(x[0])
        if (primal := np.sum(W**2) + A.c @ np.maximum(short, 0)) < least:
            best, least = W, primal
        floor = max(floor, A.b @ x[0] - np.sum(pull**2) / 4)
        gap = (least - floor) / least if least > 0 else 0.0
        if gap <= options.gap_tol or np.vdot(x, y) < 1e-13 * least:
            break
        dW, dx, dy = _step(A, x, y, short, pull - 2 * W)
        if not np.isfinite(dW).all():
            break
        W, x, y = W + dW, x + dx, y + dy
    W = best @ A.basis.T
    b = problem.r - W @ problem.x_bar
    f = problem.X @ W.T + b
    return Solution(W, b, f[problem.labeled], f[problem.unlabeled], gap, gap <= options.gap_tol)


def _step(
    A: Hinges, x: np.ndarray, y: np.ndarray, short: np.ndarray, excess: np.ndarray
) -> list[np.ndarray]:
    """Return a step in W, x and y towards 2 W = A' x[0], y[1] - y[0] = short, and x y = 0."""
    theta = 1 / (y / x).sum(axis=0)
    solve = A.solver(theta)

    def towards(products: np.ndarray | float) -> tuple[list[np.ndarray], float]:
        aim = products / x
        push = short + aim[0] - aim[1]
        dW = solve(excess + A.back(theta * push))
        dx = np.outer([1, -1], theta * (push - A.times(dW)))
        dy = aim - y - y / x * dx
        return [dW, dx, dy], 1 / max(1, 1.01 * np.max(-dx / x), 1.01 * np.max(-dy / y))

    (_, dx, dy), length = towards(0.0)
    now, hoped = np.mean(x * y), np.mean((x + length * dx) * (y + length * dy))
    step, length = towards(now * (hoped / now) ** 3 - dx * dy)
    return [length * part for part in step]
