"""Fit a method to scaled rows, and test it beside its controls on labeled rows."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, clone

from mlssl_lib import multilabel
from mlssl_lib._utils.arrays import Matrix
from mlssl_lib.features import Flatten, Views
from mlssl_lib.labels import Labels
from mlssl_lib.registry import CLASSIFIERS
from mlssl_lib.shares import cross_fit
from mlssl_lib.text import ViewRidge
from mlssl_lib.workflows._model import as_input
from mlssl_lib.workflows._output import warnings_as
from mlssl_lib.workflows._tagging.codebook import Guess, Guided
from mlssl_lib.workflows._tagging.control import JointLogistic
from mlssl_lib.workflows._tagging.one_tag import OneTag, only_top
from mlssl_lib.workflows._tagging.validation import (
    ALONE,
    FEW_ROWS,
    FEWEST,
    CrossValidation,
    Entry,
    own_answer,
)

#: From so many labels a class, the ridge is tried too. On text it must lead by this much.
MANY, TEXT_LEAD = 4, 0.02

#: At this many labels a class, the model's own probabilities make half of the estimate.
FEW = 3

#: The factor on the ridge's scores in a softmax, when no label can set it.
UNTESTED = 5.0


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fitted method, and what its test showed."""

    steps: tuple[BaseEstimator, ...]
    Z: Views | Matrix  # the rows as the last step takes them
    scores: np.ndarray
    test: CrossValidation | None
    calibration: np.ndarray | None = None  # of each tag by itself
    sharpness: float | None = None  # with one tag a row, the factor on the scores in a softmax
    accuracy: float | None = None  # if a better estimate is known than the test's
    changed: float | None = None  # the share of answers that the unlabeled rows changed
    guided: Labels | None = None  # the labels and the codebook's guesses, if those were used
    unseen: float = 0.0  # the share of rows in classes with no label, if the sample is random


