"""`mlssl classify` and `mlssl predict`: label the rows of a user's file."""

import argparse
from pathlib import Path

from mlssl_lib.cli._own_data import (
    add_asking,
    add_encoder,
    add_fitting,
    add_labeled_reading,
    add_reading,
    check_outputs,
    finish,
    given,
    label_choice,
    reading,
)
from mlssl_lib.registry import CLASSIFIERS

_FILE = "CSV, TSV, Excel, OpenDocument, Parquet, ARFF, LIBSVM or MATLAB; or a folder of pictures"


def register(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "classify",
        help="label the unlabeled rows of your file",
        description="Learn from the labeled rows of FILE, label the others, and say how far to "
        "trust the result. A row whose label cells are all blank is unlabeled. To say that a row "
        "has no tags, write - in a column of tags, or 0 in the label columns. A ? is unknown.",
    )
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help=_FILE)
    add(
        "--labels",
        help="columns such as A,B,C, a pattern such as 'tag_*', last:3, one column of tags, or a "
        "Mulan XML file; not needed if FILE names its labels",
    )
    add("--out", type=Path, metavar="OUT.csv", help="tags and scores; or OUT.xlsx")
    add("--probabilities", action="store_true", help="also write each tag's probability")
    add("--save", type=Path, metavar="MODEL", help="also save the model, for mlssl predict")
    add_fitting(parser, " ".join(CLASSIFIERS))
    add("--tags-per-row", choices=["one", "any"], help="default: one, if every labeled row has one")
    add_encoder(parser, fits=True)
    add("--describe", type=Path, metavar="FILE", help="a sentence for each tag: `tag: sentence`")
    add("--coders", metavar="COLUMNS", help="columns of opinions, from people or machines")
    add("--review", type=Path, metavar="SHEET", help="write the labeled rows most likely wrong")
    add = add_asking(parser, "rows to label").add_argument
    add("--random", dest="at_random", action="store_true", help="draw them at random")
    add = parser.add_argument_group("counting").add_argument
    add("--shares", type=Path, metavar="OUT.csv", help="each tag's share, with a 95%% interval")
    add("--by", metavar="COLUMN", help="also each group's shares, and their differences")
    add("--population", action="store_true", help="intervals for a population behind FILE")
    add("--held-out", type=Path, metavar="OUT.csv", help="probabilities blind to a row's own label")
    add = add_labeled_reading(parser).add_argument
    add("--partial", choices=["negative", "unlabeled"], help="how to read partly labeled rows")
    parser.set_defaults(run=_classify)

    parser = commands.add_parser(
        "predict",
        help="label or cluster new rows with a saved model",
        description="Label every row of FILE, or put it in a cluster, with a saved model. Columns "
        "are matched by name, and loading the model runs no code.",
    )
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="from --save, in mlssl classify or cluster")
    add("file", type=Path, metavar="FILE", help=_FILE)
    add("--out", type=Path, required=True, metavar="OUT.csv", help="tags and scores; or OUT.xlsx")
    add(
        "--probabilities",
        action="store_true",
        help="also write each tag's probability, or the cluster's",
    )
    add_encoder(parser, fits=False)
    add_reading(parser, fits=False)
    parser.set_defaults(run=_predict)


def _classify(args: argparse.Namespace) -> None:
    if args.at_random and not args.ask:
        raise ValueError("--random says how to draw a sheet. Name the sheet with --ask.")
    check_outputs(args, [args.file, args.labels, args.describe])
    from mlssl_lib._utils.compile import announce_compiling
    from mlssl_lib.workflows import classify

    options = given(args, "method", "seed", "encoder", "describe", "answers", "batch")
    options |= given(args, "probabilities", "tags_per_row", "coders") | reading(args)
    options |= given(args, "by", "population", "at_random")
    with announce_compiling():
        finish(args, classify(args.file, label_choice(args.labels), progress=True, **options))


def _predict(args: argparse.Namespace) -> None:
    check_outputs(args, [args.model, args.file])
    from mlssl_lib._utils.compile import announce_compiling
    from mlssl_lib.workflows import predict

    with announce_compiling():
        options = given(args, "encoder", "probabilities") | reading(args)
        finish(args, predict(args.model, args.file, progress=True, **options))
