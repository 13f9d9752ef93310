"""A program that followed the API page or the commands' help of a release still runs."""

import json
from pathlib import Path

import pytest

from tests.released.interface import interface

RELEASES = {
    path.parent.name: json.loads(path.read_text())
    for path in sorted(Path(__file__).parent.glob("*/interface.json"))
}
RELEASED = RELEASES["4cce90b"]

#: Defaults that have changed since a release, as (name, parameter): (then, now). If the
#: parameter is newer than the release, `then` is the value that behaves as the release did.
ACCEPTED = {
    "26ba1c4": {
        ("clustering.recommended_clusterer", "max_clusters"): ("40", "300"),
        ("clustering.recommended_clusterer", "max_rows"): ("1200", "None"),
        ("clustering.SCAPC", "penalty"): ("'product'", "'mean'"),
    },
    "4cce90b": {("clustering.SCAPC", "penalty"): ("'product'", "'mean'")},
}


def breaks(then, now):
    """List the ways in which a call that worked on one interface would fail on another."""
    found = [f"{name} is gone" for name in then if name not in now]
    for name in then.keys() & now.keys():
        old, new = then[name], now[name]
        changed = [p for p in old if not serves(new.get(p), old[p])]
        found += [f"{name}: {p} was {old[p]}, is {new.get(p)}" for p in changed]
        found += [f"{name} needs {p}" for p in new.keys() - old.keys() if is_required(new[p])]
    return found


def serves(new, old):
    """A parameter must stay as it was, except that a required one may gain a default."""
    return new == old or (new is not None and is_required(old) and new[:2] == old[:2])


def is_required(parameter):
    return parameter[2] == "required" and not parameter[0].startswith("VAR_")


@pytest.mark.parametrize("release", RELEASES)
def test_every_released_name_argument_and_flag_remains(release):
    accepted = []
    for (name, parameter), (then, now) in ACCEPTED.get(release, {}).items():
        if parameter not in RELEASES[release][name]:
            assert interface()[name][parameter][2] == now
            continue
        kind = RELEASES[release][name][parameter][:2]
        accepted.append(f"{name}: {parameter} was {[*kind, then]}, is {[*kind, now]}")
    assert sorted(breaks(RELEASES[release], interface())) == sorted(accepted)


@pytest.mark.parametrize(
    ("name", "parameter", "now"),
    [
        ("clustering.SCAPC", "alpha", None),
        ("multilabel.IMLCU", "C1", ["POSITIONAL_OR_KEYWORD", 1, "20"]),
        ("mlssl classify", "--labels", None),
        ("mlssl cluster", "--new", ["None", None, "required"]),
    ],
)
def test_a_break_would_be_seen(name, parameter, now):
    assert len(breaks(RELEASED, RELEASED | {name: RELEASED[name] | {parameter: now}})) == 1
