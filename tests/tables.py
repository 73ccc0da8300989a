"""Small typed tables for tests, built without the readers."""

import numpy as np

from certlearn.data.columns import Column, Dataset, Field, Schema


def column(name, values):
    """A number column (NaN is missing) or, if any value is a string, a text column (None)."""
    if not any(isinstance(value, str) for value in values):
        return Column(name, "number", np.array(values, float))
    categories = tuple(sorted({str(value) for value in values if value is not None}))
    codes = [-1 if value is None else categories.index(value) for value in values]
    return Column(name, "text", np.array(codes, np.int32), categories)


def dataset(features, labels, *, range=None, groups=None):
    """`features` is a dict of columns, or a 2-D array whose columns are named x0, x1, ..."""
    if not isinstance(features, dict):
        features = {f"x{index}": values for index, values in enumerate(np.asarray(features).T)}
    columns = tuple(column(name, values) for name, values in features.items())
    target = column("y", labels if range else [str(label) for label in labels])
    fields = [Field(c.name, c.kind) for c in columns]
    if groups is not None:
        fields.append(Field("group", "dropped"))
        numbers = {}
        groups = np.array([numbers.setdefault(group, len(numbers)) for group in groups])
    schema = Schema(
        tuple(fields),
        Field("y", target.kind),
        target.categories,
        range=range,
        group=None if groups is None else "group",
    )
    return Dataset(schema, columns, target, groups)


def planted_with_missing(seed):
    """Columns and labels that a tree of depth 3 gets right by letting missing values pass."""
    rng = np.random.default_rng(seed)
    rows, missing = rng.integers(1500, 4000), rng.integers(5, 60)
    x, cut = rng.random(rows), rng.uniform(0.15, 0.85)
    a, b, c, d = rng.integers(0, 2, (rows, 4)).T
    x[:missing] = np.nan
    return {"x": x, "a": a, "b": b, "c": c, "d": d}, np.where(x > cut, 2 + (c ^ d), a ^ b)
