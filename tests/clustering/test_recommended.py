"""The recommended clusterer: its parts against independent answers, and the whole on hard data."""

import tracemalloc
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine, make_blobs, make_circles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import silhouette_score

from mlssl_lib.clustering import broken_pairs, draw_pairs, recommended_clusterer
from mlssl_lib.clustering._recommended import candidates
from mlssl_lib.clustering._recommended.mixture import Gaussians, softmax
from mlssl_lib.clustering._recommended.propagation import propagate
from mlssl_lib.clustering._recommended.separation import silhouette
from mlssl_lib.experiments.studies.ablation import fit_without


def fit(X, y, n_pairs, wrong=0.0, **settings):
    pairs = draw_pairs(y, n_pairs, wrong=wrong, random_state=0)
    return recommended_clusterer(random_state=0, **settings).fit(X, **pairs._asdict()), pairs


def test_propagation_is_exact_on_a_tree():
    prior = np.random.default_rng(0).dirichlet(np.ones(3), 6)
    pairs, same = np.array([[0, 1], [1, 2], [3, 1], [3, 4]]), np.array([True, False, False, True])
    exact = np.zeros((6, 3))
    for z in map(np.array, product(range(3), repeat=6)):
        right = (z[pairs[:, 0]] == z[pairs[:, 1]]) == same
        exact[range(6), z] += prior[range(6), z].prod() * np.where(right, 0.9, 0.1).prod()
    assert_allclose(propagate(prior, pairs, same, 0.1, 5)[0], exact / exact[0].sum())


def test_silhouette_matches_scikit_learn():
    X, labels = make_blobs(60, centers=4, random_state=0)
    labels[0] = 9
    assert silhouette(cdist(X, X), labels) == pytest.approx(silhouette_score(X, labels))


def test_shared_gaussians_are_discriminant_analysis():
    X, y = make_blobs([2000, 1000], centers=[[0, 0], [2, 1]], random_state=0)
    expected = LinearDiscriminantAnalysis().fit(X, y).predict_proba(X)
    assert_allclose(softmax(Gaussians(X, np.eye(2)[y], "shared").scores(X)), expected, atol=0.01)


@pytest.mark.filterwarnings("ignore:The cannot-link")
def test_it_honours_clean_pairs_and_doubts_wrong_ones():
    X, y = load_wine(return_X_y=True)  # raw: one column is a thousand times another
    model, pairs = fit(X, y, 100)
    assert ari(y, model.labels_) > 0.9
    assert broken_pairs(model.labels_, *pairs).size == 0
    model, _ = fit(X, y, 100, wrong=0.1)
    assert ari(y, model.labels_) > 0.85
    assert model.error_rate_ > 0.01


