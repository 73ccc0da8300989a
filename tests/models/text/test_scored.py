from decimal import Decimal

import numpy as np
import pytest
from msgspec.structs import replace

from certlearn.data.columns import Column, Field, Profile, Schema
from certlearn.models.card import card_of, from_zero
from certlearn.models.condition import Condition
from certlearn.models.forms import (
    REFER,
    BlackBox,
    Branch,
    Leaf,
    Score,
    Scored,
    Sum,
    Term,
    route,
    scores_of,
    size,
)
from certlearn.models.text.parser import parse_rules
from certlearn.models.text.printing import condition_text, model_text
from certlearn.models.validity import fault
from certlearn.support.errors import InputError
from tests import random_models as made
from tests.random_models import pick

GRADE = Field("grade", "text", order=("A", "to", "<=20", "D", "E"))
SEEN = Profile(categories=(*made.CATEGORIES[:3], "other"))
PROFILED = (replace(f, seen=SEEN) if f.name == "colour" else f for f in made.FIELDS)
FIELDS = (*PROFILED, GRADE, Field("risk", "number"), Field("points", "number"))
AWKWARD = Schema(FIELDS, Field("y", "text"), ("refer", "no way"))
CLINIC = Schema(
    (Field("age", "number"), Field("heart rate", "number"), Field("sex", "text"), GRADE),
    Field("y", "text"),
    ("no", "yes"),
)
ROWS = 200


def table(rng):
    columns = {}
    for field in FIELDS:
        if field.kind == "text":
            names = (*(field.order or made.CATEGORIES), "never named")
            codes = rng.integers(-1, len(names), ROWS)
            columns[field.name] = Column(field.name, "text", codes, names, field.exact_case)
        else:
            cuts = np.array(made.DAYS if field.kind == "date" else made.NUMBERS, float)
            values = [*cuts, *np.nextafter(cuts, np.inf), *np.nextafter(cuts, -np.inf), np.nan]
            columns[field.name] = Column(field.name, field.kind, rng.choice(values, ROWS))
    return columns


def condition(rng):
    if rng.random() < 0.7:
        return made.condition(rng)
    names = GRADE.order[: rng.integers(1, 6)] if rng.random() < 0.7 else ("E", "to")
    found = pick(
        rng,
        [
            Condition("grade", "in", categories=names, missing=rng.random() < 0.3),
            Condition(pick(rng, ("risk", "points")), "<=", made.number(rng)),
        ],
    )
    return found.negated() if rng.random() < 0.5 else found


def card(rng):
    points = pick(rng, [(-3, -1, 1, 2, 10), (1, -1), (1, "1.5", "-0.25")])
    count = pick(rng, (1, 3, 12, 30))
    terms = [Term(Decimal(pick(rng, points)), when=condition(rng)) for _ in range(count)]
    return Sum((Score(Decimal(int(rng.integers(-3, 4))), tuple(terms)),))


def tree(rng, depth, leaf):
    if not depth or rng.random() < 0.15:
        return leaf()
    return Branch((condition(rng),), tree(rng, depth - 1, leaf), tree(rng, depth - 1, leaf))


def scored(rng, scorer):
    cuts = [Decimal(text) for text in ("-2", "0", "0.3", "1", "2", "2.5", "4")]
    edges = tuple(cut for cut in cuts if rng.random() < 0.3)
    link = pick(rng, ("none", "identity", "logistic", "bands"))
    form = Scored(scorer, *rng.permutation(AWKWARD.labels).tolist(), link=link, edges=edges)
    if link == "bands" or (link != "none" and rng.random() < 0.7):
        risks = (pick(rng, ("0", "0.005", "0.17", "1", "1e-9")) for _ in range(len(edges) + 1))
        form = replace(form, risks=tuple(map(Decimal, risks)))
    if link == "logistic":
        form = replace(form, intercept=pick(rng, cuts), slope=pick(rng, cuts[2:]))
    low, high = sorted((pick(rng, cuts), pick(rng, cuts)))
    cut = pick(rng, [{}, {"threshold": high}, {"threshold": high, "refer_from": low}])
    return replace(form, **cut)


