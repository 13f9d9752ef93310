"""The neighbour graph: find each row's nearest anchors, and join it to them.

Every method that uses neighbours takes the same two steps. `nearest` or `most_similar` gives the
positions of the neighbours, and `neighbor_graph` turns those into a sparse matrix of weights.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from mlssl_lib._utils.arrays import Matrix, side_by_side

#: Pairs of rows that are compared in one call. Python sees Ctrl-C only between calls.
BATCH_PAIRS = 10_000_000

#: Cosines are found for this many rows at a time.
BATCH = 256

#: Cosines, or lengths, that are closer than this differ only by rounding.
TINY = 1e-9

#: A long row is searched in bundles of this many values.
BUNDLE = 16

#: Above so many rows, a weighted graph's neighbours are approximate, unless a tree can find them.
EXACT_ROWS, TREE_COLUMNS = 10_000, 15

#: The usual rows in a cell of the approximate search, and the cells that a query looks in.
CELL, PROBES = 100, 3


def neighbor_graph(
    positions: np.ndarray, weights: np.ndarray | float, n_anchors: int
) -> sparse.csr_array:
    """Return the (n, n_anchors) matrix with `weights` at each row's `positions`."""
    n, k = positions.shape
    entries = np.full((n, k), weights, float).ravel(), positions.flatten(), k * np.arange(n + 1)
    graph = sparse.csr_array(entries, shape=(n, n_anchors))
    graph.eliminate_zeros()
    return graph


def similarity_graph(rows: Matrix, k: int) -> sparse.csr_array:
    """Return the symmetric weights W of the graph that joins each row to its `k` nearest."""
    links = gaussian_links(rows, k)
    return sparse.csr_array((links + links.T) / 2)


def gaussian_links(rows: Matrix, k: int, queries: Matrix = None) -> sparse.csr_array:
    """Join each query to its `k` nearest rows by exp(-4 d² / r²), where r is the farthest's d."""
    is_large = rows.shape[0] > EXACT_ROWS and (queries is None or queries.shape[0] > EXACT_ROWS)
    if is_large and rows.shape[1] > TREE_COLUMNS and not sparse.issparse(rows):
        distances, positions = _roughly_nearest(rows, k, queries)
    else:
        few = rows.shape[1] <= TREE_COLUMNS and not sparse.issparse(rows)
        distances, positions = nearest(rows, k, queries, algorithm="auto" if few else "brute")
    reach = np.maximum(distances.max(axis=1, keepdims=True, initial=0), 1e-150, dtype=float)
    weights = np.exp(-4 * (distances / reach) ** 2) * (positions >= 0)
    return neighbor_graph(positions.clip(0), weights, rows.shape[0])


