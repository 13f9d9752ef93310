"""Gaussian mixtures fitted by EM, with the pairs as further evidence in the E-step."""

import numpy as np

from mlssl_lib.clustering._recommended.propagation import propagate

#: While a mixture is fitted, each answer is taken to be wrong with this probability.
ERROR = 0.02


def softmax(scores: np.ndarray) -> np.ndarray:
    """Turn log-scores into probabilities, with no entry so small that arithmetic on it is slow."""
    shares = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -200))
    return shares / shares.sum(axis=1, keepdims=True)


class Gaussians:
    """The M-step: one Gaussian for each column of the weights R.

    `shape` is "round" (equal spheres, as in k-means), "shared" (one covariance) or "cluster"
    (one each, drawn towards the shared one).
    """

    def __init__(self, Z: np.ndarray, R: np.ndarray, shape: str) -> None:
        n, d = Z.shape
        sizes, weights = R.sum(axis=0) + 1e-9, R.sum(axis=1)
        means = R.T @ Z / sizes[:, None]
        self.whiten: np.ndarray | None = None
        if shape == "round":
            scatter = weights @ np.einsum("if,if->i", Z, Z) - sizes @ np.sum(means**2, axis=1)
            self.slopes = means.T / max(scatter / sizes.sum() / d, 1e-3)
            self.offsets = -np.sum(self.slopes * means.T, axis=0) / 2
            return
        shared = ((Z.T * weights) @ Z - (means.T * sizes) @ means) / sizes.sum()
        shared += (np.trace(shared) / n + 1e-3) * np.eye(d)
        if shape == "shared":
            self.slopes = np.linalg.solve(shared, means.T)
            self.offsets = np.log(sizes + 1) - np.sum(self.slopes * means.T, axis=0) / 2
            return
        own = (R.T[:, None] * Z.T) @ Z - sizes[:, None, None] * means[:, None] * means[..., None]
        own = (own + (d + 2) * shared) / (sizes + d + 2)[:, None, None] + 0.005 * np.eye(d)
        self.whiten = np.linalg.inv(np.linalg.cholesky(own))
        self.slopes = self.whiten @ means[..., None]
        self.offsets = np.log(sizes + 1) + np.log(np.einsum("kff->kf", self.whiten)).sum(axis=1)

    def scores(self, Z: np.ndarray) -> np.ndarray:
        """Return the log-probability of each row and cluster, up to a constant a row."""
        if self.whiten is None:
            return (self.slopes.T @ Z.T).T + self.offsets  # stored by column: row sums are faster
        residuals = self.whiten @ Z.T - self.slopes
        return self.offsets - np.einsum("kfi,kfi->ki", residuals, residuals).T / 2


def fit_mixture(
    Z: np.ndarray,
    R: np.ndarray,
    shape: str,
    pairs: np.ndarray,
    same: np.ndarray,
    weights: np.ndarray,
    temperature: float,
) -> tuple[Gaussians, np.ndarray]:
    """Run EM from the memberships R until the labels settle. Return the model and the last R."""
    labels = R.argmax(axis=1)
    for iteration in range(20):
        model = Gaussians(Z, R * weights[:, None], shape)
        R, _ = propagate(softmax(model.scores(Z) / temperature), pairs, same, ERROR, 2)
        previous, labels = labels, R.argmax(axis=1)
        if iteration > 3 and np.count_nonzero(labels != previous) <= len(Z) // 500:
            break
    return model, R
