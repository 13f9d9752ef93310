"""The build, on a book of two tiny chapters with the real configuration."""

import io
import json
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from mlssl_book.book import Book, BuildError
from mlssl_book.chapters import run as running
from mlssl_book.chapters.run import run_chapters
from mlssl_book.site import pdf
from mlssl_book.site.build import build_site, build_slides
from mlssl_lib._utils.files import SOURCES
from mlssl_lib.cli import main


def write_chapter(book, name, *code, text="", parameters="seed = 0", slides=()):
    cells = [
        new_markdown_cell(f"# {name}\n\n{text}"),
        new_code_cell(parameters, metadata={"tags": ["parameters"]}),
    ]
    cells = cells if parameters else cells[:1]
    cells += [new_raw_cell(slide, metadata={"tags": ["slide"]}) for slide in slides]
    kernel = {"name": "python3", "display_name": "Elsewhere", "language": "python"}
    notebook = new_notebook(
        cells=cells + [new_code_cell(c) for c in code], metadata={"kernelspec": kernel}
    )
    nbformat.write(notebook, book.root / "notebooks" / f"{name}.ipynb")


def write_contents(book, *names):
    chapters = "".join(f"  - file: notebooks/{name}\n" for name in names)
    (book.root / "_toc.yml").write_text(f"format: jb-book\nroot: index\nchapters:\n{chapters}")


@pytest.fixture
def book(tmp_path):
    book = Book(tmp_path / "my book")
    for folder in ("book/_static", "notebooks", "data"):
        (book.root / folder).mkdir(parents=True)
    for name in (
        "_config.yml",
        "book/references.bib",
        "book/_static/book.css",
        "book/_static/book.js",
    ):
        shutil.copyfile(SOURCES / name, book.root / name)
    (book.root / "book/index.md").write_text("# Front\n")
    write_contents(book, "one", "two")
    write_chapter(book, "one", "print('seed is', seed)", slides=["## Only in the deck"])
    write_chapter(book, "two", "print(size)", parameters="size = 1")
    return book


def test_only_what_changed_is_rerun(book, tmp_path, capsys, monkeypatch):
    library, data = tmp_path / "library", book.root / "data" / "table.csv"
    library.mkdir()
    (library / "helper.py").write_text("x = 1")
    data.write_text("1")
    monkeypatch.setattr(running, "PACKAGE", library)
    write_chapter(book, "one", f"import sys; sys.path.append({str(library)!r}); import helper")
    write_chapter(book, "two", f"open({str(data)!r}).read()", parameters="size = 1")

    def rerun(**parameters):
        run_chapters(book, tmp_path / "work", parameters, jobs=2)
        printed = capsys.readouterr().out
        return [name for name in ("one", "two") if f"{name}.ipynb" in printed]

    running._environment.cache_clear()  # other tests' imports may have extended sys.path
    assert rerun() == ["one", "two"]
    (library / "unused.py").write_text("y = 1")
    assert rerun() == []
    with monkeypatch.context() as alias:  # the same environment, started by another name
        alias.setattr(sys, "executable", sys.executable + "3")
        running._environment.cache_clear()
        assert rerun() == []
    data.write_text("2")
    assert rerun() == ["two"]
    (library / "helper.py").write_text("x = 22")
    assert rerun() == ["one"]
    write_chapter(book, "one", "pass")
    assert rerun() == ["one"]
    assert rerun(size=3) == ["two"]
    with pytest.raises(ValueError, match="parameter called 'sise'"):
        rerun(sise=3)


def test_notebooks_run_in_this_environment_whatever_the_kernel_list_says(
    book, tmp_path, monkeypatch
):
    kernel = tmp_path / "jupyter" / "kernels" / "python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text(
        json.dumps({"argv": ["false"], "display_name": "x", "language": "R"})
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    write_contents(book, "one")
    write_chapter(book, "one", "import sys; print(sys.prefix)")
    (executed,) = run_chapters(book, tmp_path / "work", {}, jobs=1).values()
    assert nbformat.read(executed, 4).cells[-1].outputs[0].text.strip() == sys.prefix


def test_parameters_arrive_as_they_were_given(book, tmp_path):
    values = [1e-05, 2e30, 7, None, True, "no", "1e-05", "photos/😀 é.png", {"method": "imlcu"}]
    write_contents(book, "one")
    write_chapter(book, "one", "print(ascii(seed))")
    (executed,) = run_chapters(book, tmp_path / "work", {"seed": values}, jobs=1).values()
    assert nbformat.read(executed, 4).cells[-1].outputs[0].text.strip() == ascii(values)


def test_each_failure_names_its_notebook_and_cell(book, tmp_path):
    write_chapter(book, "one", "x = 1", "x / 0")
    write_chapter(book, "two", "import os; os._exit(1)")
    with pytest.raises(BuildError) as failure:
        run_chapters(book, tmp_path / "work", {"seed": 2}, jobs=2)
    assert "one.ipynb failed in cell 4:\n    x / 0\nZeroDivisionError" in str(failure.value)
    assert "two.ipynb" in str(failure.value) and "Kernel died" in str(failure.value)


