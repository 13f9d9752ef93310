"""The entries that several clusterers' docstrings share, so that each API entry is whole."""

import inspect
from string import Template
from typing import TypeVar

Class = TypeVar("Class", bound=type)

_COMPETITION = """\
n_clusters : int, optional
    The number of clusters. By default it is found by competition; if it is given, the clusters
    neither compete nor are discarded.
max_clusters : int, default=20
    The number of starting clusters. A small table starts with one for every three rows.
eta0 : float, default=1.7
    The strength of the competition at its peak, as a multiple of the fit. Raise it for fewer
    clusters, and lower it for more.
t0 : float, default=30
    The iteration at which the competition peaks. At 0 it starts at full strength and only decays.
tau : float, default=30
    The iterations over which the competition rises, and then decays, by a factor of e. It is
    switched off ``4.6 * tau`` iterations after the peak, so `max_iter` must allow for that.
min_share : float, default=0.05
    A cluster that holds less than this share of the membership is discarded.
update : {"exact", "clip"}, default="exact"
    "exact" minimises over valid memberships, so the objective never rises at fixed weights.
    "clip" updates all rows at once, clips to [0, 1] and renormalises."""

_FUZZY = r"""sharpness : float in [0, 1), default=0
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
    The number of starts: by default 5, or 1 if the number of clusters is to be found. Of those
    that end with the commonest number of clusters, the lowest objective wins.
max_iter : int, default=300
    The most iterations of one start.
tol : float, default=1e-4
    Stop when no membership changes by this much.
solver : {"fast", "plain"}, default="fast"
    Compiled code, or the same steps in the plain NumPy of the chapters.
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
    update took a membership outside [0, 1]."""

_HARD = """\
n_clusters : int, default=2
    The number of clusters.
n_init : int, default=5
    The number of k-means++ starts; the lowest objective wins.
max_iter : int, default=300
    The most iterations of one start.
random_state : int, RandomState or None
    Seeds every random choice.

Attributes
----------
labels_ : ndarray of shape (n,)
    The cluster of each row.
cluster_centers_ : ndarray of shape (K, d)
    The centres.
n_clusters_ : int
    The number of clusters, K.
n_iter_ : int
    The iterations of the start that won.
objective_ : float
    The final value of what the method minimises."""


def documented(cls: Class) -> Class:
    """Fill in $competition, $fuzzy and $hard in the docstring of a class."""
    template = Template(inspect.cleandoc(cls.__doc__ or ""))
    cls.__doc__ = template.substitute(competition=_COMPETITION, fuzzy=_FUZZY, hard=_HARD)
    return cls
