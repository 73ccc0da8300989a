"""How often each note on risk fires on tables that are free of that risk.

    python -m benchmarks.notes [--quick] [--data FOLDER]

The generated tables have independent rows, no id, no special code and no copy of the target. With
`--data FOLDER`, random rows of each real table are tried too. Their order is random, but a real
table may truly hold duplicates or codes, so those notes are listed by table to be looked at.
"""

import argparse
from pathlib import Path

import polars as pl

from certlearn import InputError
from tests.independent_tables import FAR, NOTES, false_alarms, notes_on


def on_real_tables(folder):
    for path in sorted([*folder.glob("*/*.csv*"), *folder.glob("*/*.parquet")]):
        is_text = path.suffix != ".parquet"
        frame = pl.read_csv(path, infer_schema=False) if is_text else pl.read_parquet(path)
        frame = frame.sample(min(frame.height, 3_000), shuffle=True, seed=0)
        span = (-1e12, 1e12) if path.parent.name == "regression" else None
        try:
            fired = notes_on(frame, frame.columns[-1], span)
        except InputError as error:
            fired = {str(error)}
        print(f"| {path.parent.name}/{path.name} | {', '.join(sorted(fired))} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="500 tables, not 3,000")
    parser.add_argument("--data", type=Path, help="a folder of folders of real tables")
    options = parser.parse_args()
    alarms = false_alarms(count := 500 if options.quick else 3_000)
    print(f"| Note | Share of {count:,} independent tables | Target |\n|---|---|---|")
    for name in (*NOTES, FAR):
        print(f"| {name} | {alarms[name] / count:.2%} | at most 1% |")
    if options.data:
        print("\n| Table | Notes |\n|---|---|")
        on_real_tables(options.data)


if __name__ == "__main__":
    main()
