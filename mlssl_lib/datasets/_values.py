"""Numbers, dates and yes or no, as people and spreadsheets write them."""

import re
import unicodedata
from functools import cached_property

import numpy as np

from mlssl_lib.datasets._source import Source
from mlssl_lib.datasets._wording import shown

#: What stands for a missing number, in lower case. Among words, only an empty cell is missing.
MISSING = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "<na>"}
    | {"missing", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}

_NUMBER = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?)(?P<currency>[$€£¥₹]?) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,']| (?=\d{3}))*(?:[eE][-+]?\d+)?)(?P<after>-?)"
    r"(?P<unit> ?[%$€£¥₹]| [^\W\d_][\w/]{0,4}| ?°[CF]?)?(?(open)\))"
)
_FORMS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})"
        rf"(?:[{mark}](\d*))?([eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
    r"|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4})"
    r"(?:[ T]\d\d?:\d\d[\d:.]* ?(?:[APap][Mm]|Z|UTC|[-+][\d:]+)?)?"
)


def meaning(spellings: str, value: int) -> dict[str, int]:
    """Give one value to each of some words, which spaces separate."""
    return dict.fromkeys(spellings.split(), value)


def _parts(cell: str) -> re.Match[str] | None:
    if len(cell) > 80:
        return None
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    return _NUMBER.fullmatch(text.replace("’", "'").removeprefix("'"))


def _value(parts: re.Match[str], mark: str) -> float | None:
    if not (form := _FORMS[mark].fullmatch(parts["digits"])):
        return None
    whole = re.sub(r"\D", "", form[1])
    value = float(f"0{whole}.{form[2] or 0}{form[3] or ''}")
    negative = parts["open"] or "-" in parts["sign"] + parts["inner"] + parts["after"]
    return (-value if negative else value) / (100 if "%" in (parts["unit"] or "") else 1)


def is_number(cell: str) -> bool:
    """Say whether a cell holds a number, a date or a truth value, in any spelling."""
    return bool(_parts(cell) or _DATE.fullmatch(cell)) or cell.lower() in _TRUTH


