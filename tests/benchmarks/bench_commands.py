"""A whole run of `mlssl classify`, against only importing pandas and scikit-learn."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from mlssl_lib.datasets import catalog
from tests.benchmarks.measure import in_turn, ratio


def _python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def _hide_labels(source, target, share):
    """Copy emotions, whose last six attributes are labels, with `?` for most rows' labels."""
    header, _, body = source.read_text().partition("@data")
    rows = body.split()
    for i in np.random.default_rng(0).permutation(len(rows))[round(share * len(rows)) :]:
        rows[i] = rows[i].rsplit(",", 6)[0] + ",?" * 6
    target.write_text("\n".join([header + "@data", *rows]))


def bench_classify_command():
    entry = catalog()["emotions"]
    if not entry.at_hand():
        print("Skipped mlssl classify: run `mlssl data fetch emotions` first.")
        return []
    files = {path.suffix: path for path in entry.fetch()}
    rows, title = [], "mlssl classify against importing pandas and scikit-learn"
    with tempfile.TemporaryDirectory() as name:
        few = Path(name, "few.arff")
        _hide_labels(files[".arff"], few, 0.05)
        for case, file in (("5% labeled", few), ("fully labeled", files[".arff"])):
            command = ["-m", "mlssl_lib.cli", "classify", file, "--labels", files[".xml"]]
            classify = partial(_python, *command, "--out", Path(name, "out.csv"))
            ours, theirs = in_turn([classify, partial(_python, "-c", "import pandas, sklearn")], 7)
            rows.append(ratio(title, f"emotions, {case}", ours, theirs, "times as long", "<= 3"))
    return rows
