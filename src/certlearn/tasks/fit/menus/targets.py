"""A rung's menu for a decision where there is no score: each model at several operating points."""

from collections import defaultdict
from fractions import Fraction

import numpy as np

from certlearn.certificate.candidate import fixed
from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.menu import MenuEntry, weighted_menu
from certlearn.certificate.rungs import Rung
from certlearn.certificate.spec import ClaimSpec
from certlearn.certificate.tally import Tally, tally_of
from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget
from certlearn.models.forms import Form, Scored
from certlearn.tasks.fit.menus.build import build_menu
from certlearn.tasks.fit.objective import FitObjective
from certlearn.tasks.fit.operating import operating_points
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.fit.weights import class_weightings, problem_of

_MODELS_PER_WEIGHTING = 8
_USUAL_BITS = 7.0
# A model does better on its design rows than on new ones, so the menu holds the best point for
# each of several slacks (see `FitObjective.decision_orders`). The values are shares of its weight.
_SLACKS = {0.7: 3, 1.0: 3, 0.4: 2, 1.4: 1, 0.15: 1}
# For `_safer_points`: the part of the other class's right answers to keep, and a share of weight.
_KEPT = {0.95: 3, 0.8: 3, 0.6: 2, 0.3: 2}
_ALL_ROWS = Rung("single", Fraction(0), Fraction(1))


def target_menu(
    design: Dataset, options: FitOptions, spec: ClaimSpec, counted: int, budget: Budget
) -> list[MenuEntry]:
    """A menu of the operating points that the design rows expect to meet the targets."""
    families = options.families(design.schema)
    objective = FitObjective(spec, counted / max(design.group_count or design.count, 1))
    shares: dict[MenuEntry, float] = defaultdict(float)
    for class_weights in class_weightings(design, spec):
        problem = problem_of(design, options, spec, class_weights)
        for entry in build_menu(problem, families, counted, budget)[:_MODELS_PER_WEIGHTING]:
            assert not isinstance(entry.form, Scored)
            points = operating_points(entry.family, entry.form, design, spec)
            models = [_on_design(point, design, spec) for point in points]
            bits = np.full(len(points), _USUAL_BITS)
            orders = objective.decision_orders(models, bits, list(_SLACKS))
            picks = [*zip((order[0] for order in orders), _SLACKS.values(), strict=True)]
            picks += _safer_points(orders[-1][0], [each.tally_in(None) for each in models], spec)
            for place, share in picks:
                shares[MenuEntry(entry.family, points[place])] += entry.weight * share
    return weighted_menu(shares)


def _on_design(form: Form, design: Dataset, spec: ClaimSpec) -> Issuing:
    weights = {} if spec.weight is None else {"weight": design.by_name[spec.weight].values}
    everyone = np.ones(design.count, bool)
    tally = tally_of(form, design, everyone, weights, max_weight=spec.max_weight)
    return Issuing(spec, design.schema, _ALL_ROWS, fixed(form), tally)


def _safer_points(start: int, tallies: list[Tally], spec: ClaimSpec) -> list[tuple[int, int]]:
    """Still safer points, and their shares, if `start` makes no mistake on the target's class.

    A target may be finer than the design rows can resolve. All that they can then show is how
    much of the other class a point gives up.
    """
    held, other, positive = Tally.of_class, Tally.of_rest, str(spec.positive)
    if "specificity" not in spec.to_lower:
        held, other = other, held
    has_class_goal = spec.goals.keys() - {"error", "answered error"}
    if not has_class_goal or held(tallies[start], positive).errors:
        return []
    right = np.array([c.rows - c.errors for c in (other(tally, positive) for tally in tallies)])
    return [
        (int(np.abs(right - kept * right[start]).argmin()), share) for kept, share in _KEPT.items()
    ]
