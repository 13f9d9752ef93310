"""`--report`: a result as one web page, with its pictures drawn by the templates."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from mlssl_lib import __version__
from mlssl_lib._utils.files import File, atomic_path
from mlssl_lib.labels import Labels
from mlssl_lib.workflows._output import LISTED
from mlssl_lib.workflows._pictures import data_address
from mlssl_lib.workflows._seal import BLANK, check_replaceable, seal

if TYPE_CHECKING:
    from mlssl_lib.workflows._clusters.result import Clustering
    from mlssl_lib.workflows._clusters.segment import Segmentation
    from mlssl_lib.workflows._tagging.result import Classification

#: The most tags that are drawn, the bars of each one's scores, and the most pairs of one kind.
TAGS, BARS, PAIRS = 100, 24, 30

#: The most typical pictures of a tag or a cluster, and the most unsure ones.
SHOWN = 6

#: The most rows on a map that is a projection, and on one that t-SNE has to find.
ROWS = 1500, 350


def write_report(
    result: "Classification | Clustering | Segmentation", name: str, path: File
) -> None:
    """Write the page for the file called `name`."""
    check_replaceable(path)
    kind = type(result).__name__.lower()
    loader = PackageLoader("mlssl_lib.workflows")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.globals |= {"tags": _tags, "cluster_map": _map, "galleries": _galleries}
    pages.globals |= {"picture": data_address, "listed": LISTED}
    if kind == "classification":
        from mlssl_lib.workflows._tagging.summary import Summary

        pages.globals["summary"] = Summary(cast("Classification", result))
    page = pages.get_template(f"{kind}.html")
    with atomic_path(path) as scratch:
        text = page.render(result=result, name=name, version=__version__, seal=BLANK)
        Path(scratch).write_text(text, encoding="utf-8", errors="replace")
        seal(scratch)


def _tags(result: "Classification") -> list[dict[str, object]]:
    """Return how often each of the commonest tags is given and predicted, and its scores."""
    labels, names = Labels.of(result.data.Y), result.data.label_names
    free = ~labels.labeled
    scores = result.scores[free] if free.any() else result.scores
    reach = max(float(np.quantile(abs(scores), 0.995)), 1e-9)
    found = []
    for v in np.argsort(-labels.values.sum(axis=0), kind="stable")[:TAGS]:
        counts = np.histogram(scores[:, v].clip(-reach, reach), BARS, (-reach, reach))[0]
        found.append(
            {
                "name": names[v],
                "given": labels.values[:, v].sum() / max(labels.known[:, v].sum(), 1),
                "predicted": result.predicted[free, v].mean() if free.any() else None,
                "bars": np.sqrt(counts / counts.max()).round(2).tolist(),
            }
        )
    return found


def _map(result: "Clustering") -> dict[str, object]:
    """Return some rows in the unit square, each cluster's middle, and the pairs among them."""
    from mlssl_lib.workflows._clusters.outline import plane

    rng, labels = np.random.default_rng(0), result.membership.argmax(axis=1)
    used, one_each = np.unique(labels, return_index=True)
    links = {
        f"{state}{kind}": rng.permutation(pairs)[:PAIRS]
        for state, both in (("", result.pairs), ("broken ", result.broken))
        for kind, pairs in zip(("must", "cannot"), both, strict=True)
    }
    crowded = len(used) > 5
    rows = np.union1d(rng.permutation(len(labels))[: ROWS[crowded]], one_each)
    rows = np.union1d(rows, np.vstack(list(links.values())))
    points, labels = plane(result.X[rows], crowded, 350), labels[rows]
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    points = (points * [370, 290] + 15).round().astype(int)
    return {
        "crowded": crowded,
        "points": {k: points[labels == k].tolist() for k in used.tolist()},
        "middles": {k: np.median(points[labels == k], axis=0).tolist() for k in used.tolist()},
        "links": {
            kind: points[np.searchsorted(rows, ends)].tolist() for kind, ends in links.items()
        },
    }


def _galleries(result: "Classification | Clustering") -> list[dict[str, object]]:
    """Return each tag's or cluster's typical rows and its least sure ones, if they are pictures."""
    if not result._model.columns.names("picture"):
        return []
    central: dict[int, list[int]] = {}
    if hasattr(result, "membership"):
        result = cast("Clustering", result)
        central = result.clusters["typical"].to_dict()
        names, sure = result.clusters.index, result.membership
        has = result.table["cluster"].to_numpy()[:, None] == np.arange(len(names))
    else:
        names, sure, has = pd.Index(result.data.label_names), result.scores, result.predicted == 1
        free = ~Labels.of(result.data.Y).labeled
        has &= free[:, None] | ~free.any()
    found = []
    for k, name in enumerate(names[:TAGS]):
        rows = np.flatnonzero(has[:, k])
        rows = rows[np.argsort(-sure[rows, k], kind="stable")].tolist()
        typical = list(dict.fromkeys([*central.get(k, []), *rows]))[
            : min(SHOWN, (len(rows) + 1) // 2)
        ]
        unsure = [row for row in reversed(rows) if row not in typical][:SHOWN]
        found.append({"name": name, "size": len(rows), "typical": typical, "unsure": unsure})
    return found
