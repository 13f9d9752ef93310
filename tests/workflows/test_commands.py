"""`mlssl classify`, `predict` and `cluster`, as a user runs them."""

import csv
import json
import os
import re
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import skops.io
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file, load_wine
from sklearn.metrics import adjusted_rand_score, f1_score
from sklearn.model_selection import cross_val_score

from mlssl_lib.datasets import read_dataset
from mlssl_lib.multilabel import LabeledKFold, recommended_classifier
from mlssl_lib.registry import CLASSIFIERS, CLUSTERERS
from mlssl_lib.workflows import (
    _columns,
    _model,
    _output,
    classify,
    cluster,
    predict,
)

VERSION_1 = Path(__file__).parents[1] / "released/26ba1c4/mixed_models/recommended.skops"
RNG = np.random.default_rng(0)
TRUTH = RNG.integers(2, size=(120, 2))
X = np.c_[4 * TRUTH + RNG.normal(size=(120, 2)) / 2, RNG.normal(size=120)].round(4)
Y = np.where(np.arange(120)[:, None] < 40, TRUTH, -1)
TAGS = [";".join(np.array(["a", "b"])[y == 1]) or "-" * int(y[0] == 0) for y in Y]
FRAME = pd.DataFrame(X, columns=["x", "y", "z"])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.assign(tags=TAGS).to_csv("t.csv", index=False)


def write_mulan():
    head = "@relation w\n" + "".join(f"@attribute {name} numeric\n" for name in "xyzab")
    np.savetxt("w.arff", np.c_[X, TRUTH], "%g", ",", header=head + "@data", comments="")
    Path("w.xml").write_text('<labels><label name="a"/><label name="b"/></labels>')


def test_every_format_gives_the_same_predictions():
    wide = FRAME.assign(**{n: pd.Series(Y[:40, v]) for v, n in enumerate("ab")})
    wide.to_csv("w.tsv", sep="\t", index=False)
    wide.to_csv("w.csv", sep=";", decimal=",", index=False, encoding="utf-16")
    wide.to_csv("bare.csv", index=False, header=False)
    wide.to_excel("w.xlsx", index=False)
    wide.to_parquet("w.parquet")
    head = "@relation 'w: -C -2'\n" + "".join(f"@attribute {n} numeric\n" for n in wide) + "@data\n"
    rows = wide.to_csv(index=False, header=False, na_rep="?").split()
    thin = ["{" + ",".join(f"{j} {v}" for j, v in enumerate(r.split(","))) + "}" for r in rows]
    Path("w.arff").write_text(head + "\n".join(rows))
    Path("thin.arff").write_text(head + "\n".join(thin))
    savemat("w.mat", {"data": X, "target": Y.T})
    dump_svmlight_file(X, np.maximum(Y, 0), "w.svm", multilabel=True, zero_based=False)
    lines = Path("w.svm").read_text().splitlines()
    Path("w.svm").write_text("\n".join(lines[:40] + ["?" + line for line in lines[40:]]))
    expected = recommended_classifier().fit(X, Y).decision_function(X)
    files = dict.fromkeys(["w.tsv", "w.csv", "w.xlsx", "w.parquet"], "a,b")
    files |= dict.fromkeys(["w.arff", "thin.arff", "w.mat", "w.svm"])
    for name, labels in (files | {"t.csv": "tags", "bare.csv": "4,5"}).items():
        np.testing.assert_allclose(classify(name, labels).scores, expected, atol=1e-8, err_msg=name)


def test_the_output_and_the_summary(run):
    said = run("classify t.csv --labels tags --out o.csv")
    first, table = Path("o.csv").read_bytes(), pd.read_csv("o.csv").fillna("")
    assert list(table) == [
        "row",
        "tags",
        "source",
        "score_a",
        "score_b",
        "far",
        "confidence",
        "check",
    ]
    assert list(table.source) == ["given"] * 40 + ["predicted"] * 80
    assert list(table.tags[:40]) == TAGS[:40]
    assert f1_score(TRUTH[40:, 0], table.tags[40:].str.contains("a")) > 0.85
    assert f"{(table.tags[40:] == '-').sum()} got no tag" in said
    assert re.search(r"logistic regression .*\+/-.*\n  label frequency", said)
    assert min(map(int, said.splitlines()[-2].split(","))) >= 40
    assert run("classify t.csv --labels tags --out o.csv") == said
    assert Path("o.csv").read_bytes() == first


