"""FCM, CA, AFCC and SCAPC: each adds a term to the objective before it, or changes one."""

from math import exp
from typing import Any, Self

from mlssl_lib._utils.settings import COUNT, NON_NEGATIVE, POSITIVE, SHARE, one_of
from mlssl_lib.clustering._docs import documented
from mlssl_lib.clustering._loop import FuzzyFamily
from mlssl_lib.clustering._penalty import DistancePenalty, Links, Penalty
from mlssl_lib.clustering._steps import Terms


@documented
class FuzzyCMeans(FuzzyFamily):
    r"""Fuzzy c-means (Bezdek, 1981), with the fuzzifier m = 2.

    It minimises :math:`F = \sum_{ik} u_{ik}^2 d_{ik}^2`, where each row's memberships are
    non-negative and sum to 1. It needs scaled features. See :doc:`/notebooks/fuzzy_c_means`.

    Parameters
    ----------
    n_clusters : int, default=2
        The number of clusters.
    $fuzzy

    Examples
    --------
    >>> from mlssl_lib.clustering import FuzzyCMeans
    >>> model = FuzzyCMeans(2, init=[[0], [9]]).fit([[0], [1], [8], [9]])
    >>> model.predict_proba([[0.5], [3.5]]).round(2)
    array([[1.  , 0.  ],
           [0.74, 0.26]])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        sharpness: float = 0.0,
        metric: str = "euclidean",
        ridge: float = 0.05,
        init: Any = "k-means++",
        n_init: int | None = None,
        max_iter: int = 300,
        tol: float = 1e-4,
        solver: str = "fast",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.sharpness = sharpness
        self.metric = metric
        self.ridge = ridge
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state


@documented
class CompetitiveAgglomeration(FuzzyFamily):
    r"""Competitive agglomeration (Frigui and Krishnapuram, 1997), which finds the cluster count.

    It minimises :math:`F - \beta \sum_k N_k^2`, where :math:`N_k = \sum_i u_{ik}` and
    :math:`\beta = \eta_0 e^{-|t - t_0| / \tau} F / \sum_k N_k^2` (Eqs. 1 and 3 of Gao and Wu,
    2011). Large clusters take membership from small ones, which are then discarded, one an
    iteration, down to two. It needs scaled features.
    See :doc:`/notebooks/competitive_agglomeration`.

    The defaults are ours. The published :math:`\beta` only decays, which is ``t0=0``.

    Parameters
    ----------
    $competition
    $fuzzy

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from mlssl_lib.clustering import CompetitiveAgglomeration
    >>> X, _ = make_blobs(200, centers=[[0, 0], [8, 0], [0, 8], [8, 8]], random_state=0)
    >>> CompetitiveAgglomeration(random_state=0).fit(X).n_clusters_
    4
    """

    _rules = FuzzyFamily._rules | {
        "n_clusters": COUNT.or_none(),
        "max_clusters": COUNT,
        "eta0": NON_NEGATIVE,
        "t0": NON_NEGATIVE,
        "tau": POSITIVE,
        "min_share": SHARE,
        "update": one_of("exact", "clip"),
    }

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        max_clusters: int = 20,
        eta0: float = 1.7,
        t0: float = 30,
        tau: float = 30,
        min_share: float = 0.05,
        update: str = "exact",
        sharpness: float = 0.0,
        metric: str = "euclidean",
        ridge: float = 0.05,
        init: Any = "k-means++",
        n_init: int | None = None,
        max_iter: int = 300,
        tol: float = 1e-4,
        solver: str = "fast",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.eta0 = eta0
        self.t0 = t0
        self.tau = tau
        self.min_share = min_share
        self.update = update
        self.sharpness = sharpness
        self.metric = metric
        self.ridge = ridge
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.solver = solver
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _eta(self, t: int, K: int) -> float:
        decay = exp(-abs(t - self.t0) / self.tau)
        over = K <= 2 or (t > self.t0 and decay < 0.01)
        return 0.0 if over else self.eta0 * decay

    def _weights(self, terms: Terms, eta: float, links: Links) -> tuple[float, float]:
        return 0.0, eta * terms.F / (terms.N @ terms.N)  # Eq. 3


class _WithPairs(CompetitiveAgglomeration):
    def fit(self, X: Any, y: Any = None, *, must_link: Any = None, cannot_link: Any = None) -> Self:
        """Cluster the rows of X, with a penalty for each broken pair.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
            The rows.
        y : None
            Ignored.
        must_link, cannot_link : array-like of shape (m, 2), optional
            The 0-based positions of rows that belong together, and of rows that belong apart.
        """
        return self._fit(X, y, must_link, cannot_link)


@documented
class AFCC(_WithPairs):
    r"""Competitive agglomeration with pairs (Grira, Crucianu and Boujemaa, 2008).

    It minimises :math:`F + \alpha P - \beta \sum_k N_k^2`. The penalty P adds up
    :math:`u_{ik} u_{jl}` over the assignments that would break a pair (i, j). For M pairs,
    :math:`\alpha = n F / (M \sum_{ik} u_{ik}^2)` is recomputed at every iteration (Eqs. 4 to 6
    of Gao and Wu, 2011). It needs scaled features. See :doc:`/notebooks/afcc`.

    The defaults are ours, and so is the exact update. This class does not choose which pairs to
    ask about, as the published method does: for that, see :func:`suggest_pairs`.

    Parameters
    ----------
    $competition
    $fuzzy

    Examples
    --------
    >>> from mlssl_lib.clustering import AFCC
    >>> X = [[0], [1], [2.4], [4], [5]]
    >>> AFCC(2, init=[[0], [5]]).fit(X).labels_
    array([0, 0, 0, 1, 1])
    >>> AFCC(2, init=[[0], [5]]).fit(X, must_link=[(2, 3)]).labels_
    array([0, 0, 1, 1, 1])
    """

    def _weights(self, terms: Terms, eta: float, links: Links) -> tuple[float, float]:
        (F, P, N, squares), n, M = terms, len(links.order), links.n_pairs
        alpha = n * F / (M * squares) if M else 0.0  # Eq. 5
        return alpha, eta * (F + alpha * P) / (N @ N)  # Eq. 6


@documented
class SCAPC(_WithPairs):
    r"""A reconstruction of SCAPC: competitive agglomeration with a penalty in the fit's units.

    Only the first two pages of Gao and Wu (2011) could be had, and they end before its
    objective. **The equations, defaults and results here are ours, not the authors'.**

    It minimises :math:`F + \alpha \overline{d^2} P - \beta \sum_k N_k^2`. P is the expected number
    of broken pairs, as in :class:`AFCC`. Its unit is the fit's mean squared distance,
    :math:`\overline{d^2} = F / \sum_{ik} u_{ik}^2`, which is recomputed at every iteration.
    It needs scaled features. See :doc:`/notebooks/scapc`.

    Parameters
    ----------
    alpha : float, default=2
        What a broken pair costs, in mean squared distances: a pure number, whatever the units of
        X. ``history_["alpha"]`` holds the whole weight of P, with its unit.
    penalty : {"mean", "product"}, default="mean"
        "product" has no common unit, and adds up :math:`(u_{ik} d_{ik}) (u_{jl} d_{jl})` over the
        assignments that would break a pair (i, j). It was less accurate in our tests, but with
        `n_clusters` given its objective never rises from the first iteration to the last.
    $competition
    $fuzzy

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.preprocessing import scale
    >>> from mlssl_lib.clustering import SCAPC, draw_pairs
    >>> X, classes = load_wine(return_X_y=True)
    >>> must, cannot = draw_pairs(classes, 100, random_state=0)
    >>> SCAPC(random_state=0).fit(scale(X), must_link=must, cannot_link=cannot).n_clusters_
    3
    """

    _rules = CompetitiveAgglomeration._rules | {
        "alpha": NON_NEGATIVE,
        "penalty": one_of("mean", "product"),
    }

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        alpha: float = 2.0,
        penalty: str = "mean",
        max_clusters: int = 20,
        eta0: float = 1.7,
        t0: float = 30,
        tau: float = 30,
        min_share: float = 0.05,
        update: str = "exact",
        sharpness: float = 0.0,
        metric: str = "euclidean",
        ridge: float = 0.05,
        init: Any = "k-means++",
        n_init: int | None = None,
        max_iter: int = 300,
        tol: float = 1e-4,
        solver: str = "fast",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_clusters,
            max_clusters=max_clusters,
            eta0=eta0,
            t0=t0,
            tau=tau,
            min_share=min_share,
            update=update,
            sharpness=sharpness,
            metric=metric,
            ridge=ridge,
            init=init,
            n_init=n_init,
            max_iter=max_iter,
            tol=tol,
            solver=solver,
            n_jobs=n_jobs,
            verbose=verbose,
            random_state=random_state,
        )
        self.alpha = alpha
        self.penalty = penalty

    def _make_penalty(self, links: Links) -> Penalty:
        return DistancePenalty(links) if self.penalty == "product" else Penalty(links)

    def _weights(self, terms: Terms, eta: float, links: Links) -> tuple[float, float]:
        _, beta = super()._weights(terms, eta, links)
        unit = terms.F / terms.squares if self.penalty == "mean" else 1.0  # eq-scapc-unit
        return self.alpha * unit, beta
