"""What every clustering estimator promises, and the accuracy of the fuzzy family."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import has_fit_parameter

from mlssl_lib.clustering import (
    AFCC,
    SCAPC,
    CompetitiveAgglomeration,
    COPKMeans,
    FuzzyCMeans,
    PairSearchCV,
    PCKMeans,
    draw_pairs,
    recommended_clusterer,
)

ALL = [
    FuzzyCMeans(3, n_init=2, random_state=0),
    CompetitiveAgglomeration(random_state=0),
    AFCC(random_state=0),
    SCAPC(random_state=0),
    SCAPC(3, sharpness=0.8, metric="shared", n_init=2, random_state=0),
    SCAPC(sharpness=0.8, metric="cluster", max_clusters=5, random_state=0),
    COPKMeans(3, n_init=2, random_state=0),
    PCKMeans(3, n_init=2, random_state=0),
    recommended_clusterer(max_clusters=4, random_state=0),
]
WITH_PAIRS = [model for model in ALL if has_fit_parameter(model, "must_link")]
X, Y = make_blobs(90, centers=[[0, 0], [9, 0], [4, 8]], random_state=0)
PAIRS = draw_pairs(Y, 20, random_state=0)._asdict()


def name(model):
    return f"{type(model).__name__}-{getattr(model, 'metric', '')}"


def every(models):
    return pytest.mark.parametrize("model", models, ids=name)


def fit(model, X, pairs=PAIRS):
    return clone(model).fit(X, **(pairs if has_fit_parameter(model, "must_link") else {}))


@every([*ALL, PairSearchCV(SCAPC(n_init=1, random_state=0), {"n_clusters": [3]})])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_check_estimator(model):
    reason = "takes any sparse-capable estimator with predict_proba for a classifier"
    checks = ["check_estimator_sparse_array", "check_estimator_sparse_matrix"]
    applies = not (hasattr(model, "predict_proba") and get_tags(model).input_tags.sparse)
    check_estimator(model, expected_failed_checks={} if applies else dict.fromkeys(checks, reason))


@every(ALL)
def test_finds_blobs_and_answers_for_new_rows(model):
    model = pickle.loads(pickle.dumps(fit(model, pd.DataFrame(X, columns=["a", "b"]))))
    new = pd.DataFrame(model.cluster_centers_, columns=["a", "b"])
    assert ari(Y, model.labels_) == 1
    assert model.predict(new).tolist() == list(range(model.n_clusters_)) == [0, 1, 2]
    if hasattr(model, "predict_proba"):
        assert_array_equal(model.membership_.argmax(axis=1), model.labels_)
        for U in (model.membership_, model.predict_proba(new)):
            assert U.min() >= 0
            assert_allclose(U.sum(axis=1), 1)


@every(ALL)
@pytest.mark.parametrize("factor, shift", [(1e-7, 0), (1e7, 0), (1, 1e9)])
def test_units_and_origin_do_not_matter(model, factor, shift):
    fitted = fit(model, X * factor + shift)
    assert ari(Y, fitted.labels_) == ari(Y, fitted.predict(X * factor + shift)) == 1


@every(ALL)
def test_constant_column_and_duplicate_rows(model):
    assert ari(Y, fit(model, np.column_stack([X, np.full(90, 0.1)])).labels_) == 1
    assert ari(Y, fit(model, 5.0 * np.eye(3)[Y]).labels_) == 1  # every row is on a centre


@every(ALL)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("rows", [np.full((12, 2), 0.1), X[:3], X[:4, :1], np.zeros((5, 1))])
def test_equal_rows_and_tiny_tables(model, rows):
    fitted = fit(model, rows, {"must_link": [(0, 1)], "cannot_link": [(0, 2)]})
    assert np.isfinite(fitted.cluster_centers_).all()
    assert fitted.predict(rows).shape == fitted.labels_.shape == (len(rows),)
    if hasattr(fitted, "membership_"):
        assert_allclose(fitted.membership_.sum(axis=1), 1)


def wide_indices(X):
    rows = sparse.csr_array(X)
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    return rows


@every([model for model in ALL if getattr(model, "metric", "euclidean") == "euclidean"])
@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.lil_array, wide_indices])
def test_sparse_matches_dense(model, form):
    dense, thin = fit(model, X), fit(model, form(X))
    assert ari(dense.labels_, thin.predict(sparse.coo_array(X))) == 1
    assert_allclose(*(np.sort(m.cluster_centers_, axis=0) for m in (dense, thin)), atol=1e-3)


@every(ALL)
def test_bad_tables_get_clear_errors(model):
    for rows, message in [(X * np.nan, "NaN"), (X[:0], "0 sample"), (X * 1e200, "Rescale")]:
        with pytest.raises(ValueError, match=message):
            clone(model).fit(rows)
    with pytest.raises(ValueError, match="n_clusters=5 is more than the number of rows"):
        clone(model).set_params(n_clusters=5).fit(X[:4])
    with pytest.raises(ValueError, match="Pass pairs by name"):
        clone(model).fit(X, [(0, 1)])


@every(ALL)
def test_every_setting_is_checked(model):
    for setting in model.get_params().keys() - {"verbose", "random_state"}:
        with pytest.raises(ValueError, match=f"^{setting} must"):
            clone(model).set_params(**{setting: "wrong"}).fit(X)


@pytest.mark.parametrize(
    "setting",
    [
        {"n_clusters": 0},
        {"n_clusters": 2.5},
        {"alpha": -1},
        {"alpha": np.nan},
        {"sharpness": 1},
        {"metric": "cosine"},
        {"update": None},
        {"tau": 0},
        {"n_jobs": 0},
        {"max_iter": None},
        {"init": "random"},
        {"init": [[0.0]]},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=f"^{next(iter(setting))} must"):
        SCAPC(**setting).fit(X)


@every(WITH_PAIRS)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_contradiction_shows_its_chain(model):
    pairs = {"must_link": [(0, 5), (7, 5), (7, 3)], "cannot_link": [(3, 0)]}
    expect = pytest.raises if isinstance(model, COPKMeans) else pytest.warns
    kind = ValueError if isinstance(model, COPKMeans) else UserWarning
    with expect(kind, match=r"\(0, 3\) contradicts the chain of must-links 0 - 5 - 7 - 3"):
        fit(model, X, pairs)


@every([SCAPC(2, n_init=1), COPKMeans(2, n_init=1), PCKMeans(2, n_init=1), ALL[-1]])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_chain_of_100_000_must_links(model):
    classes = np.arange(110_000) > 100_000
    rows = np.random.default_rng(0).normal(size=(110_000, 1)) + 1000 * classes[:, None]
    chain = np.arange(100_000)[:, None] + [0, 1]
    fitted = fit(clone(model).set_params(random_state=0), rows, {"must_link": chain})
    assert ari(classes, fitted.labels_) == 1


def test_pairs_pass_through_a_pipeline():
    given = {f"scapc__{kind}": pairs for kind, pairs in PAIRS.items()}
    labels = make_pipeline(StandardScaler(), SCAPC(3, random_state=0)).fit_predict(X, **given)
    assert_array_equal(labels, fit(SCAPC(3, random_state=0), scale(X)).labels_)


def test_merged_centres_warn_and_the_remedy_works():
    digits, classes = load_digits(return_X_y=True)
    with pytest.warns(ConvergenceWarning, match="merged.*sharpness=0.8"):
        FuzzyCMeans(10, n_init=1, random_state=0).fit(digits)
    with warnings.catch_warnings(action="error"):
        model = FuzzyCMeans(10, sharpness=0.8, n_init=2, random_state=0).fit(digits)
    assert ari(classes, model.labels_) > 0.55


def test_warns_at_max_iter_and_shows_progress(capsys):
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        model = SCAPC(max_iter=2, verbose=True).fit(X)
    assert model.n_iter_ == len(model.history_["overshoot"]) == 2
    assert "SCAPC, start 1 of 1" in capsys.readouterr().err


@pytest.mark.parametrize("metric", ["euclidean", "shared", "cluster"])
def test_without_pairs_predict_proba_repeats_the_memberships(metric):
    model = FuzzyCMeans(3, sharpness=0.5, metric=metric, random_state=0).fit(X)
    assert_allclose(model.predict_proba(X), model.membership_, atol=1e-10)


def test_two_threads_give_the_same_answer():
    rows, classes = make_blobs(20_000, centers=[[0, 0], [4, 0], [2, 4]], random_state=0)
    pairs = draw_pairs(classes, 300, random_state=0)._asdict()
    one, two = (fit(SCAPC(3, n_init=1, n_jobs=n, random_state=0), rows, pairs) for n in (1, 2))
    assert_allclose(one.membership_, two.membership_, atol=1e-9)


@pytest.mark.parametrize(
    "load, least", [(load_iris, 0.77), (load_wine, 0.95), (load_breast_cancer, 0.80)]
)
def test_scapc_accuracy_and_overshoot(load, least):
    rows, classes = load(return_X_y=True)

    def runs(method, n_pairs, **settings):
        for seed in range(10):
            pairs = draw_pairs(classes, n_pairs, random_state=seed)._asdict()
            yield fit(method(len(set(classes)), random_state=seed, **settings), scale(rows), pairs)

    def overshoot(method):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            models = list(runs(method, 5, update="clip", n_init=1, max_iter=40))
        return np.mean([np.median(model.history_["overshoot"]) for model in models])

    assert np.mean([ari(classes, model.labels_) for model in runs(SCAPC, 200)]) >= least
    assert overshoot(AFCC) >= 5 * overshoot(SCAPC) > 0


@pytest.mark.parametrize("K", [3, 5, 8])
def test_ca_counts_well_separated_blobs(K):
    row, column = np.divmod(np.arange(K), int(np.ceil(np.sqrt(K))))
    centres = 6 * np.column_stack([column + row % 2 / 2, row * np.sqrt(3) / 2])
    found = [
        CompetitiveAgglomeration(random_state=seed)
        .fit(make_blobs(60 * K, centers=centres, random_state=seed)[0])
        .n_clusters_
        for seed in range(10)
    ]
    assert found.count(K) >= 9
