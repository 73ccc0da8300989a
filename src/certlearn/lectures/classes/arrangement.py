"""Every labelling that halfspaces give a set of points, counted and searched exactly.

A point v splits the space of normals w by the hyperplane w·v = 0, and a labelling is a region of
that arrangement. Points here are distinct, in whole numbers, and need not be in general position.
"""

import math
from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from certlearn.lectures.classes.separation import BigInts, independent_rows
from certlearn.support.arrays import Codes, Ints, Mask

MOST_STEPS = 1_500_000


def within_reach(points: int, rank: int) -> bool:
    """Whether the flats to visit, times the points (and a fixed cost) at each, are few enough."""
    flats = accumulate(math.comb(points, size) for size in range(rank - 1))
    return rank == points or all(count * (points + 60) <= MOST_STEPS for count in flats)


def count_regions(vectors: BigInts) -> int:
    """Add the hyperplanes one by one: each makes as many new regions as the earlier cut it into."""
    vectors = _essential(vectors)
    return 2 ** len(vectors) if len(vectors) == vectors.shape[1] else _count(vectors, 1)


def _count(vectors: BigInts, divisor: int) -> int:
    if not len(vectors):
        return 1
    if vectors.shape[1] == 2:
        slopes = _slopes(vectors[vectors[:, 0] != 0])
        return 2 * (len(set(slopes)) + (len(slopes) < len(vectors)))
    regions = 1
    for place, vector in enumerate(vectors):
        earlier, pivot = _restricted(vectors[:place], vector, divisor)
        if (earlier != 0).any(axis=1).all():  # Else this hyperplane is there already.
            regions += _count(earlier, pivot)
    return regions


class Arrangement:
    """Finds the labelling with the most gain. Built once, it answers each gain vector quickly.

    Every region touches a sector of some plane of normals that vanish on a flat of the points.
    The sectors of each plane are swept in order; the points on its flat are labelled apart.
    """

    def __init__(self, vectors: BigInts) -> None:
        vectors = _essential(vectors)
        self.free = len(vectors) == vectors.shape[1]
        if self.free:
            return
        sweeps = [_sweep(plane) for plane in _planes(vectors, 0, 1)]
        self.start, self.flat, self.order, self.step, self.between = map(
            np.array, zip(*sweeps, strict=True)
        )
        crowded = np.flatnonzero(self.flat.sum(axis=1) > vectors.shape[1] - 2)
        self.crowded = {int(plane): Arrangement(vectors[self.flat[plane]]) for plane in crowded}

    def best(self, gains: Ints) -> Mask:
        """The points to call positive so that the sum of their gains is greatest."""
        if self.free:
            return gains > 0
        on_flat = self.flat & (gains > 0)
        for plane, inner in self.crowded.items():
            on_flat[plane, self.flat[plane]] = inner.best(gains[self.flat[plane]])
        moves = np.cumsum(gains[self.order] * self.step, axis=1) * self.between
        first, flat = self.start @ gains, on_flat @ gains
        opposite = gains.sum() - self.flat @ gains - first
        totals = np.array([first + moves.max(axis=1), opposite - moves.min(axis=1)]) + flat
        turned, plane = np.unravel_index(totals.argmax(), totals.shape)
        stop = moves[plane].argmin() if turned else moves[plane].argmax()
        positive = self.start[plane].copy()
        if self.between[plane, stop]:
            positive[self.order[plane, 1 : stop + 1]] ^= True
        return np.where(self.flat[plane], on_flat[plane], positive ^ bool(turned))


def _essential(vectors: BigInts) -> BigInts:
    """Without the coordinates that the others determine."""
    return vectors[:, independent_rows(vectors[independent_rows(vectors)].T)]


def _restricted(vectors: BigInts, onto: BigInts, divisor: int) -> tuple[BigInts, int]:
    """The vectors as seen by normals that vanish on `onto`: one step of Bareiss elimination."""
    axis = int(np.flatnonzero(onto)[0])
    rest = np.arange(len(onto)) != axis
    reduced = vectors[:, rest] * onto[axis] - np.outer(vectors[:, axis], onto[rest])
    return reduced // divisor, onto[axis]


def _slopes(vectors: BigInts) -> list[int]:
    """−b/a for each (a, b), as whole numbers fine enough to keep every order and every tie."""
    shift = 2 * int(np.abs(vectors[:, 0]).max(initial=0)).bit_length()
    return ((-vectors[:, 1] << shift) // vectors[:, 0]).tolist()


def _planes(vectors: BigInts, first: int, divisor: int) -> Iterator[BigInts]:
    """The points in two coordinates, for each flat once: by its earliest basis."""
    if vectors.shape[1] == 2:
        yield vectors
        return
    off_flat = (vectors != 0).any(axis=1)
    for place in np.flatnonzero(off_flat[first:]) + first:
        reduced, pivot = _restricted(vectors, vectors[place], divisor)
        if (reduced[:place][off_flat[:place]] != 0).any(axis=1).all():
            yield from _planes(reduced, int(place) + 1, pivot)


def _sweep(plane: BigInts) -> tuple[Mask, Mask, Codes, NDArray[np.int8], Mask]:
    """The signs of a·t + b as t rises from −∞.

    Gives the points positive at first, those on the flat, the order in which points flip, each
    flip's direction, and which flips end a tie. Place 0 stands for "no flip yet".
    """
    a, b = plane.T
    start, moving = (a < 0) | ((a == 0) & (b > 0)), np.flatnonzero(a != 0)
    slopes = np.array(_slopes(plane[moving]), object)
    ranked = sorted(range(len(moving)), key=slopes.tolist().__getitem__)
    size, last = len(plane) + 1, len(moving)
    order, step, between = np.zeros(size, np.int32), np.zeros(size, np.int8), np.zeros(size, bool)
    order[1 : last + 1] = moving[ranked]
    step[1 : last + 1] = np.where(start[moving[ranked]], -1, 1)
    between[1:last] = slopes[ranked[1:]] != slopes[ranked[:-1]]
    between[[0, last]] = True
    return start, (a == 0) & (b == 0), order, step, between
