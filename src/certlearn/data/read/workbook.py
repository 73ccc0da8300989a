"""One sheet of a workbook (xlsx, xlsb, xls or ods), read as text as a CSV is."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace

import fastexcel
import polars as pl

from certlearn.data import limits
from certlearn.data.cells.text import as_text
from certlearn.data.notices import listed
from certlearn.data.read.files import File
from certlearn.data.read.footer import (
    BLANKS_KEPT,
    LAST_ROWS,
    footer_lines,
    footer_notice,
    kept_words,
    totals_notice,
    totals_rows,
)
from certlearn.data.read.layout import (
    SAMPLE_ROWS,
    Layout,
    find_layout,
    kept_rows,
)
from certlearn.data.read.raw import MemoryPiece, RawTable, ReadSettings, match_name
from certlearn.support.errors import InputError, quoted, suggestion

_BYTES_A_CELL = 16
_FILLED_CELL = rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d{1,9})"[^>/]*>\s*<[^/]'
_MOMENT, _FIRST_DAYS = r"^\d{4}-\d\d-\d\d \d\d:", r"^(1899-12|1900-\d\d|1904-01)-\d\d \d\d:"


def open_workbook(file: File, settings: ReadSettings) -> RawTable:
    """Open the named sheet, or else the first that holds a table."""
    sheet = settings.options.sheet
    try:
        _check_size(file)
        book = fastexcel.read_excel(file.path.read_bytes())
        name, grid = _chosen_sheet(book, sheet, file.title)
        if settings.cell_rules > 1:
            grid = _with_durations(grid, book, name, is_ods=b"opendocument" in file.read(0, 100))
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise InputError(
            f"Cannot read {file.title} as a workbook. It may be damaged, locked by a password, or "
            "an archive of several files. Save the table as .xlsx or CSV."
        ) from error
    title = f"{file.title}, sheet {quoted(name)}"
    top = grid.head(SAMPLE_ROWS + (settings.options.header_row or 0)).fill_null("").rows()
    layout = find_layout(top, title, settings)
    body, numbers, notices, footer = _body(grid.slice(layout.start), layout, settings)
    elsewhere = ""
    if sheet is None and (others := [other for other in book.sheet_names if other != name]):
        elsewhere = f" The workbook also has {listed(others)}; choose a sheet with --sheet."
        notices.insert(0, f"Read the sheet {quoted(name)}.{elsewhere}")

    def place(row: int) -> str:
        return f"{title}, row {numbers[row]:,}"

    return RawTable(
        title,
        tuple(layout.places),
        (MemoryPiece(layout.cells(body, place).__getitem__, body.height, place),),
        False,
        notices=(*layout.notices, *notices),
        elsewhere=elsewhere,
        top=top[: layout.start + 3],
        footer=footer,
    )


def _body(
    rows: pl.DataFrame, layout: Layout, settings: ReadSettings
) -> tuple[pl.DataFrame, pl.Series, list[str], tuple[str, ...]]:
    """The rows of values, their numbers in the sheet, notices, and the table's `footer`."""
    notices, last = [], rows.tail(LAST_ROWS).fill_null("").rows()
    count = footer_lines(last, len(layout.places), replace(settings, every_row=False))
    if count and not settings.every_row:
        notices.append(footer_notice(last[-count:]))
    body = rows.head(rows.height - count)
    kept = kept_rows(body)
    kept = pl.int_range(body.height, eager=True) if kept is None else kept
    if totals := totals_rows(body[kept], settings.cell_rules):
        notices.append(totals_notice(totals, settings.every_row))
    if not settings.every_row:
        kept = kept.head(len(kept) - len(totals))
        return body[kept], kept + layout.start + 1, notices, ()
    if count or len(kept) < body.height:
        notices.append(BLANKS_KEPT)
    numbers = pl.int_range(rows.height, eager=True) + layout.start + 1
    return rows, numbers, notices, kept_words(last, len(layout.places), totals)


def _check_size(file: File) -> None:
    """Refuse from the archive's own listing, and each sheet's stated extent, before unpacking."""
    if not zipfile.is_zipfile(file.path):
        return limits.check_held(file.size, file.title)
    with zipfile.ZipFile(file.path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(size, file.size, file.title)
        limits.check_held(size, file.title)
        for member in archive.namelist():
            if not member.startswith("xl/worksheets/"):
                continue
            with archive.open(member) as stream:
                extent = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', stream.read(4096))
            if extent and _bytes_for([extent.groups()]) > limits.HELD_BYTES:
                # The stated extent also spans cells that have only a format.
                filled = re.findall(_FILLED_CELL, archive.read(member)) or [extent.groups()]
                limits.check_held(_bytes_for(filled), file.title)
    return None


def _bytes_for(cells: Sequence[Sequence[bytes]]) -> int:
    """The size of a grid that reaches these cells, each given by its letters and its number."""
    letters = max((cell[0] for cell in cells), key=lambda letters: (len(letters), letters))
    width = sum((code - 64) * 26**at for at, code in enumerate(reversed(letters)))
    return _BYTES_A_CELL * width * max(int(cell[1]) for cell in cells)


def _chosen_sheet(
    book: fastexcel.ExcelReader, sheet: str | None, title: str
) -> tuple[str, pl.DataFrame]:
    names = book.sheet_names
    if sheet is not None:
        if (name := sheet if sheet in names else match_name(sheet, names)) is None:
            known = suggestion(str(sheet), names)
            raise InputError(f"{title} has no sheet {quoted(str(sheet))}. {known}")
        names = [name]
    fallback = None
    for name in names:
        if min((grid := _grid(book, name)).shape) > 1:
            return name, grid
        fallback = fallback or ((name, grid) if grid.width else None)
    if fallback is None:
        raise InputError(f"{title} is empty. It needs a header row and some rows.")
    return fallback


def _grid(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """Every cell as text. fastexcel rounds numbers that it spells, so those are read again."""
    text, numbers = (
        pl.DataFrame(book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype))
        for dtype in ("string", "float")
    )
    exact = []
    for cells, values in zip(text, numbers, strict=True):
        rounded = (cells.cast(pl.Float64, strict=False) != values) & values.is_finite()
        exact.append(values.cast(pl.String).zip_with(rounded.fill_null(False), cells))
    return pl.DataFrame(exact)


def _with_durations(
    grid: pl.DataFrame, book: fastexcel.ExcelReader, name: str, is_ods: bool
) -> pl.DataFrame:
    """Durations and times of day, in seconds.

    As text, fastexcel gives nothing for those of an ods file, and for others a moment in the
    workbook's first days.
    """
    if not (is_ods or pl.concat(grid.get_columns()).str.contains(_FIRST_DAYS).any()):
        return grid
    early = {}
    for place, cells in enumerate(grid):
        found = cells.str.contains(_FIRST_DAYS).fill_null(False)
        if found.any() and found.sum() == cells.str.contains(_MOMENT).sum():
            early[place] = found
        elif is_ods and cells.has_nulls():
            early[place] = cells.is_null()
    if not early:
        return grid
    spans = pl.DataFrame(book.load_sheet(name, header_row=None, skip_rows=0, dtypes="duration"))
    columns = grid.get_columns()
    for place, rows in early.items():
        seconds = as_text(spans.to_series(place).dt.total_milliseconds() / 1000)
        columns[place] = seconds.zip_with(rows, columns[place])
    return pl.DataFrame(columns)
