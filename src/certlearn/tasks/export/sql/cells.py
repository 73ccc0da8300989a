"""Pieces of SQL that read a cell as the package does, for any engine.

A cell is read in steps. The first reads the table; each later one reads the result of the one
before, written `PREVIOUS`.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cache

from certlearn.data.cells.text import GUARDED
from certlearn.data.labels import NUMBER
from certlearn.tasks.export.plan import Reading
from certlearn.tasks.export.sql.literals import double

PREVIOUS = "\0"
"""A placeholder that no name or literal can hold."""

Quote = Callable[[str], str]
Swap = tuple[str, str]

_REPLACES_A_STEP = 12  # SQLite's parser allows only so many nested calls.


def json_failure(problem: str, cell: str, result: str = "DOUBLE") -> str:
    """An expression that stops SQLite and DuckDB, with the problem and the cell in the message."""
    return f"CAST('{{}}' ->> ('$ {problem}: ' || {cell}) AS {result})"


def is_iso(text: str) -> str:
    shape = f"({text} LIKE '____-__-__' OR {text} LIKE '____-__-_____:__%')"
    return f"{shape} AND LTRIM(UPPER({text}), '0123456789-:.+ TZUC') = ''"


def is_quoted(text: str) -> str:
    return f"{text} LIKE '''%''' AND {text} NOT LIKE '''%''%'''"


def marks_of(reading: Reading) -> list[str]:
    """The user's spellings of a missing cell. A day may be stored as its first moment."""
    days = [mark for mark in reading.marks if reading.field.kind == "date"]
    return [*reading.marks, *(f"{day} 00:00:00" for day in days)]


def checked_number(reading: Reading, failure: Callable[[str], str]) -> list[str]:
    """A step, if one is needed, that blanks a code for missing and stops at a wrong unit."""
    arms = []
    if reading.codes:
        arms.append(f"WHEN {PREVIOUS} IN ({', '.join(map(double, reading.codes))}) THEN NULL")
    if reading.largest is not None:
        refusal = failure("too large for a column in percent, which takes shares")
        arms.append(f"WHEN ABS({PREVIOUS}) > {double(reading.largest)} THEN {refusal}")
    return [f"CASE {' '.join(arms)} ELSE {PREVIOUS} END"] * bool(arms)


def stored_text(cell: str, reading: Reading, type_name: str) -> str:
    """A cell as text, where the float 1 is `1` and a truth value is `True` or `False`."""
    text, arms, keys = f"CAST({cell} AS TEXT)", [], reading.keys
    if not reading.same and any(map(NUMBER.fullmatch, keys)):
        is_whole = f"{type_name} IN ('real', 'DOUBLE', 'FLOAT') AND {text} LIKE '%.0'"
        arms.append(f"WHEN {is_whole} THEN SUBSTR({text}, 1, LENGTH({text}) - 2)")
    if keys and {key.lower() for key in keys} <= {"true", "false"}:
        # SQLite stores a truth value as an integer.
        for word, digit in (("True", 1), ("False", 0)) * (not reading.same):
            is_word = f"{text} IN ('{digit}', '{word.lower()}')"
            is_truth = f"{type_name} IN ('integer', 'BOOLEAN', 'boolean')"
            arms.append(f"WHEN {is_truth} AND {is_word} THEN '{word}'")
    return f"CASE {' '.join(arms)} ELSE {text} END" if arms else text


def folded(key: str, exact_case: bool) -> str:
    """A category as the steps leave it. SQL cannot tell where a Greek word ends."""
    return key if exact_case else key.replace("ς", "σ")


def swaps(reading: Reading, odd_spaces: Iterable[str], quote: Quote) -> list[Swap]:
    """Other spellings of the letters that matter, as literals.

    Some engines know only ASCII case, and none composes accents.
    """
    exact = reading.field.exact_case
    letters = set(folded("".join((*reading.keys, *reading.marks)), exact))
    others = {} if exact else _beyond_ascii()
    cases = {other: lower for other, lower in others.items() if lower[0] in letters}
    split = {unicodedata.normalize("NFD", letter) for letter in (*letters, *cases) if letter != "İ"}
    accented = sorted((parts for parts in split if len(parts) > 1), key=lambda p: (-len(p), p))
    joins = [(parts, unicodedata.normalize("NFC", parts)) for parts in accented]
    line_ends = [("\r\n", "\n"), ("\r", "\n")] if "\n" in letters else []
    spaces = [(space, " ") for space in odd_spaces if reading.version > 1 and " " in letters]
    return [(quote(old), quote(new)) for old, new in (*line_ends, *spaces, *joins, *cases.items())]


def replacing(pairs: Sequence[Swap]) -> list[str]:
    steps = []
    for first in range(0, len(pairs), _REPLACES_A_STEP):
        swapped = PREVIOUS
        for old, new in pairs[first : first + _REPLACES_A_STEP]:
            swapped = f"REPLACE({swapped}, {old}, {new})"
        steps.append(swapped)
    return steps


def respelled(reading: Reading, quote: Quote) -> list[str]:
    """Steps, if any are needed, that blank a missing cell and give a category its one spelling."""
    exact, arms = reading.field.exact_case, []

    def among(text: str, cells: Iterable[str], result: str) -> None:
        if listed := ", ".join(quote(folded(cell, exact)) for cell in dict.fromkeys(cells)):
            arms.append(f"\n  WHEN {text} IN ({listed}) THEN {result}")

    def guarded(cells: Iterable[str]) -> list[str]:
        formulas = (c for c in cells if reading.version > 1 and re.match(GUARDED, f"'{c}"))
        return [guard + cell for cell in formulas for guard in ("'", "' ")]

    has_point = f"{PREVIOUS} LIKE '%.%' AND {PREVIOUS} NOT LIKE '%.%.%'"
    short = f"CASE WHEN {has_point} THEN RTRIM(RTRIM({PREVIOUS}, '0'), '.') ELSE {PREVIOUS} END"
    among(f"LOWER({PREVIOUS})", (*reading.marks, *guarded(reading.marks)), "NULL")
    among(short, (x for code in reading.codes for x in _spellings(Decimal(repr(code)))), "NULL")
    among(PREVIOUS, reading.apart, PREVIOUS)
    for value, key in reading.same.items():
        if isinstance(value, Decimal):
            among(short, _spellings(value), quote(key))
        else:
            among(PREVIOUS, [value], quote(key))
    for key in reading.keys:
        among(PREVIOUS, guarded([key]), quote(folded(key, exact)))
    return [f"CASE{''.join(arms)}\n  ELSE {PREVIOUS}\nEND"] * bool(arms)


def _spellings(value: Decimal) -> list[str]:
    """A number's decimal spellings that have no zeros after the point's last digit."""
    digits = f"{value.copy_abs():f}"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    signs = ["-"] * (value <= 0) + ["", "+"] * (value >= 0)
    return [sign + text for sign in signs for text in (digits, re.sub(r"^0\.", ".", digits))]


@cache
def _beyond_ascii() -> dict[str, str]:
    """The lower case of every letter outside ASCII that has one."""
    letters = map(chr, range(128, 0x20000))
    return {letter: letter.lower() for letter in letters if letter != letter.lower()} | {"ς": "σ"}
