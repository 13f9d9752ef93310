"""What a slide can take from its chapter by name: figures, tables, equations and theorems."""

import base64
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

from PIL import Image

from mlssl_book._html import markdown
from mlssl_book.chapters.myst import labelled

#: A picture of this shape or flatter goes above its points, and any other beside them.
_WIDE = 2.4


@dataclass(frozen=True)
class Exhibit:
    """`layout` is the class in deck.css of a slide that shows it."""

    html: str
    layout: str = "steps"


def render(text: str) -> str:
    """Markdown as HTML. A formula keeps its comma, and an equation shrinks without its number."""
    html = markdown().render(text)
    html = re.sub(
        r'(<span class="math inline">[^<]*</span>[.,:;]+)', r'<span class="whole">\1</span>', html
    )
    return re.sub(r" \\tag\{([\w.]+)\}\\\]", r'\\]<span class="number">(\1)</span>', html)


def exhibits(notebook: Any, plain: Callable[[str], str]) -> dict[str, Exhibit]:
    """Map each name in an executed chapter to its exhibit. `plain` turns MyST into Markdown."""
    found: dict[str, Exhibit] = {}
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            found |= {name: Exhibit(render(plain(text))) for name, text in labelled(cell.source)}
        for name, exhibit in _outputs(cell, plain):
            found.setdefault(name, exhibit)
    return found


def _outputs(cell: Any, plain: Callable[[str], str]) -> Iterator[tuple[str, Exhibit]]:
    about = cell.metadata.get("mystnb", {})
    figure, alt = about.get("figure", {}), escape(about.get("image", {}).get("alt", ""))
    table_names = [tag for tag in cell.metadata.get("tags", []) if tag.startswith("table-")]
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        html = data.get("text/html", "")
        if html.startswith('<div class="playground'):
            yield "playground", Exhibit(f"<figure>{html}</figure>", "with-playground")
        elif "name" in figure and (encoded := _picture(data)):
            width, height = Image.open(io.BytesIO(base64.b64decode(encoded))).size
            if html.startswith('<div class="frames'):
                image = html.replace('<img alt="', f'<img alt="{alt} ')
            else:
                image = f'<img alt="{alt}" src="data:image/png;base64,{encoded}">'
            caption = f'<div class="caption">{render(plain(figure.get("caption", "")))}</div>'
            layout = "with-figure wide" if width >= _WIDE * height else "with-figure"
            yield figure["name"], Exhibit(f"<figure>{image}{caption}</figure>", layout)
        elif table := re.search(r"<table.*</table>", html, flags=re.S):
            yield from ((name, Exhibit(table[0])) for name in table_names)
    # On a reader's own data, a cell may have nothing to show. The first exhibit of a name counts.
    for name in filter(None, [figure.get("name"), *table_names]):
        yield name, Exhibit("<p><em>This run of the chapter showed nothing here.</em></p>")


def _picture(data: dict[str, str]) -> str:
    """An output's picture in base 64, or a slider's first frame, or nothing."""
    frame = re.search(r'src="data:image/\w+;base64,([^"]+)', data.get("text/html", ""))
    return frame[1] if frame else data.get("image/png", "").strip()
