"""Clusters of texts: cut the rows into microclusters, and let the pairs guide their joining.

A topic is seldom one round Gaussian, but a dozen like texts nearly always share a topic. So one
answer about two texts can speak for two whole groups.
"""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import fcluster
from sklearn.metrics import euclidean_distances

from mlssl_lib.clustering._pairs.lists import Pairs
from mlssl_lib.clustering._recommended.candidates import FEW, Candidate, pair_likelihood
from mlssl_lib.clustering._recommended.mixture import fit_mixture
from mlssl_lib.clustering._recommended.separation import silhouette_of_sums, sum_by_label
from mlssl_lib.clustering._recommended.ward import ward_tree

MICROCLUSTER_ROWS = 12

#: Smoothed rows lie closer to their centres than they should, so the mixture is too sure of them.
TEMPERATURE = 30.0

#: Beside the pairs' log-likelihood, a cut's score has these many times: the silhouette; the
#: modularity; and the log of the count. Texts have small silhouettes, which level off as the
#: clusters multiply, so the count must be paid for. The first grows with the root of the rows, and
#: the last is cheaper with fewer than `FULL_PENALTY_ROWS` rows.
WEIGHTS, FULL_PENALTY_ROWS = np.array([10.0, 50.0, -12.0]), 400

SILHOUETTE_ROWS, FOLDS, RARE = 3000, 4, 0.2

#: Which leaves lie on either side of a step.
Sides = tuple[np.ndarray, np.ndarray]


def join(centres: np.ndarray, sizes: np.ndarray, votes: np.ndarray) -> Iterator[tuple[int, int]]:
    """Yield the group that stays and the one that joins it, until one is left.

    The cost of a step is Ward's, times ``exp(-votes)`` between the two groups: each must-link
    is a vote for joining them, and each cannot-link one against.
    """
    centres, sizes, votes = centres.copy(), sizes.astype(float), votes.astype(float)
    np.fill_diagonal(votes, -np.inf)

    def costs(a: int) -> np.ndarray:
        distances = np.sum((centres - centres[a]) ** 2, axis=1) + 1e-12
        return np.log(distances / (1 / sizes + 1 / sizes[a])) - votes[a]

    cost = np.array([costs(a) for a in range(len(sizes))])
    for _ in range(len(sizes) - 1):
        a, b = divmod(int(cost.argmin()), len(sizes))
        yield a, b
        centres[a] = np.average(centres[[a, b]], axis=0, weights=sizes[[a, b]])
        sizes[a] += sizes[b]
        votes[a] = votes[:, a] = votes[a] + votes[b]
        votes[b] = votes[:, b] = -np.inf
        cost[a] = cost[:, a] = costs(a)
        cost[b] = cost[:, b] = np.inf


