"""Reading a points card by column."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from certlearn.data.columns import Field, text_key
from certlearn.models.card import adds_exactly
from certlearn.models.condition import Condition
from certlearn.models.decimals import plain
from certlearn.models.forms import Score, Term
from certlearn.models.text.conditions import RulesReader
from certlearn.models.text.ranges import ANY_VALUE, Edge, Range, meet, read_range
from certlearn.models.text.values import value_text
from certlearn.support.errors import quoted

START = r"start\s+at\b"
_OTHER = rf"(other|otherwise|else|{ANY_VALUE})\s*(?=:)"
_ZERO = Decimal(0)
_MOST_SUMS = 4096

Step = tuple[Condition, Decimal]


class _Typed(NamedTuple):
    """A bin of numbers, and where it stands in the text."""

    values: Range
    points: Decimal
    line: int
    place: int


def read_card(reader: RulesReader, until: str) -> Score:
    """Columns and their bins, up to a line that starts with `until`."""
    total, terms, listed = _ZERO, list[Term](), set[str]()
    while not reader.finished and not reader.sees(until):
        if reader.take(START):
            total += _points(reader)
            reader.next_line()
            continue
        start, indent, field = reader.place, reader.indent, reader.leading_column()
        if field.name in listed:
            reader.fail("this column is listed twice. Give all its bins in one place.", start)
        listed.add(field.name)
        reader.take(":")
        base, own = _column(reader, field, indent)
        total += base
        terms += own
        reader.check_size(len(terms))
    return Score(plain(total), tuple(terms))


def _points(reader: RulesReader) -> Decimal:
    start, points = reader.place, reader.decimal(loose=True)
    if reader.sees("%") or not adds_exactly(points):
        reader.fail(
            "points must be whole, or halves or quarters, and under a billion, so that they add "
            "exactly. Multiply all of the card's numbers by 10 or 100.",
            start,
        )
    reader.take(r"(points?|pts?)\b(?!\s*:)")
    return points


def _column(reader: RulesReader, field: Field, indent: int) -> tuple[Decimal, list[Term]]:
    """One column's bins, as the points that it always gives and the terms that add to them."""
    special: dict[str, Decimal] = {}
    named: dict[str, tuple[str, Decimal]] = {}
    ranges: list[_Typed] = []
    first_line = reader.number
    while True:
        if reader.at_line_end:
            reader.next_line()
            if reader.indent <= indent:
                break
        line, start, names, values = reader.number, reader.place, [], None
        word = "missing" if reader.take(r"missing\s*(?=:)") else reader.take(_OTHER) and "other"
        if not word and field.kind == "text":
            names = list(_categories(reader, field))
            word = reader.take(_OTHER) and "other"
        elif not word:
            values = read_range(reader, lambda: reader.value(field, loose=True))
        reader.need(":", '":" and the points of this bin')
        points = _points(reader)
        keys = [text_key(name, field.exact_case) for name in names]
        if word in special or not named.keys().isdisjoint(keys):
            reader.fail("an earlier bin of this column holds this too. Remove one.", start)
        named |= {key: (name, points) for key, name in zip(keys, names, strict=True)}
        if word:
            special[word] = points
        elif values:
            ranges.append(_Typed(values, points, line, start))
        reader.check_size(len(ranges))
        reader.take(r"[,;|]")
    if not (special or named or ranges):
        example = '"yes": +2' if field.kind == "text" else "up to 60: 0   over 60: +2"
        reader.fail(f"{quoted(field.name)} needs bins, such as {example}", 0, first_line)
    if field.kind == "text":
        base, steps = _category_steps(field, named, special.get("other"))
    else:
        base, steps = _cut_steps(reader, field, ranges, special.get("other"))
    return _terms(field, base, steps, special.get("missing", _ZERO))


