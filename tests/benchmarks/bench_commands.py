"""Whole runs of the commands: against their imports, a plain script, or another run."""

import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine

from mlssl_lib.datasets import catalog, load_text_set
from tests.benchmarks.measure import in_turn, ratio


def _python(*arguments, **variables):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | variables,
        check=True,
        capture_output=True,
    )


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


def bench_first_run():
    def cold(*command):
        with tempfile.TemporaryDirectory() as empty:
            _python(*command, NUMBA_CACHE_DIR=empty)

    table, rows = load_wine(as_frame=True).frame, []
    table["target"] = table.target.map("grape {}".format)[::12]
    with tempfile.TemporaryDirectory() as name:
        table.to_csv(file := Path(name, "wine.csv"), index=False)
        for verb, flag, method in (
            ("classify", "--labels", "imlcu"),
            ("cluster", "--classes", "scapc"),
        ):
            command = ["-m", "mlssl_lib.cli", verb, file, flag, "target", "--method", method]
            command += ["--out", Path(name, "out.csv")]
            _python(*command)
            times = in_turn([partial(cold, *command), partial(_python, *command)], 3)
            title = "mlssl's first run against a later one"
            rows.append(ratio(title, f"wine, {method}", *times, "times as long", "<= 1.5"))
    return rows


def _mlssl(folder, line):
    """Return a call that runs a line of `mlssl`, in which @ stands for the folder."""
    return partial(
        _python, "-m", "mlssl_lib.cli", *(part.replace("@", folder) for part in line.split())
    )


def bench_small_file():
    with tempfile.TemporaryDirectory() as name:
        load_text_set("helpdesk").frame(np.arange(50))[:200].to_csv(f"{name}/t.csv", index=False)
        line = "classify @/t.csv --labels tags --out @/out.csv"
        plain, reported = _mlssl(name, line), _mlssl(name, f"{line} --report @/out.html")
        plain()
        traced = plain(PYTHONPROFILEIMPORTTIME="1").stderr.decode()
        modules = ", ".join(re.findall(r"\d \| (\w[\w.]*)\n", traced))
        ours, page, imports = in_turn(
            [plain, reported, partial(_python, "-c", f"import {modules}")], 7
        )
    title = "mlssl classify on 200 messages"
    return [
        ratio(title, "against its own imports", ours, imports, "times as long", "<= 1.5"),
        ratio(title, "with --report, against without", page, ours, "times as long", "<= 1.5"),
    ]


#: The plainest way to cluster a file of texts. It neither chooses the count nor tests it.
K_MEANS = """import sys, pandas
from sklearn import cluster, decomposition, feature_extraction, pipeline, preprocessing
pipeline.make_pipeline(
    feature_extraction.text.TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5)),
    decomposition.TruncatedSVD(100, random_state=0),
    preprocessing.Normalizer(),
    cluster.KMeans(77, n_init=10, random_state=0),
).fit(pandas.read_csv(sys.argv[1]).text)"""


def bench_clustering_texts():
    if not catalog()["banking77"].at_hand():
        print("Skipped mlssl cluster: run `mlssl data fetch banking77` first.")
        return []
    texts = pd.DataFrame({"text": load_text_set("banking77").texts}).sample(10_000, random_state=0)
    with tempfile.TemporaryDirectory() as name:
        texts.to_csv(f"{name}/t.csv", index=False)
        command = _mlssl(name, "cluster @/t.csv --encoder none --ask @/ask.csv")
        ours, theirs = in_turn([command, partial(_python, "-c", K_MEANS, f"{name}/t.csv")], 3)
    title, case = "mlssl cluster on 10,000 messages", "no encoder, against k-means on tf-idf"
    return [ratio(title, case, ours, theirs, "times as long", "<= 3")]


def bench_workbooks():
    desk = load_text_set("helpdesk")
    new = pd.DataFrame({"text": [f"{desk.texts[k % len(desk.texts)]} {k}" for k in range(20_000)]})
    with tempfile.TemporaryDirectory() as name:
        desk.frame(np.arange(60)).to_csv(f"{name}/t.csv", index=False)
        _mlssl(name, "classify @/t.csv --labels tags --encoder none --save @/model")()
        new.to_csv(f"{name}/new.csv", index=False)
        new.to_excel(f"{name}/new.xlsx", index=False)
        lines = (f"predict @/model @/new.{kind} --out @/out.{kind}" for kind in ("xlsx", "csv"))
        times = in_turn([_mlssl(name, line) for line in lines], 3)
    title, case = "mlssl predict on 20,000 messages", "workbooks against CSV"
    return [ratio(title, case, *times, "times as long", "<= 2.5")]
