"""Write a reveal.js deck for each executed chapter, in a folder that needs no network."""

import re
import shutil
from collections.abc import Mapping
from html import escape
from importlib.util import find_spec
from pathlib import Path

from mlssl_book._html import markdown, mathjax
from mlssl_book.book import Book
from mlssl_book.chapters.citations import Citations
from mlssl_book.chapters.copies import book_labels, resolver
from mlssl_book.chapters.myst import plain
from mlssl_book.chapters.quoted import quoted_in
from mlssl_book.chapters.run import is_slide, read_notebook
from mlssl_book.quizzes.questions import chapter_quiz
from mlssl_book.slides._slides import Slide, slides
from mlssl_lib._utils.files import SOURCES

#: The decks' folder in the site.
FOLDER = "slides"

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
"""
_STYLES = ("reveal.css", "book.css", "playground.css", "deck.css")
_SCRIPTS = ("reveal.js", "notes.js", "playgrounds.js", "deck.js", "mathjax.js")


def write_decks(book: Book, executed: Mapping[Path, Path], folder: Path) -> list[Path]:
    """Write the decks of the `executed` chapters and their index, and return the decks' paths."""
    _write_assets(folder / "assets")
    names, numbers = book_labels(book), book.chapters()
    citations, links = Citations(book.root / "book" / "references.bib"), []
    title = book.config()["title"]
    for source, path in executed.items():
        deck = _deck(book, source, path, names, citations)
        page = _HEAD.format(title=escape(deck[0].title))
        page += "".join(f'<link rel="stylesheet" href="assets/{name}">\n' for name in _STYLES)
        page += "".join(f'<script defer src="assets/{name}"></script>\n' for name in _SCRIPTS)
        sections = "\n".join(slide.html() for slide in deck)
        page += f'<div class="reveal"><div class="slides">\n{sections}\n</div></div>\n</html>\n'
        (folder / f"{source.stem}.html").write_text(page, encoding="utf-8")
        link = f'<a href="{source.stem}.html">{markdown().renderInline(deck[0].title)}</a>'
        links.append(f'<li value="{numbers[source] or ""}">{link}, {len(deck)} slides</li>\n')
    index = _HEAD.format(title="Slides") + '<link rel="stylesheet" href="assets/deck.css">\n'
    index += (
        f"<main><h1>{escape(title)}: slides</h1>\n<ol>\n{''.join(links)}</ol></main>\n</html>\n"
    )
    (folder / "index.html").write_text(index, encoding="utf-8")
    return [folder / f"{source.stem}.html" for source in executed]


def _deck(
    book: Book, source: Path, executed: Path, names: dict[str, str], citations: Citations
) -> list[Slide]:
    notebook = read_notebook(executed, slides=True)
    resolve = resolver(citations, quoted_in(notebook))

    def unlinked(text: str) -> str:
        return re.sub(r"\[([^\[\]]+)\]\([\w./#:-]+\)", r"\1", plain(text, names, resolve))

    title, number = book.config()["title"], book.chapters()[source]
    question = next((q for q in chapter_quiz(book, source) if not q.numeric), None)
    try:
        return slides(
            notebook, unlinked, f"{title}, chapter {number}" if number else title, question
        )
    except KeyError as error:
        raise ValueError(
            f"{source.name} refers to {error}, which is no label, citation or quoted number."
        ) from None
    except ValueError as error:
        raise ValueError(f"In {source.name}, {error}") from None


def has_slides(source: Path) -> bool:
    return any(map(is_slide, read_notebook(source, slides=True).cells))


def _write_assets(folder: Path) -> None:
    from mlssl_lib.plotting import page_script  # slow to import

    package = find_spec("sphinx_revealjs")  # found and not imported, as that would import Sphinx
    assert package and package.origin
    reveal, static = Path(package.origin).parent / "_static/revealjs", SOURCES / "book" / "_static"
    folder.mkdir(parents=True, exist_ok=True)
    for source in (
        *(reveal / name for name in ("dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")),
        *(static / name for name in ("book.css", "playground/playground.css")),
        *(static / "slides").iterdir(),
    ):
        shutil.copyfile(source, folder / source.name)
    shutil.copyfile(mathjax(), folder / "mathjax.js")
    (folder / "playgrounds.js").write_text(page_script(), encoding="utf-8")
