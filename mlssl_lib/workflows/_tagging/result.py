"""What `classify` and `predict` return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self, cast

import numpy as np
import pandas as pd

from mlssl_lib._utils.files import File
from mlssl_lib.features import Views
from mlssl_lib.workflows._model import Model
from mlssl_lib.workflows._output import tag_cells, write_table
from mlssl_lib.workflows._result import Result, write_sheet
from mlssl_lib.workflows._seal import check_replaceable
from mlssl_lib.workflows._source import Source
from mlssl_lib.workflows._tagging.counting import Counting
from mlssl_lib.workflows._tagging.summary import Summary

if TYPE_CHECKING:
    from mlssl_lib.workflows._tagging.tagger import Tagger

#: Of the files of shares and of held-out probabilities.
FORMAT_VERSION = 1


class Predictions(NamedTuple):
    """The answers for every row of a file."""

    scores: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray
    confidence: np.ndarray
    far: np.ndarray
    blank: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Classification(Result):
    """What `classify` and `predict` return. Printing it gives the command's summary.

    Attributes
    ----------
    table : DataFrame
        A row for each of the file's: its position, IDs, `tags`, `source` ("given",
        "answered", "partly given", "coders" or "predicted"),
        a `score_<label>` for each label, if they were wanted a
        `probability_<label>` for each, whether the row is `far` from the labeled ones, and the
        `confidence`, which is the probability that all its tags are right.
    data : Dataset
        The file as it was read, with the notes on how.
    scores, predicted : ndarray of shape (n, q)
        Each label's score, and 1 where it was given or is predicted.
    estimate : DataFrame
        Cross-validated measures and their spreads, for the method, the same without unlabeled
        rows, two controls and chance. With one tag a row they include `accuracy`. It is
        empty with fewer than ten different labeled rows, and after `predict`.
    next_rows : ndarray
        The positions of the rows most worth labeling next.
    per_tag : DataFrame
        Each tag's `examples`, its cross-validated `precision` and `recall`, any `doubt`, which is a
        reason not to trust it, and a `verdict`: "good", "poor", "unclear" or "not yet tested". Each
        rate has a 95% interval and a count, as in `recall low`, `recall high` and `recall rows`.
        It is empty whenever `estimate` is.
    verdict : str
        How far to trust the predictions. It is empty after `predict`.
    probabilities : ndarray of shape (n, q), or None
        Each label's calibrated probability, or the label itself where it is known. It is None for
        a model that was saved without a calibration.
    questions : DataFrame
        The sheet for `next_rows`. Fill it in, and pass it to `classify` among the `answers`.
    coders : DataFrame
        With `coders`, each one's `rows`, and the share that is `wrong`; or with any number of tags
        a row, the shares of `missed` tags and of `false alarms`.
    """

    scores: np.ndarray
    predicted: np.ndarray
    estimate: pd.DataFrame
    next_rows: np.ndarray
    per_tag: pd.DataFrame = field(kw_only=True, default_factory=pd.DataFrame)
    probabilities: np.ndarray | None = field(kw_only=True, default=None)
    coders: pd.DataFrame = field(kw_only=True, default_factory=pd.DataFrame)
    _coding: list[str] = field(kw_only=True, default_factory=list)
    _review: Callable[[], pd.DataFrame] = field(kw_only=True, default=pd.DataFrame)
    _accepting: Callable[[], pd.DataFrame] = field(kw_only=True, default=pd.DataFrame)
    _methods: Callable[[], str] = field(kw_only=True, default=str)
    _counting: Counting | None = field(kw_only=True, default=None)
    _bought: str = field(kw_only=True, default="")
    _at_random: bool = field(kw_only=True, default=False)
    _blank: np.ndarray = field(kw_only=True)

    @classmethod
    def _of(
        cls,
        source: Source,
        model: Model,
        raw: Views,
        found: Predictions,
        origin: np.ndarray,
        probabilities: bool,
    ) -> Self:
        """Lay out the table, with no assessment and no questions."""
        tagger = cast("Tagger", model.head)
        answers = {"tags": tag_cells(found.predicted, tagger.names), "source": origin}
        answers |= {f"score_{name}": found.scores[:, v] for v, name in enumerate(tagger.names)}
        for v, name in enumerate(tagger.names if probabilities else []):
            answers[f"probability_{name}"] = found.probabilities[:, v]
        answers["far"] = found.far
        if tagger.is_calibrated:
            answers["confidence"] = found.confidence
        table = source.beside(answers)
        return cls(
            table,
            source.data,
            found.scores,
            found.predicted,
            estimate=pd.DataFrame(),
            next_rows=np.empty(0, dtype=int),
            probabilities=found.probabilities if tagger.is_calibrated else None,
            _source=source,
            _model=model,
            _texts=raw.blocks.get("text"),
            _answers=table[["tags"]].copy(),
            _blank=found.blank,
        )

    @cached_property
    def doubtful(self) -> pd.DataFrame:
        """A sheet of the labeled rows that most deserve a second look, with our suggestion.

        It has `batch` rows that may be wrong, as many on which coders disagree, and as many that
        likely have a tag for which they were never checked. Among `answers`, it overrides the file.
        """
        return self._review()

    def review(self, path: File) -> None:
        """Write `doubtful` as CSV or a workbook."""
        check_replaceable(path)
        if not len(self.doubtful):
            raise ValueError(f"--review {path}: there is no labeled row left to review.")
        write_sheet(self.doubtful, path)

    @property
    def shares(self) -> pd.DataFrame:
        """Each `tag`'s `share` of the rows, with a 95% interval from `low` to `high`.

        With `by`, there is a line for each `group`, and one of the `kind` "difference" for each
        two. The interval is NaN unless the labeled rows can be a random sample.
        """
        return self._counting.table if self._counting else pd.DataFrame()

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """For each counted row, `probability_<label>` from a ridge that did not see its labels.

        `label_<label>` is 1, 0, or -1 if unknown, and `labeled` is "random", "other" or blank.
        """
        return self._counting.held_out() if self._counting else pd.DataFrame()

    @cached_property
    def accept(self) -> pd.DataFrame:
        """How many are wholly right, of the predicted `rows` that have a `confidence` or more.

        `likely` is the expected count, and `at least` a 95% lower bound. It is empty without a test
        on rows that can be a random sample.
        """
        return pd.DataFrame() if self._counting and self._counting.fault else self._accepting()

    @property
    def methods(self) -> str:
        """A paragraph for a paper, on how the tags and their shares were found."""
        return self._methods()

    def write_shares(self, path: File) -> None:
        """Write `shares` as CSV or a workbook."""
        _write_versioned(self.shares, path, "--shares")

    def write_held_out(self, path: File) -> None:
        """Write `held_out` as CSV or a workbook."""
        _write_versioned(self.held_out, path, "--held-out")

    def __repr__(self) -> str:
        return str(Summary(self))


def _write_versioned(table: pd.DataFrame, path: File, flag: str) -> None:
    check_replaceable(path)
    if table.empty:
        raise ValueError(f"{flag} needs labeled rows. Draw some with --ask SHEET --random.")
    write_table(table.assign(mlssl_format=f"v{FORMAT_VERSION}"), path, sealed=True)