@pytest.mark.parametrize(
    "scorer",
    [
        card,
        lambda rng: Sum((made.line(rng, None),)),
        lambda rng: tree(rng, 3, lambda: Leaf(value=made.number(rng))),
        lambda rng: BlackBox("scores", pick(rng, ("age", "5", "points", "if"))),
    ],
    ids=["card", "line", "tree", "column"],
)
def test_a_score_reads_back_as_the_same_function_and_text(scorer):
    rng = np.random.default_rng(0)
    columns = table(rng)
    for _ in range(120 if scorer is card else 30):
        form = scored(rng, scorer(rng))
        assert fault(form, AWKWARD) is None
        text = model_text(form, AWKWARD)
        model = parse_rules(text, AWKWARD)
        assert model.text == text
        assert replace(model.form, scorer=form.scorer) == form
        scores = scores_of(form.scorer, columns, ROWS)
        assert (scores_of(model.form.scorer, columns, ROWS) == scores).all(), text


def test_a_card_by_column_adds_up_to_the_score():
    rng = np.random.default_rng(1)
    columns = table(rng)
    for _ in range(40):
        form = replace(scored(rng, card(rng)), link="bands", threshold=Decimal(1), refer_from=None)
        found, moved = card_of(form, AWKWARD), from_zero(form, AWKWARD)
        points = sum(column.points(columns) for column in found.columns)
        assert (float(found.start) + points == scores_of(form.scorer, columns, ROWS)).all()
        assert all(min(one.points for one in column.bins) == 0 for column in found.columns)
        assert (points == scores_of(moved.scorer, columns, ROWS)).all()
        assert (route(moved, columns, ROWS) == route(form, columns, ROWS)).all()


@pytest.mark.parametrize("labels", [("refer", "(refer)"), ("(refer)", "no"), ("no", "yes")])
def test_rules_can_refer_whatever_the_labels_are(labels):
    rng, schema = np.random.default_rng(2), replace(AWKWARD, labels=labels)
    for _ in range(10):
        form = tree(rng, 2, lambda: Leaf(pick(rng, (*labels, REFER))))
        again = parse_rules(text := model_text(form, schema), schema)
        assert again.text == text
        assert [*map(repr, _labels(again.form))] == [*map(repr, _labels(form))]


def _labels(node):
    return [node.label] if isinstance(node, Leaf) else _labels(node.then) + _labels(node.otherwise)


def test_the_last_bin_names_the_few_categories_that_it_holds():
    model = parse_rules("colour  RED: 2", AWKWARD, positive="refer")
    assert model.text.startswith('colour    "RED": +2    "Dark Blue", "other", "été", other: 0')


def test_an_ordered_column_is_cut():
    low = Condition("grade", "in", categories=("A", "to"))
    assert condition_text(low, CLINIC) == 'grade <= "to"'
    for typed, condition in [
        ("<= to", low),
        ('< "<=20"', low),
        ("> to", replace(low, op="not in")),
    ]:
        assert parse_rules(f"if grade {typed}: yes\nelse: no", CLINIC).form.when == (condition,)


def test_an_interval_with_no_range():
    schema = replace(made.PRICES, range=None)
    text = '"sale price" = 3\n    + 0.5 * age\ngive or take 2.25'
    model = parse_rules(text, schema)
    assert (model.half_width, model.text) == (Decimal("2.25"), text)


