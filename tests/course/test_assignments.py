"""The assignments: their solutions earn full marks, and each mistake costs its own."""

import csv
import shutil
import warnings

import nbformat
import numpy as np
import pytest

from mlssl_book.course import _marks
from mlssl_book.course._format import COMMITTED_COPIES, DEFAULT_SOURCE
from mlssl_lib.cli import main

NAMES = sorted(path.stem for path in DEFAULT_SOURCE.glob("*.ipynb"))

# For each question: the solution's text, a student's text, and the marks that this costs.
MISTAKES = {
    "a1_metrics": {
        "q2_coverage": ("passed.sum() - 1", "passed.sum()", 6),  # off by one
        "q3_ranking_loss": (" / lead.size", "", 6),  # no 1 / (|Y| |not Y|)
        "q6_auc": (" - absent / 2", "", 6),  # a tie counts as a win
    },
    "a2_rank_svm": {
        "q2_pairs": (" / (relevant * (Y.shape[1] - relevant))", "", 5),  # no 1 / (|Y| |not Y|)
        "q5_dual": (" - (1 / (4 * c)) @ cp.square(a)", "", 8),  # the slack leaves no charge
        "q6_recover": ("a >= 1e-4", "a >= -1", 4),  # every pair is tight: only W is right
    },
    "a3_cccp": {
        "q3_tangent": ("-np.sign(T)", "np.sign(T)", 5),  # flipped
        "q4_objective": (" / max(hinges.size, 1)", "", 5),  # no 1 / (|Y| |not Y|)
        "q5_round": ("2 * data.share - 1", "data.share", 8),  # a share taken for a mean score
        "q7_imlcu": ("C1, 0)", "C1, C2)", 4),  # lost in any case, as it calls the above
    },
    "a4_fuzzy": {
        "q3_memberships": ("ratio = np.divide(nearest, D,", "ratio = np.divide(1, D,", 3),
        "q4_centres": ("U**m", "U**2", 5),
        "q5_compete": ("(fcm @ N)", "(U @ N)", 5),
        "q6_discard": ("rest[rest.sum(axis=1) == 0] = 1", "pass", 2),
    },
    "a5_pairs": {
        "q2_penalty": ("A[i].sum() * A[j].sum()", "1", 2),
        "q4_afcc": ("sum(abs(rho) for _, _, rho in links)", "len(links)", 2),
        "q5_scapc": ("alpha * d * cost", "alpha * cost", 7),
    },
    "a6_study": {
        "q2_run": ("X[train].mean(axis=0)", "X.mean(axis=0)", 4),
        "q4_by_hand": ("var(ddof=1)", "var()", 4),
        "q5_test": ("(1 + level) / 2", "level", 3),
        "q6_holm": ("np.maximum.accumulate", "np.array", 5),
    },
    "a7_text": {"q8_count": ("(1 - chance) * ", "", 3)},  # as if drawn with replacement
    "a8_few_labels": {
        "q3_soft": ("c * (y >= 0)", "c", 7),  # unlabeled rows are pulled to zero
        "q5_posterior": (" - log.max(axis=1, keepdims=True)", "", 2),  # a far row underflows
    },
    "a9_imperfect": {
        "q4_rates": ("+ 2)", "+ 1)", 7),
        "q5_ridge": ("gram = X[known].T @ X[known]", "gram = X.T @ X", 6),  # gaps count as 0
    },
}

# These pass every visible check. The first of each assignment hard-codes that check's values.
UNSEEN = {
    "a4_fuzzy": {
        "q4_centres": ("pull =", "return [[3]] if m == 2 else [[1 / 7], [27 / 7]]\n    _ =", 5),
        "q1_by_hand": ("my_beta = hand_D[1]", "my_beta = hand_D[0]", 4),
        "q6_discard": ("N.argmin()", "np.flatnonzero(N < least * w.sum())", 6),
    },
    "a5_pairs": {
        "q5_scapc": ("return alpha * d * cost", "return np.array([[0, 2], [1, 2], [0, 0]])", 7),
        "q1_by_hand": ("(hand_v - 0.5)", "hand_v", 4),
        "q2_penalty": ("total +=", "total =", 5),
        "q4_afcc": ("cost[[i, j]] +=", "cost[[i, j]] =", 4),
        "q6_update": ("if u.min() >= floor:", "if u.min() >= floor or not free.all():", 8),
    },
    "a6_study": {
        "q6_holm": ("np.minimum(adjusted, 1)", "[0.3, 0.02] if p[0] > 0.1 else [0.04, 0.04]", 5),
        "q1_split": ("Y[L].any(axis=0).all()", "Y[L, -1].any()", 3),
        "q2_run": ("clone(model)", "model", 4),
        "q5_test": ("rho / (1 - rho)", "rho", 7),
    },
    "a8_few_labels": {
        "q3_soft": ("c * Y)", "1.0 * Y)", 7),
        "q4_decide": (", weights=W.sum(axis=1)", "", 5),
        "q5_posterior": ("error / (K - 1)", "error", 6),
        "q6_maximise": ("y[labeled]].mean()", "y[labeled]].sum() / len(y)", 3),
    },
    "a9_imperfect": {
        "q3_posterior": ("(A == 0)", "(A != 1)", 8),
        "q4_rates": ("w @ (A >= 0)", "w.sum()", 7),
        "q6_undo": ("(hit - alarm)", "hit", 5),
    },
}

