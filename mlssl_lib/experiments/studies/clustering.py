"""Clustering with pairs: accuracy against their number, and whether it pays to choose them."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import scale
from sklearn.utils.validation import has_fit_parameter

from mlssl_lib.clustering import (
    AFCC,
    SCAPC,
    COPKMeans,
    Pairs,
    PCKMeans,
    broken_pairs,
    draw_pairs,
    recommended_clusterer,
    suggest_pairs,
)
from mlssl_lib.experiments._study import Case, Study
from mlssl_lib.experiments.studies.multilabel import seeded

#: The ten sets of the main comparison, and four more that run with 100 right pairs only.
MAIN = (
    *("iris", "wine", "breast-cancer", "wheat-seeds", "thy"),
    *("ecoli", "glass", "iono", "balance-scale", "segment"),
)
OTHERS = ("optdigits", "R15", "D31", "aggregation")

SEEDS = range(10)

#: The number of pairs, and the share of them that is wrong.
CONDITIONS = ((0, 0.0), (25, 0.0), (100, 0.0), (200, 0.0), (100, 0.1))


class KMeansByPairs(BaseEstimator):
    """The baseline for an unknown k: the k-means partition that breaks the fewest pairs."""

    def __init__(self, max_clusters: int = 10, n_init: int = 5, random_state: Any = None) -> None:
        self.max_clusters = max_clusters
        self.n_init = n_init
        self.random_state = random_state

    def models(self, k: int) -> list[Any]:
        return [KMeans(k, n_init=self.n_init, random_state=self.random_state)]

    def fit(self, X: np.ndarray, must_link: Any, cannot_link: Any) -> Self:
        counts = range(2, self.max_clusters + 1)
        partitions = (model.fit_predict(X) for k in counts for model in self.models(k))
        self.labels_ = min(partitions, key=lambda c: broken_pairs(c, must_link, cannot_link).size)
        return self


class MixtureByPairs(KMeansByPairs):
    """A stronger baseline: the same choice among scikit-learn's four kinds of Gaussian mixture."""

    def models(self, k: int) -> list[Any]:
        settings = {"reg_covar": 1e-3, "n_init": self.n_init, "random_state": self.random_state}
        kinds = ("spherical", "diag", "tied", "full")
        return [GaussianMixture(k, covariance_type=kind, **settings) for kind in kinds]


class KMeansBySilhouette(KMeansByPairs):
    """A baseline for no pairs: the k-means partition with the best silhouette."""

    def fit_predict(self, X: np.ndarray) -> np.ndarray:
        partitions = (self.models(k)[0].fit_predict(X) for k in range(2, self.max_clusters + 1))
        return max(partitions, key=lambda labels: silhouette_score(X, labels))


class MixtureByBIC(MixtureByPairs):
    """The other baseline for no pairs: the Gaussian mixture, of any kind, with the best BIC."""

    def fit_predict(self, X: np.ndarray) -> np.ndarray:
        fits = (model.fit(X) for k in range(2, self.max_clusters + 1) for model in self.models(k))
        return min(fits, key=lambda model: model.bic(X)).predict(X)


#: The baselines that use no pairs. They hardly depend on the seed, so they get three.
UNGUIDED = {
    "k-means by silhouette": KMeansBySilhouette(),
    "mixture by BIC": MixtureByBIC(n_init=1),
}

#: The methods, by whether they are told the number of classes.
METHODS: dict[str, dict[str, Any]] = {
    "given": {
        "k-means": KMeans(n_init=5),
        "Gaussian mixture": GaussianMixture(covariance_type="tied"),
        "COP-k-means": COPKMeans(),
        "PCK-means": PCKMeans(),
        "AFCC": AFCC(update="clip", max_iter=60),
        "AFCC, exact": AFCC(max_iter=60),
        "SCAPC": SCAPC(max_iter=60),
        "SCAPC + metric": SCAPC(alpha=1, sharpness=0.8, metric="shared", max_iter=60),
        "recommended": recommended_clusterer(),
    },
    "found": {
        "k-means by pairs": KMeansByPairs(),
        "mixture by pairs": MixtureByPairs(n_init=1),
        "AFCC": AFCC(update="clip"),
        "AFCC, exact": AFCC(),
        "SCAPC": SCAPC(),
        "recommended": recommended_clusterer(),
        **UNGUIDED,
    },
}


def _cases(dataset: str) -> list[Case]:
    cases = []
    for k, methods in METHODS.items():
        for method in methods:
            conditions = list(CONDITIONS)
            if dataset in OTHERS:
                conditions = [(100, 0.0)]
            elif (method, k) == ("recommended", "given"):
                conditions = [(0, 0.0), (100, 0.0)]
            elif method == "SCAPC + metric":
                conditions = [(100, 0.0), (100, 0.1)]
            elif k == "given" and method.startswith(("AFCC", "SCAPC")) and dataset in MAIN[:3]:
                conditions.insert(1, (5, 0.0))  # where their overshoots differ most
            if method.endswith(("by pairs", "exact")):
                conditions = [condition for condition in conditions if condition[0]]
            if method in UNGUIDED:
                conditions = [(0, 0.0)] * (dataset in MAIN)
            if dataset in OTHERS and k == "given" and method != "k-means":
                continue
            cases += [
                {"method": method, "k": k, "pairs": pairs, "wrong": wrong, "seed": seed}
                for pairs, wrong in conditions
                for seed in SEEDS[: 3 if method in UNGUIDED else None]
            ]
    return cases


