"""Each field of each saved sample is altered in turn. Only those listed here may go unnoticed.

By default a field is altered once for each sort of place that it occurs in, in the first sample
that has it. `EVERY_FIELD=1` alters every occurrence in every sample, and takes a few minutes.
"""

import json
import os
from decimal import Decimal
from fractions import Fraction
from functools import cache

import pytest

from tests.certificates import NAMES, sample_path
from tests.checker.altering import objection

NO_CLAIM_RESTS_ON = {
    "release": "who wrote it",
    "notices": "remarks",
    "search": "read only by a replay",
    "file": "how the table was read",
    "curves": "merely seen",
    "sketch": "read only by certify --model",
    "rows_needed": "an estimate",
    "text": "checked by verify, which has the printer",
    "label_type": "how labels are printed",
    "cell_rules": "how the table was read",
    "seen": "how later tables are read",
}
# An altered value here can leave a file that is as true as before: it says something else, which
# the same counts prove, or which only a replay can check.
MAY_STAY_TRUE = {
    "witness": "any witness gives a valid bound",
    "wanted": "another target, with the same outcome",
    "max_error": "likewise",
    "depth": "a floor's count is for a replay",
    "entry": "another entry of equal weight",
    "cuts": "a cut that no claim uses; a replay compares them all",
    "value": "a ranking in the same order; verify sees that its text differs",
}
DROPPED_NAME = ("schema", "columns", "name")  # Of a column that is never read.


def fields(thing, path=()):
    if isinstance(thing, dict | list):
        for key in thing if isinstance(thing, dict) else range(len(thing)):
            if key not in NO_CLAIM_RESTS_ON:
                yield from fields(thing[key], (*path, key))
    else:
        yield path, thing


def other_values(key, value):
    if value is None:
        return [0.5]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value - 1]
    if isinstance(value, float):
        return [value * 0.999 - 1e-5, value * 1.001 + 1e-5]
    if key in ("weight", "share") and "/" in value:
        return [str(Fraction(value) / 2)]
    if value.lstrip("-").replace(".", "").isdigit():
        return [str(Decimal(value) * 3 + 7)]
    return [{"yes": "no", "no": "yes", "<=": ">", "in": "not in"}.get(value, value + "x")]


def place_of(saved, path, value):
    claim = saved["certificate"]["claims"][path[2]] if "claims" in path else {}
    sort = (claim.get(key) for key in ("kind", "mode"))
    return *(key for key in path if isinstance(key, str)), *sort, value is None


@cache
def plan():
    """The fields to alter in each sample."""
    found, done = {}, set()
    for name in NAMES:
        saved, found[name] = json.loads(sample_path(name).read_text()), []
        for path, value in fields(saved):
            place = place_of(saved, path, value)
            if place not in done or os.environ.get("EVERY_FIELD"):
                found[name].append((path, value))
                done.add(place)
    return found


def is_excused(saved, path):
    if tuple(key for key in path if isinstance(key, str)) == DROPPED_NAME:
        return saved["schema"]["columns"][path[2]]["kind"] == "dropped"
    kinds = {claim["kind"] for claim in saved["certificate"]["claims"]}
    if "edges" in path or path == ("certificate", "positive"):  # Unless a claim is about them.
        return ("band" if "edges" in path else "class") not in kinds
    return not MAY_STAY_TRUE.keys().isdisjoint(path)


@pytest.mark.parametrize("name", NAMES)
def test_an_altered_field_is_noticed(name):
    saved, unnoticed = json.loads(sample_path(name).read_text()), []
    assert objection(saved, name) is None
    for path, value in plan()[name]:
        holder = saved
        for key in path[:-1]:
            holder = holder[key]
        for other in other_values(path[-1], value):
            holder[path[-1]] = other
            if not is_excused(saved, path) and objection(saved, name) is None:
                unnoticed.append((path, other))
        holder[path[-1]] = value
    assert not unnoticed
