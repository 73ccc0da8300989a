"""Finding the table in a sheet or text file: its header, under any titles, and its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from certlearn.data.cells.text import MISSING_MARKS, SPACES, shown
from certlearn.data.read.raw import Cells, Place, ReadSettings, clean_name, header_names
from certlearn.support.errors import InputError

SAMPLE_ROWS = 200

_FIGURE = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?|\d{4}-\d\d-\d\d.*")
_WORD = re.compile(r"[^\W\d]|%")
_MOST_WORDING_ROWS = 3


@dataclass(frozen=True, slots=True)
class Layout:
    """The row at which the values start, from 0, and the place in a row of each column."""

    start: int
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


def find_layout(sample: Sequence[Sequence[str]], title: str, settings: ReadSettings) -> Layout:
    """Lay out a table from its first rows. Columns with neither name nor value are spacers.

    The header is found, unless the settings give its row.
    """
    header_row = settings.options.header_row
    filled = [{p for p, c in enumerate(row) if c.isalnum() or c.strip(SPACES)} for row in sample]
    rows = [index for index, places in enumerate(filled) if places]
    if not rows:
        raise InputError(f"{title} is empty. It needs a header line and some rows.")
    header = _header_row(sample, filled, rows) if header_row is None else header_row - 1
    if header not in rows:
        raise InputError(f"{title} has no names in row {header_row}. Correct --header-row.")
    # A column with no name counts if the header has room for it, as above a row index.
    used = sorted(p for p in set[int]().union(*filled[header:]) if p < len(sample[header]))
    names = header_names((clean_name(sample[header][p]) or f"Unnamed: {p}" for p in used), title)
    notices = []
    if header_row is None and (skipped := rows.index(header)):
        notices.append(
            f"Skipped {skipped} {'row' if skipped == 1 else 'rows'} above the header, "
            f"which starts with {shown(names[0])}."
        )
    below = [row for row in rows if row > header]
    start, marks = header + 1, {*MISSING_MARKS, *map(str.lower, settings.options.missing_value)}
    if settings.cell_rules > 1 and (count := _wording_rows([sample[r] for r in below], marks)):
        start, first = below[count - 1] + 1, below[0]
        notices.append(
            f"Skipped {count} {'row' if count == 1 else 'rows'} of wording under the names, from "
            f"{shown(sample[first][min(filled[first])])} on. To take the names from there, add "
            f"--header-row {first + 1}."
        )
    return Layout(start, dict(zip(names, used, strict=True)), tuple(notices))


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


def _wording_rows(rows: Sequence[Sequence[str]], marks: set[str]) -> int:
    """How many of the first rows hold units, questions or further names, and not values.

    Such a row has words above columns of figures, and no cell of it comes again in its column.
    """
    if len(later := rows[_MOST_WORDING_ROWS:]) < 3:
        return 0
    for count, row in enumerate(rows[:_MOST_WORDING_ROWS]):
        above_figures, above_categories = set(), set()
        for place, cell in enumerate(cell.strip(SPACES).lower() for cell in row):
            if not cell or cell in marks:
                continue
            column = [r[place].strip(SPACES).lower() for r in later if place < len(r)]
            column = [other for other in column if other and other not in marks]
            if cell in column or (_is_figure(cell) and any(map(_is_figure, column))):
                return count
            if column and all(map(_is_figure, column)) and _WORD.search(cell):
                above_figures.add(cell)
            elif column and 4 * len(set(column)) <= len(column):
                above_categories.add(cell)
        if len(above_figures | above_categories) < (2 if above_figures else 4):
            return count
    return _MOST_WORDING_ROWS


def _is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell) or re.fullmatch(r"[\W\d]*\d[\W\d]*", cell))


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
