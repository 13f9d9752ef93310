"""Clustering with a few same-or-different judgements, and no need to know how many clusters.

If in doubt, use :func:`recommended_clusterer`, which takes raw features. The others need scaled
ones, and warn if the spread of one column dwarfs the others'.

To follow a fuzzy fit through the source, pass ``solver="plain"`` and read ``_loop.py``,
``_steps.py`` and ``_penalty.py``. The formulas for the weights are in ``_estimators.py``.
"""

from mlssl_lib.clustering._baselines.kmeans import COPKMeans, PCKMeans
from mlssl_lib.clustering._estimators import AFCC, SCAPC, CompetitiveAgglomeration, FuzzyCMeans
from mlssl_lib.clustering._fast.partition import FastPartition
from mlssl_lib.clustering._pairs.images import pixel_features, segment_image, stroke_pairs
from mlssl_lib.clustering._pairs.lists import Pairs, broken_pairs, draw_pairs
from mlssl_lib.clustering._pairs.suggest import suggest_pairs
from mlssl_lib.clustering._pairs.tuning import PairSearchCV
from mlssl_lib.clustering._penalty import Penalty
from mlssl_lib.clustering._recommended.candidates import FAMILIES, Search
from mlssl_lib.clustering._recommended.committee import MixtureCommittee, recommended_clusterer
from mlssl_lib.clustering._recommended.coordinates import Coordinates
from mlssl_lib.clustering._recommended.imitation import Imitator
from mlssl_lib.clustering._recommended.mixture import ERROR, Gaussians, fit_mixture

__all__ = [
    "AFCC",
    "SCAPC",
    "COPKMeans",
    "CompetitiveAgglomeration",
    "FuzzyCMeans",
    "PCKMeans",
    "PairSearchCV",
    "Pairs",
    "broken_pairs",
    "draw_pairs",
    "pixel_features",
    "recommended_clusterer",
    "segment_image",
    "stroke_pairs",
    "suggest_pairs",
]
