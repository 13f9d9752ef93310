"""Which columns beside the text are features: only those that clearly help on held-out rows.

A column such as `group` gains nothing by chance, but it would put its chance pattern among the few
labeled rows into every prediction, and so invent differences between the groups.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn.feature_selection import chi2
from sklearn.metrics.pairwise import euclidean_distances, linear_kernel
from sklearn.preprocessing import KernelCenterer, scale

from mlssl_lib._utils.arrays import Matrix, dense
from mlssl_lib._utils.wording import listed
from mlssl_lib.readers import Dataset, some_rows
from mlssl_lib.text import TextViews
from mlssl_lib.workflows._boilerplate import holders
from mlssl_lib.workflows._columns import Columns
from mlssl_lib.workflows._sentences import Sentences
from mlssl_lib.workflows._tagging.tags import Tags

#: The most labeled rows in the test, and the most columns that are tried one at a time.
ROWS, SINGLY = 300, 30

#: How often any idle column of a file may pass, and the share of the error that it must remove.
LUCK, GAIN = 0.005, 0.02

#: The weights that a column is tried at, beside the text's 1, and the ridge's penalties.
WEIGHTS, PENALTIES = (0.15, 1.0, 6.0), np.geomspace(0.03, 10, 6)


def with_helpful_columns(
    columns: Columns, data: Dataset, tags: Tags, sentences: Sentences
) -> Columns:
    """Return `columns` with those that do not help only copied. A table with no text keeps all."""
    if not (text := columns.content):
        return columns
    if tags.labels.labeled.sum() < 2 and tags.descriptions:
        return columns.keeping(text)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(tags.labels.labeled))[:ROWS]
    data = some_rows(data, rows)
    columns = _without_telling_boilerplate(columns, data)
    if not (others := [name for name in columns.names("feature") if name not in text]):
        return columns
    texts = columns.texts(data) if columns.names("text") else np.full(len(rows), "", dtype=object)
    is_optional = bool(np.mean(texts == "") > 0.3) and not columns.names("picture")
    first = ~pd.Series(texts).duplicated().to_numpy() | (texts == "")  # a repeat is not held out
    test = _Test(columns, some_rows(data, first), sentences)
    if is_optional:
        used = others + text * (
            bool(tags.descriptions) or test.helps(test.text, test.kernel(others))
        )
    else:
        used = test.forward(others)
        table = (
            min((others, used), key=lambda names: test.errors(test.kernel(names)).mean())
            if used
            else []
        )
        if used and not tags.descriptions and not test.helps(test.text, test.kernel(table), 1):
            used = table
        else:
            used += text
    if beside := [
        name for name in used if name not in text and text[0] in used and not is_optional
    ]:
        data.notes.append(
            f"Used beside the {'text' if columns.names('text') else 'pictures'}, as held-out rows "
            f"show that they help: {listed(beside)}."
        )
    if idle := [name for name in text + others if name not in used]:
        data.notes.append(
            f"Only copied, as held-out rows show no clear gain from them: {listed(idle)}."
        )
    return replace(columns.keeping(used), text_is_optional=is_optional)


def _without_telling_boilerplate(columns: Columns, data: Dataset) -> Columns:
    """Keep in the text a recurring sentence that goes with a tag, such as an error's message."""
    if not columns.boilerplate:
        return columns
    has = holders(replace(columns, boilerplate=[]).texts(data), columns.boilerplate)
    luck = np.fmin.reduce([chi2(has, tag == 1)[1] for tag in data.Y.T], initial=1)
    idle = luck > LUCK / data.Y.shape[1]
    return replace(columns, boilerplate=np.array(columns.boilerplate)[idle].tolist())


class _Test:
    """Leave-one-out errors of a kernel ridge, on the labeled rows of `data`."""

    def __init__(self, columns: Columns, data: Dataset, sentences: Sentences) -> None:
        known = data.Y >= 0
        shares = (data.Y == 1).sum(axis=0) / known.sum(axis=0).clip(1)
        self.columns, self.data, self.Y = columns, data, (data.Y - shares) * known
        content = columns.keeping(columns.content).encode(data, [])
        blocks = TextViews(sentences.encoder).fit_transform(content).blocks
        views = [name for name in ("meaning", "words", "characters", "picture") if name in blocks]
        self.text = _centred(sum(_centred(linear_kernel(blocks[name])) for name in views))

    def kernel(self, names: list[str]) -> np.ndarray:
        """Return a linear plus a Gaussian kernel on some columns, with numbers as ranks."""
        own = self.columns.keeping(names)
        X: Matrix = own.encode(self.data, []).blocks["columns"]
        if not sparse.issparse(X):
            numbers = len(own.of("number"))
            X[:, :numbers] = scale(stats.rankdata(X[:, :numbers], axis=0)) / 2 if numbers else 0
        apart = euclidean_distances(X, squared=True)
        return _centred(_centred(linear_kernel(X)) + _centred(np.exp(-apart / (apart.mean() or 1))))

    def errors(self, kernel: np.ndarray) -> np.ndarray:
        """Return each row's squared error when it is left out, at the best penalty."""
        values, vectors = np.linalg.eigh(kernel + 1)
        inverses = (vectors / (values.clip(0) + alpha) @ vectors.T for alpha in PENALTIES)
        errors = (((own @ self.Y / own.diagonal()[:, None]) ** 2).sum(axis=1) for own in inverses)
        return min(errors, key=np.mean)

    def gain(self, more: np.ndarray, kernel: np.ndarray) -> tuple[float, np.ndarray]:
        """Return by how many standard errors `more` helps `kernel`, and their best sum."""
        sums = [(kernel + weight * more) / (1 + weight) for weight in WEIGHTS]
        after, best = min(
            ((self.errors(own), own) for own in sums), key=lambda pair: pair[0].mean()
        )
        gains = (before := self.errors(kernel)) - after
        if len(gains) < 8 or gains.mean() <= GAIN * before.mean():
            return 0.0, best
        return gains.mean() / (stats.sem(gains) + 1e-12), best

    def helps(self, more: np.ndarray, kernel: np.ndarray, bar: float = 2) -> bool:
        return self.gain(more, kernel)[0] > bar

    def forward(self, names: list[str]) -> list[str]:
        """Add to the text each column that helps, the best first, and then the rest as a whole."""
        names = names if len(names) <= SINGLY else self.columns.names("category")
        singles = {name: self.kernel([name]) for name in names} if len(names) <= SINGLY else {}
        bar, kernel, used = stats.norm.isf(LUCK / (len(singles) + 1)), self.text, list[str]()
        first = {name: self.gain(own, kernel)[0] for name, own in singles.items()}
        for name in sorted((name for name in first if first[name] > 1), key=lambda n: -first[n]):
            z, wider = self.gain(singles[name], kernel)
            if z > bar:
                kernel, used = wider, [*used, name]
        rest = [name for name in self.columns.names("number") if name not in used]
        rest += names * (not singles)
        if len(rest) > 1 and self.helps(self.kernel(rest), kernel, bar):
            used += rest
        return used


def _centred(kernel: Matrix) -> np.ndarray:
    """Return a kernel of centred rows, whose mean diagonal is 1 unless they are all the same."""
    centred = KernelCenterer().fit_transform(dense(kernel).astype(float))
    return centred / max(centred.diagonal().mean(), 1e-9)
