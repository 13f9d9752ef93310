"""Weighing several coders' opinions into one label a row, and what that shows of each coder."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from mlssl_lib._utils.wording import counted, shown
from mlssl_lib.coders import DawidSkene, cohen_kappa, krippendorff_alpha
from mlssl_lib.labels import Labels
from mlssl_lib.workflows._tagging.methods import Problem
from mlssl_lib.workflows._tagging.one_tag import has_one_tag
from mlssl_lib.workflows._tagging.opinions import Opinions
from mlssl_lib.workflows._tagging.tags import Tags

#: Each row of a confusion matrix leans on its coder's overall error rate by so many answers.
POOLING = 10

#: The most pairs of coders whose agreement is printed.
PAIRS = 10

#: The trusted rows are hidden in so many parts, to test the coders and the features together.
FOLDS = 5


@dataclass(frozen=True, eq=False)
class Consensus:
    """The tags that most likely hold, and what was learned of the coders."""

    Y: np.ndarray  # with -1 where nobody has an opinion
    probabilities: np.ndarray
    table: pd.DataFrame
    lines: list[str]
    one_tag: bool


def with_consensus(
    tags: Tags, opinions: Opinions, problem: Problem, rows: np.ndarray, may_be_classes: bool
) -> tuple[Tags, Consensus]:
    """Replace the coders' vote by their consensus. `rows` are those that `problem` has."""
    truth, Y = tags.truth, tags.labels.Y
    one_tag = may_be_classes and (
        has_one_tag(truth) if truth.sampled.any() else opinions.are_classes
    )
    own = replace(opinions, said=opinions.said[rows])
    found = _weigh(own, truth[rows], problem.held_out(one_tag), one_tag)
    Y[rows] = found.Y
    if not truth.sampled.any():
        found.lines.append(
            "No trusted rows were given with --labels, so these rates, and the test below, "
            "measure agreement with the consensus. Mistakes that the coders share go unseen."
        )
    return tags.agreeing(Y), found


def _weigh(opinions: Opinions, truth: Labels, P: np.ndarray, one_tag: bool) -> Consensus:
    """Fit Dawid and Skene's model, with the features' held-out probabilities `P` as its prior.

    With one tag a row, an item is a row. Otherwise it is a cell, and a coder has one rate of misses
    and one of false alarms for all the tags.
    """
    rows = np.flatnonzero(opinions.rows)
    said, known, (n, q) = opinions.said[rows], truth[rows], P[rows].shape
    if one_tag:
        answers = np.where((said == 1).sum(axis=1) == 1, said.argmax(axis=1), -1)
        y, prior, owner = np.where(known.labeled, known.values.argmax(axis=1), -1), P[rows], 1
    else:
        answers, y, owner = said.reshape(n * q, -1), known.Y.ravel(), q
        prior = np.column_stack([1 - P[rows].ravel(), P[rows].ravel()])

    def fit(y: np.ndarray) -> DawidSkene:
        return DawidSkene(pooling=POOLING, tol=1e-3, max_iter=1000).fit(answers, y, prior)

    model, Y, probabilities = fit(y), np.full(P.shape, -1), P.copy()
    posterior = model.posterior_ if one_tag else model.posterior_[:, 1].reshape(n, q)
    found = np.eye(q, dtype=int)[model.labels_] if one_tag else model.labels_.reshape(n, q)
    Y[rows] = np.where((said >= 0).any(axis=2) | known.known | one_tag, found, -1)
    probabilities[rows] = posterior
    rates = {"rows": (said >= 0).any(axis=1).sum(axis=0)}
    if one_tag:
        rates["wrong"] = model.error_rate_
    else:
        rates |= {"missed": model.confusion_[:, 1, 0], "false alarms": model.confusion_[:, 0, 1]}
    table = pd.DataFrame(rates, index=pd.Index(opinions.coders, name="coder"))
    lines = [*_agreement(answers, opinions.coders), *_rates(table, one_tag)]
    if (tested := (y >= 0) & (answers >= 0).any(axis=1)).any():
        part, guessed = np.arange(len(y)) // owner % FOLDS, y.copy()
        for k in np.unique(part[tested]):
            guessed[part == k] = fit(np.where(part == k, -1, y)).labels_[part == k]
        lines.append(
            f"On the {counted(len(set(np.flatnonzero(tested) // owner)), 'trusted row')} with an "
            "opinion, the coders and the features together, not shown the truth, have "
            f"{_score(y[tested], guessed[tested], one_tag)}."
        )
    return Consensus(Y, probabilities, table, lines, one_tag)


def _score(truth: np.ndarray, found: np.ndarray, one_tag: bool) -> str:
    if one_tag:
        return f"an accuracy of {np.mean(truth == found):.0%}"
    return f"a micro-F1 of {2 * (truth @ found) / max(truth.sum() + found.sum(), 1):.2f}"


def _agreement(answers: np.ndarray, coders: list[str]) -> list[str]:
    if np.isnan(alpha := krippendorff_alpha(answers)):
        return ["No row has two opinions to compare."] * (len(coders) > 1)
    lines = [f"The coders' agreement, as Krippendorff's alpha, is {alpha:.2f} (0 is chance)."]
    if len(pairs := list(combinations(range(len(coders)), 2))) <= PAIRS:
        kappa = cohen_kappa(answers)
        lines += [
            f"  Cohen's kappa of {shown(coders[a])} and {shown(coders[b])}: {kappa[a, b]:.2f}"
            for a, b in pairs
            if np.isfinite(kappa[a, b])
        ]
    return lines


def _rates(table: pd.DataFrame, one_tag: bool) -> list[str]:
    what = "answers" if one_tag else "true tags missed, and absent ones given"
    lines = [f"Each coder's estimated errors, as shares of the {what}:"]
    lines.append("".join(f"{name:>14}" for name in table) + "  coder")
    for coder, count, *shares in table.itertuples():
        lines.append(f"{count:14,}" + "".join(f"{own:14.1%}" for own in shares) + f"  {coder}")
    return lines
