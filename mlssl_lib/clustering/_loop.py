"""The one loop behind FCM, CA, AFCC and SCAPC, which minimises

    J = F + alpha P - beta sum_k N_k^2.

The four methods differ only in their penalty P and in how they set alpha and beta.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import exp
from typing import NamedTuple

from mlssl_lib.clustering._partition import Partition, Terms

#: Plain FCM steps come first, since a row that sits on a starting centre would pin it there.
WARM_UP = 5


@dataclass(frozen=True)
class Competition:
    """How hard the clusters compete at each iteration, and how small a survivor may be."""

    eta0: float
    t0: float
    tau: float
    min_share: float

    def eta(self, t: int, n_clusters: int) -> float:
        decay = exp(-abs(t - self.t0) / self.tau)
        over = n_clusters <= 2 or (t > self.t0 and decay < 0.01)
        return 0.0 if over else self.eta0 * decay


class Step(NamedTuple):
    """One line of the history: the state that a sweep started from, and its raw overshoot."""

    objective: float
    fit: float
    penalty: float
    competition: float
    alpha: float
    beta: float
    n_clusters: int
    overshoot: float


def descend(
    partition: Partition,
    weights: Callable[[Terms, float], tuple[float, float]],
    competition: Competition | None,
    iterations: Iterable[int],
    tol: float,
) -> tuple[list[Step], bool]:
    """Update centres and memberships in turn. Return the history, and whether they settled."""
    for _ in range(WARM_UP if competition or partition.links.n_pairs else 0):
        partition.update_centres(alpha=0.0)
        partition.measure()
        partition.update_memberships(alpha=0.0, size_price=0.0)

    history, alpha = [], 0.0
    for t in iterations:
        partition.update_centres(alpha)
        terms = partition.measure()
        N, K = terms.sizes, len(terms.sizes)
        eta = competition.eta(t, K) if competition else 0.0
        alpha, beta = weights(terms, eta)
        change, overshoot = partition.update_memberships(alpha, size_price=-2 * beta * N)
        discarded = competition and partition.discard_smallest(competition.min_share)

        J = terms.objective(alpha, beta)
        history.append(Step(J, terms.fit, terms.penalty, N @ N, alpha, beta, K, overshoot))
        if change < tol and eta == 0 and not discarded:
            return history, True
    return history, False
