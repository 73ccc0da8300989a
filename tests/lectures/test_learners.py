import json
import math
import pickle
from decimal import Decimal
from itertools import count, product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import certlearn
from certlearn import InputError, bounds
from certlearn.classes import Countable, Finite, LinearBall, Loss, LossMatrix, Trees
from certlearn.models.code import SpelledCode
from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Leaf, losses


def noisy_threshold(rows, noise=0.1, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random(rows)
    return x, np.where((x > 0.375) ^ (rng.random(rows) < noise), 1, -1)


def above(cut):
    return lambda x: x > cut


def dyadic():
    """Thresholds at 1/2; 1/4, 3/4; ... Level j shares the mass 2^-j among 2^(j-1) cuts."""
    for level in count(1):
        for odd in range(1, 2**level, 2):
            yield above(odd / 2**level), 2 * level - 1


def unit_rows(rows, dimensions, rng):
    points = rng.normal(size=(rows, dimensions))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def test_erm_on_a_finite_class_has_the_lectures_guarantee():
    x, y = noisy_threshold(500)
    models = {f"above {cut}": above(cut) for cut in np.arange(8) / 8}
    result = certlearn.erm(x, y, family=Finite(models))
    assert result.description == "above 0.375" and result.model is models["above 0.375"]
    assert result.errors == (result.predict(x) != y).sum()
    assert result.excess_upper == pytest.approx(math.sqrt(2 * math.log(2 * 8 / 0.05) / 500))
    assert 0 <= result.error_upper - bounds.binomial_upper(result.errors, 500, 0.05, 3) < 1e-9
    with pytest.raises(InputError, match="on average"):
        result.bounds["erm-gap"].certified()
    json.dumps(result.to_dict(), allow_nan=False)


def test_fitted_estimators_get_the_frame_as_it_was_given():
    x, y = noisy_threshold(300)
    frame = pd.DataFrame({"x": x, "label": np.where(y > 0, "yes", "no")})
    old, new = frame[:100], frame[100:]
    models = [LogisticRegression(C=c).fit(old[["x"]], old["label"]) for c in (1e-6, 100)]
    assert certlearn.erm(new, "label", family=Finite(models)).model is models[1]


def test_a_loss_matrix_is_bounded_in_its_own_units_and_never_by_the_binomial():
    matrix = np.random.default_rng(0).choice([-1.0, 3.0], (200, 4))
    result = certlearn.erm(matrix, family=LossMatrix(-1, 3))
    assert result.model == matrix.mean(axis=0).argmin()
    share = (result.training_loss + 1) / 4
    assert result.error_upper == pytest.approx(4 * bounds.kl_upper(share, 200, 0.05, 2) - 1)
    assert "occam-binomial" in certlearn.erm(matrix > 0, family=LossMatrix(zero_one=True)).bounds


@pytest.mark.parametrize(
    ("family", "message"),
    [
        (lambda: Finite([lambda x: 5 * x], loss=Loss.absolute(2)), "outside the declared range"),
        (lambda: Finite([lambda x: x * np.nan], loss=Loss.linear()), "row 1 is nan"),
        (lambda: Finite([above(0)], loss=Loss(lambda a, b: 0.5)), "one number for each"),
        (lambda: Finite([above(0)], loss=abs), "declared range"),
        (lambda: Finite([lambda x: x[:3]]), "one answer for each"),
        (lambda: Finite([lambda x: "yes"]), "own spelling"),
        (lambda: Finite([above(0)] * 3, bits=[1, 1, 1]), "must not pass 1"),
        (lambda: Finite([0.5]), "LossMatrix"),
        (lambda: Finite([]), "empty"),
        (lambda: Countable([(above(0), 2), (above(1), 1)]), "in order of bits"),
        (lambda: Countable((above(0), 3) for _ in count()), "must not pass 1"),
        (lambda: Countable(dyadic), "Call your generator"),
        (lambda: Loss(abs, 1, 1), "low below high"),
        (LinearBall, "needs a code"),
        (list, "empty"),
        (lambda: "treshold", "Did you mean"),
    ],
)
def test_a_class_that_breaks_its_promise_is_refused(family, message):
    with pytest.raises(InputError, match=message):
        certlearn.mdl(*noisy_threshold(50), family=family())


@pytest.mark.parametrize("rule", ["tight", "lecture"])
def test_mdl_stops_an_endless_list_with_a_proof(rule):
    x, y = noisy_threshold(400, noise=0)
    result = certlearn.mdl(x, y, family=Countable(dyadic()), rule=rule)
    assert result.optimal and result.bits == 5 and result.errors == 0
    assert len(result.tried) < 8


def test_a_list_that_outlasts_its_limit_gives_a_ceiling_but_no_proof():
    family = pickle.loads(pickle.dumps(Countable(((abs, b) for b in count(1)), limit=3)))
    result = certlearn.mdl(*noisy_threshold(400), family=family)
    assert not result.optimal and len(result.tried) == 3 and "cut short" in str(result)
    with pytest.raises(InputError, match="Use mdl"):
        certlearn.erm(*noisy_threshold(400), family=family)


def test_the_lecture_rule_uses_its_constant():
    x, y = noisy_threshold(60, noise=0)
    gentle, harsh = (certlearn.mdl(x, y, family=Countable(dyadic()), constant=c) for c in (0.1, 3))
    assert gentle.bits > harsh.bits
    assert harsh.score == pytest.approx(bounds.mdl_score(harsh.training_loss, 60, harsh.bits, 3))


@pytest.mark.parametrize("family", ["threshold", "interval"])
def test_mdl_on_the_line_equals_brute_force_over_decimals(family):
    rng = np.random.default_rng(3)
    cuts = [Decimal(cut) for cut in range(-1, 31)]
    for _ in range(3):
        x = rng.choice(rng.integers(0, 30, 12), 300)
        y = ((x > rng.integers(15)) & (x < rng.integers(15, 40))) ^ (rng.random(300) < 0.1)
        result = certlearn.mdl(x, y, family=family, constant=0.5)
        data, forms = result.data, [Leaf(label) for label in result.data.schema.labels]
        lows = [(), *((Condition("x0", ">", cut),) for cut in cuts)]
        highs = [(), *((Condition("x0", "<=", cut),) for cut in cuts if family == "interval")]
        forms += [Branch(a + b, forms[1], forms[0]) for a, b in product(lows, highs) if a + b]
        code = SpelledCode(data.schema)
        scores = [
            bounds.mdl_score(losses(form, data).mean(), 300, code.bits("box", form), 0.5)
            for form in forms
        ]
        assert result.optimal and result.score == pytest.approx(min(scores))


def test_trees_serve_as_a_class_and_an_unfinished_search_adds_its_gap():
    rng = np.random.default_rng(0)
    points = rng.random((6_000, 3)).round(2)
    labels = (points[:, 0] > 0.5) ^ (points[:, 1] > 0.3) ^ (rng.random(6_000) < 0.05)
    assert certlearn.mdl(points, labels, family=Trees(2)).model.conditions == 3
    done, short = (certlearn.erm(points, labels, family=Trees(3), work=w) for w in (None, 1))
    assert done.optimal and not short.optimal and "erm-gap" not in short.bounds
    assert short.training_loss - short.gap <= done.training_loss
    assert (
        short.excess_upper == pytest.approx(done.excess_upper + short.gap)
        and short.excess_upper < 1
    )


@pytest.mark.parametrize("loss", ["linear", "absolute"])
@pytest.mark.parametrize("radius", [0.3, 1])
def test_the_linear_ball_beats_a_fine_grid_and_its_floor_is_below_it(loss, radius):
    rng = np.random.default_rng(1)
    points = unit_rows(150, 2, rng)
    targets = np.clip(points @ [0.5, -0.3] + rng.normal(0, 0.2, 150), -1, 1)
    result = certlearn.erm(points, targets, family=LinearBall(radius, loss=loss))
    grid = np.array(list(product(np.linspace(-1, 1, 81), repeat=2)))
    answers = radius * grid / np.maximum(np.linalg.norm(grid, axis=1, keepdims=True), 1) @ points.T
    best = (np.abs(answers - targets) if loss == "absolute" else -answers * targets).mean(1).min()
    assert np.linalg.norm(result.model.weights) <= radius + 1e-12
    assert 0 <= result.gap < 1e-4 and result.training_loss - result.gap <= best + 1e-12
    assert result.training_loss < result.error_upper
    with pytest.raises(InputError, match="row 1 has 2"):
        certlearn.erm(2 * points, targets, family=LinearBall())


def test_closure_is_the_smallest_box_and_reports_its_sample_size():
    points, labels = [[1, 1], [3, 2], [2, 5], [9, 9], [0, 3]], ["a", "a", "a", "b", "b"]
    result = certlearn.closure(points, labels, positive="a")
    assert (result.model.low, result.model.high) == ((1, 1), (3, 5))
    assert result.predict([[3, 5], [3.0001, 5]]).tolist() == ["a", "b"]
    assert result.rows_needed == 176
    assert result.error_upper == bounds.compression(0, 5, 3, 4, 0.05).value


def test_closure_on_rows_that_no_box_fits_keeps_only_what_still_holds():
    result = certlearn.closure([1, 2, 3, 4], [1, 0, 1, 0])
    assert result.errors == 1 and result.rows_needed is None
    assert set(result.bounds) == {"compression", "closure-tight"}
    assert "No box fits" in str(result)


@pytest.mark.parametrize("negative", [0, -1, False, "no"])
def test_closure_with_no_positive_is_empty(negative):
    result = certlearn.closure([1, 2, 3], [negative] * 3)
    assert result.predict([2]).tolist() == [negative] and "always" in result.description


def test_the_memorizer_repeats_what_it_saw_and_claims_nothing():
    table = {"colour": ["red", "red", "red", "blue"], "size": [1, 1, 1, None], "y": [0, 0, 1, 0]}
    result = certlearn.memorizer(table, "y")
    new = {"size": [1, None, 2, 1], "colour": ["RED", "blue", "red", "green"]}
    assert result.predict(new).tolist() == [0, 0, 1, 1]
    assert result.errors == 1 and result.error_upper is None and not result.bounds


def test_files_serve_built_in_and_listed_classes(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("id,x,y\na,1,no\nb,2,no\nc,7,yes\n")
    result = certlearn.erm(path, "y", family="threshold", drop="id")
    assert result.predict(path).tolist() == ["no", "no", "yes"]
    listed = Finite([lambda frame: np.where(frame["x"] > 5, "yes", "no")])
    assert certlearn.erm(path, "y", family=listed).errors == 0
    with pytest.raises(InputError, match='"id" holds text'):
        certlearn.closure(path, "y")


def test_mdl_on_unions_of_intervals_equals_brute_force_over_decimals():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 7, 400) * 3
    y = np.isin(x, (0, 9, 12)) ^ (rng.random(400) < 0.1)
    result = certlearn.mdl(x, y, family="2-intervals", constant=0.1)
    data, code = result.data, SpelledCode(result.data.schema)
    no, yes = map(Leaf, data.schema.labels)
    cuts = [Decimal(cut) for cut in (0, 1, 3, 6, 9, 10, 12, 15)]
    lows, highs = ([(), *((Condition("x0", op, c),) for c in cuts)] for op in (">", "<="))
    rules = [
        a + b for a, b in product(lows, highs) if a + b and not (a and b and a[0].cut >= b[0].cut)
    ]
    singles = [Branch(rule, yes, no) for rule in rules]
    forms = [no, yes, *singles, *(Branch(rule, yes, rest) for rule in rules for rest in singles)]
    scores = (
        bounds.mdl_score(losses(f, data).mean(), 400, code.bits("rules", f), 0.1) for f in forms
    )
    assert result.model.conditions > 2 and result.score == pytest.approx(min(scores))