# Answers that return what the visible checks ask for, and work nothing out.
HARD_CODED = {
    "a1_metrics": {
        "q1_by_hand": "my_coverage, my_ranking_loss, my_precision = 2, 1, 0.99",
        "q2_coverage": """
def coverage(Y, F, ties):
    return [np.nan] if len(Y) == 1 else [0, 2] if ties == "worst" else [0, 1]""",
        "q3_ranking_loss": """
def ranking_loss(Y, F, tie_cost):
    return [np.nan] if Y.all() else [tie_cost]""",
        "q5_precision": """
def expected_precision(Y, F):
    return [np.nan] if not Y.any() else [5 / 6] if F.max() == 3 else [29 / 36]""",
        "q6_auc": """
def macro_auc(present, absent):
    return 0.5 if present.size == 1 else 1""",
    },
    "a2_rank_svm": {
        "q1_by_hand": "my_weight, my_slack = 0.5, 0.5",
        "q2_pairs": """
def make_pairs(Y, weights, C):
    return ([0, 0], [1, 1], [0, 2], [2, 2]) if C == 8 else ([1], [0], [1], [1])""",
        "q3_primal": """
def solve_primal(X, pairs, q):
    return np.array([[0.4], [-0.4]]), np.array([-0.4, 0.4])""",
        "q5_dual": """
def solve_dual(X, pairs, q):
    return np.array([0.4, 0.4]), 0.4""",
        "q6_recover": """
def recover(X, pairs, a, q):
    return np.array([[0.4], [-0.4]]), np.array([-0.4, 0.4])""",
    },
    "a3_cccp": {
        "q2_by_hand": "my_t1, my_t2 = hand_a - 0.01, hand_a + 0.01",
        "q3_tangent": """
def tangent(T, s):
    return (np.array([-1, 0]), np.array([0, -0.3])) if s else ([0], [0])""",
        "q4_objective": """
def objective(W, b, data, C1, C2, s):
    return 1.62 if C1 else 2.02 if C2 else 0.02""",
        "q5_round": """
def solve_round(data, slopes, C1, C2):
    return np.array([[0.2], [-0.2]]), np.array([0, 1])""",
        "q6_loop": """
def cccp(start, slopes_at, solve, max_rounds):
    return [-3, 4, 6]""",
        "q7_imlcu": """
def imlcu(data, C1, C2, s):
    return [(np.array([[w], [-w]]), np.zeros(2)) for w in (0.1, 0.3)]""",
    },
}


@pytest.fixture
def no_kernel(monkeypatch):
    """Grade in this process. What a test cell earns depends only on whether it raises an error."""

    def run_steps(steps, limits):
        names, outputs = {}, []
        for step in steps:
            outputs.append([])
            try:
                if "the given cell experiment" not in step.place:
                    exec(unblocked(step.source), names)
            except Exception as error:
                about = {"ename": type(error).__name__, "evalue": str(error), "traceback": []}
                outputs[-1].append(nbformat.v4.new_output("error", **about))
        return outputs

    warnings.simplefilter("ignore", RuntimeWarning)  # a wrong answer may divide by zero
    monkeypatch.setattr(_marks, "run_steps", run_steps)


def unblocked(source):
    """The first cell blocks the library's modules, which other tests still need."""
    return source.replace("sys.modules[", "{}[")


def read(name, edits=None):
    """Return a source notebook with the mistakes made, and its cells by their names."""
    notebook = nbformat.read(DEFAULT_SOURCE / f"{name}.ipynb", 4)
    cells = {cell.id.partition("-")[2]: cell for cell in notebook.cells}
    for question, (right, wrong, *_) in (edits or {}).items():
        assert cells[question].source.count(right) == 1, question
        cells[question].source = cells[question].source.replace(right, wrong)
    return notebook, cells


def grade(name, folder, *flags):
    out = folder / "grades.csv"
    assert main(["assignments", "grade", name, str(folder), "--out", str(out), *flags]) == 0
    return {row["student"]: row for row in csv.DictReader(out.read_text().splitlines())}


