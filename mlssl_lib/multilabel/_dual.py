"""The state of dual coordinate descent, and the calls that hand it to the compiled kernels."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from threading import Event
from typing import Any

import numpy as np
from scipy import sparse

from mlssl_lib.multilabel import _kernels as kernels
from mlssl_lib.multilabel._base import Matrix
from mlssl_lib.multilabel._problem import Problem, Solution

#: Multiplications in one call of a kernel. Python sees Ctrl-C only between calls.
CHUNK_WORK = 100_000_000

#: A sweep with fewer multiplications than this is not worth sharing between threads.
THREAD_WORK = 10_000_000

#: The compiled loops over labels run fastest on a multiple of this many.
LANES = 16

#: The arguments of one call of a kernel.
Call = tuple[Any, ...]


class Dual:
    """The dual variables `a` and `g`, the weights that they define, and the scores of the rows."""

    def __init__(self, problem: Problem, threads: int) -> None:
        l, u, q = len(problem.labeled), len(problem.unlabeled), len(problem.r)
        n, d = problem.X.shape
        self.problem, self.threads, self.sparse = problem, threads, sparse.issparse(problem.X)
        self.rows = _pack(problem.X, problem.mean)
        self.row_work = q * (problem.X.nnz // n + 1 if self.sparse else d) + len(problem.i) // l
        self.model = self._model(np.zeros((q, d)), np.zeros(q), problem.r)
        start = np.searchsorted(problem.i, np.arange(l + 1))
        self.pairs = kernels.Pairs(start, problem.k, problem.m, problem.cost)
        self.a, self.g = np.zeros(len(problem.i)), np.zeros((u, q))
        self.labeled_scores, self.unlabeled_scores = np.tile(problem.r, (l, 1)), np.zeros((u, q))
        # The first solve has no signs, and scores the unlabeled rows only at its end.
        self.signs: np.ndarray | None = None
        self.round, self.stale = -1, True

    @property
    def n_rows(self) -> int:
        """How many rows have variables in this round."""
        return len(self.labeled_scores) + (0 if self.signs is None else len(self.signs))

    def set_signs(self, signs: np.ndarray | None) -> None:
        """Begin a CCCP round, keeping as much as possible of the last one's solution."""
        problem, old = self.problem, self.signs
        self.signs, self.round = signs if problem.C2 else None, self.round + 1
        if old is not None and signs is not None:
            for part in self._chunks(len(signs)):
                which, g = problem.unlabeled[part], self.g[part]
                kernels.flip_signs(
                    self.rows, self.model, which, old[part], signs[part], problem.C2, g
                )
            self.refresh_scores()

    def measure(self) -> tuple[float, float, float]:
        """Return Eq. 7, and the parts of the duality gap that the pairs and the hinges hold."""
        problem, f = self.problem, self.labeled_scores
        slope = 1 - (f[problem.i, problem.k] - f[problem.i, problem.m])
        ranking = problem.cost * np.maximum(slope, 0)
        hinge, hinge_gap = 0.0, 0.0
        if self.signs is not None:
            threads = self._threads_for(len(self.g))
            calls: list[list[Call]] = [
                [(self.g[part], self.signs[part], self.unlabeled_scores[part], problem.C2)]
                for part in self._chunks(len(self.g), threads)
            ]
            for loss, gap in _run(kernels.hinge_totals, calls, threads):
                hinge, hinge_gap = hinge + loss, hinge_gap + gap
        primal = np.sum(self._coef() ** 2) + ranking.sum() + hinge
        return primal, np.sum(ranking - self.a * slope), max(hinge_gap, 0.0)

    def solution(self, gap: float, converged: bool) -> Solution:
        if self.stale:
            self._score(self.problem.unlabeled, self.unlabeled_scores)
            self.stale = False
        coef = np.array(self._coef(), order="C")
        intercept = self.problem.r - coef @ self.problem.mean
        return Solution(
            coef, intercept, self.labeled_scores, self.unlabeled_scores, gap, converged, self
        )

    def refresh_scores(self) -> None:
        self._score(self.problem.labeled, self.labeled_scores)
        self.stale = self.signs is None
        if not self.stale:
            self._score(self.problem.unlabeled, self.unlabeled_scores)

    def sweep_pairs(
        self, awake: np.ndarray, slack: float, order: np.ndarray, keep: np.ndarray
    ) -> list[Any]:
        fixed = (self.rows, self.model, self.problem.labeled, self.pairs, self.a, awake, slack)
        return [
            kernels.sweep_pairs(*fixed, order[part], keep[part])
            for part in self._chunks(len(order))
        ]

    def sweep_hinges(
        self, awake: np.ndarray, slack: float, order: np.ndarray, keep: np.ndarray
    ) -> list[Any]:
        """A step in g moves one label's weights, so each thread takes a block of the labels."""
        q = len(self.model.b)
        count = min(self._threads_for(len(order)), q)
        blocks = [slice(q * t // count, q * (t + 1) // count) for t in range(count)]
        whole = self._p(self.model), self.model.s, self.model.b
        models = [self.model]
        if count > 1:  # copies, so that no two threads write to one cache line
            models = [self._model(*(array[block] for array in whole)) for block in blocks]
        fixed = (self.problem.unlabeled, self.signs, self.problem.C2, self.g, awake, slack)
        parts, queues = self._chunks(len(order), count), []
        for t, (model, block) in enumerate(zip(models, blocks, strict=True)):
            first = len(parts) * t // count  # each starts on different rows, for the same reason
            queues.append(
                [
                    (self.rows, model, block.start, *fixed, order[part], keep[part])
                    for part in parts[first:] + parts[:first]
                ]
            )
        results = _run(kernels.sweep_hinges, queues, count)
        if count > 1:
            for block, model in zip(blocks, models, strict=True):
                for array, copy in zip(whole, (self._p(model), model.s, model.b), strict=True):
                    array[block] = copy
        return results

    def _score(self, which: np.ndarray, out: np.ndarray) -> None:
        threads = self._threads_for(len(which))
        calls: list[list[Call]] = [
            [(self.rows, self.model, which[part], out[part])]
            for part in self._chunks(len(which), threads)
        ]
        _run(kernels.score_rows, calls, threads)

    def _model(self, p: np.ndarray, s: np.ndarray, b: np.ndarray) -> kernels.Model:
        """Copy (q, d) weights into the layout that the kernels want."""
        q, d = p.shape
        room = _aligned_zeros(d, -(-q // LANES) * LANES) if self.sparse else np.zeros((q, d))
        model = kernels.Model(room, s.copy(), b.copy())
        self._p(model)[:] = p
        return model

    def _p(self, model: kernels.Model) -> np.ndarray:
        """A (q, d) view of `model.p`."""
        return model.p.T[: len(model.b)] if self.sparse else model.p

    def _coef(self) -> np.ndarray:
        p = self._p(self.model)
        return p - np.outer(self.problem.mean, self.model.s).T if self.sparse else p

    def _threads_for(self, n_rows: int) -> int:
        return self.threads if n_rows * self.row_work >= THREAD_WORK else 1

    def _chunks(self, n_rows: int, at_least: int = 1) -> list[slice]:
        size = max(1, min(CHUNK_WORK // self.row_work, -(-n_rows // at_least)))
        return [slice(start, start + size) for start in range(0, n_rows, size)]


def _aligned_zeros(rows: int, columns: int) -> np.ndarray:
    """Zeros that begin on a 64-byte cache line, so that a row spans no more lines than it must."""
    spare = np.zeros(rows * columns + 8)
    return spare[-spare.ctypes.data % 64 // 8 :][: rows * columns].reshape(rows, columns)


def _run(function: Callable[..., Any], queues: list[list[Call]], threads: int) -> list[Any]:
    """Make the calls of each queue in turn, and different queues side by side."""
    stop = Event()

    def work(queue: list[Call]) -> list[Any]:
        return [function(*arguments) for arguments in queue if not stop.is_set()]

    if threads == 1:
        return list(chain(*map(work, queues)))
    with ThreadPoolExecutor(threads) as pool:
        try:
            return list(chain(*pool.map(work, queues)))
        finally:  # after Ctrl-C, each thread ends with the call that it is in
            stop.set()


def _pack(X: Matrix, mean: np.ndarray) -> kernels.Rows:
    """Lay X out for the kernels. Dense rows are centred in a copy; sparse rows stay as they are."""
    if sparse.issparse(X):
        if not X.has_canonical_format:  # a repeated entry would spoil the norms
            X = X.copy()
            X.sum_duplicates()
        # Unsigned indices spare numba a test for negative ones.
        csr = X.data, X.indices.view(f"u{X.indices.itemsize}"), X.indptr.astype(np.int64)
        own, dot_mean = np.zeros((2, X.shape[0]))
        kernels.sparse_products(*csr, mean, own, dot_mean)
        dense, mean_sq = np.empty((0, 0)), float(mean @ mean)
        norm_sq = np.maximum(own - 2 * dot_mean + mean_sq, 1e-14 * own)
    else:
        csr = np.empty(0), np.empty(0, np.uint32), np.empty(0, np.int64)
        dense, dot_mean, mean_sq = np.subtract(X, mean, order="C"), np.empty(0), 0.0
        norm_sq = np.einsum("ij,ij->i", dense, dense)
    if not np.isfinite(norm_sq).all():
        raise ValueError("X holds values too large to square. Scale the features.")
    # A row at the mean has no curvature. With this floor, its step runs to a bound.
    return kernels.Rows(dense, *csr, dot_mean, mean_sq, np.maximum(norm_sq, 1e-100))
