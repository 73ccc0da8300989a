"""The query that runs unchanged on SQLite and DuckDB, and reads cells of any type."""

import re
from functools import partial

from certlearn.data.cells.text import MISSING_MARKS, ODD_SPACE, SPACES
from certlearn.tasks.export.plan import Reading
from certlearn.tasks.export.sql import cells
from certlearn.tasks.export.sql.cells import PREVIOUS
from certlearn.tasks.export.sql.literals import string

_SPACES = string(SPACES.replace("\0", ""))


class Portable:
    """Cells may be text that needs tidying. A bad one is an error, which SQLite must be told."""

    def string(self, text: str) -> str:
        return string(text)

    def steps(self, cell: str, reading: Reading) -> list[str]:
        if reading.field.kind == "text":
            return _text_steps(cell, reading)
        text = f"TRIM(CAST({cell} AS TEXT))"
        marks = ", ".join(map(string, ("", *MISSING_MARKS, *cells.marks_of(reading))))
        absent = f"LOWER({text}) IN ({marks})"
        if reading.field.kind == "date":
            return [f"CASE WHEN NOT {absent}\n  THEN {text} END", _days()]
        failure = partial(cells.json_failure, cell=PREVIOUS)
        return [_number(cell, text, absent, reading), *cells.checked_number(reading, failure)]


def _number(cell: str, text: str, absent: str, reading: Reading) -> str:
    """A float64, or NULL. Going through text reads a FLOAT or a DECIMAL by its digits."""
    value = f"CAST({text} AS DOUBLE)"
    arms = [(f"TYPEOF({cell}) = 'real'", f"CAST({cell} AS DOUBLE)")]
    arms.append((f"{cell} IS NULL OR {absent}", "NULL"))
    if reading.flags:
        arms += [(f"LOWER({text}) = 'true'", "1e0"), (f"LOWER({text}) = 'false'", "0e0")]
    if reading.comma:
        is_grouped = f"TYPEOF({cell}) IN ('text', 'VARCHAR') AND {text} LIKE '%.___'"
        problem = "ambiguous, since the model learned decimal commas"
        arms.append((is_grouped, cells.json_failure(problem, text)))
    # SQLite casts 12k to 12, but finds text equal to a number only if all of it is that number.
    arms.append((f"{value} = {text} OR RTRIM({text}, '0123456789') IN ('', '-')", value))
    lines = (f"\n  WHEN {test}\n    THEN {found}" for test, found in arms)
    return f"CASE{''.join(lines)}\n  ELSE {cells.json_failure('not a number', text)}\nEND"


def _days() -> str:
    """Days since 1970-01-01 UTC, from ISO text, since the engines share no date function."""

    def part(source: str, start: int, length: int = 2) -> str:
        return f"CAST('0' || SUBSTR({source}, {start}, {length}) AS BIGINT)"

    def floor_div(dividend: str, divisor: int) -> str:
        return f"CAST(({dividend} - {dividend} % {divisor}) / {divisor} AS BIGINT)"

    # Years start in March here, which puts the leap day last.
    month = part(PREVIOUS, 6)
    year = f"({part(PREVIOUS, 1, 4)} - CAST({month} <= 2 AS BIGINT))"
    leap_days = f"{floor_div(year, 4)} - {floor_div(year, 100)} + {floor_div(year, 400)}"
    earlier_months = floor_div(f"(153 * (({month} + 9) % 12) + 2)", 5)
    days = f"365 * {year} + {leap_days} + {earlier_months} + {part(PREVIOUS, 9)} - 719469"
    tail = f"SUBSTR({PREVIOUS}, 17)"
    zone = f"LTRIM({tail}, ':0123456789. ')"
    east = f"60 * {part(zone, 2)} + " + part(f"REPLACE({zone}, ':', '')", 4)
    offset = (
        f"CASE WHEN {zone} LIKE '-%' THEN -({east}) WHEN {zone} LIKE '+%' THEN {east} ELSE 0 END"
    )
    minutes = f"1440 * ({days})\n  + 60 * {part(PREVIOUS, 12)} + {part(PREVIOUS, 15)} - {offset}"
    seconds = f"TRIM(REPLACE({tail}, {zone}, ''))"
    micros = f"CAST(SUBSTR(SUBSTR({seconds}, 5) || '000000', 1, 6) AS BIGINT)"
    total = f"(({minutes}) * 60 + {part(seconds, 2)}) * 1000000\n  + {micros}"
    refusal = cells.json_failure("not an ISO date", PREVIOUS)
    days = f"CAST({total} AS DOUBLE) / 86400000000e0"
    return f"CASE WHEN NOT ({cells.is_iso(PREVIOUS)})\n  THEN {refusal}\n  ELSE {days}\nEND"


def _text_steps(cell: str, reading: Reading) -> list[str]:
    """Text that equals one of the keys exactly when the package would match it; NULL if empty."""
    inner = f"SUBSTR({PREVIOUS}, 2, LENGTH({PREVIOUS}) - 2)"
    steps = [
        f"TRIM({cells.stored_text(cell, reading, f'TYPEOF({cell})')}, {_SPACES})",
        f"NULLIF(CASE WHEN {cells.is_quoted(PREVIOUS)}\n"
        f"  THEN TRIM({inner}, {_SPACES}) ELSE {PREVIOUS} END, '')",
    ]
    odd = re.findall(ODD_SPACE, SPACES)
    steps += cells.replacing(cells.swaps(reading, odd, string))
    if not reading.field.exact_case:
        steps[-1] = f"LOWER({steps[-1]})"
    return steps + cells.respelled(reading, string)
