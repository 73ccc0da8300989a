"""One sheet of a workbook (xlsx, xlsb, xls or ods), read as text as a CSV is."""

import re
import zipfile

import fastexcel
import polars as pl

from certlearn.data import limits
from certlearn.data.notices import listed
from certlearn.data.options import FileOptions
from certlearn.data.read.files import File
from certlearn.data.read.layout import (
    SAMPLE_ROWS,
    TOTALS_NOTICE,
    ends_in_totals,
    find_layout,
    kept_rows,
)
from certlearn.data.read.raw import MemoryPiece, RawTable, match_name
from certlearn.support.errors import InputError, quoted, suggestion

_BYTES_A_CELL = 16


def open_workbook(file: File, options: FileOptions) -> RawTable:
    """Open the named sheet, or else the first that holds a table."""
    sheet, header_row = options.sheet, options.header_row
    try:
        _check_size(file)
        book = fastexcel.read_excel(file.path.read_bytes())
        name, grid = _chosen_sheet(book, sheet, file.title)
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise InputError(
            f"Cannot read {file.title} as a workbook. It may be damaged, locked by a password, or "
            "an archive of several files. Save the table as .xlsx or CSV."
        ) from error
    title = f"{file.title}, sheet {quoted(name)}"
    layout = find_layout(
        grid.head(SAMPLE_ROWS + (header_row or 0)).fill_null("").rows(), title, header_row
    )
    notices = list(layout.notices)
    elsewhere = ""
    if sheet is None and (others := [other for other in book.sheet_names if other != name]):
        elsewhere = f" The workbook also has {listed(others)}; choose a sheet with --sheet."
        notices.append(f"Read the sheet {quoted(name)}.{elsewhere}")
    body = grid.slice(layout.header + 1)
    numbers = pl.int_range(body.height, eager=True) + layout.header + 2
    if (kept := kept_rows(body)) is not None:
        body, numbers = body[kept], numbers[kept]
    if ends_in_totals(body):
        notices.append(TOTALS_NOTICE)
        body = body.head(-1)

    def place(row: int) -> str:
        return f"{title}, row {numbers[row]:,}"

    piece = MemoryPiece(layout.cells(body, place).__getitem__, body.height, place)
    return RawTable(
        title, tuple(layout.places), (piece,), False, None, tuple(notices), elsewhere=elsewhere
    )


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
            if extent:
                width = sum((code - 64) * 26**at for at, code in enumerate(reversed(extent[1])))
                limits.check_held(_BYTES_A_CELL * width * int(extent[2]), file.title)
    return None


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
