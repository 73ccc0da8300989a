"""Claims that share δ, and claims about a part of the rows or a whole class."""

from collections.abc import Iterable
from fractions import Fraction

from certlearn.bounds.arguments import as_written, chance, counts, positive, row_count
from certlearn.bounds.balls import Number
from certlearn.bounds.inverses import binomial_lower, binomial_upper, kl_lower, kl_upper
from certlearn.bounds.results import Bound, likely
from certlearn.support.errors import InputError


def delta_split(delta: Number, weights: Iterable[Number]) -> tuple[Fraction, ...]:
    """`delta-split`: the levels w·δ of claims that hold together. The weights must be preset.

    Args:
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        weights: Each claim's share of delta; together at most 1.
    """
    whole_delta = as_written(chance(delta))
    shares = [as_written(positive(weight, "each weight")) for weight in weights]
    if sum(shares) > 1:
        raise InputError(
            f"The weights must sum to at most 1, got {sum(shares)}. "
            "Write thirds and the like as Fractions."
        )
    return tuple(whole_delta * share for share in shares)


def fixed_sequence(claims: Iterable[tuple[int, int, Number]], delta: Number) -> int:
    """`delta-split`, in sequence: how many claims pass, each at full δ, before the first fails.

    A claim is (errors, rows, max_error), and models, targets and order are preset. This certifies
    the targets that passed, not the ceilings behind them.

    Args:
        claims: (errors, rows, max_error) for each claim, in the preset order.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    delta, passed = chance(delta), 0
    for errors, rows, max_error in claims:
        if binomial_upper(errors, rows, delta) > as_written(chance(max_error, "max_error")):
            break
        passed += 1
    return passed


def _part(
    name: str, quantity: str, errors: int, rows: int, delta: Number, weight: Number, bits: Number
) -> Bound:
    (share,) = delta_split(delta, [weight])
    return likely(name, quantity, binomial_upper(errors, rows, share, bits), share)


def per_class(errors: int, rows: int, delta: Number, weight: Number, bits: Number = 0) -> Bound:
    """`per-class`: a ceiling on the error within one class, from that class's rows.

    It holds for all models and classes at once if the classes' preset weights sum to at most 1.

    Args:
        errors: How many of the rows the model gets wrong.
        rows: The number of rows in the class.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        weight: This claim's preset share of delta.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.
    """
    return _part("per-class", "true error in the class", errors, rows, delta, weight, bits)


def per_leaf(errors: int, rows: int, delta: Number, weight: Number = 1, bits: Number = 0) -> Bound:
    """`per-leaf`: a ceiling on the error within a region, from the rows that fall in it.

    `bits` is the length of the pair (region, label) in a preset code; it holds for all pairs.

    Args:
        errors: How many of the rows the model gets wrong.
        rows: The number of rows in the region.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        weight: This claim's preset share of delta.
        bits: The length of the pair (region, label) in a preset code.
    """
    return _part("per-leaf", "true error in the region", errors, rows, delta, weight, bits)


def best_in_class(least_errors: int, rows: int, delta: Number) -> Bound:
    """`best-in-class`: a floor on the true error of every model of a preset class, at no bits.

    `least_errors` must be the fewest errors of any model of the class, or proven not above that.

    Args:
        least_errors: The fewest errors on the rows of any model of the class.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
    """
    floor = binomial_lower(*counts(least_errors, rows), delta)
    return Bound("best-in-class", "probability", "least true error", floor, float(delta), "lower")


def grouped(mean: Number, groups: int, delta: Number, bits: Number = 0) -> Bound:
    """`grouped`: a ceiling on the mean loss of a group, with `mean` the average of group averages.

    Groups are independent; rows inside one may depend on each other in any way.

    Args:
        mean: The average of the groups' mean losses.
        groups: The number of independent groups.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.
    """
    ceiling = kl_upper(mean, row_count(groups, name="groups"), delta, bits)
    return likely("grouped", "true error of a group", ceiling, delta)


def grouped_lower(mean: Number, groups: int, delta: Number, bits: Number = 0) -> Bound:
    """The floor that mirrors `grouped`.

    Args:
        mean: The average of the groups' mean losses.
        groups: The number of independent groups.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        bits: The model's length in a preset code; 0 for one fixed model, log2(K) for the best of K.
    """
    floor = kl_lower(mean, row_count(groups, name="groups"), delta, bits)
    return Bound("grouped", "probability", "true error of a group", floor, float(delta), "lower")
