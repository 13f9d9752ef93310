"""The book's sources: its contents, its settings, and the files that go into a build."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from mlssl_lib._utils.files import SOURCES


class BuildError(Exception):
    """A notebook, Jupyter Book or the browser failed. The message says where."""


@dataclass(frozen=True)
class Book:
    """A folder that holds _config.yml, _toc.yml, book/ and notebooks/."""

    root: Path = SOURCES

    def config(self) -> dict[str, Any]:
        return self._yaml("_config.yml")

    def repository(self) -> str:
        """The address of the book's repository, or "" if none is configured."""
        return ((self.config().get("repository") or {}).get("url") or "").rstrip("/")

    def chapters(self) -> dict[Path, int | None]:
        """The notebooks in reading order, each with its chapter number if it has one."""
        toc = self._yaml("_toc.yml")
        chapters: dict[Path, int | None] = {}
        number = 0
        for part in toc.get("parts", [toc]):
            for entry in part["chapters"]:
                number += bool(part.get("numbered"))
                path = self.root / f"{entry['file'].removesuffix('.ipynb')}.ipynb"
                if path.is_file():
                    chapters[path] = number if part.get("numbered") else None
        return chapters

    def unlisted(self) -> list[Path]:
        """The chapters and the pages of prose that the contents leave out."""
        files = re.findall(r"\bfile: (.+)", yaml.safe_dump(self._yaml("_toc.yml")))
        listed = {"index", *(Path(file).stem for file in files)}
        pages = [*self.root.glob("notebooks/*.ipynb"), *self.root.glob("book/**/*.md")]
        return sorted(page for page in pages if page.stem not in listed)

    def _yaml(self, name: str) -> dict[str, Any]:
        try:
            return yaml.safe_load((self.root / name).read_text(encoding="utf-8"))
        except yaml.YAMLError as error:
            raise ValueError(f"{self.root / name} is not valid YAML: {error}") from None
