"""Linear models: slanted boundaries, short coefficients, and regression."""

from decimal import Decimal

import numpy as np
import pytest
from scipy.optimize import linprog

from certlearn.families.linear import Linear
from certlearn.families.linear.fitted import to_within
from certlearn.families.problem import Budget, Price, Problem
from certlearn.models.code import SpelledCode
from certlearn.models.forms import losses, size, used_columns
from certlearn.models.validity import fault
from tests.tables import dataset


def digits(number):
    return len("".join(map(str, number.as_tuple().digits)).strip("0"))


def slanted(seed, rows):
    """The label is the small difference of two nearly equal columns that lie far from zero."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(rows, 6))
    points[:, 4] = points[:, 1] + 0.2 * points[:, 4]
    labels = points[:, 4] - 0.9 * points[:, 1] > 0.05
    return dataset(points * [1, 30, 1, 1, 0.002, 1] + [0, 4000, 0, 0, 7, 0], labels)


def test_two_short_weights_find_a_slanted_boundary():
    form = Linear().propose(Problem(slanted(0, 500), max_conditions=2), Budget())[-1]
    assert used_columns(form) == ["x1", "x4"]
    assert all(digits(term.weight) <= 3 for term in form.scores[0].terms)
    assert losses(form, slanted(1, 4000)).mean() < 0.02


def test_a_price_buys_fewer_bits_than_the_proposed_rounding():
    problem = Problem(slanted(0, 500), max_conditions=2)
    code = SpelledCode(problem.data.schema)
    proposed = Linear().propose(problem, Budget())[-1]
    found = Linear().search(problem, Price(1.0, code), Budget())
    assert code.bits("linear", found.model) < code.bits("linear", proposed)
    assert found.cost < problem.errors(proposed) + code.bits("linear", proposed)


def test_wild_rows_do_not_turn_the_boundary():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(600, 2))
    clean = dataset(points.copy(), points.sum(axis=1) > 0)
    labels = points.sum(axis=1) > 0
    points[:3], labels[:3] = [1e7, -1e3], False
    form = Linear().propose(Problem(dataset(points, labels), max_conditions=3), Budget())[-1]
    assert losses(form, clean).mean() < 0.03


def test_a_missing_value_is_filled_with_about_the_median():
    rng = np.random.default_rng(0)
    points = rng.normal(100, 10, size=(600, 2))
    labels = points.sum(axis=1) > 200
    points[:60, 0] = np.nan
    form = Linear().propose(Problem(dataset(points, labels), max_conditions=2), Budget())[-1]
    assert [round(term.fill, -1) for term in form.scores[0].terms] == [100, 0]


@pytest.mark.parametrize(
    ("value", "step", "text"),
    [(3.14159, 0.05, "3.14"), (-1234.5, 30, "-1230"), (0.0041, 1, "0.004"), (0, 1, "0")],
)
def test_to_within(value, step, text):
    assert to_within(value, step) == Decimal(text)


def houses(seed, rows):
    rng = np.random.default_rng(seed)
    area, noise = rng.uniform(30, 200, rows), rng.normal(size=rows)
    town = rng.choice(["ash", "birch", "cedar"], rows)
    price = 50 + 2.5 * area + 80 * (town == "birch") + rng.laplace(0, 10, rows)
    price[rng.random(rows) < 0.05] = 1000  # These would pull a least-squares line far off.
    columns = {"area": area, "noise": noise, "town": town.tolist()}
    return dataset(columns, price, range=(0.0, 1000.0))


def test_regression_is_within_a_percent_of_the_least_absolute_error():
    data = houses(0, 300)
    form = Linear().propose(Problem(data, max_conditions=2), Budget())[-1]
    x = np.c_[np.ones(300), data.by_name["area"].values, data.by_name["town"].values == 1]
    dual = linprog(-data.target.values, A_eq=x.T, b_eq=np.zeros(3), bounds=(-1, 1))
    assert fault(form, data.schema) is None
    assert used_columns(form) == ["town", "area"]
    assert losses(form, data).sum() < 1.01 * -dual.fun / 1000


def test_regression_under_a_price_leaves_out_noise():
    data = houses(0, 300)
    found = Linear().search(Problem(data), Price(0.05, SpelledCode(data.schema, 300)), Budget())
    assert size(found.model) == 2
    assert 0 < found.lower_bound < found.cost


def test_the_regression_bound_is_the_spread_among_equal_rows():
    rng = np.random.default_rng(0)
    x, y, weights = rng.integers(0, 4, 40), rng.integers(0, 11, 40), rng.integers(0, 5, 40)
    problem = Problem(dataset({"x": x}, y, range=(0.0, 10.0)), weights)
    least = sum(min(abs(y - c) @ (weights * (x == v)) for c in range(11)) for v in range(4))
    assert Linear().search(problem, None, Budget()).lower_bound == pytest.approx(least / 10)


@pytest.mark.parametrize(("x", "y"), [([1, 1, 1], [2, 7.25, 9]), ([1, 2, 3], [7.25] * 3)])
def test_regression_with_nothing_to_learn_gives_the_median(x, y):
    problem = Problem(dataset({"x": x}, y, range=(0.0, 10.0)))
    found = Linear().search(problem, None, Budget())
    assert found.optimal
    assert Linear().propose(problem, Budget()) == [found.model]
    assert (found.model.scores[0].intercept, size(found.model)) == (Decimal("7.25"), 0)
    assert size(Linear().propose(Problem(problem.data.take(slice(0))), Budget())[0]) == 0
