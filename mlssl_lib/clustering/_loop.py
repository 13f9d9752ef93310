"""The one loop behind FCM, CA, AFCC and SCAPC, and the `fit` around it. It minimises

    J = F + alpha P - beta sum_k N_k^2      (Eq. 4 of Gao and Wu, 2011).

The four methods differ only in their penalty P and in how they set alpha and beta.
"""

import warnings
from statistics import mode
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import effective_n_jobs
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state
from tqdm import trange

from mlssl_lib._utils.settings import COUNT, NON_NEGATIVE, POSITIVE, SHARE, THREADS, one_of
from mlssl_lib.clustering._base import Clusterer, centred, one_thread, seed_centres
from mlssl_lib.clustering._fast.partition import FastPartition
from mlssl_lib.clustering._pairs.lists import check_soft_pairs
from mlssl_lib.clustering._penalty import Links, Penalty
from mlssl_lib.clustering._steps import Partition, Setup, Terms, exact_update, squared_distances

#: Plain FCM steps come first, since a row that sits on a starting centre would pin it there.
WARM_UP = 5

#: No squared distance is less than this share of the total variance.
FLOOR = 1e-12

SOLVERS = {"fast": FastPartition, "plain": Partition}

#: What is recorded of each iteration: the state that its sweep started from, and its overshoot.
HISTORY = ("objective", "fit", "penalty", "competition", "alpha", "beta", "n_clusters", "overshoot")


class Descent(NamedTuple):
    """Where one start ended, with J there (less the competition), and how it got there."""

    partition: Partition
    objective: float
    history: list[Any]
    settled: bool


class FuzzyFamily(Clusterer):
    """A member states its `_make_penalty`, its `_weights` and its schedule `_eta`."""

    _rules = {
        "n_clusters": COUNT,
        "sharpness": SHARE,
        "metric": one_of("euclidean", "shared", "cluster"),
        "ridge": POSITIVE,
        "n_init": COUNT.or_none(),
        "max_iter": COUNT,
        "tol": NON_NEGATIVE,
        "solver": one_of(*SOLVERS),
        "n_jobs": THREADS,
    }

    sharpness: float
    metric: str
    ridge: float
    update: str = "exact"
    max_clusters: int
    min_share: float
    init: Any
    n_init: int | None
    max_iter: int
    tol: float
    solver: str
    n_jobs: int | None
    verbose: bool
    random_state: Any

    def _descend(self, partition: Partition, iterations: Any) -> Descent:
        """Update the centres and the memberships in turn, until they settle."""
        competing, links = self.n_clusters is None, partition.links
        for _ in range(WARM_UP if competing or links.n_pairs else 0):
            partition.update_centres(alpha=0.0)
            partition.update_distances()
            partition.update_memberships(alpha=0.0, p_size=0.0)

        history, alpha = [], 0.0
        for t in iterations:
            partition.update_centres(alpha)
            F, P, N, _ = terms = partition.measure()
            eta = self._eta(t, len(N)) if competing else 0.0
            alpha, beta = self._weights(terms, eta, links)
            change, overshoot = partition.update_memberships(alpha, p_size=-2 * beta * N)
            discarded = competing and partition.discard_smallest(self.min_share)

            history.append((terms.J(alpha, beta), F, P, N @ N, alpha, beta, len(N), overshoot))
            if settled := change < self.tol and eta == 0 and not discarded:
                break
        terms = partition.measure()
        objective = float(terms.J(*self._weights(terms, 0.0, links)))
        return Descent(partition, objective, history, settled)

    def _make_penalty(self, links: Links) -> Penalty:
        """Return the P of these pairs."""
        return Penalty(links)

    def _eta(self, t: int, K: int) -> float:
        """Return how hard K clusters compete at iteration t."""
        return 0.0

    def _weights(self, terms: Terms, eta: float, links: Links) -> tuple[float, float]:
        """Return alpha and beta for the next sweep."""
        return 0.0, 0.0

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X, an array, data frame or sparse matrix. `y` is ignored."""
        return self._fit(X, y, None, None)

    def _fit(self, X: Any, y: Any, must_link: Any, cannot_link: Any) -> Self:
        X = self._check_fit(X, y)
        n, d = X.shape
        links = Links(check_soft_pairs(must_link, cannot_link, n), n)
        X, origin, variance = centred(X)
        with one_thread():
            starts = self._starts(X, origin)
            if links.n_pairs:
                X = X[links.order] if sparse.issparse(X) else np.asfortranarray(X[links.order])
            setup = Setup(
                X,
                self._make_penalty(links),
                floor=FLOOR * variance,
                gamma=float(self.sharpness),
                exact=self.update == "exact",
                metric=self.metric,
                kappa=self.ridge * n * variance / d,
                n_threads=effective_n_jobs(self.n_jobs or 1),
            )
            end, self.objective_, history, settled = self._best_descent(setup, starts)

        self.membership_ = end.U[links.position]
        self.labels_ = self.membership_.argmax(axis=1)
        self.cluster_centers_, self.n_clusters_ = end.mu + origin, len(end.mu)
        self.metric_ = None if end.L is None else end.L @ end.L.mT
        self.history_ = dict(zip(HISTORY, map(np.array, zip(*history, strict=True)), strict=True))
        self.n_iter_, self._L, self._floor = len(history), end.L, setup.floor
        self._warn(settled)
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

    def _best_descent(self, setup: Setup, starts: list[np.ndarray]) -> Descent:
        """Of the starts that end with the commonest number of clusters, keep the lowest J."""
        best: dict[int, Descent] = {}
        counts = []
        for number, mu in enumerate(starts, start=1):
            title = f"{type(self).__name__}, start {number} of {len(starts)}"
            with trange(self.max_iter, desc=title, disable=not self.verbose) as iterations:
                descent = self._descend(SOLVERS[self.solver](setup, mu), iterations)
            counts.append(K := len(descent.partition.mu))
            if K not in best or descent.objective < best[K].objective:
                best[K] = descent
        return best[mode(counts)]

    def _warn(self, settled: bool) -> None:
        if not settled:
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

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the memberships of new rows, which feel neither pairs nor competition."""
        X, mu = self._check_predict(X), self.cluster_centers_
        if not sparse.issparse(X):
            X, mu = X - mu[0], mu - mu[0]
        D = np.maximum(squared_distances(X, mu, self._L), self._floor)
        return exact_update(D, 0.0, self.sharpness)

    def predict(self, X: Any) -> np.ndarray:
        """Return the nearest cluster of each row. For a row in a pair, see ``labels_``."""
        return self.predict_proba(X).argmax(axis=1)

    def _validate(self, X: Any, reset: bool) -> Any:
        if sparse.issparse(X) and self.metric != "euclidean":
            raise ValueError(
                f"metric={self.metric!r} needs dense X. Reduce sparse X with TruncatedSVD first."
            )
        return super()._validate(X, reset)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self.metric == "euclidean"
        return tags
