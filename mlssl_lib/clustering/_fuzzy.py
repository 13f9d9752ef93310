"""FCM, CA, AFCC and SCAPC: each adds a term to the objective before it, or changes one."""

from typing import Any, Self

from mlssl_lib._settings import COUNT, NON_NEGATIVE, POSITIVE, SHARE, one_of
from mlssl_lib.clustering._family import FuzzyFamily
from mlssl_lib.clustering._links import Links
from mlssl_lib.clustering._loop import Competition
from mlssl_lib.clustering._partition import Terms
from mlssl_lib.clustering._penalty import DistancePenalty


class FuzzyCMeans(FuzzyFamily):
    r"""Fuzzy c-means (Bezdek, 1981), with the fuzzifier m = 2.

    It minimises :math:`F = \sum_{ik} u_{ik}^2 d_{ik}^2`, where each row's memberships are
    non-negative and sum to 1.

    Parameters
    ----------
    n_clusters : int, default=2
        The number of clusters.
    sharpness : float in [0, 1), default=0
        The :math:`\gamma` that replaces :math:`u^2` by :math:`(1-\gamma) u^2 + \gamma u`. Above
        0, far clusters get a membership of exactly 0. Try 0.8 when X has many features.
    metric : {"euclidean", "shared", "cluster"}, default="euclidean"
        Whether to learn a Mahalanobis distance, for all clusters or for each. A learned metric
        needs dense X, and works poorly without `sharpness`.
    ridge : float, default=0.05
        How far a learned metric is held towards the Euclidean one, as a share of the mean
        variance of the features. Lower it for long thin clusters.
    init : "k-means++" or array-like of shape (K, d), default="k-means++"
        How to choose the starting centres, or the centres for a single start.
    n_init : int, optional
        The number of starts; the lowest objective wins. By default 5, or 1 when the number of
        clusters is to be found.
    max_iter : int, default=300
        The most iterations of one start.
    tol : float, default=1e-4
        Stop when no membership changes by this much.
    n_jobs : int, optional
        The number of threads for dense X: one by default, and -1 for one a core.
    verbose : bool, default=False
        Whether to show progress.
    random_state : int, RandomState or None
        Seeds the starts.

    Attributes
    ----------
    labels_ : ndarray of shape (n,)
        The cluster in which each row has its largest membership.
    membership_ : ndarray of shape (n, K)
        The memberships.
    cluster_centers_ : ndarray of shape (K, d)
        The centres.
    n_clusters_ : int
        The number of clusters, K.
    metric_ : ndarray of shape (1, d, d) or (K, d, d), or None
        The matrices of a learned metric, each with determinant 1.
    objective_ : float
        The final objective, without the competition term.
    n_iter_ : int
        The iterations of the start that won.
    history_ : dict of ndarray of shape (n_iter,)
        For each iteration: "objective"; its terms "fit", "penalty" and "competition"; their
        weights "alpha" and "beta"; "n_clusters"; and "overshoot", the furthest that the raw
        update took a membership outside [0, 1].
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
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state


class CompetitiveAgglomeration(FuzzyFamily):
    r"""Competitive agglomeration (Frigui and Krishnapuram, 1997), which finds the cluster count.

    It minimises :math:`F - \beta \sum_k N_k^2`, where :math:`N_k = \sum_i u_{ik}` and
    :math:`\beta = \eta_0 e^{-|t - t_0| / \tau} F / \sum_k N_k^2`. Large clusters take
    membership from small ones, which are then discarded, one an iteration, down to two.

    The defaults are ours, and two depart from the published method: its :math:`\beta` only
    decays (``t0=0``), and it clips the memberships (``update="clip"``).

    The attributes, and the parameters not listed here, are those of :class:`FuzzyCMeans`. Of
    several starts, those that end with the commonest number of clusters are compared.

    Parameters
    ----------
    n_clusters : int, optional
        If given, the clusters neither compete nor are discarded.
    max_clusters : int, default=20
        The number of starting clusters. A small table starts with one for every three rows.
    eta0, t0, tau : float, default=1.7, 30 and 30
        The height of the competition's peak, its iteration, and the time of its rise and decay.
    min_share : float, default=0.05
        A cluster that holds less than this share of the membership is discarded.
    update : {"exact", "clip"}, default="exact"
        "exact" minimises over valid memberships, so the objective never rises at fixed weights.
        "clip" updates all rows at once, clips to [0, 1] and renormalises.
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
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _competition(self) -> Competition | None:
        if self.n_clusters is not None:
            return None
        return Competition(self.eta0, self.t0, self.tau, self.min_share)

    def _weights(self, terms: Terms, eta: float, links: Links) -> tuple[float, float]:
        return 0.0, eta * terms.fit / (terms.sizes @ terms.sizes)


class _WithPairs(CompetitiveAgglomeration):
    def fit(self, X: Any, y: Any = None, *, must_link: Any = None, cannot_link: Any = None) -> Self:
        """Cluster the rows of X, at a price for each broken pair.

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


class AFCC(_WithPairs):
    r"""Competitive agglomeration with pairs (Grira, Crucianu and Boujemaa, 2008).

    It minimises :math:`F + \alpha P - \beta \sum_k N_k^2`. The penalty P adds up
    :math:`u_{ik} u_{jl}` over the assignments that would break a pair (i, j). For M pairs,
    :math:`\alpha = n F / (M \sum_{ik} u_{ik}^2)` is recomputed at every iteration.

    The parameters and attributes are those of :class:`CompetitiveAgglomeration`, and the
    defaults are ours: the published update is ``update="clip"``. The published method also
    chooses which pairs to ask about and gives each cluster a metric; see :func:`suggest_pairs`
    and ``metric="cluster"``.
    """

    def _weights(self, terms: Terms, eta: float, links: Links) -> tuple[float, float]:
        n, M = len(links.order), links.n_pairs
        alpha = n * terms.fit / (M * terms.squares) if M else 0.0
        return alpha, eta * (terms.fit + alpha * terms.penalty) / (terms.sizes @ terms.sizes)


class SCAPC(_WithPairs):
    r"""A reconstruction of SCAPC: competitive agglomeration with a same-order penalty for pairs.

    Only the first two pages of Gao and Wu (2011) could be had, and they end before its
    objective. The penalty here is built to be of the same order as the fit term, as their
    abstract describes. **Its equations, defaults and results are ours, not the authors'.**

    It minimises :math:`F + \alpha P - \beta \sum_k N_k^2`, where P adds up
    :math:`(u_{ik} d_{ik}) (u_{jl} d_{jl})` over the assignments that would break a pair (i, j).

    The attributes, and the other parameters, are those of :class:`CompetitiveAgglomeration`.

    Parameters
    ----------
    n_clusters : int, optional
        The number of clusters. By default it is found by competition.
    alpha : float, default=2
        The weight of the penalty: a pure number, whatever the units of X.
    """

    _rules = CompetitiveAgglomeration._rules | {"alpha": NON_NEGATIVE}
    _penalty = DistancePenalty

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        alpha: float = 2.0,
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
            n_jobs=n_jobs,
            verbose=verbose,
            random_state=random_state,
        )
        self.alpha = alpha

    def _weights(self, terms: Terms, eta: float, links: Links) -> tuple[float, float]:
        _, beta = super()._weights(terms, eta, links)
        return self.alpha, beta
