"""A simpler model with a lower ceiling: rounder numbers and fewer conditions.

The search is a heuristic that looks at the counted rows. That is free: the spelled code bounds
every model at once, however it was found (`occam-binomial`).
"""

import math
from collections.abc import Iterator
from decimal import Context, Decimal
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from certlearn.data.columns import Column
from certlearn.families.hull import Point, walk_hull
from certlearn.families.simplify.evaluator import MAX_TERMS, Evaluator
from certlearn.models.condition import Condition
from certlearn.models.decimals import decimal_of, plain, shortest_cut
from certlearn.models.forms import (
    Branch,
    Form,
    Leaf,
    Node,
    Score,
    Sum,
    Term,
    all_hold,
    failures,
    merged,
    score_values,
    size,
)
from certlearn.models.text.printing import adds_whole_points
from certlearn.support.arrays import Floats, Mask

_SOLVES = 8
_PASSES = 4
_ALMOST_FREE = 1e-6  # In errors a bit: only changes that add no error are then worth making.
_MOST_CATEGORIES = 30
_LEAST_BRANCH_BITS = 7  # No branch costs less than this over a leaf: its shape, test and labels.


def simplified(form: Form, evaluator: Evaluator) -> Form:
    """The variant of `form` with the lowest estimated ceiling. It is never made a constant."""
    if isinstance(form, Sum):
        return _simplified_sum(form, evaluator) if size(form) <= MAX_TERMS else form

    def point(node: Form) -> Point[Form]:
        return Point(node, evaluator.errors(node), evaluator.bits(node), optimal=False)

    def solve(per_bit: float) -> Point[Form]:
        everyone = np.ones(evaluator.data.count, bool)
        return point(merged(_Pruner(evaluator, per_bit).best(form, everyone).node))

    walked = walk_hull(solve, solve(evaluator.data.count * 1e3), evaluator.ceiling, _SOLVES).points
    points = [point(form), *(p for p in (solve(_ALMOST_FREE), *walked) if size(p.model))]
    return min(points, key=lambda p: evaluator.ceiling(p.errors, p.bits)).model


def without_term(score: Score, place: int, evaluator: Evaluator) -> Score:
    """A score less one term, whose mean moves into the intercept."""
    alone = Score(Decimal(0), score.terms[place : place + 1])
    with np.errstate(all="ignore"):
        mean = float(np.mean(score_values(alone, evaluator.columns, evaluator.data.count)))
    intercept = float(score.intercept) + (round(mean) if adds_whole_points(score) else mean)
    digits = None if adds_whole_points(score) else max(len(score.intercept.as_tuple().digits), 3)
    moved = decimal_of(intercept, digits) if abs(intercept) < 1e300 else score.intercept
    return Score(moved, score.terms[:place] + score.terms[place + 1 :], score.label)


def with_score(form: Sum, place: int, score: Score) -> Sum:
    return replace(form, scores=(*form.scores[:place], score, *form.scores[place + 1 :]))


class _Pruned(NamedTuple):
    """`wrong` says where the node would err on every row, not only on those that reach it."""

    node: Node
    bits: float
    wrong: Mask


class _Pruner:
    """One bottom-up sweep that lowers errors + `per_bit` × bits."""

    def __init__(self, evaluator: Evaluator, per_bit: float) -> None:
        self._evaluator, self._per_bit = evaluator, per_bit

    def best(self, node: Node, reached: Mask) -> _Pruned:
        evaluator = self._evaluator
        data, rows = evaluator.data, np.flatnonzero(reached)
        weights, labels = evaluator.weights[rows], data.schema.labels
        commonest = Leaf(labels[np.bincount(data.target.values[rows], weights, 1).argmax()])
        leaves = [node, commonest] if isinstance(node, Leaf) else [commonest]
        options = [
            _Pruned(leaf, 1 + math.log2(len(labels)), evaluator.wrong(leaf)) for leaf in leaves
        ]
        leaf_errors = weights[options[-1].wrong[rows]].sum()
        if isinstance(node, Branch) and leaf_errors > self._per_bit * _LEAST_BRANCH_BITS:
            holds = all_hold(node.when, evaluator.columns)
            then = self.best(node.then, reached & holds)
            otherwise = self.best(node.otherwise, reached & ~holds)
            harm = weights * (then.wrong[rows].astype(float) - otherwise.wrong[rows])
            columns = {c.column: evaluator.columns[c.column].take(rows) for c in node.when}
            when = self._best_when(node.when, columns, harm)
            branch = _Pruned(
                Branch(when, then.node, otherwise.node),
                1 + sum(map(evaluator.condition_bits, when)) + then.bits + otherwise.bits,
                np.where(all_hold(when, evaluator.columns), then.wrong, otherwise.wrong),
            )
            options += [then, otherwise, branch]
        return min(options, key=lambda o: weights[o.wrong[rows]].sum() + self._per_bit * o.bits)

    def _best_when(
        self, when: tuple[Condition, ...], columns: dict[str, Column], harm: Floats
    ) -> tuple[Condition, ...]:
        """Keep, change or drop each condition in turn. `harm` is the cost of taking a row."""
        kept: list[Condition] = []
        others_failing = failures(when, columns)
        for left, condition in zip(reversed(range(len(when))), when, strict=True):
            others_failing -= ~condition.holds(columns)
            stake = harm * (others_failing == 0)
            costs = {
                variant: stake[variant.holds(columns)].sum()
                + self._per_bit * self._evaluator.condition_bits(variant)
                for variant in _variants(condition, columns[condition.column])
            }
            best = min(costs, key=costs.__getitem__)
            if not (kept or left) or costs[best] < stake.sum():
                kept.append(best)
                others_failing += ~best.holds(columns)
        return tuple(dict.fromkeys(kept))


