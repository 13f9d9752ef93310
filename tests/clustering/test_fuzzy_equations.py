"""The fuzzy family against its own equations, written out in plain loops."""

from fractions import Fraction
from inspect import signature
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.preprocessing import scale

from mlssl_lib.clustering import (
    AFCC,
    SCAPC,
    CompetitiveAgglomeration,
    FuzzyCMeans,
    _steps,
    draw_pairs,
)
from mlssl_lib.clustering._fast import kernels
from mlssl_lib.clustering._loop import SOLVERS
from mlssl_lib.clustering._pairs.lists import check_pairs
from mlssl_lib.clustering._penalty import DistancePenalty, Links, Penalty

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

PENALTIES = [Penalty, DistancePenalty]
SETS = [load_iris, load_wine, load_breast_cancer]


def real(load):
    X, y = load(return_X_y=True)
    return scale(X), y, len(set(y))


def squared(X, centres):
    return ((X[:, None] - centres) ** 2).sum(axis=2)


def plain_objective(X, U, centres, pairs, penalty, alpha, beta, gamma):
    D, K = squared(X, centres), len(centres)
    a = U * np.sqrt(D) if penalty is DistancePenalty else U
    P = sum(a[i, k] * a[j, k] for i, j in pairs[1] for k in range(K))
    for (i, j), k, l in product(pairs[0], range(K), range(K)):
        P += a[i, k] * a[j, l] * (k != l)
    F = np.sum(((1 - gamma) * U**2 + gamma * U) * D)
    return F + alpha * P - beta * np.sum(U.sum(axis=0) ** 2)


def gradient(f, x, h=1e-5):
    steps = h * np.eye(x.size).reshape(-1, *x.shape)
    return np.array([f(x + step) - f(x - step) for step in steps]).reshape(x.shape) / (2 * h)


def derivatives(X, U, centres, pairs, penalty, gamma, alpha):
    """dP/dU times alpha, and the weights of the centres, in the order of X."""
    links, D = Links(check_pairs(*pairs, len(X)), len(X)), squared(X, centres)
    rows, price, W = links.order[links.linked], np.zeros_like(U), _steps.g(U, gamma)
    price[rows] = alpha * penalty(links).slope(U[rows], D[rows], links.linked)
    W[rows] += alpha * penalty(links).pull(U[rows], D[rows])
    return D, price, W


def partition(X, centres, pairs, penalty, gamma=0.0, exact=True, solver="fast"):
    links = Links(check_pairs(*pairs, len(X)), len(X))
    setup = _steps.Setup(np.asfortranarray(X[links.order]), penalty(links), 1e-12, gamma, exact)
    return SOLVERS[solver](setup, centres), links


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("gamma", [0, 0.8])
def test_derivatives_match_central_differences(penalty, gamma):
    rng = np.random.default_rng(0)
    X, centres, U = rng.normal(size=(9, 2)), rng.normal(size=(3, 2)), rng.dirichlet([1] * 3, 9)
    pairs, alpha, beta = draw_pairs(np.arange(9) % 3, 10, random_state=0), 1.3, 0.2
    D, price, W = derivatives(X, U, centres, pairs, penalty, gamma, alpha)

    def J(U, centres):
        return plain_objective(X, U, centres, pairs, penalty, alpha, beta, gamma)

    by_U = (2 * (1 - gamma) * U + gamma) * D + price - 2 * beta * U.sum(axis=0)
    by_centres = 2 * (W.sum(axis=0)[:, None] * centres - W.T @ X)
    assert_allclose(gradient(lambda V: J(V, centres), U), by_U, atol=1e-7)
    assert_allclose(gradient(lambda mu: J(U, mu), centres), by_centres, atol=1e-7)


def test_raw_update_levels_the_gradient_within_a_row():
    rng = np.random.default_rng(0)
    D, price = rng.uniform(1, 2, (50, 4)), rng.uniform(0, 0.1, (50, 4))
    U = _steps.exact_update(D, price, 0)
    assert U.min() > 0
    assert np.ptp(2 * U * D + price, axis=1).max() < 1e-14