def _roughly_nearest(rows: np.ndarray, k: int, queries: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Return what `nearest` does, from the nearest few cells of a k-means. A gap is at -1."""
    import faiss

    own, (n, d) = queries is None, rows.shape
    middle = rows[:: n // 1000].mean(axis=0)
    rows = np.ascontiguousarray(rows - middle, dtype=np.float32)
    cells = int(min(n / CELL, 2 * np.sqrt(n)))
    index: Any = faiss.IndexIVFFlat(faiss.IndexFlatL2(d), d, cells)  # its stubs are those of C++
    index.cp.niter, index.cp.max_points_per_centroid, index.nprobe = 5, 40, PROBES
    index.train(rows)
    index.add(rows)
    queries = rows if own else np.ascontiguousarray(queries - middle, dtype=np.float32)
    # Queries that look in the same cells go together, so that those stay in the processor's cache.
    lengths, near = index.quantizer.search(queries, PROBES)
    order = np.lexsort(near.T[::-1])
    squares, positions = (np.empty((len(queries), k + own), kind) for kind in ("f4", "i8"))
    for part in np.array_split(order, len(order) // 20_000 + 1):
        found = index.search_preassigned(queries[part], k + own, near[part], lengths[part])
        squares[part], positions[part] = found
    distances = np.sqrt(squares.clip(0) * (positions >= 0))
    return _without_self(distances, positions) if own else (distances, positions)


def transition_matrix(graph: sparse.csr_array) -> sparse.csr_array:
    """Return the probabilities of a random walk's next step: each row of weights over its sum."""
    return sparse.csr_array(normalize(graph, norm="l1"))


def batches(n_queries: int, n_rows: int) -> list[slice]:
    """Cut the queries into batches that are each quick to compare with all the rows."""
    return list(gen_batches(n_queries, max(64, BATCH_PAIRS // n_rows)))


def nearest(
    rows: Matrix, k: int, queries: Matrix = None, in_order: bool = False, algorithm: str = "brute"
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances to each query's `k` nearest `rows`, and the positions of those rows.

    With no queries, each row asks for its own neighbours, and is not one of them. There are
    fewer than `k` columns if there are too few rows.

    Bags of words are often equally far apart, and rounding would settle those ties differently
    on each machine. With `in_order`, a tiny extra column settles them by position.
    `algorithm` is scikit-learn's: "auto" is quicker where there are few columns.
    """
    k = min(k, rows.shape[0] - (queries is None))
    if k == 0:
        shape = ((rows if queries is None else queries).shape[0], 0)
        return np.zeros(shape), np.zeros(shape, dtype=int)
    if in_order:
        variance = row_norms(rows, squared=True).mean() - np.sum(np.square(rows.mean(axis=0)))
        offsets = np.sqrt(np.linspace(0, 1e-7 * max(variance, 0), rows.shape[0]))
        rows = side_by_side(rows, offsets[:, None])
        if queries is not None:
            queries = side_by_side(queries, np.zeros((queries.shape[0], 1)))
    own = queries is None
    queries = rows if own else queries
    index = NearestNeighbors(n_neighbors=k + own, algorithm=algorithm).fit(rows)
    found = [index.kneighbors(queries[part]) for part in batches(queries.shape[0], rows.shape[0])]
    distances, positions = map(np.vstack, zip(*found, strict=True))
    return _without_self(distances, positions) if own else (distances, positions)


def _without_self(distances: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    k = positions.shape[1] - 1
    itself = positions == np.arange(len(positions))[:, None]
    itself[~itself.any(axis=1), 0] = True  # its copies crowded it out, so one of them goes
    return distances[~itself].reshape(-1, k), positions[~itself].reshape(-1, k)


def most_similar(
    rows: Matrix, k: int, queries: Matrix, penalty: np.ndarray, skip_copies: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's `k` largest cosines with `rows`, and their positions, the largest first.

    Both sets have unit length. Each of `rows` has a `penalty`, which is taken from its cosines.
    With `skip_copies`, a query's own copies get a cosine of -1, the lowest there is.
    """
    columns = rows.T.tocsr() if sparse.issparse(rows) else rows.T
    found = []
    for batch in gen_batches(queries.shape[0], BATCH):
        cosines = safe_sparse_dot(queries[batch], columns, dense_output=True)
        if skip_copies:
            cosines[cosines > 1 - TINY] = -1
        cosines -= penalty
        found.append(largest(cosines, k))
    cosines, positions = map(np.vstack, zip(*found, strict=True))
    return cosines, positions


def largest(values: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the `k` largest values of each row and their positions, the largest first."""
    n, width = values.shape
    if (bundles := width // BUNDLE) > 2 * k:
        # They lie in the k bundles with the largest maxima, or among the few columns left over.
        bundled = values[:, : bundles * BUNDLE].reshape(n, BUNDLE, bundles)
        best = np.argpartition(bundled.max(axis=1), -k, axis=1)[:, -k:]
        members = (best[:, :, None] + bundles * np.arange(BUNDLE)).reshape(n, -1)
        candidates = np.hstack([members, np.tile(np.arange(bundles * BUNDLE, width), (n, 1))])
        top, place = largest(np.take_along_axis(values, candidates, axis=1), k)
        return top, np.take_along_axis(candidates, place, axis=1)
    positions = np.broadcast_to(np.arange(width), values.shape)
    if 2 * k < width:
        positions = np.argpartition(values, -k, axis=1)[:, -k:]
    top = np.take_along_axis(values, positions, axis=1)
    order = np.argsort(-top, axis=1)[:, :k]
    return np.take_along_axis(top, order, axis=1), np.take_along_axis(positions, order, axis=1)


def neighbor_mean(
    rows: Matrix, values: np.ndarray, queries: Matrix, k: int, width: float
) -> np.ndarray:
    """Average `values` over each query's `k` nearest `rows`, with Gaussian weights."""
    distances, positions = nearest(rows, k, queries, in_order=True)
    squares = (distances / width) ** 2
    weights = np.exp((squares[:, :1] - squares) / 2)  # the nearest gets 1, so no sum underflows
    return np.einsum("nk,nkq->nq", weights / weights.sum(axis=1, keepdims=True), values[positions])