PAPER = """
Age          <65: 0,  65-74: 1,  75+: 2
heart rate:
    over 100: 1.5 points
sex          female: 1
grade        A to D: -1   E: 2

points  risk
-1 to 0    1.3%
0.5-2      0.04
over 2     15%
if points > 4: yes
elif points > 2: refer
else: no
"""
PRINTED = """\
age             under 65: 0    65 to under 75: +1    75 or more: +2    missing: 0
"heart rate"    up to 100: 0    over 100: +1.5    missing: 0
sex             "female": +1    other: 0    missing: 0
grade           "A" to "D": 0    "E" or more: +3    missing: +1
start at -1

risk of yes by band

points       risk
-1 to 0      1.3%
0.5 to 2       4%
2.5 to 6.5    15%

if points >= 4.5:  yes
elif points >= 2.5:  refer
else:  no"""


def test_a_card_typed_from_a_paper():
    model = parse_rules(PAPER, CLINIC)
    assert (model.text, model.threshold) == (PRINTED, 4.5)


def test_what_was_seen_beside_the_bands_is_skipped():
    form = parse_rules(PAPER, CLINIC).form
    beside = [("rows", "true risk"), *[("1,212", "10% to 24%")] * 3]
    assert parse_rules(model_text(form, CLINIC, beside_bands=beside), CLINIC).text == PRINTED


def test_missing_values_cost_no_condition_if_they_join_a_bin():
    text = "age  up to 2: +3   over 2 to 6: 0   over 6: +5   missing: +5"
    assert size(parse_rules(text, CLINIC, positive="yes").form) == 2


@pytest.mark.parametrize(
    "formula",
    ["1/(1+exp(2 - 0.5*points))", "1 / (1 + exp(-(-2 + 0.5 * points)))", "logistic(0.5*score - 2)"],
)
def test_ways_to_write_a_logistic_risk(formula):
    form = parse_rules(f"age  over 3: 1\nrisk = {formula}", CLINIC, positive="no").form
    assert (form.link, form.intercept, form.slope, form.positive) == ("logistic", -2, 0.5, "no")


AGE = "age  over 3: +2\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agee  over 3: +2", 'line 1, column 1: there is no column "agee". Did you mean "age"'),
        (AGE + AGE, "line 2, column 1: this column is listed twice"),
        ("age  up to 3: 0  3 to 6: 1  over 6: 2", "column 18: this bin overlaps"),
        ("age  up to 3: 0  6 or more: 1", "holds the values just over 3"),
        ("age  20 to 29: 0  30 or more: 1", "holds the values under 20"),
        ("age  up to 29: 0\n  30 to 39: 1\nsex  f: 1", "line 2.*holds the values over 39"),
        ("age  6 to 3: 1", "range is empty"),
        ("age  over 3 +2", 'expected ":" and the points'),
        ("age  over 3: 0.1", "halves or quarters"),
        ("age  over 1,5: 1", "decimal point"),
        ("age\nsex  f: 1", 'line 1.*"age" needs bins'),
        ("sex  f: 1  F: 2", "an earlier bin"),
        ("grade  B: 1", '"B" is not in this column\'s order'),
        (AGE + "points  risk\n0  17\n2  30%", "as 17% or as 0.17"),
        (AGE + "points  risk\n0  17%\n3  30%", "must start just where"),
        (AGE + "points  risk\n1  17%\n2  30%", "can give 0 points"),
        (AGE + "points  risk\n0  17%\n1  30%", "can give 2 points"),
        (AGE + "risk = 1 / (1 + exp(points))", "does not rise"),
        (AGE + "risk of no by band", "each band needs one risk"),
        (AGE + "risk of no = points\nif points >= 1: yes\nelse: no", "line 3.*another label"),
        (AGE + "if points >= 1: yes\nelif points >= 2: refer\nelse: no", "below the threshold"),
        ("score = 1 + 2 * age\nif score > 3: yes\nelse: no", 'Write ">="'),
    ],
)
def test_a_slip_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_rules(text, CLINIC, positive="yes")


def test_a_ranking_must_say_which_way_it_points():
    with pytest.raises(InputError, match="say which label a higher score means"):
        parse_rules(AGE, CLINIC)
