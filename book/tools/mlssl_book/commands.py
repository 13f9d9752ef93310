"""The book's commands, which join `mlssl` through an entry point: parse, call, print."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from mlssl_book.course.commands import register_assignments
from mlssl_lib._utils.wording import counted
from mlssl_lib.cli import at_least


def register(commands: argparse._SubParsersAction) -> None:
    _register_book(commands)
    _register_teaching(commands)
    register_assignments(commands)


def _register_book(commands: argparse._SubParsersAction) -> None:
    book = commands.add_parser(
        "book",
        help="run the chapters and build the book",
        description="Run each chapter that has changed, then build the site.",
    )
    book.add_argument(
        "--out", type=Path, metavar="DIR", help="folder for the site (default: _build/html)"
    )
    book.add_argument("--pdf", action="store_true", help="also write mlssl.pdf there (extra: pdf)")
    book.add_argument("--serve", action="store_true", help="then serve the site on this computer")
    book.add_argument(
        "--jobs",
        type=at_least(int, 1),
        metavar="N",
        help="notebooks to run at once (default: up to 4)",
    )
    book.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter in each chapter that has it",
    )
    book.set_defaults(run=_book)

    notebooks = commands.add_parser(
        "notebooks",
        help="copy the chapters out, to rerun them in Jupyter",
        description="Copy the chapters into a folder. A file already there is never changed.",
    )
    notebooks.add_argument("folder", type=Path, metavar="DIR")
    notebooks.set_defaults(run=_notebooks)


def _register_teaching(commands: argparse._SubParsersAction) -> None:
    slides = commands.add_parser(
        "slides",
        help="build a deck for each chapter",
        description="Run each chapter that has changed, and write a deck that works offline.",
    )
    slides.add_argument(
        "--out", type=Path, metavar="DIR", help="folder for the decks (default: _build/slides)"
    )
    slides.add_argument("--pdf", action="store_true", help="also print each deck (extra: pdf)")
    slides.set_defaults(run=_slides)

    quizzes = commands.add_parser(
        "quizzes",
        help="export the quizzes to Moodle and Canvas, and as an exam",
        description="Write the chapters' questions as one quiz: for Moodle, for Canvas, and as an "
        "exam with its key.",
    )
    quizzes.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    quizzes.add_argument(
        "--seed",
        type=at_least(int, 0),
        default=0,
        help="draws the numbers; the site's is 0 (default: 0)",
    )
    quizzes.add_argument("--numeric", action="store_true", help="only the numeric questions")
    quizzes.add_argument(
        "--source", type=Path, metavar="DIR", help="a folder of your own quizzes, whose code is run"
    )
    quizzes.add_argument("--force", action="store_true", help="replace existing output")
    quizzes.set_defaults(run=_quizzes)

    for command in (slides, quizzes):
        command.add_argument(
            "names", nargs="*", metavar="CHAPTER", help="such as cccp (default: all)"
        )


def _book(args: argparse.Namespace) -> int:
    from mlssl_book.book import Book, BuildError
    from mlssl_book.site.build import PDF, build_site

    out = args.out or Path("_build", "html")
    work = args.out / ".work" if args.out else Path("_build", "work")
    parameters = {name: _value(text) for name, text in args.parameter}
    jobs = args.jobs or min(os.cpu_count() or 1, 4)
    try:
        build_site(Book(), out, work, parameters, jobs=jobs, pdf=args.pdf)
    except BuildError as error:
        print(f"mlssl: error: {error}", file=sys.stderr)
        return 1
    print(f"The book is at {(out / 'index.html').resolve().as_uri()}")
    if args.pdf:
        print(f"The PDF is {out / PDF}")
    if args.serve:
        _serve(out)
    return 0


def _value(text: str) -> Any:
    """A number, list or other JSON value; else a path, made absolute; else the text itself."""
    try:
        return json.loads(text)
    except ValueError:
        return os.path.abspath(text) if os.path.exists(text) else text


def _serve(folder: Path) -> None:
    from contextlib import suppress
    from functools import partial
    from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

    handler = partial(SimpleHTTPRequestHandler, directory=str(folder))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, suppress(KeyboardInterrupt):
        print(
            f"Serving it at http://127.0.0.1:{server.server_port}/ until you press Ctrl-C.",
            flush=True,
        )
        server.serve_forever()


def _notebooks(args: argparse.Namespace) -> None:
    from mlssl_book.book import Book
    from mlssl_book.chapters.copies import CONTENTS, copy_chapters

    current, kept = copy_chapters(Book(), args.folder)
    for path in kept:
        print(f"Kept {path}, which differs from the book's copy. Move it away to get a fresh one.")
    print(f"{len(current) + len(kept) - 1} chapters are in {args.folder}. Begin with {CONTENTS}.")
    print("Open them with `jupyter lab`, which comes with the 'teach' extra.")


def _slides(args: argparse.Namespace) -> int:
    from mlssl_book.book import Book, BuildError
    from mlssl_book.site.build import build_slides

    out = args.out or Path("_build", "slides")
    cache = Path("_build", "work")  # the book's, so that no chapter is run twice
    work = cache if cache.is_dir() or not args.out else out / ".work"
    jobs = min(os.cpu_count() or 1, 4)
    try:
        decks = build_slides(Book(), out, work, args.names, jobs=jobs, pdf=args.pdf)
    except BuildError as error:
        print(f"mlssl: error: {error}", file=sys.stderr)
        return 1
    print(f"{counted(len(decks), 'deck')}: {(out / 'index.html').resolve().as_uri()}")
    return 0


def _quizzes(args: argparse.Namespace) -> None:
    from mlssl_book.book import Book
    from mlssl_book.quizzes.export import export_quizzes

    options = {name: getattr(args, name) for name in ("source", "seed", "numeric", "force")}
    files, count = export_quizzes(Book(), args.out, args.names, **options)
    print(f"{counted(count, 'question')}, with seed {args.seed}:", *files, sep="\n")
