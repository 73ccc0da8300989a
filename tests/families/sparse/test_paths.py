"""What `propose` and `search` promise in every family other than trees."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine

from certlearn.families.box import Box
from certlearn.families.linear import Linear
from certlearn.families.problem import Budget, Price, Problem
from certlearn.families.rules import Rules
from certlearn.families.score import PointsCard
from certlearn.models.code import SpelledCode
from certlearn.models.forms import Branch, Leaf, Sum, answers, losses, size
from certlearn.models.validity import belongs, branches, fault
from tests.tables import dataset

WORK = Budget(30_000_000)
every_family = pytest.mark.parametrize(
    "family", [Rules(), Box(), PointsCard(), Linear()], ids=lambda family: family.name
)


def mixed(seed, rows, labels=2):
    """Numbers and text, both with missing values that say something, and 5% wrong labels."""
    rng = np.random.default_rng(seed)
    age, income, noise = rng.uniform(20, 80, rows), rng.lognormal(10, 1, rows), rng.random(rows)
    town = rng.choice(["ash", "birch", "cedar", "elm", None], rows)
    income[rng.random(rows) < 0.2] = np.nan
    truth = (age > 45) & ~(income > 40_000) & (town != "ash") & (town != "elm")
    label = np.where(truth, 1, 2 * (labels > 2) * (age < 30))
    label = np.where(rng.random(rows) < 0.05, rng.integers(0, labels, rows), label)
    return dataset({"age": age, "income": income, "town": list(town), "noise": noise}, label)


def everything(family, problem):
    """The proposed models, and those found with and without a price."""
    price = Price(0.3, SpelledCode(problem.data.schema, problem.data.count))
    found = [family.search(problem, asked, WORK) for asked in (None, price)]
    for one, per_bit in zip(found, (0, 0.3), strict=True):
        charge = per_bit * price.code.bits(family.name, one.model)
        assert one.cost == pytest.approx(problem.errors(one.model) + charge)
        assert 0 <= one.lower_bound <= one.cost
    path = family.propose(problem, WORK)
    assert size(path[0]) == 0
    assert [*map(size, path)] == sorted(map(size, path))
    for form in path:
        assert problem.errors(form) >= found[0].lower_bound
    forms = path + [one.model for one in found]
    for form in forms:
        assert fault(form, problem.data.schema) is None
        assert belongs(family.name, form)
        assert size(form) <= problem.max_conditions
    return forms


def smaller(form):
    """The model without each one of its conditions, where that needs no other change."""
    if isinstance(form, Branch):
        yield form.otherwise
        for gone in form.when if len(form.when) > 1 else ():
            yield Branch(tuple(c for c in form.when if c != gone), form.then, form.otherwise)
        yield from (Branch(form.when, form.then, rest) for rest in smaller(form.otherwise))


@every_family
@pytest.mark.parametrize("labels", [2, 3])
def test_models_are_members_and_have_nothing_useless(family, labels):
    data = mixed(0, 300, labels)
    weights = np.random.default_rng(0).integers(0, 4, data.count)
    for form in everything(family, Problem(data, weights, max_conditions=9)):
        given = answers(form, data.schema, data.by_name, data.count)
        for other in smaller(form):
            assert np.any(answers(other, data.schema, data.by_name, data.count) != given)
        for score in form.scores if isinstance(form, Sum) else ():
            assert all(term.weight for term in score.terms)
            assert len({term.when or term.column for term in score.terms}) == len(score.terms)
            assert family.name == "linear" or all(abs(t.weight) <= 9 for t in score.terms)
        if not isinstance(form, Sum):
            assert all(isinstance(branch.then, Leaf) for branch in branches(form))


@every_family
def test_a_noisy_conjunction_on_mixed_columns_is_learned(family):
    fresh = mixed(1, 4000)
    path = family.propose(Problem(mixed(0, 800), max_conditions=3), Budget())
    assert losses(path[-1], fresh).mean() < 0.04  # 2.5% cannot be avoided.


@pytest.mark.parametrize("family", [Rules(), PointsCard(), Linear()], ids=lambda f: f.name)
@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
def test_real_tables(family, load):
    data = dataset(*load(return_X_y=True))
    path = family.propose(Problem(data.take(slice(0, None, 2))), WORK)
    assert losses(path[-1], data.take(slice(1, None, 2))).mean() < 0.15


@every_family
def test_weights_decide(family):
    data = dataset({"x": [1, 1, 2, 2] * 10}, ["a", "b", "a", "b"] * 10)
    problem = Problem(data, np.array([5, 1, 1, 5] * 10))
    assert problem.errors(family.propose(problem, WORK)[-1]) == 20
    found = family.search(problem, None, WORK)
    assert (found.cost, found.optimal) == (20, True)


@every_family
def test_rows_of_no_weight_change_nothing(family):
    data, kept = mixed(2, 300), np.arange(300) % 3 > 0
    folded = family.propose(Problem(data, kept.astype(np.int64)), WORK)
    assert folded == family.propose(Problem(data.take(kept)), WORK)


@every_family
def test_nothing_to_learn_gives_the_constant(family):
    data = mixed(0, 40)
    flat = dataset({"x": [3] * 5, "gone": [np.nan] * 5, "t": ["a"] * 5}, [0, 1, 1, 0, 1])
    for problem in (
        Problem(flat),
        Problem(dataset({"x": [1, 2, 3]}, ["a"] * 3)),
        Problem(data.take(data.target.values == 1)),
        Problem(data.take(slice(0))),
        Problem(data, np.zeros(40, np.int64)),
        Problem(data, max_conditions=0),
        Problem(replace(data, columns=())),
    ):
        assert set(everything(family, problem)) == {problem.constant()}
        assert family.search(problem, None, WORK).optimal


@every_family
@pytest.mark.parametrize(
    "values",
    [
        1e6 + np.arange(40) * 1e-3,
        np.arange(40) * 1e-200,
        np.arange(40) * 5e-324,
        (np.arange(40) - 25.5) * 7e306,
        1 + np.arange(40) * 2.0**-52,
        np.r_[-1e300, np.arange(38), 1e300],
    ],
)
def test_extreme_numbers(family, values):
    problem = Problem(dataset({"x": values}, np.arange(40) >= 20), max_conditions=3)
    assert min(map(problem.errors, everything(family, problem))) == 0


@every_family
def test_a_column_of_names_is_not_memorised(family):
    labels = np.random.default_rng(0).integers(0, 2, 600)
    problem = Problem(dataset({"name": [f"n{row}" for row in range(600)]}, labels))
    everything(family, problem)
    assert problem.errors(family.propose(problem, WORK)[-1]) > 200


@every_family
def test_half_of_thirty_categories_is_one_condition(family):
    codes = np.arange(600) % 30
    problem = Problem(dataset({"state": [f"s{code}" for code in codes]}, codes % 2))
    form = family.propose(problem, WORK)[-1]
    assert (problem.errors(form), size(form)) == (0, 1)


@every_family
def test_a_dear_bit_proves_the_constant(family):
    data = mixed(0, 200)
    found = family.search(Problem(data), Price(100, SpelledCode(data.schema)), Budget(0))
    assert (size(found.model), found.optimal) == (0, True)


@every_family
def test_equal_input_gives_equal_output_on_any_budget(family):
    problem = Problem(mixed(3, 3000))
    for work in (2_000_000, 20_000_000):
        assert family.propose(problem, Budget(work)) == family.propose(problem, Budget(work))
        assert family.search(problem, None, Budget(work)) == family.search(
            problem, None, Budget(work)
        )


@every_family
def test_a_stop_ends_an_unlimited_search(family):
    rng = np.random.default_rng(0)
    problem = Problem(dataset(rng.random((400, 12)), rng.integers(0, 2, 400)))
    budget = Budget()
    timer = threading.Timer(0.2, budget.stop.set)
    timer.start()
    found = family.search(problem, None, budget)
    timer.join()
    assert found.lower_bound < found.cost == problem.errors(found.model)
