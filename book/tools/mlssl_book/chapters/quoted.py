"""The numbers that the chapters quote, and the record of them in data/results/.

Plain Jupyter cannot put a computed value into a Markdown cell, so exported chapters carry their
numbers as text. The record lets `mlssl notebooks` write them without running the book.
"""

import ast
import base64
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlssl_book.book import Book
from mlssl_book.chapters.run import read_notebook, run_chapters
from mlssl_lib._utils.files import atomic_path

#: For each chapter's name, the text that stands for each "name:format".
Quoted = dict[str, dict[str, str]]

RECORD = Path("data", "results", "quoted.json")


def quoted_values(executed: Mapping[Path, Path]) -> Quoted:
    """Read the quoted numbers from executed chapters."""
    return {source.stem: quoted_in(read_notebook(path)) for source, path in executed.items()}


def quoted_in(notebook: Any) -> dict[str, str]:
    """Spell out each "name:format" in an executed notebook's text, if a cell quotes the name."""
    values = {
        output.metadata.scrapbook.name: output.data["application/papermill.record/text/plain"]
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if "scrapbook" in output.get("metadata", {})
    }
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type != "code")
    keys = re.findall(r"\{glue:text\}`([^`]+)`", text)
    return {key: _format(key, values) for key in keys if key.partition(":")[0] in values}


def _format(key: str, values: Mapping[str, str]) -> str:
    name, _, spec = key.partition(":")
    text = values[name]
    if spec:
        return format(int(text) if spec.endswith("d") else float(text), spec)
    return ast.literal_eval(text) if text[0] in "'\"" else text


def recorded_values(book: Book) -> Quoted:
    return json.loads((book.root / RECORD).read_text(encoding="utf-8"))["chapters"]


def record(book: Book, work: Path) -> None:
    """Run the chapters, then write the record and the cover picture. This is `make record`."""
    executed = run_chapters(book, work, {}, jobs=2)
    with atomic_path(book.root / RECORD) as scratch:
        content = {"format_version": 1, "chapters": quoted_values(executed)}
        scratch.write_text(json.dumps(content, indent=1, sort_keys=True) + "\n", encoding="utf-8")
    for cell in read_notebook(executed[book.root / "notebooks" / "tour.ipynb"]).cells:
        if cell.metadata.get("mystnb", {}).get("figure", {}).get("name") == "fig-cover":
            with atomic_path(book.root / "book" / "_static" / "cover.png") as scratch:
                scratch.write_bytes(base64.b64decode(cell.outputs[0].data["image/png"]))


if __name__ == "__main__":
    record(Book(), Path("_build", "work", "chapters").resolve())
