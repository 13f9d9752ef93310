"""Describe what users' programs rely on: public names, their signatures, and the commands' flags.

At a release, save what `python tests/released/interface.py` prints as COMMIT/interface.json here.
"""

import argparse
import importlib
import inspect
import json
from dataclasses import fields, is_dataclass

from mlssl_lib.cli import _parser

#: The modules of the API page. In one without `__all__`, every name of its own is public.
MODULES = (
    *("multilabel", "metrics", "clustering", "datasets", "workflows", "experiments", "plotting"),
    *("datasets.toys", "experiments.benchmarks", "chapter", "text", "multiclass", "coders"),
    *("pictures", "shares"),
    *("plotting.clustering", "plotting.multilabel", "plotting.report", "plotting.results"),
)


def public_names(module):
    if hasattr(module, "__all__"):
        return module.__all__
    return [
        name
        for name, value in vars(module).items()
        if name[0] != "_" and getattr(value, "__module__", None) == module.__name__
    ]


def parameters(function):
    """Map each public parameter to its kind, its position if it has one, and its default."""
    found = {}
    for position, p in enumerate(inspect.signature(function).parameters.values()):
        if p.name[0] != "_":
            found[p.name] = [
                p.kind.name,
                position if p.kind == p.POSITIONAL_OR_KEYWORD else None,
                "required" if p.default is p.empty else repr(p.default),
            ]
    return found


def describe(value):
    """Yield the signature of a function, or those of a class's constructor and own methods."""
    if not inspect.isclass(value):
        yield "", parameters(value) if callable(value) else {}
        return
    yield "", {} if issubclass(value, Exception) else parameters(value)
    for field in fields(value) if is_dataclass(value) else ():
        if field.name[0] != "_":
            yield f".{field.name}", {}
    for name, member in inspect.getmembers(value):
        if name[0] != "_" and isinstance(member, property):
            yield f".{name}", {}
        elif name[0] != "_" and getattr(member, "__module__", "").startswith("mlssl_lib"):
            yield f".{name}", parameters(member)


def commands(parser):
    """Yield each command's arguments: how many values each takes, and its default."""
    found, position = {}, 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for below in action.choices.values():
                yield from commands(below)
            continue
        default = "required" if action.required else str(action.default)
        position += not action.option_strings
        for flag in action.option_strings or [f"argument {position}"]:
            found[flag] = [str(action.nargs), None, default]
            found |= {f"{flag} {choice}": ["choice", None, ""] for choice in action.choices or ()}
    yield parser.prog, found


def interface():
    found = dict(commands(_parser()))
    for path in MODULES:
        module = importlib.import_module(f"mlssl_lib.{path}")
        for name in public_names(module):
            found |= {f"{path}.{name}{part}": it for part, it in describe(getattr(module, name))}
    return found


if __name__ == "__main__":
    lines = [f" {json.dumps(name)}: {json.dumps(it)}" for name, it in sorted(interface().items())]
    print("{\n" + ",\n".join(lines) + "\n}")
