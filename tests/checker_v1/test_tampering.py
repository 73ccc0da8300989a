"""The checker accepts what was issued, and no change to a field that a claim rests on."""

import copy
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from certlearn import checker_v1 as checker
from certlearn.bounds import binomial_lower
from certlearn.certificate.format.files import as_json
from certlearn.data.reading import read_rows, read_rows_as
from certlearn.support.errors import InputError
from certlearn.tasks.verify.evidence import fast_evidence, plain_evidence
from tests.certificates import ONE, columns
from tests.checker_v1.samples import NAMES, certificate, rows_of

# Words for people, the record of the search, and estimates: no claim rests on them. The model's
# text is checked by `verify`, and a target's wanted figure only where it decides the outcome.
FREE = {"release", "text", "notices", "assumptions", "search", "rows_needed", "wanted", "max_error"}


def accepted(saved, rows):
    try:
        judge = checker.Checker(saved)
        judge.judge(plain_evidence(judge, rows))
    except (checker.Rejected, *checker.MALFORMED):
        return False
    return True


def fields(thing, path=()):
    if isinstance(thing, dict | list):
        for key in thing if isinstance(thing, dict) else range(len(thing)):
            if key not in FREE:
                yield from fields(thing[key], (*path, key))
    elif thing is not None:
        yield path, thing


def changed(saved, path, value):
    saved = holder = copy.deepcopy(saved)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return saved


def other_values(key, value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value - 1]
    if isinstance(value, float):
        return [value * 0.999 - 1e-6, value * 1.001 + 1e-6]
    if key in ("cut", "intercept", "fill") or (key == "weight" and "/" not in value):
        return [str(Decimal(value) * 3 + 7)]
    if key in ("weight", "share"):
        return [str(Fraction(value) / 2 + Fraction(1, 1000))]
    return [{"yes": "no", "no": "yes", "<=": ">", "in": "not in"}.get(value, value + "x")]


def rests_on(path, saved):
    """The names of unread columns, a label's type and which depth a floor speaks of are trusted.

    Of a menu entry's number, only its weight matters, and many entries have the same.
    """
    if path[0] == "schema":
        return path[1] in ("labels", "range")
    return path[-1] != "depth" and (path[-1] != "entry" or len(saved["front"]) == 0)


@pytest.mark.parametrize("name", NAMES)
def test_a_change_to_any_field_is_rejected(name):
    saved, rows = as_json(certificate(name)), rows_of(name)
    assert accepted(saved, rows)
    # One field of each name in each part of the file: the other claims and models are alike.
    kinds = {}
    for path, value in fields(saved):
        claim = saved["certificate"]["claims"][path[2]]["kind"] if "claims" in path else None
        general = (
            name in ("ladder", "black box") or path[0] in ("model", "rungs") or claim == "error"
        )
        if rests_on(path, saved) and (general or claim in ("floor", "sequential")):
            kinds.setdefault((path[0], claim, *map(str, path[-1:]), "base" in path), (path, value))
    survivors = [
        (path, other)
        for path, value in kinds.values()
        for other in other_values(path[-1], value)
        if accepted(changed(saved, path, other), rows)
    ]
    assert len(kinds) > 20 and not survivors


@pytest.mark.parametrize("column", ["size", "shelf", "kind"])
def test_a_changed_row_is_rejected(column):
    saved, values = certificate("ladder"), columns()[column].copy()
    values[0] = values[3] if column != "kind" else {"yes": "no", "no": "yes"}[values[0]]
    assert not accepted(as_json(saved), read_rows_as(columns() | {column: values}, saved.schema))


def test_changed_rows_are_rejected_after_the_fingerprint_is_recomputed():
    saved, rows = certificate("occam"), rows_of("occam")
    flipped = replace(
        rows.target, values=np.concatenate([1 - rows.target.values[:9], rows.target.values[9:]])
    )
    rows = replace(rows, target=flipped)
    forged = changed(
        as_json(saved), ("certificate", "fingerprint"), fast_evidence(saved, rows, ONE).fingerprint
    )
    judge = checker.Checker(forged)
    with pytest.raises(checker.Rejected, match="rows and errors"):
        judge.judge(plain_evidence(judge, rows))


