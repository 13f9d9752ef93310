"""The clustering and segmentation studies: their protocols, and the accuracy of today's code."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from mlssl_lib.clustering import SCAPC, draw_pairs
from mlssl_lib.datasets import load_clustering_set
from mlssl_lib.experiments.studies.clustering import CLUSTERING, QUESTIONS, KMeansByPairs
from mlssl_lib.experiments.studies.penalties import SquaredSCAPC
from mlssl_lib.experiments.studies.segmentation import draw_strokes


def test_the_baseline_takes_the_smallest_k_that_breaks_fewest_pairs():
    X, y = make_blobs(200, centers=10 * np.eye(4), random_state=0)
    model = KMeansByPairs(random_state=0).fit(X, *draw_pairs(y, 100, random_state=0))
    assert len(set(model.labels_)) == len(set(zip(y, model.labels_, strict=True))) == 4


def test_each_stroke_lies_inside_one_of_the_largest_regions():
    regions = np.repeat([0, 1, 2], [30, 69, 1]) * np.ones((50, 1), dtype=int)
    regions[0, -1] = 0  # leaves region 2 just under 1% of the image
    strokes = draw_strokes(regions)
    assert strokes.max() == 2
    assert set(regions[strokes == 1]) == {1} and set(regions[strokes == 2]) == {0}
    assert np.mean(strokes > 0) < 0.05


def mean_ari(method, wrong=0.0):
    """Run the study's own code afresh, on the embedded sets and on seeds that it does not use."""
    cases = product(map(load_clustering_set, ["iris", "wine", "breast-cancer"]), [100, 101])
    return np.mean([CLUSTERING.run(d, method, "found", 100, wrong, s)["ari"] for d, s in cases])


@pytest.mark.filterwarnings("ignore:The cannot-link")
def test_the_recommended_clusterer_beats_k_means_and_bears_wrong_pairs():
    ours = mean_ari("recommended")
    assert ours >= mean_ari("k-means by pairs") + 0.10
    assert mean_ari("recommended", wrong=0.1) >= ours - 0.08


def test_suggested_pairs_beat_random_ones():
    cases = product(map(load_clustering_set, ["iris", "wine"]), [100, 101, 102])
    runs = [QUESTIONS.run(data, "SCAPC", "given", seed) for data, seed in cases]
    assert np.mean([run["ari_suggested"] - run["ari_random"] for run in runs]) > 0.02


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_product_form_gives_the_released_answers():
    path = Path(__file__).parents[1] / "released/4cce90b/results/clustering_questions.csv"
    runs, iris = pd.read_csv(path), load_clustering_set("iris")
    runs = runs.query("dataset == 'iris' and method == 'SCAPC'")
    assert len(runs)
    for run in runs.itertuples():
        model = SCAPC(3, penalty="product", max_iter=60, random_state=run.seed)
        model.fit(scale(iris.X), **draw_pairs(iris.y, 50, random_state=run.seed)._asdict())
        assert adjusted_rand_score(iris.y, model.labels_) == pytest.approx(run.ari_random, abs=1e-4)


def test_the_squared_form_descends_to_a_minimum_of_its_own_objective():
    """A rival that was solved badly would flatter the form that the library chose."""
    X, y = make_blobs(30, cluster_std=3, random_state=0)
    must, cannot = draw_pairs(y, 20, random_state=0)
    model = SquaredSCAPC(3, alpha=4, penalty="product", tol=1e-10, max_iter=5000, random_state=0)
    model.fit(X, must_link=must, cannot_link=cannot)

    def J(U, centres):
        d = np.linalg.norm(X[:, None] - centres, axis=2)
        b = U**2 * d
        split = sum(b[i].sum() * b[j].sum() - b[i] @ b[j] for i, j in must)
        return np.sum(b * d) + 4 * (split + sum(b[i] @ b[j] for i, j in cannot))

    U, centres, rng = model.membership_, model.cluster_centers_, np.random.default_rng(0)
    assert J(U, centres) == pytest.approx(model.objective_)
    assert np.diff(model.history_["objective"]).max() < 1e-9
    for _ in range(50):
        towards = rng.dirichlet([1] * 3, len(X))
        moved = U + 1e-5 * (towards - U), centres + 1e-5 * rng.normal(size=centres.shape)
        assert J(*moved) > model.objective_
