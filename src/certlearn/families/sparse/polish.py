"""Last touches to a model under errors + λ·bits: move its cuts, and drop what does not pay.

This serves a search at one λ, within its budget. `simplify` lowers the ceiling of any given model.
"""

from collections.abc import Iterator
from decimal import Decimal
from itertools import count

import numpy as np
from msgspec.structs import replace

from certlearn.families.sparse.objective import Objective
from certlearn.models.condition import Condition
from certlearn.models.decimals import shortest_cut, shortest_cuts
from certlearn.models.forms import Branch, Form, Sum, conditions, losses, mapped
from certlearn.models.spelling import number_bits
from certlearn.models.validity import belongs
from certlearn.support.arrays import Floats

MOST_BITS_SAVED = 24
"""A cut is taken to be worth no more errors than this many bits would pay for."""


def best_cut(values: Floats, extra_below: Floats, per_bit: float) -> Decimal | None:
    """The cut with the least λ·bits + the sum of `extra_below` over the values at or below it."""
    present = np.isfinite(values)
    levels, rank = np.unique(values[present], return_inverse=True)
    if len(levels) < 2:
        return None
    costs = np.cumsum(np.bincount(rank, extra_below[present]))[:-1]
    near = np.flatnonzero(costs <= costs.min() + per_bit * MOST_BITS_SAVED)
    cuts = shortest_cuts(levels[near[0] : near[-1] + 2])[near - near[0]]
    # Without a price, bits still settle ties.
    gap = near[np.argmin(costs[near] + (per_bit or 1) * number_bits(cuts))]
    return shortest_cut(float(levels[gap]), float(levels[gap + 1]))


def polish(form: Form, objective: Objective) -> None:
    """Offer the model and its improvements."""
    trim(_moved(form, objective), objective)


def trim(form: Form, objective: Objective) -> None:
    """Offer the model without the conditions that do not lower its cost.

    This runs to its end whatever the budget, so that no useless condition is ever printed.
    """
    cost = objective.offer(form)
    while True:
        smaller = (other for other in _one_fewer(form) if belongs(objective.family, other))
        for other in smaller:
            if (other_cost := objective.offer(other)) <= cost:
                form, cost = other, other_cost
                break
        else:
            return


def _one_fewer(form: Form) -> Iterator[Form]:
    if isinstance(form, Branch):
        yield form.otherwise
        for place in range(len(form.when) if len(form.when) > 1 else 0):
            yield replace(form, when=form.when[:place] + form.when[place + 1 :])
        yield from (replace(form, otherwise=rest) for rest in _one_fewer(form.otherwise))
    elif isinstance(form, Sum):
        for index, score in enumerate(form.scores):
            for place in range(len(score.terms)):
                terms = score.terms[:place] + score.terms[place + 1 :]
                kept = (replace(score, terms=terms),) if terms else ()
                if scores := form.scores[:index] + kept + form.scores[index + 1 :]:
                    yield replace(form, scores=scores)


def _moved(form: Form, objective: Objective) -> Form:
    """The model with each cut in turn moved to its best place, the others held still."""
    data, weights = objective.problem.data, objective.problem.row_weights
    cost = objective.offer(form)
    for place, old in enumerate(list(conditions(form))):
        if old.cut is None or objective.work.exhausted():
            continue
        never = Condition(old.column, "in")
        passing, failing = (
            losses(_swapped(form, place, new), data) * weights for new in (never.negated(), never)
        )
        extra_below = (passing - failing if old.op == "<=" else failing - passing).astype(float)
        cut = best_cut(data.by_name[old.column].values, extra_below, objective.per_bit)
        objective.work.spend(300_000 + 200 * data.count)
        new = replace(old, cut=cut)
        if cut is not None and new not in conditions(form):
            moved = _swapped(form, place, new)
            if (moved_cost := objective.offer(moved)) < cost:
                form, cost = moved, moved_cost
    return form


def _swapped(form: Form, place: int, new: Condition) -> Form:
    """The form with `new` for the condition at `place` in printed order."""
    places = count()
    return mapped(form, lambda old: new if next(places) == place else old)
