"""The plain copy of every chapter runs with other seeds and settings from its stated ranges.

`make test-all` gives each chapter one seeded draw, and `make test` every third chapter.
MLSSL_SWEEP=N tries every corner of the ranges and N more draws, with every position of each slider.
Add `-k NAME` to sweep one chapter.
"""

import ast
import itertools
import os
import random
import re
from collections import defaultdict
from functools import cache

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

import mlssl_lib.plotting
from mlssl_book.book import Book
from mlssl_book.chapters.copies import plain_chapters
from mlssl_lib.chapter import STRICT
from mlssl_lib.datasets import load_text_set
from mlssl_lib.experiments import run_bench
from mlssl_lib.multilabel import MLkNN
from mlssl_lib.workflows import classify

BOOK = Book()
SWEEP = int(os.environ.get("MLSSL_SWEEP", "0"))
NUMBER = r"-?[\d.]+(?:e-?\d+)?"


@cache
def copies():
    blank = {source.stem: defaultdict(str) for source in BOOK.chapters()}
    return plain_chapters(BOOK, blank)


def settings_cell(path):
    cells = nbformat.read(path, 4).cells
    return next(cell.source for cell in cells if "parameters" in cell.metadata.get("tags", []))


def ranges(path):
    """The ranges that the settings cell states, in comments such as `n = 60  # 15 to 600`."""
    found = re.findall(rf"^(\w+) = .*# ({NUMBER}) to ({NUMBER})", settings_cell(path), flags=re.M)
    return {name: (ast.literal_eval(low), ast.literal_eval(high)) for name, low, high in found}


def between(low, high, rng):
    if isinstance(low, int) and isinstance(high, int):
        return rng.randint(low, high)
    value = low * (high / low) ** rng.random() if low > 0 else rng.uniform(low, high)
    return min(max(float(f"{value:.2g}"), low), high)


