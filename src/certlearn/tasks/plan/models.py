"""The model that a plan assumes: how many bits it costs, and how rich its class is."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

from certlearn.bounds.arguments import number
from certlearn.bounds.labellings import vc_dimension
from certlearn.bounds.steps import least
from certlearn.support.errors import InputError
from certlearn.support.options import one_of, whole

if TYPE_CHECKING:
    from certlearn.models.forms import Form

USUAL_CONDITIONS = {"tree": 7, "stump": 1, "rules": 4, "box": 4, "score": 5, "linear": 5}
USUAL_COLUMNS = 10
MOST_BITS = 10_000
_MOST_CONDITIONS = 100
_MOST_COLUMNS = 10_000


@dataclass(frozen=True, slots=True)
class AssumedModel:
    """A model of `bits` bits: one of at most `class_size`, in a class of VC dimension <= `vc`.

    With a `family`, it has `conditions` conditions on a table of `columns` number columns and two
    labels, and its cuts and coefficients have two digits.
    """

    bits: float
    class_size: int
    vc: int
    family: str | None = None
    conditions: int | None = None
    columns: int | None = None


def of_bits(bits: float) -> AssumedModel:
    """No code has more than 2^bits models that short, and N models shatter at most log2 N rows."""
    length = float(number(bits, "bits", 0, MOST_BITS))
    return AssumedModel(
        length, math.floor(2 ** int(length) * Fraction(2 ** (length % 1))), int(length)
    )


def of_class(class_size: int) -> AssumedModel:
    if (size := whole(class_size, "class_size", 1)) > 2**MOST_BITS:
        raise InputError(f"class_size must be at most 2^{MOST_BITS}.")
    return AssumedModel(math.log2(size), size, size.bit_length() - 1)


def of_family(family: str, conditions: int | None, columns: int | None) -> AssumedModel:
    """A typical member of a family, priced by the code that `fit --method occam` uses."""
    # Imported here, since they bring in NumPy, which other plans do without.
    from certlearn.data.columns import Field, Schema
    from certlearn.models.code import SpelledCode

    one_of(family, "family", tuple(USUAL_CONDITIONS))
    size = USUAL_CONDITIONS[family] if conditions is None else conditions
    size = whole(size, f"conditions of a {family}", 1, 1 if family == "stump" else _MOST_CONDITIONS)
    width = whole(USUAL_COLUMNS if columns is None else columns, "columns", 1, _MOST_COLUMNS)
    if family in ("linear", "box") and size > (most := width * (2 if family == "box" else 1)):
        if conditions is not None:
            raise InputError(f"On {width:,} columns, conditions must be at most {most} here.")
        size = most
    fields = tuple(Field(f"x{place}", "number") for place in range(width))
    schema = Schema(fields, Field("y", "text"), ("no", "yes"))
    priced = of_bits(SpelledCode(schema).bits(family, _typical(family, size, width)))
    vc = _vc_ceiling(family, size, width)
    return AssumedModel(priced.bits, priced.class_size, vc, family, size, width)


def _typical(family: str, size: int, width: int) -> "Form":
    from certlearn.models.condition import Condition
    from certlearn.models.forms import Branch, Leaf, Node, Score, Sum, Term

    two_digits = [Decimal(value) for value in range(11, 100) if value % 10]
    tests = [
        Condition(f"x{place % width}", "<=", two_digits[place % len(two_digits)])
        for place in range(size)
    ]
    if family == "box":
        return Branch(tuple(tests), Leaf("yes"), Leaf("no"))
    if family == "score":
        terms = tuple(Term(Decimal(1 + place % 3), when=test) for place, test in enumerate(tests))
        return Sum((Score(Decimal(-1), terms, "yes"),), "no")
    if family == "linear":
        terms = tuple(Term(Decimal("0.25"), test.column) for test in tests)
        return Sum((Score(Decimal("-1.5"), terms, "yes"),), "no")
    node: Node = Leaf("no")
    for test in tests:  # A tree's price depends on its size, not on its shape.
        node = Branch((test,), Leaf("yes"), node)
    return node


def _vc_ceiling(family: str, size: int, width: int) -> int:
    """A ceiling on the VC dimension of all models of this size, with any real cuts and weights.

    n rows can be shattered only if the class gives them 2^n labellings. A condition splits them in
    at most 2·width·(n + 1) ways, counting both directions, and weighted votes of s values label
    them in at most 2·(n + 1)^s ways (Cover). A box is taken to have the positives inside.
    """

    def log_labellings(n: int) -> float:
        condition, vote = math.log2(2 * width * (n + 1)), math.log2(n + 1)
        each = {"box": condition, "score": condition + vote, "linear": math.log2(width) + vote}
        # Trees and lists add at most two bits of shape and one label for each condition.
        return 1 + size * each.get(family, condition + 3)

    too_many = least(lambda n: n > log_labellings(n), 1, 10**6)
    assert too_many is not None
    whole_class = {"box": "box", "linear": "halfspace"}.get(family)
    return min(too_many - 1, vc_dimension(whole_class, width) if whole_class else too_many)
