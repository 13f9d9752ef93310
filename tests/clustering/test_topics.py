"""The recommended clusterer on texts, with many clusters, and with no pairs."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.cluster import hierarchy
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.preprocessing import normalize

from mlssl_lib.clustering import recommended_clusterer, segment_image, suggest_pairs
from mlssl_lib.clustering._recommended.joining import join
from mlssl_lib.clustering._recommended.separation import _wishart
from mlssl_lib.clustering._recommended.ward import ward_tree
from mlssl_lib.features import Views


def vectors(n, topics, spread=6.0):
    X, y = make_blobs(n, 64, centers=topics, cluster_std=spread, random_state=0)
    return normalize(X), y


@given(st.integers(0, 999), st.integers(2, 9))
def test_with_no_votes_the_joining_is_wards(seed, count):
    X, groups = np.random.default_rng(seed).normal(size=(12, 3)), np.arange(12)
    for a, b in list(join(X, np.ones(12), np.zeros((12, 12))))[: 12 - count]:
        groups[groups == b] = a
    assert ari(groups, fcluster(ward(X), count, "maxclust")) == 1


def test_a_vote_changes_what_is_joined_first():
    X, votes = np.array([[0.0], [1.0], [2.2]]), np.zeros((3, 3))
    assert next(join(X, np.ones(3), votes)) == (0, 1)
    votes[1, 2] = votes[2, 1] = 1
    assert next(join(X, np.ones(3), votes)) == (1, 2)


def test_integrating_out_a_covariance_agrees_with_bayes_rule():
    """At any covariance, the evidence is the likelihood times the prior over the posterior."""
    Z, typical = np.random.default_rng(0).normal(size=(9, 2)), np.array([[2, 0.5], [0.5, 1]])
    expected = stats.norm.logpdf(Z).sum() + stats.invwishart.logpdf(np.eye(2), 4, 4 * typical)
    expected -= stats.invwishart.logpdf(np.eye(2), 13, 4 * typical + Z.T @ Z)
    assert _wishart(Z.T @ Z, np.array(9), typical) - 9 * np.log(np.pi) == pytest.approx(expected)


@pytest.mark.parametrize("noise", ["normal", "uniform", "poisson"])
def test_two_small_groups_and_a_column_of_noise_give_two_clusters(noise):
    y = np.arange(30) % 2
    for rng in map(np.random.default_rng, (10, 11, 12)):
        X = np.c_[rng.normal(10 * y), getattr(rng, noise)(size=30)]
        assert ari(y, recommended_clusterer(random_state=0).fit_predict(X)) == 1


def test_long_parallel_groups_need_no_pairs():
    rng, y = np.random.default_rng(10), np.arange(240) % 3
    for along, count in product((rng.normal(0, 2.2, 240), rng.uniform(-8, 8, 240)), (None, 3)):
        across = rng.normal(1.5 * y, 0.2)
        X = np.c_[along + across, along - across]
        assert ari(y, recommended_clusterer(count, random_state=0).fit_predict(X)) > 0.95


def test_it_finds_over_forty_clusters_in_a_table_and_in_texts():
    for X, y in (make_blobs(600, 8, centers=60, random_state=0), vectors(1200, 60)):
        model = recommended_clusterer(random_state=0).fit(X)
        assert 55 <= model.n_clusters_ <= 65 and ari(y, model.predict(X)) > 0.9


def test_a_smooth_sky_is_not_cut_into_many_bands():
    image = np.linspace([40, 90, 200], [200, 220, 250], 40)[:, None] * np.ones((1, 40, 1))
    image[30:] = 60, 40, 10
    assert segment_image(image.astype(np.uint8), random_state=0).max() < 6


def test_the_questions_come_first_and_are_not_asked_again():
    X, y = vectors(300, 5, spread=14)
    model = recommended_clusterer(random_state=0).fit(X)
    asked = suggest_pairs(model.membership_, 8, first=model.questions_)
    assert asked.tolist() == model.questions_[:8].tolist()
    same = np.equal(*y[asked.T])
    known = {"must_link": asked[same], "cannot_link": asked[~same]}
    again = suggest_pairs(model.fit(X, **known).membership_, 8, first=model.questions_, **known)
    assert not {*map(frozenset, asked.tolist())} & {*map(frozenset, again.tolist())}


@settings(max_examples=40)
@given(st.integers(1, 30), st.integers(1, 6), st.sampled_from([None, 1, 2, 5]), st.booleans())
def test_few_equal_or_blank_texts_give_valid_memberships(n, kinds, count, blank):
    X = vectors(kinds, kinds)[0][np.arange(n) % kinds]
    X[0] *= not blank
    model = recommended_clusterer(count and min(count, n), random_state=0).fit(X)
    assert np.allclose(model.membership_.sum(axis=1), 1)
    assert len(set(model.labels_)) <= len(np.unique(X, axis=0))


@pytest.mark.parametrize("copies", [1, 3])
def test_the_fast_tree_is_scipys(copies):
    Z = np.random.default_rng(0).normal(size=(400, 12)).repeat(copies, axis=0)
    ours, theirs = ward_tree(Z), hierarchy.ward(Z)
    assert hierarchy.is_valid_linkage(ours)
    np.testing.assert_allclose(hierarchy.cophenet(ours), hierarchy.cophenet(theirs), atol=1e-9)


def test_the_fast_tree_bears_a_grid_of_ties():
    Z = np.indices((7, 7, 3)).reshape(3, -1).T / 3
    tree = ward_tree(Z)
    assert hierarchy.is_valid_linkage(tree)
    assert np.sum(tree[:, 2] ** 2) / 2 == pytest.approx(len(Z) * Z.var(axis=0).sum())


def test_views_say_whether_they_are_text():
    rng, y = np.random.default_rng(0), np.arange(600) % 3
    levels = np.eye(260)[rng.integers(260, size=600)]
    X = sparse.csr_array(np.column_stack([rng.normal(6 * y[:, None], size=(600, 4)), levels]))
    model = recommended_clusterer(3, random_state=0)
    assert model.fit(X).family_ == "joined"
    assert model.fit(Views({"columns": X})).family_ != "joined"
    assert model.fit(Views({"words": X[:, :20]})).family_ == "joined"
    assert model.predict(Views({"words": X[:, :20]})).tolist() == model.labels_.tolist()
