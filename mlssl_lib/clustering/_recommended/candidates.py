"""The mixtures among which the recommended clusterer chooses, and the score that ranks them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import cdist
from sklearn.cluster import kmeans_plusplus
from sklearn.preprocessing import normalize

from mlssl_lib.clustering._recommended.coordinates import Spectrum
from mlssl_lib.clustering._recommended.mixture import Gaussians, fit_mixture, softmax
from mlssl_lib.clustering._recommended.separation import evidence, silhouette
from mlssl_lib.features import FEWEST_ROWS, blur, distinct_rows, nearest

#: Each family's shape of Gaussian. "pairs" learns mostly from the linked rows, which finds a
#: direction that matters to the user but has no gap. "graph" works on the `Spectrum`.
FAMILIES = {
    "round": "round",
    "shared": "shared",
    "cluster": "cluster",
    "pairs": "shared",
    "graph": "round",
}

#: The numbers of clusters that the cheapest family tries first.
FIRST_COUNTS = (
    2,
    3,
    4,
    5,
    6,
    8,
    10,
    12,
    15,
    18,
    22,
    27,
    33,
    40,
    50,
    65,
    80,
    100,
    125,
    160,
    200,
    250,
)

#: Up to this many clusters are few. Only the cheap families are tried with more.
FEW = 40

#: A score is the pairs' log-likelihood, plus this many times the silhouette.
SILHOUETTE_WEIGHT = 25.0

#: With no pairs, the evidence of this many rows takes the place of the likelihood, and of most of
#: the silhouette. It fades out by `ENOUGH` pairs.
EVIDENCE_ROWS, ENOUGH = 100, 35

#: What a whitened start must gain. Among many starts, one would otherwise win by luck.
START_PENALTY = 3.0

#: A mixture's log-probabilities are divided by the one of these that best predicts the pairs.
TEMPERATURES = (0.5, 1.0, 2.0, 4.0, 8.0)

#: The rows on which the silhouette is taken, with few clusters and with many.
SILHOUETTE_ROWS = 500, 3000

SPECTRUM_ROWS, NEIGHBOR_ROWS = 1200, 600
FOLDS = 5

#: In a saved model, the rows of a small cluster are rounded to this many standard deviations.
GRID = 0.25

#: The kinds of noise in the answers: the share that are guesses, and the share that are flipped.
NOISE = np.array([[0.02, 0.001], [0.06, 0.001], [0.2, 0.001], [0.02, 0.05], [0.02, 0.12]])


@dataclass
class Candidate:
    """A fitted mixture, the temperature that calibrates it, and its score."""

    family: str
    n_clusters: int
    model: Gaussians
    temperature: float
    score: float

    def memberships(self, Z: np.ndarray, spectral: np.ndarray) -> np.ndarray:
        view = _view(self.family, self.n_clusters, Z, spectral)
        return softmax(self.model.scores(view) / self.temperature)

    def concealed(self, Z: np.ndarray, spectral: np.ndarray) -> Self:
        """Return this mixture, estimated again if a Gaussian has too few of the rows Z to hide."""
        R = self.memberships(Z, spectral)
        labels, distinct = R.argmax(axis=1), distinct_rows(Z)
        small = np.bincount(labels[distinct], minlength=self.n_clusters) < FEWEST_ROWS
        if self.family == "graph" or not small[labels].any():  # the spectrum holds no cell
            return self
        shape, Z = FAMILIES[self.family], blur(Z, small[labels, None] * GRID)
        return replace(self, model=Gaussians(Z, R, shape))


def _view(family: str, k: int, Z: np.ndarray, spectral: np.ndarray) -> np.ndarray:
    return normalize(spectral[:, :k]) if family == "graph" else Z


def _whitening(steps: np.ndarray) -> np.ndarray:
    """Return the linear map after which the `steps` spread alike in all directions."""
    scatter = steps.T @ steps
    scatter += (np.trace(scatter) / len(steps) ** 2 + 1e-9) * np.eye(len(scatter))
    return np.linalg.inv(np.linalg.cholesky(scatter)).T


class Search:
    """Fits and scores candidates on a sample of rows, which must be in random order.

    EM sees the pairs, so a candidate is scored on linked rows that were left out of its Gaussians,
    at its best temperature. The score adds the silhouette and, where pairs are few, the evidence.
    The round family starts from Ward's tree, and the other shapes start from the round fit.
    """

    def __init__(
        self,
        Z: np.ndarray,
        pairs: np.ndarray,
        same: np.ndarray,
        max_k: int,
        rng: np.random.RandomState,
        use_evidence: bool = True,
    ) -> None:
        self.use_evidence = use_evidence
        self.Z, self.pairs, self.same, self.max_k, self.rng = Z, pairs, same, max_k, rng
        self.spectrum = Spectrum(Z[:SPECTRUM_ROWS], min(max_k, FEW))
        self.spectral = self.spectrum(Z)
        self.linked, ends = np.unique(pairs, return_inverse=True)
        self.ends = ends.reshape(-1, 2).T
        self._tree = ward(Z)
        some = Z[: SILHOUETTE_ROWS[max_k > FEW]]
        self._distances = cdist(some, some)
        self._round: dict[int, np.ndarray] = {}

    def with_given_k(self) -> Iterator[Candidate]:
        """Fit every family with `max_k` clusters, from Ward's tree and from other starts."""
        for restart in range(4):
            for family in FAMILIES:
                if self._allows(family, self.max_k):
                    yield self._fit(family, self.max_k, restart > 0)
        yield from self._whitened_starts([self.max_k])

    def over_k(self) -> Iterator[Candidate]:
        """In each family, move k until the two values on either side score no better."""
        first: Iterable[int] = [*FIRST_COUNTS, self.max_k, *self._widest_cut()]
        for family in FAMILIES:
            scores: dict[int, float] = {}
            wanted = first
            while todo := sorted({k for k in wanted if self._allows(family, k)} - set(scores)):
                for k in todo:
                    yield (candidate := self._fit(family, k))
                    scores[k] = candidate.score
                best = max(scores, key=scores.__getitem__)
                step = max(1, best // 20) if best > FEW else 1
                reach = step if best > FEW else 2
                wanted = range(best - reach, best + reach + 1, step)
            if family == "round":
                first = [best] if best > FEW else [2, 3, 4, best]
        yield from self._whitened_starts(range(2, 7))

    def suggests_many(self) -> bool:
        """Say whether Ward's tree has a clearly better silhouette when cut into many clusters."""
        if len(self.Z) < 4 * FEW or not self.use_evidence:  # nothing would check the count
            return False
        distances = cdist(self.Z, self.Z)
        counts = np.array([k for k in FIRST_COUNTS if 4 * k <= len(self.Z)])
        widths = np.array(
            [silhouette(distances, fcluster(self._tree, k, "maxclust")) for k in counts]
        )
        best = widths.argmax()
        return counts[best] >= FEW and widths[best] > widths[counts <= FEW / 2].max() + 0.06

    def _widest_cut(self) -> list[int]:
        """Return the count above `FEW` at which Ward's tree has its longest branches, if any."""
        heights = self._tree[::-1, 2][FEW - 1 : self.max_k] + 1e-12
        return [FEW + 1 + int(np.argmax(heights[:-1] / heights[1:]))] if len(heights) > 1 else []

    def _whitened_starts(self, counts: Iterable[int]) -> Iterator[Candidate]:
        """Start the shared family from trees that can run along long, parallel groups.

        Two trees are grown after shrinking the directions in which rows of one group seem to
        differ: near neighbours, and must-linked rows. A third sees only the second principal axis.
        """
        counts = [k for k in counts if k <= self.max_k <= FEW]
        if not counts or len(self.Z) < 20:
            return
        # On a grid, many rows are equally near, and the rounding of the products below would choose
        # among them, differently on each machine. A fixed nudge chooses first.
        nudged = self.Z + 1e-6 * np.random.RandomState(0).standard_normal(self.Z.shape)
        Z = nudged[:NEIGHBOR_ROWS]
        steps = Z - Z.mean(axis=0)
        across = np.linalg.svd(steps, full_matrices=False)[2][1:2].T
        for _ in range(4):  # each round's neighbours are more often of one group
            near = nearest(Z @ _whitening(steps), 8, algorithm="auto")[1]
            steps = (Z[near] - Z[:, None]).reshape(-1, Z.shape[1])
        linked = np.subtract(*self.Z[self.pairs[self.same].T])
        maps = [_whitening(within) for within in (steps, linked) if len(within) > 2]
        for tree in (ward(nudged @ axes) for axes in [*maps, across] if axes.size):
            for k in counts:
                candidate = self._fit("shared", k, tree=tree)
                candidate.score -= START_PENALTY
                yield candidate

    def _allows(self, family: str, k: int) -> bool:
        """With few pairs for its parameters, the "pairs" family would only memorise them."""
        enough = len(self.pairs) >= max(20, 10 * k, (k - 1) * self.Z.shape[1])
        cheap = k <= FEW or family in ("round", "shared")
        return 2 <= k <= self.max_k and cheap and (enough or family != "pairs")

    def _fit(
        self, family: str, k: int, restart: bool = False, tree: np.ndarray | None = None
    ) -> Candidate:
        view, shape = _view(family, k, self.Z, self.spectral), FAMILIES[family]
        weights, temperature = np.ones(len(view)), 1.0
        if family == "pairs":
            weights *= 0.1 * len(self.linked) / len(view)
            weights[self.linked], temperature = 1.0, 2.0
        if tree is not None:
            R = np.eye(k)[fcluster(tree, k, "maxclust") - 1]
        elif family == "graph" or (family == "round" and restart):
            seeds, _ = kmeans_plusplus(view, k, n_local_trials=8, random_state=self.rng)
            R = np.eye(k)[cdist(view, seeds).argmin(axis=1)]
        elif family == "round":
            R = np.eye(k)[fcluster(self._tree, k, "maxclust") - 1]
        else:
            if k not in self._round:
                self._fit("round", k)
            R = self._round[k]
        model, R = fit_mixture(view, R, shape, self.pairs, self.same, weights, temperature)
        if family == "round":
            self._round[k] = R
        scores = model.scores(view)
        typical = scores[: len(self._distances)]
        score, temperature = self._cross_validate(view, R * weights[:, None], shape, typical)
        unguided = max(1 - len(self.pairs) / ENOUGH, 0) ** 2 * self.use_evidence
        shrinkage = len(view) / (len(view) + 10)  # a few rows say little about the gaps
        weight = shrinkage * SILHOUETTE_WEIGHT * (1 - 0.6 * unguided)
        score += weight * silhouette(self._distances, typical.argmax(axis=1))
        if unguided:
            weight = unguided * min(len(view), EVIDENCE_ROWS)
            score += weight * evidence(self.Z, scores.argmax(axis=1))
        return Candidate(family, k, model, temperature, score)

    def _cross_validate(
        self, view: np.ndarray, R: np.ndarray, shape: str, typical: np.ndarray
    ) -> tuple[float, float]:
        """Return how well the features alone predict the pairs, and the best temperature.

        The scores of some `typical` rows give the chance that a random pair is joined.
        """
        if not len(self.pairs):
            return 0.0, 1.0
        scores, results = self._held_out(view, R, shape), []
        for temperature in TEMPERATURES:
            chance = np.sum(softmax(typical / temperature).mean(axis=0) ** 2)
            i, j = softmax(scores / temperature)[self.ends]
            likelihood = pair_likelihood(np.einsum("pk,pk->p", i, j), chance, self.same)
            results.append((likelihood, max(temperature, 1.0)))
        return max(results)

    def _held_out(self, view: np.ndarray, R: np.ndarray, shape: str) -> np.ndarray:
        """Score each linked row by Gaussians that were estimated without it."""
        scores = np.empty((len(self.linked), R.shape[1]), order="F")
        for fold in range(min(FOLDS, len(self.linked))):
            rows, rest = self.linked[fold::FOLDS], R.copy(order="K")
            rest[rows] = 0
            scores[fold::FOLDS] = Gaussians(view, rest, shape).scores(view[rows])
        return scores


def pair_likelihood(joined: np.ndarray, chance: float, same: np.ndarray) -> float:
    """Return the log-likelihood of the answers, given each pair's probability of being `joined`.

    A random pair is joined with probability `chance`, and the answers may have any `NOISE`.
    """
    guessed, flipped = NOISE.T[..., None]
    says_same = flipped + (1 - 2 * flipped) * ((1 - guessed) * joined + guessed * chance)
    likelihood = np.log(np.where(same, says_same, 1 - says_same)).sum(axis=1, keepdims=True)
    m, must = len(same), int(same.sum())
    if must == 0 or must > 0.9 * m:
        # Someone may have listed only pairs of one kind. Their share then says nothing, and
        # must not be left to favour one huge cluster, or many tiny ones.
        base = flipped + (1 - 2 * flipped) * chance
        share_if_random = must * np.log(base) + (m - must) * np.log(1 - base)
        likelihood += np.logaddexp(0, -np.log(m + 1) - 2 - share_if_random)
    return float(np.max(likelihood - 10 * flipped))