class Numbers:
    """Reads the columns of one file, whose other columns may settle what a comma means."""

    def __init__(self, source: Source, decimal: str | None, features: list[str]) -> None:
        self.source, self.decimal, self.features = source, decimal, features

    def read(self, name: str, *, required: bool = False) -> np.ndarray | None:
        """Return a column as floats with NaN for gaps, or None if it mostly holds words."""
        cells = self.source.column(name)
        values = cells if cells.dtype != object else self._plain(cells)
        if values is None:
            values = self._spelled(name, cells, required)
        if values is not None and (huge := np.abs(values) > 1e100).any():
            raise self._error(name, cells[huge.argmax()], "is infinite or too large. Empty it")
        return values

    def _error(self, name: str, cell: object, cause: str) -> ValueError:
        row = np.argmax(self.source.column(name) == cell)
        return self.source.error(row, f"{shown(cell)} in column {shown(name)} {cause}.")

    def _plain(self, cells: np.ndarray) -> np.ndarray | None:
        """The quick way, for a column of numbers as a program writes them."""
        try:
            values = np.where(cells == "", "nan", cells).astype(float)
        except ValueError:
            return None
        joined = "\n".join(cells)
        grouped = re.search(r"(?m)^[-+]?[1-9]\d{0,2}\.\d{3}$", joined)
        may_group = self.decimal == "," or self.source.separator != ","
        return None if "_" in joined or (grouped and may_group) else values

    def _spelled(self, name: str, cells: np.ndarray, required: bool) -> np.ndarray | None:
        given = [cell for cell in cells if cell.lower() not in MISSING]
        distinct = list(dict.fromkeys(given))
        if all(cell.lower() in _TRUTH for cell in distinct):
            return np.array([_TRUTH.get(cell.lower(), np.nan) for cell in cells])
        dates = {cell for cell in distinct if _DATE.fullmatch(cell)}
        parts = {c: found for c in distinct if c not in dates and (found := _parts(c))}
        kind, known = ("date", dates) if len(dates) > len(parts) else ("number", set(parts))
        if not required and 2 * sum(cell in known for cell in given) <= len(given):
            return None
        if stray := [cell for cell in distinct if cell not in known]:
            fix = "" if required else ", or name the column in --categories or --ignore"
            raise self._error(name, stray[0], f"is not a {kind}. Correct it{fix}")
        values = self._dates(name, distinct) if kind == "date" else self._numbers(name, parts)
        return np.array([values.get(cell, np.nan) for cell in cells])

    def _numbers(self, name: str, parts: dict[str, re.Match[str]]) -> dict[str, float]:
        fix = "Correct it, or name the column in --categories or --ignore"
        units = {c: p["currency"] + (p["unit"] or "").strip() for c, p in parts.items()}
        usual = next((unit for unit in units.values() if unit), "")
        for cell, unit in units.items():
            if unit != usual and (unit or (usual == "%" and cell != "0")):
                raise self._error(name, cell, f"is not in {shown(usual)}, as others are. {fix}")
        readings = {mark: {c: _value(p, mark) for c, p in parts.items()} for mark in ".,"}
        failed = {mark: [c for c, v in readings[mark].items() if v is None] for mark in ".,"}
        fitting = [mark for mark in ".," if not failed[mark]]
        if not fitting:
            odd = min(failed.values(), key=len)[0]
            raise self._error(name, odd, f"is not written like the other numbers. {fix}")
        mark = fitting[0]
        if len(fitting) == 2 and readings["."] != readings[","]:
            odd = next(c for c in parts if readings["."][c] != readings[","][c])
            mark = self.decimal or self._settle(name, odd, list(parts))
        note = "Numbers were read with a decimal comma."
        if mark == "," and note not in self.source.notes:
            self.source.notes.append(note)
        return {cell: value for cell, value in readings[mark].items() if value is not None}

    def _settle(self, name: str, odd: str, cells: list[str]) -> str:
        """Decide whether 1.234 or 1,234 is about one or about a thousand."""
        own, semicolons = "," if "," in odd else ".", self.source.separator == ";"
        if len(self._evidence) == 1:
            return min(self._evidence)
        if own == "." and not semicolons and not self._evidence:
            return "."
        if (semicolons or own == ".") and all(own in cell for cell in cells):
            if own == ".":  # a decimal comma gets a note of its own
                note = (
                    f"{shown(odd)} in {shown(name)} was read with a decimal point (see --decimal)."
                )
                self.source.notes.append(note)
            return own
        cause = "may have decimals or thousands. Give --decimal point or --decimal comma"
        raise self._error(name, odd, cause)

    @cached_property
    def _evidence(self) -> set[str]:
        """The decimal marks of the numbers in the file that can be read in only one way."""
        marks: set[str] = set()
        for name in self.features:
            cells = self.source.columns.get(name, np.empty(0))[:500]
            for parts in filter(None, map(_parts, cells if cells.dtype == object else ())):
                fitting = [mark for mark in ".," if _value(parts, mark) is not None]
                marks.update(fitting if len(fitting) == 1 else ())
        return marks

    def _dates(self, name: str, cells: list[str]) -> dict[str, float]:
        import pandas as pd

        fields = {c: m for c in cells if (m := re.match(r"(\d\d?)([-/.])(\d\d?)\2", c))}
        day_first = [c for c, m in fields.items() if int(m[1]) > 12 or m[2] == "."]
        month_first = [c for c, m in fields.items() if int(m[3]) > 12]
        unclear = [c for c, m in fields.items() if int(m[1]) != int(m[3])]
        if unclear and bool(day_first) == bool(month_first):
            cause = "may put the day or the month first. Write dates as 2024-01-31, or --ignore it"
            raise self._error(name, (month_first or unclear)[0], cause)
        days: dict[str, float] = {}
        for group, first in ((list(fields), day_first), ([c for c in cells if c not in fields], 0)):
            times = pd.to_datetime(
                group, format="mixed", dayfirst=bool(first), utc=True, errors="coerce"
            )
            if times.isna().any():
                raise self._error(name, group[times.isna().argmax()], "is not a valid date")
            stamps = times.tz_localize(None).to_numpy().astype("datetime64[s]").astype(float)
            days.update(zip(group, stamps / 86400, strict=True))
        self.source.notes.append(f"The dates in {shown(name)} were read as numbers of days.")
        return days
