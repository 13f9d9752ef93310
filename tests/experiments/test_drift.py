"""The committed results are complete, and the code still gives them."""

import pytest

from mlssl_lib.cli import main
from mlssl_lib.datasets import catalog
from mlssl_lib.experiments._results import COMMITTED, ResultFile, match, out_of_date
from mlssl_lib.experiments.runner import provenance
from mlssl_lib.experiments.studies import STUDIES

each_study = pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)


def published_sets(study):
    entries = catalog()
    return [name for name in study.dataset_names() if not entries[name].optional]


@each_study
def test_the_results_hold_every_run_once_with_todays_settings(study):
    runs, rows = study.runs(published_sets(study)), ResultFile(COMMITTED, study.name).read()
    for run, row, stamp in zip(runs, match(runs, rows), provenance(study, runs), strict=True):
        assert row is not None, f"{run} is missing"
        assert not out_of_date(row, stamp), str(run)
    assert len(rows) == len(runs)
    assert study.tolerance and set(study.tolerance) <= {column for row in rows for column in row}


def sampled(study):
    """A run of these two takes dozens of fits, so their samples wait for `make test-all`."""
    return pytest.param(
        study,
        id=study.name,
        marks=[pytest.mark.exhaustive] * (study.name in ("asking", "imperfect", "counting")),
    )


@pytest.mark.parametrize("study", [sampled(study) for study in STUDIES])
def test_a_sample_of_the_runs_has_not_drifted(study, request):
    entries = catalog()
    names = [name for name in published_sets(study) if entries[name].at_hand()]
    if not names:
        pytest.skip("needs the benchmark sets: point MLSSL_DATA at a folder that holds them")
    if any(entries[name].kind == "text" and entries[name].files for name in names):
        request.getfixturevalue("encoder")
    options = ["--check", "--sample", "--jobs", "1", "--studies", study.name, "--datasets", *names]
    assert main(["reproduce", *options]) == 0
