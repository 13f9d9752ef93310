"""Compare fresh runs with the results that the book is built from."""

import math
from collections.abc import Sequence
from pathlib import Path

from mlssl_lib.experiments._results import ResultFile, match, out_of_date
from mlssl_lib.experiments._study import Run, Study


def find_drift(study: Study, runs: Sequence[Run], fresh: Path, reference: Path) -> list[str]:
    """Return a line for each way in which `runs` differ between the two folders."""
    now, then = (
        match(runs, ResultFile(folder, study.name).read()) for folder in (fresh, reference)
    )
    lines = []
    for run, new, old in zip(runs, now, then, strict=True):
        if new is None or old is None:
            lines.append(f"{run}: no result in {fresh if new is None else reference}")
            continue
        stamp = {column: new.get(column, "") for column in ("parameters", "checksum")}
        if reason := out_of_date(old, stamp):
            lines.append(f"{run}: {reason}")
        for measure, tolerance in study.tolerance.items():
            before, after = (row.get(measure, "nan") for row in (old, new))
            if before != after and not math.isclose(float(before), float(after), abs_tol=tolerance):
                lines.append(f"{run}: {measure} was {before}, now {after} (allowed: {tolerance:g})")
    return lines
