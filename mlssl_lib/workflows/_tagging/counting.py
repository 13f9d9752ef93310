"""Each tag's share of a file's rows, and of its groups, as a table and in words."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from mlssl_lib._utils.wording import counted, listed
from mlssl_lib.labels import Labels
from mlssl_lib.shares import Shares, estimate_shares
from mlssl_lib.workflows._source import Source
from mlssl_lib.workflows._tagging.methods import Problem
from mlssl_lib.workflows._tagging.sample import why_not_random
from mlssl_lib.workflows._tagging.tags import Tags
from mlssl_lib.workflows._tagging.validation import FEWEST

#: The coders' votes help the estimate if all but so many rows, trusted or not, have one.
UNCODED = 0.05

WHOLE = "(all)"


@dataclass(frozen=True, eq=False)
class Counting:
    """The shares of the rows `places`, which are those of `problem`. None is found until needed."""

    source: Source
    tags: Tags
    problem: Problem
    places: np.ndarray
    population: bool
    unlike: bool  # whether the labeled rows' features are plainly unlike the others'

    @cached_property
    def labels(self) -> Labels:
        """The labels that count as true: the coders' only if there are no trusted ones."""
        truth = self.tags.truth[self.places]
        return truth if truth.sampled.any() else self.problem.labels

    @cached_property
    def P(self) -> np.ndarray:
        """Each row's probabilities, from a model that did not see its labels."""
        P, opinions = self.problem.cross_fitted(), self.tags.opinions
        if opinions is None or not self.tags.truth.sampled.any():
            return P
        votes, coded = opinions.vote()[self.places], opinions.rows[self.places]
        if min(coded.mean(), coded[self.labels.sampled].mean()) < 1 - UNCODED:
            return P
        return np.where(votes < 0, P, (P + votes) / 2)

    @cached_property
    def fault(self) -> str:
        """Why the labeled rows are plainly no random sample, or ""."""
        if self.labels.sampled.sum() < FEWEST or self.labels.known.all():
            return ""
        if self.unlike:
            return "they are unlike the rest"
        return why_not_random(self.labels, self.P, self.source.data.label_names, self._group)

    @property
    def _group(self) -> np.ndarray:
        """The number of each row's group. Without groups, all have the same."""
        return self.tags.groups.of_row[self.places] if self.tags.groups else 0 * self.places

    @cached_property
    def _random(self) -> np.ndarray:
        """The rows that count as a random sample."""
        return self.labels.sampled & (not self.fault)

    @cached_property
    def _whole(self) -> Shares:
        return self._shares()

    @property
    def has_intervals(self) -> bool:
        enough = self.labels.sampled.sum() >= FEWEST or self.labels.known.all()
        return bool(enough and not self.fault)

    @property
    def scope(self) -> str:
        """What an interval is for."""
        return "the population" if self.population else "this file"

    def _shares(self, within: np.ndarray | None = None) -> Shares:
        labels = self.labels
        P = labels.values if labels.known.all() else self.P
        asked = labels.asked if self.has_intervals else labels.labeled
        return estimate_shares(labels, P, asked=asked, within=within, population=self.population)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A line for each tag, commonest first, and then for each group and each two groups."""
        if self.labels.labeled.sum() < 2:
            return pd.DataFrame()
        rows, found = {WHOLE: np.ones(len(self.places), dtype=bool)}, {WHOLE: self._whole}
        for k, name in enumerate(self.tags.groups.names if self.tags.groups else []):
            if (own := self._group == k).any():
                name += " " * (name == WHOLE)
                rows[name], found[name] = own, self._shares(own)
        parts = [self._lines(name, "share", found[name], rows[name]) for name in rows]
        for a, b in combinations([*rows][1:], 2):
            gap = found[a] - found[b]
            parts.append(self._lines(f"{a} minus {b}", "difference", gap, rows[a] | rows[b]))
        table = pd.concat(parts).loc[np.argsort(-found[WHOLE].share, kind="stable")]
        return table.reset_index(drop=True).drop(
            columns=[] if self.tags.groups else ["group", "kind"]
        )

    def _lines(self, group: str, kind: str, found: Shares, rows: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(
            {"tag": self.source.data.label_names, "group": group, "kind": kind}
            | {"share": found.share, "low": found.low, "high": found.high, "rows": rows.sum()}
            | {"random_rows": self.labels.known[rows & self._random].sum(axis=0)}
            | {"interval_for": np.where(np.isnan(found.low), "no interval", self.scope)}
        )

    def held_out(self) -> pd.DataFrame:
        """Return what another tool needs to make its own estimate."""
        if self.labels.labeled.sum() < 2:
            return pd.DataFrame()
        labels, names, n = self.labels, self.source.data.label_names, len(self.source)
        how = np.select([self._random, labels.labeled], ["random", "other"], "")
        columns = {"labeled": how}
        columns |= {f"label_{name}": labels.Y[:, v] for v, name in enumerate(names)}
        columns |= {f"probability_{name}": self.P[:, v] for v, name in enumerate(names)}
        place = np.searchsorted(self.places, np.arange(n)).clip(max=len(self.places) - 1)
        return self.source.beside({k: own[place] for k, own in columns.items()}).iloc[self.places]

    def heading(self) -> str:
        """Say what the shares are of, and what their intervals mean."""
        rows, n = counted(len(self.places), "row"), self.labels.sampled.sum()
        rows += " that are neither blank nor repeated" * (len(self.places) < len(self.source))
        if not self.has_intervals:
            cause = f"it takes {FEWEST} rows labeled at random"
            cause = f"the labeled rows are no random sample: {self.fault}" if self.fault else cause
            return (
                f"The shares have no interval, as {cause}. So they are the model's guesses, and "
                "may be far off. For a random sheet, add --ask SHEET --random --batch 100."
            )
        scope = "this file, and not for a population behind it (see --population)"
        scope = "a population from which they were drawn at random" if self.population else scope
        if self.labels.known.all():
            return f"Shares of the {rows}, all labeled. The 95% intervals are for {scope}."
        return (
            f"Shares of the {rows}, corrected for the model's errors. The 95% intervals are for "
            f"{scope}. They hold if the {n:,} labeled rows that they rest on were drawn at random."
        )

    def remarks(self) -> list[str]:
        """Say which groups differ, which lines have no interval, and how to narrow the rest."""
        table, lines = self.table, []
        if not self.has_intervals:
            return []
        if self.tags.groups and len(gaps := table[table["kind"] == "difference"]):
            clear = ((gaps["low"] > 0) | (gaps["high"] < 0)).sum()
            lines.append(
                f"Differences whose interval leaves out 0: {clear:,} of {len(gaps):,}."
                + " Among equal groups, up to one in twenty would, by luck." * bool(clear)
            )
        if len(bare := table[table["random_rows"].eq(0) & table["low"].isna()]):
            tags = bare["tag"][bare["group"] == WHOLE] if self.tags.groups else bare["tag"]
            which = tags if len(tags) else bare["group"][bare["kind"] == "share"].unique()
            lines.append(f"No interval, as no random row was labeled for them: {listed(which)}.")
        return lines + ([] if self.labels.known.all() else [self._halving()])

    def _halving(self) -> str:
        found, n = self._whole, self.labels.sampled.sum()
        left, N = np.average(found.unexplained, weights=found.share + 1e-9), len(self.places)
        rest, floor = (~self.labels.asked).sum(), self.population / N
        wanted = (left * (1 / n - 1 / rest) + floor) / 4 - floor
        if wanted <= 0:
            return (
                "Even labeling every row would not halve the intervals: that takes a larger file."
            )
        more = max(int(float(f"{1 / (wanted / left + 1 / rest) - n:.2g}")), 1)
        return (
            f"About {counted(more, 'more random row')} would halve the intervals, or fewer as the "
            f"model learns: --ask SHEET --random --batch {min(more, 1000)}."
        )
