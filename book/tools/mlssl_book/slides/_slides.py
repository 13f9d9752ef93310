"""A chapter's slides: those written in its cells, a title before them, and a question."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any

from mlssl_book._html import markdown
from mlssl_book.chapters.run import is_slide
from mlssl_book.quizzes.questions import Question, as_html, as_markdown
from mlssl_book.slides._exhibits import Exhibit, exhibits, render

_BY_NAME = re.compile(r"^!\[\]\((.*)\)[ \t]*$", re.M)
_AIMS = re.compile(r"^> \*\*In this chapter\*\*\n(?:>.*\n?)*", re.M)
_HINTS = (
    '<p class="hints">→ steps on, S opens the notes, and Esc shows every slide. '
    '<a href="?print-pdf">Print</a></p>'
)


@dataclass
class Slide:
    """`figure` and `steps` are HTML, and the steps come one at a time. `notes` are Markdown."""

    title: str
    layout: str = "steps"
    steps: list[str] = field(default_factory=list)
    notes: str = ""
    figure: str = ""

    def html(self) -> str:
        at_once = {"title": len(self.steps)}.get(self.layout, 0 if self.figure else 1)
        content = "".join(
            f'<div class="step{" fragment" * (place >= at_once)}">{step}</div>'
            for place, step in enumerate(self.steps)
        )
        if self.figure:
            content = f'{self.figure}<div class="side">{content}</div>'
        heading = "h1" if self.layout == "title" else "h2"
        return (
            f'<section class="{self.layout}"><{heading}>{markdown().renderInline(self.title)}'
            f'</{heading}><div class="room"><div class="content">{content}</div></div>'
            f'<aside class="notes">{render(self.notes)}</aside></section>'
        )


def slides(
    notebook: Any, plain: Callable[[str], str], byline: str, question: Question | None
) -> list[Slide]:
    """Return an executed chapter's deck. `plain` turns MyST into Markdown.

    A slide's notes are the prose since the slide before, or that slide's notes if there is none.
    """
    named, written = exhibits(notebook, plain), []
    passages = [""]
    for cell in notebook.cells:
        if is_slide(cell):
            written.append(cell.source.strip())
            passages.append("")
        elif cell.cell_type == "markdown":
            passages[-1] += f"{cell.source}\n\n"
    passages = [plain(passage.partition("## Exercises")[0]) for passage in passages]

    prose = "\n\n".join(passages)
    title, aims = re.search(r"^# (.+)", prose, flags=re.M), _AIMS.search(prose)
    about = re.sub(r"(?m)^> ?", "", aims[0]).split("\n\n")[1:] if aims else []
    steps = [f'<p class="byline">{escape(byline)}</p>', render("".join(about[:1])), _HINTS]
    deck = [Slide(title[1] if title else byline, "title", steps, "\n\n".join(about))]
    for source, passage in zip(written, passages, strict=False):
        deck.append(_slide(source, named, plain))
        deck[-1].notes = _AIMS.sub("", passage).strip() or deck[-2].notes
    if written:
        deck[-1].notes += f"\n\n{passages[-1]}"
    if question:  # before the last slide, which sums up
        deck.insert(max(len(written), 1), _question_slide(question))
    return deck


def _slide(source: str, named: Mapping[str, Exhibit], plain: Callable[[str], str]) -> Slide:
    heading, _, body = source.partition("\n")
    if not re.match(r"#+ \S", heading):
        raise ValueError(f"a slide must begin with its title, as '## A claim', not {heading!r}.")
    slide = Slide(plain(heading.lstrip("# ")))
    for place, part in enumerate(_BY_NAME.split(body)):
        if place % 2 == 0:
            slide.steps += map(render, _steps(plain(part)))
        elif part not in named:
            raise ValueError(
                f"the slide {slide.title!r} shows {part!r}, which the chapter does not have. "
                f"It has: {', '.join(named) or 'nothing with a name'}."
            )
        elif named[part].layout == "steps":
            slide.steps.append(named[part].html)
        elif slide.figure:
            raise ValueError(f"the slide {slide.title!r} has room for only one figure.")
        else:
            slide.figure, slide.layout = named[part].html, named[part].layout
    return slide


def _steps(text: str) -> Iterator[str]:
    """Split Markdown into its blocks, and a list into its points."""
    lines = text.splitlines()
    for token in markdown().parse(text):
        whole = token.level == 0 and not token.type.endswith("list_open")
        if token.map and (whole or (token.level == 1 and token.type == "list_item_open")):
            yield "\n".join(lines[slice(*token.map)])


def _question_slide(question: Question) -> Slide:
    notes = "Take a vote, let neighbours argue, and vote again. Then click the choices.\n\n"
    html = f'<div class="quiz">{as_html(question)}</div>'
    return Slide("A question for you", "question", [html], notes + as_markdown(question, 1)[1])
