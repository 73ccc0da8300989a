"""Each claim on a score, as users ask for it, against the exact truth: default seed, sorted rows.

The control is the naive claim: the figure seen on the rows, with a tenth of the margin.
`TRIALS=2000 pytest -s` runs them at length, and prints how often each was wrong.
"""

import os
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom

import certlearn

TRIALS, ROWS, DELTA = int(os.environ.get("TRIALS", "30")), 500, 0.05
ALLOWED = binom.isf(1e-3, TRIALS, DELTA)
COST, PREVALENCE = 4, 0.1

# The source: 40 scores, so that many rows tie, at two sites with different risks.
LEVEL, SITE, TRUTH = (axis.ravel() for axis in np.mgrid[:40, :2, :2])
SCORE, POSITIVE = (LEVEL + 0.5) / 40, TRUTH == 1
RISK = SCORE ** np.where(SITE, 1.6, 1.2)
DRAWN = np.where(POSITIVE, RISK, 1 - RISK) / 80
WEIGHT = np.where(SITE & ~POSITIVE, 3.0, 1.0)


def table(trial, grouped=False):
    cells = np.random.default_rng(trial).choice(len(DRAWN), ROWS, p=DRAWN)
    cells = cells[np.argsort(TRUTH[cells], kind="stable")]
    columns = {"p": SCORE, "site": SITE, "w": WEIGHT, "y": TRUTH}
    rows = {name: values[cells] for name, values in columns.items()}
    if grouped:  # Each row three times over, which tells no more than once.
        return {name: np.repeat(v, 3) for name, v in (rows | {"id": np.arange(ROWS)}).items()}
    return rows


def population(options):
    """The chance of each cell among future rows."""
    mass = DRAWN * WEIGHT if "weight" in options else DRAWN
    if "prevalence" in options:
        share = mass[POSITIVE].sum()
        mass = mass * np.where(POSITIVE, PREVALENCE / share, (1 - PREVALENCE) / (1 - share))
    return mass / mass.sum()


def figures(form, mass, score=SCORE, positive=POSITIVE):
    """The certificate's figures, worked out from their definitions."""

    def mean(values, among=True):
        return np.sum(mass * among * values) / (np.sum(mass * among) or np.nan)

    alarm = score > 0.5 if form.threshold is None else score >= float(form.threshold)
    cleared = ~alarm if form.refer_from is None else score < float(form.refer_from)
    right, answered = np.where(positive, alarm, cleared), alarm | cleared
    pairs = np.outer(mass * positive, mass * ~positive)
    both = mean(positive & alarm, positive | ~cleared)
    return {
        "error_upper": mean(~right),
        "sensitivity_lower": mean(alarm, positive),
        "specificity_lower": mean(cleared, ~positive),
        "precision_lower": mean(positive, alarm),
        "npv_lower": mean(~positive, cleared),
        "f1_lower": 2 * both / (1 + both),
        "cost_upper": mean(~right * np.where(positive, COST, 1)),
        "answered_error_upper": mean(~right, answered),
        "coverage_lower": mean(answered),
        "brier_upper": mean((score - positive) ** 2),
        "auc_lower": np.sum(pairs * (np.sign(score[:, None] - score) + 1) / 2) / pairs.sum(),
    }


def wrong_claims(result, mass, seen_mass, margin):
    """The names of the claims that are false, if only this part of each margin is kept."""
    certificate, form = result.certificate, result.saved.model.form
    true, seen = figures(form, mass), figures(form, seen_mass)
    for name in true:
        if (bound := getattr(certificate, name)) is not None:
            bound = seen[name] + margin * (bound - seen[name])
            if (true[name] - bound) * (1 if name.endswith("upper") else -1) > 1e-12:
                yield name
    for target in result.saved.targets if certificate.by else ():
        name = f"{target.figure}_lower"
        worst = min(figures(form, mass * (site == SITE))[name] for site in (0, 1))
        if worst < seen[name] + margin * (target.reached - seen[name]):
            yield "subgroups"
    bands = np.searchsorted([float(edge) for edge in form.edges], SCORE, "right")
    for place, band in enumerate(certificate.bands):
        risk, middle = (
            np.sum(m * POSITIVE * (bands == place)) / (np.sum(m * (bands == place)) or np.nan)
            for m in (mass, seen_mass)
        )
        low, high = (middle + margin * (end - middle) for end in (band.lower, band.upper))
        if risk < low - 1e-12 or risk > high + 1e-12:
            yield "bands"


def seen_in(rows, options):
    cells = (np.rint(rows["p"] * 40 - 0.5).astype(int) * 2 + rows["site"]) * 2 + rows["y"]
    return population(options) * np.bincount(cells, minlength=len(DRAWN)) / len(cells) / DRAWN


CASES = {
    "risk": ({}, ["bands", "auc_lower", "brier_upper"]),
    "sensitivity": ({"min_sensitivity": 0.85}, ["sensitivity_lower", "specificity_lower"]),
    "specificity": ({"min_specificity": 0.85}, ["specificity_lower", "f1_lower"]),
    "both": ({"min_sensitivity": 0.7, "min_specificity": 0.65}, ["sensitivity_lower"]),
    "precision": ({"min_precision": 0.65}, ["precision_lower"]),
    "npv": ({"min_npv": 0.8}, ["npv_lower"]),
    "cost": ({"cost": COST}, ["cost_upper"]),
    "referral": ({"max_error": 0.2, "abstain": True}, ["answered_error_upper", "coverage_lower"]),
    "subgroups": ({"min_sensitivity": 0.8, "by": "site"}, ["subgroups"]),
    "groups": ({"min_sensitivity": 0.8, "group": "id"}, ["sensitivity_lower", "bands"]),
    "prevalence": ({"min_precision": 0.25, "prevalence": PREVALENCE}, ["precision_lower", "bands"]),
    "weights": ({"min_precision": 0.5, "weight": "w", "max_weight": 3}, ["precision_lower"]),
}


def report(case, real, naive):
    shares = {
        name: f"{real[name] / TRIALS:.1%} (naive {naive[name] / TRIALS:.0%})" for name in naive
    }
    print(f"\n{case}: {shares}")


@pytest.mark.parametrize("case", CASES)
def test_each_claim_holds_and_its_naive_version_does_not(case):
    options, headlines = CASES[case]
    real, naive = Counter(), Counter()
    for trial in range(TRIALS):
        rows = table(trial, "group" in options)
        result = certlearn.certify(rows, "y", score="p", jobs=1, **options)
        masses = population(options), seen_in(rows, options)
        real.update(set(wrong_claims(result, *masses, 1.0)))
        naive.update(set(wrong_claims(result, *masses, 0.1)))
    report(case, real, naive)
    assert max(real.values(), default=0) <= ALLOWED
    assert min(naive[name] for name in headlines) > 2 * DELTA * TRIALS


def test_an_interval_covers_and_the_quantile_seen_does_not():
    misses, real, naive = np.arange(200) // 2 / 8, 0, 0  # Equally likely, and tied in pairs.
    for trial in range(TRIALS):
        drawn = np.sort(np.random.default_rng(trial).choice(misses, ROWS))
        rows = {"guess": np.arange(ROWS) % 7 + 0.0, "y": np.arange(ROWS) % 7 + drawn}
        result = certlearn.certify(rows, "y", prediction="guess", cover=0.905, jobs=1)
        real += np.mean(misses <= result.certificate.half_width) < 0.905
        naive += np.mean(misses <= np.quantile(drawn, 0.905)) < 0.905
    report("cover", {"cover": real}, {"cover": naive})
    assert real <= ALLOWED and naive > 2 * DELTA * TRIALS
