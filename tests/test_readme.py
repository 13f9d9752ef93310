import re

import pytest

from mlssl_book.book import Book
from mlssl_book.chapters.quoted import recorded_values
from mlssl_lib._utils.files import SOURCES

README = (SOURCES / "README.md").read_text(encoding="utf-8")
DIGITS, TAGS = re.findall(r"```python\n(.*?)```", README, flags=re.S)


def test_the_opening_example_prints_what_it_says(capsys):
    exec(DIGITS, {})
    said = float(DIGITS.rpartition("#")[2])
    assert float(capsys.readouterr().out) == pytest.approx(said, abs=0.011)


def test_the_example_of_tags_and_clusters_runs(capsys):
    exec(TAGS, {})
    assert capsys.readouterr().out == "(1425, 10) 3\n"


@pytest.mark.parametrize("link", re.findall(r"\]\(([^)]+)\)", README))
def test_a_link_leads_to_a_file(link):
    assert (SOURCES / link).is_file()


def test_each_headline_figure_is_one_that_its_chapter_quotes():
    rows = re.findall(r"^\|[^|]*\|([^|]*\d[^|]*)\| \[.*notebooks/(\w+)\.ipynb", README, flags=re.M)
    assert 7 <= len(rows) <= 8
    for figures, chapter in rows:
        quoted = {text.lstrip("+") for text in recorded_values(Book())[chapter].values()}
        assert set(re.findall(r"\d+\.\d+", figures)) <= quoted, chapter
