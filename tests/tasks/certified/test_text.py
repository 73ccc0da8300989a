import re

import numpy as np
import pytest

import certlearn
from certlearn.certificate.curves import FEWEST_ROWS, MOST_STEPS
from certlearn.models.text.parser import parse_rules
from certlearn.support.errors import InputError
from certlearn.tasks.certified.decisions import count_table
from certlearn.tasks.certified.page.curves import net_benefit
from certlearn.tasks.certified.text import annotated_model, headline
from tests.typed_models import issued

rng = np.random.default_rng(0)
ROWS = 1500
P = rng.beta(1, 3, ROWS).round(3)
TRUE = rng.random(ROWS) < P
WEIGHTS = rng.choice([1.0, 4.0], ROWS)
TABLE = {
    "p": P,
    "site": np.where(np.arange(ROWS) < 40, "small", "large"),
    "w": WEIGHTS,
    "ward": np.arange(ROWS) // 5,
    "y": np.where(TRUE, "yes", "no"),
}
RISK = "score = p\nrisk = score\nscore risk\nunder 0.3  12%\n0.3 or more  47%\n"
CUT = "score = p\nif score >= 0.2: yes\nelse: no"
REFERRING = "if p >= 0.6: yes\nelif p >= 0.2: refer\nelse: no"


def of(text, **options):
    return issued(TABLE, "y", text, **options)


@pytest.mark.parametrize(
    ("text", "options", "words", "key"),
    [
        (CUT, {}, "True error is at most", "error_upper"),
        (CUT, {"min_npv": 0.8}, 'NPV for "yes" is at least', "npv_lower"),
        (CUT, {"cost": 4}, "Cost per row is at most", "cost_upper"),
        (CUT, {"prevalence": 0.05}, "At a prevalence of 5%, true error is at most", "error_upper"),
        (CUT, {"weight": "w", "max_weight": 4}, 'Weighted by "w", true error is', "error_upper"),
        (REFERRING, {}, "Error among the rows answered is at most", "answered_error_upper"),
        (RISK, {"risk": True}, "AUC is at least", "auc_lower"),
    ],
)
def test_the_headline_is_the_figure_asked_for_on_its_safe_side(text, options, words, key):
    result = of(text, **options)
    assert headline(result.saved).startswith(words)
    side, number, sign = re.search(r"at (most|least) ([\d.]+)(%?)", headline(result.saved)).groups()
    excess = float(number) / (100 if sign else 1) - getattr(result.certificate, key)
    assert 0 <= (excess if side == "most" else -excess) < 0.01
    assert headline(result.saved) in result.text(verbose=True)
    assert result._page().claim == headline(result.saved)


def test_the_counts_are_those_of_the_rows():
    answers = [P >= 0.6, P < 0.2, (P >= 0.2) & (P < 0.6)]
    expected = [[f"{(truth & given).sum():,}" for given in answers] for truth in (TRUE, ~TRUE)]
    header, *rows = count_table(of(REFERRING).saved)
    assert header[-1] == "referred" and [row[1:] for row in rows] == expected
    assert "refer" in of(REFERRING)._repr_html_()


def test_a_threshold_by_rank_shows_the_rate_that_was_seen():
    table = TABLE | {"p": P.round(1)}  # Ties make it differ from the rate that was allowed.
    result = issued(table, "y", CUT, tuned=True, min_sensitivity=0.9)
    seen = (table["p"][TRUE] >= result.model.threshold).mean()
    assert re.search(rf"sensitivity +{100 * seen:.1f}% +at least 90", result.text())


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"min_sensitivity": 0.95}, "misses it too, so more rows alone would not help"),
        ({"min_sensitivity": round((P[TRUE] >= 0.2).mean() - 0.02, 2)}, "it takes about"),
        ({"min_sensitivity": 0.7, "by": "site"}, 'in the subgroup "small"'),
        ({"min_precision": 0.5, "prevalence": 0.01}, "misses it too"),
    ],
)
def test_a_missed_target_says_why(options, why):
    result = of(CUT, **options)
    assert not result.ok and why in result.text()


def test_an_error_target_beside_another_is_not_said_to_hold_with_it():
    result = of(CUT, min_sensitivity=0.6, max_error=0.5)
    assert "error" not in headline(result.saved) and re.search(r"error .*%  \*", result.text())