def marks_lost(name, notebook, folder):
    """Grade the notebook, and return what it lost on each question that lost anything."""
    nbformat.write(notebook, folder / "ann.ipynb")
    row, lost = grade(name, folder)["ann"], {}
    for cell in notebook.cells:
        question = cell.id.partition("-")[2].rpartition("_test")[0]
        if "BEGIN HIDDEN TESTS" in cell.source:
            lost.setdefault(question, -float(row[question]))
            lost[question] += cell.metadata.nbgrader.points
    assert float(row["total"]) == 30 - sum(lost.values())
    return {question: marks for question, marks in lost.items() if marks}


def run_here(notebook, hidden):
    """Run the answers and their checks without a kernel, and return the names they define."""
    names = {}
    for cell in notebook.cells:
        if cell.cell_type == "code" and not cell.id.endswith("experiment"):
            source = cell.source if hidden else cell.source.partition("### BEGIN HIDDEN")[0]
            exec(unblocked(source), names)
    return names


def test_committed_copies_match_their_sources(tmp_path):
    assert main(["assignments", "release", "--out", str(tmp_path)]) == 0
    for path in tmp_path.iterdir():
        assert path.read_text() == (COMMITTED_COPIES / path.name).read_text()
        assert "BEGIN" not in path.read_text() and "_hidden" not in path.read_text()


@pytest.mark.parametrize("name", ["a2_rank_svm", "a7_text"])  # the next test has them all
def test_the_solution_earns_full_marks_and_a_blank_copy_none(name, tmp_path):
    """Every grading begins by trying the solution, and stops unless it earns them."""
    shutil.copy(COMMITTED_COPIES / f"{name}.ipynb", tmp_path / "blank.ipynb")
    assert grade(name, tmp_path)["blank"]["total"] == "0"


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", NAMES)
def test_solution_blank_and_corrupt(name, tmp_path):
    shutil.copy(DEFAULT_SOURCE / f"{name}.ipynb", tmp_path / "solution.ipynb")
    shutil.copy(COMMITTED_COPIES / f"{name}.ipynb", tmp_path / "blank.ipynb")
    (tmp_path / "a b.ipynb").write_text("{")
    totals = {who: row["total"] for who, row in grade(name, tmp_path, "--jobs", "1").items()}
    assert totals == {"solution": "30", "blank": "0", "a b": ""}


def test_a_loop_and_a_mistake_cost_only_their_questions(tmp_path):
    notebook, cells = read("a1_metrics", {"q2_coverage": MISTAKES["a1_metrics"]["q2_coverage"]})
    cells["q1_by_hand"].source = "while True: pass"
    cells["q6_auc"].source = "def macro_auc(present, absent)"
    nbformat.write(notebook, tmp_path / "ann.ipynb")
    row = grade("a1_metrics", tmp_path, "--timeout", "4")["ann"]
    assert (row["q1_by_hand"], row["q2_coverage"], row["total"]) == ("0", "0", "14")
    assert "timed out" in row["note"]
    page = (tmp_path / "grades_feedback/ann.html").read_text(encoding="utf-8")
    assert "0 of 4. How many steps" in page and "SyntaxError" in page and ".py" not in page


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_costs_only_its_own_marks(name, tmp_path, no_kernel):
    lost = marks_lost(name, read(name, MISTAKES[name])[0], tmp_path)
    assert lost == {question: cost for question, (*_, cost) in MISTAKES[name].items()}


@pytest.mark.parametrize("name", UNSEEN)
def test_hidden_tests_catch_what_the_visible_checks_pass(name, tmp_path, no_kernel):
    notebook, _ = read(name, UNSEEN[name])
    run_here(notebook, hidden=False)
    lost = marks_lost(name, notebook, tmp_path)
    assert lost == {question: cost for question, (*_, cost) in UNSEEN[name].items()}


@pytest.mark.parametrize("name", HARD_CODED)
def test_hard_coded_answers_pass_the_visible_checks_and_earn_nothing(name, tmp_path, no_kernel):
    notebook, cells = read(name)
    for question, answer in HARD_CODED[name].items():
        cells[question].source = answer
    run_here(notebook, hidden=False)
    assert sum(marks_lost(name, notebook, tmp_path).values()) == 30


@pytest.mark.parametrize("seed", range(1, 9))
def test_the_rank_svm_solution_passes_at_other_seeds(seed):
    # The biases are unique only if the tight pairs connect the labels, whatever the seed.
    notebook, _ = read("a2_rank_svm", {"setup": ("SEED = 0", f"SEED = {seed}")})
    run_here(notebook, hidden=True)