def test_water_filling_matches_slsqp():
    rng = np.random.default_rng(0)
    D, price = rng.uniform(0.1, 3, (200, 5)), rng.normal(size=(200, 5))
    U = _steps.exact_update(D, price, 0)
    assert (U == 0).any()
    for u, d, b in zip(U, D, price, strict=True):
        solved = minimize(
            lambda v, d=d, b=b: (v**2 @ d + b @ v, 2 * v * d + b),
            np.full(5, 0.2),
            jac=True,
            method="SLSQP",
            bounds=[(0, 1)] * 5,
            constraints={"type": "eq", "fun": lambda v: v.sum() - 1},
            tol=1e-15,
        )
        assert_allclose(u, solved.x, atol=1e-6)


@given(st.integers(1, 1100), st.integers(1, 8), st.integers(1, 7), st.sampled_from([0.0, 0.8]))
def test_kernels_match_the_plain_steps(n, d, K, gamma):
    rng = np.random.default_rng(n)
    X, centres, start = rng.normal(size=(n, d)), rng.normal(size=(K, d)), n // 3
    link, size = rng.normal(size=(n - start, K)), rng.normal(size=K)
    Dt, Ut, Xt = np.ones((K, n)), np.zeros((K, n)), X.T.copy()
    kernels.distances(Xt, centres, 0.01, Dt, start, n)
    D = np.maximum(_steps.squared_distances(X, centres), 0.01)[start:]
    assert_allclose(Dt.T[start:], D, atol=1e-10)

    kernels.memberships(Ut, Dt, 0 * size, gamma, True, np.empty((0, 0)), start, n)
    assert_allclose(Ut.T[start:], before := _steps.exact_update(D, 0, gamma), atol=1e-9)
    change, _ = kernels.memberships(Ut, Dt, size, gamma, True, link.T.copy(), start, n)
    assert_allclose(Ut.T[start:], U := _steps.exact_update(D, link + size, gamma), atol=1e-9)
    assert change == pytest.approx(np.abs(U - before).max(), abs=1e-9)
    assert not Ut[:, :start].any()

    W = _steps.g(U, gamma)
    sums = np.column_stack([W.T @ X[start:], W.sum(axis=0)])
    assert_allclose(kernels.weighted_sums(Xt, Ut, gamma, start, n), sums, atol=1e-7)
    totals = np.sum([W * D, U**2, U], axis=1)
    assert_allclose(kernels.totals(Ut, Dt, gamma, start, n), totals, atol=1e-7)


@given(st.integers(0, 999), st.sampled_from([0.0, 0.8]))
def test_the_kernel_stays_accurate_for_rows_on_centres(seed, gamma):
    """Distances fifteen orders of magnitude apart, against the same fill in exact fractions."""
    rng = np.random.default_rng(seed)
    D, price = rng.choice([1e-5, 0.5, 1, 2, 1e3], (5, 20)), rng.normal(size=5)
    D[rng.integers(5, size=20), np.arange(20)] = 1e-12
    U = np.zeros_like(D)
    kernels.memberships(U, D, price, gamma, True, np.empty((0, 0)), 0, 20)
    fractions = np.vectorize(Fraction)
    for u, d in zip(U.T, D.T, strict=True):
        h, b = fractions(0.5 / (1 - gamma) / d), fractions(gamma * d + price)
        level = min((1 + h[b <= top] @ b[b <= top]) / h[b <= top].sum() for top in b)
        assert_allclose(u, np.maximum(h * (level - b), 0).astype(float), atol=1e-9)


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("solver", SOLVERS)
def test_a_sweep_matches_the_book(penalty, exact, solver):
    """Exact: one row after another. Clip: the three-part raw update, on all rows at once."""
    X, y, _ = real(load_iris)
    pairs, centres, alpha, beta = draw_pairs(y, 200, random_state=0), X[::50] + 0.1, 2.0, 0.004
    state, links = partition(X, centres, pairs, penalty, exact=exact, solver=solver)
    U = state.U[links.position]
    N = U.sum(axis=0)
    assert state.measure().J(alpha, beta) == pytest.approx(
        plain_objective(X, U, centres, pairs, penalty, alpha, beta, 0)
    )
    _, overshoot = state.update_memberships(alpha, -2 * beta * N)
    if exact:
        for i in links.order:
            D, price, _ = derivatives(X, U, centres, pairs, penalty, 0, alpha)
            U[i] = _steps.exact_update(D, price - 2 * beta * N, 0)[i]
    else:
        D, price, _ = derivatives(X, U, centres, pairs, penalty, 0, alpha)
        pushed = (U * price).sum(axis=1, keepdims=True) - price
        raw = U + pushed / (2 * D) + beta * (N - (U @ N)[:, None]) / D
        assert overshoot == pytest.approx(max(-raw.min(), raw.max() - 1))
        U = raw.clip(0, 1) / raw.clip(0, 1).sum(axis=1, keepdims=True)
    assert_allclose(state.U[links.position], U, atol=1e-10)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "model",
    [
        FuzzyCMeans(3, n_init=2),
        CompetitiveAgglomeration(update="clip"),
        AFCC(),
        SCAPC(),
        SCAPC(penalty="product"),
        SCAPC(3, update="clip", max_iter=30),
        SCAPC(sharpness=0.8, metric="shared", max_clusters=8),
        SCAPC(sharpness=0.8, metric="cluster", max_clusters=8),
    ],
    ids=repr,
)
def test_a_whole_fit_is_the_same_on_the_plain_steps(model, form, monkeypatch):
    X, y, _ = real(load_wine)
    X = form(X) if model.metric == "euclidean" else X
    pairs = draw_pairs(y, 80, random_state=0)._asdict() if isinstance(model, AFCC | SCAPC) else {}
    fast = clone(model).set_params(n_init=1, random_state=0).fit(X, **pairs)
    for name in ("distances", "memberships", "totals", "weighted_sums"):
        monkeypatch.delattr(kernels, name)  # the plain fit may use nothing compiled
    plain = clone(fast).set_params(solver="plain").fit(X, **pairs)
    assert_allclose(plain.membership_, fast.membership_, atol=1e-7)
    for name, values in fast.history_.items():
        assert_allclose(plain.history_[name], values, rtol=1e-6, atol=1e-7, err_msg=name)