def _prepare(
    data: Any, method: str, k: str, seed: int, methods: Any = METHODS
) -> tuple[Any, np.ndarray]:
    """Return the estimator, and the features that it gets."""
    model = seeded(methods[k][method], seed)
    # The pixels of the digits share a unit, and z-scores would only handicap the other methods.
    is_digits = data.feature_names[0] == "pixel_0_0"
    X = data.X if method == "recommended" or is_digits else scale(data.X)
    if isinstance(model, KMeans | GaussianMixture | KMeansByPairs):
        X = _without_ties(X)
    if isinstance(model, Pipeline):  # the count and the pairs are for its last step
        model, X = model[-1], model[:-1].fit_transform(X) if len(model) > 1 else X
    if k == "given":
        name = "n_clusters" if "n_clusters" in model.get_params() else "n_components"
        model.set_params(**{name: len(np.unique(data.y))})
    return model, X


def _without_ties(X: np.ndarray) -> np.ndarray:
    """Nudge rows that lie on a coarse grid, where many are equally far from two centres.

    scikit-learn leaves such ties to rounding, which differs from one machine to the next.
    """
    if any(len(np.unique(column)) > 10 for column in X.T):
        return X
    return X + 1e-6 * np.random.RandomState(0).standard_normal(X.shape)


def agreement(y: np.ndarray, labels: np.ndarray, given: Pairs) -> dict[str, Any]:
    """Score clusters on all the rows and on those in no pair, and count them."""
    unpaired = np.setdiff1d(np.arange(len(y)), np.vstack(given))
    return {
        "ari": adjusted_rand_score(y, labels),
        "ari_unpaired": adjusted_rand_score(y[unpaired], labels[unpaired]),
        "clusters": len(np.unique(labels)),
    }


def ask(model: Any, X: Any, y: np.ndarray, known: Pairs, rounds: int, batch: int) -> Pairs:
    """Add to `known` what `cluster` would ask in some rounds, answered from the classes `y`."""
    for _ in range(rounds):
        U = model.fit(X, **known._asdict()).membership_
        new = suggest_pairs(U, batch, first=getattr(model, "questions_", ()), **known._asdict())
        same = y[new[:, 0]] == y[new[:, 1]]
        known = Pairs(np.vstack([known[0], new[same]]), np.vstack([known[1], new[~same]]))
    return known


def _run(
    data: Any, method: str, k: str, pairs: int, wrong: float, seed: int, methods: Any = METHODS
) -> dict[str, Any]:
    model, X = _prepare(data, method, k, seed, methods)
    given = draw_pairs(data.y, pairs, wrong=wrong, random_state=seed)
    try:
        takes_pairs = has_fit_parameter(model, "must_link") and method not in UNGUIDED
        if takes_pairs:
            model.fit(X, **given._asdict())
        labels = model.labels_ if takes_pairs else model.fit_predict(X)
    except ValueError:
        if not isinstance(model, COPKMeans):
            raise
        return {"answered": 0}
    measures = {
        "answered": 1,
        **agreement(data.y, labels, given),
        "classes": len(np.unique(data.y)),
        "broken": broken_pairs(labels, *given).size,
    }
    if isinstance(model, AFCC | SCAPC) and (history := model.history_):
        measures["overshoot"] = np.median(history["overshoot"])
        measures["penalty_share"] = history["alpha"][0] * history["penalty"][0] / history["fit"][0]
    return measures


def _ask_or_draw(data: Any, method: str, k: str, seed: int) -> dict[str, float]:
    """Compare 50 random pairs with 20 random ones and three rounds of 10 suggestions."""
    model, X = _prepare(data, method, k, seed)

    def accuracy(pairs: Pairs) -> float:
        return adjusted_rand_score(data.y, model.fit(X, **pairs._asdict()).labels_)

    known = ask(model, X, data.y, draw_pairs(data.y, 20, random_state=seed), 3, 10)
    by_chance = draw_pairs(data.y, 50, random_state=seed)
    return {"ari_suggested": accuracy(known), "ari_random": accuracy(by_chance)}


def _settings(case: Case) -> str:
    return repr(METHODS[case["k"]][case["method"]])


CLUSTERING = Study("clustering", MAIN + OTHERS, _cases, _run, {"ari": 0.05}, _settings)

QUESTIONS = Study(
    "clustering_questions",
    MAIN[:-1],  # the last set would take as long as all the others
    lambda dataset: [
        {"method": method, "k": k, "seed": seed}
        for method, k in (("SCAPC", "given"), ("recommended", "found"))
        for seed in SEEDS[:4]
    ],
    _ask_or_draw,
    {"ari_suggested": 0.1, "ari_random": 0.05},
    _settings,
)
