"""The part of a model that clusters: from scaled rows to memberships and distances."""

from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.preprocessing import StandardScaler
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import has_fit_parameter

from mlssl_lib import clustering
from mlssl_lib._utils.arrays import Matrix
from mlssl_lib.features import FEWEST_ROWS, Views, blur, words_of
from mlssl_lib.registry import CLUSTERERS
from mlssl_lib.text import ConcealedViews, TextViews
from mlssl_lib.workflows._clusters.naming import Regrouping
from mlssl_lib.workflows._clusters.outline import REACH, Outline
from mlssl_lib.workflows._clusters.result import Clustering
from mlssl_lib.workflows._model import Model, Scaler
from mlssl_lib.workflows._source import Source

#: With no encoder, a text is far from every cluster if more than this share of its words are new.
NEW_WORDS = 0.6


def make_clusterer(
    method: str, clusters: int | None, seed: int, verbose: bool, pairs: int
) -> BaseEstimator:
    """Return an unfitted clusterer, or say why the method does not suit the request."""
    if method == "recommended":
        model = clustering.recommended_clusterer(random_state=seed)
    elif method in CLUSTERERS:
        model = CLUSTERERS[method].cls(random_state=seed)
    else:
        raise ValueError(
            f"The method is one of recommended, {', '.join(CLUSTERERS)}; not {method!r}."
        )
    if clusters is None and model.n_clusters is not None:
        raise ValueError(f"The method {method} needs the number of clusters. Give --clusters.")
    if pairs and not has_fit_parameter(model, "must_link"):
        raise ValueError(f"The method {method} cannot use pairs. Choose another --method.")
    talks = {"verbose": verbose} if "verbose" in model.get_params() else {}
    return model.set_params(n_clusters=clusters, **talks)


@dataclass
class Clusterer:
    """A fitted method, and what is known of its clusters."""

    names: list[str]  # of each cluster, or "" for none
    marks: list[str]  # what sets each apart
    raw: bool  # whether the method takes the features unscaled
    method: BaseEstimator
    regrouping: Regrouping | None
    outline: Outline
    new_words: float  # the share past which a text is far
    shareable_marks: list[str] | None = None  # without the rare words, if `marks` has them
    membership: np.ndarray | None = None  # of the training rows. These two are not saved.

    def numbers(self, raw: Views, scaled: Views) -> np.ndarray:
        """Return the memberships."""
        Z = scaled.matrix()
        X = raw.matrix() if self.raw else Z
        if hasattr(self.method, "predict_proba"):
            U = self.method.predict_proba(X)
        else:
            U = np.eye(len(self.method.cluster_centers_))[self.method.predict(X)]
        return self.regrouping(U, Z) if self.regrouping else U

    def result(
        self, source: Source, model: Model, raw: Views, scaled: Views, probabilities: bool
    ) -> Clustering:
        Z, U = scaled.matrix(), self.numbers(raw, scaled)
        distances = self.outline.distances(Z)
        if not isinstance(model.scaler, StandardScaler):  # a blank is as far as can be
            distances[row_norms(Z) == 0] = 2
        if isinstance(model.scaler, TextViews) and not {"meaning", "picture"} & {*scaled.blocks}:
            distances = np.maximum(distances, _new_words(model.scaler, raw) / self.new_words)
        more = {"far": distances > 1, "distance": distances.round(3)}
        if probabilities:
            more["probability"] = U.max(axis=1).round(6)
        X = raw.matrix() if self.raw else Z
        return Clustering._of(source, model, raw, X, U, more, [[]] * U.shape[1])

    def concealed(self, scaler: Scaler, raw: Views) -> tuple[Scaler, Self]:
        if (U := self.membership) is None:
            return scaler, self
        method, regrouping, found = self.method, self.regrouping, U.argmax(axis=1)
        new_words = self.new_words
        if isinstance(scaler, TextViews):  # the columns are other ones, so learn the answers anew
            scaler, scaled = ConcealedViews.like(scaler, raw, np.arange(len(U)))
            # Without the rare words, a familiar text has more new ones. But not all of them.
            if "text" in raw.blocks:
                new_words = np.clip(np.quantile(_new_words(scaler, raw), REACH), new_words, 0.99)
            Z = scaled.matrix()
            method, regrouping = clustering.Imitator().fit(Z, U), None
        else:
            scaler = _concealed_scaler(scaler, raw.matrix())
            Z = scaler.transform(raw.matrix())
            method = method.concealed(raw.matrix()) if self.raw else method
            regrouping = regrouping and regrouping.concealed()
        outline = Outline.draw(Z, found, U.shape[1])[0].concealed(Z, found)
        marks = self.shareable_marks or self.marks
        return scaler, type(self)(
            self.names, marks, self.raw, method, regrouping, outline, new_words
        )


def _new_words(views: TextViews, raw: Views) -> np.ndarray:
    """Return the share of each text's words that are not in the vocabulary."""
    known, texts = set(views.terms_["words"]), map(words_of, raw.blocks["text"])
    return np.array([sum(word not in known for word in text) / max(len(text), 1) for text in texts])


def _concealed_scaler(scaler: Scaler, X: Matrix) -> Scaler:
    """Blur the mean and the spread of a column in which only a few rows differ from the rest."""
    if not isinstance(scaler, StandardScaler):
        return scaler
    other, rare = copy(scaler), (np.median(X, axis=0) != X).sum(axis=0) < FEWEST_ROWS
    other.mean_, other.scale_ = (
        blur(own, rare * scaler.scale_) for own in (scaler.mean_, scaler.scale_)
    )
    return other