def _variants(condition: Condition, column: Column) -> list[Condition]:
    """The condition itself, then cheaper ways to say nearly the same."""
    if condition.asks_if_missing:
        return [condition]
    found = [condition]
    if condition.cut is not None:
        is_below = condition.op.startswith("<")
        holds = replace(condition, missing=False).holds({column.name: column})
        below = holds if is_below else ~holds & ~column.missing
        above = ~below & ~column.missing
        cuts = [condition.cut, *_rounder(condition.cut)]
        if below.any() and above.any():
            low, high = column.values[below].max(), column.values[above].min()
            cuts.insert(0, shortest_cut(float(low), float(high)))
        found += [replace(condition, op="<=" if is_below else ">", cut=cut) for cut in cuts]
    elif 1 < len(listed := condition.categories) <= _MOST_CATEGORIES and not column.order:
        fewer = (listed[:place] + listed[place + 1 :] for place in range(len(listed)))
        found += [replace(condition, categories=categories) for categories in fewer]
    return list(dict.fromkeys([*found, *(replace(c, missing=not c.missing) for c in found)]))


def _rounder(number: Decimal) -> Iterator[Decimal]:
    """The neighbours on either side that have up to four digits, and no more than it has."""
    length = len("".join(map(str, number.as_tuple().digits)).rstrip("0"))
    for context in map(Context, range(1, min(length, 4) + 1)):
        for near in (context.next_minus(number), context.next_plus(number)):
            if math.isfinite(float(near)):
                yield plain(near)


def _simplified_sum(form: Sum, evaluator: Evaluator) -> Sum:
    """Change one term at a time, for as long as that lowers the ceiling."""

    def ceiling(variant: Sum) -> float:
        return evaluator.ceiling(evaluator.errors(variant), evaluator.bits(variant))

    for _ in range(_PASSES):
        before = form
        for index in range(len(form.scores)):
            for place in [*reversed(range(len(form.scores[index].terms))), None]:
                scores = _score_variants(form.scores[index], place, evaluator)
                variants = dict.fromkeys([form, *(with_score(form, index, s) for s in scores)])
                form = min((v for v in variants if v is form or size(v)), key=ceiling)
        if form == before:
            break
    return form


def _score_variants(score: Score, place: int | None, evaluator: Evaluator) -> Iterator[Score]:
    """Changes to the term at `place`, or for None to the intercept."""
    if place is None:
        steps = (-1, 1) if adds_whole_points(score) else ()
        intercepts = [*_rounder(score.intercept), *(score.intercept + step for step in steps)]
        yield from (replace(score, intercept=intercept) for intercept in intercepts)
        return
    term = score.terms[place]
    terms: list[Term] = [replace(term, weight=weight) for weight in _rounder(term.weight)]
    if term.when is not None:
        column = evaluator.columns[term.when.column]
        terms += [replace(term, when=when) for when in _variants(term.when, column)]
    else:
        terms += [replace(term, fill=fill) for fill in (Decimal(0), *_rounder(term.fill))]
    yield without_term(score, place, evaluator)
    for other in terms:
        yield replace(score, terms=(*score.terms[:place], other, *score.terms[place + 1 :]))
