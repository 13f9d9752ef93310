"""Poisson learning: each label is a source, and not a fixed value."""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from mlssl_lib._utils.arrays import solve_positive
from mlssl_lib.multiclass._base import GraphClassifier

#: The probabilities are the softmax of this many times the standardised potentials.
SHARPNESS = 3.0


def potentials(W: sparse.csr_array, Y: np.ndarray, tol: float) -> np.ndarray:
    """Solve L U = B, where B is a labeled row's Y less the mean of those, and otherwise 0.

    Of the solutions, which differ by a constant, this is the one whose degree-weighted mean is 0.
    """
    labeled = Y.any(axis=1, keepdims=True)
    B = labeled * (Y - Y.sum(axis=0) / labeled.sum(dtype=Y.dtype))
    # With the normalised Laplacian I - S, conjugate gradients never leave that mean.
    scale = (1 / np.sqrt(W.sum(axis=1))).astype(Y.dtype)[:, None]
    S = sparse.csr_array(W * scale * scale.T, dtype=Y.dtype)
    return scale * solve_positive(lambda V: V - S @ V, scale * B, tol)


class PoissonLearning(GraphClassifier):
    """Let each labeled row pour its class into the graph, and read off the levels.

    With L = D - W the graph's Laplacian, this solves L U = B, where B holds the centred labels
    (Calder, Cook, Thorpe and Slepčev, 2020). It works down to one label a class. Each part of the
    graph is solved by itself. The paper gives no probabilities: ours are a softmax of each row's
    standardised U, and are not calibrated. It needs scaled features. See
    :doc:`/notebooks/propagation`.

    Parameters
    ----------
    n_neighbors : int, default=10
        Each row is joined to this many nearest rows, with the weight exp(-4 d² / r²), where r is
        the distance to the last of them. Above 10,000 dense rows they are found approximately.
    tol : float, optional
        The relative residual at which conjugate gradients stop. By default it is 1e-6. On a part
        of n > 3,000 rows and K classes it is 0.3 sqrt(K / n), by which the labels have crossed it.

    Attributes
    ----------
    classes_ : ndarray of shape (K,)
        The classes of the labeled rows.
    label_distributions_ : ndarray of shape (n, K)
        The probabilities of the rows of the fit.
    transduction_ : ndarray of shape (n,)
        Their likeliest classes.
    graph_ : sparse array of shape (n, n)
        The weights W.
    unreached_ : ndarray of bool, of shape (n,)
        The rows with no path to a label. They get the classes' shares among the labeled rows.

    Examples
    --------
    >>> from mlssl_lib.multiclass import PoissonLearning
    >>> X = [[0], [1], [2], [3], [4], [5]]
    >>> PoissonLearning(n_neighbors=2).fit(X, [0, -1, -1, -1, -1, 1]).predict([[1.2], [3.9]])
    array([0, 1])
    """

    def __init__(self, n_neighbors: int = 10, tol: float | None = None) -> None:
        super().__init__(n_neighbors, tol)

    def _solve(self, W: sparse.csr_array, Y: np.ndarray) -> np.ndarray:
        # A source that has spread over m rows leaves a residual of about 1 / sqrt(m).
        tol = self.tol or (1e-6 if len(Y) <= 3000 else 0.3 * np.sqrt(Y.shape[1] / len(Y)))
        if tol < 1e-3:  # single precision cannot reach it, and would drift along the constants
            W, Y = W.astype(float), Y.astype(float)
        U = potentials(W, Y, tol)
        spreads = U.std(axis=1, keepdims=True)
        return softmax(SHARPNESS * U / (spreads + np.median(spreads)).clip(1e-30), axis=1)