@pytest.mark.filterwarnings("ignore:The metric is undefined")
def test_the_estimate_is_that_of_a_plain_cross_validation():
    noisy = X + np.random.default_rng(1).normal(size=X.shape) * 3
    pd.DataFrame(noisy, columns=list("xyz")).assign(tags=TAGS).to_csv("t.csv", index=False)
    folds = LabeledKFold(10)
    scores = cross_val_score(recommended_classifier(), noisy, Y, cv=folds)
    ranked = [(Y[test].sum(axis=1) == 1).sum() for _, test in folds.split(X, Y)]
    scores = np.nan_to_num(scores)  # a fold with no row to rank has no weight
    found = classify("t.csv", "tags").estimate.loc["recommended", "average precision"]
    assert found == pytest.approx(np.average(scores, weights=ranked)) and found < 1


@pytest.mark.parametrize("method", ["recommended", *CLASSIFIERS])
def test_an_empty_label_is_named_and_every_score_is_finite(run, method):
    Path("e.csv").write_text("x,A,B\n0.1,1,0\n0.9,0,0\n0.2,1,0\n0.3,,\n")
    said = run(f"classify e.csv --labels A,B --out o.csv --method {method}")
    assert re.search("no example.*'B'", said)
    assert np.isfinite(pd.read_csv("o.csv").filter(like="score_").to_numpy()).all()


def mixed():
    words = np.where(TRUTH[:, 0], "the ball went in goal", "the vote was lost again")
    frame = FRAME.assign(colour=np.where(TRUTH[:, 1], "red", "blue"), tags=TAGS)
    frame["note"] = [f"{text} w{k}" for k, text in enumerate(words)]
    frame.loc[[3, 50], "z"] = np.nan
    frame.insert(0, "id", [f"k{k}" for k in range(120)])
    return frame


@pytest.mark.parametrize("method", ["recommended", *CLASSIFIERS])
def test_a_saved_model_matches_columns_by_name(method):
    mixed().to_csv("m.csv", index=False)
    result = classify("m.csv", "tags", method=method)
    for line in ("text in 'note'", "beside the text.*'(colour|y)'", "Only copied.*'z'", "ID.*'id'"):
        assert re.search(line, str(result))
    result.save("model")
    new = mixed().drop(columns="tags").iloc[50:53, ::-1].rename(columns=str.upper)
    new.assign(extra=1).to_csv("new.csv", index=False)
    again = predict("model", "new.csv")
    assert list(again.table.id) == ["k50", "k51", "k52"]
    whole = predict("model", "m.csv").scores
    assert np.mean((whole > 0) == (predict(result, "m.csv").scores > 0)) > 0.95
    np.testing.assert_allclose(again.scores, whole[50:53], atol=1e-8)
    assert not skops.io.get_untrusted_types(file="model")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda header: header.update(format_version=99), "version 99.*Upgrade"),
        (lambda header: header["steps"][0].__setitem__(0, "os.system"), "not a model"),
        (lambda header: header["steps"][-1][1].update(gain=9), "no longer gives the scores"),
    ],
)
def test_a_newer_or_altered_model_is_refused(run, edit, message):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile("m", "w") as new:
        edit(header := json.loads(old.read("mlssl.json")))
        for name in old.namelist():
            new.writestr(name, json.dumps(header) if name == "mlssl.json" else old.read(name))
    assert re.search(message, run("predict m t.csv --out o.csv", 2))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("classify t.csv --out o.csv", "Give --labels"),
        ("classify t.csv --labels tags --out ./t.csv", "would overwrite"),
        ("classify t.csv --labels tags --out o.csv --save o.csv", "would overwrite"),
        ("classify w.arff --out o.csv --save w.xml", "--save w.xml would overwrite"),
        ("classify t.csv --labels tags --out o.xls", "the output is CSV"),
        ("classify t.csv --labels tags --ignore x,y,z --out o.csv", "no features"),
        ("classify p.csv --labels a,b --out o.csv", "line 3: .*'b'.*--partial"),
        ("predict t.csv t.csv --out o.csv", "not a model"),
        ("predict v1 t.csv --out o.csv", "lacks: 'colour', 'note'"),
        ("cluster t.csv --method fcm --out o.csv", "--clusters"),
        ("cluster t.csv --method ca --classes tags --out o.csv", "cannot use pairs"),
        ("cluster nothing.csv --out o.csv", "no such file"),
    ],
)
def test_bad_requests_exit_with_2_and_write_nothing(run, line, message):
    Path("p.csv").write_text("x,a,b\n0.5,1,0\n1.5,1,\n")
    write_mulan()
    Path("v1").write_bytes(VERSION_1.read_bytes())
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert re.search(message, run(line, 2))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("stop", "status", "message"),
    [
        (lambda: signal.default_int_handler(signal.SIGINT, None), 130, "interrupted"),
        (lambda: signal.raise_signal(signal.SIGTERM), 143, "interrupted"),
        (lambda: np.empty(2**59), 1, "out of memory"),
    ],
    ids=["Ctrl-C", "SIGTERM", "memory"],
)
def test_an_interrupt_leaves_the_old_files(run, monkeypatch, stop, status, message):
    def interrupted(self, path):
        Path(path).write_text("half")
        stop()

    monkeypatch.setattr(_model.Model, "save", interrupted)
    run("classify t.csv --labels tags --out o.csv --method logistic")
    old = Path("o.csv").read_text()
    assert message in run("classify t.csv --labels tags --out o.csv --save m", status)
    assert sorted(path.name for path in Path().iterdir()) == ["o.csv", "t.csv"]
    assert Path("o.csv").read_text() == old


