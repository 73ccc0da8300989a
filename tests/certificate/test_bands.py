from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from certlearn.certificate.bands import banded
from certlearn.models.decimals import short_risk
from certlearn.models.forms import BlackBox, Scored

RANKING = Scored(BlackBox("scores", "s"), "yes", "no")
RISKS = Scored(BlackBox("scores", "s"), "yes", "no", link="identity")


def rows(count=4_000):
    rng = np.random.default_rng(0)
    scores = rng.random(count)
    return scores, rng.random(count) < scores


def test_edges_fall_where_the_risk_steps():
    rng = np.random.default_rng(0)
    scores = rng.integers(12, size=6_000)
    positive = rng.random(6_000) < np.array([0.05, 0.3, 0.8])[scores // 4]
    form = banded(RANKING, scores * 1.0, positive, None, 3_000)
    assert (form.edges, form.risks) == ((4, 8), ())


def test_more_counted_rows_allow_more_bands_and_risks_are_the_means():
    scores, positive = rows()
    few, many = (banded(RISKS, scores, positive, None, units) for units in (50, 50_000))
    assert 1 <= len(few.edges) < len(many.edges) < 9
    for band, risk in enumerate(many.risks):
        assert float(risk) == pytest.approx(scores[many.bands_at(scores) == band].mean(), abs=0.006)


def test_a_prevalence_is_as_good_as_weights():
    scores, positive = rows()
    weights = np.where(positive, 0.1 / positive.mean(), 0.9 / (~positive).mean())
    form = banded(RISKS, scores, positive, None, 2_000, Fraction(1, 10))
    lowest = form.bands_at(scores) == 0
    assert form.risks[0] == short_risk(np.average(scores[lowest], weights=weights[lowest]))


@pytest.mark.parametrize(
    "scores", [[], [0.5] * 4, [-np.inf] * 4, [-np.inf, 0.2, 0.7, 0.7], [-1e308, 0, 5e-324, 1e308]]
)
@pytest.mark.parametrize("positives", [0, 2, 4])
def test_any_rows_give_one_risk_a_band(scores, positives):
    positive = np.arange(len(scores))[::-1] < positives
    form = banded(RISKS, np.array(scores, float), positive, None, 100)
    assert len(form.risks) == (len(form.edges) + 1 if scores else 0)
    assert all(0 < risk < 1 for risk in form.risks)


def test_a_printed_risk_keeps_two_digits_at_either_end():
    found = [short_risk(risk) for risk in (0.00123, 0.456, 0.99877)]
    assert found == [Decimal("0.0012"), Decimal("0.46"), Decimal("0.9988")]
