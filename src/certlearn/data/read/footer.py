"""Where a table ends in a sheet or text file: above its totals, and any lines of notes."""

import re
from collections.abc import Sequence

import polars as pl

from certlearn.data.cells.text import SPACES, shown
from certlearn.data.read.raw import ReadSettings

LAST_ROWS = 40
"""A footer is looked for among this many rows."""

BLANKS_KEPT = "Rows with no value at all were predicted like any other."

_TOTAL = r"(?i)^\s*((grand )?totals?|sum|summe|gesamt|totaal|totale):?\s*$"
_FIGURES = r"(?i)^\s*((grand |sub-?)?totals?|sum|summe|gesamt|totaal|totale|mean|average):?\s*$"
_KEYWORD = re.compile(
    r"(?i)(grand )?total\b|(sources?|notes?|quelle)\s*:|(generated|exported|printed|created) |©"
    r"|\(?\d+ (rows?|records?)\b|end of "
)
_PHRASE = re.compile(r"[^\W\d]{2}.*[ :]|^[\W_]{3,}$")


def footer_lines(rows: Sequence[Sequence[str]], width: int, settings: ReadSettings) -> int:
    """How many of a table's last `rows` are notes under it, blank rows between them included.

    A note is a phrase alone on its row, or in fewer fields than `width`. It counts if a blank row
    sets it apart or its words give it away. If every row is wanted, it must be short of fields.
    """
    if width < 2 or settings.cell_rules == 1:
        return 0
    found = possible = 0
    for count, row in enumerate(reversed(rows), 1):
        cells, short = [cell for cell in (c.strip(SPACES) for c in row) if cell], len(row) < width
        if not cells:
            found = possible
            continue
        alone = len(cells) == 1 and not settings.every_row
        if not ((short or alone) and (_KEYWORD.match(cells[0]) or _PHRASE.search(cells[0]))):
            return found
        possible = count
        if _KEYWORD.match(cells[0]) or (short and len(cells) == 1 and cells[0].count(" ") >= 3):
            found = count
    return 0


def footer_notice(rows: Sequence[Sequence[str]]) -> str:
    lines = [text for row in rows if (text := " ".join(row).strip(SPACES))]
    count = "1 line" if len(lines) == 1 else f"{len(lines)} lines"
    return f"Skipped {count} under the table, from {shown(lines[0])} on."


def totals_rows(body: pl.DataFrame, cell_rules: int) -> tuple[str, ...]:
    """The words such as "Total" that start the last rows, if no row above has one there."""
    if body.height < 3 or body.width < 2:
        return ()
    last = [(cell or "").strip() for cell in body.row(-1)]
    place = next(place for place, cell in enumerate(last) if cell or place == len(last) - 1)
    pattern = _TOTAL if cell_rules == 1 else _FIGURES
    if place > 1 or not re.match(pattern, last[place]):
        return ()
    column = body.to_series(place)
    words = column.tail(int(column.str.contains(pattern).sum()))
    at_end = words.str.contains(pattern).fill_null(False).all() and words.is_unique().all()
    most = 1 if cell_rules == 1 else min(3, body.height - 2)
    return (
        tuple(words) if at_end and len(words) <= most and words.str.contains(_TOTAL).any() else ()
    )


def totals_notice(words: Sequence[str], kept: bool) -> str:
    rows = "row, which holds" if len(words) == 1 else f"{len(words)} rows, which hold"
    if kept:
        return f"The last {rows} totals by the look of it, got a prediction like any other."
    return f"Left out the last {rows} totals."


def kept_words(rows: Sequence[Sequence[str]], width: int, totals: Sequence[str]) -> tuple[str, ...]:
    """For a table whose every row is kept: the words of the totals and notes that a fit skips."""
    notes = rows[len(rows) - footer_lines(rows, width, ReadSettings()) :]
    return (*totals, *(cell for row in notes for cell in row if _PHRASE.search(cell)))