def test_a_workbook_keeps_accents_and_text_as_text(run):
    ids = ["=1+1", "#N/A", "007", "a\x07b", *(f"k{k}" for k in range(116))]
    tags = [t.replace("a", "=café") for t in TAGS]
    FRAME.assign(id=ids, tags=tags).to_csv("t.csv", index=False)
    run("classify t.csv --labels tags --out o.xlsx")
    sheet = openpyxl.load_workbook("o.xlsx").active
    assert [cell.value for cell in sheet["B"][:5]] == ["id", *ids[:3], "a\ufffdb"]
    assert [cell.value for cell in sheet["C"][1:41]] == tags[:40]
    kinds = [{cell.data_type for cell in column[1:]} for column in sheet.columns]
    assert kinds == [{kind} for kind in "nsssnnbns"]


TRICKY = ["a", "b", "a b", "a, b", "a;b", "a|b", "=a", "'=a", "-", "?", "NA", "1", "2", "yes", "x"]
TRICKY += ["[a]", '"a"', "(a", "b)", "a/b", "猫", "#a", "{}", "c\x07"]


@pytest.mark.parametrize("out", ["o.csv", "o.xlsx"])
@given(st.lists(st.sets(st.sampled_from(TRICKY), max_size=2), min_size=1, max_size=4).filter(any))
@settings(max_examples=60, suppress_health_check=list(HealthCheck))
def test_any_output_reads_back_as_the_same_labels(out, rows):
    names = sorted(set().union(*rows))
    marks = np.array([[int(name in row) for name in names] for row in rows])
    table = {"row": range(len(rows)), "tags": _output.tag_cells(marks, names), "source": "given"}
    table |= {f"score_{name}": 0.5 for name in names}
    _output.write_table(pd.DataFrame(table), out)
    again = read_dataset(out, "tags")
    assert (again.label_names, again.Y.tolist()) == (names, marks.tolist())


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("4.321,50|12,25|900", "4.500", 4500),
        ("4.321,50|12,25|900", "4,500", 4.5),
        ("4.321,50|12,25|900", "4.5", 4.5),
        ("4,321.50|12.25|900", "4,500", 4500),
        ("13/01/1970|14/01/1970|20/02/1970", "01/02/1970", 31),
        ("01/13/1970|01/14/1970|02/20/1970", "01/02/1970", 1),
        ("1 kg|2 kg|5 kg", "3", 3),
        ("1 kg|2 kg|5 kg", "3 g", "not in the unit that the model learned from .kg"),
        ("1.5 M|2 M|5 M", "900", "not in the unit"),
        ("900|800|20", "1.2 M", "not in the unit"),
        ("[0.5 1]|[2.5 1]|[1.5 3]", "[7.5 2]", 7.5),
    ],
)
def test_a_model_reads_new_rows_as_it_read_its_own(before, after, expected):
    rows = (f"{cell}\t{tag}\n" for cell, tag in zip(before.split("|"), "aba", strict=True))
    Path("a.tsv").write_text("v\ttags\n" + "".join(rows))
    Path("b.csv").write_text(f'id,v\nk,"{after}"\n')
    classify("a.tsv", "tags", method="logistic").save("m")
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=f"b.csv, line 2: .*{expected}"):
            predict("m", "b.csv")
    else:
        assert predict("m", "b.csv").data.X[0, 0] == expected


