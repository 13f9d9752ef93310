"""Build the site: run the chapters, stage them with the prose, call Jupyter Book, install."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import nbformat
import yaml
from filelock import FileLock

from mlssl_book.book import Book, BuildError
from mlssl_book.chapters.copies import plain_chapters
from mlssl_book.chapters.dropped import dropped_labels, dropped_pages
from mlssl_book.chapters.quoted import quoted_values
from mlssl_book.chapters.run import digest, python, read_notebook, run_chapters
from mlssl_book.quizzes.questions import chapter_quiz, for_the_page
from mlssl_book.site.pdf import find_chromium, print_decks, print_pdf
from mlssl_book.slides.decks import FOLDER, has_slides, write_decks
from mlssl_lib._utils.files import PACKAGE, atomic_path

#: Lists the files that the last build wrote, so that the next one replaces those and no others.
MANIFEST = ".mlssl-site.json"
PDF = "mlssl.pdf"
_TIME = r"(?m)^\*\*Time:.*"
_TOOLS = Path(__file__).parents[1]


def build_site(
    book: Book,
    out: Path,
    work: Path,
    parameters: Mapping[str, Any],
    *,
    jobs: int,
    pdf: bool = False,
) -> None:
    """Build the site into `out`, with `work` as the cache. A failure leaves the old site whole."""
    chromium = _chromium() if pdf else None
    out, work = out.resolve(), work.resolve()
    _claim(out, "book")
    work.mkdir(parents=True, exist_ok=True)
    with FileLock(work / "lock"):
        executed = run_chapters(book, work / "chapters", parameters, jobs)
        stage = work / "stage"
        _stage(book, executed, stage)
        code = sorted([*PACKAGE.rglob("*.py"), *_TOOLS.rglob("*.py")])
        fingerprint = digest([stage, *executed, *code])  # the sources, for their slides
        last = _read_manifest(out)
        whole = all((out / name).is_file() for name in last["files"])
        site, kept = stage / "_added", last["files"]  # if no page is built, only a PDF goes here
        if last["fingerprint"] == fingerprint and whole:
            print("Pages: unchanged.")
        else:
            kept = []
            print("Pages: building.", flush=True)
            site = _jupyter_book(stage, work / "sphinx", "html")
            # Each page's download button serves the copy that reads well in plain Jupyter.
            for source, text in plain_chapters(book, quoted_values(executed)).items():
                download = site / "_sources" / source.relative_to(book.root)
                download.write_text(text, encoding="utf-8")
            write_decks(book, executed, site / FOLDER)
        if chromium and PDF not in kept:
            print("PDF: printing.", flush=True)
            one_page = _jupyter_book(stage, work / "sphinx", "singlehtml") / "index.html"
            site.mkdir(exist_ok=True)
            print_pdf(one_page, site / PDF, chromium)
        _install(site, out, last["files"], fingerprint, kept)
        for folder in (stage, work / "sphinx"):
            shutil.rmtree(folder, ignore_errors=True)


def build_slides(
    book: Book, out: Path, work: Path, names: list[str], *, jobs: int, pdf: bool = False
) -> list[Path]:
    """Write the named chapters' decks, or all, into `out`. Chapters in the cache are not rerun."""
    chromium = _chromium() if pdf else None
    known = [source.stem for source in book.chapters()]
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"No chapter is called {unknown[0]!r}. There are: {', '.join(known)}")
    out, work = out.resolve(), work.resolve()
    _claim(out, "slides")
    work.mkdir(parents=True, exist_ok=True)
    with FileLock(work / "lock"), tempfile.TemporaryDirectory(dir=work) as scratch:
        executed = run_chapters(
            _Part(book.root, tuple(names or known)), work / "chapters", {}, jobs
        )
        decks = write_decks(book, executed, Path(scratch))
        for source in (source for source in executed if not has_slides(source)):
            print(f"{source.name} has no cell tagged 'slide', so its deck is bare.")
        if chromium:
            print_decks(decks, chromium)
        _install(Path(scratch), out, _read_manifest(out)["files"], "")
    return [out / deck.name for deck in decks]


@dataclass(frozen=True)
class _Part(Book):
    names: tuple[str, ...] = ()

    def chapters(self) -> dict[Path, int | None]:
        return {path: n for path, n in super().chapters().items() if path.stem in self.names}


def _chromium() -> dict[str, str]:
    if chromium := find_chromium():
        return chromium
    raise ValueError(
        "--pdf needs Chromium or Chrome. Install one, run `playwright install chromium`, "
        "or set MLSSL_CHROMIUM to the browser's path."
    )


def _claim(out: Path, command: str) -> None:
    if out.exists() and not out.is_dir():
        raise ValueError(f"{out} is a file. Give --out a folder.")
    if not (out / MANIFEST).is_file():
        if out.exists() and any(not path.name.startswith(".") for path in out.iterdir()):
            raise ValueError(
                f"{out} holds files that `mlssl {command}` did not write. "
                "Give --out a new or empty folder."
            )
        _write_manifest(out, [], "")
    elif command == "slides" and _read_manifest(out)["fingerprint"]:
        raise ValueError(f"{out} holds the book, with its slides. Give --out another folder.")


