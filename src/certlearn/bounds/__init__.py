"""Numbers in, numbers out: every bound, with explicit constants, rounded to the safe side.

The ceilings and floors named `binomial_*`, `mean_*` and `kl_*` return floats. The
other bounds return a result that names its theorem and the sense in which it holds.
"""

from importlib import import_module
from typing import Any

from certlearn.bounds.covers import cover, cover_linear_1d, cover_linear_d, linear_ball
from certlearn.bounds.finite import (
    chebyshev_excess,
    chebyshev_rows,
    erm_gap,
    finite_erm_rows,
    finite_expected,
    hoeffding,
    hoeffding_radius,
    occam_excess,
)
from certlearn.bounds.inverses import binomial_lower, binomial_upper, kl_lower, kl_upper
from certlearn.bounds.labellings import growth, sauer, vc, vc_dimension, vc_rows
from certlearn.bounds.mdl import mdl_claim, mdl_oracle, mdl_penalty, mdl_score
from certlearn.bounds.peeking import SequentialTest, anytime, sequential_upper
from certlearn.bounds.power import PowerPlan, plan
from certlearn.bounds.rademacher_complexity import (
    massart,
    rademacher,
    symmetrization,
    threshold_rademacher,
)
from certlearn.bounds.results import Bound, Count, Interval, SampleSize
from certlearn.bounds.sample_compression import (
    closure_error,
    closure_rows,
    closure_tight,
    compression,
    row_pointer,
)
from certlearn.bounds.shares import (
    best_in_class,
    delta_split,
    fixed_sequence,
    grouped,
    grouped_lower,
    per_class,
    per_leaf,
)
from certlearn.bounds.sizes import plan_zero, rows_for_errors

__all__ = [
    "Bound",
    "Count",
    "Interval",
    "PowerPlan",
    "SampleSize",
    "SequentialTest",
    "anytime",
    "best_in_class",
    "binomial_lower",
    "binomial_upper",
    "chebyshev_excess",
    "chebyshev_rows",
    "closure_error",
    "closure_rows",
    "closure_tight",
    "compression",
    "cover",
    "cover_linear_1d",
    "cover_linear_d",
    "delta_split",
    "erm_gap",
    "finite_erm_rows",
    "finite_expected",
    "fixed_sequence",
    "gap_upper",
    "grouped",
    "grouped_lower",
    "growth",
    "hoeffding",
    "hoeffding_radius",
    "holm",
    "kl_lower",
    "kl_upper",
    "linear_ball",
    "massart",
    "mcnemar_p",
    "mdl_claim",
    "mdl_oracle",
    "mdl_penalty",
    "mdl_score",
    "mean_lower",
    "mean_upper",
    "occam_excess",
    "per_class",
    "per_leaf",
    "plan",
    "plan_zero",
    "proven_wins",
    "rademacher",
    "rank_intervals",
    "row_pointer",
    "rows_for_errors",
    "sauer",
    "sequential_upper",
    "symmetrization",
    "threshold_rademacher",
    "vc",
    "vc_dimension",
    "vc_rows",
]

# These work on arrays and need NumPy or SciPy, which are slow to import.
_ON_FIRST_USE = {
    "mean_lower": "mean",
    "mean_upper": "mean",
    "gap_upper": "paired",
    "mcnemar_p": "paired",
    "holm": "ranks",
    "proven_wins": "ranks",
    "rank_intervals": "ranks",
}


def __getattr__(name: str) -> Any:
    if name in _ON_FIRST_USE:
        return getattr(import_module(f"{__name__}.{_ON_FIRST_USE[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
