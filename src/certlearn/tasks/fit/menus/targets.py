"""A rung's menu for class targets or a cost: each model at several operating points."""

from dataclasses import replace

import numpy as np

from certlearn.certificate.menu import MENU_TOTAL, MenuEntry
from certlearn.certificate.tally import Tally, tally_of
from certlearn.data.columns import Dataset
from certlearn.families.family import Budget
from certlearn.models.forms import (
    Form,
    Scored,
)
from certlearn.tasks.fit.menus.build import build_menu
from certlearn.tasks.fit.objective import FitObjective
from certlearn.tasks.fit.operating import operating_points
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.fit.weights import class_weightings, problem_of

_MODELS_PER_WEIGHTING = 8
_USUAL_BITS = 7.0
# A model does better on its design rows than on new ones, so the menu holds the best point for
# each of several slacks (see `FitObjective.class_orders`). The values are shares of its weight.
_SLACKS = {0.7: 3, 1.0: 3, 0.4: 2, 1.4: 1, 0.15: 1}
# For `_safer_points`: the part of the other class's right answers to keep, and a share of weight.
_KEPT = {0.95: 3, 0.8: 3, 0.6: 2, 0.3: 2}


def target_menu(
    design: Dataset, objective: FitObjective, options: FitOptions, counted: int, budget: Budget
) -> list[MenuEntry]:
    """A menu of the operating points that the design rows expect to meet the targets."""
    families = options.families(design.schema)
    objective = replace(objective, scale=counted / max(design.group_count or design.count, 1))
    everyone = np.ones(design.count, bool)
    shares: dict[tuple[str, Form], float] = {}
    for class_weights in class_weightings(design, objective):
        menu = build_menu(problem_of(design, options, class_weights), families, counted, budget)
        for entry in menu[:_MODELS_PER_WEIGHTING]:
            assert not isinstance(entry.form, Scored)
            points = operating_points(entry.family, entry.form, design, class_weights.label)
            tallies = [tally_of(point, design, everyone) for point in points]
            bits = np.full(len(points), _USUAL_BITS)
            orders = objective.class_orders(tallies, bits, list(_SLACKS))
            picks = [*zip((order[0] for order in orders), _SLACKS.values(), strict=True)]
            picks += _safer_points(orders[-1][0], tallies, objective)
            for place, share in picks:
                key = (entry.family, points[place])
                shares[key] = shares.get(key, 0) + entry.weight * share
    ranked = sorted(shares, key=lambda key: -shares[key])
    spare = (MENU_TOTAL - len(ranked)) / sum(shares.values())
    weights = [1 + int(shares[key] * spare) for key in ranked]
    weights[0] += MENU_TOTAL - sum(weights)
    return [MenuEntry(*key, weight) for key, weight in zip(ranked, weights, strict=True)]


def _safer_points(
    start: int, tallies: list[Tally], objective: FitObjective
) -> list[tuple[int, int]]:
    """Still safer points, and their shares, if `start` makes no mistake on the target's class.

    A target may be finer than the design rows can resolve. All that they can then show is how
    much of the other class a point gives up.
    """
    held, other, positive = Tally.of_class, Tally.of_rest, str(objective.spec.positive)
    if "sensitivity" not in objective.spec.goals:
        held, other = other, held
    if not objective.spec.goals or held(tallies[start], positive).errors:
        return []
    right = np.array([c.rows - c.errors for c in (other(tally, positive) for tally in tallies)])
    return [
        (int(np.abs(right - kept * right[start]).argmin()), share) for kept, share in _KEPT.items()
    ]
