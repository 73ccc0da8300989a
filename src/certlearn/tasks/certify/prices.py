"""What each condition of a spelled model costs in bits, and how many errors it saves."""

from dataclasses import dataclass

import numpy as np

from certlearn.families.simplify.evaluator import MAX_TERMS, Evaluator
from certlearn.families.simplify.search import with_score, without_term
from certlearn.models.forms import Leaf, Node, Scored, Sum, failures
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


def prices_of(model: Model, evaluator: Evaluator) -> Prices:
    form = model.form
    assert not isinstance(form, Scored)
    if not isinstance(form, Sum):
        prices = _node_prices(form, np.ones(evaluator.data.count, bool), evaluator)[0]
    else:
        prices = _term_prices(form, evaluator) if model.conditions <= MAX_TERMS else []
    errors, bits = evaluator.errors(form), evaluator.bits(form)
    ceiling = evaluator.ceiling(errors, bits)
    per_error = evaluator.ceiling(errors + 1, bits) - ceiling
    per_bit = evaluator.ceiling(errors, bits + 1) - ceiling
    rate = per_bit / per_error if per_error > 0 and per_bit > 0 else None
    return Prices(tuple(prices), rate, evaluator.is_estimate)


def _node_prices(
    node: Node, reached: Mask, evaluator: Evaluator
) -> tuple[list[ConditionPrice], Mask]:
    """The prices below a node, and where the node would err on every row."""
    if isinstance(node, Leaf):
        return [], evaluator.wrong(node)
    failing = failures(node.when, evaluator.columns)
    holds = failing == 0
    then_prices, then = _node_prices(node.then, reached & holds, evaluator)
    other_prices, otherwise = _node_prices(node.otherwise, reached & ~holds, evaluator)
    wrong, prices = np.where(holds, then, otherwise), []
    for condition in node.when:
        rest_hold = failing == ~condition.holds(evaluator.columns)
        ways = [otherwise, np.where(rest_hold, then, otherwise)]
        saved = min(evaluator.total(way & reached) for way in ways) - evaluator.total(
            wrong & reached
        )
        text = condition_text(condition, evaluator.data.schema)
        prices.append(ConditionPrice(text, evaluator.condition_bits(condition), saved))
    return prices + then_prices + other_prices, wrong


def _term_prices(form: Sum, evaluator: Evaluator) -> list[ConditionPrice]:
    errors, bits, prices = evaluator.errors(form), evaluator.bits(form), []
    for index, score in enumerate(form.scores):
        for place, term in enumerate(score.terms):
            less = without_term(score, place, evaluator)
            saved = evaluator.errors(with_score(form, index, less)) - errors
            cost = bits - evaluator.bits(with_score(form, index, less))
            prices.append(ConditionPrice(term_text(term, evaluator.data.schema), cost, saved))
    return prices
