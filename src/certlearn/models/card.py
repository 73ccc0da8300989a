"""A points card by column: the one reading of it that its text, page and exports share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

import numpy as np
from msgspec.structs import replace

from certlearn.data.columns import Field, Schema, text_key
from certlearn.models.condition import Condition
from certlearn.models.decimals import plain
from certlearn.models.forms import AnyForm, Columns, Scored, Sum, all_hold, core_of
from certlearn.support.arrays import Floats

STEPS = (Decimal(1), Decimal("0.5"), Decimal("0.25"))
"""Points are multiples of one of these, so that float64 adds them exactly and in any order."""
_MOST_POINTS = 10**9

Worth = Sequence[tuple[Condition, Decimal]]


@dataclass(frozen=True, slots=True)
class Bin:
    """The rows for which all of `when` holds: one condition, or a lower and an upper cut."""

    when: tuple[Condition, ...]
    points: Decimal


@dataclass(frozen=True, slots=True)
class CardColumn:
    """Every value is in exactly one bin. The last is that of missing values, and the least is 0."""

    name: str
    bins: tuple[Bin, ...]

    def points(self, columns: Columns) -> Floats:
        """What this column gives each row."""
        holds = [all_hold(one.when, columns) for one in self.bins]
        return np.select(holds, [float(one.points) for one in self.bins])


@dataclass(frozen=True, slots=True)
class Card:
    """A row's score is exactly `start` plus its points in each column."""

    start: Decimal
    columns: tuple[CardColumn, ...]

    @property
    def most(self) -> Decimal:
        return self.start + sum(max(one.points for one in c.bins) for c in self.columns)

    @property
    def step(self) -> Decimal:
        """Every total is a multiple of this."""
        numbers = [self.start, *(one.points for column in self.columns for one in column.bins)]
        return next(step for step in STEPS if not any(number % step for number in numbers))


def adds_exactly(points: Decimal) -> bool:
    return points.copy_abs() < _MOST_POINTS and points.as_integer_ratio()[1] in (1, 2, 4)


def card_of(form: AnyForm, schema: Schema) -> Card | None:
    """A model's one sum by column, if it adds points for conditions and nothing else."""
    scorer = core_of(form)
    if not isinstance(scorer, Sum) or len(scorer.scores) != 1 or not scorer.scores[0].terms:
        return None
    by_column: dict[str, list[tuple[Condition, Decimal]]] = {}
    for term in scorer.scores[0].terms:
        if term.when is None or not adds_exactly(term.weight):
            return None
        by_column.setdefault(term.when.column, []).append((term.when, term.weight))
    if not adds_exactly(start := scorer.scores[0].intercept):
        return None
    fields, columns = {field.name: field for field in schema.columns}, []
    for name, worth in by_column.items():
        bins = list((_text_bins if fields[name].kind == "text" else _cut_bins)(fields[name], worth))
        if len(bins) == 1:
            bins = [Bin((Condition.is_missing(name).negated(),), bins[0].points)]
        gap = sum((points for condition, points in worth if condition.missing), Decimal(0))
        bins.append(Bin((Condition.is_missing(name),), gap))
        start += (least := min(one.points for one in bins))
        if any(one.points > least for one in bins):
            raised = tuple(Bin(one.when, plain(one.points - least)) for one in bins)
            columns.append(CardColumn(name, raised))
    return Card(plain(start), tuple(columns))


def from_zero(form: Scored, schema: Schema) -> Scored:
    """A card moved so that its least total is 0, with its cuts and its risks moved alike."""
    card = card_of(form, schema)
    if card is None or not card.start or form.link == "identity":
        return form
    assert isinstance(form.scorer, Sum)
    (score,), start = form.scorer.scores, card.start
    return replace(
        form,
        scorer=Sum((replace(score, intercept=plain(score.intercept - start)),)),
        threshold=None if form.threshold is None else plain(form.threshold - start),
        refer_from=None if form.refer_from is None else plain(form.refer_from - start),
        intercept=plain(form.intercept + form.slope * start * (form.link == "logistic")),
        edges=tuple(plain(edge - start) for edge in form.edges),
    )


def _cut_bins(field: Field, worth: Worth) -> Iterator[Bin]:
    """From the lowest values up, with a new bin wherever the points change."""
    points = Decimal(0)
    steps: dict[tuple[float, bool], tuple[Condition, Decimal]] = {}
    for condition, weight in worth:
        holds_below = condition.op in ("<=", "<", "not in")
        points += weight * holds_below
        if condition.cut is not None:
            above = condition.negated() if holds_below else condition
            key = float(condition.cut), above.op == ">"
            first, change = steps.get(key, (replace(above, missing=False), Decimal(0)))
            steps[key] = first, change + (-weight if holds_below else weight)
    low: tuple[Condition, ...] = ()
    for above, change in (steps[key] for key in sorted(steps) if steps[key][1]):
        yield Bin((*low, replace(above.negated(), missing=False)), points)
        low, points = (above,), points + change
    yield Bin(low, points)


def _text_bins(field: Field, worth: Worth) -> Iterator[Bin]:
    """Runs of an ordered column, or else sets by their points; then all other categories."""
    other = sum((points for condition, points in worth if condition.op == "not in"), Decimal(0))
    names = {text_key(name, field.exact_case): name for name in field.order}
    points = dict.fromkeys(names, other)
    for condition, weight in worth:
        for name in condition.categories:
            names.setdefault(key := text_key(name, field.exact_case), name)
            points[key] = points.get(key, other) + (weight if condition.op == "in" else -weight)
    keys = list(names)
    ranked, rest = keys[: len(field.order)], keys[len(field.order) :]
    rest = sorted((key for key in rest if points[key] != other), key=lambda k: (points[k], k))
    while ranked and points[ranked[-1]] == other:
        ranked.pop()
    for part in (ranked, rest):
        for given, run in groupby(part, points.__getitem__):
            yield Bin(
                (Condition(field.name, "in", None, tuple(map(names.__getitem__, run))),), given
            )
    named = tuple(names[key] for key in (*ranked, *rest))
    yield Bin((Condition(field.name, "not in", None, named),), other)