def test_the_pairs_choose_between_two_groupings():
    X, y = make_blobs(200, centers=[[0, 0], [0, 8], [8, 0], [8, 8]], random_state=0)
    for classes in (y // 2, y % 2, y):
        assert ari(classes, fit(X, classes, 60)[0].labels_) > 0.97


def test_it_finds_rings_and_many_blobs():
    X, y = make_circles(400, noise=0.04, factor=0.4, random_state=0)
    assert ari(y, fit(X, y, 40)[0].predict(X)) == 1
    X, y = make_blobs(500, centers=8 * np.array(list(product(range(5), range(5)))), random_state=0)
    assert fit(X, y, 0)[0].n_clusters_ == 25


@pytest.mark.parametrize("kind", ["must_link", "cannot_link"])
def test_pairs_of_one_kind_do_not_mislead_it(kind):
    X, y = make_blobs(200, centers=8 * np.eye(4), random_state=0)
    pairs = getattr(draw_pairs(y, 200, random_state=0), kind)[:30]
    assert ari(y, recommended_clusterer(random_state=0).fit_predict(X, **{kind: pairs})) == 1


@pytest.mark.parametrize("n, n_clusters", [(1, None), (1, 1), (2, None), (2, 2), (6, 6), (9, 4)])
def test_tiny_tables_and_a_given_count(n, n_clusters):
    model = recommended_clusterer(n_clusters, random_state=0).fit(np.arange(n)[:, None] ** 2)
    assert model.membership_.shape == (n, model.n_clusters_)
    assert model.n_clusters_ == (n_clusters or n)


def test_a_tiny_table_follows_its_pairs():
    X = [[0, 0], [0.1, 0], [0, 0.1], [5, 5], [5.1, 5], [5, 5.1]]
    assert recommended_clusterer(random_state=0).fit_predict(X).tolist() == [0, 0, 0, 1, 1, 1]
    pairs = [(0, 1), (2, 3), (3, 4)], [(1, 2), (0, 5)]
    model = recommended_clusterer(random_state=0).fit(X, must_link=pairs[0], cannot_link=pairs[1])
    assert broken_pairs(model.labels_, *pairs).size == 0


def test_sparse_text_stays_sparse():
    rng, n, words = np.random.default_rng(0), 20_000, 20_000
    y = rng.integers(3, size=n)
    topical = 100 * y[:, None] + rng.integers(100, size=(n, 15))
    columns = np.hstack([topical, rng.integers(words, size=(n, 15))]).ravel()
    X = sparse.coo_array((np.ones(30 * n), (np.repeat(np.arange(n), 30), columns)))
    tracemalloc.start()
    model, _ = fit(X, y, 60, max_rows=400, max_clusters=6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6  # X made dense, or an n x n array, would take 3.2 GB
    assert ari(y, model.labels_) > 0.95
    assert model.cluster_centers_.shape == (3, X.shape[1])


def test_a_few_pairs_move_a_row_that_its_features_are_sure_of():
    X, y = make_blobs(1000, centers=[[0, 0], [300, 300]], shuffle=False, random_state=0)
    must, cannot = draw_pairs(y, 60, random_state=0)
    model = recommended_clusterer(2, max_rows=300, random_state=0)
    for count, moved in ((1, False), (3, True)):
        more = np.vstack([must, [(3, 999 - k) for k in range(count)]])
        labels = model.fit_predict(X, must_link=more, cannot_link=cannot)
        assert (labels[3] == labels[999]) == moved


def test_the_shared_family_earns_its_place_on_long_parallel_groups():
    y, gains = np.arange(240) % 3, []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        along, across = rng.normal(0, 2.2, 240), rng.normal(1.5 * y, 0.2)
        X, pairs = np.c_[along + across, along - across], draw_pairs(y, 25, random_state=seed)
        whole, part = (
            ari(y, fit_without(without, X, pairs, seed).labels_)
            for without in ("nothing", "shared")
        )
        gains.append(whole - part)
    assert np.mean(gains) > 0.04


def test_rounding_does_not_choose_among_the_starts_on_a_grid(monkeypatch):
    """Another machine's matrix products differ in their last digits, as these do."""
    grid = np.array(list(product(range(4), repeat=4)), dtype=float)
    pairs = draw_pairs(np.sign(grid[:, :2].prod(1) - grid[:, 2:].prod(1)), 25, random_state=1)
    exact, rng = candidates._whitening, np.random.default_rng(0)

    def rounded(steps):
        return exact(steps) * (1 + 1e-15 * rng.normal(size=(4, 4)))

    first = recommended_clusterer(random_state=1).fit(grid, **pairs._asdict())
    monkeypatch.setattr(candidates, "_whitening", rounded)
    second = recommended_clusterer(random_state=1).fit(grid, **pairs._asdict())
    assert second.count_scores_ == pytest.approx(first.count_scores_)
    assert_allclose(second.membership_, first.membership_, atol=1e-6)


def test_an_ablation_changes_one_fit_and_not_the_next():
    X, y = make_blobs(90, random_state=0)
    pairs = draw_pairs(y, 30, random_state=0)
    assert len(fit_without("committee", X, pairs, 0)._committee) == 1
    assert len(recommended_clusterer(random_state=0).fit(X, **pairs._asdict())._committee) > 1
