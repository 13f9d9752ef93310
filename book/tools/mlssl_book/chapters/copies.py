"""Copies of the chapters that read well and run in plain JupyterLab."""

import ast
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mlssl_book.book import Book
from mlssl_book.chapters.citations import Citations
from mlssl_book.chapters.dropped import dropped_labels, dropped_pages, unlink
from mlssl_book.chapters.myst import Resolver, labels, plain, relink
from mlssl_book.chapters.quoted import Quoted, recorded_values
from mlssl_book.chapters.run import read_notebook
from mlssl_book.quizzes.questions import chapter_quiz, for_the_copy
from mlssl_lib._utils.files import atomic_path

CONTENTS = "00_contents.ipynb"
_NOTICE = (
    "*Choose Run All Cells to draw the figures. Numbers in the text are from the book's own run, "
    "and do not follow your changes. Drawing code and solutions are folded: click to open them.*"
)
# Jupyter unfolds a cell's output whenever the cell is run, so a solution's must be held back.
_HOLD_OUTPUT = "%%capture\n# To see what this solution shows, delete the line above.\n"
_INSTALL = """\
# On Colab, or anywhere else without mlssl, install it first.
from importlib.metadata import distributions
from importlib.util import find_spec

if find_spec("mlssl_lib") is None:
    # Colab's kernel cannot restart if these are replaced, so they are held where they are.
    held = ("ipython", "ipykernel", "ipywidgets")
    pins = " ".join(f"{n}=={d.version}" for n in held for d in list(distributions(name=n))[:1])
    %pip install -q "git+REPOSITORY" {pins}"""
_SOLUTION_EDGE = re.compile(r"(```\{solution-(?:start|end)\}.*?```)", re.S)
_FOLDED_TAGS = {"hide-input", "remove-input", "hide-cell", "remove-cell"}


def copy_chapters(book: Book, folder: Path) -> tuple[list[Path], list[Path]]:
    """Write numbered copies and their contents into `folder`.

    Return the files that are now current, and those that were kept because they differ.
    """
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Give a folder.")
    current: list[Path] = []
    kept: list[Path] = []
    files = numbered_names(book)
    links = files | {
        f"../book/{page}.md": f"{CONTENTS}#{page.capitalize()}" for page in ("glossary", "notation")
    }
    copies = plain_chapters(book, recorded_values(book), links)
    texts = {CONTENTS: _as_text(_contents(book))}
    texts |= {files[source.name]: text for source, text in copies.items()}
    for name, text in texts.items():
        target = folder / name
        if not target.exists():
            with atomic_path(target) as scratch:
                scratch.write_bytes(text.encode())
        (current if target.read_bytes() == text.encode() else kept).append(target)
    return current, kept


def numbered_names(book: Book) -> dict[str, str]:
    """Map each chapter's file name to that of its copy, which sorts in reading order."""
    return {
        source.name: f"{place:02d}_{source.name}"
        for place, source in enumerate(book.chapters(), start=1)
    }


def _contents(book: Book) -> Any:
    """Return a notebook with a link to each copy, then the notation and the glossary."""
    files = numbered_names(book)
    lines = [f"# {book.config()['title']}", ""]
    for place, source in enumerate(book.chapters(), start=1):
        title = re.findall(r"^# (.+)", read_notebook(source).cells[0].source, flags=re.M)[0]
        lines.append(f"- [{place}. {title}]({files[source.name]})")
    pages = ["\n".join(lines)]
    for name in ("notation", "glossary"):
        text = (book.root / "book" / f"{name}.md").read_text(encoding="utf-8")
        text = unlink(text, dropped_pages(book))
        text = re.sub(r"^```.*\n", "", text, flags=re.M)
        text = re.sub(r"^(\S.*)\n  (?=\S)", r"**\1.** ", text, flags=re.M)  # a glossary's entry
        pages.append(relink(text, {f"../notebooks/{old}": new for old, new in files.items()}))
    return new_notebook(cells=[new_markdown_cell(page.strip()) for page in pages])


