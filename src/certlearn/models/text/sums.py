"""Reading points cards, linear scores and regression sums."""

import math
import re
from decimal import Decimal
from fractions import Fraction

from certlearn.models.decimals import plain
from certlearn.models.forms import Score, Sum, Term
from certlearn.models.text.conditions import RulesReader
from certlearn.models.text.cursor import MINUS, Names
from certlearn.models.text.printing import adds_whole_points

SUM_START = r"(points|score)\s*([:=]|for\b)"
_SIGN = f"[+{re.escape(MINUS)}]"


def read_regression(reader: RulesReader) -> Sum:
    """`price = 12`, its terms, and optionally the range that the answer is kept in."""
    target = reader.schema.target.name
    if reader.sees(r"if\b"):
        reader.fail(f"a model of a number is a sum. Start it with: {target} = 0")
    reader.name(Names([target], "target"), "=")
    reader.need("=", '"="')
    score = Score(reader.decimal(), _terms(reader))
    if reader.take(r"kept\s+between\b"):
        start = reader.place
        low = reader.decimal()
        reader.need(r"and\b", '"and"')
        if (float(low), float(reader.decimal())) != reader.schema.range:
            reader.fail(f"this is not the declared range, {reader.schema.range}.", start)
        reader.next_line()
    return Sum((score,))


def read_classifier(reader: RulesReader) -> Sum:
    """One score with its cut-off, or one score a label; then the `else`."""
    taken: list[str] = []

    def new_label(*until: str) -> str:
        start, label = reader.place, reader.label(*until)
        if label in taken:
            reader.fail("this label is used twice. Each may be an answer only once.", start)
        taken.append(label)
        return label

    scores = []
    while reader.take(r"(points|score)\s+for\b"):
        label = new_label("[=:]")
        scores.append(Score(_intercept(reader), _terms(reader), label))
        reader.check_size(sum(len(score.terms) for score in scores))
    if scores:
        pattern = r"if\s+highest\s+score\s*>\s*0\s*:\s*its\s+label\b"
        reader.need(pattern, '"if highest score > 0:  its label"')
    else:
        reader.need("points|score", '"points:"')
        score = Score(_intercept(reader), _terms(reader))
        intercept = _less_cutoff(reader, score)
        scores.append(Score(intercept, score.terms, new_label()))
    if reader.at_line_end:
        reader.next_line()
    reader.need(r"(else|otherwise)\b\s*:?", '"else:" and a label')
    form = Sum(tuple(scores), new_label())
    reader.next_line()
    return form


def _intercept(reader: RulesReader) -> Decimal:
    return reader.decimal() if reader.need("[=:]", '"=" or ":"') == "=" else Decimal(0)


def _terms(reader: RulesReader) -> tuple[Term, ...]:
    """Terms follow on the same line or on their own lines."""
    terms: list[Term] = []
    while True:
        if reader.at_line_end:
            reader.next_line()
        if not (reader.sees(_SIGN) or reader.at_number):
            return tuple(terms)
        terms.append(_term(reader))
        reader.check_size(len(terms))


def _term(reader: RulesReader) -> Term:
    weight = reader.decimal()
    if reader.take(r"(points?\s+)?if\b"):
        start, test = reader.place, reader.test()
        if len(test) > 1 or len(test[0]) > 1:
            reader.fail(
                "a term takes one condition, such as x > 0. Split it into several terms.", start
            )
        return Term(weight, when=test[0][0])
    reader.need(r"[*×·]", '"if" and a condition, or "*" and a column')
    start, field = reader.place, reader.column(rf"$|\(|(?<=\s)(#|//|{_SIGN})")
    if field.kind == "text":
        reader.fail('text cannot be multiplied. Write a term such as + 2 if column = "a".', start)
    if not reader.take(r"\("):
        return Term(weight, field.name)
    fill = reader.value(field)
    reader.need(r"if\s+missing\s*\)", '"if missing)"')
    return Term(weight, field.name, fill)


def _less_cutoff(reader: RulesReader, score: Score) -> Decimal:
    """Read `if points > 3:`, and move that cut-off into the intercept.

    That keeps the meaning only where the sum is exact, so any other score is compared with 0.
    """
    reader.need(r"if\s+(points|score|total)\b", 'another term, or a line such as "if score > 0:"')
    start = reader.place
    strict = reader.need(">=|≥|>", '">" or ">="') == ">"
    cutoff = reader.decimal()
    if adds_whole_points(score) and cutoff.copy_abs() < 10**9:
        exact = Fraction(cutoff)
        most_that_fails = math.floor(exact) if strict else math.ceil(exact) - 1
        intercept = plain(Decimal(int(score.intercept) - most_that_fails))
    elif strict and not cutoff:
        intercept = score.intercept
    else:
        reader.fail(
            'only whole points have a cut-off. Write "> 0", and move it into the first number.',
            start,
        )
    reader.need(r":|then\b:?", '":"')
    if reader.at_line_end:
        reader.next_line()
    return intercept
