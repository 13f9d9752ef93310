"""The clusterer that we recommend: many mixtures, weighed by how well they predict the pairs."""

from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state, gen_batches
from tqdm import tqdm

from mlssl_lib._utils.arrays import Matrix, Seed
from mlssl_lib._utils.settings import COUNT, Rule, whole
from mlssl_lib.clustering._base import Clusterer, one_thread
from mlssl_lib.clustering._pairs.lists import Pairs, check_soft_pairs
from mlssl_lib.clustering._recommended.candidates import FEW, Candidate, Search
from mlssl_lib.clustering._recommended.coordinates import Coordinates, Spectrum
from mlssl_lib.clustering._recommended.imitation import Imitator
from mlssl_lib.clustering._recommended.joining import Tree
from mlssl_lib.clustering._recommended.propagation import propagate
from mlssl_lib.clustering._recommended.topics import Topics, looks_like_text
from mlssl_lib.features import Views

#: The scaling is learned from at most this many rows, and rows are scored this many at a time.
BATCH = 10_000

#: The rows on which the mixtures are fitted, if the clusters are few and if they are many.
ROWS = 1200, 6000

#: If more clusters than this do best, the search is made again, on more rows and beyond `FEW`.
MANY = 35

#: The most candidates that are averaged.
COMMITTEE = 8

#: The rates of wrong answers that are considered, each with its log prior.
ERROR_RATES = {1e-6: 0.0, 0.03: -2.0, 0.1: -2.0, 0.2: -3.0}


