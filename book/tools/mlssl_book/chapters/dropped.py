"""The pages that a teacher has left out of the contents, and the text that stands for them."""

import re
from pathlib import Path, PurePosixPath

from mlssl_book.book import Book
from mlssl_book.chapters.myst import labels
from mlssl_book.chapters.run import read_notebook


def dropped_pages(book: Book) -> dict[str, str]:
    """Map the name of each such page, without its folder and ending, to its title."""
    return {path.stem: _title(path) for path in book.unlisted()}


def dropped_labels(book: Book) -> dict[str, str]:
    """Map each label in those chapters to words that say where it is in the whole book."""
    return {
        label: f"{name} of “{_title(path)}”"
        for path in book.unlisted()
        if path.suffix == ".ipynb"
        for label, name in labels(read_notebook(path), None).items()
    }


def page_name(target: str) -> str:
    """The name of the page that a link's target points at."""
    return "" if "://" in target else PurePosixPath(target.partition("#")[0]).stem


def unlink(text: str, pages: dict[str, str]) -> str:
    """Leave only the words of each Markdown link to one of the `pages`."""
    return re.sub(
        r"\[([^\[\]]+)\]\(([^()\s]+\.(?:ipynb|md)(?:#[^()\s]*)?)\)",
        lambda link: link[1] if page_name(link[2]) in pages else link[0],
        text,
    )


def _title(path: Path) -> str:
    if path.suffix == ".ipynb":
        cells = read_notebook(path).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    else:
        text = path.read_text(encoding="utf-8")
    title = re.search(r"^# (.+)", text, flags=re.M)
    return title[1] if title else path.stem
