"""The part of a model that tags: from scaled rows to scores, and from those to answers."""

from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone

from mlssl_lib import multilabel
from mlssl_lib._utils.arrays import dense
from mlssl_lib.features import Flatten, MixedScaler, Views, concealed_smoother
from mlssl_lib.labels import Labels
from mlssl_lib.readers import Dataset, some_rows
from mlssl_lib.registry import STEPS
from mlssl_lib.text import ConcealedViews, TextViews
from mlssl_lib.workflows._columns import Columns
from mlssl_lib.workflows._model import Model, Scaler, as_input, as_views
from mlssl_lib.workflows._source import Source
from mlssl_lib.workflows._tagging.confidence import calibrated, product
from mlssl_lib.workflows._tagging.novelty import Familiar, familiarity
from mlssl_lib.workflows._tagging.one_tag import TINY, OneTag, only_top
from mlssl_lib.workflows._tagging.result import Classification, Predictions

#: What people write who have nothing to say.
NON_ANSWERS = (
    "n/a",
    "na",
    "n.a",
    "#n/a",
    "nan",
    "null",
    "nil",
    "none",
    "no comment",
    "no comments",
)


@dataclass
class Tagger:
    """The fitted steps after the scaler. An early format has no `calibration` or `familiar`."""

    names: list[str]
    steps: tuple[BaseEstimator, ...]
    calibration: np.ndarray | None
    familiar: Familiar | None
    sharpness: float | None = None  # with one tag a row: the factor on the scores in a softmax
    row_calibration: np.ndarray | None = None  # of the probability that a whole row is right
    labels: Labels | None = None  # of the training rows. These two are not saved.
    seed: int = 0

    def numbers(self, raw: Views, scaled: Views) -> np.ndarray:
        """Return scores that are positive for the predicted tags."""
        *steps, last = self.steps
        Z = (scaled if scaled.is_text else raw) if isinstance(last, OneTag) else as_input(scaled)
        for step in steps:
            Z = step.transform(Z)
        if self.sharpness is None:
            return last.decision_function(Z)
        if hasattr(last, "decision_function"):
            return only_top(last.decision_function(Z))
        return only_top(np.log(np.maximum(last.predict_proba(Z), TINY)))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Return each tag's probability, or zeros if the model has no calibration."""
        if self.sharpness is not None:
            return softmax(self.sharpness * scores, axis=1)
        if self.calibration is None:
            return np.zeros_like(scores)
        return multilabel.probabilities(scores, self.calibration)

    @property
    def is_calibrated(self) -> bool:
        return self.calibration is not None or self.sharpness is not None

    def interpret(
        self, scores: np.ndarray, scaled: Views, blank: np.ndarray, labels: Labels
    ) -> Predictions:
        """Turn scores into answers. Known labels stand, and a blank row gets no tag."""
        scores, free = np.where(blank[:, None], -1.0, scores), ~labels.labeled
        excess = self.familiar.excess(scaled) if self.familiar else np.zeros(len(scores))
        P, trust = self.probabilities(scores), familiarity(excess)
        sure = self.confidence(scores, labels, blank, trust)
        P = P * (trust * ~blank)[:, None]
        predicted, P = (np.where(labels.known, labels.values, own) for own in (scores > 0, P))
        return Predictions(scores, predicted, P, sure, (excess > 0) & free & ~blank, blank & free)

    def confidence(
        self, scores: np.ndarray, labels: Labels, blank: np.ndarray, trust: np.ndarray | float = 1
    ) -> np.ndarray:
        """Return the probability that all of a row's tags are right, times `trust`."""
        P, one_tag = self.probabilities(scores), self.sharpness is not None
        sure = calibrated(product(P, scores > 0, ~labels.known, one_tag), self.row_calibration)
        return np.where(labels.known.all(axis=1) | blank, 1, sure * trust)

    def result(
        self, source: Source, model: Model, raw: Views, scaled: Views, probabilities: bool
    ) -> Classification:
        if probabilities and not self.is_calibrated:
            raise ValueError("An earlier mlssl saved this model, with no probabilities. Refit it.")
        unknown = Labels.of(np.full((len(source), len(self.names)), -1))
        source = source.labeled(unknown.Y, self.names)
        blank = blank_rows(source.data, raw, model.columns)
        found = self.interpret(self.numbers(raw, scaled), scaled, blank, unknown)
        origin = np.full(len(source), "predicted")
        return Classification._of(source, model, raw, found, origin, probabilities)

    def concealed(self, scaler: Scaler, raw: Views) -> tuple[Scaler, Self]:
        *steps, last = self.steps
        if self.labels is None or any(s.holds_rows and s.describes(last) for s in STEPS.values()):
            return scaler, self
        calibration = self.calibration
        before = None if raw.is_text else scaler.transform(raw.matrix())
        if isinstance(scaler, TextViews):
            scaler, scaled = ConcealedViews.like(scaler, raw, self.labels.labeled)
        else:
            scaler = cast(MixedScaler, scaler).concealed(raw.matrix())
            scaled = as_views(scaler.transform(raw.matrix()))
        if isinstance(last, OneTag):  # its graph is its rows, so its answers are imitated
            from mlssl_lib.clustering import Imitator

            steps = [Flatten()] * scaled.is_text
            last = Imitator().fit(scaled.matrix(), np.exp(last.transduction_scores_))
        elif before is None:  # the columns of text are other ones, so fit to them afresh
            last = clone(last).fit(steps[0].transform(scaled) if steps else scaled, self.labels)
            calibration = getattr(last, "calibration_", calibration)
        elif isinstance(last, multilabel.EvidenceRidge):
            smoothed, steps = steps[0].transform(before), [concealed_smoother(steps[0])]
            last = last.concealed(smoothed, steps[0].transform(scaled.matrix()))
        familiar = Familiar.learn(scaled, self.labels, self.seed)
        tagger = replace(self, steps=(*steps, last), calibration=calibration, familiar=familiar)
        if self.row_calibration is not None:  # its last digits are a fingerprint of the rows
            tagger.row_calibration = self.row_calibration.round(1)
        return scaler, tagger


def blank_rows(data: Dataset, raw: Views, columns: Columns) -> np.ndarray:
    """Return the rows that say nothing: those with no text, or in a table with nothing but gaps."""
    if "picture" in raw.blocks:
        no_text = raw.blocks["text"] == "" if "text" in raw.blocks else True
        return columns.unread(data) | (no_text & ~raw.blocks["picture"].any(axis=1))
    if "text" in raw.blocks and not columns.text_is_optional:
        return np.isin(_bare(raw.blocks["text"]), ["", *columns.non_answers])
    return np.ravel(dense((data.X != data.X).sum(axis=1))) == data.X.shape[1]


def with_non_answers(columns: Columns, data: Dataset) -> Columns:
    """Return `columns` with the stock phrases that count as blank, as no row has a tag for them."""
    if not columns.names("text"):
        return columns
    tagged = set(_bare(columns.texts(some_rows(data, (data.Y == 1).any(axis=1)))))
    return replace(columns, non_answers=[text for text in NON_ANSWERS if text not in tagged])


def _bare(texts: np.ndarray) -> list[str]:
    return [text.strip(" \t\n.,;:!?-–—_/*…'\"")[:20].casefold() for text in texts]
