"""One bound set against the truth in one trial, and the verdict on it over all trials."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from certlearn import bounds
from certlearn.bounds import Bound
from certlearn.support.arrays import Floats
from certlearn.tasks.audit.result import LEAST_TRIALS, MethodAudit, Verdict

FALSE_ALARM = Fraction(1, 10_000)
"""A sound bound is called failing at most this often."""

ROUNDING = 1e-9
"""Two floating-point sums of the same terms differ by far less than this."""


class Check(NamedTuple):
    """A bound, and the true `value` of its quantity, in the same units.

    Attributes:
        true_error: That of the learned model, if the bound is about one.
        doubt: How much further towards breaking the bound `value` may lie, if a search for it
            was left unfinished.
        is_share: Whether it is about error rates, and so is printed in percentages.
        certified: False for a bound that is shown only to be seen failing.
        is_headline: Whether it is a figure that `fit` was asked for, other than the error.
    """

    bound: Bound
    value: float
    true_error: float | None = None
    doubt: float = 0.0
    is_share: bool = True
    certified: bool = True
    is_headline: bool = False


def ceiling_check(upper: float, true_error: float, delta: Fraction) -> Check:
    """The usual case: a ceiling on the learned model's true error."""
    bound = Bound("ceiling", "probability", "true error", upper, float(delta))
    return Check(bound, true_error, true_error)


def judged(name: str, checks: Sequence[Check], delta: Fraction) -> MethodAudit:
    """`delta` sets the width of the intervals. The bound is held to its own promise."""
    first, trials = checks[0], len(checks)
    bound = first.bound
    limits, values, doubts = np.array([(c.bound.value, c.value, c.doubt) for c in checks]).T
    overshoots = values - limits if bound.side == "upper" else limits - values
    violations = int((overshoots > 0).sum())
    verdict = _verdict(bound, overshoots, delta)
    if verdict == "holds" and _verdict(bound, overshoots + doubts, delta) != "holds":
        verdict = "unclear"
    errors = tuple(check.true_error for check in checks if check.true_error is not None)
    return MethodAudit(
        name=name,
        certified=first.certified,
        trials=trials,
        violations=violations,
        rate_lower=bounds.binomial_lower(violations, trials, delta / 2),
        rate_upper=bounds.binomial_upper(violations, trials, delta / 2),
        verdict=verdict,
        mean_upper=float(limits.mean()),
        mean_true_error=float(np.mean(errors)) if errors else None,
        quantity=bound.quantity,
        side=bound.side,
        kind=bound.kind,
        delta=bound.delta,
        mean_value=float(values.mean()),
        value_interval=_interval(values, delta),
        overshoot_interval=_interval(overshoots, delta),
        unfinished=int((doubts > 1e-6).sum()),
        uppers=tuple(limits.tolist()),
        true_errors=errors,
        values=tuple(values.tolist()),
        is_share=first.is_share,
    )


def _verdict(bound: Bound, overshoots: Floats, delta: Fraction) -> Verdict:
    """Whether the bound is refuted at the strict level, at the intervals' level, or at neither."""

    def refuted(level: Fraction) -> bool:
        if bound.kind == "expectation":
            return bool(overshoots.mean() - _margin(overshoots, float(level)) > ROUNDING)
        rate = bounds.binomial_lower(int((overshoots > 0).sum()), len(overshoots), level)
        return rate > (0 if bound.kind == "deterministic" else bound.delta or delta)

    if bound.kind == "expectation" and len(overshoots) < LEAST_TRIALS:
        return "unclear" if overshoots.mean() > ROUNDING else "holds"
    if refuted(min(FALSE_ALARM, delta / 2)):
        return "fails"
    return "unclear" if refuted(delta / 2) else "holds"


def _interval(values: Floats, delta: Fraction) -> tuple[float, float] | None:
    mean, margin = float(values.mean()), _margin(values, float(delta) / 2)
    return (mean - margin, mean + margin) if margin < math.inf else None


def _margin(values: Floats, level: float) -> float:
    """Student's one-sided margin on a mean. It is approximate, as the values are not normal."""
    from scipy.special import stdtrit

    if len(values) < 2 or not np.isfinite(values).all():
        return math.inf
    return float(-stdtrit(len(values) - 1, level) * values.std(ddof=1) / math.sqrt(len(values)))
