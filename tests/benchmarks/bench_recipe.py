"""How the recommended classifier grows with the rows, and what its anchors cost in accuracy."""

from functools import partial

import numpy as np

from mlssl_lib.datasets import catalog, load_dataset
from mlssl_lib.metrics import average_precision
from mlssl_lib.multilabel import recommended_classifier
from tests.benchmarks.made_up import SHARE, tagged_table, tagged_text
from tests.benchmarks.measure import in_turn, peak_bytes, ratio, row


def bench_recipe_growth():
    """Ten times the rows, 5% of them labeled."""
    rows, title = [], "recommended_classifier"
    for name, make in (("sparse text", tagged_text), ("dense table", tagged_table)):
        fits = [partial(recommended_classifier().fit, *make(n)) for n in (20_000, 200_000)]
        small, large = in_turn(fits, 3)
        case = f"{name}, 20,000 to 200,000 rows"
        rows += [
            ratio(f"{title}, growth", case, large, small, "times the time", "<= 15"),
            row(f"{title}, peak memory", f"{name}, 200,000 rows", peak_bytes(fits[1]) / 1e9, "GB"),
        ]
    return rows


def bench_recipe_anchors():
    """Average precision lost when only some of the rows are anchors, on the sets at hand."""
    rows = []
    for name in ("digits", "scene", "rcv1-subset1"):
        if not catalog()[name].at_hand():
            continue
        data = load_dataset(name)
        n = len(data.Y)
        hidden = np.random.default_rng(0).permutation(n)[round(SHARE * n) :]
        Y = data.Y.copy()
        Y[hidden] = -1
        precision = {}
        for anchors in (n, n // 3, n // 10):
            model = recommended_classifier().set_params(smooth__max_anchors=anchors).fit(data.X, Y)
            scores = model.decision_function(data.X[hidden])
            precision[anchors] = average_precision(data.Y[hidden], scores)
        for anchors in (n // 3, n // 10):
            case, lost = (
                f"{name}, {anchors:,} anchors of {n:,} rows",
                precision[n] - precision[anchors],
            )
            rows.append(
                row("recommended_classifier, anchors", case, lost, "average precision lost")
            )
    return rows
