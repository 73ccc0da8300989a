"""A source whose true risks are known, with ties among the scores."""

import numpy as np


def scored(seed, count=600, shift=0.0):
    """`risk` is the true risk, unless `shift` lowers the log odds that it gives the positives."""
    rng = np.random.default_rng(seed)
    age, marker = rng.integers(20, 90, count), rng.normal(size=count).round(3)
    log_odds = (age - 68) / 10 + marker
    ill = rng.random(count) < 1 / (1 + np.exp(-log_odds))
    risk = (1 / (1 + np.exp(shift * ill - log_odds))).round(3)
    return {
        "age": age,
        "marker": marker,
        "risk": risk,
        "rank": (10 * risk).round(1) - 3,
        "guess": np.where(risk > 0.5, "yes", "no"),
        "site": rng.choice(["Leeds", "Lund"], count),
        "w": rng.choice([1.0, 2.0, 4.0], count),
        "pair": np.arange(count) // 2,
        "years": (age + 3 * marker).round(1),
        "ill": np.where(ill, "yes", "no"),
    }


def taken(table, rows):
    return {name: values[rows] for name, values in table.items()}


def stacked(*tables):
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
