"""The penalty P for breaking pairs: the count that AFCC and our SCAPC share, and the product form.

This is the only file that knows the form of P. To try another, write a class with the three
methods of `Penalty` (its value and its two derivatives), and return it from ``_make_penalty`` in a
subclass of `SCAPC`. Here U holds the memberships and D the squared distances of the linked rows.

The chapters are "Pairs and AFCC" (notebooks/afcc) and "The SCAPC penalty" (notebooks/scapc).
"""

import numpy as np

from mlssl_lib.clustering._pairs.lists import Pairs, adjacency


class Links:
    """The pairs as a graph, with the rows renumbered so that each step works on a slice.

    Row ``order[p]`` of the data moves to position ``p``. The rows that are in some pair come
    first, at `linked`, sorted into `groups` within which no two rows are linked.
    """

    def __init__(self, pairs: Pairs, n_rows: int) -> None:
        linked, local = np.unique(np.vstack(pairs), return_inverse=True)
        colours = _colour(local.reshape(-1, 2), len(linked))
        free = np.ones(n_rows, dtype=bool)
        free[linked] = False
        self.order = np.concatenate([linked[np.argsort(colours)], np.flatnonzero(free)])
        self.position = np.empty_like(self.order)
        self.position[self.order] = np.arange(n_rows)
        self.n_pairs, self.linked = pairs.size, slice(0, len(linked))
        ends = np.cumsum(np.bincount(colours)).tolist()
        self.groups = list(map(slice, [0, *ends], ends))
        must, cannot = (adjacency(self.position[kind], len(linked)) for kind in pairs)
        signed = cannot - must
        self._matrices = {
            (rows.start, rows.stop): (must[rows], signed[rows])
            for rows in [self.linked, *self.groups]
        }

    def cost(self, a: np.ndarray, rows: slice) -> np.ndarray:
        """Return the link cost c[i, k] of some rows: what joining k would cost row i.

        It adds up a[j, l] over must-linked j and l != k, and a[j, k] over cannot-linked j.
        """
        must, cannot_minus_must = self._matrices[rows.start, rows.stop]
        return (must @ a.sum(axis=1))[:, None] + cannot_minus_must @ a


class Penalty:
    """AFCC's penalty (Eq. 4 of Gao and Wu): a broken pair costs u[i, k] u[j, l]."""

    def __init__(self, links: Links) -> None:
        self.links = links

    def value(self, U: np.ndarray, D: np.ndarray) -> float:
        """Return P, which is linear in each row and counts each pair from both of its ends."""
        return float(np.sum(U * self.slope(U, D, self.links.linked))) / 2

    def slope(self, U: np.ndarray, D: np.ndarray, rows: slice) -> np.ndarray:
        """Return dP/dU for some rows, which is c. It must not depend on the row's own u."""
        return self.links.cost(U, rows)

    def pull(self, U: np.ndarray, D: np.ndarray) -> np.ndarray:
        """Return dP/dD: how hard the pairs make each row pull on each centre."""
        return np.zeros_like(U)


class DistancePenalty(Penalty):
    """SCAPC's ``penalty="product"``: a broken pair costs a[i, k] a[j, l], where a = u d."""

    def slope(self, U: np.ndarray, D: np.ndarray, rows: slice) -> np.ndarray:
        """Return d c."""
        d = np.sqrt(D)
        return d[rows] * self.links.cost(U * d, rows)

    def pull(self, U: np.ndarray, D: np.ndarray) -> np.ndarray:
        """Return u c / (2 d)."""
        return U * self.slope(U, D, self.links.linked) / (2 * D)


def _colour(pairs: np.ndarray, n_rows: int) -> np.ndarray:
    """Give each row in turn the lowest colour that none of its partners has."""
    graph = adjacency(pairs, n_rows)
    starts, partners = graph.indptr.tolist(), graph.indices.tolist()
    colours = [-1] * n_rows
    for i in range(n_rows):
        taken = {colours[j] for j in partners[starts[i] : starts[i + 1]]}
        colours[i] = next(c for c in range(len(taken) + 1) if c not in taken)
    return np.array(colours, dtype=np.intp)