def _read_manifest(out: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((out / MANIFEST).read_text(encoding="utf-8"))
        files = [name for name in manifest["files"] if (out / name).resolve().is_relative_to(out)]
        return {"files": files, "fingerprint": manifest["fingerprint"]}
    except (ValueError, KeyError, TypeError):
        raise ValueError(
            f"{out / MANIFEST} is damaged. Give --out a new or empty folder."
        ) from None


def _write_manifest(out: Path, files: list[str], fingerprint: str) -> None:
    with atomic_path(out / MANIFEST) as scratch:
        manifest = {"format_version": 1, "fingerprint": fingerprint, "files": files}
        scratch.write_text(json.dumps(manifest), encoding="utf-8")


def _stage(book: Book, executed: Mapping[Path, Path], stage: Path) -> None:
    shutil.rmtree(stage, ignore_errors=True)
    # File by file and without permissions, since an installed copy may be read-only.
    for file in (book.root / "book").rglob("*"):
        name = file.relative_to(book.root)
        if file.is_file() and name.parts[1] != "tools" and ".ipynb_checkpoints" not in name.parts:
            target = stage / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
    # At the top, the front page is the site's index.html, and the one-page build finds its styles.
    (stage / "book" / "index.md").rename(stage / "index.md")
    shutil.copyfile(book.root / "_toc.yml", stage / "_toc.yml")

    config = book.config()
    if not book.repository():
        config["launch_buttons"] = {"binderhub_url": "", "colab_url": ""}
    dropped = {"dropped_pages": dropped_pages(book), "dropped_labels": dropped_labels(book)}
    config["sphinx"]["config"] |= dropped
    (stage / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")

    for source, path in executed.items():
        target = stage / source.relative_to(book.root)
        target.parent.mkdir(exist_ok=True)
        notebook = _for_the_page(read_notebook(path))
        _add_teaching(book, source, notebook)
        nbformat.write(notebook, target)


def _add_teaching(book: Book, source: Path, notebook: Any) -> None:
    """Link to the chapter's deck from its aims or its opening, and end it with its quiz."""
    link = f'<a class="deck-link" href="../{FOLDER}/{source.stem}.html">Slides for this chapter</a>'
    prose = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    if prose and has_slides(source):
        if box := next((cell for cell in prose if re.search(_TIME, cell.source)), None):
            box.source = re.sub(_TIME, rf"\g<0> {link}", box.source, count=1)
        else:
            prose[0].source += f"\n\n{link}"
    if quiz := chapter_quiz(book, source):
        notebook.cells.append(nbformat.v4.new_markdown_cell(for_the_page(quiz), id="quiz"))


def _for_the_page(notebook: Any) -> Any:
    """Fold and name the settings and the set-up, and give a widget's frames their alt text."""
    for cell in notebook.cells:
        # With new parameters, a hidden cell may say that a conclusion no longer holds.
        printed = any(output.get("name") == "stdout" for output in cell.get("outputs", []))
        if printed and "remove-cell" in cell.metadata.get("tags", []):
            cell.metadata.tags = ["remove-input"]
        tags = set(cell.metadata.get("tags", []))
        if {"parameters", "injected-parameters"} & tags and "show-input" not in tags:
            cell.metadata.tags.append("hide-input")
            cell.metadata.mystnb = {"code_prompt_show": "Show the settings"}
        if "use_style()" in cell.source and "mystnb" not in cell.metadata:
            cell.metadata.mystnb = {"code_prompt_show": "Show the set-up"}
        alt = cell.metadata.get("mystnb", {}).get("image", {}).get("alt")
        for output in cell.get("outputs", []):
            html = output.get("data", {}).get("text/html", "")
            if alt and html.startswith('<div class="frames'):
                output.data["text/html"] = html.replace('<img alt="', f'<img alt="{escape(alt)} ')
    return notebook


def _jupyter_book(stage: Path, work: Path, builder: str) -> Path:
    output = work / builder
    shutil.rmtree(output, ignore_errors=True)
    command = [*python("jupyter_book.cli.main", "main"), "build"]
    command += [str(stage), "--path-output", str(output), "--builder", builder]
    command += ["--warningiserror", "--keep-going", "--quiet"]
    done = subprocess.run(command, cwd=stage, capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").replace(f"{stage}{os.sep}", "").splitlines()
        problems = [line for line in lines if re.search("WARNING|ERROR|CRITICAL", line)]
        report = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(problems or lines[-40:]))  # no colours
        raise BuildError(f"Jupyter Book failed:\n{report}")
    return output / "_build" / builder


def _install(
    site: Path, out: Path, old: list[str], fingerprint: str, kept: Sequence[str] = ()
) -> None:
    new = sorted(file.relative_to(site).as_posix() for file in site.rglob("*") if file.is_file())
    if foreign := [name for name in set(new) - set(old) if (out / name).exists()]:
        raise ValueError(f"{out / min(foreign)} was not written by mlssl. Move it away.")
    _write_manifest(out, sorted({*old, *new}), "")  # true even if we are interrupted now
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(site / name, out / name)
    for name in set(old) - {*new, *kept}:
        (out / name).unlink(missing_ok=True)
    _write_manifest(out, sorted({*new, *kept}), fingerprint)