def cases():
    for place, path in enumerate(BOOK.chapters()):
        marks = [pytest.mark.exhaustive] * bool(place % 3 and not SWEEP)
        rng, stated = random.Random(path.stem), ranges(path)
        ends = {name: span for name, span in stated.items() if name != "seed"}
        corners = [dict(zip(ends, c, strict=True)) for c in itertools.product(*ends.values())]
        for fixed in [*corners, *[{}] * SWEEP] if SWEEP else [rng.choice([*corners, {}])]:
            drawn = {name: between(*span, rng) for name, span in stated.items()} | fixed
            name = "-".join([path.stem, *(f"{key}={value}" for key, value in drawn.items())])
            yield pytest.param(path, drawn, id=name, marks=marks)


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs a copy in this process, which saves starting a kernel and painting the figures."""

    def explore(draw, values, label, start=None, *, second=None, play=False, still=None):
        controls = [list(values), *([list(second[0])] if second else [])]
        for own, value in [(0, start), (0, still), (-1, second[2] if second else None)]:
            assert value in (None, *controls[own]) or value in map(pytest.approx, controls[own])
        positions = list(itertools.product(*controls))
        for position in positions if SWEEP else positions[-1:]:
            plt.close(draw(*position))

    def run(path, settings):
        names = {"display": print}
        for number, cell in enumerate(nbformat.reads(copies()[path], 4).cells, start=1):
            if cell.cell_type == "code" and "%pip" not in cell.source:
                code = cell.source.removeprefix("%%capture")
                exec(compile(code, f"{path.stem}, cell {number}", "exec"), names)
            if "parameters" in cell.metadata.get("tags", []):
                names |= settings

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(STRICT, raising=False)
    monkeypatch.setattr(mlssl_lib.plotting, "explore", explore)
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    with plt.rc_context():
        yield run
    plt.close("all")


@pytest.mark.parametrize("path", BOOK.chapters(), ids=lambda path: path.stem)
def test_each_number_has_a_range_and_is_refused_outside_it(path, run):
    stated = ranges(path)
    assert set(stated) == set(re.findall(rf"^(\w+) = {NUMBER}", settings_cell(path), flags=re.M))
    for name, (low, high) in stated.items():
        for value in (low - 1, high + 1):
            with pytest.raises(ValueError, match=f"{name} must be .* from {low:g} to {high:g},"):
                run(path, {name: value})


@pytest.mark.parametrize(("path", "settings"), list(cases()))
def test_a_copy_runs_with_other_settings(path, settings, run):
    run(path, settings)


def offered_sources():
    for path in BOOK.chapters():
        for comment in re.findall(r"^source = .*# (.*)", settings_cell(path), flags=re.M):
            for name in [*re.findall(r'"(.+?)"', comment), "mine.csv"]:
                marks = [pytest.mark.exhaustive] * (name != "mine.csv" and path.stem != "text_tags")
                yield pytest.param(path, name, id=f"{path.stem}-{name}", marks=marks)


@pytest.mark.parametrize(("path", "source"), list(offered_sources()))
def test_a_copy_runs_on_each_source_that_it_offers(path, source, run, encoder, request):
    if source != "mine.csv":
        request.getfixturevalue("benchmark_data")
        return run(path, {"source": source})
    desk = load_text_set("helpdesk").frame()[:150]
    desk.assign(tags=desk.tags.str.upper().str.replace("_", " ")).to_csv(source, index=False)
    run(path, {"source": source, "labels": "tags"})


def test_own_data_uses_a_readers_file_throughout(run, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    lines = ["size,colour,note,tags"]
    for i in range(90):
        size, tags = "" if i % 11 == 0 else i % 7 / 2, f"t{i % 18}; all" if i < 54 else ""
        lines.append(f"{size},{'red' if i % 2 else 'blue'},a note on topic{i % 18} no {i},{tags}")
    (tmp_path / "mine.csv").write_text("\n".join(lines))
    chapter = BOOK.root / "notebooks" / "own_data.ipynb"

    with pytest.raises(ValueError, match="Give the argument labels"):
        run(chapter, {"file": "~/mine.csv"})
    run(chapter, {"file": "~/mine.csv", "labels": "tags", "out_folder": "~/out"})

    out = capsys.readouterr().out
    assert out.count("Read 90 rows") == 2 and not re.search(r" \(?--[a-z]", out)
    assert all(re.search(rf"^t{v} +3 ", out, flags=re.M) for v in range(18))
    saved = {path.name for path in (tmp_path / "out").iterdir()}
    assert saved == {"mine-tagged.csv", "mine-model", "mine-clusters.csv"}
    assert len((tmp_path / "out" / "mine-tagged.csv").read_text().splitlines()) == 91


def test_own_data_takes_every_file_and_option_that_it_offers(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    desk = load_text_set("helpdesk").frame(np.arange(0, 150, 3))[:150]
    desk.to_csv("desk.csv", index=False)
    desk[:9].to_csv("new.csv", index=False)
    sheet = classify("desk.csv", "tags", encoder="none").questions
    sheet.assign(tags="printer").to_csv("answers.csv", index=False)
    (tmp_path / "pairs.csv").write_text("0,1,same\n2,3,different\n")
    write_photograph(tmp_path)
    options = {"answers": ["~/answers.csv"], "probabilities": True, "batch": 3, "seed": 1}
    options |= {"describe": {"printer": "It will not print."}, "encoder": "none"}
    files = {"file": "desk.csv", "labels": "tags", "new_file": "new.csv", "options": options}
    files |= {"constraints": "~/pairs.csv", "cluster_options": {"clusters": 3, "seed": 2}}
    files |= {"photograph": "~/photo.png", "strokes": "~/strokes.png"}
    run(BOOK.root / "notebooks" / "own_data.ipynb", files)
    tagged = pd.read_csv("mlssl-answers/desk-tagged.csv")
    assert "probability_printer" in tagged and (tagged.source == "answered").sum() == 10
    assert len(list(tmp_path.glob("mlssl-answers/*"))) == 5


def write_photograph(folder):
    """A picture of two halves, and a stroke in each."""
    picture = np.random.default_rng(0).uniform(0, 0.3, (48, 64, 3))
    picture[:, 32:, 0] += 0.6
    strokes = np.zeros((48, 64, 4))
    strokes[20:24, 5:15], strokes[20:24, 45:55] = (1, 0, 0, 1), (0, 0, 1, 1)
    plt.imsave(folder / "photo.png", picture)
    plt.imsave(folder / "strokes.png", strokes)


def test_segmentation_takes_a_readers_photograph(run, tmp_path):
    write_photograph(tmp_path)
    run(BOOK.root / "notebooks" / "segmentation.ipynb", {"photograph": "photo.png"})


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "path",
    [p for p in BOOK.chapters() if "results_folder" in settings_cell(p)],
    ids=lambda p: p.stem,
)
def test_a_results_chapter_takes_a_folder_with_none_of_its_runs(path, run, tmp_path):
    run(path, {"results_folder": str(tmp_path)})


@pytest.mark.parametrize("name", ["reproduction", "beyond"])
def test_a_results_chapter_draws_a_few_runs_of_a_readers_method(name, run, tmp_path, capsys):
    few = {"seed": [0, 1], "share": [0.01, 0.05], "method": ["mine"]}
    run_bench({"mine": MLkNN(3)}, ["digits"], tmp_path / "runs", only=few, jobs=1)
    run(BOOK.root / "notebooks" / f"{name}.ipynb", {"results_folder": "runs"})
    assert "multilabel: 4 runs are yours. The book's stand in" in capsys.readouterr().out
