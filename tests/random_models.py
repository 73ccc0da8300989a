"""Seeded models of every form over an awkward table, for round trips through text and code."""

from decimal import Decimal

import numpy as np

from certlearn.data.columns import Field, Schema
from certlearn.models.condition import Condition
from certlearn.models.decimals import decimal_of
from certlearn.models.forms import Branch, Leaf, Score, Sum, Term

FIELDS = (
    Field("age", "number"),
    Field("mean radius", "number"),
    Field('x"; DROP TABLE data; --', "number"),
    Field("if", "number"),
    Field("5", "number"),
    Field("day", "date"),
    Field("colour", "text"),
    Field("naïve\n#'\\{0}\x1b[2J", "text"),
    Field("code", "text", exact_case=True),
)
LABELS = ("1", "else", "good", 'it\'s "bad" # \x1b', "no way")
CATEGORIES = ("red", "Dark Blue", "été", "o'clock", 'a", "b', "}", "straße", "москва", "kiwi", "7")
NUMBERS = (0, 1, -1, 22, 0.1, 0.3, -2.5, 5e-6, 5.000000001, 1700000001, 1e22, 0.1 + 0.2, 4.217e-30)
DAYS = (0, -1, 19000, 19000.5, 19782, 11016.25, 19000 + 1 / 24, 19000.123456789, -25567)
CLASSES = Schema(FIELDS, Field("y", "text"), LABELS)
PRICES = Schema(FIELDS, Field("sale price", "number"), range=(-2.5, 100.0))


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def number(rng, field=None):
    return decimal_of(pick(rng, DAYS if field and field.kind == "date" else NUMBERS))


def condition(rng):
    field = pick(rng, FIELDS)
    if rng.random() < 0.1:
        made = Condition.is_missing(field.name)
    elif field.kind == "text":
        chosen = rng.choice(len(CATEGORIES), rng.integers(1, 4), replace=False)
        categories = tuple(CATEGORIES[index] for index in chosen)
        made = Condition(field.name, "in", categories=categories, missing=rng.random() < 0.3)
    else:
        op = pick(rng, ("<=", "<"))
        made = Condition(field.name, op, number(rng, field), missing=rng.random() < 0.3)
    return made.negated() if rng.random() < 0.5 else made


def conditions(rng, most):
    return tuple(dict.fromkeys(condition(rng) for _ in range(rng.integers(1, most + 1))))


def node(rng, depth, most=1):
    if depth == 0 or rng.random() < 0.15:
        return Leaf(pick(rng, LABELS))
    return Branch(conditions(rng, most), node(rng, depth - 1, most), node(rng, depth - 1, most))


def card(rng, label):
    terms = [Term(Decimal(pick(rng, (-3, -1, 1, 2, 10))), when=c) for c in conditions(rng, 5)]
    reach = int(sum(abs(term.weight) for term in terms))
    return Score(Decimal(int(rng.integers(-reach, reach + 1))), tuple(terms), label)


def line(rng, label):
    def term():
        field, weight = pick(rng, FIELDS), decimal_of(rng.normal(), int(rng.integers(1, 18)))
        if field.kind == "text":
            return Term(weight, when=condition(rng))
        return Term(weight, field.name, number(rng, field) if rng.random() < 0.5 else Decimal(0))

    return Score(number(rng), tuple(term() for _ in range(rng.integers(5))), label)


def scores(rng, make):
    labels = [LABELS[index] for index in rng.permutation(len(LABELS))]
    return Sum(tuple(make(rng, label) for label in labels[: pick(rng, (1, 1, 3))]), labels[-1])


def models(seed, count):
    """(family, form, schema), each family in turn."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        yield "tree", node(rng, 3), CLASSES
        yield "rules", node(rng, 3, most=3), CLASSES
        yield "score", scores(rng, card), CLASSES
        yield "linear", scores(rng, line), CLASSES
        yield "linear", Sum((line(rng, None),)), PRICES
