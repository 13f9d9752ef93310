"""What every chapter must have, and what its plain copy must not."""

import re

import nbformat
import pytest

from mlssl_book.book import Book
from mlssl_book.chapters.copies import CONTENTS, numbered_names
from mlssl_book.chapters.myst import labels, plain
from mlssl_book.chapters.run import is_slide
from mlssl_lib.cli import main

BOOK = Book()
NAMES = numbered_names(BOOK)
each_chapter = pytest.mark.parametrize("path", BOOK.chapters(), ids=lambda path: path.stem)


def prose(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def test_every_page_is_in_the_contents():
    assert BOOK.unlisted() == []  # or a link to it would quietly become text
    assert set(BOOK.chapters()) == set((BOOK.root / "notebooks").glob("*.ipynb"))


@each_chapter
def test_a_chapter_has_settings_folded_solutions_and_described_figures(path):
    notebook = nbformat.read(path, 4)
    text, code = prose(notebook), [cell for cell in notebook.cells if cell.cell_type == "code"]
    exercises = re.findall(r"```\{exercise\}.*\n:label: (\S+)", text)
    assert exercises == re.findall(r"```\{solution-start\} (\S+)\n:class: dropdown", text)
    assert sum("parameters" in cell.metadata.get("tags", []) for cell in code) == 1
    assert not any(cell.outputs for cell in code)
    for cell in code:
        if "explore(" in cell.source or "plt.show()" in cell.source:
            assert cell.metadata.mystnb.figure.caption and cell.metadata.mystnb.image.alt


@each_chapter
def test_a_slide_has_a_title_and_at_most_three_points(path):
    slides = [cell for cell in nbformat.read(path, 4).cells if is_slide(cell)]
    assert 12 <= len(slides) + 2 <= 20  # the title and a question are added
    for slide in slides:
        assert slide.cell_type == "raw" and re.match(r"## \S.*\n", slide.source), slide.source
        assert len(re.findall(r"^ *(?:[-*]|\d\.) ", slide.source, flags=re.M)) <= 3, slide.source


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copies")
    assert main(["notebooks", str(folder)]) == 0
    return folder


@each_chapter
def test_a_plain_copy_shows_no_raw_markup_and_no_dead_link(path, copies):
    notebook = nbformat.read(copies / NAMES[path.name], 4)
    nbformat.validate(notebook)
    text = prose(notebook)
    assert not any("![](" in cell.source for cell in notebook.cells)  # no slide
    assert not re.findall(r"\{[a-z:-]+\}`|```\{|^:::|^:\w+:|\)=$|\$\$ \(", text, flags=re.M)
    for link in re.findall(r"\]\(([\w./-]+\.(?:md|ipynb|html))[#)]", text):
        assert (copies / link).is_file()
    assert text.count("<details>") == text.count("</details>")


def test_the_contents_list_the_copies_in_the_order_of_their_names(copies):
    text = prose(nbformat.read(copies / CONTENTS, 4))
    listed = re.findall(r"^- \[.*\]\((.*)\)$", text, flags=re.M)
    assert [CONTENTS, *listed] == sorted(path.name for path in copies.iterdir())
    assert "# Glossary" in text and "# Notation" in text and "```" not in text
    assert set(re.findall(r"\]\(([^)#]+)", text)) <= set(listed)


def test_a_solution_in_a_copy_is_folded_and_holds_back_its_output(copies):
    held = []
    for path in BOOK.chapters():
        solving, wanted = False, []
        for cell in nbformat.read(path, 4).cells:
            for edge in re.findall(r"```\{solution-(start|end)\}", cell.source):
                solving = edge == "start"
            if (
                solving
                and cell.cell_type == "code"
                and "remove-cell" not in cell.metadata.get("tags", [])
            ):
                wanted.append(cell.source)
        copied = nbformat.read(copies / NAMES[path.name], 4).cells
        own = [cell for cell in copied if cell.source.startswith("%%capture\n")]
        assert [cell.source.split("\n", 2)[2] for cell in own] == wanted
        held += own
    assert held and all(cell.metadata.jupyter.source_hidden for cell in held)


def test_an_edited_copy_is_never_overwritten(tmp_path, capsys):
    main(["notebooks", str(tmp_path)])
    edited, deleted = tmp_path / NAMES["cccp.ipynb"], tmp_path / "01_tour.ipynb"
    original = deleted.read_bytes()
    edited.write_text("my notes")
    deleted.unlink()
    assert main(["notebooks", str(tmp_path)]) == 0
    assert edited.read_text() == "my notes" and deleted.read_bytes() == original
    assert re.findall(r"Kept .*?(\w+\.ipynb)", capsys.readouterr().out) == [edited.name]


def test_the_conversion_of_a_small_page():
    text = (
        "(page)=\n# Title\n\nSee {prf:ref}`t` and [the manual](../book/manual/x.md).\n\n"
        "```{prf:theorem} Big\n:label: t\n\nBy {eq}`e`:\n\n$$\na\n= b\n$$ (e)\n```"
    )
    names = labels(nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)]), 3)
    assert plain(text, names, None) == (
        "# Title\n\nSee Theorem 3.1 and the manual.\n\n"
        "> **Theorem 3.1 (Big)**\n>\n> By (3.1):\n>\n> $$a = b \\tag{3.1}$$"
    )
