"""The benchmark's tables as arrays. A table is named by its folder and file: `binary/vote`."""

import csv

import numpy as np

CUTS = np.arange(1, 17) / 17
GENERATED = {"generated/wide": (200, 5_000), "generated/long": (1_000_000, 10)}
NOISE = 0.1


def names_in(data, folder):
    """Smallest first."""
    if folder == "generated":
        return list(GENERATED)
    files = sorted((data / folder).glob("*.csv"), key=lambda path: path.stat().st_size)
    return [f"{folder}/{path.stem}" for path in files]


def load(data, table):
    if table in GENERATED:
        return _planted(*GENERATED[table])
    path = data / f"{table}.csv"
    if table.startswith("mixed/"):
        return _as_yes_no_columns(path)
    cells = np.loadtxt(path, delimiter=",", skiprows=1)
    return np.ascontiguousarray(cells[:, :-1]), cells[:, -1].astype(int)


def _planted(rows, columns):
    """Labels from a tree of depth three, of which a share of `NOISE` is flipped."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = (X[:, 3] > 0) & (X[:, 7] > -0.5) | (X[:, 5] > 1)
    return X, (y ^ (rng.random(rows) < NOISE)).astype(int)


def _as_yes_no_columns(path):
    """One column for each category, and for each of up to 16 quantile cuts of a number."""
    with path.open(newline="") as file:
        _, *rows = (row for row in csv.reader(file, skipinitialspace=True) if row)
    *columns, labels = np.array(rows).T
    tests = []
    for column in columns:
        try:
            numbers = np.where(column == "?", "nan", column).astype(float)
        except ValueError:
            tests += [column == category for category in np.unique(column)]
        else:
            tests += [numbers <= cut for cut in np.unique(np.nanquantile(numbers, CUTS))]
    varying = [test for test in tests if test.any() and not test.all()]
    return np.column_stack(varying).astype(float), np.unique(labels, return_inverse=True)[1]


def binned(X, y):
    codes = [np.searchsorted(np.unique(np.quantile(column, CUTS)), column) for column in X.T]
    return np.column_stack(codes).astype(float), y


def tenfold(X, y):
    rng = np.random.default_rng(0)
    rows = rng.integers(0, len(y), 10 * len(y))
    return X[rows] + rng.normal(size=(len(rows), X.shape[1])) * X.std(axis=0) / 1000, y[rows]


def unchanged(X, y):
    return X, y
