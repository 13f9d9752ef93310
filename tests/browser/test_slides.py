"""The decks, all in one page so that the browser starts and typesets once, and a quiz's page."""

import re
import shutil

import nbformat
import pytest
from pypdf import PdfReader

from mlssl_book.book import Book
from mlssl_book.chapters.run import is_slide
from mlssl_book.quizzes.questions import chapter_quiz
from mlssl_book.site.pdf import print_deck

BOOK = Book()
SCREEN = {"viewport": {"width": 1280, "height": 720}}
SECTIONS = re.compile(r"<section.*</section>", re.S)

# Show every slide at once, with its folds open, and list what leaves it or is too small to read.
FAULTS = r"""() => {
    const slides = [...document.querySelectorAll('.slides section')];
    slides.forEach(slide => { slide.hidden = false; slide.style.display = 'block'; });
    document.querySelectorAll('details').forEach(fold => { fold.open = true; });
    return slides.flatMap(slide => {
        const [title, content] = [slide.firstElementChild, slide.querySelector('.content')];
        const edge = slide.getBoundingClientRect();
        const outside = [...content.querySelectorAll('p, li, pre, table, img, svg, .playground')]
            .map(node => node.getBoundingClientRect())
            .some(b => b.width && (b.bottom > edge.top + 720 || b.right > edge.left + 1280));
        const words = slide.cloneNode(true);
        words.querySelectorAll('pre, code, mjx-container').forEach(node => node.remove());
        return [
            (outside || title.scrollWidth > title.clientWidth) && 'overflows',
            (+content.style.zoom || 1) < 0.8 && `shrunk to ${content.style.zoom}`,
            !content.textContent.trim() && 'empty',
            !slide.querySelector('.notes').textContent.trim() && 'no notes',
            slide.querySelector('[data-mjx-error], svg [fill=red]') && 'bad mathematics',
            words.textContent.match(/.{0,20}(\$|\*\*|\\[a-z]{3,}|\{[a-z:]+\}).{0,20}/)?.[0],
        ].filter(Boolean).map(fault => `${title.textContent}: ${fault}`);
    });
}"""


def deck(site, chapter):
    return (site / "slides" / f"{chapter.stem}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("chapter", BOOK.chapters(), ids=lambda path: path.stem)
def test_slides_are_in_the_deck_and_not_on_the_page_which_links_to_it(chapter, site):
    written = list(filter(is_slide, nbformat.read(chapter, 4).cells))
    assert deck(site, chapter).count("<section") == len(written) + 2  # the title and the question
    page = (site / "notebooks" / f"{chapter.stem}.html").read_text(encoding="utf-8")
    assert (f'href="../slides/{chapter.stem}.html"' in page) == bool(written)
    assert '<ol class="quiz">' in page and "![](" not in page


def test_no_slide_overflows(site, visit, tmp_path):
    decks = [deck(site, chapter) for chapter in BOOK.chapters()]
    every = "".join(SECTIONS.search(html)[0] for html in decks)
    every = re.sub(r"<img [^>]* hidden src=[^>]*>", "", every)  # the size of the frame that shows
    # Notes take no room, and the chapters' pages typeset the same formulas.
    every = re.sub(r'(<aside class="notes">)\s*<\w.*?</aside>', r"\1.</aside>", every, flags=re.S)
    shutil.copytree(site / "slides/assets", tmp_path / "assets")
    (tmp_path / "all.html").write_text(SECTIONS.sub(lambda _: every, decks[0]), encoding="utf-8")
    page, problems = visit((tmp_path / "all.html").as_uri(), **SCREEN)
    page.evaluate("deckReady")
    faults = page.evaluate(FAULTS)
    assert not faults and not problems, "\n".join(faults)


def test_a_deck_steps_plays_shows_notes_and_prints(site, visit, tmp_path):
    shutil.copytree(site / "slides/assets", tmp_path / "assets")
    path = shutil.copy(site / "slides/tour.html", tmp_path)
    page, problems = visit((tmp_path / "tour.html").as_uri(), **SCREEN)
    page.evaluate("deckReady")
    count = page.evaluate("Reveal.getTotalSlides()")
    slider = page.locator(".present .frames input")
    for _ in range(5 * count):
        if not slider.count():
            page.keyboard.press("ArrowRight")
    before = page.locator(".present .frames img:visible").get_attribute("src")
    slider.press("ArrowRight")
    assert page.locator(".present .frames img:visible").get_attribute("src") != before
    slider.click()
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    opened.value.locator(".speaker-controls-notes", has_text="Move the slider").wait_for()
    opened.value.close()
    print_deck(page, tmp_path / path)
    assert len(PdfReader(tmp_path / "tour.pdf").pages) == count and not problems


def test_a_quiz_is_answered_on_the_page(site, visit):
    page, problems = visit((site / "notebooks/tour.html").as_uri())
    first, *_, numeric = chapter_quiz(BOOK, BOOK.root / "notebooks/tour.ipynb")
    choices = page.locator(".quiz > li").first.locator("details")
    for choice, fold in zip(first.choices, choices.all(), strict=True):
        assert fold.locator("p").is_hidden()
        fold.locator("summary").click()
        assert fold.locator("p").inner_text().startswith("Right." if choice.right else "No.")
    right, slip, *_ = numeric.choices
    for typed, verdict in [
        (f"{2 * float(right.text)}/2", "Right."),
        (f"{1000 * int(right.text):,} / 1,000", "Right."),
        (f"{right.text},0", "Right."),
        (f"{int(right.text) - 1}", "No."),
        (slip.text, f"No. {slip.reason}"),
        ("-1", "No. Work it through"),
        ("many", "Type a number"),
    ]:
        page.get_by_label("Your answer").fill(typed)
        assert not page.locator(".quiz [role=status]").inner_text().strip()
        page.keyboard.press("Enter")
        assert page.locator(".quiz [role=status]").inner_text().strip().startswith(verdict)
    assert not problems
