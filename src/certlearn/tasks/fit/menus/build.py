"""Build a rung's menu: gather models from its design rows, and share out its weight.

The menu is a pure function of the design rows and of how many units are counted, which is all
that soundness asks of it. Everything else here is guesswork that affects only tightness.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from certlearn.certificate.menu import MENU_TOTAL, MenuEntry
from certlearn.data.columns import Dataset
from certlearn.families.family import Family, Proposal
from certlearn.families.ordered import as_searched, stated, with_categories
from certlearn.families.problem import Budget, Problem
from certlearn.families.registry import FAMILIES
from certlearn.models.forms import Form, size, used_columns
from certlearn.support.arrays import Floats, Ints
from certlearn.tasks.fit.menus.forecast import Forecast, forecast

WORK_A_CELL, LEAST_WORK, MOST_WORK = 2_000, 500_000, 1_500_000_000
"""Each family's default budget."""
DISTILLED_FROM = 200
"""Units times families. Smaller problems are left quick, since simulations run thousands."""

# The forecast can be wrong, so these keep some weight whatever it says.
ON_THE_FRONT, BEST_OF_FAMILY, THE_CONSTANT = 2, 16, 64


def build_menu(
    problem: Problem,
    families: Sequence[str],
    counted: int,
    budget: Budget,
    more: Iterable[Proposal] = (),
) -> list[MenuEntry]:
    """Models of `families`, the likeliest to be best first, with weights that sum to `MENU_TOTAL`.

    `problem` holds the design rows, and `counted` is the number of units that the models will be
    counted on. `more` are further models of those rows. `budget.work` is for each family.
    The menu has a constant, unless columns are required; then it may be empty.
    """
    data = problem.data
    if budget.work is None:
        cells = data.count * len(data.columns)
        budget = replace(budget, work=min(max(WORK_A_CELL * cells, LEAST_WORK), MOST_WORK))
    chosen, synthetic = [FAMILIES[name] for name in families], None
    if (data.count + counted) * len(families) >= DISTILLED_FROM and not budget.stop.is_set():
        made = (family.synthetic_rows(as_searched(problem)) for family in chosen)
        synthetic = next(filter(None, made), None)
    distinct: dict[Form, Proposal] = {}
    for proposal in chain(_proposals(problem, chosen, synthetic, budget), more):
        distinct.setdefault(proposal.form, proposal)
    # The gate would turn the others away, and their weight would be lost.
    proposals = [p for p in distinct.values() if problem.constraints.allows(p.form, data.schema)]
    if len(proposals) <= 1 or budget.stop.is_set():
        return [MenuEntry(each.family.code, each.form, MENU_TOTAL) for each in proposals[:1]]
    expected = forecast(proposals, problem, synthetic and with_categories(synthetic, data), counted)
    weights = _whole_weights(expected.shares, _least_weights(proposals, expected))
    order = np.argsort(expected.errors, kind="stable")
    kept = ((proposals[i], int(weights[i])) for i in order if weights[i])
    return [MenuEntry(proposal.family.code, proposal.form, weight) for proposal, weight in kept]


def _proposals(
    problem: Problem, families: Sequence[Family], synthetic: Dataset | None, budget: Budget
) -> Iterator[Proposal]:
    """A constant, then each family's models. One on a single column reads best as a tree."""
    if not problem.data.schema.is_regression:
        yield Proposal(families[0], problem.constant())
    names, has_trees = {f.name for f in families}, any(f.code == "tree" for f in families)
    for family in families:
        if family.subset_of not in names and not budget.stop.is_set():
            least = 2 if has_trees and family.code != "tree" else 0
            for proposal in family.proposals(as_searched(problem), budget, synthetic):
                if len(used_columns(proposal.form)) >= least or problem.constraints.required:
                    yield replace(proposal, form=stated(proposal.form, problem.data))


def _least_weights(proposals: Sequence[Proposal], expected: Forecast) -> Ints:
    """Weight for each model that no smaller one beats, for each family, and for the constant."""
    sizes = np.array([size(proposal.form) for proposal in proposals])
    families = np.array([proposal.family.name for proposal in proposals])
    least = np.zeros(len(proposals), np.int64)
    for errors in (expected.errors, expected.design_errors):
        order = np.lexsort((errors, sizes))
        improves = np.diff(np.minimum.accumulate(errors[order]), prepend=np.inf) < 0
        least[order[improves]] = ON_THE_FRONT
    for family in set(families):
        members = np.flatnonzero(families == family)
        least[members[expected.errors[members].argmin()]] = BEST_OF_FAMILY
    least[np.lexsort((expected.errors, sizes))[0]] = THE_CONSTANT
    return least


def _whole_weights(shares: Floats, least: Ints) -> Ints:
    weights = least + (shares * (MENU_TOTAL - least.sum())).astype(np.int64)
    weights[shares.argmax()] += MENU_TOTAL - weights.sum()
    return weights
