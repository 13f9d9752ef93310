"""Whether what `classify` says of a file is true: the shares, the surest rows and the verdicts."""

import numpy as np
from scipy.stats import binomtest

from mlssl_lib.datasets import TextSet
from mlssl_lib.experiments._study import Case, Study, grid
from mlssl_lib.experiments.studies.multilabel import describe
from mlssl_lib.experiments.studies.text import DOMAINS, hidden, text_views
from mlssl_lib.shares import Shares, cross_fit, estimate_shares
from mlssl_lib.text import ViewRidge
from mlssl_lib.workflows import classify

#: The labeled rows of a draw, the rows asked for beside them, and where a tag stops being rare.
LABELED, ASKED, RARE = 100, 50, 0.05


def _holds(found: Shares, truth: np.ndarray) -> np.ndarray:
    return (found.low - 1e-9 <= truth) & (truth <= found.high + 1e-9)


def _wilson(Y: np.ndarray) -> np.ndarray:
    """Return SciPy's interval for each column."""
    counts, places = np.unique(Y.sum(axis=0), return_inverse=True)
    return np.array([binomtest(k, len(Y)).proportion_ci(method="wilson") for k in counts])[places].T


def _intervals(data: TextSet, rng: np.random.Generator) -> dict[str, float]:
    """The library alone, with the model that `classify` uses. Three groups differ in their tags."""
    views, Y, truth = text_views(data, data.label_names), data.Y, data.Y.mean(axis=0)
    labeled, common = rng.permutation(len(Y)) < LABELED, truth > RARE
    group = (Y @ rng.normal(size=Y.shape[1]) + rng.normal(size=len(Y))).argsort().argsort()
    groups = [np.digitize(group / len(Y), [0.2, 0.5]) == k for k in range(3)]
    given = hidden(Y, labeled)
    P = cross_fit(ViewRidge(adapt=False), views, given)
    found, useless = estimate_shares(given, P), estimate_shares(given, rng.permutation(P))
    parts = [estimate_shares(given, P, within=own) for own in groups]
    truths, (low, high) = [Y[own].mean(axis=0) for own in groups], _wilson(Y[labeled])
    asked = np.argsort(np.argsort(labeled - (P * (1 - P)).sum(axis=1) / Y.shape[1])) < ASKED
    more = hidden(Y, labeled | asked)
    with_asked = estimate_shares(more, cross_fit(ViewRidge(adapt=False), views, more), asked=asked)
    return {
        "holds_common": _holds(found, truth)[common].mean(),
        "holds_rare": _holds(found, truth)[~common].mean() if not common.all() else np.nan,
        "holds_group": np.mean([*map(_holds, parts, truths)]),
        "holds_difference": _holds(parts[0] - parts[2], truths[0] - truths[2]).mean(),
        "holds_asked": _holds(with_asked, truth).mean(),
        "holds_useless": _holds(useless, truth).mean(),
        "holds_wilson": np.mean((low <= truth) & (truth <= high)),
        "width": np.mean(((found.high - found.low) / (high - low))[common]),
        "width_useless": np.mean((useless.high - useless.low) / (high - low)),
        "error": abs(found.share - truth)[common].mean(),
        "error_sample": abs(Y[labeled].mean(axis=0) - truth)[common].mean(),
    }


def _command(data: TextSet, rng: np.random.Generator) -> dict[str, float]:
    """`classify` itself."""
    labeled = rng.permutation(len(data.Y)) < LABELED
    result = classify(data.frame(labeled), "tags")
    places = [data.label_names.index(name) for name in result.data.label_names]
    Y, predicted = data.Y[:, places], result.predicted
    right, sure = (predicted == Y).all(axis=1)[~labeled], result.table["confidence"][~labeled]
    lines = result.shares.set_index("tag").loc[result.data.label_names]
    truth, (low, high) = Y.mean(axis=0), _wilson(predicted)
    tenths = np.array_split(np.argsort(sure.to_numpy()), 10)
    found = {
        "refused": lines["low"].isna().mean(),
        "holds": np.mean((lines["low"] <= truth) & (truth <= lines["high"])),
        "holds_count": np.mean((low <= truth) & (truth <= high)),
        "worst": abs(lines["share"] - truth).max(),
        "worst_count": abs(predicted.mean(axis=0) - truth).max(),
        "right": right.mean(),
        "confidence": sure.mean(),
        "calibration": np.mean([abs(right[own].mean() - sure.iloc[own].mean()) for own in tenths]),
    }
    bounds = [right[sure >= t].sum() >= least for _, t, _, least in result.accept.itertuples()]
    found["bound_holds"] = np.mean(bounds) if bounds else np.nan
    hits, claims = ((part[~labeled]).sum(axis=0) for part in (2 * Y * predicted, Y + predicted))
    verdicts = result.per_tag["verdict"][result.data.label_names].to_numpy()
    for verdict in ("good", "unclear", "poor", "not yet tested"):
        own, name = verdicts == verdict, verdict.split()[0].replace("not", "untested")
        found |= {f"{name}_tags": own.sum(), f"{name}_f1": (hits / claims.clip(1))[own].sum()}
    return found


def _cases(dataset: str) -> list[Case]:
    """The constants were chosen on NLU++ banking, and on other seeds."""
    library = grid(trial=["intervals"], seed=range(1000, 1200))
    return library + grid(trial=["command"], seed=range(1000, 1030))


COUNTING = Study(
    name="counting",
    datasets=(*DOMAINS, "sib200"),
    cases=_cases,
    run=lambda data, trial, seed: (_command if trial == "command" else _intervals)(
        data, np.random.default_rng(seed)
    ),
    tolerance={"width": 0.02, "error": 0.002, "worst": 0.01, "confidence": 0.03},
    parameters=lambda case: describe(ViewRidge()),
)
