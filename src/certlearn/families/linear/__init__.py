"""Sparse linear models with short coefficients, for classes and for regression."""

from certlearn.families.family import Family


class Linear(Family):
    """Sums of up to `max_conditions` terms, each a short decimal times a column or a condition."""

    name = code = "linear"
    noun = "linear model"
    size_unit = "term"
    tasks = ("classification", "regression", "risk")
    optimism = (-0.1, 0.015)
