"""Tags for real text: the recommended classifier, its baselines, and each of its parts left out."""

import codecs
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from mlssl_lib import metrics
from mlssl_lib import multilabel as ml
from mlssl_lib.datasets import TextSet
from mlssl_lib.experiments._study import Study, grid
from mlssl_lib.experiments.studies.multilabel import describe
from mlssl_lib.text import NameHints, SentenceEncoder, TextViews, ViewRidge, Views

#: The defaults were chosen on the first.
DOMAINS = ("nlupp-banking", "nlupp-hotels")

#: What each variant changes. "cipher" is ROT13 of the texts and the names: a language that the
#: encoder does not know.
VARIANTS: dict[str, dict[str, Any]] = {
    "recommended": {},
    "descriptions": {"names": "described"},
    "no names": {"names": None},
    "coded names": {"names": "coded"},
    "shuffled names": {"names": "shuffled"},
    "no encoder": {"encoded": False},
    "no n-grams": {"without": ("words", "characters", "near characters")},
    "no neighbours": {"without": ("near characters", "near meaning")},
    "fixed weights": {"adapt": False},
    "cipher": {"cipher": True},
    "cipher no encoder": {"cipher": True, "encoded": False},
}

#: These get the encoder's vectors, or counts of words if the name says so. "With names" adds the
#: scores of "names alone" to a model's own, each divided by its standard deviation.
BASELINES = {
    "logistic": ml.LogisticPerLabel(),
    "iMLCU": ml.IMLCU(),
    "recipe": ml.recommended_classifier(),
    "word counts": ml.recommended_classifier(),
    "iMLCU on word counts": ml.IMLCU(),
    "logistic on word counts": ml.LogisticPerLabel(),
    "names alone": ml.LabelFrequency(),  # its scores are not used
    "logistic with names": ml.LogisticPerLabel(),
    "iMLCU with names": ml.IMLCU(),
    "recipe with names": ml.recommended_classifier(),
}


def micro_f1(Y: np.ndarray, predicted: np.ndarray) -> float:
    """Return micro-F1. `predicted` may lack the last columns of `Y`, which then count as missed."""
    return 2 * (Y[:, : predicted.shape[1]] * predicted).sum() / (Y.sum() + predicted.sum())


def hidden(Y: np.ndarray, labeled: np.ndarray) -> np.ndarray:
    """Return `Y` with every row unlabeled, but for those true in `labeled`."""
    return np.where(labeled[:, None], Y, -1)


@lru_cache(maxsize=4)
def _nameless(data: TextSet, encoded: bool, cipher: bool) -> tuple[TextViews, Views]:
    fitted = TextViews(SentenceEncoder() if encoded else None)
    return fitted, fitted.fit_transform(_spelt(data.texts, cipher))


def _spelt(texts: Any, cipher: bool) -> list[str]:
    return [codecs.encode(text, "rot13") if cipher else text for text in texts]


def text_views(
    data: TextSet, names: Any, described: Any = None, encoded: bool = True, cipher: bool = False
) -> Views:
    """Return what `TextViews` would. Only the hints depend on the names, so the rest is reused."""
    fitted, views = _nameless(data, encoded, cipher)
    if names is None:
        return views
    fitted.set_params(names=_spelt(names, cipher), descriptions=described)
    hinter = NameHints().fit(fitted, views.blocks, len(views))
    return Views(views.blocks, hinter.transform(fitted, views.blocks))


def _variant(
    data: TextSet,
    tags: list[str],
    fold: int,
    names: str | None = "own",
    without: tuple[str, ...] = (),
    adapt: bool = True,
    **reading: bool,
) -> tuple[ViewRidge, Views]:
    given = {
        None: None,
        "coded": [f"L{v + 1}" for v in range(len(tags))],
        "shuffled": np.random.RandomState(fold).permutation(tags).tolist(),
    }.get(names, tags)
    described = {tag: data.descriptions[tag] for tag in tags} if names == "described" else None
    views = text_views(data, given, described, **reading)
    blocks = {name: block for name, block in views.blocks.items() if name not in without}
    return ViewRidge(adapt=adapt), Views(blocks, views.hints)


def _run(data: TextSet, method: str, fold: int) -> dict[str, float]:
    """Label one fold, and tag the others. Only a description tells of a tag that the fold lacks."""
    labeled = data.fold == fold
    known = data.Y[labeled].any(axis=0) | (method == "descriptions")
    order, q = np.argsort(~known, kind="stable"), known.sum()
    Y, tags = data.Y[:, order], [data.label_names[v] for v in order[:q]]
    if method in VARIANTS:
        model, X = _variant(data, tags, fold, **VARIANTS[method])
    elif method.endswith("word counts"):
        counter = CountVectorizer(token_pattern=r"\w+", min_df=2, dtype=float)
        model, X = clone(BASELINES[method]), counter.fit_transform(data.texts)
        X = X if method == "word counts" else normalize(X)
    else:
        model, X = clone(BASELINES[method]), text_views(data, None).blocks["meaning"].astype(float)
    scores = model.fit(X, hidden(Y[:, :q], labeled)).decision_function(X[~labeled])
    if method in BASELINES and "names" in method:
        likeness = np.asarray(text_views(data, tags).hints)[~labeled].mean(axis=2)
        scores = likeness / likeness.std() + (
            0 if method == "names alone" else scores / scores.std()
        )
    matched = scores > ml.threshold_for_count(scores, Y[labeled].sum() / labeled.sum())
    last = np.full((len(scores), len(known) - q), scores.min() - 1)
    return {
        "labeled": labeled.sum(),
        "micro_f1": micro_f1(Y[~labeled], scores > 0),
        "matched_f1": micro_f1(Y[~labeled], matched),  # at as many tags as the labeled rows have
        "average_precision": metrics.average_precision(Y[~labeled], np.hstack([scores, last])),
    }


TEXT = Study(
    name="text",
    datasets=DOMAINS,
    cases=lambda dataset: grid(method=[*VARIANTS, *BASELINES], fold=range(20)),
    run=_run,
    tolerance=dict.fromkeys(("micro_f1", "matched_f1", "average_precision"), 0.02),
    parameters=lambda case: describe(BASELINES.get(case["method"], ViewRidge())),
)
