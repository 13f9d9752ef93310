"""Turn the MyST that the chapters use into Markdown that plain Jupyter can show."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

_DIRECTIVE = re.compile(
    r"^(`{3,})\{([\w:-]+)\} *([^\n]*)\n((?::[\w-]+:[^\n]*\n)*)(.*?)^\1[ \t]*$", re.M | re.S
)
_EQUATION = re.compile(r"^( *)\$\$\n(.*?)\n *\$\$(?: \(([\w:-]+)\))?[ \t]*$", re.M | re.S)
_ROLE = re.compile(r"\{([a-z:]+)\}`([^`]+)`")

#: Resolves a role that is no cross-reference, such as a citation, from its name and content.
Resolver = Callable[[str, str], str]


def labels(notebook: Any, chapter: int | None) -> dict[str, str]:
    """Map each label of a chapter to the text that the site shows for it, such as "Fig. 3.1"."""
    counts: Counter[str] = Counter()

    def number(kind: str) -> str:
        counts[kind] += 1
        return f"{chapter}.{counts[kind]}" if chapter else str(counts[kind])

    found = {}
    for cell in notebook.cells:
        if name := cell.metadata.get("mystnb", {}).get("figure", {}).get("name"):
            found[name] = f"Fig. {number('figure')}"
        if cell.cell_type != "markdown":
            continue
        for equation in _EQUATION.finditer(cell.source):
            if equation[3]:
                found[equation[3]] = f"({number('equation')})"
        for directive in _DIRECTIVE.finditer(cell.source):
            if label := _label(directive):
                kind = directive[2].removeprefix("prf:")
                found[label] = f"{kind.capitalize()} {number(kind)}"
    return found


def labelled(text: str) -> Iterator[tuple[str, str]]:
    """Yield the label and the source of each equation, theorem and the like that has a label."""
    yield from ((found[3], found[0].strip()) for found in _EQUATION.finditer(text) if found[3])
    for directive in _DIRECTIVE.finditer(text):
        if label := _label(directive):
            yield label, directive[0]


def relink(text: str, targets: Mapping[str, str]) -> str:
    """Point each link whose target is a key of `targets` at the value."""
    return re.sub(r"(?<=\]\()[^)#]+", lambda link: targets.get(link[0], link[0]), text)


def plain(text: str, names: dict[str, str], resolve: Resolver) -> str:
    """Convert one Markdown cell. `names` holds the labels of the whole book."""

    def equation(match: re.Match[str]) -> str:
        # On one line, so that it survives inside a block quote.
        tag = rf" \tag{{{names[match[3]][1:-1]}}}" if match[3] else ""
        return f"{match[1]}$${' '.join(match[2].split())}{tag}$$"

    def role(match: re.Match[str]) -> str:
        if match[1] in ("eq", "numref", "prf:ref", "ref"):
            return names[match[2]]
        if match[1] == "term":
            return match[2].split(" <")[0]
        if match[1] in ("class", "func", "mod"):
            return f"`{match[2].rpartition('.')[2] if match[2][0] == '~' else match[2]}`"
        return resolve(match[1], match[2])

    def directive(match: re.Match[str]) -> str:
        kind, title, body = match[2].removeprefix("prf:"), match[3], match[5].strip()
        if label := _label(match):
            title = f"{names[label]} ({title})" if title else names[label]
        title = title or kind.capitalize()
        body += "\n\n∎" if kind == "proof" else ""
        return "\n".join(f"> {line}".rstrip() for line in [f"**{title}**", "", *body.splitlines()])

    text = re.sub(r"^\([\w-]+\)=\n", "", text, flags=re.M)
    text = re.sub(r"\[([^\[\]]+)\]\(\.\./book/[^)]+\)", r"\1", text)  # pages that are not copied
    text = _ROLE.sub(role, _EQUATION.sub(equation, text))
    return _DIRECTIVE.sub(directive, text).strip()


def _label(directive: re.Match[str]) -> str | None:
    label = re.search(r"^:label: *(\S+)", directive[4], flags=re.M)
    return label[1] if label else None
