"""The built site as files: links, weight, downloads, numbering, and the PDF."""

import json
import re
import shutil
import subprocess
import sys
from decimal import Decimal, InvalidOperation
from functools import cache
from urllib.parse import unquote, urlparse

import nbformat
import pytest
from bs4 import BeautifulSoup

from mlssl_book.book import Book
from mlssl_book.chapters.copies import plain_chapters
from mlssl_book.chapters.myst import labels
from mlssl_book.chapters.quoted import quoted_values, recorded_values

pytestmark = pytest.mark.xdist_group("site files")
BOOK = Book()


@cache
def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@cache
def anchors(path):
    return {node["id"] for node in soup(path).find_all(id=True)}


def pages(site):
    return [site / "index.html", *site.glob("book/**/*.html"), *site.glob("notebooks/*.html")]


def executed(site):
    return {
        path: site.parent / "work/chapters" / path.stem / "current.ipynb"
        for path in BOOK.chapters()
    }


def test_no_link_is_broken(site):
    broken = []
    for page in pages(site):
        for link in soup(page).select("a[href]"):
            url = urlparse(link["href"])
            if not url.scheme:
                target = (page.parent / unquote(url.path)).resolve() if url.path else page
                if not target.is_file() or (
                    url.fragment and unquote(url.fragment) not in anchors(target)
                ):
                    broken.append(f"{page.name}: {link['href']}")
    assert broken == []


def test_every_page_finds_what_it_loads_under_any_sub_path(site):
    for page in pages(site):
        for node in soup(page).select("script[src], img[src], link[href]"):
            url = urlparse(node.get("src") or node["href"])
            if url.path and not url.scheme:
                target = (page.parent / unquote(url.path)).resolve()
                assert target.is_file() and target.is_relative_to(site), (page.name, url.path)


def test_no_page_with_its_images_passes_3_mb(site):
    for page in pages(site):
        images = [
            image["src"]
            for image in soup(page).select("img")
            if not image["src"].startswith("data:")
        ]
        assert (
            sum(path.stat().st_size for path in [page, *(page.parent / i for i in images)]) < 3e6
        ), page


def test_no_page_uses_a_name_that_it_does_not_show(site, tmp_path):
    for page in site.glob("notebooks/*.html"):
        code = "\n".join(cell.get_text() for cell in soup(page).select(".cell_input pre"))
        (tmp_path / f"{page.stem}.py").write_text(code, encoding="utf-8")
    assert len(list(tmp_path.iterdir())) == len(BOOK.chapters())
    check = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select", "F821"]
    subprocess.run([*check, tmp_path], check=True)


def test_no_chapter_prints_a_warning(site):
    for source, path in executed(site).items():
        outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", [])]
        assert not [
            out.text for out in outputs if out.get("name") == "stderr" and "Warning" in out.text
        ], source


def test_the_download_button_serves_the_plain_copy(site):
    for source, text in plain_chapters(BOOK, quoted_values(executed(site))).items():
        page = site / "notebooks" / f"{source.stem}.html"
        button = soup(page).select_one("a.btn-download-source-button")
        assert (page.parent / button["href"]).read_text(encoding="utf-8") == text


def agree(new, old):
    """Another machine's arithmetic may move a last digit by two, or a small count by one."""
    try:
        new, old = (Decimal(text.rstrip("%").replace(",", "")) for text in (new, old))
    except InvalidOperation:
        return new == old
    unit = Decimal(10) ** old.as_tuple().exponent
    return abs(new - old) <= (1 if unit == 1 and abs(old) < 20 else 2) * unit


def test_what_agrees_with_a_recorded_number():
    assert agree("+0.010", "+0.008") and agree("1,202", "1,200") and agree("3%", "4%")
    for pair in [("-0.008", "+0.008"), ("0.016", "0.019"), ("9.9", "10.3"), ("5", "3"), ("a", "b")]:
        assert not agree(*pair)


def test_the_recorded_numbers_are_those_of_this_build(site):
    """If this fails, run `make record`."""
    recorded = recorded_values(BOOK)
    for chapter, values in quoted_values(executed(site)).items():
        old = recorded[chapter]
        assert values.keys() == old.keys(), chapter
        assert not {k: (new, old[k]) for k, new in values.items() if not agree(new, old[k])}, (
            chapter
        )


def test_plain_copies_number_things_as_the_site_does(site):
    for source, number in BOOK.chapters().items():
        page = soup(site / "notebooks" / f"{source.stem}.html")
        for label, name in labels(nbformat.read(source, 4), number).items():
            anchor = label.lower().replace("_", "-")
            node = page.find(id=f"equation-{anchor}") or page.find(id=anchor)
            assert node.select_one(".eqno, .caption-number").get_text().strip(" #") == name, label


@pytest.mark.exhaustive
def test_the_pdf_holds_the_whole_book_typeset(site, chromium, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext, from Poppler, to read the PDF")
    shutil.copytree(site, tmp_path, dirs_exist_ok=True)
    shutil.copytree(site.parent / "work" / "chapters", tmp_path / ".work" / "chapters")
    # In a new process: other tests extend this one's sys.path, which would outdate the cache.
    command = [sys.executable, "-m", "mlssl_lib.cli", "book", "--pdf", "--out", tmp_path]
    assert "Pages: unchanged" in subprocess.check_output(command, cwd=BOOK.root, text=True)
    assert (tmp_path / "index.html").is_file()
    printed = subprocess.check_output(
        ["pdftotext", "-layout", tmp_path / "mlssl.pdf", "-"], text=True
    )
    sheets = [" ".join(sheet.split()) for sheet in printed.replace("’", "'").split("\f")]
    text, contents = " ".join(sheets), " ".join(sheets[:5])
    for source in BOOK.chapters():
        first = json.loads(source.read_text(encoding="utf-8"))["cells"][0]["source"]
        title = next(line for line in first if line.startswith("# "))[2:].strip()
        number = re.search(rf"{re.escape(title)} (\d+)", contents)[1]
        assert title[:25] in sheets[int(number) - 1][:100]
    assert "Solution to Exercise" in text and "Glossary" in text
    assert not re.findall(r"\\(?:frac|sum|langle|begin)", text)
