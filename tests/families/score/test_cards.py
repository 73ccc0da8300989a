import threading
from decimal import Decimal

import numpy as np
import pytest

from certlearn import _card
from certlearn.families.problem import Budget
from certlearn.families.score.cards import RiskCardSearch
from certlearn.models.constraints import Constraints
from certlearn.models.forms import Sum, score_values, used_columns
from tests.oracles import cards as oracle
from tests.tables import column, dataset


def drawn(rng, log_odds):
    return (rng.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds))).astype(float)


def path(features, targets, weights=None, constraints=None, budget=None, **settings):
    columns = [column(name, values) for name, values in features.items()]
    weights = np.ones(len(targets)) if weights is None else weights
    given = columns, targets, weights, constraints or Constraints(), budget or Budget()
    return list(RiskCardSearch(**settings).cards(*given))


def mixed(rng, rows):
    features = {
        "smooth": rng.normal(size=rows),
        "holes": np.where(rng.random(rows) < 0.2, np.nan, rng.integers(0, 60, rows)),
        "spike": rng.exponential(size=rows) * (rng.random(rows) < 0.1),
        "flag": rng.integers(0, 2, rows),
        "kind": rng.choice([*"abcdefghij", None], rows),
    }
    risky = np.isin(features["kind"], ["a", "b", None]) + np.isnan(features["holes"]) * 1.0
    return features, drawn(rng, features["smooth"] + features["spike"] + 1.5 * risky - 2)


@pytest.mark.parametrize(("size", "max_points", "tables"), [(1, 5, 20), (2, 3, 8), (3, 2, 3)])
def test_finds_the_best_card_of_small_tables(size, max_points, tables):
    for seed in range(tables):
        rng = np.random.default_rng([size, seed])
        a, b, c, d = (rng.integers(0, levels, 300).astype(float) for levels in (5, 3, 3, 2))
        effects = rng.normal(size=(4, 5)) * 0.7
        log_odds = sum(e[x.astype(int)] for e, x in zip(effects, (a, b, c, d), strict=True))
        b[rng.random(300) < 0.15] = np.nan
        targets = drawn(rng, log_odds) if seed % 2 else 1 / (1 + np.exp(-log_odds))
        weights = rng.uniform(0.5, 2, 300) if seed % 3 else np.ones(300)
        features = {"a": a, "b": b, "c": [f"c{x}" for x in c], "d": d}
        best = path(features, targets, weights, max_conditions=size, max_points=max_points)[0]
        conditions = [holds for x in (a, b, c, d) for holds in oracle.splits(x, x is c)]
        least = oracle.least_loss(conditions, targets, weights, size, max_points)
        assert best.loss == pytest.approx(least, abs=1e-7), seed


def test_one_condition_is_the_best_of_every_cut():
    for seed in range(3):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=200)
        targets, ones = drawn(rng, 3.0 * (x > rng.normal()) - 2), np.ones(200)
        least = oracle.least_loss(oracle.splits(x, False), targets, ones, 1, 1)
        assert path({"x": x}, targets, max_conditions=1)[0].loss == pytest.approx(least, abs=1e-7)


@pytest.mark.parametrize("most", [4, 12, 30])
def test_each_card_has_the_loss_that_it_states_and_beats_the_smaller_ones(most):
    rng = np.random.default_rng(most)
    features, targets = mixed(rng, 1500)
    weights, data = rng.uniform(0.2, 3, 1500), dataset(features, targets)
    cards = path(features, targets, weights, max_conditions=most, max_points=4, ridge=0.1)
    assert [len(card.points.terms) for card in cards[-5:]] == [4, 3, 2, 1, 0]
    assert most * 2 / 3 <= len(cards[0].points.terms) <= most
    assert cards[0].loss < cards[-2].loss < cards[-1].loss
    for card in cards:
        assert card.scale >= 0
        assert all(term.weight in (1, 2, 3, 4) for term in card.points.terms)
        z = card.intercept + card.scale * score_values(card.points, data.by_name, data.count)
        loss = np.average(np.logaddexp(0, z) - targets * z, weights=weights)
        assert card.loss == pytest.approx(loss, abs=1e-8)


def test_every_instruction_set_gives_the_same_cards():
    for seed, most in enumerate([3, 7, 15, 24]):
        rng = np.random.default_rng(seed)
        cells = np.round(rng.normal(size=(6, 700)) * [[1], [2], [3], [9], [99], [999]])
        targets = drawn(rng, (cells / cells.std(axis=1, keepdims=True)).sum(axis=0) / 2 - 1)
        cells[rng.random(cells.shape) < 0.05] = np.nan
        columns = [(values, place == 1, 0, False) for place, values in enumerate(cells)]
        settings = {
            "max_conditions": most,
            "max_points": 5,
            "breadth": 3,
            "per_slide": 0.0,
            "per_set": 1.0,
        }
        settings |= {"least_bin": 0, "ridge": 0, "per_choice": 0, "per_turn": 0, "work": 2**60}
        weights = rng.uniform(0.5, 2, 700)
        found = [
            _card.search(columns, targets, weights, **settings, stopped=bool, instruction_set=name)
            for name in _card.instruction_sets()
        ]
        assert len(found[0]) > most / 2
        assert all(other == found[0] for other in found)


