"""Label the unlabeled rows of a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from mlssl_lib._utils.files import File
from mlssl_lib._utils.settings import one_of
from mlssl_lib.features import MixedScaler
from mlssl_lib.labels import Labels
from mlssl_lib.readers import Reading
from mlssl_lib.registry import CLASSIFIERS
from mlssl_lib.text import TextViews
from mlssl_lib.workflows._columns import Columns
from mlssl_lib.workflows._flow import Features, run
from mlssl_lib.workflows._leaks import without_leaks
from mlssl_lib.workflows._model import Model, Scaler
from mlssl_lib.workflows._output import LISTED, warnings_as
from mlssl_lib.workflows._sentences import EncoderChoice, Sentences
from mlssl_lib.workflows._sheets import Sheets, check_batch
from mlssl_lib.workflows._source import Source
from mlssl_lib.workflows._tagging.answers import ANEW, RANDOM
from mlssl_lib.workflows._tagging.codebook import Guess, progress
from mlssl_lib.workflows._tagging.confidence import RowTest, product
from mlssl_lib.workflows._tagging.consensus import with_consensus
from mlssl_lib.workflows._tagging.counting import Counting
from mlssl_lib.workflows._tagging.methods import Fitted, Problem
from mlssl_lib.workflows._tagging.novelty import Familiar, are_unlike
from mlssl_lib.workflows._tagging.one_tag import has_one_tag
from mlssl_lib.workflows._tagging.questions import row_sheet, rows_to_label
from mlssl_lib.workflows._tagging.result import Classification
from mlssl_lib.workflows._tagging.review import review_sheet
from mlssl_lib.workflows._tagging.side_columns import with_helpful_columns
from mlssl_lib.workflows._tagging.statement import methods_paragraph
from mlssl_lib.workflows._tagging.supervision import read_tags
from mlssl_lib.workflows._tagging.tagger import Tagger, blank_rows, with_non_answers
from mlssl_lib.workflows._tagging.tags import Tags
from mlssl_lib.workflows._tagging.validation import FEWEST, repeats
from mlssl_lib.workflows._tagging.verdict import bought, caveats, estimate, rate_tags, verdict


def classify(
    file: File | pd.DataFrame,
    labels: object = None,
    *,
    method: str = "recommended",
    seed: int = 0,
    progress: bool = False,
    encoder: EncoderChoice = None,
    describe: File | Mapping[str, str] | None = None,
    answers: Sheets = None,
    batch: int = LISTED,
    probabilities: bool = False,
    tags_per_row: Literal["one", "any"] | None = None,
    coders: str | Sequence[str] | None = None,
    by: str | None = None,
    population: bool = False,
    at_random: bool = False,
    **reading: object,
) -> Classification:
    """Learn from the labeled rows of a file or a data frame, label the others, and say how well.

    Parameters
    ----------
    file, labels
        As in :func:`~mlssl_lib.datasets.read_dataset`. A column may hold the paths of pictures. In
        a folder of pictures, sub-folders name the classes, and loose pictures are unlabeled.
    method : str, default="recommended"
        Or "imlcu", "ranksvm", "mlknn", "ecc", "tram", "smse" or "logistic", on scaled features.
    seed : int, default=0
        Sets every random choice.
    progress : bool, default=False
        Whether work that takes over two seconds shows a bar on standard error.
    encoder : str, path or SentenceEncoder, optional
        What reads free text, beside its n-grams: a name on the hub, a folder, or "none". By
        default it is an English or a multilingual one, as the text needs, or none if that cannot be
        had. With no text, or as an :class:`~mlssl_lib.pictures.ImageEncoder`, it reads pictures.
    describe : dict, str or path, optional
        A sentence for each tag, or a file of them. A tag that no row has is added. With this,
        no row need be labeled.
    answers : str, path, DataFrame or list of them, optional
        Filled sheets from `Classification.ask` or `review`, or corrected outputs, oldest first.
        Rows that were asked for train the model. They are no fair sample, so they take no part in
        the threshold, the probabilities or the estimate.
    batch : int, default=10
        How many rows to suggest for labeling next, or for review, up to 1,000.
    probabilities : bool, default=False
        Whether the table has a column of probabilities for each label.
    tags_per_row : {"one", "any"}, optional
        By default it is "one" if every labeled row has exactly one tag. The tags are then classes,
        for :func:`mlssl_lib.multiclass.recommended_classifier`.
    coders : str or list of str, optional
        Columns of opinions, one for each coder, or a pattern each such as "ann_*,bob_*". They are
        weighed by :class:`~mlssl_lib.coders.DawidSkene`. Any `labels` are the truth.
    by : str, optional
        A column of up to 60 groups, which `Classification.shares` compares. It is never a feature.
    population : bool, default=False
        Whether the shares' intervals are for a population behind the file, and not for the file.
    at_random : bool, default=False
        Whether the `questions` are drawn at random. Their answers then count as a random sample.
    **reading
        The options of `read_dataset`. A label of "?" is unknown. A blank beside other labels is
        refused unless `partial` is given.

    Examples
    --------
    >>> import pandas as pd
    >>> from mlssl_lib.workflows import classify
    >>> texts = ["I lost my card", "I need a loan now", "Is my card ready?", "Can I repay my loan?"]
    >>> frame = pd.DataFrame({"text": texts, "tags": ["card", "loan", None, None]})
    >>> classify(frame, "tags", encoder="none").table["tags"].tolist()
    ['card', 'loan', 'card', 'loan']
    """
    if method != "recommended" and method not in CLASSIFIERS:
        raise ValueError(f"The method is recommended, {', '.join(CLASSIFIERS)}; not {method!r}.")
    check_batch(batch)
    one_of("one", "any").or_none().check("tags_per_row", tags_per_row)
    how = Reading.of(classify, {"partial": "refuse", **reading})
    task = Tagging(
        labels=labels,
        describe=describe,
        answers=answers,
        coders=coders,
        by=by,
        method=method,
        sentences=Sentences(encoder, progress),
        seed=seed,
        tags_per_row=tags_per_row,
        probabilities=probabilities,
        population=population,
        batch=batch,
        at_random=at_random,
    )
    return run(task, file, how)


@dataclass(frozen=True)
class Tagging:
    """The steps of `classify`, in the order in which `run` takes them."""

    labels: object
    describe: File | Mapping[str, str] | None
    answers: Sheets
    coders: str | Sequence[str] | None
    by: str | None
    method: str
    sentences: Sentences
    seed: int
    tags_per_row: str | None
    probabilities: bool
    population: bool
    batch: int
    at_random: bool

    def read(self, file: File | pd.DataFrame, how: Reading) -> tuple[Source, Tags]:
        gaps = self.method == "recommended" or CLASSIFIERS[self.method].cls._takes_gaps
        sources = self.describe, self.answers, self.coders
        return read_tags(file, self.labels, how, *sources, self.by, gaps)

    def choose(self, source: Source, tags: Tags, columns: Columns) -> Columns:
        if tags.groups:
            columns = columns.keeping(set(columns.names("feature")) - {tags.groups.column})
        columns = without_leaks(columns, source.data, tags.labels.sampled)
        if tags.descriptions and not (columns.names("text") and self.method == "recommended"):
            cause = "--describe needs free text, and the recommended method."
            raise ValueError(f"{source.table.path}: {cause}")
        columns = with_helpful_columns(columns, source.data, tags, self.sentences)
        return with_non_answers(columns, source.data)

    def scaler(self, source: Source, tags: Tags, columns: Columns) -> Scaler:
        if not columns.content:
            return MixedScaler()
        source.data.notes.extend(self.sentences.notes(columns))
        names = source.data.label_names if self.method == "recommended" else None
        return TextViews(self.sentences.encoder, names, tags.descriptions, self.seed)

    def fit(self, source: Source, tags: Tags, features: Features) -> Classification:
        notes, names = source.data.notes, source.data.label_names
        blank = blank_rows(source.data, features.raw, features.columns)
        used = ~blank if source.table.repeats is None else ~blank & ~source.table.repeats
        rows = slice(None) if used.all() else np.flatnonzero(used)
        scaled, labels = features.scaled[rows], tags.labels[rows]
        if not labels.sampled.any() and not tags.descriptions:
            raise ValueError(f"{source.table.path}: every labeled row is blank. Label some others.")

        # Fit, and test on labeled rows that the model was not shown.
        groups = repeats(source.data, features.raw, np.flatnonzero(used & tags.labels.labeled))
        problem = Problem(
            features.raw[rows], scaled, labels, groups, self.seed, self.sentences.progress
        )
        places, agreed = np.flatnonzero(used), None
        with warnings_as(notes):
            if tags.opinions:
                classes = self.tags_per_row != "any"
                tags, agreed = with_consensus(tags, tags.opinions, problem, places, classes)
                source, labels = source.labeled(tags.labels.Y, names), tags.labels[rows]
                problem = replace(problem, labels=labels)
            fit = self._fit(source, tags, problem)
        notes += caveats(fit, problem, names, self.probabilities)

        # Answer.
        learned = fit.guided or labels
        familiar = Familiar.learn(scaled, learned, self.seed)
        tagger = Tagger(
            names, fit.steps, fit.calibration, familiar, fit.sharpness, None, learned, self.seed
        )
        if fit.test:
            row_test = RowTest(fit.test, tagger.probabilities(fit.test.scores), fit.unseen)
            tagger.row_calibration = row_test.calibration
        scores = np.zeros((len(source), len(names)))
        scores[rows] = fit.scores
        if (copies := source.table.repeats) is not None:
            scores[copies] = tagger.numbers(features.raw[copies], features.scaled[copies])
        found = tagger.interpret(scores, features.scaled, blank, tags.labels)
        unlike = not tags.draws_at_random and are_unlike(scaled, labels, found.far[rows], self.seed)
        per_tag = rate_tags(names, labels, found.predicted[rows], fit.test)
        if fit.test and not unlike:  # the test has had its share of far rows
            found = found._replace(confidence=tagger.confidence(scores, tags.labels, blank))
        if agreed:
            own, P = tags.agreed & used, agreed.probabilities[tags.agreed[rows]]
            found.probabilities[own] = P
            found.confidence[own] = product(P, found.predicted[own], P >= 0, agreed.one_tag)
        open_rows = found.confidence[used & ~tags.labels.known.all(axis=1)]
        counting = Counting(source, tags, problem, places, self.population, unlike)

        # Ask. Where the labeled rows miss whole topics, nothing is known of the far rows.
        if self.at_random or tags.draws_at_random:
            order = np.random.default_rng(self.seed).permutation(places)
            next_rows = order[~tags.truth.labeled[order]][: self.batch]
            mark = ANEW if counting.fault else RANDOM
        else:
            P = np.where(found.far[rows, None] & unlike, 0.5, tagger.probabilities(fit.scores))
            next_rows, mark = places[rows_to_label(fit.steps[-1], fit.Z, labels, P, self.batch)], ""
        model = Model(features.columns, features.scaler, tagger, features.raw[rows])
        one_tag = fit.sharpness is not None
        return replace(
            Classification._of(source, model, features.raw, found, tags.origin, self.probabilities),
            estimate=estimate(fit),
            next_rows=next_rows,
            per_tag=per_tag,
            coders=agreed.table if agreed else pd.DataFrame(),
            verdict=verdict(fit, per_tag, labels, found.far[rows] if unlike else None),
            questions=row_sheet(source, tags, next_rows, found.predicted, mark),
            _counting=counting,
            _accepting=partial(row_test.accepting, open_rows) if fit.test else pd.DataFrame,
            _bought="" if unlike else bought(fit, labels),
            _at_random=bool(mark),
            _review=partial(review_sheet, source, tags, problem, places, one_tag, self.batch),
            _methods=partial(methods_paragraph, model, fit, self.method, counting),
            _coding=agreed.lines if agreed else [],
        )

    def _fit(self, source: Source, tags: Tags, problem: Problem) -> Fitted:
        labels = problem.labels
        if tags.descriptions and progress(labels, one_tag=True) < 1:
            single = (labels.observed.sum(axis=1) == 1).all() and labels.values.shape[1] > 1
            one_tag = bool(single) and self.tags_per_row != "any"
            is_open = one_tag and not self.tags_per_row and len(labels.observed) < FEWEST
            guess = Guess.of(problem.scaled, None if is_open else one_tag, self.seed)
            if progress(labels, guess.one_tag) < 1 and (single or self.tags_per_row != "one"):
                if guess.one_tag and not self.tags_per_row:
                    source.data.notes.append("The tags were read as classes (see --tags-per-row).")
                return problem.fit_guided(guess)
        if self._is_one_tag(source, labels):
            return problem.fit_classes()
        return problem.fit_tags(self.method)

    def _is_one_tag(self, source: Source, labels: Labels) -> bool:
        """Say whether each row is to get exactly one tag, and note a guess."""
        fits = self.method == "recommended" and has_one_tag(labels)
        if self.tags_per_row == "one" and not fits:
            raise ValueError(
                f"{source.table.path}: --tags-per-row one needs the recommended method, two tags "
                "or more, and exactly one on every labeled row."
            )
        if fits and self.tags_per_row is None:
            source.data.notes.append(
                "Every labeled row has exactly one tag, so the tags were read as classes, and each "
                "row gets one (see --tags-per-row)."
            )
        return fits and self.tags_per_row != "any"