def test_a_threshold_out_of_reach_is_pointed_out():
    card = "p  over 0.3: 2\nif points >= {}: yes\nelif points >= 1: refer\nelse: no"
    assert ["never answers" in of(card.format(at)).text() for at in (2, 3)] == [False, True]


def test_a_lot_is_stated_in_items():
    result = of(CUT, lot_size=2000)
    most = round(2000 * result.certificate.error_upper)
    assert headline(result.saved).startswith(f"At most {most:,} of the lot's 2,000 items")


def test_an_interval_says_that_its_answers_are_clipped():
    table = {"p": P, "z": np.clip(P + rng.normal(0, 0.1, ROWS), 0, 1)}
    result = issued(table, "z", "z = 0 + 1 * p", range=(0, 1), tuned=True, cover=0.9)
    assert f"within {result.certificate.half_width} of" in headline(result.saved)
    assert headline(result.saved).endswith("when answers are kept between 0 and 1.")
    assert result.saved.model.text.endswith(f"give or take {result.certificate.half_width}")


def test_the_printed_risk_model_reads_back():
    result = of(RISK, risk=True)
    assert "true risk" in (text := annotated_model(result.saved))
    assert parse_rules(text, result.saved.schema).form == result.model.form
    assert f"{TRUE.mean() * (1 - TRUE.mean()):.3f} for the base rate" in result.text()


def test_a_wrong_printed_risk_is_pointed_out():
    assert "outside its interval" not in of(RISK, risk=True).text()
    assert "outside its interval in band 2" in of(RISK.replace("47%", "80%"), risk=True).text()


def test_groups_have_no_floor_on_the_auc():
    result = of(RISK, risk=True, group="ward")
    assert headline(result.saved).startswith("Each band's true risk")
    assert "With --group the AUC has no floor" in result.text()


@pytest.mark.parametrize("weighted", [False, True])
def test_the_curve_is_that_of_the_rows(weighted):
    options = {"weight": "w", "max_weight": 4} if weighted else {}
    (curve,), w = of(RISK, risk=True, **options).saved.curves, WEIGHTS**weighted
    order = np.sign(P[TRUE, None] - P[~TRUE]) / 2 + 0.5
    gaps = [np.average((p <= P)[TRUE], weights=w[TRUE]) for p in P]
    gaps -= np.array([np.average((p <= P)[~TRUE], weights=w[~TRUE]) for p in P])
    assert curve.auc == pytest.approx(np.average(order, weights=np.outer(w[TRUE], w[~TRUE])), 1e-4)
    assert curve.ks == pytest.approx(gaps.max(), 1e-4)
    benefit = np.average((P >= 0.2) * np.where(TRUE, 1, -0.2 / 0.8), weights=w)
    assert net_benefit(curve, np.array([0.2]))[0] == pytest.approx(benefit, abs=0.003)


@pytest.mark.parametrize("rows", [25, 60, ROWS])
def test_the_curve_tells_of_no_single_row(rows):
    table = {name: values[:rows] for name, values in TABLE.items()}
    (curve,) = issued(table, "y", RISK, risk=True).saved.curves
    sizes = [round(rows * (positives + negatives)) for positives, negatives, _ in curve.steps]
    assert sum(sizes) == rows and min(sizes) >= FEWEST_ROWS and 1 < len(sizes) <= MOST_STEPS


def test_a_risk_cannot_be_shrunk():
    card = of("p  over 0.2 to 0.4: 1  over 0.4: 2\nrisk = logistic(points - 2)", risk=True)
    assert certlearn.shrink(card, 2).saved == card.saved
    with pytest.raises(InputError, match="--max-conditions 1, and pay for that run with --tried 2"):
        certlearn.shrink(card, 1)


def test_advice_to_add_rows_says_that_a_second_look_is_paid_for():
    def said(errors, **options):
        return certlearn.certify(errors=errors, rows=200, max_error=0.05, **options).text()

    assert "more rows" in said(8) and "pay for the second look with --tried 2." in said(8)
    assert "--tried 4" in said(8, tried=3)
    assert "--tried" not in said(0) + said(50)


def test_the_bands_of_groups_are_not_said_to_be_about_rows():
    plain, grouped = (of(RISK, risk=True, group=group)._repr_html_() for group in (None, "ward"))
    assert "among all new rows" in plain and "among all new rows" not in grouped
