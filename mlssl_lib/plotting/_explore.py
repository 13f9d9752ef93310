"""One definition of a widget, in three forms: live, precomputed and still."""

import base64
import io
import os
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

#: `mlssl book` sets this variable, because the published pages have no kernel.
STATIC = "MLSSL_STATIC_WIDGETS"

_SWITCH = (
    "const box = this.closest('.frames'), frames = box.querySelectorAll('img');"
    "frames.forEach((frame, i) => { frame.hidden = i != this.value; });"
    "const text = frames[this.value].dataset.value;"
    "box.querySelector('output').textContent = text;"
    "this.setAttribute('aria-valuetext', text);"
)


def explore(
    draw: Callable[[Any], Figure], values: Iterable[Any], label: str, start: Any = None
) -> None:
    """Show a figure with a slider.

    In Jupyter the slider calls `draw` again each time it moves. In the built book it switches
    between frames drawn at build time, and the PDF shows the starting frame.

    Parameters
    ----------
    draw : callable
        Takes one of `values` and returns a matplotlib figure.
    values : iterable
        The positions of the slider: numbers or names.
    label : str
        What the slider controls, as plain text.
    start : optional
        The value shown first. By default, the first of `values`.
    """
    values = list(values)
    texts = [_text(value) for value in values]
    if not values:
        raise ValueError("explore() needs at least one value.")
    if start is not None and _text(start) not in texts:
        raise ValueError(f"start={start!r} is not one of the values: {', '.join(texts)}.")
    first = 0 if start is None else texts.index(_text(start))

    def picture(position: int) -> Image.Image:
        figure = draw(values[position])
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png", pil_kwargs={"compress_level": 0})
        plt.close(figure)
        return Image.open(buffer).convert("RGB")

    show = _show_frames if os.environ.get(STATIC) == "1" else _show_live
    show(picture, texts, label, first)


def _text(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float | np.floating) else str(value)


def _encode(image: Image.Image, kind: str) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format=kind, quality=80)
    return buffer.getvalue()


def _show_live(
    picture: Callable[[int], Image.Image], texts: list[str], label: str, first: int
) -> None:
    import ipywidgets

    slider = ipywidgets.SelectionSlider(
        options=[(text, position) for position, text in enumerate(texts)],
        value=first,
        description=label,
        continuous_update=False,
        style={"description_width": "initial"},
        layout={"width": "min(100%, 640px)"},
    )
    image = ipywidgets.Image(
        value=_encode(picture(first), "png"), format="png", layout={"width": "min(100%, 640px)"}
    )

    def redraw(change: dict[str, Any]) -> None:
        image.value = _encode(picture(change["new"]), "png")

    slider.observe(redraw, names="value")
    display(ipywidgets.VBox([slider, image]))


def _show_frames(
    picture: Callable[[int], Image.Image], texts: list[str], label: str, first: int
) -> None:
    images = [picture(position) for position in range(len(texts))]
    room = max(map(len, texts)) + 1  # or the slider would change its length as it is dragged
    label, texts = escape(label), [escape(text) for text in texts]
    frames = "".join(
        f'<img alt="{label}: {text}" data-value="{text}"{"" if position == first else " hidden"} '
        f'src="data:image/webp;base64,{base64.b64encode(_encode(image, "webp")).decode()}">'
        for position, (text, image) in enumerate(zip(texts, images, strict=True))
    )
    control = (
        f'<div class="control"><span>{label}</span>'
        f'<input type="range" min="0" max="{len(texts) - 1}" value="{first}" autocomplete="off" '
        f'aria-label="{label}" aria-valuetext="{texts[first]}" oninput="{_SWITCH}">'
        f'<output style="min-width: {room}ch">{texts[first]}</output></div>'
    )
    still = base64.b64encode(_encode(images[first], "png")).decode()
    html = f'<div class="frames mathjax_ignore">{control}{frames}</div>'
    display({"text/html": html, "image/png": still}, raw=True)
