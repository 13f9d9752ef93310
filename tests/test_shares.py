import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import binom, binomtest
from sklearn.base import BaseEstimator

from mlssl_lib.shares import cross_fit, estimate_shares, wilson

RATES = np.array([0.005, 0.02, 0.1, 0.3, 0.6, 0.97])


def world(rng, n=1500, strength=2.5):
    """True labels, and probabilities that are far too high."""
    Y = (rng.random((n, len(RATES))) < RATES).astype(int)
    return Y, expit(strength * (2 * Y - 1) + 1 + 1.5 * rng.normal(size=Y.shape))


def hide(Y, labeled):
    return np.where(labeled[:, None], Y, -1)


def holds(found, truth):
    return (found.low - 1e-9 <= truth) & (truth <= found.high + 1e-9)


def test_it_agrees_with_ppi_python(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path(sys.prefix, "ppi"))])
    ppi = pytest.importorskip("ppi_py", reason="needs ppi-python, which `make test` fetches")
    (Y, P), n = world(np.random.default_rng(0), 40_000, 1.5), 4000
    ours = estimate_shares(hide(Y, np.arange(len(Y)) < n), P, population=True)
    for v in (2, 3, 4):
        rows = Y[:n, v].astype(float), P[:n, v], P[n:, v]
        lam = ours.weight[v] * (1 - n / len(Y))  # their mean leaves out the labeled rows
        assert ours.share[v] == pytest.approx(ppi.ppi_mean_pointestimate(*rows, lam=lam)[0])
        low, high = np.ravel(ppi.ppi_mean_ci(*rows, alpha=0.05))  # at their own weight
        assert [ours.low[v], ours.high[v]] == pytest.approx([low, high], abs=0.04 * (high - low))


@pytest.mark.parametrize("strength", [0, 1, 4])
def test_the_intervals_hold_whatever_the_model(strength):
    rng, found, gaps = np.random.default_rng(strength), [], []
    Y, P = world(rng, strength=strength)
    north = rng.random(len(Y)) < 0.2 + 0.3 * Y[:, 3]
    P[north] = P[north] ** 2  # it errs otherwise in one group
    for _ in range(300):
        given = hide(Y, rng.permutation(len(Y)) < 100)
        a, b = (estimate_shares(given, P, within=own) for own in (north, ~north))
        found.append(holds(estimate_shares(given, P), Y.mean(axis=0)))
        gaps.append(holds(a - b, Y[north].mean(axis=0) - Y[~north].mean(axis=0)))
    for share in (np.mean(found, axis=0), np.mean(gaps, axis=0)):
        assert share.mean() >= 0.94 and share.min() >= 0.91


def test_the_interval_for_a_population_holds_where_that_for_the_file_does_not():
    rng, found = np.random.default_rng(0), []
    for _ in range(300):
        Y, P = world(rng, 200)
        given = hide(Y, np.arange(200) < 150)
        found.append([holds(estimate_shares(given, P, population=p), RATES) for p in (True, False)])
    population, file = np.mean(found, axis=(0, 2))
    assert population >= 0.94 and file < 0.7


def test_a_useless_model_costs_nothing_and_a_good_one_narrows_the_interval():
    rng = np.random.default_rng(0)
    for strength, most in ((0, 1.02), (4, 0.7)):
        (Y, P), widths = world(rng, 20_000, strength), []
        for _ in range(15):
            found = estimate_shares(hide(Y, labeled := rng.permutation(len(Y)) < 100), P)
            plain = [binomtest(k, 100).proportion_ci(method="wilson") for k in Y[labeled].sum(0)]
            widths.append((found.high - found.low) / np.ptp(plain, axis=1))
        assert np.mean(widths, axis=0)[2:5].max() <= most and np.mean(widths) <= 1.02


def test_rows_that_were_asked_for_are_counted_and_are_no_sample():
    rng, found = np.random.default_rng(0), []
    Y, P = world(rng, strength=0)
    asked = (Y[:, 3] == 1) & (np.arange(len(Y)) < 600)
    for _ in range(100):
        given = hide(Y, asked | (rng.random(len(Y)) < 0.07))
        found.append([estimate_shares(given, P, asked=own).share[3] for own in (asked, None)])
    right, wrong = np.mean(found, axis=0) - Y[:, 3].mean()
    assert abs(right) < 0.012 and wrong > 0.3


def test_a_label_that_only_the_model_sees_may_not_be_there():
    Y, P = world(np.random.default_rng(0), 1000, 4)
    group = Y[:, 3] == 0
    P[500:600, 3] = 0.9  # false alarms, of which the sample has none
    found = estimate_shares(hide(Y, np.arange(1000) < 100), P, within=group)
    assert found.low[3] == 0 < 0.05 < found.share[3]


def test_wilsons_interval_is_scipys_and_has_no_deep_dip_for_a_rare_label():
    for k in (0, 3, 40, 97, 100):
        theirs = binomtest(k, 100).proportion_ci(method="wilson")
        assert np.ravel(wilson(np.array([k / 100]), 100)) == pytest.approx(theirs)
    counts, rates = np.arange(101), np.linspace(0.0002, 0.05, 500)[:, None]
    low, high = wilson(counts / 100, 100)
    assert (binom.pmf(counts, 100, rates) * ((low <= rates) & (rates <= high))).sum(1).min() > 0.91


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 40), st.floats(0.05, 1), st.booleans())
def test_a_share_lies_in_its_interval_and_within_what_is_known(seed, n, known, population):
    rng = np.random.default_rng(seed)
    Y, P = world(rng, n)
    cells = rng.random(Y.shape) < known
    cells[0, 0] = True
    Y[0, 0], asked = 0, rng.random(n) < 0.3
    found = estimate_shares(np.where(cells, Y, -1), P, asked=asked, population=population)
    assert ((Y * cells).mean(axis=0) - 1e-12 <= found.share).all()
    assert (found.share <= (Y | ~cells).mean(axis=0) + 1e-12).all()
    has = (cells & ~asked[:, None]).any(axis=0) | cells.all(axis=0)
    assert (np.isfinite(found.low) == has).all() and holds(found, found.share)[has].all()
    if not population:
        assert (found.high == found.low)[cells.all(axis=0)].all()


class Remembers(BaseEstimator):
    def fit(self, X, y):
        self.seen_ = X[:, 0]
        return self

    def predict_proba(self, X):
        return np.c_[np.isin(X[:, 0], self.seen_), np.full(len(X), len(self.seen_))]


def test_cross_fitting_scores_no_row_by_a_model_that_saw_it():
    Y = hide(np.zeros((300, 2), dtype=int), np.arange(300) % 6 == 0)
    P = cross_fit(Remembers(), np.arange(300)[:, None], Y)
    assert not P[:, 0].any() and (P[:, 1] == 45).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"P": np.zeros((4, 2))}, "shape"),
        ({"P": np.full((4, 1), np.nan)}, "NaN"),
        ({"within": [0, 1]}, "within"),
        ({"within": [False] * 4}, "within"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        estimate_shares(**{"Y": [[0], [1], [-1], [-1]], "P": np.zeros((4, 1))} | options)
