"""What is known of the tags of a file's rows, and where it came from."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from mlssl_lib._utils.wording import shown
from mlssl_lib.labels import Labels
from mlssl_lib.workflows._source import Source
from mlssl_lib.workflows._tagging.opinions import Opinions

#: The most groups. Every two of them have a line for each tag.
MOST_GROUPS = 60


class Groups(NamedTuple):
    """The values of the column of `--by`, and each row's position among them."""

    column: str
    names: list[str]
    of_row: np.ndarray

    @classmethod
    def read(cls, source: Source, column: str) -> Self:
        """Values that differ only in case or in their spaces are one group."""
        cells = pd.Series(source.table.text(column)).str.split().str.join(" ")
        cells = cells.mask(cells.str.casefold().isin(["", *map(str.casefold, source.how.gaps)]))
        cells = cells.fillna("(blank)")
        of_row, keys = pd.factorize(cells.str.casefold(), sort=True)
        if len(keys) > MOST_GROUPS:
            raise ValueError(
                f"{source.table.path}: --by {shown(column)} has {len(keys):,} different values, "
                f"and the limit is {MOST_GROUPS}. Add a column that puts them in a few groups."
            )
        return cls(column, [own.mode()[0] for _, own in cells.groupby(of_row)], of_row)


@dataclass(frozen=True, eq=False)
class Tags:
    """What is known of the tags, and the shape that they have in the file."""

    labels: Labels
    descriptions: dict[str, str]
    columns: list[str]
    is_wide: bool  # whether each label has a column, as against cells of tags
    answered: np.ndarray  # which rows have their labels from a sheet
    reviewed: np.ndarray  # which of them from a review or a correction
    agreed: np.ndarray  # which rows have theirs from `opinions` alone
    opinions: Opinions | None = None
    groups: Groups | None = None
    draws_at_random: bool = False  # whether the next sheet is to be a random sample
    own_are_no_sample: bool = False  # whether a random sheet has taken the place of the file's rows

    @property
    def truth(self) -> Labels:
        """The labels that rest on no coder's opinion."""
        return self.labels.without(self.agreed)

    @property
    def origin(self) -> np.ndarray:
        """Each row's `source` in an output."""
        has = [self.agreed, self.labels.partial, self.answered, self.labels.labeled]
        return np.select(has, ["coders", "partly given", "answered", "given"], "predicted")

    def agreeing(self, Y: np.ndarray) -> "Tags":
        """Return these with the coders' rows as in `Y`. Beside trusted rows, those only train."""
        Y = np.where(self.agreed[:, None], Y, self.labels.Y)
        asked = self.truth.asked | (self.agreed & self.truth.sampled.any())
        return replace(self, labels=Labels.of(Y, asked))
