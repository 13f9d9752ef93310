"""How far to trust each tag, and the predictions as a whole."""

import numpy as np
import pandas as pd
from scipy import stats

from mlssl_lib._utils.wording import counted, listed
from mlssl_lib.labels import Labels
from mlssl_lib.shares import wilson
from mlssl_lib.workflows._tagging.methods import Fitted, Problem
from mlssl_lib.workflows._tagging.validation import ALONE, FEWEST, LUCK, CrossValidation

#: A precision or a recall that rests on fewer rows than this tells nothing.
FEW = 5

#: A tag is good if its precision and its recall are both likely to pass a half, and poor if either
#: is likely not to. Likely means this.
LIKELY = 0.8

#: A verdict speaks of the classes that have no label if they may hold this share of the rows.
UNSEEN = 0.05

GOOD, POOR, UNCLEAR, UNTESTED = "good", "poor", "unclear", "not yet tested"


def rate_tags(
    names: list[str], labels: Labels, predicted: np.ndarray, test: CrossValidation | None
) -> pd.DataFrame:
    """Return each tag's held-out precision and recall, and a verdict on it, commonest tag first."""
    if test is None:
        return pd.DataFrame()
    examples, hits = labels.values.sum(axis=0), test.truth * test.predicted
    rates, bounds, passes, tested = {}, dict[str, np.ndarray](), [], []
    for name, cells in {"precision": test.predicted, "recall": test.truth}.items():
        rows = (test.weights @ cells).round().astype(int).clip(cells.any(axis=0))
        with np.errstate(invalid="ignore", divide="ignore"):
            rates[name] = rate = hits.sum(axis=0) / cells.sum(axis=0)
            low, high = wilson(rate, rows)
        bounds |= {f"{name} low": low, f"{name} high": high, f"{name} rows": rows}
        right = np.nan_to_num(rate) * rows
        passes.append(stats.beta.sf(0.5, right + 1, rows - right + 1))
        tested.append(rows >= FEW)
    is_tested = np.logical_or(*tested) & (test.known.sum(axis=0) >= FEWEST)
    is_tested &= (test.known & (test.truth == 0)).any(axis=0)
    faults = {
        "not clearly better than chance": ~test.beats_chance[1] & (bounds["recall rows"] >= FEWEST),
        "wrong more often than right": tested[0] & (passes[0] < 1 - LIKELY),
        "missed more often than found": tested[1] & (passes[1] < 1 - LIKELY),
        "predicted far more often than it was given": _is_overpredicted(labels, predicted),
    }
    doubt = np.where(is_tested, np.select(list(faults.values()), list(faults), ""), "")
    is_good = (np.minimum(*passes) >= LIKELY) & test.beats_chance[1]
    verdicts = np.select([~is_tested, doubt != "", is_good], [UNTESTED, POOR, GOOD], UNCLEAR)
    table = {"examples": examples, **rates, "doubt": doubt, "verdict": verdicts, **bounds}
    frame = pd.DataFrame(table, index=pd.Index(names, name="tag"))
    return frame.sort_values("examples", ascending=False, kind="stable")


def _is_overpredicted(labels: Labels, predicted: np.ndarray) -> np.ndarray:
    given, free = labels.known.sum(axis=0), ~labels.labeled
    examples, claims = labels.values.sum(axis=0), predicted[free].sum(axis=0)
    growth = claims / max(free.sum(), 1) / (examples / given.clip(1) + 1e-12)
    # The chance that a fair sample of the rows would hold so few of the rows with the tag.
    luck = stats.hypergeom.cdf(examples, given + free.sum(), examples + claims, given)
    return (growth > 1.5) & (luck < LUCK / 10)


