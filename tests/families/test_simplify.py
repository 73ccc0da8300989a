from fractions import Fraction

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from certlearn.certificate.sample import sample_of
from certlearn.families.simplify.evaluator import Evaluator
from certlearn.families.simplify.search import simplified
from certlearn.models.code import SpelledCode
from certlearn.models.forms import losses
from certlearn.models.from_sklearn import tree_model
from certlearn.models.model import cheapest_model
from certlearn.models.text.parser import parse_rules
from certlearn.tasks.certify.prices import prices_of
from tests.tables import dataset

RNG = np.random.default_rng(0)
X = RNG.integers(0, 100, (1500, 3)).astype(float)
Y = ((X[:, 0] <= 40) & (X[:, 1] > 20)) ^ (RNG.random(1500) < 0.05)
DATA = dataset(X, Y.astype(int))


def judge_of(model, data=DATA):
    return Evaluator(model, sample_of(data), Fraction(1, 20))


def simpler_text(model, data=DATA):
    return cheapest_model(simplified(model.form, judge_of(model, data)), data.schema).text


def test_cuts_are_rounded_and_an_idle_condition_goes():
    rules = "if x0 < 40.731 and x1 >= 20.25 (or missing) and x2 > 0.5: 1\nelse: 0"
    assert simpler_text(parse_rules(rules, DATA.schema)) == "if x0 <= 40 and x1 > 20:  1\nelse:  0"


def test_an_overgrown_tree_is_pruned_to_the_truth():
    model = tree_model(DecisionTreeClassifier(random_state=0).fit(X, Y), DATA)
    simpler = parse_rules(simpler_text(model), DATA.schema)
    assert model.conditions > 100
    assert simpler.conditions == 2
    assert (losses(simpler.form, DATA) == (((X[:, 0] <= 40) & (X[:, 1] > 20)) != Y)).all()


def test_a_useless_rule_is_never_made_a_constant():
    model = parse_rules("if x2 <= 1: 1\nelse: 0", DATA.schema)
    assert "if" in simpler_text(model)


def test_sums_lose_digits_and_terms():
    card = "points:\n+1 if x0 <= 40.2\n+1 if x1 > 20.7\n+1 if x2 > 200\nif points > 1: 1\nelse: 0"
    assert simpler_text(parse_rules(card, DATA.schema)).splitlines()[:4] == [
        "points:",
        "    + 1 if x0 <= 40",
        "    + 1 if x1 > 20",
        "if points > 1:  1",
    ]
    prices = dataset(X, 10 + 2 * X[:, 0], range=(0.0, 300.0))
    line = parse_rules("y = 10.0012 + 2.00031 * x0 + 0.00001 * x1", prices.schema)
    assert simpler_text(line, prices).splitlines()[:-1] == ["y = 10", "    + 2 * x0"]


def test_a_price_is_the_change_in_bits_and_errors_without_the_condition():
    tests = ["x0 <= 40", "x1 > 20", "x2 > 3.25"]

    def model_of(kept):
        return parse_rules(f"if {' and '.join(kept)}: 1\nelse: 0", DATA.schema)

    model, code = model_of(tests), SpelledCode(DATA.schema)
    prices = prices_of(model, judge_of(model))
    assert [price.condition for price in prices.conditions] == tests
    for price in prices.conditions:
        less = model_of([test for test in tests if test != price.condition]).form
        without = min(losses(less, DATA).sum(), Y.sum())  # Alone, or with its whole rule.
        assert price.errors_saved == without - losses(model.form, DATA).sum()
        # Three conditions can be listed in three times as many orders as two, and collect that.
        saved_bits = code.bits("rules", model.form) - code.bits("rules", less)
        assert price.bits == pytest.approx(saved_bits + np.log2(3))