def _categories(reader: RulesReader, field: Field) -> Iterator[str]:
    """A list of categories, up to any `other`; in an ordered column, of runs too."""
    while True:
        if not field.order:
            yield reader.category(field, "[:,]")
        else:
            low, high = read_range(reader, lambda: Decimal(reader.rank(field)))
            yield from field.order[
                low and int(low.at) + low.after : high and int(high.at) + high.after
            ]
        if not reader.take(",") or reader.sees(_OTHER):
            return


def _category_steps(
    field: Field, named: dict[str, tuple[str, Decimal]], other: Decimal | None
) -> tuple[Decimal, list[Step]]:
    if not field.order:
        base, sets = other or _ZERO, dict[Decimal, list[str]]()
        for name, points in named.values():
            sets.setdefault(points - base, []).append(name)
        return base, [(Condition(field.name, "in", None, (*sets[p],)), p) for p in sets if p]
    keys = (text_key(name, field.exact_case) for name in field.order)
    given = [named[key][1] if key in named else other or _ZERO for key in keys]
    given.append(given[-1] if other is None else other)
    return given[0], [
        (Condition(field.name, "not in", None, field.order[:place]), after - before)
        for place, (before, after) in enumerate(pairwise(given), start=1)
        if after != before
    ]


def _cut_steps(
    reader: RulesReader, field: Field, typed: list[_Typed], other: Decimal | None
) -> tuple[Decimal, list[Step]]:
    """Values in no bin get no points, unless a bin of 0 shows that all were meant to be listed."""
    if not typed:
        return other or _ZERO, []
    typed.sort(key=lambda one: (one.values.low is not None, one.values.low or ()))
    is_complete = other is None and any(not one.points for one in typed)

    def gap(beside: _Typed, side: str, edge: Edge) -> Decimal:
        if is_complete:
            where = f"{side} {value_text(edge.at, field)}"
            fix = 'Widen a bin, or add one such as "other: 0".'
            message = f"no bin of {quoted(field.name)} holds the values {where}. {fix}"
            reader.fail(message, beside.place, beside.line)
        return other or _ZERO

    first, last = typed[0], typed[-1]
    base, starts = first.points, list[tuple[Edge, Decimal]]()
    if first.values.low and not (is_complete and first.values.is_one_value):
        base, starts = gap(first, "under", first.values.low), [(first.values.low, first.points)]
    for before, one in pairwise(typed):
        high, low = before.values.high, one.values.low
        if high is None or low is None or low < high:
            fix = 'Write a shared end once, as in "up to 6" and "over 6".'
            reader.fail(f"this bin overlaps another. {fix}", one.place, one.line)
        if not meet(high, low):
            starts.append((high, gap(one, "just over" if high.after else "from", high)))
        starts.append((low, one.points))
    if last.values.high and not (is_complete and last.values.is_one_value):
        starts.append((last.values.high, gap(last, "over", last.values.high)))
    befores = (base, *(points for _, points in starts))
    return base, [
        (Condition(field.name, ">" if edge.after else ">=", edge.at), points - before)
        for (edge, points), before in zip(starts, befores, strict=False)
        if points != before
    ]


def _terms(
    field: Field, base: Decimal, steps: Sequence[Step], missing: Decimal
) -> tuple[Decimal, list[Term]]:
    """Terms that all add points. Missing values get one of their own only if they need it."""
    rising = []
    for condition, change in steps:
        if change < 0:
            base, condition = base + change, replace(condition.negated(), missing=False)
        rising.append((condition, abs(change)))
    ways: dict[Decimal, tuple[int, ...]] = {_ZERO: ()}
    for place, (_, change) in enumerate(rising):
        if len(ways) < _MOST_SUMS:
            ways = {total + change: (*way, place) for total, way in ways.items()} | ways
    held = ways.get(extra := missing - base)
    terms = [
        Term(plain(change), when=replace(condition, missing=place in (held or ())))
        for place, (condition, change) in enumerate(rising)
    ]
    if held is None:
        terms.append(Term(plain(extra), when=Condition.is_missing(field.name)))
    return base, terms
