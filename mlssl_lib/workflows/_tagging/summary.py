"""A `Classification` in words: what the command prints, and the sentences of its report."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from mlssl_lib._utils.wording import counted, listed
from mlssl_lib.labels import Labels
from mlssl_lib.workflows._output import LISTED, printable
from mlssl_lib.workflows._tagging.counting import WHOLE, Counting
from mlssl_lib.workflows._tagging.validation import MEASURES
from mlssl_lib.workflows._tagging.verdict import FEW, UNTESTED

if TYPE_CHECKING:
    from mlssl_lib.workflows._tagging.result import Classification
    from mlssl_lib.workflows._tagging.tagger import Tagger

#: A summary rates at most so many tags, gives the shares of so many, and of so many groups.
RATED, COUNTED, GROUPS = 100, 20, 4


@dataclass(frozen=True)
class Summary:
    """Its public methods serve the report too."""

    result: "Classification"

    def __str__(self) -> str:
        result = self.result
        lines = [self.read(), *(f"  {note}" for note in result.data.notes)]
        lines += ["", *result._coding] * bool(result._coding)
        if result.verdict:
            lines += ["", result.verdict, *self._measures(), *self._tags(), *self.doubts(), ""]
        lines += [*self.outcome(), *self._accepting(), *self._shares()]
        if len(result.next_rows):
            which = "drawn at random to label" if result._at_random else "most worth labeling"
            lines += ["", f"Rows {which} next, counted from 0:"]
            rows = [result._row(row) for row in result.next_rows[:LISTED]]
            lines += [f"  {row}" for row in ([", ".join(rows)] if result._texts is None else rows)]
        return printable(lines)

    @property
    def counting(self) -> Counting:
        return cast(Counting, self.result._counting)

    def read(self) -> str:
        (n, d), q = self.result.data.X.shape, self.result.data.Y.shape[1]
        labeled = Labels.of(self.result.data.Y).labeled.sum()
        return (
            f"Read {counted(n, 'row')} ({labeled:,} labeled), {counted(d, 'feature')} and "
            f"{counted(q, 'label')}."
        )

    def outcome(self) -> list[str]:
        """Say what became of the unlabeled rows."""
        free = ~Labels.of(self.result.data.Y).labeled
        if not free.any():
            return ["Every row was labeled already, so none was predicted."]
        bare, far = (
            int((~self.result.predicted[free].any(axis=1)).sum()),
            int(self.result.table["far"].sum()),
        )
        lines = [f"Predicted {counted(free.sum(), 'row')}; {bare:,} got no tag."]
        texts, pictures = (
            [""] * self.result._blank.sum(),
            self.result._model.columns.names("picture"),
        )
        if self.result._texts is not None and not pictures:
            texts = [*self.result._texts[self.result._blank]]
        if empty := texts.count(""):
            why = "for want of a picture" if pictures else "for being blank"
            lines.append(f"Left with no tag, {why}: {counted(empty, 'row')}.")
        if stock := [*filter(None, texts)]:
            said = listed(dict.fromkeys(stock), 3)
            lines.append(f"Left with no tag, for saying only {said}: {counted(len(stock), 'row')}.")
        lines += filter(None, [self.result._bought])
        tagger, untaught = (
            cast("Tagger", self.result._model.head),
            free.all() and self.result.verdict,
        )
        if tagger.sharpness is not None or getattr(tagger.steps[-1], "never_empty_", False):
            who = "Every" if untaught else "The labeled rows nearly all have a tag, so every"
            lines.append(f"{who} row that is not blank was given its likeliest, even if none fits.")
        if far:
            others = "most" if untaught else "the labeled"
            lines.append(
                f"Far from {others} rows, and marked in the column far: {counted(far, 'row')}. "
                "Their tags are guesses, and their probabilities are lowered."
            )
        return lines

    def _measures(self) -> list[str]:
        if self.result.estimate.empty:
            return []
        measures = self.measures()
        lines = [
            f"{self.tested_on()} (1 is best; +/- two standard errors):",
            f"  {'method':21}" + "".join(f"{measure:>19}" for measure in measures),
        ]
        for name, row in self.result.estimate.iterrows():
            cells = [f"{row[m]:.2f} +/- {row[m + ' spread']:.2f}" for m in measures]
            lines.append(f"  {name:21}" + "".join(f"{cell:>19}" for cell in cells))
        return [*lines, "  It can miss by more, above all if the labeled rows are no fair sample."]

    def measures(self) -> list[str]:
        """Return the measures to show. With one tag a row, accuracy says it all."""
        measures = [measure for measure in MEASURES if measure in self.result.estimate]
        return ["accuracy"] if "accuracy" in measures else measures

    def tested_on(self) -> str:
        labels = self.counting.tags.labels
        fair = " that were not asked for" if labels.asked.any() else ""
        fair = " that are trusted" if fair and len(self.result.coders) else fair
        only = ", which says nothing of the others" if self.counting.unlike else ""
        return f"Cross-validated on {labels.sampled.sum():,} labeled rows{fair}{only}"

    def _tags(self) -> list[str]:
        if (tags := self.result.per_tag).empty:
            return []
        lines = ["", "Each tag in that test, with 95% intervals and the rows that they rest on:"]
        lines.append(f"  examples  {'precision':24}{'recall':24}{'verdict':16}tag")
        for name, tag in tags[:RATED].iterrows():
            rates = "".join(f"{self.rate(tag, which):24}" for which in ("precision", "recall"))
            lines.append(f"  {tag['examples']:8,}  {rates}{tag['verdict']:16}{name}")
        return lines + _others(len(tags) - RATED)

    @staticmethod
    def rate(tag: pd.Series, which: str) -> str:
        """Return a precision or a recall, with its interval and its rows."""
        low, high, rows = (tag[f"{which} {part}"] for part in ("low", "high", "rows"))
        return f"{tag[which]:.2f} ({low:.2f}-{high:.2f}) of {rows}" if rows else "-"

    def doubts(self) -> list[str]:
        """Name the tags that did badly, and count those of which the test says nothing."""
        if (tags := self.result.per_tag).empty:
            return self._rare(Labels.of(self.result.data.Y).observed)
        doubts = tags.index.groupby(tags["doubt"].to_numpy())
        lines = [f"Do not trust {listed(own, RATED, 300)}: {d}." for d, own in doubts.items() if d]
        if untested := (tags["verdict"] == UNTESTED).sum():
            lines.append(
                f"Not yet tested, and so not known to be good or poor: {counted(untested, 'tag')}. "
                f"A test takes {FEW} random rows that have a tag or are given it, and some without."
            )
        if len(unseen := tags.index[tags["examples"] == 0]):
            lines.append(f"Labels with no example to learn from: {listed(unseen, 30, 300)}.")
        return lines

    def _rare(self, Y: np.ndarray) -> list[str]:
        if not len(Y):
            return []
        names, counts = np.array(self.result.data.label_names, dtype=object), Y.sum(axis=0)
        groups = {
            "Labels with no example to learn from": counts == 0,
            f"Labels with too few examples (under {FEW})": (counts > 0) & (counts < FEW),
            "Labels that every labeled row has": counts == len(Y),
        }
        return [
            f"{text}: {listed(names[has], 30, 300)}." for text, has in groups.items() if has.any()
        ]

    def _accepting(self) -> list[str]:
        if (table := self.result.accept).empty:
            return []
        lines = ["", "To save checking by hand, accept the surest rows by the column confidence:"]
        lines.append("  confidence from     rows  wholly right, about  and at least (95%)")
        for rows, limit, likely, least in table.itertuples():
            lines.append(f"  {limit:15.3f}  {rows:7,}  {likely:19,}  {least:18,}")
        return lines

    def shares(self, most: int) -> dict[str, pd.DataFrame]:
        """Return the commonest tags' lines of `shares`, by group, without the differences."""
        table = self.result.shares
        if "kind" in table:
            table = table[table["kind"] == "share"]
        lines = table.set_index(table["group"] if "group" in table else [[WHOLE] * len(table)])
        return dict([*lines.groupby("tag", sort=False)][:most])

    @property
    def plotted(self) -> int:
        """How many tags' shares the report draws, in about 60 lines."""
        groups = self.counting.tags.groups
        return max(60 // (1 + (len(groups.names) if groups else 0)), 3)

    @cached_property
    def reach(self) -> float:
        """Where the scale of their plot ends."""
        most = max(own[["share", "high"]].max().max() for own in self.shares(self.plotted).values())
        return max(np.ceil(10 * most) / 10, 0.1)

    def differences(self, most: int) -> pd.DataFrame:
        """Return the differences between groups that lie most clearly away from 0."""
        if "kind" not in (table := self.result.shares):
            return table[:0]
        gaps = table[table["kind"] == "difference"]
        margin = np.maximum(gaps["low"], -gaps["high"])
        return gaps.loc[margin[margin > 0].nlargest(most).index]

    @staticmethod
    def share(line: pd.Series) -> str:
        """Return a share in percent, or a difference in points, with any interval."""
        share, low, high = 100 * line[["share", "low", "high"]].astype(float)
        if line.get("kind") == "difference":
            return f"{share:+.1f} points ({low:+.1f} to {high:+.1f})"
        return f"{share:.1f}%" + ("" if np.isnan(low) else f" ({low:.1f}-{high:.1f})")

    def _shares(self) -> list[str]:
        if self.result.shares.empty:
            return []
        if not self.counting.has_intervals:
            return ["", self.counting.heading()]
        lines, shares = ["", self.counting.heading()], self.shares(COUNTED)
        groups = [*next(iter(shares.values())).index]
        groups = groups if len(groups) <= GROUPS + 1 else groups[:1]
        if len(groups) > 1:
            lines.append("".join(f"  {name[:19]:>19}" for name in groups) + "  tag")
        for tag, own in shares.items():
            lines.append("".join(f"  {self.share(own.loc[g]):>19}" for g in groups) + f"  {tag}")
        lines += _others(len(self.result.data.label_names) - COUNTED, ", which --shares writes")
        gaps = [
            f"  {gap['tag']}, {gap['group']}: {self.share(gap)}"
            for _, gap in self.differences(LISTED).iterrows()
        ]
        return lines + ["The clearest differences:", *gaps] * bool(gaps) + self.counting.remarks()


def _others(count: int, where: str = "") -> list[str]:
    return [f"  and {counted(count, 'rarer tag')}{where}"] if count > 0 else []
