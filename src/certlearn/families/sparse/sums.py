"""What points cards and linear models share: their cost in work, and dropping useless sums."""

from collections.abc import Iterable

import numpy as np

from certlearn.data.columns import Dataset
from certlearn.families.problem import Problem
from certlearn.models.forms import Form, Sum, route, rule_labels, size

MOST_TERMS = 200
"""More terms than this are never tried."""


def row_cost(problem: Problem) -> int:
    """About the work that one row adds to a whole path of sums."""
    terms, labels = min(problem.max_conditions, MOST_TERMS), len(problem.data.schema.labels)
    scores = labels if labels > 2 else 1
    fitting = 6 * (20 + 4 * scores + (terms + scores) ** 2 // 16)
    return (terms + 1) * (fitting + 12 * terms + 10 * min(scores, 3) * len(problem.data.columns))


def distinct_sums(sums: Iterable[Sum], data: Dataset, problem: Problem) -> list[Form]:
    """The constant, then by size the sums that answer some row unlike every smaller one.

    A score that wins on no row is left out, unless columns are required.
    """
    constant = problem.constant()
    codes = {label: code for code, label in enumerate(data.schema.labels)}
    forms: dict[bytes, Form] = {np.full(data.count, codes[constant.label]).tobytes(): constant}
    if problem.constraints.required:
        return [constant, *(form for form in sums if form.scores)]
    for form in sums:
        rule = route(form, data.by_name, data.count)
        wins = np.bincount(rule, minlength=len(form.scores) + 1) > 0
        if wins.sum() > 1:
            answers = np.array([codes[label] for label in rule_labels(form)])[rule].tobytes()
            scores = tuple(score for score, won in zip(form.scores, wins[:-1], strict=True) if won)
            trimmed = Sum(scores, form.otherwise)
            forms[answers] = min(forms.get(answers, trimmed), trimmed, key=size)
    return sorted(forms.values(), key=size)
