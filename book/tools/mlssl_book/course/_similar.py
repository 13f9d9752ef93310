"""Answers that match the model's or a classmate's. That is a remark, and never a mark."""

import ast
import hashlib
import re
from collections import defaultdict
from itertools import combinations

from mlssl_book.course._record import Record

#: Honest answers that are shorter than this, in nodes of the syntax tree, often agree.
_FEWEST_NODES = 40
#: Two texts match if one has this share of its runs of five words, and this many, in the other.
_SHARE, _FEWEST_RUNS = 0.6, 15
_MODEL = ""  # no student has this name


def code_digest(source: str) -> str:
    """Return a digest that ignores layout, comments, docstrings and the names that it binds."""
    try:
        nodes = list(ast.walk(tree := ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
    if len(nodes) < _FEWEST_NODES:
        return ""
    fields = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}
    named = [(node, fields[type(node)]) for node in nodes if type(node) in fields]
    bound = {
        getattr(node, field)
        for node, field in named
        if not isinstance(getattr(node, "ctx", None), ast.Load)
    }
    for node in nodes:
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [line for line in body if not _is_remark(line)]
    numbers: dict[str, str] = {}
    for node, field in named:
        if (name := getattr(node, field)) in bound:
            setattr(node, field, numbers.setdefault(name, str(len(numbers))))
    try:
        return hashlib.sha256(ast.dump(tree).encode()).hexdigest()[:16]
    except (RecursionError, ValueError):
        return ""


def _is_remark(line: ast.stmt) -> bool:
    constant = isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
    return constant or isinstance(line, ast.Pass)


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", re.sub(r"\(data:[^)]*\)", "", text).casefold())
    return set(zip(*(words[start:] for start in range(5)), strict=False))


def similarities(record: Record, names: dict[str, str]) -> dict[str, str]:
    """Return a remark, which may be empty, for each student whose answers are on record."""
    entries = {student: entry for student, entry in record.students.items() if entry.file}
    shared: dict[str, dict[str, list[str]]] = {student: defaultdict(list) for student in entries}
    for _, question, students in record.wordings():
        name = question.name
        if question.written:
            texts = {_MODEL: question.model} | {
                s: entries[s].answers.get(name, "") for s in students
            }
            runs = {who: _runs(text) - _runs(question.prompt) for who, text in texts.items()}
            pairs = [
                (a, b)
                for a, b in combinations(runs, 2)
                if len(runs[a] & runs[b])
                >= max(_FEWEST_RUNS, _SHARE * min(len(runs[a]), len(runs[b])))
            ]
        else:
            code = {_MODEL: code_digest(question.model)}
            code |= {student: entries[student].code.get(name, "") for student in students}
            pairs = [(a, b) for a, b in combinations(code, 2) if code[a] and code[a] == code[b]]
        as_model = {b for a, b in pairs if a == _MODEL}
        for a, b in pairs:
            if a == _MODEL:
                shared[b][a].append(name)
            elif not {a, b} <= as_model:
                shared[a][b].append(name)
                shared[b][a].append(name)

    def remark(others: dict[str, list[str]]) -> str:
        ranked = sorted(others.items(), key=lambda other: -len(other[1]))
        parts = [f"as {names.get(who, 'the model solution')}: {', '.join(q)}" for who, q in ranked]
        return "; ".join(parts[:3] + [f"and {len(parts) - 3} more"] * (len(parts) > 3))

    return {student: remark(others) for student, others in shared.items()}