def test_a_cut_is_the_shortest_decimal_between_the_rows():
    x = np.concatenate([np.linspace(0, 29.9, 200), np.linspace(30.2, 77, 100)])
    (term,) = path({"x": x}, (x > 30).astype(float), max_conditions=3)[0].points.terms
    assert (term.when.op, term.when.cut) == (">", Decimal(30))


def test_round_cuts_and_full_bins_can_be_asked_for():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1000, 4000)
    settings = {"max_conditions": 6, "per_slide": 1e9, "least_bin": 300}
    card = path({"x": x}, drawn(rng, x / 200 - 3), **settings)[0]
    cuts = [float(term.when.cut) for term in card.points.terms]
    assert len(cuts) >= 4
    assert all(cut % 5 == 0 for cut in cuts)
    assert np.histogram(x, [0, *cuts, 1000])[0].min() >= 300


def test_missing_values_get_a_bin_of_their_own_or_join_a_side():
    x = np.where(np.arange(600) % 5 == 0, np.nan, np.arange(600) % 7)
    for risky, text in [(np.isnan(x), "in"), (~(x <= 3), ">"), (~(x > 3), "<=")]:
        (term,) = path({"x": x}, risky.astype(float))[0].points.terms
        assert (term.when.op, term.when.missing) == (text, True)


def test_a_set_of_categories_must_earn_its_size():
    rng = np.random.default_rng(0)
    states = rng.choice([f"s{number:02}" for number in range(50)], 5000)
    noise = path({"state": states}, drawn(rng, np.full(5000, -2.0)), max_conditions=3)[0]
    assert all(len(term.when.categories) == 1 for term in noise.points.terms)
    risky = ["s03", "s17", "s40"]
    real = path({"state": states}, drawn(rng, 3.0 * np.isin(states, risky) - 2), max_conditions=1)
    assert list(real[0].points.terms[0].when.categories) == risky


@pytest.mark.parametrize(
    "constraints",
    [
        Constraints(decreasing=("smooth",), increasing=("holes", "spike")),
        Constraints(required=("flag", "holes")),
        Constraints(decreasing=("smooth",), required=("smooth",)),
    ],
)
def test_constraints_are_kept(constraints):
    for seed in range(4):
        features, targets = mixed(np.random.default_rng(seed), 800)
        cards = path(features, targets, None, constraints, max_conditions=7)
        schema = dataset(features, targets).schema
        assert "kind" in used_columns(Sum((cards[0].points,)))
        assert all(constraints.allows(Sum((card.points,)), schema) for card in cards)


def test_a_required_column_that_is_constant_leaves_no_card():
    features, targets = mixed(np.random.default_rng(0), 100)
    assert not path(features | {"one": [1] * 100}, targets, None, Constraints(required=("one",)))


def test_a_charge_keeps_risk_from_turning_on_noise():
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    targets = drawn(rng, x - 1)
    cards = [path({"x": x}, targets, max_conditions=8, per_turn=nats)[0] for nats in (0, 20)]
    ways = [{term.when.op for term in card.points.terms} for card in cards]
    assert ways == [{"<=", ">"}, {">"}]


def test_a_budget_or_a_stop_leaves_the_smaller_cards():
    features, targets = mixed(np.random.default_rng(0), 3000)
    sizes = [
        len(path(features, targets, budget=budget, max_conditions=10)[0].points.terms)
        for budget in (Budget(0), Budget(400_000), Budget())
    ]
    assert sizes[0] == 0 < sizes[1] < sizes[2] == 10
    (stop := threading.Event()).set()
    assert len(path(features, targets, budget=Budget(stop=stop))) == 1


def test_odd_tables_give_finite_cards():
    for seed in range(150):
        rng = np.random.default_rng(seed)
        rows = int(rng.choice([1, 2, 5, 40, 90]))
        pool = [np.nan, 0, -0.0, 1, 5e-324, 1e308, -1e308, 1 + 2e-16]
        features = {
            "wild": rng.choice(pool, rows),
            "wide": rng.normal(size=rows) * 10.0 ** rng.integers(-300, 300),
            "none": [np.nan] * rows,
            "id": [f"r{row}" for row in range(rows)],
        }
        targets = (rng.random(rows) < rng.choice([0, 0.1, 0.5, 1])).astype(float)
        weights = 10.0 ** rng.uniform(-2, rng.choice([0, 12]), rows)
        cards = path(features, targets, weights, max_conditions=9, max_points=1 + seed % 100)
        assert np.isfinite([(card.scale, card.intercept, card.loss) for card in cards]).all()
        assert cards[0].loss <= cards[-1].loss
