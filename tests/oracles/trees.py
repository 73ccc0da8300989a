"""The best tree by trying every condition at every node. It shares nothing with the search."""

from decimal import Decimal
from functools import cache

import numpy as np

from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Leaf
from certlearn.models.spelling import number_mass

# Tables that are searched with a price hold halves from -12 to 120, so each gap has one of these.
SHORT_DECIMALS = [Decimal(tenths) / 10 for tenths in range(-130, 131)] + [
    Decimal(whole) for whole in range(14, 131)
]
_DECIMALS_BY_BITS = sorted(SHORT_DECIMALS, key=number_mass, reverse=True)


def all_conditions(data, cuts=None):
    """Each kind of condition, with the given cuts or else one at every value."""
    for column in data.columns:
        yield Condition.is_missing(column.name)
        for missing in (False, True):
            if column.kind == "text":
                for category in column.categories:
                    yield Condition(column.name, "in", categories=(category,), missing=missing)
            else:
                for cut in cuts or map(Decimal, np.unique(column.values[~column.missing])):
                    yield Condition(column.name, "<=", cut, missing=missing)


def _row_set(mask):
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def least_cost(problem, priced_conditions):
    """The least weighted errors plus prices of splits. `max_conditions` is ignored."""
    data, weights, columns = problem.data, problem.row_weights, problem.data.by_name
    prices = {}
    for condition, price in priced_conditions:
        rows = _row_set(condition.holds(columns))
        prices[rows] = min(price, prices.get(rows, price))
    classes = [
        [
            (int(weight), _row_set((data.target.values == label) & (weights == weight)))
            for weight in np.unique(weights)
        ]
        for label in range(len(data.schema.labels))
    ]

    @cache
    def best(rows, depth):
        if depth == 0:
            totals = [sum(w * (rows & members).bit_count() for w, members in c) for c in classes]
            return sum(totals) - max(totals)
        splits = (
            price + best(rows & holds, depth - 1) + best(rows & ~holds, depth - 1)
            for holds, price in prices.items()
            if rows & holds not in (0, rows)
        )
        return min([best(rows, 0), *splits])

    return best((1 << data.count) - 1, problem.max_depth)


def least_errors(problem, split_penalty=0):
    return least_cost(problem, ((c, split_penalty) for c in all_conditions(problem.data)))


def least_priced_cost(problem, price):
    """The least errors + λ·bits, over trees whose cuts are `SHORT_DECIMALS`."""
    code, leaf = price.code, Leaf(problem.data.schema.labels[0])
    cheapest = {}  # Of the cuts that mean the same on these rows.
    for condition in all_conditions(problem.data, _DECIMALS_BY_BITS):
        holds = condition.holds(problem.data.by_name).tobytes()
        kind = condition.column, condition.missing, condition.categories, condition.cut is None
        cheapest.setdefault((kind, holds), condition)
    leaf_bits = code.bits("tree", leaf)
    added = (
        (c, price.per_bit * (code.bits("tree", Branch((c,), leaf, leaf)) - leaf_bits))
        for c in cheapest.values()
    )
    return least_cost(problem, added) + price.per_bit * leaf_bits


def least_errors_of_stump(X, y, weights):
    """Of one cut at most, by running sums. Quick enough for tables that fill many blocks."""
    by_class = np.eye(y.max(initial=0) + 1, dtype=np.int64)[y] * weights[:, None]
    totals = by_class.sum(axis=0)
    right = totals.max()
    for column in X.T:
        order = np.argsort(column)
        before = by_class[order].cumsum(axis=0)[:-1][np.diff(column[order]) > 0]
        right = (before.max(axis=1) + (totals - before).max(axis=1)).max(initial=right)
    return totals.sum() - right


def random_table(rng, *, most_rows=24, columns=None):
    """Columns and labels with ties, missing values, categories and labels that follow a column."""
    rows = int(rng.integers(1, most_rows + 1))
    features = {}
    for index in range(columns or int(rng.integers(1, 4))):
        codes = rng.integers(0, rng.choice([2, 3, 5, 12]), rows)
        missing = rng.random(rows) < rng.choice([0, 0, 0.25])
        if rng.random() < 0.3:
            values = [
                None if m else "abcdefghijkl"[c] * (1 + c % 2)
                for c, m in zip(codes, missing, strict=True)
            ]
        else:
            scale = np.sort(rng.choice(np.r_[-24:25, 26:241:18], 12, replace=False)) / 2
            values = np.where(missing, np.nan, scale[codes])
        features[f"x{index}"] = values
    classes = int(rng.choice([1, 2, 2, 2, 3, 5]))
    noisy = rng.random(rows) < rng.choice([0.2, 1])
    return features, np.where(noisy, rng.integers(0, classes, rows), codes // 2 % classes)


def random_weights(rng, rows):
    """None, or weights with zeros among them that need 16-, 32- or 64-bit lanes."""
    heaviest = rng.choice([0, 0, 1, 3, 10**4, 10**9])
    return rng.choice([0, 1, heaviest // 2 + 1, heaviest], rows) if heaviest else None
