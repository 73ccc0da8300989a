"""Finding the table in a sheet or text file: its header, under any titles, and its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from certlearn.data.cells.text import SPACES, shown
from certlearn.data.read.raw import Cells, Place, clean_name, header_names
from certlearn.support.errors import InputError

SAMPLE_ROWS = 200
TOTALS_NOTICE = "Left out the last row, which holds totals."

_FIGURE = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?|\d{4}-\d\d-\d\d.*")
_TOTAL = r"(?i)^\s*((grand )?totals?|sum|summe|gesamt|totaal|totale):?\s*$"


@dataclass(frozen=True, slots=True)
class Layout:
    """Which row is the header, and the place in a row of each column."""

    header: int
    places: dict[str, int]
    notices: tuple[str, ...]

    @property
    def width(self) -> int:
        return max(self.places.values()) + 1

    def cells(self, body: pl.DataFrame, place_of: Place) -> Cells:
        """The columns by name. A value outside every one is refused, never lost."""
        for place in sorted(set(range(body.width)) - set(self.places.values())):
            if (filled := _filled(body.to_series(place))).any():
                row = int(filled.arg_true()[0])
                raise InputError(
                    f"{place_of(row)}: field {place + 1} holds {shown(body[row, place])}, but "
                    "the header names no column there. Name it, or put quotes around any cell "
                    "that holds the separator."
                )
        return {name: body.to_series(place) for name, place in self.places.items()}


def find_layout(sample: Sequence[Sequence[str]], title: str, header_row: int | None) -> Layout:
    """Lay out a table from its first rows. Columns with neither name nor value are spacers.

    The header is found, unless `header_row` gives its number, from 1.
    """
    filled = [{place for place, cell in enumerate(row) if cell.strip(SPACES)} for row in sample]
    rows = [index for index, places in enumerate(filled) if places]
    if not rows:
        raise InputError(f"{title} is empty. It needs a header line and some rows.")
    header = _header_row(sample, filled, rows) if header_row is None else header_row - 1
    if header not in rows:
        raise InputError(f"{title} has no names in row {header_row}. Correct --header-row.")
    # A column with no name counts if the header has room for it, as above a row index.
    used = sorted({p for places in filled[header:] for p in places if p < len(sample[header])})
    names = header_names((clean_name(sample[header][p]) or f"Unnamed: {p}" for p in used), title)
    notices = []
    if header_row is None and (skipped := rows.index(header)):
        notices.append(
            f"Skipped {skipped} {'row' if skipped == 1 else 'rows'} above the header, "
            f"which starts with {shown(names[0])}."
        )
    return Layout(header, dict(zip(names, used, strict=True)), tuple(notices))


def _header_row(sample: Sequence[Sequence[str]], filled: list[set[int]], rows: list[int]) -> int:
    """The first row that is not a title, a note or a row of group names."""
    sizes = sorted(len(filled[row]) for row in rows)
    usual = sizes[len(sizes) // 2]

    def names_only(row: int) -> bool:
        return not any(_FIGURE.fullmatch(cell.strip()) for cell in sample[row])

    first = rows[0]
    if len(filled[first]) >= usual or filled[first] == set(range(1, usual)):
        return first
    for row, after in pairwise(rows[1:30]):
        if len(filled[row]) < usual and filled[row] != set(range(1, usual)):
            continue
        # Without figures to tell names from values, only a much shorter row is taken for a title.
        plainly_titles = all(2 * len(filled[r]) <= usual for r in rows if r < row)
        set_apart = not filled[row - 1]
        if names_only(row) and (plainly_titles or set_apart or not names_only(after)):
            return row
        return row if plainly_titles and usual > 2 else first
    return first


def _filled(cells: pl.Series) -> pl.Series:
    if cells.dtype != pl.String:
        return cells.is_not_null()
    return (cells.str.strip_chars(SPACES) != "").fill_null(False)


def kept_rows(body: pl.DataFrame) -> pl.Series | None:
    """The indices of the rows that are not blank; None if that is all of them."""
    if any(cells.dtype != pl.String and not cells.has_nulls() for cells in body.iter_columns()):
        return None
    blank = pl.int_range(body.height, eager=True)
    for cells in body.iter_columns():
        if not len(blank := blank.filter(~_filled(cells.gather(blank)))):
            return None
    return pl.repeat(True, body.height, eager=True).scatter(blank, False).arg_true()


def ends_in_totals(body: pl.DataFrame) -> bool:
    """Whether the last row starts with a word such as "Total" that no row above it has there."""
    if body.height < 3 or body.width < 2:
        return False
    last = [(cell or "").strip() for cell in body.row(-1)]
    place = next(place for place, cell in enumerate(last) if cell or place == len(last) - 1)
    if place > 1 or not re.match(_TOTAL, last[place]):
        return False
    return body.to_series(place).str.contains(_TOTAL).sum() == 1
