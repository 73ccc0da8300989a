"""Reading a score, and what is read off it: a risk, bands and a threshold."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from certlearn.models.card import Card, card_of
from certlearn.models.decimals import plain
from certlearn.models.forms import REFER, BlackBox, Form, Leaf, Score, Scored, Sum
from certlearn.models.text.cards import START, read_card
from certlearn.models.text.conditions import RulesReader
from certlearn.models.text.cursor import MINUS
from certlearn.models.text.printing import adds_whole_points
from certlearn.models.text.ranges import ANY_VALUE, Edge, Range, meet, read_range
from certlearn.models.text.sums import SIGN, new_label, read_else, read_terms
from certlearn.models.text.trees import read_tree
from certlearn.models.text.values import number_text, shifted
from certlearn.models.validity import fault

_HEAD = r"(points|score)\s*[:=]"
_NAME = r"(points|score|total)\b"
_MINUS = f"[{re.escape(MINUS)}]"
_LINK = r"risk\s*(of\b|=|by\s+band\b)"
_DIRECTION = r"(more\s+points\s+mean|a\s+higher\s+score\s+means)\b"
_TABLE = r"(points|score)(?=\s*($|#|//)|\s+(risk|rows|groups)\b)"
_DECISION = rf"if\s+{_NAME}"
_READING = f"{_LINK}|{_DIRECTION}|{_TABLE}|if\\b"
_FORMULA = "a formula such as 1 / (1 + exp(2.5 - 0.4 * points))"


class _Cutoff(NamedTuple):
    """Scores beyond `edge` pass. `line` and `place` are where it stands in the text."""

    edge: Edge
    line: int
    place: int


def at_score(reader: RulesReader) -> bool:
    """Whether a score starts here, and not a rule or a lone label."""
    if reader.sees(_HEAD):
        return True
    if reader.at_label or reader.sees(r"(if|elif|else|otherwise)\b"):
        return False
    return reader.at_column or reader.sees(rf"{START}|[^#]*:\s*{SIGN}?\d")


def read_scored(reader: RulesReader, positive: str | None) -> Sum | Scored:
    """A list of terms with a cut-off and no more is a plain `Sum`, which is cheaper to spell."""
    scorer, is_listed = _scorer(reader)
    card = card_of(scorer, reader.schema)
    fields: dict[str, Any] = {}
    cutoffs: list[_Cutoff] = []
    labels: list[str] = []
    while not reader.finished:
        line, said = reader.number, None
        if reader.sees(f"{_LINK}|{_DIRECTION}") and "link" not in fields:
            said = _link(reader, fields)
        elif reader.sees(_TABLE) and "edges" not in fields:
            _bands(reader, card, fields)
        elif not cutoffs:
            cutoffs = _decision(reader, labels)
            said = labels[0]
        else:
            break
        if said is not None and fields.setdefault("positive", said) != said:
            reader.fail("a higher score means another label above. Make the two agree.", 0, line)
    if is_listed and len(cutoffs) == 1 and fields.keys() == {"positive"}:
        assert isinstance(scorer, Sum)
        if plain_sum := _plain_sum(scorer.scores[0], cutoffs[0].edge, labels):
            return plain_sum
    lowest = (_lowest_passing(reader, cutoff, card) for cutoff in cutoffs)
    fields |= zip(("threshold", "refer_from"), lowest, strict=False)
    return _checked(reader, scorer, {"positive": positive} | fields)


def _checked(reader: RulesReader, scorer: Form | BlackBox, fields: dict[str, Any]) -> Scored:
    labels = reader.schema.labels
    if len(labels) != 2:
        reader.fail(f"a score is for two labels, and the target has {len(labels):,}.", 0)
    if fields["positive"] is None:
        reader.fail(
            "say which label a higher score means, with --positive or with a last line such as: "
            f"a higher score means {labels[1]}",
            0,
        )
    if fields.get("risks") and fields.get("link", "none") == "none":
        fields["link"] = "bands"
    otherwise = labels[labels[0] == fields["positive"]]
    form = Scored(scorer, otherwise=otherwise, **fields)
    if reason := fault(form, reader.schema):
        reader.fail(f"this score cannot be used: {reason}.", 0)
    return form


def _scorer(reader: RulesReader) -> tuple[Form | BlackBox, bool]:
    """The score, and whether it was typed as a list of terms."""
    head = reader.take(_HEAD)
    if head and head.endswith("="):
        if reader.at_number or reader.at_line_end:
            return Sum((Score(reader.decimal(), read_terms(reader)),)), True
        column = reader.column("$|#|//").name
        reader.next_line()
        return BlackBox("scores", column), False
    if head and reader.at_line_end:
        reader.next_line()
    if head and reader.sees(r"if\b") and (reader.indent > 0 or not reader.sees(_DECISION)):
        return read_tree(reader, lambda: Leaf(value=_share(reader))), False
    if head and (reader.at_number or reader.sees(f"{SIGN}|{_DECISION}") or reader.finished):
        return Sum((Score(Decimal(0), read_terms(reader)),)), True
    return Sum((read_card(reader, _READING),)), False


def _share(reader: RulesReader) -> Decimal:
    number = reader.decimal(loose=True)
    return shifted(number, -2) if reader.take("%") else number


def _link(reader: RulesReader, fields: dict[str, Any]) -> str | None:
    """Read a line on the risk into `fields`. Returns the label that it names."""
    if reader.take(_DIRECTION):
        fields["link"], label = "none", reader.label()
        reader.next_line()
        return label
    reader.take("risk")
    named = reader.label(r"=|(?<=\s)by\s+band\b") if reader.take(r"of\b") else None
    if reader.need(r"=|by\s+band\b\s*:?", '"=" or "by band"') != "=":
        fields["link"] = "bands"
    elif reader.take(_NAME):
        fields["link"] = "identity"
    else:
        start = reader.place
        if not (is_direct := reader.take(r"logistic\s*\(") is not None):
            reader.need(r"1\s*/\s*\(\s*1\s*\+\s*exp\s*\(", _FORMULA)
        is_bracketed = not is_direct and reader.take(rf"{_MINUS}\s*\(") is not None
        intercept, slope = _line(reader)
        for _ in range(1 if is_direct else 2 + is_bracketed):
            reader.need(r"\)", '")"')
        if not (is_direct or is_bracketed):
            intercept, slope = plain(intercept.copy_negate()), slope.copy_negate()
        if slope <= 0:
            reader.fail("this risk does not rise with the score. Check its signs.", start)
        fields |= {"link": "logistic", "intercept": intercept, "slope": slope}
    reader.next_line()
    return named


def _line(reader: RulesReader) -> tuple[Decimal, Decimal]:
    """`a + b * points`, in either order. Both numbers may be left out."""
    parts: dict[bool, Decimal] = {}
    while not parts or (reader.sees(SIGN) and len(parts) < 2):
        if reader.sees(rf"{SIGN}?\s*{_NAME}"):
            number, is_slope = Decimal(1 if reader.take(SIGN) in (None, "+") else -1), True
        else:
            number, is_slope = reader.decimal(), reader.take("[*×·]") is not None
        if is_slope in parts:
            reader.expected(_FORMULA)
        if is_slope:
            reader.need(_NAME, '"points" or "score"')
        parts[is_slope] = number
    return parts.get(False, Decimal(0)), parts.get(True, Decimal(0))


def _bands(reader: RulesReader, card: Card | None, fields: dict[str, Any]) -> None:
    """A table of scores and risks. Any further columns are what was seen, and are skipped."""
    reader.take(_TABLE)
    has_risks = reader.take(r"risk\b") is not None
    skipped = ".*" if reader.sees(r"(rows|groups)\b") else ""
    reader.take(skipped)
    reader.next_line()
    edges, risks, before, line = list[Decimal](), list[Decimal](), None, reader.number
    while not reader.finished and not reader.sees(_READING):
        start, line = reader.place, reader.number
        band = Range(None, None)
        if not reader.take(ANY_VALUE):
            band = read_range(reader, lambda: reader.decimal(loose=True))
        if before is not None:
            if not (before.high and band.low and _follows(before.high, band.low, card)):
                reader.fail("this band must start just where the one above it ends.", start)
            edges.append(_lowest_passing(reader, _Cutoff(band.low, line, start), card))
        elif card and band.low and band.low > Edge(card.start, False):
            least = number_text(card.start)
            reader.fail(f"the card can give {least} points, which no band holds. Add them.", start)
        reader.take(":")
        if has_risks:
            start = reader.place
            risks.append(_share(reader))
            if not 0 <= risks[-1] <= 1:
                reader.fail("write a risk as 17% or as 0.17.", start)
        reader.check_size(len(edges))
        reader.take(skipped)
        reader.next_line()
        before = band
    if before is None:
        reader.expected('a band such as "0 to 3   17%"')
    if card and before.high and before.high < Edge(card.most, True):
        most = number_text(card.most)
        reader.fail(f'the card can give {most} points. End the last band with "or more".', 0, line)
    fields |= {"edges": tuple(edges), "risks": tuple(risks)}


def _follows(high: Edge, low: Edge, card: Card | None) -> bool:
    if meet(high, low):
        return True
    return card is not None and _next_total(high, card.step) == _next_total(low, card.step)


def _decision(reader: RulesReader, labels: list[str]) -> list[_Cutoff]:
    """`if`, perhaps an `elif` that refers, and `else`. Their two labels go into `labels`."""
    reader.need(_DECISION, 'another term, or a line such as "if score >= 3:"')
    cutoffs = [_cutoff(reader)]
    new_label(reader, labels)
    if reader.at_line_end:
        reader.next_line()
    if reader.take(rf"(elif|else\s*if|if)\s+{_NAME}"):
        cutoffs.append(_cutoff(reader))
        start = reader.place
        if reader.answer() != REFER:
            reader.fail('between its two labels, a score can only answer "refer".', start)
        if cutoffs[1].edge > cutoffs[0].edge:
            reader.fail("this must be below the threshold above it.", cutoffs[1].place)
    read_else(reader, labels)
    return cutoffs


def _cutoff(reader: RulesReader) -> _Cutoff:
    line, start = reader.number, reader.place
    is_strict = reader.need(">=|≥|>", '">" or ">="') == ">"
    edge = Edge(reader.decimal(), is_strict)
    reader.need(r":|then\b:?", '":"')
    if reader.at_line_end:
        reader.next_line()
    return _Cutoff(edge, line, start)


def _next_total(edge: Edge, step: Decimal) -> Decimal:
    """The least multiple of `step` that is beyond an edge."""
    steps = Fraction(edge.at) / Fraction(step)
    return plain((math.floor(steps) + 1 if edge.after else math.ceil(steps)) * step)


def _lowest_passing(reader: RulesReader, cutoff: _Cutoff, card: Card | None) -> Decimal:
    if not cutoff.edge.after:
        return cutoff.edge.at
    if card is None:
        reader.fail(
            "a threshold or band starts at a score that it holds, unless the score is whole "
            'points. Write ">=", or "0.2 to under 0.5".',
            cutoff.place,
            cutoff.line,
        )
    return _next_total(cutoff.edge, card.step)


def _plain_sum(score: Score, edge: Edge, labels: list[str]) -> Sum | None:
    """With the cut-off moved into the intercept, which keeps the meaning only if that is exact."""
    if adds_whole_points(score) and edge.at.copy_abs() < 10**9:
        intercept = plain(score.intercept + 1 - _next_total(edge, Decimal(1)))
    elif edge.after and not edge.at:
        intercept = score.intercept
    else:
        return None
    return Sum((Score(intercept, score.terms, labels[0]),), labels[1])