def _microclusters(Z: np.ndarray, least: int) -> tuple[Candidate, np.ndarray]:
    """Fit a round mixture of many small Gaussians. Return it, and the Gaussian of each row."""
    count = max(len(Z) // MICROCLUSTER_ROWS, min(len(Z) // 3, 30), 2 * least, 2)
    start = np.unique(fcluster(ward_tree(Z), count, "maxclust"), return_inverse=True)[1]
    no_pairs = np.empty((0, 2), int), np.empty(0, bool)
    model, R = fit_mixture(
        Z, np.eye(start.max() + 1)[start], "round", *no_pairs, np.ones(len(Z)), 1
    )
    used, leaf = np.unique(R.argmax(axis=1), return_inverse=True)
    model.slopes, model.offsets = model.slopes[:, used], model.offsets[used]
    return Candidate("round", len(used), model, TEMPERATURE, 0.0), leaf


class Tree:
    """The microclusters of a sample of `rows`, `least` or more, and the order of their joining.

    These leaves do not depend on the pairs, so they stay the same from one round of questions to
    the next. `groups[k]` gives the group of each leaf, when there are k groups.
    """

    def __init__(
        self, codes: np.ndarray, Z: np.ndarray, rows: np.ndarray, pairs: Pairs, least: int
    ) -> None:
        """`codes` and `Z` are every row's coordinates, before and after smoothing."""
        self.rows, self.codes, self.Z = rows, codes[rows], Z[rows]
        self.mixture, self.leaf = _microclusters(self.Z, least)
        every, self.same = pairs.stacked()
        linked, ends = np.unique(every, return_inverse=True)
        self.ends = ends.reshape(-1, 2).T
        self.linked = self.mixture.memberships(Z[linked], Z[linked])
        self.votes, self.groups, self.steps = self._grow(np.ones(len(every), bool))

    def _grow(self, used: np.ndarray) -> tuple[np.ndarray, dict[int, np.ndarray], dict[int, Sides]]:
        """Return the votes of the pairs `used`, and for each count its groups and its two sides."""
        sizes = np.bincount(self.leaf)
        votes, group = np.zeros((len(sizes),) * 2), np.arange(len(sizes))
        signs = np.where(self.same, 1, -1) * used
        np.add.at(votes, tuple(self.linked.argmax(axis=1)[self.ends]), signs)
        votes += votes.T
        centres = sum_by_label(self.Z, self.leaf) / sizes[:, None]
        groups, steps = {len(sizes): group}, {}
        for k, (a, b) in zip(group[:0:-1].tolist(), join(centres, sizes, votes), strict=True):
            steps[k] = group == a, group == b
            groups[k] = group = np.where(group == b, a, group)
        return votes, groups, steps

    def cut(self, k: int, groups: dict[int, np.ndarray] | None = None) -> np.ndarray:
        """Return a column of 0 and 1 for each of k groups, which says what leaves it holds."""
        group = (groups or self.groups)[min(k, len(self.groups))]
        return np.eye(k)[np.unique(group, return_inverse=True)[1]]

    def scores(self, most: int) -> dict[int, float]:
        """Score the cuts into at most `most` groups: every small count, and some large ones.

        Where must-links are rare, a few wrong answers outnumber them, and the tree would be praised
        for joining their ends. So then each pair is predicted by a tree that was grown without it.
        Asked pairs have many must-links, and each is the only one to bear on its step.
        """
        fold, rare = np.arange(len(self.same)) % FOLDS, self.same.sum() < RARE * len(self.same)
        trees = [(fold == f, self._grow(fold != f)[1] if rare else None) for f in np.unique(fold)]
        distances = euclidean_distances(self.codes[:SILHOUETTE_ROWS].astype("f4"))
        last = min(10, len(distances) - 1)
        near = np.argpartition(distances, last, axis=1)[:, : last + 1]
        leaves = self.leaf[:SILHOUETTE_ROWS]
        sums, present = sum_by_label(distances, leaves), np.unique(leaves)
        most, scores = min(most, len(self.groups)), {}
        scales = np.array(
            [np.sqrt(len(distances)), 1, np.clip(len(distances) / FULL_PENALTY_ROWS, 0.4, 1)]
        )
        counts = {*range(2, FEW), *(FEW * 1.05 ** np.arange(99)).astype(int).tolist(), most}
        for k in sorted(k for k in counts if k <= most):
            labels = self.groups[k][leaves]
            joined = np.empty(len(self.same))
            for held, groups in trees:
                i, j = (self.linked @ self.cut(k, groups))[self.ends[:, held]]
                joined[held] = np.einsum("pk,pk->p", i, j)
            chance = np.sum((np.bincount(labels) / len(labels)) ** 2)
            modularity = np.mean(labels[near] == labels[:, None]) - chance
            width = silhouette_of_sums(sum_by_label(sums, self.groups[k][present]), labels)
            terms = scales * [width, modularity, np.log(k)]
            likelihood = pair_likelihood(joined, chance, self.same)
            scores[k] = likelihood + float(WEIGHTS @ terms)
        return scores

    def questions(self, k: int) -> np.ndarray:
        """Pair the most typical rows of the two sides of each step that no answer bears on.

        The steps nearest to the cut into k groups come first, as they are the most uncertain.
        """
        found = []
        for step in sorted(self.steps, key=lambda count: abs(np.log((count + 0.5) / k))):
            if not self.votes[np.ix_(*self.steps[step])].sum():
                sides = [np.flatnonzero(side[self.leaf]) for side in self.steps[step]]
                found.append([s[np.argmax(self.codes[s] @ self.codes[s].mean(0))] for s in sides])
        return self.rows[np.array(found, dtype=int).reshape(-1, 2)]
