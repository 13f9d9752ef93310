"""Cluster the rows of a file, with any pairs that are known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.preprocessing import Normalizer, StandardScaler

from mlssl_lib._utils.files import File
from mlssl_lib._utils.settings import whole
from mlssl_lib._utils.wording import counted
from mlssl_lib.clustering import broken_pairs, suggest_pairs
from mlssl_lib.readers import Reading
from mlssl_lib.text import TextViews
from mlssl_lib.workflows._clusters.clusterer import NEW_WORDS, Clusterer, make_clusterer
from mlssl_lib.workflows._clusters.count import sureness
from mlssl_lib.workflows._clusters.idle_columns import without_idle_columns
from mlssl_lib.workflows._clusters.naming import name_clusters
from mlssl_lib.workflows._clusters.outline import Outline, marks
from mlssl_lib.workflows._clusters.result import Clustering
from mlssl_lib.workflows._clusters.supervision import Links, read_links
from mlssl_lib.workflows._columns import Columns
from mlssl_lib.workflows._flow import Features, run
from mlssl_lib.workflows._leaks import without_leaks
from mlssl_lib.workflows._model import Model, Scaler
from mlssl_lib.workflows._output import LISTED, warnings_as
from mlssl_lib.workflows._sentences import EncoderChoice, Sentences
from mlssl_lib.workflows._sheets import Sheets, check_batch, question_sheet
from mlssl_lib.workflows._source import Source

#: From this many rows, a fit is long enough to show its progress.
LONG = 1000


def cluster(
    file: File | pd.DataFrame,
    constraints: File | None = None,
    *,
    classes: str | None = None,
    labels: object = None,
    clusters: int | None = None,
    index_base: int | None = None,
    method: str = "recommended",
    seed: int = 0,
    progress: bool = False,
    encoder: EncoderChoice = None,
    answers: Sheets = None,
    batch: int = LISTED,
    resamples: int = 3,
    **reading: object,
) -> Clustering:
    """Cluster the rows of a file or a data frame, describe the clusters, and say what to ask next.

    Parameters
    ----------
    file : str, path or DataFrame
        A table, in any format of :func:`~mlssl_lib.datasets.read_dataset`. A column may hold the
        paths of pictures. In a folder of pictures, sub-folders are `classes` for the loose ones.
    constraints : str or path, optional
        A file for :func:`~mlssl_lib.datasets.read_pairs`.
    classes : str, optional
        A partly filled column of `file`. Each class gets a cluster, which bears its name.
    labels : optional
        Label columns, as in `read_dataset`. They take no part, nor do those that the file names.
    clusters : int, optional
        The number of clusters. By default it is chosen.
    index_base : {0, 1}, optional
        As in `read_pairs`. The table, the summary and the sheets count rows in the same way.
    method : str, default="recommended"
        Or "scapc", "afcc", "ca", "fcm", "copkmeans" or "pckmeans", on scaled features.
    seed : int, default=0
        Sets every random choice.
    progress : bool, default=False
        Whether a long fit shows its progress on standard error.
    encoder : str, path or SentenceEncoder, optional
        What reads free text or pictures, as in `classify`.
    answers : str, path, DataFrame or list of them, optional
        Filled sheets from `Clustering.ask`, or corrected outputs. They add to the pairs.
    batch : int, default=10
        How many pairs to suggest for judging next, up to 1,000.
    resamples : int, default=3
        How many refits test a number of clusters that was chosen. Each costs nearly a fit.
    **reading
        The options of `read_dataset`.

    Examples
    --------
    >>> import pandas as pd
    >>> from mlssl_lib.workflows import cluster, predict
    >>> grams = [4.1, 3.9, 4.4, 30.2, 28.8, 31.5]
    >>> frame = pd.DataFrame({"grams": grams, "bird": ["wren", "", "", "sparrow", "", ""]})
    >>> birds = cluster(frame, classes="bird")
    >>> predict(birds, pd.DataFrame({"grams": [4.2, 950.5]})).table[["name", "far"]]
          name    far
    0     wren  False
    1  sparrow   True
    """
    whole(0).check("resamples", resamples)
    check_batch(batch)
    given = constraints, classes, labels, index_base, answers
    task = Grouping(*given, method, clusters, Sentences(encoder, progress), seed, batch, resamples)
    return run(task, file, Reading.of(cluster, reading))


@dataclass(frozen=True)
class Grouping:
    """The steps of `cluster`, in the order in which `run` takes them."""

    constraints: File | None
    classes: str | None
    labels: object
    index_base: int | None
    answers: Sheets
    method: str
    clusters: int | None
    sentences: Sentences
    seed: int
    batch: int
    resamples: int

    def read(self, file: File | pd.DataFrame, how: Reading) -> tuple[Source, Links]:
        given = self.constraints, self.classes, self.labels, self.index_base, self.answers
        source, links = read_links(file, how, *given)
        if len(source) < max(2, self.clusters or 0):
            cause = f"{counted(len(source), 'row')} cannot make {self.clusters or 2} clusters."
            raise ValueError(f"{source.table.path}: {cause}")
        return source, links

    def choose(self, source: Source, links: Links, columns: Columns) -> Columns:
        columns = without_leaks(columns, source.data, np.not_equal(links.classes, ""))
        return without_idle_columns(columns, source, links.pairs, self.sentences)

    def scaler(self, source: Source, links: Links, columns: Columns) -> Scaler:
        if not columns.content:
            return Normalizer() if columns.is_sparse else StandardScaler()
        source.data.notes.extend(self.sentences.notes(columns))
        mixed = self.sentences.are_mixed
        return TextViews(self.sentences.encoder, random_state=self.seed, mixed_languages=mixed)

    def fit(self, source: Source, links: Links, features: Features) -> Clustering:
        notes, pairs, n = source.data.notes, links.pairs, len(source)
        progress = self.sentences.progress

        # Fit. The recommended method scales a table for itself.
        method = make_clusterer(
            self.method, self.clusters, self.seed, progress and n >= LONG, pairs.size
        )
        raw, Z = self.method == "recommended" and not features.raw.is_text, features.scaled.matrix()
        X = features.raw.matrix() if raw else Z
        # Plain numbers may be counts of words, or vectors, which the method can tell for itself.
        is_known = features.raw.is_text or features.columns.of("category")
        views = features.raw if raw else features.scaled
        rows = views if is_known and self.method == "recommended" else X
        # The plain steps need no compiling. But they take linked rows in turn, so pairs slow them.
        if hasattr(method, "solver") and max(n, 4 * pairs.size, n * X.shape[1] / 20) <= 500:
            method.set_params(solver="plain")
        with warnings_as(notes):
            found = method.fit(rows, **(pairs._asdict() if pairs.size else {})).labels_
        U = getattr(method, "membership_", None)
        U = np.eye(method.n_clusters_)[found] if U is None else U

        # Assess, name and describe.
        said = ""
        if not self.clusters:
            said = sureness(method, rows, pairs, self.resamples, self.seed, progress)
        U, names, regrouping = name_clusters(U, Z, links.classes, self.clusters, notes, source.base)
        found, count = U.argmax(axis=1), U.shape[1]
        if empty := sorted(set(range(count)) - set(found)):
            notes.append(
                f"Warning: {len(empty)} of the {count} clusters got no row (numbered "
                f"{', '.join(map(str, empty))}). The rows may be too much alike for so many."
            )
        outline, typical = Outline.draw(Z, found, count)
        described, shareable = marks(features.columns, features.raw, found, count)
        head = Clusterer(
            names, described, raw, method, regrouping, outline, NEW_WORDS, shareable, U
        )

        # Ask.
        first = getattr(method, "questions_", ())
        asked = suggest_pairs(U, self.batch + len(links.skipped), first=first, **pairs._asdict())
        asked = asked[~features.columns.unread(source.data)[asked].any(axis=1)]
        is_new = [tuple(sorted(pair)) not in links.skipped for pair in asked.tolist()]
        asked = asked[is_new][: self.batch]
        suggestions = np.where(np.equal(*found[asked.T]), "same", "different").tolist()
        model = Model(features.columns, features.scaler, head, features.raw)
        return replace(
            Clustering._of(
                source, model, features.raw, X, U, {}, [*map(np.ndarray.tolist, typical)]
            ),
            pairs=pairs,
            broken=broken_pairs(found, *pairs),
            next_pairs=asked,
            verdict=said,
            questions=question_sheet(source, asked, suggestions, ["answer"]),
        )