def test_the_twin_keeps_the_signatures_of_the_plain_steps():
    for name, step in vars(SOLVERS["fast"]).items():
        if callable(step):
            assert signature(step) == signature(getattr(SOLVERS["plain"], name))


def test_hand_example():
    X, centres = np.array([[0], [1], [2.4], [4], [5]]), np.array([[0.5], [4.5]])
    for model, alpha, after in [
        (AFCC(), 3.3905, 0.3470),
        (SCAPC(), 3.3905 * 2 / 5, 0.4687),
        (SCAPC(alpha=1, penalty="product"), 1, 0.5010),
    ]:
        state, links = partition(X, centres, ([(2, 3)], []), model._make_penalty, exact=False)
        assert_allclose(state.U[links.position[2]], [0.5499, 0.4501], atol=1e-4)
        weight, _ = model._weights(state.measure(), 0, links)
        assert weight == pytest.approx(alpha, abs=1e-4)
        state.update_memberships(weight, 0.0)
        assert_allclose(state.U[links.position[2]], [after, 1 - after], atol=1e-4)


@pytest.mark.parametrize("load", SETS)
@pytest.mark.parametrize(("form", "penalty"), [("mean", Penalty), ("product", DistancePenalty)])
def test_scapc_converges_to_a_kkt_point(load, form, penalty):
    X, y, K = real(load)
    pairs = draw_pairs(y, 200, random_state=0)
    model = SCAPC(K, penalty=form, n_init=1, tol=1e-12, max_iter=2000, random_state=0)
    U, centres = model.fit(X, **pairs._asdict()).membership_, model.cluster_centers_
    alpha = 2 * (np.average(squared(X, centres), weights=U**2) if form == "mean" else 1)
    D, price, W = derivatives(X, U, centres, pairs, penalty, 0, alpha)
    slope = 2 * U * D + price
    assert np.max(U * (slope - slope.min(axis=1, keepdims=True))) < 1e-8
    assert_allclose(W.T @ X / W.sum(axis=0)[:, None], centres, atol=1e-9)
    J = plain_objective(X, U, centres, pairs, penalty, alpha, 0, 0)
    assert model.objective_ == pytest.approx(J)


@pytest.mark.parametrize("load", SETS)
@pytest.mark.parametrize("metric", ["euclidean", "shared", "cluster"])
def test_the_product_forms_objective_never_rises(load, metric):
    X, y, K = real(load)
    for seed, sharpness in product(range(2), [0, 0.8]):
        model = SCAPC(
            K, penalty="product", metric=metric, sharpness=sharpness, n_init=1, max_iter=30
        )
        model.set_params(random_state=seed).fit(
            X, **draw_pairs(y, 200, random_state=seed)._asdict()
        )
        J = np.append(model.history_["objective"], model.objective_)
        assert np.diff(J).max() <= 1e-10 * J[0]
        if metric != "euclidean":
            assert_allclose(np.linalg.det(model.metric_), 1)


