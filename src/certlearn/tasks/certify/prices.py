"""What each condition of a spelled model costs in bits, and how many errors it saves."""

from dataclasses import dataclass

import numpy as np

from certlearn.families.simplify.judge import MAX_TERMS, Judge
from certlearn.families.simplify.search import with_score, without_term
from certlearn.models.forms import Leaf, Node, Sum, failures
from certlearn.models.model import Model
from certlearn.models.text.printing import condition_text, term_text
from certlearn.support.arrays import Mask


@dataclass(frozen=True, slots=True)
class ConditionPrice:
    """`errors_saved` is how many more errors the model would make with this condition taken out.

    It is taken out alone or with its whole rule, whichever does less harm.
    With groups or a number target, errors are summed losses between 0 and 1.
    """

    condition: str
    bits: float
    errors_saved: float


@dataclass(frozen=True, slots=True)
class Prices:
    """In printed order. A bit raises the ceiling as much as `errors_per_bit` more errors would.

    `estimated` says that errors were counted on part of the rows and scaled up.
    """

    conditions: tuple[ConditionPrice, ...]
    errors_per_bit: float | None
    estimated: bool


def prices_of(model: Model, judge: Judge) -> Prices:
    form = model.form
    if not isinstance(form, Sum):
        prices = _node_prices(form, np.ones(judge.data.count, bool), judge)[0]
    else:
        prices = _term_prices(form, judge) if model.conditions <= MAX_TERMS else []
    errors, bits = judge.errors(form), judge.bits(form)
    ceiling = judge.ceiling(errors, bits)
    per_error = judge.ceiling(errors + 1, bits) - ceiling
    per_bit = judge.ceiling(errors, bits + 1) - ceiling
    rate = per_bit / per_error if per_error > 0 and per_bit > 0 else None
    return Prices(tuple(prices), rate, judge.is_estimate)


def _node_prices(node: Node, reached: Mask, judge: Judge) -> tuple[list[ConditionPrice], Mask]:
    """The prices below a node, and where the node would err on every row."""
    if isinstance(node, Leaf):
        return [], judge.wrong(node)
    failing = failures(node.when, judge.columns)
    holds = failing == 0
    then_prices, then = _node_prices(node.then, reached & holds, judge)
    other_prices, otherwise = _node_prices(node.otherwise, reached & ~holds, judge)
    wrong, prices = np.where(holds, then, otherwise), []
    for condition in node.when:
        rest_hold = failing == ~condition.holds(judge.columns)
        ways = [otherwise, np.where(rest_hold, then, otherwise)]
        saved = min(judge.total(way & reached) for way in ways) - judge.total(wrong & reached)
        text = condition_text(condition, judge.data.schema)
        prices.append(ConditionPrice(text, judge.condition_bits(condition), saved))
    return prices + then_prices + other_prices, wrong


def _term_prices(form: Sum, judge: Judge) -> list[ConditionPrice]:
    errors, bits, prices = judge.errors(form), judge.bits(form), []
    for index, score in enumerate(form.scores):
        for place, term in enumerate(score.terms):
            less = without_term(score, place, judge)
            saved = judge.errors(with_score(form, index, less)) - errors
            cost = bits - judge.bits(with_score(form, index, less))
            prices.append(ConditionPrice(term_text(term, judge.data.schema), cost, saved))
    return prices