def test_a_model_remembers_the_encoding_that_it_was_given():
    FRAME.assign(x=np.where(TRUTH[:, 0], "дом", "лес"), tags=TAGS).to_csv(
        "r.csv", index=False, encoding="cp1251"
    )
    classify("r.csv", "tags", encoding="cp1251").save("m")
    assert predict("m", "r.csv").data.categories == {2: ["дом", "лес"]}


@pytest.mark.parametrize(
    "words",
    [("केला", "किला", " "), ("ปลา", "ทะเล", ""), ("ភ្នំ", "ត្រី", ""), ("கடல்", "கூடல்", " ")],
    ids=["Hindi", "Thai", "Khmer", "Tamil"],
)
def test_text_with_vowel_signs_or_no_spaces_is_learned(words):
    *telling, space = words
    filler = np.random.default_rng(0).choice(
        [w[0] + v[-1] + w[0] for w in telling for v in telling], (120, 6)
    )
    texts = [
        space.join([*row[:3], telling[y], *row[3:]])
        for row, y in zip(filler, TRUTH[:, 0], strict=True)
    ]
    pd.DataFrame({"text": texts}).assign(y=pd.Series(Y[:40, 0])).to_csv("h.csv", index=False)
    assert (classify("h.csv", "y").predicted[:, 0] == TRUTH[:, 0]).mean() > 0.95


def test_format_version_1_still_cuts_words_as_it_did():
    assert _columns._terms("केला ปลา", "letters") == ["क", "ल", "ปลา"]
    assert _columns._terms("केला ปลา", "words") == ["केला", "ปล", "ลา", "ปลา"]


def test_clusters_with_no_row_get_a_warning(run):
    Path("same.csv").write_text("x,y\n" + "1.5,2.5\n" * 10)
    said = run("cluster same.csv --clusters 3 --out o.csv")
    assert "Found 1 cluster, of 10 rows" in said and "Warning: 2 of the 3 clusters got no" in said


def test_text_stays_text_in_the_table_and_the_report(run):
    tags = [t.replace("a", "=1+$\\x$ 猫🙂").replace("b", "<script>alert(1)</script>") for t in TAGS]
    FRAME.assign(id=[f"@k{k}" for k in range(120)], tags=tags).to_csv("t.csv", index=False)
    said = run("classify t.csv --labels tags --out o.csv --report r.html")
    cells = [c for row in csv.reader(Path("o.csv").read_text("utf-8").splitlines()) for c in row]
    assert "'@k0" in cells and not any(cell.startswith(("=", "@")) for cell in cells)
    page = Path("r.html").read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and "<th>=1+$\\x$ 猫🙂</th>" in page
    value, spread = re.search(r"recommended +(\S+) \+/- (\S+)", said).groups()
    assert f"<th>recommended</th>\n<td>{value} ± {spread}" in page
    assert re.search("</h1>\n<p[^>]*>(.*)</p>", page)[1] == re.search("The predictions.*", said)[0]
    assert not re.search(r'(src|href)="(?!data:)|\{glue|```|Exercise|Warning', page)


@pytest.mark.parametrize("method", ["recommended", *CLUSTERERS])
def test_clusters_follow_a_class_column(method):
    side = TRUTH[:, 0]
    frame = pd.DataFrame({"x": X[:, 0], "y": X[:, 0] + X[:, 2] / 2})
    pairs = method not in ("ca", "fcm")
    frame.assign(**({"c": pd.Series(side[:12])} if pairs else {})).to_csv("c.csv", index=False)
    result = cluster("c.csv", classes="c" if pairs else None, clusters=2, method=method)
    assert adjusted_rand_score(side, result.table.cluster) > 0.9
    assert result.pairs.size == 66 * pairs
    np.testing.assert_allclose(result.table.filter(like="membership_").sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("labels", "features"), [(None, "xyz"), ("w.xml", "xyz"), ("a", "xyz"), ("z", "xy")]
)
def test_a_files_own_labels_take_no_part_in_clustering(labels, features):
    write_mulan()
    data = cluster("w.arff", labels=labels, clusters=2).data
    assert data.feature_names == list(features) and len(set(data.notes)) == len(data.notes)