@given(st.integers(0, 999), st.sampled_from(PENALTIES), st.floats(0, 5), st.floats(0, 0.1))
def test_each_step_descends_at_fixed_weights(seed, penalty, alpha, beta):
    rng = np.random.default_rng(seed)
    pairs = draw_pairs(rng.integers(3, size=30), 40, wrong=0.2, random_state=seed)
    X, centres = rng.normal(size=(30, 2)), rng.normal(size=(4, 2))
    state, _ = partition(X, centres, pairs, penalty, gamma=0.5 * (seed % 2))
    J = [state.measure().J(alpha, beta)]
    for _ in range(8):
        state.update_memberships(alpha, -2 * beta * state.measure().N)
        J.append(state.measure().J(alpha, beta))
        assert state.U.min() >= 0
        assert_allclose(state.U.sum(axis=1), 1)
        state.update_centres(alpha)
        J.append(state.measure().J(alpha, beta))
    assert np.diff(J).max() < 1e-8


@pytest.mark.parametrize("shortcut", ["clip", "plain centres"])
def test_either_shortcut_loses_descent(shortcut):
    class NoPull(DistancePenalty):
        pull = Penalty.pull

    class PlainCentres(SCAPC):
        _make_penalty = NoPull

    X, y, K = real(load_iris)
    model = SCAPC(K, update="clip") if shortcut == "clip" else PlainCentres(K)
    model.set_params(penalty="product")
    rises = []
    for seed in range(5):
        model.set_params(n_init=1, max_iter=50, random_state=seed)
        model.fit(X, **draw_pairs(y, 200, random_state=seed)._asdict())
        rises.append(np.diff(model.history_["objective"]).max())
    assert max(rises) > 1e-4


@pytest.mark.parametrize("method", [AFCC, SCAPC])
def test_memberships_ignore_units_and_origin(method):
    X, y, K = real(load_wine)
    pairs = draw_pairs(y, 100, random_state=0)._asdict()
    U, V = (method(K, n_init=1, random_state=0).fit(Z, **pairs) for Z in (X, 1000 * X + 7))
    assert_allclose(U.membership_, V.membership_, atol=1e-11)


def test_fcm_matches_scikit_fuzzy():
    skfuzzy = pytest.importorskip("skfuzzy")
    X, _, K = real(load_iris)
    ours = FuzzyCMeans(K, tol=1e-12, random_state=0).fit(X)
    theirs = skfuzzy.cmeans(X.T, K, 2, 1e-12, 1000, seed=0)[0]
    assert_allclose(np.sort(ours.cluster_centers_, axis=0), np.sort(theirs, axis=0), atol=1e-9)
    assert ours.objective_ == pytest.approx(100.4202902, abs=1e-7)


@pytest.mark.parametrize("method", [AFCC, SCAPC])
def test_beta_follows_its_schedule(method):
    X, y, _ = real(load_iris)
    model = method(t0=0, tau=10, eta0=2, max_iter=5, random_state=0)
    h = model.fit(X, **draw_pairs(y, 50, random_state=0)._asdict()).history_
    size = h["fit"] + (h["alpha"] * h["penalty"] if method is AFCC else 0)
    assert_allclose(h["beta"], 2 * np.exp(-np.arange(5) / 10) * size / h["competition"])
    assert h["n_clusters"].tolist() == [20, 19, 18, 17, 16]


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_centre_on_a_linked_row_does_not_raise_the_objective(solver):
    X, y, _ = real(load_iris)
    pairs = draw_pairs(y, 200, random_state=0)
    state, _ = partition(X, X[pairs.cannot_link[:3, 0]], pairs, DistancePenalty, solver=solver)
    J = [state.measure().J(2, 0)]
    for _ in range(40):
        state.update_centres(2)
        J.append(state.measure().J(2, 0))
        state.update_memberships(2, 0.0)
        J.append(state.measure().J(2, 0))
    assert np.diff(J).max() < 1e-5 and J[-1] < 0.9 * J[0]
