"""The scikit-learn side of the fuzzy family: check, run the loop from each start, store."""

import warnings
from statistics import mode
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import effective_n_jobs
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state
from tqdm import trange

from mlssl_lib._settings import COUNT, NON_NEGATIVE, POSITIVE, SHARE, THREADS, one_of
from mlssl_lib.clustering import _steps
from mlssl_lib.clustering._base import Clusterer, centred, one_thread, seed_centres
from mlssl_lib.clustering._links import Links
from mlssl_lib.clustering._loop import Competition, Step, descend
from mlssl_lib.clustering._pairs import check_soft_pairs
from mlssl_lib.clustering._partition import FLOOR, Partition, Problem, Terms
from mlssl_lib.clustering._penalty import Penalty
from mlssl_lib.clustering._threads import row_threads


class _Run(NamedTuple):
    partition: Partition
    history: list[Step]
    converged: bool
    objective: float


class FuzzyFamily(Clusterer):
    """A member states its `_penalty`, its `_weights` and its `_competition`."""

    _rules = {
        "n_clusters": COUNT,
        "sharpness": SHARE,
        "metric": one_of("euclidean", "shared", "cluster"),
        "ridge": POSITIVE,
        "n_init": COUNT.or_none(),
        "max_iter": COUNT,
        "tol": NON_NEGATIVE,
        "n_jobs": THREADS,
    }
    _penalty: type[Penalty] = Penalty

    sharpness: float
    metric: str
    ridge: float
    update: str = "exact"
    max_clusters: int
    init: Any
    n_init: int | None
    max_iter: int
    tol: float
    n_jobs: int | None
    verbose: bool
    random_state: Any

    def _weights(self, terms: Terms, eta: float, links: Links) -> tuple[float, float]:
        """Return alpha and beta for the next sweep."""
        return 0.0, 0.0

    def _competition(self) -> Competition | None:
        return None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.metric == "euclidean"
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X, an array, data frame or sparse matrix. `y` is ignored."""
        return self._fit(X, y, None, None)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the memberships of new rows, which feel neither pairs nor competition."""
        X = self._check_predict(X)
        centres = self.cluster_centers_
        if not sparse.issparse(X):
            X, centres = X - centres[0], centres - centres[0]
        D = np.maximum(_steps.distances(X, centres, self._factors), self._floor)
        return _steps.memberships(D, sharpness=self.sharpness)

    def predict(self, X: Any) -> np.ndarray:
        """Return the nearest cluster of each row. For a row in a pair, see ``labels_``."""
        return self.predict_proba(X).argmax(axis=1)

    def _validate(self, X: Any, reset: bool) -> Any:
        if sparse.issparse(X) and self.metric != "euclidean":
            raise ValueError(
                f"metric={self.metric!r} needs dense X. Reduce sparse X with TruncatedSVD first."
            )
        return super()._validate(X, reset)

    def _fit(self, X: Any, y: Any, must_link: Any, cannot_link: Any) -> Self:
        X = self._check_fit(X, y)
        links = Links(check_soft_pairs(must_link, cannot_link, X.shape[0]), X.shape[0])
        X, origin, variance = centred(X)
        n_threads = effective_n_jobs(self.n_jobs or 1)
        with one_thread(), row_threads(X.shape[0], n_threads) as over_rows:
            starts = self._starts(X, origin)
            if links.n_pairs:
                X = X[links.order] if sparse.issparse(X) else np.asfortranarray(X[links.order])
            settings = float(self.sharpness), self.metric, self.ridge, self.update == "exact"
            problem = Problem(X, variance, self._penalty(links), *settings, over_rows)
            best = self._best_run(problem, starts)

        self.membership_ = best.partition.U[links.position]
        self.labels_ = self.membership_.argmax(axis=1)
        self.cluster_centers_ = best.partition.centres + origin
        self.n_clusters_ = len(self.cluster_centers_)
        self.objective_, self.n_iter_ = best.objective, len(best.history)
        columns = map(np.array, zip(*best.history, strict=True))
        self.history_ = dict(zip(Step._fields, columns, strict=True))
        self._factors, self._floor = best.partition.factors, FLOOR * variance
        self.metric_ = None if self._factors is None else self._factors @ self._factors.mT
        self._warn(best.converged)
        return self

    def _starts(self, X: Any, origin: np.ndarray) -> list[np.ndarray]:
        if not isinstance(self.init, str):
            centres = check_array(self.init, dtype=np.float64, input_name="init")
            if centres.shape != (shape := (self.n_clusters or len(centres), X.shape[1])):
                raise ValueError(f"init must have shape {shape}, not {centres.shape}.")
            return [centres - origin]
        if self.init != "k-means++":
            raise ValueError(f"init must be 'k-means++' or an array of centres, not {self.init!r}.")
        rng = check_random_state(self.random_state)
        if self.n_clusters is not None:
            return [seed_centres(X, self.n_clusters, rng) for _ in range(self.n_init or 5)]
        count = min(self.max_clusters, X.shape[0], max(2, X.shape[0] // 3))
        starts = [seed_centres(X, count, rng) for _ in range(self.n_init or 1)]
        # Equal centres would never part, and with equal sizes neither could win.
        return [np.array(list({mu.tobytes(): mu for mu in start}.values())) for start in starts]

    def _best_run(self, problem: Problem, starts: list[np.ndarray]) -> _Run:
        """Of the runs that end with the commonest number of clusters, keep the lowest J."""

        def weights(terms: Terms, eta: float) -> tuple[float, float]:
            return self._weights(terms, eta, problem.penalty.links)

        best: dict[int, _Run] = {}
        counts = []
        for number, centres in enumerate(starts, start=1):
            partition = Partition(problem, centres)
            title = f"{type(self).__name__}, start {number} of {len(starts)}"
            with trange(self.max_iter, desc=title, disable=not self.verbose) as steps:
                history, settled = descend(partition, weights, self._competition(), steps, self.tol)
            terms = partition.measure()
            objective = float(terms.objective(*weights(terms, 0.0)))
            counts.append(count := len(partition.centres))
            if count not in best or objective < best[count].objective:
                best[count] = _Run(partition, history, settled, objective)
        return best[mode(counts)]

    def _warn(self, converged: bool) -> None:
        if not converged:
            remedy = "Use update='exact'" if self.update == "clip" else "Raise max_iter or tol"
            warnings.warn(
                f"{type(self).__name__} had not settled after max_iter={self.max_iter} "
                f"iterations. {remedy}.",
                ConvergenceWarning,
                stacklevel=4,
            )
        typical = np.median(self.membership_[:: 1 + len(self.labels_) // 1000].max(axis=1))
        if self.n_clusters_ > 1 and typical < 1.02 / self.n_clusters_:
            warnings.warn(
                f"The centres have merged: most rows belong equally to all {self.n_clusters_} "
                "clusters. If X has many features, raise sharpness (try sharpness=0.8) or reduce "
                "the dimension; if its rows are all alike, it has only one cluster.",
                ConvergenceWarning,
                stacklevel=4,
            )
