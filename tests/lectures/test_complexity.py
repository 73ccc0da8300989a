import json
import math
from fractions import Fraction

import numpy as np
import pytest

import certlearn
from certlearn import InputError, bounds
from certlearn.classes import Finite, LinearBall, LossMatrix
from certlearn.cli import main

DIAMOND = [(0, 1), (1, 0), (2, 1), (1, 2)]


def measure(*rows, **options):
    return certlearn.complexity(*rows, **({"draws": 4, "jobs": 1} | options))


@pytest.mark.parametrize("count", [1, 2, 3, 50, 5_000])
def test_the_known_counts_on_a_line(count):
    points = np.random.default_rng(0).permutation(count)
    known = {
        "threshold": (count + 1, 1),
        "interval": (1 + count * (count + 1) // 2, 2),
        "stump": (2 * count, 2),
    }
    for family, (size, dimension) in known.items():
        result = measure(points, family=family)
        assert (result.projection_size, result.growth) == (size, size)
        assert result.vc_dimension == dimension
        assert result.shattered == (count <= dimension) == (result.missing_labelling is None)
        assert len(result.shattered_rows) == min(count, dimension)


def test_boxes_in_the_plane_shatter_four_points_and_no_five():
    assert measure(DIAMOND, family="box").shattered
    rng = np.random.default_rng(0)
    for points in [[*DIAMOND, (1, 1)], *rng.random((3, 5, 2))]:
        result = measure(points, family="box")
        assert not result.shattered and result.vc_dimension == 4
        rows, labels = result.missing_labelling.rows, result.missing_labelling.labels
        assert certlearn.closure(np.array(points)[list(rows)], labels).errors


def test_rademacher_complexity_is_exact_on_few_rows_and_unbiased_on_many():
    few, many = (measure(np.arange(n), family="threshold", draws=400) for n in (10, 1_000))
    assert few.draws.all_signs and few.rademacher == pytest.approx(0.2083984375)
    exact = bounds.threshold_rademacher(1_000).value
    assert abs(many.rademacher - exact) < 4 * many.draws.standard_error


def test_draws_depend_on_the_seed_and_not_on_the_workers():
    points = np.random.default_rng(0).random((200, 3))
    one, two, other = (
        measure(points, family="stump", draws=30, jobs=jobs, seed=seed).to_dict()
        for jobs, seed in ((1, 0), (2, 0), (1, 1))
    )
    assert one == two and one["rademacher"] != other["rademacher"]


def test_a_search_cut_short_overstates_the_complexity_and_loosens_the_bound():
    points = np.random.default_rng(0).random((300, 2))
    labels = points[:, 0] > 0.5
    exact, short = (measure(points, labels, family="box", work=work) for work in (None, 1))
    assert not exact.draws.cut_short and short.draws.cut_short
    assert short.draws.lower <= exact.rademacher < short.rademacher
    loose, tight = (result.comparison.bounds["rademacher"].value for result in (short, exact))
    assert loose > tight and "At most" in str(short)


def test_what_was_found_on_the_rows_never_feeds_the_vc_bound():
    points = np.repeat([[0.0, 0.0], [1.0, 1.0]], 200, axis=0)
    result = measure(points, points[:, 0] > 0, family="box")
    assert len(result.shattered_rows) == 2 and result.projection_size == 4
    expected = bounds.vc(0, 400, 0.05, vc_dimension=4).value
    assert result.comparison.bounds["vc-relative"].value == pytest.approx(expected)


def test_the_least_ceiling_shares_delta_and_ignores_expectations():
    x = np.random.default_rng(0).random(500)
    comparison = measure(x, x > 0.5, family="threshold").comparison
    level = 1 - Fraction(1, 20) / comparison.ceilings
    stricter = measure(x, x > 0.5, family="threshold", confidence=level).comparison.bounds
    ceilings = [bound.value for bound in stricter.values() if bound.quantity == "true error"]
    assert len(ceilings) == comparison.ceilings and comparison.shared_upper == min(ceilings)
    assert stricter["expected-gap"].kind == "expectation"


def test_a_loss_matrix_a_finite_class_and_the_ball():
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (8, 1))
    result = measure(np.hstack([signs, -signs]), family=LossMatrix(-1, 1))
    assert result.rademacher == pytest.approx(math.comb(8, 4) / 2**8)  # E|S_8| / 8.
    assert result.projection_size == 2
    assert "two values" in measure(signs / 2, family=LossMatrix(-1, 1)).reasons["projection_size"]
    assert measure(np.eye(6), family=LinearBall(2)).rademacher == pytest.approx(2 / 6**0.5)
    digits = Finite([lambda x, mask=mask: mask >> x & 1 for mask in range(8)])
    result = measure(np.arange(40), family=digits)
    assert (result.projection_size, result.vc_dimension) == (8, 3)
    assert result.shattered_rows == (0, 1, 2) and result.rademacher > 0


def test_exponential_work_is_refused_with_its_limit():
    points = np.random.default_rng(0).random((400, 4))
    result = measure(points, family="halfspace")
    assert result.projection_size is result.rademacher is None
    assert "1,500,000" in result.reasons["rademacher"]
    assert result.shattered is False and result.vc_dimension == 5


def test_three_labels_have_bounds_but_no_coin_flips():
    x = np.arange(90)
    result = measure(x, x // 30, family="tree")
    assert result.rademacher is None and "two labels" in result.reasons["rademacher"]
    assert result.comparison.errors == 0 and "massart" not in result.comparison.bounds
    assert measure(x, x // 30, family="interval").comparison is None


def test_the_command(tmp_path, capsys):
    path = tmp_path / "rows.csv"
    path.write_text("x,colour,y\n1,red,no\n2,blue,no\n3,red,yes\n")
    words = ["complexity", str(path), "--family", "interval", "--target", "y"]
    assert main([*words, "--column", "x", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["projection_size"], answer["shattered"], answer["vc_dimension"]) == (7, False, 2)
    assert answer["missing_labelling"] == {"rows": [0, 1, 2], "labels": [1, 0, 1]}
    assert main(words) == 2 and "--column" in capsys.readouterr().err
    assert main(["complexity", str(path), "--family", "stump", "--drop", "y"]) == 0
    assert "Shattered" in capsys.readouterr().out
    with pytest.raises(InputError, match="max_depth"):
        certlearn.complexity(path, family="box", max_depth=2)
