"""The methods for one class a row, against closed forms and other programs."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import multivariate_normal
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestCentroid, kneighbors_graph
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlssl_lib import multilabel
from mlssl_lib.features import _graph
from mlssl_lib.multiclass import (
    LaplaceLearning,
    PoissonLearning,
    SemiSupervisedMixture,
    UnreachedWarning,
    recommended_classifier,
)
from mlssl_lib.multiclass._poisson import potentials

DIGITS, TRUTH = load_digits(return_X_y=True)
METHODS = [LaplaceLearning, PoissonLearning, SemiSupervisedMixture, recommended_classifier]


def hidden(truth, each, seed):
    order = np.random.default_rng(seed).permutation(len(truth))
    shown = np.concatenate([order[truth[order] == k][:each] for k in np.unique(truth)])
    return np.where(np.isin(np.arange(len(truth)), shown), truth, -1)


def cloud(seed):
    X = np.random.default_rng(seed).normal(size=(40, 2))
    y = hidden(np.arange(40) % 3, 2, seed)
    return X, y, (y[:, None] == np.arange(3)).astype(float)


@parametrize_with_checks(
    [method() for method in METHODS],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "-1 marks an unlabeled row"},
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


@given(st.integers(0, 999))
def test_laplace_learning_is_the_harmonic_solution(seed):
    X, y, Y = cloud(seed)
    model, u = LaplaceLearning(tol=1e-12).fit(X, y), y < 0
    W = model.graph_.toarray()
    L = np.diag(W.sum(axis=1)) - W
    F = np.linalg.solve(L[u][:, u], W[u] @ Y)
    np.testing.assert_allclose(model.label_distributions_[u], F, atol=1e-8)


@given(st.integers(0, 999))
def test_poisson_learning_is_the_pseudo_inverse_on_centred_labels(seed):
    X, y, Y = cloud(seed)
    model = PoissonLearning(tol=1e-10).fit(X, y)
    degrees = model.graph_.sum(axis=1)
    U = np.linalg.pinv(np.diag(degrees) - model.graph_.toarray()) @ (Y - (y >= 0)[:, None] / 3)
    U -= degrees @ U / degrees.sum()
    np.testing.assert_allclose(potentials(model.graph_, Y, 1e-10), U, atol=1e-7)
    assert np.array_equal(model.transduction_[y < 0], U.argmax(axis=1)[y < 0])


def test_the_graph_has_the_stated_weights():
    distances = kneighbors_graph(X := cloud(0)[0], 10, mode="distance").toarray()
    W = np.exp(-4 * (distances / distances.max(axis=1, keepdims=True)) ** 2) * (distances > 0)
    np.testing.assert_allclose(_graph.similarity_graph(X, 10).toarray(), (W + W.T) / 2)


def test_both_agree_with_graphlearning_on_the_same_graph():
    theirs = pytest.importorskip(
        "graphlearning", reason="needs GraphLearning, which `make test` builds"
    ).ssl
    y = hidden(TRUTH, 2, 0)
    ours, known = LaplaceLearning(tol=1e-9).fit(DIGITS, y), np.flatnonzero(y >= 0)
    W = sparse.csr_matrix(ours.graph_)
    F = theirs.laplace(W, tol=1e-9).fit(known, y[known])
    np.testing.assert_allclose(ours.label_distributions_, F, atol=1e-5)
    U = theirs.poisson(W, tol=1e-9).fit(known, y[known])
    Y = (y[:, None] == np.arange(10)).astype(float)
    np.testing.assert_allclose(potentials(ours.graph_, Y, 1e-9), U, atol=1e-5)


@pytest.mark.parametrize("method", [LaplaceLearning, PoissonLearning])
def test_a_part_with_no_label_gets_the_prior_and_is_reported(method):
    X, parts = make_blobs(90, centers=40 * np.eye(3), shuffle=False, random_state=0)
    y = np.full(90, -1)
    y[[0, 1, 2, 30]] = 7, 7, 7, 9
    with pytest.warns(UnreachedWarning, match="30 rows have no path"):
        model = method().fit(X, y)
    assert np.array_equal(model.unreached_, parts == 2)
    np.testing.assert_allclose(model.predict_proba(X[::30]), [[1, 0], [0, 1], [0.75, 0.25]])
    assert np.array_equal(recommended_classifier().fit(X, y).unreached_, parts == 2)


def test_approximate_neighbours_are_nearly_the_exact_ones(monkeypatch):
    X, _ = make_blobs(3000, 20, centers=30, random_state=0)
    exact = _graph.similarity_graph(X, 10)
    monkeypatch.setattr(_graph, "EXACT_ROWS", 1000)
    rough = _graph.similarity_graph(X, 10)
    assert abs(rough - exact).sum() < 0.02 * exact.sum() and not rough.diagonal().any()


def test_with_every_row_labeled_the_mixture_is_linear_discriminant_analysis():
    X, y = make_blobs(60, 3, cluster_std=4, random_state=0)
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).predict_proba(X)
    ours = SemiSupervisedMixture("tied").fit(X, y).predict_proba(X)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


@given(st.integers(0, 999), st.sampled_from(["spherical", "tied"]), st.sampled_from([0.3, 1]))
def test_em_raises_the_likelihood_that_it_reports(seed, shape, weight):
    X, truth = make_blobs(60, cluster_std=2, random_state=seed)
    model = SemiSupervisedMixture(shape, weight, max_iter=2000).fit(X, y := hidden(truth, 2, seed))
    assert (np.diff(model.log_likelihood_) > -1e-6).all()
    densities = [multivariate_normal(mean, model.covariance_).pdf(X) for mean in model.means_]
    joint = model.weights_ * np.transpose(densities)
    terms = np.log(np.where(y >= 0, joint[np.arange(60), y], joint.sum(axis=1)))
    objective = np.average(terms, weights=np.where(y >= 0, 1, weight))
    assert model.log_likelihood_[-1] == pytest.approx(objective)


@pytest.mark.parametrize("method", [PoissonLearning, recommended_classifier])
def test_one_label_a_class_is_enough_for_the_digits_and_for_new_ones(method):
    scores = []
    for seed in range(100, 110):
        old, new = np.split(np.random.default_rng(seed).permutation(len(TRUTH)), [1500])
        model = method().fit(DIGITS[old], y := hidden(TRUTH[old], 1, seed))
        own = (model.transduction_ == TRUTH[old])[y < 0].mean()
        scores.append([own, model.score(DIGITS[new], TRUTH[new])])
    assert np.mean(scores, axis=0).min() >= 0.85


def test_the_recommended_method_follows_a_gap_and_assumes_no_sizes():
    X, truth = make_moons(400, noise=0.06, random_state=0)
    assert recommended_classifier().fit(X, hidden(truth, 1, 0)).score(X, truth) > 0.95
    X, truth = make_blobs([400, 40, 20], 40, cluster_std=9, random_state=0)
    y = hidden(truth, 3, 0)
    centroid = NearestCentroid().fit(X[y >= 0], y[y >= 0]).score(X, truth)
    assert recommended_classifier().fit(X, y).score(X, truth) >= centroid


def test_a_held_out_row_is_scored_without_its_own_label_or_its_copys():
    X, truth = make_blobs(120, centers=6 * np.eye(3), random_state=0)
    y = hidden(truth, 4, 0)
    slip = np.flatnonzero(y == 0)[0]
    y[slip] = 1
    model = recommended_classifier().fit(np.vstack([X, X[slip], X[0] + 9]), [*y, 1, 3])
    assert model.held_out_[[slip, -2]].argmax(axis=1).tolist() == [0, 0]
    assert np.isnan(model.held_out_[-1]).all() and np.isnan(model.held_out_[:-2][y < 0]).all()


def test_rows_beyond_the_graph_are_scored_as_new_rows():
    y = hidden(TRUTH, 5, 0)
    model = recommended_classifier(max_rows=1000).fit(DIGITS, y)
    assert (model.transduction_ == TRUTH).mean() > 0.85


@pytest.mark.parametrize("method", METHODS)
def test_classes_may_be_names(method):
    X, truth = make_blobs(60, centers=6 * np.eye(2), random_state=0)
    y = pd.Series(hidden(truth, 2, 0)).map({0: "cat", 1: "dog", -1: None})
    assert method().fit(X, y).predict(X).tolist() == np.array(["cat", "dog"])[truth].tolist()


def test_each_family_points_to_the_other():
    X, y, Y = cloud(0)
    with pytest.raises(ValueError, match="mlssl_lib.multiclass"):
        multilabel.recommended_classifier().fit(X, y)
    with pytest.raises(ValueError, match="mlssl_lib.multilabel"):
        recommended_classifier().fit(X, Y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_poisson_learning_gives_single_precision_rows_the_answer_of_double(seed):
    rng, truth = np.random.default_rng(seed), np.arange(400) % 3
    X = (rng.normal(size=(3, 50))[truth] + 1.5 * rng.normal(size=(400, 50))) / 12
    y = np.where(np.arange(400) < 3, truth, -1)
    single, double = (PoissonLearning(tol=1e-9).fit(X.astype(kind), y) for kind in ("f4", "f8"))
    np.testing.assert_allclose(single.label_distributions_, double.label_distributions_, atol=1e-3)


def test_poissons_labels_cross_a_large_graph_before_it_stops():
    X, truth = make_blobs(12_000, centers=4 * np.eye(2, 30), random_state=0)
    y = np.where(np.arange(len(X)) < 4, truth, -1)
    usual, exact = (PoissonLearning(tol=tol).fit(X, y) for tol in (None, 1e-8))
    assert np.mean(usual.transduction_ == exact.transduction_) > 0.995
    assert np.isfinite(PoissonLearning(tol=0.5).fit(X, y).label_distributions_).all()
