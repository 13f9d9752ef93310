"""The verdict of `mlssl classify` on files whose tags are noise, or follow from the features.

`python tests/workflows/test_verdict.py FIRST COUNT` runs the simulation on COUNT seeds from FIRST.
"""

import sys
import tempfile
from copy import copy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, expon, norm, permutation_test, rankdata
from sklearn.metrics import precision_score, recall_score
from sklearn.model_selection import cross_val_predict

from mlssl_lib.labels import Labels
from mlssl_lib.multilabel import LogisticPerLabel
from mlssl_lib.workflows import classify
from mlssl_lib.workflows._tagging import validation, verdict

#: How common each tag is, and how many times each row is in the file.
KINDS = {
    "one label": ([0.35], 1),
    "one rare label": ([0.1], 1),
    "one common label": ([0.85], 1),
    "many": ([0.5, 0.4, 0.3, 0.3, 0.2, 0.1], 1),
    "many rare": ([0.08] * 6, 1),
    "nested": ([0.6, 0.3], 1),
    "repeats": ([0.4, 0.3, 0.2], 2),
    "one label, repeats": ([0.35], 3),
}


def simulate(path, kind, signal, seed):
    """Classify 300 rows, 100 of them labeled. A tenth of a signal's variance is noise."""
    (shares, copies), rng = KINDS[kind], np.random.default_rng(seed)
    X = rng.normal(size=(300 // copies, 8))
    cause = X if signal else rng.normal(size=X.shape)
    cause = 0.95 * cause + 0.31 * rng.normal(size=X.shape)
    Y = cause[:, [0, 0] if kind == "nested" else range(len(shares))] > norm.isf(shares)
    tags = ["; ".join(f"t{v}" for v in np.flatnonzero(row)) or "-" for row in Y]
    frame = pd.DataFrame(X.round(3)).add_prefix("x").assign(tags=tags).loc[np.arange(300) // copies]
    frame.iloc[100:, -1] = ""
    frame.to_csv(path, index=False)
    return classify(path, "tags")


def flagged(path, kind, signal, seeds):
    return [simulate(path, kind, signal, seed).verdict.startswith("Do not") for seed in seeds]


@pytest.mark.parametrize(("signal", "least", "most"), [(False, 0.9, 1), (True, 0, 0.05)])
def test_noise_is_flagged_and_a_strong_signal_is_not(tmp_path, signal, least, most):
    found = [flagged(tmp_path / "t.csv", kind, signal, (k, k + 8)) for k, kind in enumerate(KINDS)]
    assert least <= np.mean(found) <= most


def test_the_test_against_chance_agrees_with_shuffling(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 2))
    Y = (X[:, :1] + 4 * rng.normal(size=(80, 1)) > [0.6, 0.9, 1.2]).astype(int)
    trial = validation.CrossValidation(
        {"m": (LogisticPerLabel(), X)}, Labels.of(Y), np.arange(80), 0, False
    )
    ranks = expon.ppf(rankdata(trial.scores, axis=0) / 81)
    p = permutation_test(
        [np.arange(80)],
        lambda order: (trial.truth[order] * ranks).sum(),
        permutation_type="pairings",
        alternative="greater",
        random_state=0,
    ).pvalue
    monkeypatch.setattr(validation, "DEPENDENCE", 1)
    for factor in (0.7, 1.4):
        monkeypatch.setattr(validation, "LUCK", factor * p)
        assert copy(trial).beats_chance[0] == (factor > 1)


def test_repeats_get_a_note_and_score_at_chance(tmp_path):
    result = simulate(tmp_path / "t.csv", "repeats", False, 0)
    assert "50 labeled rows repeat" in str(result)
    method, chance = result.estimate.loc[["recommended", "chance"], "average precision"]
    assert abs(method - chance) < 0.1


def test_equal_rows_of_a_few_categories_are_no_repeats(tmp_path):
    colours = np.random.default_rng(0).choice(["red", "green", "blue"], 60)
    frame = pd.DataFrame({"colour": colours, "tags": np.where(colours == "red", "hot", "-")})
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert classify(tmp_path / "t.csv", "tags").verdict.startswith("The predictions beat chance:")


def test_each_tag_is_rated_and_the_doubtful_are_named(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 3)).round(3)
    X[100:, 1] += 0.6  # the labeled rows are not quite a fair sample
    Y = np.c_[X[:, 0] > 0, X[:, 1] > 1, rng.random(600) < 0.3, np.arange(600) < 3].astype(int)
    names = ["good", "shifted", "noise", "rare"]
    pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(Y[:100], columns=names)).to_csv(
        tmp_path / "t.csv", index=False
    )
    result = classify(tmp_path / "t.csv", names)
    assert "do not trust 2 of the 4 tags" in result.verdict
    for doubt in ("'shifted': predicted far more", "'noise': not clearly"):
        assert f"Do not trust {doubt}" in str(result)
    good = result.per_tag.loc["good"]
    assert result.per_tag.verdict[names].tolist() == ["good", "poor", "poor", "not yet tested"]
    hits, rows = round(good.recall * Y[:100, 0].sum()), Y[:100, 0].sum()
    low = binomtest(hits, rows).proportion_ci(method="wilson").low
    assert (good["recall low"], good["recall rows"]) == (pytest.approx(low), rows)
    assert f"{good.recall:.2f} ({low:.2f}-{good['recall high']:.2f}) of {rows}" in str(result)

    labels, model = Labels.of(result.data.Y), LogisticPerLabel()
    trial = validation.CrossValidation({"m": (model, X)}, labels, np.arange(100), 0, False)
    rated = verdict.rate_tags(names, labels, result.predicted, trial).loc[names].fillna(0)
    folds = validation.KFold(10, shuffle=True, random_state=0)
    held = cross_val_predict(model, X[:100], Y[:100], cv=folds)
    for name, measure in (("precision", precision_score), ("recall", recall_score)):
        np.testing.assert_allclose(
            rated[name], measure(Y[:100], held, average=None, zero_division=0)
        )


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        for k, kind in enumerate(KINDS):
            seeds = range(first + k * count, first + (k + 1) * count)
            noise, real = (sum(flagged(Path(folder, "t.csv"), kind, s, seeds)) for s in (0, 1))
            print(f"{kind:20} of {count}, flagged: noise {noise}, signal {real}", flush=True)