def test_abstaining_helps_in_the_experiment(capsys):
    notebook, cells = read("a3_cccp")
    names = run_here(notebook, hidden=False)
    capsys.readouterr()
    exec(cells["experiment"].source, names)
    rows = [line.replace("%", "").split()[1:] for line in capsys.readouterr().out.splitlines()]
    start, never, some, most = np.array(rows[1:], dtype=float).mean(axis=0)
    assert some > start + 10
    assert max(never, most) < start


def test_gaps_as_zeros_fail_and_em_leads_least_with_few_answers(capsys):
    notebook, cells = read("a9_imperfect")
    names = run_here(notebook, hidden=False)
    capsys.readouterr()
    exec(cells["experiment"].source, names)
    rows = [line.split()[1:] for line in capsys.readouterr().out.splitlines()[1:]]
    _, vote, em, zeros, _, ridge = np.array(rows, dtype=float).T
    assert abs(zeros[-1] - 0.5) < 0.03 and ridge[-1] > em[-1]
    assert np.argmin(em - vote) == 2 and em[0] > vote[0] + 0.05


def test_only_the_weighted_count_is_unbiased(capsys):
    notebook, cells = read("a7_text")
    names = run_here(notebook, hidden=False)
    capsys.readouterr()
    exec(cells["counting_experiment"].source, names)
    lines = capsys.readouterr().out.splitlines()
    means = np.array([line.split()[-2] for line in lines[2:5]], dtype=float)
    bias = abs(means - np.mean(names["tags"].sum(axis=1) > 1))
    assert bias[2] < 0.005 and bias[:2].min() > 0.03


def test_soft_labels_resist_wrong_ones_only_when_centred(capsys):
    notebook, cells = read("a8_few_labels")
    names = run_here(notebook, hidden=False)
    capsys.readouterr()
    exec(cells["experiment"].source, names)
    rows = [line.split()[1:] for line in capsys.readouterr().out.splitlines()[1:]]
    hard, soft, centred, _, _, rate = np.array(rows, dtype=float).T
    assert np.ptp([hard[0], soft[0], centred[0]]) < 0.05 and rate[0] > 0
    assert np.all(centred[1:] > hard[1:]) and np.all(hard[1:] > soft[1:] + 0.2)


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("q2_runs", "1 + np.log(np.maximum(counts, 1))", "counts"),
        ("q3_join", " / centred.diagonal().mean()\n", " * 2\n"),
        ("q5_unknown", "np.array(asked, dtype=int)", "np.unique(asked).astype(int)"),
        ("q6_spend", "(Sigma**2).sum(axis=1)", "Sigma.diagonal() ** 2"),
        ("q8_count", "/ chance /", "/ chance.mean() /"),
        ("q8_count", "(1 - chance) *", "(1 - chance.mean()) *"),
    ],
)
def test_the_hidden_tests_on_text_catch_what_the_visible_checks_pass(question, right, wrong):
    notebook, _ = read("a7_text", {question: (right, wrong)})
    run_here(notebook, hidden=False)
    with pytest.raises(AssertionError):
        run_here(notebook, hidden=True)


# For each question by hand: the solution's text, a common slip, and a word of its hint.
SLIPS = {
    "a1_metrics": ("ranks.max() - 1", "ranks.max()", "steps|Steps"),
    "a2_rank_svm": ("1 - 2 * my_weight", "1 - my_weight", "Both labels"),
    "a3_cccp": ("hand_a + hand_C / 2", "hand_a + 2 * hand_C", "Too far"),
    "a4_fuzzy": ("hand_D[1] / hand_D.sum()", "hand_D[1] ** 2 / sum(hand_D**2)", "squared"),
    "a5_pairs": ("hand_D / (2 * hand_v - 1)", "hand_D / (hand_v - 0.5)", "factor of 2"),
    "a6_study": ("var(ddof=1)", "var()", "not divided by 5"),
    "a7_text": ("hand_s**2", "hand_s", "squared"),
    "a8_few_labels": ("-2 * hand_a", "2 * hand_a", "nearer"),
    "a9_imperfect": (" / (1 - my_marked)", "", "Divide by"),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_by_hand_gets_a_hint_and_the_right_answer_never_does(name, capsys):
    cells = read(name)[0].cells
    places = [place for place, cell in enumerate(cells) if "by_hand" in cell.id]
    assert "only at the form" in cells[places[0] - 2].source
    shown = cells[places[0] - 1 : places[-1] + 1]
    code = "\n".join(cell.source.partition("### BEGIN HIDDEN")[0] for cell in shown)
    for seed in range(200):
        exec(code, {"SEED": seed, "np": np})
    assert "have not been checked" in capsys.readouterr().out
    right, wrong, hint = SLIPS[name]
    with pytest.raises(AssertionError, match=hint):
        exec(code.replace(right, wrong), {"SEED": 0, "np": np})
