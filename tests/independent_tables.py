"""Generated tables that are free of every risk that a note points to, and the notes that fire."""

from collections import Counter

import numpy as np

from certlearn.data.columns import Profile
from certlearn.data.profiles import Surprises, measured
from certlearn.data.reading import read_rows

NOTES = {
    "id column": "look like ids",
    "repeated id": "Ids repeat",
    "special code": "lies far from",
    "copy of the target": "can be read off",
    "duplicates": "exact duplicates",
    "sorted": "sorted by",
    "drift": "drifts",
}
FAR = "far value in later rows"
SHAPES = {
    "measure": lambda z, rng: z,
    "rounded": lambda z, rng: (25 + 4 * z).round(1),
    "age": lambda z, rng: (50 + 15 * z).clip(18, 90).round(),
    "score": lambda z, rng: (75 + 20 * z).clip(0, 100).round(),
    "percentile": lambda z, rng: (70 + 25 * z).clip(1, 99).round(),
    "income": lambda z, rng: np.exp(10 + 0.7 * z).round(-2),
    "claim": lambda z, rng: np.where(z > 0.5, np.exp(6 + z).round(2), 0),
    "count": lambda z, rng: rng.poisson(np.exp(z / 2)),
    "change": lambda z, rng: (2 * z).round(),
    "rating": lambda z, rng: (3 + z).clip(1, 5).round(),
    "flag": lambda z, rng: (z > 1).astype(int),
    "grade": lambda z, rng: np.array(list("ABCD"))[np.digitize(z, [-1, 0, 1])],
    "town": lambda z, rng: np.char.add("town ", rng.zipf(1.5, len(z)).clip(0, 200).astype(str)),
}


def independent_table(seed):
    """Columns that depend on each other and a target `y`, and its range if it is a quantity."""
    rng = np.random.default_rng(seed)
    rows, tie = int(30 * 100 ** rng.random()), rng.choice([0, 0.5, 0.9, 0.99])
    common = rng.standard_normal(rows)

    def hidden(tie):
        return tie * common + np.sqrt(1 - tie**2) * rng.standard_normal(rows)

    shapes = rng.choice(list(SHAPES), int(1.5 * 10 ** rng.random()))
    table = {f"{name}{at}": SHAPES[name](hidden(tie), rng) for at, name in enumerate(shapes)}
    signal = hidden(min(tie, 0.9))
    if rng.random() < 0.3:
        return table | {"y": (50 + 10 * signal).clip(0, 100).round()}, (0, 100)
    cuts = [[0], [1.3], [-0.5, 0.5]][rng.integers(3)]
    return table | {"y": np.digitize(signal, cuts)}, None


def notes_on(table, target, span=None):
    """The names of the notes that fire, with `FAR` if the last fifth of the rows surprises."""
    data = read_rows(table, target, range=span)
    fired = {name for name, words in NOTES.items() if any(words in n for n in data.notices)}
    cut = data.count * 4 // 5
    numbers = {column.name: Profile() for column in data.columns if column.kind != "text"}
    seen = measured(numbers, [data.take(slice(cut)).columns])
    surprises = Surprises.among(data.take(slice(cut, None)).columns, seen)
    return fired | {FAR for sentence in surprises if "far outside" in sentence}


def false_alarms(count):
    tables = map(independent_table, range(count))
    return Counter(name for table, span in tables for name in notes_on(table, "y", span))
