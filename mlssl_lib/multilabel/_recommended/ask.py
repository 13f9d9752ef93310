"""Which rows to label next."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from mlssl_lib._utils.settings import POSITIVE, whole


def suggest_rows(
    kernel: ArrayLike,
    labeled: ArrayLike,
    probabilities: ArrayLike,
    n_rows: int = 10,
    noise: float = 0.1,
) -> np.ndarray:
    r"""Return the unlabeled rows whose labels would remove the most variance, best first.

    A ridge is the mean of a Gaussian process, whose covariance given the labeled rows is
    :math:`\Sigma`. A row's uncertainty is :math:`u_i = \sum_v p_{iv}(1 - p_{iv})`. The row chosen
    has the largest :math:`\sum_j u_j \Sigma_{ij}^2 / (\Sigma_{ii} + \text{noise})`. It then counts
    as labeled, so the next choice is unlike it. See :doc:`/notebooks/which_row`.

    Parameters
    ----------
    kernel : array-like of shape (m, m)
        The likeness of each pair of rows. For a large table, pass a sample of a few thousand.
    labeled : array-like of bool, of shape (m,)
        Which rows have labels.
    probabilities : array-like of shape (m, q)
        Each label's probability, as from `predict_proba`.
    n_rows : int, default=10
        The most rows to return.
    noise : float, default=0.1
        The variance of a label's noise, which is the ridge's penalty.

    Examples
    --------
    >>> import numpy as np
    >>> from mlssl_lib.multilabel import suggest_rows
    >>> x = np.array([0.0, 0.1, 2.0, 2.1, 2.2, 5.0])  # a labeled pair, a crowd and a stray
    >>> kernel = np.exp(-np.subtract.outer(x, x) ** 2)
    >>> suggest_rows(kernel, x == 0, np.full((6, 1), 0.5), n_rows=2)
    array([3, 5])
    """
    whole(0).check("n_rows", n_rows)
    POSITIVE.check("noise", noise)
    K, P = check_array(kernel, input_name="kernel"), check_array(probabilities, dtype=float)
    known = np.asarray(labeled)
    if known.dtype != bool or not K.shape == known.shape * 2 == (len(P), len(P)):
        raise ValueError(
            "kernel must be m by m, with m flags in labeled and m rows of probability."
        )
    free, across = np.flatnonzero(~known), K[known][:, ~known]
    noisy = K[known][:, known] + noise * np.eye(known.sum())
    covariance = K[free][:, free] - across.T @ np.linalg.solve(noisy, across)
    uncertainty, chosen = (P * (1 - P)).sum(axis=1)[free], list[int]()
    for _ in range(min(n_rows, len(free))):
        variance = covariance.diagonal() + noise
        reduction = covariance**2 @ uncertainty / variance
        reduction[chosen] = -1
        i = int(np.argmax(reduction >= reduction.max() * (1 - 1e-6)))  # ties go to the first
        chosen.append(i)
        covariance -= np.outer(covariance[i], covariance[i] / variance[i])
    return free[chosen]
