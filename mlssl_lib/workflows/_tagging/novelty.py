"""Which rows are far from the labeled ones, and whether those stand for the rest at all."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse, stats
from sklearn.cluster import kmeans_plusplus
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from mlssl_lib._utils.arrays import Matrix, dense
from mlssl_lib.features import Views
from mlssl_lib.labels import Labels

#: How much each view counts in the likeness of two rows.
WEIGHTS = {"meaning": 1.0, "near meaning": 0.4, "characters": 0.7, "picture": 1.0, "columns": 0.7}

#: A wider view is folded to this many columns.
WIDTH = 1024

#: The most rows that are sorted into groups, the most groups, and the usual rows to a group.
SAMPLE, GROUPS, SIZE = 3000, 200, 8

#: A group has at least this many rows, so that a saved centre gives none of them away.
FEWEST = 5

#: The share of ordinary rows that each of the two tests calls far.
GROUP_ALARMS, ROW_ALARMS = 0.05, 0.055

#: In a table, the outermost ordinary rows are often the easiest. So its limits are wider, by so
#: many standard deviations.
TABLE_MARGIN = 1.0


def directions(X: Views) -> np.ndarray:
    """Return each row as one dense vector of unit length."""
    parts = [
        w * normalize(_folded(X.blocks[name])) for name, w in WEIGHTS.items() if name in X.blocks
    ]
    return normalize(np.hstack(parts, dtype=np.float32))


def _folded(block: Matrix) -> np.ndarray:
    """Add up columns with signs, as feature hashing does, which keeps inner products roughly."""
    if (width := block.shape[1]) <= WIDTH:
        return dense(block)
    places = np.arange(width)
    signs = np.random.RandomState(0).choice([-1.0, 1.0], width)
    return dense(block @ sparse.csr_array((signs, (places, places % WIDTH)), shape=(width, WIDTH)))


@dataclass
class Familiar:
    """What a tagger has seen, as the centres of small groups of its rows.

    A row is far if no labeled row is near to its group, or if it is near to no group. Both are
    measured in standard deviations past the limit, so a row is far if its `excess` is positive.
    """

    centres: np.ndarray
    unlabeled: np.ndarray  # how far each group is from the labeled rows
    limit: float  # the cosine to the nearest centre below which a row is far
    spread: float

    @classmethod
    def learn(cls, X: Views, labels: Labels, seed: int) -> Self | None:
        """Return the groups of some rows, or None if there are too few rows to tell."""
        order = np.random.default_rng(seed).permutation(len(X))
        rows, known = directions(X[order[:SAMPLE]]), order[labels.labeled[order]][:SAMPLE]
        held_out, rest = np.split(rows, [min(len(rows) // 4, 400)])
        if len(held_out) < FEWEST or len(known) < FEWEST:
            return None
        centres, examples = _groups(rest, seed), directions(X[known])
        cosines = centres @ examples.T
        left_out = cosines[cosines.argmax(axis=0)] - 2 * np.eye(len(known))
        margin = 0 if X.is_text else TABLE_MARGIN
        limit, spread = _limit(_nearness(left_out), GROUP_ALARMS, margin)
        unlabeled = (limit - _nearness(cosines)) / spread
        cosines = held_out @ centres.T
        ordinary = unlabeled[cosines.argmax(axis=1)] <= max(0, np.median(unlabeled))
        return cls(
            centres,
            unlabeled,
            *_limit(cosines.max(axis=1)[ordinary | ~ordinary.any()], ROW_ALARMS, margin),
        )

    def excess(self, X: Views) -> np.ndarray:
        """Return how far each row is past the limit."""
        excess = np.empty(len(X))
        for batch in gen_batches(len(X), SAMPLE):
            cosines = directions(X[batch]) @ self.centres.T
            apart = (self.limit - cosines.max(axis=1)) / self.spread
            excess[batch] = np.maximum(apart, self.unlabeled[cosines.argmax(axis=1)])
        return excess.round(3)


def _groups(rows: np.ndarray, seed: int) -> np.ndarray:
    """Return the centres of spherical k-means, in which a group that is too small is given up."""
    centres = kmeans_plusplus(rows, min(len(rows) // SIZE + 1, GROUPS), random_state=seed)[0]
    for least in (1, 1, 2, 3, 4, FEWEST, FEWEST):
        members = np.eye(len(centres), dtype=rows.dtype)[(rows @ centres.T).argmax(axis=1)]
        centres = normalize(members[:, members.sum(axis=0) >= least].T @ rows)
    return centres


def _nearness(cosines: np.ndarray) -> np.ndarray:
    return np.sort(cosines, axis=1)[:, -2:].mean(axis=1)


def _limit(cosines: np.ndarray, alarms: float, margin: float) -> tuple[float, float]:
    """Return the cosine that a share `alarms` of ordinary rows fall below, and their spread."""
    spread = max(float(cosines.std()), 0.01)
    counted = np.quantile(cosines, alarms, method="weibull")
    normal = cosines.mean() - stats.t.isf(alarms, len(cosines)) * spread  # few rows count badly
    return float(min(counted, (counted + normal) / 2)) - (margin + 0.01) * spread, spread


def familiarity(excess: np.ndarray) -> np.ndarray:
    """Return the factor on a row's probabilities, which falls quickly once the row is far."""
    return np.where(excess > 0, 0.8 * np.exp(-1.5 * excess.clip(0, 9)), 1)


def are_unlike(X: Views, labels: Labels, far: np.ndarray, seed: int) -> bool:
    """Say whether the sampled rows are plainly no random sample, as at the top of a sorted file.

    So it is if many more of the other rows are `far` than luck explains. It is also so if the two
    sets can be told apart by which mean a row is nearer to, well and far beyond chance.
    """
    order = np.random.default_rng(seed).permutation(len(X))
    sets = [order[side[order]][:SAMPLE] for side in (labels.sampled, ~labels.labeled)]
    if min(sizes := [*map(len, sets)]) < FEWEST:
        return False
    share = far[sets[1]].mean()
    ordinary = np.ceil(GROUP_ALARMS * sizes[0]) + 1  # the labeled rows that may lie past the limit
    luck = stats.hypergeom.cdf(ordinary, sum(sizes), ordinary + far[sets[1]].sum(), sizes[0])
    if share > 0.25 and luck < 0.002:
        return True
    first, second = (directions(X[rows]).astype(float) for rows in sets)
    wins = stats.mannwhitneyu(_lead(first, second), -_lead(second, first)).statistic
    chance = np.sqrt(2 * (sum(sizes) + 1) / (12 * np.prod(sizes)))
    return bool(wins / np.prod(sizes) > max(0.68, 0.5 + 3 * chance))


def _lead(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return how much nearer each row is to the mean of the rest of its set than to the other's."""
    inside = (own - own.mean(axis=0)) * len(own) / (len(own) - 1)
    gaps = ((own - other.mean(axis=0)) ** 2).sum(axis=1) - (inside**2).sum(axis=1)
    # The mean of fewer rows is farther from every row, by its own variance.
    return gaps + inside.var(axis=0).sum() / len(own) - other.var(axis=0).sum() / len(other)
