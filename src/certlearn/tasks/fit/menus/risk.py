"""A rung's menu for a risk or a threshold: a few unlike scores.

The menu is short, since each model on it lowers the floors of the others. benchmarks/README.md
has the measurements.
"""

from collections.abc import Iterable
from decimal import Decimal

import msgspec
import numpy as np

from certlearn.certificate.bands import banded
from certlearn.certificate.cuts import needs_cuts, preset_cuts
from certlearn.certificate.menu import MENU_TOTAL, MenuEntry, weighted_menu
from certlearn.certificate.spec import ClaimSpec
from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget
from certlearn.families.risk.problem import RiskProblem
from certlearn.models.forms import Scored
from certlearn.tasks.fit.menus.scores import ScoreSeries, proposed_scores, risk_problem
from certlearn.tasks.fit.options import FitOptions

CLEAR_LEAD, MOST_SHARE = 4.0, 4.0
"""Each further lead of so many nats adds a usual share, up to this many."""
EVEN_EVENTS = 1_000
"""With so many of the rarer outcome, a family's plain series weighs as much as its steadiest."""
FINE_SHARE = 12.0
"""A test along cuts is short of δ, and a linear score has the most cuts near its target."""
_USUAL_BITS = 2.0


def risk_menu(
    design: Dataset, options: FitOptions, spec: ClaimSpec, counted: int, budget: Budget
) -> list[MenuEntry]:
    """The likeliest to be kept comes first. It is empty if no model keeps the constraints."""
    if (problem := risk_problem(design, options, spec)) is None:
        return []
    shares = _shares(proposed_scores(problem, options.families(design.schema), budget), problem)
    if spec.tested and needs_cuts(spec):
        shares = {key: shares[key] * (FINE_SHARE if key[0] == "linear" else 1) for key in shares}
    return weighted_menu({entry_of(*key, problem, spec, counted): shares[key] for key in shares})


def _shares(found: Iterable[ScoreSeries], problem: RiskProblem) -> dict[tuple[str, Scored], float]:
    """Each series' model, by code. One that clearly beats the first on these rows gets most."""
    shares: dict[tuple[str, Scored], float] = {}
    first_cost = None
    for series in found:
        key = code, form = series.family.code, series.forms[0]
        is_steady = all(code != other for other, _ in shares)
        cost = problem.cost(form, is_steady=is_steady)
        first_cost = cost if first_cost is None else first_cost
        lead = round(first_cost - cost, 3) / CLEAR_LEAD
        usual = 1 if is_steady else min(problem.events / EVEN_EVENTS, 1)
        shares[key] = shares.get(key, 0) + usual + min(max(lead - 1, 0), MOST_SHARE)
    return shares


def entry_of(
    code: str, form: Scored, problem: RiskProblem, spec: ClaimSpec, counted: int
) -> MenuEntry:
    """The score with its bands. With a target or a cost, the counted rows set its threshold."""
    scores = problem.scores(form)
    positive = problem.outcomes.astype(np.bool_)
    weights = None if spec.weight is None and problem.data.groups is None else problem.weights
    risks = form.risks_at(scores)
    if spec.task == "risk":
        form = banded(form, scores, positive, weights, counted, spec.prevalence)
    else:  # No claim would be about its risks.
        form = msgspec.structs.replace(form, link="none", intercept=Decimal(0), slope=Decimal(1))
    if not spec.has_threshold:
        return MenuEntry(code, form, MENU_TOTAL)
    cuts = preset_cuts(
        scores,
        positive,
        weights,
        spec,
        counted,
        _USUAL_BITS,
        risks if spec.prevalence is None else None,
    )
    return MenuEntry(code, form, MENU_TOTAL, tuned=True, cuts=cuts)
