"""The widget in which a person labels the rows that `classify` asks about."""

import base64
import io
import json
from collections.abc import Callable, Mapping
from functools import partial

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mlssl_lib._utils.files import File
from mlssl_lib.readers import split_known
from mlssl_lib.workflows._form import Answer, Form, sheet_and_tab
from mlssl_lib.workflows._output import tag_cells
from mlssl_lib.workflows._sheets import Line, Sheet
from mlssl_lib.workflows._tagging.answers import filled_tags
from mlssl_lib.workflows._tagging.result import Classification
from mlssl_lib.workflows._tagging.tags import Tags
from mlssl_lib.workflows._tagging.task import classify


def label_rows(
    file: File | pd.DataFrame,
    labels: object = None,
    sheet: File = "answers.csv",
    *,
    tab: str | None = None,
    **options: object,
) -> widgets.Widget:
    """Open a widget, in Jupyter, for labeling the rows that are most worth it.

    It shows a row, with a toggle for each tag that starts at our suggestion. After each batch it
    refits, and extends a curve of the estimate. Any earlier answer can be corrected or withdrawn.
    See :doc:`/notebooks/which_row`.

    Parameters
    ----------
    file, labels
        As in `classify`. The file is never changed.
    sheet : str or path, default="answers.csv"
        Where each answer is saved as it is given, for ``classify(answers=...)`` or ``--answers``.
        If it exists, the work goes on from there. The name of one of a workbook's tabs chooses
        that tab instead, as it does in `classify`, and the answers go to "answers-TAB.csv".
    tab : str, optional
        The tab of a workbook, if `sheet` is to name the file for the answers.
    **options
        Any other arguments of `classify`, such as `batch`.

    Returns
    -------
    ipywidgets.Widget
        Its `result` is the latest `Classification`.
    """
    path, tab = sheet_and_tab(file, sheet, tab, "answers.csv")
    return Labeler(partial(classify, file, labels), path, options | {"sheet": tab})


class Labeler(Form[Classification]):
    """An answer is a row's tags."""

    def __init__(
        self, run: Callable[..., Classification], sheet: str, options: Mapping[str, object]
    ) -> None:
        self.curve: dict[int, tuple[float, float]] = {}
        super().__init__(run, sheet, options)

    @property
    def known(self) -> Tags:
        assert self.result._counting  # only the result of `predict` has none
        return self.result._counting.tags

    def saved_answers(self, sheet: Sheet) -> list[Answer | None]:
        lines = filled_tags(sheet, self.result._source, self.known, self.result.data.label_names)
        return [None if tags is None else sorted(t for t in tags if tags[t] > 0) for tags in lines]

    def cells(self, answer: Answer) -> Line:
        blanks = self.result.questions.loc[:, "suggestion":"check"].columns[1:-1]
        if self.known.is_wide:
            marks = (str(int(name in answer)) for name in self.result.data.label_names)
            return dict(zip(blanks, marks, strict=True))
        (cell,), source = tag_cells(np.ones((1, len(answer))), answer), self.result._source
        joints = [*filter(None, [source.how.tag_separator]), *source.table.tag_marks]
        if split_known(cell, source.original.label_names, joints) != set(answer):
            cell = json.dumps(answer, ensure_ascii=False)  # or a new tag would be split in old ones
        return {blanks[0]: cell}

    def question(self, line: Line, answer: Answer | None) -> dict[str, object]:
        names = self.result.data.label_names
        if answer is None:
            answer = [names[v] for v in np.flatnonzero(self.result.predicted[int(line["row"])])]
        return {
            "fields": [[name, line[name]] for name in self.shown_columns(line)],
            "suggestion": "no tags" if line["suggestion"] == "-" else line["suggestion"],
            "tags": sorted({*names}.union(*self.answers.values()), key=str.casefold),
            "chosen": answer,
            "takes_new_tags": not self.known.is_wide,
        }

    def progress(self) -> dict[str, str]:
        if "micro-F1" not in (estimate := self.result.estimate):
            return {"text": "There is no estimate: it takes ten rows labeled at random."}
        count = int((self.result.table["source"] != "predicted").sum())
        self.curve = {rows: point for rows, point in self.curve.items() if rows < count}
        self.curve[count] = value, spread = estimate[["micro-F1", "micro-F1 spread"]].iloc[0]
        figure = Figure(figsize=(4.6, 1.9), layout="constrained")
        axes = figure.subplots()
        values, spreads = np.transpose(list(self.curve.values()))
        axes.errorbar(list(self.curve), values, spreads, fmt="o-")
        axes.set(xlabel="labeled rows", ylabel="micro-F1", xlim=(min(self.curve) - 5, count + 15))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        figure.savefig(picture := io.BytesIO(), format="png", dpi=144)
        return {
            "text": f"Estimated micro-F1 with {count:,} labeled rows: {value:.2f} ± {spread:.2f}",
            "picture": f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}",
        }
