"""The recommended clusterer with one part taken out at a time, to measure what each earns."""

from contextlib import ExitStack
from threading import Lock
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.metrics import adjusted_rand_score

from mlssl_lib.clustering import (
    ERROR,
    FAMILIES,
    Coordinates,
    Gaussians,
    MixtureCommittee,
    Pairs,
    Search,
    draw_pairs,
    fit_mixture,
)
from mlssl_lib.datasets import ClusteringSet
from mlssl_lib.experiments._study import Study
from mlssl_lib.experiments.studies.clustering import MAIN, SEEDS


def _without_family(name: str) -> tuple[str, dict[str, object]]:
    return Search.__module__, {"FAMILIES": {f: FAMILIES[f] for f in FAMILIES if f != name}}


def _fit_without_pairs(Z: Any, R: Any, shape: str, pairs: Any, same: Any, *rest: Any) -> Any:
    return fit_mixture(Z, R, shape, pairs[:0], same[:0], *rest)


_cross_validate = Search._cross_validate

#: For each part, the class or module that has it, and what stands in for it there during a fit.
PARTS: dict[str, tuple[type | str, dict[str, Any]]] = {
    "nothing": (Search.__module__, {"FAMILIES": FAMILIES}),
    "scaling": (
        Coordinates,
        {"_has_long_tail": lambda self, X: False, "_spread": lambda self, X, Z: Z.std(axis=0)},
    ),
    **{name: _without_family(name) for name in ("shared", "cluster", "pairs", "graph")},
    "pairs in EM": (Search.__module__, {"fit_mixture": _fit_without_pairs}),
    "likelihood": (Search, {"_cross_validate": lambda *given: (0.0, _cross_validate(*given)[1])}),
    "folds": (
        Search,
        {"_held_out": lambda self, Z, R, shape: Gaussians(Z, R, shape).scores(Z[self.linked])},
    ),
    "temperature": (Search.__module__, {"TEMPERATURES": (1.0,)}),
    "silhouette": (Search.__module__, {"SILHOUETTE_WEIGHT": 0.0}),
    "committee": (MixtureCommittee.__module__, {"COMMITTEE": 1}),
    "correction": (MixtureCommittee, {"_correct_by_pairs": lambda self, U, pairs: (U, ERROR)}),
    "error rate": (MixtureCommittee.__module__, {"ERROR_RATES": {ERROR: 0.0}}),
    "starts": (Search, {"_whitened_starts": lambda self, counts: ()}),
}

#: A stand-in holds for the whole process, so the threads of a Dask worker take turns.
_PATCHING = Lock()


def fit_without(part: str, X: np.ndarray, pairs: Pairs, seed: int) -> MixtureCommittee:
    """Fit the recommended clusterer, less one of its `PARTS`."""
    with _PATCHING, ExitStack() as stack:
        for own in (part, "starts") if part == "shared" else (part,):  # they start only that family
            stack.enter_context(patch.multiple(PARTS[own][0], **PARTS[own][1]))
        return MixtureCommittee(random_state=seed).fit(X, **pairs._asdict())


def _ablate(
    data: ClusteringSet, without: str, pairs: int, wrong: float, seed: int
) -> dict[str, float]:
    """Score the clusters, and the memberships' forecast for a thousand fresh pairs."""
    given = draw_pairs(data.y, pairs, wrong=wrong, random_state=seed)
    model = fit_without(without, data.X, given, seed)
    fresh, same = draw_pairs(data.y, 1000, random_state=1000 + seed).stacked()
    joined = model.membership_[fresh].prod(axis=1).sum(axis=1)
    return {
        "ari": adjusted_rand_score(data.y, model.labels_),
        "brier": float(np.mean((joined - same) ** 2)),
    }


ABLATION = Study(
    "clustering_parts",
    (*MAIN[:-1], "aggregation"),
    lambda dataset: [
        {"without": without, "pairs": pairs, "wrong": wrong, "seed": seed}
        for without in PARTS
        for pairs, wrong in ((25, 0.0), (100, 0.0), (100, 0.1))
        for seed in SEEDS[:3]
    ],
    _ablate,
    {"ari": 0.05, "brier": 0.02},
)
