"""The pairs as a graph, arranged so that rows with no link between them are updated together."""

import numpy as np

from mlssl_lib.clustering._pairs import Pairs, adjacency


class Links:
    """The pairs as a graph, with the rows renumbered so that each step works on a slice.

    Row ``order[p]`` of the data moves to position ``p``. The `n_linked` rows that are in some
    pair come first, sorted into `groups` within which no two rows are linked.
    """

    def __init__(self, pairs: Pairs, n_rows: int) -> None:
        every, _ = pairs.stacked()
        linked, local = np.unique(every, return_inverse=True)
        colours = _colour(local.reshape(-1, 2), len(linked))
        free = np.ones(n_rows, dtype=bool)
        free[linked] = False
        self.order = np.concatenate([linked[np.argsort(colours)], np.flatnonzero(free)])
        self.position = np.empty_like(self.order)
        self.position[self.order] = np.arange(n_rows)
        self.n_pairs, self.n_linked = pairs.size, len(linked)
        self.linked = slice(0, self.n_linked)
        ends = np.cumsum(np.bincount(colours)).tolist()
        self.groups = list(map(slice, [0, *ends], ends))
        must, cannot = (adjacency(self.position[kind], self.n_linked) for kind in pairs)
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


def _colour(pairs: np.ndarray, n_rows: int) -> np.ndarray:
    """Give each row in turn the lowest colour that none of its partners has."""
    graph = adjacency(pairs, n_rows)
    starts, partners = graph.indptr.tolist(), graph.indices.tolist()
    colours = [-1] * n_rows
    for i in range(n_rows):
        taken = {colours[j] for j in partners[starts[i] : starts[i + 1]]}
        colours[i] = next(c for c in range(len(taken) + 1) if c not in taken)
    return np.array(colours, dtype=np.intp)
