"""Build a rung's menu from its design rows alone."""

from collections.abc import Sequence

import numpy as np

from certlearn.certificate.menu import MENU_TOTAL, Entry
from certlearn.families.family import Budget, Problem
from certlearn.families.forms import Form, size
from certlearn.families.registry import FAMILIES


def build_menu(
    problem: Problem, families: Sequence[str], counted: int, budget: Budget
) -> list[Entry]:
    """Models of `families`, best first, with weights that sum to `MENU_TOTAL`."""
    found: dict[Form, str] = {}
    if problem.data.schema.range is None:
        found[problem.constant()] = families[0]
    work = (budget.work or 100_000_000) // len(families)
    for name in families:
        for form in FAMILIES[name].propose(problem, Budget(work, budget.stop)):
            found.setdefault(form, name)
    forms = list(found)
    unit = problem.row_weights.mean() if problem.data.count else 1
    errors = np.array([problem.errors(form) / unit for form in forms])
    scale = 1 + np.sqrt(errors.min()) / 2
    costs = errors / scale + [size(form) / 2 for form in forms]
    shares = np.exp(costs.min() - costs)
    weights = 1 + (shares / shares.sum() * (MENU_TOTAL - len(forms))).astype(int)
    weights[costs.argmin()] += MENU_TOTAL - weights.sum()
    order = np.argsort(costs, kind="stable")
    return [Entry(found[forms[i]], forms[i], int(weights[i])) for i in order]
