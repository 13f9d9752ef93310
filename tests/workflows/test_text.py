"""`classify` and `predict` on free text."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

from mlssl_lib.cli import main
from mlssl_lib.datasets import load_text_set
from mlssl_lib.features import _hub, _onnx
from mlssl_lib.readers import read_descriptions
from mlssl_lib.text import TextViews, ViewRidge
from mlssl_lib.workflows import classify, cluster, predict

DATA = load_text_set("helpdesk")
NAMES = np.array(DATA.label_names)
TAGS = [";".join(NAMES[y == 1]) or "-" for y in DATA.Y]
FRAME = pd.DataFrame({"text": DATA.texts, "tags": TAGS[:60] + [None] * (len(TAGS) - 60)})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("t.csv", index=False)


def f1(result):
    order = [result.data.label_names.index(name) for name in NAMES]
    return f1_score(DATA.Y[60:], result.predicted[60:, order], average="micro")


def test_a_frame_gets_the_answers_of_the_pipeline_that_the_study_measures():
    frame = FRAME.set_axis(FRAME.index[::-1])
    before, result = frame.copy(), classify(frame, "tags", encoder=DATA.encoder)
    model = make_pipeline(TextViews(DATA.encoder, result.data.label_names), ViewRidge())
    scores = model.fit(DATA.texts, result.data.Y).decision_function(DATA.texts)
    assert np.allclose(result.scores, scores, atol=1e-5)
    assert frame.equals(before) and result.table.index.equals(frame.index)
    assert np.allclose(predict(result, frame[["text"]][-5:]).scores, scores[-5:], atol=1e-5)
    assert f1(result) > f1(classify(frame, "tags", encoder="none")) + 0.05


def test_a_saved_model_agrees_with_its_fit_and_refuses_another_encoder(encoder, run):
    run("classify t.csv --labels tags --out a.csv --save m --probabilities")
    run("predict m t.csv --out b.csv --probabilities")
    first, again = (pd.read_csv(name)[60:].drop(columns="source") for name in ("a.csv", "b.csv"))
    assert list(first) == list(again) and (first.tags == again.tags).mean() > 0.8
    assert (first.filter(like="score_") - again.filter(like="score_")).abs().mean(axis=None) < 0.05
    assert "probability_email" in first
    tokenizer, network = _onnx.files_in(encoder._find(None).folder)
    assert main(["predict", "m", "t.csv", "--out", "c.csv", f"--encoder={tokenizer.parent}"]) == 0
    Path("other/onnx").mkdir(parents=True)
    Path("other/tokenizer.json").write_bytes(tokenizer.read_bytes() + b"\n")
    Path("other/onnx/model.onnx").write_bytes(network.read_bytes()[:100])
    for choice in ("other", "none", "nobody/nothing"):
        said = run(f"predict m t.csv --out d.csv --encoder {choice}", 2)
        assert f"{encoder.model} at revision {encoder.revision_}" in said
    assert not Path("d.csv").exists()


def test_without_the_model_it_uses_the_n_grams_and_says_so(monkeypatch):
    monkeypatch.setitem(_hub.PINNED, _hub.ENGLISH, _hub.Pin("0" * 40, 90))
    result = classify("t.csv", "tags")
    assert sum("--encoder DIR" in line for line in repr(result).splitlines()) == 1
    assert np.array_equal(result.scores, classify("t.csv", "tags", encoder="none").scores)
    with pytest.raises(ValueError, match="was not downloaded"):
        classify("t.csv", "tags", encoder=_hub.ENGLISH)


def test_a_tables_other_columns_count_beside_its_text():
    size = np.random.default_rng(0).normal(size=len(FRAME))
    frame = FRAME.assign(size=size, tags=FRAME.tags + np.where(size > 0, ";big", ""))
    result = classify(frame.replace("-;big", "big"), "tags", encoder=DATA.encoder)
    assert (
        f1_score(size[60:] > 0, result.predicted[60:, result.data.label_names.index("big")]) > 0.8
    )
    assert f1(result) > 0.6


def test_a_description_brings_in_a_tag_that_no_row_has():
    frame = FRAME.assign(tags=FRAME.tags.mask(FRAME.tags.str.contains("printer", na=False)))
    result = classify(frame, "tags", encoder=DATA.encoder, describe=DATA.descriptions)
    truth = DATA.Y[:, DATA.label_names.index("printer")]
    assert f1_score(truth, result.table.tags.str.contains("printer")) > 0.6
    assert result.per_tag.verdict["printer"] == "not yet tested"


@pytest.mark.parametrize(
    "text",
    [
        "How To: It asks, say: how?\nnew: A new one\n",
        '\ufeffTag;Description\r\nhow_to;"It asks, say: how?"\r\n\r\nnew;A new one\r\n',
        "description;by;tag\nIt asks, say: how?;me;how_to\nA new one;you;new\n",
        "how_to\tIt asks, say: how?\nnew\tA new one",
        json.dumps({"how_to": "It asks, say: how?", "new": "A new one"}),
    ],
)
def test_descriptions_are_read_in_every_form(text):
    Path("d.txt").write_text(text, encoding="utf-8")
    found = read_descriptions("d.txt", ["how_to"])
    assert found == {"how_to": "It asks, say: how?", "new": "A new one"}


@pytest.mark.parametrize(
    "text, cause",
    [
        ("a: one\na: two\n", "d.txt, line 2: 'a' is described twice"),
        ("a,one,two\nb,three,four\n", "d.txt: expected two columns"),
        ('{"a": 3}', "d.txt, 'a': give a tag"),
        ('{"a": ', "d.txt: this is not valid JSON"),
    ],
)
def test_bad_descriptions_are_refused(text, cause, run):
    Path("d.txt").write_text(text)
    assert cause in run("classify t.csv --labels tags --out o.csv --describe d.txt", 2)


@pytest.mark.parametrize("method", ["imlcu", "tram", "logistic"])
def test_the_other_methods_take_text_and_are_saved(method):
    result = classify(FRAME[:120], "tags", method=method, encoder="none")
    result.save("m")
    saved, fit = (predict(model, "t.csv").scores.ravel() for model in ("m", result))
    assert np.corrcoef(saved, fit)[0, 1] > (0.9999 if method in ("mlknn", "tram", "smse") else 0.8)


def test_a_users_file_becomes_a_text_set_of_its_labeled_rows():
    data = DATA
    data.frame(np.arange(60)).assign(size=1).to_csv("mine.csv", index=False)
    own = load_text_set("mine.csv", "tags")
    assert own.texts.tolist() == data.texts[:60].tolist()
    assert np.array_equal(own.Y, data.Y[:60, [data.label_names.index(n) for n in own.label_names]])
    pd.DataFrame({"size": [1, 2, 4], "tags": list("aba")}).to_csv("plain.csv", index=False)
    with pytest.raises(ValueError, match=r"plain\.csv: no column holds free text"):
        load_text_set("plain.csv", "tags")


def test_other_languages_get_the_multilingual_encoder_or_a_warning(encoder, monkeypatch):
    texts = ["Ich habe meine Karte verloren", "Ich möchte ein Zimmer für zwei Nächte buchen"]
    texts += ["Meine Karte wurde gestern gestohlen", "Haben Sie noch ein Zimmer für uns frei?"]
    frame = pd.DataFrame({"text": texts, "tag": ["Karte", "Zimmer", "", ""]})
    monkeypatch.setitem(_hub.PINNED, _hub.MULTILINGUAL, _hub.Pin("0" * 40, 480))
    assert "knows only English" in str(classify(frame, "tag"))
    folder = encoder._find(None).folder  # stands in for the multilingual model's files
    monkeypatch.setattr(_onnx, "download", lambda *given: folder)
    assert f"{_hub.MULTILINGUAL}, as it is not all English" in str(classify(frame, "tag"))
    english = ["I have lost my card somewhere", "I would like to book a room for two nights"]
    for more in ([], english):  # the characters of a mixture would cluster it by language
        views = cluster(pd.DataFrame({"text": texts + more}), clusters=2)._model.scaler
        assert ("characters" in views.smoothers_) == (not more)
