"""SQL that reads a column as the package does: missing marks, stray spaces, letter case, dates.

Each function gives a list of expressions. The first reads the table's cell; each later one reads
the result of the one before, written `PREVIOUS`.
"""

import unicodedata
from collections.abc import Collection
from functools import cache

from certlearn.data.cells.text import MISSING_MARKS, SPACES
from certlearn.tasks.export.sql.literals import string

PREVIOUS = "\0"
"""A placeholder that no name or literal can hold."""

_REPLACES_A_STEP = 12  # SQLite's parser allows only so many nested calls.
_SPACES = string(SPACES.replace("\0", ""))


def number_steps(cell: str) -> list[str]:
    """A float64, or NULL. Going through text reads a FLOAT or a DECIMAL by its digits."""
    text = f"TRIM(CAST({cell} AS TEXT))"
    return [
        f"CASE WHEN TYPEOF({cell}) = 'real' THEN CAST({cell} AS DOUBLE)\n"
        f"      WHEN {_is_present(text)} THEN CAST({text} AS DOUBLE) END"
    ]


def date_steps(cell: str) -> list[str]:
    """Days since 1970-01-01 UTC, from ISO text, since the engines share no date function."""
    text = f"TRIM(CAST({cell} AS TEXT))"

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
    minutes = (
        f"1440 * ({days})\n      + 60 * {part(PREVIOUS, 12)} + {part(PREVIOUS, 15)} - {offset}"
    )
    seconds = f"TRIM(REPLACE({tail}, {zone}, ''))"
    micros = f"CAST(SUBSTR(SUBSTR({seconds}, 5) || '000000', 1, 6) AS BIGINT)"
    total = f"(({minutes}) * 60 + {part(seconds, 2)}) * 1000000\n      + {micros}"
    return [
        f"CASE WHEN {_is_present(text)} THEN {text} END",
        f"CAST({total} AS DOUBLE) / 86400000000e0",
    ]


def text_steps(cell: str, keys: Collection[str], exact_case: bool) -> list[str]:
    """Text that equals one of `keys` exactly when the package would match it; NULL if empty."""
    text = f"CAST({cell} AS TEXT)"
    if keys and {key.lower() for key in keys} <= {"true", "false"}:  # SQLite stores these as 1, 0.
        words = f"CASE {text} WHEN '1' THEN 'True' WHEN '0' THEN 'False' ELSE {text} END"
        text = f"CASE WHEN TYPEOF({cell}) = 'integer' THEN {words} ELSE {text} END"
    inner = f"SUBSTR({PREVIOUS}, 2, LENGTH({PREVIOUS}) - 2)"
    steps = [
        f"TRIM({text}, {_SPACES})",
        f"NULLIF(CASE WHEN {PREVIOUS} LIKE '''%''' AND {PREVIOUS} NOT LIKE '''%''%'''\n"
        f"      THEN TRIM({inner}, {_SPACES}) ELSE {PREVIOUS} END, '')",
    ]
    swaps = _swaps(set("".join(keys)), exact_case)
    for first in range(0, len(swaps), _REPLACES_A_STEP):
        swapped = PREVIOUS
        for old, new in swaps[first : first + _REPLACES_A_STEP]:
            swapped = f"REPLACE({swapped}, {string(old)}, {string(new)})"
        steps.append(swapped)
    if not exact_case:
        steps[-1] = f"LOWER({steps[-1]})"
    return steps


def folded(key: str, exact_case: bool) -> str:
    """A category as `text_steps` leaves it. SQL cannot tell where a Greek word ends."""
    return key if exact_case else key.replace("ς", "σ")


def _is_present(text: str) -> str:
    return f"LOWER({text}) NOT IN ({', '.join(map(string, ('', *MISSING_MARKS)))})"


def _swaps(letters: set[str], exact_case: bool) -> list[tuple[str, str]]:
    """Other spellings of these letters: SQLite knows only ASCII case, and neither knows accents."""
    others = {} if exact_case else _beyond_ascii()
    cases = {other: lower for other, lower in others.items() if lower[0] in letters}
    split = {unicodedata.normalize("NFD", letter) for letter in (*letters, *cases)}
    accented = sorted((parts for parts in split if len(parts) > 1), key=lambda p: (-len(p), p))
    joins = [(parts, unicodedata.normalize("NFC", parts)) for parts in accented]
    line_ends = [("\r\n", "\n"), ("\r", "\n")] if "\n" in letters else []
    return [*line_ends, *joins, *cases.items()]


@cache
def _beyond_ascii() -> dict[str, str]:
    """The lower case of every letter outside ASCII that has one."""
    letters = map(chr, range(128, 0x20000))
    return {letter: letter.lower() for letter in letters if letter != letter.lower()} | {"ς": "σ"}