class MixtureCommittee(Clusterer):
    """Average the Gaussian mixtures that best predict the pairs. See `recommended_clusterer`.

    `use_evidence` lets the marginal likelihood help to choose the count where pairs are few.
    """

    _rules = {
        "n_clusters": COUNT.or_none(),
        "max_clusters": COUNT,
        "use_evidence": Rule("True or False", lambda v: isinstance(v, bool | np.bool_)),
        "max_rows": whole(10).or_none(),
    }
    _needs_scaling = False
    _committee: tuple[tuple[Candidate | None, np.ndarray], ...]
    _coordinates: Coordinates | Topics
    _spectrum: Spectrum | None
    count_scores_: dict[int, float]

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        max_clusters: int = 300,
        max_rows: int | None = None,
        use_evidence: bool = True,
        verbose: bool = False,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.max_rows = max_rows
        self.use_evidence = use_evidence
        self.verbose = verbose
        self.random_state = random_state

    def fit(
        self, X: Matrix, y: Any = None, *, must_link: Any = None, cannot_link: Any = None
    ) -> Self:
        """Cluster the rows of X. Pairs are 0-based row positions, and `y` is ignored."""
        of_text = X.is_text if isinstance(X, Views) else None
        X = self._check_fit(X, y)
        of_text = looks_like_text(X) if of_text is None else of_text
        n_rows, rng = X.shape[0], check_random_state(self.random_state)
        pairs = check_soft_pairs(must_link, cannot_link, n_rows)
        self._committee, self._spectrum = ((None, np.eye(1, self.n_clusters or 1)),), None
        self.family_, self.count_scores_, self.questions_ = "round", {}, np.empty((0, 2), int)
        with one_thread():
            if of_text and n_rows > 1:
                U = self._fit_texts(X, pairs, rng)
            else:
                self._fit_table(X, pairs, rng)
                U = self._average(X)
            U, self.error_rate_ = self._correct_by_pairs(U, pairs)

        # Number the clusters by first appearance. Unless they were asked for, drop empty ones.
        found, first = np.unique(U.argmax(axis=1), return_index=True)
        order = found[np.argsort(first)]
        if self.n_clusters is not None:
            order = np.append(order, np.setdiff1d(np.arange(self.n_clusters), order))
        self._committee = tuple((member, votes[:, order]) for member, votes in self._committee)
        self.membership_ = U[:, order] / U[:, order].sum(axis=1, keepdims=True)
        self.labels_, self.n_clusters_ = self.membership_.argmax(axis=1), len(order)
        weights = 1e-12 * self.membership_ + 1e-100
        weights[np.arange(n_rows), self.labels_] = 1
        self.cluster_centers_ = (weights / weights.sum(axis=0)).T @ X
        return self

    def predict_proba(self, X: Matrix) -> np.ndarray:
        """Return the memberships of new rows, from their features alone."""
        X = self._check_predict(X)
        with one_thread():
            return self._average(X)

    def predict(self, X: Matrix) -> np.ndarray:
        """Return the likeliest cluster of each row. For a row in a pair, see ``labels_``."""
        return self.predict_proba(X).argmax(axis=1)

    def concealed(self, X: Matrix) -> "Self | Imitator":
        """Return a model that predicts nearly alike, and holds none of its training rows X."""
        if isinstance(self._coordinates, Topics):
            return Imitator().fit(X, self.membership_)
        other, X = copy(self), self._check_predict(X)[:: -(-X.shape[0] // BATCH)]
        other._coordinates = self._coordinates.concealed(X)
        other._spectrum = self._spectrum and self._spectrum.concealed()
        Z = other._coordinates(X)
        spectral = other._spectrum(Z) if other._spectrum else Z
        other._committee = tuple(
            (member and member.concealed(Z, spectral), votes) for member, votes in self._committee
        )
        return other

    def _fit_texts(self, X: Matrix, pairs: Pairs, rng: np.random.RandomState) -> np.ndarray:
        """Keep one member, the microclusters, with the best cut of their tree as its votes.

        Return the rows' memberships.
        """
        rows = rng.permutation(X.shape[0])
        self._coordinates = topics = Topics(X[rows[:BATCH]], rng)
        rows = rows[: max(self.max_rows or ROWS[1], 5 * (self.n_clusters or 0))]
        codes = np.vstack([topics.code(X[batch]) for batch in gen_batches(X.shape[0], BATCH)])
        Z = topics.smooth(codes)
        tree = Tree(codes, Z, rows, pairs, self.n_clusters or 0)
        scores = {} if self.n_clusters else tree.scores(self.max_clusters)
        k = self.n_clusters or max(scores, key=scores.__getitem__)
        self._committee = ((tree.mixture, tree.cut(k)),)
        self.family_, self.count_scores_, self.questions_ = "joined", scores, tree.questions(k)
        return np.vstack([self._vote(Z[batch]) for batch in gen_batches(len(Z), BATCH)])

    def _fit_table(self, X: Matrix, pairs: Pairs, rng: np.random.RandomState) -> None:
        """Search among few clusters on a small sample, and then, if need be, among many."""
        n_rows, given = X.shape[0], self.n_clusters or 0
        size = max(self.max_rows or ROWS[given > MANY], 5 * given)
        rows, answers = _sample(pairs, n_rows, size, rng)
        known = np.union1d(rows, rng.permutation(n_rows)[:BATCH])
        self._coordinates = Coordinates(X[known], rng)
        search, ranked = self._search(X[rows], answers, min(self.max_clusters, FEW), rng)
        if search is None:
            return
        crowded = ranked[0].n_clusters > MANY
        if not given and self.max_clusters > FEW and (crowded or search.suggests_many()):
            rows, answers = _sample(pairs, n_rows, self.max_rows or ROWS[1], rng)
            most = min(self.max_clusters, max(FEW, len(rows) // 4))
            wider, again = self._search(X[rows], answers, most, rng)
            if wider and (crowded or again[0].n_clusters > MANY):
                search, ranked = wider, again
        if not given:
            self.count_scores_ = {member.n_clusters: member.score for member in ranked[::-1]}
        self._select_members(search, ranked[:COMMITTEE])

    def _search(
        self,
        X: Matrix,
        answers: tuple[np.ndarray, np.ndarray],
        most: int,
        rng: np.random.RandomState,
    ) -> tuple[Search | None, list[Candidate]]:
        """Return the search and its candidates, the best first, unless nothing splits the rows."""
        Z = self._coordinates(X)
        distinct = len(np.unique(Z.round(9), axis=0))
        max_k = min(self.n_clusters or min(most, max(2, len(Z) // 2)), distinct)
        if max_k == 1:
            return None, []
        search = Search(Z, answers[0], answers[1], max_k, rng, self.use_evidence)
        fits = search.with_given_k() if self.n_clusters else search.over_k()
        progress = tqdm(fits, "Trying clusterings", unit=" fits", disable=not self.verbose)
        return search, sorted(progress, key=lambda candidate: -candidate.score)

    def _select_members(self, search: Search, ranked: list[Candidate]) -> None:
        """Keep the best candidates, each with its clusters' votes for those of the very best."""
        labels = [member.memberships(search.Z, search.spectral).argmax(axis=1) for member in ranked]
        best, width = ranked[0], self.n_clusters or ranked[0].n_clusters
        self._committee, self.family_ = (), best.family
        for member, own in zip(ranked, labels, strict=True):
            if (weight := np.exp((member.score - best.score) / 2)) > 0.01:
                overlap = np.full((member.n_clusters, width), 1e-100)
                np.add.at(overlap, (own, labels[0]), 1)
                votes = np.eye(*overlap.shape) if member is best else overlap
                self._committee += ((member, weight * votes / votes.sum(axis=1, keepdims=True)),)
                if member.family == "graph":
                    self._spectrum = search.spectrum

    def _correct_by_pairs(self, U: np.ndarray, pairs: Pairs) -> tuple[np.ndarray, float]:
        """Let the pairs correct their own rows, trusting them as far as they prove reliable."""
        every, same = pairs.stacked()
        linked = np.unique(every)
        U[linked] += 0.03 / (1 - np.log(U[linked]))  # or no number of pairs could move a sure row
        U[linked] /= U[linked].sum(axis=1, keepdims=True)
        error = max(ERROR_RATES, key=lambda e: propagate(U, every, same, e, 5)[1] + ERROR_RATES[e])
        return propagate(U, every, same, error, 20)[0], error

    def _average(self, X: Matrix) -> np.ndarray:
        batches = gen_batches(X.shape[0], BATCH)
        return np.vstack([self._vote(self._coordinates(X[rows])) for rows in batches])

    def _vote(self, Z: np.ndarray) -> np.ndarray:
        """Return the members' mean memberships for rows with the coordinates Z."""
        U = np.full((len(Z), self._committee[0][1].shape[1]), 1e-100)
        spectral = self._spectrum(Z) if self._spectrum else Z
        for member, votes in self._committee:
            U += member.memberships(Z, spectral) @ votes if member else votes
        return U / U.sum(axis=1, keepdims=True)


def _sample(
    pairs: Pairs, n_rows: int, size: int, rng: np.random.RandomState
) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
    """Draw `size` rows, up to two thirds of them for their pairs, and the pairs among them."""
    every, same = pairs.stacked()
    ends = every[rng.permutation(len(every))].ravel()
    linked = ends[np.sort(np.unique(ends, return_index=True)[1])][: 2 * size // 3]
    others = rng.permutation(np.setdiff1d(np.arange(n_rows), linked, assume_unique=True))
    rows = rng.permutation(np.concatenate([linked, others])[:size])
    place = np.full(n_rows, -1)
    place[rows] = np.arange(len(rows))
    inside = np.flatnonzero((place[every] >= 0).all(axis=1))
    inside = rng.permutation(inside)[: 2 * size]
    return rows, (place[every[inside]], same[inside])


def recommended_clusterer(
    n_clusters: int | None = None,
    *,
    max_clusters: int = 300,
    max_rows: int | None = None,
    verbose: bool = False,
    random_state: Seed = None,
) -> MixtureCommittee:
    """Return the clusterer that we recommend. Its method may improve from release to release.

    It takes raw features, dense or sparse, and any number of pairs, none included. It scales the
    features, fits Gaussian mixtures of several shapes and sizes with the pairs, and averages those
    that best predict the pairs and separate the rows. Last, the pairs correct their own rows. The
    method is ours, and is none of the published ones. See :doc:`/notebooks/mixtures`.

    Texts are cut into small clusters, which the pairs help to join. X may be the
    :class:`~mlssl_lib.text.Views` of texts, or ``Views({"columns": X})`` for a table. A plain
    matrix is taken for texts if it is sparse with over 200 columns, or has 64 or more and rows of
    unit length, as sentence vectors do.

    Parameters
    ----------
    n_clusters : int, optional
        The number of clusters. By default it is chosen, and is 1 only if nothing splits the rows.
    max_clusters : int, default=300
        The most clusters that it may choose.
    max_rows : int, optional
        The mixtures are fitted on a sample of this many rows: by default 1,200, or 6,000 for texts
        and where the clusters seem many. The cost of that part grows with the square of `max_rows`;
        the rest is linear in the rows. Raise it to find very small clusters in a large table.
    verbose : bool, default=False
        Whether to show progress.
    random_state : int, RandomState or None
        Seeds the sample and the starts.

    Returns
    -------
    estimator
        It has ``fit(X, must_link=..., cannot_link=...)``, ``predict`` and ``predict_proba``. A fit
        sets ``labels_``, ``membership_``, ``n_clusters_`` and ``cluster_centers_`` (the mean row
        of each cluster); ``family_``, the kind of mixture that did best, or "joined" for texts;
        ``count_scores_``, the best score of each number of clusters that it tried; ``error_rate_``,
        a rough estimate of the share of wrong pairs; and, for texts, ``questions_``, the pairs to
        give `suggest_pairs` as its `first`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from mlssl_lib.clustering import broken_pairs, draw_pairs, recommended_clusterer
    >>> X, classes = load_wine(return_X_y=True)
    >>> must, cannot = draw_pairs(classes, 100, random_state=0)
    >>> model = recommended_clusterer(random_state=0).fit(X, must_link=must, cannot_link=cannot)
    >>> model.n_clusters_, broken_pairs(model.labels_, must, cannot).size
    (3, 0)
    """
    return MixtureCommittee(
        n_clusters,
        max_clusters=max_clusters,
        max_rows=max_rows,
        verbose=verbose,
        random_state=random_state,
    )
