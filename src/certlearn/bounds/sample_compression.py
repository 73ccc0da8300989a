"""Models that are rebuilt from a few of the rows, the smallest box around the positives among them.

The rows that define a model are dropped from its count: only the others are independent of it.
"""

from flint import arb

from certlearn.bounds.arguments import chance, counts, level, row_count
from certlearn.bounds.balls import Number, ball, nats, precise
from certlearn.bounds.inverses import binomial_log_odds, binomial_upper, ceiling_of
from certlearn.bounds.results import Bound, SampleSize, likely, sample_size
from certlearn.support.errors import InputError
from certlearn.support.options import whole


def _on_the_rest(name: str, k: int, n: int, dropped: int, budget: arb, delta: Number) -> Bound:
    if k > n - dropped:
        raise InputError(
            f"errors are counted on the {n - dropped:,} rows that do not define the model, "
            f"so they cannot be {k:,}."
        )
    return likely(name, "true error", ceiling_of(binomial_log_odds(k, n - dropped, budget)), delta)


@precise
def compression(errors: int, rows: int, kept: int, most_kept: int, delta: Number) -> Bound:
    """`compression`: true error <= U(k, n − s, δ/((s_max + 1)·C(n, s))).

    A preset rule rebuilds the model from a set of s = `kept` of the n rows, never more than
    `most_kept`. `errors` are counted on the other rows. Noise is allowed.

    Args:
        errors: Errors on the rows that are not kept.
        rows: The number of independent rows.
        kept: s, the number of rows that define the model.
        most_kept: s_max, the most that the rule may keep.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    (k, n), most = counts(errors, rows), whole(most_kept, "most_kept")
    s = whole(kept, "kept", 0, min(most, n))
    log_sets = arb(n + 1).lgamma() - arb(s + 1).lgamma() - arb(n - s + 1).lgamma()
    budget = nats(chance(delta)) + arb(most + 1).log() + log_sets
    return _on_the_rest("compression", k, n, s, budget, delta)


@precise
def row_pointer(errors: int, rows: int, pointers: int, delta: Number, bits: Number = 0) -> Bound:
    """`row-pointer`: true error <= U(k, n − s, δ·2^−b/n^s), for s values named as "that in row i".

    `bits` is the rest of the model's length, which must tell how many pointers there are.
    `errors` are counted on the rows not pointed at.

    Args:
        errors: Errors on the rows that are not pointed at.
        rows: The number of independent rows.
        pointers: s, the number of rows pointed at.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length, the pointers apart.
    """
    k, n = counts(errors, row_count(rows, 1))
    s = whole(pointers, "pointers", 0, n)
    budget = nats(*level(delta, bits)) + s * arb(n).log()
    return _on_the_rest("row-pointer", k, n, s, budget, delta)


@precise
def closure_rows(dimensions: int, max_error: Number, delta: Number) -> SampleSize:
    """`closure`: n >= (2d/ε)·ln(2d/δ) rows give an error <= ε, if some box is never wrong.

    Args:
        dimensions: d, the number of coordinates of a point.
        max_error: ε, the true error to be shown.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    return sample_size(
        "closure", _slabs(dimensions, delta) / ball(chance(max_error, "max_error")), delta
    )


@precise
def closure_error(dimensions: int, rows: int, delta: Number) -> Bound:
    """`closure`, solved for ε: true error <= (2d/n)·ln(2d/δ), if some box is never wrong.

    Args:
        dimensions: d, the number of coordinates of a point.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    return likely("closure", "true error", _slabs(dimensions, delta) / row_count(rows, 1), delta)


def closure_tight(dimensions: int, rows: int, delta: Number) -> Bound:
    """`closure-tight`: P(a positive lies outside the closure box) <= U(2d − 1, n, δ).

    That is the box's whole error only if some box is never wrong, which rows cannot confirm.

    Args:
        dimensions: d, the number of coordinates of a point.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    n, faces = row_count(rows), 2 * whole(dimensions, "dimensions", 1)
    ceiling = binomial_upper(min(faces - 1, n), n, delta)
    return likely("closure-tight", "chance of a missed positive", ceiling, delta)


def _slabs(dimensions: int, delta: Number) -> arb:
    faces = 2 * whole(dimensions, "dimensions", 1)
    return faces * (arb(faces).log() + nats(chance(delta)))
