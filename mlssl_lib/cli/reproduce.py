"""`mlssl reproduce` and `mlssl compare`: rerun or join the experiments, and write them up."""

import argparse
import re
import sys
from pathlib import Path

from mlssl_lib.cli._own_data import add_labeled_reading, label_choice, reading

DEFAULT_FOLDER = Path("mlssl-results")

#: How many failed or drifted runs of a study are printed in full.
SHOWN = 10


def _add_only(parser: argparse.ArgumentParser, example: str) -> None:
    def condition(text: str) -> tuple[str, list[str]]:
        column, _, values = text.partition("=")
        # A comma splits the values, unless a space follows it, as in "AFCC, exact".
        return column, re.split(",(?! )", values)

    parser.add_argument(
        "--only", type=condition, nargs="+", default=[], metavar="COLUMN=VALUES", help=example
    )


def register(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "reproduce",
        help="rerun the experiments",
        description="Rerun the book's experiments on the data sets at hand. Each run is saved as "
        "it ends, and runs that the output folder already holds are kept, so the same command "
        "resumes an interrupted one.",
    )
    add = parser.add_argument
    add("--studies", nargs="+", metavar="NAME", help="default: all; see --list")
    add("--datasets", nargs="+", metavar="NAME|FILE", help="default: all that are at hand")
    add(
        "--method",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE.py:Class",
        help="an estimator of yours, or module:Class, to run beside our stored results",
    )
    add("--labels", help="the labels of your FILE, as for mlssl classify")
    add("--classes", metavar="COLUMN", help="or its true classes, for the study of clustering")
    _add_only(parser, "e.g. method=TRAM seed=0,1")
    add("--sample", action="store_true", help="only the few runs that the tests recompute")
    add("--list", action="store_true", help="count the selected runs, and do none")
    add("--out", type=Path, metavar="DIR", help=f"default: ./{DEFAULT_FOLDER}")
    add("--redo", action="store_true", help="replace the selected runs in the output folder")
    add(
        "--check",
        action="store_true",
        help="exit with status 1 if a run differs from the book's by more than the tolerance; "
        "without --out, the runs are done afresh and not kept",
    )
    where = parser.add_mutually_exclusive_group().add_argument
    where("--jobs", type=int, default=-1, metavar="N", help="processes (default: one a core)")
    where("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    add_labeled_reading(parser)
    parser.set_defaults(run=_reproduce)

    parser = commands.add_parser(
        "compare",
        help="write tables, tests and figures from a folder of runs",
        description="For each measure, write mean and sd, and Wilcoxon's tests with Holm's "
        "correction, as Markdown and LaTeX; and a critical-difference diagram and curves, as PDF.",
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the --out of mlssl reproduce")
    add("--out", type=Path, metavar="DIR", help="default: DIR/comparison")
    add("--method", metavar="NAME", help="the one on trial (default: yours, or recommended)")
    _add_only(parser, "e.g. share=0.05")
    add("--protocol", choices=["inductive", "transductive"], default="inductive")
    add("--force", action="store_true", help="replace the files of an earlier comparison")
    parser.set_defaults(run=_compare)


def _compare(args: argparse.Namespace) -> int:
    out = args.out or args.folder / "comparison"
    earlier = [*out.glob("multilabel-*"), *out.glob("clustering-*")]
    if earlier and not args.force:
        raise ValueError(f"{earlier[0]} exists. Choose another --out, or pass --force.")
    from mlssl_lib.plotting.comparison import write_comparison

    said = write_comparison(args.folder, out, args.only, args.protocol, args.method)
    print(*said, f"The tables and figures are in {out}.", sep="\n")
    return 0


def _reproduce(args: argparse.Namespace) -> int:
    from mlssl_lib.experiments.plan import plan
    from mlssl_lib.experiments.runner import reproduce
    from mlssl_lib.experiments.user_methods import load_methods

    if args.jobs == 0:
        raise ValueError("--jobs must not be 0.")
    user_methods, labels = load_methods(args.method) or None, label_choice(args.labels)
    own = {"user_methods": user_methods, "labels": labels, "classes": args.classes} | reading(args)
    chosen = args.studies, args.datasets, args.only, args.sample
    selected, lacking = plan(*chosen, fetch=not args.list, **own)
    if lacking:
        print(f"Not at hand, so not run: {', '.join(lacking)}. See `mlssl data fetch --help`.")
    if args.list:
        for study, runs in selected:
            print(f"{study.name}: {len(runs)} runs, by {', '.join(runs[0].key())}")
        return 0

    status, folder = 0, args.out or (None if args.check else DEFAULT_FOLDER)
    options = {name: getattr(args, name) for name in ("redo", "check", "jobs", "scheduler")}
    for name, count, kept, done, failures, drift in reproduce(selected, folder, **options):
        where = f", in {folder / name}.csv" if folder else ""
        print(f"{name}: {done} runs done, {kept} already there{where}", flush=True)
        status |= _complain(f"{name}: runs that failed", failures)
        status |= _complain(f"{name}: differences from the book's results", drift)
        if args.check and not drift:
            print(f"{name}: all {count} runs agree with the book's results")
    return status


def _complain(title: str, problems: list[str]) -> int:
    """Print the first few problems, and return the exit status that they call for."""
    if problems:
        print(f"{title}: {len(problems)}", *problems[:SHOWN], sep="\n  ", file=sys.stderr)
    return int(bool(problems))