@dataclass(frozen=True, eq=False)
class Problem:
    """The rows to learn from. Labeled ones with one number in `groups` are copies."""

    raw: Views
    scaled: Views
    labels: Labels
    groups: np.ndarray
    seed: int
    progress: bool

    def fit_tags(self, method: str, tested: Labels | None = None) -> Fitted:
        """Fit a method for any number of tags a row."""
        # Only the last step sees labels, so the others need not be refitted for each fold.
        (*steps, last), labels = self._steps(method), self.labels
        Z = as_input(self.scaled)
        for step in steps:
            Z = step.fit_transform(Z)
        if hasattr(last, "solver") and _is_small(Z, labels):
            last.set_params(solver="newton")  # which need not be compiled first
        scores = own_answer(last.fit(Z, labels), Z)
        entries = {method: (last, Z), ALONE: self._alone(method, last, Z)}
        test = self._test(entries, tested or labels, one_tag=tested is not None)
        if method == "recommended":
            calibration = last.calibration_
        elif test:
            calibration = test.calibration()
        else:
            calibration = multilabel.calibrate(scores[labels.labeled], labels.Y[labels.labeled])
        return Fitted((*steps, last), Z, scores, test, calibration)

    def fit_classes(self) -> Fitted:
        """Fit the method for one tag a row, or the ridge if many labels show that it is better."""
        labels, free = self.labels, ~self.labels.labeled
        X = self.scaled if self.scaled.is_text else self.raw
        model = OneTag(self.seed).fit(X, labels)
        tested = replace(labels, asked=labels.asked | (labels.labeled & model.untested_))
        test = self._test({"recommended": model.held_out_, ALONE: model.alone_}, tested, True)
        unseen = float(model.untested_[labels.sampled].mean())  # Good and Turing's estimate
        each = labels.labeled.sum() / labels.values.any(axis=0).sum()
        if test and each >= MANY:
            ridge = self.fit_tags("recommended", tested)
            bar = test.accuracy + TEXT_LEAD * self.scaled.is_text
            if ridge.test and ridge.test.accuracy > bar:
                sharpness = _sharpness(ridge.test.scores, ridge.test.truth)
                scores = only_top(ridge.scores)
                return replace(ridge, scores=scores, sharpness=sharpness, unseen=unseen)
        scores, accuracy, changed = only_top(model.transduction_scores_), None, None
        if free.any():
            changed = float(
                np.mean(scores[free].argmax(axis=1) != model.alone_[free].argmax(axis=1))
            )
        if test and free.any():  # a held-out row has a label fewer to go by, which matters if few
            sure = np.exp(model.transduction_scores_[free].max(axis=1)).mean()
            accuracy = test.accuracy + min(0.5, FEW / 2 / each) * float(sure - test.accuracy)
        Z = self.scaled.matrix()
        return Fitted((model,), Z, scores, test, None, 1.0, accuracy, changed, unseen=unseen)

    def fit_guided(self, guess: Guess) -> Fitted:
        """Fit to the few labels that there are, and to the codebook's guesses."""
        guided, X = Guided(guess, self.seed), self.scaled
        test = self._test({"recommended": (guided, X)}, self.labels, guess.one_tag)
        model, labels = guided.fit(X, self.labels).model_, guided.labels_
        fit = Fitted((model,), X, model.decision_function(X), test, guided=labels)
        if guess.one_tag:
            sharpness = _sharpness(test.scores, test.truth) if test else UNTESTED
            return replace(fit, scores=only_top(fit.scores), sharpness=sharpness)
        return replace(fit, calibration=test.calibration() if test else model.calibration_)

    def held_out(self, one_tag: bool) -> np.ndarray:
        """Return probabilities for each labeled row, from a ridge that did not see its labels."""
        (*steps, last), rows = self._steps("recommended"), np.flatnonzero(self.labels.labeled)
        Z, P = as_input(self.scaled), np.full(self.labels.values.shape, 0.5)
        for step in steps:
            Z = step.fit_transform(Z)
        labels, scores = Labels.of(self.labels.Y[rows]), P[rows]
        parts = np.random.default_rng(self.seed).permutation(len(rows))[self.groups]
        parts = np.unique(parts, return_inverse=True)[1] % (10 if len(rows) <= 500 else 5)
        if not parts.any():
            return P
        for k in np.unique(parts):
            model = clone(last).fit(Z[rows[parts != k]], labels[parts != k])
            scores[parts == k] = model.decision_function(Z[rows[parts == k]])
        if one_tag:
            trusted = self.labels.sampled[rows]
            P[rows] = softmax(_sharpness(scores[trusted], labels.values[trusted]) * scores, axis=1)
        else:
            P[rows] = multilabel.probabilities(scores, multilabel.calibrate(scores, labels.Y))
        return P

    def cross_fitted(self) -> np.ndarray:
        """Return probabilities for every row, labeled or not, by `cross_fit` with a ridge."""
        last, count = self._steps("recommended")[-1], self.labels.labeled.sum()
        last.set_params(**{"adapt": False} if self.scaled.is_text else {"n_optional": 0})
        parts = 10 if count <= FEW_ROWS else 5 if count <= 5 * FEW_ROWS else 2
        with warnings_as([]):
            return cross_fit(last, as_input(self.scaled), self.labels, parts, self.seed)

    def _steps(self, method: str) -> list[BaseEstimator]:
        """Return the unfitted steps that follow the scaler."""
        if method == "recommended" and self.scaled.is_text:
            return [ViewRidge(random_state=self.seed)]
        if method == "recommended":
            return [step for _, step in multilabel.recommended_classifier(self.seed).steps[1:]]
        last = CLASSIFIERS[method].cls()
        seeded = {"random_state": self.seed} if "random_state" in last.get_params() else {}
        return [*[Flatten()] * self.scaled.is_text, last.set_params(**seeded)]

    def _alone(self, method: str, last: BaseEstimator, Z: Views | Matrix) -> Entry:
        """Return the same model on the labeled rows alone, with no feature made of neighbours."""
        if method != "recommended":
            return last, Z[self.labels.labeled]
        own = self.scaled[self.labels.labeled]
        if not own.is_text:
            return clone(last).set_params(n_optional=0), own.matrix()
        blocks = {name: block for name, block in own.blocks.items() if not name.startswith("near")}
        return last, Views(blocks, own.hints)

    def _test(
        self, entries: dict[str, Entry], labels: Labels, one_tag: bool
    ) -> CrossValidation | None:
        """Test some models and two controls, if enough labeled rows can be held out."""
        if len(set(self.groups[~labels.asked[labels.labeled]])) < FEWEST:
            return None
        if labels.labeled.all():
            entries.pop(ALONE, None)
        plain = self.scaled[labels.labeled].matrix()
        entries["logistic regression"] = JointLogistic(), plain
        if not labels.partial.any():
            entries["label frequency"] = multilabel.LabelFrequency(), plain
        with warnings_as([]):  # the folds would only repeat the fit's warnings
            return CrossValidation(entries, labels, self.groups, self.seed, self.progress, one_tag)


def _is_small(Z: Matrix, labels: Labels) -> bool:
    work = multilabel.step_work(Z.shape, int(labels.labeled.sum()), labels.values.shape[1])
    return work < 2e6 and labels.values.size < 5000


def _sharpness(scores: np.ndarray, Y: np.ndarray) -> float:
    """Return the factor under which the softmax of held-out scores is calibrated."""
    soft = (Y * len(Y) + 1 / Y.shape[1]) / (len(Y) + 1)  # so that a few perfect rows prove less

    def cost(factor: float) -> float:
        return -float(np.vdot(soft, log_softmax(factor * scores, axis=1)))

    return float(minimize_scalar(cost, bounds=(0.01, 100)).x)
