"""What `cluster` returns, and its summary."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self, cast

import numpy as np
import pandas as pd

from mlssl_lib._utils.arrays import Matrix
from mlssl_lib._utils.wording import counted, shown
from mlssl_lib.clustering import Pairs
from mlssl_lib.features import Views
from mlssl_lib.workflows._model import Model
from mlssl_lib.workflows._output import LISTED, printable
from mlssl_lib.workflows._result import Result
from mlssl_lib.workflows._source import Source

if TYPE_CHECKING:
    from mlssl_lib.workflows._clusters.clusterer import Clusterer

#: With more memberships than this, in over 40 clusters, the table has only each row's largest.
MEMBERSHIPS = 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Clustering(Result):
    """What `cluster` returns, and `predict` for its models. Printing it gives the summary.

    Attributes
    ----------
    table : DataFrame
        A row for each of the file's: its position, IDs, `cluster`, any `name`, and a
        `membership_<k>` for each cluster. From `predict` it also has `far`, `distance`,
        and if it was wanted the `probability` of the row's cluster. A row whose picture
        cannot be read is in cluster -1.
    data : Dataset
        The file as it was read, with the notes on how.
    X : ndarray or sparse array of shape (n, d)
        The encoded features.
    membership : ndarray of shape (n, K)
        Each row's share in each cluster.
    pairs, broken : Pairs
        The pairs that were read, and those that the clusters do not honour.
    next_pairs : ndarray of shape (m, 2)
        The pairs most worth asking about next. Like the others, they are positions from 0.
    clusters : DataFrame
        A row for each cluster: its `name`, its `size`, the words and features that are its
        `marks`, and the positions of its `typical` rows.
    verdict : str
        How sure the number of clusters is, if it was not given.
    questions : DataFrame
        The sheet for `next_pairs`. Fill it in, and pass it to `cluster` among the `answers`.
    """

    X: Matrix
    membership: np.ndarray
    pairs: Pairs
    broken: Pairs
    next_pairs: np.ndarray
    clusters: pd.DataFrame = field(kw_only=True, default_factory=pd.DataFrame)

    @classmethod
    def _of(
        cls,
        source: Source,
        model: Model,
        raw: Views,
        X: Matrix,
        U: np.ndarray,
        more: dict[str, np.ndarray],
        typical: list[list[int]],
    ) -> Self:
        """Lay out the table with `more` columns, and the overview of the clusters."""
        head, found = cast("Clusterer", model.head), U.argmax(axis=1)
        unread = model.columns.unread(source.data)
        found[unread], U = -1, U * ~unread[:, None]
        typical = [[row for row in rows if not unread[row]] for rows in typical]
        answers = {"cluster": found}
        if any(head.names):
            answers["name"] = np.array([*head.names, ""], dtype=object)[found]
        if U.size > MEMBERSHIPS and U.shape[1] > 40:
            source.data.notes.append(
                "The table is large, so it has only each row's largest membership."
            )
            shares = {"membership": U.max(axis=1).round(6)}
        else:
            shares = {f"membership_{k}": U[:, k].round(6) for k in range(U.shape[1])}
        table = source.beside(answers | more | shares)
        sizes = np.bincount(found[~unread], minlength=U.shape[1])
        overview = {"name": head.names, "size": sizes, "marks": head.marks, "typical": typical}
        none = np.empty((0, 2), np.intp)
        return cls(
            table,
            source.data,
            X,
            U,
            pairs=Pairs(none, none),
            broken=Pairs(none, none),
            next_pairs=none,
            clusters=pd.DataFrame(overview).rename_axis("cluster"),
            _source=source,
            _model=model,
            _texts=raw.blocks.get("text"),
            _answers=table[list(answers)].copy(),
        )

    def __repr__(self) -> str:
        used, placed = self.clusters[self.clusters["size"] > 0], "distance" in self.table
        lines = [
            self._read(),
            *(f"  {note}" for note in self.data.notes),
            "",
            self._outcome(),
            *filter(None, [self.verdict]),
            f"Rows are counted from {self._source.base} below.",
        ]
        for k, (name, size, marks, typical) in zip(used.index, used.to_numpy(), strict=True):
            title = f"Cluster {k}{f', {shown(name)}' if name else ''}, {counted(size, 'row')}"
            lines += ["", f"{title}: {marks}." if marks else f"{title}."]
            if self._texts is not None:
                lines += [f"  {self._row(row)}" for row in typical]
            elif len(typical):
                lines.append(f"  Typical rows: {', '.join(map(self._row, typical))}")
        return printable([*lines, "", *(self._far() if placed else self._pairs())]).rstrip()

    def _read(self) -> str:
        (n, d), (must, cannot) = self.data.X.shape, self.pairs
        if not self.pairs.size:
            return f"Read {counted(n, 'row')} and {counted(d, 'feature')}."
        links = f"{counted(len(must), 'must-link')} and {counted(len(cannot), 'cannot-link')}"
        return f"Read {counted(n, 'row')}, {counted(d, 'feature')}, {links}."

    def _outcome(self) -> str:
        used = self.clusters["size"][self.clusters["size"] > 0]
        sizes = (
            ", ".join(map(str, used)) if len(used) <= LISTED else f"{used.min()} to {used.max()}"
        )
        verb = "They fall into" if "distance" in self.table else "Found"
        unread = int((self.table["cluster"] < 0).sum())
        left = f" In none (-1), for want of a picture: {counted(unread, 'row')}." * (unread > 0)
        return f"{verb} {counted(len(used), 'cluster')}, of {sizes} rows.{left}"

    def _far(self) -> list[str]:
        far = np.flatnonzero(self.table["far"])
        far = far[np.argsort(-self.table["distance"].to_numpy()[far], kind="stable")]
        if not len(far):
            return ["No row is far from every cluster."]
        said = f"Far from every cluster, and marked in the column far: {counted(len(far), 'row')}."
        return [f"{said} The farthest:", *(f"  {self._row(row)}" for row in far[:LISTED])]

    def _pairs(self) -> list[str]:
        lines, given = [], counted(self.pairs.size, "pair")
        if self.pairs.size:
            lines.append(f"Could not honour {self.broken.size} of {given}.")
        for kind, pairs in zip(("must-link", "cannot-link"), self.broken, strict=True):
            lines += [f"  {kind}: {self._pair(pair)}" for pair in pairs[: 2 * LISTED]]
            if len(pairs) > 2 * LISTED:
                lines.append(f"  and {counted(len(pairs) - 2 * LISTED, f'more {kind}')}")
        if len(self.next_pairs):
            lines.append("Pairs most worth asking about next:")
        return lines + [f"  {self._pair(pair)}" for pair in self.next_pairs[:LISTED]]

    def _pair(self, pair: np.ndarray, longest: int = 50) -> str:
        return " and ".join(self._row(row, longest) for row in pair)
