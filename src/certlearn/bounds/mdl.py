"""Countable classes, in expectation: the penalised rule and its guarantee.

The loss lies in [−1, 1].
"""

from flint import arb

from certlearn.bounds.arguments import number, row_count
from certlearn.bounds.balls import Number, above, ball, precise
from certlearn.bounds.results import Bound, on_average


def _penalty(bits: Number, rows: int) -> arb:
    n = row_count(rows, 1)
    return ((arb(n).log() + 2 * ball(number(bits, "bits", 0)) * arb.const_log2()) / n).sqrt()


def _slack(rows: int) -> arb:
    return 4 / arb(row_count(rows, 1)).sqrt()


@precise
def mdl_penalty(bits: Number, rows: int) -> float:
    """pen = √((ln n + 2b·ln 2)/n), for a model of b bits. It is a price, not a bound.

    Args:
        bits: b, the model's length in a preset code.
        rows: The number of independent rows.
    """
    return above(_penalty(bits, rows))


@precise
def mdl_score(mean: Number, rows: int, bits: Number, constant: Number = 1) -> float:
    """`mdl-rule` minimises this: the sample loss + c·pen. It is a score, not a bound.

    Args:
        mean: The model's mean loss on the rows.
        rows: The number of independent rows.
        bits: b, the model's length in a preset code.
        constant: c, the weight of the penalty.
    """
    weight = ball(number(constant, "constant", 0))
    return above(ball(number(mean, "mean")) + weight * _penalty(bits, rows))


@precise
def mdl_claim(rows: int) -> Bound:
    """`mdl-claim`: E sup(|true − sample loss| − pen) <= 4/√n, over any countable class.

    Args:
        rows: The number of independent rows.
    """
    return on_average("mdl-claim", "largest deviation beyond the penalty", _slack(rows))


@precise
def mdl_oracle(true_error: Number, rows: int, bits: Number, constant: Number = 1) -> Bound:
    """`mdl-oracle`: for c >= 1, the rule's expected true loss is <= L(h) + c·pen(h) + 4/√n.

    h is any model of the class, given by its true loss and its bits; the least over h holds too.

    Args:
        true_error: L(h), the true loss of a model h.
        rows: The number of independent rows.
        bits: b, the model's length in a preset code.
        constant: c, the weight of the penalty.
    """
    price = ball(number(constant, "constant", 1)) * _penalty(bits, rows)
    value = ball(number(true_error, "true_error", -1, 1)) + price + _slack(rows)
    return on_average("mdl-oracle", "true error", value)