def test_a_pointer_that_only_drops_a_row_is_rejected():
    saved = as_json(certificate("pointers"))
    extra = {"column": "colour", "category": "Vermilion", "row": 0}
    judge = checker.Checker(
        changed(saved, ("model", "pointers"), [*saved["model"]["pointers"], extra])
    )
    with pytest.raises(checker.Rejected, match="without paying"):
        judge.judge(plain_evidence(judge, rows_of("pointers")))


@pytest.mark.parametrize("name", NAMES)
def test_the_vectorised_pass_finds_what_the_checker_finds(name):
    saved, rows = certificate(name), rows_of(name)
    judge = checker.Checker(as_json(saved))
    fast, plain = fast_evidence(saved, rows, ONE), plain_evidence(judge, rows)
    for part in ("rows", "groups", "fingerprint", "label_rows", "design", "counts"):
        assert getattr(fast, part) == getattr(plain, part)
    judge.judge(fast)


@pytest.mark.parametrize("extra", [{"rule": 0}, {"label": "yes"}, {"lower": 0.0}])
def test_a_claim_with_another_kinds_key_is_rejected(extra):
    saved = as_json(certificate("occam"))
    saved["certificate"]["claims"][0] |= extra
    assert not accepted(saved, rows_of("occam"))


@pytest.mark.parametrize(
    "form", [{"column": "kind"}, {"known_by": "losses"}, {"known_by": "counts", "column": None}]
)
def test_a_black_box_that_does_not_suit_its_table_is_rejected(form):
    saved = as_json(certificate("black box"))
    saved["model"]["form"] |= form
    with pytest.raises(checker.Rejected, match="does not suit"):
        checker.Checker(saved)


def test_the_target_is_never_read_as_a_column_of_another_case():
    schema = read_rows({"Y": ["a", "b"], "y": ["a", "b"]}, "y").schema
    with pytest.raises(InputError, match="is the target"):
        read_rows_as({"y": ["a", "b"]}, schema)


def test_what_cannot_be_checked_depends_on_the_method():
    trusted = {
        name: " ".join(checker.Checker(as_json(certificate(name))).trusted())
        for name in ("occam", "black box")
    }
    assert "fixed before" in trusted["black box"] and "fixed before" not in trusted["occam"]


@pytest.mark.parametrize("kind", ["class", "precision", "rule", "subgroup"])
@pytest.mark.parametrize("edit", ["copy", "drop"])
def test_a_claim_copied_over_another_or_dropped_is_rejected(kind, edit):
    saved = as_json(certificate(name := "occam" if kind == "rule" else "black box"))
    claims = saved["certificate"]["claims"]
    at = [claim["kind"] for claim in claims].index(kind)
    claims[at + 1 : at + 2] = [claims[at]] * (edit == "copy")
    assert not accepted(saved, rows_of(name))


@pytest.mark.parametrize("name", ["ladder", "groups", "regression", "black box", "sequential"])
def test_no_assumption_can_be_removed(name):
    for place in range(len(certificate(name).certificate.assumptions)):
        saved = as_json(certificate(name))
        del saved["certificate"]["assumptions"][place]
        assert not accepted(saved, rows_of(name))


@pytest.mark.parametrize(
    ("errors", "rows", "reason"), [(190, 400, "floor is above"), (5, 399, "too few rows")]
)
def test_a_floor_that_cannot_be_true_of_the_table_is_rejected(errors, rows, reason):
    saved = as_json(certificate("occam"))
    floor = saved["certificate"]["claims"][-1]
    lower = binomial_lower(errors, rows, Fraction(1, 20), floor["bits"])
    floor |= {"errors": errors, "rows": rows, "lower": lower}
    saved["certificate"]["error_floor"] = floor["lower"]
    judge = checker.Checker(saved)
    with pytest.raises(checker.Rejected, match=reason):
        judge.judge(plain_evidence(judge, rows_of("occam")))


def test_a_figure_that_format_1_has_no_claim_for_is_rejected():
    saved = as_json(certificate("occam"))
    saved["certificate"]["auc_lower"] = 0.99
    assert not accepted(saved, rows_of("occam"))