def plain_chapters(
    book: Book, quoted: Quoted, links: Mapping[str, str] | None = None
) -> dict[Path, str]:
    """Return the text of each chapter's plain copy. `links` gives new targets to its links."""
    names, dropped, copies = book_labels(book), dropped_pages(book), {}
    citations, repository = Citations(book.root / "book" / "references.bib"), book.repository()
    for source in book.chapters():
        notebook = read_notebook(source)
        if quiz := chapter_quiz(book, source):
            notebook.cells.append(new_markdown_cell(for_the_copy(quiz)))
        try:
            for cell in notebook.cells:
                if cell.cell_type == "markdown":
                    cell.source = relink(unlink(cell.source, dropped), links or {})
            resolve = resolver(citations, quoted.get(source.stem, {}))
            notebook.cells = _convert(notebook.cells, names, resolve, repository)
        except KeyError as error:
            raise ValueError(
                f"{source} refers to {error}, which is no known label, citation or quoted number. "
                "After changing what a chapter quotes, run `make record`."
            ) from None
        if references := citations.take_references():
            notebook.cells.append(new_markdown_cell("\n".join(["## References", "", *references])))
        copies[source] = _as_text(notebook)
    return copies


def book_labels(book: Book) -> dict[str, str]:
    """Map every label of the chapters to the text that the site shows for it."""
    names = dropped_labels(book)
    for source, number in book.chapters().items():
        names |= labels(read_notebook(source), number)
    return names


def resolver(citations: Citations, quoted: Mapping[str, str]) -> Resolver:
    """Return what spells out one chapter's citations and quoted numbers."""

    def resolve(role: str, content: str) -> str:
        if role == "glue:text":
            return quoted[content]
        return citations.cite(content, in_brackets={"cite:p": True, "cite:t": False}[role])

    return resolve


def _as_text(notebook: Any) -> str:
    for position, cell in enumerate(notebook.cells, start=1):
        cell.id = f"cell-{position:02d}"
    notebook.nbformat_minor = 5
    notebook.metadata.kernelspec = {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    }
    return nbformat.writes(notebook) + "\n"


def _convert(
    sources: list[Any], names: dict[str, str], resolve: Resolver, repository: str
) -> list[Any]:
    cells, in_solution = [], False
    for cell in sources:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            # A solution may open or close in the middle of a cell.
            for piece in _SOLUTION_EDGE.split(cell.source):
                if piece.startswith("```{solution-"):
                    in_solution = piece.startswith("```{solution-start}")
                elif text := plain(piece, names, resolve):
                    folded = f"<details><summary>Solution</summary>\n\n{text}\n\n</details>"
                    cells.append(new_markdown_cell(folded if in_solution else text))
            continue
        if not any(earlier.cell_type == "code" for earlier in cells):
            cells += [new_markdown_cell(_NOTICE), *_install_cell(repository)]
        if code := _without_quotes(cell.source) if "remove-cell" in tags else cell.source:
            metadata: dict[str, Any] = {"tags": ["parameters"]} if "parameters" in tags else {}
            if in_solution or _FOLDED_TAGS.intersection(tags):
                metadata["jupyter"] = {"source_hidden": True}
            if in_solution and "remove-cell" not in tags:
                code = _HOLD_OUTPUT + code
            cells.append(new_code_cell(code, metadata=metadata))
        if figure := cell.metadata.get("mystnb", {}).get("figure"):
            caption = plain(figure["caption"], names, resolve)
            cells.append(new_markdown_cell(f"**{names[figure['name']]}.** {caption}"))
    return cells


def _without_quotes(code: str) -> str:
    """Drop from a hidden cell what serves only the book's build. Its calls of `claim` stay."""
    lines = code.splitlines()
    for statement in reversed(ast.parse(code).body):
        if isinstance(statement, ast.Assert) or ast.unparse(statement).startswith("quote("):
            del lines[statement.lineno - 1 : statement.end_lineno]
    return "\n".join(lines).strip() if ast.parse("\n".join(lines)).body else ""


def _install_cell(repository: str) -> list[Any]:
    return [new_code_cell(_INSTALL.replace("REPOSITORY", repository))] if repository else []