@pytest.mark.parametrize(
    ("data", "pairs"), [("cp1251", "cp1251"), ("cp1251", "utf-8"), ("utf-16", "cp1252")]
)
def test_the_encoding_of_the_data_serves_for_pairs_that_are_not_unicode(data, pairs):
    name = "дом" if data == "cp1251" else "café"
    FRAME.assign(id=[f"{name}{k}" for k in range(120)]).to_csv("t.csv", index=False, encoding=data)
    Path("p.csv").write_text(f"{name}1,{name}2,must\n", encoding=pairs)
    assert cluster("t.csv", "p.csv", clusters=2, encoding=data).pairs.must_link.tolist() == [[1, 2]]


def test_cluster_lists_the_pairs_that_it_broke(run):
    Path("p.csv").write_text("1,2,must\n2,3,must\n1,3,cannot\n")
    line = "cluster t.csv --ignore tags --constraints p.csv --index-base 1 --out o.csv"
    said = run(line + " --report r.html")
    table = pd.read_csv("o.csv", index_col="row")
    broken = re.findall(r"(must|cannot)-link: (\d+) and (\d+)", said)
    assert broken and "counted from 1" in said and f"Found {table.cluster.nunique()} cl" in said
    for kind, i, j in broken:
        assert (table.cluster[int(i)] == table.cluster[int(j)]) == (kind == "cannot")
    assert f"Could not honour {len(broken)} of 3" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize("kind", ["rotated", "CMYK", "L", "P", "I;16", "alpha", "strokes"])
def test_a_photograph_is_segmented_as_a_viewer_shows_it(run, kind):
    pixels = np.full((30, 40, 3), (20, 40, 120), dtype=np.uint8)
    pixels[:, 25:] = 250, 200, 90
    image, name, flags = Image.fromarray(pixels), "in.png", ""
    if kind == "rotated":
        (exif := Image.Exif())[274] = 6
        image.rotate(90, expand=True).save(name := "in.JPG", "JPEG", exif=exif, subsampling=0)
    elif kind == "I;16":
        Image.fromarray(pixels[..., 0].astype(np.uint16) * 200).save(name)
    elif kind == "alpha":
        alpha = np.where(np.arange(30)[:, None] < 2, 0, 255) * np.ones(40)
        Image.fromarray(np.dstack([pixels, alpha.astype(np.uint8)])).save(name)
    elif kind == "strokes":
        strokes = np.zeros((30, 40, 4), dtype=np.uint8)
        strokes[3:28, 5], strokes[3:28, 35] = (255, 0, 0, 255), (0, 0, 0, 255)
        Image.fromarray(strokes).save("s.png")
        image.save(name)
        flags = "--constraints s.png --report r.html"
    else:
        image.convert(kind).save(name := "in.tiff")
    run(f"cluster {name} --out o.png {flags}")
    with Image.open("o.png") as out:
        labels, seen = np.asarray(out), np.asarray(out.convert("RGBA"))[..., 3]
    assert labels.shape == (30, 40)
    assert not set(labels[3:, :22].ravel()) & set(labels[3:, 28:].ravel())
    assert (seen[:2] == 0).all() == (kind == "alpha") and seen[2:].all()


def test_help_loads_no_numerical_library():
    code = "import sys, mlssl_lib.cli as c; c._parser(); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_small_table_waits_for_no_compiling(tmp_path):
    table = load_wine(as_frame=True).frame
    table.assign(target=table.target.map("grape {}".format)[::12]).to_csv(tmp_path / "w.csv")
    code = """from mlssl_lib.cli import main
assert not main("classify w.csv --labels target --method imlcu --out o.csv".split())
assert not main("cluster w.csv --classes target --method scapc --out o.csv".split())"""
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "empty")}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=cold, check=True)
    assert not list((tmp_path / "empty").rglob("*.nbc"))
