"""The tables of the pinned files. Their cells come from SHA-256, so no library can change them."""

import hashlib
from pathlib import Path

import numpy as np
import polars as pl

SPARE = [f"spare{place}" for place in range(40)]
"""Columns that make large.csv pass the size at which `verify` counts with vectorised code."""
FEATURES = ["age", "dose", "region", "seen"]
OTHERS = ["sick", "grade", "cost", "site", "guess", "loss"]
RULES = 'if age > 55 and dose > 3:  yes\nelse if region = "east":  yes\nelse:  no\n'


def patient(number):
    draw = hashlib.sha256(str(number).encode()).digest()
    age, dose = 20 + draw[0] % 60, draw[1] % 100 / 10
    region = ("north", "south", "east", "west")[draw[2] % 4]
    ill = (age > 55 and dose > 3) or region == "east"
    return {
        "age": age,
        "dose": None if draw[3] < 12 else dose,
        "region": region,
        "seen": f"2020-{1 + draw[4] % 12:02}-{1 + draw[5] % 28:02}",
        "sick": "yes" if ill != (draw[6] < 15) else "no",
        "grade": "abc"[(age - 20) // 20 if draw[7] > 15 else draw[8] % 3],
        "cost": age + 20 * (region == "east") + draw[9] % 50 / 10,
        "site": f"s{draw[10] % 120}",
        "guess": "yes" if ill else "no",
        "loss": draw[11] % 40 / 100,
    }


def patients(rows):
    return pl.DataFrame([patient(number) for number in range(rows)])


def points(rows=40):
    """Points in the unit square, and whether each is right of 0.4."""
    draws = [hashlib.sha256(f"point {number}".encode()).digest() for number in range(rows)]
    x = np.array([[draw[0] / 256, draw[1] / 256] for draw in draws])
    return x, (x[:, 0] > 0.4).astype(int)


def write_tables(folder: Path):
    small = patients(300)
    small.write_csv(folder / "small.csv")
    large = patients(4200).with_columns(**dict.fromkeys(SPARE, 0))
    large.write_csv(folder / "large.csv")
    large.tail(300).drop(SPARE).write_csv(folder / "later.csv")
    small.with_columns(sick=small["sick"].reverse()).write_csv(folder / "altered.csv")
    small.with_columns(prediction=1, rule=2).write_csv(folder / "clash.csv")
    small.select(
        item=pl.format("q{}", pl.int_range(pl.len())),
        site="site",
        ash=(pl.col("sick") == pl.col("guess")).cast(int),
        elm=(pl.col("age") > 35).cast(int),
        oak=(pl.col("age") > 37).cast(int),
    ).write_csv(folder / "scores.csv")
    (folder / "rules.txt").write_text(RULES)
