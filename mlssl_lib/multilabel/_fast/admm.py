"""Eq. 7 by ADMM, for long rows such as z-scores, on which the sweeps of the hinges crawl.

The unlabeled scores get a copy. One step fits the weights to that copy and to the pairs, and the
other moves the copy downhill on the hinges. See notebooks/admm_newton.
"""

from copy import copy

import numpy as np
from scipy import linalg, sparse

from mlssl_lib.multilabel._fast import kernels
from mlssl_lib.multilabel._fast.dual import Dual
from mlssl_lib.multilabel._problem import Options, Problem, Solution

#: The pull between the scores and their copy, in units of C2, and how far the copy overshoots.
RHO, OVERSHOOT = 1.5, 1.8

MAX_STEPS, CHECK_EVERY = 400, 2

#: The most sweeps of the pairs in one step.
PAIR_SWEEPS = 10

#: A round that is sure to be followed by another may stop at this many times the gap asked for.
EARLY = 30


def suits(problem: Problem) -> bool:
    """Say whether a matrix of features by features, and a twin of each score, are affordable."""
    (n, d), size = problem.X.shape, problem.X.size  # of a sparse matrix, its non-zeros
    return d * d <= 4 * size and size * d + d**3 <= 3e10 and n * len(problem.r) <= 5e6


class Whitening:
    """M = I + rho Z_u' Z_u / 2, inverted once for all labels, steps and rounds.

    With M in the place of I, the pairs form a rank-SVM on the rows Z_l H, which is `ranking`.
    """

    def __init__(self, problem: Problem) -> None:
        X_l, X_u, mean = problem.X[problem.labeled], problem.X[problem.unlabeled], problem.x_bar
        if sparse.issparse(X_u):  # sparse rows are never centred
            X_l = X_l.toarray()
            spread = (X_u.T @ X_u).toarray() - X_u.shape[0] * np.outer(mean, mean)
        else:
            X_u -= mean
            spread = X_u.T @ X_u
        self.Z_l, self.M = X_l - mean, np.eye(len(mean)) + RHO * problem.C2 / 2 * spread
        root = linalg.lapack.dtrtri(linalg.cholesky(self.M, lower=True), lower=True)[0]
        Q, R = linalg.qr(root @ self.Z_l.T, mode="economic")
        self.inverse, self.H = root.T @ root, root.T @ Q
        self.ranking = ranking = copy(problem)
        ranking.X, ranking.x_bar = R.T, np.zeros(len(R))
        ranking.labeled, ranking.unlabeled = np.arange(len(self.Z_l)), problem.unlabeled[:0]


def solve_admm(dual: Dual, start: Solution, options: Options) -> Solution | None:
    """Go on from `dual` and the model of `start`, and leave `dual` at the variables reached.

    Return None if the gap is still open after MAX_STEPS.
    """
    assert dual.y_hat is not None
    problem, white, signs = dual.problem, dual.whitening, dual.y_hat
    C2, r = problem.C2, problem.r
    pairs = Dual(white.ranking, None, None, 1)
    pairs.move_to(dual.a, problem.unlabeled[:0], dual.g[:0])
    a, V, order = pairs.a, pairs.weights.p, np.arange(len(problem.labeled))
    twin = signs * start.unlabeled_scores
    # M W is the sum of three pulls: of the pairs, of g, and of the springs.
    of_g, springs = dual.coef() - problem.pulls(a).T @ white.Z_l, start.W @ white.M - start.W
    primal, shift, solution = 0.0, np.zeros_like(V), None
    for step in range(1, MAX_STEPS + 1):
        V -= shift
        V += (shift := (of_g + springs) @ white.H)
        awake, keep = np.ones(len(a), dtype=bool), np.ones(len(order), dtype=bool)
        goal = 0.3 * options.gap_tol * primal
        pairs.sweep_pairs(awake, np.inf, order, keep, goal, PAIR_SWEEPS, options.rng)
        implied = problem.pulls(a).T @ white.Z_l + of_g
        W = (implied + springs) @ white.inverse

        # Every twin moves, but few g do. At twins equal to the scores the springs would pull with
        # M W - W, which is springs + implied - W, so their new pull needs no pass over the rows.
        moved = dual.step_twins(W, twin, RHO * C2, OVERSHOOT)
        springs = springs + OVERSHOOT * (implied - W) + moved
        of_g, implied = of_g + moved, implied + moved
        if step % CHECK_EVERY:
            continue

        # Any weights bound the optimum from above, and any a and g in their boxes from below.
        f_l, f = white.Z_l @ W.T + r, dual.unlabeled_scores
        hinge, hinge_gap = kernels.hinge_totals(dual.g, signs, f, C2)
        slope = problem.shortfalls(f_l)
        ranking = problem.c @ np.maximum(slope, 0)
        primal = np.sum(W**2) + ranking + hinge
        excess = np.sum((W - implied) ** 2) + ranking - a @ slope + hinge_gap
        gap = max(excess, 0) / primal if primal > 0 else 0.0
        options.report(dual.round, primal, gap)
        followed = primal < options.enough and ((f > 0) != (signs > 0)).any(where=problem.unknown)
        if gap <= options.gap_tol * (EARLY if followed else 1):
            solution = Solution(W, r - W @ problem.x_bar, f_l, f, gap, True, dual)
            break
    dual.a[:] = a
    dual.set_coef(implied)
    return solution
