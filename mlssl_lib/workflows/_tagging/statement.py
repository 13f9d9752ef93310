"""A paragraph of methods, for a paper that uses the tags or their shares."""

from importlib.metadata import version
from platform import python_version

from mlssl_lib import __version__
from mlssl_lib._utils.wording import counted
from mlssl_lib.workflows._model import Model
from mlssl_lib.workflows._sentences import describe_encoders
from mlssl_lib.workflows._tagging.counting import Counting
from mlssl_lib.workflows._tagging.methods import Fitted
from mlssl_lib.workflows._tagging.one_tag import OneTag
from mlssl_lib.workflows._tagging.verdict import estimate

_METHODS = {
    "recommended": "kernel ridge regression",
    "imlcu": "iMLCU (Wu and Zhang, 2013)",
    "ranksvm": "a rank-SVM (Elisseeff and Weston, 2002)",
    "logistic": "one logistic regression for each tag",
}

_PPI = (
    "Angelopoulos, Bates, Fannjiang, Jordan and Zrnic, Prediction-powered inference, Science, 2023"
)
_CODERS = (
    "Dawid and Skene, Maximum likelihood estimation of observer error-rates using the EM "
    "algorithm, Applied Statistics, 1979"
)


def methods_paragraph(model: Model, fit: Fitted, method: str, counting: Counting) -> str:
    """Return the paragraph. It says only what this run did."""
    source, tags = counting.source, counting.tags
    packages = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "numpy", "scipy"))
    name = _METHODS.get(method) or type(fit.steps[-1]).__name__
    if isinstance(fit.steps[-1], OneTag):
        name = "a mixture model on a graph of all the rows, started by Poisson learning"
    name += ", trained in part on guesses from the codebook" * bool(fit.guided)
    features = model.columns.names("feature")
    columns = f"the column{'s' * (len(features) > 1)} {', '.join(map(repr, features))}"
    columns = columns if len(features) <= 5 else counted(len(features), "column")
    cited = [f"The mlssl developers, mlssl: Learning from Little Supervision, {__version__}"]
    cited += [_PPI] * counting.has_intervals + [_CODERS] * bool(tags.opinions)
    sentences = [
        f"We tagged {counted(len(source), 'row')} with "
        f"{counted(len(source.data.label_names), 'tag')}, using mlssl {__version__} (Python "
        f"{python_version()}, {packages}) with the seed {counting.problem.seed}.",
        _labeling(counting),
        f"The classifier was {name}, on {columns}.",
        describe_encoders(model.columns, getattr(model.scaler, "encoder", None)),
        _quality(fit),
        _shares(counting),
        f"References: {'; '.join(cited)}.",
    ]
    return " ".join(filter(None, sentences))


def _labeling(counting: Counting) -> str:
    tags, truth = counting.tags, counting.tags.truth
    own, drawn = (truth.labeled & ~tags.answered).sum(), (truth.sampled & tags.answered).sum()
    how = "which were no random sample" if tags.own_are_no_sample or counting.fault else ""
    parts = [
        (own, f"came labeled in the file, {how or 'and were taken to be a random sample'}"),
        (drawn, "were drawn at random by the program, and then labeled"),
        (
            truth.labeled.sum() - own - drawn,
            "were labeled because they were asked for or corrected",
        ),
        (tags.agreed.sum(), "had the consensus of the coders, by Dawid and Skene's model"),
    ]
    said = "; ".join(f"{count:,} {what}" for count, what in parts if count)
    return f"Of these rows, {said}." if said else "No row was labeled."


def _quality(fit: Fitted) -> str:
    if fit.test is None:
        return "Too few rows were labeled at random to test it."
    measure, ours = "accuracy" if fit.test.one_tag else "micro-F1", estimate(fit).iloc[0]
    return (
        f"By cross-validation on {counted(len(fit.test.truth), 'labeled row')}, its {measure} was "
        f"estimated at {ours[measure]:.2f}, give or take {ours[f'{measure} spread']:.2f} (two "
        "standard errors)"
        + ", leaving out the classes with fewer than two labeled rows" * (fit.unseen > 0)
        + "."
    )


def _shares(counting: Counting) -> str:
    if not counting.has_intervals:
        return "The labeled rows allow no interval for the tags' shares."
    rows = counted(len(counting.places), "row")
    scope = f"a population sampled by the {rows}" if counting.population else f"these {rows}"
    said = (
        "The tags' shares were estimated by prediction-powered inference, from "
        f"{counted(counting.labels.sampled.sum(), 'random labeled row')} and the cross-fitted "
        "probabilities of a kernel ridge regression. The 95% intervals are Wilson's at the "
        f"effective sample size, and are for {scope}."
    )
    if counting.labels.known.all():
        said = f"Every row was labeled, so the shares are counts. Intervals are for {scope}."
    if counting.tags.groups:
        said += (
            f" The groups are those of {counting.tags.groups.column!r}, which the classifier did "
            "not see. The interval of a difference adds the two groups' margins in squares, with "
            "no correction for multiple comparisons."
        )
    return said
