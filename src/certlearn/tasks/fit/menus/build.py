"""Build a rung's menu: gather models from its design rows, and share out its weight.

The menu is a pure function of the design rows and of how many units are counted, which is all
that soundness asks of it. Everything else here is guesswork that affects only tightness.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from certlearn.certificate.menu import MENU_TOTAL, Entry
from certlearn.data.columns import Dataset
from certlearn.families.family import Budget, Problem
from certlearn.families.registry import FAMILIES
from certlearn.families.tree.lookahead.search import propose_trees, taught_trees
from certlearn.families.tree.lookahead.teacher import made_up_rows
from certlearn.models.forms import Form, size
from certlearn.support.arrays import Floats, Ints
from certlearn.tasks.fit.menus.odds import Forecast, Proposal, forecast

WORK_A_CELL, LEAST_WORK, MOST_WORK = 2_000, 500_000, 1_500_000_000
"""Each family's default budget."""
WORK_A_MADE_UP_CELL = 250
RIVALS = 6

TAUGHT_ROWS = range(8, 2_501)
"""With more design rows a forest has little to teach, and finding neighbours is slow."""
TAUGHT_FROM = 200
"""Units times families. Smaller problems are left quick, since simulations run thousands."""
MADE_UP_A_ROW, MOST_MADE_UP, MOST_MADE_UP_CELLS = 40, 3_000, 300_000

# The forecast can be wrong, so these keep some weight whatever it says.
ON_THE_FRONT, BEST_OF_FAMILY, THE_CONSTANT = 2, 16, 64


def build_menu(
    problem: Problem, families: Sequence[str], counted: int, budget: Budget
) -> list[Entry]:
    """Models of `families`, the likeliest to be best first, with weights that sum to `MENU_TOTAL`.

    `problem` holds the design rows, and `counted` is the number of units that the models will be
    counted on. The menu always has a constant. `budget.work` is for each family.
    """
    data = problem.data
    if budget.work is None:
        cells = data.count * len(data.columns)
        budget = replace(budget, work=min(max(WORK_A_CELL * cells, LEAST_WORK), MOST_WORK))
    made_up = _made_up(problem, families, counted)
    distinct: dict[Form, Proposal] = {}
    for proposal in _proposals(problem, families, made_up, budget):
        distinct.setdefault(proposal.form, proposal)
    proposals = list(distinct.values())
    if len(proposals) == 1 or budget.stop.is_set():
        return [Entry(proposals[0].family, proposals[0].form, MENU_TOTAL)]
    odds = forecast(proposals, problem, made_up, counted)
    weights = _whole_weights(odds.shares, _least_weights(proposals, odds))
    order = np.argsort(odds.errors, kind="stable")
    return [
        Entry(proposals[i].family, proposals[i].form, int(weights[i])) for i in order if weights[i]
    ]


def _made_up(problem: Problem, families: Sequence[str], counted: int) -> Dataset | None:
    """Rows labelled by a forest, where they are worth their cost."""
    data = problem.data
    if data.schema.is_regression or data.count not in TAUGHT_ROWS or not data.columns:
        return None
    count = min(MADE_UP_A_ROW * data.count, MOST_MADE_UP, MOST_MADE_UP_CELLS // len(data.columns))
    if count < data.count or (data.count + counted) * len(families) < TAUGHT_FROM:
        return None
    if "tree" not in families or not problem.errors(problem.constant()):
        return None
    return made_up_rows(data, problem.row_weights, count)


def _proposals(
    problem: Problem, families: Sequence[str], made_up: Dataset | None, budget: Budget
) -> Iterator[Proposal]:
    """A constant, then each family's models.

    A box is a rule list, and any model with one condition reads best as a tree. Those are left to
    the family that includes them.
    """
    if not problem.data.schema.is_regression:
        yield Proposal(families[0], problem.constant())
    for name in families:
        if name in ("tree", "stump"):
            narrowed = replace(problem, max_depth=min(problem.max_depth, 1))
            yield from _trees(name, narrowed if name == "stump" else problem, made_up, budget)
        elif name != "box" or "rules" not in families:
            forms = FAMILIES[name].propose(problem, budget)
            yield from (Proposal(name, f) for f in forms if size(f) > 1 or "tree" not in families)


def _trees(
    family: str, problem: Problem, made_up: Dataset | None, budget: Budget
) -> Iterator[Proposal]:
    def series(forms: list[Form], taught: bool) -> Iterator[Proposal]:
        rival, last = False, -1
        for form in forms:
            rival, last = rival or size(form) <= last, size(form)
            yield Proposal(family, form, taught, rival)

    if made_up is not None:
        cells = made_up.count * len(made_up.columns)
        longer = replace(budget, work=(budget.work or 0) + WORK_A_MADE_UP_CELL * cells)
        yield from series(taught_trees(problem, made_up, longer, rivals=RIVALS), True)
    rivals = RIVALS if problem.data.count >= TAUGHT_ROWS.stop else 0
    yield from series(propose_trees(problem, budget, rivals=rivals), False)


def _least_weights(proposals: Sequence[Proposal], odds: Forecast) -> Ints:
    """Weight for each model that no smaller one beats, for each family, and for the constant."""
    sizes = np.array([size(proposal.form) for proposal in proposals])
    families = np.array([proposal.family for proposal in proposals])
    least = np.zeros(len(proposals), np.int64)
    for errors in (odds.errors, odds.design_errors):
        order = np.lexsort((errors, sizes))
        improves = np.diff(np.minimum.accumulate(errors[order]), prepend=np.inf) < 0
        least[order[improves]] = ON_THE_FRONT
    for family in set(families):
        members = np.flatnonzero(families == family)
        least[members[odds.errors[members].argmin()]] = BEST_OF_FAMILY
    least[np.lexsort((odds.errors, sizes))[0]] = THE_CONSTANT
    return least


def _whole_weights(shares: Floats, least: Ints) -> Ints:
    weights = least + (shares * (MENU_TOTAL - least.sum())).astype(np.int64)
    weights[shares.argmax()] += MENU_TOTAL - weights.sum()
    return weights
