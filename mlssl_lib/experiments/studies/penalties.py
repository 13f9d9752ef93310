"""Four forms for SCAPC's penalty. Three sets choose each form's weight, and seven others judge."""

from typing import Any

import numpy as np
from sklearn.preprocessing import scale

from mlssl_lib.clustering import SCAPC, FastPartition, Penalty, draw_pairs
from mlssl_lib.datasets import ClusteringSet
from mlssl_lib.experiments._study import Case, Study
from mlssl_lib.experiments.studies.clustering import CONDITIONS, MAIN, SEEDS, agreement
from mlssl_lib.experiments.studies.multilabel import seeded


class SquaredPenalty(Penalty):
    """A broken pair costs b[i, k] b[j, l], where b = u^2 d."""

    def curvature(self, U: np.ndarray, D: np.ndarray, rows: slice) -> np.ndarray:
        """Return the coefficients of u^2 in P, for some rows."""
        d = np.sqrt(D)
        return d[rows] * self.links.cost(U**2 * d, rows)

    def value(self, U: np.ndarray, D: np.ndarray) -> float:
        return float(np.sum(U**2 * self.curvature(U, D, self.links.linked))) / 2

    def pull(self, U: np.ndarray, D: np.ndarray) -> np.ndarray:
        return U**2 * self.curvature(U, D, self.links.linked) / (2 * D)


class SquaredPartition(FastPartition):
    """The exact update for `SquaredPenalty`, whose pairs lengthen the squared distances."""

    def update_memberships(self, alpha: float, p_size: Any) -> tuple[float, float]:
        penalty, linked, moves = self.setup.penalty, self.links.linked, []
        assert isinstance(penalty, SquaredPenalty)
        for rows in self.links.groups:
            D = self.D[rows].copy()
            self.D[rows] += alpha * penalty.curvature(self.U[linked], self.D[linked], rows)
            moves.append(self.update_rows(rows, p_size, np.zeros_like(D)))
            self.D[rows] = D
        moves.append(self.update_rows(slice(linked.stop, len(self.U)), p_size, None))
        change, overshoot = np.max(moves, axis=0)
        return change, overshoot


class SquaredSCAPC(SCAPC):
    """The product form with squared memberships. It takes no sharpness."""

    def _make_penalty(self, links: Any) -> Penalty:
        return SquaredPenalty(links)

    def _descend(self, partition: Any, iterations: Any) -> Any:
        return super()._descend(SquaredPartition(partition.setup, partition.mu), iterations)


class RowSCAPC(SCAPC):
    """The mean form, with F / n for its unit in place of the mean squared distance."""

    def _weights(self, terms: Any, eta: float, links: Any) -> tuple[float, float]:
        _, beta = super()._weights(terms, eta, links)
        return self.alpha * terms.F / len(links.order), beta


#: Each form, and the one of the `WEIGHTS` that did best on the `CHOOSING` sets.
FORMS = {
    "product": (SCAPC(penalty="product"), 2),
    "squared": (SquaredSCAPC(penalty="product"), 4),
    "row": (RowSCAPC(penalty="mean"), 4),
    "mean": (SCAPC(penalty="mean"), 2),
}
CHOOSING, WEIGHTS = MAIN[:3], (1, 2, 4, 8)


def _cases(dataset: str) -> list[Case]:
    return [
        {"form": form, "alpha": alpha, "k": k, "pairs": pairs, "wrong": wrong, "seed": seed}
        for form, (_, chosen) in FORMS.items()
        for alpha in (WEIGHTS if dataset in CHOOSING else [chosen])
        for k in ("given", "found")
        for pairs, wrong in CONDITIONS[1:]
        for seed in SEEDS[:5]
    ]


def _run(
    data: ClusteringSet, form: str, alpha: float, k: str, pairs: int, wrong: float, seed: int
) -> dict[str, Any]:
    model = seeded(FORMS[form][0], seed).set_params(alpha=alpha)
    if k == "given":
        model.set_params(n_clusters=len(np.unique(data.y)), max_iter=60)
    given = draw_pairs(data.y, pairs, wrong=wrong, random_state=seed)
    return agreement(data.y, model.fit(scale(data.X), **given._asdict()).labels_, given)


PENALTIES = Study("clustering_penalties", MAIN, _cases, _run, {"ari": 0.05})
