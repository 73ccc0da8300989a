"""Write the small tables that the README and the docs use into the current folder.

tumours.csv is the Wisconsin Diagnostic Breast Cancer table (Wolberg, Street and Mangasarian) as
scikit-learn ships it. The others are generated here, and describe nobody.
"""

import csv
import json
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer

RULES = """\
# A lender's rule of thumb.
if checking = "overdrawn" and months > 22.5: yes
elif income <= 21340: yes
elif region = "north" and amount > 14250: yes
else: no
"""


def write(name: str, **columns: object) -> None:
    with Path(name).open("w", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(zip(*(np.asarray(c).tolist() for c in columns.values()), strict=True))


def tumours() -> None:
    table = load_breast_cancer()
    names = [name.replace(" ", "_") for name in table.feature_names]
    columns = dict(zip(names, table.data.T, strict=True))
    write("tumours.csv", **columns, diagnosis=table.target_names[table.target])


def loans(rng: np.random.Generator, rows: int = 4000) -> None:
    income = np.round(rng.lognormal(10.6, 0.5, rows), -1).astype(int)
    months = rng.choice([6, 12, 18, 24, 36, 48, 60], rows)
    checking = rng.choice(["none", "overdrawn", "low", "high"], rows)
    strained = (checking == "overdrawn") & (months > 18) | (checking == "low") & (months > 36)
    risk = np.where(strained | (income < 21_000), 0.88, 0.04)
    write(
        "loans.csv",
        income=np.where(rng.random(rows) < 0.03, "", income.astype(str)),
        months=months,
        amount=np.round(rng.lognormal(8.5, 0.7, rows), -1).astype(int),
        checking=checking,
        purpose=rng.choice(["car", "home", "school", "business"], rows),
        region=rng.choice(["north", "south", "east", "west"], rows),
        customer=[f"c{number:04}" for number in rng.integers(1500, size=rows)],
        default=np.where(rng.random(rows) < risk, "yes", "no"),
    )


def houses(rng: np.random.Generator, rows: int = 2000) -> None:
    area, age = rng.integers(30, 220, rows), rng.integers(0, 90, rows)
    district = rng.choice(["centre", "harbour", "hills"], rows)
    price = 60 + 2.5 * area - 0.8 * age + 90 * (district == "centre") + rng.normal(0, 25, rows)
    rooms = np.maximum(np.round(area / 30 + rng.normal(0, 0.6, rows)), 1).astype(int)
    price = np.clip(np.round(price), 0, 1000).astype(int)
    write("houses.csv", area=area, rooms=rooms, age=age, district=district, price=price)


def checks(rng: np.random.Generator, rows: int = 2000) -> None:
    site = rng.choice(["Leeds", "Lyon", "Lund"], rows, p=[0.5, 0.35, 0.15])
    faulty = rng.random(rows) < 0.2
    wrong = rng.random(rows) < np.where(site == "Lund", 0.04, 0.008)
    truth, guess = (np.where(flags, "faulty", "sound") for flags in (faulty, faulty ^ wrong))
    write("checks.csv", truth=truth, guess=guess, site=site, batch=rng.integers(200, size=rows))


def scores(rng: np.random.Generator, items: int = 600) -> None:
    skills = {"alder": 1.5, "birch": 1.4, "cedar": 1.2, "elm": 0.7, "fir": 0.6, "hazel": -0.3}
    hardness = rng.normal(0, 1.5, items)
    solved = {name: skill + rng.normal(0, 0.7, items) > hardness for name, skill in skills.items()}
    ids = [f"q{number:03}" for number in range(items)]
    write("scores.csv", item=ids, **{name: flags.astype(int) for name, flags in solved.items()})


def patients(rng: np.random.Generator, rows: int = 3000) -> None:
    age, nodes = rng.integers(25, 85, rows), rng.geometric(0.3, rows) - 1
    grade, receptor = rng.integers(3, size=rows), np.round(rng.lognormal(4, 1.2, rows))
    untested = rng.random(rows) < 0.08
    odds = 0.8 * np.log1p(nodes) + 0.55 * grade - 0.5 * np.log1p(receptor) * ~untested
    odds += -1.5 * untested - 1.1
    write(
        "patients.csv",
        age=age,
        nodes=nodes,
        grade=np.take(["low", "middle", "high"], grade),
        receptor=np.where(untested, "", receptor.astype(int).astype(str)),
        clinic=rng.choice(["north", "south", "east"], rows),
        relapse=np.where(rng.logistic(size=rows) < odds, "yes", "no"),
    )
    order = {"categories": ["low", "middle", "high"], "ordered": True}
    Path("patients.schema.json").write_text(json.dumps({"columns": {"grade": order}}))


def screening(rng: np.random.Generator, rows: int = 3000) -> None:
    """Another model's risks."""
    log_odds = rng.normal(-2.8, 1.7, rows)
    risk = 1 / (1 + np.exp(-log_odds))
    ill = np.where(rng.random(rows) < risk, "yes", "no")
    write("screening.csv", risk=np.round(risk, 4), ill=ill)


def applicants(rng: np.random.Generator, rows: int = 6000) -> None:
    """Loans and their outcomes. A year later, debts are higher and defaults more common."""
    for name, strain in (("applicants.csv", 0.0), ("applicants-later.csv", 1.0)):
        debt = np.round(rng.beta(2 + strain, 5, rows), 2)
        arrears, years = rng.poisson(0.4, rows), rng.geometric(0.15, rows) - 1
        owns = rng.random(rows) < 0.4
        odds = 3.5 * debt + 0.7 * arrears - 0.5 * np.log1p(years) - 0.6 * owns - 2.8 + 0.5 * strain
        write(
            name,
            debt_ratio=debt,
            arrears=arrears,
            years_employed=years,
            home=np.where(owns, "owner", "tenant"),
            sex=rng.choice(["female", "male"], rows),
            default=np.where(rng.logistic(size=rows) < odds, "yes", "no"),
        )


def main() -> None:
    tumours()
    for seed, table in enumerate((loans, houses, checks, scores, patients, screening, applicants)):
        table(np.random.default_rng(seed))
    Path("rules.txt").write_text(RULES)


if __name__ == "__main__":
    main()
