"""Reading points cards, linear scores and regression sums."""

import re
from decimal import Decimal

from certlearn.models.forms import Score, Sum, Term
from certlearn.models.text.conditions import RulesReader
from certlearn.models.text.cursor import MINUS, Names

FOR_LABEL = r"(points|score)\s+for\b"
SIGN = f"[+{re.escape(MINUS)}]"


def read_regression(reader: RulesReader) -> Sum:
    """`price = 12`, its terms, and optionally the range that the answer is kept in."""
    target = reader.schema.target.name
    if reader.sees(r"if\b"):
        reader.fail(f"a model of a number is a sum. Start it with: {target} = 0")
    reader.name(Names([target], "target"), "=")
    reader.need("=", '"="')
    score = Score(reader.decimal(), read_terms(reader))
    if reader.take(r"kept\s+between\b"):
        start = reader.place
        low = reader.decimal()
        reader.need(r"and\b", '"and"')
        if reader.schema.range is None:
            reader.fail(
                "no range is declared. Give this one as --range, or remove the line.", start
            )
        if (float(low), float(reader.decimal())) != reader.schema.range:
            reader.fail(f"this is not the declared range, {reader.schema.range}.", start)
        reader.next_line()
    return Sum((score,))


def read_half_width(reader: RulesReader) -> Decimal | None:
    if not reader.take(r"give\s+or\s+take\b|±"):
        return None
    start, half_width = reader.place, reader.decimal()
    if half_width < 0:
        reader.fail("a half-width cannot be below 0. Remove the sign.", start)
    reader.next_line()
    return half_width


def read_scores_by_label(reader: RulesReader) -> Sum:
    """One score a label, and then the `else`."""
    taken: list[str] = []
    scores = []
    while reader.take(FOR_LABEL):
        label = new_label(reader, taken, "[=:]")
        scores.append(Score(_intercept(reader), read_terms(reader), label))
        reader.check_size(sum(len(score.terms) for score in scores))
    pattern = r"if\s+highest\s+score\s*>\s*0\s*:\s*its\s+label\b"
    reader.need(pattern, '"if highest score > 0:  its label"')
    return Sum(tuple(scores), read_else(reader, taken))


def new_label(reader: RulesReader, taken: list[str], *until: str) -> str:
    start, label = reader.place, reader.label(*until)
    if label in taken:
        reader.fail("this label is used twice. Each may be an answer only once.", start)
    taken.append(label)
    return label


def read_else(reader: RulesReader, taken: list[str]) -> str:
    if reader.at_line_end:
        reader.next_line()
    reader.need(r"(else|otherwise)\b\s*:?", '"else:" and a label')
    label = new_label(reader, taken)
    reader.next_line()
    return label


def _intercept(reader: RulesReader) -> Decimal:
    return reader.decimal() if reader.need("[=:]", '"=" or ":"') == "=" else Decimal(0)


def read_terms(reader: RulesReader) -> tuple[Term, ...]:
    """Terms follow on the same line or on their own lines."""
    terms: list[Term] = []
    while True:
        if reader.at_line_end:
            reader.next_line()
        if not (reader.sees(SIGN) or reader.at_number):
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
    start, field = reader.place, reader.column(rf"$|\(|(?<=\s)(#|//|{SIGN})")
    if field.kind == "text":
        reader.fail('text cannot be multiplied. Write a term such as + 2 if column = "a".', start)
    if not reader.take(r"\("):
        return Term(weight, field.name)
    fill = reader.value(field)
    reader.need(r"if\s+missing\s*\)", '"if missing)"')
    return Term(weight, field.name, fill)
