"""Brute force over boxes, rule lists and points cards, sharing no search code with the package."""

from decimal import Decimal
from itertools import combinations, pairwise, product

import numpy as np

from certlearn.models.condition import Condition
from certlearn.models.decimals import shortest_cut
from certlearn.models.forms import Branch, Leaf, Score, Sum, Term, size


def every_condition(data):
    """Each cut, set of categories and test for a missing value, both ways round."""
    for column in data.columns:
        yield Condition.is_missing(column.name)
        yield Condition.is_missing(column.name).negated()
        held = np.unique(column.values[~column.missing])
        for missing in (False, True) if column.missing.any() else (False,):
            if column.kind == "text":
                names = [column.categories[code] for code in held]
                sets = [s for n in range(len(names)) for s in combinations(names, n + 1)]
                for op, members in product(("in", "not in"), sets):
                    yield Condition(column.name, op, None, members, missing)
            else:
                for op, (low, high) in product(("<=", ">"), pairwise(held.tolist())):
                    yield Condition(column.name, op, shortest_cut(low, high), (), missing)


class Oracle:
    """The least errors + λ·bits, by trying every model."""

    def __init__(self, family, problem, price):
        self.family, self.problem, self.price = family, problem, price
        data = problem.data
        self.labels = data.schema.labels
        self.holds = {c: c.holds(data.by_name) for c in every_condition(data)}
        self.weights = np.eye(len(self.labels))[data.target.values] * problem.row_weights[:, None]
        self.best = np.inf
        self._offer(problem.errors(problem.constant()), problem.constant())

    def _offer(self, errors, form):
        if errors + self._least_charge(size(form)) < self.best:
            charge = self.price and self.price.per_bit * self.price.code.bits(self.family, form)
            self.best = min(self.best, errors + (charge or 0))

    def _least_charge(self, conditions):
        """No model takes under 3 bits, nor any condition under 6 more."""
        return self.price.per_bit * (3 + 6 * conditions) if self.price else 0

    def _answer(self, rows, label=None):
        totals = rows @ self.weights
        index = totals.argmax() if label is None else self.labels.index(label)
        return totals.sum() - totals[index], Leaf(self.labels[index])

    def _lists(self, rows, room, rules, inside):
        errors, leaf = self._answer(rows)
        yield errors, leaf
        for length in range(1, room + 1) if rules else ():
            for when in combinations(self.holds, length):
                taken = rows & np.logical_and.reduce([self.holds[c] for c in when])
                errors, leaf = self._answer(taken, inside)
                for more, rest in self._lists(rows & ~taken, room - length, rules - 1, inside):
                    yield errors + more, Branch(when, leaf, rest)

    def best_list(self, rules, inside=None):
        rows = np.ones(self.problem.data.count, bool)
        for errors, form in self._lists(rows, self.problem.max_conditions, rules, inside):
            self._offer(errors, form)
        return self.best

    def best_card(self, most_points):
        """Two labels, either way round, and every intercept that a card may have."""
        choices = [points for points in range(-most_points, most_points + 1) if points]
        for length in range(1, self.problem.max_conditions + 1):
            points = np.array(list(product(choices, repeat=length)))
            reach = np.abs(points).sum(axis=1)
            intercepts = np.arange(-reach.max(), reach.max() + 1)
            for when in combinations(self.holds, length):
                totals = points @ np.array([self.holds[c] for c in when])
                above = totals[:, None, :] + intercepts[:, None] > 0
                for label in (0, 1):
                    errors = above @ self.weights[:, 1 - label] + ~above @ self.weights[:, label]
                    errors[np.abs(intercepts) > reach[:, None]] = np.inf
                    self._offer_cards(errors, when, points, intercepts, label)
        return self.best

    def _offer_cards(self, errors, when, points, intercepts, label):
        least = errors.min(axis=1) + self._least_charge(len(when))
        seen = set()  # A card's bits do not depend on its signs or its intercept.
        for index in np.argsort(least):
            if least[index] >= self.best:
                return
            if (sizes := tuple(sorted(np.abs(points[index])))) not in seen:
                seen.add(sizes)
                pairs = zip(points[index].tolist(), when, strict=True)
                terms = tuple(Term(Decimal(p), when=c) for p, c in pairs)
                intercept = Decimal(int(intercepts[errors[index].argmin()]))
                card = Sum((Score(intercept, terms, self.labels[label]),), self.labels[1 - label])
                self._offer(errors[index].min(), card)
