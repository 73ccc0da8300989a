"""Finite classes: how far the model with the least sample loss can be from the best one.

The *gap* is the largest amount by which a model's true loss exceeds its sample loss. The *excess
error* is the learned model's true loss minus the least in the class. Every result assumes
independent rows from one source, and a class fixed before they were seen.
"""

import math

from flint import arb

from certlearn.bounds.arguments import as_written, chance, level, number, positive, row_count
from certlearn.bounds.balls import Number, ball, nats, precise
from certlearn.bounds.results import Bound, SampleSize, likely, on_average, sample_size
from certlearn.support.errors import InputError
from certlearn.support.options import whole


def expected_maximum(log_count: arb, rows: int) -> arb:
    """√(ln N/(2n)), a ceiling on the mean of the largest of N centred averages of range 1."""
    return (log_count / (2 * rows)).sqrt()


def log_size(count: object, name: str = "class_size") -> arb:
    return arb(whole(count, name, 1)).log()


@precise
def finite_expected(class_size: int, rows: int, loss_range: Number = 1) -> Bound:
    """`finite-expected`: E gap <= r·√(ln N/(2n)), for a loss whose range has width r.

    Args:
        class_size: N, the number of models in the class.
        rows: The number of independent rows.
        loss_range: r, the width of the range of the loss.
    """
    width = ball(positive(loss_range, "loss_range"))
    gap = width * expected_maximum(log_size(class_size), row_count(rows, 1))
    return on_average("finite-expected", "gap", gap)


def erm_gap(gap: Bound) -> Bound:
    """`erm-gap`: a bound on the expected gap is also one on the expected excess error.

    Args:
        gap: A bound in expectation on the gap, such as `finite_expected` gives.
    """
    if not (isinstance(gap, Bound) and gap.kind == "expectation" and gap.quantity == "gap"):
        raise InputError(f"gap must bound the expected gap, as finite_expected does; got {gap}.")
    return Bound("erm-gap", "expectation", "excess error", gap.value)


@precise
def occam_excess(class_size: int, rows: int, delta: Number, loss_range: Number = 1) -> Bound:
    """`occam-excess`: excess error <= r·√(2·ln(2N/δ)/n). It does not bound the error itself.

    Args:
        class_size: N, the number of models in the class.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        loss_range: r, the width of the range of the loss.
    """
    budget = log_size(class_size) + nats(chance(delta), 1)
    excess = ball(positive(loss_range, "loss_range")) * (2 * budget / row_count(rows, 1)).sqrt()
    return likely("occam-excess", "excess error", excess, delta)


@precise
def finite_erm_rows(class_size: int, excess: Number, delta: Number) -> SampleSize:
    """`finite-erm`: n >= (2/ε²)·ln(2N/δ) rows give an excess error of at most ε (Hoeffding).

    Args:
        class_size: N, the number of models in the class.
        excess: ε, the excess error to be reached.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    budget = log_size(class_size) + nats(chance(delta), 1)
    return sample_size("finite-erm", 2 * budget / ball(positive(excess, "excess")) ** 2, delta)


@precise
def chebyshev_rows(class_size: int, excess: Number, delta: Number) -> SampleSize:
    """`chebyshev`: n >= N/(δε²) rows give an excess error of at most ε, from the variance alone.

    Args:
        class_size: N, the number of models in the class.
        excess: ε, the excess error to be reached.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    allowed = as_written(chance(delta)) * as_written(positive(excess, "excess")) ** 2
    rows = whole(class_size, "class_size", 1) / allowed
    return SampleSize("chebyshev", math.ceil(rows), float(ball(rows)), float(delta))


@precise
def chebyshev_excess(class_size: int, rows: int, delta: Number) -> Bound:
    """`chebyshev`, solved for ε: excess error <= √(N/(δn)).

    Args:
        class_size: N, the number of models in the class.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    squared = whole(class_size, "class_size", 1) / (ball(chance(delta)) * row_count(rows, 1))
    return likely("chebyshev", "excess error", squared.sqrt(), delta)


@precise
def hoeffding(mean: Number, rows: int, delta: Number, bits: Number = 0) -> Bound:
    """`hoeffding`: true loss <= mean + √((b·ln 2 + ln(1/δ))/(2n)), for a loss in [0, 1].

    With no bits it is for one model fixed in advance, and fails for the memorizer.

    Args:
        mean: The model's mean loss on the rows.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.
    """
    radius = expected_maximum(nats(*level(delta, bits)), row_count(rows, 1))
    return likely("hoeffding", "true error", ball(number(mean, "mean", 0, 1)) + radius, delta)


@precise
def hoeffding_radius(rows: int, delta: Number) -> Bound:
    """`hoeffding`, on both sides: |true − sample loss| <= √(ln(2/δ)/(2n)) for one fixed model.

    Args:
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    radius = expected_maximum(nats(chance(delta), 1), row_count(rows, 1))
    return likely("hoeffding", "|true error - sample error|", radius, delta)
