"""Deciding how a column writes its numbers or dates: `1,234` and `01/02/2024` can be either."""

import re
import shlex
from datetime import date, timedelta
from functools import cached_property

import polars as pl

from certlearn.data.cells.dates import read_dates
from certlearn.data.cells.numerals import value_of
from certlearn.data.cells.text import shown
from certlearn.data.columns import ColumnKind, Profile, Written
from certlearn.data.infer.declared import how_to_declare
from certlearn.data.infer.request import Request
from certlearn.data.infer.summary import STYLES, CellSummary, examined
from certlearn.data.notices import Notices, listed
from certlearn.data.read.raw import RawTable
from certlearn.support.errors import InputError, inert

_NEIGHBOUR_ROWS = 2_000
_AMBIGUOUS = 'In {{columns}}, cells such as {{cell}} are ambiguous. They were read as "{}", {}.'


def profile_of(kind: ColumnKind, style: Written, found: CellSummary) -> Profile:
    """How a column is written. Numbers without a comma do not show what a comma would mean."""
    if kind == "number":
        shows = style == "decimal comma" or "comma" in found.examples
    else:
        shows = kind in found.disputed or any(other in found.misfits for other in STYLES[kind])
    return Profile(style if shows else "", next(iter(found.units), ""))


class StyleChooser:
    """Chooses for the columns of one table, and says what it converted in `notices`."""

    def __init__(self, raw: RawTable, notices: Notices) -> None:
        self._raw, self._notices = raw, notices

    def style(self, request: Request, kind: ColumnKind, found: CellSummary) -> Written:
        """The style in which every cell can be read."""
        declared = request.declared.written
        styles = (declared,) if declared and request.forced else STYLES[kind]
        fitting = [style for style in styles if style not in found.misfits]
        if not fitting:
            raise self._misfit(request, kind, found, max(styles, key=found.fits.__getitem__))
        if found.limits and (request.is_target or self._raw.settings.cell_rules == 1):
            problem = "is a limit, not a number. Give its value, or empty the cell."
            raise self._raw.error_at(request.source, found.examples["limit"], problem)
        style = fitting[0]
        if len(fitting) > 1 and kind in found.disputed:
            style = self._settled(request, kind, found.disputed[kind])
        self._tell_conversions(request.source, kind, style, found)
        return style

    def _misfit(
        self, request: Request, kind: ColumnKind, found: CellSummary, style: Written
    ) -> InputError:
        name = request.source
        if kind not in found.misfits:
            problem = f'is not written like the rest of the column ("{style}"). Fix the cell.'
            return self._raw.error_at(name, found.misfits[style], problem)
        cell = found.misfits[kind]
        word = inert(shlex.quote(cell)) if len(cell) <= 30 else "TEXT"
        way_on = f"Fix the cell, or if it means no value, add --missing-value {word}."
        if kind == "date" and re.fullmatch(r"[1-6]\d{4}(\.\d+)?", cell):
            way_on = "If it is a spreadsheet's day number, give the cell a date format."
        if request.saved:
            way_on = f"The model reads this column as {kind}s. {way_on}"
        elif not request.is_target:
            way_on += (
                " To leave the column out, use --drop. "
                f"To read it as categories, {how_to_declare(name, 'text')}."
            )
        return self._raw.error_at(name, cell, f"is not a {kind}. {way_on}")

    def _settled(self, request: Request, kind: ColumnKind, cell: str) -> Written:
        """Choose between two styles that both fit `cell`, or refuse to."""
        name, declared = request.source, request.declared.written
        learned = (request.seen.written or declared) if request.seen else ""
        points_only = kind == "number" and "," not in cell
        if points_only and self._raw.separator in (None, ",") and learned != "decimal comma":
            return "decimal point"
        if declared and not learned:
            return declared
        others = [style for style in STYLES[kind] if style in self._styles_in_use]
        if learned:
            return self._as_learned(request, kind, cell, learned, others)
        if len(others) == 1:
            if not (points_only and others[0] == "decimal point"):
                reason = "like other columns" + (
                    "" if request.saved else "; --schema can say otherwise"
                )
                self._notices.doubt(_AMBIGUOUS.format(others[0], reason), name, cell=shown(cell))
            return others[0]
        if points_only:
            self._notices.doubt(
                "In {columns}, the point in cells such as {cell} is ambiguous. It was read as a "
                "decimal point; if it marks thousands, "
                + ("remove it." if request.saved else 'declare "decimal comma" with --schema.'),
                name,
                cell=shown(cell),
            )
            return "decimal point"
        raise self._ambiguous(request, kind, cell, "no other cell tells")

    def _as_learned(
        self, request: Request, kind: ColumnKind, cell: str, learned: Written, others: list[Written]
    ) -> Written:
        """The style of the model's table, unless this one may be a copy in the other style."""
        if others == [learned]:
            return learned
        if kind == "number" and request.seen and (span := request.seen.span):
            within = [s for s in STYLES[kind] if span[0] <= value_of(cell, s) <= span[1]]
            if len(within) == 1:
                if within != [learned]:
                    reason = "which gives values like those that the model learned from"
                    template = _AMBIGUOUS.format(within[0], reason)
                    self._notices.doubt(template, request.source, cell=shown(cell))
                return within[0]
        if len(others) == 1 and not request.declared.written:
            clash = f'the model learned it as "{learned}" while other columns here are not'
            raise self._ambiguous(request, kind, cell, clash)
        template = _AMBIGUOUS.format(learned, "as in the table that the model learned from")
        self._notices.add(template, request.source, cell=shown(cell))
        return learned

    def _ambiguous(self, request: Request, kind: ColumnKind, cell: str, why: str) -> InputError:
        one, other = STYLES[kind]
        doubt, plain = (
            ("a comma or point may mark thousands or decimals", "1234.5")
            if kind == "number"
            else ("the day or the month may come first", "2024-01-31")
        )
        declare = how_to_declare(request.source, {"written": one})
        way_on = (
            f"Write such cells like {plain}; or in certlearn predict"
            if request.saved
            else "To say which"
        )
        problem = (
            f'is ambiguous: {doubt}, and {why}. {way_on}, {declare}, or the same with "{other}".'
        )
        return self._raw.error_at(request.source, cell, problem)

    @cached_property
    def _styles_in_use(self) -> set[Written]:
        """The styles that the first rows of some column allow alone, whichever are being read."""
        _, cells = self._raw.pieces[0].read(self._raw.names)
        used = set()
        for series in cells.values():
            if series.dtype == pl.String:
                found = examined(series.head(_NEIGHBOUR_ROWS), self._raw.settings.cell_rules)
                for styles in STYLES.values():
                    if len(fitting := [s for s in styles if s not in found.misfits]) == 1:
                        used.add(fitting[0])
        return used

    def _tell_conversions(
        self, name: str, kind: ColumnKind, style: Written, found: CellSummary
    ) -> None:
        add = self._notices.add
        if found.marks:
            marks = listed(sorted(found.marks))
            add(f"Read {marks} as missing in {{columns}}.", name)
        if kind == "date":
            if len([style for style in STYLES[kind] if style in found.misfits]) == 1:
                add(f"Read the dates in {{columns}} with the {style}.", name)
            if cell := found.examples.get("short year"):
                days = read_dates(pl.Series([cell]))[style][0]
                year = (date(1970, 1, 1) + timedelta(days)).year
                template = (
                    "Read the two-digit years in {columns} as 1969 to 2068: {cell} is in {year}."
                )
                add(template, name, cell=shown(cell), year=year)
            return
        if cell := found.examples.get("limit"):
            template = (
                "Read the limits in {columns} as numbers at or just past them: {cell} is {value}."
            )
            add(template, name, cell=shown(cell), value=f"{value_of(cell, style):.15g}")
        if "%" in found.units:
            add("Read the percentages in {columns} as shares: 5% is 0.05.", name)
        elif cell := found.examples.get("dressed"):
            template = "Converted the numbers in {columns}: {cell} is {value}."
            add(template, name, cell=shown(cell), value=f"{value_of(cell, style):.15g}")