def test_a_run_that_cannot_be_saved_is_a_failure_of_that_chapter(book, tmp_path):
    with pytest.raises(BuildError, match="one.ipynb could not be run: UnicodeEncodeError"):
        run_chapters(book, tmp_path / "work", {"seed": "\udcff"}, jobs=2)


def test_a_site_is_built_replaced_and_protected(book, tmp_path):
    def snapshot(folder):
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    out, work, sources = tmp_path / "site", tmp_path / "work", snapshot(book.root)
    build_site(book, out, work, {"seed": 7}, jobs=2)
    page = (out / "notebooks/one.html").read_text()
    assert "seed is 7" in page and "Show the settings" in page and "colab" not in page
    assert snapshot(book.root) == sources
    showing = [path for path, held in snapshot(out).items() if b"Only in the deck" in held]
    assert showing == [out / "slides/one.html"]

    (out / "CNAME").write_text("mine")
    before = snapshot(out)
    write_contents(book, "one")
    (book.root / "book/index.md").write_text("# Front\n\n[lost](nowhere.md)\n")
    with pytest.raises(BuildError, match="nowhere"):  # a mere warning
        build_site(book, out, work, {"seed": 7}, jobs=2)
    assert snapshot(out) == before

    labelled = "$$\nb\n$$ (eq-b)\n\n```{prf:theorem}\n:label: thm-b\nSo.\n```"
    write_chapter(book, "two", text=labelled)
    links = "See [the next](two.ipynb), {eq}`eq-b` and {prf:ref}`thm-b`."
    write_chapter(book, "one", "print('seed is', seed)", text=links)
    (book.root / "book/index.md").write_text("# Front\n\n{doc}`/notebooks/two`\n")
    config = book.root / "_config.yml"
    config.write_text(config.read_text().replace('url: ""', "url: https://github.com/example/book"))
    build_site(book, out, work, {"seed": 7}, jobs=2)
    assert not (out / "notebooks/two.html").exists() and (out / "CNAME").read_text() == "mine"
    for name in ("notebooks/one.html", "_sources/notebooks/one.ipynb"):
        text = (out / name).read_text(encoding="utf-8")
        assert "See the next, (1) of “two” and Theorem 1 of “two”." in text
    page = (out / "notebooks/one.html").read_text()
    assert (
        "colab.research.google.com/github/example/book/blob/notebooks/notebooks/one.ipynb" in page
    )
    assert "mybinder.org/v2/gh/example/book/notebooks" in page
    assert (
        "git+https://github.com/example/book" in (out / "_sources/notebooks/one.ipynb").read_text()
    )


@pytest.mark.parametrize("target", [".", "thesis.tex"])
def test_the_command_refuses_to_build_over_other_files(tmp_path, capsys, target):
    Path(tmp_path, "thesis.tex").write_text("mine")
    assert main(["book", "--out", str(tmp_path / target)]) == 2
    assert "Give --out" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_installed_chrome_is_found_off_the_path(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: None)
    monkeypatch.setattr(pdf, "launch", lambda playwright, how: io.StringIO())
    assert pdf.find_chromium() == {"channel": "chrome"}


def test_slides_run_only_their_chapters_and_spare_other_files(book, tmp_path, capsys):
    write_chapter(book, "two", "1 / 0")

    def deck(*slides):
        code = "from mlssl_lib.plotting import quote; quote(third=1 / 3)"
        text = "Why?\n\n$$\nb\n$$ (eq-b)"
        write_chapter(book, "one", code, text=text, parameters="", slides=slides)
        (path,) = build_slides(book, tmp_path / "decks", tmp_path / "work", ["one"], jobs=1)
        return path.read_text(encoding="utf-8")

    assert deck().count("<section") == 1 and "no cell tagged 'slide'" in capsys.readouterr().out
    shown, _, notes = deck("## B\n![](eq-b)\n- It is {glue:text}`third:.2f`.").rpartition("<aside")
    assert '<span class="number">(1)</span>' in shown and "<li>It is 0.33.</li>" in shown
    assert "Why?" in notes and "0 to run" in capsys.readouterr().out
    for slide, message in [
        ("## B\n![](fig-b)", "one.ipynb, the slide 'B' shows 'fig-b'.* It has: eq-b"),
        ("## B\n- {glue:text}`half:.2f`", "one.ipynb refers to 'half:.2f'"),
        ("- A point", "must begin with its title"),
    ]:
        with pytest.raises(ValueError, match=message):
            deck(slide)
    with pytest.raises(ValueError, match="No chapter is called 'three'"):
        build_slides(book, tmp_path / "decks", tmp_path / "work", ["three"], jobs=1)
    with pytest.raises(ValueError, match="did not write"):
        build_slides(book, book.root, tmp_path / "work", [], jobs=1)
