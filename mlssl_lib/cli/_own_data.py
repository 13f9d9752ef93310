"""What `classify`, `predict` and `cluster` share: their flags, and how they write their files."""

import argparse
import os
import re
import shlex
import sys
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlssl_lib._utils.files import atomic_path
from mlssl_lib.cli import at_least

if TYPE_CHECKING:
    from mlssl_lib.workflows import Classification, Clustering, Segmentation

_READING = (
    *("id_column", "ignore", "categories", "header", "sheet", "encoding", "decimal"),
    *("tag_separator", "blank_rows", "partial", "missing"),
)

#: Each flag that names an output, and the method of a result that writes it.
_OUTPUTS = {
    "out": "write",
    "shares": "write_shares",
    "held-out": "write_held_out",
    "ask": "ask",
    "review": "review",
    "save": "save",
    "report": "",
}


def _decimal(text: str) -> str:
    if text not in ("point", "comma", ".", ","):
        raise argparse.ArgumentTypeError("expected point or comma")
    return "." if text in ("point", ".") else ","


def add_reading(parser: argparse.ArgumentParser, *, fits: bool) -> Any:
    """Add the flags that say how to read FILE, and return their group."""
    group = parser.add_argument_group("reading FILE", "Needed only if a note or an error says so.")
    add = group.add_argument
    add("--id", dest="id_column", metavar="COLUMN", help="the column that names the rows, or none")
    add("--ignore", metavar="COLUMNS", help="copy these to the output, and learn nothing from them")
    if fits:
        add("--categories", metavar="COLUMNS", help="these hold codes or words, not amounts")
    add("--header", type=at_least(int, 0), metavar="LINE", help="the header's line, or 0 for none")
    add("--sheet", metavar="NAME", help="of a workbook; default: the first that holds a table")
    add("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    add("--decimal", type=_decimal, metavar="{point,comma}", help="the decimal mark")
    add(
        "--missing",
        action="append",
        metavar="TEXT",
        help="a cell that stands for a gap; repeatable",
    )
    return group


def add_labeled_reading(parser: argparse.ArgumentParser) -> Any:
    """Add the flags that say how to read FILE and its labels, and return their group."""
    group = add_reading(parser, fits=True)
    add = group.add_argument
    add("--tag-separator", metavar="TEXT", help="what splits a cell of tags")
    add("--blank-rows", choices=["unlabeled", "negative"], help="what a row with no label is")
    return group


def label_choice(text: str | None) -> str | int | None:
    """Return --labels as the readers take it: "-3" is a count of the last columns."""
    return int(text) if text and re.fullmatch(r"-\d+", text) else text


def add_fitting(parser: argparse.ArgumentParser, methods: str) -> None:
    """Add the flags of a command that fits a model."""
    add = parser.add_argument
    add(
        "--method",
        type=lambda text: text.lower().replace("-", ""),
        choices=["recommended", *methods.split()],
        default="recommended",
        metavar="NAME",
        help=f"recommended (the default), {', '.join(methods.split())}",
    )
    add("--seed", type=at_least(int, 0), default=0, help="sets every random choice (default: 0)")
    add("--report", type=Path, metavar="OUT.html", help="also draw the results, as one web page")


def add_encoder(parser: argparse.ArgumentParser, *, fits: bool) -> None:
    """Add the flag that chooses the encoder."""
    chooses = "what reads free text, or else pictures: a model on the Hugging Face hub, a folder, "
    chooses += "or none (default: one that suits the language, downloaded once)"
    finds = "where the model's own encoder is, if it has moved"
    parser.add_argument("--encoder", metavar="NAME|DIR|none", help=chooses if fits else finds)


def add_asking(parser: argparse.ArgumentParser, what: str) -> argparse._ArgumentGroup:
    """Add the flags that write a sheet of questions and read filled ones. Return their group."""
    group = parser.add_argument_group("asking")
    add = group.add_argument
    add("--ask", type=Path, metavar="SHEET", help=f"write the next {what}, as .csv or .xlsx")
    add("--batch", type=at_least(int, 1), metavar="N", help="how many to ask (default: 10)")
    add(
        "--answers",
        type=Path,
        nargs="+",
        action="extend",
        metavar="SHEET",
        help="filled sheets, or corrected outputs",
    )
    return group


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return those of some options that were given."""
    values = {name: getattr(args, name.replace("-", "_"), None) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def reading(args: argparse.Namespace) -> dict[str, Any]:
    """Return the reading options that were given."""
    return given(args, *_READING)


def check_outputs(args: argparse.Namespace, inputs: list[Any], *, image: bool = False) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    outputs, inputs = given(args, *_OUTPUTS), inputs + (getattr(args, "answers", None) or [])
    if not outputs:
        raise ValueError("Give --out, the file for the answer; or --ask, --save or --report.")
    taken = [Path(name) for name in inputs if name is not None and os.path.exists(name)]
    for flag, path in outputs.items():
        for other in taken:
            same = path.exists() and other.exists() and path.samefile(other)
            if same or path.resolve() == other.resolve():
                raise ValueError(f"--{flag} {path} would overwrite {other}. Choose another name.")
        if path.exists() and not path.is_file():
            raise ValueError(f"--{flag} {path} is a folder or a device. Give a file's name.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise ValueError(f"--{flag} {path}: cannot write in {folder}.")
        taken.append(path)
    for flag, path in given(args, "out", "ask", "review", "shares", "held-out").items():
        suffix = path.suffix.lower()
        if image and suffix != ".png":
            raise ValueError(f"--{flag} {path}: an image's segments are written as a .png file.")
        if not image and suffix in (".xls", ".ods", ".parquet", ".tsv", ".arff", ".mat", ".png"):
            raise ValueError(
                f"--{flag} {path}: the output is CSV or a workbook. End it in .csv or .xlsx."
            )
    from mlssl_lib.workflows import check_replaceable

    for flag, path in outputs.items():
        check_replaceable(path, f"--{flag}")


def finish(args: argparse.Namespace, result: "Classification | Clustering | Segmentation") -> None:
    """Write every output, or none if one fails or is interrupted, and print the summary."""
    from mlssl_lib import workflows

    outputs = given(args, *_OUTPUTS)
    if "ask" in outputs and not len(getattr(result, "questions", ())):
        print(f"Nothing is left to ask, so {outputs.pop('ask')} is not written.", file=sys.stderr)
    if "review" in outputs and not len(getattr(result, "doubtful", ())):
        gone = outputs.pop("review")
        print(f"No labeled row is left to review, so {gone} is not written.", file=sys.stderr)
    with ExitStack() as stack, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        for flag, path in outputs.items():
            scratch = stack.enter_context(atomic_path(path))
            if flag == "report":
                workflows.write_report(result, args.file.name, scratch)
            else:
                getattr(result, _OUTPUTS[flag])(scratch)
        for flag, path in outputs.items():  # again, as a person may have saved it during the fit
            workflows.check_replaceable(path, f"--{flag}", getattr(result, "table", None))
    print(result, *(f"Warning: {warning.message}" for warning in caught), sep="\n")
    print(f"Wrote {', '.join(map(str, outputs.values())) or 'nothing'}.")
    if written := [outputs[flag] for flag in ("ask", "review") if flag in outputs]:
        sheets = shlex.join(map(str, [*(args.answers or []), *written]))
        print(f"Fill in the blank cells, and run this again with --answers {sheets}")
