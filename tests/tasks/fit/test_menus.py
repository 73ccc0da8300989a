"""Menus: their weights are a code, and most of the weight goes to models that deserve it."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from certlearn.certificate.menu import MENU_TOTAL
from certlearn.families.family import Proposal
from certlearn.families.problem import Budget, Problem
from certlearn.families.registry import FAMILIES
from certlearn.models.forms import conditions, losses, size
from certlearn.models.validity import belongs, fault
from certlearn.tasks.fit.menus.build import build_menu
from certlearn.tasks.fit.menus.forecast import forecast
from certlearn.tasks.fit.menus.mistakes import losses_of
from certlearn.tasks.fit.menus.screening import MOST_COLUMNS, screened
from tests.tables import dataset

AUTO = ("tree", "rules", "box", "score", "linear")
X = np.random.default_rng(0).uniform(-1, 1, (4_000, 5))
NOISE = np.random.default_rng(1).random(len(X))
SLOPE = dataset(X, X.sum(axis=1) > 0)
CORNER = dataset(X, ((X[:, 0] > 0) & (X[:, 1] > -0.3)) ^ (NOISE < 0.05))


def menu_for(source, rows, families=AUTO, **limits):
    return build_menu(Problem(source.take(slice(rows)), **limits), families, 2 * rows, Budget())


def check(menu, schema, families):
    assert sum(entry.weight for entry in menu) == MENU_TOTAL
    assert all(type(entry.weight) is int and entry.weight >= 1 for entry in menu)
    assert len({entry.form for entry in menu}) == len(menu)
    assert min(size(entry.form) for entry in menu) == 0
    for entry in menu:
        assert entry.family in families and belongs(entry.family, entry.form)
        assert fault(entry.form, schema) is None


@pytest.mark.parametrize("families", [AUTO, ("stump",), *((name,) for name in AUTO)])
@pytest.mark.parametrize("rows", [0, 1, 2, 9, 120])
def test_any_design_gives_a_whole_menu(families, rows):
    menu = menu_for(CORNER, rows, families, max_conditions=6)
    check(menu, CORNER.schema, families)
    assert max(size(entry.form) for entry in menu) <= 6


@pytest.mark.parametrize("rows", [0, 1, 3, 200])
def test_regression(rows):
    source = dataset(X, 5 + 2 * X[:, 0] - X[:, 1] + NOISE, range=(0, 10))
    menu = menu_for(source, rows, ("linear",))
    check(menu, source.schema, ("linear",))
    assert rows < 200 or (size(menu[0].form) == 2 and losses(menu[0].form, source).mean() < 0.03)


def test_regression_on_a_target_that_never_varies():
    source = dataset(X[:50], [3.0] * 50, range=(0, 10))
    check(menu_for(source, 50, ("linear",)), source.schema, ("linear",))


@pytest.mark.parametrize(("source", "most"), [(SLOPE, 0.05), (CORNER, 0.08)])
def test_the_first_entry_and_most_of_the_weight_predict_well(source, most):
    menu = menu_for(source, 300)
    good = [entry for entry in menu if losses(entry.form, source).mean() < most]
    assert good[0] is menu[0]
    assert sum(entry.weight for entry in good) > 0.75 * MENU_TOTAL


@pytest.mark.parametrize("rows", [100, 600])
def test_on_pure_noise_the_constant_costs_few_bits(rows):
    menu = menu_for(dataset(X, NOISE < 0.3), rows)
    assert sum(entry.weight for entry in menu if not size(entry.form)) > MENU_TOTAL / 16


def test_small_models_stay_on_the_menu_for_the_front():
    assert {size(entry.form) for entry in menu_for(SLOPE, 400, ("tree",))} >= {0, 1, 3, 5}


def test_a_single_condition_is_offered_as_a_tree():
    menu = menu_for(dataset(X, X[:, 0] > 0.3), 100)
    assert {entry.family for entry in menu if size(entry.form) == 1} == {"tree"}


def test_row_weights_are_what_the_menu_minimises():
    data = dataset({"x": [0] * 200}, [0] * 150 + [1] * 50)
    problem = Problem(data, np.array([1] * 150 + [5] * 50))
    assert build_menu(problem, AUTO, 200, Budget())[0].form.label == "1"


def test_a_group_of_copies_is_forecast_as_one_row():
    single = Problem(CORNER.take(slice(60)))
    proposals = [Proposal(FAMILIES[entry.family], entry.form) for entry in menu_for(CORNER, 60)]
    copies = np.repeat(np.arange(60), 4)
    grouped = Problem(replace(single.data.take(copies), groups=copies))
    expected, found = (forecast(proposals, problem, None, 100) for problem in (single, grouped))
    assert found.shares == pytest.approx(expected.shares, abs=1e-6)


def test_a_menu_depends_on_nothing_that_came_before():
    first = menu_for(CORNER, 100)
    menu_for(SLOPE, 150)
    assert menu_for(CORNER, 100) == first


def test_a_stopped_menu_is_still_well_formed():
    (stop := threading.Event()).set()
    menu = build_menu(Problem(CORNER.take(slice(100))), AUTO, 100, Budget(None, stop))
    check(menu, CORNER.schema, AUTO)


def test_a_sharp_rule_about_a_few_rows_leads_the_menu():
    x = np.random.default_rng(2).normal(size=(6_000, 2))
    source = dataset(x, x[:, 0] > np.sort(x[:, 0])[-6])
    favourite = max(menu_for(source, len(x)), key=lambda entry: entry.weight).form
    assert size(favourite) == 1 and not losses(favourite, source).any()


@pytest.mark.parametrize("family", AUTO)
def test_categories_that_tell_nothing_are_not_listed_at_length(family):
    states = np.random.default_rng(3).integers(50, size=len(X)).astype(str)
    columns = {"x": X[:, 0], "state": np.char.add("s", states)}
    menu = menu_for(dataset(columns, (X[:, 0] > 0) ^ (NOISE < 0.2)), 500, (family,))
    assert all(len(c.categories) <= 5 for entry in menu for c in conditions(entry.form))


def test_many_models_losses_equal_each_ones_own():
    forms = [entry.form for entry in menu_for(CORNER, 301)]
    assert len({type(form) for form in forms}) == 3
    rows = CORNER.take(slice(1_003))
    assert np.array_equal(losses_of(forms, rows), [losses(form, rows) for form in forms])


@pytest.mark.parametrize("kind", ["two labels", "three labels", "number"])
def test_screening_keeps_the_columns_that_matter_and_those_asked_for(kind):
    x = np.random.default_rng(4).normal(size=(150, 900))
    columns = {f"x{at}": values for at, values in enumerate(x.T)}
    columns |= {"sign": np.where(x[:, 700] > 0, "up", "down"), "id": [f"r{n}" for n in range(150)]}
    target = {"two labels": x[:, 700] > 0, "three labels": np.digitize(x[:, 700], [0, 1])}
    limits = {} if kind in target else {"range": (-9, 9)}
    design = dataset(columns, target.get(kind, x[:, 700]), **limits)
    kept = screened(design, {"x899"}, Budget()).by_name
    assert len(kept) == MOST_COLUMNS and {"x700", "sign", "x899"} <= kept.keys()
    assert "id" not in kept