def verdict(fit: Fitted, tags: pd.DataFrame, labels: Labels, far: np.ndarray | None) -> str:
    """Say how far to trust the predictions. `far` is given if the labeled rows are atypical."""
    if far is not None:
        count = f": {far.sum():,} of the {(~labels.labeled).sum():,} others are far from them"
        return (
            f"The labeled rows are unlike the rest{count * bool(far.mean() > 0.1)}. So nothing is "
            "known of how good the predictions are. Label about 50 rows, chosen at random from the "
            "whole file: --ask SHEET --random --batch 50."
        )
    if (test := fit.test) is None and fit.guided:
        return (
            "Nothing has been tested: the tags come from the codebook, and their probabilities are "
            f"guesses too. A test takes {FEWEST} labeled rows, and --ask draws them."
        )
    if test is None:
        said = f"There is no estimate of quality: it takes {FEWEST} different labeled rows"
        said += ", in classes that have two or more" * (fit.sharpness is not None)
        return f"{said} that were not asked for." if labels.asked.any() else f"{said}."
    if not test.beats_chance[0]:
        return "Do not trust the predictions: they are not clearly better than a guess."
    if test.one_tag:
        accuracy, spread = estimate(fit)[["accuracy", "accuracy spread"]].iloc[0]
        about = f"{accuracy:.0%}, give or take {spread:.0%}"
        if fit.unseen >= UNSEEN:
            about += (
                ", in the classes that have labels. If the labeled rows were drawn at random, "
                f"about {fit.unseen:.0%} of the file is in other classes, and the accuracy on all "
                f"of it is nearer {accuracy * (1 - fit.unseen):.0%}"
            )
        return f"The predictions beat chance: by a test on labeled rows, their accuracy is {about}."
    hits, poor = (test.truth * test.predicted).sum(), (tags["verdict"] == POOR).sum()
    but = f", but do not trust {poor:,} of the {len(tags):,} tags" if poor else ""
    but = ", but not enough to trust any tag" if poor == len(tags) else but
    return (
        f"The predictions beat chance{but}: in a test on labeled rows, "
        f"{hits / max(test.predicted.sum(), 1):.0%} of the predicted tags were right, and "
        f"{hits / max(test.truth.sum(), 1):.0%} of the true tags were found."
    )


def estimate(fit: Fitted) -> pd.DataFrame:
    """Return the measures of the method and of its controls."""
    table = fit.test.estimate() if fit.test else pd.DataFrame()
    if fit.accuracy is not None:
        table.loc[table.index[0], ["accuracy", "micro-F1"]] = fit.accuracy
    return table


def bought(fit: Fitted, labels: Labels) -> str:
    """Say what the unlabeled rows did, beside the same model without them."""
    rows = f"The {counted((~labels.labeled).sum(), 'unlabeled row')}"
    if fit.test and ALONE in fit.test.answers:
        (gain, spread), measure = fit.test.gain(), "accuracy" if fit.test.one_tag else "micro-F1"
        clear = "" if abs(gain) > spread else " That is no clear difference."
        return (
            f"{rows} bought {round(gain, 2) + 0:+.2f} +/- {spread:.2f} in {measure}, beside the "
            f"same model without them.{clear}"
        )
    if fit.changed is not None:
        return f"{rows} changed {fit.changed:.0%} of the answers, which cannot yet be tested."
    return ""


def caveats(fit: Fitted, problem: Problem, names: list[str], probabilities: bool) -> list[str]:
    """Return notes on which method was used, and on what its test could and could not do."""
    notes, labels = [], problem.labels
    if fit.guided and labels.labeled.any():
        notes.append("While labels are so few, guesses from the codebook stand in for more.")
    if repeated := len(problem.groups) - len(set(problem.groups)):
        notes.append(
            f"The features of {counted(repeated, 'labeled row')} repeat those of another. In the "
            "test, repeated rows are held out together and count as one."
        )
    if fit.sharpness is not None and fit.calibration is not None:
        notes.append("With so many labels, the ridge tested better than the graph, and was used.")
    if (
        fit.test
        and fit.test.one_tag
        and (lone := np.flatnonzero(labels.values.sum(axis=0) == 1)).size
    ):
        notes.append(
            "These classes have one labeled row, which cannot be held out, so they are not tested: "
            f"{listed(names[v] for v in lone)}."
        )
    if fit.accuracy is not None:
        notes.append(
            "A held-out row has one label fewer to go by, so our accuracy is moved from the test's "
            f"{fit.test.accuracy if fit.test else 0:.2f} towards the model's own probabilities."
        )
    if probabilities and not fit.test:
        notes.append("Warning: so few labeled rows cannot calibrate the probabilities well.")
    return notes
