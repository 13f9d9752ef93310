"""Whether the labeled rows are plainly no random sample. No test can prove that they are one."""

import numpy as np
from scipy import stats

from mlssl_lib._utils.wording import shown
from mlssl_lib.labels import Labels
from mlssl_lib.workflows._tagging.one_tag import has_one_tag

#: How often each test may fail a random sample, if its rows' scores were independent.
LUCK = 0.0005


def why_not_random(labels: Labels, P: np.ndarray, names: list[str], groups: np.ndarray) -> str:
    """Return a reason, or "". `P` is cross-fitted, and `groups` numbers each row's group."""
    rows = ~labels.asked
    sample, P, groups = labels.sampled[rows], P[rows], groups[rows]
    if sample.all():
        return ""
    if _are_balanced(labels[labels.sampled]):
        return "every class has the same number of them"
    if _luck(groups[:, None] == np.unique(groups), sample).min() < LUCK:
        return "some groups have far more than their share of them"
    if (luck := _luck(np.quantile(P, 0.9, axis=0) < P, sample)).min() < LUCK / 10:
        return f"they hold too many or too few rows that look like {shown(names[luck.argmin()])}"
    if _are_bunched(sample) and _is_ordered(P[~sample], int(sample.sum())):
        return "they stand together, in a file whose order is not random"
    return ""


def _are_balanced(labels: Labels) -> bool:
    """Say whether the classes' counts are more alike than even equal classes would make them."""
    counts = labels.values.sum(axis=0)
    if not has_one_tag(labels) or np.ptp(counts := counts[counts > 0]):
        return False
    return bool(stats.multinomial.pmf(counts, counts.sum(), counts / counts.sum()) < LUCK)


def _luck(kinds: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Return the chance that a random sample is so far off in each kind of row, by Bonferroni."""
    drawn = stats.hypergeom(len(sample), kinds.sum(axis=0), sample.sum())
    counts = kinds[sample].sum(axis=0)
    return 2 * len(counts) * np.minimum(drawn.cdf(counts), drawn.sf(counts - 1))


def _are_bunched(sample: np.ndarray) -> bool:
    places = np.arange(len(sample))
    return bool(stats.ks_2samp(places[sample], places[~sample], method="asymp").pvalue < LUCK)


def _is_ordered(P: np.ndarray, size: int) -> bool:
    """Say whether runs of `size` rows differ in some tag by more than shuffled ones would."""
    if (count := min(len(P) // size, 100)) < 2:
        return False
    ranks = stats.rankdata(P, axis=0)
    means = np.array([run.mean(axis=0) for run in np.array_split(ranks, count)])
    spread = means.var(axis=0) * len(P) / ranks.var(axis=0).clip(1e-9)  # Kruskal and Wallis's H
    return bool(stats.chi2.sf(spread.max(), count - 1) * len(spread) < LUCK)
