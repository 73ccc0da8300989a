"""Finding the model with the least bound through a few searches for errors + λ·bits (`hull`).

A score that rises with errors and with bits, and is quasi-concave, is least at a vertex of the
lower convex hull of the models' (errors, bits). Each vertex minimises errors + λ·bits for some λ.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

Member = TypeVar("Member", covariant=True)
Criterion = Callable[[float, float], float]

_MOST_BITS = 2.0**40


@dataclass(frozen=True, slots=True)
class Point(Generic[Member]):
    """A model, its summed loss (never negative) and its length.

    `optimal` says that the search which returned it proved it the cheapest at its λ.
    """

    model: Member
    errors: float
    bits: float
    optimal: bool = True

    def cost(self, per_bit: float) -> float:
        return self.errors + per_bit * self.bits


@dataclass(frozen=True, slots=True)
class Hull(Generic[Member]):
    """The points visited, shortest first, and the best. If `proven`, no model scores less."""

    points: tuple[Point[Member], ...]
    best: Point[Member]
    proven: bool
    solves: int


@dataclass(frozen=True, slots=True)
class _Vertex:
    """A point, and the λ at which nothing is cheaper (infinite for the fewest bits)."""

    errors: float
    bits: float
    per_bit: float


_HullEdge = tuple[_Vertex, _Vertex | None]
"""Neighbouring vertices, the shorter first. None is the unexplored end, towards no errors."""


def walk_hull(
    solve: Callable[[float], Point[Member]],
    simplest: Point[Member],
    score: Criterion,
    max_solves: int = 64,
) -> Hull[Member]:
    """Minimise `score(errors, bits)`, given `solve(λ)` and a model with the fewest bits.

    The most promising gap between known vertices is searched first, so a low `max_solves` still
    ends near the best. Small values of λ, which make the hardest searches, are asked for only if
    a model that long could win. An inexact solve loses the proof, and nothing else.
    """
    points = {(simplest.bits, simplest.errors): simplest}
    best, least = simplest, score(simplest.errors, simplest.bits)
    gaps: list[tuple[float, _HullEdge]] = []
    exact, solves = simplest.optimal, 0

    def add(short: _Vertex, long: _Vertex | None) -> None:
        if short.errors > (long.errors if long else 0) and (not long or long.bits > short.bits):
            gaps.append((score(*_apex(short, long)), (short, long)))

    add(_Vertex(simplest.errors, simplest.bits, math.inf), None)
    while (gaps := [gap for gap in gaps if gap[0] < least]) and solves < max_solves:
        gaps.sort(key=lambda gap: gap[0])
        short, long = gaps.pop(0)[1]
        errors, bits = (long.errors, long.bits) if long else (0, _too_long(short, score, least))
        per_bit = (short.errors - errors) / (bits - short.bits)
        point = solve(per_bit)
        exact, solves = exact and point.optimal, solves + 1
        if (point.bits, point.errors) in points:
            continue
        points[point.bits, point.errors] = point
        value = score(point.errors, point.bits)
        if (value, point.bits) < (least, best.bits):
            best, least = point, value
        if point.cost(per_bit) < short.errors + per_bit * short.bits:
            vertex = _Vertex(point.errors, point.bits, per_bit)
            add(short, vertex)
            add(vertex, long)
    return Hull(tuple(points[key] for key in sorted(points)), best, exact and not gaps, solves)


def _apex(short: _Vertex, long: _Vertex | None) -> tuple[int, float]:
    """Where the two supporting lines meet. Nothing in the gap beats both this and its ends.

    Errors are rounded down, as a score may be defined for whole counts only.
    """
    errors, bits, per_bit = (long.errors, long.bits, long.per_bit) if long else (0, math.inf, 0)
    if short.per_bit <= per_bit:  # The lines do not meet inside the gap; take its corner.
        return math.floor(errors), short.bits
    slack = short.errors - errors - (per_bit * (bits - short.bits) if per_bit else 0)
    meet = min(short.bits + max(slack, 0) / (short.per_bit - per_bit), bits)
    return math.floor(errors + (per_bit * (bits - meet) if per_bit else 0)), meet


def _too_long(short: _Vertex, score: Criterion, least: float) -> float:
    """A length, above that of `short`, at which even a model with no errors cannot win."""
    low, high = 0.0, 1.0
    while score(0, short.bits + high) < least:
        low, high = high, 2 * high
        if high > _MOST_BITS:
            return math.inf
    for _ in range(6):
        middle = (low + high) / 2
        low, high = (middle, high) if score(0, short.bits + middle) < least else (low, middle)
    return short.bits + high
